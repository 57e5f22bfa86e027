//! The measurements of `clinfo peak`. docs/peak.md says what each one counts.

mod bandwidth;
mod compute;
mod contest;
mod latency;
mod transfer;

use std::cell::RefCell;

use super::context::Context;
use super::program::Program;
use super::queue::Queue;
use super::replies::step;
use super::session::Handle;
use crate::snapshot::{Answer, Cause, DeviceId, Failure, Limits, Part, Test, Timing, Value};
use crate::sys;
use crate::terminal::note;

const SUMS: &str = include_str!("sum.cl");

/// What the parts of one test share.
struct Bench {
    id: DeviceId,
    test: Test,
    limits: Limits,
    words: usize,
    /// The bandwidth test's buffer, once it is filled.
    data: Option<bandwidth::Data>,
    program: Result<Program, Failure>,
    queue: Queue,
    context: Context,
}

thread_local! {
    /// Kept from call to call, and made anew by a new worker. Measurements never overlap.
    static BENCH: RefCell<Option<Bench>> = const { RefCell::new(None) };
}

pub fn measure(
    id: DeviceId,
    (test, part): (Test, Part),
    limits: Limits,
    connect: impl FnOnce() -> Result<(Context, Handle), Failure>,
) -> Answer {
    let kept = BENCH.take().filter(|bench| (bench.id, bench.test) == (id, test));
    let mut bench = match kept {
        Some(bench) => bench,
        None => {
            // The last step announced may be the release of the previous bench.
            step("create context");
            let (context, device) = connect()?;
            let queue = Queue::new(&context, device)?;
            let program = Program::build(&context, device, &source(test, limits));
            let words = buffer_words(test, limits);
            Bench { id, test, limits, words, data: None, program, queue, context }
        }
    };
    let timings = bench.measure(part);
    BENCH.set(Some(bench));
    timings.map(Value::Timings)
}

fn source(test: Test, limits: Limits) -> String {
    match test {
        Test::GlobalBandwidth => [SUMS, include_str!("bandwidth.cl")].concat(),
        Test::TransferBandwidth | Test::KernelLatency => include_str!("add.cl").into(),
        _ => [SUMS, &compute::source(test, limits)].concat(),
    }
}

impl Bench {
    fn measure(&mut self, part: Part) -> Result<Vec<Timing>, Failure> {
        match part {
            Part::Width(width) if self.test == Test::GlobalBandwidth => {
                bandwidth::measure(self, width).map(|timing| vec![timing])
            }
            Part::Width(width) => compute::measure(self, width).map(|timing| vec![timing]),
            Part::Copy { blocking } => transfer::copy(self, blocking),
            Part::Map => transfer::map(self),
            Part::Launch => latency::measure(self).map(|timing| vec![timing]),
        }
    }

    fn program(&self) -> Result<&Program, Failure> {
        self.program.as_ref().map_err(Failure::clone)
    }
}

/// The size of the test's large buffer, as a power of two.
fn buffer_words(test: Test, limits: Limits) -> usize {
    const FEWEST_BYTES: u64 = 1 << 16;
    // The host needs room for the copies that it may hold, and as much again.
    let (wanted, copies) = match test {
        Test::GlobalBandwidth => (1 << 30, if limits.has_own_memory { 0 } else { 2 }),
        Test::TransferBandwidth => (256 << 20, 4),
        _ => return 0,
    };
    let room = sys::spare_memory().unwrap_or(4 << 30).checked_div(copies).unwrap_or(wanted);
    let power_of_two = |bytes: u64| 1u64 << bytes.max(FEWEST_BYTES).ilog2();
    let allowed = power_of_two(wanted.min(limits.buffer_bytes));
    let bytes = power_of_two(allowed.min(room));
    if bytes < allowed {
        let kib = bytes >> 10;
        note(format_args!(
            "memory is short, so the buffer has {kib} KiB; caches may inflate the rates"
        ));
    }
    (bytes / 4) as usize
}

/// Data that no memory controller can compress.
fn noise(index: usize) -> u32 {
    let mixed = (index as u32).wrapping_mul(0x9E37_79B9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B).rotate_right(13)
}

fn verify(is_right: bool, action: &str, complaint: &str) -> Result<(), Failure> {
    is_right.then_some(()).ok_or_else(|| Failure::new(action, Cause::Wrong(complaint.into())))
}
