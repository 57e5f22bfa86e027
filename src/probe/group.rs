//! Starting drivers that share a process, and numbering their platforms and devices.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::queries;
use super::supervisor::Supervisor;
use crate::protocol::{ListPlatforms, PlatformId};
use crate::snapshot::{DeviceList, Failure, Plan, Platform};

/// Usually one group has all the drivers. After a fault at start, each driver is a group.
pub struct Group {
    pub supervisor: Supervisor,
    /// Those of its platforms.
    pub numbers: Range<u32>,
    /// The selected platforms, with a place for each device's answers.
    pub platforms: Vec<Platform>,
    /// Why the platforms could not be listed, although nothing crashed or hung.
    pub refusal: Option<Failure>,
    pub start_time: Duration,
}

impl Group {
    /// Lists the platforms, from the number `first` on, and the devices of the selected ones.
    /// A crash or hang before there is any platform to blame is the error.
    pub fn start(mut supervisor: Supervisor, first: u32, plan: &Plan) -> Result<Group, Failure> {
        let start = Instant::now();
        let (count, refusal) = match supervisor.list(ListPlatforms { first }) {
            Ok(count) => (count, None),
            Err(failure) if failure.is_fault() => return Err(failure),
            Err(failure) => (0, Some(failure)),
        };
        let mut group = Group {
            supervisor,
            numbers: first..first + count,
            platforms: Vec::new(),
            refusal,
            start_time: start.elapsed(),
        };
        for number in group.numbers.clone() {
            group.list_devices(PlatformId::Listed(number), plan);
        }
        Ok(group)
    }

    pub fn list_devices(&mut self, id: PlatformId, plan: &Plan) {
        if !plan.selection.has_platform(id.number()) {
            return;
        }
        let start = Instant::now();
        let devices = queries::list_devices(&mut self.supervisor, id, DeviceList::Online);
        // Some drivers do most of their starting here. A list that failed is not repeated.
        if devices.is_ok() {
            self.start_time += start.elapsed();
        }
        let is_null = matches!(id, PlatformId::Null(_));
        self.platforms.push(Platform { is_null, ..Platform::new(id.number(), devices) });
    }

    /// The first crash or hang in listing the devices.
    pub fn fault(&self) -> Option<Failure> {
        self.supervisor.log().faults().into_iter().next().map(|fault| fault.failure)
    }
}
