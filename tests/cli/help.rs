//! Help, the man page and completions.

use crate::support::{Machine, Run};

const COMMANDS: [&str; 8] =
    ["devices", "check", "doctor", "snapshot", "diff", "peak", "fields", "generate"];

fn flags(help: &str) -> Vec<String> {
    let flag = regex::Regex::new(r"(?m)^ +(?:-., )?(--[a-z-]+)").unwrap();
    flag.captures_iter(help).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_short_help_fits_a_screen_and_names_everything() {
    let machine = Machine::empty();
    let short = machine.stdout("-h");
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.len() <= 80), "{short}");
    let all = flags(&machine.stdout("--help"));
    assert!(all.len() > 10);
    all.iter()
        .map(String::as_str)
        .chain(COMMANDS)
        .for_each(|name| assert!(short.contains(name), "{name}"));
}

#[test]
fn each_command_has_examples_and_statuses_in_its_help_and_in_the_man_page() {
    let machine = Machine::empty();
    let page = machine.stdout("generate man").replace("\\-", "-");
    for command in COMMANDS.into_iter().chain([""]) {
        let help = machine
            .run(&format!("{command} --help"))
            .expect(0)
            .prints("Examples:\n  ")
            .prints("Exit status: 0");
        assert_eq!(machine.stdout(&format!("help {command}")), help.stdout);
        let example = help.stdout.split("Examples:\n").nth(1).unwrap().lines().next().unwrap();
        flags(&help.stdout)
            .iter()
            .map(String::as_str)
            .chain([example])
            .for_each(|text| assert!(page.contains(text), "{text}"));
    }
}

#[test]
fn the_man_page_describes_every_option_and_variable() {
    let page = Machine::empty().stdout("generate man").replace("\\-", "-");
    let entries = page.split("\n.TP\n").skip(1).collect::<Vec<_>>();
    assert!(entries.len() > 80);
    for entry in entries {
        let text = entry.lines().nth(1).unwrap_or_default();
        assert!(text.starts_with(char::is_alphanumeric), "no text for {entry}");
    }
    for title in ["DESCRIPTION", "\"EXIT STATUS\"", "FILES", "\"SEE ALSO\""] {
        assert!(page.contains(&format!("\n.SH {title}\n")), "{title}");
    }
    let environment = page.split_once("\n.SH ENVIRONMENT\n").unwrap().1;
    let ours = regex::Regex::new("CLINFO_[A-Z_]+").unwrap();
    for name in ours.find_iter(&page).map(|name| name.as_str()).chain(["OCL_ICD_VENDORS"]) {
        assert!(environment.contains(name), "{name}");
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let machine = Machine::empty();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = machine
            .run(&format!("generate {shell}"))
            .expect(0)
            .prints("doctor")
            .prints("anonymize");
        machine.write(shell, script.stdout);
    }
    let complete = "source ./bash; COMP_WORDS=(clinfo check --min-m); COMP_CWORD=2; _clinfo clinfo --min-m check; echo ${COMPREPLY[@]}";
    assert_eq!(Run::of(machine.program("bash").args(["-c", complete])).stdout, "--min-memory\n");
    machine.run("generate zsh").prints("--prop[").prints("--device[");
    machine.run("generate tcsh").expect(2).says("powershell");
}
