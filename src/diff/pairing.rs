//! Pairing the items of an old list with those of a new one, by one key after another.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Indices into the old and the new list. One is absent if the item has no partner.
pub type Pair = [Option<usize>; 2];

pub struct Pairing<'a, T> {
    old: &'a [T],
    new: &'a [T],
    /// For each old item, the index of its partner.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn new(old: &'a [T], new: &'a [T]) -> Self {
        Pairing { old, new, partners: vec![None; old.len()], is_taken: vec![false; new.len()] }
    }

    /// Pairs the unpaired items that have equal keys, in order. An item without a key is skipped.
    pub fn by<K: Eq + Hash>(&mut self, key: impl Fn(&'a T) -> Option<K>) {
        self.by_each(&key, &key);
    }

    /// The same, where old and new items get their keys in different ways.
    pub fn by_each<K: Eq + Hash>(
        &mut self,
        old_key: impl Fn(&'a T) -> Option<K>,
        new_key: impl Fn(&'a T) -> Option<K>,
    ) {
        let mut free = HashMap::<K, VecDeque<usize>>::new();
        for (index, item) in self.new.iter().enumerate().filter(|(i, _)| !self.is_taken[*i]) {
            if let Some(key) = new_key(item) {
                free.entry(key).or_default().push_back(index);
            }
        }
        for (item, partner) in self.old.iter().zip(&mut self.partners) {
            if partner.is_none()
                && let Some(key) = old_key(item)
                && let Some(index) = free.get_mut(&key).and_then(VecDeque::pop_front)
            {
                *partner = Some(index);
                self.is_taken[index] = true;
            }
        }
    }

    /// Each old item in order, then the new ones that have no partner.
    pub fn pairs(self) -> Vec<Pair> {
        let old = self.partners.into_iter().enumerate().map(|(old, new)| [Some(old), new]);
        let gained = (0..self.new.len()).filter(|&index| !self.is_taken[index]);
        old.chain(gained.map(|index| [None, Some(index)])).collect()
    }
}
