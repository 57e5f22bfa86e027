//! The rule of docs/compatibility.md, as a comparison of C clinfo's output with ours.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::tables;

/// Parts of the labels and keys whose values C clinfo gets wrong. Each has a test of its own.
const CORRECTED: &[&str] = &[
    "Device Topology (AMD)",
    "CL_DEVICE_TOPOLOGY_AMD",
    "P2P devices (AMD)",
    "CL_DEVICE_P2P_DEVICES_AMD",
    "Max planar YUV image size",
    "Device queue families",
    "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL",
    "Floating-point atomic capabilities",
    "_FP_ATOMIC_CAPABILITIES_EXT",
    "Scheduling controls (ARM)",
    "CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM",
    "Command buffer capabilities",
    "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR",
];

/// The rows that C clinfo has, but hides from some devices that answer them.
const HIDDEN: &[&str] = &[
    "Device IP (Intel)",
    "CL_DEVICE_IP_VERSION_INTEL",
    "Device ID (Intel)",
    "CL_DEVICE_ID_INTEL",
    "Slices (Intel)",
    "CL_DEVICE_NUM_SLICES_INTEL",
    "Sub-slices per slice (Intel)",
    "CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL",
    "EUs per sub-slice (Intel)",
    "CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL",
    "Threads per EU (Intel)",
    "CL_DEVICE_NUM_THREADS_PER_EU_INTEL",
    "Feature capabilities (Intel)",
    "CL_DEVICE_FEATURE_CAPABILITIES_INTEL",
    "Mutable dispatch capabilities",
    "CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR",
];

/// Parts of the labels that C clinfo lacks. The parameter table knows their keys.
const NEW_LABELS: &[&str] = &[
    "Accelerated dot products",
    "Driver tag (Intel)",
    "EU thread counts (Intel)",
    "External memory assume linear",
    "Integer dot product inputs",
    "Kernel clock capabilities",
    "Number of sync devices",
    "Platform Command buffer capabilities",
    "Platform Unloadable",
    "SPIR-V ",
    "Slices for a queue (Intel)",
    "Supported queue properties",
    "Sync devices",
    "Thread arbitration policies (Intel)",
];

/// Only the start of error cells and the additions to JSON differ.
#[track_caller]
pub fn assert_identical(theirs: &str, ours: &str) {
    assert_rows(theirs, ours, |_, _| false);
}

/// Nothing is missing, and nothing differs but what is listed.
#[track_caller]
pub fn assert_compatible(theirs: &str, ours: &str) {
    assert_rows(theirs, ours, |change, label| {
        let new_keys = tables::parameters().filter(|p| !p.in_oldest_oracle).map(|p| p.symbol);
        let mut added = HIDDEN.iter().chain(NEW_LABELS).copied().chain(new_keys);
        CORRECTED.iter().any(|part| label.contains(part))
            || (change == ChangeTag::Insert && added.any(|part| label.contains(part)))
    });
}

#[track_caller]
fn assert_rows(theirs: &str, ours: &str, is_excused: impl Fn(ChangeTag, &str) -> bool) {
    let is_json = theirs.starts_with('{');
    let [theirs, ours] = if is_json {
        [with_repeats_together(theirs), without_additions(ours)].map(|j| json_rows(&j))
    } else {
        [theirs, ours].map(text_rows)
    };
    let steps = capture_diff_slices(Algorithm::Myers, &theirs, &ours);
    let changes = steps.iter().flat_map(|step| step.iter_changes(&theirs, &ours));
    let unexcused: Vec<String> = changes
        .filter(|change| change.tag() != ChangeTag::Equal)
        .filter(|change| !is_excused(change.tag(), &change.value_ref().labels))
        .map(|change| format!("{}{}", change.tag(), change.value_ref().text))
        .collect();
    assert!(unexcused.is_empty(), "- C clinfo, + ours:\n{}", unexcused.join("\n"));
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Row {
    /// Its own label, after those that it is nested under.
    labels: String,
    text: String,
}

/// The label and value of a line of text or raw output.
pub fn split(line: &str) -> (&str, &str) {
    let untagged = if line.starts_with('[') { line.split_once(' ').unwrap().1 } else { line };
    let (label, value) = untagged.trim_start().split_once("  ").unwrap_or((untagged, ""));
    (label, value.trim_start())
}

fn without_error_names(report: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<\w+(:\d+)?: ").unwrap());
    NAME.replace_all(report, "<").into()
}

fn text_rows(report: &str) -> Vec<Row> {
    let mut parents: Vec<(usize, String)> = Vec::new();
    let row = |line: &str| {
        let indent = line.len() - line.trim_start().len();
        // A value's later lines have no label.
        let label = if indent < 50 { split(line).0 } else { "" };
        parents.retain(|(depth, _)| (1..indent).contains(depth));
        parents.push((indent, label.into()));
        let labels = parents.iter().map(|(_, label)| label.as_str()).collect();
        Row { labels, text: line.into() }
    };
    without_error_names(report).split('\n').map(row).collect()
}

/// Takes back our final newline, second `raw` key and `versions`.
fn without_additions(json: &str) -> String {
    static RAW: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(" raw " : \d+), "raw" : \d+"#).unwrap());
    static VERSIONS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("[^"]*" : )\{ [^{}]*, "versions" : \[ ([^\]]*) \] \}"#).unwrap()
    });
    let repeat = |found: &Captures| {
        format!("{}{}", &found[1], found[2].replace("}, {", &format!("}}, {}{{", &found[1])))
    };
    let json = json.strip_suffix('\n').expect("a final newline");
    VERSIONS.replace_all(&RAW.replace_all(json, "$1"), repeat).into()
}

