//! Properties of reading, on variations of the saved fixture.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::Config;

use super::outcome::Report;
use crate::catalog::{self, Kind, Param};
use crate::diff::{Comparison, Identity, Normalizer};
use crate::fields::{Datum, Field, Requirement};
use crate::report::notation::{
    self,
    Notation::{Human, Raw},
};
use crate::report::{self, Format, Scope, View};
use crate::snapshot::{Answers, Cause, DeviceId, Failure, Selection, Snapshot, Step, Value, saved};
use crate::text::printable;

const FIXTURE: &str = include_str!("../../tests/data/snapshot-v1.json");
const FORMATS: [Format; 3] = [Format::Text, Format::Raw, Format::Json];

fn read_all(text: &str) -> anyhow::Result<Vec<Report>> {
    let mut reports = Vec::new();
    super::stream::read(text.as_bytes(), &mut |found| reports.push(found.report))?;
    Ok(reports)
}

/// The first report in the text.
fn read(text: &str) -> Report {
    read_all(text)?.remove(0)
}

fn fixture() -> Snapshot {
    read(FIXTURE).unwrap().snapshot
}

fn render(snapshot: Snapshot, view: &View) -> String {
    let mut out = Vec::new();
    report::write(&mut out, view, &snapshot.narrowed(&view.plan())).unwrap();
    String::from_utf8(out).unwrap()
}

fn save(snapshot: &Snapshot) -> String {
    let mut out = Vec::new();
    saved::write(&mut out, snapshot).unwrap();
    String::from_utf8(out).unwrap()
}

fn views() -> impl Strategy<Value = View> {
    let scopes = prop::sample::select(&[Scope::Applicable, Scope::Answered, Scope::Everything]);
    let choices = (prop::sample::select(&FORMATS), scopes, 0..8, any::<[bool; 3]>());
    choices.prop_map(|(format, scope, part, [offline, null_platform, image_formats])| {
        let mut view = View { format, scope, offline, image_formats, ..View::default() };
        match part {
            0 => view.list = true,
            1 => view.selection = Selection(vec![DeviceId::online(0, 0)]),
            2 if format != Format::Text => view.props = vec!["NAME".into()],
            _ => view.null_platform = null_platform,
        }
        view
    })
}

/// Any text, with much in it that looks like a report or like damage to one.
fn strings() -> impl Strategy<Value = String> {
    let pieces = [
        "**",
        "`",
        "```",
        "> ",
        " | ",
        " <-- x",
        "&amp;",
        "<br>",
        "\\_",
        "\\t",
        "\u{a0}",
        "  ",
        "...",
        "\n",
        "\x1b[0m",
        ": ",
        "ID 1",
        "with Version",
        "Number of platforms 2",
        "  Max compute units   7",
        "  Device Vendor                                   x",
        "Platform #0: ",
        " `-- Device #1: ",
        "[A/0]",
        "{\"platforms\": []}",
        "format",
        "clinfo-snapshot",
        "Segmentation fault",
        "0x400000 (1.0.0)",
        "cl_khr_fp64 ",
        "=== CL_PROGRAM_BUILD_LOG ===",
    ];
    let piece = prop_oneof![
        prop::sample::select(pieces.to_vec()).prop_map(String::from),
        "[ -~]{0,30}",
        prop::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter),
    ];
    prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat())
}

/// The fixture with other numbers, strings and errors in its platforms and devices.
fn snapshots(strings: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let numbers = (any::<prop::sample::Index>(), any::<u64>(), 0..64u32, 0..8);
    let texts = prop::collection::vec(prop::option::of(strings), 60);
    (prop::collection::vec(numbers, 0..80), texts).prop_map(|(changes, texts)| {
        let mut snapshot = fixture();
        let mut texts = texts.into_iter().cycle();
        for platform in &mut snapshot.platforms {
            replace_strings(&mut platform.answers, &mut texts);
            for (_, answers) in platform.devices_mut() {
                replace_strings(answers, &mut texts);
            }
        }
        let devices = snapshot.platforms.iter_mut().flat_map(|p| p.online.as_mut().unwrap());
        let mut answers: Vec<_> = devices.flatten().filter(|(_, answer)| answer.is_ok()).collect();
        for (index, number, shift, fate) in changes {
            let (id, answer) = index.get_mut(&mut answers);
            let param = catalog::by_id(**id).unwrap();
            match &mut **answer {
                _ if is_input(param) => {}
                answer if fate == 0 => {
                    *answer = Err(Failure::new(Step::get(param), Cause::Error(-5)))
                }
                Ok(Value::Number(old)) => *old = number >> shift,
                _ => {}
            }
        }
        save(&snapshot)
    })
}

