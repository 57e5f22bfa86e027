//! Real GPU drivers without their hardware. They answer queries and compile, but compute nothing.

use crate::support::compatible::assert_compatible;
use crate::support::{Driver, FORMATS, Machine, gpu_files, replace};

const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";

fn intel(chip: &str) -> Machine {
    let (machine, libraries) = (Machine::empty(), gpu_files("intel").join(LIBRARIES));
    machine.write("intel.icd", libraries.join("intel-opencl/libigdrcl.so").to_str().unwrap());
    // With 1, commands go to a file in the machine's folder. Other values open a network socket.
    let machine = machine.env("SetCommandStreamReceiver", "1").env("NEOReadDebugKeys", "1");
    machine.env("LD_LIBRARY_PATH", libraries).env("ProductFamilyOverride", chip)
}

/// One of Mesa's libraries stands in for the kernel's driver.
fn with_shim(machine: Machine, kernel_driver: &str) -> Machine {
    let shim = format!("mesa/{LIBRARIES}/lib{kernel_driver}_noop_drm_shim.so");
    machine.env("LD_PRELOAD", gpu_files(&shim))
}

fn rx_580(machine: Machine) -> Machine {
    with_shim(machine, "amdgpu").env("AMDGPU_GPU_ID", "polaris10").env("LP_CL", "0")
}

/// `run_status` is that of `check --run`.
#[track_caller]
fn exercise(machine: Machine, name: &str, run_status: i32) {
    // Where the LUID is marked invalid, it holds whatever was in the driver's memory.
    let masked =
        |report: String| replace(&report, r"(?i)(LUID\w*\W+)[0-9a-f]{4}-[0-9a-f]{12}", "$1");
    let live = FORMATS.map(|format| machine.run(format).expect(0).prints(name).stdout);
    machine.stdout("snapshot -o saved");
    for (format, live) in FORMATS.into_iter().zip(live.map(masked)) {
        assert_compatible(&masked(machine.oracle(format)), &live);
        assert_eq!(masked(machine.stdout(&format!("{format} --from saved"))), live);
    }
    machine.run("diff saved").expect(0);
    machine.run("check --type gpu").expect(0).prints(name);
    let limit = if run_status == 3 { "--timeout 15" } else { "" };
    machine.run(&format!("check --run {limit}")).expect(run_status).prints("test kernel failed");
    if run_status == 1 {
        let verdict = machine.run("check -d 0:0 --test-features --json").expect(1).json();
        for row in verdict["devices"][0]["features"].as_array().unwrap() {
            let needs_no_kernel = ["icd", "uuid", "bus_info", "versioning"]
                .iter()
                .any(|ending| row["name"].as_str().unwrap().ends_with(ending));
            assert!(row["result"] != "works" || needs_no_kernel, "{row}");
        }
    }
    let mut findings = machine.run(&format!("doctor --json {limit}")).findings();
    findings.retain(|finding| finding != "note rusticl-on");
    assert_eq!(
        findings,
        [if run_status == 3 { "error driver-hang" } else { "error cannot-compute" }]
    );
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run --all runs it"]
fn slow_intel_skylake() {
    exercise(intel("skl"), "Intel(R)", 1);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run --all runs it"]
fn slow_three_intel_tiger_lakes() {
    let machine = intel("tgllp").env("CreateMultipleRootDevices", "3");
    machine.run("check --type gpu --count 3").expect(0);
    exercise(machine, "Intel(R)", 1);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn intel_arc() {
    exercise(intel("dg2").env("HardwareInfoOverride", "8x4x16"), "Intel(R)", 1);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run --all runs it"]
fn slow_intel_ponte_vecchio_hangs_in_a_write() {
    exercise(intel("pvc").env("HardwareInfoOverride", "8x4x16"), "Intel(R)", 3);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn clover_22_on_an_rx_580() {
    exercise(rx_580(Machine::real(Driver::Clover)), "polaris10", 1);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run --all runs it"]
fn slow_clover_25_on_an_rx_580() {
    let (machine, libraries) = (Machine::empty(), gpu_files("mesa").join(LIBRARIES));
    machine.write("mesa.icd", libraries.join("libMesaOpenCL.so.1").to_str().unwrap());
    let machine = machine.env("GALLIUM_PIPE_SEARCH_DIR", libraries.join("gallium-pipe"));
    exercise(rx_580(machine.env("LD_LIBRARY_PATH", libraries)), "polaris10", 1);
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn rusticl_on_a_pascal_card() {
    let machine = with_shim(Machine::real(Driver::Rusticl), "nouveau");
    exercise(machine.env("RUSTICL_ENABLE", "nouveau").env("NOUVEAU_CHIPSET", "134"), "NV134", 1);
}
