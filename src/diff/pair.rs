//! Which device or platform of one machine is which of the other.

use std::collections::HashMap;

use super::machine::{Component, Machine};
use super::pairing::{Pair, Pairing};

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Uuid,
    Pci,
    Platform,
    Type,
    Name,
    AllValues,
}

use Key::*;

/// The strongest evidence first. Two drivers can share a card, so the platform breaks ties.
const RULES: [&[Key]; 10] = [
    &[Uuid, Pci, Platform],
    &[Uuid, Platform],
    &[Uuid],
    &[Pci, Platform],
    &[Pci],
    &[Platform, Type, Name, AllValues],
    &[Platform, Type, Name],
    &[Platform, Name],
    &[Platform, Type],
    &[AllValues],
];

/// Tried first in a fleet, where equal cards are paired even if their PCI slots differ.
const FLEET_RULES: [&[Key]; 2] = [&[Platform, AllValues, Pci], &[Platform, AllValues]];

pub fn devices(old: &Machine, new: &Machine) -> Vec<Pair> {
    let mut pairing = Pairing::new(&old.devices, &new.devices);
    // `-l` output has no device types, and an excerpt no platforms. The rules then go without.
    let is_usable = |which| {
        let has_it =
            |machine: &Machine| machine.devices.iter().any(|device| value(device, which).is_some());
        !matches!(which, Platform | Type) || (has_it(old) && has_it(new))
    };
    let mut usable = vec![Uuid, Pci, Platform, Type, Name, AllValues];
    usable.retain(|&key| is_usable(key));
    for rule in FLEET_RULES.into_iter().filter(|_| old.is_anonymous).chain(RULES) {
        let rule: Vec<Key> = rule.iter().copied().filter(|which| usable.contains(which)).collect();
        let key =
            |device| rule.iter().map(|&which| value(device, which)).collect::<Option<Vec<_>>>();
        pairing.by(|device| key(device).filter(|key| !key.is_empty()));
    }
    pairing.pairs()
}

/// Platforms go with their devices, or else by name.
pub fn platforms(old: &Machine, new: &Machine, devices: &[Pair]) -> Vec<Pair> {
    let moves = devices.iter().filter_map(|&[a, b]| {
        Some((old.devices[a?].platform_index, new.devices[b?].platform_index))
    });
    // For each old platform, the new one that holds the first of its paired devices.
    let successors: HashMap<usize, usize> = moves.rev().collect();
    let successor = |platform: &Component| successors.get(&platform.platform_index).copied();
    let mut pairing = Pairing::new(&old.platforms, &new.platforms);
    pairing.by_each(
        |old| Some((successor(old)?, old.name.as_ref()?)),
        |new| Some((new.platform_index, new.name.as_ref()?)),
    );
    pairing.by(|platform| platform.name.as_ref());
    pairing.by_each(successor, |new| Some(new.platform_index));
    pairing.pairs()
}

fn value(device: &Component, which: Key) -> Option<(&str, u64)> {
    let text = match which {
        Uuid => &device.uuid,
        Pci => &device.pci,
        Platform => &device.platform,
        Type => &device.kind,
        Name => &device.name,
        AllValues => return Some(("", device.hash)),
    };
    Some((text.as_deref()?, 0))
}
