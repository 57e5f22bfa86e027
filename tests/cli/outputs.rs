//! What is written loses nothing, and gives away nothing that was to be hidden.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Driver, Machine, Run};

fn text(machine: &Machine, name: &str) -> String {
    fs::read_to_string(machine.path(name)).unwrap()
}

#[test]
fn no_output_replaces_an_input() {
    let machine = Machine::simulated("xavier", "");
    let saved = machine.stdout("snapshot");
    machine.write("nodes/a", &saved);
    machine.write("needs", "fp64\n");
    symlink("nodes/a", machine.path("soft")).unwrap();
    fs::hard_link(machine.path("nodes/a"), machine.path("hard")).unwrap();
    for arguments in [
        "check --from nodes/a --junit nodes/a",
        "check --from nodes/a --junit=./nodes/../nodes/a",
        "check --from soft --junit hard",
        "check --from nodes --junit soft",
        "check --from nodes --junit hard",
        "check --from nodes --junit nodes/new.xml",
        "check --from - --junit nodes/a",
        "check --require-file needs --junit needs",
        "snapshot --from nodes/a --anonymize -o nodes/a",
        "snapshot --from - -o soft",
    ] {
        let stdin = File::open(machine.path("nodes/a")).unwrap();
        Run::of(machine.command(arguments).stdin(stdin)).expect(2).says("; write ");
        assert_eq!(
            (text(&machine, "nodes/a"), text(&machine, "needs")),
            (saved.clone(), "fp64\n".into())
        );
    }
}

#[test]
fn every_machine_of_an_input_is_saved() {
    let machine = Machine::simulated("xavier", "");
    let lines = machine
        .stdout("-l")
        .lines()
        .map(|line| format!("n1: {line}\nn2: {line}\n"))
        .collect::<String>();
    machine.write("two", lines);
    machine.run("snapshot --from two -o saved").expect(0);
    assert_eq!(machine.stdout("devices host --no-header --from saved"), "n1\nn2\n");
    machine.run("snapshot --from saved --anonymize -o masked").expect(0);
    machine.run("check --from masked").expect(0).prints("report 2: ok");
    assert!(!text(&machine, "masked").contains("n2"));
}

