//! Holding results to those of an earlier run.

use anyhow::{Context, ensure};
use serde::Serialize;

use super::text::{number, title};
use super::{DeviceResults, Outcome, Results, Row};
use crate::protocol::Test;
use crate::text::titled;

pub fn parse(text: &str) -> anyhow::Result<Results> {
    const FOREIGN: &str = "it is not the output of 'clinfo peak --json'";
    let json: serde_json::Value = serde_json::from_str(text).context(FOREIGN)?;
    ensure!(json["format"] == Results::FORMAT, FOREIGN);
    let (version, known) = (&json["version"], Results::VERSION);
    ensure!(*version == known, "it has format version {version}, and this clinfo knows {known}");
    let results: Results = serde_json::from_str(text).context("it is damaged")?;
    let mut figures = results.devices.iter().flat_map(|device| &device.results).filter_map(figure);
    ensure!(figures.all(|value| value > 0.0), "it has a figure that is not above 0");
    Ok(results)
}

fn figure(row: &Row) -> Option<f64> {
    match &row.outcome {
        Outcome::Ok(figure) => Some(figure.value),
        _ => None,
    }
}

#[derive(Default, Serialize)]
pub struct Comparison {
    /// How many figures both runs have.
    pub compared: usize,
    /// What is slower, or was measured then and not now.
    pub regressions: Vec<String>,
}

impl Comparison {
    /// `old` holds just the tests that were run. `unchosen` are the machine's other devices, and
    /// none is gone unless they are known.
    pub fn of(
        old: &Results,
        new: &Results,
        unchosen: Option<&[DeviceResults]>,
        tolerance_percent: f64,
    ) -> Comparison {
        let mut comparison = Comparison::default();
        let present = Vec::from_iter(new.devices.iter().chain(unchosen.unwrap_or_default()));
        for (before, after) in old.devices.iter().zip(pair(&old.devices, present)) {
            let who = |device: &DeviceResults| titled(&device.id, device.name.as_deref());
            let Some(after) = after else {
                let gone = format!("{}: the device is gone", who(before));
                comparison.regressions.extend(unchosen.map(|_| gone));
                continue;
            };
            if unchosen.unwrap_or_default().iter().any(|other| other.id == after.id) {
                continue;
            }
            for (row, then) in before.results.iter().filter_map(|row| Some((row, figure(row)?))) {
                let same =
                    after.results.iter().find(|r| (r.test, &r.label) == (row.test, &row.label));
                let loss = match same.map(|row| &row.outcome) {
                    Some(Outcome::ZeroCopy(_)) => continue,
                    Some(Outcome::Ok(now)) => {
                        comparison.compared += 1;
                        let is_time = row.test == Test::KernelLatency;
                        let speed = if is_time { then / now.value } else { now.value / then };
                        let (percent, unit) = (100.0 * (1.0 - speed), &now.unit);
                        if percent <= tolerance_percent {
                            continue;
                        }
                        format!(
                            "{} {unit}, was {}: {percent:.0}% slower",
                            number(now.value),
                            number(then)
                        )
                    }
                    _ => format!("no figure, was {}", number(then)),
                };
                let what = match title(row.test) {
                    title if title == row.label => title.into(),
                    title => format!("{title}, {}", row.label),
                };
                comparison.regressions.push(format!("{}: {what}: {loss}", who(after)));
            }
        }
        comparison
    }

    /// Comparing nothing proves nothing.
    pub fn passed(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty()
    }
}

/// Each old device's successor: the same card, or else one of its kind, in its place if possible.
fn pair<'a>(
    old: &[DeviceResults],
    mut free: Vec<&'a DeviceResults>,
) -> Vec<Option<&'a DeviceResults>> {
    let rules: [fn(&DeviceResults, &DeviceResults) -> bool; 3] = [
        |a, b| a.uuid.is_some() && (&a.uuid, &a.platform) == (&b.uuid, &b.platform),
        |a, b| (&a.id, &a.name, &a.platform) == (&b.id, &b.name, &b.platform),
        |a, b| (&a.name, &a.platform) == (&b.name, &b.platform),
    ];
    let mut successors = vec![None; old.len()];
    for is_same in rules {
        for (before, successor) in old.iter().zip(&mut successors).filter(|(_, s)| s.is_none()) {
            *successor =
                free.iter().position(|after| is_same(before, after)).map(|at| free.remove(at));
        }
    }
    successors
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    const VERSION_1: &str = include_str!("../../tests/data/peak-v1.json");

    fn regressions(change: impl Fn(&mut Value), tolerance: f64) -> Vec<String> {
        let mut json = serde_json::from_str(VERSION_1).unwrap();
        change(&mut json);
        let [old, new] = [VERSION_1, &json.to_string()].map(|text| parse(text).unwrap());
        Comparison::of(&old, &new, Some(&[]), tolerance).regressions
    }

    fn scaling(label: &str, factor: f64) -> impl Fn(&mut Value) {
        move |json| {
            let rows = json["devices"][0]["results"].as_array_mut().unwrap();
            let row = rows.iter_mut().find(|row| row["label"] == label).unwrap();
            row["value"] = json!(row["value"].as_f64().unwrap() * factor);
        }
    }

    #[test]
    fn a_version_1_file_opens_whole() {
        let mut saved: Value = serde_json::from_str(VERSION_1).unwrap();
        saved.as_object_mut().unwrap().retain(|key, _| key != "faults" && key != "baseline");
        assert_eq!(json!(parse(VERSION_1).unwrap()), saved);
    }

    #[test]
    fn only_a_slowdown_beyond_the_tolerance_counts() {
        for (label, slower, faster) in [("double4", 0.8, 2.0), ("Kernel launch latency", 1.25, 0.5)]
        {
            let found = regressions(scaling(label, slower), 19.0);
            assert!(
                matches!(&found[..], [one] if one.contains(label) && one.ends_with("20% slower"))
            );
            assert_eq!(regressions(scaling(label, slower), 21.0), [""; 0]);
            assert_eq!(regressions(scaling(label, faster), 0.0), [""; 0]);
        }
    }

    #[test]
    fn a_device_may_move_but_not_go() {
        assert_eq!(regressions(|json| json["devices"][0]["id"] = json!("3:1"), 0.0), [""; 0]);
        assert!(regressions(|json| json["devices"] = json!([]), 0.0)[0].ends_with("is gone"));
        let lost =
            |json: &mut Value| json["devices"][0]["results"][0]["status"] = json!("unsupported");
        assert!(regressions(lost, 99.0)[0].contains("float: no figure"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_file_is_refused_or_equals_itself(at in 0..VERSION_1.len(), junk in "[-0-9e\",:{}\\[\\]a]{0,3}") {
            let text = format!("{}{junk}{}", &VERSION_1[..at], &VERSION_1[at + 1..]);
            if let Ok(results) = parse(&text) {
                prop_assert!(Comparison::of(&results, &results, Some(&[]), 0.0).compared > 0);
            }
        }
    }
}
