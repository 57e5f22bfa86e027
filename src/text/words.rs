//! Small helpers for composing messages and cells.

use std::fmt::Display;

/// Four significant digits, in the largest unit that leaves more than one.
pub fn binary_size(bytes: f64) -> String {
    const UNITS: [&str; 8] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB"];
    let (mut size, mut unit) = (bytes, 0);
    while size > 1024.0 && unit + 1 < UNITS.len() {
        (size, unit) = (size / 1024.0, unit + 1);
    }
    four_digits(size) + UNITS[unit]
}

/// Four significant digits, but no more than three decimals, and no zeros at their end.
pub fn four_digits(number: f64) -> String {
    let decimals = [1000.0, 100.0, 10.0].into_iter().filter(|&bound| number < bound).count();
    let digits = format!("{number:.decimals$}");
    if decimals == 0 {
        return digits;
    }
    digits.trim_end_matches('0').trim_end_matches('.').into()
}

/// A description as a sentence, such as `Global memory, in bytes.`
pub fn with_unit(description: &str, unit: Option<&str>) -> String {
    match unit {
        Some(unit) => format!("{description}, in {unit}."),
        None => format!("{description}."),
    }
}

/// A device or platform, by its number and name.
pub fn titled(id: impl Display, name: Option<&str>) -> String {
    format!("{id} {}", name.unwrap_or("(no name)"))
}

/// Such as `1 device` or `2 devices`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text that may be huge, for a message.
pub fn excerpt(text: &str) -> String {
    let mut start: String = text.trim().chars().take(200).collect();
    start.truncate(start.find('\n').unwrap_or(start.len()));
    let words = start.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &words[..end]),
        None => words,
    }
}

/// The choice that a mistyped word most resembles, if any is near.
pub fn nearest<'a>(word: &str, choices: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = choices.map(|choice| (strsim::jaro(&word, &choice.to_lowercase()), choice));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, choice)| choice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_round_as_c_does() {
        let sizes = [0.0, 1025.0, 1048576.0, 1023948.0, 4294967295.0, 33477574656.0];
        assert_eq!(
            sizes.map(binary_size),
            ["0B", "1.001KiB", "1024KiB", "999.9KiB", "4GiB", "31.18GiB"]
        );
    }
}
