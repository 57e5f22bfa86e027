//! Each vendor's reasons for a missing GPU.

use super::drivers::output_tail;
use super::registration::register;
use crate::doctor::driver::Driver;
use crate::doctor::experiments::platforms;
use crate::doctor::facts::Facts;
use crate::doctor::finding::Finding;
use crate::doctor::gpu::{Gpu, TEGRA};
use crate::doctor::vendor::{NVIDIA_LIBRARY, Vendor, is_before_vega, is_legacy_intel};
use crate::text::{binary_size, quoted};

/// From this year and week, only Intel's legacy packages serve Gen8 to Gen11.
const INTEL_SPLIT: (u32, u32) = (24, 35);
/// Reports of trouble with Linux 6.8 name releases up to early 2024.
const INTEL_KERNEL_FIX: (u32, u32) = (24, 14);
/// What a card shows of its memory without Resizable BAR.
const SMALL_WINDOW: u64 = 256 << 20;
/// The build number of ROCm 6.0, which refuses Polaris whatever is set.
const ROCM_6: u32 = 3602;

pub fn vendors(facts: &Facts) -> Vec<Finding> {
    let rules = [nvidia_mismatch, nvidia_uvm, tegra, amd_unsupported, intel_small_bar, intel];
    rules.iter().filter_map(|rule| rule(facts)).collect()
}

fn tegra(facts: &Facts) -> Option<Finding> {
    let gpu = facts.missing().find(|gpu| gpu.has_driver(TEGRA))?;
    let finding = Finding::error("tegra", "NVIDIA has no OpenCL for Tegra").evidence([gpu]);
    Some(
        finding
            .remedy("Build pocl with its CUDA back end, which serves it.")
            .explains([Vendor::Board]),
    )
}

pub fn nvidia_unregistered(facts: &Facts) -> Vec<Finding> {
    let Some(path) = &facts.unregistered_nvidia else { return Vec::new() };
    let mut vendors =
        facts.system_registrations.icds().map(|icd| Vendor::of_library(&icd.library()));
    let is_registered = vendors.any(|vendor| vendor == Some(Vendor::Nvidia));
    // NVIDIA's libraries make that node themselves, so it counts only if it opens.
    let has_hardware = facts.lacks_gpu_of(Vendor::Nvidia) || facts.system.opens("/dev/nvidiactl");
    let (location, sudo) = (&facts.registrations.location, facts.system.sudo());
    let folder = if location.is_dir() { location } else { &facts.system_registrations.location };
    let verdict = "NVIDIA's driver is present, but no ICD file names it";
    let overrides = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"];
    let finding = Finding::error("nvidia-unregistered", verdict)
        .evidence([format!("{NVIDIA_LIBRARY} loads from {}", path.display())])
        .remedy("Register it, or update the container toolkit.")
        .command(format!("{sudo}mkdir -p {}", quoted(folder)))
        .command(register(facts, &folder.join("nvidia.icd"), NVIDIA_LIBRARY))
        .explains([Vendor::Nvidia])
        .tried_with(overrides.map(|name| (name, Some(NVIDIA_LIBRARY.into()))).into());
    Vec::from_iter(
        (!is_registered).then(|| if has_hardware { finding } else { finding.only_if_confirmed() }),
    )
}

fn nvidia_mismatch(facts: &Facts) -> Option<Finding> {
    let (driver, module) = (facts.driver_of(Vendor::Nvidia)?, facts.system.nvidia_module.as_ref()?);
    let path = driver.path()?.to_string_lossy();
    let (_, version) = path.rsplit_once(".so.").filter(|(_, v)| v.contains('.') && v != module)?;
    let verdict = "NVIDIA's libraries were updated under a running kernel module";
    let finding = Finding::error("nvidia-mismatch", verdict)
        .evidence([format!("the module is {module}, and {path} is {version}")])
        .remedy("Reboot. If they still differ, install the same version of both.")
        .command(format!("{}reboot", facts.system.sudo()));
    // NVIDIA's forward-compatibility packages differ from the module, and work.
    driver.is_empty().then(|| finding.about(&driver.icd))
}

fn nvidia_uvm(facts: &Facts) -> Option<Finding> {
    let (system, sudo) = (&facts.system, facts.system.sudo());
    let driver = facts
        .driver_of(Vendor::Nvidia)
        .filter(|driver| driver.is_empty() && system.opens("/dev/nvidiactl"))?;
    let (evidence, command) = match system.node("/dev/nvidia-uvm") {
        None => (
            "there is no /dev/nvidia-uvm".into(),
            format!("{sudo}modprobe nvidia_uvm && {sudo}nvidia-modprobe -u -c 0"),
        ),
        Some(node) if node.error.is_none() || node.denial.is_some() => return None,
        Some(node) => {
            (node.to_string(), format!("{sudo}rmmod nvidia_uvm && {sudo}modprobe nvidia_uvm"))
        }
    };
    let finding = Finding::error("nvidia-uvm", "NVIDIA's kernel module for compute is not usable")
        .evidence([evidence]);
    Some(finding.remedy("Load it anew on the host, or reboot.").command(command).about(&driver.icd))
}

