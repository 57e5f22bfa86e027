//! The measurements of `clinfo peak` that are made only when asked for.

use serde_json::Value;

use crate::support::{Driver, Machine};

const FLAGS: &str = "--local-memory-bandwidth --image-memory-bandwidth --mixed-precision-compute \
    --integer-compute-char --integer-compute-short --int8-dot-product-compute";

const EXTENSIONS: &str = "0x1030 str \"cl_khr_fp16 cl_khr_fp64 cl_khr_integer_dot_product\"";

fn rows(machine: &Machine, flags: &str, status: i32) -> Vec<Value> {
    let run = machine.run(&format!("peak --json {flags}")).expect(status);
    if status == 0 {
        assert_eq!(run.complaints(), [""; 0]);
    }
    run.json()["devices"][0]["results"].as_array().unwrap().clone()
}

fn count(rows: &[Value], status: &str) -> usize {
    rows.iter().filter(|row| row["status"] == status).count()
}

#[test]
fn each_reaches_what_the_model_can_do_and_only_all_tests_has_them_all() {
    let machine = Machine::modelled(1, EXTENSIONS);
    let all = rows(&machine, "--all-tests", 0);
    assert_eq!((rows(&machine, "", 0).len(), all.len()), (41, 66));
    for row in &all[41..] {
        let test = row["test"].as_str().unwrap();
        assert!(FLAGS.contains(&format!("--{test}")));
        let (least, peak) = match test {
            "local-memory-bandwidth" => (0.8, 256.0),
            "image-memory-bandwidth" => (0.8, 1.0),
            "int8-dot-product-compute" => (0.95, 512.0),
            _ => (0.9, 128.0),
        };
        assert!((least..=1.0).contains(&(row["value"].as_f64().unwrap() / peak)), "{row}");
    }
}

#[test]
fn a_card_that_computes_nothing_or_wrongly_gets_no_rate() {
    for flaw in ["idle-from=0", "wrong-from=0"] {
        let rows = rows(&Machine::modelled(1, &format!("{EXTENSIONS}\nmodel {flaw}")), FLAGS, 1);
        assert_eq!(count(&rows, "failed"), 25, "{flaw}");
    }
}

#[test]
fn what_a_device_lacks_is_skipped() {
    let machine = Machine::modelled(1, "0x1030 str \"\"\n0x1016 u32 0\n0x1022 u32 0");
    let run = machine.run(&format!("peak {FLAGS}")).expect(0).prints("char16 : ");
    for lack in ["local memory", "image", "mixed precision", "integer dot product"] {
        assert!(run.stdout.contains(&format!("No {lack} support! Skipped")), "{}", run.stdout);
    }
}

#[test]
fn a_compiler_that_skips_iterations_is_caught() {
    let machine = Machine::real(Driver::Pocl).env("POCL_EXTRA_BUILD_FLAGS", "-Dfor(...)=if(0)");
    let rows = rows(&machine, "--integer-compute-char", 1);
    assert_eq!(count(&rows, "failed"), 5);
}

/// It is no CPU, so it gets the kernels that GPUs get.
#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn oclgrind_finds_no_fault_in_them() {
    let machine = Machine::real(Driver::Oclgrind).env("OCLGRIND_GLOBAL_MEM_SIZE", "4000000");
    let rows = rows(&machine.env("OCLGRIND_MAX_WGSIZE", "16").with_checkers(), FLAGS, 0);
    assert_eq!((count(&rows, "ok"), count(&rows, "unsupported")), (15, 10));
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn intels_runtime_has_them_all() {
    let machine =
        Machine::real(Driver::Intel).env("CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE", "128MB");
    assert_eq!(count(&rows(&machine, FLAGS, 0), "ok"), 25);
}
