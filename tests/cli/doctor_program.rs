//! `doctor --program`, on programs that are built here.

use std::fs;

use crate::support::tree::*;
use crate::support::{Driver, Machine, Run, profile};

/// Builds `app`, which leaves a mark if it is ever run.
fn build(machine: &Machine, flags: &[&str]) {
    machine.write("app.c", "#include <stdio.h>\nint main() { fopen(\"ran\", \"w\"); }");
    let mut cc = machine.program("cc");
    Run::of(cc.args(["-o", "app", "app.c", "-Wl,--no-as-needed"]).args(flags)).expect(0);
}

/// A driver that needs version 2 of a library, and brings that along. `own dir/` has version 1.
fn with_two_versions() -> Machine {
    let machine = Machine::empty().with_profile("inner", &profile("930mx"));
    fs::remove_file(machine.path("inner.icd")).unwrap();
    for (folder, source) in [("new", "int one, two;"), ("old", "int one;")] {
        machine.write(&format!("{folder}/x"), "");
        machine.compile(&format!("{folder}/libpart.so.1"), source, "-Wl,-soname,libpart.so.1");
    }
    let [new, inner] = ["new", "inner.so"].map(|name| machine.path(name).display().to_string());
    let flags =
        format!("-Wl,--no-as-needed,--enable-new-dtags,-rpath,{new} {new}/libpart.so.1 {inner}");
    let driver = machine.compile("gpu.so", "extern int two; int *needs = &two;", &flags);
    machine.write("gpu.icd", driver.to_str().unwrap());
    machine.compile(
        "old/libtool.so",
        "int tool;",
        "-Wl,--no-as-needed,-rpath,$ORIGIN old/libpart.so.1",
    );
    machine.compile("old/libother.so", "int other;", "");
    fs::rename(machine.path("old"), machine.path("own dir")).unwrap();
    machine
}

const OWN: [&str; 2] = ["-Lown dir", "-Wl,-rpath,$ORIGIN/own dir"];

#[test]
fn the_library_at_fault_is_named_and_the_program_is_not_run() {
    let machine = with_two_versions();
    // The culprit comes with another library.
    build(&machine, &[&OWN[..], &["-lother", "-ltool"]].concat());
    assert_eq!(machine.run("doctor --json").findings(), [""; 0]);
    let run = machine.run("doctor --json --program app");
    assert_eq!(run.findings(), ["error program-library confirmed"]);
    assert_eq!(run.json()["program"]["device_count"], 0);
    let run = run.prints("own dir/libpart.so.1, and so loses GeForce").prints("undefined symbol");
    let run = run.omits("libtool").omits("libother");
    assert_eq!(after_remedy(&machine, &run, "--program app").findings(), [""; 0]);
    assert!(!machine.path("ran").exists());

    build(&machine, &[&OWN[..], &["-lother"]].concat());
    machine.run("doctor --program app").expect(0).prints("1 with this one's libraries");
}

#[test]
fn an_rpath_misleads_only_a_driver_without_a_runpath() {
    let machine = with_two_versions();
    build(&machine, &[OWN[1], "-Wl,--disable-new-dtags"]);
    assert_eq!(machine.run("doctor --json --program app").findings(), [""; 0]);

    let flags =
        format!("-Wl,--no-as-needed new/libpart.so.1 {}", machine.path("inner.so").display());
    machine.compile("gpu.so", "extern int two; int *needs = &two;", &flags);
    let new = machine.path("new");
    let run = machine.env("LD_LIBRARY_PATH", new).run("doctor --json --program app");
    assert_eq!(
        run.prints("own dir/libpart.so.1, and").findings(),
        ["error program-library confirmed"]
    );
}