fn amd_unsupported(facts: &Facts) -> Option<Finding> {
    let (system, gpus) = (&facts.system, facts.missing_gpus(Vendor::Amd));
    let driver = facts.loaded_driver_of(Vendor::Amd).filter(|_| !gpus.is_empty())?;
    let kfd = system.node("/dev/kfd").filter(|node| node.denial.is_none())?;
    let is_old = gpus.iter().any(|gpu| is_before_vega(gpu.device_id));
    (is_old || !system.kfd_refusals.is_empty()).then_some(())?;
    let age = |id| if is_before_vega(id) { ": Polaris or older" } else { "" };
    let finding = Finding::error("amd-unsupported", "ROCm does not accept this GPU or its slot")
        .about(&driver.icd)
        .evidence(gpus.iter().map(|gpu| format!("{gpu}{}", age(gpu.device_id))))
        .evidence([kfd])
        .evidence(system.kfd_refusals.iter().map(|line| format!("the kernel says: {line}")));
    let has_switch = rocm_build(driver).is_none_or(|build| build < ROCM_6);
    Some(if is_old && has_switch && system.kfd_refusals.is_empty() {
        finding
    .remedy("Up to ROCm 5.7, Polaris works with this variable in a slot with PCIe atomics. Otherwise use rusticl.")
    .with([("ROC_ENABLE_PRE_VEGA", Some("1"))])
    } else {
        finding
            .remedy(format!(
                "Use rusticl with RUSTICL_ENABLE=radeonsi, or {}.",
                if is_old {
                    "ROCm 5.7 in a slot with PCIe atomics"
                } else {
                    "a slot with PCIe atomics"
                }
            ))
            .command(format!("{}apt install mesa-opencl-icd", system.sudo()))
    })
}

/// From a version such as `OpenCL 2.1 AMD-APP (3602.0)`.
fn rocm_build(driver: &Driver) -> Option<u32> {
    let version = driver.alone.iter().flat_map(platforms).next()?.version;
    version.split_once("AMD-APP")?.1.split_once('(')?.1.split(['.', ')']).next()?.parse().ok()
}

/// Under `i915` the runtime only warns.
fn intel_small_bar(facts: &Facts) -> Option<Finding> {
    let driver = facts.loaded_driver_of(Vendor::Intel)?;
    let mut said = driver.output().to_vec();
    said.retain(|line| line.contains("Small BAR") || line.contains("Resizable BAR not detected"));
    let is_small = |gpu: &&Gpu| {
        let is_card = !Vendor::Intel.is_integrated(gpu.device_id);
        is_card
            && gpu.has_driver("xe")
            && (!said.is_empty() || gpu.window.is_some_and(|w| w <= SMALL_WINDOW))
    };
    let gpu = facts.missing_gpus(Vendor::Intel).into_iter().find(is_small)?;
    let window = gpu
        .window
        .map(|bytes| format!("the processor sees {} of its memory", binary_size(bytes as f64)));
    let finding = Finding::error(
        "intel-small-bar",
        "Intel's runtime refuses this card without Resizable BAR",
    )
    .evidence([gpu])
    .evidence(window)
    .evidence(output_tail(&said))
    .remedy("Turn on Resizable BAR and Above 4G Decoding in the firmware's setup.");
    Some(finding.about(&driver.icd))
}

fn intel(facts: &Facts) -> Option<Finding> {
    let system = &facts.system;
    let driver = facts.loaded_driver_of(Vendor::Intel)?;
    let mut gpus = facts.missing_gpus(Vendor::Intel).into_iter();
    let gpu = gpus.find(|gpu| system.can_reach(gpu))?;
    let release = driver.release.map(|(year, week)| format!("the runtime is {year}.{week:02}"));
    let has_legacy = facts.drivers.iter().any(|driver| driver.icd.library().contains("legacy"));
    let is_new_runtime = driver.release.is_none_or(|release| release >= INTEL_SPLIT);
    if is_legacy_intel(gpu.device_id) && !has_legacy && is_new_runtime {
        let verdict = "this release of Intel's runtime no longer serves Gen8, Gen9 and Gen11";
        let remedy = "Install the legacy runtime beside it: intel-opencl-icd-legacy in newer Debian and Ubuntu, or intel-opencl-icd-legacy1 from release 24.35 of Intel's compute-runtime.";
        let finding = Finding::error("intel-legacy", verdict).about(&driver.icd);
        return Some(finding.evidence([gpu]).evidence(release).remedy(remedy));
    }
    let mut numbers =
        system.kernel.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse::<u32>().ok());
    let is_new_kernel = (numbers.next()??, numbers.next()??) >= (6, 8);
    let is_old_runtime = driver.release.is_none_or(|release| release < INTEL_KERNEL_FIX);
    let has_i915 = gpu.has_driver("i915");
    let verdict = "Intel's runtime and this kernel disagree on the GPU's address space";
    let finding = Finding::error("intel-kernel", verdict)
        .about(&driver.icd)
        .evidence([gpu.to_string(), format!("the kernel is {}", system.kernel)])
        .evidence(release)
        .remedy("Update the runtime or the kernel. Meanwhile:")
        .with([("NEOReadDebugKeys", Some("1")), ("OverrideGpuAddressSpace", Some("48"))]);
    (is_new_kernel && is_old_runtime && driver.is_empty() && has_i915).then_some(finding)
}
