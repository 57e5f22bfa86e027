//! `clinfo peak`. Rates are the benchmark's business; these tests are about everything else.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Driver, Machine, Run, profile, replace};

/// Keeps the simulated buffers small.
const SMALL: &str = "0x1010 u64 0x400000\n";

fn small_oclgrind() -> Machine {
    let machine = Machine::real(Driver::Oclgrind).env("OCLGRIND_GLOBAL_MEM_SIZE", "4000000");
    machine.env("OCLGRIND_MAX_WGSIZE", "6")
}

fn rows(json: &Value) -> &Vec<Value> {
    json["devices"][0]["results"].as_array().unwrap()
}

#[test]
fn it_chooses_devices_as_the_other_commands_do() {
    let machine =
        Machine::real(Driver::Pocl).with_profile("gpu", &crate::support::profile("xavier"));
    let json = machine.run("peak --type cpu --kernel-latency --json").expect(0).json();
    assert_eq!(json["devices"].as_array().unwrap().len(), 1);
    machine.run("peak --type accelerator").expect(1).says("no device meets the requirements");
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn the_text_has_clpeaks_layout_and_oclgrind_finds_no_fault() {
    let run = small_oclgrind().with_checkers().run("peak").expect(0);
    assert_eq!(run.complaints(), [""; 0]);
    let masked = replace(&run.stdout, r"(?m)\d+\.\d+( us\)?)?$", "N$1");
    let masked = replace(&masked, r"version  : .*", "version  : MASKED");
    let masked = replace(&masked, r"zero-copy \(N us\)", "N");
    expect_test::expect_file!["../golden/peak.txt"].assert_eq(&masked);
}

#[test]
fn json_has_each_figures_spread_and_shape() {
    let json = Machine::real(Driver::Pocl).run("peak --json --compute-dp --compute-intfast");
    let json = json.expect(0).json();
    assert_eq!((&json["format"], &json["version"]), (&json!("clinfo-peak"), &json!(1)));
    assert_eq!(rows(&json).len(), 10);
    for row in rows(&json) {
        let [min, median, max] =
            ["min", "median", "max"].map(|k| row["spread"][k].as_f64().unwrap());
        assert!(0.0 < min && min <= median && median <= max && row["value"] == max, "{row}");
        assert!(row["shape"]["chains"].as_u64() >= Some(2) && row["shape"]["kernel"].is_string());
    }
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn half_precision_is_measured_where_there_is_some() {
    let json = Machine::real(Driver::Intel).run("peak --json --compute-hp").expect(0).json();
    assert_eq!(rows(&json).iter().filter(|row| row["status"] == "ok").count(), 5);
}

#[test]
fn it_runs_in_a_gibibyte() {
    let machine = Machine::real(Driver::Pocl).env("POCL_MAX_PTHREAD_COUNT", "2");
    let run = machine.run_limited("-d 1048576", "peak --global-bandwidth --transfer-bandwidth");
    run.expect(0).prints("float16 : ").prints("enqueueMapBuffer(for read)      : zero-copy (");
}

#[test]
fn a_device_that_computes_nothing_gets_no_rate() {
    let json = Machine::simulated("intel-arc", SMALL).run("peak --json").expect(1).json();
    assert_eq!(rows(&json).len(), 41);
    for row in rows(&json).iter().filter(|row| row["test"] != "transfer-bandwidth") {
        let is_wrong =
            row["error"].as_str().is_some_and(|error| error.starts_with("<wrong result"));
        assert!(
            (is_wrong || row["status"] == "unsupported") && row.get("value").is_none(),
            "{row}"
        );
    }
}

#[test]
fn a_compiler_that_skips_iterations_is_caught() {
    let machine = Machine::real(Driver::Pocl).env("POCL_EXTRA_BUILD_FLAGS", "-Dfor(...)=if(1)");
    let json = machine.run("peak --json --global-bandwidth --compute-sp --compute-integer");
    for row in rows(&json.expect(1).json()) {
        assert!(row["error"].as_str().unwrap().starts_with("<wrong result"), "{row}");
    }
}

#[test]
fn a_kernel_that_does_not_build_costs_no_other_and_warnings_are_not_shown() {
    let pocl = |flags| Machine::real(Driver::Pocl).env("POCL_EXTRA_BUILD_FLAGS", flags);
    let run = pocl("-Dcompute_16_1=1 -Dcompute_2_0=1").run("peak --compute-intfast --json");
    let json = run.expect(1).says("1 of a row's 2 shapes did not build").json();
    let statuses = rows(&json).iter().map(|row| &row["status"]).collect::<Vec<_>>();
    assert_eq!(statuses, ["ok", "failed", "ok", "ok", "ok"]);
    let run = pocl("-DJOIN=redefined").env("POCL_KERNEL_CACHE", "0").run("peak --compute-intfast");
    assert!(!run.expect(0).stderr.contains("warning"));
}

#[test]
fn a_failed_test_fails_alone() {
    for (fault, status, cell) in [
        ("build error:-11", 1, "<CL_BUILD_PROGRAM_FAILURE: build program : error -11>"),
        ("enqueue error:-5", 1, "<CL_OUT_OF_RESOURCES: run kernel : error -5>"),
        ("build abort", 3, "<crashed: build program : SIGABRT>"),
        ("enqueue segv", 3, "<crashed: run kernel : SIGSEGV>"),
    ] {
        let machine = Machine::simulated(
            "titanx-dual",
            &format!("select all\n{SMALL}select 0\nfault {fault}"),
        );
        let run = machine.run("peak").expect(status).prints(&format!("float   : {cell}"));
        let run = run.prints(&format!("Kernel launch latency : {cell}"));
        let (first, second) = run.stdout.rsplit_once("Device: ").unwrap();
        let has_transfers = |text: &str| text != replace(text, r"ReadBuffer +: \d", "");
        assert!(has_transfers(second) && has_transfers(first) == (status == 1), "{}", run.stdout);
    }
    let hanging = Machine::simulated("xavier", "fault enqueue hang");
    let run = hanging.run("peak --compute-sp --timeout 3").expect(3);
    run.prints("float   : <timed out: run kernel").prints("float16 : <skipped: ");
}

#[test]
fn a_closed_pipe_ends_the_run_but_keeps_its_status() {
    let (_, closed) = std::io::pipe().unwrap();
    let machine = Machine::simulated("xavier", "fault enqueue segv");
    let run = Run::of(machine.command("peak --compute-sp --compute-dp").stdout(closed)).expect(3);
    assert_eq!(run.stderr.matches("SIGSEGV").count(), 1);
}

#[test]
fn transfers_say_when_they_may_mislead() {
    let machine = Machine::simulated("xavier", "");
    let run = machine.run_limited("-d 60000", "peak --transfer-bandwidth --json");
    let json = run.expect(0).says("memory is short").says("may not have left the host").json();
    assert!(rows(&json)[0]["buffer_bytes"].as_u64().unwrap() < 16 << 20);
}

#[test]
fn nothing_to_measure_is_a_failure() {
    Machine::empty().run("peak").expect(1).says("no OpenCL platform");
    let machine = Machine::simulated("xavier", SMALL);
    machine.run("peak --transfer-bandwidth -d 0:0 -d 0:1").expect(1).says("no device 0:1");
    machine.run("peak --compute-hp").expect(0).prints("No half precision support! Skipped");
}

#[test]
fn a_slowdown_since_the_baseline_is_status_1() {
    let machine = Machine::simulated("xavier", SMALL);
    let saved = machine.run("peak --json --transfer-bandwidth").expect(0).json();
    let against = |factor: f64, flags: &str| {
        let mut scaled = saved.clone();
        for row in scaled["devices"][0]["results"].as_array_mut().unwrap() {
            row["value"] = json!(row["value"].as_f64().unwrap() * factor);
        }
        scaled["devices"][0]["id"] = json!("7:7");
        // As PowerShell saves it.
        let text = format!("\u{feff}{scaled:#}").replace('\n', "\r\n");
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(machine.path("old.json"), bytes).unwrap();
        machine.run(&format!("peak --baseline old.json --tolerance 15% {flags}"))
    };
    against(1e-9, "--transfer-bandwidth -d 0:0").expect(0).says("regressions: 0");
    let slower = against(1e9, "--transfer-bandwidth --json").expect(1);
    let json = slower.says("0:0 Xavier: Transfer bandwidth, enqueueWriteBuffer: ").json();
    assert_eq!(
        json["baseline"]["compared"],
        json["baseline"]["regressions"].as_array().unwrap().len()
    );
    against(1e-9, "--compute-hp").expect(1).says("baseline: 0;");

    let other = Machine::empty().with_profile("gpu", &(profile("930mx") + SMALL));
    let flags =
        format!("peak --transfer-bandwidth --baseline {}", machine.path("old.json").display());
    other.run(&flags).expect(1).says("7:7 Xavier: the device is gone");
}

#[test]
fn a_requirement_hides_no_lost_device_and_loses_none() {
    let machine = Machine::simulated("xavier", SMALL);
    let mut saved = machine.run("peak --json --transfer-bandwidth").expect(0).json();
    let rows = saved["devices"][0]["results"].as_array_mut().unwrap();
    for row in rows.iter_mut() {
        row["value"] = json!(1e-9);
    }
    let mut second = saved["devices"][0].clone();
    (second["id"], second["name"]) = (json!("0:1"), json!("GeForce 930MX"));
    second["platform"] = json!("NVIDIA CUDA");
    saved["devices"].as_array_mut().unwrap().push(second);
    machine.write("old.json", saved.to_string());
    let flags = "peak --transfer-bandwidth --baseline old.json --require name=Xavier";
    machine.run(flags).expect(1).says("0:1 GeForce 930MX: the device is gone");
    machine.with_profile("other", &profile("930mx")).run(flags).expect(0);
}

#[test]
fn a_bad_baseline_is_refused_before_anything_is_measured() {
    let machine = Machine::simulated("xavier", "fault load mark");
    machine.run("peak --baseline none.json").expect(2).says("none.json").says("No such file");
    for (text, message) in [
        ("", "not the output of 'clinfo peak --json'"),
        (r#"{ "platforms" : [ ] }"#, "not the output of"),
        (r#"{"format": "clinfo-peak", "version": 2}"#, "format version 2"),
        (r#"{"format": "clinfo-peak", "version": 1}"#, "damaged: missing field"),
    ] {
        fs::write(machine.path("old.json"), text).unwrap();
        machine.run("peak --baseline old.json").expect(2).says(message);
    }
    for flags in ["--tolerance 5", "--baseline old.json --tolerance 100", "--compute"] {
        machine.run(&format!("peak {flags}")).expect(2).says("error: ");
    }
    assert_eq!(machine.left_pid("mark"), None);
}

#[test]
fn a_platform_is_named_once_and_a_terminal_sees_the_progress() {
    let machine = Machine::simulated("titanx-dual", "select all\nfault build sleep:300");
    assert_eq!(machine.run("peak --compute-sp").stdout.rfind("\nPlatform: "), Some(0));
    let run = machine.run("peak --compute-sp --require id=0:1").prints("Device: ");
    assert!(!run.stderr.contains("no device meets"), "{run:?}");
    let command = format!("{} peak --compute-sp", env!("CARGO_BIN_EXE_clinfo"));
    Run::of(machine.program("script").env("TERM", "xterm").args(["-qc", &command, "/dev/null"]))
        .prints("/10 0:");
}
