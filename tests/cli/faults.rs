//! Drivers that crash or hang.

use std::thread;

use serde_json::json;

use crate::support::{Driver, Machine, Run, profile};

/// Long enough for a healthy call on a busy machine, since a hang test waits this long.
const TIMEOUT: &str = "--timeout 3";

/// The first three are whole reports.
const MODES: [&str; 7] = ["", "--raw", "--json", "-l", "--prop _NAME", "devices name", "check"];

/// Each place, the call that is blamed, and whether listing names gets there.
const PLACES: [(&str, &str, bool); 8] = [
    ("fault load", "get number of platforms", true),
    ("fault platform-ids", "get number of platforms", true),
    ("fault device-ids", "get number of devices", true),
    ("select platform\nfault info:0x0903", "get CL_PLATFORM_VENDOR", false),
    ("fault info:0x102B", "get CL_DEVICE_NAME", true),
    ("fault info:0x11B3", "get CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", false),
    ("fault context", "create context", false),
    ("fault build", "build program", false),
];

/// A GPU driver fails at each place, beside pocl, whose device must be printed in every mode.
fn pocl_outlives(kind: &str, description: &str) {
    let alone = Machine::real(Driver::Pocl).run("").expect(0);
    let pocl_device = alone.values("Device Name")[0];
    let limit = if kind == "hang" { TIMEOUT } else { "" };
    let check = |(statement, call, stops_names): (&str, &str, bool)| {
        let machine =
            Machine::simulated("930mx", &format!("{statement} {kind}")).with(Driver::Pocl);
        for mode in MODES {
            let run = machine.run(&format!("{mode} {limit}")).prints(pocl_device);
            if !stops_names && !MODES[..3].contains(&mode) {
                run.expect(0);
                continue;
            }
            let run = run.expect(3).says(call).says(description);
            assert!(run.stderr.contains("gpu.icd") || run.stderr.contains("'NVIDIA CUDA'"));
            if mode == "--json" {
                assert_eq!(run.json()["faults"][0]["detail"], description);
            }
        }
    };
    thread::scope(|scope| {
        for place in PLACES {
            _ = scope.spawn(move || check(place))
        }
    });
}

#[test]
fn pocl_outlives_a_segfault() {
    pocl_outlives("segv", "SIGSEGV");
}

#[test]
fn pocl_outlives_an_abort() {
    pocl_outlives("abort", "SIGABRT");
}

#[test]
fn pocl_outlives_an_exit() {
    pocl_outlives("exit0", "exit(0)");
}

#[test]
fn pocl_outlives_a_hang() {
    pocl_outlives("hang", "no answer in 3 s");
}

#[test]
fn an_error_or_a_delay_anywhere_is_no_fault() {
    for (statement, ..) in PLACES {
        for kind in ["error:-5", "sleep:20"] {
            let machine = Machine::simulated("930mx", &format!("{statement} {kind}"))
                .with_profile("healthy", &profile("xavier"));
            for mode in &MODES {
                _ = machine.run(mode).expect(0).prints("Xavier")
            }
            assert_eq!(machine.run("--json").json().get("faults"), None);
        }
    }
}

#[test]
fn a_fault_costs_one_cell() {
    for (fault, key, cell) in [
        (
            "info:0x101F segv",
            "CL_DEVICE_GLOBAL_MEM_SIZE",
            "get CL_DEVICE_GLOBAL_MEM_SIZE : SIGSEGV",
        ),
        (
            "context abort",
            "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
            "create context : SIGABRT",
        ),
        ("build exit0", "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", "build program : exit(0)"),
    ] {
        let report = |statements: &str| {
            let machine = Machine::simulated("nvidia-cl30", statements);
            machine.with_profile("other", &profile("xavier")).run("--json")
        };
        let mut expected = report("").expect(0).json();
        expected["devices"][0]["online"][5][key] = json!(format!("<crashed: {cell}>"));
        let (call, detail) = cell.split_once(" : ").unwrap();
        expected["faults"] = json!([{
            "kind": "crashed", "detail": detail, "call": call, "icds": [],
            "platform": 0, "platform_name": "NVIDIA CUDA (simulated)",
            "device": "0:5", "device_name": "Simulated NVIDIA 80GB",
        }]);
        let run = report(&format!("select 5\nfault {fault}")).expect(3);
        assert_eq!(run.json(), expected);
        let culprit = "device 0:5 'Simulated NVIDIA 80GB' of 'NVIDIA CUDA (simulated)'";
        assert_eq!(run.stderr, format!("clinfo: {culprit} crashed in {call}: {detail}\n"));
    }
}

