//! `FIELD OP VALUE`: parsing one, and testing a device against it.

use std::cmp::Ordering;
use std::str::FromStr;

use super::literal::*;
use super::operator::{OPERATOR_CHARACTERS, OPERATORS, Operator};
use super::{Datum, Field, FieldType};
use crate::catalog::{CL_DEVICE_DOUBLE_FP_CONFIG, CL_DEVICE_HALF_FP_CONFIG, Kind, Param};
use crate::snapshot::{DeviceId, MASK, Precision, Subject};
use crate::text::{as_pasted, binary_size};

#[derive(Clone)]
pub struct Requirement {
    pub field: Field,
    operator: Operator,
    pub wanted: Datum,
    /// Whether it is a size as the table prints it, which `=` and `!=` take to be rounded.
    is_rounded: bool,
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Requirement, String> {
        let (name, rest) = text.split_at(text.find(OPERATOR_CHARACTERS).unwrap_or(text.len()));
        Requirement::of(name.trim().parse()?, rest)
    }
}

impl Requirement {
    /// `rest` is the operator and the value.
    pub fn of(field: Field, rest: &str) -> Result<Requirement, String> {
        if rest.is_empty() {
            return match field.field_type() {
                FieldType::Flag => Requirement::new(field, Operator::Equal, "true"),
                _ => Err(format!(
                    "{} needs an operator and a value; quote the whole requirement, as in \
                     'memory>=4G', or the shell takes < and > for redirects",
                    field.name
                )),
            };
        }
        let split = |(symbol, operator)| Some((operator, rest.strip_prefix(symbol)?.trim()));
        let found = OPERATORS.into_iter().find_map(split);
        let found = found.filter(|(_, value)| !value.starts_with(OPERATOR_CHARACTERS));
        let (operator, value) = found.ok_or("the operators are = != < <= > >= ~ and !~")?;
        let unquote = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        match unquote('"').or(unquote('\'')) {
            None if value.contains(OPERATOR_CHARACTERS) || value.contains("&&") => {
                Err("give each requirement on its own, or put the value in inner quotes".into())
            }
            None if value.contains('*') && !field.field_type().is_version() => {
                Err("* is no wildcard: ~ means contains, and inner quotes allow a real *".into())
            }
            None if value.contains('|') && matches!(field.field_type(), FieldType::Text) => {
                Err("| does not mean or: give each on its own, and inner quotes allow a real |"
                    .into())
            }
            quoted => Requirement::new(field, operator, quoted.unwrap_or(value)),
        }
    }

    /// Refuses a value that the field can never have, since every device would meet `!=` with it.
    fn new(field: Field, operator: Operator, value: &str) -> Result<Requirement, String> {
        let (name, field_type, symbol) = (field.name, field.field_type(), operator.spellings().0);
        let applies = match operator {
            Operator::Equal | Operator::NotEqual => true,
            Operator::Contains | Operator::Lacks => {
                !field_type.is_number() && !matches!(field_type, FieldType::Flag)
            }
            _ => field_type.is_number() || field_type.is_version(),
        };
        let wanted = match field_type {
            // An unset shell variable gives this.
            _ if value.trim().is_empty() => Err(format!("no value after {symbol}")),
            _ if !applies => Err(format!("{symbol} does not apply to {name}")),
            _ if value == "(n/a)" => Err("(n/a) is how the report shows an empty value".into()),
            _ if field_type.is_version() && value.contains('*') => parse_version(value, false),
            FieldType::List | FieldType::Names(_)
                if operator == Operator::Lacks && value.contains([',', ';', '|']) =>
            {
                Err("give each part on its own".into())
            }
            _ if operator.is_about_part() => Ok(Datum::Text(value.into())),
            FieldType::Flag => parse_flag(value),
            FieldType::Number(unit) => parse_number(value, unit),
            FieldType::Hex => parse_number(value, ""),
            FieldType::Bytes => parse_bytes(value),
            FieldType::Version => parse_version(value, false),
            FieldType::VersionText => parse_version(value, !operator.is_order()),
            FieldType::Text if name == "id" => match value.parse::<DeviceId>() {
                Ok(id) => Ok(Datum::Text(id.to_string())),
                Err(_) => Err("expected P:D, such as 0:1".into()),
            },
            FieldType::Pci => parse_pci(value),
            FieldType::Uuid => parse_uuid(value),
            FieldType::List => parse_item(value, field.params()[0]),
            FieldType::Text if field.params().iter().any(is_record) && !value.contains("CL_") => {
                Err(format!("spell it as 'clinfo devices {name}' does; ~ matches a part"))
            }
            FieldType::Names(_) if name == "type" => parse_types(value),
            FieldType::Names(names) => {
                parse_name(value, names).map(|name| Datum::Text(name.into()))
            }
            _ => Ok(Datum::Text(value.into())),
        }?;
        let is_rounded = matches!(field_type, FieldType::Bytes)
            && !operator.is_order()
            && value == wanted.readable(field_type);
        Ok(Requirement { field, operator, wanted, is_rounded })
    }

