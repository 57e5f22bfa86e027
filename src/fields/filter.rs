//! Choosing devices by their numbers and by requirements.

use super::field::Field;
use super::requirement::Requirement;
use crate::catalog::CL_DEVICE_AVAILABLE;
use crate::snapshot::{DeviceId, Plan, Selection, Snapshot, Subject};
use crate::streams::note;

pub struct Filter {
    pub selection: Selection,
    /// That of `--type`, which is among the requirements too.
    pub wanted_type: Option<Requirement>,
    pub requirements: Vec<Requirement>,
}

impl Filter {
    /// Asks only for availability, these fields, and those that the requirements name.
    pub fn plan(&self, fields: &[Field]) -> Plan {
        let mut queries = Vec::new();
        for field in fields.iter().copied().chain([Field::named("available")]) {
            queries.extend(field.queries());
        }
        for requirement in &self.requirements {
            queries.extend(requirement.queries());
        }
        Plan { selection: self.selection.clone(), queries, ..Plan::default() }
    }

    /// Whether the device meets every requirement. An unavailable one is left out too, unless there
    /// is no requirement, or one is about availability itself.
    pub fn chooses(&self, id: DeviceId, device: Subject) -> bool {
        if device.number(CL_DEVICE_AVAILABLE) == Some(0) {
            note(format_args!("device {} is unavailable", device.origin().locate(id)));
            let is_asked = self
                .requirements
                .iter()
                .any(|wanted| wanted.field.params() == [CL_DEVICE_AVAILABLE]);
            if !self.requirements.is_empty() && !is_asked {
                return false;
            }
        }
        self.requirements.iter().all(|wanted| {
            wanted.field.read_or_warn(id, device).is_some()
                && wanted.shortfall(id, device).is_none()
        })
    }

    /// The selected devices that it [chooses](Filter::chooses).
    pub fn choose<'a>(&self, snapshot: &'a Snapshot) -> Vec<(DeviceId, Subject<'a>)> {
        snapshot.devices(&self.selection).filter(|&(id, device)| self.chooses(id, device)).collect()
    }

    /// Whether no requirement rules the device out, unless by a query that failed.
    pub fn may_mean(&self, id: DeviceId, device: Subject) -> bool {
        let has_failed = |field: Field| {
            field.read(id, device).is_none()
                && field.failure(device).is_some()
                && device.meets(&field.gate()) != Some(false)
        };
        self.requirements.iter().all(|r| r.shortfall(id, device).is_none() || has_failed(r.field))
    }
}