#[test]
fn a_long_wait_is_announced_and_its_cell_names_the_deadline() {
    let run = Machine::simulated("titanx-dual", "select 1\nfault info:0x1002 hang").run(TIMEOUT);
    let cell = "<timed out: get CL_DEVICE_MAX_COMPUTE_UNITS : no answer in 3 s>";
    assert_eq!(run.values("Max compute units"), ["28", cell]);
    run.expect(3).says("waiting up to 3 s for device 0:1 'TITAN X (Pascal)' of 'NVIDIA CUDA'");
}

#[test]
fn hangs_in_overlapped_builds_are_told_from_their_neighbours() {
    let statements = "select 2\nfault build hang\nselect 6\nfault context hang";
    let run = Machine::simulated("nvidia-cl30", statements).run(&format!("--raw {TIMEOUT}"));
    let cells = run.values("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE");
    let lost: Vec<_> = (0..8).filter(|&device| cells[device] != "32").collect();
    assert_eq!((lost, run.status), (vec![2, 6], Some(3)));
}

#[test]
fn a_device_that_keeps_failing_is_given_up() {
    let faults: String = (0x1002..0x1020).map(|id| format!("fault info:{id} segv\n")).collect();
    let run = Machine::simulated("titanx-dual", &format!("select 0\n{faults}")).run("--json");
    let json = run.expect(3).prints("given up after 4 faults").json();
    assert_eq!(json["faults"].as_array().unwrap().len(), 4);
    let healthy = Machine::simulated("titanx-dual", "").run("--json").json();
    assert_eq!(json["devices"][0]["online"][1], healthy["devices"][0]["online"][1]);
}

#[test]
fn a_driver_that_stops_the_loader_is_named() {
    let machine = Machine::simulated("930mx", "fault load segv");
    let json = machine.run("--json").expect(3).says("applications will fail").json();
    let icd = json!([{ "file": machine.path("gpu.icd"), "library": machine.path("gpu.so") }]);
    assert_eq!((&json["faults"][0]["icds"], &json["platforms"]), (&icd, &json!([])));

    let machine =
        machine.with_profile("a", &profile("xavier")).with_profile("b", &profile("gtx1060"));
    let run = machine.run("-l").expect(3).prints("Xavier").prints("GTX 1060").says("provisional");
    assert!(!run.stderr.contains("a.icd") && !run.stderr.contains("b.icd"));
}

#[test]
fn two_drivers_that_cannot_share_a_process_are_named_and_both_reported() {
    let machine = Machine::simulated("930mx", "fault load clash")
        .with_profile("rival", &(profile("xavier") + "fault load clash"))
        .with_profile("bystander", &profile("gtx1060"));
    let run = machine.run("").expect(3).prints("930MX").prints("Xavier").prints("GTX 1060");
    assert_eq!(run.values("Number of platforms"), ["3"]);
    let run = run.says("gpu.icd").says("rival.icd").says("together with");
    assert!(!run.stderr.contains("bystander"));
}

#[test]
fn a_driver_that_does_not_come_back_costs_only_itself() {
    let dies_for_good = "fault load if-marked\nfault load abort\n\
                         fault info:0x1002 mark\nfault info:0x1002 segv";
    let machine =
        Machine::simulated("titanx-dual", dies_for_good).with_profile("b", &profile("xavier"));
    let run = machine.run("").expect(3).says("SIGSEGV").says("starting over").says("gpu.icd");
    assert_eq!(run.values("Max compute units"), ["8"]);
}

