//! What stderr says of a `--prop` that finds nothing.

use crate::catalog::Object;
use crate::fields::Field;
use crate::report::layout::{DEVICE, LOADER, PLATFORM, RawEntry, Row};
use crate::report::{Scope, View, has_part};
use crate::snapshot::Snapshot;
use crate::streams::note;

pub fn explain(view: &View, snapshot: &Snapshot) {
    if view.props.is_empty() {
        return;
    }
    let entries: Vec<RawEntry> =
        PLATFORM.iter().chain(DEVICE).chain(LOADER).flat_map(Row::entries).collect();
    // Without a device, or after a fault, the other hints tell why nothing is there.
    let was_asked = !view.list
        && snapshot.faults.is_empty()
        && snapshot.devices(&view.selection).next().is_some();
    for part in &view.props {
        let found: Vec<&RawEntry> = entries.iter().filter(|e| has_part(e.key, part)).collect();
        if found.is_empty() {
            note(format_args!("--prop {part} matches no property; {}", advice(part, &entries)));
        } else if !view.image_formats && found.iter().all(|e| e.param.object == Object::Context) {
            note(format_args!("--prop {part} matches no property; add --image-formats"));
        } else if was_asked && !view.prints(part, snapshot) {
            let advice = match view.scope {
                Scope::Applicable => "-a also shows what versions and extensions do not call for",
                Scope::Answered => "-A shows the drivers' refusals",
                Scope::Everything => "'clinfo devices all' shows what is known",
            };
            note(format_args!("--prop {part} has no value here; {advice}"));
        }
    }
}

/// For a part that is in no property's name.
fn advice(part: &str, entries: &[RawEntry]) -> String {
    if let Ok(field) = part.parse::<Field>() {
        return format!("it is a field, which 'clinfo devices {}' prints", field.name);
    }
    let search = "'clinfo fields WORD' searches what 'clinfo devices' can print";
    let near = resembling(part, entries.iter().map(|entry| entry.key));
    if near.is_empty() {
        return search.into();
    }
    format!("the nearest are {}; {search}", near.join(", "))
}

/// Up to three keys whose words are most like those of the part.
fn resembling<'a>(part: &str, keys: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut near: Vec<(f64, &str)> = keys.map(|key| (likeness(part, key), key)).collect();
    near.retain(|&(likeness, _)| likeness > 0.8);
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.len().cmp(&b.1.len())));
    near.into_iter().map(|(_, key)| key).take(3).collect()
}

/// From 0 to 1: how near each word of the part comes to some word of the key, on average.
fn likeness(part: &str, key: &str) -> f64 {
    let words: Vec<&str> = part.split('_').filter(|word| !word.is_empty()).collect();
    let mut sum = 0.0;
    for word in &words {
        sum += key.split('_').map(|own| strsim::jaro_winkler(word, own)).fold(0.0, f64::max);
    }
    sum / words.len() as f64
}
