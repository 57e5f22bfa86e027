//! `clinfo diff`: what differs between two machines or two devices, or among many machines.

mod comparison;
mod fleet;
mod machine;
mod normalize;
mod pair;
pub mod pairing;
mod side_by_side;
mod text;
mod values;

use std::path::Path;

use anyhow::{Context, ensure};

pub use comparison::Comparison;
pub use machine::Machine;
pub use normalize::Normalizer;
pub use side_by_side::SideBySide;

use crate::import::Choice;
use crate::snapshot::{DeviceId, Plan, Query, Selection};
use crate::streams::{files, note};
use crate::{catalog, import};
use fleet::Fleet;

/// What to ask of this machine.
pub fn plan(selection: Selection) -> Plan {
    Plan { selection, queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
}

/// Reads a file, and notes on stderr the faults that it records.
pub fn read(path: &Path, choice: Choice, normalizer: &mut Normalizer) -> anyhow::Result<Machine> {
    let snapshot = import::load(path, choice)?;
    snapshot
        .distinct_faults()
        .for_each(|fault| note(format_args!("{}: {fault}", files::shown(path))));
    Ok(normalizer.normalize(&snapshot))
}

pub fn compare<'a>(old: &'a Machine, new: &'a Machine) -> anyhow::Result<Comparison<'a>> {
    let comparison = Comparison::of(old, new);
    ensure!(!comparison.is_vacuous(), "the reports have no device in common to compare");
    Ok(comparison)
}

/// Each device is in the machine beside it, which messages call by that name.
pub fn compare_devices<'a>(
    sides: [(DeviceId, &'a Machine, &str); 2],
) -> anyhow::Result<SideBySide<'a>> {
    let [left, right] = sides.map(|(id, machine, name)| {
        let device = machine.devices.iter().find(|device| device.id == id.to_string());
        device.with_context(|| format!("{name} has no device {id}"))
    });
    let devices = [left?, right?];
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
        let paths = files::expand(given).inspect_err(|error| fleet.add_unreadable(given, error));
        for path in paths.unwrap_or_default() {
            match read(&path, choice, normalizer) {
                Ok(machine) => fleet.add(files::shown(&path), machine),
                Err(error) => fleet.add_unreadable(&path, &error),
            }
        }
    }
    fleet.merge_incomplete();
    fleet
}
