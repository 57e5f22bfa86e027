//! Measuring the devices, one after another.

use std::mem;

use super::meter::Meter;
use super::results::{DeviceResults, Outcome, Row};
use super::subtests::subtests;
use super::{Peak, Print, siblings, text};
use crate::probe::Probe;
use crate::streams::{note, progress};

/// Prints the text as it goes. It stops if the reader has left and no comparison needs the rest.
pub fn measure(
    peak: &Peak,
    probe: &mut Probe,
    meters: &mut [Meter],
    devices: &mut Vec<DeviceResults>,
    print: Print,
) -> anyhow::Result<()> {
    let rows: usize =
        peak.tests.iter().flat_map(|&test| subtests(test)).map(|(_, rows)| rows.len()).sum();
    let bar = progress::bar((devices.len() * rows) as u64);
    let mut show = |text: String| progress::suspend(|| print(&text));

    let (mut platform, mut has_checked) = (None, false);
    for index in 0..devices.len() {
        let id = meters[index].id;
        let has_next = index + 1 < meters.len();
        probe.leaves_time = has_next;
        if platform.replace(id.platform) != Some(id.platform) {
            show(text::platform(&devices[index]))?;
        }
        show(text::device(&devices[index]))?;
        for &test in &peak.tests {
            bar.set_message(format!("{id} {}", text::title(test)));
            for row in meters[index].rows(probe, test) {
                bar.inc(1);
                let has_reader = show(text::row(&row))?;
                devices[index].results.push(row);
                if !has_reader && peak.baseline.is_none() && !peak.compares_siblings {
                    devices.truncate(index + 1);
                    return Ok(());
                }
            }
            if meters[index].has_hung && !mem::replace(&mut has_checked, true) {
                Meter::give_up_hanging(&mut meters[index..], probe);
            }
        }
        show("\n".into())?;
        if has_next || peak.compares_siblings {
            meters[index].release(probe);
        }
    }
    Ok(())
}

/// Repeats each test in which a device lags its siblings, once. A better figure may leave another
/// device behind, so it goes on until there is none that has not had its second try.
pub fn repeat_laggards(
    probe: &mut Probe,
    meters: &mut [Meter],
    devices: &mut [DeviceResults],
    tolerance: f64,
) {
    let mut repeated = Vec::new();
    loop {
        let untried = devices.iter().enumerate().find_map(|(index, device)| {
            let rows = siblings::lagging(devices, device, tolerance).into_iter();
            rows.map(|row| (index, row.test)).find(|next| !repeated.contains(next))
        });
        let Some((index, test)) = untried else { return };
        repeated.push((index, test));
        let device = &mut devices[index];
        note(format_args!("{} lags, and is measured again: {}", device.title(), text::title(test)));
        let rows = device.results.iter_mut().filter(|row| row.test == test);
        for (row, again) in rows.zip(meters[index].rows(probe, test)) {
            if replaces(&again, row) {
                if let Outcome::Failed { error } = &again.outcome {
                    note(format_args!("{} then failed: {error}", again.label));
                }
                *row = again;
            }
        }
        meters[index].release(probe);
    }
}

/// The better figure counts, but a failure in either try stands.
fn replaces(again: &Row, first: &Row) -> bool {
    first.value().is_some_and(|value| again.slowdown(value).is_none_or(|percent| percent < 0.0))
}
