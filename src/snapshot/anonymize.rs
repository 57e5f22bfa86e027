//! Taking out of a snapshot what identifies a machine or its user.
//!
//! This is one pass over the saved form. Every string there is masked unless this file says why not, so
//! a field that is added later is masked too.

use serde_json::{Map, Value};

use super::failure::Cause;
use super::machine::Snapshot;
use super::mask::{MASK, Mask};
use super::saved;
use crate::catalog::{self, CL_DEVICE_BUILT_IN_KERNELS, Object, Param};

/// The keys whose values are this program's own words, which a reader must find again.
const OWN_WORDS: [&str; 7] =
    ["format", "clinfo", "time", "kind", "call", "device", "detected_version"];

impl Snapshot {
    pub fn anonymized(&self, mask: &Mask) -> anyhow::Result<Snapshot> {
        let mut json = saved::to_json(self);
        json["host"] = Value::Null;
        mask_all(&mut json, None, mask);
        saved::read(&json.to_string(), &mut saved::Unknown::default())
    }
}

/// `param` is the parameter whose value the JSON is, or is in.
fn mask_all(json: &mut Value, param: Option<&Param>, mask: &Mask) {
    match json {
        Value::String(text) => *text = masked(text, param, mask),
        Value::Array(items) => {
            for item in items {
                mask_all(item, param, mask);
            }
        }
        Value::Object(members) => mask_members(members, param, mask),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn mask_members(members: &mut Map<String, Value>, param: Option<&Param>, mask: &Mask) {
    let text = |key| members.get(key).and_then(Value::as_str).unwrap_or_default();
    let cause = Cause::parse(text("kind"), text("detail"));
    let has_own_detail =
        matches!(cause, Some(Cause::Error(_) | Cause::TimedOut(_) | Cause::Deadline(_)));
    // A failure stands in place of a value, and is not one.
    let param = if cause.is_some() { None } else { param };
    for (key, member) in members {
        let is_own = OWN_WORDS.contains(&key.as_str()) || (key == "detail" && has_own_detail);
        if !is_own {
            mask_all(member, catalog::by_symbol(key).or(param), mask);
        }
    }
}

fn masked(text: &str, param: Option<&Param>, mask: &Mask) -> String {
    let Some(param) = param else { return mask.apply(text) };
    if param.is_private() {
        return text.replace(char::is_alphanumeric, &MASK.to_string());
    }
    // The names of image formats are ours.
    if param.object == Object::Context {
        return text.into();
    }
    let list = catalog::unversioned(param).unwrap_or(param);
    if !list.lists_extensions() && list != CL_DEVICE_BUILT_IN_KERNELS {
        return mask.apply(text);
    }
    let mut masked = String::new();
    for item in text.split_inclusive([' ', ';']) {
        masked += &if is_api_name(item) { item.into() } else { mask.apply(item) };
    }
    masked
}

/// Such as `pocl.add.i8`. Programs ask for an extension or a kernel by that name, so it must stay.
fn is_api_name(item: &str) -> bool {
    let name = item.trim_end_matches([' ', ';']);
    name.contains(['.', '_']) && name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c))
}