#[test]
fn no_green_junit_file_outlives_a_run_that_did_not_pass() {
    let machine = Machine::simulated("xavier", "");
    let is_green = || text(&machine, "out.xml").contains(r#"failures="0""#);
    for arguments in [
        "check --junit out.xml --from absent",
        "check --require memroy>1 --junit out.xml",
        "check --junit=out.xml --require-file absent",
        "chekc --junit out.xml",
        "--type gpu --junit out.xml",
    ] {
        machine.run("check --junit out.xml").expect(0);
        assert!(is_green());
        machine.run(arguments).expect(2);
        assert!(!is_green(), "{arguments}");
        roxmltree::Document::parse(&text(&machine, "out.xml")).unwrap();
    }

    machine.run("check --junit out.xml").expect(0);
    machine.run("check --junit out.xml --help").expect(0);
    assert!(is_green());
    let full = File::create("/dev/full").unwrap();
    Run::of(machine.command("check --junit out.xml").stdout(full)).expect(2);
    assert!(!is_green());

    machine.run("check --junit out.xml").expect(0);
    let mut waiting =
        machine.command("check --from - --junit out.xml").stdin(Stdio::piped()).spawn().unwrap();
    for _ in 0..1000 {
        if is_green() {
            thread::sleep(Duration::from_millis(10));
        }
    }
    waiting.kill().unwrap();
    waiting.wait().unwrap();
    assert!(!is_green());

    machine.run("check --junit out.xml").expect(0);
    machine.write("out.xml", text(&machine, "out.xml") + &" ".repeat(20 << 20));
    machine.run("check --junit out.xml --typo").expect(2);
    assert!(!is_green());

    machine.write("notes", "precious");
    machine.run("check --junit notes --typo").expect(2);
    assert_eq!(text(&machine, "notes"), "precious");
}

#[test]
#[ignore = "needs root; .ci/run runs it if it has that"]
fn a_file_that_is_replaced_keeps_its_owner() {
    let owner = |machine: &Machine| {
        let file = fs::metadata(machine.path("saved")).unwrap();
        (file.uid(), file.gid(), file.mode() & 0o777)
    };
    let machine = Machine::public();
    machine.write("saved", "old");
    machine.chmod("saved", 0o600);
    chown(machine.path("saved"), Some(4711), Some(4712)).unwrap();
    machine.run("snapshot -o saved").expect(0);
    assert_eq!(owner(&machine), (4711, 4712, 0o600));

    machine.write("saved", "old");
    machine.chmod("saved", 0o666);
    machine.chmod("", 0o777);
    machine.run_unprivileged("snapshot -o saved").expect(0);
    assert_eq!(owner(&machine), (4711, 4712, 0o666));
    machine.run("--from saved").expect(0);
}

#[test]
fn a_name_is_masked_wherever_it_stands_and_in_any_case() {
    let statements = "0x102C str \"built by ALICE\"\n0x1061 name_version \"Alice\" 1.0.0\n\
        0x1062 name_version \"/home/alice/k\" 1.0.0 \"alice\" 1.0.0\n0x102D str \"550.1 alice@x\"";
    let machine = Machine::simulated("nvidia-cl30", statements).env("USER", "alice");
    let masked = machine.stdout("snapshot --anonymize");
    assert!(!masked.to_lowercase().contains("alice") && masked.contains("550.1 USER@x"));
    machine.write("masked", masked);
    machine.run("diff masked").expect(0);
    machine.run("check --from masked --require vendor!~alice").expect(1).prints("unknown");
    machine.run("check --from masked --require driver>=550").expect(0);

    let cards = "GPU-8f3a1c2d4e5b6a70,GPU-0123abcd-0000";
    let machine = machine.env("CUDA_VISIBLE_DEVICES", cards).env("ROCR_VISIBLE_DEVICES", cards);
    let report = machine.run("doctor --markdown").prints("GPU-xxxxxxxx-xxxx").stdout.to_lowercase();
    assert!(["alice", "8f3a1c2d", "0123abcd"].iter().all(|secret| !report.contains(secret)));
}

#[test]
fn masking_alters_no_extension_kernel_or_version() {
    let without_origin = |run: Run| {
        let mut json = run.json();
        (json["host"], json["time"]) = (Value::Null, Value::Null);
        json
    };
    let machine = Machine::real(Driver::Pocl);
    machine.stdout("snapshot -o saved");
    let saved = without_origin(machine.run("snapshot --from saved"));
    let device = &saved["platforms"][0]["devices"][0];
    assert!(device["CL_DEVICE_BUILT_IN_KERNELS"].as_str().unwrap().contains("pocl.add.i8"));
    for user in ["pocl", "add", "khr", "debian", "3", "error", "get", "clinfo", "r", "float"] {
        let run = Run::of(machine.command("snapshot --from saved --anonymize").env("USER", user));
        let masked = without_origin(run);
        let own = &masked["platforms"][0]["devices"][0];
        for (key, value) in
            device.as_object().unwrap().iter().filter(|(key, _)| !key.contains("UID"))
        {
            assert_eq!(json!({ key: own[key] }), json!({ key: value }), "{user}");
        }
    }
}

#[test]
fn a_huge_baseline_is_refused_in_little_memory() {
    let machine = Machine::empty();
    for (megabytes, message) in [(60, "larger than 16 MiB"), (15, "is not the output")] {
        machine.write("huge", format!("[{}0]", "0,".repeat(megabytes << 19)));
        machine.run_limited("-d 204800", "peak --baseline huge").expect(2).says(message);
    }
}
