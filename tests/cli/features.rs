//! `check --test-features`, and the features that `--run` tests.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::features_spoiled::is_spoiled;
use crate::support::{Driver, Machine, Run};

/// By name, each row of the first device.
fn rows(run: &Run) -> BTreeMap<String, Value> {
    let json = run.json();
    let all = json["devices"][0]["features"].as_array().unwrap();
    let rows: BTreeMap<_, _> =
        all.iter().map(|row| (row["name"].as_str().unwrap().into(), row.clone())).collect();
    assert_eq!(rows.len(), all.len(), "a name repeats");
    rows
}

fn with_result<'a>(rows: &'a BTreeMap<String, Value>, result: &str) -> Vec<&'a str> {
    rows.iter().filter(|(_, row)| row["result"] == result).map(|(name, _)| name.as_str()).collect()
}

/// Tests all the claims, and gives the rows with each function that has failed.
#[track_caller]
fn test_all(machine: &Machine, status: i32) -> (BTreeMap<String, Value>, Vec<String>) {
    let rows = rows(&machine.run("check --test-features --json").expect(status));
    let lists = machine.run("devices extensions,CL_DEVICE_OPENCL_C_FEATURES --json").json();
    for claim in lists[0].as_object().unwrap().values().filter_map(Value::as_array).flatten() {
        assert!(rows.contains_key(claim.as_str().unwrap().split(':').next().unwrap()), "{claim}");
    }
    for name in with_result(&rows, "works") {
        assert!(is_spoiled(name), "no test spoils {name}");
    }
    let failures = rows.values().flat_map(|row| row["failures"].as_array().unwrap());
    let mut functions: Vec<String> =
        failures.map(|own| own["function"].as_str().unwrap().into()).collect();
    functions.sort();
    functions.dedup();
    (rows, functions)
}

