//! Counting cards. Several platforms may list one card, and one platform its partitions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::device::DeviceVerdict;
use crate::snapshot::{DeviceId, cards};

/// What must pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// This many cards.
    AtLeast(usize),
    /// Every selected device that may be of the wanted type, and at least one.
    All,
    /// Every device that `-d` names.
    Named,
}

/// How many physical cards the devices that the count means are on.
#[derive(Clone, Copy)]
pub struct Physical {
    pub found: usize,
    /// Those whose partitions all pass.
    pub passing: usize,
}

/// A card passes if one of its devices does. Where no number is given, all of them must.
pub fn passing(devices: &[DeviceVerdict], count: Count) -> BTreeSet<DeviceId> {
    let meant = devices.iter().filter(|device| !device.is_spared);
    let (passing, failing): (Vec<_>, Vec<_>) = meant.partition(|device| device.passes());
    let mut cards: BTreeSet<DeviceId> = passing.iter().map(|device| device.card()).collect();
    if matches!(count, Count::All | Count::Named) {
        for device in failing {
            cards.remove(&device.card());
        }
    }
    cards
}

/// `passing` has the cards that pass, where each partition is one.
pub fn physical(devices: &[DeviceVerdict], passing: &BTreeSet<DeviceId>) -> Physical {
    let cards: HashMap<DeviceId, DeviceId> = devices.iter().map(|d| (d.id, d.card())).collect();
    // Another platform may list a partitioned card as one device.
    let mut wholes = HashMap::new();
    for device in devices {
        if let Some(first) = device.partition_of {
            wholes.entry(device.card()).or_insert(cards[&first]);
        }
    }
    let mut passes: BTreeMap<DeviceId, bool> = BTreeMap::new();
    for card in devices.iter().filter(|device| !device.is_spared).map(DeviceVerdict::card) {
        let whole = *wholes.get(&card).unwrap_or(&card);
        *passes.entry(whole).or_insert(true) &= passing.contains(&card);
    }
    Physical { found: passes.len(), passing: passes.values().filter(|&&passes| passes).count() }
}

/// Tells each device which earlier one is the same card, and whether it is a partition.
pub fn link(devices: &mut [DeviceVerdict]) {
    // Where an address repeats, passing devices are matched first, so that none counts twice.
    devices.sort_by_key(|device| (device.id.platform, !device.passes()));
    let numbers = cards::number_listed(devices, |device| (device.id, &device.identity));
    let mut firsts = HashMap::new();
    for (device, number) in devices.iter_mut().zip(numbers) {
        let first = *firsts.entry(number).or_insert(device.id);
        device.same_as = (first != device.id).then_some(first);
    }
    devices.sort_unstable_by_key(|device| device.id);
    for platform in devices.chunk_by_mut(|a, b| a.id.platform == b.id.platform) {
        link_partitions(platform);
    }
}

fn link_partitions(devices: &mut [DeviceVerdict]) {
    let identities: Vec<_> = devices.iter().map(|device| &device.identity).collect();
    for (index, first) in cards::first_partitions(&identities).into_iter().enumerate() {
        if first != index {
            let id = devices[first].id;
            devices[first].partition_of = Some(id);
            devices[index].partition_of = Some(id);
        }
    }
}