    pub fn operator(&self) -> &'static str {
        self.operator.spellings().0
    }

    /// The optional precision that this asks for, however it is spelled.
    pub fn precision(&self) -> Option<Precision> {
        let is_denial = self.operator.is_denial();
        let text = match (&self.wanted, self.field.params()) {
            (Datum::Flag(wanted), _) if *wanted != is_denial => self.field.name.into(),
            (_, [param]) if *param == CL_DEVICE_DOUBLE_FP_CONFIG => "fp64".into(),
            (_, [param]) if *param == CL_DEVICE_HALF_FP_CONFIG => "fp16".into(),
            (Datum::Text(item), _)
                if matches!(self.field.field_type(), FieldType::List) && !is_denial =>
            {
                item.split(':').next()?.to_lowercase()
            }
            _ => return None,
        };
        let endings = [("fp64", Precision::Double), ("fp16", Precision::Half)];
        endings.into_iter().find(|(ending, _)| text.ends_with(ending)).map(|(_, found)| found)
    }

    /// Says what was found against what was wanted, unless the device meets this.
    pub fn shortfall(&self, id: DeviceId, device: Subject) -> Option<String> {
        let (name, field_type, (operator, opposite)) =
            (self.field.name, self.field.field_type(), self.operator.spellings());
        let (found, wanted) = (self.field.read(id, device), self.wanted.readable(field_type));
        let Some((found, order)) = found
            .and_then(|found| self.order(&found).map(|order| (found, order)))
            .filter(|(found, order)| self.is_proven(device, found, *order))
        else {
            let why = self.field.failure(device).map_or("unknown".into(), ToString::to_string);
            return Some(format!("{name} {why}, wanted {operator} {wanted}"));
        };
        if self.operator.accepts(order) {
            return None;
        }
        let shown = found.readable(field_type);
        Some(match field_type {
            FieldType::Flag if name == "available" => {
                if found == Datum::Flag(true) { "available" } else { "unavailable" }.into()
            }
            FieldType::Flag if found == Datum::Flag(false) => format!("no {name}"),
            FieldType::Flag => format!("has {name}"),
            FieldType::List if self.operator.is_denial() => format!("has {wanted}"),
            FieldType::List if name == "extensions" => format!("no {wanted}"),
            FieldType::List => format!("no {wanted} in {name}"),
            // Rounding must not hide the difference.
            FieldType::Bytes if shown == wanted && order.is_ne() => {
                format!("{name} {} {opposite} {} bytes", found.bare(), self.wanted.bare())
            }
            FieldType::Text => format!("{name} '{shown}' {opposite} '{wanted}'"),
            _ => format!("{name} {shown} {opposite} {wanted}"),
        })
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
        let fold =
            |datum: &Datum| as_pasted(datum.bare().trim_matches(['"', '\'', ' '])).to_lowercase();
        let (wanted, field_type) = (fold(&self.wanted), self.field.field_type());
        let is_wanted = |item: String| match field_type {
            // Several types may be wanted.
            FieldType::Names(_) => item.split(' ').any(|name| wanted.split(',').any(|w| w == name)),
            // A versioned item is known by its name too.
            FieldType::List => {
                wanted == item || item.rsplit_once(':').is_some_and(|(name, _)| name == wanted)
            }
            // An old report gives no domain.
            FieldType::Pci => wanted == item || wanted.strip_prefix("0000:") == Some(&item),
            _ => wanted == item,
        };
        let matches = match (found, &self.wanted) {
            (&Datum::Number(found), &Datum::Number(wanted)) if self.is_rounded => {
                binary_size(found as f64) == binary_size(wanted as f64)
            }
            (Datum::Text(uuid), _)
                if matches!(field_type, FieldType::Uuid) && uuid.contains(MASK) =>
            {
                return None;
            }
            (Datum::Number(found), Datum::Number(wanted)) => return Some(found.cmp(wanted)),
            _ if self.operator.is_about_part() => fold(found).contains(&wanted),
            _ if field_type.is_version() && is_dotted(&wanted) => {
                return Some(components(&found.bare())?.cmp(&components(&wanted)?));
            }
            _ => fold(found) == wanted || found.items().iter().map(fold).any(is_wanted),
        };
        Some(if matches { Ordering::Equal } else { Ordering::Less })
    }
}

/// Whether its text is made of several parts, which the report words differently.
fn is_record(param: &&Param) -> bool {
    use Kind::*;
    matches!(param.kind, BitsList(_) | Interops | QueueFamilies | DotProductAcceleration)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_precision_is_asked_for_in_any_spelling_but_a_denial() {
        let precision = |text: &str| text.parse::<Requirement>().unwrap().precision();
        assert_eq!(precision("CL_DEVICE_DOUBLE_FP_CONFIG=fma"), Some(Precision::Double));
        assert_eq!(precision("CL_DEVICE_HALF_FP_CONFIG=fma"), Some(Precision::Half));
        let versioned = "CL_DEVICE_EXTENSIONS_WITH_VERSION=cl_khr_fp64:1.0";
        assert_eq!(precision(versioned), Some(Precision::Double));
        assert_eq!(precision("fp64=false"), None);
    }
}
