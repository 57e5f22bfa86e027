//! Finding the few items, among many, that make a difference.

/// The fewest of the items for which `holds` is true, in their order. It must hold for all the items,
/// and not for none. Of several answers, it gives the one with the earliest items.
///
/// Each item of the answer takes one binary search.
pub fn narrow<T: Clone>(items: &[T], mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut found: Vec<T> = Vec::new();
    // With `found`, that many of the first items are enough.
    let mut enough = items.len();
    while enough > 0 && (found.is_empty() || !holds(&found)) {
        let mut too_few = 0;
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if holds(&[&items[..middle], &found].concat()) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        enough -= 1;
        found.insert(0, items[enough].clone());
    }
    // A trial that failed by chance has added an innocent item, so each gets a second chance.
    let mut index = 0;
    while found.len() > 1 && index < found.len() {
        let mut others = found.clone();
        others.remove(index);
        if holds(&others) {
            found = others;
        } else {
            index += 1;
        }
    }
    found
}

/// Parts of the items, such that of any two items each is in a part without the other. Every further
/// round deals them anew, which makes it likelier that one item is apart from several.
pub fn halves<T: Clone>(items: &[T], rounds: u64) -> Vec<Vec<T>> {
    let mut numbers: Vec<usize> = (0..items.len()).collect();
    let mut parts: Vec<Vec<usize>> = Vec::new();
    for round in 0..rounds {
        for bit in 0..items.len().next_power_of_two().ilog2() {
            for side in [0, 1] {
                let part = (0..items.len()).filter(|&i| numbers[i] >> bit & 1 == side).collect();
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
        }
        fastrand::Rng::with_seed(round).shuffle(&mut numbers);
    }
    parts.iter().map(|part| part.iter().map(|&index| items[index].clone()).collect()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn one_culprit_of_two_hundred_takes_nine_trials() {
        let items: Vec<u32> = (0..200).collect();
        for culprit in 0..200 {
            let mut trials = 0;
            let found = narrow(&items, |some| {
                trials += 1;
                some.contains(&culprit)
            });
            assert_eq!(found, [culprit]);
            assert!(trials <= 9, "{trials}");
        }
    }

    #[test]
    fn a_trial_that_fails_by_chance_accuses_nobody() {
        let items: Vec<u32> = (0..20).collect();
        for unlucky in 1..6 {
            let mut trials = 0;
            let found = narrow(&items, |some| {
                trials += 1;
                some.contains(&3) && trials != unlucky
            });
            assert_eq!(found, [3]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn exactly_the_culprits_are_found(culprits in prop::collection::btree_set(0..60u32, 1..5)) {
            let items: Vec<u32> = (0..60).collect();
            let found = narrow(&items, |some| culprits.iter().all(|c| some.contains(c)));
            prop_assert_eq!(found, culprits.into_iter().collect::<Vec<_>>());
        }

        #[test]
        fn any_item_is_parted_from_any_other(count in 2..300usize, first: usize, step: usize) {
            let items: Vec<usize> = (0..count).collect();
            let one = first % count;
            let other = (one + 1 + step % (count - 1)) % count;
            let parts = halves(&items, 1);
            prop_assert!(parts.iter().any(|part| part.contains(&one) && !part.contains(&other)));
        }
    }
}
