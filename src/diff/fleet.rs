//! Many machines, in groups of those that are alike.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::mem;

use serde_json::{Value, json};

use super::Comparison;
use super::facts::{Machine, Slot};
use super::text::summarised;
use crate::terminal::printable;
use crate::text::counted;

/// How many of the largest groups an incomplete report is tried against, which keeps time linear.
const CANDIDATES: usize = 16;

#[derive(Default)]
pub struct Fleet {
    groups: Vec<Group>,
    /// Each group's place, by the likenesses of its parts.
    places: HashMap<Vec<(u64, u64)>, usize>,
}

struct Group {
    /// The first stands for them all.
    machine: Machine,
    files: Vec<String>,
    /// How many values are known.
    known: usize,
}

impl Fleet {
    pub fn add(&mut self, file: String, machine: Machine) {
        let parts =
            machine.parts().map(|part| (machine.platforms[part.home].likeness, part.likeness));
        let mut key: Vec<_> = parts.collect();
        key.sort_unstable();
        let place = *self.places.entry(key).or_insert(self.groups.len());
        if place == self.groups.len() {
            let slots = machine.parts().flat_map(|part| &part.slots);
            let known = slots.filter(|(_, slot)| matches!(slot, Slot::Known(_))).count();
            self.groups.push(Group { machine, files: Vec::new(), known });
        }
        self.groups[place].files.push(file);
    }

    /// Moves a group that only says less than another into that one, and puts the largest first.
    pub fn settle(&mut self) {
        let groups = &mut self.groups;
        groups.sort_by_key(|group| Reverse(group.files.len()));
        let mut least_known_first = Vec::from_iter(0..groups.len());
        least_known_first.sort_by_key(|&place| (groups[place].known, Reverse(place)));
        for place in least_known_first {
            let group = &groups[place];
            let takes_it = |(other_place, other): (usize, &Group)| {
                let is_fuller = (other.known, Reverse(other_place)) > (group.known, Reverse(place));
                // A node that hung before it listed its devices must not pass for a healthy one.
                let is_alike =
                    |c: Comparison| c.is_same() && !c.is_void() && c.skipped_devices == 0;
                is_fuller && is_alike(Comparison::of(&other.machine, &group.machine))
            };
            if let Some(other) = groups.iter().enumerate().take(CANDIDATES).position(takes_it) {
                let files = mem::take(&mut groups[place].files);
                groups[other].files.extend(files);
            }
        }
        groups.retain(|group| !group.files.is_empty());
        groups.sort_by_key(|group| Reverse(group.files.len()));
    }

    pub fn is_same(&self) -> bool {
        self.groups.len() < 2
    }

    fn comparisons(&self) -> impl Iterator<Item = (&Group, Comparison<'_>)> {
        self.groups
            .iter()
            .map(|group| (group, Comparison::of(&self.groups[0].machine, &group.machine)))
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for (place, (group, comparison)) in self.comparisons().enumerate() {
            let (machines, devices) =
                (counted(group.files.len(), "machine"), group.machine.devices.len());
            // The odd ones are what the reader is looking for, so all of them are named.
            let files = if place == 0 { summarised(&group.files) } else { group.files.join(", ") };
            writeln!(
                out,
                "Group {}: {machines} with {}: {}",
                place + 1,
                counted(devices, "device"),
                printable(&files)
            )?;
            if place > 0 {
                comparison.write_differences(out, "  ")?;
                writeln!(out, "  Against group 1: {}", comparison.summary())?;
            }
        }
        let machines = counted(self.groups.iter().map(|group| group.files.len()).sum(), "machine");
        writeln!(out, "{machines} in {}", counted(self.groups.len(), "group"))
    }

    pub fn to_json(&self) -> Value {
        let group = |(group, comparison): (&Group, Comparison)| {
            let mut json = comparison.to_json();
            json!({ "files": group.files, "differences": json["differences"].take(), "not_compared": json["not_compared"].take() })
        };
        json!({ "same": self.is_same(), "groups": Vec::from_iter(self.comparisons().map(group)) })
    }
}
