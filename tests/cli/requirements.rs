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
        ("driver!=550.*", "write 550 for all that start so, >=550 for a bound"),
        ("driver~550.*", ">=550"),
        ("driver!='550.x'", ">=550"),
        ("driver!=R550", ">=550"),
        ("driver!=535-550", "not one version"),
        ("driver!=550+", ">=550"),
        ("driver!=535,550", "not one version"),
        ("opencl!=*", ">="),
        ("name!~llvmpipe,softpipe", "write llvmpipe|softpipe for either"),
        ("vendor!=Intel, AMD", "write Intel|AMD for either"),
        ("extensions~fp64,fp16", "write fp64|fp16 for either"),
        ("name!~^llvm", "looks like a pattern"),
        ("name!~llvm.+", "looks like a pattern"),
        ("name!~llvmpipe|", "no value"),
        ("driver>=535|550", "takes one value"),
        ("CL_DEVICE_SINGLE_FP_CONFIG=CL_FP_DENORM | CL_FP_FMA", "means and"),
        ("memory>=80", "add a unit, as in 80GB"),
        ("CL_DEVICE_MAX_MEM_ALLOC_SIZE>0.5", "add a unit"),
        ("local-memory>=48", "48KiB"),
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

#[track_caller]
fn assert_meets(machine: &Machine, met: &[&str], unmet: &[&str]) {
    for (requirements, expected) in [(met, 0), (unmet, 1)] {
        for requirement in requirements {
            assert_eq!(status(machine, requirement), Some(expected), "{requirement}");
        }
    }
}

#[test]
fn a_bar_means_either_and_quotes_mean_the_very_text() {
    let names = "0x102B str \"llvmpipe (LLVM 15.0.6, 256 bits)\"\n0x102C str \"Advanced Micro Devices, Inc.\"";
    assert_meets(
        &Machine::simulated("nvidia-cl30", names),
        &[
            "name~softpipe|llvmpipe",
            "name!~softpipe | pocl",
            "name!~'softpipe|llvmpipe'",
            "name~'x,y'|\"15.0.6, 256\"",
            "name=llvmpipe (LLVM 15.0.6, 256 bits)",
            "vendor~Advanced Micro Devices, Inc.",
            "driver=535|550",
            "compute-units=80|108",
            "type=cpu|gpu",
            "extensions=cl_amd_fp64|cl_khr_fp64",
            "CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>=64",
            "local-memory>=32768",
        ],
        &["name!~softpipe|llvmpipe", "name~softpipe|pocl", "driver!=535|550", "name~'^llvm'"],
    );
}

#[test]
fn a_version_is_compared_as_far_as_it_is_written() {
    let driver = |version| Machine::simulated("xavier", &format!("0x102D str \"{version}\""));
    assert_meets(
        &driver("550.54.15"),
        &["driver=550", "driver=550.54", "driver<=550", "driver>=550.54", "driver!=550.5"],
        &["driver!=550.54", "driver>550", "driver<550", "driver=550.0", "driver=55"],
    );
    let adreno = driver("OpenCL 3.0 QUALCOMM build: 0800.56.1 Compiler E031.47.18.42");
    assert_meets(&adreno, &["driver=800.56", "driver>700"], &["driver<700", "driver=3"]);
    adreno.run("check --require driver<700").prints("driver 800.56.1 >= 700");
}

#[test]
fn opencl_c_2_needs_that_version_or_all_of_its_features() {
    let features = "atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device \
        atomic_scope_all_devices device_enqueue generic_address_space \
        program_scope_global_variables work_group_collective_functions";
    let with = |names: &str| {
        let items = names.split_whitespace().map(|name| format!(" \"__opencl_c_{name}\" 3.0.0"));
        Machine::simulated(
            "nvidia-cl30",
            &format!("0x106F name_version{}", items.collect::<String>()),
        )
    };
    let lacking = with(features);
    assert_meets(&lacking, &["opencl-c>=1.2", "opencl-c>=3.0"], &["opencl-c>=2", "opencl-c>2.0"]);
    lacking
        .run("check --require opencl-c>=2.0")
        .prints("not include 2.0: it lacks __opencl_c_pipes\n");
    assert_meets(&with(&format!("{features} pipes")), &["opencl-c>=2.0"], &[]);
    assert_meets(&with(&format!("{features} pipes images")), &[], &["opencl-c>=2.0"]);
    let listed = "0x1066 name_version \"OpenCL C\" 2.0.0 \"OpenCL C\" 3.0.0";
    assert_meets(&Machine::simulated("nvidia-cl30", listed), &["opencl-c>=2.0"], &[]);
    assert_meets(&Machine::simulated("cl20-svm", ""), &["opencl-c>=2.0"], &[]);
}
