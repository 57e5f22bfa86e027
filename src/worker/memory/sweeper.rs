//! Running sweep.cl over one buffer.

use std::ops::Range;

use crate::cl::{Argument, Buffer, Context, Device, Kernel, Queue, WorkSize};
use crate::protocol::{Limits, Mismatch, Pattern};
use crate::snapshot::{Failure, Step};
use crate::worker::compile::compile;
use crate::worker::peak::ITERATION_SECONDS;

/// The words of one work-group.
pub const BLOCK: u32 = 1 << 14;

/// One of the buffers that the tested memory is in.
pub struct Part {
    pub buffer: Buffer,
    /// The words in the buffers before it.
    pub address: u64,
    pub words: u32,
}

pub struct Sweeper {
    report: Buffer,
    kernel: Kernel,
    queue: Queue,
    group: usize,
    launch_words: u32,
}

impl Sweeper {
    pub fn new(context: &Context, device: Device, limits: Limits) -> Result<Sweeper, Failure> {
        // A CPU's work item does best to walk through a block alone.
        let (width, group) = if limits.is_cpu { (16, 1) } else { (4, 256) };
        let defines = format!("#define WIDTH {width}\n#define BLOCK {BLOCK}u\n");
        let program = compile(context, device, &(defines + include_str!("sweep.cl")))?;
        let kernel = program.kernel("sweep")?;
        Ok(Sweeper {
            report: Buffer::new(context, 4)?,
            group: kernel.group_size(device, limits.group_size.min(group)) as usize,
            kernel,
            queue: Queue::new(context, device)?,
            launch_words: BLOCK,
        })
    }

    /// Writes these words of the part, and gives the seconds that this took.
    pub fn write(
        &mut self,
        part: &Part,
        words: Range<u32>,
        pattern: Pattern,
    ) -> Result<f64, Failure> {
        Ok(self.run(part, words, None, pattern)?.0)
    }

    /// Checks that the part has the `old` pattern, and writes the `new` one.
    pub fn replace(
        &mut self,
        part: &Part,
        old: Pattern,
        new: Pattern,
    ) -> Result<Option<Mismatch>, Failure> {
        Ok(self.run(part, 0..part.words, Some(old), new)?.1)
    }

    fn run(
        &mut self,
        part: &Part,
        range: Range<u32>,
        old: Option<Pattern>,
        new: Pattern,
    ) -> Result<(f64, Option<Mismatch>), Failure> {
        let mut report = [0, u32::MAX, 0, 0];
        self.queue.write(&self.report, &report)?;
        let patterns = [old.unwrap_or(new), new].map(|pattern| part.arguments(pattern));
        let (mut start, mut all_seconds) = (range.start, 0.0);
        while start < range.end {
            let end = range.end.min(start + self.launch_words);
            let place = [start, end, part.address as u32, old.is_some().into()];
            let words = place.into_iter().chain(patterns.into_iter().flatten());
            let buffers = [&part.buffer, &self.report].map(Argument::Buffer);
            let arguments: Vec<_> = buffers.into_iter().chain(words.map(Argument::Word)).collect();
            let items = (end - start).div_ceil(BLOCK) as usize * self.group;
            let size = WorkSize { items, group: Some(self.group) };
            let seconds = self.queue.run(&self.kernel, &arguments, size, 1)?;
            if seconds < ITERATION_SECONDS && end - start == self.launch_words && end < range.end {
                self.launch_words *= 2;
            }
            all_seconds += seconds;
            start = end;
        }
        self.queue.read(&self.report, &mut report)?;
        let [words, first, bits, visited] = report;
        if visited as usize != range.len() {
            let complaint = format!("it visited {visited} of {} words", range.len());
            return Err(Failure::wrong(Step::RunKernel, complaint));
        }
        let first_offset = 4 * (part.address + u64::from(first));
        Ok((
            all_seconds,
            (words > 0).then_some(Mismatch { words: words.into(), first_offset, bits }),
        ))
    }
}

impl Part {
    pub fn bytes(&self) -> u64 {
        4 * u64::from(self.words)
    }

    /// The kernel's addresses wrap at 16 GiB. The rest of the last word's goes into the key, to
    /// keep them apart.
    fn arguments(&self, Pattern { seed, is_inverted }: Pattern) -> [u32; 2] {
        let last = self.address + u64::from(self.words) - 1;
        let key = ((last >> 32) as u32).wrapping_mul(0x9E37_79B9);
        [seed, if is_inverted { !key } else { key }]
    }
}
