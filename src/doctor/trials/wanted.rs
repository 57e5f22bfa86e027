//! The one comparison: whether an outcome is better than another, for what is missing.

use super::outcome::{Device, Outcome};
use crate::doctor::host::Gpu;
use crate::doctor::knowledge::vendors::Vendor;

/// Which new devices are a gain. One that was there already always gains by getting further.
#[derive(Clone, Default)]
pub struct Wanted {
    /// The missing GPUs that are looked for.
    pub gpus: Vec<Gpu>,
    /// The GPUs that are not missing, or are not this process's.
    pub other_gpus: Vec<Gpu>,
    /// Whether other devices will do too, but for those in `barred`.
    pub any_device: bool,
    /// The GPUs that are kept from this process on purpose.
    pub barred: Vec<Gpu>,
    /// Whether a loader of a later OpenCL is a gain.
    pub newer_loader: bool,
}

impl Wanted {
    /// Nothing is lost, and a wanted device appears, one gets further, or the driver starts at last.
    pub fn is_better(&self, outcome: &Outcome, than: &Outcome) -> bool {
        if !than.gains_over(outcome).is_empty() {
            return false;
        }
        if self.is_gain(outcome, than) {
            return true;
        }
        let is_sound = outcome.loads && !outcome.is_broken_beside(than);
        let has_newer_loader = self.newer_loader && outcome.loader_version > than.loader_version;
        is_sound && (!than.loads || than.is_broken_beside(outcome) || has_newer_loader)
    }

    /// Whether a wanted device appears or one gets further, whatever else happens.
    pub fn is_gain(&self, outcome: &Outcome, than: &Outcome) -> bool {
        outcome.gains_over(than).iter().any(|gain| !gain.is_new || self.counts(gain.device))
    }

    /// The missing GPUs that have come back.
    pub fn gpus_gained(&self, outcome: &Outcome, than: &Outcome) -> Vec<&Gpu> {
        let mut open: Vec<&Gpu> = self.gpus.iter().collect();
        let mut gained = Vec::new();
        for gain in outcome.gains_over(than).iter().filter(|gain| gain.is_new) {
            let exact = open.iter().position(|gpu| is_at(gain.device, gpu));
            let index = exact.or_else(|| open.iter().position(|gpu| self.may_be(gain.device, gpu)));
            gained.extend(index.map(|index| open.remove(index)));
        }
        gained
    }

    fn counts(&self, device: &Device) -> bool {
        if self.barred.iter().any(|gpu| is_at(device, gpu)) {
            return false;
        }
        self.any_device || self.gpus.iter().any(|gpu| self.may_be(device, gpu))
    }

    /// A driver may give no address, or not the bus's.
    fn may_be(&self, device: &Device, gpu: &Gpu) -> bool {
        let is_of_vendor = device.key.vendor == gpu.vendor || gpu.is_of(Vendor::Board);
        device.key.is_gpu && is_of_vendor && !self.other_gpus.iter().any(|gpu| is_at(device, gpu))
    }
}

fn is_at(device: &Device, gpu: &Gpu) -> bool {
    device.key.address.is_some_and(|address| gpu.is_at(address))
}
