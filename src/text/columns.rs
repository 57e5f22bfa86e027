//! Fitting text into columns, without ever breaking a word.

use unicode_width::UnicodeWidthStr;

/// The indentation of a value that goes below its label.
const BELOW: usize = 4;

pub fn longest_word(text: &str) -> usize {
    text.split(' ').map(str::width).max().unwrap_or(0)
}

/// A word that is too long gets a line of its own.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0);
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        used += 1 + word.width();
        match lines.last_mut() {
            Some(line) if used <= width => line.extend([" ", word]),
            _ => {
                lines.push(word.into());
                used = word.width();
            }
        }
    }
    lines
}

/// The text, and spaces up to the column. At least two follow it.
pub fn up_to(text: &str, column: usize) -> String {
    format!("{text}{}", " ".repeat(column.saturating_sub(text.width()).max(2)))
}

/// The lines of a label with its value from `column` on, or below it where the value has no room.
pub fn labelled(label: &str, value: &str, column: usize, width: usize) -> Vec<String> {
    let start = column.max(label.width() + 2);
    let is_beside = start + value.width() <= width
        || (start == column && column + longest_word(value) <= width && 2 * column <= width);
    let indent = if is_beside { start } else { BELOW };
    let mut lines = wrapped(value, width.saturating_sub(indent)).into_iter();
    let mut all = vec![label.to_owned()];
    if is_beside && let Some(first) = lines.next() {
        all[0] = up_to(label, start) + &first;
    }
    all.extend(lines.map(|line| up_to("", indent) + &line));
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_stay_whole_and_lines_fit(
            label in "[a-z]{1,30}",
            value in "([a-z显]{1,12} {1,2}){0,20}",
            column in 2..40usize,
            width in 30..100usize,
        ) {
            let lines = labelled(&label, &value, column, width);
            prop_assert!(lines.iter().all(|line| line.width() <= width));
            let words = lines.iter().flat_map(|line| line.split_whitespace());
            prop_assert!(words.eq([&*label].into_iter().chain(value.split_whitespace())));
        }
    }
}
