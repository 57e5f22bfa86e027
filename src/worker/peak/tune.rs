//! Trying several shapes of a kernel, and measuring the fastest.

use super::bench::{Bench, verify};
use super::sample::{calibrate, sample_from};
use crate::cl::{Argument, Buffer, Kernel};
use crate::protocol::{Shape, Timing};
use crate::snapshot::Failure;

/// How an iteration of some size is launched.
#[derive(Clone, Copy)]
pub struct Launch {
    pub items: u64,
    pub loops: u64,
    pub repeats: u64,
}

/// A kernel whose first arguments are a word to add to for each work item, and a loop count.
pub struct Candidate<'a> {
    pub kernel: Kernel,
    /// The arguments after the first two.
    pub arguments: Vec<Argument<'a>>,
    pub shape: Shape,
    /// An iteration grows first to this many work items, then to this many loops, then by repeats.
    pub max_items: u64,
    pub max_loops: u64,
    /// The operations or bytes of one loop of one work item.
    pub work: u64,
    pub is_right: Verifier<'a>,
}

/// The wanted work-group size, or the largest power of two that the kernel can have.
pub fn group_size(bench: &Bench, kernel: &Kernel, wanted: u64) -> u64 {
    let own = kernel.largest_group(bench.device).unwrap_or(wanted);
    1 << wanted.min(bench.limits.group_size).min(own).max(1).ilog2()
}

impl Candidate<'_> {
    /// `size` is a power of two.
    fn launch(&self, size: u64) -> Launch {
        let group = self.shape.work_group_size;
        let max_groups = self.max_items.div_ceil(group);
        let rest = (size / max_groups.next_power_of_two()).max(1);
        let loops = rest.min(self.max_loops);
        Launch { items: size.min(max_groups) * group, loops, repeats: rest / loops }
    }

    fn work(&self, size: u64) -> u64 {
        let Launch { items, loops, repeats } = self.launch(size);
        items * loops * repeats * self.work
    }
}

/// Whether the words that a launch left are right.
type Verifier<'a> = Box<dyn Fn(Launch, &[u32]) -> bool + 'a>;

/// Samples the fastest candidate. One that the driver refuses is passed over if another runs, but a
/// wrong result fails them all.
pub fn fastest(bench: &Bench, candidates: &[Candidate]) -> Result<Timing, Failure> {
    let max_items = candidates.iter().map(|candidate| candidate.launch(1 << 62).items).max();
    let out = Buffer::new(&bench.context, max_items.unwrap_or(1) as usize)?;
    let iteration = |candidate: &Candidate, size| {
        let launch = candidate.launch(size);
        let mut words = vec![0; launch.items as usize];
        bench.queue.write(&out, 0, &words, true)?;
        let first = [Argument::Buffer(&out), Argument::Word(launch.loops as u32)];
        let arguments = [&first[..], &candidate.arguments].concat();
        let range = (words.len(), Some(candidate.shape.work_group_size as usize));
        let seconds = bench.queue.run(&candidate.kernel, &arguments, range, launch.repeats)?;
        bench.queue.read(&out, &mut words, true)?;
        let is_right = (candidate.is_right)(launch, &words);
        verify(is_right, "run kernel", "its output is not as computed")?;
        Ok(seconds)
    };

    let (mut results, mut refusal) = (Vec::new(), None);
    for candidate in candidates {
        match calibrate(1, |size| iteration(candidate, size)) {
            Ok((size, seconds)) => results.push((candidate, size, seconds)),
            Err(failure) if failure.code().is_some() => refusal = Some(failure),
            Err(failure) => return Err(failure),
        }
    }
    // Each is timed once more, in case another program was using the device the first time.
    for (candidate, size, seconds) in results.iter_mut().filter(|_| candidates.len() > 1) {
        *seconds = seconds.min(iteration(candidate, *size)?);
    }
    let rate = |&(candidate, size, seconds): &(&Candidate, u64, f64)| {
        candidate.work(size) as f64 / seconds
    };
    let Some((best, size, _)) = results.into_iter().max_by(|a, b| rate(a).total_cmp(&rate(b)))
    else {
        return Err(refusal.expect("every row has a candidate"));
    };
    let (size, seconds) = sample_from(size, |size| iteration(best, size))?;
    let shape = Some(best.shape.clone());
    Ok(Timing { work: best.work(size), seconds, shape, ..Timing::default() })
}
