//! Trying several shapes of a kernel, and measuring the fastest.

use super::bench::{Bench, first_try};
use super::candidate::Candidate;
use super::kernels::those_built;
use super::sample::{calibrate, sample_from};
use crate::catalog::codes::*;
use crate::protocol::Timing;
use crate::snapshot::Failure;

/// What drivers say of a work group that is too large, or needs too many registers.
const REFUSALS: [i32; 3] =
    [CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES];

/// Samples the fastest candidate. One that does not build, or whose smallest launch is refused, is
/// passed over if another runs. Any other error, and any wrong result, fails them all.
pub fn fastest(
    bench: &Bench,
    candidates: Vec<Result<Candidate, Failure>>,
) -> Result<Timing, Failure> {
    let candidates = those_built(candidates)?;
    let (mut results, mut refusal) = (Vec::new(), None);
    for candidate in &candidates {
        match first_try(|| candidate.time(bench, 1))? {
            Ok(_) => results.push((candidate, calibrate(1, |size| candidate.time(bench, size))?)),
            Err(failure) if failure.code().is_some_and(|code| REFUSALS.contains(&code)) => {
                refusal = Some(failure)
            }
            Err(failure) => return Err(failure),
        }
    }
    // Each is timed once more, in case another program was using the device the first time.
    if candidates.len() > 1 {
        for (candidate, (size, seconds)) in &mut results {
            *seconds = seconds.min(candidate.time(bench, *size)?);
        }
    }
    let rate = |&(candidate, (size, seconds)): &(&Candidate, (u64, f64))| {
        candidate.work(size) as f64 / seconds
    };
    let Some((best, (size, _))) = results.into_iter().max_by(|a, b| rate(a).total_cmp(&rate(b)))
    else {
        return Err(refusal.expect("every row has a candidate"));
    };
    let (size, seconds) = sample_from(size, |size| best.time(bench, size))?;
    let shape = Some(best.shape.clone());
    Ok(Timing { work: best.work(size), seconds, shape, ..Timing::default() })
}
