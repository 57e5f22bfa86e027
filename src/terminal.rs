//! Text for the user: what drivers say made safe to show, and messages.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};

use serde::Serialize;

use crate::progress;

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
        match c {
            _ if !is_unsafe(c) => shown.push(c),
            '\t' | '\n' | '\r' => shown.extend(c.escape_default()),
            _ if c.is_ascii() => _ = write!(shown, "\\x{:02x}", u32::from(c)),
            _ => shown.extend(c.escape_unicode()),
        }
    }
    shown.into()
}

/// A text as it is after being shown and pasted: controls spelled out, and single spaces.
pub fn as_pasted(text: &str) -> String {
    Vec::from_iter(printable(text).replace("\\t", " ").split_whitespace()).join(" ")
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
    (serde_json::to_string_pretty(value)? + "\n").chars().try_for_each(|c| {
        match c != '\n' && is_unsafe(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => write!(out, "{c}"),
        }
    })
}

/// One word for this system's shell, which stays the same word when it is shown and pasted.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    match cfg!(windows) {
        true => quoted_for_cmd(&word.as_ref().to_string_lossy()),
        false => quoted_for_bash(word.as_ref().as_encoded_bytes()),
    }
}

fn quoted_for_bash(bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+:,".contains(byte);
    match str::from_utf8(bytes) {
        Ok(word) if !word.is_empty() && bytes.iter().all(is_plain) => word.into(),
        Ok(word) if !word.contains(is_unsafe) => format!("'{}'", word.replace('\'', r"'\''")),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}

/// `%` and `"` keep their meaning between quotes, so they go outside, behind a caret.
fn quoted_for_cmd(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || r"\._-+:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    // A backslash would escape the closing quote.
    let enclose = |part: &str| format!(r#""{part}{}""#, &part[part.trim_end_matches('\\').len()..]);
    let around_quotes = |part: &str| Vec::from_iter(part.split('"').map(enclose)).join(r#"\^""#);
    Vec::from_iter(word.split('%').map(around_quotes)).join("^%")
}

/// Writes one line to stderr. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(line: impl Display) {
    let line = format!("{}\n", printable(&line.to_string()));
    _ = progress::suspend(|| io::stderr().write_all(line.as_bytes()));
}

/// Writes one line to stderr in the program's name.
pub fn note(line: impl Display) {
    say(format_args!("clinfo: {line}"));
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

    #[test]
    fn cmd_gets_no_quote_or_percent_sign_between_quotes() {
        for (word, quoted) in [
            (r"C:\a.dll", r"C:\a.dll"),
            (r"C:\A & B\", r#""C:\A & B\\""#),
            (r#"a\%OS%"b"#, r#""a\\"^%"OS"^%""\^""b""#),
            ("", r#""""#),
        ] {
            assert_eq!(quoted_for_cmd(word), quoted);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[cfg(target_os = "linux")]
        #[test]
        fn a_shell_reads_a_quoted_word_back(word in "[a-z '\"$`\\\\!*\n\x1bé]{0,8}") {
            let script = printable(&format!("printf %s {}", quoted(&word))).into_owned();
            let printed = std::process::Command::new("bash").args(["-c", &script]).output()?;
            prop_assert_eq!(printed.stdout, word.as_bytes());
        }

        #[test]
        fn no_bytes_reach_the_terminal_as_controls(bytes: Vec<u8>) {
            prop_assert!(!printable(&decode_utf8(&bytes)).chars().any(is_unsafe));
        }
    }
}
