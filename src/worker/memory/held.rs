//! Holding a device's memory, in several buffers at once.

use super::sweeper::{BLOCK, Part, Sweeper};
use super::{budget, spill};
use crate::catalog::codes::*;
use crate::cl::{Buffer, Context, Device};
use crate::protocol::{Hold, Mismatch, Pattern, Scarcity, Shortage};
use crate::snapshot::{Failure, Step};

const MAX_BUFFER_BYTES: u64 = 1 << 30;
/// When a buffer is refused, one of half the size is tried, down to this.
const MIN_BUFFER_BYTES: u64 = 16 << 20;
/// The first buffer is small, so that it is on the card even if little is free there.
const FIRST_BUFFER_BYTES: u64 = 64 << 20;

/// The OpenCL objects are released in the order that they stand here.
pub struct HeldMemory {
    parts: Vec<Part>,
    sweeper: Sweeper,
    context: Context,
}

impl HeldMemory {
    pub fn new(device: Device, call: &Hold) -> Result<Result<HeldMemory, Shortage>, Failure> {
        let context = Context::on_device(device)?;
        let sweeper = Sweeper::new(&context, device, call.limits)?;
        let mut held = HeldMemory { parts: Vec::new(), sweeper, context };
        held.try_out(call.pattern)?;
        // The compiler has taken its share of the host's memory by now.
        let wanted = match budget::bytes(call.amount, call.limits) {
            Ok(bytes) => bytes,
            Err(shortage) => return Ok(Err(shortage)),
        };
        Ok(held.allocate(device, call, wanted)?.map_or(Ok(held), Err))
    }

    pub fn bytes(&self) -> u64 {
        self.parts.last().map_or(0, |last| 4 * last.address + last.bytes())
    }

    /// Checks that the memory has the `old` pattern, and writes the `new` one.
    pub fn sweep(&mut self, old: Pattern, new: Pattern) -> Result<Option<Mismatch>, Failure> {
        let mut all: Option<Mismatch> = None;
        for part in &self.parts {
            let Some(found) = self.sweeper.replace(part, old, new)? else { continue };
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

    /// The memory must have this pattern, and keeps it.
    pub fn find_spill(&mut self, pattern: Pattern) -> Result<Option<Shortage>, Failure> {
        let spilled = spill::bytes(&mut self.sweeper, &self.parts, pattern)?;
        let (wanted, cause) = (self.bytes(), Scarcity::Spill);
        Ok((spilled > 0).then_some(Shortage { wanted, available: wanted - spilled, cause }))
    }

    /// A check that cannot fail proves nothing, so the device first gets one that must.
    fn try_out(&mut self, pattern: Pattern) -> Result<(), Failure> {
        let part = self.next_part(BLOCK, pattern)?;
        match self.sweeper.replace(&part, pattern.complement(), pattern)? {
            Some(found) if found.words == u64::from(BLOCK) && found.first_offset == 0 => Ok(()),
            _ => Err(Failure::wrong(Step::RunKernel, "it does not notice wrong words")),
        }
    }

    fn allocate(
        &mut self,
        device: Device,
        call: &Hold,
        wanted: u64,
    ) -> Result<Option<Shortage>, Failure> {
        let limits = call.limits;
        let quarter = limits.memory_bytes.map_or(u64::MAX, |memory| memory / 4);
        let largest = limits.buffer_bytes.min(quarter).min(MAX_BUFFER_BYTES);
        let mut size = 1 << largest.max(4 * u64::from(BLOCK)).ilog2();
        while self.bytes() < wanted {
            let taken = self.bytes();
            if let Some(free) = budget::free_on_card(device, limits)
                && free < wanted - taken
            {
                return Ok(Some(Shortage {
                    wanted,
                    available: taken + free,
                    cause: Scarcity::Free,
                }));
            }
            let mut bytes = (wanted - taken).min(size);
            if taken == 0 {
                bytes = bytes.min(FIRST_BUFFER_BYTES);
            }
            let failure = match self.next_part((bytes / 4) as u32, call.pattern) {
                Ok(part) => {
                    self.parts.push(part);
                    continue;
                }
                Err(failure) => failure,
            };
            match failure.code() {
                Some(
                    CL_MEM_OBJECT_ALLOCATION_FAILURE
                    | CL_OUT_OF_HOST_MEMORY
                    | CL_INVALID_BUFFER_SIZE,
                ) if bytes > MIN_BUFFER_BYTES => size = bytes.next_power_of_two() / 2,
                // NVIDIA's context may not outlive the last of these, so nothing more is tried.
                Some(
                    CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES,
                ) => {
                    return Ok(Some(Shortage {
                        wanted,
                        available: taken,
                        cause: Scarcity::Refusal,
                    }));
                }
                _ => return Err(failure),
            }
        }
        Ok(None)
    }

    /// Some drivers find the memory only at a buffer's first use, so it is filled at once.
    fn next_part(&mut self, words: u32, pattern: Pattern) -> Result<Part, Failure> {
        let buffer = Buffer::new(&self.context, words as usize)?;
        let part = Part { buffer, address: self.bytes() / 4, words };
        self.sweeper.write(&part, 0..words, pattern)?;
        Ok(part)
    }
}
