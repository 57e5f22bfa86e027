//! The things that the command can be asked to do.

use std::path::Path;

use anyhow::{Context, ensure};

use super::comparison::Comparison;
use super::fleet::Fleet;
use super::machine::{Component, Machine};
use super::normalize::Normalizer;
use super::side_by_side::SideBySide;
use crate::import::Choice;
use crate::snapshot::{DeviceId, Plan, Query, Selection};
use crate::streams::{files, note};
use crate::{catalog, import};

/// What to ask of this machine.
pub fn plan(selection: Selection) -> Plan {
    Plan { selection, queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
}

/// Reads a file, and notes on stderr the faults that it records.
pub fn read(path: &Path, choice: Choice, normalizer: &mut Normalizer) -> anyhow::Result<Machine> {
    let snapshot = import::load(path, choice)?;
    for fault in snapshot.distinct_faults() {
        note(format_args!("{}: {fault}", files::shown(path)));
    }
    Ok(normalizer.normalize(&snapshot))
}

pub fn compare<'a>(old: &'a Machine, new: &'a Machine) -> anyhow::Result<Comparison<'a>> {
    let comparison = Comparison::of(old, new);
    ensure!(!comparison.is_vacuous(), "the reports have no device in common to compare");
    Ok(comparison)
}

/// One of two devices that are compared.
pub struct Side<'a> {
    pub id: DeviceId,
    pub machine: &'a Machine,
    /// What messages call the machine.
    pub name: &'a str,
}

impl<'a> Side<'a> {
    fn device(&self) -> anyhow::Result<&'a Component> {
        let device = self.machine.devices.iter().find(|device| device.id == self.id.to_string());
        device.with_context(|| format!("{} has no device {}", self.name, self.id))
    }
}

pub fn compare_devices<'a>(left: Side<'a>, right: Side<'a>) -> anyhow::Result<SideBySide<'a>> {
    let devices = [left.device()?, right.device()?];
    let comparison = Comparison::of_devices(devices[0], devices[1]);
    ensure!(
        comparison.values.compared > 0 || !comparison.is_same(),
        "the devices have no value in common to compare"
    );
    Ok(SideBySide { devices, comparison })
}

/// Groups the files that describe equal machines. A folder stands for the files in it, and an
/// unreadable file does not stop the others.
pub fn group(paths: &[(&Path, Choice)], normalizer: &mut Normalizer) -> Fleet {
    let mut fleet = Fleet::default();
    for &(given, choice) in paths {
        let paths = match files::expand(given) {
            Ok(paths) => paths,
            Err(error) => {
                fleet.add_unreadable(given, &error);
                continue;
            }
        };
        for path in paths {
            match read(&path, choice, normalizer) {
                Ok(machine) => fleet.add(files::shown(&path), machine),
                Err(error) => fleet.add_unreadable(&path, &error),
            }
        }
    }
    fleet.merge_incomplete();
    fleet
}
