//! `--deadline`, the variables, and many hangs at once. With a timeout of an hour, only the
//! deadline can end these runs.

use std::fs;

use serde_json::Value;

use crate::support::{Driver, Machine, Run, profile};

const DEADLINE: &str = "--timeout 3600 --deadline 6";

/// Eight GPUs with these faults, beside a healthy driver.
fn server(faults: &str) -> Machine {
    Machine::simulated("nvidia-cl30", faults).with_profile("healthy", &profile("xavier"))
}

/// Every plain query of a device hangs.
fn dead_devices() -> String {
    (0x1000..0x1080).map(|id| format!("fault info:{id} hang\n")).collect()
}

fn calls(json: &Value) -> Vec<&str> {
    json["faults"].as_array().unwrap().iter().map(|fault| fault["call"].as_str().unwrap()).collect()
}

#[test]
fn a_driver_that_hangs_leaves_the_others_their_time() {
    let healthy = Machine::simulated("xavier", "").run("--json").json()["devices"][0].clone();
    let check = |fault: &str| {
        let machine = server(&format!("{fault} mark\n{fault} hang"));
        let run = machine.run(&format!("--json {DEADLINE}")).expect(3).says("before the deadline");
        assert!(run.json()["devices"].as_array().unwrap().contains(&healthy), "{}", run.stdout);
        assert!(!run.stderr.contains("healthy") && !run.stderr.contains("will fail"), "{run:?}");
        let worker = machine.left_pid("mark").unwrap();
        assert!(fs::metadata(format!("/proc/{worker}")).is_err(), "{fault} left a worker");
    };
    let places = ["load", "device-ids", "info:0x102B", "context", "build"];
    let places = places.map(|place| format!("fault {place}"));
    std::thread::scope(|scope| {
        for fault in &places {
            _ = scope.spawn(|| check(fault))
        }
        check("select platform\nfault info:0x0903");
    });
}

#[test]
fn pending_calls_are_named_and_the_rest_blame_nobody() {
    let machine = server(&dead_devices());
    let run = machine.run(&format!("snapshot -o saved {DEADLINE}")).expect(3);
    assert_eq!(run.stderr.matches("timed out in get CL_DEVICE_NAME").count(), 8, "{run:?}");
    let run = machine.run("--from saved --json").expect(3).says("never asked");
    assert_eq!(calls(&run.json()), ["get CL_DEVICE_NAME"; 8]);
    run.prints("<skipped: get CL_DEVICE_VENDOR : the deadline passed>").prints("\"Xavier\"");
}

#[test]
fn a_deadline_that_passes_before_any_call_accuses_no_driver() {
    let machine = server("");
    for command in ["", "-l", "devices", "check --run", "snapshot", "peak --json"] {
        let run = machine.run(&format!("{command} --deadline 1e-9")).expect(3);
        let run = run.says("the deadline passed before this was asked");
        assert!(!run.stderr.contains("driver") && !run.stderr.contains("doctor"), "{run:?}");
    }
    let fault = &machine.run("--json --deadline=1e-9").json()["faults"][0];
    assert!(fault["kind"] == "skipped" && fault["platform"].is_null(), "{fault}");
    assert_eq!(machine.run("doctor --json --deadline 1e-9").findings(), ["error deadline"]);
}

#[test]
fn a_slow_driver_gets_all_the_time() {
    for slow in ["fault load sleep:4000", "select 3\nfault info:0x102B sleep:4000"] {
        let machine = server(slow);
        let run = machine.run("-l --deadline 12").expect(0);
        assert_eq!(run.stdout.matches("Device #").count(), 9, "{run:?}");
        assert!(!run.stderr.contains("provisional"), "{run:?}");
    }
}

#[test]
fn a_run_that_fits_is_not_cut_short() {
    // Each takes more than half of the time. A string costs two calls.
    let check = |slow: &str, command: &str| {
        let machine = Machine::simulated("titanx-dual", slow);
        let machine = machine.with_profile("healthy", &profile("xavier"));
        let run = machine.run(&format!("{command} --deadline 14")).expect(0);
        assert!(!run.stdout.contains("skipped"), "{run:?}");
    };
    std::thread::scope(|scope| {
        scope.spawn(|| check("select 1\nfault info:0x1027 sleep:8000", "check --run --count 3"));
        scope.spawn(|| {
            check("select platform\nfault info:0x0902 sleep:4000", "check --run --count 3")
        });
        scope.spawn(|| check("fault build sleep:8000", "check --run --count 3"));
        scope.spawn(|| check("fault build sleep:8000", "--json"));
        scope.spawn(|| check("select platform\nfault info:0x0903 sleep:4000", "--json"));
    });
}

