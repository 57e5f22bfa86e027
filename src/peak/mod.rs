//! `clinfo peak`: what each device delivers, and whether that is less than before.

mod baseline;
mod meter;
mod results;
mod subtests;
mod text;

use std::mem;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

pub use baseline::Baseline;

use crate::fields::{Field, Filter};
use crate::probe::{self, Probe};
use crate::protocol::Test;
use crate::snapshot::{Fault, Plan, Snapshot};
use crate::terminal::note;
use baseline::Comparison;
use meter::{Meter, PARAMS};
use results::{DeviceResults, Results};
use subtests::subtests;

pub struct Peak {
    pub filter: Filter,
    pub tests: Vec<Test>,
    pub baseline: Option<Baseline>,
}

pub struct Verdict {
    pub snapshot: Snapshot,
    results: Results,
    comparison: Option<Comparison>,
    has_unchosen: bool,
    has_missing: bool,
}

/// Prints a piece of the text, and returns whether anyone still reads it.
pub type Print<'a> = &'a mut dyn FnMut(&str) -> anyhow::Result<bool>;

impl Peak {
    pub fn run(&self, options: probe::Options, print: Print) -> anyhow::Result<Verdict> {
        let selection = &self.filter.selection;
        let plan = Plan { has_follow_up: true, ..self.filter.plan(&PARAMS.map(Field::of)) };
        let mut probe = probe::gather(&plan, options)?;
        let results = Results::new(self.measure(&mut probe, print)?);
        let snapshot = probe.finish();

        let mut unchosen =
            Vec::from_iter(snapshot.devices(selection).map(|(id, d)| DeviceResults::of(id, d)));
        unchosen.retain(|device| results.devices.iter().all(|other| other.id != device.id));
        let others = selection.is_everything().then_some(&unchosen[..]);
        Ok(Verdict {
            comparison: self.baseline.as_ref().map(|old| old.compare(&results.devices, others)),
            has_unchosen: !unchosen.is_empty(),
            has_missing: !snapshot.missing(selection).is_empty(),
            results,
            snapshot,
        })
    }

    /// Prints the text as it goes. It stops if the reader has left and no baseline needs the rest.
    fn measure(&self, probe: &mut Probe, print: Print) -> anyhow::Result<Vec<DeviceResults>> {
        let devices = self.filter.choose(&probe.snapshot).into_iter();
        let (mut meters, devices): (Vec<_>, Vec<_>) =
            devices.map(|(id, d)| (Meter::of(id, d), DeviceResults::of(id, d))).unzip();
        let rows: usize =
            self.tests.iter().flat_map(|&test| subtests(test)).map(|(_, rows)| rows.len()).sum();
        let style =
            ProgressStyle::with_template("[{bar:30}] {pos}/{len} {msg}")?.progress_chars("=> ");
        let bar = ProgressBar::new((devices.len() * rows) as u64).with_style(style);
        let mut show = |text: String| bar.suspend(|| print(&text));

        let (mut measured, mut platform) = (Vec::new(), None);
        let mut has_checked = false;
        for (index, mut device) in devices.into_iter().enumerate() {
            let id = meters[index].id;
            probe.leaves_time = index + 1 < meters.len();
            if platform.replace(id.platform) != Some(id.platform) {
                show(text::platform(&device))?;
            }
            show(text::device(&device))?;
            for &test in &self.tests {
                bar.set_message(format!("{id} {}", text::title(test)));
                for row in meters[index].rows(probe, test) {
                    bar.inc(1);
                    let has_reader = show(text::row(&row))?;
                    device.results.push(row);
                    if !has_reader && self.baseline.is_none() {
                        measured.push(device);
                        return Ok(measured);
                    }
                }
                if meters[index].has_hung && !mem::replace(&mut has_checked, true) {
                    Meter::give_up_hanging(&mut meters[index..], probe);
                }
            }
            show("\n".into())?;
            measured.push(device);
        }
        Ok(measured)
    }
}

impl Verdict {
    pub fn passed(&self) -> bool {
        !self.results.devices.is_empty()
            && !self.has_missing
            && !self.results.devices.iter().any(DeviceResults::has_failures)
            && self.comparison.as_ref().is_none_or(Comparison::passed)
    }

    /// Says on stderr what the figures do not show.
    pub fn explain(&self) {
        if let Some(Comparison { compared, regressions }) = &self.comparison {
            regressions.iter().for_each(note);
            let count = regressions.len();
            note(format_args!(
                "figures compared with the baseline: {compared}; regressions: {count}"
            ));
        }
        if self.results.devices.is_empty() && self.has_unchosen {
            note("no device meets the requirements");
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut json = json!(self.results);
        json["faults"] = self.snapshot.faults.iter().map(Fault::to_json).collect();
        json["baseline"] = json!(self.comparison);
        json
    }
}
