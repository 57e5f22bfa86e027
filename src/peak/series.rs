//! A soak's rate over time, and whether that shows a bad card.
//!
//! Everything is weighed by time. A freeze is a single slice, however long it lasts.

use super::numbers::{number, seconds};
use super::results::{Point, SOAK_LOAD, Soaked};
use crate::protocol::Slice;

const MAX_POINTS: usize = 256;
/// Windows resets a GPU that is silent for this long.
const FREEZE_SECONDS: f64 = 2.0;
/// A card that leaves its boost clock keeps more than this share of its best rate.
const COLLAPSE: f64 = 0.45;
/// Time below that is a dip while it is at most this share of the soak, or a second.
const DIP_SHARE: f64 = 0.15;
/// Nor does any one dip last longer than this.
const MAX_DIP_SECONDS: f64 = 30.0;

#[derive(Default)]
pub struct Series {
    /// One for each slice.
    points: Vec<Point>,
    total: Slice,
}

impl Series {
    /// Returns the slice's rate.
    pub fn add(&mut self, slice: Slice) -> f64 {
        let total = &mut self.total;
        total.seconds += slice.seconds;
        total.busy_seconds += slice.busy_seconds;
        total.longest_stall = total.longest_stall.max(slice.longest_stall);
        total.bytes += slice.bytes;
        total.buffer_bytes = slice.buffer_bytes;
        total.verified += slice.verified;
        let rate = slice.operations / slice.busy_seconds / 1e9;
        self.points.push(Point { seconds: total.seconds, rate });
        rate
    }

    pub fn seconds(&self) -> f64 {
        self.total.seconds
    }

    /// The error cell, if the device froze.
    pub fn freeze(&self) -> Option<String> {
        let stall = self.total.longest_stall;
        (stall >= FREEZE_SECONDS).then(|| format!("<frozen: no result for {}>", seconds(stall)))
    }

    /// The error cell, if the rate fell to a fraction for more than a dip.
    pub fn collapse(&self) -> Option<String> {
        let best = self.points.iter().map(|point| point.rate).fold(0.0, f64::max);
        let (mut in_all, mut in_a_row, mut longest) = (0.0, 0.0, 0f64);
        for (rate, length) in stretches(&self.points, 0.0, self.seconds()) {
            if rate < COLLAPSE * best {
                in_all += length;
                in_a_row += length;
                longest = longest.max(in_a_row);
            } else {
                in_a_row = 0.0;
            }
        }
        if in_all <= (DIP_SHARE * self.seconds()).max(1.0) && longest <= MAX_DIP_SECONDS {
            return None;
        }
        let (percent, best, time) = (100.0 * COLLAPSE, number(best), seconds(in_all));
        Some(format!(
            "<collapsed: under {percent:.0}% of its best rate, {best} GFLOPS, for {time}>"
        ))
    }

    pub fn to_soaked(&self) -> Soaked {
        let Slice { seconds, busy_seconds, bytes, buffer_bytes, verified, .. } = self.total;
        let mut soaked = Soaked { load: SOAK_LOAD, seconds, verified, ..Soaked::default() };
        if let Some(first) = self.points.first() {
            let mean = mean_rate(&self.points, 0.0, seconds);
            soaked.first = Some(first.rate);
            soaked.mean = Some(mean);
            let later = median_rate(&self.points, seconds / 2.0, seconds);
            soaked.sustained = Some(later.min(mean).min(lasting_low(&self.points)));
            soaked.memory_rate = Some(bytes / busy_seconds / 1e9);
            soaked.memory_bytes = Some(buffer_bytes);
            soaked.series = merged(&self.points);
        }
        soaked
    }
}

/// Each rate that held between the two times, and for how many seconds of them.
fn stretches(points: &[Point], from: f64, to: f64) -> Vec<(f64, f64)> {
    let mut stretches = Vec::new();
    let mut start = from;
    for point in &points[points.partition_point(|point| point.seconds <= from)..] {
        stretches.push((point.rate, point.seconds.min(to) - start));
        start = point.seconds;
        if start >= to {
            break;
        }
    }
    stretches
}

