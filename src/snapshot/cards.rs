//! Which devices of different platforms are one card.

use std::collections::HashMap;

use super::{DeviceId, PciAddress, Subject};

/// What tells a device's card from others.
#[derive(Clone)]
pub struct Identity {
    uuid: Option<String>,
    address: Option<PciAddress>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Uuid(&'a str),
    Address(PciAddress),
    /// An address whose domain is disregarded.
    AnyDomain(PciAddress),
}

impl Identity {
    pub fn of(device: Subject) -> Identity {
        Identity { uuid: device.uuid(), address: device.stated_address() }
    }

    /// What its card is filed under, and what it looks for among earlier cards, the surest first.
    fn keys(&self) -> ([Option<Key<'_>>; 3], [Option<Key<'_>>; 3]) {
        let (uuid, exact) = (self.uuid.as_deref().map(Key::Uuid), self.address.map(Key::Address));
        let short = self.address.map(|address| PciAddress { domain: None, ..address });
        let any_domain = short.map(Key::AnyDomain);
        let loose = if short == self.address { any_domain } else { short.map(Key::Address) };
        ([uuid, exact, any_domain], [uuid, exact, loose])
    }
}

/// The same as [`number`], for one list in which each platform's devices stand together.
pub fn number_listed<T>(devices: &[T], of: fn(&T) -> (DeviceId, &Identity)) -> Vec<usize> {
    let platforms = devices.chunk_by(|a, b| of(a).0.platform == of(b).0.platform);
    let identities = platforms.map(|own| own.iter().map(|device| of(device).1).collect());
    number(&Vec::from_iter(identities)).concat()
}

/// For each platform's devices, the numbers of their cards. One platform never lists a card twice:
/// MIG slices share an address, and so do AMD cards that differ only in the domain. Those are
/// matched with another platform's in the order given.
pub fn number(platforms: &[Vec<&Identity>]) -> Vec<Vec<usize>> {
    let mut filed = HashMap::<Key, Vec<usize>>::new();
    // For each card, the last platform that listed it.
    let mut cards = Vec::new();
    let mut numbers = vec![Vec::new(); platforms.len()];

    // A platform that gives both can link one that gives only UUIDs with one that gives addresses.
    let mut order = Vec::from_iter(0..platforms.len());
    order.sort_by_cached_key(|&p| {
        !platforms[p].iter().any(|i| i.uuid.is_some() && i.address.is_some())
    });
    for platform in order {
        let devices = &platforms[platform];
        let (mut found, mut untried) = (vec![None; devices.len()], HashMap::new());
        for round in 0..3 {
            for (device, card) in devices.iter().zip(&mut found).filter(|(_, c)| c.is_none()) {
                let Some(key) = device.keys().1[round] else { continue };
                let known = untried.entry(key).or_insert(filed.get(&key).into_iter().flatten());
                *card = known.find(|&&card| cards[card] != platform).copied();
                card.inspect(|&card| cards[card] = platform);
            }
        }
        for (device, card) in devices.iter().zip(found) {
            let card = card.unwrap_or_else(|| {
                cards.push(platform);
                cards.len() - 1
            });
            let keys = device.keys().0.into_iter().flatten();
            keys.for_each(|key| filed.entry(key).or_default().push(card));
            numbers[platform].push(card);
        }
    }
    numbers
}
