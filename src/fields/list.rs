//! `clinfo fields`: what each field is called and means.

use std::io::{self, Write};

use itertools::join;
use serde::Serialize;

use super::field::Field;
use crate::catalog::{Gate, Kind, Object};
use crate::report::layout::{DEVICE, PLATFORM, Row};
use crate::text::columns::labelled;

const NAME_WIDTH: usize = 46;
/// Where the descriptions begin.
const COLUMN: usize = 57;

/// The fields that have each of the words in their name, id, description or labels.
pub fn search(words: &[String]) -> Vec<Field> {
    let mut found = Vec::new();
    for field in Field::all() {
        let id = id(field).unwrap_or_default();
        let mut texts = vec![field.name, field.description(), &id];
        for label in labels(field).into_iter().chain(bit_labels(field)) {
            texts.push(label);
        }
        let text = plain(&texts.join("\n"));
        if words.iter().all(|word| text.contains(plain(word).trim())) {
            found.push(field);
        }
    }
    found
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace(['_', '-'], " ")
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
    match field.gate() {
        Gate::Always => None,
        gate => Some(gate.to_string()),
    }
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

/// A field in `--json`.
#[derive(Serialize)]
pub struct Described {
    name: &'static str,
    r#type: &'static str,
    description: &'static str,
    unit: Option<&'static str>,
    needs: Option<String>,
    id: Option<String>,
    same_as: Option<&'static str>,
    labels: Vec<&'static str>,
}

pub fn describe(field: Field) -> Described {
    Described {
        name: field.name,
        r#type: field.field_type().name(),
        description: field.description(),
        unit: field.field_type().unit(),
        needs: needs(field),
        id: id(field),
        same_as: same_as(field),
        labels: labels(field),
    }
}
