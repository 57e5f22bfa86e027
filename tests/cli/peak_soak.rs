//! `clinfo peak --soak`. On modelled cards its seconds pass without being waited for.

use serde_json::{Value, json};

use crate::lifetime::{send, start};
use crate::support::{Driver, Machine, Run, in_project};

/// Their memory keeps up with their arithmetic.
fn cards(count: usize, more: &str) -> Machine {
    Machine::modelled(count, &format!("model bandwidth=100\n{more}"))
}

/// Three cards, of which the second has these statements.
fn soak(second: &str, flags: &str) -> Run {
    cards(3, &format!("select 1\n{second}")).run(&format!("peak --soak 5s {flags}"))
}

fn figures(json: &Value, key: &str) -> Vec<f64> {
    let devices = json["devices"].as_array().unwrap().iter();
    devices.map(|device| device["soak"][key].as_f64().unwrap().round()).collect()
}

fn statuses(json: &Value) -> Vec<&Value> {
    json["devices"].as_array().unwrap().iter().map(|d| &d["results"][0]["status"]).collect()
}

#[test]
fn all_cards_are_loaded_at_once_with_one_context_each() {
    let machine = cards(3, "fault context exclusive\nfault finish meet-processes:3");
    let json = machine.run("peak --soak 5s --compare-siblings --json").expect(0).json();
    assert_eq!(machine.left_pid("shared"), None);
    assert_eq!(figures(&json, "seconds"), [5.0; 3]);
    // The model's peak is 128, and its small buffer makes for short launches.
    assert_eq!([figures(&json, "first"), figures(&json, "sustained")], [[114.0; 3]; 2]);
    assert!(figures(&json, "verified").iter().all(|&count| count > 1e5));
    assert!(json["devices"][0]["soak"]["series"].as_array().unwrap().len() > 15);
}

#[test]
fn a_card_that_throttles_is_named_and_a_dip_is_let_pass() {
    let throttles = "model speed=0.5 speed-from=2";
    let run = soak(throttles, "--compare-siblings").expect(1);
    let run = run.says("0:1 Simulated NVIDIA 80GB: Soak, sustained: 58.").says("(at 0000:18:00.0)");
    run.says("regressions: 1; devices that lag: 0:1\n")
        .prints("█▇▄▄▄▄▄▄▄▄")
        .prints("first     : 113.");
    soak(throttles, "").expect(0).prints("sustained : 58.");
    soak("model speed=0.5 speed-from=3 speed-until=3.7", "--compare-siblings")
        .expect(0)
        .prints("▄");
}

#[test]
fn a_card_that_freezes_fails_by_itself_and_one_that_hesitates_does_not() {
    for when in ["freeze-from=1", "freeze-from=1 freezes-copy=1", "freeze-from=0.15"] {
        let frozen = cards(1, &format!("model freeze=15 {when}")).run("peak --soak 20s").expect(1);
        frozen.says("<frozen: no result for 15 s>").prints("▁▁▁▁▁▁▁▁▁▁▁▁");
    }
    let hesitates = cards(2, "select 1\nmodel freeze=1 freeze-from=12");
    hesitates.run("peak --soak 20s --compare-siblings").expect(0);
}

#[test]
fn a_pause_of_the_whole_program_is_no_freeze_and_one_of_the_worker_is() {
    for (stops_all, status) in [(true, 0), (false, 1)] {
        // On the real clock.
        let machine = cards(1, "fault finish sleep:50\nfault finish after:6\nfault finish mark")
            .env("LD_PRELOAD", "");
        let (child, worker) = start(&machine, "peak --soak 3s");
        let stopped = if stops_all { -(child.id() as i32) } else { worker };
        send(libc::SIGSTOP, stopped);
        std::thread::sleep(std::time::Duration::from_millis(2500));
        send(libc::SIGCONT, stopped);
        Run::from(child.wait_with_output().unwrap()).expect(status);
    }
}

#[test]
fn a_collapse_fails_by_itself_and_a_fall_from_boost_does_not() {
    let json =
        soak("model speed=0.3 speed-from=3.3", "--json").expect(1).says("<collapsed: ").json();
    assert_eq!(statuses(&json), ["ok", "failed", "ok"]);
    soak("model speed=0.3 speed-until=2", "").expect(1).says("<collapsed: ");
    soak("model speed=0.2 speed-from=3 speed-until=3.4", "--compare-siblings").expect(0);
    cards(3, "model speed=0.7 speed-from=1").run("peak --soak 5s --compare-siblings").expect(0);
}

#[test]
fn memory_is_loaded_and_verified() {
    let json = soak("model bandwidth=2", "--compare-siblings --json").expect(1).json();
    assert_eq!(json["siblings"]["slower"], json!(["0:1"]));
    assert_eq!(figures(&json, "memory_rate"), [5.0, 2.0, 5.0]);
    for flaw in ["stuck-ones=4", "stuck-zeros=65536", "alias=16384"] {
        let run = soak(&format!("model bad-cell=32776 bad-from=2 {flaw}"), "--json").expect(1);
        assert_eq!(statuses(&run.says("memory did not hold").json()), ["ok", "failed", "ok"]);
    }
}

#[test]
fn a_soak_that_the_last_release_saved_opens_but_is_not_compared() {
    let machine = cards(1, "");
    let saved = in_project("tests/data/peak-v1-soak.json");
    let run = machine.run(&format!("peak --soak 2s --json --baseline {}", saved.display()));
    let json = run.expect(1).says("another release's load, and is not compared").json();
    assert_eq!(
        (&json["baseline"]["compared"], &json["baseline"]["slower"]),
        (&json!(0), &json!([]))
    );
}

