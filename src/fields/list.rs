//! `clinfo fields`: what each field is called and means.

use std::io::{self, Write};

use itertools::join;
use schemars::JsonSchema;
use serde::Serialize;

use super::about::{id, labels, needs, values};
use super::field::Field;
use crate::text::columns::{labelled, up_to, wrapped};

const GAP: usize = 2;
/// Of the longest type's name, `boolean`, with a gap.
const TYPE_WIDTH: usize = 9;
/// With less room than this, descriptions go below the names.
const NARROWEST_DESCRIPTION: usize = 30;
const INDENT: usize = 4;

/// Whether a bit field's bits, and an enum's values, get lines below it.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Shown,
    Hidden,
}

/// Without a width, a field has one line.
pub fn write_text(
    out: &mut impl Write,
    fields: &[Field],
    shown: Values,
    width: Option<u16>,
) -> io::Result<()> {
    let width = width.map_or(usize::MAX, usize::from);
    let name_width = fields.iter().map(|field| field.name.len()).max().unwrap_or(0) + GAP;
    let is_beside = name_width + TYPE_WIDTH + NARROWEST_DESCRIPTION <= width;
    let type_column = if is_beside { name_width } else { GAP };
    for &field in fields {
        if !is_beside {
            writeln!(out, "{}", field.name)?;
        }
        let mut start = up_to(if is_beside { field.name } else { "" }, type_column);
        start += field.field_type().name();
        let column = type_column + TYPE_WIDTH;
        for line in wrapped(&meaning(field), width.saturating_sub(column)) {
            writeln!(out, "{}{line}", up_to(&start, column))?;
            start.clear();
        }
        if shown == Values::Shown {
            write_values(out, field, width)?;
        }
    }
    Ok(())
}

fn meaning(field: Field) -> String {
    let notes = [
        field.field_type().unit().map(String::from),
        needs(field).map(|needs| format!("needs {needs}")),
        field.alias_of().map(|symbol| format!("the same as {symbol}")),
        id(field),
    ];
    let notes = join(notes.into_iter().flatten(), "; ");
    let notes = if notes.is_empty() { notes } else { format!(" [{notes}]") };
    format!("{}{notes}", field.description())
}

fn write_values(out: &mut impl Write, field: Field, width: usize) -> io::Result<()> {
    let values = values(field);
    let Some(highest) = values.last() else { return Ok(()) };
    let number_width = format!("{:#x}", highest.value).len();
    let symbol_width = values.iter().map(|value| value.symbol.len()).max().unwrap_or(0);
    let column = number_width + GAP + symbol_width + GAP;
    for value in values {
        let start = format!("{:>#number_width$x}  {}", value.value, value.symbol);
        for line in labelled(&start, value.label, column, width.saturating_sub(INDENT)) {
            writeln!(out, "{}{line}", up_to("", INDENT))?;
        }
    }
    Ok(())
}

/// A name that `devices` prints and requirements test.
#[derive(Serialize, JsonSchema)]
pub struct FieldJson {
    /// What to type.
    name: &'static str,
    /// How its values compare. `names` are those of bits or of an enum.
    #[schemars(extend("enum" = ["boolean", "number", "size", "version", "text", "list", "names"]))]
    r#type: &'static str,
    /// What it means.
    description: &'static str,
    /// What its number counts, such as `bytes` or `MHz`, or null.
    unit: Option<&'static str>,
    /// What a device needs to have it, in words, or null if every device has it.
    needs: Option<String>,
    /// OpenCL's number for the query, in hexadecimal, or null if it is no query.
    id: Option<String>,
    /// The symbol that it is an alias of, or null.
    same_as: Option<&'static str>,
    /// The labels of the report's lines that show it.
    labels: Vec<&'static str>,
    /// A bit field's bits, or an enum's values. Otherwise empty.
    values: Vec<ValueJson>,
}

#[derive(Serialize, JsonSchema)]
struct ValueJson {
    /// Its symbol, as `devices` prints it.
    name: &'static str,
    /// The bit's mask, or the enum's number.
    value: u64,
    /// What the report calls it.
    label: &'static str,
}

pub fn to_json(field: Field) -> FieldJson {
    let mut named = Vec::new();
    for value in values(field) {
        named.push(ValueJson { name: value.symbol, value: value.value, label: value.label });
    }
    FieldJson {
        name: field.name,
        r#type: field.field_type().name(),
        description: field.description(),
        unit: field.field_type().unit(),
        needs: needs(field),
        id: id(field),
        same_as: field.alias_of(),
        labels: labels(field),
        values: named,
    }
}
