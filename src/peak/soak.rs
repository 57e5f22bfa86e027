//! Loading all the devices at once, for a long time.

use std::time::Duration;

use super::meter::Meter;
use super::results::{DeviceResults, Figure, Outcome, Row, Spread, unit};
use super::series::{Series, Soaked};
use super::text::{self, number};
use crate::probe::{OwnWorker, Probe};
use crate::protocol::{Load, Test};
use crate::snapshot::cards;
use crate::streams::{note, progress};

pub const LABEL: &str = "sustained";
const MAX_SLICE: Duration = Duration::from_secs(1);
/// A short soak has shorter slices, so that its series still has a shape.
const MIN_SLICES: u32 = 20;

/// Leaves out the devices whose card is listed a second time, since two loads would share its speed.
pub fn drop_repeats(probe: &mut Probe, meters: &mut Vec<Meter>, devices: &mut Vec<DeviceResults>) {
    let cards = cards::number_listed(meters, |meter| (meter.id, &meter.identity));
    // A driver that is registered twice may give neither UUID nor address.
    let firsts = Vec::from_iter(meters.iter().map(|meter| probe.first_listed(meter.id)));
    for index in (0..meters.len()).rev() {
        let is_same =
            |&other: &usize| cards[other] == cards[index] || firsts[other] == firsts[index];
        let Some(first) = (0..index).find(is_same).map(|other| meters[other].id) else { continue };
        meters.remove(index);
        let repeat = devices.remove(index);
        note(format_args!("{} is {first} listed again, and is loaded once", repeat.title()));
    }
}

pub fn run(time: Duration, probe: &mut Probe, meters: &[Meter], devices: &mut [DeviceResults]) {
    let ids = Vec::from_iter(meters.iter().map(|meter| meter.id));
    let bars = Vec::from_iter(ids.iter().map(|_| progress::bar(time.as_secs_f64().ceil() as u64)));
    let ends = probe.with_own_workers(&ids, |index, worker| {
        let show = |seconds: f64, status: &str| {
            bars[index].set_position(seconds as u64);
            bars[index].set_message(format!("s  {}  {status}", ids[index]));
        };
        load(time, &meters[index], worker, show)
    });
    for (device, (soaked, outcome)) in devices.iter_mut().zip(ends) {
        device.results.push(Row { test: Test::Soak, label: LABEL.into(), outcome });
        device.soak = Some(soaked);
    }
}

fn load(
    time: Duration,
    meter: &Meter,
    worker: &mut OwnWorker,
    show: impl Fn(f64, &str),
) -> (Soaked, Outcome) {
    let mut series = Series::default();
    show(0.0, "starting");
    loop {
        let left = time.saturating_sub(Duration::from_secs_f64(series.seconds()));
        let slice = left.min(time / MIN_SLICES).min(MAX_SLICE);
        let call = Load { device: meter.id, limits: meter.limits, time: slice };
        // A slice runs over by up to one iteration.
        match worker.ask_taking(slice + Duration::from_millis(100), call) {
            Ok(slice) => {
                let rate = number(series.add(slice));
                show(series.seconds(), &format!("{rate} {}", unit(Test::Soak)));
            }
            Err(failure) => {
                show(series.seconds(), &failure.to_string());
                return (series.finish(), Outcome::Failed { error: failure.to_string() });
            }
        }
        if series.seconds() >= time.as_secs_f64() {
            break;
        }
    }
    let soaked = series.finish();
    let figure = Figure {
        value: soaked.sustained.expect("there has been a slice"),
        unit: unit(Test::Soak).into(),
        spread: Spread::of(soaked.series.iter().map(|point| point.rate).collect()),
        shape: None,
        buffer_bytes: None,
    };
    (soaked, Outcome::Ok(figure))
}

/// Names on stderr the devices that did not last.
pub fn explain(devices: &[DeviceResults]) {
    for device in devices {
        if let Some((soaked, error)) = device.soak.as_ref().zip(device.first_error()) {
            let (who, when) = (device.located(), text::seconds(soaked.seconds));
            note(format_args!("{who}: the soak ended after {when}: {error}"));
        }
    }
}