/// Whether other rows are shown or not by its value.
fn is_input(param: &Param) -> bool {
    static INPUTS: LazyLock<Vec<&Param>> =
        LazyLock::new(|| catalog::all().flat_map(|other| other.gate.inputs()).collect());
    INPUTS.contains(&param)
}

fn replace_strings(answers: &mut Answers, texts: &mut impl Iterator<Item = Option<String>>) {
    for (id, answer) in answers {
        let param = catalog::by_id(*id).unwrap();
        let Some(new) = texts.next().unwrap() else { continue };
        match (answer, param.kind) {
            // A word that is no name is how a list that someone has shortened is known.
            (Ok(Value::Text(text)), _) if param.lists_extensions() => {
                *text = text.replacen(' ', ["\t", "\n", "  "][new.len() % 3], 1);
            }
            (Ok(Value::Text(text)), Kind::Text) if is_input(param) => *text += &format!(" {new}"),
            (Ok(Value::Text(text)), Kind::Text) => *text = new,
            // Padding hides the spaces at a name's end, and raw output divides names after a version.
            (Ok(Value::Versions(items)), _) if !items.is_empty() => {
                let last = items.len() - 1;
                items[last].name = new.trim_end().replace(":0", ":");
            }
            _ => {}
        }
    }
}

/// The strings of a value, as they are or as a terminal may be shown them.
fn strings_in(value: &Value, format: Format) -> Vec<String> {
    let texts = match value.known() {
        Value::Text(text) => vec![text],
        Value::Versions(items) => items.iter().map(|item| &item.name).collect(),
        _ => Vec::new(),
    };
    let shown =
        |text: &String| if format == Format::Json { text.clone() } else { printable(text).into() };
    texts.into_iter().map(shown).sorted().collect()
}

fn all_answers(snapshot: &Snapshot) -> Vec<&Answers> {
    let devices = snapshot.platforms.iter().flat_map(|platform| platform.online.iter().flatten());
    snapshot.platforms.iter().map(|platform| &platform.answers).chain(devices).collect()
}

proptest! {
    #![proptest_config(Config { cases: 48, max_shrink_iters: 0, ..crate::seeded() })]

    #[test]
    fn any_snapshot_in_any_view_reads_back_with_the_same_values(saved in snapshots(strings()), view in views()) {
        let snapshot = read(&saved).unwrap().snapshot;
        prop_assert_eq!(save(&snapshot), saved);
        let snapshot = snapshot.narrowed(&view.plan());
        let first = render(snapshot.clone(), &view);
        let reports = read_all(&first).unwrap();
        prop_assert_eq!(reports.len(), 1);
        let import = reports.into_iter().next().unwrap().unwrap();
        prop_assert_eq!(import.warnings, [""; 0]);
        prop_assert_eq!(import.snapshot.faults.len(), if view.format == Format::Json { first.matches("\"call\" :").count() } else { 0 });

        let (old, new) = (all_answers(&snapshot), all_answers(&import.snapshot));
        prop_assert_eq!(old.len(), new.len());
        for (old, new) in old.into_iter().zip(new) {
            for (id, answer) in new {
                let param = catalog::by_id(*id).unwrap();
                let (Ok(value), Some(Ok(original))) = (answer, old.get(id)) else { continue };
                prop_assert_eq!(strings_in(value, view.format), strings_in(original, view.format));
                prop_assert_eq!(value.known(), value, "{}", param.symbol);
            }
        }
        // Nothing that was printed is lost, and no number or failure is changed.
        let second = render(import.snapshot, &view);
        prop_assert_eq!(first.lines().zip(second.lines()).find(|(a, b)| a != b), None);
        prop_assert_eq!(first.len(), second.len());
    }

    #[test]
    fn a_report_that_is_cut_anywhere_says_nothing_untrue(
        format in prop::sample::select(&FORMATS),
        index: prop::sample::Index,
    ) {
        let whole = render(fixture(), &View { format, ..View::default() });
        let cut = String::from_utf8_lossy(&whole.as_bytes()[..100 + index.index(whole.len() - 100)]);
        let mut normalizer = Normalizer::new(report::parameters(), &[], Identity::Compared);
        let [old, new] = [fixture(), read(&cut).unwrap().snapshot].map(|s| normalizer.normalize(&s));
        for comparison in [Comparison::of(&old, &new), Comparison::of(&new, &old)] {
            prop_assert!(comparison.is_same(), "{:#}", serde_json::json!(comparison.to_json()));
        }
    }

    #[test]
    fn no_bytes_cause_a_panic_or_reach_the_terminal(
        view in views(),
        is_saved in prop::bool::weighted(0.2),
        splices in prop::collection::vec(any::<([prop::sample::Index; 2], u8, Vec<u8>)>(), 0..40),
    ) {
        let mut bytes = if is_saved { FIXTURE.into() } else { render(fixture(), &view).into_bytes() };
        for ([to, from], length, noise) in splices {
            // Pieces of the report itself get further than noise does.
            let piece = bytes.iter().skip(from.index(bytes.len())).take(length.into());
            let piece: Vec<u8> = piece.chain(noise.iter().take(usize::from(length) % 4)).copied().collect();
            let at = to.index(bytes.len());
            bytes.splice(at..=at, piece.into_iter().chain([b' ']));
        }
        let text = String::from_utf8_lossy(&bytes);
        let Ok(import) = read(&text) else { return Ok(()) };
        let saved = save(&import.snapshot);
        let machine = Normalizer::new(report::parameters(), &[], Identity::Compared).normalize(&import.snapshot);
        prop_assert!(Comparison::of(&machine, &machine).is_same());
        for format in FORMATS {
            let view = View { format, scope: Scope::Everything, ..View::default() };
            let shown = render(read(&saved).unwrap().snapshot, &view).replace("\tNOTE:\t", "");
            prop_assert!(shown.matches(crate::text::is_unsafe).all(|c| c == "\n" || c == "\t"));
        }
    }

    #[test]
    fn noise_is_refused(bytes in prop::collection::vec(any::<u8>(), 0..2000)) {
        prop_assert!(read(&String::from_utf8_lossy(&bytes)).is_err());
    }
}

