//! Which device or platform of one machine is which of the other.

use std::collections::HashMap;

use super::machine::{Component, Identity, Machine};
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
    // `-l` output has no device types, and an excerpt no platforms. The rules then go without.
    let mut unusable = vec![Platform, Type];
    unusable.retain(|&key| !has_key(old, key) || !has_key(new, key));
    let first_rules: &[&[Key]] = if old.identity == Identity::Ignored { &FLEET_RULES } else { &[] };

    let mut pairing = Pairing::new(&old.devices, &new.devices);
    for rule in first_rules.iter().chain(&RULES) {
        let keys: Vec<Key> = rule.iter().copied().filter(|key| !unusable.contains(key)).collect();
        if !keys.is_empty() {
            pairing.by(|device| {
                keys.iter().map(|&key| value(device, key)).collect::<Option<Vec<_>>>()
            });
        }
    }
    // An excerpt without names has only the order to go by.
    if (!has_key(old, Name) || !has_key(new, Name)) && old.devices.len() == new.devices.len() {
        pairing.by(|_| Some(()));
    }
    pairing.pairs()
}

fn has_key(machine: &Machine, key: Key) -> bool {
    machine.devices.iter().any(|device| value(device, key).is_some())
}

/// Platforms go with their devices, or else by name.
pub fn platforms(old: &Machine, new: &Machine, devices: &[Pair]) -> Vec<Pair> {
    // For each old platform, the new one that holds the first of its paired devices.
    let mut successors = HashMap::new();
    for pair in devices {
        if let [Some(before), Some(after)] = *pair {
            successors
                .entry(old.devices[before].platform_index)
                .or_insert(new.devices[after].platform_index);
        }
    }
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
