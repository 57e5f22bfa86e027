//! What makes it fast, shown without a clock: calls that are not made, and calls that overlap.

use crate::support::Machine;

#[test]
fn only_what_is_printed_is_asked() {
    let traps = "fault context abort\nfault info:0x101F abort";
    let machine = Machine::simulated("titanx-dual", traps);
    for flags in [
        "-l",
        "-l --json",
        "--prop CL_DEVICE_NAME",
        "--json --prop name -A",
        "devices name,pci",
        "check --type gpu --require fp64",
    ] {
        machine.run(flags).expect(0).prints("TITAN X");
    }
    let other_device = Machine::simulated("titanx-dual", &format!("select 0\n{traps}"));
    other_device.run("-d 0:1").expect(0).prints("Global memory size");
}

#[test]
fn a_field_that_needs_a_kernel_gets_one() {
    let machine = Machine::simulated("xavier", "");
    let field = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";
    assert_eq!(machine.stdout(&format!("devices {field} --no-header")), "32\n");
}

#[test]
fn contexts_and_builds_of_all_devices_overlap() {
    // Neither call returns until eight workers have begun it.
    for place in ["context", "build"] {
        let machine = Machine::simulated("nvidia-cl30", &format!("fault {place} meet-processes:8"));
        assert_eq!(machine.run("--json").expect(0).stderr.matches("timed out").count(), 0);
    }
}

#[test]
fn hundreds_of_devices_are_all_reported() {
    let profile = crate::support::profile("nvidia-cl30").replace("repeat 8", "repeat 200");
    let run = Machine::empty().with_profile("gpu", &profile).run("--raw").expect(0);
    assert_eq!(run.values("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"), ["32"; 200]);
    assert_eq!(run.values("CL_DEVICE_NAME").len(), 200);
}

#[test]
fn no_device_ever_has_two_contexts() {
    let faults = "select all\nfault context exclusive\nfault context sleep:30\n0x1010 u64 1048576";
    for name in ["titanx-dual", "cl20-svm"] {
        let machine = Machine::simulated(name, faults);
        // Registered twice, the driver's devices are in two platforms.
        machine.write("again.icd", machine.path("gpu.so").to_str().unwrap());
        let commands = ["", "--null-platform --offline -a", "snapshot", "check --run", "doctor"];
        for command in commands.into_iter().chain(["peak --compute-sp --kernel-latency"]) {
            assert!(matches!(machine.run(command).status, Some(0 | 1)));
            assert_eq!(machine.left_pid("shared"), None, "{name}: {command}");
        }
        assert!(machine.path("gpu.so.profile.0.0").exists());
    }
}
