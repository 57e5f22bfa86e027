//! The values of the chosen fields, for the chosen devices.

use super::choice::Columns;
use crate::fields::{Datum, Field};
use crate::snapshot::{DeviceId, Subject};
use crate::text::printable;

pub struct Listing {
    pub(super) fields: Vec<Field>,
    /// A value for each field, where it is known.
    pub(super) rows: Vec<Vec<Option<Datum>>>,
    pub(super) header: Header,
    /// Whether an object or a block leaves out what its device has no value for.
    pub(super) is_sparse: bool,
}

/// The line of field names.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Shown,
    Hidden,
}

impl Listing {
    pub fn of(devices: Vec<(DeviceId, Subject)>, columns: &Columns, header: Header) -> Listing {
        let fields = columns.shown(&devices);
        let mut rows = Vec::new();
        for (id, device) in devices {
            rows.push(fields.iter().map(|&field| columns.read(field, id, device)).collect());
        }
        Listing { fields, rows, header, is_sparse: matches!(columns, Columns::All) }
    }

    /// The header and the rows, with nothing in a cell that could end it.
    pub(super) fn lines(&self, cell: fn(Field, Option<&Datum>) -> String) -> Vec<Vec<String>> {
        let mut lines = Vec::new();
        if self.header == Header::Shown {
            lines.push(self.fields.iter().map(|field| field.name.into()).collect());
        }
        for row in &self.rows {
            let cells =
                self.fields.iter().zip(row).map(|(&field, datum)| cell(field, datum.as_ref()));
            lines.push(cells.map(|text| printable(&text).into_owned()).collect());
        }
        lines
    }

    /// What an object or a block shows of a row.
    pub(super) fn cells<'a>(
        &self,
        row: &'a [Option<Datum>],
    ) -> impl Iterator<Item = (Field, Option<&'a Datum>)> {
        let cells = self.fields.iter().copied().zip(row.iter().map(Option::as_ref));
        cells.filter(|(_, datum)| datum.is_some() || !self.is_sparse)
    }
}
