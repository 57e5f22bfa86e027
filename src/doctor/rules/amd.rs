//! GPUs that ROCm does not serve.

use super::evidence::release;
use super::finding::Finding;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::chips::Support;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::Vendor;

pub const DROPPED: &str = "ROCm has dropped Polaris and older chips.";

pub fn unsupported(facts: &Facts) -> Vec<Finding> {
    let Some(rocm) = facts.loaded_driver_of(Vendor::Amd) else { return Vec::new() };
    let refusals = &facts.system.kfd_refusals;
    let mut gpus = facts.missing_of(Vendor::Amd);
    gpus.retain(|gpu| {
        gpu.own_driver().is_none() || gpu.support().is_some() || !refusals.is_empty()
    });
    let Some(&first) = gpus.first() else { return Vec::new() };
    let mut finding =
        Finding::error("amd-unsupported", "ROCm does not accept this GPU or its slot");
    for gpu in &gpus {
        let chip = gpu.chip().map(|chip| format!(": {}", chip.name)).unwrap_or_default();
        finding = finding.evidence([format!("{gpu}{chip}")]);
    }
    let reason = if first.own_driver().is_none() {
        format!("ROCm has never served a GPU under the kernel driver {}.", first.driver())
    } else if first.support().is_some() {
        DROPPED.into()
    } else {
        "ROCm needs a slot with PCIe atomics.".into()
    };
    let finding = finding
        .evidence(release(rocm))
        .evidence(refusals.iter().map(|line| format!("the kernel says: {line}")))
        .remedy(reason)
        .explains(gpus);
    vec![point_to_mesa(facts, Finding { driver: Some(rocm.icd.clone()), ..finding }, first)]
}

/// A GPU that this driver, if it is ROCm, no longer serves, unless a current one is missing too.
pub fn dropped_chip<'a>(facts: &'a Facts, driver: &Driver) -> Option<&'a Gpu> {
    let gpus = facts.system.gpus.iter().filter(|gpu| gpu.is_of(Vendor::Amd));
    let mut dropped = gpus.filter(|gpu| gpu.support() == Some(Support::Legacy));
    let is_alone = facts.missing_of(Vendor::Amd).iter().all(|gpu| gpu.support().is_some());
    if driver.vendor() == Some(Vendor::Amd) && is_alone { dropped.next() } else { None }
}

/// If rusticl is there, the trials have had it list the GPU, or have failed to.
pub fn point_to_mesa(facts: &Facts, finding: Finding, gpu: &Gpu) -> Finding {
    match facts.rusticl() {
        None => {
            let name = gpu.mesa_drivers().first().copied().unwrap_or("radeonsi");
            finding
                .remedy(format!("rusticl serves it, with RUSTICL_ENABLE={name}."))
                .install(facts, Software::Rusticl)
        }
        Some(rusticl) if rusticl.is_cured() || !rusticl.is_empty() => {
            finding.remedy("Use rusticl.")
        }
        Some(_) => {
            finding.remedy("A newer release of Mesa's rusticl may serve it. This one does not.")
        }
    }
}
