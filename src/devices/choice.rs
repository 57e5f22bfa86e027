//! Which fields are listed.

use crate::catalog::codes::CL_INVALID_VALUE;
use crate::fields::{Datum, Field};
use crate::snapshot::{DeviceId, Failure, Subject};

pub const USUAL: [&str; 6] = ["id", "name", "type", "opencl", "memory", "compute-units"];
/// What tells cards of one model apart, and AMD's models.
const FOR_PEOPLE: [&str; 2] = ["pci", "board"];

pub enum Columns {
    Named(Vec<Field>),
    /// The usual ones, and those for people where they say something.
    UsualTable,
    /// Every field that has a value.
    All,
}

impl Columns {
    /// What the formats for machines have by default.
    pub fn usual() -> Columns {
        Columns::Named(USUAL.map(Field::named).into())
    }

    /// Those to ask for.
    pub fn fields(&self) -> Vec<Field> {
        match self {
            Columns::Named(fields) => fields.clone(),
            Columns::UsualTable => USUAL.into_iter().chain(FOR_PEOPLE).map(Field::named).collect(),
            Columns::All => Field::all().collect(),
        }
    }

    pub(super) fn shown(&self, devices: &[(DeviceId, Subject)]) -> Vec<Field> {
        let mut fields = self.fields();
        fields.retain(|&field| {
            !self.is_optional(field)
                || devices.iter().any(|&(id, device)| self.says_something(field, id, device))
        });
        fields
    }

    fn says_something(&self, field: Field, id: DeviceId, device: Subject) -> bool {
        let text =
            |field: Field| field.read(id, device).map(|datum| datum.bare().trim().to_owned());
        let repeats_name =
            matches!(self, Columns::UsualTable) && text(field) == text(Field::named("name"));
        (text(field).is_some() && !repeats_name) || has_gone_wrong(field, device)
    }

    /// A failure is noted, but not a driver's refusal of a field that nobody named.
    pub(super) fn read(&self, field: Field, id: DeviceId, device: Subject) -> Option<Datum> {
        if self.is_optional(field) && !has_gone_wrong(field, device) {
            field.read(id, device)
        } else {
            field.read_or_warn(id, device)
        }
    }

    fn is_optional(&self, field: Field) -> bool {
        match self {
            Columns::Named(_) => false,
            Columns::UsualTable => FOR_PEOPLE.contains(&field.name),
            Columns::All => field.name != "id",
        }
    }
}

fn has_gone_wrong(field: Field, device: Subject) -> bool {
    field.failure(device).is_some_and(|failure: &Failure| failure.code() != Some(CL_INVALID_VALUE))
}
