//! GPUs that are on the bus but in no platform, and each vendor's reasons for that.

use super::registration::register;
use crate::doctor::facts::Facts;
use crate::doctor::finding::Finding;
use crate::doctor::vendor::{NVIDIA_LIBRARY, Vendor, is_before_vega, is_legacy_intel};
use crate::terminal::quoted;

/// The last release of Intel's runtime to serve Gen8 to Gen11, as year and week.
const INTEL_LEGACY_END: (u32, u32) = (24, 35);
/// Reports of trouble with Linux 6.8 name releases up to early 2024.
const INTEL_KERNEL_FIX: (u32, u32) = (24, 14);

pub fn confinement(facts: &Facts) -> Vec<Finding> {
    let system = &facts.system;
    let has_driver = |vendor| facts.loaded_driver_of(vendor).is_some();
    let mut findings = Vec::new();
    for vendor in Vendor::ALL.into_iter().filter(|&v| facts.lacks_gpu_of(v) && !has_driver(v)) {
        findings.extend(system.sandbox.map(|sandbox| {
            let finding = Finding::error("sandbox", format!("the host's {vendor} driver is not visible inside this {sandbox}"))
                .evidence(facts.missing_gpus(vendor))
                .remedy("Add the sandbox's driver extension at the host's version and grant GPU access, or use a native package.")
                .explains([vendor]);
            finding.command(if sandbox == "snap" { "snap connect \"$SNAP_NAME\":opengl" } else { "flatpak override --user --device=dri \"$FLATPAK_ID\"" }.into())
        }));
    }
    let lacks_nvidia = !has_driver(Vendor::Nvidia) && facts.unregistered_nvidia.is_none();
    let has_wsl_gpu = system.is_wsl() && system.node("/dev/dxg").is_some();
    if has_wsl_gpu && lacks_nvidia && !facts.has_gpu_device() {
        findings.push(
            Finding::error("wsl", "under WSL, NVIDIA supplies CUDA but not OpenCL")
                .evidence([format!("the kernel is {}, /dev/dxg is there, and {NVIDIA_LIBRARY} is not", system.kernel)])
                .remedy("For an NVIDIA GPU, use pocl built with its CUDA back end, or run on Windows itself.")
                .explains(Vendor::ALL),
        );
    }
    findings
}

pub fn filters(facts: &Facts) -> Vec<Finding> {
    let judge = |vendor: Vendor| {
        let driver = facts.loaded_driver_of(vendor).filter(|_| facts.lacks_gpu_of(vendor))?;
        let set = vendor.filters().iter().filter_map(|&n| Some((n, facts.variables.get(n)?)));
        let set = Vec::from_iter(set);
        let finding =
            Finding::error("device-filter", format!("{} hides {vendor} GPUs", set.first()?.0))
                .about(&driver.icd)
                .evidence(set.iter().map(|(name, value)| format!("{name}={}", quoted(value))))
                .evidence(facts.missing_gpus(vendor))
                .remedy("Unset it, unless a scheduler has set it to share the machine.");
        Some(finding.with(set.iter().map(|&(name, _)| (name, None::<&str>))))
    };
    Vendor::ALL.into_iter().filter_map(judge).collect()
}

pub fn vendors(facts: &Facts) -> Vec<Finding> {
    let nvidia =
        nvidia_unregistered(facts).or_else(|| nvidia_mismatch(facts)).or_else(|| nvidia_uvm(facts));
    [nvidia, amd_unsupported(facts), intel(facts)].into_iter().flatten().collect()
}

