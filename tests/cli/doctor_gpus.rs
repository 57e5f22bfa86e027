//! `doctor`, on made-up /sys and /dev trees, with simulated drivers under the vendors' names.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use crate::support::tree::*;
use crate::support::{Machine, Run, profile};

#[test]
fn gpus_on_the_bus_are_set_against_the_devices() {
    let machine = with_gpu(NVIDIA, &NVIDIA_NODES);
    assert_finds(&machine, "error no-driver", "nvidia-opencl-icd");
    let machine = machine.with_profile("libnvidia-opencl", &profile("nvidia-cl30"));
    (0x18..0x1f).for_each(|bus| plug(&machine, &format!("0000:{bus:x}:00.0"), NVIDIA));
    plug(&machine, "0000:02:00.0", (0x1a03, 0x2000, "ast"));
    plug(&machine, "0000:03:00.0", (0x10de, 0x2330, "vfio-pci"));
    assert_finds(
        &machine,
        "note withheld",
        "0000:1e:00.0 NVIDIA [10de:2330], kernel driver nvidia: found",
    );
    let passed_on = machine.run("doctor --json").json()["gpus"][1].take();
    assert!(passed_on["kernel_driver"] == "vfio-pci" && passed_on["found"].is_null());
    plug(&machine, "0000:05:00.0", NVIDIA);
    assert_finds(&machine, "error unexplained, note withheld", "  - 0000:05:00.0 NVIDIA");
}

#[test]
fn nvidias_causes_are_told_apart() {
    let idle = |files| with_gpu(NVIDIA, files).with_profile("libnvidia-opencl", "");
    assert_finds(&idle(&[]), "error node-absent", "modprobe nvidia");
    assert_finds(&idle(&[".dockerenv"]), "error node-absent", "--gpus all");
    let machine = idle(&["dev/nvidiactl"]);
    assert_finds(&machine, "error nvidia-uvm", "there is no /dev/nvidia-uvm");
    // Like a module that has failed, a folder gives an error that is no refusal.
    fs::create_dir(machine.path("root/dev/nvidia-uvm")).unwrap();
    assert_finds(&machine, "error nvidia-uvm", "rmmod nvidia_uvm");

    let machine = idle(&NVIDIA_NODES);
    fs::rename(machine.path("libnvidia-opencl.so"), machine.path("libnvidia-opencl.so.560.35.03"))
        .unwrap();
    symlink("libnvidia-opencl.so.560.35.03", machine.path("libnvidia-opencl.so")).unwrap();
    for (module, expected) in [
        ("x86_64 Kernel Module  550.54.15", "error nvidia-mismatch"),
        ("Open Kernel Module for x86_64  560.35.03", "error unexplained"),
    ] {
        machine.write(
            "root/proc/driver/nvidia/version",
            format!("NVRM version: NVIDIA UNIX {module}  Release Build\n"),
        );
        assert_finds(&machine, expected, "560.35.03");
    }

    let machine = with_gpu(NVIDIA, &NVIDIA_NODES)
        .with_profile("libnvidia-opencl", &hiding("930mx", "if-set=CUDA_VISIBLE_DEVICES"));
    assert_finds(
        &machine.env("CUDA_VISIBLE_DEVICES", ""),
        "error device-filter confirmed",
        "unset CUDA_VISIBLE_DEVICES",
    );
}

#[test]
fn nvidias_library_without_an_icd_file_is_found() {
    let machine = with_gpu(NVIDIA, &NVIDIA_NODES).with_profile("x", &profile("930mx"));
    fs::remove_file(machine.path("x.icd")).unwrap();
    for ending in ["", ".profile"] {
        fs::rename(
            machine.path(&format!("x.so{ending}")),
            machine.path(&format!("libnvidia-opencl.so.1{ending}")),
        )
        .unwrap();
    }
    let folder = machine.path("");
    assert_finds(
        &machine.env("LD_LIBRARY_PATH", folder),
        "error nvidia-unregistered confirmed",
        "echo libnvidia-opencl.so.1 |",
    );
}

