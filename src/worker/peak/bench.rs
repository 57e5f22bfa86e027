//! What the subtests of one test share.

use crate::cl::{Buffer, Context, Device, Platform, Program, Queue};
use crate::protocol::{Limits, Measure, Test};
use crate::snapshot::{Cause, DeviceId, Failure};
use crate::sys;
use crate::terminal::note;
use crate::worker::compile::compile;

/// The OpenCL objects are released in the order that they stand here.
pub struct Bench {
    pub id: DeviceId,
    pub device: Device,
    pub test: Test,
    pub limits: Limits,
    /// The size of the test's large buffer, which is a power of two.
    pub words: usize,
    /// The bandwidth test's buffer once it is filled, and the sums of its first 1, 2, 4... words.
    pub data: Option<(Buffer, Vec<u32>)>,
    /// A failed build is kept as an error, because transfers can be measured without a kernel.
    program: Result<Program, Failure>,
    pub queue: Queue,
    pub context: Context,
}

impl Bench {
    pub fn new(handles: (Platform, Device), call: &Measure, code: &str) -> Result<Bench, Failure> {
        let ((platform, device), &Measure { device: id, test, limits, .. }) = (handles, call);
        let context = Context::on_device(platform, device)?;
        let (queue, program) = (Queue::new(&context, device)?, compile(&context, device, code));
        let words = buffer_words(test, limits);
        Ok(Bench { id, device, test, limits, words, data: None, program, queue, context })
    }

    pub fn program(&self) -> Result<&Program, Failure> {
        self.program.as_ref().map_err(Failure::clone)
    }
}

fn buffer_words(test: Test, limits: Limits) -> usize {
    const MIN_BYTES: u64 = 1 << 16;
    // `copies` is twice the number of such buffers that the host may hold, to leave a margin.
    let (wanted, copies) = match test {
        Test::GlobalBandwidth => (1 << 30, if limits.has_own_memory { 0 } else { 2 }),
        Test::TransferBandwidth => (256 << 20, 4),
        _ => return 0,
    };
    let spare = sys::spare_memory().unwrap_or(4 << 30).checked_div(copies).unwrap_or(wanted);
    let power_of_two = |bytes: u64| 1u64 << bytes.max(MIN_BYTES).ilog2();
    let allowed = power_of_two(wanted.min(limits.buffer_bytes));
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

pub fn verify(is_right: bool, action: &str, complaint: &str) -> Result<(), Failure> {
    is_right.then_some(()).ok_or_else(|| Failure::new(action, Cause::Wrong(complaint.into())))
}
