//! A short name or a parameter's symbol, which gives one value for each device.

use std::str::FromStr;

use super::datum::{Datum, FieldType};
use super::short::{SHORT_NAMES, Short};
use super::symbol;
use crate::catalog::{self, Gate, Object, Param};
use crate::snapshot::{DeviceId, Failure, Query, Subject};
use crate::streams::note;
use crate::text::nearest;

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Short(&'static Short),
    Symbol(&'static Param),
}

impl Field {
    /// Short names, then symbols, then their aliases.
    pub fn all() -> impl Iterator<Item = Field> {
        let short = SHORT_NAMES.iter().map(|short| (short.name, Source::Short(short)));
        let symbols = catalog::symbols().filter(|(_, param)| param.object != Object::Loader);
        let symbols = symbols.map(|(symbol, param)| (symbol, Source::Symbol(param)));
        short.chain(symbols).map(|(name, source)| Field { name, source })
    }

    pub fn of(param: &'static Param) -> Field {
        Field { name: param.symbol, source: Source::Symbol(param) }
    }

    /// A short name that the program itself spells.
    pub fn named(name: &'static str) -> Field {
        let short = SHORT_NAMES.iter().find(|short| short.name == name).expect("a short name");
        Field { name, source: Source::Short(short) }
    }

    pub fn field_type(self) -> FieldType {
        match self.source {
            Source::Short(short) => short.field_type(),
            Source::Symbol(param) => symbol::field_type(param),
        }
    }

    pub fn description(self) -> &'static str {
        match self.source {
            Source::Short(short) => short.description,
            Source::Symbol(param) => param.description,
        }
    }

    /// The parameter that it is a symbol of.
    pub fn param(self) -> Option<&'static Param> {
        if let Source::Symbol(param) = self.source { Some(param) } else { None }
    }

    /// What a device needs, to have a value.
    pub fn gate(self) -> Gate {
        match self.source {
            Source::Short(short) => short.gate(),
            Source::Symbol(param) => param.gate,
        }
    }

    /// The queries that its value comes from.
    pub fn params(&self) -> &[&'static Param] {
        match &self.source {
            Source::Short(short) => short.params,
            Source::Symbol(param) => std::slice::from_ref(param),
        }
    }

    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.params().iter().map(|&param| param.into())
    }

    /// `None` if the device has no such value, or failed to give it.
    pub fn read(self, id: DeviceId, device: Subject) -> Option<Datum> {
        match self.source {
            Source::Short(short) => short.read(id, device),
            Source::Symbol(param) => symbol::read(param, device),
        }
    }

    /// The same, with a failed query noted on stderr. Faults and the deadline are told later.
    pub fn read_or_warn(self, id: DeviceId, device: Subject) -> Option<Datum> {
        let datum = self.read(id, device);
        if datum.is_none()
            && let Some(failure) = self.failure(device)
            && !failure.is_fault()
            && !failure.is_deadline()
        {
            note(format_args!("{} of {}: {failure}", self.name, device.origin().locate(id)));
        }
        datum
    }

    /// What kept the value from being read, if a query failed.
    pub fn failure<'a>(&self, device: Subject<'a>) -> Option<&'a Failure> {
        self.params().iter().find_map(|param| device.answer(param)?.as_ref().err())
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Field, String> {
        let wanted = plain(text);
        if let Some(field) = Field::all().find(|field| plain(field.name) == wanted) {
            return Ok(field);
        }
        let guess = guess(text).map(|name| format!("did you mean '{name}'? ")).unwrap_or_default();
        Err(format!("unknown field '{text}'; {guess}'clinfo fields' lists them"))
    }
}

/// A name in the form in which names are compared.
fn plain(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace('_', "-")
}

/// The field that someone who typed this most likely meant.
fn guess(text: &str) -> Option<&'static str> {
    let wanted = plain(text);
    if wanted == "version" {
        return Some("opencl");
    }
    if wanted.starts_with("cl-khr-") || wanted.starts_with("cl-ext-") {
        return Some("extensions");
    }
    let names = || Field::all().map(|field| field.name);
    let ending = format!("-{wanted}");
    names().find(|name| plain(name).ends_with(&ending)).or_else(|| nearest(text, names()))
}
