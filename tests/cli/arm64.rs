//! The ARM64 binary under qemu. `.ci/other-systems` runs these.

use crate::differential::compare;
use crate::golden::assert_golden;
use crate::support::compatible::assert_identical;
use crate::support::{Machine, Run, profile, profile_names};

fn simulated(name: &str, more: &str) -> Machine {
    Machine::arm64().with_profile("gpu", &format!("{}\n{more}\n", profile(name)))
}

fn pocl() -> Machine {
    let machine = Machine::arm64().env("CLINFO_TIMEOUT", "600").env("POCL_MEMORY_LIMIT", "1");
    machine.write("pocl.icd", "libpocl.so.2");
    machine
}

#[test]
#[ignore = "needs .ci/arm64"]
fn profiles() {
    for name in profile_names() {
        assert_golden(&simulated(&name, ""), &name, &[]);
    }
}

#[test]
#[ignore = "needs .ci/arm64"]
fn a_crash_or_hang_costs_one_cell() {
    for (fault, cell) in [("segv", "<crashed: "), ("abort", "<crashed: "), ("hang", "<timed out: ")]
    {
        let run = simulated("xavier", &format!("fault info:0x1002 {fault}")).run("--timeout 4");
        let run = run.expect(3).says("device 0:0 'Xavier'");
        assert!(run.values("Max compute units")[0].starts_with(cell), "{run:?}");
        assert_eq!(run.values("Global memory size"), ["33477574656 (31.18GiB)"]);
    }
}

#[test]
#[ignore = "needs .ci/arm64"]
fn the_commands_work_on_a_board() {
    let machine = simulated("arm-mali", "");
    machine.run("check --type gpu --run").expect(0).prints("test kernel verified");
    machine.run("devices").expect(0).prints("Mali");
    assert_eq!(machine.run("doctor --json").findings(), [""; 0]);
    machine.run("snapshot -o saved.json").expect(0);
    machine.run("diff saved.json").expect(0);
    // A snapshot means the same on the other processor.
    let mut on_x86 = Machine::empty().command("--from");
    let on_x86 = Run::of(on_x86.current_dir(machine.path("")).arg("saved.json"));
    assert_eq!(on_x86.expect(0).stdout, machine.stdout(""));
}

#[test]
#[ignore = "needs .ci/arm64"]
fn pocl_gives_c_clinfos_report() {
    let machine = pocl();
    assert!(machine.stdout("--prop CL_DEVICE_VERSION").contains("aarch64"));
    compare(&machine, "", assert_identical);
}

#[test]
#[ignore = "needs .ci/arm64"]
fn slow_pocl_runs_the_test_kernel() {
    pocl().run("check --run --require fp64").expect(0).prints("verified in uint, float, double");
}

#[test]
#[ignore = "needs .ci/arm64"]
fn slow_pocl_verifies_peak() {
    let run = pocl().run("peak --compute-sp --compute-dp --compute-integer --kernel-latency");
    let run = run.expect(0).prints("Double-precision").prints("Kernel launch latency");
    assert!(!run.stdout.contains('<'), "{run:?}");
    // pocl itself warns that it finds no clock frequency under qemu.
    assert!(run.complaints().iter().all(|line| line.starts_with("pocl warning")), "{run:?}");
}
