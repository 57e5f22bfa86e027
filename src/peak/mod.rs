//! `clinfo peak`: what each device delivers, and whether that is less than it should.

mod baseline;
mod comparison;
mod meter;
mod results;
mod series;
mod siblings;
mod soak;
mod subtests;
mod survey;
mod text;

use std::time::Duration;

use serde_json::json;

pub use baseline::Baseline;

use crate::fields::Filter;
use crate::probe;
use crate::protocol::Test;
use crate::snapshot::{DeviceId, Fault, Plan, Snapshot};
use crate::streams::note;
use crate::sys;
use comparison::Comparison;
use meter::Meter;
use results::{DeviceResults, Results};

pub struct Peak {
    pub filter: Filter,
    /// clpeak's way to choose: the numbers of platforms, and of devices in each. Empty means all.
    pub platforms: Vec<u32>,
    pub indices: Vec<u32>,
    pub tests: Vec<Test>,
    /// Set exactly if the test is [`Test::Soak`].
    pub soak: Option<Duration>,
    pub baseline: Option<Baseline>,
    pub compares_siblings: bool,
    /// In percent.
    pub tolerance: f64,
}

pub struct Verdict {
    pub snapshot: Snapshot,
    results: Results,
    baseline: Option<Comparison>,
    siblings: Option<Comparison>,
    has_unchosen: bool,
    has_missing: bool,
}

/// Prints a piece of the text, and returns whether anyone still reads it.
pub type Print<'a> = &'a mut dyn FnMut(&str) -> anyhow::Result<bool>;

impl Peak {
    pub fn run(&self, options: probe::Options, print: Print) -> anyhow::Result<Verdict> {
        let selection = &self.filter.selection;
        let plan = Plan { has_follow_up: true, ..self.filter.plan(&meter::fields()) };
        let mut probe = probe::gather(&plan, options)?;
        let mut chosen = self.filter.choose(&probe.snapshot);
        chosen.retain(|&(id, _)| self.is_numbered(id));
        let (mut meters, mut devices): (Vec<_>, Vec<_>) =
            chosen.into_iter().map(|(id, d)| (Meter::of(id, d), DeviceResults::of(id, d))).unzip();
        let has_missing = self.note_unused_numbers(&meters)
            | self.note_left_out(&probe.snapshot, &meters)
            | !probe.snapshot.missing(selection).is_empty();
        if self.soak.is_some() {
            soak::drop_repeats(&mut probe, &mut meters, &mut devices);
        }
        if self.baseline.as_ref().is_some_and(Baseline::is_empty) {
            note("the baseline has no figure of these tests, so there is nothing to compare");
        }
        if self.compares_siblings && !siblings::has_any(&devices) {
            note("no two devices are of one platform and model, so there is nothing to compare");
        }

        if let Some(time) = self.soak {
            // A driver that hangs in this process could not be left.
            if options.isolate {
                sys::catch_interrupt();
            }
            soak::run(time, &mut probe, &meters, &mut devices);
            print(&text::soak(&devices))?;
        } else {
            survey::measure(self, &mut probe, &mut meters, &mut devices, print)?;
            if self.compares_siblings {
                survey::repeat_laggards(&mut probe, &mut meters, &mut devices, self.tolerance);
            }
        }
        let snapshot = probe.finish();

        let mut unchosen =
            Vec::from_iter(snapshot.devices(selection).map(|(id, d)| DeviceResults::of(id, d)));
        unchosen.retain(|device| devices.iter().all(|other| other.id != device.id));
        let others = selection.is_everything().then_some(&unchosen[..]);
        Ok(Verdict {
            baseline: self
                .baseline
                .as_ref()
                .map(|old| old.compare(&devices, others, self.tolerance)),
            siblings: self.compares_siblings.then(|| siblings::compare(&devices, self.tolerance)),
            has_unchosen: !unchosen.is_empty(),
            has_missing,
            results: Results::new(devices),
            snapshot,
        })
    }

    fn is_numbered(&self, id: DeviceId) -> bool {
        let has = |numbers: &[u32], number| numbers.is_empty() || numbers.contains(&number);
        has(&self.platforms, id.platform) && has(&self.indices, id.index)
    }

    /// A run that judges cards must not pass because a bad one was too unwell to be chosen. This names
    /// each such device, and returns whether there is any.
    fn note_left_out(&self, snapshot: &Snapshot, meters: &[Meter]) -> bool {
        let is_judged = self.baseline.is_some() || self.compares_siblings || self.soak.is_some();
        let left_out = snapshot.devices(&self.filter.selection).filter(|&(id, device)| {
            let is_meant = self.is_numbered(id) && self.filter.may_mean(id, device);
            is_judged && is_meant && meters.iter().all(|meter| meter.id != id)
        });
        left_out.inspect(|(id, _)| note(format_args!("device {id} cannot be measured"))).count() > 0
    }

    /// Names each `--cl-*` number that chooses no device, and returns whether there is any.
    fn note_unused_numbers(&self, meters: &[Meter]) -> bool {
        let platforms =
            self.platforms.iter().filter(|&&n| meters.iter().all(|m| m.id.platform != n));
        let indices = self.indices.iter().filter(|&&n| meters.iter().all(|m| m.id.index != n));
        let flags = platforms.map(|n| ("platform", n)).chain(indices.map(|n| ("device", n)));
        flags.inspect(|(kind, n)| note(format_args!("--cl-{kind} {n} chooses no device"))).count()
            > 0
    }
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
        soak::explain(&self.results.devices);
        self.baseline.iter().for_each(|comparison| comparison.explain("the baseline"));
        self.siblings.iter().for_each(|comparison| comparison.explain("siblings"));
        if self.results.devices.is_empty() && self.has_unchosen {
            note("no device meets the requirements");
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut json = json!(self.results);
        json["faults"] = self.snapshot.faults.iter().map(Fault::to_json).collect();
        json["baseline"] = json!(self.baseline);
        json["siblings"] = json!(self.siblings);
        json
    }
}
