//! Whole reports, byte for byte. `UPDATE_EXPECT=1` rewrites the files.

use std::env::consts::ARCH;
use std::io::{self, Write};

use expect_test::expect_file;

use crate::support::{Driver, FORMATS, Machine, in_project, profile_names, replace};

/// The versions of pocl that have golden files.
const POCL_VERSIONS: [(&str, &str); 2] = [("3.1+debian", "pocl-3.1"), ("7.1", "pocl-7.1")];

/// Each keeps its groups, and loses what is between them.
const LOADER_MASK: &str = r#"(ICD loader Version +|CL_ICDL_VERSION[ ":]+)[\d.]+()"#;
const HOST_CPU_MASKS: [&str; 8] = [
    r#"((?:pthread-athlon64|cpu-x86-64)-)[^"\n]+()"#,
    r#"(Device Vendor  +|CL_DEVICE_VENDOR[ ":]+)\w+()"#,
    r#"(Device Vendor ID +|CL_DEVICE_VENDOR_ID[ ":]+)\w+()"#,
    r#"(Max clock frequency +|CL_DEVICE_MAX_CLOCK_FREQUENCY[ ":]+)\d+()"#,
    r#"(_VECTOR_WIDTH_\w+[ ":]+)\d+()"#,
    r"(?m)^(    (?:char|short|int|long|half|float|double) {30}) +\d+ / \d+ *()",
    r"(?s)(Single-precision Floating-point support.*?multiply-add +)\w+()",
    r#"(CL_DEVICE_SINGLE_FP_CONFIG[ ":]+)(?:CL_.*|\{.*?\})()"#,
];

pub fn assert_golden(machine: &Machine, name: &str, masks: &[&str]) {
    for (format, extension) in FORMATS.into_iter().zip(["txt", "raw", "json"]) {
        let mask = |report: String, mask: &&str| replace(&report, mask, "${1}MASKED${2}");
        let report = masks.iter().chain([&LOADER_MASK]).fold(machine.stdout(format), mask);
        expect_file![in_project(&format!("tests/golden/{name}.{extension}"))].assert_eq(&report);
    }
}

#[test]
fn profiles() {
    for name in profile_names() {
        assert_golden(&Machine::simulated(&name, ""), &name, &[]);
    }
}

#[test]
fn the_four_real_machines_have_their_owners_values() {
    for (name, count, device, units, memory) in [
        ("930mx", 1, "GeForce 930MX", "3", "2101870592 (1.958GiB)"),
        ("gtx1060", 1, "GeForce GTX 1060 3GB", "9", "3221225472 (3GiB)"),
        ("titanx-dual", 2, "TITAN X (Pascal)", "28", "12786401280 (11.91GiB)"),
        ("xavier", 1, "Xavier", "8", "33477574656 (31.18GiB)"),
    ] {
        let run = Machine::simulated(name, "").run("").expect(0);
        assert_eq!(run.values("Device Name")[..count], vec![device; count]);
        assert_eq!(run.values("Max compute units"), vec![units; count]);
        assert_eq!(run.values("Global memory size")[0], memory);
        assert_eq!(run.stdout.contains(" : error -30>"), name == "gtx1060");
    }
}

#[test]
fn pocl() {
    check_pocl(Driver::Pocl);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn pocl_7() {
    assert!(check_pocl(Driver::Pocl7));
}

/// Returns whether this version has golden files.
fn check_pocl(driver: Driver) -> bool {
    let topology =
        "numa:1(memory=8GB) l3:1(size=8MB) l2:2(size=512KB) l1d:1(size=32KB) core:1 pu:1";
    let mut machine = Machine::real(driver)
        .env("HWLOC_SYNTHETIC", topology)
        .env("POCL_MEMORY_LIMIT", "1")
        .env("POCL_MAX_PTHREAD_COUNT", "2")
        .env("POCL_MAX_WORK_GROUP_SIZE", "64");
    if ARCH == "x86_64" {
        machine = machine.env("POCL_KERNELLIB_NAME", "sse2");
    }
    assert_structure(&machine);

    let run = machine.run("--prop CL_DRIVER_VERSION").expect(0);
    let version = run.values("CL_DRIVER_VERSION")[0];
    let known = POCL_VERSIONS.iter().find(|(known, _)| *known == version && ARCH == "x86_64");
    match known {
        Some((_, name)) => assert_golden(&machine, name, &HOST_CPU_MASKS),
        // Straight to stderr, which the test harness does not capture.
        None => {
            _ = writeln!(
                io::stderr(),
                "pocl {version} on {ARCH} has no golden files: checked its structure only"
            )
        }
    }
    known.is_some()
}

fn assert_structure(machine: &Machine) {
    let text = machine.run("").expect(0);
    let titles = text.stdout.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let titles: Vec<_> = titles.map(|line| replace(line, "  +", " ")).collect();
    let sections = ["NULL platform behavior", "ICD loader properties"];
    assert_eq!(titles, [["Number of platforms 1", "Number of devices 1"], sections].concat());
    assert_eq!(text.values("Max compute units"), ["2"]);
    assert!(text.values("Preferred work group size multiple (kernel)")[0].parse::<u32>().is_ok());

    let (raw, json) = (machine.run("--raw").expect(0), machine.run("--json").expect(0).json());
    let device = json["devices"][0]["online"][0].as_object().unwrap();
    assert_eq!(device["CL_DEVICE_NAME"], text.values("Device Name")[0]);
    assert_eq!(raw.stdout.matches("\n[POCL/0]").count(), device.len());
    assert!(device.keys().all(|key| raw.values(key).len() == 1));
}
