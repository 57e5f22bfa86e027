//! A field's value, and its forms for people and for machines.

use itertools::join;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::names::Names;
use crate::text::binary_size;

/// A field's value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Datum {
    Flag(bool),
    Number(i128),
    Text(String),
    List(Vec<Datum>),
}

/// What a field's values mean, which decides how they are shown and compared.
#[derive(Clone, Copy, Debug)]
pub enum FieldType {
    Flag,
    /// With this unit, which may be empty.
    Number(&'static str),
    /// A number that reads best in hexadecimal.
    Hex,
    Bytes,
    /// A dotted number.
    Version,
    /// A vendor's words, with a dotted number among them.
    VersionText,
    Pci,
    Uuid,
    Text,
    List,
    /// One or more of these bits or enum values.
    Names(&'static Names),
}

impl FieldType {
    pub fn is_number(self) -> bool {
        matches!(self, FieldType::Number(_) | FieldType::Hex | FieldType::Bytes)
    }

    pub fn is_version(self) -> bool {
        matches!(self, FieldType::Version | FieldType::VersionText)
    }

    pub fn unit(self) -> Option<&'static str> {
        match self {
            FieldType::Bytes => Some("bytes"),
            FieldType::Number(unit) if !unit.is_empty() => Some(unit.trim()),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            FieldType::Flag => "boolean",
            FieldType::Number(_) | FieldType::Hex => "number",
            FieldType::Bytes => "size",
            FieldType::Version | FieldType::VersionText => "version",
            FieldType::Pci | FieldType::Uuid | FieldType::Text => "text",
            FieldType::List => "list",
            FieldType::Names(_) => "names",
        }
    }
}

impl Datum {
    pub fn texts(items: impl IntoIterator<Item: Into<String>>) -> Datum {
        Datum::List(items.into_iter().map(|item| Datum::Text(item.into())).collect())
    }

    /// A list's items, or else the value itself.
    pub fn items(&self) -> &[Datum] {
        match self {
            Datum::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    /// Exact, and without units.
    pub fn bare(&self) -> String {
        match self {
            Datum::Flag(flag) => flag.to_string(),
            Datum::Number(number) => number.to_string(),
            Datum::Text(text) => text.clone(),
            Datum::List(items) => join(items.iter().map(Datum::bare), " "),
        }
    }

    pub fn readable(&self, field_type: FieldType) -> String {
        match (self, field_type) {
            (Datum::Flag(flag), _) => if *flag { "yes" } else { "no" }.into(),
            (Datum::Number(bytes), FieldType::Bytes) => binary_size(*bytes as f64),
            (Datum::Number(number), FieldType::Hex) => format!("{number:#x}"),
            (Datum::Number(number), FieldType::Number(unit)) => format!("{number}{unit}"),
            _ => self.bare().trim().into(),
        }
    }
}
