//! GPUs that Intel's runtime does not list.

use super::evidence::{output_tail, release};
use super::finding::Finding;
use super::install::Choice;
use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::chips::{INTEL_NEEDS_BAR, Support};
use crate::doctor::knowledge::messages::SMALL_BAR;
use crate::doctor::knowledge::packages::Software;
use crate::doctor::knowledge::vendors::Vendor;
use crate::text::binary_size;

/// What a card shows of its memory without Resizable BAR.
const SMALL_WINDOW: u64 = 256 << 20;

/// A chip that is older or newer than every runtime that is installed.
pub fn wrong_release(facts: &Facts) -> Vec<Finding> {
    let mut runtimes: Vec<&Driver> = facts.drivers.iter().collect();
    runtimes.retain(|driver| driver.vendor() == Some(Vendor::Intel) && driver.path().is_some());
    let Some(first) = runtimes.first() else { return Vec::new() };
    let mut findings = Vec::new();
    for gpu in facts.missing_of(Vendor::Intel) {
        let Some(chip) = gpu.chip() else { continue };
        if runtimes.iter().any(|runtime| serves(runtime, chip.support)) {
            continue;
        }
        let finding = match chip.support {
            Support::Since(since) => {
                let verdict = format!("Intel's runtime is older than this chip, {}", chip.name);
                Finding::error("intel-too-old", verdict)
                    .evidence([gpu.to_string(), format!("no release before {since} knows it")])
                    .remedy("It needs a newer release.")
                    .install_any(facts, &[Choice::from_source(Software::Intel)])
            }
            _ => {
                let verdict =
                    "this release of Intel's runtime no longer serves Gen8, Gen9 and Gen11";
                Finding::error("intel-legacy", verdict)
                    .evidence([gpu])
                    .remedy("Another can stand beside it.")
                    .install(facts, Software::IntelLegacy)
            }
        };
        let finding = finding.evidence(runtimes.iter().filter_map(|runtime| release(runtime)));
        findings.push(Finding { driver: Some(first.icd.clone()), ..finding.explains([gpu]) });
    }
    findings
}

fn serves(runtime: &Driver, support: Support) -> bool {
    let is_legacy = runtime.icd.library().contains("legacy");
    (is_legacy && support == Support::Legacy) || support.is_in(runtime.intel_release)
}

pub fn small_bar(facts: &Facts) -> Vec<Finding> {
    let Some(driver) = facts.loaded_driver_of(Vendor::Intel) else { return Vec::new() };
    let mut said = driver.output().to_vec();
    said.retain(|line| SMALL_BAR.iter().any(|words| line.contains(words)));
    let mut gpus = facts.missing_of(Vendor::Intel);
    gpus.retain(|gpu| gpu.is_discrete() && needs_large_bar(driver, gpu));
    gpus.retain(|gpu| !said.is_empty() || gpu.window.is_some_and(|bytes| bytes <= SMALL_WINDOW));
    let Some(first) = gpus.first() else { return Vec::new() };
    let window = first.window.map(|bytes| binary_size(bytes as f64));
    let verdict = "Intel's runtime refuses this card without Resizable BAR";
    let finding = Finding::error("intel-small-bar", verdict)
        .evidence(&gpus)
        .evidence(window.map(|size| format!("the processor sees {size} of its memory")))
        .evidence(output_tail(&said))
        .evidence(release(driver))
        .remedy("Turn on Resizable BAR and Above 4G Decoding in the firmware's setup.");
    vec![finding.about(facts, driver)]
}

/// Under `i915`, earlier releases only warn.
fn needs_large_bar(driver: &Driver, gpu: &Gpu) -> bool {
    gpu.has_driver("xe") || driver.intel_release.is_some_and(|release| release >= INTEL_NEEDS_BAR)
}
