//! Whether a run has passed, and its JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::comparison::Comparison;
use super::numbers::seconds;
use super::results::Results;
use crate::snapshot::Fault;
use crate::streams::note;

/// What was measured, and how that compares. Every later release reads it as a baseline.
#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    #[serde(flatten)]
    pub(super) results: Results,
    /// The drivers' crashes and hangs.
    pub(super) faults: Vec<Fault>,
    /// The comparison of `--baseline`, or null without it.
    pub(super) baseline: Option<Comparison>,
    /// The comparison of `--compare-siblings`, or null without it.
    pub(super) siblings: Option<Comparison>,
    /// Whether the machine has devices that were not measured.
    #[serde(skip)]
    pub(super) has_unchosen: bool,
    /// Whether a device that the user meant was not measured.
    #[serde(skip)]
    pub(super) has_missing: bool,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        !self.results.devices.is_empty()
            && !self.has_missing
            && self.results.devices.iter().all(|device| device.first_error().is_none())
            && self.baseline.iter().chain(&self.siblings).all(Comparison::passed)
    }

    /// Says on stderr what the figures do not show.
    pub fn explain(&self) {
        for device in &self.results.devices {
            if let (Some(soaked), Some(error)) = (&device.soak, device.first_error()) {
                let time = seconds(soaked.seconds);
                note(format_args!("{}: the soak ended after {time}: {error}", device.located()));
            }
        }
        if let Some(comparison) = &self.baseline {
            comparison.explain("the baseline");
        }
        if let Some(comparison) = &self.siblings {
            comparison.explain("siblings");
        }
        if self.results.devices.is_empty() && self.has_unchosen {
            note("no device meets the requirements");
        }
    }
}
