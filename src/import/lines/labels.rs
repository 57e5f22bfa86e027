//! Every label that a report's line can start with, and finding them in a line.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::LazyLock;

use super::meaning::{Dialect, Label, Meaning};
use super::{amd, list};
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

/// By first word, the longest first.
static LABELS: LazyLock<HashMap<&str, Vec<(&str, Label)>>> = LazyLock::new(|| {
    let mut all = all_labels();
    all.sort_by_key(|(words, ..)| Reverse(words.len()));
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

fn all_labels() -> Vec<(&'static str, Dialect, Meaning)> {
    let mut all = Vec::from(FRAME);
    let rows: Vec<&'static Row> = DEVICE.iter().chain(PLATFORM).chain(LOADER).collect();
    for &row in &rows {
        all.push((row.label.trim_start(), Dialect::Text, Meaning::Row(row)));
        for (former, _) in FORMER_LABELS.iter().filter(|(_, label)| *label == row.label) {
            all.push((former, Dialect::Text, Meaning::Row(row)));
        }
    }
    for label in rows.into_iter().flat_map(details) {
        all.push((label, Dialect::Text, Meaning::Detail(label)));
    }
    for call in NullCall::PLAIN.into_iter().chain(NullCall::FROM_TYPE) {
        all.push((call, Dialect::Text, Meaning::NullCall(call)));
    }
    let former_symbol =
        ("CL_DEVICE_TERMINATE_CAPABILITY_KHR_2x", CL_DEVICE_TERMINATE_CAPABILITY_KHR);
    for (symbol, param) in catalog::symbols().chain([former_symbol]) {
        all.push((symbol, Dialect::Raw, Meaning::Param(param)));
    }
    for &(label, meaning) in amd::LABELS {
        all.push((label, Dialect::Amd, meaning));
    }
    all
}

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

/// The label that is exactly these words.
pub fn exactly(words: &str) -> Option<Label> {
    let candidates = LABELS.get(words.split(' ').next()?)?;
    candidates.iter().find(|(own, _)| *own == words).map(|&(_, label)| label)
}

/// The label that the text starts with, however its words are spaced, and what follows it.
pub fn at_start(text: &str) -> Option<(Label, &str)> {
    let first = text.split_whitespace().next()?;
    for &(words, label) in LABELS.get(first).into_iter().flatten() {
        let Some(rest) = words.split(' ').try_fold(text, after_word) else { continue };
        let value = rest.trim_start_matches(PADDING);
        let is_typical = value.starts_with(|c: char| c.is_ascii_digit() || c == '<')
            || ["Yes", "No"].iter().any(|word| after_word(value, word).is_some());
        // `Device Name : ...` is another program's.
        if !value.starts_with(':') && (is_typical || !label.is_common) {
            return Some((label, rest));
        }
    }
    list::at_start(text)
}

/// Splits off raw output's `[SUFFIX/n]`, whose suffix is any text of the driver's.
pub fn split_tag(text: &str) -> Option<(&str, &str)> {
    const MAX_TAG: usize = 300;
    if !text.starts_with('[') {
        return None;
    }
    for (end, _) in text.bytes().enumerate().take(MAX_TAG).filter(|&(_, byte)| byte == b']') {
        let (tag, rest) = text.split_at(end + 1);
        let Some((_, index)) = text[..end].rsplit_once('/') else { continue };
        let is_index = index == "*" || index.parse::<i64>().is_ok();
        let label = rest.split(PADDING).find(|word| !word.is_empty()).and_then(exactly);
        if is_index && label.is_some_and(|label| label.dialect == Dialect::Raw) {
            return Some((tag, rest));
        }
    }
    None
}

/// Whether a label still has the padding that follows it in a report.
pub fn is_padded(rest: &str) -> bool {
    rest.starts_with("  ") || rest.starts_with('\t')
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix(word)?;
    if rest.is_empty() || rest.starts_with(PADDING) { Some(rest) } else { None }
}
