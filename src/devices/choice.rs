//! Which fields are listed.

use itertools::Itertools;

use super::column::Column;
use crate::catalog::codes::CL_INVALID_VALUE;
use crate::fields::{Datum, Field};
use crate::snapshot::{DeviceId, Failure, Subject};

pub const USUAL: [&str; 6] = ["id", "name", "type", "opencl", "memory", "compute-units"];
/// What tells cards of one model apart, and AMD's models. They are shown if they say something.
const FOR_PEOPLE: [&str; 2] = ["pci", "board"];
/// These are shown if they tell apart two rows that have one name.
const TIE_BREAKERS: [&str; 3] = ["platform", "driver", "uuid"];

pub enum Columns {
    Named(Vec<Column>),
    /// These, and those for people where they help.
    UsualTable(Vec<Column>),
    /// Every field that has a value.
    All,
}

impl Columns {
    /// What the formats for machines have by default.
    pub fn usual() -> Columns {
        Columns::Named(USUAL.map(Column::named).into())
    }

    pub fn usual_table() -> Columns {
        Columns::UsualTable(USUAL.map(Column::named).into())
    }

    /// For several machines.
    pub fn add_host(&mut self) {
        if let Columns::Named(columns) | Columns::UsualTable(columns) = self {
            columns.insert(0, Column::named("host"));
        }
    }

    /// Those to ask for.
    pub fn fields(&self) -> Vec<Field> {
        self.candidates().iter().map(|column| column.field).collect()
    }

    fn candidates(&self) -> Vec<Column> {
        match self {
            Columns::Named(columns) => columns.clone(),
            Columns::UsualTable(columns) => {
                let more = FOR_PEOPLE.into_iter().chain(TIE_BREAKERS).map(Column::named);
                columns.iter().cloned().chain(more).collect()
            }
            Columns::All => {
                Field::all().filter(|field| !field.is_redundant()).map(Column::from).collect()
            }
        }
    }

    pub(super) fn shown(&self, devices: &[(DeviceId, Subject)]) -> Vec<Column> {
        let mut columns = self.candidates();
        columns.retain(|&Column { field, .. }| {
            if !self.is_optional(field) {
                true
            } else if matches!(self, Columns::UsualTable(_)) && TIE_BREAKERS.contains(&field.name) {
                breaks_tie(field, devices)
            } else {
                devices.iter().any(|&(id, device)| self.says_something(field, id, device))
            }
        });
        columns
    }

    fn says_something(&self, field: Field, id: DeviceId, device: Subject) -> bool {
        let text =
            |field: Field| field.read(id, device).map(|datum| datum.bare().trim().to_owned());
        let repeats_name =
            matches!(self, Columns::UsualTable(_)) && text(field) == text(Field::named("name"));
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
            Columns::UsualTable(usual) => usual.iter().all(|own| own.name != field.name),
            Columns::All => field.name != "id",
        }
    }
}

fn has_gone_wrong(field: Field, device: Subject) -> bool {
    field.failure(device).is_some_and(|failure: &Failure| failure.code() != Some(CL_INVALID_VALUE))
}

/// Whether it tells rows apart that the fields before it in this order do not.
fn breaks_tie(field: Field, devices: &[(DeviceId, Subject)]) -> bool {
    let order = ["host", "name", "platform", "pci", "driver", "uuid"].map(Field::named);
    let place = order.iter().position(|own| own.name == field.name).expect("a tie breaker");
    distinct_rows(&order[..=place], devices) > distinct_rows(&order[..place], devices)
}

fn distinct_rows(fields: &[Field], devices: &[(DeviceId, Subject)]) -> usize {
    let row = |&(id, device): &(DeviceId, Subject)| -> Vec<Option<Datum>> {
        fields.iter().map(|field| field.read(id, device)).collect()
    };
    devices.iter().map(row).unique().count()
}
