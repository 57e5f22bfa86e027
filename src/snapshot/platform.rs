//! A platform, with its devices.

use super::device_id::{DeviceId, DeviceList};
use super::failure::Failure;
use super::subject::Subject;
use super::value::Answers;
use crate::catalog::CL_PLATFORM_ICD_SUFFIX_KHR;
use crate::text::printable;

/// A platform's devices in the driver's order, or why there is no list.
pub type Devices = Result<Vec<Answers>, Failure>;

#[derive(Clone, Debug)]
pub struct Platform {
    pub number: u32,
    /// Whether it was reached through the NULL handle. It is then shown after the others.
    pub is_null: bool,
    pub answers: Answers,
    pub online: Devices,
    /// AMD's compile-only devices, where asked for and offered.
    pub offline: Option<Devices>,
    /// How many online devices a pasted report left out, if it tells.
    pub omitted: Option<usize>,
}

impl Platform {
    pub fn new(number: u32, online: Devices) -> Platform {
        let answers = Answers::new();
        Platform { number, is_null: false, answers, online, offline: None, omitted: Some(0) }
    }

    /// What raw output and the NULL platform section call it.
    pub fn suffix(&self) -> String {
        match self.subject().text(CL_PLATFORM_ICD_SUFFIX_KHR) {
            Some(suffix) => printable(suffix).into_owned(),
            None => format!("P{}", self.number),
        }
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject::new(&self.answers)
    }

    /// `None` if nothing is known of the list.
    pub fn devices(&self, list: DeviceList) -> Option<&Devices> {
        match list {
            DeviceList::Online if self.omitted.is_none() && self.online_count() == 0 => None,
            DeviceList::Online => Some(&self.online),
            DeviceList::Offline => self.offline.as_ref(),
        }
    }

    /// The answers of the devices in both lists.
    pub fn devices_mut(&mut self) -> impl Iterator<Item = (DeviceId, &mut Answers)> {
        let platform = self.number;
        let online = self
            .online
            .iter_mut()
            .flatten()
            .zip(0..)
            .map(move |(answers, index)| (DeviceId::online(platform, index), answers));
        let offline =
            self.offline.iter_mut().flatten().flatten().zip(0..).map(move |(answers, index)| {
                (DeviceId { platform, list: DeviceList::Offline, index }, answers)
            });
        online.chain(offline)
    }

    /// Whether its devices could be listed, and there are none.
    pub fn is_empty(&self) -> bool {
        self.online.as_ref().is_ok_and(Vec::is_empty)
    }

    pub fn online_count(&self) -> usize {
        self.online.as_ref().map_or(0, Vec::len)
    }

    /// The devices of one list, each with its number.
    pub fn listed(&self, list: DeviceList) -> impl Iterator<Item = (DeviceId, Subject<'_>)> {
        let devices = self.devices(list).into_iter().flatten().flatten();
        (0..).zip(devices).map(move |(index, answers)| {
            let id = DeviceId { platform: self.number, list, index };
            (id, self.subject().with_device(answers))
        })
    }
}
