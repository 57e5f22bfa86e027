//! A cause, its evidence and its remedy.

use schemars::JsonSchema;
use serde::Serialize;

use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::{Change, Gpu};
use crate::snapshot::Icd;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It costs a device, or would break applications.
    #[default]
    Error,
    /// It is amiss, but does no harm now.
    Warning,
    /// It is worth knowing, and nothing is amiss.
    Note,
}

/// A cause, its evidence and its remedy. The wording may change between releases.
#[derive(Default, Serialize, JsonSchema)]
pub struct Finding {
    /// The kind of cause, such as `icd-malformed`. The manual lists them.
    pub id: &'static str,
    /// Only an error makes the status 1.
    pub severity: Severity,
    /// What is wrong, in a sentence or two.
    pub verdict: String,
    /// The lines that show it.
    pub evidence: Vec<String>,
    /// What to do, in a sentence or two.
    pub remedy: String,
    /// The remedy, to paste into bash, or on Windows into cmd. IMAGE and PROGRAM stand for your
    /// own. It is empty if no command is known, or if the remedy failed.
    pub commands: Vec<String>,
    /// Whether the remedy brought back what was missing, or null if it was not tried.
    pub confirmed: Option<bool>,
    #[serde(skip)]
    pub proposal: Option<Proposal>,
    /// The driver that it is about.
    #[serde(skip)]
    pub driver: Option<Icd>,
    /// The addresses of the missing GPUs that it explains.
    #[serde(skip)]
    pub gpus: Vec<String>,
}

/// A trial of all the drivers, which is yet to show whether the remedy works.
pub struct Proposal {
    pub changes: Vec<Change>,
    pub aim: Aim,
    /// What the finding is worth if it does not.
    severity_in_vain: Severity,
}

/// What a remedy must bring about.
#[derive(Clone, Copy)]
pub enum Aim {
    /// No device may go.
    MoreDevices,
    NewerLoader,
    /// What is missing appears. The drivers that were chosen before may go.
    OtherDrivers,
    /// The one driver that is left has a device.
    OneDriver,
}

impl Finding {
    pub fn new(id: &'static str, severity: Severity, verdict: impl Into<String>) -> Finding {
        Finding { id, severity, verdict: verdict.into(), ..Finding::default() }
    }

    pub fn error(id: &'static str, verdict: impl Into<String>) -> Finding {
        Finding::new(id, Severity::Error, verdict)
    }

    pub fn note(id: &'static str, verdict: impl Into<String>) -> Finding {
        Finding::new(id, Severity::Note, verdict)
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item: ToString>) -> Finding {
        self.evidence.extend(lines.into_iter().map(|line| line.to_string()));
        self
    }

    /// Adds a sentence or two to the remedy.
    pub fn remedy(mut self, sentences: impl AsRef<str>) -> Finding {
        if !self.remedy.is_empty() {
            self.remedy.push(' ');
        }
        self.remedy.push_str(sentences.as_ref());
        self
    }

    pub fn command(self, command: impl Into<String>) -> Finding {
        self.commands([command.into()])
    }

    pub fn commands(mut self, commands: impl IntoIterator<Item = String>) -> Finding {
        self.commands.extend(commands);
        self
    }

    /// It then also explains the missing GPUs that this driver should list.
    pub fn about(self, facts: &Facts, driver: &Driver) -> Finding {
        Finding { driver: Some(driver.icd.clone()), ..self }.explains(facts.owed_by(driver))
    }

    pub fn explains<'a>(mut self, gpus: impl IntoIterator<Item = &'a Gpu>) -> Finding {
        self.gpus.extend(gpus.into_iter().map(|gpu| gpu.address.clone()));
        self
    }

    /// The remedy is changes that a trial has shown to work.
    pub fn cured_by(self, facts: &Facts, changes: &[Change]) -> Finding {
        Finding { confirmed: Some(true), ..self.commands(facts.environment.commands(changes)) }
    }

    /// The remedy is changes that have yet to be tried.
    pub fn proposing(self, facts: &Facts, changes: Vec<Change>, aim: Aim) -> Finding {
        self.commands(facts.environment.commands(&changes)).tried_as(changes, aim)
    }

    /// These changes do for one process what the commands would do.
    pub fn tried_as(self, changes: Vec<Change>, aim: Aim) -> Finding {
        Finding {
            proposal: Some(Proposal { changes, aim, severity_in_vain: self.severity }),
            ..self
        }
    }

    /// Makes it a mere note if its proposal fails.
    pub fn only_if_confirmed(mut self) -> Finding {
        if let Some(proposal) = &mut self.proposal {
            proposal.severity_in_vain = Severity::Note;
        }
        self
    }

    /// A remedy that has failed is not advised.
    pub fn record_trial(&mut self, has_helped: bool) {
        self.confirmed = Some(has_helped);
        if let Some(proposal) = self.proposal.as_ref().filter(|_| !has_helped) {
            self.severity = proposal.severity_in_vain;
            self.commands.clear();
            self.remedy = match self.severity {
                Severity::Error => {
                    "Mending this alone brought no device in a trial, so look for a second cause."
                        .into()
                }
                _ => "Nothing needs doing: mending this brought no device in a trial.".into(),
            };
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
