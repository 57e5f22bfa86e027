//! How the values of two matched platforms or devices differ.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::machine::{Component, KnownValue, Property};
use crate::catalog::{Kind, Param, unversioned};
use crate::fields::Datum;

/// In the order that they are shown.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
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
        lost.retain(|item| !shown.contains(name(item)));
        gained.retain(|item| !shown.contains(name(item)));
        before.extend(lost.extract_if(.., |item| is_moved(item)));
        after.extend(gained.extract_if(.., |item| is_moved(item)));
    }
    let list = |items: Vec<Datum>| if items.is_empty() { None } else { Some(Datum::List(items)) };
    let mut details = vec![
        Detail { change: Change::Lost, param, old: list(lost), new: None },
        Detail { change: Change::Changed, param, old: list(before), new: list(after) },
        Detail { change: Change::Gained, param, old: None, new: list(gained) },
    ];
    details.retain(|detail| detail.old.is_some() || detail.new.is_some());
    details
}

/// The items of one list that the other is known to lack.
fn only_in(list: &KnownValue, other: &KnownValue) -> Vec<Datum> {
    let others = other.datum.items();
    let mut only = Vec::new();
    for item in list.datum.items() {
        let Err(next) = others.binary_search(item) else { continue };
        let is_absent = match &other.lacks {
            Some(lacks) => lacks.contains(item),
            // A list that was cut off can end with the start of an item.
            None if list.lacks.is_some() => {
                !others.get(next).is_some_and(|next| next.bare().starts_with(&item.bare()))
            }
            None => true,
        };
        if is_absent {
            only.push(item.clone());
        }
    }
    only
}

/// An item without its version.
fn name(item: &Datum) -> &str {
    let Datum::Text(text) = item else { return "" };
    text.rsplit_once(':').map_or(text, |(name, _)| name)
}

fn name_counts(list: &KnownValue) -> HashMap<&str, usize> {
    list.datum.items().iter().counts_by(name)
}
