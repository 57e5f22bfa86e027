//! JSON as C clinfo writes it and people paste it: keys repeat, and the end may be lost.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

#[derive(Default)]
pub enum Json {
    /// Null, a fraction, or a value whose text broke off.
    #[default]
    Nothing,
    Integer(i128),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// As much as could be read, and whether that is all. Booleans become 0 and 1.
    pub fn parse(text: &str) -> (Json, bool) {
        if let (json, true) = Json::parse_strictly(text) {
            return (json, true);
        }
        Json::parse_strictly(&mended(text))
    }

    fn parse_strictly(text: &str) -> (Json, bool) {
        let mut json = Json::Nothing;
        let outcome = (&mut json).deserialize(&mut serde_json::Deserializer::from_str(text));
        (json, outcome.is_ok())
    }

    pub fn members(&self) -> &[(String, Json)] {
        if let Json::Object(members) = self { members } else { &[] }
    }

    pub fn items(&self) -> &[Json] {
        if let Json::Array(items) = self { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.members().iter().find(|(name, _)| name.trim() == key).map(|(_, value)| value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Json::Text(text) = self { Some(text) } else { None }
    }

    /// The number itself, or the `raw` one of a bit field or version.
    pub fn number(&self) -> Option<u64> {
        match self {
            Json::Integer(number) => (*number).try_into().ok(),
            _ => self.get("raw")?.number(),
        }
    }

    pub fn to_value(&self) -> serde_json::Value {
        match self {
            Json::Nothing | Json::Integer(_) => self.number().into(),
            Json::Text(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Json::to_value).collect(),
            Json::Object(members) => members.iter().map(|(key, v)| (key, v.to_value())).collect(),
        }
    }
}

/// Makes JSON of what C clinfo prints: bare control characters, bare handles and `[,`.
fn mended(text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    let (mut in_string, mut is_escaped, mut last) = (false, false, ' ');
    // C clinfo prints one line. After a break outside a string, one inside is a mail program's too.
    let mut is_wrapped = false;
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        match c {
            // A byte that was not UTF-8.
            'x' if is_escaped => json += "\\x",
            'x' if !in_string => while characters.next_if(char::is_ascii_hexdigit).is_some() {},
            '\n' if in_string && is_wrapped => json.push(' '),
            ..' ' if in_string => json += &format!("\\u{:04x}", u32::from(c)),
            ',' if !in_string && last == '[' => {}
            _ => json.push(c),
        }
        is_wrapped |= c == '\n' && !in_string;
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        if !c.is_whitespace() {
            last = c;
        }
    }
    // A number that the text ends in may have lost digits.
    json.truncate(json.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    json
}

/// Fills the value in place, so that an error leaves what came before it.
impl<'de> DeserializeSeed<'de> for &mut Json {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Json {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.visit_u64(flag.into())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        *self = Json::Integer(number.into());
        Ok(())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        *self = Json::Integer(number.into());
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        *self = Json::Text(text.into());
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        let mut items = Vec::new();
        let outcome = loop {
            let mut item = Json::Nothing;
            match array.next_element_seed(&mut item) {
                Ok(Some(())) => items.push(item),
                Ok(None) => break Ok(()),
                Err(error) => {
                    items.extend([item, Json::Nothing]);
                    break Err(error);
                }
            }
        };
        *self = Json::Array(items);
        outcome
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut members = Vec::new();
        let outcome = read_members(&mut object, &mut members);
        // A cut-off object gets a last member without a value, which marks it as incomplete.
        if outcome.is_err() {
            members.push((String::new(), Json::Nothing));
        }
        *self = Json::Object(members);
        outcome
    }
}

fn read_members<'de, A: MapAccess<'de>>(
    object: &mut A,
    members: &mut Vec<(String, Json)>,
) -> Result<(), A::Error> {
    while let Some(key) = object.next_key()? {
        let mut value = Json::Nothing;
        let outcome = object.next_value_seed(&mut value);
        members.push((key, value));
        outcome?;
    }
    Ok(())
}
