//! `diff`, of two machines and of a fleet.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Driver, Machine, Run, profile_names, replace};

/// The snapshot of eight simulated GPUs, after more statements.
fn server(more: &str) -> Value {
    let mut snapshot = Machine::simulated("nvidia-cl30", more).run("snapshot").json();
    snapshot["time"] = json!("2026-03-01T09:00:00Z");
    snapshot
}

fn devices(snapshot: &mut Value) -> &mut Vec<Value> {
    snapshot["platforms"][0]["devices"].as_array_mut().unwrap()
}

fn diff(snapshots: &[&Value], arguments: &str) -> Run {
    let machine = Machine::empty();
    let names = (1..=snapshots.len()).map(|number| format!("node{number}")).collect::<Vec<_>>();
    names.iter().zip(snapshots).for_each(|(name, saved)| machine.write(name, saved.to_string()));
    machine.run(&format!("diff {} {arguments}", names.join(" ")))
}

#[test]
fn one_gpu_gone_from_eight_is_a_few_lines() {
    let old = server("");
    let mut new = old.clone();
    devices(&mut new).remove(2);
    expect![[r#"
        Lost:
          device 0:2 Simulated NVIDIA 80GB (NVIDIA CUDA (simulated), 0000:19:00.0, 53494d01-0102-0304-0506-0708090a0b02)
        1 difference
    "#]].assert_eq(&diff(&[&old, &new], "").expect(1).stdout);
    diff(&[&new, &old], "").expect(1).prints("Gained:\n  device 0:2");
    let json = diff(&[&old, &new], "--json").expect(1).json();
    assert_eq!((&json["same"], &json["differences"][0]["old_id"]), (&json!(false), &json!("0:2")));
}

#[test]
fn devices_pair_by_uuid_then_address_then_name_and_never_by_place() {
    let mut old = server("select 5\n0x101F u64 1000");
    for lost in [&[][..], &["UUID"], &["UUID", "PCI_"]] {
        for device in devices(&mut old) {
            device
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !lost.iter().any(|part| key.contains(part)));
        }
        let mut new = old.clone();
        devices(&mut new).reverse();
        diff(&[&old, &new], "").expect(0).prints("no differences");
    }
    let [gpu, cpu] = ["titanx-dual", "cl11-fission"]
        .map(|name| Machine::simulated(name, "").run("snapshot").json());
    let json = diff(&[&gpu, &cpu], "--json").json();
    assert!(json["differences"].as_array().unwrap().iter().all(|found| found["field"].is_null()));
}

#[test]
fn losses_come_first_and_what_is_alike_is_said_once() {
    let extensions = "cl_nv_device_attribute_query cl_khr_device_uuid cl_khr_pci_bus_info";
    let old = server(&format!("0x1030 str \"cl_khr_fp64 cl_khr_icd {extensions}\""));
    let many = (10..30).map(|number| format!("cl_new_{number}")).collect::<Vec<_>>().join(" ");
    let mut new = server(&format!(
        "0x1030 str \"{extensions} {many}  cl_khr_icd\"\n0x102D str \"560\\e[2J\"\n0x101B u64 0x1f\n\
         select 3\n0x1027 u32 0\n0x101F u64 4294967297"
    ));
    devices(&mut new).pop();
    expect![[r#"
        Lost:
          device 0:7 Simulated NVIDIA 80GB (NVIDIA CUDA (simulated), 0000:1e:00.0, 53494d01-0102-0304-0506-0708090a0b07)
          in devices 0:0, 0:1, 0:2, 0:3, 0:4, 0:5, 0:6 Simulated NVIDIA 80GB
            CL_DEVICE_EXTENSIONS: cl_khr_fp64
            CL_DEVICE_SINGLE_FP_CONFIG: CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CL_FP_FMA
          in device 0:3 Simulated NVIDIA 80GB
            CL_DEVICE_AVAILABLE: yes -> no
        Changed:
          in devices 0:0, 0:1, 0:2, 0:3, 0:4, 0:5, 0:6 Simulated NVIDIA 80GB
            CL_DRIVER_VERSION: 550.0.0 -> 560\x1b[2J
          in device 0:3 Simulated NVIDIA 80GB
            CL_DEVICE_GLOBAL_MEM_SIZE: 85097971712 (79.25GiB) -> 4294967297 (4GiB)
        Gained:
          in devices 0:0, 0:1, 0:2, 0:3, 0:4, 0:5, 0:6 Simulated NVIDIA 80GB
            CL_DEVICE_EXTENSIONS: cl_new_10, cl_new_11, cl_new_12, cl_new_13, cl_new_14, cl_new_15, cl_new_16, cl_new_17 and 12 more
        31 differences
    "#]].assert_eq(&diff(&[&old, &new], "").expect(1).stdout);
    let ignored = "--ignore extensions,driver,available --ignore memory,CL_DEVICE_SINGLE_FP_CONFIG";
    diff(&[&old, &new], ignored).expect(1).prints("1 difference");
    diff(&[&old, &new], "--ignore drivr").expect(2).says("did you mean 'driver'");
}

#[test]
fn volatile_and_unknown_values_are_counted_and_are_no_differences() {
    let [old, mut new] = ["", "0x4039 size 1 1\n0x4036 u64 77"]
        .map(|more| Machine::simulated("amd-rocm", more).run("snapshot").json());
    devices(&mut new)[0].as_object_mut().unwrap().remove("CL_DEVICE_MAX_COMPUTE_UNITS");
    let skipped =
        |new| diff(&[&old, new], "--json").expect(0).json()["not_compared"]["values"].as_u64();
    assert!(skipped(&old) > Some(0) && skipped(&new) > skipped(&old));
}

#[test]
fn a_node_whose_driver_crashes_is_the_odd_one() {
    let [sound, crashing] = ["", "select 1\nfault build segv"].map(server);
    diff(&[&sound, &crashing], "").expect(1).prints("SIZE_MULTIPLE: 32 -> <crashed>");
    diff(&[&crashing, &sound], "").expect(1).prints("SIZE_MULTIPLE: <crashed> -> 32");
    diff(&[&crashing, &crashing], "").expect(0);
    diff(&[&sound, &crashing, &sound], "").expect(1).prints("1 machine with 8 devices: node2");
    diff(&[&sound, &sound], "--ignore fp16").expect(2).says("only as a whole");
}

#[test]
fn one_file_is_compared_with_this_machine() {
    let machine = Machine::real(Driver::Pocl);
    machine.stdout("snapshot -o before");
    machine.run("diff before").expect(0);
    machine.run("diff before none").expect(2).says("cannot read none");
    machine.run("diff - -").expect(2).says("only once");
    machine.env("POCL_DEVICES", "none").run("diff before").expect(1).prints("Lost:\n  device 0:0");
    let crashing = Machine::simulated("xavier", "fault build segv");
    crashing.run("snapshot -o before").expect(3);
    crashing.run("diff before").expect(3).says("before: device 0:0").prints("no differences");
}

#[test]
#[ignore = "needs CLINFO_TEST_CONDA"]
fn the_step_from_pocl_3_to_7_is_one_device_that_lost_spir() {
    let [old, new] =
        [Driver::Pocl, Driver::Pocl7].map(|driver| Machine::real(driver).run("snapshot").json());
    let run = diff(&[&old, &new], "").expect(1).prints("CL_DEVICE_NAME: pthread-");
    let lines = run.stdout.lines().collect::<Vec<_>>();
    assert!(
        lines[2].ends_with("CL_DEVICE_EXTENSIONS: cl_khr_spir") && lines.len() < 70,
        "{}",
        run.stdout
    );
    assert!(!run.stdout.contains("\n  device"));
}

#[test]
fn a_fleet_is_grouped_whatever_its_identities_and_despite_a_bad_file() {
    let usual =
        |number: u8| server(&format!("0x106A bytes {number:030x}ii\n0x4008 u32 {number}+i"));
    let (mut short, older) = (usual(4), server("0x102D str \"535.0\""));
    devices(&mut short).remove(6);
    let fleet = [&older, &usual(1), &usual(2), &short, &usual(3), &older];
    expect![[r#"
        Group 1: 3 machines with 8 devices: node[2-3,5]
          8 x Simulated NVIDIA 80GB, platform NVIDIA CUDA (simulated), driver 550.0.0
        Group 2: 2 machines with 8 devices: node[1,6]
          Changed:
            in devices 0:0, 0:1, 0:2, 0:3, 0:4, 0:5, 0:6, 0:7 Simulated NVIDIA 80GB
              CL_DRIVER_VERSION: 550.0.0 -> 535.0
          Against group 1: 8 differences
        Group 3: 1 machine with 7 devices: node4
          Lost:
            device 0:6 Simulated NVIDIA 80GB (NVIDIA CUDA (simulated), 0000:1d:00.0, 00000000-0000-0000-0000-000000000106)
          Against group 1: 1 difference
        Taken 2026-03-01T09:00:00Z
        6 machines in 3 groups
    "#]].assert_eq(&diff(&fleet, "").expect(1).stdout);
    diff(&[fleet[0], fleet[1], fleet[2]], "--ignore driver")
        .expect(0)
        .prints("3 machines in 1 group");
    let json = diff(&fleet, "none --json").expect(2).says("cannot read none").json();
    assert_eq!(
        (&json["groups"][2]["files"], &json["unreadable"][0]["file"]),
        (&json!(["node4"]), &json!("none"))
    );
}

#[test]
fn a_report_joins_the_group_that_it_does_not_contradict() {
    let machine = Machine::simulated("nvidia-cl30", "");
    for (name, view) in [("list", "-l"), ("text", ""), ("saved", "snapshot")] {
        machine.write(name, machine.stdout(view));
    }
    machine.run("diff list text saved").expect(0).prints("3 machines in 1 group");
    let text = machine.stdout("");
    machine.write("hung", &text[..text.find("  Device Name").unwrap()]);
    machine.run("diff hung text saved").expect(1).prints("could not compare 8 devices");
    machine.run("diff hung text").expect(2).says("leaves out 8 devices");

    let start: String = text.split_inclusive('\n').take(300).collect();
    machine.write("start", &start);
    machine.write("changed", start.replace("550.0.0", "560.0.0"));
    for files in ["text start", "start text", "start start"] {
        assert_eq!(machine.run(&format!("diff {files}")).expect(2).says("6 devices").stdout, "");
    }
    machine.run("diff --fleet start start").expect(2);
    machine.run("diff text changed").expect(1).prints("could not compare 6 devices");
}

#[test]
fn a_failure_is_an_answer() {
    let healthy = server("");
    let dead = server("select 2\n0x101F error -5\n0x1002 error -5\n0x102D error -5");
    let busy = server("select 2\nfault context error:-2");
    let run = diff(&[&healthy, &dead], "").expect(1).prints("3 differences");
    run.prints("CL_DRIVER_VERSION: 550.0.0 -> <CL_OUT_OF_RESOURCES>");
    diff(&[&busy, &healthy], "").expect(1).prints("<CL_DEVICE_NOT_AVAILABLE> -> 32");
    diff(&[&dead, &dead], "").expect(0);
    diff(&[&busy, &server("select 2\nfault context error:-5")], "").expect(1);
    diff(&[&healthy, &busy, &healthy, &dead], "").expect(1).prints("4 machines in 3 groups");
    // No AMD query is due here, whatever the driver makes of it.
    diff(&[&healthy, &server("0x4040 u32 4\n0x4041 error -5")], "").expect(0);
}

#[test]
fn a_machine_agrees_with_its_own_reports_failures_included() {
    let failing = ["0x101F error -5\nfault build error:-11", "fault context error:-5"];
    let machines = profile_names().into_iter().map(|name| Machine::simulated(&name, ""));
    for machine in machines.chain(failing.map(|more| Machine::simulated("930mx", more))) {
        let views = ["snapshot", "--human", "--raw", "--json", "-A", "-a --raw"];
        for view in &views {
            machine.write(&format!("all/{view}"), machine.stdout(view));
        }
        for view in views {
            Run::of(machine.command("diff all/snapshot").arg(format!("all/{view}"))).expect(0);
        }
        machine.run("diff all").expect(0).prints("6 machines in 1 group");
    }
    // C clinfo names the error of the call after the build.
    let machine = Machine::simulated("930mx", "fault build error:-11");
    let theirs = "<getWGsizes:1504: create kernel : error -46>";
    machine.write("theirs", replace(&machine.stdout(""), "<CL_BUILD.*>", theirs));
    machine.run("diff theirs").expect(0);
}

#[test]
fn a_fleet_has_one_shape_for_any_number_of_files() {
    let (machine, saved) = (Machine::empty(), server("").to_string());
    machine.write("nodes/.hidden", "junk");
    let empty = machine.run("diff --fleet nodes --json").expect(2).says("has no files").json();
    assert_eq!(empty["unreadable"][0]["file"], "nodes");
    machine.write("nodes/old/a", "junk");
    let mut files = Vec::new();
    for name in ["nodes/a", "nodes/b", "nodes/c"] {
        machine.write(name, &saved);
        files.push(name);
        for given in
            [format!("--fleet {}", files.join(" ")), "--fleet nodes".into(), "nodes".into()]
        {
            let json = machine.run(&format!("diff {given} --json")).expect(0).json();
            assert_eq!(json["groups"][0]["files"], json!(files));
        }
    }
}

#[test]
fn a_saved_crash_is_told_once_under_the_devices_own_number() {
    let machine = Machine::simulated("titanx-dual", "select 1\nfault build segv");
    machine.run("snapshot -o saved").expect(3);
    let run = machine.run("diff saved saved").says("device 0:1");
    assert!(!run.stderr.contains("device 1:1"), "{run:?}");
}