#[test]
fn a_driver_that_fails_only_when_calls_overlap_loses_nothing() {
    let healthy = Machine::simulated("nvidia-cl30", "").stdout("--json");
    for fault in ["fault build racy", "fault context scarce:-5"] {
        assert_eq!(Machine::simulated("nvidia-cl30", fault).stdout("--json"), healthy);
    }
}

#[test]
fn a_driver_that_exits_in_one_build_costs_no_other() {
    let bystanders = "select 0\nfault build scarce:-11\nselect 1\nfault build scarce:-11";
    let culprit = "select 7\nfault build sleep:500\nfault build exit0";
    let run = Machine::simulated("nvidia-cl30", &format!("{bystanders}\n{culprit}")).run("--raw");
    let run = run.expect(3).says("device 0:7");
    assert_eq!(run.stdout.matches("build program").count(), 1, "{}", run.stdout);
}

#[test]
fn a_crash_that_comes_only_once_is_reported() {
    let once = "select 1\nfault build once\nfault build segv";
    Machine::simulated("titanx-dual", once).run("").expect(3).says("device 0:1").says("SIGSEGV");
}

#[test]
fn a_test_that_goes_wrong_once_fails_its_device_and_no_other() {
    let check = |command: &str, place: &str, kind: &str| {
        let once = format!("select 1\nfault {place} once\nfault {place} {kind}");
        let run = Machine::modelled(3, &once).run(&format!("{command} --json {TIMEOUT}"));
        let is_fault = !kind.starts_with("error");
        let json = run.expect(if is_fault { 3 } else { 1 }).json();
        let has_passed = |index: usize| {
            let device = &json["devices"][index];
            device["passed"] == true || device["results"][0]["status"] == "ok"
        };
        assert_eq!([0, 1, 2].map(has_passed), [true, false, true], "{command}, {kind}: {json}");
        assert_eq!(json["faults"][0]["device"] == "0:1", is_fault);
    };
    for command in ["check --run", "check --test-memory 1MiB", "peak --soak 0.2"] {
        thread::scope(|scope| {
            for kind in ["error:-5", "segv", "hang"] {
                scope.spawn(move || check(command, "enqueue", kind));
            }
            check(command, "release", "segv");
        });
    }
}

#[test]
fn a_driver_that_is_registered_twice_is_started_alone_once() {
    let machine =
        Machine::simulated("930mx", "fault load segv").with_profile("b", &profile("xavier"));
    machine.write("again.icd", machine.path("b.so").to_str().unwrap());
    assert_eq!(machine.run("-l").expect(3).stdout.matches("Xavier").count(), 1);
}

#[test]
fn a_destructor_costs_nothing() {
    let healthy = Machine::simulated("xavier", "").stdout("");
    for kind in ["segv", "abort", "exit0", "hang", "noise"] {
        for flags in ["", "--no-isolate"] {
            let run = Machine::simulated("xavier", &format!("fault unload {kind}")).run(flags);
            let Run { stdout, stderr, .. } = run.expect(0);
            assert_eq!((stdout, stderr), (healthy.clone(), String::new()));
        }
    }
}

#[test]
fn what_a_driver_prints_goes_to_stderr() {
    let noisy: String = PLACES.map(|(at, ..)| format!("select all\n{at} noise\n")).concat();
    let (quiet, noisy) = (Machine::simulated("xavier", ""), Machine::simulated("xavier", &noisy));
    for mode in MODES {
        let run =
            noisy.run(mode).expect(0).says("noise on stdout").says(r"noise on \x1b[31mstderr");
        assert_eq!(run.stdout, quiet.stdout(mode));
        let in_process = noisy.run(&format!("{mode} --no-isolate")).says("noise on stdout");
        assert_eq!(in_process.stdout, run.stdout);
    }
}
