//! The labels of `-l`, which have a number in them.

use super::meaning::{Dialect, Label, Meaning};
use crate::snapshot::DeviceList;

/// The label that the text starts with, and what follows its colon.
pub fn at_start(text: &str) -> Option<(Label, &str)> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        let (meaning, rest) = raw(text)?;
        // Mere numbers start other lines too.
        return Some((Label { dialect: Dialect::List, meaning, is_common: true }, rest));
    }
    let (meaning, rest) = platform(text).or_else(|| device(text))?;
    Some((Label { dialect: Dialect::List, meaning, is_common: false }, rest))
}

/// `0:`, `0.1:` or `0*1:`.
fn raw(text: &str) -> Option<(Meaning, &str)> {
    let (platform, rest) = split_number(text)?;
    let (meaning, rest) = match rest.strip_prefix(['.', '*']) {
        Some(after) => {
            let list = if rest.starts_with('*') { DeviceList::Offline } else { DeviceList::Online };
            let (index, rest) = split_number(after)?;
            (Meaning::ListedDevice { list, index, has_sibling: false }, rest)
        }
        None => (Meaning::ListedPlatform { number: platform }, rest),
    };
    let rest = rest.strip_prefix(':')?;
    if rest.starts_with(|c: char| !c.is_whitespace()) { None } else { Some((meaning, rest)) }
}

fn platform(text: &str) -> Option<(Meaning, &str)> {
    let (number, rest) = numbered(text, "Platform")?;
    Some((Meaning::ListedPlatform { number }, rest))
}

/// The branch of the tree may be drawn in any way, or be lost.
fn device(text: &str) -> Option<(Meaning, &str)> {
    const MAX_BRANCH: usize = 24;
    let start = text.bytes().take(MAX_BRANCH).position(|byte| byte.is_ascii_alphanumeric())?;
    let (branch, words) = (text[..start].trim_end(), &text[start..]);
    if !branch.is_empty() && !branch.ends_with(['-', '─', '━', '–', '—']) {
        return None;
    }
    let (list, words) = match words.strip_prefix("Offline") {
        Some(rest) => (DeviceList::Offline, rest.trim_start()),
        None => (DeviceList::Online, words),
    };
    let (index, rest) = numbered(words, "Device")?;
    let has_sibling = branch.contains(['+', '├', '┣']);
    Some((Meaning::ListedDevice { list, index, has_sibling }, rest))
}

/// The number in `NOUN #N:`, and what follows.
fn numbered<'a>(text: &'a str, noun: &str) -> Option<(u32, &'a str)> {
    let (number, rest) = split_number(text.strip_prefix(noun)?.trim_start().strip_prefix('#')?)?;
    Some((number, rest.strip_prefix(':')?))
}

fn split_number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}