/// Every value, as the table and the report print it, meets `=` and fails `!=`, or is refused.
/// Gives the names of the fields that had a value which was not refused.
fn require_each_value(snapshot: &Snapshot) -> BTreeSet<&'static str> {
    let mut compared = BTreeSet::new();
    let all = Selection::default();
    let firsts = snapshot.devices(&all).filter(|(id, _)| id.index == 0);
    for ((id, device), field) in firsts.flat_map(|device| Field::all().map(move |f| (device, f))) {
        let Some(datum) = field.read(id, device) else { continue };
        let mut printed = vec![datum.bare(), datum.readable(field.field_type())];
        printed.extend(datum.items().iter().map(Datum::bare));
        if let Some(param) = catalog::by_symbol(field.name) {
            let value = device.value(param).unwrap();
            printed.extend([Human, Raw].map(|style| notation::value(param.kind, value, style)));
        }
        printed.push(format!("'{}'", datum.bare()));
        for value in printed.iter().map(|value| printable(value)) {
            for (operator, is_met) in [("=", true), ("!=", false)] {
                if let Ok(requirement) =
                    format!("{}{operator}{value}", field.name).parse::<Requirement>()
                {
                    let shortfall = requirement.shortfall(id, device);
                    assert_eq!(shortfall.is_none(), is_met, "{}{operator}{value}", field.name);
                    compared.insert(field.name);
                }
            }
        }
        // Only a text or a list can be empty or ambiguous, and so be refused in every spelling.
        let may_be_refused = matches!(datum, Datum::Text(_) | Datum::List(_));
        assert!(
            may_be_refused || compared.contains(field.name),
            "{} is always refused",
            field.name
        );
    }
    compared
}

#[test]
fn printed_values_of_every_simulated_device_can_be_required() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden")).unwrap();
    let mut paths = files.map(|file| file.unwrap().path()).collect::<Vec<_>>();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "raw"));
    assert!(paths.len() > 10);
    for path in paths {
        let compared =
            require_each_value(&read(&fs::read_to_string(&path).unwrap()).unwrap().snapshot);
        for name in ["name", "type", "opencl", "memory", "extensions"] {
            assert!(compared.contains(name), "{name} in {}", path.display());
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, max_shrink_iters: 0, ..crate::seeded() })]

    #[test]
    fn any_printed_value_can_be_required(saved in snapshots("[ ]{0,2}[A-Za-z][-A-Za-z0-9 (),@\"\\\\é\t\n\x1b]{0,30}[a-z]")) {
        let compared = require_each_value(&read(&saved).unwrap().snapshot);
        // At most 80 values are changed, and the fixture has more than twice as many fields.
        prop_assert!(compared.len() > 100, "{compared:?}");
    }
}
