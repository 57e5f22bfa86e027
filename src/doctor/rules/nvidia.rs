//! Why NVIDIA's driver is not there, or lists nothing.

use super::finding::{Aim, Finding};
use super::registration::register;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Change;
use crate::doctor::knowledge::vendors::{NVIDIA_LIBRARY, Vendor};
use crate::text::quoted;

pub fn unregistered(facts: &Facts) -> Vec<Finding> {
    let Some(library) = &facts.unregistered_nvidia else { return Vec::new() };
    let mut vendors = facts.system_registrations.icds().map(|i| Vendor::of_library(&i.library()));
    if vendors.any(|vendor| vendor == Some(Vendor::Nvidia)) {
        return Vec::new();
    }
    let mut folder = &facts.registrations.location;
    if !facts.files.is_folder(folder) {
        folder = &facts.system_registrations.location;
    }
    let verdict = "NVIDIA's driver is present, but no ICD file names it";
    let mut finding = Finding::error("nvidia-unregistered", verdict)
        .evidence([format!("{NVIDIA_LIBRARY} is at {}", library.path.display())])
        .remedy("Register it, or update the container toolkit.")
        .command(format!("{}mkdir -p {}", facts.system.sudo(), quoted(folder)))
        .command(register(facts, &folder.join("nvidia.icd"), NVIDIA_LIBRARY))
        .explains(facts.missing_of(Vendor::Nvidia));
    let mut changes = Vec::new();
    if let Some(folder) = &library.search_path {
        changes.push(Change::AddEntry("LD_LIBRARY_PATH", folder.clone()));
        finding = finding
            .remedy("Its folder must be in LD_LIBRARY_PATH too.")
            .commands(facts.environment.commands(&changes));
    }
    for name in ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"] {
        changes.push(Change::Set(name, NVIDIA_LIBRARY.into()));
    }
    let finding = finding.tried_as(changes, Aim::OtherDrivers);
    // NVIDIA's libraries make that node themselves, so it counts only if it opens.
    let has_hardware = facts.lacks_gpu_of(Vendor::Nvidia) || facts.system.opens("/dev/nvidiactl");
    vec![if has_hardware { finding } else { finding.only_if_confirmed() }]
}

fn empty_driver(facts: &Facts) -> Option<&Driver> {
    facts.driver_of(Vendor::Nvidia).filter(|driver| driver.is_empty() && !driver.is_cured())
}

/// NVIDIA's forward-compatibility packages differ from the module too, and work.
pub fn mismatch(facts: &Facts) -> Vec<Finding> {
    let Some(driver) = empty_driver(facts) else { return Vec::new() };
    let (Some(version), Some(module)) = (driver.nvidia_version(), &facts.system.nvidia_module)
    else {
        return Vec::new();
    };
    if version == *module {
        return Vec::new();
    }
    let verdict = "NVIDIA's libraries are of another version than its kernel module";
    let finding = Finding::error("nvidia-mismatch", verdict)
        .evidence([format!("the module is {module}, and the library is {version}")])
        .about(facts, driver);
    vec![if facts.system.confinement.is_container {
        finding.remedy(
            "Take NVIDIA's driver libraries out of the image. The container toolkit mounts the host's.",
        )
    } else {
        finding
            .remedy("Reboot. If they still differ, install the same version of both.")
            .command(format!("{}reboot", facts.system.sudo()))
    }]
}

pub fn uvm(facts: &Facts) -> Vec<Finding> {
    let (system, sudo) = (&facts.system, facts.system.sudo());
    let Some(driver) = empty_driver(facts).filter(|_| system.opens("/dev/nvidiactl")) else {
        return Vec::new();
    };
    let verdict = "NVIDIA's kernel module for compute is not usable";
    let finding = Finding::error("nvidia-uvm", verdict).about(facts, driver);
    let Some(node) = system.node("/dev/nvidia-uvm") else {
        let finding = finding.evidence(["there is no /dev/nvidia-uvm"]);
        let load = format!("{sudo}modprobe nvidia_uvm && {sudo}nvidia-modprobe -u -c 0");
        return vec![on_host(facts, finding.remedy("Load nvidia_uvm."), load)];
    };
    if node.error.is_none() || node.denial.is_some() {
        return Vec::new();
    }
    vec![reload_uvm(facts, finding.evidence([node]))]
}

pub fn reload_uvm(facts: &Facts, finding: Finding) -> Finding {
    let sudo = facts.system.sudo();
    let reload = format!("{sudo}rmmod nvidia_uvm && {sudo}modprobe nvidia_uvm");
    on_host(facts, finding.remedy("Load nvidia_uvm anew. Keep the driver."), reload)
}

pub fn fabric_manager(facts: &Facts) -> Vec<Finding> {
    let (Some(driver), Some(sign)) = (empty_driver(facts), &facts.system.nvswitch) else {
        return Vec::new();
    };
    let verdict =
        "these GPUs have NVSwitches, and so cannot be used unless the fabric manager runs";
    let finding = Finding::error("nvidia-fabric", verdict)
        .evidence([sign])
        .remedy(
            "See that the service nvidia-fabricmanager runs, at the very version of the driver.",
        )
        .about(facts, driver);
    vec![on_host(facts, finding, "systemctl status nvidia-fabricmanager".into())]
}

/// A container has no say over the kernel or the host's services.
fn on_host(facts: &Facts, finding: Finding, command: String) -> Finding {
    if facts.system.confinement.is_container {
        finding.remedy("Do that on the host, and start the container again.")
    } else {
        finding.command(command)
    }
}
