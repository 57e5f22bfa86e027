//! `doctor` on machines from public reports, rebuilt with made-up trees and simulated drivers.

use std::fs;

use crate::support::tree::*;
use crate::support::{Machine, profile};

const RYZEN: (u32, u32, &str) = (0x1002, 0x164e, "amdgpu");
const MI300: (u32, u32, &str) = (0x1002, 0x74a1, "amdgpu");

/// It has a GPU of this vendor with one name in `RUSTICL_ENABLE`, and the processor with `llvmpipe`.
fn with_rusticl(machine: Machine, vendor: u32, name: &str) -> Machine {
    let gpu = hiding("arm-mali", &format!("if-lacks=RUSTICL_ENABLE={name}"));
    let cpu = hiding("cl11-fission", "if-lacks=RUSTICL_ENABLE=llvmpipe");
    let both = format!("{gpu}\nselect all\n0x1001 u32 {vendor}\n{cpu}");
    machine.with_profile("libRusticlOpenCL", &both).env("RUSTICL_ENABLE", "")
}

#[test]
fn rusticl_is_switched_on_for_the_gpu_and_not_for_the_processor() {
    for (gpu, has_rocm, name) in [
        (RYZEN, true, "radeonsi"),
        (POLARIS, true, "radeonsi"),
        ((0x10de, 0x1c82, "nouveau"), false, "zink"),
        ((0x10de, 0x1c82, "nouveau"), false, "nouveau"),
        ((0x1002, 0x6758, "radeon"), false, "r600"),
    ] {
        let mut machine = with_gpu(gpu, &AMD_NODES);
        if has_rocm {
            machine = machine.with_profile("libamdocl64", "platform");
        }
        let run = assert_cured(&with_rusticl(machine, gpu.0, name), "error rusticl-off confirmed");
        assert_eq!(run.omits("install").commands(), [format!("export RUSTICL_ENABLE={name}")]);
    }
    let too_old = with_rusticl(with_gpu(POLARIS, &AMD_NODES), 0x1002, "nothing");
    assert_finds(&too_old, "error unexplained", "the want of radeonsi in RUSTICL_ENABLE")
        .omits("export")
        .omits("llvmpipe");
}

#[test]
fn a_switch_whose_device_does_not_compute_is_not_advised() {
    let machine = with_rusticl(with_gpu(POLARIS, &AMD_NODES), 0x1002, "radeonsi");
    fs::remove_file(machine.path("cpu.icd")).unwrap();
    assert_finds(&machine.computing_nothing(), "error unexplained", "not list").omits("export");
}

fn rocm(gpu: (u32, u32, &str), faults: &str) -> Machine {
    let card = one_card("amd-rocm");
    with_gpu(gpu, &AMD_NODES).with_profile("libamdocl64", &format!("{card}\n{faults}"))
}

#[test]
fn an_override_is_named_where_it_harms_and_only_shown_where_it_helps() {
    const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";
    let aborts = format!("fault enqueue if-set={OVERRIDE}\nfault enqueue abort");
    let run =
        assert_cured(&rocm(NAVI, &aborts).env(OVERRIDE, "9.0.0"), "error environment confirmed");
    assert_eq!(run.commands(), [format!("unset {OVERRIDE}")]);

    let needed = format!("fault device-ids if-unset={OVERRIDE}\nfault device-ids error:-1");
    assert_finds(&rocm(NAVI, &needed).env(OVERRIDE, "10.3.0"), "", "GFX_VERSION=10.3.0");
    let both = rocm(NAVI, &format!("{needed}\n{aborts}")).env(OVERRIDE, "9.0.0");
    assert_finds(&both, "error driver-crash", "only with HSA_OVERRIDE").omits("mv -n");
}

#[test]
fn a_driver_that_lacks_a_file_or_a_permission_is_kept() {
    for (faults, id, text) in [
        (
            "fault load open=libigdgmm.so.99\nfault load abort",
            "driver-crash",
            "open libigdgmm.so.99",
        ),
        (
            "fault load print=Failed+to+map+/dev/mem\nfault load abort",
            "driver-crash",
            "only for root",
        ),
        (
            "fault build print='opencl-c.h'+file+not+found\nfault build error:-11",
            "cannot-build",
            "a file is missing",
        ),
        ("fault context error:999", "nvidia-uvm", "rmmod nvidia_uvm"),
    ] {
        assert_finds(&Machine::simulated("930mx", faults), &format!("error {id}"), text)
            .omits("mv -n");
    }
    // A preload that is not there is no lack of the driver's.
    let machine = Machine::simulated("930mx", "fault build segv").env("LD_PRELOAD", "/none.so");
    assert_finds(&machine, "error driver-crash", "mv -n");
}

