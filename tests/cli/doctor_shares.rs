//! `doctor` where a process is meant to have only some of the machine's GPUs.

use std::fs;

use crate::support::tree::*;
use crate::support::{Machine, profile};

/// Eight NVIDIA cards from bus 0x17 on, with these files. The driver lists `count` from `first`.
fn server(first: usize, count: usize, files: &[&str]) -> Machine {
    let machine = with_gpu(NVIDIA, &[&NVIDIA_NODES, files].concat());
    for minor in 0..8 {
        let address = format!("0000:{:x}:00.0", 0x17 + minor);
        if minor > 0 {
            plug(&machine, &address, NVIDIA);
        }
        let information = format!("GPU UUID: \t GPU-aaaa{minor}\nDevice Minor: \t {minor}\n");
        machine.write(&format!("root/proc/driver/nvidia/gpus/{address}/information"), information);
    }
    let listed = nvidia_cards(count);
    let listed = format!("{listed}\n0x410F u32 0 {}+i 0 0", 0x17 + first);
    machine.with_profile("libnvidia-opencl", if count == 0 { "" } else { &listed })
}

const ALL_NODES: [&str; 8] = [
    "dev/nvidia0",
    "dev/nvidia1",
    "dev/nvidia2",
    "dev/nvidia3",
    "dev/nvidia4",
    "dev/nvidia5",
    "dev/nvidia6",
    "dev/nvidia7",
];

/// The addresses in the first finding's evidence.
fn named(machine: &Machine) -> Vec<String> {
    let evidence = machine.run("doctor --json").json()["findings"][0]["evidence"].to_string();
    let addresses = regex::Regex::new("0000:(..):00.0").unwrap();
    addresses.captures_iter(&evidence).map(|found| found[1].into()).collect()
}

#[test]
fn any_container_may_be_given_one_gpu_of_eight() {
    let with = |mark: &str| server(3, 1, &["dev/nvidia3", mark]);
    let unmarked = with("none");
    unmarked.write("root/proc/self/mounts", "overlay / overlay rw 0 0\ntmpfs /dev tmpfs rw 0 0\n");
    let containers = [".dockerenv", ".singularity.d/env", "run/systemd/container"].map(with);
    let by_variable =
        ["KUBERNETES_SERVICE_HOST", "APPTAINER_CONTAINER"].map(|name| with("none").env(name, "x"));
    for machine in containers.into_iter().chain(by_variable).chain([unmarked]) {
        assert_finds(&machine, "note withheld", "7 GPUs withheld: not passed");
        fs::remove_dir_all(machine.path("root/proc/driver")).unwrap();
        assert_finds(
            &machine,
            "note withheld",
            "1a:00.0 NVIDIA [10de:2330], kernel driver nvidia: found",
        );
    }
    assert_finds(&with("none"), "error unexplained", "  - 0000:17:00.0");
}

#[test]
fn a_gpu_that_was_passed_in_must_be_there() {
    for (count, absent) in [(1, &["1c"][..]), (0, &["1a", "1c"])] {
        let machine = server(3, count, &["dev/nvidia3", "dev/nvidia5", ".dockerenv"]);
        assert_finds(&machine, "error unexplained, note withheld", "6 GPUs withheld");
        assert_eq!(named(&machine), absent);
    }
}

#[test]
fn render_nodes_show_the_share_of_amd_and_intel_cards() {
    for (gpu, library, name) in
        [(NAVI, "libamdocl64", "amd-rocm"), ((0x8086, 0x56a0, "i915"), "libigdrcl", "intel-arc")]
    {
        let machine = with_gpu(gpu, &["dev/kfd", "run/systemd/container"]);
        plug(&machine, "0000:18:00.0", gpu);
        plug(&machine, "0000:19:00.0", TIGER_LAKE);
        let idle = machine.with_profile(library, "");
        assert_finds(&idle, "error node-absent", "docker run --device /dev/dri");
        add(&idle, &["dev/dri/renderD129"]);
        let machine = idle.with_profile(library, &one_card(name));
        assert_finds(&machine, "note withheld", "2 GPUs withheld");
    }
}

