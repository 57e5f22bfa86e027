//! A cause, its evidence and its remedy, and trying a remedy that is a variable.

use std::ffi::{OsStr, OsString};
use std::{io, slice};

use serde::Serialize;

use super::experiments::{
    PlatformSummary, devices, gpu_count, has_unbuildable, names_only, platforms, take_matching,
    whole_report,
};
use super::facts::Facts;
use super::vendor::Vendor;
use crate::probe::{Experiment, Timeouts, Variable};
use crate::snapshot::Icd;
use crate::sys::temp::TempFolder;
use crate::text::quoted;

/// Stands for a new, empty folder as a variable's value.
pub const NEW_FOLDER: &str = "\"$(mktemp -d)\"";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It costs a device, or would break applications.
    #[default]
    Error,
    Warning,
    Note,
}

#[derive(Default, Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    pub verdict: String,
    pub evidence: Vec<String>,
    pub remedy: String,
    /// To paste into a shell.
    pub commands: Vec<String>,
    /// Whether the remedy brought a device back, where it was tried.
    pub confirmed: Option<bool>,
    #[serde(skip)]
    retry: Option<Retry>,
    /// The driver that it is about, and the vendors whose missing GPUs it explains.
    #[serde(skip)]
    pub driver: Option<Icd>,
    #[serde(skip)]
    pub vendors: Vec<Vendor>,
}

struct Retry {
    variables: Vec<Variable>,
    /// Whether the finding is a mere note unless the retry confirms it.
    needs_confirmation: bool,
}

impl Finding {
    pub fn new(id: &'static str, severity: Severity, verdict: impl Into<String>) -> Finding {
        Finding { id, severity, verdict: verdict.into(), ..Finding::default() }
    }

    pub fn error(id: &'static str, verdict: impl Into<String>) -> Finding {
        Finding::new(id, Severity::Error, verdict)
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item: ToString>) -> Finding {
        self.evidence.extend(lines.into_iter().map(|line| line.to_string()));
        self
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Finding {
        Finding { remedy: remedy.into(), ..self }
    }

    pub fn command(mut self, command: String) -> Finding {
        self.commands.push(command);
        self
    }

    pub fn about(mut self, driver: &Icd) -> Finding {
        self.vendors.extend(Vendor::of_library(&driver.library()));
        Finding { driver: Some(driver.clone()), ..self }
    }

    pub fn explains(mut self, vendors: impl IntoIterator<Item = Vendor>) -> Finding {
        self.vendors.extend(vendors);
        self
    }

    /// The remedy is to set or unset these.
    pub fn with(
        mut self,
        variables: impl IntoIterator<Item = (&'static str, Option<impl Into<OsString>>)>,
    ) -> Finding {
        let variables = variables.into_iter().map(|(name, value)| (name, value.map(Into::into)));
        let variables: Vec<Variable> = variables.collect();
        self.commands.extend(variables.iter().map(|(name, value)| match value {
            Some(value) if value == NEW_FOLDER => format!("export {name}={NEW_FOLDER}"),
            Some(value) => export(name, value),
            None => unset(name),
        }));
        self.tried_with(variables)
    }

    /// For a remedy that an experiment has already shown to work.
    pub fn shown_to_work(self) -> Finding {
        Finding { confirmed: Some(true), retry: None, ..self }
    }

    /// These show whether the remedy would work.
    pub fn tried_with(self, variables: Vec<Variable>) -> Finding {
        Finding { retry: Some(Retry { variables, needs_confirmation: false }), ..self }
    }

    pub fn without(self, variable: &'static str) -> Finding {
        self.with([(variable, None::<&str>)])
    }

    pub fn only_if_confirmed(self) -> Finding {
        Finding {
            retry: self.retry.map(|retry| Retry { needs_confirmation: true, ..retry }),
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Tries it on the finding's driver, or on all. `None` if there is nothing to try.
    pub fn try_remedy(&self, facts: &Facts, timeouts: Timeouts) -> io::Result<Option<bool>> {
        let Some(retry) = &self.retry else { return Ok(self.confirmed) };
        retry.run(self.driver.as_ref(), facts, timeouts).map(Some)
    }

    pub fn record_outcome(&mut self, confirmed: Option<bool>) {
        self.confirmed = confirmed;
        if confirmed != Some(true)
            && self.retry.as_ref().is_some_and(|retry| retry.needs_confirmation)
        {
            self.severity = Severity::Note;
        }
    }
}

/// The command that sets a variable.
pub fn export(name: &str, value: &OsStr) -> String {
    if cfg!(windows) {
        format!("set {}", quoted(format!("{name}={}", value.display())))
    } else {
        format!("export {name}={}", quoted(value))
    }
}

/// The command that removes a variable.
pub fn unset(name: &str) -> String {
    if cfg!(windows) { format!("set {name}=") } else { format!("unset {name}") }
}

impl Retry {
    /// Whether a device appears or starts to work, or a newer loader is used.
    fn run(&self, icd: Option<&Icd>, facts: &Facts, timeouts: Timeouts) -> io::Result<bool> {
        let folder = TempFolder::new("clinfo-", |_| Ok(()))?;
        let driver = facts.drivers.iter().find(|driver| Some(&driver.icd) == icd);
        let alone =
            driver.and_then(|driver| Some((slice::from_ref(&driver.icd), driver.alone.as_ref()?)));
        let mut variables = alone.and_then(|_| facts.environment_for_one()).unwrap_or_default();
        let expand =
            |value: OsString| if value == NEW_FOLDER { folder.path().into() } else { value };
        variables.extend(self.variables.iter().map(|(n, value)| (*n, value.clone().map(expand))));
        let before = alone.map_or(&facts.together, |(_, experiment)| experiment);
        let is_about_builds = alone.is_some() && has_unbuildable(before);
        let plan = if is_about_builds { whole_report() } else { names_only() };
        let after = Experiment::run(alone.map(|(icds, _)| icds), variables, &plan, timeouts)?;
        let builds_now =
            is_about_builds && !has_unbuildable(&after) && devices(&after).next().is_some();

        let mut known = platforms(before);
        let has_grown = |now: &PlatformSummary| {
            now.devices.len() > take_matching(&mut known, now).map_or(0, |then| then.devices.len())
        };
        let version = |experiment: &Experiment| {
            experiment.snapshot.loader.as_ref().and_then(|loader| loader.detected_version)
        };
        let is_newer = version(before).is_some() && version(&after) > version(before);
        let (gpus, gpus_before) = (gpu_count(&after), gpu_count(before));
        Ok(after.snapshot.faults.is_empty()
            && (platforms(&after).iter().any(has_grown)
                || gpus > gpus_before
                || (is_newer && gpus == gpus_before)
                || builds_now))
    }
}
