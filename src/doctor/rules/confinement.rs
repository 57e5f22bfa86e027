//! Sandboxes, containers and WSL, which keep the host's driver out.

use super::finding::Finding;
use crate::doctor::facts::Facts;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::{NVIDIA_LIBRARY, Vendor};
use crate::text::quoted;

const CAPABILITIES: &str = "NVIDIA_DRIVER_CAPABILITIES";

pub fn sandbox(facts: &Facts) -> Vec<Finding> {
    let Some(sandbox) = facts.system.confinement.sandbox else { return Vec::new() };
    let mut gpus: Vec<&Gpu> = facts.missing().collect();
    gpus.retain(|gpu| gpu.vendor.and_then(|vendor| facts.loaded_driver_of(vendor)).is_none());
    if gpus.is_empty() {
        return Vec::new();
    }
    let command = match sandbox {
        "snap" => "snap connect \"$SNAP_NAME\":opengl",
        _ => "flatpak override --user --device=dri \"$FLATPAK_ID\"",
    };
    let verdict = format!("the host's GPU driver is not visible inside this {sandbox}");
    let finding = Finding::error("sandbox", verdict)
        .remedy("Add the sandbox's driver extension at the host's version and grant GPU access, or use a native package.")
        .command(command);
    vec![finding.explains(gpus)]
}

pub fn wsl(facts: &Facts) -> Vec<Finding> {
    let system = &facts.system;
    let has_nvidias =
        facts.loaded_driver_of(Vendor::Nvidia).is_some() || facts.unregistered_nvidia.is_some();
    let has_passed_gpu = system.is_wsl() && system.node("/dev/dxg").is_some();
    if !has_passed_gpu || has_nvidias || facts.knows_gpu_device() {
        return Vec::new();
    }
    let vendors: Vec<Vendor> = system.wsl_drivers.iter().map(|(vendor, _)| *vendor).collect();
    let mut finding = if vendors.contains(&Vendor::Nvidia) {
        Finding::error("wsl", "under WSL, NVIDIA supplies CUDA but not OpenCL")
            .remedy("Use pocl built with its CUDA back end, or run on Windows itself.")
    } else {
        Finding::error("wsl", "no OpenCL driver serves the GPU that WSL passes in")
    };
    finding = finding.evidence([format!("the kernel is {}, and /dev/dxg is there", system.kernel)]);
    for (vendor, file) in &system.wsl_drivers {
        finding = finding.evidence([format!("{vendor}'s Windows driver shows as {file}")]);
    }
    if vendors.contains(&Vendor::Intel) {
        finding =
            finding.remedy("Intel's runtime works under WSL.").install(facts, Software::Intel);
    } else if vendors.is_empty() {
        finding =
            finding.remedy("Install the GPU vendor's runtime for WSL, or run on Windows itself.");
    }
    vec![finding.explains(facts.missing())]
}

/// The remedy for a container that lacks NVIDIA's library, which its engine mounts from the host.
pub fn nvidia_library(facts: &Facts, finding: Finding) -> Finding {
    let value = facts.environment.text(CAPABILITIES).unwrap_or_default();
    if value.is_empty() || value.split(',').any(|word| matches!(word.trim(), "compute" | "all")) {
        return finding
            .remedy(format!("Start the container with NVIDIA's toolkit, which mounts the host's {NVIDIA_LIBRARY}."))
            .command("docker run --gpus all IMAGE");
    }
    finding
        .evidence([format!("{CAPABILITIES}={} has neither compute nor all", quoted(&value))])
        .remedy(format!("Add compute to {CAPABILITIES} where the container is started."))
        .remedy("Only that mounts the OpenCL library.")
        .command(format!(
            "docker run --gpus all -e {CAPABILITIES}={} IMAGE",
            quoted(value + ",compute")
        ))
}
