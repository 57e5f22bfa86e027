//! The round trip of one launch, by the host's clock.

use super::bench::{Bench, verify};
use super::sample;
use crate::cl::{Argument, Buffer};
use crate::protocol::Timing;
use crate::snapshot::{Failure, Step};

pub fn measure(bench: &Bench) -> Result<Timing, Failure> {
    let (kernel, counter) = (bench.kernel("add")?, Buffer::new(&bench.context, 1)?);
    let arguments = [Argument::Buffer(&counter), Argument::Word(1)];
    let iteration = |launches| {
        let mut count = [0];
        bench.queue.write(&counter, &count)?;
        let seconds = bench.queue.run_singly(&kernel, &arguments, launches)?;
        bench.queue.read(&counter, &mut count)?;
        verify(u64::from(count[0]) == launches, Step::RunKernel, "not every launch ran")?;
        Ok(seconds)
    };
    let (work, seconds) = sample::sample_from(1, iteration)?;
    Ok(Timing { work, seconds, ..Timing::default() })
}
