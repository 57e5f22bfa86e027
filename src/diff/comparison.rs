//! What differs between two machines.

use schemars::JsonSchema;
use serde::Serialize;

use super::machine::{Component, Machine};
use super::pair;
use super::values::{self, Change, Counts, Detail};
use crate::fields::Datum;
use crate::text::counted;

pub struct Difference<'a> {
    pub old: Option<&'a Component>,
    pub new: Option<&'a Component>,
    /// Absent if the whole platform or device came or went.
    pub detail: Option<Detail>,
}

#[derive(Default)]
pub struct Comparison<'a> {
    pub(super) differences: Vec<Difference<'a>>,
    pub(super) values: Counts,
    /// Devices that may be in what the other machine's report left out.
    pub(super) skipped_devices: usize,
    /// Whether only one of the runs died, in a way that no value shows.
    has_lone_crash: bool,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a Machine, new: &'a Machine) -> Comparison<'a> {
        let mut comparison = Comparison::default();
        let devices = pair::devices(old, new);
        let platforms = pair::platforms(old, new, &devices);
        for [before, after] in devices {
            let (before, after) = (before.map(|i| &old.devices[i]), after.map(|i| &new.devices[i]));
            comparison.add(old, before, new, after);
        }
        for [before, after] in platforms {
            let (before, after) =
                (before.map(|i| &old.platforms[i]), after.map(|i| &new.platforms[i]));
            comparison.add(old, before, new, after);
        }
        // Both may lack the same ones.
        comparison.skipped_devices = comparison.skipped_devices.max(old.omitted).max(new.omitted);
        comparison.has_lone_crash = old.has_died() != new.has_died();
        comparison.differences.sort_by_key(|difference| (difference.change(), difference.rank()));
        comparison
    }

    /// Of two devices, whatever their machines.
    pub fn of_devices(old: &'a Component, new: &'a Component) -> Comparison<'a> {
        let mut comparison = Comparison::default();
        comparison.add_pair(old, new);
        comparison
    }

    pub fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    /// Why the machines cannot be called the same, although no difference was found.
    pub fn doubt(&self) -> Option<String> {
        if !self.is_same() {
            None
        } else if self.skipped_devices > 0 {
            Some(format!(
                "an incomplete report leaves out {}",
                counted(self.skipped_devices, "device")
            ))
        } else if self.values.compared == 0 && self.values.skipped > 0 {
            Some("the reports have no value in common".into())
        } else if self.has_lone_crash {
            Some("one of the runs crashed".into())
        } else {
            None
        }
    }

    /// Whether nothing differs, and nothing is in doubt.
    pub fn is_surely_same(&self) -> bool {
        self.is_same() && self.doubt().is_none()
    }

    fn add(
        &mut self,
        old_machine: &Machine,
        old: Option<&'a Component>,
        new_machine: &Machine,
        new: Option<&'a Component>,
    ) {
        match (old, new) {
            (Some(old), Some(new)) => self.add_pair(old, new),
            (Some(only), None) if new_machine.may_omit(only) => self.skip(only),
            (None, Some(only)) if old_machine.may_omit(only) => self.skip(only),
            // One that an excerpt does not name may be any of the other machine's.
            (Some(only), None) if old_machine.is_partial && only.name.is_none() => self.skip(only),
            (None, Some(only)) if new_machine.is_partial && only.name.is_none() => self.skip(only),
            _ => self.differences.push(Difference { old, new, detail: None }),
        }
    }

    fn skip(&mut self, component: &Component) {
        if component.is_device {
            self.skipped_devices += 1;
        }
    }

    fn add_pair(&mut self, old: &'a Component, new: &'a Component) {
        for detail in values::compare(old, new, &mut self.values) {
            self.differences.push(Difference {
                old: Some(old),
                new: Some(new),
                detail: Some(detail),
            });
        }
    }

    pub fn to_json(&self) -> ComparisonJson<'_> {
        ComparisonJson { same: self.is_same(), found: self.found_json() }
    }

    pub(super) fn found_json(&self) -> FoundJson<'_> {
        FoundJson {
            differences: self.differences.iter().map(Difference::to_json).collect(),
            not_compared: NotComparedJson {
                values: self.values.skipped,
                devices: self.skipped_devices,
            },
        }
    }
}

impl Difference<'_> {
    pub fn component(&self) -> &Component {
        self.old.or(self.new).expect("a difference has at least one side")
    }

    pub fn change(&self) -> Change {
        match &self.detail {
            Some(detail) => detail.change,
            None if self.new.is_none() => Change::Lost,
            None => Change::Gained,
        }
    }

    /// Whole devices come first, then extensions, then the rest.
    fn rank(&self) -> u8 {
        match self.detail.as_ref().map(|detail| detail.param) {
            None => 0,
            Some(param) if param.lists_extensions() => 1,
            Some(_) => 2,
        }
    }

    fn to_json(&self) -> DifferenceJson<'_> {
        let component = self.component();
        let detail = self.detail.as_ref();
        DifferenceJson {
            change: self.change(),
            object: component.noun(),
            old_id: self.old.map(|component| &*component.id),
            new_id: self.new.map(|component| &*component.id),
            name: component.name.as_deref(),
            platform: component.platform.as_deref(),
            pci: component.pci.as_deref(),
            field: detail.map(|detail| detail.param.symbol),
            old: detail.and_then(|detail| detail.old.as_ref()),
            new: detail.and_then(|detail| detail.new.as_ref()),
        }
    }
}

/// What differs between two machines, or two devices. The first of them is the old one.
#[derive(Serialize, JsonSchema)]
pub struct ComparisonJson<'a> {
    /// Whether nothing differs.
    same: bool,
    #[serde(flatten)]
    found: FoundJson<'a>,
}

#[derive(Serialize, JsonSchema)]
pub struct FoundJson<'a> {
    /// The losses, then the changes, then the gains.
    differences: Vec<DifferenceJson<'a>>,
    /// What could be neither the same nor different.
    not_compared: NotComparedJson,
}

#[derive(Serialize, JsonSchema)]
struct NotComparedJson {
    /// How many values are volatile, or known on one side only.
    values: usize,
    /// How many devices an incomplete report may have left out.
    devices: usize,
}

/// One difference. The names are those of the old side, if that has the object.
#[derive(Serialize, JsonSchema)]
struct DifferenceJson<'a> {
    /// Which way it went.
    change: Change,
    /// What it is about.
    #[schemars(extend("enum" = ["device", "platform"]))]
    object: &'static str,
    /// P:D or P on the old side, or null if that lacks the object.
    old_id: Option<&'a str>,
    /// P:D or P on the new side, or null if that lacks the object.
    new_id: Option<&'a str>,
    /// The object's name, or null if that is unknown.
    name: Option<&'a str>,
    /// The name of a device's platform, or null.
    platform: Option<&'a str>,
    /// A device's PCI address, or null.
    pci: Option<&'a str>,
    /// The parameter's symbol, or null if the whole object came or went.
    field: Option<&'static str>,
    /// The old value, in the field's unit, or null. Of a list it has only the items that differ. A
    /// failure is a string such as `<crashed>`.
    old: Option<&'a Datum>,
    /// The new value, likewise.
    new: Option<&'a Datum>,
}
