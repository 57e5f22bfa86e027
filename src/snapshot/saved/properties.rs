//! The answers of a platform, a device or the loader in the saved format: an object by symbol.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::from_str;
use serde_json::value::{RawValue, to_raw_value};

use super::answer;
use crate::catalog;
use crate::snapshot::value::Answers;
use crate::text::with_unit;

/// The symbols of the properties that were passed over.
#[derive(Default)]
pub struct Unknown {
    /// A later release has added them.
    pub new: BTreeSet<String>,
    /// A tool such as jq 1.6 has made a floating-point number of a large one, and lost its last digits.
    pub rounded: BTreeSet<String>,
}

/// An object of answers by symbol. A fleet has millions, so each is converted as it is read.
#[derive(Default)]
pub struct Properties {
    answers: Answers,
    unknown: Unknown,
}

impl Properties {
    pub fn of(answers: &Answers) -> Properties {
        Properties { answers: answers.clone(), unknown: Unknown::default() }
    }

    pub fn restore(mut self, unknown: &mut Unknown) -> Answers {
        unknown.new.append(&mut self.unknown.new);
        unknown.rounded.append(&mut self.unknown.rounded);
        self.answers
    }

    fn add(&mut self, symbol: &str, json: &str) -> Result<(), String> {
        let Some(param) = catalog::by_symbol(symbol) else {
            self.unknown.new.insert(symbol.into());
            return Ok(());
        };
        if let Some(answer) = answer::read(param, json) {
            self.answers.insert(param.id, answer);
        } else if from_str(json).is_ok_and(|json| has_rounded_number(&json)) {
            self.unknown.rounded.insert(symbol.into());
        } else {
            return Err(format!("{symbol} has a wrong value"));
        }
        Ok(())
    }
}

impl Serialize for Properties {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut by_symbol = BTreeMap::new();
        for param in catalog::all() {
            let Some(answer) = self.answers.get(&param.id) else { continue };
            // A raw value keeps to one line.
            let json = to_raw_value(&answer::to_saved(answer)).expect("JSON has only string keys");
            by_symbol.insert(param.symbol, json);
        }
        by_symbol.serialize(serializer)
    }
}

impl JsonSchema for Properties {
    fn schema_name() -> Cow<'static, str> {
        "Properties".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut properties = serde_json::Map::new();
        for param in catalog::all() {
            let mut schema = answer::schema(param, generator);
            let description = with_unit(param.description, param.unit.name());
            schema.insert("description".into(), description.into());
            properties.insert(param.symbol.into(), schema.into());
        }
        json_schema!({
            "description": "Answers by symbol. One that is absent is unknown. A boolean, an enum, \
                a bit field or a version is the number that the driver sent. A string has \\xNN \
                for a byte that is not UTF-8. A device's handle is P:D or `unlisted`.",
            "type": "object",
            "properties": properties,
        })
    }
}

impl<'de> Deserialize<'de> for Properties {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Properties, D::Error> {
        deserializer.deserialize_map(Properties::default())
    }
}

impl<'de> Visitor<'de> for Properties {
    type Value = Properties;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of properties")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Properties, A::Error> {
        while let Some((symbol, json)) = object.next_entry::<String, &RawValue>()? {
            self.add(&symbol, json.get()).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}

fn has_rounded_number(json: &serde_json::Value) -> bool {
    use serde_json::Value::{Array, Number, Object};
    const FIRST_INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match json {
        Number(number) => number.is_f64() && number.as_f64() >= Some(FIRST_INEXACT),
        Array(items) => items.iter().any(has_rounded_number),
        Object(members) => members.values().any(has_rounded_number),
        _ => false,
    }
}
