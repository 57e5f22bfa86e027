//! Comparing results with those of an earlier run.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Serialize;

use super::results::{DeviceResults, Figure, Outcome, Results, Row};
use super::text::{number, title};
use crate::files;
use crate::pairing::Pairing;
use crate::protocol::Test;

pub struct Baseline {
    devices: Vec<DeviceResults>,
    tolerance_percent: f64,
}

impl Baseline {
    /// Keeps only the rows of these tests.
    pub fn read(path: &Path, tests: &[Test], tolerance_percent: f64) -> anyhow::Result<Baseline> {
        let results = files::read(path).and_then(|text| parse(&text));
        let Results { mut devices, .. } =
            results.with_context(|| format!("cannot use {} as a baseline", files::shown(path)))?;
        devices.iter_mut().for_each(|device| device.results.retain(|r| tests.contains(&r.test)));
        Ok(Baseline { devices, tolerance_percent })
    }

    /// `others` are the machine's devices that were not measured. If they are not known, as with
    /// `-d`, no device is reported as gone.
    pub fn compare(
        &self,
        measured: &[DeviceResults],
        others: Option<&[DeviceResults]>,
    ) -> Comparison {
        let old = Vec::from_iter(&self.devices);
        let new = Vec::from_iter(measured.iter().chain(others.unwrap_or_default()));
        let mut pairing = Pairing::new(&old, &new);
        pairing.by(|device| Some((device.uuid.as_ref()?, &device.platform)));
        pairing.by(|device| Some((&device.id, &device.name, &device.platform)));
        pairing.by(|device| Some((&device.name, &device.platform)));

        let mut comparison = Comparison::default();
        for (before, [_, partner]) in old.iter().zip(pairing.pairs()) {
            if let Some(after) = partner.and_then(|index| measured.get(index)) {
                comparison.add(before, after, self.tolerance_percent);
            } else if partner.is_none() && others.is_some() {
                comparison.regressions.push(format!("{}: the device is gone", before.title()));
            }
        }
        comparison
    }
}

fn parse(text: &str) -> anyhow::Result<Results> {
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
    /// It fails if nothing could be compared.
    pub fn passed(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty()
    }

    fn add(&mut self, before: &DeviceResults, after: &DeviceResults, tolerance_percent: f64) {
        for (row, then) in before.results.iter().filter_map(|row| Some((row, figure(row)?))) {
            let same = after.results.iter().find(|r| (r.test, &r.label) == (row.test, &row.label));
            let loss = match same.map(|row| &row.outcome) {
                Some(Outcome::ZeroCopy(_)) => continue,
                Some(Outcome::Ok(Figure { value: now, unit, .. })) => {
                    self.compared += 1;
                    let speed =
                        if row.test == Test::KernelLatency { then / now } else { now / then };
                    let percent = 100.0 * (1.0 - speed);
                    if percent <= tolerance_percent {
                        continue;
                    }
                    format!("{} {unit}, was {}: {percent:.0}% slower", number(*now), number(then))
                }
                _ => format!("no figure, was {}", number(then)),
            };
            let what = match title(row.test) {
                title if title == row.label => title.into(),
                title => format!("{title}, {}", row.label),
            };
            self.regressions.push(format!("{}: {what}: {loss}", after.title()));
        }
    }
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
        let baseline = Baseline { devices: old.devices, tolerance_percent: tolerance };
        baseline.compare(&new.devices, Some(&[])).regressions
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

    #[test]
    fn a_copy_that_became_zero_copy_is_no_regression_and_a_lone_row_is_named_once() {
        let mapped =
            |json: &mut Value| json["devices"][0]["results"][0]["status"] = json!("zero-copy");
        assert_eq!(regressions(mapped, 0.0), [""; 0]);
        let found = regressions(scaling("Kernel launch latency", 2.0), 0.0);
        assert_eq!(found[0].matches("Kernel launch latency").count(), 1);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_file_is_refused_or_equals_itself(at in 0..VERSION_1.len(), junk in "[-0-9e\",:{}\\[\\]a]{0,3}") {
            let text = format!("{}{junk}{}", &VERSION_1[..at], &VERSION_1[at + 1..]);
            if let Ok(results) = parse(&text) {
                let baseline = Baseline { devices: results.devices, tolerance_percent: 0.0 };
                prop_assert!(baseline.compare(&baseline.devices, Some(&[])).compared > 0);
            }
        }
    }
}
