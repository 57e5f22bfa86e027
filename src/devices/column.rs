//! A field, with the name that it has in the output.

use std::str::FromStr;

use crate::fields::Field;

#[derive(Clone)]
pub struct Column {
    pub field: Field,
    /// Its header, or its key in JSON.
    pub name: String,
}

impl Column {
    /// A short name that the program itself spells.
    pub fn named(name: &'static str) -> Column {
        Field::named(name).into()
    }
}

impl From<Field> for Column {
    fn from(field: Field) -> Column {
        Column { field, name: field.name.into() }
    }
}

impl FromStr for Column {
    type Err = String;

    /// Whoever types `compute_units`, or a symbol without its prefix, looks for that very key.
    fn from_str(text: &str) -> Result<Column, String> {
        let field: Field = text.parse()?;
        let typed = text.trim();
        let is_its_name = typed.eq_ignore_ascii_case(field.name)
            || typed.replace('-', "_").eq_ignore_ascii_case(field.name);
        Ok(if is_its_name { field.into() } else { Column { field, name: typed.into() } })
    }
}
