//! Many machines: which are alike, which had faults, and whose snapshots are old.

use std::io::{self, Write};

use indexmap::IndexMap;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::comparison::{Comparison, FoundJson};
use super::groups::{Group, Groups};
use super::machine::Machine;
use super::text::summarised;
use crate::import::Reading;
use crate::snapshot::Fault;
use crate::streams::note;
use crate::text::{counted, host_list, is_host_name, printable, write_json};

/// A snapshot that is this much older than the middle one was not collected with the others.
const STALE_AFTER: SignedDuration = SignedDuration::from_hours(24);

/// What is kept of a machine while the others are read.
pub struct Sorted {
    /// Its index in [`Groups`].
    pub group: usize,
    pub time: Option<String>,
    pub faults: Vec<Fault>,
}

/// What the machines are compared with in place of the largest group.
pub struct Baseline {
    pub file: String,
    pub machine: Machine,
}

pub struct Fleet {
    members: Vec<Member>,
    /// The first is the reference.
    groups: Vec<Group>,
    baseline: Option<String>,
    unreadable: Vec<Unreadable>,
}

/// One machine of a fleet.
#[derive(Serialize, JsonSchema)]
struct Member {
    #[serde(skip)]
    name: String,
    /// The machine's name, or null if that is unknown.
    host: Option<String>,
    /// The file that it was read from.
    file: String,
    /// Its place in `groups`, counted from 1.
    group: usize,
    /// When its snapshot was taken, in UTC as RFC 3339 writes it, or null if that is unknown.
    time: Option<String>,
    /// Whether that is over a day before the middle snapshot.
    stale: bool,
    /// The drivers' crashes and hangs.
    faults: Vec<Fault>,
}

/// A machine that cannot be read.
#[derive(Serialize, JsonSchema)]
struct Unreadable {
    /// Its file.
    file: String,
    /// Why it cannot be read.
    error: String,
    /// The machine's name, or null if that is unknown.
    host: Option<String>,
}

impl Fleet {
    /// A machine that cannot be read is noted on stderr, and does not stop the others.
    pub fn of(
        readings: Vec<Reading<Sorted>>,
        mut groups: Groups,
        baseline: Option<Baseline>,
    ) -> Fleet {
        let (mut members, mut unreadable) = (Vec::new(), Vec::new());
        for reading in readings {
            let (name, file, host) =
                (reading.name.clone(), reading.file.clone(), reading.host.clone());
            match reading.open() {
                Ok(Sorted { group, time, faults }) => {
                    groups.add_member(group, members.len());
                    members.push(Member { name, host, file, group: 0, time, stale: false, faults });
                }
                Err(error) => {
                    note(format_args!("{error:#}"));
                    unreadable.push(Unreadable { file, error: format!("{error:#}"), host });
                }
            }
        }
        let (baseline, machine) = baseline.map(|own| (own.file, own.machine)).unzip();
        let groups = groups.finish(machine);
        for (number, group) in (1..).zip(&groups) {
            for &member in &group.members {
                members[member].group = number;
            }
        }
        mark_stale(&mut members);
        Fleet { members, groups, baseline, unreadable }
    }

    pub fn is_same(&self) -> bool {
        self.groups.len() < 2
    }

    /// Whether every machine could be read, and had all its devices compared.
    pub fn is_whole(&self) -> bool {
        let is_cut = matches!(&self.groups[..], [only] if only.machine.omitted > 0);
        self.unreadable.is_empty() && !is_cut
    }

    fn comparisons(&self) -> impl Iterator<Item = (&Group, Comparison<'_>)> {
        self.groups
            .iter()
            .map(|group| (group, Comparison::of(&self.groups[0].machine, &group.machine)))
    }

    fn members_of(&self, group: &Group) -> Vec<&Member> {
        group.members.iter().map(|&member| &self.members[member]).collect()
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        for (number, (group, comparison)) in (1..).zip(self.comparisons()) {
            let machines = counted(group.members.len(), "machine");
            let devices = counted(group.machine.devices.len(), "device");
            let (role, names) = (self.role(number), names(&self.members_of(group), number == 1));
            let title = format!("Group {number}{role}: {machines} with {devices}: {names}");
            writeln!(out, "{}", printable(title.trim_end_matches([':', ' '])))?;
            if number == 1 {
                for model in models(&group.machine) {
                    writeln!(out, "  {}", printable(&model.to_text()))?;
                }
            } else {
                comparison.write_differences(out, "  ")?;
                let doubt =
                    comparison.doubt().map(|doubt| format!("; {doubt}")).unwrap_or_default();
                writeln!(out, "  Against group 1: {}{doubt}", comparison.summary())?;
            }
        }
        self.write_faults(out)?;
        self.write_times(out)?;
        let groups = self.groups.iter().filter(|group| !group.members.is_empty()).count();
        write!(out, "{} in {}", counted(self.members.len(), "machine"), counted(groups, "group"))?;
        if !self.unreadable.is_empty() {
            write!(out, ", and {} that cannot be read", self.unreadable.len())?;
        }
        writeln!(out)
    }

    fn role(&self, number: usize) -> String {
        match &self.baseline {
            Some(file) if number == 1 => format!(", like the baseline {file}"),
            _ => String::new(),
        }
    }

