//! What a command needs to know, so that nothing else is asked.

use super::DeviceId;
use crate::catalog::{Gate, Param};

#[derive(Debug, Default)]
pub struct Plan {
    pub selection: Selection,
    /// Queries for the loader, each selected platform and each selected device.
    pub wants: Vec<Want>,
    /// Queries for offline devices, if those are to be listed.
    pub offline_wants: Option<Vec<Want>>,
    /// Whether to list the default platform again, through a NULL handle.
    pub null_platform: bool,
    pub null_behavior: bool,
    pub loader: bool,
}

/// A query to make unless its gate is known to be shut.
#[derive(Clone, Copy, Debug)]
pub struct Want {
    pub param: &'static Param,
    pub gate: Gate,
}

impl From<&'static Param> for Want {
    fn from(param: &'static Param) -> Want {
        Want { param, gate: param.gate }
    }
}

/// The devices named with `-d`. None means all.
#[derive(Clone, Debug, Default)]
pub struct Selection(pub Vec<DeviceId>);

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_platform(&self, number: u32) -> bool {
        self.is_everything() || self.0.iter().any(|id| id.platform == number)
    }

    /// P:D selects the offline device with those numbers too.
    pub fn has_device(&self, id: DeviceId) -> bool {
        self.is_everything() || self.0.contains(&DeviceId::online(id.platform, id.index))
    }
}
