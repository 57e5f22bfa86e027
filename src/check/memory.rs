//! The memory test: which patterns a pass has, and which devices can be tested at once.

use std::collections::BTreeMap;

use super::memory_verdict::{MemoryVerdict, Problem};
use crate::probe::{OwnWorker, Probe};
use crate::protocol::{Hold, Limits, Pattern, Shortage, Sweep};
use crate::snapshot::DeviceId;
use crate::streams::progress;
use crate::sys::threads::deal;

/// Sizes are multiples of this, the bytes of the kernel's widest vector.
const GRAIN: u64 = 64;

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

pub struct Tested {
    pub id: DeviceId,
    /// The first device that is the same card.
    pub card: DeviceId,
    pub limits: Limits,
}

impl MemoryTest {
    /// Devices that draw on the same memory take turns.
    pub fn run(&self, probe: &mut Probe, devices: &[Tested]) -> BTreeMap<DeviceId, MemoryVerdict> {
        let waves = deal(devices, |device| device.limits.has_own_memory.then_some(device.card));
        let test = |wave: Vec<&Tested>| {
            let ids = Vec::from_iter(wave.iter().map(|device| device.id));
            probe.with_own_workers(&ids, |index, worker| {
                let mut verdict = MemoryVerdict::default();
                verdict.problem = self.test(wave[index], worker, &mut verdict).err();
                (ids[index], verdict)
            })
        };
        waves.into_iter().flat_map(test).collect()
    }

    fn test(
        &self,
        &Tested { id: device, limits, .. }: &Tested,
        worker: &mut OwnWorker,
        verdict: &mut MemoryVerdict,
    ) -> Result<(), Problem> {
        let bytes = match self.amount {
            Amount::Bytes(bytes) => bytes.div_ceil(GRAIN).saturating_mul(GRAIN),
            Amount::Percent(percent) => {
                let size = limits.memory_bytes.ok_or(Problem::UnknownSize)?;
                ((size as f64 * percent / 100.0) as u64 / GRAIN).max(1) * GRAIN
            }
        };
        let short = |shortage| Problem::Short { wanted: bytes, shortage };
        if let Some(size) = limits.memory_bytes.filter(|&size| size < bytes) {
            return Err(short(Shortage::Device(size)));
        }
        let bar = progress::bar(self.passes.saturating_mul(patterns().len() as u64));
        bar.set_message(format!("{device}  testing memory"));
        worker.ask(Hold { device, limits, bytes })?.map_err(short)?;

        for _ in 0..self.passes {
            let patterns = patterns();
            for (index, &(name, old)) in patterns.iter().enumerate() {
                let (_, new) = patterns[(index + 1) % patterns.len()];
                let mismatch = worker.ask(Sweep { device, old, new })?;
                verdict.bytes = bytes;
                mismatch
                    .map_or(Ok(()), |mismatch| Err(Problem::Wrong { pattern: name, mismatch }))?;
                bar.inc(1);
            }
            verdict.passes += 1;
        }
        Ok(())
    }
}

/// Those of one pass, by name. Each sweep checks one and writes the next, and the last leaves zeros.
fn patterns() -> Vec<(&'static str, Pattern)> {
    let address = Pattern { has_address: true, ..Pattern::ZEROS };
    let random = Pattern { seed: fastrand::u32(..) | 1, ..address };
    let walking = (0..8).map(|bit| Pattern { key: 0x0101_0101 << bit, ..Pattern::ZEROS });
    let patterns =
        [(["zeros", "ones"], Pattern::ZEROS), (["address", "inverted address"], address)]
            .into_iter()
            .chain(walking.map(|pattern| (["walking ones", "walking zeros"], pattern)))
            .chain([(["random", "inverted random"], random)]);
    patterns.flat_map(|([name, other], p)| [(name, p), (other, p.complement())]).collect()
}
