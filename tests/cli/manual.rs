//! The examples and links of the README and the manual.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::Regex;

use crate::support::{Driver, Machine, Run, in_project, replace};

/// Examples that need a real driver have this name for its device, which differs between machines.
const PROCESSOR: &str = "pthread-haswell-AMD EPYC";

/// Lines that install, or need a real cluster.
const LEFT_OUT: [&str; 5] = ["cargo install", ".ci/quickstart", "tests/run", "srun", "ansible"];

const PDSH: &str = r#"#!/bin/sh
shift 2
for host in node01 node02; do "$@" | sed "s/^/$host: /"; done
"#;

struct Block {
    language: String,
    text: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let text = fs::read_to_string(in_project(page)).unwrap();
    let fenced = Regex::new(r"(?ms)^```(\w*)\n(.*?)^```").unwrap();
    let block = |found: regex::Captures| Block { language: found[1].into(), text: found[2].into() };
    fenced.captures_iter(&text).map(block).collect()
}

/// Its `clinfo` is ours, and its cluster never drains a node.
fn with_programs(machine: Machine) -> Machine {
    machine.write("bin/pdsh", PDSH);
    machine.write("bin/scontrol", "#!/bin/sh\nexit 1\n");
    machine.chmod("bin/pdsh", 0o755);
    machine.chmod("bin/scontrol", 0o755);
    symlink(env!("CARGO_BIN_EXE_clinfo"), machine.path("bin/clinfo")).unwrap();
    let path = format!("{}:{}", machine.path("bin").display(), env::var("PATH").unwrap());
    machine.env("PATH", path).env("GITHUB_ENV", "variables")
}

fn pocl() -> Machine {
    let machine = Machine::real(Driver::Pocl);
    machine.write(
        "blur.cl",
        "kernel void blur(global int *x) { local int t[TILE]; t[*x] = 1; barrier(1); *x = *t; }",
    );
    machine.write("sum.cl", "kernel void sum(global int *x) {\n    x[0] = totl;\n}\n");
    symlink("/bin/ls", machine.path("render")).unwrap();
    with_programs(machine)
}

fn workstation(more: &str) -> Machine {
    with_programs(Machine::simulated("titanx-dual", more))
}

/// Slow ones have less to compute in a given time.
fn cards(count: usize) -> Machine {
    Machine::modelled(count, "model bandwidth=100 mhz=20")
}

