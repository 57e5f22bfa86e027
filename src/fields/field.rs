//! A short name, a feature or a parameter's symbol, which gives one value for each device.

use std::sync::LazyLock;

use itertools::Itertools;

use super::datum::{Datum, FieldType};
use super::short::{SHORT_NAMES, Short};
use super::symbol;
use crate::catalog::{self, Gate, Kind, Object, Param};
use crate::features::{self, FEATURES, claims};
use crate::snapshot::{DeviceId, Failure, Query, Subject};
use crate::streams::note;

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Short(&'static Short),
    Symbol(&'static Param),
    /// With the answers that say whether a device has it.
    Feature(&'static [&'static Param]),
}

/// The features that count as short names.
const SHORT_FEATURES: [&str; 3] = ["images", "subgroups", "svm"];

impl Field {
    /// Short names, then symbols, then their aliases, then the features that have a row, and last
    /// the other extensions that some query needs.
    pub fn all() -> impl Iterator<Item = Field> {
        static ALL: LazyLock<Vec<Field>> = LazyLock::new(|| {
            let mut all = Vec::new();
            for short in SHORT_NAMES {
                all.push(Field { name: short.name, source: Source::Short(short) });
            }
            all.extend(SHORT_FEATURES.map(Field::feature));
            for (name, param) in catalog::symbols() {
                if param.object != Object::Loader {
                    all.push(Field { name, source: Source::Symbol(param) });
                }
            }
            let needed = catalog::all().flat_map(|param| param.gate.extensions()).sorted();
            for name in FEATURES.iter().map(|feature| feature.name).chain(needed) {
                if all.iter().all(|field| field.name != name) {
                    all.push(Field::feature(name));
                }
            }
            all
        });
        ALL.iter().copied()
    }

    pub(super) fn feature(name: &'static str) -> Field {
        Field { name, source: Source::Feature(claims::params(name).leak()) }
    }

    pub fn is_feature(self) -> bool {
        matches!(self.source, Source::Feature(_))
    }

    /// Whether it says only what the list of extensions, or some other field, says too.
    pub fn is_redundant(self) -> bool {
        self.is_feature() && !SHORT_FEATURES.contains(&self.name)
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
            Source::Feature(_) => FieldType::Flag,
        }
    }

    pub fn description(self) -> &'static str {
        match self.source {
            Source::Short(short) => short.description,
            Source::Symbol(param) => param.description,
            Source::Feature(_) => match features::find(self.name) {
                Some(feature) => feature.description,
                None => "Whether the device lists this name",
            },
        }
    }

    /// The type of its values in JSON, and that of their items if they are arrays.
    pub fn json_types(self) -> (&'static str, Option<&'static str>) {
        use Kind::*;
        let kind = self.params().first().map(|param| param.kind);
        match (self.field_type(), kind) {
            (FieldType::Flag, _) => ("boolean", None),
            (FieldType::Number(_) | FieldType::Hex | FieldType::Bytes, _) => ("integer", None),
            (FieldType::List, Some(Ints | Sizes | Extents | Array(..))) => {
                ("array", Some("integer"))
            }
            (FieldType::Names(_), Some(Enum(_))) => ("string", None),
            (FieldType::Names(_), _) if self.name == "type" => ("string", None),
            (FieldType::List | FieldType::Names(_), _) => ("array", Some("string")),
            _ => ("string", None),
        }
    }

    /// The parameter's own symbol, if this is another for it.
    pub fn alias_of(self) -> Option<&'static str> {
        self.param().map(|param| param.symbol).filter(|symbol| *symbol != self.name)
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
            Source::Feature(_) => Gate::Always,
        }
    }

    /// The queries that its value comes from.
    pub fn params(&self) -> &[&'static Param] {
        match &self.source {
            Source::Short(short) => short.params,
            Source::Symbol(param) => std::slice::from_ref(param),
            Source::Feature(params) => params,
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
            Source::Feature(_) => claims::has(device, self.name).map(Datum::Flag),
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
