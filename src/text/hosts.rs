//! Lists of hosts as Slurm and pdsh write them, such as `node[07-09,31]`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::join;

/// Whether it is only a name: to a shell, to Slurm, and to pdsh, for which `-a` and `^a` are commands.
pub fn is_host_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// The hosts that a list stands for. `None` if it is no list of names, or is beyond any cluster.
pub fn hosts_in(list: &str) -> Option<Vec<String>> {
    const MAX_HOSTS: u32 = 100_000;
    let mut hosts = Vec::new();
    let mut rest = list;
    loop {
        let (prefix, after) = rest.split_at(rest.find([',', '[']).unwrap_or(rest.len()));
        if !is_host_name(prefix) {
            return None;
        }
        rest = after;
        if let Some(inside) = after.strip_prefix('[') {
            let ranges;
            (ranges, rest) = inside.split_once(']')?;
            for range in ranges.split(',') {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                let (from, to): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
                if to.checked_sub(from)?.saturating_add(hosts.len() as u32) >= MAX_HOSTS {
                    return None;
                }
                hosts.extend(
                    (from..=to)
                        .map(|number| format!("{prefix}{number:0width$}", width = first.len())),
                );
            }
        } else {
            hosts.push(prefix.into());
        }
        if rest.is_empty() {
            return Some(hosts);
        }
        rest = rest.strip_prefix(',')?;
    }
}

/// The names in order, each once. Only a number at the end of a name goes into brackets.
pub fn host_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_DIGITS: usize = 9;
    // Sorted by length first, digits are in the order of their numbers.
    let mut by_prefix = BTreeMap::<&str, BTreeSet<(usize, &str)>>::new();
    for name in names {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = !prefix.is_empty() && name.len() - prefix.len() <= MAX_DIGITS;
        let (prefix, digits) = name.split_at(if is_numbered { prefix.len() } else { name.len() });
        by_prefix.entry(prefix).or_default().insert((digits.len(), digits));
    }
    let mut items = Vec::new();
    for (prefix, endings) in by_prefix {
        let mut numbers: Vec<&str> = endings.into_iter().map(|(_, digits)| digits).collect();
        if numbers[0].is_empty() {
            items.push(prefix.into());
            numbers.remove(0);
        }
        match numbers[..] {
            [] => {}
            [only] => items.push(format!("{prefix}{only}")),
            _ => items.push(format!("{prefix}[{}]", join(ranges(&numbers), ","))),
        }
    }
    items.join(",")
}

fn ranges(numbers: &[&str]) -> Vec<String> {
    let mut ranges: Vec<(&str, &str)> = Vec::new();
    for &digits in numbers {
        match ranges.last_mut() {
            Some((first, last)) if successor(last, first.len()) == digits => *last = digits,
            _ => ranges.push((digits, digits)),
        }
    }
    let show = |(first, last): (&str, &str)| {
        if first == last { first.into() } else { format!("{first}-{last}") }
    };
    ranges.into_iter().map(show).collect()
}

/// A range pads each number with zeros to the width of its first.
fn successor(digits: &str, width: usize) -> String {
    format!("{:0width$}", digits.parse::<u64>().unwrap_or(0) + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn numbers_are_folded_into_ranges() {
        assert_eq!(host_list(["node31", "node08", "node07", "node09"]), "node[07-09,31]");
        assert_eq!(host_list(["n10", "n9", "head", "n", "a1.lan"]), "a1.lan,head,n,n[9-10]");
        assert!(!["", "-a", "^a", "a b", "a,b", "$(a)", "me@a"].into_iter().any(is_host_name));
        assert!(
            ["n[1-", "n[a]", "n[1-999999999]", "n[1];a", "n[2-1]"]
                .into_iter()
                .all(|list| hosts_in(list).is_none())
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_list_expands_to_its_hosts(names in prop::collection::btree_set("(n|g1-)?[019]{1,3}|[ng]", 1..40)) {
            let mut expanded = hosts_in(&host_list(names.iter().map(String::as_str))).unwrap();
            expanded.sort();
            prop_assert_eq!(expanded, names.into_iter().collect::<Vec<_>>());
        }
    }
}
