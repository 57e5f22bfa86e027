//! The rules on made-up facts. No process starts, and no file is read.

use super::{Finding, judge, unexplained};
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Distribution, Environment, Gpu, Node};
use crate::doctor::knowledge::chips::Release;
use crate::doctor::knowledge::vendors::Vendor;
use crate::doctor::trials::{Bare, Case, Inquiry, Outcome, Phase, Symptom};
use crate::probe::{Entry, Library, LoaderInfo};
use crate::snapshot::{Cause, Failure, Icd, Step};

const DEBIAN_12: &str = "ID=debian\nVERSION_ID=12";
const NAVI: (u64, u64, &str) = (0x1002, 0x744c, "amdgpu");
const SKYLAKE: (u64, u64, &str) = (0x8086, 0x1912, "i915");
const TIGER_LAKE: (u64, u64, &str) = (0x8086, 0x9a49, "i915");
const LUNAR_LAKE: (u64, u64, &str) = (0x8086, 0x64a0, "xe");

/// One GPU whose nodes open, and no driver.
fn machine(os_release: &str, (vendor_id, device_id, driver): (u64, u64, &str)) -> Facts {
    let mut loader = LoaderInfo::default();
    loader.is_selective = true;
    let mut facts = Facts::new(Ok(loader), Environment::default());
    facts.system.has_bus = true;
    facts.system.distribution = Distribution::parse(os_release);
    facts.system.gpus.push(Gpu {
        address: "0000:03:00.0".into(),
        vendor_id,
        device_id,
        vendor: Vendor::of_id(vendor_id),
        kernel_driver: Some(driver.into()),
        node: Some("/dev/dri/renderD128".into()),
        ..Gpu::default()
    });
    for path in ["/dev/dri/renderD128", "/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm"] {
        facts.system.nodes.push(Node { path: path.into(), ..Node::default() });
    }
    facts
}

/// Registers a driver that starts, and lists nothing.
fn register<'a>(facts: &'a mut Facts, library: &str) -> &'a mut Driver {
    let icd = Icd { file: Some("/etc/OpenCL/vendors/a.icd".into()), contents: library.into() };
    facts.registrations.entries.push(Entry::Registered(icd.clone()));
    let case = Case { outcome: Outcome { loads: true, ..Outcome::default() }, ..Case::default() };
    facts.drivers.push(Driver::new(icd, Library::Driver(library.into()), Some(case)));
    facts.drivers.last_mut().unwrap()
}

#[track_caller]
fn only_error(mut facts: Facts) -> Finding {
    facts.decide_shares();
    let mut findings = judge(&facts);
    findings.extend(unexplained(&facts, &findings));
    findings.retain(Finding::is_error);
    assert_eq!(findings.len(), 1, "{:?}", findings.iter().map(|f| f.id).collect::<Vec<_>>());
    findings.remove(0)
}

#[test]
fn a_gpu_without_a_driver_gets_this_systems_command_or_none() {
    for (os_release, gpu, command, words) in [
        (DEBIAN_12, TIGER_LAKE, "apt install intel-opencl-icd", ""),
        (DEBIAN_12, SKYLAKE, "apt install intel-opencl-icd", ""),
        (DEBIAN_12, LUNAR_LAKE, "apt install mesa-opencl-icd", "Intel's own releases"),
        ("ID=debian\nVERSION_ID=13", TIGER_LAKE, "apt install mesa-opencl-icd", "own releases"),
        ("ID=ubuntu\nVERSION_ID=24.04", SKYLAKE, "apt install intel-opencl-icd", ""),
        ("ID=ubuntu\nVERSION_ID=26.04", SKYLAKE, "apt install intel-opencl-icd-legacy", ""),
        ("ID=ubuntu\nVERSION_ID=26.04", (0x10de, 0x2330, "nvidia"), "", "NVIDIA's OpenCL driver"),
        ("ID=fedora", NAVI, "dnf install mesa-libOpenCL", "ROCm"),
        ("ID=rocky\nID_LIKE=\"rhel centos fedora\"", TIGER_LAKE, "", "compute-runtime"),
        ("ID=opensuse-leap\nID_LIKE=suse", TIGER_LAKE, "zypper install intel-opencl", ""),
        ("ID=manjaro\nID_LIKE=arch", NAVI, "pacman -S opencl-mesa", ""),
        ("ID=nixos", NAVI, "", "mesa.opencl to hardware.graphics.extraPackages"),
        ("ID=gentoo", NAVI, "", "rusticl"),
        ("", NAVI, "", "rusticl"),
    ] {
        let finding = only_error(machine(os_release, gpu));
        assert_eq!(finding.id, "no-driver");
        assert_eq!(finding.commands.concat().replace("sudo ", ""), command, "{os_release}");
        assert!(finding.remedy.contains(words), "{}", finding.remedy);
    }
}

#[test]
fn rusticl_that_an_override_hides_is_not_to_be_installed() {
    let mut facts = machine(DEBIAN_12, NAVI);
    facts.system.has_rusticl = true;
    facts.registrations.variable = Some("OCL_ICD_VENDORS");
    register(&mut facts, "libigdrcl.so");
    assert_eq!(only_error(facts).commands, ["unset OCL_ICD_VENDORS"]);
}

