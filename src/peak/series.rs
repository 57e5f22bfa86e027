//! A soak's rate over time, in bounded memory.

use serde::{Deserialize, Serialize};

use super::results::Spread;
use crate::protocol::Slice;

const MAX_POINTS: usize = 256;

/// What a device did in a soak, whether or not it lasted. Rates are in GFLOPS.
#[derive(Serialize, Deserialize)]
pub struct Soaked {
    pub seconds: f64,
    pub first: Option<f64>,
    /// The median of the later half, which a dip does not move.
    pub sustained: Option<f64>,
    pub verified: u64,
    pub series: Vec<Point>,
}

#[derive(Serialize, Deserialize)]
pub struct Point {
    /// When the stretch that has this rate ended.
    pub seconds: f64,
    pub rate: f64,
}

/// When it is full, neighbouring points are merged, and later ones take twice as many slices.
#[derive(Default)]
pub struct Series {
    points: Vec<Slice>,
    slices: u64,
    merges: u32,
    first: Option<f64>,
}

impl Series {
    /// Returns the slice's rate.
    pub fn add(&mut self, slice: Slice) -> f64 {
        if self.slices == (MAX_POINTS as u64) << self.merges {
            self.points = self.points.chunks(2).map(sum).collect();
            self.merges += 1;
        }
        match self.points.last_mut().filter(|_| !self.slices.is_multiple_of(1 << self.merges)) {
            Some(last) => *last = sum(&[*last, slice]),
            None => self.points.push(slice),
        }
        self.slices += 1;
        self.first.get_or_insert(rate(&slice));
        rate(&slice)
    }

    pub fn seconds(&self) -> f64 {
        sum(&self.points).seconds
    }

    pub fn finish(self) -> Soaked {
        let series = Vec::from_iter(self.points.iter().scan(0.0, |seconds, slice| {
            *seconds += slice.seconds;
            Some(Point { seconds: *seconds, rate: rate(slice) })
        }));
        let later = Vec::from_iter(series[series.len() / 2..].iter().map(|point| point.rate));
        let Slice { seconds, verified, .. } = sum(&self.points);
        let sustained = (!later.is_empty()).then(|| Spread::of(later).median);
        Soaked { seconds, first: self.first, sustained, verified, series }
    }
}

fn rate(slice: &Slice) -> f64 {
    slice.operations / slice.busy_seconds / 1e9
}

fn sum(slices: &[Slice]) -> Slice {
    slices.iter().fold(Slice::default(), |all, next| Slice {
        seconds: all.seconds + next.seconds,
        busy_seconds: all.busy_seconds + next.busy_seconds,
        operations: all.operations + next.operations,
        verified: all.verified + next.verified,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_length_keeps_its_totals_in_few_points(count in 8..5000u32) {
            let mut series = Series::default();
            for second in 0..count {
                let operations = if second < count / 3 { 9e9 } else { 5e9 };
                series.add(Slice { seconds: 1.0, busy_seconds: 1.0, operations, verified: 3 });
            }
            let Soaked { seconds, first, sustained, verified, series } = series.finish();
            prop_assert_eq!((seconds, verified), (count.into(), 3 * u64::from(count)));
            prop_assert_eq!((first, sustained), (Some(9.0), Some(5.0)));
            prop_assert!((count.min(128) as usize..=MAX_POINTS).contains(&series.len()));
            prop_assert_eq!(series[series.len() - 1].seconds, seconds);
        }
    }
}