    fn write_faults(&self, out: &mut impl Write) -> io::Result<()> {
        let mut by_fault = IndexMap::<String, Vec<&Member>>::new();
        for member in &self.members {
            for fault in member.faults.iter().map(Fault::to_string).unique() {
                by_fault.entry(fault).or_default().push(member);
            }
        }
        if !by_fault.is_empty() {
            writeln!(out, "Faults:")?;
        }
        for (fault, members) in by_fault {
            writeln!(out, "  {}: {}", printable(&names(&members, false)), printable(&fault))?;
        }
        Ok(())
    }

    fn write_times(&self, out: &mut impl Write) -> io::Result<()> {
        let (stale, fresh): (Vec<_>, Vec<_>) = self.members.iter().partition(|member| member.stale);
        if !stale.is_empty() {
            writeln!(out, "Stale:")?;
        }
        for member in stale {
            let time = member.time.as_deref().unwrap_or_default();
            writeln!(out, "  {}: taken {}", printable(&member.name), printable(time))?;
        }
        match fresh.into_iter().filter_map(Member::timestamp).minmax().into_option() {
            Some((first, last)) if first == last => writeln!(out, "Taken {first}"),
            Some((first, last)) => writeln!(out, "Taken from {first} to {last}"),
            None => Ok(()),
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let comparisons: Vec<_> = self.comparisons().collect();
        let mut groups = Vec::new();
        for (group, comparison) in &comparisons {
            let members = self.members_of(group);
            groups.push(GroupJson {
                files: members.iter().map(|member| member.file.as_str()).collect(),
                found: comparison.found_json(),
                hosts: members.iter().map(|member| member.host.as_deref()).collect(),
                devices: models(&group.machine),
            });
        }
        let json = FleetJson {
            same: self.is_same(),
            groups,
            unreadable: &self.unreadable,
            baseline: self.baseline.as_deref(),
            machines: &self.members,
        };
        write_json(out, &json)
    }
}

impl Member {
    fn timestamp(&self) -> Option<Timestamp> {
        self.time.as_ref()?.parse().ok()
    }
}

/// The middle time is the measure, so that one wrong clock does not make all the others stale.
fn mark_stale(members: &mut [Member]) {
    let times: Vec<Timestamp> = members.iter().filter_map(Member::timestamp).sorted().collect();
    let Some(&middle) = times.get(times.len() / 2) else { return };
    for member in members {
        member.stale =
            member.timestamp().is_some_and(|time| middle.duration_since(time) > STALE_AFTER);
    }
}

/// A list of hosts, and then the machines that go by their files. The reader is looking for those
/// outside the reference group, so only that one may be cut short.
fn names(members: &[&Member], may_summarise: bool) -> String {
    let names = members.iter().map(|member| member.name.as_str());
    let (hosts, others): (Vec<&str>, Vec<&str>) = names.partition(|name| is_host_name(name));
    let others = if may_summarise { summarised(&others) } else { others.join(", ") };
    [host_list(hosts), others].iter().filter(|part| !part.is_empty()).join(", ")
}

/// The devices of a machine that have one name, platform and driver.
#[derive(Serialize, JsonSchema)]
struct Model<'a> {
    /// How many there are.
    count: usize,
    /// Their name, or null if that is unknown.
    name: Option<&'a str>,
    /// Their platform's name, or null if that is unknown.
    platform: Option<&'a str>,
    /// Their driver's version, or null if that is unknown.
    driver: Option<&'a str>,
}

fn models(machine: &Machine) -> Vec<Model<'_>> {
    let mut counts = IndexMap::<_, usize>::new();
    for device in &machine.devices {
        let model = [&device.name, &device.platform, &device.driver].map(Option::as_deref);
        *counts.entry(model).or_default() += 1;
    }
    let model =
        |([name, platform, driver], count): ([_; 3], _)| Model { count, name, platform, driver };
    counts.into_iter().map(model).collect()
}

impl Model<'_> {
    fn to_text(&self) -> String {
        let mut text = format!("{} x {}", self.count, self.name.unwrap_or("(no name)"));
        if let Some(platform) = self.platform {
            text += &format!(", platform {platform}");
        }
        if let Some(driver) = self.driver {
            text += &format!(", driver {driver}");
        }
        text
    }
}

/// A fleet, in groups of machines that are alike.
#[derive(Serialize, JsonSchema)]
pub struct FleetJson<'a> {
    /// Whether there is only one group.
    same: bool,
    /// The first is the largest, or that of the baseline. The others are compared with it.
    groups: Vec<GroupJson<'a>>,
    /// The machines that cannot be read, and are in no group.
    unreadable: &'a [Unreadable],
    /// The file of `--baseline`, or null without it.
    baseline: Option<&'a str>,
    /// Each machine that could be read.
    machines: &'a [Member],
}

/// Machines that are alike, and how they differ from the first group.
#[derive(Serialize, JsonSchema)]
struct GroupJson<'a> {
    /// Each machine's file.
    files: Vec<&'a str>,
    #[serde(flatten)]
    found: FoundJson<'a>,
    /// Each machine's name, or null, in the same order.
    hosts: Vec<Option<&'a str>>,
    /// The devices that each of them has.
    devices: Vec<Model<'a>>,
}
