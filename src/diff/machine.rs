//! A snapshot reduced to what is compared, in little enough memory to hold a fleet.

use std::collections::HashSet;
use std::rc::Rc;

use crate::catalog::Param;
use crate::fields::Datum;
use crate::snapshot::Fault;

#[derive(Default)]
pub struct Machine {
    pub platforms: Vec<Component>,
    pub devices: Vec<Component>,
    pub identity: Identity,
    /// Whether its report may have left out whole platforms.
    pub is_partial: bool,
    /// How many devices its report is known to have left out.
    pub omitted: usize,
    pub faults: Vec<Fault>,
    /// The names of the platforms whose devices may not all be in the report.
    pub open_platforms: HashSet<Option<String>>,
    /// The names of the others.
    pub closed_platforms: HashSet<Option<String>>,
}

/// Whether it counts which very card a device is: its UUID, its address and the like.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Identity {
    #[default]
    Compared,
    /// As in a fleet, whose cards are all different ones.
    Ignored,
}

/// A platform or a device.
#[derive(Default)]
pub struct Component {
    pub is_device: bool,
    pub id: String,
    /// Its platform's index in the machine.
    pub platform_index: usize,
    pub platform: Option<String>,
    pub name: Option<String>,
    pub kind: Option<String>,
    pub uuid: Option<String>,
    pub pci: Option<String>,
    pub driver: Option<String>,
    /// Every device has the same parameters here, in the same order, and so has every platform.
    pub properties: Vec<(&'static Param, Property)>,
    /// A hash of those.
    pub hash: u64,
}

#[derive(Hash)]
pub enum Property {
    /// The version and extensions rule it out.
    NotApplicable,
    Unknown,
    Volatile,
    /// The name of the error, or `crashed` or `timed out`.
    Failed(&'static str),
    Known(Rc<KnownValue>),
}

#[derive(PartialEq, Eq, Hash)]
pub struct KnownValue {
    /// A list is a sorted set.
    pub datum: Datum,
    /// If the list may have more items, those that it is known to lack.
    pub lacks: Option<Vec<Datum>>,
}

impl Property {
    pub fn is_answer(&self) -> bool {
        matches!(self, Property::Known(_) | Property::Failed(_))
    }
}

impl Machine {
    /// Whether another machine's component may be missing here only because the report is incomplete.
    pub fn may_omit(&self, component: &Component) -> bool {
        let platform = &component.platform;
        if platform.is_none() {
            return !component.is_device || self.is_partial || !self.open_platforms.is_empty();
        }
        let is_open = self.open_platforms.contains(platform) || self.open_platforms.contains(&None);
        (component.is_device && is_open)
            || (self.is_partial && !self.closed_platforms.contains(platform))
    }

    /// Whether it has a fault that is no platform's or device's, and so stands in place of no value.
    pub fn has_died(&self) -> bool {
        self.faults
            .iter()
            .any(|fault| fault.culprit.platform().is_none() && fault.failure.is_fault())
    }

    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.platforms.iter().chain(&self.devices)
    }
}

impl Component {
    pub fn noun(&self) -> &'static str {
        if self.is_device { "device" } else { "platform" }
    }
}
