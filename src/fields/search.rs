//! Finding fields by words, however those are joined.

use super::about::{id, labels, needs, values};
use super::field::Field;

/// The fields that have each of the words in something that is said of them. A field of that
/// very name comes first, and then those that have the words in their names.
pub fn search(words: &[String]) -> Vec<Field> {
    let wanted: Vec<String> = words.iter().map(|word| stem(word)).collect();
    let mut found = Vec::new();
    for field in Field::all() {
        let texts = texts(field);
        if wanted.iter().all(|word| texts.iter().any(|text| has_word(text, word))) {
            found.push(field);
        }
    }
    let phrase = stem(&words.join(" "));
    found.sort_by_cached_key(|field| {
        let is_meant = stem(field.name) == phrase;
        (!is_meant, !wanted.iter().all(|word| has_word(field.name, word)))
    });
    // An extension that no table has is a field all the same.
    if let ([], [word]) = (&found[..], words) {
        found.extend(word.parse::<Field>());
    }
    found
}

fn texts(field: Field) -> Vec<String> {
    let mut texts = vec![field.name.to_owned(), field.description().to_owned()];
    texts.extend(id(field));
    texts.extend(needs(field));
    texts.extend(labels(field).into_iter().map(String::from));
    for value in values(field) {
        texts.extend([value.symbol, value.label].map(String::from));
    }
    texts
}

fn parts(text: &str) -> Vec<String> {
    let parts = text.split([' ', '_', '-']).filter(|part| !part.is_empty());
    parts.map(str::to_lowercase).collect()
}

/// Without separators or a plural's `s`, so that `sub-groups` and `subgroup` are one word.
fn stem(word: &str) -> String {
    let word = parts(word).concat();
    match word.strip_suffix('s') {
        Some(singular) if singular.len() > 3 => singular.into(),
        _ => word,
    }
}

/// A word may lie within one part. One that spans several must start where a part does, or `ecc`
/// would be found in `exec capabilities`.
fn has_word(text: &str, word: &str) -> bool {
    let parts = parts(text);
    (0..parts.len()).any(|i| parts[i].contains(word) || parts[i..].concat().starts_with(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_and_plurals_do_not_hide_a_word() {
        for word in ["subgroup", "Sub-Groups", "sub group", "num_sub", "roup"] {
            assert!(has_word("CL_DEVICE_MAX_NUM_SUB_GROUPS", &stem(word)), "{word}");
        }
        assert!(has_word("cl_khr_subgroups", &stem("sub-group")));
        assert!(!has_word("exec capabilities", &stem("ecc")));
    }
}