fn nvidia_unregistered(facts: &Facts) -> Option<Finding> {
    let path = facts.unregistered_nvidia.as_ref()?;
    let mut vendors = facts.system_registry.icds().map(|icd| Vendor::of_library(&icd.library()));
    let is_registered = vendors.any(|vendor| vendor == Some(Vendor::Nvidia));
    let has_hardware =
        facts.lacks_gpu_of(Vendor::Nvidia) || facts.system.node("/dev/nvidiactl").is_some();
    let (location, sudo) = (&facts.registry.location, facts.system.sudo());
    let folder = if location.is_dir() { location } else { &facts.system_registry.location };
    let verdict = "NVIDIA's driver is present, but no ICD file names it";
    let overrides = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"];
    let finding = Finding::error("nvidia-unregistered", verdict)
        .evidence([format!("{NVIDIA_LIBRARY} loads from {}", path.display())])
        .remedy("Register it, or update the container toolkit.")
        .command(format!("{sudo}mkdir -p {}", quoted(folder)))
        .command(register(facts, &folder.join("nvidia.icd"), NVIDIA_LIBRARY))
        .explains([Vendor::Nvidia])
        .tried_with(overrides.map(|name| (name, Some(NVIDIA_LIBRARY.into()))).into());
    (!is_registered).then(|| if has_hardware { finding } else { finding.only_if_confirmed() })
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
        Some(node) if node.error.is_none() || node.is_denied => return None,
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
    let kfd = system.node("/dev/kfd").filter(|node| !node.is_denied)?;
    let is_old = gpus.iter().any(|gpu| is_before_vega(gpu.device_id));
    (is_old || !system.kfd_refusals.is_empty()).then_some(())?;
    let age = |id| if is_before_vega(id) { ": Polaris or older" } else { "" };
    let finding = Finding::error("amd-unsupported", "ROCm does not accept this GPU or its slot")
        .about(&driver.icd)
        .evidence(gpus.iter().map(|gpu| format!("{gpu}{}", age(gpu.device_id))))
        .evidence([kfd])
        .evidence(system.kfd_refusals.iter().map(|line| format!("the kernel says: {line}")));
    Some(match is_old && system.kfd_refusals.is_empty() {
        true => finding
            .remedy("Before ROCm 7, Polaris works with this variable in a slot with PCIe atomics. Otherwise use an earlier ROCm, or rusticl.")
            .with([("ROC_ENABLE_PRE_VEGA", Some("1"))]),
        false => finding
            .remedy("Use a slot with PCIe atomics, an earlier ROCm, or rusticl with RUSTICL_ENABLE=radeonsi.")
            .command(format!("{}apt install mesa-opencl-icd", system.sudo())),
    })
}

fn intel(facts: &Facts) -> Option<Finding> {
    let system = &facts.system;
    let driver = facts.loaded_driver_of(Vendor::Intel)?;
    let mut gpus = facts.missing_gpus(Vendor::Intel).into_iter();
    let gpu = gpus.find(|gpu| gpu.render_node.as_ref().is_some_and(|node| system.opens(node)))?;
    let release = driver.release.map(|(year, week)| format!("the runtime is {year}.{week:02}"));
    let has_legacy = facts.drivers.iter().any(|driver| driver.icd.library().contains("legacy1"));
    let is_new_runtime = driver.release.is_none_or(|release| release > INTEL_LEGACY_END);
    if is_legacy_intel(gpu.device_id) && !has_legacy && is_new_runtime {
        let verdict = "this release of Intel's runtime no longer serves Gen8, Gen9 and Gen11";
        let remedy = "Install intel-opencl-icd-legacy1, from release 24.35 of Intel's compute-runtime, beside it.";
        let finding = Finding::error("intel-legacy", verdict).about(&driver.icd);
        return Some(finding.evidence([gpu]).evidence(release).remedy(remedy));
    }
    let mut numbers =
        system.kernel.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse::<u32>().ok());
    let is_new_kernel = (numbers.next()??, numbers.next()??) >= (6, 8);
    let is_old_runtime = driver.release.is_none_or(|release| release < INTEL_KERNEL_FIX);
    let has_i915 = gpu.kernel_driver.as_deref() == Some("i915");
    let verdict = "Intel's runtime and this kernel disagree on the GPU's address space";
    let finding = Finding::error("intel-kernel", verdict)
        .about(&driver.icd)
        .evidence([gpu.to_string(), format!("the kernel is {}", system.kernel)])
        .evidence(release)
        .remedy("Update the runtime or the kernel. Meanwhile:")
        .with([("NEOReadDebugKeys", Some("1")), ("OverrideGpuAddressSpace", Some("48"))]);
    (is_new_kernel && is_old_runtime && driver.is_empty() && has_i915).then_some(finding)
}
