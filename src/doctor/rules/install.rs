//! Remedies that install something, in the way that fits this system.

use itertools::Itertools;

use super::finding::Finding;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Change, Gpu};
use crate::doctor::knowledge::chips::Support;
use crate::doctor::knowledge::packages::{Package, Software};
use crate::doctor::knowledge::vendors::Vendor;
use crate::probe::SYSTEM_FOLDER;

/// Software, and this system's package of it if that would do.
pub struct Choice {
    pub software: Software,
    package: Option<&'static Package>,
}

impl Choice {
    pub fn new(facts: &Facts, software: Software) -> Choice {
        Choice { software, package: facts.system.distribution.package(software) }
    }

    /// For one who has this system's package already, or cannot use it.
    pub fn from_source(software: Software) -> Choice {
        Choice { software, package: None }
    }

    fn title(&self) -> String {
        match self.software.source().filter(|_| self.package.is_none()) {
            Some(source) => format!("{} from {source}", self.software.title()),
            None => self.software.title().into(),
        }
    }
}

/// The drivers that can serve the GPU, the best first.
pub fn drivers_for(facts: &Facts, gpu: &Gpu) -> Vec<Choice> {
    let mut choices = Vec::new();
    if !gpu.mesa_drivers().is_empty() && !gpu.is_accelerator {
        choices.push(Choice::new(facts, Software::Rusticl));
    }
    match gpu.vendor {
        Some(Vendor::Nvidia) => choices.insert(0, Choice::new(facts, Software::Nvidia)),
        Some(Vendor::Intel) => choices.insert(0, intel_runtime(facts, gpu)),
        Some(Vendor::Amd) if gpu.support().is_none() && gpu.own_driver().is_some() => {
            choices.push(Choice::new(facts, Software::Rocm));
        }
        _ => {}
    }
    choices
}

fn intel_runtime(facts: &Facts, gpu: &Gpu) -> Choice {
    let packaged = Choice::new(facts, Software::Intel);
    let Some(support) = gpu.support() else { return packaged };
    if packaged.package.is_some_and(|package| support.is_in(package.release)) {
        packaged
    } else if support == Support::Legacy {
        Choice::new(facts, Software::IntelLegacy)
    } else {
        Choice::from_source(Software::Intel)
    }
}

impl Finding {
    pub fn install(self, facts: &Facts, software: Software) -> Finding {
        self.install_any(facts, &[Choice::new(facts, software)])
    }

    /// The command is for the first choice that has a package.
    pub fn install_any(self, facts: &Facts, choices: &[Choice]) -> Finding {
        let system = &facts.system;
        if system.has_rusticl
            && facts.rusticl().is_none()
            && choices.first().is_some_and(|choice| choice.software == Software::Rusticl)
        {
            return self.reveal_rusticl(facts);
        }
        let titles = choices.iter().map(Choice::title).join(", or ");
        let mut finding = self.remedy(format!("Install {titles}."));
        if system.confinement.is_container {
            finding = finding.remedy("In a container, add it to the image.");
        }
        let Some((choice, package)) = choices.iter().find_map(|c| Some((c, c.package?))) else {
            return finding;
        };
        let Some(installer) = system.distribution.family.and_then(|family| family.installer())
        else {
            return finding.remedy(format!(
                "On NixOS, add {} to hardware.graphics.extraPackages, and rebuild the system.",
                package.name
            ));
        };
        if choices.len() > 1 {
            finding = finding.remedy(format!("This installs {}:", choice.software.title()));
        }
        finding.command(format!("{}{installer} {}", system.sudo(), package.name))
    }

    fn reveal_rusticl(self, facts: &Facts) -> Finding {
        let change = match facts.registrations.variable {
            Some(name) => Change::unset(name),
            None => Change::Set("OCL_ICD_VENDORS", SYSTEM_FOLDER.into()),
        };
        let location = facts.registrations.location.display();
        self.remedy(format!("rusticl is installed, but the loader reads only {location}."))
            .remedy("Run this again with the system's drivers.")
            .commands(facts.environment.commands(&[change]))
    }
}
