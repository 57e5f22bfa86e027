//! Versions: finding the number among a vendor's words, and comparing it with a wanted one.

use std::cmp::Ordering;

use itertools::join;

use super::datum::Datum;

/// A dotted number, perhaps after a word such as `OpenCL`.
pub fn parse(text: &str) -> Result<Datum, String> {
    let lower = text.trim().to_ascii_lowercase();
    for word in ["", "v", "opencl", "opencl c"] {
        if let Some(rest) = lower.strip_prefix(word)
            && is_dotted(rest.trim())
        {
            return Ok(Datum::Text(rest.trim().into()));
        }
    }
    match start_of_pattern(text) {
        Some(start) => Err(format!(
            "'{text}' is not one version; write {start} for all that start so, >={start} for a \
             bound, or a|b for either"
        )),
        None => {
            Err(format!("'{text}' is not a version such as 1.2; >= gives a range, and ~ a part"))
        }
    }
}

/// The same, or else the whole of a value that has a vendor's words too.
pub fn parse_or_keep_words(text: &str) -> Result<Datum, String> {
    match parse(text) {
        Err(_) if start_of_pattern(text).is_none() => Ok(Datum::Text(text.into())),
        version => version,
    }
}

/// The first version in what is meant for several, such as 550.*, 550.x, 550+, R550 or 535-550.
fn start_of_pattern(text: &str) -> Option<String> {
    let lower = text.trim().to_ascii_lowercase();
    let rest = lower.strip_prefix('r').unwrap_or(&lower).replace(".x", "");
    let has_no_words = rest.chars().all(|c| c.is_ascii_digit() || " .,;|+^".contains(c));
    let is_range = rest.split('-').all(|part| part.parse::<u32>().is_ok());
    if !has_no_words && !is_range && !text.contains(['*', '?']) {
        return None;
    }
    Some(join(components(text)?, "."))
}

pub fn is_dotted(text: &str) -> bool {
    text.split('.').all(|part| part.parse::<u64>().is_ok() && !part.starts_with('+'))
}

/// The parts of the first dotted number in the text.
pub fn components(text: &str) -> Option<Vec<u64>> {
    let from_digit = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let dotted = from_digit.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let parts = dotted.split('.').take_while(|part| !part.is_empty());
    parts.map(|part| part.parse().ok()).collect()
}

/// A driver's own version. Qualcomm and Vivante put that of OpenCL first, and then other numbers
/// that have no dots, such as a commit's.
pub fn of_driver(text: &str) -> Option<Vec<u64>> {
    let Some(rest) = text.trim_start().strip_prefix("OpenCL ") else { return components(text) };
    for word in rest.split_whitespace().skip(1) {
        let number = word.trim_start_matches(['v', 'V']);
        if number.starts_with(|c: char| c.is_ascii_digit()) && number.contains('.') {
            return components(number);
        }
    }
    None
}

/// Compares as many parts as are wanted, so that 550.54.15 equals 550, and 3 equals 3.0.
pub fn compare(mut found: Vec<u64>, wanted: &[u64]) -> Ordering {
    found.resize(wanted.len(), 0);
    found.as_slice().cmp(wanted)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_version_is_found_among_a_vendors_words() {
        assert_eq!(components("OpenCL C 1.2 PoCL"), Some(vec![1, 2]));
        for (driver, version) in [
            ("3600.0 (HSA1.1,LC)", Some(vec![3600, 0])),
            ("3.1+debian", Some(vec![3, 1])),
            ("unknown", None),
            ("OpenCL 3.0 QUALCOMM build: 0800.56.1 Compiler E031.47.18.42", Some(vec![800, 56, 1])),
            ("OpenCL 2.0 QUALCOMM build: commit #3dad7f8 Date: 10/01/21 Compiler E031.37", None),
            ("OpenCL 1.2 V6.4.3.p4.398061", Some(vec![6, 4, 3])),
        ] {
            assert_eq!(of_driver(driver), version, "{driver}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn versions_order_as_their_written_parts_do(
            found in [0..3u64, 0..3, 0..40],
            wanted in prop::collection::vec(0..3u64, 1..4),
        ) {
            let read = components(&format!("v{} beta", join(found, "."))).unwrap();
            prop_assert_eq!(compare(read, &wanted), found[..wanted.len()].cmp(&wanted));
        }
    }
}