pub fn mean_rate(points: &[Point], from: f64, to: f64) -> f64 {
    let work: f64 = stretches(points, from, to).iter().map(|(rate, length)| rate * length).sum();
    work / (to - from)
}

/// The rate that was reached for half of the time.
fn median_rate(points: &[Point], from: f64, to: f64) -> f64 {
    let mut stretches = stretches(points, from, to);
    stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = (to - from) / 2.0;
    for (rate, length) in stretches {
        left -= length;
        if left <= 0.0 {
            return rate;
        }
    }
    unreachable!("the lengths add up to the whole time")
}

/// The lowest rate that was not exceeded for longer than a dip.
fn lasting_low(points: &[Point]) -> f64 {
    let mut lowest = f64::INFINITY;
    for end in points.iter().map(|point| point.seconds).filter(|&end| end > MAX_DIP_SECONDS) {
        let rates = stretches(points, end - MAX_DIP_SECONDS, end);
        lowest = lowest.min(rates.iter().map(|(rate, _)| *rate).fold(0.0, f64::max));
    }
    lowest
}

fn merged(points: &[Point]) -> Vec<Point> {
    let mut merged: Vec<Point> = Vec::new();
    for neighbours in points.chunks(points.len().div_ceil(MAX_POINTS)) {
        let from = merged.last().map_or(0.0, |last| last.seconds);
        let to = neighbours[neighbours.len() - 1].seconds;
        merged.push(Point { seconds: to, rate: mean_rate(neighbours, from, to) });
    }
    merged
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each phase has this many slices of a second, at this rate.
    fn series(phases: &[(u32, f64)]) -> Series {
        let mut series = Series::default();
        for &(count, rate) in phases {
            let slice = Slice { seconds: 1.0, busy_seconds: 1.0, verified: 3, ..Slice::default() };
            for _ in 0..count {
                series.add(Slice { operations: rate * 1e9, ..slice });
            }
        }
        series
    }

    #[test]
    fn a_collapse_is_deep_and_lasts() {
        for (phases, has_collapsed) in [
            (&[(60, 100.0), (1740, 55.0)][..], false),
            (&[(900, 100.0), (20, 10.0), (880, 100.0)], false),
            (&[(10, 100.0), (2, 10.0), (8, 100.0)], false),
            (&[(900, 100.0), (40, 10.0), (860, 100.0)], true),
            (&[(13, 100.0), (7, 30.0)], true),
            (&[(7, 30.0), (13, 100.0)], true),
            (&[(1, 100.0), (1799, 30.0)], true),
            (&[(4, 100.0), (1, 10.0)].repeat(50), true),
        ] {
            assert_eq!(series(phases).collapse().is_some(), has_collapsed, "{phases:?}");
        }
    }

    #[test]
    fn lost_work_and_a_long_fall_lower_the_sustained_rate() {
        let sustained = |phases| series(phases).to_soaked().sustained.unwrap().round();
        assert_eq!(sustained(&[(8, 50.0), (12, 100.0)]), 80.0);
        assert_eq!(sustained(&[(1740, 100.0), (60, 50.0)]), 50.0);
        assert_eq!(sustained(&[(1500, 100.0), (20, 50.0), (280, 100.0)]), 99.0);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_length_keeps_its_totals_in_few_points(count in 3..2000u32) {
            let soaked = series(&[(count, 9.0), (2 * count, 5.0)]).to_soaked();
            let Soaked { seconds, first, sustained, verified, series, .. } = soaked;
            prop_assert_eq!((seconds, verified), ((3 * count).into(), 9 * u64::from(count)));
            prop_assert_eq!((first, sustained), (Some(9.0), Some(5.0)));
            prop_assert!(((3 * count).min(128) as usize..=MAX_POINTS).contains(&series.len()));
            prop_assert!((mean_rate(&series, 0.0, seconds) - 19.0 / 3.0).abs() < 1e-9);
        }
    }
}
