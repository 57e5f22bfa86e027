//! The things that the command can be asked to do.

use anyhow::{Context, bail, ensure};

use super::comparison::Comparison;
use super::machine::{Component, Machine};
use super::side_by_side::SideBySide;
use crate::catalog;
use crate::import::Reading;
use crate::snapshot::{DeviceId, Plan, Query, Selection};
use crate::streams::note;

/// What to ask of this machine.
pub fn plan(selection: Selection) -> Plan {
    Plan { selection, queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
}

/// Notes on stderr the faults that the machine's file records.
pub fn open(reading: Reading<Machine>) -> anyhow::Result<Machine> {
    let place = reading.place.clone();
    let machine = reading.open()?;
    for fault in &machine.faults {
        note(format_args!("{place}: {fault}"));
    }
    Ok(machine)
}

/// It is an error if nothing differs, and yet the machines cannot be called the same.
pub fn compare<'a>(old: &'a Machine, new: &'a Machine) -> anyhow::Result<Comparison<'a>> {
    let comparison = Comparison::of(old, new);
    if let Some(doubt) = comparison.doubt() {
        bail!("no difference was found, but {doubt}");
    }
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