#[test]
fn a_loader_of_its_own_is_found_whether_it_is_linked_or_opened() {
    let machine = Machine::simulated("930mx", "");
    machine.write("lib/x", "");
    let source = "int clGetPlatformIDs() { return -1001; }";
    machine.compile("lib/libOpenCL.so.1", source, "-Wl,-soname,libOpenCL.so.1");
    for linked in [&["lib/libOpenCL.so.1"][..], &[]] {
        build(&machine, &[linked, &["-Wl,-rpath,$ORIGIN/lib"]].concat());
        let run = machine.run("doctor --json --program app").prints("lib/libOpenCL.so.1, and so");
        assert_eq!(run.findings(), ["error program-library confirmed"]);
        assert_eq!(after_remedy(&machine, &run, "--program app").findings(), [""; 0]);
    }
}

#[test]
fn a_library_that_needs_the_program_is_left_out_and_an_absent_one_is_named() {
    let machine = Machine::simulated("930mx", "");
    machine.compile("libplugin.so", "extern int main(); void *back = main;", "");
    build(&machine, &["-L.", "-lplugin", "-Wl,-rpath,$ORIGIN"]);
    machine.run("doctor --program ./app").expect(0).prints("libplugin.so, which loads only inside");
    fs::remove_file(machine.path("libplugin.so")).unwrap();
    let run = machine.run("doctor --json --program ./app").prints("libplugin.so: cannot open");
    assert_eq!(run.findings(), ["error program-library"]);
}

#[test]
fn a_library_that_sets_the_exit_status_harms_no_driver() {
    let machine = Machine::simulated("930mx", "");
    let source = "#include <unistd.h>\n__attribute__((destructor)) void report() { _exit(23); }";
    machine.compile("libleaks.so", source, "");
    build(&machine, &["-L.", "-lleaks", "-Wl,-rpath,$ORIGIN"]);
    assert_eq!(machine.run("doctor --json --program app").findings(), [""; 0]);
}

#[test]
fn what_cannot_be_examined_gets_a_reason() {
    let machine = Machine::simulated("930mx", "");
    build(&machine, &[]);
    let whole = fs::read(machine.path("app")).unwrap();
    let mut for_arm = whole.clone();
    for_arm[18] = if for_arm[18] == 183 { 62 } else { 183 };
    machine.write("foreign", for_arm);
    machine.write("cut", &whole[..100]);
    machine.write("script", "#!/usr/bin/env python3\r\nprint()");
    machine.write("empty", "");
    machine.write("bare.c", "void _start() {}");
    Run::of(machine.program("cc").args("-static -nostdlib -o static bare.c".split(' '))).expect(0);
    Run::of(machine.program("cc").args(["-c", "bare.c"])).expect(0);
    for (name, reason) in [
        ("bare.o", "neither a program nor a shared library"),
        ("script", "a script for /usr/bin/env python3;"),
        ("static", "linked statically"),
        ("foreign", "another architecture"),
        ("cut", "damaged"),
        ("empty", "not a program"),
        ("root", "not a file"),
        ("absent", "No such file"),
    ] {
        let run = machine.run(&format!("doctor --program {name}")).expect(2).says(reason);
        assert_eq!(run.says(name).stdout, "");
    }
    machine.compile("plugin.so", "int x;", "-nostdlib");
    machine.run("doctor --program plugin.so").expect(0).prints("plugin.so: NVIDIA CUDA");
    machine.run("doctor --program ls").expect(0).prints("bin/ls: NVIDIA CUDA");
}

#[test]
#[ignore = "needs CLINFO_TEST_CONDA"]
fn intels_runtime_is_lost_to_the_systems_libstdcxx() {
    let machine = Machine::real(Driver::Intel);
    assert_finds(&machine, "warning program-library confirmed", "CXXABI_1.3.15");
    build(&machine, &["-l:libstdc++.so.6"]);
    let run = machine.run("doctor --json --program app").prints("libstdc++.so.6, and so loses");
    assert_eq!(run.findings(), ["error program-library confirmed"]);
    assert_eq!(after_remedy(&machine, &run, "--program app").findings(), [""; 0]);
}
