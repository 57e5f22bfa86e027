//! Holding a device to a requirement.

use std::cmp::Ordering;

use super::datum::{Datum, FieldType};
use super::literal::{components, is_dotted};
use super::requirement::Requirement;
use crate::snapshot::{DeviceId, MASK, Subject};
use crate::text::{as_pasted, binary_size};

impl Requirement {
    /// Says what was found against what was wanted, unless the device meets this.
    pub fn shortfall(&self, id: DeviceId, device: Subject) -> Option<String> {
        if let Some(found) = self.field.read(id, device)
            && let Some(order) = self.order(&found)
            && self.is_proven(device, &found, order)
        {
            return if self.operator.accepts(order) {
                None
            } else {
                Some(self.complaint(&found, order))
            };
        }
        let why = self.field.failure(device).map_or("unknown".into(), ToString::to_string);
        let wanted = self.wanted.readable(self.field.field_type());
        Some(format!("{} {why}, wanted {} {wanted}", self.field.name, self.operator.symbol()))
    }

    fn complaint(&self, found: &Datum, order: Ordering) -> String {
        let name = self.field.name;
        let field_type = self.field.field_type();
        let opposite = self.operator.opposite();
        let shown = found.readable(field_type);
        let wanted = self.wanted.readable(field_type);
        let is_set = *found == Datum::Flag(true);
        match field_type {
            FieldType::Flag if name == "available" && is_set => "available".into(),
            FieldType::Flag if name == "available" => "unavailable".into(),
            FieldType::Flag if is_set => format!("has {name}"),
            FieldType::Flag => format!("no {name}"),
            FieldType::List if self.operator.is_denial() => format!("has {wanted}"),
            FieldType::List if name == "extensions" => format!("no {wanted}"),
            FieldType::List => format!("no {wanted} in {name}"),
            // Rounding must not hide the difference.
            FieldType::Bytes if shown == wanted && order.is_ne() => {
                format!("{name} {} {opposite} {} bytes", found.bare(), self.wanted.bare())
            }
            FieldType::Text => format!("{name} '{shown}' {opposite} '{wanted}'"),
            _ => format!("{name} {shown} {opposite} {wanted}"),
        }
    }

    /// Whether the order would hold for the whole value, if a report gave only a part of it.
    fn is_proven(&self, device: Subject, found: &Datum, order: Ordering) -> bool {
        let Some(partial) = self.field.params().iter().find(|param| device.is_partial(param))
        else {
            return true;
        };
        match (found, device.text(partial)) {
            (Datum::Flag(_), _) => true,
            // Of a clipped text, only a version that other words follow is known whole.
            (Datum::Text(_), Some(text)) if !self.operator.is_about_part() => {
                let from_number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
                let is_number =
                    self.field.field_type().is_version() && is_dotted(&self.wanted.bare());
                is_number && from_number.contains(' ')
            }
            // What is not in the part may be in the rest.
            _ => order.is_eq(),
        }
    }

    /// How the value stands to the wanted one. Where there is no order, a match is `Equal`.
    fn order(&self, found: &Datum) -> Option<Ordering> {
        let field_type = self.field.field_type();
        let equal_if = |matches| Some(if matches { Ordering::Equal } else { Ordering::Less });
        if let (&Datum::Number(found), &Datum::Number(wanted)) = (found, &self.wanted) {
            if self.is_rounded {
                return equal_if(binary_size(found as f64) == binary_size(wanted as f64));
            }
            return Some(found.cmp(&wanted));
        }
        if matches!(field_type, FieldType::Uuid) && found.bare().contains(MASK) {
            return None;
        }
        let wanted = folded(&self.wanted);
        if self.operator.is_about_part() {
            return equal_if(folded(found).contains(&wanted));
        }
        if field_type.is_version() && is_dotted(&wanted) {
            return Some(components(&found.bare())?.cmp(&components(&wanted)?));
        }
        let has_item =
            found.items().iter().any(|item| is_match(field_type, &folded(item), &wanted));
        equal_if(has_item || folded(found) == wanted)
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
