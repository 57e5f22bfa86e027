//! `clinfo check`.

use std::ffi::OsString;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{ArgGroup, Args};

use super::console::Console;
use super::filter;
use super::source::{Gathered, Source};
use super::status::Status;
use super::values::parse_count;
use crate::catalog::CL_DEVICE_GLOBAL_MEM_SIZE;
use crate::check::{
    Check, Count, Fleet, MemoryTest, UserFile, Verdict, junit, note_unasked_faults,
};
use crate::fields::{lacks_unit, parse_size};
use crate::protocol::Amount;
use crate::snapshot::Snapshot;
use crate::streams::{input, note, output};
use crate::text::{counted, write_json};

const EXAMPLES: &str = "\
Examples:
  clinfo check --type gpu --count 8 --min-memory 80GB --run
  clinfo check --require fp64 --require 'driver>=550.54'
  clinfo check --type gpu,accelerator --require 'name!~llvmpipe'
  clinfo check --type gpu --count all --require-file needs.txt
  clinfo check --require image-formats=RGBA/HALF_FLOAT
  clinfo check --test-features
  clinfo check --build kernels/*.cl --build-options '-cl-std=CL3.0 -DTILE=16'
  clinfo check --type gpu --test-memory 90% --passes 10
  pdsh -w 'node[01-64]' clinfo snapshot 2>&1 | clinfo check --count 8 --from -

4G and 4GiB are 4 * 1024^3 bytes, and 4GB is 4 * 1000^3. 'clinfo fields' lists the fields.
Exit status: 0 met, 1 unmet, 2 trouble, 3 a driver crashed or hung.";

const TESTS: &str = "Tests, on every device that meets the requirements";

#[derive(Args)]
#[command(after_long_help = EXAMPLES, group = ArgGroup::new("kernels").multiple(true))]
pub struct Flags {
    #[command(flatten, next_help_heading = "Devices")]
    filter: filter::Flags,

    /// How many cards must pass [default: 1]
    ///
    /// Each partition of a card counts as one. all means every device that --type and -d choose.
    /// With -d, the default is all that it names.
    #[arg(long, value_name = "N|all", value_parser = parse_wanted)]
    count: Option<Count>,

    /// How many physical cards must pass, each in all of its partitions
    #[arg(long, value_name = "N", value_parser = parse_count, hide_short_help = true)]
    cards: Option<usize>,

    #[command(flatten, next_help_heading = "Input and output")]
    source: Source,

    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,

    /// Also write the verdict as JUnit XML; - is stdout
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Run a kernel, and test the required features
    #[arg(long, conflicts_with = "from", group = "kernels", help_heading = TESTS)]
    run: bool,

    /// Test every extension and feature that it claims
    #[arg(long, conflicts_with = "from", group = "kernels", help_heading = TESTS)]
    test_features: bool,

    /// Write a small kernel that shows each failure of a feature into this folder
    #[arg(long, value_name = "FOLDER", requires = "kernels")]
    #[arg(hide_short_help = true, help_heading = TESTS)]
    save_kernels: Option<PathBuf>,

    /// Build these .cl or .spv files, and run nothing
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "from", help_heading = TESTS)]
    build: Vec<PathBuf>,

    /// The compiler's options for --build, such as '-cl-std=CL3.0 -DN=4' (repeatable)
    #[arg(long, value_name = "OPTIONS", requires = "build", allow_hyphen_values = true)]
    #[arg(hide_short_help = true, help_heading = TESTS)]
    build_options: Vec<String>,

    /// Test this much memory, such as 512MiB or 90%
    #[arg(long, value_name = "SIZE", conflicts_with = "from", value_parser = parse_amount)]
    #[arg(help_heading = TESTS)]
    test_memory: Option<Amount>,

    /// How often to go through the memory test's patterns
    #[arg(long, value_name = "N", default_value = "1", requires = "test_memory", value_parser = parse_count)]
    #[arg(hide_short_help = true, help_heading = TESTS)]
    passes: usize,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        ensure!(!(self.prints_junit() && self.json), "--json and --junit cannot both use stdout");
        input::refuse_second_stdin(&self.inputs())?;
        let check = self.check()?;
        if let Some(path) = &self.junit {
            let headers = check.files.iter().flat_map(|file| file.headers.clone());
            output::protect_inputs(
                path,
                &self.inputs().into_iter().chain(headers).collect::<Vec<_>>(),
            )?;
        }
        if let Some(folder) = &self.save_kernels {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
        }
        if check.has_tests() {
            let (verdict, snapshot) = check.run(console.options)?;
            return self.conclude(&check, &verdict, &snapshot, console);
        }
        match self.source.gather(&check.plan(), console)? {
            Gathered::One(snapshot) => {
                note_unasked_faults(&snapshot);
                self.conclude(&check, &check.judge(&snapshot), &snapshot, console)
            }
            Gathered::Several(readings) => {
                self.conclude_fleet(&Fleet::judge(&check, readings), console)
            }
        }
    }

    fn inputs(&self) -> Vec<PathBuf> {
        [&self.source.from[..], &self.filter.require_file, &self.build].concat()
    }

    fn check(&self) -> anyhow::Result<Check> {
        let filter = self.filter.to_filter()?;
        let default =
            if filter.selection.is_everything() { Count::AtLeast(1) } else { Count::Named };
        let passes = self.passes as u64;
        let options = self.build_options.join(" ");
        let files = self.build.iter().map(|path| UserFile::read(path, &options));
        Ok(Check {
            filter,
            count: self.count.unwrap_or(default),
            physical_cards: self.cards,
            runs_kernel: self.run,
            tests_features: self.test_features,
            files: files.collect::<anyhow::Result<_>>()?,
            memory_test: self.test_memory.map(|amount| MemoryTest { amount, passes }),
        })
    }

    fn conclude(
        &self,
        check: &Check,
        verdict: &Verdict,
        snapshot: &Snapshot,
        console: &mut Console,
    ) -> anyhow::Result<Status> {
        console.conclude(snapshot, &check.filter.selection, |out| {
            if self.json {
                write_json(out, &verdict.to_json())
            } else if self.prints_junit() {
                out.write_all(junit::of_machine(verdict).as_bytes())
            } else {
                verdict.write_text(out)
            }
        })?;
        self.save_kernels(verdict)?;
        if !verdict.passed() {
            note(format_args!("check failed: {}", verdict.summary()));
        } else if let Some(warning) = verdict.warning() {
            note(warning);
        }
        self.save_junit(|| junit::of_machine(verdict))?;
        let status = if snapshot.faults.is_empty() { Status::Done } else { Status::DriverFault };
        Ok(status.with_verdict(verdict.passed()))
    }

    fn conclude_fleet(&self, fleet: &Fleet, console: &mut Console) -> anyhow::Result<Status> {
        console.print(|out| {
            if self.json {
                write_json(out, &fleet.to_json())
            } else if self.prints_junit() {
                out.write_all(junit::of_fleet(fleet).as_bytes())
            } else {
                fleet.write_text(out)
            }
        })?;
        if !fleet.passed() {
            note(format_args!("check failed: {}", fleet.summary()));
        }
        self.save_junit(|| junit::of_fleet(fleet))?;
        let status = if fleet.has_faults() { Status::DriverFault } else { Status::Done };
        Ok(status.with_verdict(fleet.passed()))
    }

    fn save_kernels(&self, verdict: &Verdict) -> anyhow::Result<()> {
        let kernels = verdict.kernels();
        if kernels.is_empty() {
            return Ok(());
        }
        let Some(folder) = &self.save_kernels else {
            note("--save-kernels FOLDER writes a small kernel that shows each failure");
            return Ok(());
        };
        for (name, text) in &kernels {
            output::protect_inputs(&folder.join(name), &self.inputs())?;
            output::replace(&folder.join(name), text.as_bytes())?;
        }
        note(format_args!("wrote {} into {}", counted(kernels.len(), "kernel"), folder.display()));
        Ok(())
    }

    fn prints_junit(&self) -> bool {
        self.junit.as_deref().is_some_and(output::is_stdout)
    }

    /// This is the last step, so that no trouble can follow a report that passes.
    fn save_junit(&self, report: impl FnOnce() -> String) -> anyhow::Result<()> {
        match &self.junit {
            Some(path) if !self.prints_junit() => output::replace(path, report().as_bytes()),
            _ => Ok(()),
        }
    }
}

/// Turns the JUnit report of an earlier run into one that fails, since this run may be refused or
/// killed before it writes its own. It goes by the bare words, which clap may be about to refuse.
pub fn fail_earlier_junit(words: &[OsString]) -> anyhow::Result<()> {
    let (mut outputs, mut others) = (Vec::new(), Vec::new());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.split_once('=')) {
            Some(("--junit", path)) => outputs.push(PathBuf::from(path)),
            Some((_, value)) => others.push(PathBuf::from(value)),
            None if word == "--junit" => outputs.extend(words.next().map(PathBuf::from)),
            None => others.push(PathBuf::from(word)),
        }
    }
    for path in outputs {
        let is_input = others.iter().any(|other| output::would_replace(&path, other));
        if output::is_replaceable(&path) && !is_input && is_junit(&path) {
            output::replace(&path, junit::unfinished().as_bytes())?;
        }
    }
    Ok(())
}

fn is_junit(path: &Path) -> bool {
    const HEAD_BYTES: u64 = 1000;
    let mut head = Vec::new();
    _ = input::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    head.starts_with(b"<") && String::from_utf8_lossy(&head).contains("<testsuite")
}

fn parse_wanted(text: &str) -> Result<Count, String> {
    if text.eq_ignore_ascii_case("all") {
        Ok(Count::All)
    } else {
        parse_count(text).map(Count::AtLeast).map_err(|why| format!("{why}, or all"))
    }
}

fn parse_amount(text: &str) -> Result<Amount, String> {
    let text = text.trim();
    if let Some(percent) = text.strip_suffix('%') {
        let percent = percent.trim().parse().ok().filter(|&share| 0.0 < share && share <= 100.0);
        return percent.map(Amount::Percent).ok_or("expected above 0%, and up to 100%".into());
    }
    match parse_size(text)? {
        0 => Err("expected a size above 0".into()),
        _ if lacks_unit(text, CL_DEVICE_GLOBAL_MEM_SIZE) => {
            Err(format!("add a unit, as in {text}MiB or {text}%"))
        }
        bytes => Ok(Amount::Bytes(bytes)),
    }
}
