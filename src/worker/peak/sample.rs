//! Timing an iteration of some work: first finding its size, then taking samples.

use std::time::Instant;

use crate::snapshot::Failure;

/// An iteration grows until it takes this long: enough to time, and far from any display's watchdog.
pub const ITERATION_SECONDS: f64 = 0.012;
const MAX_SAMPLES: usize = 6;
const MIN_SAMPLES: usize = 3;
/// After this long, sampling stops as soon as it has the minimum number.
const SAMPLING_SECONDS: f64 = 0.5;

/// Doubles the size of an iteration until it is long enough. Returns that size, and its time.
pub fn calibrate(
    mut size: u64,
    mut iteration: impl FnMut(u64) -> Result<f64, Failure>,
) -> Result<(u64, f64), Failure> {
    loop {
        let mut seconds = iteration(size)?;
        if seconds >= ITERATION_SECONDS {
            // Time it again: the driver may have been compiling, or been interrupted.
            seconds = seconds.min(iteration(size)?);
        }
        if seconds >= ITERATION_SECONDS {
            return Ok((size, seconds));
        }
        size <<= ((ITERATION_SECONDS / seconds) as u64).clamp(2, 16).ilog2();
    }
}

pub fn sample<T>(mut iteration: impl FnMut() -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < MIN_SAMPLES
        || (samples.len() < MAX_SAMPLES && start.elapsed().as_secs_f64() < SAMPLING_SECONDS)
    {
        samples.push(iteration()?);
    }
    Ok(samples)
}

/// Samples iterations of this size, or of a larger one if they turn out too short to mean anything.
pub fn sample_from(
    mut size: u64,
    mut iteration: impl FnMut(u64) -> Result<f64, Failure>,
) -> Result<(u64, Vec<f64>), Failure> {
    loop {
        let samples = sample(|| iteration(size))?;
        if samples.iter().all(|&seconds| seconds >= ITERATION_SECONDS / 3.0) {
            return Ok((size, samples));
        }
        size = calibrate(2 * size, &mut iteration)?.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iteration_grows_to_the_device_and_no_further() {
        for seconds_a_unit in [1e-9, 3e-6, 1e-3, 0.01] {
            let mut longest = 0f64;
            let iteration = |size| {
                longest = longest.max(size as f64 * seconds_a_unit);
                Ok(size as f64 * seconds_a_unit)
            };
            assert!(calibrate(1, iteration).unwrap().1 >= ITERATION_SECONDS);
            assert!(longest < 2.0 * ITERATION_SECONDS);
        }
    }

    #[test]
    fn one_slow_iteration_does_not_end_the_growth() {
        let mut compiling = Some(5.0);
        let iteration = |size| Ok(compiling.take().unwrap_or(size as f64 * 1e-3));
        assert_eq!(calibrate(1, iteration).unwrap().0, 16);
        assert_eq!(sample_from(1, |size| Ok(size as f64 * 1e-3)).unwrap().0, 16);
    }
}
