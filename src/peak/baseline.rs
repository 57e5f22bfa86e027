//! Comparing results with those of an earlier run.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::comparison::{Comparison, Reference};
use super::numbers::number;
use super::results::{DeviceResults, Outcome, Results, Row, SOAK_LOAD, Spread};
use crate::diff::pairing::Pairing;
use crate::protocol::Test;
use crate::snapshot::is_blank;
use crate::streams::{input, note};

pub struct Baseline {
    devices: Vec<DeviceResults>,
}

impl Baseline {
    /// Keeps only the rows of these tests.
    pub fn read(path: &Path, tests: &[Test]) -> anyhow::Result<Baseline> {
        let results = input::read(path).and_then(|text| parse(&text));
        let Results { mut devices, .. } =
            results.with_context(|| format!("cannot use {} as a baseline", input::shown(path)))?;
        for device in &mut devices {
            device.results.retain(|row| tests.contains(&row.test));
        }
        let has_other_load = |device: &DeviceResults| {
            device.soak.as_ref().is_some_and(|soak| soak.load != SOAK_LOAD)
        };
        if tests.contains(&Test::Soak) && devices.iter().any(has_other_load) {
            note(
                "the baseline's soak had another release's load, and is not compared; save a new one",
            );
            for device in &mut devices {
                device.results.clear();
            }
        }
        Ok(Baseline { devices })
    }

    pub fn is_empty(&self) -> bool {
        self.devices.iter().flat_map(|device| &device.results).all(|row| row.value().is_none())
    }

    /// `others` are the machine's devices that were not measured. If they are not known, as with
    /// `-d`, no device is reported as gone.
    pub fn compare(
        &self,
        measured: &[DeviceResults],
        others: Option<&[DeviceResults]>,
        tolerance: f64,
    ) -> Comparison {
        let old: Vec<_> = self.devices.iter().collect();
        let new: Vec<_> = measured.iter().chain(others.unwrap_or_default()).collect();
        let mut pairing = Pairing::new(&old, &new);
        pairing.by(|device| {
            Some((device.uuid.as_ref().filter(|uuid| !is_blank(uuid))?, &device.platform))
        });
        pairing.by(|device| Some((&device.id, &device.name, &device.platform)));
        pairing.by(|device| Some((&device.name, &device.platform)));

        let mut comparison = Comparison::default();
        for [before, after] in pairing.pairs() {
            match (before.map(|index| old[index]), after.map(|index| measured.get(index))) {
                (Some(before), Some(Some(after))) => {
                    add(&mut comparison, &[before], after, tolerance)
                }
                (Some(before), None) if others.is_some() => {
                    comparison.regressions.push(format!("{}: the device is gone", before.title()));
                }
                (None, Some(Some(after))) => self.add_new(&mut comparison, after, tolerance),
                _ => {}
            }
        }
        comparison
    }

    fn add_new(&self, comparison: &mut Comparison, device: &DeviceResults, tolerance: f64) {
        if !device.has_name() {
            return comparison.leave_out(device, "does not give its name");
        }
        let is_alike = |old: &&DeviceResults| {
            (&old.platform, old.model()) == (&device.platform, device.model())
        };
        let alike: Vec<_> = self.devices.iter().filter(is_alike).collect();
        let outcome = if alike.is_empty() {
            "nor is its model, so it is not compared"
        } else {
            "and is compared with those of its model"
        };
        comparison
            .unmatched
            .push(format!("{} is not in the baseline, {outcome}", device.located()));
        add(comparison, &alike, device, tolerance);
    }
}

fn add(
    comparison: &mut Comparison,
    before: &[&DeviceResults],
    after: &DeviceResults,
    tolerance: f64,
) {
    for old in before.iter().take(1).flat_map(|device| &device.results) {
        let values = before.iter().filter_map(|device| device.row(old)?.value());
        let Some(then) = Spread::median(values.collect()) else { continue };
        match after.row(old) {
            Some(Row { outcome: Outcome::ZeroCopy(_), .. }) => {}
            Some(row) if row.value().is_some() => {
                comparison.hold(after, row, Reference { whose: "was", value: then, tolerance })
            }
            _ => comparison.accuse_in(after, old, &format!("no figure, was {}", number(then))),
        }
    }
}

fn parse(text: &str) -> anyhow::Result<Results> {
    const FOREIGN: &str = "it is not the output of 'clinfo peak --json'";
    #[derive(Deserialize)]
    struct Header {
        format: String,
        version: u64,
    }
    let Header { format, version } = serde_json::from_str(text).context(FOREIGN)?;
    ensure!(format == Results::FORMAT, FOREIGN);
    let known = Results::VERSION;
    ensure!(version == known, "it has format version {version}, and this clinfo knows {known}");
    let results: Results = serde_json::from_str(text).context("it is damaged")?;
    let mut figures =
        results.devices.iter().flat_map(|device| &device.results).filter_map(Row::value);
    ensure!(figures.all(|value| value > 0.0), "it has a figure that is not above 0");
    Ok(results)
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
        Baseline { devices: old.devices }.compare(&new.devices, Some(&[]), tolerance).regressions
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
        for later_key in ["pci", "board", "numa_node", "memory"] {
            saved["devices"][0][later_key] = Value::Null;
        }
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
                let baseline = Baseline { devices: results.devices };
                prop_assert!(baseline.compare(&baseline.devices, Some(&[]), 0.0).compared > 0);
            }
        }
    }
}
