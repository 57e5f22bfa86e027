//! Holding a device to a requirement.

use std::cmp::Ordering;

use itertools::join;

use super::datum::{Datum, FieldType};
use super::literal::parse_size;
use super::operator::Operator;
use super::requirement::{Requirement, Wanted};
use super::{language, version};
use crate::catalog::CL_DRIVER_VERSION;
use crate::snapshot::{DeviceId, MASK, Subject, is_masked};
use crate::text::{as_pasted, binary_size, four_digits};

impl Requirement {
    /// Says what was found against what was wanted, unless the device meets this.
    pub fn shortfall(&self, id: DeviceId, device: Subject) -> Option<String> {
        let Some(found) = self.field.read(id, device) else { return Some(self.unknown(device)) };
        let mut is_known = true;
        for wanted in &self.alternatives {
            let order = self.order(&found, wanted);
            let Some(order) = order.filter(|&order| self.is_proven(device, &found, wanted, order))
            else {
                is_known = false;
                continue;
            };
            // One match decides: it meets a requirement, and breaks a denial.
            match (self.operator.accepts(order), self.operator.is_denial()) {
                (true, false) => return self.lacking_features(&found, device),
                (false, true) => return Some(self.complaint(&found, &wanted.text)),
                _ => {}
            }
        }
        if !is_known {
            Some(self.unknown(device))
        } else if self.operator.is_denial() {
            None
        } else {
            Some(self.complaint(&found, &self.typed_value()))
        }
    }

    fn typed_value(&self) -> String {
        join(self.alternatives.iter().map(|wanted| &wanted.text), "|")
    }

    fn unknown(&self, device: Subject) -> String {
        let why = self.field.failure(device).map_or("unknown".into(), ToString::to_string);
        format!("{} {why}, wanted {} {}", self.name, self.operator.symbol(), self.typed_value())
    }

    /// What a device whose OpenCL C is high enough in number lacks of the version that is wanted.
    fn lacking_features(&self, found: &Datum, device: Subject) -> Option<String> {
        if !self.needs_opencl_c_2() {
            return None;
        }
        let lacks = match language::lacking_for_2_0(device) {
            Some(lacking) if lacking.is_empty() => return None,
            Some(lacking) => format!("it lacks {}", lacking.join(", ")),
            None => "its features are unknown".into(),
        };
        let (name, wanted) = (&self.name, self.typed_value());
        Some(format!("{name} {} does not include {wanted}: {lacks}", found.bare()))
    }

    fn complaint(&self, found: &Datum, wanted: &str) -> String {
        let name = &self.name;
        let field_type = self.field.field_type();
        let opposite = self.operator.opposite();
        let shown = self.shown(found, wanted);
        let is_set = *found == Datum::Flag(true);
        match (field_type, self.field.name) {
            (_, "available") => if is_set { "available" } else { "unavailable" }.into(),
            (_, "type") if self.operator.is_denial() => format!("{name} is {shown}"),
            (_, "type") => format!("{name} is {shown}, not {wanted}"),
            (FieldType::Flag, _) if is_set => format!("has {name}"),
            (FieldType::Flag, _) => format!("no {name}"),
            (FieldType::List, _) if self.operator.is_denial() => format!("has {wanted}"),
            (FieldType::List, "extensions") => format!("no {wanted}"),
            (FieldType::List, _) => format!("no {wanted} in {name}"),
            (FieldType::Text, _) => format!("{name} '{shown}' {opposite} '{wanted}'"),
            _ => format!("{name} {shown} {opposite} {wanted}"),
        }
    }

    /// The device's value, in the terms of the wanted one.
    fn shown(&self, found: &Datum, wanted: &str) -> String {
        let field_type = self.field.field_type();
        match (found, field_type) {
            (&Datum::Number(bytes), FieldType::Bytes) => in_unit_of(wanted, bytes),
            (Datum::Text(text), FieldType::VersionText)
                if text.starts_with("OpenCL") && self.is_driver() && self.operator.is_order() =>
            {
                join(version::of_driver(text).unwrap_or_default(), ".")
            }
            _ => found.readable(field_type),
        }
    }

