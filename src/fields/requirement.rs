//! `FIELD OP VALUE`: reading one, and holding a device to it.

use std::cmp::Ordering;
use std::str::FromStr;

use super::literal::{components, is_dotted, parse_bytes, parse_flag, parse_name, parse_number};
use super::short::type_word;
use super::{Datum, Field, Sort};
use crate::catalog;
use crate::snapshot::{DeviceId, Precision, Subject};

/// Longer ones first, so that each is read whole.
const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("<", Operator::Below),
    (">", Operator::Above),
    ("~", Operator::Contains),
];
const OPERATOR_CHARACTERS: [char; 5] = ['=', '!', '<', '>', '~'];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Equal,
    NotEqual,
    Below,
    AtMost,
    Above,
    AtLeast,
    Contains,
}

impl Operator {
    fn accepts(self, found: Ordering) -> bool {
        match self {
            Operator::Equal | Operator::Contains => found.is_eq(),
            Operator::NotEqual => found.is_ne(),
            Operator::Below => found.is_lt(),
            Operator::AtMost => found.is_le(),
            Operator::Above => found.is_gt(),
            Operator::AtLeast => found.is_ge(),
        }
    }

    /// As it is typed, and then what holds where it does not.
    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Operator::Equal => ("=", "!="),
            Operator::NotEqual => ("!=", "="),
            Operator::Below => ("<", ">="),
            Operator::AtMost => ("<=", ">"),
            Operator::Above => (">", "<="),
            Operator::AtLeast => (">=", "<"),
            Operator::Contains => ("~", "lacks"),
        }
    }

    fn is_order(self) -> bool {
        !matches!(self, Operator::Equal | Operator::NotEqual | Operator::Contains)
    }
}

#[derive(Clone)]
pub struct Requirement {
    pub field: Field,
    operator: Operator,
    pub wanted: Datum,
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Requirement, String> {
        let (name, rest) = text.split_at(text.find(OPERATOR_CHARACTERS).unwrap_or(text.len()));
        let field: Field = name.trim().parse()?;
        if rest.is_empty() {
            return match field.sort() {
                Sort::Flag => Requirement::new(field, Operator::Equal, "true"),
                _ => Err(format!(
                    "{} needs an operator and a value; quote the whole requirement, as in \
                     'memory>=4G', or the shell takes < and > for redirects",
                    field.name
                )),
            };
        }
        let split = |(symbol, operator)| Some((operator, rest.strip_prefix(symbol)?.trim()));
        match OPERATORS.into_iter().find_map(split) {
            Some((operator, value)) if !value.starts_with(OPERATOR_CHARACTERS) => {
                let unquote = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
                Requirement::new(field, operator, unquote('"').or(unquote('\'')).unwrap_or(value))
            }
            _ => Err("the operators are = != < <= > >= and ~".into()),
        }
    }
}

impl Requirement {
    fn new(field: Field, operator: Operator, value: &str) -> Result<Requirement, String> {
        let (name, sort, symbol) = (field.name, field.sort(), operator.spellings().0);
        let is_numeric = matches!(sort, Sort::Number(_) | Sort::Hex | Sort::Bytes);
        let wanted = match sort {
            // An unset shell variable must not make a requirement that everything meets.
            _ if value.trim().is_empty() => Err(format!("no value after {symbol}")),
            _ if operator.is_order() && !is_numeric && !matches!(sort, Sort::Version) => {
                Err(format!("{name} has no order, so {symbol} does not apply"))
            }
            _ if operator == Operator::Contains && (is_numeric || matches!(sort, Sort::Flag)) => {
                Err(format!("{name} is a {}, so ~ does not apply", sort.name()))
            }
            Sort::Flag => parse_flag(value),
            Sort::Number(unit) => parse_number(value, unit),
            Sort::Hex => parse_number(value, ""),
            Sort::Bytes => parse_bytes(value),
            Sort::Version if operator.is_order() && !is_dotted(value) => {
                Err(format!("'{value}' is not a version such as 1.2"))
            }
            Sort::Names(names) if operator != Operator::Contains => {
                let symbol = parse_name(value, names)?;
                Ok(Datum::Text(if name == "type" { type_word(symbol) } else { symbol.into() }))
            }
            _ => Ok(Datum::Text(value.into())),
        }?;
        Ok(Requirement { field, operator, wanted })
    }

