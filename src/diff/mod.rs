//! `clinfo diff`: what differs between two machines, or among many.

mod comparison;
mod fleet;
mod machine;
mod normalize;
mod pair;
mod text;
mod values;

use std::path::{Path, PathBuf};

use anyhow::ensure;

pub use comparison::Comparison;
pub use machine::Machine;
pub use normalize::Normalizer;

use crate::snapshot::{Plan, Query};
use crate::terminal::note;
use crate::{catalog, files, import};
use fleet::Fleet;

/// What to ask of this machine.
pub fn plan() -> Plan {
    Plan { queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
}

/// Reads a file, and notes on stderr the faults that it records.
pub fn read(path: &Path, normalizer: &mut Normalizer) -> anyhow::Result<Machine> {
    let snapshot = import::load(path)?;
    snapshot.faults.iter().for_each(|fault| note(format_args!("{}: {fault}", files::shown(path))));
    Ok(normalizer.normalize(&snapshot))
}

pub fn compare<'a>(old: &'a Machine, new: &'a Machine) -> anyhow::Result<Comparison<'a>> {
    let comparison = Comparison::of(old, new);
    ensure!(!comparison.is_vacuous(), "the reports have no device in common to compare");
    Ok(comparison)
}

/// Groups the files that describe equal machines. An unreadable file does not stop the others.
pub fn group(paths: &[PathBuf], normalizer: &mut Normalizer) -> Fleet {
    let mut fleet = Fleet::default();
    for path in paths {
        match read(path, normalizer) {
            Ok(machine) => fleet.add(files::shown(path), machine),
            Err(error) => {
                note(format_args!("{error:#}"));
                fleet.unreadable.push((files::shown(path), format!("{error:#}")));
            }
        }
    }
    fleet.merge_incomplete();
    fleet
}
