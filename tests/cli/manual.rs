//! The commands in the manual.

use std::fs;

use crate::support::{Machine, Run, in_project};

#[test]
fn every_command_in_the_ci_recipes_works() {
    let machine = Machine::simulated("nvidia-cl30", "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_clinfo"), machine.path("clinfo")).unwrap();
    let page = fs::read_to_string(in_project("docs/ci.md")).unwrap();
    let code: String = page.split("```").skip(1).step_by(2).collect();
    // A command ends with its line, or where the shell takes over.
    let pattern = regex::Regex::new(r"(?m)\bclinfo (check|devices|fields)\b(.*?)($|\)| 2>&1| \|)");
    let commands: Vec<_> = pattern.unwrap().captures_iter(&code).collect();
    assert!(commands.len() >= 7);
    for command in commands {
        let line = format!("./clinfo {}{}", &command[1], &command[2]);
        let run = Run::of(machine.program("sh").args(["-c", &line]));
        // The simulated GPUs meet every requirement, but compute nothing.
        match line.contains("--run") {
            true => run.expect(1).prints("0:7 Simulated NVIDIA 80GB: test kernel failed: <wrong"),
            false => run.expect(0),
        };
    }
}