#[test]
fn amds_causes_are_told_apart() {
    let rocm = |gpu, files, condition| {
        with_gpu(gpu, files).with_profile("libamdocl64", &hiding("amd-rocm", condition))
    };
    let pre_vega = "if-unset=ROC_ENABLE_PRE_VEGA";
    assert_finds(
        &rocm(POLARIS, &AMD_NODES, pre_vega),
        "error amd-unsupported confirmed",
        "ROC_ENABLE_PRE_VEGA=1",
    );
    assert_finds(
        &rocm(NAVI, &["dev/dri/renderD128", "run/.containerenv"], pre_vega),
        "error node-absent",
        "--device /dev/kfd",
    );
    let machine = rocm(NAVI, &AMD_NODES, pre_vega);
    assert_finds(&machine, "error unexplained", "no known cause");
    machine.write(
        "root/dev/kmsg",
        "6,1,2,-;kfd kfd: amdgpu: skipped device 1002:744c, PCI rejects atomics\n",
    );
    assert_finds(&machine, "error amd-unsupported", "PCI rejects atomics");
    let filtered =
        rocm(NAVI, &AMD_NODES, "if-set=ROCR_VISIBLE_DEVICES").env("ROCR_VISIBLE_DEVICES", "9");
    assert_finds(&filtered, "error device-filter confirmed", "ROCR_VISIBLE_DEVICES=9");
}

#[test]
fn intels_causes_are_told_apart() {
    let runtime = |gpu, release: &str, kernel: &str| {
        let silent = format!(
            "{}\nfault platform-ids if-unset=OverrideGpuAddressSpace\nfault platform-ids error:-1001\n",
            profile("intel-arc")
        );
        let machine = with_gpu(gpu, &["dev/dri/renderD128"]).with_profile("libigdrcl", &silent);
        let library = fs::read(machine.path("libigdrcl.so")).unwrap();
        machine.write("libigdrcl.so", [library, format!("\0{release}\0").into()].concat());
        machine.write("root/proc/sys/kernel/osrelease", kernel);
        machine
    };
    assert_finds(
        &runtime(SKYLAKE, "24.45.31740", "6.12.0"),
        "error intel-legacy",
        "the runtime is 24.45",
    );
    let split = runtime(SKYLAKE, "24.35.30872", "6.12.0");
    assert_finds(&split, "error intel-legacy", "legacy runtime from release 24.35");
    assert_finds(
        &runtime(SKYLAKE, "23.43.27642", "6.8.0-31"),
        "error intel-kernel confirmed",
        "OverrideGpuAddressSpace=48",
    );
    assert_finds(&runtime(TIGER_LAKE, "24.45.31740", "6.12.0"), "error unexplained", "8086:9a49");
    assert_finds(&runtime(SKYLAKE, "23.43.27642", "6.1.0"), "error unexplained", "8086:1912");
}

#[test]
fn sandboxes_and_wsl_are_recognised() {
    assert_finds(
        &with_gpu(TIGER_LAKE, &["dev/dri/renderD128", ".flatpak-info"]),
        "error sandbox",
        "Flatpak",
    );
    assert_finds(
        &with_gpu(NVIDIA, &NVIDIA_NODES).env("SNAP", "/snap/x/1"),
        "error sandbox",
        "snap connect",
    );
    let machine = with_gpu((0x1414, 0x8e, "dxgkrnl"), &["dev/dxg"]);
    machine.write("root/proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n");
    assert_finds(&machine, "error wsl", "the GPU vendor's runtime");
    add(&machine, &["usr/lib/wsl/drivers/iigd_dch.inf_amd64_0a1b/x"]);
    assert_finds(&machine, "error wsl", "apt install intel-opencl-icd");
    assert!(!machine.run("doctor").stdout.contains("NVIDIA"));
    add(&machine, &["usr/lib/wsl/lib/libcuda.so.1"]);
    assert_finds(&machine, "error wsl", "CUDA back end");

    let terminal = with_gpu(NVIDIA, &NVIDIA_NODES).env("SNAP", "/snap/code/7");
    terminal.write("root/snap/code/7/meta/snap.yaml", "name: code\nconfinement: classic\n");
    assert_finds(&terminal, "error no-driver", "nvidia-opencl-icd");
}

