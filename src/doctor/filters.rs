//! What variables such as `CUDA_VISIBLE_DEVICES` leave of a vendor's GPUs.
//!
//! Drivers apply them in turn, each within what the one before has left, and stop reading a list at
//! the first entry that names no GPU.

use super::host::{Change, Environment, Gpu};
use super::knowledge::variables::IGNORED_WHEN_EMPTY;

/// A GPU by its index, or `None` where it cannot be told which.
pub type Slot = Option<usize>;

pub struct Grant {
    /// The last variable that narrowed it.
    pub name: &'static str,
    /// The GPUs that whoever set the variables meant to leave.
    pub meant: Vec<Slot>,
    /// How many the driver does leave.
    pub left: usize,
    /// What makes those fewer.
    pub mistake: Option<Mistake>,
}

pub struct Mistake {
    pub name: &'static str,
    /// The first entry that names no GPU.
    pub entry: String,
    /// The variable within which it counts.
    pub within: Option<&'static str>,
    /// It keeps the entries that are good.
    pub fix: Change,
}

/// `None` if none of the variables is set. `slots` are what the first one counts.
pub fn grant(
    environment: &Environment,
    names: &[&'static str],
    gpus: &[&Gpu],
    slots: Vec<Slot>,
) -> Option<Grant> {
    let mut set: Vec<(&'static str, String)> =
        names.iter().filter_map(|&name| Some((name, environment.text(name)?))).collect();
    set.retain(|(name, list)| !list.is_empty() || !IGNORED_WHEN_EMPTY.contains(name));
    let mut grant = Grant { name: set.first()?.0, left: slots.len(), meant: slots, mistake: None };
    let mut within = None;
    for (name, value) in set {
        grant.apply(name, &value, within, gpus);
        within = Some(name);
    }
    Some(grant)
}

impl Grant {
    fn apply(
        &mut self,
        name: &'static str,
        list: &str,
        within: Option<&'static str>,
        gpus: &[&Gpu],
    ) {
        let reading = read(list, &self.meant, gpus);
        self.left = self.left.min(reading.before_bad);
        let Some(entry) = reading.bad else {
            (self.name, self.meant) = (name, reading.slots);
            return;
        };
        // Two that have the same list were both meant to count from the whole machine.
        let mut fix = Change::unset(name);
        if within.is_none() && !reading.slots.is_empty() {
            fix = Change::Set(name, reading.entries.join(",").into());
            (self.name, self.meant) = (name, reading.slots);
        }
        if self.left < self.meant.len() && self.mistake.is_none() {
            self.mistake = Some(Mistake { name, entry, within, fix });
        }
    }
}

#[derive(Default)]
struct Reading {
    /// The good entries, and what they name.
    entries: Vec<String>,
    slots: Vec<Slot>,
    bad: Option<String>,
    before_bad: usize,
}

fn read(list: &str, pool: &[Slot], gpus: &[&Gpu]) -> Reading {
    // Most drivers give a process only one MIG instance.
    let most = if list.starts_with("MIG-") { 1 } else { usize::MAX };
    let mut reading = Reading::default();
    for entry in list.split(',').map(str::trim).take(most) {
        match slot(entry, pool, gpus) {
            None => _ = reading.bad.get_or_insert(entry.into()),
            Some(Some(index)) if reading.slots.contains(&Some(index)) => {}
            Some(slot) => {
                reading.entries.push(entry.into());
                reading.slots.push(slot);
                reading.before_bad += usize::from(reading.bad.is_none());
            }
        }
    }
    reading
}

/// `None` if the entry names no GPU. Intel's entries may have a tile after a dot.
fn slot(entry: &str, pool: &[Slot], gpus: &[&Gpu]) -> Option<Slot> {
    if entry.starts_with("GPU-") || entry.starts_with("MIG-") {
        let has_uuid = |gpu: &&Gpu| gpu.uuid.as_ref().is_some_and(|uuid| uuid.starts_with(entry));
        return Some(gpus.iter().position(has_uuid));
    }
    pool.get(entry.split('.').next()?.parse::<usize>().ok()?).copied()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const NAMES: [&str; 2] = ["ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"];

    fn of_four(lists: &[&str]) -> Grant {
        let environment = NAMES.into_iter().zip(lists.iter().copied()).collect();
        grant(&environment, &NAMES, &[], (0..4).map(Some).collect()).unwrap()
    }

    #[test]
    fn filters_stack_and_a_bad_index_ends_a_list() {
        for (lists, meant, left, fix) in [
            (&["2,3"][..], &[2, 3][..], 2, None),
            (&["2,3,9"], &[2, 3], 2, None),
            (&["0,9,1"], &[0, 1], 1, Some(Change::Set(NAMES[0], "0,1".into()))),
            (&["-1"], &[0, 1, 2, 3], 0, Some(Change::unset(NAMES[0]))),
            (&["0,1", "0,1"], &[0, 1], 2, None),
            (&["2,3", "1"], &[3], 1, None),
            (&["1,2", "1,2"], &[1, 2], 1, Some(Change::unset(NAMES[1]))),
            (&["2,3", "2,3"], &[2, 3], 0, Some(Change::unset(NAMES[1]))),
        ] {
            let grant = of_four(lists);
            let found: Vec<usize> = grant.meant.into_iter().flatten().collect();
            assert_eq!((&found[..], grant.left), (meant, left), "{lists:?}");
            assert_eq!(grant.mistake.map(|mistake| mistake.fix), fix, "{lists:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_mended_list_leaves_what_was_meant(list in "[0-9x, -]{0,9}") {
            let grant = of_four(&[&list]);
            match grant.mistake.map(|mistake| mistake.fix) {
                None => prop_assert_eq!(grant.left, grant.meant.len()),
                Some(Change::Set(_, mended)) => {
                    let again = of_four(&[mended.to_str().unwrap()]);
                    prop_assert_eq!((again.left, again.meant), (grant.meant.len(), grant.meant));
                }
                Some(_) => prop_assert_eq!((grant.left, grant.meant.len()), (0, 4)),
            }
        }
    }
}