#[test]
fn rocm_that_crashes_on_polaris_may_go() {
    assert_finds(&rocm(POLARIS, "fault load segv"), "error driver-crash", "dropped Polaris")
        .prints("mesa-opencl-icd")
        .prints("mv -n");
}

#[test]
fn a_rusticl_that_does_not_load_is_the_only_finding() {
    let machine = with_gpu(NAVI, &AMD_NODES);
    machine.compile("libLLVM.so", "int llvm;", "");
    let mesa = machine.compile("libRusticlOpenCL.so", "", "-Wl,--no-as-needed -L. -lLLVM");
    machine.write("rusticl.icd", mesa.to_str().unwrap());
    assert_finds(&machine, "error library-unloadable", "libLLVM.so: cannot open");
}

#[test]
fn remedies_fit_the_system() {
    let machine = with_gpu(NAVI, &AMD_NODES);
    machine.write("root/etc/os-release", "ID=fedora\nVERSION_ID=42\n");
    assert_finds(&machine, "error no-driver", "dnf install mesa-libOpenCL").omits("apt");

    let phone = Machine::public().with_profile("cpu", &profile("cl11-fission"));
    fs::remove_file(phone.path("root/etc/os-release")).unwrap();
    add(&phone, &["dev/kgsl-3d0"]);
    assert_finds(&phone, "error no-driver", "Qualcomm's driver").omits("libmali");
    add(&phone, &["data/data/com.termux/x", "vendor/lib64/libOpenCL.so"]);
    assert_finds(&phone, "error no-driver", "LD_LIBRARY_PATH=/vendor/lib64")
        .prints("\n    pkg install opencl-vendor-driver");
}

#[test]
fn built_in_gpus_need_the_driver_that_fits_their_kernels() {
    let machine = board("pvrsrvkm");
    assert_finds(&machine, "error no-driver", "PowerVR");
    let machine = machine.with_profile("libPVROCL", "");
    machine.chmod("root/dev/dri/renderD128", 0o060);
    let run = machine.run_unprivileged("doctor --json").prints("renderD128 (");
    assert_eq!(run.findings(), ["error node-denied"]);
    assert_finds(&board("pvrsrvkm").with_profile("libPVROCL", &profile("arm-mali")), "", ": found");

    let machine = board("panthor").with_profile("libmali", "");
    assert_finds(&machine, "error no-driver", "only with Arm's own kernel").omits("Nothing needs");
}

#[test]
fn a_kernel_driver_that_is_loaded_is_not_to_be_loaded() {
    let machine =
        with_gpu((0x8086, 0x56a0, ""), &["sys/module/i915/x"]).with_profile("libigdrcl", "");
    assert_finds(&machine, "error node-absent", "i915 is loaded").omits("modprobe");
    machine.write(
        "root/dev/kmsg",
        "6,1,2,-;i915 0000:17:00.0: use i915.force_probe=56a0 module parameter\n",
    );
    assert_finds(&machine, "error node-absent", "boot with i915.force_probe=56a0")
        .omits("modprobe");
}

#[test]
fn the_driver_that_gke_mounts_is_found_with_or_without_an_icd_file() {
    for (icd, id) in [(true, "library-missing"), (false, "nvidia-unregistered")] {
        let machine = with_gpu(NVIDIA, &["dev/nvidiactl", "dev/nvidia-uvm", "dev/nvidia0"]);
        let machine =
            machine.with_profile("x", &profile("930mx")).env("KUBERNETES_SERVICE_HOST", "x");
        fs::remove_file(machine.path("x.icd")).unwrap();
        let library = "root/usr/local/nvidia/lib64/libnvidia-opencl.so.1";
        for ending in ["", ".profile"] {
            let bytes = fs::read(machine.path(&format!("x.so{ending}"))).unwrap();
            machine.write(&format!("{library}{ending}"), bytes);
        }
        if icd {
            machine.write("nvidia.icd", "libnvidia-opencl.so.1");
        }
        assert_cured(&machine, &format!("error {id} confirmed"))
            .prints("nvidia/lib64")
            .omits("docker");
    }
}

#[test]
fn without_a_bus_each_node_is_a_gpu() {
    let sandbox = |count| {
        let machine = Machine::empty().with_profile("libnvidia-opencl", &nvidia_cards(count));
        fs::remove_dir_all(machine.path("root/sys")).unwrap();
        add(&machine, &["dev/nvidiactl", "dev/nvidia-uvm", "dev/nvidia4", "dev/nvidia6"]);
        machine
    };
    assert_finds(&sandbox(2), "", "nvidia6 NVIDIA, kernel driver nvidia: found");
    assert_finds(&sandbox(1), "error unexplained", "not found");
    assert_finds(
        &sandbox(1).env("CUDA_VISIBLE_DEVICES", "0"),
        "note device-filter",
        "leaves out 1",
    );
}

