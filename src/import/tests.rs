//! Properties of reading, on variations of the saved fixture.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::Config;

use super::{Choice, Import};
use crate::catalog::{self, Kind};
use crate::diff::{Comparison, Identity, Normalizer};
use crate::fields::{Datum, Field, Requirement};
use crate::report::notation::{
    self,
    Notation::{Human, Raw},
};
use crate::report::{self, Format, Scope, View};
use crate::snapshot::{Cause, Failure, Selection, Snapshot, Step, Value, saved};
use crate::text::printable;

const FIXTURE: &str = include_str!("../../tests/data/snapshot-v1.json");
const FORMATS: [Format; 3] = [Format::Text, Format::Raw, Format::Json];

fn read(text: &str) -> anyhow::Result<Import> {
    super::read(text, Choice::Fullest)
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
    (prop::sample::select(&FORMATS), prop::bool::weighted(0.2), any::<bool>())
        .prop_map(|(format, list, offline)| View { format, list, offline, ..View::default() })
}

/// The fixture with other numbers, names and errors in its devices.
fn snapshots() -> impl Strategy<Value = String> {
    let name = "[ ]{0,2}[A-Za-z][-A-Za-z0-9 ():,@\"\\\\é\t\n\x1b]{0,30}";
    let change = (any::<prop::sample::Index>(), any::<u64>(), 0..64u32, name, 0..8);
    prop::collection::vec(change, 0..80).prop_map(|changes| {
        let mut snapshot = fixture();
        let devices = snapshot.platforms.iter_mut().flat_map(|p| p.online.as_mut().unwrap());
        let mut answers: Vec<_> = devices.flatten().filter(|(_, answer)| answer.is_ok()).collect();
        for (index, number, shift, name, fate) in changes {
            let (id, answer) = index.get_mut(&mut answers);
            let param = catalog::by_id(**id).unwrap();
            let is_input = catalog::all().any(|other| other.gate.inputs().contains(&param));
            match (&mut **answer, param.kind) {
                _ if is_input => {}
                (answer, _) if fate == 0 => {
                    *answer = Err(Failure::new(Step::get(param), Cause::Error(-5)));
                }
                (Ok(Value::Text(text)), Kind::Text) => *text = name,
                (Ok(Value::Number(old)), _) => *old = number >> shift,
                _ => {}
            }
        }
        save(&snapshot)
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, ..crate::seeded() })]

    #[test]
    fn rendering_reading_and_rendering_again_changes_nothing(saved in snapshots(), view in views()) {
        let snapshot = read(&saved).unwrap().snapshot;
        prop_assert_eq!(save(&snapshot), saved);
        let first = render(snapshot, &view);
        let import = read(&first).unwrap();
        prop_assert_eq!(import.warnings, [""; 0]);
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
        let text = crate::streams::files::decode(&bytes);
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
        prop_assert!(read(&crate::streams::files::decode(&bytes)).is_err());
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
        for value in printed.iter().map(|value| printable(value)) {
            for (operator, is_met) in [("=", true), ("!=", false)] {
                if let Ok(requirement) = Requirement::of(field, &format!("{operator}{value}")) {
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
    let mut paths = Vec::from_iter(files.map(|file| file.unwrap().path()));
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
    fn any_printed_value_can_be_required(saved in snapshots()) {
        let compared = require_each_value(&read(&saved).unwrap().snapshot);
        // At most 80 values are changed, and the fixture has more than twice as many fields.
        prop_assert!(compared.len() > 100, "{compared:?}");
    }
}
