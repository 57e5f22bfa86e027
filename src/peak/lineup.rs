//! Measuring devices one after another, so that none slows another down.
//!
//! A device that hangs must not cost the others their turn. Before a deadline, one whose call has
//! taken half of the time that was left goes to the back of the line, and the call runs on. After the
//! first such wait or hang, all devices run the test kernel at once, so that those which hang too cost
//! one wait between them.

use std::collections::VecDeque;
use std::time::Instant;

use indicatif::ProgressBar;

use super::meter::Meter;
use super::results::{Outcome, Row};
use super::subtests::parts;
use super::{siblings, text};
use crate::probe::Timeouts;
use crate::protocol::Test;
use crate::snapshot::DeviceId;
use crate::streams::{note, progress};
use crate::sys::threads::Task;

/// Prints a piece of the text, and returns whether anyone still reads it.
pub type Print<'a> = &'a mut dyn FnMut(&str) -> anyhow::Result<bool>;

pub struct Lineup<'a> {
    /// Whether the measuring goes on when nobody reads the text, because a comparison needs it.
    pub outlasts_reader: bool,
    /// Whether a device's worker stays when it has been measured, for a second try.
    pub keeps_workers: bool,
    print: Print<'a>,
    has_reader: bool,
    timeouts: Timeouts,
    bar: ProgressBar,
    /// The device at the front is being measured.
    line: VecDeque<Place>,
    has_tried_test_kernel: bool,
    /// The device whose heading was printed last.
    shown: Option<DeviceId>,
}

/// A device in the line.
struct Place {
    /// Gives the meter back when its call has ended.
    task: Task<Meter>,
    rows_shown: usize,
}