#[test]
fn a_slow_measurement_gets_all_the_time_and_holds_up_no_other() {
    let slow = "select 0\nfault build once\nfault build meet-processes:2\nselect 1\nfault enqueue meet-processes:2";
    let run = Machine::modelled(2, slow).run("peak --kernel-latency --timeout 3600 --deadline 14");
    assert_eq!(run.expect(0).stdout.matches("Kernel launch latency : ").count(), 2);
}

#[test]
fn a_hang_at_start_leaves_the_sound_drivers_time_for_their_kernels() {
    let machine =
        Machine::modelled(1, "").with_profile("bad", &(profile("930mx") + "fault load hang"));
    let run = |command| {
        machine.run(&format!("{command} --timeout 3600 --deadline 10")).expect(3).says("bad.icd")
    };
    std::thread::scope(|scope| {
        scope.spawn(|| run("check --run").prints("ok; test kernel verified"));
        scope.spawn(|| run("check --test-memory 1MiB").prints("1024KiB of memory verified"));
        scope.spawn(|| run("peak --kernel-latency").prints(" us\n"));
    });
}

#[test]
fn a_platform_query_that_hangs_leaves_its_devices_their_time() {
    let machine = Machine::simulated("titanx-dual", "select platform\nfault info:0x0903 hang");
    assert_eq!(machine.run(DEADLINE).expect(3).values("Max compute units"), ["28", "28"]);
}

#[test]
fn what_the_null_platform_was_never_asked_is_not_made_up() {
    let run =
        Machine::simulated("titanx-dual", "select 1\nfault build hang").run(DEADLINE).expect(3);
    let (_, section) = run.stdout.split_once("NULL platform behavior\n").unwrap();
    let rows: Vec<&str> = section.lines().take_while(|line| !line.is_empty()).collect();
    assert_eq!(rows.len(), 9, "{section}");
    assert!(rows.iter().all(|row| row.ends_with("the deadline passed>")), "{section}");
}

#[test]
fn the_deadline_ends_the_wait_for_input() {
    let machine = Machine::empty();
    Run::of(machine.program("mkfifo").arg("pipe")).expect(0);
    for command in
        ["--from -", "--from pipe", "diff -", "check --require-file -", "peak --baseline -"]
    {
        let (stdin, _never_written) = std::io::pipe().unwrap();
        let run = Run::of(machine.command(&format!("{command} --deadline 0.3")).stdin(stdin));
        run.expect(2).says("the deadline passed before it ended");
    }
}

#[test]
fn a_crash_at_start_is_recovered_from_under_a_deadline_too() {
    for fault in ["fault load segv", "fault device-ids segv"] {
        let run = server(fault).run("-l --deadline 600").expect(3).prints("Xavier");
        assert!(!run.stderr.contains("SIGKILL") && !run.stderr.contains("deadline"), "{run:?}");
    }
}

#[test]
fn check_runs_its_kernel_beside_hanging_devices_and_names_one() {
    for fault in ["fault info:0x1027 hang", "fault enqueue hang"] {
        let machine = Machine::simulated("nvidia-cl30", fault).with(Driver::Rusticl);
        let run = machine.run("check --run --junit out.xml --timeout 3600 --deadline 20").expect(3);
        let run = run.prints("bits): ok; test kernel verified");
        assert!(
            run.stderr.lines().last().unwrap().contains(":0 'Simulated NVIDIA 80GB'"),
            "{run:?}"
        );
        let xml = fs::read_to_string(machine.path("out.xml")).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert_eq!(document.root_element().attribute("errors"), Some("8"));
    }
}

#[test]
fn peak_measures_the_devices_that_do_not_hang() {
    let machine = server("fault context hang");
    for limit in ["--timeout 3", "--timeout 3600 --deadline 12"] {
        let run = machine.run(&format!("peak --json --compute-sp --compute-dp {limit}")).expect(3);
        assert_eq!(calls(&run.json()), ["create context"; 8]);
        // The simulated device is reached, and computes nothing.
        run.prints("<wrong result: run kernel").prints("a test kernel hung on this device");
    }
}

