//! `clinfo diff`: what differs between two machines, or among many.

mod comparison;
mod fleet;
mod machine;
mod normalize;
mod pair;
mod text;
mod values;

use std::path::Path;

use anyhow::ensure;

pub use comparison::Comparison;
pub use machine::Machine;
pub use normalize::Normalizer;

use crate::import::Choice;
use crate::snapshot::{Plan, Query};
use crate::terminal::note;
use crate::{catalog, files, import};
use fleet::Fleet;

/// What to ask of this machine.
pub fn plan() -> Plan {
    Plan { queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
}

/// Reads a file, and notes on stderr the faults that it records.
pub fn read(path: &Path, choice: Choice, normalizer: &mut Normalizer) -> anyhow::Result<Machine> {
    let snapshot = import::load(path, choice)?;
    snapshot.faults.iter().for_each(|fault| note(format_args!("{}: {fault}", files::shown(path))));
    Ok(normalizer.normalize(&snapshot))
}

pub fn compare<'a>(old: &'a Machine, new: &'a Machine) -> anyhow::Result<Comparison<'a>> {
    let comparison = Comparison::of(old, new);
    ensure!(!comparison.is_vacuous(), "the reports have no device in common to compare");
    Ok(comparison)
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
