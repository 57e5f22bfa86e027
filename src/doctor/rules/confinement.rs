//! Sandboxes, containers and WSL, which keep the host's driver out.

use crate::doctor::facts::Facts;
use crate::doctor::finding::Finding;
use crate::doctor::vendor::{NVIDIA_LIBRARY, Vendor};
use crate::text::quoted;

const CAPABILITIES: &str = "NVIDIA_DRIVER_CAPABILITIES";

pub fn sandbox(facts: &Facts) -> Vec<Finding> {
    let Some(sandbox) = facts.system.confinement.sandbox else { return Vec::new() };
    let is_hidden =
        |&vendor: &Vendor| facts.lacks_gpu_of(vendor) && facts.loaded_driver_of(vendor).is_none();
    let vendors = Vec::from_iter(Vendor::ALL.into_iter().filter(is_hidden));
    let command = match sandbox {
        "snap" => "snap connect \"$SNAP_NAME\":opengl",
        _ => "flatpak override --user --device=dri \"$FLATPAK_ID\"",
    };
    let finding = Finding::error("sandbox", format!("the host's GPU driver is not visible inside this {sandbox}"))
        .remedy("Add the sandbox's driver extension at the host's version and grant GPU access, or use a native package.")
        .command(command.into());
    Vec::from_iter((!vendors.is_empty()).then(|| finding.explains(vendors)))
}

pub fn wsl(facts: &Facts) -> Vec<Finding> {
    let system = &facts.system;
    let has_nvidias =
        facts.loaded_driver_of(Vendor::Nvidia).is_some() || facts.unregistered_nvidia.is_some();
    if !system.is_wsl()
        || system.node("/dev/dxg").is_none()
        || has_nvidias
        || facts.has_gpu_device()
    {
        return Vec::new();
    }
    let has = |vendor| system.wsl_drivers.iter().any(|(own, _)| *own == vendor);
    let (verdict, mut remedy) = if has(Vendor::Nvidia) {
        (
            "under WSL, NVIDIA supplies CUDA but not OpenCL",
            vec!["Use pocl built with its CUDA back end, or run on Windows itself."],
        )
    } else {
        ("no OpenCL driver serves the GPU that WSL passes in", Vec::new())
    };
    remedy.extend(
        has(Vendor::Intel).then_some("Intel's runtime works under WSL: install or update it."),
    );
    remedy.extend(
        remedy
            .is_empty()
            .then_some("Install the GPU vendor's runtime for WSL, or run on Windows itself."),
    );
    let mut finding = Finding::error("wsl", verdict)
        .evidence([format!("the kernel is {}, and /dev/dxg is there", system.kernel)])
        .evidence(
            system
                .wsl_drivers
                .iter()
                .map(|(vendor, file)| format!("{vendor}'s Windows driver shows as {file}")),
        )
        .remedy(remedy.join(" "));
    let install = format!("{}apt install {}", system.sudo(), Vendor::Intel.package());
    finding.commands.extend(has(Vendor::Intel).then_some(install));
    vec![finding.explains(Vendor::ALL)]
}

/// The remedy for a container that lacks NVIDIA's library, which its engine mounts from the host.
pub fn nvidia_library(facts: &Facts, finding: Finding) -> Finding {
    let value = facts.variable(CAPABILITIES).filter(|value| {
        !value.is_empty() && !value.split(',').any(|word| matches!(word.trim(), "compute" | "all"))
    });
    match value {
        Some(value) => finding
            .evidence([format!("{CAPABILITIES}={} has neither compute nor all", quoted(&value))])
            .remedy(format!("Add compute to {CAPABILITIES} where the container is started. Only that mounts the OpenCL library."))
            .command(format!("docker run --gpus all -e {CAPABILITIES}={} IMAGE", quoted(value + ",compute"))),
        None => finding
            .remedy(format!("Start the container with NVIDIA's toolkit, which mounts the host's {NVIDIA_LIBRARY}."))
            .command("docker run --gpus all IMAGE".into()),
    }
}
