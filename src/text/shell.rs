//! Quoting a word for a command that the user is to paste.

use std::ffi::OsStr;

use itertools::Itertools;

use super::escape::is_unsafe;

/// One word for this system's shell, which stays the same word when it is shown and pasted.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    if cfg!(windows) {
        quoted_for_cmd(&word.as_ref().to_string_lossy())
    } else {
        quoted_for_bash(word.as_ref().as_encoded_bytes())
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
    let mut parts = word.split('%').map(|part| part.split('"').map(in_quotes).join(r#"\^""#));
    parts.join("^%")
}

/// Backslashes at the end are doubled, or they would escape the closing quote.
fn in_quotes(text: &str) -> String {
    let backslashes = &text[text.trim_end_matches('\\').len()..];
    format!(r#""{text}{backslashes}""#)
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[cfg(target_os = "linux")]
    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_shell_reads_a_quoted_word_back(word in "[a-z '\"$`\\\\!*\n\x1bé]{0,8}") {
            let script = format!("printf %s {}", quoted(&word));
            let shown = crate::text::printable(&script);
            let printed = std::process::Command::new("bash").args(["-c", &shown]).output()?;
            proptest::prop_assert_eq!(printed.stdout, word.as_bytes());
        }
    }
}
