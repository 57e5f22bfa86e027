//! What the subtests of one test share.

use super::kernels::Kernels;
use crate::cl::{Buffer, Context, Device, Kernel, Queue};
use crate::protocol::{Limits, Test};
use crate::snapshot::{DeviceId, Failure, Step};
use crate::streams::note;
use crate::sys;

/// The OpenCL objects are released in the order that they stand here.
pub struct Bench {
    pub id: DeviceId,
    device: Device,
    pub test: Test,
    pub limits: Limits,
    /// The size of the test's largest buffer, which is a power of two.
    pub words: usize,
    /// The bandwidth test's buffer once it is filled, and the sums of its first 1, 2, 4... words.
    pub data: Option<(Buffer, Vec<u32>)>,
    /// Whether a kernel can use the transfer test's buffer, once that has been tried.
    pub can_launch: Option<bool>,
    kernels: Kernels,
    pub queue: Queue,
    pub context: Context,
}

impl Bench {
    pub fn new(
        device: Device,
        id: DeviceId,
        test: Test,
        limits: Limits,
        kernels: Kernels,
    ) -> Result<Bench, Failure> {
        let context = Context::on_device(device)?;
        let queue = Queue::new(&context, device)?;
        let words = buffer_words(test, limits);
        Ok(Bench {
            id,
            device,
            test,
            limits,
            words,
            data: None,
            can_launch: None,
            kernels,
            queue,
            context,
        })
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel, Failure> {
        self.kernels.get(&self.context, self.device, name)
    }

    pub fn group_size(&self, kernel: &Kernel, wanted: u64) -> u64 {
        kernel.group_size(self.device, wanted.min(self.limits.group_size))
    }
}

fn buffer_words(test: Test, limits: Limits) -> usize {
    const MIN_BYTES: u64 = 1 << 16;
    let memory = limits.memory_bytes.unwrap_or(4 << 30);
    // `copies` is twice the number of such buffers that the host may hold, to leave a margin.
    let (wanted, copies) = match test {
        // The cards with the most memory have caches of up to 256 MiB.
        Test::GlobalBandwidth | Test::Soak if limits.has_own_memory => {
            ((memory / 32).clamp(1 << 30, 4 << 30), 0)
        }
        Test::ImageMemoryBandwidth if limits.has_own_memory => (1 << 30, 2),
        Test::GlobalBandwidth => (1 << 30, 2),
        Test::Soak => (256 << 20, 2),
        Test::TransferBandwidth | Test::ImageMemoryBandwidth => (256 << 20, 4),
        // A word for each work item: several times what the largest GPU holds at once.
        _ => (16 << 20, 0),
    };
    let spare = sys::spare_memory().unwrap_or(4 << 30).checked_div(copies).unwrap_or(wanted);
    let power_of_two = |bytes: u64| 1u64 << bytes.max(MIN_BYTES).ilog2();
    let allowed = power_of_two(wanted.min(limits.buffer_bytes).min(memory / 4));
    let bytes = power_of_two(allowed.min(spare));
    if bytes < allowed {
        let kib = bytes >> 10;
        note(format_args!(
            "memory is short, so the buffer has {kib} KiB; caches may inflate the rates"
        ));
    }
    (bytes / 4) as usize
}

/// Data that no memory controller can compress.
pub fn noise(index: usize) -> u32 {
    let mixed = (index as u32).wrapping_mul(0x9E37_79B9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B).rotate_right(13)
}

pub fn total(words: &[u32]) -> u32 {
    words.iter().copied().fold(0, u32::wrapping_add)
}

pub fn verify(is_right: bool, step: Step, complaint: &str) -> Result<(), Failure> {
    if is_right { Ok(()) } else { Err(Failure::wrong(step, complaint)) }
}

/// Takes a first try at a kernel. An error that comes again means that the driver refuses it, and
/// is the inner one. An error that goes away was a failure of the device.
pub fn first_try<T>(
    attempt: impl Fn() -> Result<T, Failure>,
) -> Result<Result<T, Failure>, Failure> {
    match attempt() {
        Err(failure) if attempt().err().as_ref() != Some(&failure) => Err(failure),
        result => Ok(result),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bandwidth_buffer_outgrows_the_caches_of_large_cards() {
        let gibibytes = |memory: u64| {
            let limits = Limits {
                has_own_memory: true,
                memory_bytes: Some(memory << 30),
                buffer_bytes: memory << 28,
                ..Limits::default()
            };
            buffer_words(Test::GlobalBandwidth, limits) >> 28
        };
        assert_eq!([8, 24, 80, 288].map(gibibytes), [1, 1, 2, 4]);
    }
}
