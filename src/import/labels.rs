//! Every label that a report's line can start with, and finding them in a line.

use std::collections::HashMap;
use std::iter::successors;
use std::sync::LazyLock;

use super::amd;
use super::meaning::{Dialect, Meaning};
use crate::catalog::{self, *};
use crate::report::layout::{DEVICE, LOADER, PLATFORM, Row, Style};
use crate::snapshot::NullCall;

/// Where the values of the text begin.
pub const VALUE_COLUMN: usize = 50;

/// What can stand between a label and its value.
pub const PADDING: [char; 3] = [' ', '\t', '|'];

/// What earlier versions of C clinfo called a row, and its label now.
const FORMER_LABELS: [(&str, &str); 9] = [
    ("Available core IDs", "Available core IDs (ARM)"),
    ("Global Memory cache line", "Global Memory cache line size"),
    ("Latest comfornace test passed", "Latest conformance test passed"),
    ("Local memory syze per CU (AMD)", "Local memory size per CU (AMD)"),
    ("Number of simulataneous interops (Intel)", "Number of simultaneous interops (Intel)"),
    ("Preferred work group size multiple", "Preferred work group size multiple (kernel)"),
    ("Simulataneous interops", "Simultaneous interops"),
    ("Terminate capability", "Terminate capability (1.2 define)"),
    ("Terminate capability (2.x define)", "Terminate capability (2.x and later)"),
];

const FRAME: [(&str, Dialect, Meaning); 20] = {
    use {Dialect::*, Meaning::*};
    [
        ("Number of platforms", Text, PlatformCount),
        ("Number of devices", Text, DeviceCount),
        ("Number of offine devices (AMD)", Text, OfflineCount),
        ("Number of offline devices (AMD)", Text, OfflineCount),
        ("NULL platform behavior", Text, Closing),
        ("ICD loader properties", Text, Closing),
        ("NOTE: your OpenCL library declares to support OpenCL", Text, Closing),
        ("but it seems to support up to OpenCL", Text, LoaderVersion),
        ("NOTE: your OpenCL library only supports OpenCL", Text, LoaderVersion),
        ("but some installed platforms support OpenCL", Text, Closing),
        ("Programs using", Text, Closing),
        ("or behave unexpectedly", Text, Closing),
        ("=== CL_PROGRAM_BUILD_LOG ===", Text, BuildLog),
        ("#PLATFORMS", Raw, PlatformCount),
        ("#DEVICES", Raw, DeviceCount),
        ("#OFFDEVICES", Raw, OfflineCount),
        ("Number of platforms:", Amd, PlatformCount),
        ("Number of devices:", Amd, DeviceCount),
        ("ERROR: clGetPlatformIDs(-1001)", Amd, PlatformCount),
        ("ERROR: clGetDeviceIDs(-1)", Amd, DeviceCount),
    ]
};

#[derive(Clone, Copy)]
pub struct Label {
    pub dialect: Dialect,
    pub meaning: Meaning,
    /// Whether its words are common enough to turn up in values and prose.
    pub is_common: bool,
}

/// By first word, the longest first.
static LABELS: LazyLock<HashMap<&str, Vec<(&str, Label)>>> = LazyLock::new(|| {
    let rows = || DEVICE.iter().chain(PLATFORM).chain(LOADER);
    let former = FORMER_LABELS.iter().flat_map(|&(former, label)| {
        rows().filter(move |row| row.label == label).map(move |row| (former, row))
    });
    let text = rows().map(|row| (row.label.trim_start(), row)).chain(former);
    let text = text.map(|(label, row)| (label, Meaning::Row(row)));
    let details = rows().flat_map(details).map(|label| (label, Meaning::Detail(label)));
    let calls = NullCall::PLAIN.into_iter().chain(NullCall::FROM_TYPE);
    let text = text.chain(details).chain(calls.map(|call| (call, Meaning::NullCall(call))));
    let former_symbol =
        ("CL_DEVICE_TERMINATE_CAPABILITY_KHR_2x", CL_DEVICE_TERMINATE_CAPABILITY_KHR);
    let symbols = catalog::symbols().chain([former_symbol]);

    let mut all = Vec::from(FRAME);
    all.extend(text.map(|(label, meaning)| (label, Dialect::Text, meaning)));
    all.extend(symbols.map(|(symbol, param)| (symbol, Dialect::Raw, Meaning::Param(param))));
    all.extend(amd::LABELS.iter().map(|&(label, meaning)| (label, Dialect::Amd, meaning)));
    all.sort_by_cached_key(|(label, ..)| std::cmp::Reverse(label.len()));
    let mut labels = HashMap::<_, Vec<_>>::new();
    for (words, dialect, meaning) in all {
        let is_common = match meaning {
            Meaning::Row(_) => {
                !words.contains(' ') || matches!(words, "Max size" | "Preferred size")
            }
            _ => dialect == Dialect::Text && matches!(meaning, Meaning::Detail(_)),
        };
        let first = words.split(' ').next().unwrap_or_default();
        labels.entry(first).or_default().push((words, Label { dialect, meaning, is_common }));
    }
    labels
});

