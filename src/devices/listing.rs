//! The values of the chosen fields, for the chosen devices.

use super::choice::Columns;
use super::column::Column;
use crate::fields::{Datum, Field};
use crate::snapshot::{DeviceId, Subject};
use crate::text::printable;

pub struct Listing {
    pub(super) columns: Vec<Column>,
    /// A value for each column, where it is known.
    pub(super) rows: Vec<Vec<Option<Datum>>>,
    pub(super) header: Header,
    /// Whether it has every field. An object or a block then leaves out what its device lacks.
    pub(super) is_all: bool,
}

/// The line of field names.
#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Shown,
    Hidden,
}

impl Listing {
    pub fn of(devices: Vec<(DeviceId, Subject)>, chosen: &Columns, header: Header) -> Listing {
        let columns = chosen.shown(&devices);
        let mut rows = Vec::new();
        for (id, device) in devices {
            rows.push(columns.iter().map(|column| chosen.read(column.field, id, device)).collect());
        }
        Listing { columns, rows, header, is_all: matches!(chosen, Columns::All) }
    }

    /// The header and the rows, with nothing in a cell that could end it.
    pub(super) fn lines(&self, cell: fn(Field, Option<&Datum>) -> String) -> Vec<Vec<String>> {
        let mut lines = Vec::new();
        if self.header == Header::Shown {
            lines.push(self.columns.iter().map(|column| column.name.clone()).collect());
        }
        for row in &self.rows {
            let mut line = Vec::new();
            for (column, datum) in self.columns.iter().zip(row) {
                line.push(printable(&cell(column.field, datum.as_ref())).into_owned());
            }
            lines.push(line);
        }
        lines
    }

    /// What an object or a block shows of a row.
    pub(super) fn cells<'a>(
        &'a self,
        row: &'a [Option<Datum>],
    ) -> impl Iterator<Item = (&'a Column, Option<&'a Datum>)> {
        let cells = self.columns.iter().zip(row.iter().map(Option::as_ref));
        cells.filter(|(_, datum)| datum.is_some() || !self.is_all)
    }
}
