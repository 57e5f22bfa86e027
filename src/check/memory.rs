//! The memory test: the calls that make up its passes.

use std::sync::Mutex;

use super::memory_verdict::{MemoryVerdict, Problem};
use crate::probe::Supervisor;
use crate::protocol::{Amount, FindSpill, Hold, Limits, Pattern, Sweep};
use crate::snapshot::DeviceId;
use crate::streams::progress;
use crate::sys::threads::lock;

/// The random patterns of a pass. Each is followed by its complement.
const PATTERNS: u64 = 11;

#[derive(Clone, Copy)]
pub struct MemoryTest {
    pub amount: Amount,
    pub passes: u64,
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
        if matches!(self.amount, Amount::Percent(_)) && limits.memory_bytes.is_none() {
            return Err(Problem::UnknownSize);
        }
        let bar = progress::bar(self.passes.saturating_mul(2 * PATTERNS));
        bar.set_message(format!("{device}  testing memory"));
        let mut pattern = Pattern::random();
        let hold = Hold { device, limits, amount: self.amount, pattern };
        let bytes = supervisor.ask(hold)?.map_err(Problem::Short)?;
        ensure_on_card(supervisor, device, limits, pattern)?;
        for _ in 0..self.passes {
            for _ in 0..2 * PATTERNS {
                let new =
                    if pattern.is_inverted { Pattern::random() } else { pattern.complement() };
                let mismatch = supervisor.ask(Sweep { device, old: pattern, new })?;
                verdict.bytes = bytes;
                if let Some(mismatch) = mismatch {
                    let pattern = if pattern.is_inverted { "inverted random" } else { "random" };
                    return Err(Problem::Wrong { pattern, mismatch });
                }
                pattern = new;
                bar.inc(1);
            }
            // The driver may have made room for another program since.
            ensure_on_card(supervisor, device, limits, pattern)?;
            verdict.passes += 1;
        }
        Ok(())
    }
}

fn ensure_on_card(
    supervisor: &mut Supervisor,
    device: DeviceId,
    limits: Limits,
    pattern: Pattern,
) -> Result<(), Problem> {
    if limits.has_own_memory
        && let Some(spill) = supervisor.ask(FindSpill { device, pattern })?
    {
        return Err(Problem::Short(spill));
    }
    Ok(())
}
