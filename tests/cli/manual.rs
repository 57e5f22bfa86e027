//! The commands in the manual.

use std::fs;

use regex::Regex;

use crate::support::{Machine, Run, in_project};

#[test]
fn every_command_in_the_ci_recipes_works() {
    let machine = Machine::simulated("nvidia-cl30", "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_clinfo"), machine.path("clinfo")).unwrap();
    let page = ["docs/ci.md", "docs/fields.md", "docs/devices.md"]
        .map(|page| fs::read_to_string(in_project(page)).unwrap())
        .concat();
    let code: String = page.split("```").skip(1).step_by(2).collect();
    // A command ends with its line, or where the shell takes over.
    let pattern = regex::Regex::new(r"(?m)\bclinfo (check|devices|fields)\b(.*?)($|\)| 2>&1| \|)");
    let commands: Vec<_> = pattern.unwrap().captures_iter(&code).collect();
    assert!(commands.len() >= 7);
    for command in commands {
        let line = format!("./clinfo {}{}", &command[1], &command[2]);
        Run::of(machine.program("sh").args(["-c", &line])).expect(0);
    }
}

#[test]
fn a_module_uses_only_those_below_it_in_the_architecture_table() {
    let page = fs::read_to_string(in_project("docs/architecture.md")).unwrap();
    let table = page.split("\n\n").find(|block| block.starts_with("| Module")).unwrap();
    let cells = table.lines().filter_map(|row| row.split('|').nth(1));
    let order = Vec::from_iter(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    let rank = |module: &str| order.iter().position(|name| *name == module).expect(module);
    let import = Regex::new(r"crate::(\w+|\{[^}]*)").unwrap();

    let mut paths = vec![in_project("src")];
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("main.rs") && !path.ends_with("tests.rs") {
            let name = path.strip_prefix(in_project("src")).unwrap().with_extension("");
            let own = rank(name.iter().next().unwrap().to_str().unwrap());
            let text = fs::read_to_string(&path).unwrap();
            for found in
                import.captures_iter(text.split("#[cfg(test)]\nmod tests {").next().unwrap())
            {
                for used in found[1].trim_start_matches('{').split(", ") {
                    assert!(rank(used) >= own, "{} uses {used}", path.display());
                }
            }
        }
    }
}
