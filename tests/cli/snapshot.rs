//! `snapshot`, and `--from` on what it saves.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::{Value, json};

use crate::support::{Driver, Machine, Run, in_project, profile_names};

const VIEWS: [&str; 17] = [
    "",
    "--raw",
    "--json",
    "-l",
    "-l --raw",
    "-l --json",
    "-a",
    "-A --raw",
    "-a --json --offline",
    "--offline -l",
    "--null-platform",
    "-d 0:1",
    "--prop MEM --json",
    "devices",
    "devices pci,uuid,CL_DEVICE_SPIR_VERSIONS,CL_DEVICE_MAX_SAMPLERS --json",
    "check --min-memory 4G",
    "check --type gpu --count 2 --json",
];

fn assert_views_match(machine: &Machine, views: &[&str]) {
    let reader = Machine::empty().env("OPENCL_DYLIB_PATH", "/none");
    reader.write("saved", machine.run("snapshot").stdout);
    for view in views {
        let (live, read) = (machine.run(view), reader.run(&format!("{view} --from saved")));
        assert_eq!((read.stdout, read.status), (live.stdout, live.status), "{view}");
        assert!(!read.stderr.contains("OPENCL_DYLIB_PATH"), "a loader was opened");
    }
}

fn version_1() -> String {
    fs::read_to_string(in_project("tests/data/snapshot-v1.json")).unwrap()
}

#[test]
fn every_view_of_a_snapshot_is_the_live_one() {
    for name in profile_names() {
        assert_views_match(&Machine::simulated(&name, ""), &VIEWS);
    }
    assert_views_match(&Machine::real(Driver::Pocl).with(Driver::Rusticl), &VIEWS[..9]);
    assert_views_match(&Machine::empty(), &VIEWS);
}

#[test]
fn failures_are_saved_and_show_only_where_they_would() {
    // The last is a query that does not apply.
    for fault in
        ["build segv", "info:0x101F abort", "device-ids error:-6", "load segv", "info:0x4030 segv"]
    {
        let machine = Machine::simulated("titanx-dual", &format!("fault {fault}"));
        assert_views_match(&machine, &["", "--json", "-l", "-a --json", "check", "devices"]);
    }
    let run = Machine::simulated("xavier", "fault build segv").run("snapshot").expect(3);
    assert_eq!(run.prints("SIGSEGV").stderr.lines().count(), 1);
}

#[test]
fn a_version_1_file_opens_whole() {
    let machine = Machine::empty();
    machine.write("v1", version_1());
    let mut expected: Value = serde_json::from_str(&version_1()).unwrap();
    expected["clinfo"] = json!(env!("CARGO_PKG_VERSION"));
    assert_eq!(machine.run("snapshot --from v1").expect(3).json(), expected);
    let run = machine.run("--from v1").expect(3).says("crashed in build program: SIGSEGV");
    assert_eq!(run.values("Device PCI bus info (KHR)"), ["PCI-E, 0000:03:00.0"]);
    assert_eq!(run.values("Number of devices"), ["1", "1"]);
}

#[test]
fn it_says_who_took_it_unless_anonymized() {
    let machine = Machine::simulated("nvidia-cl30", "");
    let plain = machine.run("snapshot").expect(0).json();
    let host = Run::of(machine.program("uname").arg("-n")).stdout;
    assert_eq!(
        (&plain["host"], &plain["clinfo"]),
        (&json!(host.trim()), &json!(env!("CARGO_PKG_VERSION")))
    );
    assert!(plain["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());

    let uuid = plain["platforms"][0]["devices"][7]["CL_DEVICE_UUID_KHR"].as_str().unwrap();
    let masked = machine.run("snapshot --anonymize").expect(0);
    assert!(masked.json()["host"].is_null() && !masked.stdout.contains(&uuid[..8]));
    machine.write("masked", masked.stdout);
    machine.run("diff masked").expect(0).prints("could not compare");
}

#[test]
fn a_file_is_replaced_in_one_step_and_keeps_its_mode_and_links() {
    let machine = Machine::simulated("xavier", "");
    machine.write("old", "precious");
    machine.chmod("old", 0o640);
    fs::hard_link(machine.path("old"), machine.path("reader")).unwrap();
    symlink("old", machine.path("link")).unwrap();
    assert_eq!(machine.stdout("snapshot -o link"), "");
    assert_eq!(fs::read_to_string(machine.path("reader")).unwrap(), "precious");
    assert_eq!(fs::metadata(machine.path("old")).unwrap().mode() & 0o777, 0o640);
    machine.run("-l --from old").expect(0).prints("Xavier");
    machine.run("snapshot -o nowhere/file").expect(2).says("cannot write nowhere/file");
    machine.run("snapshot -o /dev/full").expect(2).says("No space left");
}

#[test]
fn a_descriptor_that_the_shell_opened_is_written_to_and_not_replaced() {
    for (path, file) in [("/dev/fd/1", "out"), ("/dev/stderr", "log"), ("/dev/fd/3", "third")] {
        let machine = Machine::simulated("xavier", "");
        let script =
            format!("echo kept | tee out log third; $0 snapshot -o {path} >>out 2>>log 3>>third");
        Run::of(machine.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_clinfo")]))
            .expect(0);
        for name in ["out", "log", "third"] {
            let text = fs::read_to_string(machine.path(name)).unwrap();
            assert!(
                text.starts_with("kept\n") && text.contains("Xavier") == (name == file),
                "{path}"
            );
        }
    }
}

#[test]
fn a_newer_or_damaged_snapshot_is_refused_by_name() {
    let machine = Machine::empty();
    for (text, message) in [
        (
            r#"{"format": "clinfo-snapshot", "version": 2}"#.into(),
            "version 2 of the format clinfo-snapshot",
        ),
        (version_1().replacen("\"version\": 1", "\"version\": 7", 1), "use a newer clinfo"),
        (version_1()[..5000].into(), "cut off"),
        (
            version_1().replace("\"CL_DEVICE_TYPE\": 4", "\"CL_DEVICE_TYPE\": []"),
            "CL_DEVICE_TYPE has a wrong value",
        ),
    ] {
        machine.write("file", text);
        machine.run("--from file").expect(2).says(message);
    }
    machine.write(
        "file",
        format!("Welcome to node01\n{}", version_1().replace("_VENDOR_ID", "_FUTURE")),
    );
    machine.run("-l --from file").expect(0).says("CL_DEVICE_FUTURE").prints("Mali");
    machine.run("check --run --from file").expect(2).says("cannot be used with");
}
