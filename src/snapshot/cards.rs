//! Which devices of different platforms are one card, and which of one platform are partitions of one.

use std::collections::HashMap;

use super::device_id::DeviceId;
use super::subject::Subject;
use super::value::PciAddress;
use crate::catalog::CL_DEVICE_VENDOR_ID;

/// What tells a device's card from others.
#[derive(Clone)]
pub struct Identity {
    uuid: Option<String>,
    address: Option<PciAddress>,
    /// The PCI id of its maker, which every driver of a card gives alike.
    vendor: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Uuid(&'a str),
    Address(PciAddress),
    /// An address whose domain is disregarded.
    AnyDomain(PciAddress),
}

/// What can show that two devices are one card, the surest first.
#[derive(Clone, Copy)]
enum Evidence {
    Uuid,
    Address,
    /// One of them does not state its domain.
    AddressWithoutDomain,
}

impl Identity {
    pub fn of(device: Subject) -> Identity {
        let vendor = device.number(CL_DEVICE_VENDOR_ID).filter(|&id| id != 0);
        Identity { uuid: device.uuid(), address: device.stated_address(), vendor }
    }

    /// What its card is filed under.
    fn keys(&self) -> impl Iterator<Item = Key<'_>> {
        let any_domain = self.address.map(|address| Key::AnyDomain(address.without_domain()));
        [self.sought(Evidence::Uuid), self.sought(Evidence::Address), any_domain]
            .into_iter()
            .flatten()
    }

    /// What it looks for among the earlier cards.
    fn sought(&self, evidence: Evidence) -> Option<Key<'_>> {
        Some(match evidence {
            Evidence::Uuid => Key::Uuid(self.uuid.as_ref()?),
            Evidence::Address => Key::Address(self.address?),
            Evidence::AddressWithoutDomain => match self.address? {
                address @ PciAddress { domain: None, .. } => Key::AnyDomain(address),
                address => Key::Address(address.without_domain()),
            },
        })
    }
}

/// The same as [`number`], for one list in which each platform's devices stand together.
pub fn number_listed<T>(devices: &[T], of: fn(&T) -> (DeviceId, &Identity)) -> Vec<usize> {
    let mut platforms = Vec::new();
    for own in devices.chunk_by(|a, b| of(a).0.platform == of(b).0.platform) {
        platforms.push(own.iter().map(|device| of(device).1).collect());
    }
    number(&platforms).concat()
}

/// For each platform's devices, the numbers of their cards. One platform never lists a card twice:
/// MIG slices share an address, and so do AMD cards that differ only in the domain. Those are
/// matched with another platform's in the order given.
pub fn number(platforms: &[Vec<&Identity>]) -> Vec<Vec<usize>> {
    // A platform that gives both can link one that gives only UUIDs with one that gives addresses.
    let gives_both = |device: &&Identity| device.uuid.is_some() && device.address.is_some();
    let mut order: Vec<usize> = (0..platforms.len()).collect();
    order.sort_by_cached_key(|&platform| !platforms[platform].iter().any(gives_both));

    let mut cards = Cards::default();
    let mut numbers = vec![Vec::new(); platforms.len()];
    for platform in order {
        numbers[platform] = cards.add(platform, &platforms[platform]);
    }
    numbers
}

/// For each of one platform's devices, the index of the first that is on the same physical card.
///
/// MIG instances and Intel's tiles have their card's address. AMD's partitions have its slot, with
/// their own number for the function. Where the domain is left out, an address that comes again is
/// another card's.
pub fn first_partitions(devices: &[&Identity]) -> Vec<usize> {
    const AMD: u64 = 0x1002;
    let mut times_seen: HashMap<PciAddress, usize> = HashMap::new();
    let mut firsts = HashMap::new();
    let mut found = Vec::new();
    for (index, device) in devices.iter().enumerate() {
        let Some(address) = device.address else {
            found.push(index);
            continue;
        };
        let times = times_seen.entry(address).or_default();
        *times += usize::from(address.domain.is_none());
        let function = if device.vendor == Some(AMD) { 0 } else { address.function };
        found.push(*firsts.entry((PciAddress { function, ..address }, *times)).or_insert(index));
    }
    found
}

#[derive(Default)]
struct Cards<'a> {
    /// The numbers of the cards that have each key.
    filed: HashMap<Key<'a>, Vec<usize>>,
    /// For each card, the last platform that has listed it.
    listed_by: Vec<usize>,
    /// For each card, its vendor, once a device has named that.
    vendors: Vec<Option<u64>>,
}

impl<'a> Cards<'a> {
    /// Gives each device's card, which is a new one if no earlier platform has it.
    fn add(&mut self, platform: usize, devices: &[&'a Identity]) -> Vec<usize> {
        let mut numbers = Vec::new();
        for (device, known) in devices.iter().zip(self.find(platform, devices)) {
            let card = known.unwrap_or(self.listed_by.len());
            if known.is_none() {
                self.listed_by.push(platform);
                self.vendors.push(None);
            }
            self.vendors[card] = self.vendors[card].or(device.vendor);
            for key in device.keys() {
                self.filed.entry(key).or_default().push(card);
            }
            numbers.push(card);
        }
        numbers
    }

    /// Gives each device the earlier card that it is, if any. No card is given twice.
    fn find(&mut self, platform: usize, devices: &[&'a Identity]) -> Vec<Option<usize>> {
        let mut found = vec![None; devices.len()];
        // Each key's cards are gone through once, however many devices have that key.
        let mut untried = HashMap::new();
        for evidence in [Evidence::Uuid, Evidence::Address, Evidence::AddressWithoutDomain] {
            for (device, card) in devices.iter().zip(&mut found) {
                if card.is_some() {
                    continue;
                }
                let Some(key) = device.sought(evidence) else { continue };
                let Some(filed) = self.filed.get(&key) else { continue };
                let candidates = untried.entry((key, device.vendor)).or_insert(filed.iter());
                if let Some(&free) = candidates.find(|&&card| self.may_be(card, platform, device)) {
                    self.listed_by[free] = platform;
                    *card = Some(free);
                }
            }
        }
        found
    }

    /// Drivers that make up an address or a UUID can give two vendors' cards the same.
    fn may_be(&self, card: usize, platform: usize, device: &Identity) -> bool {
        let vendors = self.vendors[card].zip(device.vendor);
        self.listed_by[card] != platform && vendors.is_none_or(|(own, other)| own == other)
    }
}
