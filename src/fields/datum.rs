//! A field's value, and its forms for people and for machines.

use serde::Serialize;

use crate::catalog::names::Names;
use crate::text::{binary_size, joined};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Datum {
    Flag(bool),
    Number(i128),
    Text(String),
    List(Vec<Datum>),
}

/// What a field's values mean, which decides how they are shown and compared.
#[derive(Clone, Copy, Debug)]
pub enum Sort {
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

impl Sort {
    pub fn is_number(self) -> bool {
        matches!(self, Sort::Number(_) | Sort::Hex | Sort::Bytes)
    }

    pub fn is_version(self) -> bool {
        matches!(self, Sort::Version | Sort::VersionText)
    }

    pub fn name(self) -> &'static str {
        match self {
            Sort::Flag => "boolean",
            Sort::Number(_) | Sort::Hex => "number",
            Sort::Bytes => "size",
            Sort::Version | Sort::VersionText => "version",
            Sort::Pci | Sort::Uuid | Sort::Text => "text",
            Sort::List => "list",
            Sort::Names(_) => "names",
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
            Datum::List(items) => joined(items.iter().map(Datum::bare), " "),
        }
    }

    pub fn readable(&self, sort: Sort) -> String {
        match (self, sort) {
            (Datum::Flag(flag), _) => if *flag { "yes" } else { "no" }.into(),
            (Datum::Number(bytes), Sort::Bytes) => binary_size(*bytes as f64),
            (Datum::Number(number), Sort::Hex) => format!("{number:#x}"),
            (Datum::Number(number), Sort::Number(unit)) => format!("{number}{unit}"),
            _ => self.bare().trim().into(),
        }
    }
}