/// Moves each repeat of a name in a list of versions up to its first place, as `versions` does.
fn with_repeats_together(json: &str) -> String {
    const ENTRY: &str = r#"("[^"]*") : \{ "raw" : \d+, "version" : "[^"]*" \}"#;
    static ONE: LazyLock<Regex> = LazyLock::new(|| Regex::new(ENTRY).unwrap());
    static RUN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("{ENTRY}(, {ENTRY})+")).unwrap());
    let regroup = |run: &Captures| {
        let mut entries: Vec<_> = ONE.captures_iter(&run[0]).collect();
        entries.sort_by_key(|entry| run[0].find(&entry[1]));
        entries.iter().map(|entry| &entry[0]).collect::<Vec<_>>().join(", ")
    };
    RUN.replace_all(json, regroup).into()
}

/// A row for each parameter, and one for each stretch between. C clinfo's JSON may not parse.
fn json_rows(json: &str) -> Vec<Row> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""(CL_\w+)" : "#).unwrap());
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""([^"\\]|\\.)*"|[\[{]| ?[\]}]|,"#).unwrap());
    let json = without_error_names(json);
    let (mut rows, mut rest) = (Vec::new(), json.as_str());
    let mut push = |labels: &str, text: &str| {
        rows.extend((text != ", ").then(|| Row { labels: labels.into(), text: text.into() }));
    };
    while let Some(key) = KEY.captures(rest) {
        let (between, member) = rest.split_at(key.get_match().start());
        let mut depth = 0;
        let end = TOKEN.find_iter(member).find(|token| {
            let (before, token) = (depth, token.as_str().trim_start());
            depth += i32::from(matches!(token, "[" | "{")) - i32::from(matches!(token, "]" | "}"));
            before == 0 && matches!(token, "," | "}")
        });
        let (member, after) = member.split_at(end.unwrap().start());
        push("", between);
        push(&key[1], member);
        rest = after;
    }
    push("", rest);
    rows
}

#[test]
fn the_comparison_notices_each_kind_of_difference() {
    let text = "  Device Name  A\n  Max compute units  1\n";
    let json = r#"{ "CL_DEVICE_NAME" : "A", "CL_DEVICE_TYPE" : { "raw" : 1 } }"#;
    for (theirs, ours) in [
        (text, "  Device Name  A\n"),
        (text, "  Device Name  A \n  Max compute units  1\n"),
        (text, "  Max compute units  1\n  Device Name  A\n"),
        (text, "  Device Name  A\n  Colour  red\n  Max compute units  1\n"),
        ("  Sync devices  1\n", ""),
        (json, &(json.replace('1', "2") + "\n")),
        (json, &(json.replace(", ", ",") + "\n")),
    ] {
        assert!(std::panic::catch_unwind(|| assert_compatible(theirs, ours)).is_err(), "{ours}");
    }
    assert_compatible(text, "  Device Name  A\n  Sync devices  1\n  Max compute units  1\n");
}
