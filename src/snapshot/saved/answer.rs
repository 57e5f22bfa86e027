//! One answer in the saved format: plain JSON, which the parameter's kind gives meaning to.

use anyhow::Context;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::from_str;
use serde_json::value::RawValue;

use crate::catalog::images::ImageFormat;
use crate::catalog::{Kind, Object, Param};
use crate::snapshot::failure::{Cause, Failure};
use crate::snapshot::step::Step;
use crate::snapshot::value::{Answer, DeviceRef, NamedVersion, PciAddress, QueueFamily, Value};

/// Why a call has no value: the three parts of an error cell.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavedFailure {
    /// An error's name, such as CL_INVALID_VALUE, or a word such as `crashed`.
    kind: String,
    /// Such as `error -30` or `SIGSEGV`.
    detail: String,
    /// What the driver was asked, such as `get CL_DEVICE_NAME`.
    call: String,
}

/// A value that a report gave only in part.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
struct SavedPart<T> {
    /// As much of it as is known.
    known: T,
    /// The bits that are known not to be set.
    clear_bits: u64,
}

/// A value, a part of one, or why there is none.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Answer_{T}")]
enum SavedAnswer<T> {
    Whole(T),
    Part(SavedPart<T>),
    Failed(SavedFailure),
}

#[derive(Serialize)]
#[serde(untagged)]
enum SavedValue<'a> {
    Number(u64),
    Numbers(&'a [u64]),
    Signed(i64),
    SignedNumbers(&'a [i64]),
    Text(&'a str),
    Texts(&'a [String]),
    Versions(&'a [NamedVersion]),
    Pci(PciAddress),
    QueueFamilies(&'a [QueueFamily]),
    Devices(Vec<String>),
}

/// The type that a parameter's values are saved as.
enum Form {
    Number,
    Numbers,
    Signed,
    SignedNumbers,
    Text,
    Texts,
    Versions,
    Pci,
    /// AMD's topology is bare numbers if it is no PCI address.
    PciOrNumbers,
    QueueFamilies,
    Devices,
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

impl Form {
    fn of(param: &Param) -> Form {
        use Kind::*;
        match param.kind {
            Bool | Uint | Hex | Ulong | Size | Version | Enum(_) | Bits(_) | NarrowBits(_)
            | PlatformHandle => Form::Number,
            Sizes
            | Extents
            | Array(..)
            | Enums(..)
            | BitsList(_)
            | Partitions
            | Interops
            | SpirvCapabilities
            | DotProductAcceleration => Form::Numbers,
            Int => Form::Signed,
            Ints => Form::SignedNumbers,
            Text | Uuid | Luid => Form::Text,
            Strings => Form::Texts,
            NameVersions => Form::Versions,
            PciKhr => Form::Pci,
            PciAmd => Form::PciOrNumbers,
            QueueFamilies => Form::QueueFamilies,
            DeviceHandle | DeviceHandles => Form::Devices,
        }
    }
}

pub fn to_saved(answer: &Answer) -> impl Serialize {
    match answer {
        Ok(Value::Partial { known, clear_bits }) => {
            SavedAnswer::Part(SavedPart { known: SavedValue::of(known), clear_bits: *clear_bits })
        }
        Ok(value) => SavedAnswer::Whole(SavedValue::of(value)),
        Err(failure) => SavedAnswer::Failed(SavedFailure::of(failure)),
    }
}

impl SavedValue<'_> {
    fn of(value: &Value) -> SavedValue<'_> {
        match value {
            Value::Number(number) => SavedValue::Number(*number),
            Value::Numbers(numbers) => SavedValue::Numbers(numbers),
            Value::Signed(number) => SavedValue::Signed(*number),
            Value::SignedNumbers(numbers) => SavedValue::SignedNumbers(numbers),
            Value::Text(text) => SavedValue::Text(text),
            Value::Texts(texts) => SavedValue::Texts(texts),
            Value::Versions(versions) => SavedValue::Versions(versions),
            Value::Pci(address) => SavedValue::Pci(*address),
            Value::QueueFamilies(families) => SavedValue::QueueFamilies(families),
            Value::Devices(members) => {
                SavedValue::Devices(members.iter().map(ToString::to_string).collect())
            }
            Value::Partial { known, .. } => SavedValue::of(known),
        }
    }
}

/// `None` if the JSON is not of the parameter's type.
pub fn read(param: &Param, json: &str) -> Option<Answer> {
    if json.starts_with('{') {
        if let Ok(failure) = from_str::<SavedFailure>(json) {
            return failure.restore().ok().map(Err);
        }
        if let Ok(SavedPart { known, clear_bits }) = from_str::<SavedPart<&RawValue>>(json) {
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
    match Form::of(param) {
        Form::Number => from_str(json).map(Value::Number),
        Form::Numbers => from_str(json).map(Value::Numbers),
        Form::Signed => from_str(json).map(Value::Signed),
        Form::SignedNumbers => from_str(json).map(Value::SignedNumbers),
        Form::Text => from_str(json).map(Value::Text),
        Form::Texts if param.object == Object::Context => from_str(json).map(with_current_names),
        Form::Texts => from_str(json).map(Value::Texts),
        Form::Versions => from_str(json).map(Value::Versions),
        Form::PciOrNumbers if json.starts_with('[') => from_str(json).map(Value::Numbers),
        Form::Pci | Form::PciOrNumbers => from_str(json).map(Value::Pci),
        Form::QueueFamilies => from_str(json).map(Value::QueueFamilies),
        Form::Devices => from_str::<Vec<String>>(json)
            .map(|ids| Value::Devices(ids.iter().map(|id| DeviceRef::parse(id)).collect())),
    }
}

pub fn schema(param: &Param, generator: &mut SchemaGenerator) -> Schema {
    fn of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<SavedAnswer<T>>()
    }
    match Form::of(param) {
        Form::Number => of::<u64>(generator),
        Form::Numbers => of::<Vec<u64>>(generator),
        Form::Signed => of::<i64>(generator),
        Form::SignedNumbers => of::<Vec<i64>>(generator),
        Form::Text => of::<String>(generator),
        Form::Texts | Form::Devices => of::<Vec<String>>(generator),
        Form::Versions => of::<Vec<NamedVersion>>(generator),
        Form::Pci => of::<PciAddress>(generator),
        Form::PciOrNumbers => {
            json_schema!({ "anyOf": [of::<PciAddress>(generator), of::<Vec<u64>>(generator)] })
        }
        Form::QueueFamilies => of::<Vec<QueueFamily>>(generator),
    }
}
