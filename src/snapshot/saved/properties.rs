//! Answers in the saved format: plain JSON, which the parameter's kind gives meaning to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Context;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{from_str, json};

use crate::catalog::images::ImageFormat;
use crate::catalog::{self, Kind, Object, Param};
use crate::snapshot::failure::{Cause, Failure};
use crate::snapshot::step::Step;
use crate::snapshot::value::{Answer, Answers, DeviceRef, Value};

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

/// The three parts of an error cell.
#[derive(Serialize, Deserialize)]
pub struct SavedFailure {
    kind: String,
    detail: String,
    call: String,
}

#[derive(Deserialize)]
struct SavedPart {
    known: Box<RawValue>,
    clear_bits: u64,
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
        if let Some(answer) = answer(param, json) {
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
            let json = match self.answers.get(&param.id) {
                Some(Ok(value)) => to_json(value),
                Some(Err(failure)) => json!(SavedFailure::of(failure)),
                None => continue,
            };
            // A raw value keeps to one line.
            by_symbol.insert(param.symbol, to_raw_value(&json).expect("JSON has only string keys"));
        }
        by_symbol.serialize(serializer)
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

impl SavedFailure {
    pub fn of(Failure { step, cause }: &Failure) -> SavedFailure {
        SavedFailure { kind: cause.name().into(), detail: cause.detail(), call: step.to_string() }
    }

    pub fn restore(self) -> anyhow::Result<Failure> {
        let cause = Cause::parse(&self.kind, &self.detail);
        Ok(Failure::new(Step::parse(&self.call), cause.context("a failure is of no known kind")?))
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

fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Number(number) => json!(number),
        Value::Numbers(numbers) => json!(numbers),
        Value::Signed(number) => json!(number),
        Value::SignedNumbers(numbers) => json!(numbers),
        Value::Text(text) => json!(text),
        Value::Texts(texts) => json!(texts),
        Value::Versions(versions) => json!(versions),
        Value::Pci(address) => json!(address),
        Value::QueueFamilies(families) => json!(families),
        Value::Devices(members) => members.iter().map(ToString::to_string).collect(),
        Value::Partial { known, clear_bits } => {
            json!({ "known": to_json(known), "clear_bits": clear_bits })
        }
    }
}

fn answer(param: &Param, json: &str) -> Option<Answer> {
    if json.starts_with('{') {
        if let Ok(failure) = from_str::<SavedFailure>(json) {
            return failure.restore().ok().map(Err);
        }
        if let Ok(SavedPart { known, clear_bits }) = from_str(json) {
            return Some(Ok(value(param, known.get()).ok()?.partial(clear_bits)));
        }
    }
    value(param, json).ok().map(Ok)
}

/// The release that saved an image format may have known only its numbers.
fn with_current_names(formats: Vec<String>) -> Value {
    let rename = |text: String| ImageFormat::parse(&text).map_or(text, |own| own.to_string());
    Value::Texts(formats.into_iter().map(rename).collect())
}

fn value(param: &Param, json: &str) -> serde_json::Result<Value> {
    use Kind::*;
    match param.kind {
        Bool | Uint | Hex | Ulong | Size | Version | Enum(_) | Bits(_) | NarrowBits(_)
        | PlatformHandle => from_str(json).map(Value::Number),
        Sizes
        | Extents
        | Array(..)
        | Enums(..)
        | BitsList(_)
        | Partitions
        | Interops
        | SpirvCapabilities
        | DotProductAcceleration => from_str(json).map(Value::Numbers),
        Int => from_str(json).map(Value::Signed),
        Ints => from_str(json).map(Value::SignedNumbers),
        Text | Uuid | Luid => from_str(json).map(Value::Text),
        Strings if param.object == Object::Context => from_str(json).map(with_current_names),
        Strings => from_str(json).map(Value::Texts),
        NameVersions => from_str(json).map(Value::Versions),
        PciAmd if json.starts_with('[') => from_str(json).map(Value::Numbers),
        PciKhr | PciAmd => from_str(json).map(Value::Pci),
        QueueFamilies => from_str(json).map(Value::QueueFamilies),
        DeviceHandle | DeviceHandles => from_str::<Vec<String>>(json)
            .map(|ids| Value::Devices(ids.iter().map(|id| DeviceRef::parse(id)).collect())),
    }
}
