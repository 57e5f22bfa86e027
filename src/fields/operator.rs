//! The operators of a requirement.

use std::cmp::Ordering;

use super::datum::FieldType;

/// Longer ones first, so that each is read whole.
pub const OPERATORS: [(&str, Operator); 9] = [
    ("!~", Operator::Lacks),
    ("!=", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("<", Operator::Below),
    (">", Operator::Above),
    ("~", Operator::Contains),
];
pub const OPERATOR_CHARACTERS: [char; 5] = ['=', '!', '<', '>', '~'];

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Below,
    AtMost,
    Above,
    AtLeast,
    Contains,
    Lacks,
}

impl Operator {
    pub fn accepts(self, found: Ordering) -> bool {
        match self {
            Operator::Equal | Operator::Contains => found.is_eq(),
            Operator::NotEqual | Operator::Lacks => found.is_ne(),
            Operator::Below => found.is_lt(),
            Operator::AtMost => found.is_le(),
            Operator::Above => found.is_gt(),
            Operator::AtLeast => found.is_ge(),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Equal => "=",
            Operator::NotEqual => "!=",
            Operator::Below => "<",
            Operator::AtMost => "<=",
            Operator::Above => ">",
            Operator::AtLeast => ">=",
            Operator::Contains => "~",
            Operator::Lacks => "!~",
        }
    }

    /// What a message says of a value that does not meet it.
    pub fn opposite(self) -> &'static str {
        match self {
            Operator::Equal => "!=",
            Operator::NotEqual => "=",
            Operator::Below => ">=",
            Operator::AtMost => ">",
            Operator::Above => "<=",
            Operator::AtLeast => "<",
            Operator::Contains => "lacks",
            Operator::Lacks => "contains",
        }
    }

    pub fn applies_to(self, field_type: FieldType) -> bool {
        if self.is_order() {
            field_type.is_number() || field_type.is_version()
        } else if self.is_about_part() {
            !field_type.is_number() && !matches!(field_type, FieldType::Flag)
        } else {
            true
        }
    }

    pub fn is_order(self) -> bool {
        matches!(self, Operator::Below | Operator::AtMost | Operator::Above | Operator::AtLeast)
    }

    pub fn is_about_part(self) -> bool {
        matches!(self, Operator::Contains | Operator::Lacks)
    }

    pub fn is_denial(self) -> bool {
        matches!(self, Operator::NotEqual | Operator::Lacks)
    }
}
