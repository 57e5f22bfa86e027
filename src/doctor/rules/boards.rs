//! GPUs that are built into the processor of a board or phone.

use super::finding::{Finding, Severity};
use crate::doctor::facts::Facts;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::kernel_drivers::TEGRA;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::Vendor;

pub fn tegra(facts: &Facts) -> Vec<Finding> {
    let Some(gpu) = facts.missing().find(|gpu| gpu.has_driver(TEGRA)) else { return Vec::new() };
    let finding = Finding::error("tegra", "NVIDIA has no OpenCL for Tegra")
        .evidence([gpu])
        .remedy("Build pocl with its CUDA back end, which serves it.");
    vec![finding.explains([gpu])]
}

/// The maker's library beside Linux's own kernel driver, such as libmali beside `panthor`.
pub fn wrong_kernel_driver(facts: &Facts) -> Vec<Finding> {
    let Some(driver) = facts.driver_of(Vendor::Board).filter(|driver| driver.is_empty()) else {
        return Vec::new();
    };
    let mut gpus = facts.missing_of(Vendor::Board);
    gpus.retain(|gpu| gpu.own_driver().is_none() && !gpu.has_driver(TEGRA));
    let Some(&first) = gpus.first() else { return Vec::new() };
    let (library, maker) = if driver.mentions("libmali") {
        ("libmali".into(), "Arm's")
    } else {
        (driver.title(), "its maker's")
    };
    let verdict = format!(
        "{library} works only with {maker} own kernel driver, and this GPU has {}",
        first.driver()
    );
    let rusticl = facts.rusticl();
    let severity =
        if rusticl.is_some_and(|r| r.is_cured()) { Severity::Note } else { Severity::Error };
    let mut finding = Finding::new("no-driver", severity, verdict)
        .evidence(&gpus)
        .remedy("Boot a kernel that has that driver, or use Mesa.")
        .explains(gpus)
        .about(facts, driver);
    if rusticl.is_none() && !first.mesa_drivers().is_empty() {
        finding = finding.install(facts, Software::Rusticl);
    }
    vec![finding]
}

/// The remedy for a GPU that only its maker's driver serves.
pub fn makers_driver(facts: &Facts, finding: Finding, gpu: &Gpu) -> Finding {
    if let Some(library) = facts.system.phone_driver {
        let folder = library.rsplit_once('/').map_or(library, |(folder, _)| folder);
        return finding
            .evidence([format!("the phone's own driver is {library}")])
            .remedy(format!("Start the program that needs it with LD_LIBRARY_PATH={folder}."))
            .remedy("Set for the whole shell, that breaks other programs.")
            .remedy("There is another way.")
            .install(facts, Software::PhoneDriver);
    }
    let name = gpu.own_driver().unwrap_or("the OpenCL driver that belongs to this kernel driver");
    finding.remedy(format!("Install {name}, from the board's maker."))
}
