//! The memory test: which patterns a pass has.

use std::sync::Mutex;

use itertools::Itertools;

use super::memory_verdict::{MemoryVerdict, Problem};
use crate::probe::Supervisor;
use crate::protocol::{Hold, Limits, Pattern, Shortage, Sweep};
use crate::snapshot::DeviceId;
use crate::streams::progress;
use crate::sys::threads::lock;

/// Sizes are multiples of this, the bytes of the kernel's widest vector.
const GRAIN: u64 = 64;

#[derive(Clone, Copy)]
pub struct MemoryTest {
    pub amount: Amount,
    pub passes: u64,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Bytes(u64),
    /// Of each device's own size.
    Percent(f64),
}

impl MemoryTest {
    pub fn run(
        self,
        supervisor: &mut Supervisor,
        device: DeviceId,
        limits: Limits,
    ) -> MemoryVerdict {
        // Devices that use the host's memory take turns.
        static HOST_MEMORY: Mutex<()> = Mutex::new(());
        let _turn = if limits.has_own_memory { None } else { Some(lock(&HOST_MEMORY)) };
        let mut verdict = MemoryVerdict::default();
        let problem = self.sweep(supervisor, device, limits, &mut verdict).err();
        let fault = supervisor.release(device);
        verdict.problem = problem.or(fault.map(Problem::Failed));
        verdict
    }

    /// Keeps in `verdict` how far it has come.
    fn sweep(
        self,
        supervisor: &mut Supervisor,
        device: DeviceId,
        limits: Limits,
        verdict: &mut MemoryVerdict,
    ) -> Result<(), Problem> {
        let bytes = self.bytes(limits)?;
        let bar = progress::bar(self.passes.saturating_mul(patterns().len() as u64));
        bar.set_message(format!("{device}  testing memory"));
        if let Err(shortage) = supervisor.ask(Hold { device, limits, bytes })? {
            return Err(Problem::Short { wanted: bytes, shortage });
        }
        for _ in 0..self.passes {
            // Each sweep checks one pattern and writes the next, and the last leaves zeros.
            for ((name, old), (_, new)) in patterns().into_iter().circular_tuple_windows() {
                let mismatch = supervisor.ask(Sweep { device, old, new })?;
                verdict.bytes = bytes;
                if let Some(mismatch) = mismatch {
                    return Err(Problem::Wrong { pattern: name, mismatch });
                }
                bar.inc(1);
            }
            verdict.passes += 1;
        }
        Ok(())
    }

    fn bytes(self, limits: Limits) -> Result<u64, Problem> {
        let wanted = match self.amount {
            Amount::Bytes(bytes) => bytes.div_ceil(GRAIN).saturating_mul(GRAIN),
            Amount::Percent(percent) => {
                let size = limits.memory_bytes.ok_or(Problem::UnknownSize)?;
                ((size as f64 * percent / 100.0) as u64 / GRAIN).max(1) * GRAIN
            }
        };
        match limits.memory_bytes {
            Some(size) if size < wanted => {
                Err(Problem::Short { wanted, shortage: Shortage::Device(size) })
            }
            _ => Ok(wanted),
        }
    }
}

/// Those of one pass, by name. Each is followed by its complement.
fn patterns() -> Vec<(&'static str, Pattern)> {
    let mut patterns = Vec::new();
    let mut add = |name, inverted_name, pattern: Pattern| {
        patterns.push((name, pattern));
        patterns.push((inverted_name, pattern.complement()));
    };
    let address = Pattern { has_address: true, ..Pattern::ZEROS };
    add("zeros", "ones", Pattern::ZEROS);
    add("address", "inverted address", address);
    for bit in 0..8 {
        add("walking ones", "walking zeros", Pattern { key: 0x0101_0101 << bit, ..Pattern::ZEROS });
    }
    add("random", "inverted random", Pattern { seed: fastrand::u32(..) | 1, ..address });
    patterns
}
