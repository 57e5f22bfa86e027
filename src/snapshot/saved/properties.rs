//! Answers in the saved format: plain JSON, which the parameter's kind gives meaning to.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{from_str, json};

use crate::catalog::{self, Kind};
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

/// By symbol. Raw values keep each on one line.
#[derive(Serialize, Deserialize)]
pub struct Properties(BTreeMap<String, Box<RawValue>>);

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
        let saved = catalog::all().filter_map(|param| {
            let json = match answers.get(&param.id)? {
                Ok(value) => to_json(value),
                Err(failure) => json!(SavedFailure::of(failure)),
            };
            Some((param.symbol.into(), to_raw_value(&json).expect("JSON has only string keys")))
        });
        Properties(saved.collect())
    }

    pub fn restore(self, unknown: &mut Unknown) -> anyhow::Result<Answers> {
        let mut answers = Answers::new();
        for (symbol, json) in self.0 {
            let Some(param) = catalog::by_symbol(&symbol) else {
                unknown.new.insert(symbol);
                continue;
            };
            if let Some(answer) = answer(param.kind, json.get()) {
                answers.insert(param.id, answer);
            } else {
                let is_rounded = from_str(json.get()).is_ok_and(|json| has_rounded_number(&json));
                ensure!(is_rounded, "{symbol} has a wrong value");
                unknown.rounded.insert(symbol);
            }
        }
        Ok(answers)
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

fn answer(kind: Kind, json: &str) -> Option<Answer> {
    if json.starts_with('{') {
        if let Ok(failure) = from_str::<SavedFailure>(json) {
            return failure.restore().ok().map(Err);
        }
        if let Ok(SavedPart { known, clear_bits }) = from_str(json) {
            return Some(Ok(value(kind, known.get()).ok()?.partial(clear_bits)));
        }
    }
    value(kind, json).ok().map(Ok)
}

fn value(kind: Kind, json: &str) -> serde_json::Result<Value> {
    use Kind::*;
    match kind {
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
        Strings => from_str(json).map(Value::Texts),
        NameVersions => from_str(json).map(Value::Versions),
        PciAmd if json.starts_with('[') => from_str(json).map(Value::Numbers),
        PciKhr | PciAmd => from_str(json).map(Value::Pci),
        QueueFamilies => from_str(json).map(Value::QueueFamilies),
        DeviceHandle | DeviceHandles => from_str::<Vec<String>>(json)
            .map(|ids| Value::Devices(ids.iter().map(|id| DeviceRef::parse(id)).collect())),
    }
}
