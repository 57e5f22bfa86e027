//! The commands in the manual.

use std::fs;

use regex::Regex;

use crate::support::{Machine, Run, in_project};

#[test]
fn every_command_in_the_ci_recipes_works() {
    let machine = Machine::simulated("nvidia-cl30", "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_clinfo"), machine.path("clinfo")).unwrap();
    machine.write("nodes/n1", machine.stdout("snapshot"));
    let page = ["docs/ci.md", "docs/fields.md", "docs/devices.md"]
        .map(|page| fs::read_to_string(in_project(page)).unwrap())
        .concat();
    let code: String = page.split("```").skip(1).step_by(2).collect();
    // A command ends with its line, or where the shell takes over.
    let pattern = Regex::new(r"(?m)\bclinfo (check|devices|fields)\b(.*?)($|\)| 2>&1| \|)");
    let commands: Vec<_> = pattern.unwrap().captures_iter(&code).collect();
    assert!(commands.len() >= 7);
    for command in commands {
        let line = format!("./clinfo {}{} <nodes/n1", &command[1], &command[2]);
        Run::of(machine.program("sh").args(["-c", &line])).expect(0);
    }
}