impl<'a> Lineup<'a> {
    pub fn new(print: Print<'a>, timeouts: Timeouts) -> Lineup<'a> {
        Lineup {
            outlasts_reader: false,
            keeps_workers: false,
            print,
            has_reader: true,
            timeouts,
            bar: progress::bar(0),
            line: VecDeque::new(),
            has_tried_test_kernel: false,
            shown: None,
        }
    }

    /// Prints the rows as they come, and gives back the meters that have any.
    pub fn measure(&mut self, mut meters: Vec<Meter>) -> anyhow::Result<Vec<Meter>> {
        for part in meters.iter().flat_map(|meter| &meter.parts) {
            self.bar.inc_length(part.labels.len() as u64);
        }
        let mut measured = Vec::new();
        // A device that is listed twice is never in the line twice, where it could get two contexts.
        while !meters.is_empty() {
            let mut in_line = Vec::new();
            let mut later = Vec::new();
            for meter in meters {
                if in_line.contains(&meter.first_listed) {
                    later.push(meter);
                } else {
                    in_line.push(meter.first_listed);
                    self.line.push_back(Place { task: Task::done(meter), rows_shown: 0 });
                }
            }
            meters = later;
            while let Some(place) = self.line.pop_front() {
                measured.extend(self.advance(place)?);
            }
        }
        Ok(measured)
    }

    /// Waits for the first device's call, and begins its next. Gives its meter when it is finished.
    fn advance(&mut self, Place { task, rows_shown }: Place) -> anyhow::Result<Option<Meter>> {
        let until = if self.line.is_empty() { None } else { self.half_time() };
        let mut meter = match task.wait_until(until) {
            Ok(meter) => meter,
            Err(task) => {
                self.try_test_kernel();
                self.line.push_back(Place { task, rows_shown });
                return Ok(None);
            }
        };
        self.show(&meter, rows_shown)?;
        let rows_shown = meter.results.results.len();
        if !self.has_reader && !self.outlasts_reader {
            return Ok((rows_shown > 0).then_some(meter));
        }
        if meter.has_hung && !self.has_tried_test_kernel {
            self.line.push_front(Place { task: Task::done(meter), rows_shown });
            self.try_test_kernel();
            return Ok(None);
        }
        if let Some(part) = meter.parts.front() {
            self.bar.set_message(format!("{} {}", meter.id, text::title(part.test)));
        } else if meter.is_released {
            self.print("\n")?;
            return Ok(Some(meter));
        }
        let keeps_worker = self.keeps_workers;
        let task = Task::spawn(move || {
            meter.measure_next();
            if meter.parts.is_empty() {
                meter.release();
                if !keeps_worker {
                    meter.supervisor.end_worker();
                }
            }
            meter
        });
        self.line.push_front(Place { task, rows_shown });
        Ok(None)
    }

    /// When half of the time that is left will be gone. In a run that fits, no call takes that long
    /// while a device like its own has yet to be measured. So healthy devices are not measured at once.
    fn half_time(&self) -> Option<Instant> {
        match self.timeouts.remaining() {
            Some(left) if !left.is_zero() => Some(Instant::now() + left / 2),
            _ => None,
        }
    }

    /// Runs it on all devices in the line at once, and puts those that are slow at it last.
    fn try_test_kernel(&mut self) {
        if self.has_tried_test_kernel {
            return;
        }
        self.has_tried_test_kernel = true;
        let mut trying = Vec::new();
        for Place { task, rows_shown } in self.line.drain(..) {
            let task = Task::spawn(move || {
                let mut meter = task.wait();
                meter.try_test_kernel();
                meter
            });
            trying.push(Place { task, rows_shown });
        }
        let until = self.half_time();
        let mut slow = Vec::new();
        for Place { task, rows_shown } in trying {
            match task.wait_until(until) {
                Ok(meter) => self.line.push_back(Place { task: Task::done(meter), rows_shown }),
                Err(task) => slow.push(Place { task, rows_shown }),
            }
        }
        self.line.extend(slow);
    }

    /// Prints the device's rows from this one on, under its heading.
    fn show(&mut self, meter: &Meter, first_row: usize) -> anyhow::Result<()> {
        if self.shown != Some(meter.id) {
            if self.shown.is_none_or(|shown| shown.platform != meter.id.platform) {
                self.print(&text::platform(&meter.results))?;
            }
            self.print(&text::device(&meter.results))?;
            self.shown = Some(meter.id);
        }
        for row in &meter.results.results[first_row..] {
            self.bar.inc(1);
            self.has_reader = self.print(&text::row(row))?;
        }
        Ok(())
    }

    fn print(&mut self, text: &str) -> anyhow::Result<bool> {
        progress::suspend(|| (self.print)(text))
    }
}

/// Repeats each test in which a device lags its siblings, once. A better figure may leave another
/// device behind, so it goes on until there is none that has not had its second try.
pub fn repeat_laggards(meters: &mut [Meter], tolerance: f64) {
    let mut repeated = Vec::new();
    while let Some((index, test)) = next_laggard(meters, &repeated, tolerance) {
        repeated.push((index, test));
        let meter = &mut meters[index];
        let title = meter.results.title();
        note(format_args!("{title} lags, and is measured again: {}", text::title(test)));
        let second: Vec<Row> =
            parts(test).into_iter().flat_map(|part| meter.measure(part)).collect();
        meter.release();
        let first = meter.results.results.iter_mut().filter(|row| row.test == test);
        for (row, again) in first.zip(second) {
            if replaces(&again, row) {
                if let Outcome::Failed { error } = &again.outcome {
                    note(format_args!("{} then failed: {error}", again.label));
                }
                *row = again;
            }
        }
    }
}

/// The index of a device, and a test in which it lags.
fn next_laggard(
    meters: &[Meter],
    repeated: &[(usize, Test)],
    tolerance: f64,
) -> Option<(usize, Test)> {
    let devices: Vec<_> = meters.iter().map(|meter| &meter.results).collect();
    for (index, device) in devices.iter().enumerate() {
        for row in siblings::lagging(&devices, device, tolerance) {
            if !repeated.contains(&(index, row.test)) {
                return Some((index, row.test));
            }
        }
    }
    None
}

/// The better figure counts, but a failure in either try stands.
fn replaces(again: &Row, first: &Row) -> bool {
    first.value().is_some_and(|value| again.slowdown(value).is_none_or(|percent| percent < 0.0))
}
