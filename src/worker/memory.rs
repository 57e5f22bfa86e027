//! Holding a device's memory, and sweeping it with memory.cl.

use super::compile::compile;
use super::peak::ITERATION_SECONDS;
use crate::catalog::codes::*;
use crate::cl::{Argument, Buffer, Context, Device, Kernel, Queue, WorkSize};
use crate::protocol::{Hold, Limits, Mismatch, Pattern, Shortage};
use crate::snapshot::{Failure, Step};
use crate::sys;

/// The words of one work-group.
const BLOCK: u32 = 1 << 14;
const MAX_BUFFER_BYTES: u64 = 1 << 30;
/// When a buffer is refused, one of half the size is tried, down to this.
const MIN_BUFFER_BYTES: u64 = 16 << 20;

/// The OpenCL objects are released in the order that they stand here.
pub struct HeldMemory {
    parts: Vec<Part>,
    sweeper: Sweeper,
    context: Context,
}

struct Part {
    buffer: Buffer,
    /// The words in the buffers before it.
    address: u64,
    words: u32,
}

struct Sweeper {
    report: Buffer,
    kernel: Kernel,
    queue: Queue,
    group: usize,
    launch_words: u32,
}

impl HeldMemory {
    /// Allocates the memory, and fills it with zeros.
    pub fn new(device: Device, call: &Hold) -> Result<Result<HeldMemory, Shortage>, Failure> {
        let Hold { limits, bytes, .. } = *call;
        let context = Context::on_device(device)?;
        let sweeper = Sweeper::new(&context, device, limits)?;
        let mut held = HeldMemory { parts: Vec::new(), sweeper, context };
        held.try_out()?;
        // The compiler has taken its share by now. An eighth is left for the rest of the machine.
        if !limits.has_own_memory
            && let Some(spare) = sys::spare_memory()
        {
            let budget = (spare / 8 * 7).saturating_sub(128 << 20);
            if budget < bytes {
                return Ok(Err(Shortage::Host(budget)));
            }
        }
        let quarter = limits.memory_bytes.map_or(u64::MAX, |memory| memory / 4);
        let taken = held.allocate(bytes, limits.buffer_bytes.min(quarter).min(MAX_BUFFER_BYTES))?;
        if taken < bytes {
            return Ok(Err(Shortage::Driver(taken)));
        }
        Ok(Ok(held))
    }

    /// Checks that the memory has the `old` pattern, and writes the `new` one.
    pub fn sweep(&mut self, old: Pattern, new: Pattern) -> Result<Option<Mismatch>, Failure> {
        let mut all: Option<Mismatch> = None;
        for part in &self.parts {
            let Some(found) = self.sweeper.run(part, Some(old), new)? else { continue };
            match &mut all {
                Some(all) => {
                    all.words += found.words;
                    all.bits |= found.bits;
                }
                None => all = Some(found),
            }
        }
        Ok(all)
    }

    /// A check that cannot fail proves nothing, so the device first gets one that must.
    fn try_out(&mut self) -> Result<(), Failure> {
        let part = self.filled(0, BLOCK)?;
        let ones = Pattern::ZEROS.complement();
        match self.sweeper.run(&part, Some(ones), ones)? {
            Some(found) if found.words == u64::from(BLOCK) && found.first_offset == 0 => Ok(()),
            _ => Err(Failure::wrong(Step::RunKernel, "it does not notice wrong words")),
        }
    }

