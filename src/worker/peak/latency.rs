//! The round trip of one launch, by the host's clock.

use super::{Bench, contest, verify};
use crate::snapshot::{Failure, Timing};
use crate::worker::queue::Buffer;

pub fn measure(bench: &Bench) -> Result<Timing, Failure> {
    let (kernel, counter) = (bench.program()?.kernel("add")?, Buffer::new(&bench.context, 4)?);
    kernel.set_buffer(0, &counter)?;
    kernel.set_word(1, 1)?;
    let lap = |launches| {
        let mut count = [0];
        bench.queue.write(&counter, 0, &count, true)?;
        let seconds = bench.queue.run_in_turn(&kernel, launches)?;
        bench.queue.read(&counter, &mut count, true)?;
        verify(u64::from(count[0]) == launches, "run kernel", "not every launch ran")?;
        Ok(seconds)
    };
    let (work, seconds) = contest::sample_from(1, lap)?;
    Ok(Timing { work, seconds, ..Timing::default() })
}