#[test]
fn a_node_that_this_user_may_not_open_gets_the_remedy_that_fits() {
    let machine = with_gpu(TIGER_LAKE, &["dev/dri/renderD128"]).with_profile("libigdrcl", "");
    // Its owner is refused too, and nobody is in no group.
    machine.chmod("root/dev/dri/renderD128", 0o060);
    let node = fs::metadata(machine.path("root/dev/dri/renderD128")).unwrap();
    let assert_remedy = |command: &str| {
        assert_eq!(
            machine.run_unprivileged("doctor --json").prints(command).findings(),
            ["error node-denied"]
        );
    };
    machine.write("root/etc/group", format!("render:x:{}:\n", node.gid()));
    if node.uid() != 0 {
        return assert_remedy("chmod u+rw");
    }
    assert_remedy("sudo usermod -aG render");
    machine.write("root/etc/group", format!("root:x:{}:\n", node.gid()));
    assert_remedy("sudo chgrp video");
    machine.write("root/etc/passwd", "nobody:x:65534:65534::/:/bin/sh\n");
    machine.write("root/etc/group", format!("render:x:{}:other,nobody\n", node.gid()));
    assert_remedy("newgrp render");
    machine.write("root/.dockerenv", "");
    assert_remedy(&format!("--group-add {}", node.gid()));
}

#[test]
fn no_group_or_chmod_is_offered_for_a_node_whose_mode_allows_it() {
    let machine = with_gpu(TIGER_LAKE, &["dev/dri/renderD128"]).with_profile("libigdrcl", "");
    let machine = with_cgroup(machine, "renderD128");
    for mode in [0o666, 0o777, 0o677] {
        machine.chmod("root/dev/dri/renderD128", mode);
        let run = machine.run_unprivileged("doctor --json").prints("a cgroup");
        assert_eq!(run.findings(), ["error node-denied"]);
        assert_eq!(run.json()["findings"][0]["commands"].to_string(), "[]");
    }
}

#[test]
fn polaris_is_offered_the_variable_only_before_rocm_6() {
    let polaris = |build, condition| {
        let rocm = hiding("amd-rocm", condition).replace("3600.0", build);
        with_gpu(POLARIS, &AMD_NODES).with_profile("libamdocl64", &rocm)
    };
    let switched = "if-unset=ROC_ENABLE_PRE_VEGA";
    assert_cured(&polaris("3590.0", switched), "error amd-unsupported confirmed");
    // The variable is not advised where it fails, and not tried where it is known to be gone.
    for machine in [polaris("3590.0", "if-unset=NONE"), polaris("3602.0", switched)] {
        assert_finds(&machine, "error amd-unsupported", "rusticl").omits("PRE_VEGA");
    }
}

#[test]
fn battlemage_gets_its_own_kernel_driver_and_needs_a_large_bar() {
    let arc = |driver, faults| {
        with_gpu((0x8086, 0xe20b, driver), &["dev/dri/renderD128"])
            .with_profile("libigdrcl", faults)
    };
    assert_finds(&arc("", ""), "error node-absent", "modprobe xe");
    let machine = arc("xe", "");
    assert_finds(&machine, "error unexplained", "dmesg | grep -iE xe");
    machine.run("doctor").prints("ruled out: other drivers").prints("clinfo doctor --markdown");
    let resource = "0x1000 0x1fff 0x0\n0x0 0x0 0x0\n0xc0000000 0xcfffffff 0x14220c\n";
    machine.write("root/sys/bus/pci/devices/0000:17:00.0/resource", resource);
    assert_finds(&machine, "error intel-small-bar", "sees 256MiB");
    let warning = "fault load print=WARNING;+Resizable+BAR+not+detected";
    assert_finds(&arc("xe", warning), "error intel-small-bar", "Turn on Resizable BAR");
    assert_finds(&arc("i915", warning), "error unexplained", "i915");
}

#[test]
fn a_container_without_compute_is_told_of_the_variable() {
    let machine = with_gpu(NVIDIA, &["dev/nvidiactl", "dev/nvidia0", ".dockerenv"]);
    let machine = machine.env("NVIDIA_DRIVER_CAPABILITIES", "graphics,utility");
    assert_finds(&machine, "error no-driver", "=graphics,utility,compute");
    machine.write("nvidia.icd", "libnvidia-opencl.so.1");
    assert_finds(&machine, "error library-missing", "=graphics,utility,compute");
    assert!(!machine.run("doctor").stdout.contains("mv -n"));
    fs::remove_dir_all(machine.path("root/dev")).unwrap();
    assert_finds(&machine, "error node-absent", "--gpus all");
}

