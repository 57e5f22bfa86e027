//! `clinfo fields`: what each field is called and means.

use std::io::{self, Write};

use itertools::join;
use serde_json::{Value, json};

use super::Field;
use crate::catalog::{Gate, Kind, Object};
use crate::report::layout::{DEVICE, PLATFORM, Row};
use crate::text::columns::labelled;

const NAME_WIDTH: usize = 46;
/// Where the descriptions begin.
const COLUMN: usize = 57;

/// The fields that have each of the words in their name, id, description or labels.
pub fn search(words: &[String]) -> Vec<Field> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
    let is_found = |field: &Field| {
        let own = [field.name, field.description(), &id(*field).unwrap_or_default()].map(plain);
        let labels = labels(*field).into_iter().chain(bit_labels(*field)).map(plain);
        let text = join(own.into_iter().chain(labels), "\n");
        words.iter().all(|word| text.contains(plain(word).trim()))
    };
    Field::all().filter(is_found).collect()
}

/// OpenCL's own, which a list of image formats does not have.
fn id(field: Field) -> Option<String> {
    field.param().filter(|param| param.object != Object::Context).map(|p| format!("{:#06x}", p.id))
}

fn rows(field: Field) -> impl Iterator<Item = &'static Row> {
    let has_it = move |row: &&Row| field.param().is_some_and(|param| row.params.contains(&param));
    PLATFORM.iter().chain(DEVICE).filter(has_it)
}

/// Those of the report's lines that show it.
fn labels(field: Field) -> Vec<&'static str> {
    rows(field).map(|row| row.label.trim()).collect()
}

/// Those of the Yes and No lines below.
fn bit_labels(field: Field) -> impl Iterator<Item = &'static str> {
    let bits = |row: &Row| match row.params[0].kind {
        Kind::Bits(names) | Kind::NarrowBits(names) => &names.known[..row.style.listed_bits()],
        _ => &[],
    };
    rows(field).flat_map(bits).map(|bit| bit.label)
}

fn needs(field: Field) -> Option<String> {
    Some(field.gate()).filter(|gate| !matches!(gate, Gate::Always)).map(|gate| gate.to_string())
}

fn same_as(field: Field) -> Option<&'static str> {
    field.param().map(|param| param.symbol).filter(|symbol| *symbol != field.name)
}

/// Without a width, a field has one line.
pub fn write_text(out: &mut impl Write, fields: &[Field], width: Option<u16>) -> io::Result<()> {
    for &field in fields {
        let notes = [
            field.field_type().unit().map(String::from),
            needs(field).map(|needs| format!("needs {needs}")),
            same_as(field).map(|symbol| format!("the same as {symbol}")),
            id(field),
        ];
        let notes = join(notes.into_iter().flatten(), "; ");
        let notes = if notes.is_empty() { notes } else { format!(" [{notes}]") };
        let label = format!("{:<NAME_WIDTH$}  {}", field.name, field.field_type().name());
        let text = format!("{}{notes}", field.description());
        for line in labelled(&label, &text, COLUMN, width.map_or(usize::MAX, usize::from)) {
            writeln!(out, "{line}")?;
        }
    }
    Ok(())
}

pub fn to_json(fields: &[Field]) -> Value {
    let object = |&field: &Field| {
        json!({
            "name": field.name,
            "type": field.field_type().name(),
            "description": field.description(),
            "unit": field.field_type().unit(),
            "needs": needs(field),
            "id": id(field),
            "same_as": same_as(field),
            "labels": labels(field),
        })
    };
    fields.iter().map(object).collect()
}
