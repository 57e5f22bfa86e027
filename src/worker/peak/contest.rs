//! Sizing launches to the device, timing them, and keeping the fastest shape.

use std::time::Instant;

use super::Bench;
use crate::snapshot::{Failure, Shape, Timing};
use crate::worker::program::Kernel;
use crate::worker::queue::Buffer;

/// A lap grows until it takes this long: enough to time, and far from any display's watchdog.
const LAP_SECONDS: f64 = 0.012;
const MOST_SAMPLES: usize = 6;
const FEWEST_SAMPLES: usize = 3;
/// After this long, the fewest samples will do.
const SAMPLING_SECONDS: f64 = 0.5;

/// Doubles the size of a lap until it is long enough. Returns that size, and its time.
fn calibrate(
    mut size: u64,
    mut lap: impl FnMut(u64) -> Result<f64, Failure>,
) -> Result<(u64, f64), Failure> {
    loop {
        let mut seconds = lap(size)?;
        if seconds >= LAP_SECONDS {
            // It may have been compiling, or interrupted.
            seconds = seconds.min(lap(size)?);
        }
        if seconds >= LAP_SECONDS {
            return Ok((size, seconds));
        }
        size <<= ((LAP_SECONDS / seconds) as u64).clamp(2, 16).ilog2();
    }
}

pub fn sample<T>(mut lap: impl FnMut() -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < FEWEST_SAMPLES
        || (samples.len() < MOST_SAMPLES && start.elapsed().as_secs_f64() < SAMPLING_SECONDS)
    {
        samples.push(lap()?);
    }
    Ok(samples)
}

/// Samples laps of this size, or of a larger one if they turn out too short to mean anything.
pub fn sample_from(
    mut size: u64,
    mut lap: impl FnMut(u64) -> Result<f64, Failure>,
) -> Result<(u64, Vec<f64>), Failure> {
    loop {
        let samples = sample(|| lap(size))?;
        if samples.iter().all(|&seconds| seconds >= LAP_SECONDS / 3.0) {
            return Ok((size, samples));
        }
        size = calibrate(2 * size, &mut lap)?.0;
    }
}

/// How a lap of some size is launched.
#[derive(Clone, Copy)]
pub struct Launch {
    pub items: u64,
    pub loops: u64,
    pub repeats: u64,
}

/// A kernel whose first arguments are a word to add to for each work item, and a loop count.
pub struct Entrant<'a> {
    pub kernel: Kernel,
    pub shape: Shape,
    /// A lap grows first to this many work items, then to this many loops, then by repeats.
    pub most_items: u64,
    pub most_loops: u64,
    /// The operations or bytes of one loop of one work item.
    pub work: u64,
    pub is_right: Judge<'a>,
}

/// The wanted work-group size, or the largest power of two that the kernel can have.
pub fn group_size(bench: &Bench, kernel: &Kernel, wanted: u64) -> u64 {
    let own = kernel.largest_group().unwrap_or(wanted);
    1 << wanted.min(bench.limits.group_size).min(own).max(1).ilog2()
}

impl Entrant<'_> {
    /// `size` is a power of two.
    fn launch(&self, size: u64) -> Launch {
        let group = self.shape.work_group_size;
        let most_groups = self.most_items.div_ceil(group);
        let rest = (size / most_groups.next_power_of_two()).max(1);
        let loops = rest.min(self.most_loops);
        Launch { items: size.min(most_groups) * group, loops, repeats: rest / loops }
    }

    fn work(&self, size: u64) -> u64 {
        let Launch { items, loops, repeats } = self.launch(size);
        items * loops * repeats * self.work
    }
}

/// Whether the words that a launch left are right.
type Judge<'a> = Box<dyn Fn(Launch, &[u32]) -> bool + 'a>;

/// Samples the fastest entrant. One that the driver refuses is passed over if another runs, but a
/// wrong result fails them all.
pub fn fastest(bench: &Bench, entrants: &[Entrant]) -> Result<Timing, Failure> {
    let most_items = entrants.iter().map(|entrant| entrant.launch(1 << 62).items).max();
    let out = Buffer::new(&bench.context, 4 * most_items.unwrap_or(1) as usize)?;
    let lap = |entrant: &Entrant, size| {
        let launch = entrant.launch(size);
        let mut words = vec![0; launch.items as usize];
        bench.queue.write(&out, 0, &words, true)?;
        entrant.kernel.set_buffer(0, &out)?;
        entrant.kernel.set_word(1, launch.loops as u32)?;
        let group = Some(entrant.shape.work_group_size as usize);
        let seconds = bench.queue.run(&entrant.kernel, words.len(), group, launch.repeats)?;
        bench.queue.read(&out, &mut words, true)?;
        super::verify(
            (entrant.is_right)(launch, &words),
            "run kernel",
            "its output is not as computed",
        )?;
        Ok(seconds)
    };

    let (mut results, mut refusal) = (Vec::new(), None);
    for entrant in entrants {
        match calibrate(1, |size| lap(entrant, size)) {
            Ok((size, seconds)) => results.push((entrant, size, seconds)),
            Err(failure) if failure.code().is_some() => refusal = Some(failure),
            Err(failure) => return Err(failure),
        }
    }
    // A second chance, later, for one that had to share the device.
    for (entrant, size, seconds) in results.iter_mut().filter(|_| entrants.len() > 1) {
        *seconds = seconds.min(lap(entrant, *size)?);
    }
    let rate =
        |&(entrant, size, seconds): &(&Entrant, u64, f64)| entrant.work(size) as f64 / seconds;
    let Some((winner, size, _)) = results.into_iter().max_by(|a, b| rate(a).total_cmp(&rate(b)))
    else {
        return Err(refusal.expect("every row has an entrant"));
    };
    let (size, seconds) = sample_from(size, |size| lap(winner, size))?;
    let shape = Some(winner.shape.clone());
    Ok(Timing { work: winner.work(size), seconds, shape, ..Timing::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lap_grows_to_the_device_and_no_further() {
        for seconds_a_unit in [1e-9, 3e-6, 1e-3, 0.01] {
            let mut longest = 0f64;
            let lap = |size| {
                longest = longest.max(size as f64 * seconds_a_unit);
                Ok(size as f64 * seconds_a_unit)
            };
            assert!(calibrate(1, lap).unwrap().1 >= LAP_SECONDS);
            assert!(longest < 2.0 * LAP_SECONDS);
        }
    }

    #[test]
    fn one_slow_lap_does_not_end_the_growth() {
        let mut compiling = Some(5.0);
        let lap = |size| Ok(compiling.take().unwrap_or(size as f64 * 1e-3));
        assert_eq!(calibrate(1, lap).unwrap().0, 16);
        assert_eq!(sample_from(1, |size| Ok(size as f64 * 1e-3)).unwrap().0, 16);
    }
}
