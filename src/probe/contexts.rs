//! Keeping each device to one context at a time. A context costs memory that a job may need, and a
//! card in NVIDIA's exclusive mode refuses a second.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::fault_log::FaultLog;
use crate::protocol::{AnyCall, Target};
use crate::sys::threads::{deal, lock};

/// Deals the calls' indices into groups that can overlap, because no device is in one twice.
pub fn waves(calls: &[AnyCall], log: &FaultLog) -> Vec<Vec<usize>> {
    let mut waves = deal(0..calls.len(), |&index| log.first_listed(calls[index].target()));
    // Every platform's first device comes first, so that one's hangs cannot hold up the others.
    let rank =
        |&index: &usize| if let Target::Device(id) = calls[index].target() { id.index } else { 0 };
    waves.iter_mut().for_each(|wave| wave.sort_by_key(rank));
    waves
}

/// The lock that experiments, which run side by side, hold while they make this driver's contexts.
pub fn turn(platform_name: Option<String>) -> Arc<Mutex<()>> {
    static TURNS: Mutex<BTreeMap<Option<String>, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    lock(&TURNS).entry(platform_name).or_default().clone()
}
