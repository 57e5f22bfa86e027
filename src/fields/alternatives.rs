//! Dividing a requirement's value at `|`, and refusing what would be taken more literally than meant.
//!
//! A list or a pattern that is read as plain text matches nothing, so every device would meet `!~`
//! with it. Quotes say that the text is meant as it stands.

use super::operator::OPERATOR_CHARACTERS;

const QUOTES: [char; 2] = ['"', '\''];
/// What follows the comma in a vendor's name.
const COMPANY_FORMS: [&str; 7] = ["co", "corp", "gmbh", "inc", "llc", "ltd", "s.a"];

pub struct Alternative<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

pub fn split(value: &str) -> Result<Vec<Alternative<'_>>, String> {
    let mut alternatives = Vec::new();
    let mut rest = value.trim();
    loop {
        let (alternative, after) = first(rest)?;
        alternatives.push(alternative);
        match after.strip_prefix('|') {
            Some(next) => rest = next.trim_start(),
            None if after.is_empty() => return Ok(alternatives),
            None => return Err("put | between quoted values, and nothing else after one".into()),
        }
    }
}

/// The first alternative, and the text after it.
fn first(text: &str) -> Result<(Alternative<'_>, &str), String> {
    if let Some(quote) = text.chars().next().filter(|c| QUOTES.contains(c)) {
        let (inner, after) = text[1..].split_once(quote).ok_or("a quote is not closed")?;
        return Ok((Alternative { text: inner, is_quoted: true }, after.trim_start()));
    }
    let (own, after) = text.split_at(text.find('|').unwrap_or(text.len()));
    if own.contains(OPERATOR_CHARACTERS) || own.contains("&&") {
        return Err("give each requirement on its own, or put the value in inner quotes".into());
    }
    Ok((Alternative { text: own.trim_end(), is_quoted: false }, after))
}

impl Alternative<'_> {
    pub fn refuse_pattern(&self) -> Result<(), String> {
        if self.is_quoted || !is_pattern(self.text) {
            return Ok(());
        }
        Err(format!(
            "{0} looks like a pattern: ~ means contains and a|b means either; for this very text, \
             write \"{0}\" with the quotes",
            self.text
        ))
    }

    pub fn refuse_list(&self) -> Result<(), String> {
        let items = items(self.text);
        if self.is_quoted || items.len() < 2 {
            return Ok(());
        }
        let either: Vec<&str> = items.into_iter().filter(|item| !item.is_empty()).collect();
        Err(format!(
            "{0} looks like a list: write {1} for either, or \"{0}\" with the quotes for this very text",
            self.text,
            either.join("|")
        ))
    }
}

/// Whether it is like a regular expression or a shell's pattern. Real names have `+`, `(R)` and
/// `[0x56a0]` in them.
fn is_pattern(text: &str) -> bool {
    let is_enclosed = |mark| text.len() > 1 && text.starts_with(mark) && text.ends_with(mark);
    text.contains(['*', '?', '^', '$', '\\', '{'])
        || text.contains(".+")
        || is_enclosed('/')
        || is_enclosed('%')
        || has_character_class(text)
        || text.contains(" # ")
        // What is left of `(a|b)`.
        || text.find(')').is_some_and(|close| !text[..close].contains('('))
}

/// Brackets that touch a word, as in `[Ll]lvm`, or hold a range, as in `[0-9]`.
fn has_character_class(text: &str) -> bool {
    let Some((before, rest)) = text.split_once('[') else { return false };
    let Some((inside, after)) = rest.split_once(']') else { return false };
    let is_range = inside.split('-').count() > 1 && inside.split('-').all(|part| part.len() <= 2);
    is_range || before.ends_with(char::is_alphanumeric) || after.starts_with(|c: char| c != ' ')
}

/// The items that commas and the like divide it into, outside the brackets that a name has in it.
fn items(text: &str) -> Vec<&str> {
    let text = text
        .strip_prefix(['(', '['])
        .and_then(|rest| rest.strip_suffix([')', ']']))
        .unwrap_or(text);
    let mut items = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        let separator_length = match c {
            '(' | '[' => {
                depth += 1;
                continue;
            }
            ')' | ']' => {
                depth = depth.saturating_sub(1);
                continue;
            }
            ',' | ';' | '&' if !starts_with_company_form(rest) => 1,
            ' ' if rest.get(..3).is_some_and(|word| word.eq_ignore_ascii_case("or ")) => 3,
            ' ' if rest.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("and ")) => 4,
            _ => continue,
        };
        if depth == 0 {
            items.push(text[start..at].trim());
            start = at + separator_length;
        }
    }
    items.push(text[start..].trim());
    items
}

fn starts_with_company_form(text: &str) -> bool {
    let word = text.trim_start().split([' ', ',']).next().unwrap_or_default();
    COMPANY_FORMS.iter().any(|form| form.eq_ignore_ascii_case(word.trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn texts(value: &str) -> Result<Vec<&str>, String> {
        let mut texts = Vec::new();
        for alternative in split(value)? {
            alternative.refuse_pattern()?;
            alternative.refuse_list()?;
            texts.push(alternative.text);
        }
        Ok(texts)
    }

    #[test]
    fn real_names_are_plain_text() {
        for name in [
            "Advanced Micro Devices, Inc.",
            "Samsung Electronics Co., Ltd.",
            "llvmpipe (LLVM 15.0.6, 256 bits)",
            "Intel(R) Graphics [0x56a0]",
            "gfx90a:sramecc+:xnack-",
            "3600.0 (HSA1.1,LC)",
            "RGBA/FLOAT",
            "Orin",
        ] {
            assert_eq!(texts(name), Ok(vec![name]));
        }
    }

    #[test]
    fn lists_and_patterns_are_refused() {
        for list in ["a,b", "a, b", "a;b", "a or b", "a OR b", "a and b", "a&b", "[a,b]", "(a, b)"]
        {
            assert!(texts(list).unwrap_err().contains("write a|b for either"), "{list}");
        }
        let patterns = "^a a$ a.+ a* a? (a|b) (a|b)c [Ll]lvm A[0-9] [0-9] a\\|b {a,b} /a/ %a% $GPU";
        for pattern in patterns.split(' ') {
            assert!(texts(pattern).unwrap_err().contains("looks like a pattern"), "{pattern}");
        }
        for quoted in ["'a','b'", "'a' 'b'", "'a"] {
            assert!(texts(quoted).is_err(), "{quoted}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_alternatives_are_taken_as_they_are(
            values in prop::collection::vec("[^']{0,9}", 1..4),
            bar in " ?[|] ?",
        ) {
            let quoted: Vec<String> = values.iter().map(|value| format!("'{value}'")).collect();
            let value = quoted.join(&bar);
            prop_assert_eq!(texts(&value).unwrap(), values);
        }

        #[test]
        fn any_value_is_divided_or_refused(value in "([|,;'()\\[\\] ]|or|.){0,12}") {
            if let Ok(texts) = texts(&value) {
                prop_assert!(texts.iter().all(|text| value.contains(text)));
            }
        }
    }
}
