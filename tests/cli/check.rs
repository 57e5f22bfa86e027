//! `clinfo check`.

use std::fs;

use serde_json::json;

use crate::support::{Driver, Machine, Run, profile};

fn require(machine: &Machine, requirement: &str) -> Run {
    Run::of(machine.command("check -d 0:0 --require").arg(requirement))
}

#[test]
fn requirements_that_are_met() {
    let machine = Machine::simulated("nvidia-cl30", r#"0x102D str "390.30""#);
    for requirement in [
        "fp64",
        "FP16 = false",
        "fp64!=no",
        "memory>=80GB",
        "memory < 80 GiB",
        "memory=85097971712",
        "CL_DEVICE_LOCAL_MEM_SIZE <= 48K",
        "clock>=1410MHz",
        "compute_units == 108",
        "cl_device_vendor_id=0x10DE",
        "driver>390.4",
        "driver<390.30.1",
        "driver~390.",
        "opencl=3",
        "CL_DEVICE_VERSION>=1.2",
        "CL_DEVICE_VERSION=OpenCL 3.0 CUDA",
        "compute-capability<10.0",
        "name~nvidia 80",
        "vendor = 'NVIDIA Corporation'",
        "type!=cpu",
        "CL_DEVICE_TYPE=gpu",
        "CL_DEVICE_SINGLE_FP_CONFIG=CL_FP_FMA",
        "extensions=cl_khr_fp64",
        "extensions!=cl_khr_fp",
        "extensions~cl_khr_fp",
        "CL_DEVICE_EXTENSIONS_WITH_VERSION=cl_khr_icd",
        "pci=0000:17:00.0",
        "pci=00000000:17:00.0",
        "pci=17:00.0",
        "uuid!=GPU-00000000-0000-0000-0000-00000000000F",
        "name!='a>b'",
    ] {
        let run = require(&machine, requirement);
        let verdict = (run.status, run.stdout.as_str(), run.stderr.as_str());
        assert_eq!(verdict, (Some(0), "0:0 Simulated NVIDIA 80GB: ok\n", ""), "{requirement}");
    }
}

#[test]
fn an_unmet_requirement_shows_found_against_wanted() {
    let machine = Machine::simulated("nvidia-cl30", r#"0x102D str "390.4""#);
    for (requirement, message) in [
        ("fp16", "no fp16"),
        ("fp64=0", "has fp64"),
        ("memory>=80G", "memory 79.25G < 80G"),
        ("memory>=90GB", "memory 85.1GB < 90GB"),
        ("memory>=85.1 GB", "memory 85097971712 bytes < 85.1 GB"),
        ("cl_device_vendor_id=0x1002", "cl_device_vendor_id 0x10de != 0x1002"),
        ("name~H100|A100", "name 'Simulated NVIDIA 80GB' lacks 'H100|A100'"),
        ("memory>=85097971713", "memory 85097971712 < 85097971713"),
        ("compute-units>108", "compute-units 108 <= 108"),
        ("driver>=390.30", "driver 390.4 < 390.30"),
        ("opencl!=3.0", "opencl 3.0 = 3.0"),
        ("type=CPU", "type is gpu, not CPU"),
        ("name~H100", "name 'Simulated NVIDIA 80GB' lacks 'H100'"),
        ("extensions=cl_khr_fp", "no cl_khr_fp"),
        ("extensions!=cl_khr_icd", "has cl_khr_icd"),
    ] {
        let run = require(&machine, requirement).expect(1);
        assert_eq!(run.stdout, format!("0:0 Simulated NVIDIA 80GB: {message}\n"));
    }
    let flags = "check --extension cl_khr_fp16 --min-memory 4G --min-opencl 2.0 --type gpu";
    assert_eq!(
        Machine::simulated("930mx", "").run(flags).expect(1).stdout,
        "0:0 GeForce 930MX: no cl_khr_fp16; memory 1.958G < 4G; opencl 1.2 < 2.0\n"
    );
}

#[test]
fn a_failed_or_unknown_value_satisfies_nothing() {
    let statements = "0x1000 u64 0\n0x101F error -5\n0x106A error -30\n0x1030 error -5\nfault info:0x1002 short\n0x102D str \"new\"";
    let machine = Machine::simulated("arm-mali", statements);
    for requirement in [
        "memory>=0",
        "memory!=1B",
        "compute-units<9999",
        "fp64=false",
        "extensions!=cl_x",
        "uuid~0",
        "type!=cpu",
        "compute-capability!=1",
        "driver!=1.0",
    ] {
        require(&machine, requirement).expect(1).prints(", wanted ");
    }
    require(&machine, "memory>1B").prints("memory <CL_OUT_OF_RESOURCES: get CL_DEVICE_GLOBAL_MEM");
}

#[test]
fn only_available_devices_that_meet_everything_count() {
    let statements = "select 1\n0x1027 u32 0\nselect 2\n0x1002 u32 1\nselect 3\n0x101F u64 1";
    let machine = Machine::simulated("nvidia-cl30", statements);
    let flags = "check --min-memory 1G --require compute-units>1 --count";
    machine.run(&format!("{flags} 5")).expect(0).prints("0:1 Simulated NVIDIA 80GB: unavailable\n");
    machine.run(&format!("{flags} 6")).expect(1).says("5 of 8 GPUs passed, 6 wanted");
    Machine::empty().run("check").expect(1).says("no OpenCL platform");
    machine.run("check -d 0:0 -d 3:0").expect(1).says("there is no device 3:0");
    machine.run("check --require available=no").expect(1);
    // Flags before the command must not turn it into a report, which always passes.
    machine.run("--timeout 9 --type cpu check").expect(1);
}

#[test]
fn any_white_space_divides_extensions() {
    let machine = Machine::simulated("xavier", r#"0x1030 str "cl_a\tcl_khr_fp16\ncl_b""#);
    machine.run("check --extension cl_khr_fp16 --require fp16").expect(0);
}

#[test]
fn a_wrong_command_line_is_status_2() {
    let machine = Machine::simulated("xavier", "");
    for (requirement, message) in [
        ("memory", "quote the whole requirement"),
        ("memroy>1", "did you mean 'memory'?"),
        ("memory=>1G", "the operators are"),
        ("memory>=lots", "not a size"),
        ("name~", "no value"),
        ("name>a", "does not apply"),
        ("memory~1", "does not apply"),
        ("opencl>=new", "not a version"),
        ("clock>1GHz", "whole number of MHz"),
        ("fp64=maybe", "neither true nor false"),
        ("type!=gup", "expected gpu, cpu"),
        ("CL_DEVICE_LOCAL_MEM_TYPE!=fast", "CL_LOCAL, CL_GLOBAL"),
        ("compute-capability!=sm_80", "not a version"),
        ("extensions!=cl_a,cl_b", "one extension"),
        ("extensions!=fp64", "one extension"),
        ("id!=first", "expected P:D"),
        ("pci!=17", "not a PCI address"),
        ("uuid!=abc", "not a whole UUID"),
        ("vendor!=Intel, memory>=400G", "on its own"),
        ("cl_device_nmae=a", "did you mean 'CL_DEVICE_NAME'?"),
        ("cl_khr_fp46=no", "did you mean 'cl_khr_fp64'?"),
        ("cl_khr_fp64|cl_khr_fp16", "| goes between values"),
        ("!cl_khr_fp16", "name comes first"),
        ("cl_khr_fp64>1", "does not apply"),
        ("mem_size>1", "did you mean 'CL_DEVICE_GLOBAL_MEM_SIZE'?"),
    ] {
        assert_eq!(require(&machine, requirement).expect(2).says(message).stdout, "");
    }
    let wrong = ["--count 0", "--type gup", "--type gpu --type cpu", "--extension a,b", "-d 0:0x"];
    for flags in wrong.into_iter().chain(["--min-memory", "--min-memory 80", "--rnu", "gpu", "-l"])
    {
        machine.run(&format!("check {flags}")).expect(2).says("error: ");
    }
    machine.run("check --junit no/such/folder").expect(2).prints(": ok").says("cannot write no/");
}

#[test]
fn json_gives_the_same_verdict() {
    let machine = Machine::simulated("titanx-dual", "");
    let run = machine.run("check --json --require memory>12786401280 --count 2").expect(1);
    let device = |id, pci, passed, unmet| json!({ "id": id, "name": "TITAN X (Pascal)", "passed": passed, "unmet": unmet, "run": null, "memory": null, "same_as": null, "partition_of": null, "pci": pci, "uuid": null, "platform": "NVIDIA CUDA", "driver": "390.30", "features": [], "builds": [] });
    let unmet = json!([{
        "field": "memory", "operator": ">", "wanted": 12786401280u64, "found": 12786401280u64,
        "message": "memory 12786401280 <= 12786401280",
    }]);
    let devices = [
        device("0:0", "0000:01:00.0", false, unmet),
        device("0:1", "0000:03:00.0", true, json!([])),
    ];
    let host = Run::of(machine.program("uname").arg("-n")).stdout;
    let count = json!({ "wanted": 2, "found": 1 });
    assert_eq!(
        run.json(),
        json!({ "passed": false, "count": count, "cards": { "wanted": null, "found": 1 }, "devices": devices, "missing": [], "faults": [], "failed_platforms": [], "host": host.trim() })
    );
}

#[test]
fn junit_fails_exactly_when_the_check_does() {
    for (statements, flags, status, outcomes) in [
        ("", "--min-memory 4G", 0, "system-out skipped system-out"),
        ("", "--min-memory 4G --count 2", 1, "failure failure system-out"),
        ("", "--min-memory 4G --run", 1, "failure failure failure"),
        ("fault info:0x101F segv", "--min-memory 4G", 3, "system-out skipped system-out error"),
    ] {
        let machine = Machine::simulated("strings", statements)
            .computing_nothing()
            .with_profile("b", &profile("xavier").replace("0x1000 u64 4", "0x1000 u64 2"));
        machine.run(&format!("check --junit out.xml {flags}")).expect(status);
        let xml = fs::read_to_string(machine.path("out.xml")).unwrap();
        assert_eq!(machine.run(&format!("check --junit - {flags}")).stdout, xml);
        machine.run("check --junit - --json").expect(2).says("both use stdout");
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
        let found: Vec<_> =
            cases.map(|case| case.first_child().unwrap().tag_name().name()).collect();
        assert_eq!(found.join(" "), outcomes);
        let failures = outcomes.matches("failure").count().to_string();
        assert_eq!(document.root_element().attribute("failures"), Some(failures.as_str()));
    }
}

#[test]
fn run_passes_on_real_devices_in_the_precisions_required() {
    for (driver, flags, types) in [
        (Driver::Pocl, "--require fp64", "uint, float, double; verified cl_khr_fp64"),
        (Driver::Pocl, "--extension cl_khr_fp64", "uint, float, double; verified cl_khr_fp64"),
        (Driver::Pocl, "--require extensions!=cl_amd_fp64", "uint, float"),
        (Driver::Rusticl, "", "uint, float"),
    ] {
        let run = Machine::real(driver).run(&format!("check --run {flags}")).expect(0);
        run.prints(&format!(": ok; test kernel verified in {types}\n"));
    }
}

#[test]
fn a_precision_is_asked_for_in_any_spelling_but_a_denial() {
    for (extension, requirement, types) in [
        ("cl_amd_fp64", "fp64", "uint, float, double;"),
        ("cl_APPLE_fp64_basic_ops", "fp64", "uint, float, double;"),
        ("cl_amd_fp64", "CL_DEVICE_DOUBLE_FP_CONFIG=fma", "uint, float, double;"),
        ("cl_amd_fp64", "extensions=cl_khr_fp64|cl_amd_fp64", "uint, float, double;"),
        ("cl_khr_icd", "fp64=false", "uint, float\n"),
    ] {
        let machine = Machine::simulated("xavier", &format!("0x1030 str \"{extension}\""));
        let run = machine.run(&format!("check --run --require {requirement}")).expect(0);
        run.prints(&format!("test kernel verified in {types}"));
    }
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn oclgrind_finds_no_fault_in_the_test_kernel() {
    let machine = Machine::real(Driver::Oclgrind).env("OCLGRIND_DATA_RACES", "1");
    assert_eq!(machine.run("check --run --require fp64").expect(0).stderr, "");
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn run_verifies_half_precision() {
    // Its own three are wrong for short vectors of halves.
    let mended = "#define length(v) sqrt(dot(v, v))
                  #define distance(v, w) length(v - w)
                  #define normalize(v) (v / length(v))";
    let machine = Machine::real(Driver::Intel).spoiled(mended);
    let run = machine.run("check --run --require fp16 --json").expect(0);
    assert_eq!(run.json()["devices"][0]["run"]["verified"], json!(["uint", "float", "half"]));
}

#[test]
fn every_matching_device_must_compute() {
    let machine = Machine::simulated("xavier", "").computing_nothing().with(Driver::Rusticl);
    let cell = "Xavier: test kernel failed: <wrong result: run kernel : 1024 of 1024 uint values";
    machine.run("check --run").expect(1).prints(cell).prints("bits): ok").says("failed on 1");
    machine.run("check --run --type cpu").expect(0).prints("Xavier: type is gpu, not cpu");
}

#[test]
fn run_outlives_its_driver() {
    for (fault, status, cell) in [
        ("enqueue error:-5", 1, "<CL_OUT_OF_RESOURCES: run kernel : error -5>"),
        ("build error:-11", 1, "<CL_BUILD_PROGRAM_FAILURE: build program : error -11>"),
        ("context abort", 3, "<crashed: create context : SIGABRT>"),
        ("enqueue segv", 3, "<crashed: run kernel : SIGSEGV>"),
        ("enqueue abort", 3, "<crashed: run kernel : SIGABRT>"),
        ("enqueue exit0", 3, "<crashed: run kernel : exit(0)>"),
        ("enqueue hang", 3, "<timed out: run kernel : no answer in 3 s>"),
    ] {
        let machine = Machine::simulated("xavier", &format!("fault {fault}")).with(Driver::Rusticl);
        machine.run("check --run --timeout 3").expect(status).prints(cell).prints("bits): ok");
    }
}

/// Warms pocl's cache with a healthy run, then takes its linker away.
fn without_linker(driver: Driver) -> Run {
    let machine = Machine::real(driver).env("POCL_KERNEL_CACHE", "1");
    machine.run("check --run").expect(0);
    let machine = machine.env("PATH", "/nonexistent");
    machine.run("check").expect(0);
    machine.run("check --run")
}

#[test]
fn run_notices_that_pocl_has_no_linker() {
    let run = without_linker(Driver::Pocl);
    // Some versions abort, and others return wrong results.
    assert!(matches!(run.prints("test kernel failed").status, Some(1 | 3)));
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn run_notices_that_pocl_7_has_no_linker() {
    without_linker(Driver::Pocl7).expect(1).prints("test kernel failed");
}

#[test]
fn run_leaves_nothing_in_pocls_cache() {
    let machine = Machine::real(Driver::Pocl);
    let cache = machine.path("cache");
    let machine = machine.env("POCL_CACHE_DIR", &cache);
    machine.run("check --run").expect(0);
    let files = Run::of(machine.program("find").arg(cache).args(["-type", "f", "-size", "+0"]));
    assert_eq!(files.expect(0).stdout, "");
}

#[test]
fn the_summary_has_only_what_went_wrong() {
    let last = |faults, flags| {
        let run =
            Machine::simulated("xavier", faults).computing_nothing().run(&format!("check {flags}"));
        run.stderr
            .lines()
            .last()
            .unwrap()
            .strip_prefix("clinfo: check failed: ")
            .unwrap()
            .to_owned()
    };
    let doctor = "run 'clinfo doctor' for the cause";
    assert_eq!(last("", "--count 2"), format!("1 GPU found, 2 wanted; {doctor}"));
    assert_eq!(last("", "-d 0:0 -d 0:1"), format!("missing 0:1; {doctor}"));
    let failed = "0 of 1 GPU passed, 1 wanted; the test kernel failed on 1; 0:0 Xavier (";
    assert!(last("", "--run").starts_with(failed));
    assert!(last("fault enqueue segv", "--run").contains("; a driver crashed or hung"));
}

#[test]
fn lists_types_and_addresses_match_by_their_parts() {
    let machine = Machine::simulated("nvidia-cl30", "0x1000 u64 6\n0x102D str \"beta\"");
    require(&machine, "driver=beta").expect(0);
    require(&machine, "type=cpu").expect(0);
    require(&machine, "driver>=new").expect(2).says("not a version");
    let lacking = "no cl_none in CL_DEVICE_EXTENSIONS_WITH_VERSION";
    require(&machine, "CL_DEVICE_EXTENSIONS_WITH_VERSION=cl_none").expect(1).prints(lacking);

    machine.write(
        "old",
        "  Device Name  A\n  Device Topology (NV)  PCI-E, 01:00.0\n  Device Available  Yes\n",
    );
    machine.run("check --from old --require pci=0000:01:00.0").expect(0);
    machine.run("check --from old --require pci=0000:02:00.0").expect(1);
}

#[test]
fn a_device_that_is_not_selected_is_not_asked() {
    let machine = Machine::simulated("titanx-dual", "select 0\nfault info:0x1027 abort");
    machine.run("check -d 0:1").expect(0);
}