    /// Returns the bytes that the driver gave.
    fn allocate(&mut self, bytes: u64, largest: u64) -> Result<u64, Failure> {
        let (mut taken, mut size) = (0, 1 << largest.max(4 * u64::from(BLOCK)).ilog2());
        while taken < bytes {
            let wanted = (bytes - taken).min(size);
            match self.filled(taken / 4, (wanted / 4) as u32) {
                Ok(part) => {
                    self.parts.push(part);
                    taken += wanted;
                }
                Err(failure) => match failure.code() {
                    Some(
                        CL_MEM_OBJECT_ALLOCATION_FAILURE
                        | CL_OUT_OF_HOST_MEMORY
                        | CL_INVALID_BUFFER_SIZE,
                    ) if wanted > MIN_BUFFER_BYTES => size = wanted.next_power_of_two() / 2,
                    // NVIDIA's context may not outlive the last of these, so nothing more is tried.
                    Some(
                        CL_MEM_OBJECT_ALLOCATION_FAILURE
                        | CL_OUT_OF_HOST_MEMORY
                        | CL_OUT_OF_RESOURCES,
                    ) => break,
                    _ => return Err(failure),
                },
            }
        }
        Ok(taken)
    }

    /// Some drivers find the memory only at a buffer's first use.
    fn filled(&mut self, address: u64, words: u32) -> Result<Part, Failure> {
        let part = Part { buffer: Buffer::new(&self.context, words as usize)?, address, words };
        self.sweeper.run(&part, None, Pattern::ZEROS).map(|_| part)
    }
}

impl Sweeper {
    fn new(context: &Context, device: Device, limits: Limits) -> Result<Sweeper, Failure> {
        // A CPU's work item does best to walk through a block alone.
        let (width, group) = if limits.is_cpu { (16, 1) } else { (4, 256) };
        let defines = format!("#define WIDTH {width}\n#define BLOCK {BLOCK}u\n");
        let program = compile(context, device, &(defines + include_str!("memory.cl")))?;
        let kernel = program.kernel("sweep")?;
        Ok(Sweeper {
            report: Buffer::new(context, 4)?,
            group: kernel.group_size(device, limits.group_size.min(group)) as usize,
            kernel,
            queue: Queue::new(context, device)?,
            launch_words: BLOCK,
        })
    }

    /// Without an `old` pattern, it only writes.
    fn run(
        &mut self,
        part: &Part,
        old: Option<Pattern>,
        new: Pattern,
    ) -> Result<Option<Mismatch>, Failure> {
        let mut report = [0, u32::MAX, 0, 0];
        self.queue.write(&self.report, &report)?;
        let patterns = [old.unwrap_or(new), new].map(|pattern| part.arguments(pattern));
        let mut start = 0;
        while start < part.words {
            let end = part.words.min(start + self.launch_words);
            let range = [start, end, part.address as u32, old.is_some().into()];
            let words = range.into_iter().chain(patterns.into_iter().flatten());
            let buffers = [&part.buffer, &self.report].map(Argument::Buffer);
            let arguments: Vec<_> = buffers.into_iter().chain(words.map(Argument::Word)).collect();
            let items = (end - start).div_ceil(BLOCK) as usize * self.group;
            let seconds = self.queue.run(
                &self.kernel,
                &arguments,
                WorkSize { items, group: Some(self.group) },
                1,
            )?;
            if seconds < ITERATION_SECONDS && end - start == self.launch_words && end < part.words {
                self.launch_words *= 2;
            }
            start = end;
        }
        self.queue.read(&self.report, &mut report)?;
        let [words, first, bits, visited] = report;
        if visited != part.words {
            return Err(Failure::wrong(
                Step::RunKernel,
                format!("it visited {visited} of {} words", part.words),
            ));
        }
        let first_offset = 4 * (part.address + u64::from(first));
        Ok((words > 0).then_some(Mismatch { words: words.into(), first_offset, bits }))
    }
}

impl Part {
    /// The kernel's addresses wrap at 16 GiB. The rest goes into the key, to keep them apart.
    fn arguments(&self, Pattern { has_address, seed, key }: Pattern) -> [u32; 3] {
        let mask = if has_address { u32::MAX } else { 0 };
        [mask, seed, key ^ (((self.address >> 32) as u32).wrapping_mul(0x9E37_79B9) & mask)]
    }
}
