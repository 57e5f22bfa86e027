//! Many machines, in groups of those that are alike.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::mem;
use std::path::Path;

use serde::Serialize;

use super::comparison::{Comparison, FoundJson};
use super::machine::Machine;
use super::text::summarised;
use crate::streams::{files, note};
use crate::text::{counted, printable, write_json};

/// How many of the largest groups, and of the fullest reports in each, an incomplete report is tried
/// against. That keeps time linear.
const CANDIDATES: usize = 16;

#[derive(Default)]
pub struct Fleet {
    groups: Vec<Group>,
    /// Each group's index, by the hashes of its platforms and devices.
    indices: HashMap<Vec<(u64, u64)>, usize>,
    pub unreadable: Vec<Unreadable>,
}

#[derive(Serialize)]
pub struct Unreadable {
    file: String,
    error: String,
}

struct Group {
    /// The first that was added. The others equal it, or are incomplete and do not differ from it.
    machine: Machine,
    files: Vec<String>,
    /// How many answers are known.
    known: usize,
}

impl Fleet {
    pub fn add(&mut self, file: String, machine: Machine) {
        let components = machine
            .components()
            .map(|component| (machine.platforms[component.platform_index].hash, component.hash));
        let mut key: Vec<_> = components.collect();
        key.sort_unstable();
        let index = *self.indices.entry(key).or_insert(self.groups.len());
        if index == self.groups.len() {
            let properties = machine.components().flat_map(|component| &component.properties);
            let known = properties.filter(|(_, property)| property.is_answer()).count();
            self.groups.push(Group { machine, files: Vec::new(), known });
        }
        self.groups[index].files.push(file);
    }

    pub fn add_unreadable(&mut self, path: &Path, error: &anyhow::Error) {
        note(format_args!("{error:#}"));
        self.unreadable.push(Unreadable { file: files::shown(path), error: format!("{error:#}") });
    }

    /// Merges each group of incomplete reports into a fuller group from which it does not differ.
    /// Then sorts the groups, the largest first.
    pub fn merge_incomplete(&mut self) {
        let groups = &mut self.groups;
        groups.sort_by_cached_key(|group| Reverse(group.files.len()));
        let mut best_known_first = (0..groups.len()).collect::<Vec<_>>();
        best_known_first.sort_unstable_by_key(|&index| (Reverse(groups[index].known), index));
        // For each group that stays, those that joined it. Two may each agree with it, and yet differ
        // in what it does not know.
        let mut members = BTreeMap::<usize, Vec<usize>>::new();
        for index in best_known_first {
            let mut candidates = members.iter_mut().take(CANDIDATES);
            let home = candidates
                .find(|(other, joined)| can_join(&groups[index], &groups[**other], joined, groups));
            if let Some((&other, joined)) = home {
                joined.push(index);
                let files = mem::take(&mut groups[index].files);
                groups[other].files.extend(files);
            } else {
                members.insert(index, Vec::new());
            }
        }
        groups.retain(|group| !group.files.is_empty());
        groups.sort_by_cached_key(|group| Reverse(group.files.len()));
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
        for (index, (group, comparison)) in self.comparisons().enumerate() {
            let machines = counted(group.files.len(), "machine");
            let devices = counted(group.machine.devices.len(), "device");
            // The reader is looking for the machines outside the largest group, so all are named.
            let files = if index == 0 { summarised(&group.files) } else { group.files.join(", ") };
            writeln!(out, "Group {}: {machines} with {devices}: {}", index + 1, printable(&files))?;
            if index > 0 {
                comparison.write_differences(out, "  ")?;
                writeln!(out, "  Against group 1: {}", comparison.summary())?;
            }
        }
        let machines = counted(self.groups.iter().map(|group| group.files.len()).sum(), "machine");
        writeln!(out, "{machines} in {}", counted(self.groups.len(), "group"))
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let comparisons: Vec<_> = self.comparisons().collect();
        let groups = comparisons.iter().map(|(group, comparison)| GroupJson {
            files: &group.files,
            found: comparison.found_json(),
        });
        write_json(
            out,
            &FleetJson {
                same: self.is_same(),
                groups: groups.collect(),
                unreadable: &self.unreadable,
            },
        )
    }
}

/// Whether an incomplete group differs neither from a fuller one, nor from those that have joined that.
fn can_join(group: &Group, fuller: &Group, joined: &[usize], groups: &[Group]) -> bool {
    let comparison = Comparison::of(&fuller.machine, &group.machine);
    // A node that hung before it listed its devices must not pass for a healthy one.
    if !comparison.is_same() || comparison.is_vacuous() || comparison.skipped_devices > 0 {
        return false;
    }
    let mut members = joined.iter().take(CANDIDATES).map(|&member| &groups[member]);
    members.all(|member| Comparison::of(&member.machine, &group.machine).is_same())
}

#[derive(Serialize)]
struct FleetJson<'a> {
    same: bool,
    groups: Vec<GroupJson<'a>>,
    unreadable: &'a [Unreadable],
}

#[derive(Serialize)]
struct GroupJson<'a> {
    files: &'a [String],
    #[serde(flatten)]
    found: FoundJson<'a>,
}