#[test]
fn doctor_names_what_was_pending_and_accuses_nobody() {
    let machine = server("fault build hang");
    let run = machine.run(&format!("doctor --json {DEADLINE}"));
    assert_eq!(run.findings(), ["error deadline"]);
    run.prints("(simulated)' timed out in build program").prints("Xavier");
    let run = server("fault load hang").run(&format!("doctor --markdown {DEADLINE}")).expect(1);
    run.prints("What programs see is not known")
        .prints("alone: Portable Computing Language (Xavier)");
}

#[test]
fn stalled_devices_wait_side_by_side() {
    // No query returns until each of the eight is in a worker of its own.
    let machine = server("fault info:0x102B meet-processes:8");
    assert_eq!(machine.stdout("-l").matches("Simulated NVIDIA 80GB").count(), 8);
}

#[test]
fn a_device_that_always_hangs_costs_two_waits() {
    let run = server(&dead_devices()).run("snapshot --timeout 3").expect(3);
    let mut calls = calls(&run.json()).into_iter().map(String::from).collect::<Vec<_>>();
    calls.dedup();
    assert_eq!((calls.len(), &*calls[0]), (16, "get CL_DEVICE_NAME"), "{calls:?}");
    run.prints("given up after 2 hangs in a row").prints("Xavier");
}

#[test]
fn devices_that_hung_are_asked_their_names_side_by_side() {
    let machine = server("fault info:0x101F hang\nfault info:0x102B meet-processes:8");
    let json = machine.run("--json --prop GLOBAL_MEM_SIZE --timeout 5").expect(3).json();
    let faults = json["faults"].as_array().unwrap();
    let names = faults.iter().map(|fault| &fault["device_name"]).collect::<Vec<_>>();
    assert_eq!(names, ["Simulated NVIDIA 80GB"; 8]);
}

#[test]
fn late_drivers_beside_a_hanging_one_are_not_taken_for_a_clash() {
    let slow = |name| format!("{}\nfault load sleep:1200", profile(name));
    let machine = Machine::simulated("nvidia-cl30", "fault load hang")
        .with_profile("slow1", &slow("xavier"))
        .with_profile("slow2", &slow("930mx"));
    let run = machine.run("-l --timeout 3600 --deadline 11").expect(3);
    assert!(!run.stderr.contains("together with"), "{run:?}");
    run.prints("Xavier").prints("930MX");
}

#[test]
fn no_context_follows_one_that_hung() {
    let run = Machine::simulated("xavier", "fault context hang").run("snapshot --timeout 3");
    assert_eq!(calls(&run.json()), ["create context"]);
    // Only ocl-icd lists the device again under the NULL platform.
    let is_listed_twice = run.json()["null_platform"]["devices"][0].is_object();
    assert_eq!(run.stdout.contains("the same device hung as 0:0"), is_listed_twice);
    run.expect(3).prints("an earlier context hung");
}

#[test]
fn variables_are_the_defaults_of_the_flags() {
    let hanging = || Machine::simulated("xavier", "fault info:0x102B hang");
    hanging().env("CLINFO_TIMEOUT", "3").run("-l").expect(3).says("no answer in 3 s");
    hanging().env("CLINFO_TIMEOUT", "3600").run("-l --timeout 3").expect(3);
    let machine = hanging().env("CLINFO_TIMEOUT", "3600").env("CLINFO_DEADLINE", " 2\r");
    machine.run("devices").expect(3).says("before the deadline");
    let machine = Machine::simulated("xavier", "").env("CLINFO_DEADLINE", "1e-9");
    machine.run("-l --deadline 1e18").expect(0);
    machine.run("-l --no-isolate").expect(0);
    machine.run("-l --no-isolate --deadline 5").expect(2).says("leave out --no-isolate");
    machine.run("--deadline").expect(2).says("--deadline needs a number");

    for name in ["CLINFO_TIMEOUT", "CLINFO_DEADLINE", "CLINFO_EXIT_ZERO"] {
        let run = |value| Run::of(Machine::empty().command("-l").env(name, value));
        run("").expect(0);
        for value in ["soon", "-1", "nan"] {
            run(value).expect(2).says(name).says(value);
        }
    }
}

#[test]
fn exit_zero_is_for_the_report_only() {
    let machine = server("fault info:0x102B segv").env("CLINFO_EXIT_ZERO", "1");
    assert_eq!(calls(&machine.run("--json").expect(0).says("SIGSEGV").json()).len(), 8);
    machine.run("-d x").expect(1);
    for command in ["check", "devices", "snapshot", "peak --kernel-latency"] {
        machine.run(command).expect(3);
    }
    machine.env("CLINFO_EXIT_ZERO", "0").run("-l").expect(3);
}
