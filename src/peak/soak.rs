//! Loading all the devices at once, for a long time.

use std::time::Duration;

use indicatif::ProgressBar;

use super::meter::Meter;
use super::numbers::number;
use super::results::{Figure, Outcome, Row, Soaked, Spread, unit};
use super::series::Series;
use super::text::SUSTAINED;
use crate::protocol::{Load, Test};
use crate::snapshot::cards::{self, Identity};
use crate::snapshot::{DeviceId, Failure};
use crate::streams::{note, progress};
use crate::sys::threads::{Task, noting_pause};

const MAX_SLICE: Duration = Duration::from_secs(1);
/// A short soak has shorter slices, so that its series still has a shape.
const MIN_SLICES: u32 = 20;
/// A slice runs over by up to one iteration.
const OVERRUN: Duration = Duration::from_millis(100);

pub struct Soak {
    time: Duration,
    /// The devices that have been added, whether or not they are loaded.
    known: Vec<Known>,
    loads: Vec<Task<Loaded>>,
    /// They stay until the end, to show why a device has stopped.
    bars: Vec<ProgressBar>,
}

struct Known {
    id: DeviceId,
    first_listed: DeviceId,
    identity: Identity,
    is_loaded: bool,
}

/// A device that has had its time, or has failed before that.
struct Loaded {
    meter: Meter,
    series: Series,
    failure: Option<Failure>,
}

impl Soak {
    pub fn new(time: Duration) -> Soak {
        Soak { time, known: Vec::new(), loads: Vec::new(), bars: Vec::new() }
    }

    /// Begins to load these devices. A card that is listed twice is loaded once, since two loads
    /// would share its speed.
    pub fn add(&mut self, meters: Vec<Meter>) {
        for meter in &meters {
            let Meter { id, first_listed, .. } = *meter;
            self.known.push(Known {
                id,
                first_listed,
                identity: meter.identity.clone(),
                is_loaded: false,
            });
        }
        self.known.sort_by_key(|device| device.id);
        let cards = cards::number_listed(&self.known, |device| (device.id, &device.identity));
        for meter in meters {
            let own = self.known.partition_point(|device| device.id < meter.id);
            // A driver that is registered twice may give neither UUID nor address.
            let same = self.known.iter().zip(&cards).find(|&(other, &card)| {
                other.is_loaded && (card == cards[own] || other.first_listed == meter.first_listed)
            });
            if let Some((first, _)) = same {
                let title = meter.results.title();
                note(format_args!("{title} is {} listed again, and is loaded once", first.id));
                continue;
            }
            self.known[own].is_loaded = true;
            let time = self.time;
            let bar = progress::bar(time.as_secs_f64().ceil() as u64);
            self.bars.push(bar.clone());
            self.loads.push(Task::spawn(move || soak(meter, time, &bar)));
        }
    }

    /// Waits until every device has had its time.
    pub fn finish(self) -> Vec<Meter> {
        let loaded: Vec<Loaded> = self.loads.into_iter().map(Task::wait).collect();
        let is_host_shared = loaded.len() > 1 && loaded.iter().any(|one| one.meter.limits.is_cpu);
        loaded.into_iter().map(|one| judge(one, is_host_shared)).collect()
    }
}

fn soak(mut meter: Meter, time: Duration, bar: &ProgressBar) -> Loaded {
    let mut series = Series::default();
    let failure = load(&mut meter, time, &mut series, bar).err();
    let failure = failure.or(meter.supervisor.release(meter.id));
    meter.supervisor.end_worker();
    if let Some(failure) = &failure {
        bar.set_message(format!("s  {}  {failure}", meter.id));
    }
    Loaded { meter, series, failure }
}

fn judge(Loaded { mut meter, series, failure }: Loaded, is_host_shared: bool) -> Meter {
    let mut error = failure.map(|failure| failure.to_string()).or_else(|| series.freeze());
    // A CPU's speed also goes to the other workers, and it takes an integrated GPU's power and memory.
    if error.is_none() && (meter.limits.has_own_memory || !is_host_shared) {
        error = series.collapse();
    }
    let soaked = series.to_soaked();
    let outcome = match error {
        Some(error) => Outcome::Failed { error },
        None => Outcome::Ok(figure(&soaked)),
    };
    meter.results.results.push(Row { test: Test::Soak, label: SUSTAINED.into(), outcome });
    meter.results.soak = Some(soaked);
    meter
}

fn load(
    meter: &mut Meter,
    time: Duration,
    series: &mut Series,
    bar: &ProgressBar,
) -> Result<(), Failure> {
    bar.set_message(format!("s  {}  starting", meter.id));
    while series.seconds() < time.as_secs_f64() {
        let left = time.saturating_sub(Duration::from_secs_f64(series.seconds()));
        let length = left.min(time / MIN_SLICES).min(MAX_SLICE);
        let call = Load { device: meter.id, limits: meter.limits, time: length };
        let (slice, has_paused) =
            noting_pause(|| meter.supervisor.ask_taking(length + OVERRUN, call));
        let slice = slice?;
        // That would look like a freeze, and is not the device's doing.
        if has_paused {
            continue;
        }
        let rate = series.add(slice);
        bar.set_position(series.seconds() as u64);
        bar.set_message(format!("s  {}  {} {}", meter.id, number(rate), unit(Test::Soak)));
    }
    Ok(())
}

fn figure(soaked: &Soaked) -> Figure {
    Figure {
        value: soaked.sustained.expect("there has been a slice"),
        unit: unit(Test::Soak).into(),
        spread: Spread::of(soaked.series.iter().map(|point| point.rate).collect()),
        shape: None,
        buffer_bytes: soaked.memory_bytes,
    }
}
