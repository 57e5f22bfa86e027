//! A soak's rate over time, in bounded memory.

use super::results::{Point, Soaked, Spread};
use crate::protocol::Slice;

const MAX_POINTS: usize = 256;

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
        let starts_point = self.slices.is_multiple_of(1 << self.merges);
        match self.points.last_mut() {
            Some(last) if !starts_point => *last = sum(&[*last, slice]),
            _ => self.points.push(slice),
        }
        self.slices += 1;
        self.first.get_or_insert(rate(&slice));
        rate(&slice)
    }

    pub fn seconds(&self) -> f64 {
        sum(&self.points).seconds
    }

    pub fn finish(self) -> Soaked {
        let mut series = Vec::new();
        let mut seconds = 0.0;
        for slice in &self.points {
            seconds += slice.seconds;
            series.push(Point { seconds, rate: rate(slice) });
        }
        let later_half = &series[series.len() / 2..];
        let sustained = Spread::median(later_half.iter().map(|point| point.rate).collect());
        Soaked {
            seconds,
            first: self.first,
            sustained,
            verified: sum(&self.points).verified,
            series,
        }
    }
}

fn rate(slice: &Slice) -> f64 {
    slice.operations / slice.busy_seconds / 1e9
}

fn sum(slices: &[Slice]) -> Slice {
    let mut all = Slice::default();
    for slice in slices {
        all.seconds += slice.seconds;
        all.busy_seconds += slice.busy_seconds;
        all.operations += slice.operations;
        all.verified += slice.verified;
    }
    all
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
