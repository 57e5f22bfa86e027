//! A requirement means what was typed, or is refused.

use crate::support::{Machine, Run};

fn status(machine: &Machine, requirement: &str) -> Option<i32> {
    Run::of(machine.command("check -d 0:0 --require").arg(requirement)).status
}

fn machine() -> Machine {
    let il = "0x1061 name_version \"SPIR-V\" 1.2.0\n0x105B str \"SPIR-V_1.2\"";
    Machine::simulated("nvidia-cl30", &format!("{il}\n0x1010 u64 4294959104"))
}

#[test]
fn other_spellings_of_the_value_meet_equal_and_fail_unequal() {
    let machine = machine();
    for (field, value) in [
        ("driver", "v550.0.0"),
        ("driver", "V550"),
        ("CL_DEVICE_VERSION", "OpenCL 3.0"),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES", "1024x1024x64"),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES", "1024, 1024, 64"),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES", "0x40"),
        ("CL_DEVICE_ILS_WITH_VERSION", "SPIR-V:1.2"),
        ("CL_DEVICE_ILS_WITH_VERSION", "spir-v:0x402000"),
        ("CL_DEVICE_OPENCL_C_ALL_VERSIONS", "OpenCL C:3"),
        ("memory", "79.25GiB"),
        ("max-alloc", "4GiB"),
        ("name", "Simulated  NVIDIA 80GB"),
    ] {
        let statuses = ["=", "!="].map(|op| status(&machine, &format!("{field}{op}{value}")));
        assert_eq!(statuses, [Some(0), Some(1)], "{field} {value}");
    }
    for unmet in [
        "CL_DEVICE_MAX_WORK_ITEM_SIZES=64x1024x1024",
        "CL_DEVICE_ILS_WITH_VERSION=SPIR-V:1.3",
        "max-alloc=4G",
        "max-alloc>=4GiB",
    ] {
        assert_eq!(status(&machine, unmet), Some(1), "{unmet}");
    }
}

#[test]
fn what_cannot_be_the_value_is_refused_with_the_right_spelling() {
    let machine = machine();
    for (requirement, advice) in [
        ("driver!=550.*", ">=550 and < for a range, or ~550."),
        ("driver~550.*", ">=550"),
        ("driver!='550.x'", ">=550"),
        ("driver!=R550", ">=550"),
        ("driver!=550+", ">=550"),
        ("driver!=535,550", "not one version"),
        ("opencl!=*", ">="),
        ("name!~llvmpipe|pocl", "| does not mean or"),
        ("name!=*NVIDIA*", "~ means contains"),
        ("CL_DEVICE_MAX_WORK_ITEM_SIZES!=1024x1024", "1024x1024x64"),
        ("CL_DEVICE_ILS_WITH_VERSION!=SPIR-V_1.2", "SPIR-V:1.2"),
        ("CL_DEVICE_ILS_WITH_VERSION!=SPIR-V 1.2", "SPIR-V:1.2"),
        ("CL_DEVICE_IL_VERSION!=SPIR-V", "SPIR-V_1.2"),
        ("CL_DEVICE_BUILT_IN_KERNELS!=a;b", "on its own"),
    ] {
        Run::of(machine.command("check --require").arg(requirement)).expect(2).says(advice);
    }
}

#[test]
fn a_masked_uuid_is_unknown() {
    let machine = machine();
    machine.stdout("snapshot --anonymize -o saved");
    let other = "uuid!=00000000-0000-0000-0000-000000000001";
    machine.run(&format!("check --from saved --require {other}")).expect(1).prints("unknown");
}