    pub fn operator(&self) -> &'static str {
        self.operator.spellings().0
    }

    /// The optional precision that this asks for, however it is spelled.
    pub fn precision(&self) -> Option<Precision> {
        let is_denial = self.operator == Operator::NotEqual;
        let text = match (&self.wanted, self.field.params()) {
            (Datum::Flag(wanted), _) if *wanted != is_denial => self.field.name.into(),
            (_, [param]) if *param == catalog::CL_DEVICE_DOUBLE_FP_CONFIG => "fp64".into(),
            (_, [param]) if *param == catalog::CL_DEVICE_HALF_FP_CONFIG => "fp16".into(),
            (Datum::Text(item), _) if matches!(self.field.sort(), Sort::List) && !is_denial => {
                item.to_lowercase()
            }
            _ => return None,
        };
        let endings = [("fp64", Precision::Double), ("fp16", Precision::Half)];
        endings.into_iter().find(|(ending, _)| text.ends_with(ending)).map(|(_, found)| found)
    }

    /// Says what was found against what was wanted, unless the device meets this.
    pub fn shortfall(&self, id: DeviceId, device: Subject) -> Option<String> {
        let (name, sort, (operator, opposite)) =
            (self.field.name, self.field.sort(), self.operator.spellings());
        let (found, wanted) = (self.field.read(id, device), self.wanted.readable(sort));
        let Some((found, order)) =
            found.and_then(|found| Some((found.clone(), self.order(&found)?)))
        else {
            let why = self.field.failure(device).map_or("unknown".into(), ToString::to_string);
            return Some(format!("{name} {why}, wanted {operator} {wanted}"));
        };
        if self.operator.accepts(order) {
            return None;
        }
        let shown = found.readable(sort);
        Some(match sort {
            Sort::Flag if found == Datum::Flag(false) && name == "available" => {
                "unavailable".into()
            }
            Sort::Flag if found == Datum::Flag(false) => format!("no {name}"),
            Sort::Flag => format!("has {name}"),
            Sort::List if self.operator == Operator::NotEqual => format!("has {wanted}"),
            Sort::List if name == "extensions" => format!("no {wanted}"),
            Sort::List => format!("no {wanted} in {name}"),
            // Rounding must not hide the difference.
            Sort::Bytes if shown == wanted && order.is_ne() => {
                format!("{name} {} {opposite} {} bytes", found.bare(), self.wanted.bare())
            }
            Sort::Text => format!("{name} '{shown}' {opposite} '{wanted}'"),
            _ => format!("{name} {shown} {opposite} {wanted}"),
        })
    }

    /// How the value stands to the wanted one. Where there is no order, a match is `Equal`.
    fn order(&self, found: &Datum) -> Option<Ordering> {
        let fold = |datum: &Datum| datum.bare().trim().to_lowercase();
        let (wanted, sort) = (fold(&self.wanted), self.field.sort());
        let is_wanted = |item: String| match sort {
            Sort::Names(_) => item.split(' ').any(|name| name == wanted),
            // A versioned item is known by its name too.
            Sort::List => {
                wanted == item || item.rsplit_once(':').is_some_and(|(name, _)| name == wanted)
            }
            _ => wanted == item,
        };
        let matches = match (found, &self.wanted) {
            (Datum::Number(found), Datum::Number(wanted)) => return Some(found.cmp(wanted)),
            _ if self.operator == Operator::Contains => fold(found).contains(&wanted),
            _ if matches!(sort, Sort::Version) && is_dotted(&wanted) => {
                return Some(components(&found.bare())?.cmp(&components(&wanted)?));
            }
            _ => found.items().iter().map(fold).any(is_wanted),
        };
        Some(if matches { Ordering::Equal } else { Ordering::Less })
    }
}
