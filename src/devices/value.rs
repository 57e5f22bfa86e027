//! `--value`: one field of one device.

use itertools::Itertools;

use crate::fields::Field;
use crate::snapshot::{DeviceId, Subject};
use crate::text::printable;

/// Why there is no one value, in words.
pub enum NoValue {
    Absent(String),
    Ambiguous(String),
}

/// The value, exact and on one line.
pub fn value(field: Field, devices: &[(DeviceId, Subject)]) -> Result<String, NoValue> {
    let &[(id, device)] = devices else {
        return Err(if devices.is_empty() {
            NoValue::Absent("no device matches".into())
        } else {
            NoValue::Ambiguous(too_many(devices))
        });
    };
    if let Some(datum) = field.read(id, device) {
        return Ok(printable(&datum.bare()).into());
    }
    let why = match field.failure(device) {
        _ if device.meets(&field.gate()) == Some(false) => format!("it needs {}", field.gate()),
        Some(failure) => failure.to_string(),
        None => "it is unknown".into(),
    };
    let place = device.origin().locate(id);
    Err(NoValue::Absent(format!("device {place} has no {}: {why}", field.name)))
}

fn too_many(devices: &[(DeviceId, Subject)]) -> String {
    const NAMED: usize = 8;
    let places = devices.iter().take(NAMED).map(|&(id, device)| device.origin().locate(id));
    let more = if devices.len() > NAMED { ", ..." } else { "" };
    format!(
        "--value is for one device, and {} match ({}{more}); choose one with -d or --require",
        devices.len(),
        places.format(", ")
    )
}
