//! `clinfo check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use super::console::Console;
use super::filter;
use super::source::Source;
use super::status::Status;
use super::values::parse_count;
use crate::check::{Amount, Check, Count, MemoryTest, junit};
use crate::fields::parse_size;
use crate::streams::{files, note};
use crate::text::write_json;

const EXAMPLES: &str = "\
Examples:
  clinfo check --type gpu --count 8 --min-memory 80GB --run
  clinfo check --require fp64 --require 'driver>=550.54'
  clinfo check --type gpu,accelerator --require 'name!~llvmpipe'
  clinfo check --type gpu --count all --require-file needs.txt
  clinfo check --require image-formats=RGBA/HALF_FLOAT
  clinfo check --type gpu --test-memory 90% --passes 10

4G and 4GiB are 4 * 1024^3 bytes, and 4GB is 4 * 1000^3. 'clinfo fields' lists the fields.
Exit status: 0 met, 1 unmet, 2 trouble, 3 a driver crashed or hung.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// How many cards must meet every requirement, or all that --type and -d choose
    #[arg(long, value_name = "N|all", default_value = "1", value_parser = parse_wanted)]
    count: Count,

    #[command(flatten)]
    filter: filter::Flags,

    /// Also run a test kernel, which must pass on every matching device
    #[arg(long, conflicts_with = "from")]
    run: bool,

    /// Also test this much memory on every matching device, such as 512MiB or 90%
    #[arg(long, value_name = "SIZE", conflicts_with = "from", value_parser = parse_amount)]
    test_memory: Option<Amount>,

    /// How often to go through the memory test's patterns
    #[arg(long, value_name = "N", default_value = "1", requires = "test_memory", value_parser = parse_count)]
    passes: usize,

    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,

    /// Also write the verdict to FILE, as JUnit XML; - is stdout
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    source: Source,
}

impl Flags {
    pub fn run(&self, console: &mut Console) -> anyhow::Result<Status> {
        let prints_junit = self.junit.as_deref().is_some_and(files::is_stdout);
        ensure!(!(prints_junit && self.json), "--json and --junit cannot both use stdout");
        let passes = self.passes as u64;
        let check = Check {
            filter: self.filter.to_filter()?,
            count: self.count,
            runs_kernel: self.run,
            memory_test: self.test_memory.map(|amount| MemoryTest { amount, passes }),
        };
        let (verdict, snapshot) = if self.run || self.test_memory.is_some() {
            check.run(console.options)?
        } else {
            let snapshot = self.source.gather(&check.plan(), console)?;
            (check.judge(&snapshot), snapshot)
        };

        let status = console.conclude(&snapshot, &check.filter.selection, |out| {
            if self.json {
                write_json(out, &verdict.to_json())
            } else if prints_junit {
                out.write_all(junit::report(&verdict).as_bytes())
            } else {
                verdict.write_text(out)
            }
        });
        if !verdict.passed() {
            note(format_args!("check failed: {}", verdict.summary()));
        }
        if let Some(path) = &self.junit
            && !prints_junit
        {
            files::replace(path, junit::report(&verdict).as_bytes())?;
        }
        Ok(status?.with_verdict(verdict.passed()))
    }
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
        _ if filter::lacks_unit(text) => Err(format!("add a unit, as in {text}MiB or {text}%")),
        bytes => Ok(Amount::Bytes(bytes)),
    }
}
