//! `doctor` accuses a driver only after an experiment.

use std::fs;

use regex::bytes::Regex;
use serde_json::Value;

use crate::support::tree::assert_finds;
use crate::support::{Driver, Machine, profile};

#[track_caller]
fn assert_keeps_driver(machine: &Machine, expected: &str, text: &str) {
    let run = machine.run("doctor --json").prints(text);
    assert_eq!(run.findings().join(", "), expected);
    assert!(!run.stdout.contains("mv -n") && !run.stdout.contains("unregister"), "{}", run.stdout);
}

#[test]
fn a_busy_or_full_device_keeps_its_driver() {
    for code in [-2, -4, -5, -6] {
        for place in ["context", "build", "enqueue"] {
            let machine = Machine::simulated("930mx", &format!("fault {place} error:{code}"));
            assert_keeps_driver(&machine, "error device-busy", "busy or short of memory");
        }
    }
    let faulty = |fault| Machine::simulated("930mx", fault);
    assert_keeps_driver(&faulty("fault context error:-33"), "error device-busy", "holds it");
    assert_keeps_driver(
        &faulty("fault device-ids error:-6"),
        "error cannot-list",
        "short of memory",
    );
    assert_finds(&faulty("fault build error:-11"), "error cannot-build", "unregister");
}

#[test]
fn a_driver_that_lacks_a_resource_is_kept() {
    let faults = "fault build print=write;+No+space+left+on+device\nfault build abort";
    assert_keeps_driver(&Machine::simulated("930mx", faults), "error driver-crash", "run out of");

    let run = Machine::real(Driver::Pocl).run_limited("-f 8", "doctor").expect(1);
    run.prints("without that. Keep the driver").prints("alone and together").omits("unregister");
    let crashing = Machine::simulated("930mx", "fault build abort");
    crashing.run_limited("-v 4000000", "doctor").prints("ulimit -v 4000000").omits("unregister");
    Machine::simulated("930mx", "").run_limited("-f 1", "doctor").expect(0);
}

#[test]
fn a_failure_that_does_not_come_again_accuses_nobody() {
    let once =
        |fault| Machine::simulated("930mx", &format!("fault build once\nfault build {fault}"));
    assert_keeps_driver(&once("error:-11"), "", "930MX");
    assert_keeps_driver(&once("segv"), "warning driver-crash", "not by itself");
}

#[test]
fn a_device_must_compute_and_one_bad_card_is_not_its_drivers_fault() {
    assert_finds(
        &Machine::simulated("930mx", "").computing_nothing(),
        "error cannot-compute",
        "values differ",
    );
    let machine = Machine::simulated("nvidia-cl30", "select 2\nfault enqueue error:-14");
    assert_keeps_driver(&machine, "error cannot-compute", "at 0000:19:00.0");
    assert_finds(
        &Machine::simulated("930mx", "0x1028 u32 0").computing_nothing(),
        "",
        "No problem",
    );
}

#[test]
fn a_layer_that_crashes_is_named_once() {
    let machine = Machine::real(Driver::Pocl).with_profile("other", &profile("930mx"));
    let layer = machine.compile(
        "layer.so",
        "int clGetLayerInfo() { return *(volatile int *) 0; } int clInitLayer() {}",
        "",
    );
    let machine = machine.env("OPENCL_LAYERS", layer);
    assert_keeps_driver(&machine, "error layer-or-preload confirmed", "unset OPENCL_LAYERS");
}

#[test]
fn a_preload_is_blamed_only_if_it_explains_the_crash() {
    let preload = |machine: Machine, source| {
        let library = machine.compile("preload.so", source, "");
        machine.env("LD_PRELOAD", library)
    };
    let machine = preload(
        Machine::real(Driver::Pocl),
        "int hwloc_topology_init() { return *(volatile int *) 0; }",
    );
    assert_keeps_driver(&machine, "error layer-or-preload confirmed", "unset LD_PRELOAD");
    let machine = preload(Machine::simulated("930mx", "fault build segv"), "int innocent;");
    assert_finds(&machine, "error driver-crash", "unregister");
}

#[test]
fn pocl_without_a_linker_is_told_so() {
    let machine = Machine::real(Driver::Pocl).env("PATH", "/nonexistent");
    assert_keeps_driver(&machine, "error no-linker confirmed", "linker command failed");
}

#[test]
fn a_linker_that_no_folder_supplies_is_to_be_installed() {
    let faults = "fault enqueue print=linker+command+failed\nfault enqueue abort";
    assert_keeps_driver(
        &Machine::simulated("930mx", faults),
        "error no-linker",
        "install binutils",
    );
}

#[test]
#[ignore = "needs CLINFO_TEST_CONDA"]
fn pocl_7_without_a_linker_is_told_so() {
    let machine = Machine::real(Driver::Pocl7).env("PATH", "/nonexistent");
    assert_keeps_driver(&machine, "error no-linker confirmed", "linker command failed");
}

/// Copies a library, with a path in it replaced by another of the same length.
fn copy_changed(machine: &Machine, library: &Value, copy: &str, [old, new]: [&str; 2]) {
    let library = fs::read(library["path"].as_str().unwrap()).unwrap();
    machine.write(copy, Regex::new(old).unwrap().replace_all(&library, new.as_bytes()));
}

#[test]
fn rusticl_without_libclc_is_told_so() {
    let machine = Machine::real(Driver::Rusticl);
    let library = &machine.run("doctor --json").json()["drivers"][0];
    copy_changed(&machine, library, "rusticl.so", ["/clc/spirv", "/non/spirv"]);
    machine.write("Rusticl.icd", machine.path("rusticl.so").to_str().unwrap());
    assert_keeps_driver(&machine, "error libclc", "Libclc failed to load");
}

#[test]
fn the_folder_is_the_one_in_the_loaders_file() {
    let machine = Machine::empty();
    let loader = &machine.run("doctor --json").json()["loader"];
    copy_changed(&machine, loader, "kit/libOpenCL.so.1", ["/etc/OpenCL/", "/non/OpenCL/"]);
    let kit = machine.path("kit");
    let run = machine.env("LD_LIBRARY_PATH", kit).env("OCL_ICD_VENDORS", "").run("doctor --json");
    assert_eq!(run.json()["folder"], "/non/OpenCL/vendors");
}

#[test]
fn one_card_that_crashes_keeps_the_driver_of_the_others() {
    for place in ["build", "enqueue"] {
        let machine = Machine::simulated("titanx-dual", &format!("select 1\nfault {place} segv"));
        assert_keeps_driver(&machine, "error driver-crash", "SIGSEGV");
    }
}

#[test]
fn an_error_that_comes_only_with_all_drivers_is_found() {
    // A driver is tried alone with this variable.
    let machine =
        Machine::simulated("930mx", "fault build if-unset=POCL_DEBUG\nfault build error:-11");
    assert_keeps_driver(&machine, "error cannot-build", "930MX");
}

#[test]
fn a_wrong_result_counts_even_if_it_does_not_come_again() {
    // The launch reports success, and computes nothing.
    let machine = Machine::simulated("930mx", "fault enqueue once\nfault enqueue error:0");
    assert_keeps_driver(&machine, "error cannot-compute", "once gave a wrong result");
}