#[test]
fn an_instinct_gets_rocm_and_never_mesa() {
    for (version, commands) in [("26.04", "sudo apt install rocm-opencl-icd"), ("24.04", "")] {
        let mut facts =
            machine(&format!("ID=ubuntu\nVERSION_ID={version}"), (0x1002, 0x74a1, "amdgpu"));
        facts.system.gpus[0].is_accelerator = true;
        let finding = only_error(facts);
        assert_eq!(finding.commands.concat(), commands);
        assert!(finding.remedy.starts_with("Install ROCm's") && !finding.remedy.contains("Mesa"));
    }
}

#[test]
fn intels_runtime_must_be_as_new_as_the_chip() {
    for (gpu, release, id) in [
        ((0x8086, 0x4c8a, "i915"), Release(20, 35), "intel-too-old"),
        (LUNAR_LAKE, Release(23, 43), "intel-too-old"),
        ((0x8086, 0x7d67, "i915"), Release(22, 14), "intel-too-old"),
        ((0x8086, 0x7d55, "i915"), Release(23, 35), "unexplained"),
        (LUNAR_LAKE, Release(25, 18), "unexplained"),
        (SKYLAKE, Release(24, 35), "intel-legacy"),
        (SKYLAKE, Release(23, 43), "unexplained"),
    ] {
        let mut facts = machine(DEBIAN_12, gpu);
        register(&mut facts, "libigdrcl.so").intel_release = Some(release);
        let finding = only_error(facts);
        assert_eq!(finding.id, id, "{release}");
        assert!(finding.evidence.contains(&format!("the runtime is {release}")));
        assert!(!finding.commands.concat().contains("apt"));
    }
}

#[test]
fn a_small_bar_under_i915_counts_only_for_a_recent_runtime() {
    for (release, id) in [(Release(25, 18), "intel-small-bar"), (Release(23, 43), "unexplained")] {
        let mut facts = machine(DEBIAN_12, (0x8086, 0x56a0, "i915"));
        facts.system.gpus[0].window = Some(256 << 20);
        register(&mut facts, "libigdrcl.so").intel_release = Some(release);
        assert_eq!(only_error(facts).id, id);
    }
}

#[test]
fn rocm_never_served_the_radeon_driver() {
    let mut facts = machine(DEBIAN_12, (0x1002, 0x6818, "radeon"));
    facts.system.nodes.retain(|node| node.path != "/dev/kfd");
    register(&mut facts, "libamdocl64.so");
    let finding = only_error(facts);
    assert_eq!(finding.id, "amd-unsupported");
    assert_eq!(finding.commands, ["sudo apt install mesa-opencl-icd"]);
}

#[test]
fn only_a_host_is_told_to_reboot() {
    for (is_container, commands) in [(false, "sudo reboot"), (true, "")] {
        let mut facts = machine(DEBIAN_12, (0x10de, 0x2330, "nvidia"));
        facts.system.nvidia_module = Some("550.54.15".into());
        facts.system.confinement.is_container = is_container;
        register(&mut facts, "libnvidia-opencl.so.560.35.03");
        let finding = only_error(facts);
        assert_eq!((finding.id, &*finding.commands.concat()), ("nvidia-mismatch", commands));
    }
}

fn bare(fails_alike: bool) -> Inquiry {
    let bare = Bare { needed: Vec::new(), kept: Vec::new(), fails_alike };
    Inquiry { bare: Some(bare), ..Inquiry::default() }
}

#[test]
fn a_driver_is_blamed_only_if_it_fails_bare_and_lacks_nothing() {
    for (inquiry, output, is_blamed) in [
        (bare(true), "", true),
        (bare(true), "Permission denied", false),
        (bare(true), "libx.so.1: cannot open shared object file", false),
        (bare(false), "", false),
        (bare(true), "write: No space left on device", false),
        (Inquiry::default(), "", false),
    ] {
        let failure = Failure::new(Step::COUNT_PLATFORMS, Cause::Crashed("SIGSEGV".into()));
        let symptom = Some(Symptom { phase: Phase::Start, failure, evidence: Vec::new() });
        let outcome = Outcome { symptom, output: vec![output.into()], ..Outcome::default() };
        let mut facts = machine(DEBIAN_12, NAVI);
        register(&mut facts, "libamdocl64.so").case = Some(Case { outcome, inquiry });
        assert_eq!(only_error(facts).commands.concat().contains("mv -n"), is_blamed, "{output}");
    }
}

#[test]
fn nothing_is_ruled_out_that_was_not_tried() {
    for (inquiry, is_ruled_out) in [(Inquiry::default(), false), (bare(false), true)] {
        let mut facts = machine(DEBIAN_12, NAVI);
        register(&mut facts, "libamdocl64.so").case.as_mut().unwrap().inquiry = inquiry;
        assert_eq!(only_error(facts).evidence.concat().contains("ruled out"), is_ruled_out);
    }
}
