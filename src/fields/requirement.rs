//! Parsing `FIELD OP VALUE`.

use std::str::FromStr;

use itertools::join;

use super::alternatives::{self, Alternative};
use super::datum::{Datum, FieldType};
use super::field::Field;
use super::literal::*;
use super::operator::{OPERATOR_CHARACTERS, OPERATORS, Operator};
use super::version;
use crate::catalog::*;
use crate::snapshot::{DeviceId, Query};

#[derive(Clone)]
pub struct Requirement {
    pub field: Field,
    /// The field's name as it was typed.
    pub(super) name: String,
    pub(super) operator: Operator,
    /// A device must match one of these, or for a denial none.
    pub(super) alternatives: Vec<Wanted>,
}

#[derive(Clone)]
pub(super) struct Wanted {
    pub datum: Datum,
    /// As it was typed, which is how messages repeat it.
    pub text: String,
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Requirement, String> {
        let (name, rest) = text.split_at(text.find(OPERATOR_CHARACTERS).unwrap_or(text.len()));
        let name = name.trim();
        if name.contains('|') {
            return Err("| goes between values, as in extensions=cl_khr_fp16|cl_khr_fp64".into());
        }
        if name.is_empty() {
            return Err("a field's name comes first, as in cl_khr_fp16=no".into());
        }
        let field: Field = name.parse()?;
        let (operator, value) = split_operator(field, rest)?;
        if !operator.applies_to(field.field_type()) {
            return Err(format!("{} does not apply to {}", operator.symbol(), field.name));
        }
        let mut alternatives = Vec::new();
        for alternative in alternatives::split(value)? {
            let datum = parse_value(field, operator, &alternative)?;
            alternatives.push(Wanted { datum, text: alternative.text.into() });
        }
        if alternatives.len() > 1 && operator.is_order() {
            return Err(format!("{} takes one value", operator.symbol()));
        }
        if alternatives.len() > 1 && field.param().is_some_and(is_printed_with_bars) {
            return Err(format!(
                "in raw output the | of {name} means and, so it is ambiguous here; give each item \
                 as a requirement of its own, or put the whole value in inner quotes"
            ));
        }
        Ok(Requirement { field, name: name.into(), operator, alternatives })
    }
}

impl Requirement {
    pub fn operator(&self) -> &'static str {
        self.operator.symbol()
    }

    /// The value, or the alternatives with `|` between them.
    pub fn wanted(&self) -> Datum {
        match &self.alternatives[..] {
            [only] => only.datum.clone(),
            several => Datum::Text(join(several.iter().map(|one| one.datum.bare()), "|")),
        }
    }

    /// What must be asked to judge it.
    pub fn queries(&self) -> Vec<Query> {
        let mut queries: Vec<Query> = self.field.queries().collect();
        if self.needs_opencl_c_2() {
            queries.push(CL_DEVICE_OPENCL_C_FEATURES.into());
        }
        queries
    }

    /// OpenCL C 3.0 is above 2.0 only in number: it made most of 2.0 optional.
    pub(super) fn needs_opencl_c_2(&self) -> bool {
        let bound = self.alternatives[0].datum.bare();
        self.field.name == "opencl-c"
            && matches!(self.operator, Operator::AtLeast | Operator::Above)
            && version::components(&bound).is_some_and(|parts| parts.first() == Some(&2))
    }
}

/// The operator that the text starts with, and the value. A boolean needs neither.
fn split_operator(field: Field, text: &str) -> Result<(Operator, &str), String> {
    if text.is_empty() {
        return match field.field_type() {
            FieldType::Flag => Ok((Operator::Equal, "yes")),
            _ => Err(format!(
                "{} needs an operator and a value; quote the whole requirement, as in \
                 'memory>=4G', or the shell takes < and > for redirects",
                field.name
            )),
        };
    }
    for (symbol, operator) in OPERATORS {
        if let Some(value) = text.strip_prefix(symbol)
            && !value.trim_start().starts_with(OPERATOR_CHARACTERS)
        {
            return Ok((operator, value));
        }
    }
    Err("the operators are = != < <= > >= ~ and !~".into())
}

/// Refuses a value that the field can never have, since every device would meet `!=` with it.
fn parse_value(field: Field, operator: Operator, value: &Alternative) -> Result<Datum, String> {
    let (field_type, text) = (field.field_type(), value.text);
    // An unset shell variable gives this.
    if text.trim().is_empty() {
        return Err(format!("no value after {}, or beside a |", operator.symbol()));
    }
    if text == "(n/a)" {
        return Err("(n/a) is how the report shows an empty value".into());
    }
    if field_type.is_version() && text.contains('*') {
        return version::parse(text);
    }
    value.refuse_pattern()?;
    if operator.is_about_part() {
        value.refuse_list()?;
        return Ok(Datum::Text(text.into()));
    }
    let datum = parse_whole(field, operator, text)?;
    if matches!(field_type, FieldType::Text | FieldType::VersionText) {
        value.refuse_list()?;
    }
    Ok(datum)
}

/// The value after any operator but `~` and `!~`.
fn parse_whole(field: Field, operator: Operator, value: &str) -> Result<Datum, String> {
    match field.field_type() {
        FieldType::Flag => parse_flag(value),
        FieldType::Number(unit) => parse_number(value, unit),
        FieldType::Hex => parse_number(value, ""),
        FieldType::Bytes => parse_bytes(value, field.params()[0]),
        FieldType::VersionText if !operator.is_order() => version::parse_or_keep_words(value),
        FieldType::Version | FieldType::VersionText => version::parse(value),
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

fn is_printed_with_bars(param: &Param) -> bool {
    use Kind::*;
    is_record(&param) || matches!(param.kind, Bits(_) | NarrowBits(_) | Enums(..) | Partitions)
}

/// Whether its text is made of several parts, which the report words differently.
fn is_record(param: &&Param) -> bool {
    use Kind::*;
    matches!(param.kind, BitsList(_) | Interops | QueueFamilies | DotProductAcceleration)
}
