//! Sorting many machines into groups of those that are alike.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::mem;

use super::comparison::Comparison;
use super::machine::Machine;

/// How many of the largest groups, and of the fullest reports in each, an incomplete report is tried
/// against. That keeps time linear.
const CANDIDATES: usize = 16;

/// Each distinct machine once, which is what lets thousands fit in memory.
#[derive(Default)]
pub struct Groups {
    groups: Vec<Group>,
    indices: HashMap<Key, usize>,
}

/// What machines that are equal have in common.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The hashes of the platforms and devices, each with its platform's.
    components: Vec<(u64, u64)>,
    omitted: usize,
    has_died: bool,
}

pub struct Group {
    /// The first that was added. The others equal it, or are incomplete and do not differ from it.
    pub machine: Machine,
    /// Their numbers, in order.
    pub members: Vec<usize>,
    /// How many answers are known.
    known: usize,
}

impl Group {
    fn new(machine: Machine) -> Group {
        let properties = machine.components().flat_map(|component| &component.properties);
        let known = properties.filter(|(_, property)| property.is_answer()).count();
        Group { machine, members: Vec::new(), known }
    }
}

impl Groups {
    /// The index of the machine's group, which is added if it is new.
    pub fn find(&mut self, machine: Machine) -> usize {
        let mut components = Vec::new();
        for component in machine.components() {
            components.push((machine.platforms[component.platform_index].hash, component.hash));
        }
        components.sort_unstable();
        let key = Key { components, omitted: machine.omitted, has_died: machine.has_died() };
        let index = *self.indices.entry(key).or_insert(self.groups.len());
        if index == self.groups.len() {
            self.groups.push(Group::new(machine));
        }
        index
    }

    pub fn add_member(&mut self, group: usize, member: usize) {
        self.groups[group].members.push(member);
    }

    /// The groups, the largest first. With a baseline, the first is that of the machines which equal it,
    /// even if there are none.
    pub fn finish(self, baseline: Option<Machine>) -> Vec<Group> {
        let mut groups = self.groups;
        let mut reference = baseline.map(Group::new);
        if let Some(reference) = &mut reference {
            for group in &mut groups {
                if Comparison::of(&reference.machine, &group.machine).is_surely_same() {
                    reference.members.append(&mut group.members);
                }
            }
        }
        sort_by_size(&mut groups);
        merge_incomplete(&mut groups);
        sort_by_size(&mut groups);
        groups.splice(..0, reference);
        for group in &mut groups {
            group.members.sort_unstable();
        }
        groups
    }
}

/// Drops the empty ones too.
fn sort_by_size(groups: &mut Vec<Group>) {
    groups.retain(|group| !group.members.is_empty());
    groups.sort_by_cached_key(|group| Reverse(group.members.len()));
}

/// Moves the members of each group of incomplete reports to a fuller group that it does not differ from.
fn merge_incomplete(groups: &mut [Group]) {
    let mut best_known_first = (0..groups.len()).collect::<Vec<_>>();
    best_known_first.sort_unstable_by_key(|&index| (Reverse(groups[index].known), index));
    // For each group that stays, those that joined it. Two may each agree with it, and yet differ
    // in what it does not know.
    let mut joiners = BTreeMap::<usize, Vec<usize>>::new();
    for index in best_known_first {
        let mut candidates = joiners.iter_mut().take(CANDIDATES);
        let home = candidates
            .find(|(other, joined)| can_join(&groups[index], &groups[**other], joined, groups));
        if let Some((&other, joined)) = home {
            joined.push(index);
            let members = mem::take(&mut groups[index].members);
            groups[other].members.extend(members);
        } else {
            joiners.insert(index, Vec::new());
        }
    }
}

/// Whether an incomplete group differs neither from a fuller one, nor from those that have joined that.
fn can_join(group: &Group, fuller: &Group, joined: &[usize], groups: &[Group]) -> bool {
    // A node that hung before it listed its devices must not pass for a healthy one.
    if !Comparison::of(&fuller.machine, &group.machine).is_surely_same() {
        return false;
    }
    let mut others = joined.iter().take(CANDIDATES).map(|&other| &groups[other]);
    others.all(|other| Comparison::of(&other.machine, &group.machine).is_same())
}