#[test]
fn a_card_that_falls_below_its_baseline_is_named() {
    let against = |saved: &str, second: &str| {
        let machine = cards(2, &format!("select 1\n{second}"));
        machine.write("old.json", saved);
        machine.run("peak --soak 5s --baseline old.json --json")
    };
    let saved = cards(2, "").stdout("peak --soak 2s --json");
    against(&saved, "").expect(0).says("baseline: 2; regressions: 0");
    let json = against(&saved, "model speed=0.8 speed-from=2").expect(1).json();
    assert_eq!(json["baseline"]["slower"], json!(["0:1"]));
    let released = std::fs::read_to_string(in_project("tests/data/peak-v1.json")).unwrap();
    against(&released, "").expect(1).says("the baseline has no figure of these tests");
}

#[test]
fn a_card_that_fails_does_not_end_the_others_soak() {
    for (fault, status, error) in [
        ("model wrong-from=2", 1, "<wrong result"),
        ("model idle-from=2", 1, "<wrong result"),
        ("fault finish after:30\nfault finish once\nfault finish error:-5", 1, "<CL_OUT_OF_RES"),
        ("fault finish after:30\nfault finish segv", 3, "<crashed: run kernel"),
        ("fault finish after:30\nfault finish hang", 3, "<timed out: run kernel"),
    ] {
        let run = soak(fault, "--json --timeout 5").expect(status);
        let json = run.says("80GB at 0000:18:00.0: the soak ended after ").says(error).json();
        assert_eq!(statuses(&json), ["ok", "failed", "ok"], "{fault}");
        let seconds = figures(&json, "seconds");
        assert!(matches!(seconds[..], [5.0, 1.0..3.0, 5.0]), "{fault}: {seconds:?}");
    }
    soak("model idle-from=0", "").expect(1).prints("verified  : 0 results");
    soak("fault context error:-33", "").expect(1).prints("failed    : <CL_INVALID_DEVICE");
}

#[test]
fn ctrl_c_prints_what_there_is_and_is_no_pass() {
    for (signal, reaches_workers) in [(libc::SIGINT, true), (libc::SIGTERM, false)] {
        let machine = cards(1, "fault finish after:100\nfault finish mark");
        let (child, _) = start(&machine, "peak --soak 100h --json");
        send(signal, child.id() as i32 * if reaches_workers { -1 } else { 1 });
        let run = Run::from(child.wait_with_output().unwrap()).expect(1).says("interrupted");
        assert_eq!(figures(&run.json(), "sustained"), [114.0]);
        assert_eq!(statuses(&run.json()), ["failed"]);
    }
}

#[test]
fn a_soak_that_the_deadline_cuts_short_is_no_pass() {
    let run = cards(1, "").run("peak --soak 100h --deadline 4 --json").expect(3);
    assert_eq!(statuses(&run.says("deadline").json()), ["failed"]);
}

#[test]
fn durations_are_taken_as_people_type_them() {
    let machine = cards(1, "");
    for (text, seconds) in [("2", 2.0), ("3s", 3.0), ("0.1m", 6.0), ("0h0m4s", 4.0)] {
        let json = machine.run(&format!("peak --json --soak {text}")).expect(0).json();
        assert_eq!(figures(&json, "seconds"), [seconds]);
    }
    for text in ["0", "0s", "-5s", "soon", "1mo", "1e99", "nan", ""] {
        machine.run(&format!("peak --soak={text}")).expect(2).says("such as 90s, 10m or 2h");
    }
    machine.run("peak --soak 1s --compute-sp").expect(2).says("cannot be used with");
    Machine::empty().run("peak --soak 1s").expect(1).says("no OpenCL platform");
}

#[test]
fn a_terminal_sees_each_cards_progress() {
    let machine = cards(2, "fault finish sleep:10");
    let command = format!("{} peak --soak 5s", env!("CARGO_BIN_EXE_clinfo"));
    Run::of(machine.program("script").env("TERM", "xterm").args(["-qc", &command, "/dev/null"]))
        .prints("/5 s  0:0  113.")
        .prints("/5 s  0:1  113.");
}

#[test]
fn pocl_passes_unless_its_compiler_skips_steps() {
    let pocl = Machine::real(Driver::Pocl).env("POCL_DEVICES", "basic pthread");
    let json = pocl.run("peak --soak 1s --json").expect(0).json();
    assert_eq!(statuses(&json), ["ok"; 2]);
    let skipping = pocl.env("POCL_EXTRA_BUILD_FLAGS", "-Dfor(...)=if(1)");
    skipping.run("peak --soak 1s").expect(1).prints("failed    : <wrong result");
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn oclgrind_finds_no_fault_in_the_soak() {
    assert_soak_passes(&[Driver::Oclgrind]);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn other_drivers_round_within_the_tolerance() {
    assert_soak_passes(&[Driver::Rusticl, Driver::Pocl7, Driver::Intel]);
}

fn assert_soak_passes(drivers: &[Driver]) {
    for &driver in drivers {
        let run = Machine::real(driver).with_checkers().run("peak --soak 1s").expect(0);
        assert_eq!(run.complaints(), [""; 0], "{driver:?}");
    }
}

#[test]
fn a_card_that_two_drivers_list_is_loaded_once() {
    let machine = cards(2, "");
    let profile = std::fs::read_to_string(machine.path("gpu.so.profile")).unwrap();
    let run = machine.with_profile("other", &profile).run("peak --soak 2s --deadline 1m --json");
    let json = run.expect(0).says("1:1 Simulated NVIDIA 80GB is 0:1 listed again").json();
    assert_eq!(statuses(&json), ["ok", "ok"]);
}
