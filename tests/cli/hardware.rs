//! `tests/hardware`, the script for anyone who has a GPU.

use std::fs;

use crate::support::{Machine, Run, in_project};

const CLINFO: &str = env!("CARGO_BIN_EXE_clinfo");

fn hardware(machine: &Machine, arguments: &[&str]) -> Run {
    // A real clpeak cannot run on simulated cards.
    machine.write("bin/clpeak", "#!/bin/sh\nexit 1\n");
    machine.chmod("bin/clpeak", 0o755);
    let path = format!("{}:/usr/bin:/bin", machine.path("bin").display());
    Run::of(machine.program(in_project("tests/hardware")).env("PATH", path).args(arguments))
}

#[test]
fn a_card_that_computes_nothing_fails_and_its_folder_names_nobody() {
    let host = Run::of(Machine::empty().program("uname").arg("-n")).stdout.trim().to_owned();
    let machine =
        Machine::modelled(2, &format!("model idle-from=0\n0x102B str \"Card of {host}\""));
    let run = hardware(&machine, &[CLINFO, "out"]).expect(1);
    for step in ["devices", "reports", "snapshot", "diff", "c-clinfo", "build"] {
        assert!(run.stdout.contains(&format!("pass  {step} (")), "{}", run.stdout);
    }
    for step in ["doctor", "run", "memory", "soak", "peak", "siblings", "clpeak", "features"] {
        assert!(run.stdout.contains(&format!("FAIL  {step}: ")), "{}", run.stdout);
    }
    let mut all = String::new();
    for file in fs::read_dir(machine.path("out")).unwrap() {
        all += &fs::read_to_string(file.unwrap().path()).unwrap();
    }
    assert!(all.contains("UUID UUID") && all.contains("Card of NAME"));
    assert!(!all.contains("53494d01") && !all.contains(&format!("Card of {host}")));
    machine.run("check --count 2 --from out/snapshot.json").expect(0);
}

#[test]
fn a_card_without_a_type_fails_and_another_board_is_no_sibling() {
    let cards = "0x1010 u64 0x40000\nselect 0\n0x4038 str \"Other\"\ndevice\n0x102B str \"Odd\"";
    let machine = Machine::simulated("amd-rocm", &format!("select all\n{cards}"));
    let run = hardware(&machine, &[CLINFO, "out"]).expect(1);
    run.prints("FAIL  devices: 0:2 does not give its name or its type").prints("skip  siblings");
}

#[test]
fn it_overwrites_nothing_and_takes_no_other_program() {
    let machine = Machine::modelled(1, "");
    hardware(&machine, &[CLINFO, "root"]).expect(2).says("exists");
    hardware(&machine, &["/usr/bin/clinfo"]).expect(2).says("not this project's");
    hardware(&machine, &[]).expect(2).says("usage");
    hardware(&Machine::empty(), &[CLINFO, "out"]).expect(1).prints("FAIL  devices");
}