/// AMD cards from bus 0x17 on. The driver has a device at each of these buses and functions.
fn amd_server(cards: u32, devices: &[(u32, u32)], faults: &str) -> Machine {
    let mut listed = profile("amd-rocm").replace("repeat 2", &format!("repeat {}", devices.len()));
    listed = listed.replace("select 1", "select 0");
    for (index, (bus, function)) in devices.iter().enumerate() {
        let topology = format!("01{}{bus:02x}00{function:02x}", "00".repeat(20));
        listed += &format!("\nselect {index}\n0x4037 bytes {topology}");
    }
    let machine =
        with_gpu(MI300, &AMD_NODES).with_profile("libamdocl64", &format!("{listed}\n{faults}"));
    for card in 1..cards {
        plug(&machine, &format!("0000:{:x}:00.0", 0x17 + card), MI300);
        add(&machine, &[&format!("dev/dri/renderD{}", 128 + card)]);
    }
    machine
}

#[test]
fn partitions_do_not_stand_in_for_a_lost_card() {
    let partitions = [(0x17, 0), (0x17, 1), (0x17, 2), (0x17, 3)];
    assert_finds(&amd_server(1, &partitions, ""), "", "No problem");
    assert_finds(&amd_server(2, &partitions, ""), "error unexplained", "  - 0000:18:00.0");
    let filtered = amd_server(2, &partitions, "").env("ROCR_VISIBLE_DEVICES", "0,1,2,3");
    assert_finds(&filtered, "note device-filter", "leaves out 1");
}

#[test]
fn of_two_filters_the_inner_one_goes() {
    let hidden = "fault device-ids if-set=GPU_DEVICE_ORDINAL\nfault device-ids error:-1";
    let job = amd_server(4, &[(0x19, 0), (0x1a, 0)], hidden)
        .env("SLURM_JOB_ID", "7")
        .env("ROCR_VISIBLE_DEVICES", "2,3")
        .env("GPU_DEVICE_ORDINAL", "2,3");
    let run = assert_cured(&job, "error device-filter confirmed, note device-filter");
    assert_eq!(run.omits("scheduler").commands(), ["unset GPU_DEVICE_ORDINAL"]);

    let stopped = "select 1\nfault listed if-has=ROCR_VISIBLE_DEVICES=9\nfault listed error:-1";
    let machine =
        amd_server(4, &[(0x17, 0), (0x18, 0)], stopped).env("ROCR_VISIBLE_DEVICES", "0,9,1");
    let run = assert_cured(&machine, "error device-filter confirmed, note device-filter");
    assert_eq!(run.commands(), ["export ROCR_VISIBLE_DEVICES=0,1"]);
}

#[test]
fn a_mig_instance_is_all_that_an_older_driver_gives() {
    let machine =
        with_gpu(NVIDIA, &["dev/nvidiactl", "dev/nvidia-uvm", "dev/nvidia0", "dev/nvidia1"])
            .with_profile("libnvidia-opencl", &nvidia_cards(1));
    plug(&machine, "0000:18:00.0", NVIDIA);
    let proc =
        |name: &str, text: &str| machine.write(&format!("root/proc/driver/nvidia/{name}"), text);
    proc("gpus/0000:17:00.0/information", "Device Minor: 0\n");
    proc("gpus/0000:18:00.0/information", "Device Minor: 1\n");
    proc("version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Release\n");
    proc("capabilities/gpu0/mig/config", "");
    assert_finds(&machine, "error unexplained", "  - 0000:18:00.0");
    proc("capabilities/gpu0/mig/gi1/access", "");
    assert_finds(&machine, "note withheld", "MIG");
    proc("version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.86.10  Release\n");
    assert_finds(&machine, "error unexplained", "  - 0000:18:00.0");
}

#[test]
fn nvswitches_need_the_fabric_manager() {
    let idle = || with_gpu(NVIDIA, &NVIDIA_NODES).with_profile("libnvidia-opencl", "");
    let with_bridge = |device: u32| {
        let machine = idle();
        plug(&machine, "0000:07:00.0", (0x10de, device, ""));
        machine.write("root/sys/bus/pci/devices/0000:07:00.0/class", "0x068000\n");
        machine
    };
    assert_finds(&with_bridge(0x22a3), "error nvidia-fabric", "nvidia-fabricmanager");
    let nforce = with_bridge(0x03ef);
    add(&nforce, &["dev/nvidia-nvswitchctl"]);
    assert_finds(&nforce, "error unexplained", "no known cause");
    for (file, text) in [
        ("proc/driver/nvidia-nvswitch/devices/0000:07:00.0/information", ""),
        ("sys/class/infiniband/mlx5_4/device/vpd", "SMDL=SW_MNG"),
    ] {
        let machine = idle();
        machine.write(&format!("root/{file}"), text);
        assert_finds(&machine, "error nvidia-fabric", "very version of the driver");
    }
}