#[test]
fn a_filter_that_leaves_a_gpu_is_a_note_and_what_it_grants_must_be_there() {
    let job = |count, value| {
        server(2, count, &ALL_NODES).env("SLURM_JOB_ID", "7").env("CUDA_VISIBLE_DEVICES", value)
    };
    for value in ["2,3", "GPU-aaaa2,GPU-aaaa3", "2,3,9"] {
        assert_finds(
            &job(2, value),
            "note device-filter",
            "CUDA_VISIBLE_DEVICES leaves out 6 GPUs",
        );
        assert_eq!(
            job(2, value).run("doctor --json").json()["findings"][0]["commands"].to_string(),
            "[]"
        );
        assert_finds(&job(1, value), "error unexplained, note device-filter", "leaves out 6");
        assert_eq!(named(&job(1, value)), ["1a"]);
    }
    assert_finds(&job(1, "MIG-1,MIG-2"), "note device-filter", "leaves out 7");
    let without_gpu = job(0, "NoDevFiles");
    assert_finds(&without_gpu, "error device-filter", "Ask the scheduler");
    assert!(!without_gpu.run("doctor").stdout.contains("unset"));
}

#[test]
fn a_cgroup_gives_a_job_its_share() {
    let machine =
        server(2, 1, &ALL_NODES).env("SLURM_JOB_ID", "7").env("CUDA_VISIBLE_DEVICES", "0");
    for node in ALL_NODES.iter().filter(|node| !node.ends_with('2')) {
        machine.chmod(&format!("root/{node}"), 0o000);
    }
    assert_eq!(
        machine.run_unprivileged("doctor --json").prints("7 GPUs").findings(),
        ["note withheld"]
    );

    // A service's cgroup has no variable to show for it.
    assert_finds(&with_cgroup(server(0, 7, &ALL_NODES), "nvidia7"), "note withheld", "cgroup");
    let machine = server(0, 7, &ALL_NODES);
    machine.chmod("root/dev/nvidia7", 0o060);
    assert_eq!(
        machine.run_unprivileged("doctor --json").prints("0000:1e:00.0").findings(),
        ["error node-denied"]
    );
}

#[test]
fn intels_mask_is_a_filter() {
    let arcs = |profile: &str, mask| {
        let machine =
            with_gpu((0x8086, 0x56a0, "i915"), &["dev/dri/renderD128", "dev/dri/renderD129"]);
        plug(&machine, "0000:18:00.0", (0x8086, 0x56a0, "i915"));
        machine.with_profile("libigdrcl", profile).env("ZE_AFFINITY_MASK", mask)
    };
    assert_finds(&arcs(&profile("intel-arc"), "1"), "note device-filter", "ZE_AFFINITY_MASK=1");
    let hidden = hiding("intel-arc", "if-set=ZE_AFFINITY_MASK");
    assert_finds(&arcs(&hidden, "5"), "error device-filter confirmed", "unset ZE_AFFINITY_MASK");
}

#[test]
fn a_gpu_that_nobody_expects_to_work_is_no_problem() {
    for (gpu, findings) in [
        ((0x10de, 0x2330, "pci-stub"), "note withheld"),
        ((0x10de, 0x2342, "nvgrace_gpu_vfio_pci"), "note withheld"),
        ((0x1002, 0x744c, "pciback"), "note withheld"),
        ((0x8086, 0x0412, "i915"), "note no-driver"),
        ((0x1002, 0x515e, "radeon"), ""),
    ] {
        assert_finds(&with_gpu(gpu, &["dev/dri/renderD128"]), findings, "No problem found");
    }
}

#[test]
fn only_an_integrated_gpu_may_do_without_a_driver_and_only_beside_a_discrete_one() {
    let beside = |gpu, unified: u8| {
        let machine = with_gpu(gpu, &["dev/dri/renderD128"]);
        machine.with_profile("works", &format!("{}\n0x1035 u32 {unified}", profile("930mx")))
    };
    for integrated in [TIGER_LAKE, (0x1002, 0x164e, "amdgpu")] {
        assert_finds(&beside(integrated, 0), "note no-driver", "a discrete one works");
        assert_finds(&beside(integrated, 1), "error no-driver", "apt install");
    }
    for unified in [0, 1] {
        assert_finds(&beside(NAVI, unified), "error no-driver", "apt install");
    }
}

#[test]
fn one_card_under_two_platforms_is_a_note() {
    let mesa = profile("amd-rocm").replace("AMD Accelerated Parallel Processing", "Other");
    let machine = Machine::simulated("amd-rocm", "").with_profile("mesa", &mesa);
    assert_finds(&machine, "note same-card", "of Other");
}
