//! Choosing the devices, measuring them, and comparing the figures.

use std::time::Duration;

use super::baseline::Baseline;
use super::lineup::{self, Lineup, Print};
use super::meter::{self, Meter};
use super::results::{DeviceResults, Results};
use super::soak::Soak;
use super::verdict::Verdict;
use super::{siblings, text};
use crate::fields::Filter;
use crate::probe::{self, Probe};
use crate::protocol::Test;
use crate::snapshot::{DeviceId, Snapshot};
use crate::streams::note;
use crate::sys;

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

/// What came of the measuring, before anything is compared.
#[derive(Default)]
struct Measured {
    chosen: Vec<DeviceId>,
    meters: Vec<Meter>,
    /// The text that is still to be printed.
    text: String,
}

impl Peak {
    pub fn run(
        &self,
        options: probe::Options,
        print: Print,
    ) -> anyhow::Result<(Verdict, Snapshot)> {
        if self.baseline.as_ref().is_some_and(Baseline::is_empty) {
            note("the baseline has no figure of these tests, so there is nothing to compare");
        }
        let plan = self.filter.plan(&meter::fields());
        let (snapshot, measured) = probe::run(&plan, options, |probe| match self.soak {
            Some(time) => Ok(self.load(probe, time, options)),
            None => self.measure(probe, print),
        })?;
        let Measured { chosen, mut meters, text } = measured?;
        print(&text)?;
        meters.sort_by_key(|meter| meter.id);
        let devices = meters.into_iter().map(|meter| meter.results).collect();
        Ok((self.judge(&snapshot, &chosen, devices), snapshot))
    }

    fn measure(&self, probe: &mut Probe, print: Print) -> anyhow::Result<Measured> {
        let mut measured = Measured::default();
        // Figures that may be thrown away are not printed until that is settled.
        let is_provisional = probe.is_provisional;
        let mut print_or_hold = |text: &str| {
            if is_provisional {
                measured.text += text;
                return Ok(true);
            }
            print(text)
        };
        let is_compared = self.baseline.is_some() || self.compares_siblings;
        let mut lineup = Lineup::new(&mut print_or_hold, probe.timeouts);
        lineup.outlasts_reader = is_compared;
        lineup.keeps_workers = self.compares_siblings;
        while let Some(ids) = probe.next_devices() {
            let meters = self.choose(probe, &ids, &mut measured.chosen);
            measured.meters.extend(lineup.measure(meters)?);
        }
        if self.compares_siblings {
            lineup::repeat_laggards(&mut measured.meters, self.tolerance);
        }
        Ok(measured)
    }

    fn load(&self, probe: &mut Probe, time: Duration, options: probe::Options) -> Measured {
        let mut chosen = Vec::new();
        let mut soak = Soak::new(time);
        while let Some(ids) = probe.next_devices() {
            // A driver that hangs in this process could not be left.
            if options.isolate {
                sys::catch_interrupt();
            }
            soak.add(self.choose(probe, &ids, &mut chosen));
        }
        let mut meters = soak.finish();
        meters.sort_by_key(|meter| meter.id);
        let text = text::soak(meters.iter().map(|meter| &meter.results));
        Measured { chosen, meters, text }
    }

    /// Makes a meter for each of these devices that is to be measured, and adds it to `chosen`.
    fn choose(
        &self,
        probe: &mut Probe,
        ids: &[DeviceId],
        chosen: &mut Vec<DeviceId>,
    ) -> Vec<Meter> {
        let mut meters = Vec::new();
        for &id in ids {
            let device = probe.snapshot.device(id).expect("it has answered");
            if self.filter.chooses(id, device) && self.is_numbered(id) {
                chosen.push(id);
                meters.push(Meter::new(probe, id, &self.tests));
            }
        }
        meters
    }

    fn is_numbered(&self, id: DeviceId) -> bool {
        let has = |numbers: &[u32], number| numbers.is_empty() || numbers.contains(&number);
        has(&self.platforms, id.platform) && has(&self.indices, id.index)
    }

    fn judge(
        &self,
        snapshot: &Snapshot,
        chosen: &[DeviceId],
        devices: Vec<DeviceResults>,
    ) -> Verdict {
        let selection = &self.filter.selection;
        let omissions = self.omissions(snapshot, chosen);
        for omission in &omissions {
            note(omission);
        }
        let mut unchosen = Vec::new();
        for (id, device) in snapshot.devices(selection) {
            let other = DeviceResults::of(id, device);
            if devices.iter().all(|measured| measured.id != other.id) {
                unchosen.push(other);
            }
        }
        let others = selection.is_everything().then_some(&unchosen[..]);
        Verdict {
            baseline: self
                .baseline
                .as_ref()
                .map(|old| old.compare(&devices, others, self.tolerance)),
            siblings: self.compares_siblings.then(|| siblings::compare(&devices, self.tolerance)),
            has_unchosen: !unchosen.is_empty(),
            has_missing: !omissions.is_empty() || !snapshot.missing(selection).is_empty(),
            results: Results::new(devices),
            faults: snapshot.faults.clone(),
        }
    }

    /// What the user meant and was not measured, in words.
    fn omissions(&self, snapshot: &Snapshot, chosen: &[DeviceId]) -> Vec<String> {
        let mut omissions = Vec::new();
        for &number in &self.platforms {
            if chosen.iter().all(|id| id.platform != number) {
                omissions.push(format!("--cl-platform {number} chooses no device"));
            }
        }
        for &index in &self.indices {
            if chosen.iter().all(|id| id.index != index) {
                omissions.push(format!("--cl-device {index} chooses no device"));
            }
        }
        // A run that judges cards must not pass because a bad one was too unwell to be chosen.
        if self.baseline.is_some() || self.compares_siblings || self.soak.is_some() {
            for (id, device) in snapshot.devices(&self.filter.selection) {
                if !chosen.contains(&id) && self.is_numbered(id) && self.filter.may_mean(id, device)
                {
                    omissions.push(format!("device {id} cannot be measured"));
                }
            }
        }
        omissions
    }
}
