//! How the values of two matched platforms or devices differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::machine::{Component, KnownValue, Property};
use crate::catalog::{Kind, Param, unversioned};
use crate::fields::Datum;

/// In the order that they are shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Lost,
    Changed,
    Gained,
}

/// One parameter's difference. Of a list, it has only the items that differ.
pub struct Detail {
    pub change: Change,
    pub param: &'static Param,
    pub old: Option<Datum>,
    pub new: Option<Datum>,
}

#[derive(Default)]
pub struct Counts {
    /// Values that both machines give.
    pub compared: usize,
    /// Values that are volatile, or that only one machine gives.
    pub skipped: usize,
}

pub fn compare(old: &Component, new: &Component, counts: &mut Counts) -> Vec<Detail> {
    let mut details = Vec::new();
    for ((param, old), (_, new)) in old.properties.iter().zip(&new.properties) {
        match (old, new) {
            // If it applies on one side only, a version or an extension differs, and is shown.
            (Property::NotApplicable, _)
            | (_, Property::NotApplicable)
            | (Property::Unknown, Property::Unknown) => {}
            (Property::Known(old), Property::Known(new)) => {
                counts.compared += 1;
                if old != new {
                    details.extend(differences(param, [old, new], &details));
                }
            }
            (Property::Failed(old), Property::Failed(new)) if old == new => counts.compared += 1,
            (Property::Unknown, _) | (_, Property::Unknown) => counts.skipped += 1,
            (Property::Failed(_), _) | (_, Property::Failed(_)) => {
                let [old, new] = [old, new].map(|property| Some(outcome(property)));
                details.push(Detail { change: Change::Changed, param, old, new });
            }
            _ => counts.skipped += 1,
        }
    }
    details
}

fn outcome(property: &Property) -> Datum {
    match property {
        Property::Known(known_value) => known_value.datum.clone(),
        Property::Failed(name) => Datum::Text(format!("<{name}>")),
        _ => Datum::Text("(volatile)".into()),
    }
}

fn differences(param: &'static Param, values: [&KnownValue; 2], earlier: &[Detail]) -> Vec<Detail> {
    let [old, new] = values;
    let change = match (&old.datum, &new.datum) {
        (Datum::List(_), Datum::List(_)) => return of_lists(param, values, earlier),
        (Datum::Flag(true), _) => Change::Lost,
        (Datum::Flag(false), _) => Change::Gained,
        _ => Change::Changed,
    };
    vec![Detail { change, param, old: Some(old.datum.clone()), new: Some(new.datum.clone()) }]
}

fn of_lists(
    param: &'static Param,
    [old, new]: [&KnownValue; 2],
    earlier: &[Detail],
) -> Vec<Detail> {
    let (mut lost, mut gained) = (only_in(old, new), only_in(new, old));
    let (mut before, mut after) = (Vec::new(), Vec::new());
    if let Kind::NameVersions = param.kind {
        // A new version of a name is a change, not a loss. A name that the unversioned list has
        // already shown is not repeated.
        let plain = earlier.iter().filter(|detail| Some(detail.param) == unversioned(param));
        let shown =
            plain.flat_map(|detail| detail.old.iter().chain(&detail.new)).flat_map(Datum::items);
        let shown: BTreeSet<&str> = shown.map(name).collect();
        let [old_counts, new_counts] = [old, new].map(name_counts);
        let is_moved = |item: &Datum| {
            old_counts.get(name(item)) == Some(&1) && new_counts.get(name(item)) == Some(&1)
        };
        for (items, moved) in [(&mut lost, &mut before), (&mut gained, &mut after)] {
            items.retain(|item| !shown.contains(name(item)));
            moved.extend(items.extract_if(.., |item| is_moved(item)));
        }
    }
    let list = |items: Vec<Datum>| (!items.is_empty()).then_some(Datum::List(items));
    let all = [
        (Change::Lost, list(lost), None),
        (Change::Changed, list(before), list(after)),
        (Change::Gained, None, list(gained)),
    ];
    let found = all.into_iter().filter(|(_, old, new)| old.is_some() || new.is_some());
    found.map(|(change, old, new)| Detail { change, param, old, new }).collect()
}

/// The items of one list that the other is known to lack.
fn only_in(list: &KnownValue, other: &KnownValue) -> Vec<Datum> {
    let others = other.datum.items();
    let is_absent = |item: &&Datum| match (others.binary_search(item), &other.lacks) {
        (Ok(_), _) => false,
        (_, Some(lacks)) => lacks.contains(item),
        // A list that was cut off can end with the start of an item.
        (Err(next), None) => {
            list.lacks.is_none()
                || !others.get(next).is_some_and(|next| next.bare().starts_with(&item.bare()))
        }
    };
    list.datum.items().iter().filter(is_absent).cloned().collect()
}

/// An item without its version.
fn name(item: &Datum) -> &str {
    let Datum::Text(text) = item else { return "" };
    text.rsplit_once(':').map_or(text, |(name, _)| name)
}

fn name_counts(list: &KnownValue) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    list.datum.items().iter().for_each(|item| *counts.entry(name(item)).or_default() += 1);
    counts
}
