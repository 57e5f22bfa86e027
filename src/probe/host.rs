//! The machine that the drivers are registered on.

use std::io;
use std::sync::Arc;

use super::library::LoaderInfo;
use super::options::Timeouts;
use super::registrations::Registrations;
use super::worker::Launcher;
use super::worker_env::{Output, WorkerEnv};
use crate::snapshot::Icd;
use crate::sys::HAS_ICD_FILES;

pub trait Host: Send + Sync {
    /// For workers that load just these drivers, or else whichever the loader finds.
    fn launcher(&self, icds: Option<&[Icd]>, output: Output) -> io::Result<Arc<dyn Launcher>>;

    /// None if the loader fails even without drivers, or ignores the choice that it is given.
    fn registered_drivers(&self, timeouts: Timeouts) -> io::Result<Vec<Icd>>;

    /// False on the systems whose loader always loads every driver.
    fn can_choose_drivers(&self) -> bool;
}

pub struct ThisMachine;

impl Host for ThisMachine {
    fn launcher(&self, icds: Option<&[Icd]>, output: Output) -> io::Result<Arc<dyn Launcher>> {
        Ok(Arc::new(WorkerEnv::new(icds, Vec::new(), output)?))
    }

    fn registered_drivers(&self, timeouts: Timeouts) -> io::Result<Vec<Icd>> {
        let registrations = if self.can_choose_drivers() {
            match LoaderInfo::gather(Vec::new(), timeouts)? {
                Ok(loader) if loader.is_selective => Registrations::of(Some(&loader)),
                _ => Registrations::default(),
            }
        } else {
            Registrations::of(None)
        };
        Ok(registrations.icds().cloned().collect())
    }

    fn can_choose_drivers(&self) -> bool {
        HAS_ICD_FILES
    }
}