/// The labels of the lines that the text nests under this row's value.
fn details(row: &Row) -> Vec<&'static str> {
    let names = match (row.style, row.params.first().map(|param| param.kind)) {
        (Style::Fields(labels), _) => return labels.to_vec(),
        (_, Some(Kind::DotProductAcceleration)) => names::DOT_PRODUCT_ACCELERATION,
        (style, Some(Kind::Bits(names) | Kind::NarrowBits(names))) if style.listed_bits() > 0 => {
            names
        }
        _ => return Vec::new(),
    };
    names.known.iter().map(|name| name.label).collect()
}

/// The label that the text starts with, however its words are spaced, and what follows it.
pub fn at_start(text: &str) -> Option<(Label, &str)> {
    let first = text.split_whitespace().next()?;
    let fixed = LABELS.get(first).into_iter().flatten().find_map(|&(words, label)| {
        let rest = words.split(' ').try_fold(text, after_word)?;
        let value = rest.trim_start_matches(PADDING);
        let is_value = value.starts_with(|c: char| c.is_ascii_digit() || c == '<')
            || ["Yes", "No"].iter().any(|word| after_word(value, word).is_some());
        (is_value || !label.is_common).then_some((label, rest))
    });
    fixed.or_else(|| numbered(text, first))
}

/// The same after any indentation and tag.
pub fn row(line: &str) -> Option<(Label, &str)> {
    match at_start(line.trim_start())? {
        (Label { meaning: Meaning::Tag, .. }, rest) => at_start(rest.trim_start()),
        found => Some(found),
    }
}

/// Whether a label still has the padding that follows it in a report.
pub fn is_padded(rest: &str) -> bool {
    rest.starts_with("  ") || rest.starts_with('\t')
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix(word)?;
    (rest.is_empty() || rest.starts_with(PADDING)).then_some(rest)
}

/// The labels that have a number in them: those of lists, and raw output's tags.
fn numbered<'a>(text: &'a str, first: &str) -> Option<(Label, &'a str)> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let after_number = |text: &'a str, noun: &str| {
        let numbered = after_word(text, noun)?.trim_start().strip_prefix('#')?;
        let (number, rest) = numbered.split_at(numbered.find(|c: char| !c.is_ascii_digit())?);
        Some((number, rest.strip_prefix(':')?)).filter(|_| is_number(number))
    };
    let (dialect, meaning, rest) = match first {
        "Platform" => {
            let (number, rest) = after_number(text, first)?;
            (Dialect::List, Meaning::ListedPlatform { is_first: number == "0" }, rest)
        }
        "+--" | "`--" | "'--" | "--" | "Offline" | "Device" => {
            let device = text.trim_start_matches(['+', '`', '\'', '-']);
            let offline = after_word(device, "Offline");
            let (_, rest) = after_number(offline.unwrap_or(device), "Device")?;
            let (offline, has_sibling) = (offline.is_some(), first == "+--");
            (Dialect::List, Meaning::ListedDevice { offline, has_sibling }, rest)
        }
        _ if first.starts_with('[') => {
            let end = text.bytes().take(80).position(|byte| byte == b']')?;
            let (_, index) = text[..end].rsplit_once('/')?;
            (index == "*" || is_number(index.trim_start_matches('-'))).then_some(())?;
            (Dialect::Raw, Meaning::Tag, &text[end + 1..])
        }
        _ => {
            let numbers = first.strip_suffix(':')?;
            let meaning = match numbers.split_once(['.', '*']) {
                None if is_number(numbers) => Meaning::ListedPlatform { is_first: numbers == "0" },
                Some((platform, device)) if is_number(platform) && is_number(device) => {
                    Meaning::ListedDevice { offline: numbers.contains('*'), has_sibling: false }
                }
                _ => return None,
            };
            let label = Label { dialect: Dialect::List, meaning, is_common: true };
            return Some((label, text.strip_prefix(first)?));
        }
    };
    Some((Label { dialect, meaning, is_common: false }, rest))
}

/// The next label after a space: the text before it, and the text from it on.
pub fn next_in(text: &str, dialect: Option<Dialect>) -> Option<(&str, &str)> {
    let mut cell_end = 0;
    for (space, _) in text.match_indices([' ', '\t']) {
        let (before, from) = (&text[..space], &text[space + 1..]);
        if from.starts_with('<') {
            // An error cell can name a row.
            cell_end = space + from.bytes().take(200).position(|byte| byte == b'>').unwrap_or(0);
        }
        if space >= cell_end
            && !from.starts_with(char::is_whitespace)
            && let Some((label, _)) = at_start(from)
            && dialect.map_or(!label.is_common, |dialect| dialect == label.dialect)
        {
            return Some((before, from));
        }
    }
    None
}

/// The same for the next label that has its padding, which words in a value do not.
pub fn next_padded(text: &str, dialect: Option<Dialect>) -> Option<(&str, &str)> {
    let mut labels = successors(next_in(text, dialect), |(_, from)| next_in(from, dialect));
    let (_, from) = labels.find(|(_, from)| {
        at_start(from).is_some_and(|(_, rest)| is_padded(rest) && !rest.trim_start().is_empty())
    })?;
    Some(text.split_at(text.len() - from.len()))
}
