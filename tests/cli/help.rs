//! Help and the man page.

use crate::support::Machine;

const COMMANDS: [&str; 8] =
    ["devices", "check", "doctor", "snapshot", "diff", "peak", "fields", "generate"];

fn flags(help: &str) -> Vec<String> {
    let flag = regex::Regex::new(r"(?m)^ +(?:-., )?(--[a-z-]+)").unwrap();
    flag.captures_iter(help).map(|found| found[1].to_owned()).collect()
}

#[test]
fn each_short_help_fits_a_screen_and_tells_of_the_rest() {
    let machine = Machine::empty();
    for command in COMMANDS.into_iter().chain([""]) {
        let short = machine.stdout(&format!("{command} -h"));
        let fits = short.lines().count() <= 24 && short.lines().all(|line| line.len() <= 80);
        assert!(fits, "{short}");
        let all = flags(&machine.stdout(&format!("{command} --help")));
        let unnamed = all.iter().filter(|flag| !short.contains(*flag)).count();
        assert!(
            unnamed == 0 || short.contains(&format!("--help has {unnamed} further")),
            "{short}"
        );
    }
    let short = machine.stdout("-h");
    assert!(COMMANDS.iter().all(|command| short.contains(command)));
}

#[test]
fn help_shows_only_the_flags_that_act_and_the_others_are_still_accepted() {
    let machine = Machine::empty();
    let shown = |command: &str| flags(&machine.stdout(&format!("{command} --help"))).join(" ");
    assert_eq!(shown("fields"), "--json --help");
    assert_eq!(shown("generate"), "--help");
    assert_eq!(shown("doctor"), "--program --json --markdown --timeout --deadline --help");
    machine.run("fields svm --timeout 5 --deadline 9").expect(0);
    machine.run("--no-isolate generate man").expect(0);
    machine.run("check --help").prints("\nDevices:\n").prints("\nDrivers:\n").omits("Options:");
}

#[test]
fn the_version_has_three_spellings() {
    let version = concat!("clinfo version ", env!("CARGO_PKG_VERSION"), "\n");
    assert_eq!(["-V", "-v", "--version"].map(|flag| Machine::empty().stdout(flag)), [version; 3]);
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