#[test]
fn a_gpu_vendors_driver_without_such_a_gpu_is_just_that() {
    let machine = Machine::empty().with_profile("libnvidia-opencl", "");
    assert_finds(&machine, "error no-hardware", "pocl-opencl-icd");

    let machine = Machine::simulated("cl11-fission", "").with_profile("x", "");
    fs::remove_file(machine.path("x.icd")).unwrap();
    fs::rename(machine.path("x.so"), machine.path("libnvidia-opencl.so.1")).unwrap();
    machine.write("libnvidia-opencl.so.1.profile", "");
    // A folder is a node that does not open.
    machine.write("root/dev/nvidiactl/x", "");
    let folder = machine.path("");
    assert_finds(&machine.env("LD_LIBRARY_PATH", folder), "note nvidia-unregistered", "No problem");
}

#[test]
fn a_boards_gpu_is_given_its_name_in_mesa() {
    for (driver, name) in [
        ("panfrost", "panfrost"),
        ("panthor", "panfrost"),
        ("v3d", "v3d"),
        ("msm_dpu", "freedreno"),
    ] {
        let rusticl = hiding("arm-mali", &format!("if-lacks=RUSTICL_ENABLE={name}"));
        let machine = board(driver).with_profile("libRusticlOpenCL", &rusticl);
        for (value, remedy) in [("", name.to_owned()), ("llvmpipe", format!("{name},llvmpipe"))] {
            let run = Run::of(machine.command("doctor --json").env("RUSTICL_ENABLE", value));
            assert_eq!(run.findings(), ["error rusticl-off confirmed"]);
            run.prints(&format!("RUSTICL_ENABLE={remedy}\"")).prints("not found: fb000000.gpu");
        }
        assert_finds(&machine.env("RUSTICL_ENABLE", name), "note rusticl-on", ": found");
    }
    assert_finds(&board("panfrost"), "error no-driver", "mesa-opencl-icd");
    assert_finds(&board("lima"), "note no-driver", "no maintained");
    assert_finds(&board("rockchip-drm"), "", "No problem");
}

#[test]
fn boards_with_their_makers_drivers_are_seen() {
    let machine = Machine::public().with_profile("cpu", &profile("cl11-fission"));
    add(&machine, &["dev/mali0"]);
    assert_finds(&machine, "error no-driver", "libmali");
    let machine = machine.with_profile("libmali", "platform");
    assert_finds(&machine, "error unexplained", "does not list this GPU");
    machine.write("other.icd", "libgone.so");
    assert_finds(&machine, "error library-missing", "libgone.so");
    fs::remove_file(machine.path("other.icd")).unwrap();
    machine.chmod("root/dev/mali0", 0o060);
    assert_eq!(
        machine.run_unprivileged("doctor --json").prints("/dev/mali0 (").findings(),
        ["error node-denied"]
    );

    for (file, text) in [("etc/nv_tegra_release", "# R35"), ("sys/devices/soc0/family", "Tegra\n")]
    {
        let jetson = Machine::simulated("cl11-fission", "");
        jetson.write(&format!("root/{file}"), text);
        assert_finds(&jetson, "error tegra", "CUDA back end");
        assert_finds(&jetson.with_profile("pocl", &profile("xavier")), "", "nvgpu: found");
    }
}

#[test]
fn a_library_that_a_started_driver_lacks_is_named() {
    let rocm = |faults| with_gpu(NAVI, &AMD_NODES).with_profile("libamdocl64", faults);
    let said = "fault load print=dlerror;+libtinfo.so.5;+cannot+open+shared+object+file\nplatform";
    assert_finds(&rocm(said), "error library-needed", "cannot open libtinfo.so.5.");
    let silent = "fault load open=libamd_comgr.so.9\nfault load open=libva.so.99\nplatform";
    assert_finds(&rocm(silent), "error library-needed", "cannot open libamd_comgr.so.9.");

    let faults = "fault build open=libnvidia-nvvm.so.4\nfault build error:-11";
    let machine = Machine::simulated("930mx", faults);
    assert_finds(&machine, "error cannot-build", "cannot open libnvidia-nvvm.so.4.");
    assert!(!machine.run("doctor").stdout.contains("unregister"));
}

#[test]
fn a_closed_node_of_no_known_gpu_is_a_warning_beside_a_device() {
    let machine = Machine::public().with_profile("cpu", &profile("cl11-fission"));
    add(&machine, &["dev/dri/renderD129", "sys/bus/pci/devices/.keep"]);
    machine.chmod("root/dev/dri/renderD129", 0o060);
    assert_eq!(machine.run_unprivileged("doctor --json").findings(), ["warning node-denied"]);
}