    fn is_driver(&self) -> bool {
        self.field.params() == [CL_DRIVER_VERSION]
    }

    /// Whether the order would hold for the whole value, if only a part of it is known.
    fn is_proven(&self, device: Subject, found: &Datum, wanted: &Wanted, order: Ordering) -> bool {
        let field_type = self.field.field_type();
        let params = self.field.params();
        let is_partial = params.iter().any(|param| device.is_partial(param));
        match found {
            // These are read only from answers that settle them.
            Datum::Flag(_) => true,
            Datum::Text(_) if field_type.is_version() && params.len() > 1 => true,
            Datum::Text(text) if is_partial || (!device.origin().is_live && is_masked(text)) => {
                if self.operator.is_about_part() {
                    return order.is_eq();
                }
                // Only a version that other words follow is known whole.
                let text = params.first().and_then(|param| device.text(param)).unwrap_or_default();
                let from_number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
                field_type.is_version()
                    && version::is_dotted(&wanted.datum.bare())
                    && (from_number.contains(' ') || !is_partial)
            }
            // What is not in the part may be in the rest.
            _ => !is_partial || order.is_eq(),
        }
    }

    /// How the value stands to the wanted one. Where there is no order, a match is `Equal`.
    pub(super) fn order(&self, found: &Datum, wanted: &Wanted) -> Option<Ordering> {
        let field_type = self.field.field_type();
        let equal_if = |matches| Some(if matches { Ordering::Equal } else { Ordering::Less });
        if let (&Datum::Number(found), &Datum::Number(number)) = (found, &wanted.datum) {
            // A size that is spelled as the table prints it was rounded.
            let is_rounded = matches!(field_type, FieldType::Bytes)
                && matches!(self.operator, Operator::Equal | Operator::NotEqual)
                && wanted.text == binary_size(number as f64);
            if is_rounded {
                return equal_if(binary_size(found as f64) == wanted.text);
            }
            return Some(found.cmp(&number));
        }
        if matches!(field_type, FieldType::Uuid) && found.bare().contains(MASK) {
            return None;
        }
        let wanted = folded(&wanted.datum);
        if self.operator.is_about_part() {
            return equal_if(folded(found).contains(&wanted));
        }
        if field_type.is_version() && version::is_dotted(&wanted) {
            let find = if self.is_driver() { version::of_driver } else { version::components };
            return Some(version::compare(find(&found.bare())?, &version::components(&wanted)?));
        }
        let has_item =
            found.items().iter().any(|item| is_match(field_type, &folded(item), &wanted));
        equal_if(has_item || folded(found) == wanted)
    }
}

/// A size in the unit of the one that was typed, or in bytes where rounding would hide a difference.
fn in_unit_of(typed: &str, bytes: i128) -> String {
    let number = typed.trim_end_matches(char::is_alphabetic);
    let unit = &typed[number.len()..];
    let size = bytes as f64 / parse_size(&format!("1{unit}")).unwrap_or(1) as f64;
    let rounded = four_digits(size);
    if unit.is_empty() || typed.contains('|') {
        bytes.to_string()
    } else if rounded == "0" || (rounded == number.trim() && parse_size(typed) != Ok(bytes as u64))
    {
        format!("{bytes} bytes")
    } else {
        format!("{rounded}{unit}")
    }
}

/// A value without what does not count in a comparison: letter case, spacing and quotes.
fn folded(datum: &Datum) -> String {
    as_pasted(datum.bare().trim_matches(['"', '\'', ' '])).to_lowercase()
}

fn is_match(field_type: FieldType, item: &str, wanted: &str) -> bool {
    match field_type {
        // Several types may be wanted.
        FieldType::Names(_) => item.split(' ').any(|name| wanted.split(',').any(|one| one == name)),
        // A versioned item is known by its name too.
        FieldType::List => {
            wanted == item || item.rsplit_once(':').is_some_and(|(name, _)| name == wanted)
        }
        // An old report gives no domain.
        FieldType::Pci => wanted == item || wanted.strip_prefix("0000:") == Some(item),
        _ => wanted == item,
    }
}