#[test]
#[ignore = "the findings are those of Debian 12's pocl; .ci/run runs it"]
fn pocl_3_keeps_its_claims() {
    let (rows, _) = test_all(&Machine::real(Driver::Pocl), 0);
    assert_eq!(with_result(&rows, "untested"), ["cl_khr_spir", "opencl-c-1.0"]);
    assert!(!rows.contains_key("opencl-c-2.0") && rows["opencl-c-3.0"]["result"] == "works");
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run --all runs it"]
fn slow_pocl_7_lacks_most_of_the_ballot() {
    let (rows, _) = test_all(&Machine::real(Driver::Pocl7), 1);
    assert_eq!(with_result(&rows, "unbuildable"), ["cl_khr_subgroup_ballot"]);
    assert_eq!(
        with_result(&rows, "works").len() + with_result(&rows, "untested").len(),
        rows.len() - 1
    );
    let detail = rows["cl_khr_subgroup_ballot"]["detail"].as_str().unwrap();
    assert!(
        detail.starts_with("sub_group_ballot_bit_count(uint): Error(s) while linking: Cannot find")
    );
}

/// Each of these has been seen in a kernel of one line too.
#[test]
#[ignore = "needs conda-forge's drivers; .ci/run --all runs it"]
fn slow_intels_runtime_has_a_few_faulty_functions() {
    let (rows, functions) = test_all(&Machine::real(Driver::Intel), 3);
    let faulty = [
        "distance(half)",
        "length(half)",
        "mad_sat(int)",
        "normalize(half)",
        "sub_group_non_uniform_scan_exclusive_logical_xor(int)",
        "sub_group_non_uniform_scan_inclusive_logical_xor(int)",
        "work_group_broadcast(half)",
    ];
    assert_eq!(functions, faulty);
    let mut untested = with_result(&rows, "untested");
    untested.retain(|name| name.starts_with("cl_khr_"));
    assert_eq!(untested, ["cl_khr_command_buffer_mutable_dispatch"]);
}

#[test]
#[ignore = "the findings are those of Debian 12's Mesa; .ci/run runs it"]
fn rusticl_confuses_an_images_order_with_its_type() {
    let (_, functions) = test_all(&Machine::real(Driver::Rusticl), 1);
    assert_eq!(functions, ["get_image_channel_data_type(less CLK_FLOAT)"]);
}

#[test]
#[ignore = "the findings are those of Debian 12's simulator; .ci/run runs it"]
fn the_simulator_sees_no_bad_access_or_race_in_the_cases() {
    let machine = Machine::real(Driver::Oclgrind).with_checkers().env("OCLGRIND_LOG", "log");
    let (_, functions) = test_all(&machine, 1);
    assert_eq!(functions, ["mad_sat(long)"]);
    assert_eq!(fs::read_to_string(machine.path("log")).unwrap(), "");
}

#[test]
#[ignore = "the findings are those of Debian 12's Mesa; .ci/run runs it"]
fn run_no_longer_believes_clover() {
    let machine = Machine::real(Driver::Clover);
    let run = machine.run("check --run --require fp16").expect(3);
    run.prints("verified in uint, float; cl_khr_fp16 unbuildable: exp(half): ").prints("_Z3expDh");
    let run = machine.run("check --run --require image-formats=RGBA/FLOAT").expect(3);
    run.prints("IMAGE_FORMATS_2D_READ=RGBA/FLOAT crashed: read_imagef(2D, RGBA/FLOAT): SIGABRT");
}

#[test]
fn a_device_that_computes_nothing_has_only_its_queries() {
    let machine = Machine::simulated("nvidia-cl30", "").computing_nothing();
    let rows = rows(&machine.run("check -d 0:0 --test-features --json").expect(1));
    assert_eq!(
        with_result(&rows, "works"),
        ["cl_khr_device_uuid", "cl_khr_icd", "cl_khr_pci_bus_info"]
    );
    assert_eq!(with_result(&rows, "wrong"), ["kernels"]);
    assert_eq!(rows["cl_khr_fp64"]["detail"], "the simplest kernel fails");
    assert_eq!(rows["cl_khr_gl_sharing"]["detail"], "it needs a graphics API");
}

#[test]
fn a_device_that_cannot_be_tested_does_not_pass() {
    for (statement, flags, status, words) in [
        ("fault build segv", "", 3, "addition(uint): SIGSEGV in build program"),
        ("fault enqueue hang", "--timeout 2", 3, "kernels: timed out on 0:0"),
        ("fault enqueue hang", "--deadline 2", 3, "untested, since the deadline passed"),
        ("fault enqueue error:-5", "", 1, "CL_OUT_OF_RESOURCES (-5) in run kernel"),
        ("fault build error:-11", "", 1, "addition(uint): simulated \\x1b[1mbuild log"),
        ("0x1028 u32 0", "", 1, "untested, since the device has no compiler"),
        ("0x1030 error -5", "", 1, "CL_DEVICE_EXTENSIONS: failed on 0:0"),
    ] {
        let run =
            Machine::simulated("xavier", statement).run(&format!("check --test-features {flags}"));
        assert!(!run.expect(status).prints(words).stdout.contains(": ok"));
    }
}

#[test]
fn run_tests_what_is_required_and_names_what_it_cannot() {
    let machine =
        Machine::real(Driver::Pocl).spoiled("").env("SPOIL_CLAIMS", "cl_khr_gl_event cl_nv_odd");
    for (flags, ending) in [
        ("--require CL_DEVICE_SVM_CAPABILITIES=coarse_grain_buffer", "; verified svm"),
        ("--require opencl-c>=1.2 --require images=yes|no", "; verified opencl-c-1.2, images"),
        (
            "--require opencl-c>1.2 --require opencl-c=1.1|2.0|3.0",
            "; verified opencl-c-3.0, opencl-c-1.1",
        ),
        ("--require extensions~byte_addr", "; verified cl_khr_byte_addressable_store"),
        (
            "--require image-formats=BGRA/UNORM_INT8",
            "; verified IMAGE_FORMATS_2D_READ=BGRA/UNORM_INT8",
        ),
        (
            "--extension cl_khr_gl_event|cl_khr_absent",
            "; cl_khr_gl_event untested: it needs a graphics API",
        ),
        ("--require cl_nv_odd", "; cl_nv_odd untested: clinfo has no test for it"),
        ("--require cl_khr_absent=no --require extensions!~absent", ""),
    ] {
        let run = machine.run(&format!("check --run {flags}")).expect(0);
        run.prints(&format!(": ok; test kernel verified in uint, float{ending}\n"));
    }
}

#[test]
fn run_notices_a_broken_maths_library() {
    let machine = Machine::real(Driver::Pocl).spoiled("#undef exp\n#define exp(x) (x)");
    machine.run("check --run").expect(1).prints("1024 of 1024 exp values differ");
}

/// The features that the next tests require, of which only the first is spoiled.
const THREE: &str = "--run --require work-items --require async-copies --require sub-buffers";

#[test]
fn a_crash_or_a_hang_costs_no_other_row() {
    for (statement, flags, result, cause) in [
        ("_Pragma(\"clang __debug crash\")", "", "crashed", "in build program"),
        ("*(volatile global int *)(size_t)(memory[i] & 8) = 1;", "", "crashed", "SIGSEGV in run"),
        (
            "while (*(volatile global int *)(memory + i) == i) {}",
            "--timeout 10",
            "timed out",
            "in run",
        ),
    ] {
        let spoil = format!("#define get_work_dim() ({{ {statement} 1; }})");
        let machine = Machine::real(Driver::Pocl).spoiled(&spoil);
        let run = machine.run(&format!("check {THREE} --json {flags}")).expect(3);
        let rows = rows(&run);
        assert_eq!(with_result(&rows, "works"), ["async-copies", "sub-buffers"]);
        assert_eq!(with_result(&rows, result), ["work-items"]);
        let detail = rows["work-items"]["detail"].as_str().unwrap();
        assert!(detail.starts_with("get_work_dim(uint): ") && detail.contains(cause), "{detail}");
        assert_eq!(run.json()["faults"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_failure_gives_a_small_kernel_and_a_junit_case() {
    let machine = Machine::real(Driver::Pocl).spoiled("#define get_work_dim absent");
    let run = machine
        .run(&format!("check {THREE} --save-kernels new/folder --junit j.xml --json"))
        .expect(1);
    let run = run
        .says("wrote 1 kernel into new/folder")
        .says("work-items unbuildable: get_work_dim(uint): ");
    assert_eq!(run.json()["devices"][0]["run"]["passed"], json!(false));

    let file = "new/folder/0-0-work-items-get_work_dim-uint.cl";
    let kernel = fs::read_to_string(machine.path(file)).unwrap();
    assert!(kernel.lines().count() < 35 && !kernel.contains("get_num_groups"), "{kernel}");
    machine.run(&format!("check --build {file}")).expect(1).prints("absent");

    let xml = fs::read_to_string(machine.path("j.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let verdict = |name: &str| {
        let mut cases = document.descendants();
        let case = cases.find(|node| node.attribute("name").is_some_and(|own| own.ends_with(name)));
        case.unwrap().first_element_child().unwrap().tag_name().name()
    };
    assert_eq!([": async-copies", ": work-items"].map(verdict), ["system-out", "failure"]);
    machine.env("SPOIL_SOURCE", "").run(&format!("check --build {file}")).expect(0);
}

#[test]
fn several_devices_stand_side_by_side_after_the_failures() {
    let machine = Machine::simulated("titanx-dual", "select 1\nfault build segv");
    let text = machine.run("check --test-features").expect(3).stdout;
    let expected = [
        "\nkernels: wrong on 0:0\n  addition(uint): 128 of 128 work items wrote nothing\n",
        "\nkernels: crashed on 0:1\n",
        "\nfeature  0:0    0:1\nkernels  wrong  crashed\n",
        "\nworks on all:\n  cl_khr_icd\n",
        "\nuntested, since the simplest kernel fails:\n  work-items math ",
    ];
    let places = expected.map(|part| text.find(part).unwrap_or_else(|| panic!("{part}\n{text}")));
    assert!(places.is_sorted());
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn an_addition_that_is_not_atomic_loses_some() {
    let spoil = "#define atomic_add(cell, n) ({ int old = *(cell); *(cell) = old + (n); old; })";
    let machine = Machine::real(Driver::Intel).spoiled(spoil);
    // On a busy machine the work groups do not always overlap.
    let mut runs = (0..20).map(|_| machine.run("check --run --require atomics"));
    let run = runs.find(|run| run.status != Some(0)).expect("a run that notices");
    run.expect(1).prints("atomics wrong: atomic_add(global int): expected ");
}
