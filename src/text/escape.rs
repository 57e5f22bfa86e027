//! Making any text safe to show.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io;

use itertools::Itertools;
use serde::Serialize;

/// Whether a character could drive a terminal, break a line or reorder what is on it,
/// or is one that XML forbids.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out the characters that [`is_unsafe`] names.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unsafe) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if !is_unsafe(c) {
            shown.push(c);
        } else if matches!(c, '\t' | '\n' | '\r') {
            shown.extend(c.escape_default());
        } else if c.is_ascii() {
            _ = write!(shown, "\\x{:02x}", u32::from(c));
        } else {
            shown.extend(c.escape_unicode());
        }
    }
    shown.into()
}

/// A text as it is after being shown and pasted: controls spelled out, and single spaces.
pub fn as_pasted(text: &str) -> String {
    printable(text).replace("\\t", " ").split_whitespace().join(" ")
}

/// Decodes UTF-8, keeping each invalid byte as `\xNN` where a lossy decoding would drop it.
pub fn decode_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Writes indented JSON, escaping more than JSON requires so that it is safe on a terminal too.
pub fn write_json(out: &mut impl io::Write, value: &impl Serialize) -> io::Result<()> {
    for c in serde_json::to_string_pretty(value)?.chars() {
        if c != '\n' && is_unsafe(c) {
            write!(out, "\\u{:04x}", u32::from(c))?;
        } else {
            write!(out, "{c}")?;
        }
    }
    writeln!(out)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn controls_are_spelled_out_and_the_rest_is_kept() {
        assert_eq!(
            printable("a\tb\n\x1b[0m\x7f\u{9b}\u{202e} é显\\"),
            r"a\tb\n\x1b[0m\x7f\u{9b}\u{202e} é显\"
        );
        assert_eq!(decode_utf8(b"caf\xc3\xa9 \xe9\xae"), r"café \xe9\xae");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_bytes_reach_the_terminal_as_controls(bytes: Vec<u8>) {
            prop_assert!(!printable(&decode_utf8(&bytes)).chars().any(is_unsafe));
        }
    }
}
