//! The JSON Schema of each command's output.
//!
//! A schema is derived from the type that the command prints, and that type's doc comments are its
//! descriptions. It allows further keys, since a later release may add some.

use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::transform::{RestrictFormats, Transform};
use schemars::{JsonSchema, Schema};

use crate::devices::{self, Columns};
use crate::fields::list::FieldJson;
use crate::snapshot::saved::SavedSnapshot;
use crate::{check, diff, doctor, peak};

/// A command that prints JSON of our own.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Printer {
    Devices,
    Check,
    Diff,
    Doctor,
    Peak,
    Snapshot,
    Fields,
}

/// A verdict. It has `machines` if `--from` gives several.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Check<'a> {
    Machine(check::VerdictJson<'a>),
    Fleet(check::FleetJson<'a>),
}

/// A comparison. It has `groups` with `--fleet`, `--baseline`, a folder, or three or more files.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Diff<'a> {
    Pair(diff::ComparisonJson<'a>),
    Fleet(diff::FleetJson<'a>),
}

/// The fields that match.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Fields(Vec<FieldJson>);

/// The columns count only for `devices`.
pub fn of(printer: Printer, columns: &Columns) -> Schema {
    // What is printed has every key, where what is read may leave out those that can be null.
    let generator = &mut SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut body = match printer {
        Printer::Devices => devices::schema(columns, generator),
        Printer::Check => Check::json_schema(generator),
        Printer::Diff => Diff::json_schema(generator),
        Printer::Doctor => doctor::output::DiagnosisJson::json_schema(generator),
        Printer::Peak => peak::Verdict::json_schema(generator),
        Printer::Snapshot => SavedSnapshot::json_schema(generator),
        Printer::Fields => Fields::json_schema(generator),
    };
    let name = printer.to_possible_value().expect("none is skipped");
    let mut schema = schemars::json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": format!("clinfo {}", name.get_name()),
    });
    schema.ensure_object().append(body.ensure_object());
    schema.insert("$defs".into(), generator.take_definitions(true).into());
    // Strict validators refuse formats of Rust's own, such as `uint64`.
    RestrictFormats::default().transform(&mut schema);
    schema
}
