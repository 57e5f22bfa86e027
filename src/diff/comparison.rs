//! What differs between two machines.

use serde_json::json;

use super::machine::{Component, Machine};
use super::pair;
use super::pairing::Pair;
use super::values::{self, Change, Counts, Detail};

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
    paired_devices: usize,
    /// Devices that may be in what the other machine's report left out.
    pub(super) skipped_devices: usize,
}

impl<'a> Comparison<'a> {
    pub fn of(old: &'a Machine, new: &'a Machine) -> Comparison<'a> {
        let mut comparison = Comparison::default();
        let devices = pair::devices(old, new);
        let platforms = pair::platforms(old, new, &devices);
        comparison.add(&devices, [&old.devices, &new.devices], [old, new]);
        comparison.add(&platforms, [&old.platforms, &new.platforms], [old, new]);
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

    /// Whether no difference was found only because nothing could be compared.
    pub fn is_vacuous(&self) -> bool {
        let has_devices = self.paired_devices > 0 || self.skipped_devices == 0;
        self.is_same() && (!has_devices || (self.values.compared == 0 && self.values.skipped > 0))
    }

    fn add(&mut self, pairs: &[Pair], components: [&'a [Component]; 2], machines: [&Machine; 2]) {
        for &[old, new] in pairs {
            let (old, new) =
                (old.map(|index| &components[0][index]), new.map(|index| &components[1][index]));
            match (old, new) {
                (Some(before), Some(after)) => self.add_pair(before, after),
                (Some(only), _) | (_, Some(only))
                    if machines[usize::from(old.is_some())].may_omit(only) =>
                {
                    self.skipped_devices += usize::from(only.is_device);
                }
                _ => self.differences.push(Difference { old, new, detail: None }),
            }
        }
    }

    fn add_pair(&mut self, old: &'a Component, new: &'a Component) {
        self.paired_devices += usize::from(old.is_device);
        let details = values::compare(old, new, &mut self.values).into_iter().map(Some);
        let (old, new) = (Some(old), Some(new));
        self.differences.extend(details.map(|detail| Difference { old, new, detail }));
    }

    pub fn to_json(&self) -> serde_json::Value {
        json!({
            "same": self.is_same(),
            "differences": Vec::from_iter(self.differences.iter().map(Difference::to_json)),
            "not_compared": { "values": self.values.skipped, "devices": self.skipped_devices },
        })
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

    fn to_json(&self) -> serde_json::Value {
        let (component, detail) = (self.component(), self.detail.as_ref());
        json!({
            "change": self.change(),
            "object": component.noun(),
            "old_id": self.old.map(|component| &component.id),
            "new_id": self.new.map(|component| &component.id),
            "name": component.name,
            "platform": component.platform,
            "pci": component.pci,
            "field": detail.map(|detail| detail.param.symbol),
            "old": detail.map(|detail| &detail.old),
            "new": detail.map(|detail| &detail.new),
        })
    }
}
