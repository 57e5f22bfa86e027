//! Parsing `FIELD OP VALUE`.

use std::str::FromStr;

use super::datum::{Datum, FieldType};
use super::field::Field;
use super::literal::*;
use super::operator::{OPERATOR_CHARACTERS, OPERATORS, Operator};
use crate::catalog::{CL_DEVICE_DOUBLE_FP_CONFIG, CL_DEVICE_HALF_FP_CONFIG, Kind, Param};
use crate::snapshot::{DeviceId, Precision};

#[derive(Clone)]
pub struct Requirement {
    pub field: Field,
    pub(super) operator: Operator,
    pub wanted: Datum,
    /// Whether it is a size as the table prints it, which `=` and `!=` take to be rounded.
    pub(super) is_rounded: bool,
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
        for quote in ['"', '\''] {
            if let Some(inner) = value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote))
            {
                return Requirement::new(field, operator, inner);
            }
        }
        if value.contains(OPERATOR_CHARACTERS) || value.contains("&&") {
            return Err("give each requirement on its own, or put the value in inner quotes".into());
        }
        if value.contains('*') && !field.field_type().is_version() {
            return Err(
                "* is no wildcard: ~ means contains, and inner quotes allow a real *".into()
            );
        }
        if value.contains('|') && matches!(field.field_type(), FieldType::Text) {
            return Err(
                "| does not mean or: give each on its own, and inner quotes allow a real |".into(),
            );
        }
        Requirement::new(field, operator, value)
    }

    /// Refuses a value that the field can never have, since every device would meet `!=` with it.
    fn new(field: Field, operator: Operator, value: &str) -> Result<Requirement, String> {
        let field_type = field.field_type();
        let symbol = operator.symbol();
        // An unset shell variable gives this.
        if value.trim().is_empty() {
            return Err(format!("no value after {symbol}"));
        }
        if !operator.applies_to(field_type) {
            return Err(format!("{symbol} does not apply to {}", field.name));
        }
        if value == "(n/a)" {
            return Err("(n/a) is how the report shows an empty value".into());
        }
        let wanted = if field_type.is_version() && value.contains('*') {
            parse_version(value)?
        } else if operator.is_about_part() {
            parse_part(field_type, operator, value)?
        } else {
            parse_whole(field, operator, value)?
        };
        let is_rounded = matches!(field_type, FieldType::Bytes)
            && !operator.is_order()
            && value == wanted.readable(field_type);
        Ok(Requirement { field, operator, wanted, is_rounded })
    }

    pub fn operator(&self) -> &'static str {
        self.operator.symbol()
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
}

/// The value after `~` or `!~`.
fn parse_part(field_type: FieldType, operator: Operator, value: &str) -> Result<Datum, String> {
    let has_items = matches!(field_type, FieldType::List | FieldType::Names(_));
    if has_items && operator == Operator::Lacks && value.contains([',', ';', '|']) {
        return Err("give each part on its own".into());
    }
    Ok(Datum::Text(value.into()))
}

/// The value after any other operator.
fn parse_whole(field: Field, operator: Operator, value: &str) -> Result<Datum, String> {
    match field.field_type() {
        FieldType::Flag => parse_flag(value),
        FieldType::Number(unit) => parse_number(value, unit),
        FieldType::Hex => parse_number(value, ""),
        FieldType::Bytes => parse_bytes(value),
        FieldType::VersionText if !operator.is_order() => parse_version_or_words(value),
        FieldType::Version | FieldType::VersionText => parse_version(value),
        FieldType::Pci => parse_pci(value),
        FieldType::Uuid => parse_uuid(value),
        FieldType::List => parse_item(value, field.params()[0]),
        FieldType::Names(_) if field.name == "type" => parse_types(value),
        FieldType::Names(names) => Ok(Datum::Text(parse_name(value, names)?.into())),
        FieldType::Text if field.name == "id" => match value.parse::<DeviceId>() {
            Ok(id) => Ok(Datum::Text(id.to_string())),
            Err(_) => Err("expected P:D, such as 0:1".into()),
        },
        FieldType::Text if field.params().iter().any(is_record) && !value.contains("CL_") => {
            Err(format!("spell it as 'clinfo devices {}' does; ~ matches a part", field.name))
        }
        FieldType::Text => Ok(Datum::Text(value.into())),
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