/// Eight cards, with the snapshots of some other machines.
fn server() -> Machine {
    let snapshot = |count: usize, host: &str| {
        let saved = cards(count).stdout("snapshot");
        replace(&saved, r#""host": ".*""#, &format!(r#""host": "{host}""#))
    };
    let machine = cards(8);
    for (count, host) in [(8, "node06"), (8, "node07"), (7, "node08")] {
        machine.write(&format!("nodes/{host}.json"), snapshot(count, host));
    }
    machine.write("pasted.txt", machine.stdout(""));
    with_programs(machine)
}

fn shell(machine: &Machine, script: &str) -> Run {
    Run::of(machine.program("bash").args(["-c", &format!("exec 2>&1\n{script}")]))
}

/// Each command must print what follows it, where `...` stands for anything.
fn run_console(machine: &Machine, text: &str) {
    for example in format!("\n{text}").split("\n$ ").skip(1) {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        if let Some(name) = command.strip_prefix("cat ") {
            machine.write(name, shown);
            continue;
        }
        let mut pattern = regex::escape(shown.trim_end());
        if text.contains(PROCESSOR) {
            pattern = pattern.replace(&regex::escape(PROCESSOR), ".*");
            pattern = replace(&replace(&pattern, r"\d+(\\\.\d+)?", r"[\d.]+"), " +", " +");
        }
        let pattern = format!("^{}$", pattern.replace(r"\.\.\.", "(?s:.*)"));
        let printed = replace(&shell(machine, command).stdout, "(?m)^clinfo: waiting.*\n", "");
        let fits = Regex::new(&pattern).unwrap().is_match(printed.trim_end());
        assert!(fits, "$ {command}\n{printed}\nis not\n{shown}");
    }
}

/// It must succeed, except that `diff` may find a difference.
fn run_script(machine: &Machine, text: &str) {
    let is_run_here = |line: &&str| !LEFT_OUT.iter().any(|word| line.contains(word));
    let mut script = text.lines().filter(is_run_here).collect::<Vec<_>>().join("\n");
    for (long, short) in [
        (r"--soak \w+", "--soak 1s"),
        (r"--test-memory \S+", "--test-memory 512KiB"),
        ("export PATH=.*", ""),
        (r"(?m)^(clinfo diff -d[^#\n]*)", "$1 || [ $$? = 1 ] "),
    ] {
        script = replace(&script, long, short);
    }
    shell(machine, &format!("set -e -o pipefail\n{script}")).expect(0);
}

/// Returns how many blocks were run.
fn run(page: &str, machine: &Machine, is_meant: impl Fn(&str) -> bool) -> usize {
    let line = Regex::new(r"(?m)(?:- (?:run: )?|CMD )(.*clinfo .*)").unwrap();
    let mut count = 0;
    for Block { language, text } in blocks(page).iter().filter(|block| is_meant(&block.text)) {
        match language.as_str() {
            "console" => run_console(machine, text),
            "sh" => run_script(machine, text),
            "yaml" | "dockerfile" => {
                let lines: Vec<_> =
                    line.captures_iter(text).map(|found| found[1].to_owned()).collect();
                assert!(!lines.is_empty(), "{text}");
                run_script(machine, &lines.join("\n"));
            }
            other => {
                assert_eq!(other, "text", "a block of {page} is of no known kind");
                continue;
            }
        }
        count += 1;
    }
    count
}

fn run_all(page: &str, machine: &Machine) {
    assert!(run(page, machine, |_| true) > 0, "{page} has no example");
}

#[test]
fn the_readme_is_true() {
    run_all("README.md", &pocl());
    let readme = fs::read_to_string(in_project("README.md")).unwrap();
    let command = Regex::new("`(clinfo[^`]*)`").unwrap();
    let rows = readme.lines().filter(|line| line.starts_with("| ["));
    let commands: Vec<&str> = rows
        .flat_map(|row| command.captures_iter(row))
        .map(|found| found.extract::<1>().1[0])
        .collect();
    assert!(commands.len() > 10);
    let machine = with_programs(cards(2));
    machine.write("b.json", machine.stdout("snapshot"));
    run_script(&machine, &commands.join("\n"));
}

#[test]
fn the_pages_on_listing_and_scripting_are_true() {
    for page in ["docs/devices.md", "docs/scripting.md", "docs/fields.md"] {
        run_all(page, &workstation(""));
    }
}

#[test]
fn the_page_on_ci_is_true() {
    let needs_pocl = |text: &str| text.contains(PROCESSOR) || text.contains("--test-features");
    assert!(run("docs/ci.md", &server(), |text| !needs_pocl(text)) > 5);
    assert!(run("docs/ci.md", &pocl(), needs_pocl) > 2);
}

#[test]
fn the_pages_on_missing_devices_and_faults_are_true() {
    run_all("docs/troubleshooting.md", &pocl());
    run_all("docs/faults.md", &workstation("select 1\nfault build segv"));
}

#[test]
fn the_page_on_comparing_is_true() {
    let machine = server();
    let seven = fs::read_to_string(machine.path("nodes/node08.json")).unwrap();
    machine.write("after.json", seven.replace("550.0.0", "560.0.0"));
    run_all("docs/compare.md", &machine);
}

#[test]
fn the_page_on_measuring_is_true() {
    run_all("docs/measure.md", &server());
}

fn pages(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(in_project(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let titles = text.lines().filter_map(|line| line.trim_start_matches('#').strip_prefix(' '));
    titles.map(|title| replace(title, r"[^\w -]", "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for page in ["", "docs", "docs/contributing"].map(pages).concat() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target =
                if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", page.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let is_there = anchors(&target).iter().any(|own| own == anchor.as_str());
                assert!(is_there, "{}: {}", page.display(), &found[0]);
            }
        }
    }
    let readme = fs::read_to_string(in_project("README.md")).unwrap();
    for page in pages("docs") {
        assert!(readme.contains(&format!("](docs/{})", page.file_name().unwrap().display())));
    }
}
