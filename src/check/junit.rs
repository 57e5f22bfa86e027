//! The verdict as JUnit XML. It has a failure or an error exactly when the check does not pass.

use itertools::Itertools;
use quick_xml::escape::escape;

use super::device::DeviceVerdict;
use super::features;
use super::fleet::Fleet;
use super::verdict::Verdict;
use crate::snapshot::{Cause, Skip};
use crate::text::printable;

const CLASS: &str = "clinfo.check";

struct Case {
    name: String,
    outcome: Outcome,
    message: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failure,
    Error,
    Skipped,
}

fn cases(verdict: &Verdict) -> Vec<Case> {
    let (outcome, message) = if verdict.has_enough() {
        (Outcome::Passed, verdict.with_partitions(&verdict.tally()))
    } else {
        (Outcome::Failure, verdict.summary())
    };
    let mut cases = vec![Case { name: "device count".into(), outcome, message }];
    // What does not count is a failure only if too few devices pass.
    let uncounted = if verdict.has_enough() { Outcome::Skipped } else { Outcome::Failure };
    for device in &verdict.devices {
        let outcome = device_outcome(device, uncounted);
        let message = format!("{}: {}", device.located(device.title()), device.message());
        cases.push(Case { name: device.title(), outcome, message });
        cases.extend(test_cases(device));
    }
    for platform in &verdict.failed_platforms {
        cases.push(Case {
            name: platform.title(),
            outcome: uncounted,
            message: platform.message(),
        });
    }
    for (number, fault) in (1..).zip(&verdict.faults) {
        let name = format!("driver fault {number}");
        cases.push(Case { name, outcome: Outcome::Error, message: verdict.told(fault) });
    }
    cases
}

/// One for each file that was built, and each feature.
fn test_cases(device: &DeviceVerdict) -> Vec<Case> {
    let mut cases = Vec::new();
    for build in &device.results.builds {
        cases.push(Case {
            name: format!("{}: build {}", device.title(), build.file),
            outcome: if build.passes() { Outcome::Passed } else { Outcome::Failure },
            message: build.lines().iter().map(|line| line.trim()).join(" | "),
        });
    }
    for row in &device.results.features {
        let outcome = match row.outcome() {
            features::Outcome::Works => Outcome::Passed,
            features::Outcome::Untested => Outcome::Skipped,
            _ => Outcome::Failure,
        };
        let message = format!("{}: {}", row.outcome().word(), row.detail());
        cases.push(Case { name: format!("{}: {}", device.title(), row.name), outcome, message });
    }
    cases
}

fn device_outcome(device: &DeviceVerdict, uncounted: Outcome) -> Outcome {
    if !device.matches() {
        return if device.is_spared { Outcome::Skipped } else { uncounted };
    }
    if device.passes() {
        return Outcome::Passed;
    }
    let had_no_time = device
        .results
        .failure()
        .is_some_and(|failure| failure.cause == Cause::Skipped(Skip::Deadline));
    if had_no_time { Outcome::Skipped } else { Outcome::Failure }
}

/// The cases of one machine.
struct Suite<'a> {
    class: String,
    host: Option<&'a str>,
    cases: Vec<Case>,
}

pub fn of_machine(verdict: &Verdict) -> String {
    let host = verdict.origin.host.as_deref();
    document(&[Suite { class: CLASS.into(), host, cases: cases(verdict) }])
}

/// CI systems show a case's class, and few its suite, so the class names the machine.
pub fn of_fleet(fleet: &Fleet) -> String {
    let mut suites = Vec::new();
    for machine in &fleet.machines {
        suites.push(Suite {
            class: format!("{CLASS}.{}", machine.name),
            host: machine.verdict.origin.host.as_deref(),
            cases: cases(&machine.verdict),
        });
    }
    document(&suites)
}

/// What stands in place of an earlier run's report, until this run has its own.
pub fn unfinished() -> String {
    let message = "clinfo check has not finished; its messages say why".into();
    let cases = vec![Case { name: "device count".into(), outcome: Outcome::Failure, message }];
    document(&[Suite { class: CLASS.into(), host: None, cases }])
}

fn document(suites: &[Suite]) -> String {
    let all: Vec<&Case> = suites.iter().flat_map(|suite| &suite.cases).collect();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites {}>\n", totals(&all));
    for Suite { class, host, cases } in suites {
        let own: Vec<&Case> = cases.iter().collect();
        let (totals, skipped) = (totals(&own), count(&own, Outcome::Skipped));
        xml += &format!(r#"  <testsuite name="clinfo check" {totals} skipped="{skipped}""#);
        if let Some(host) = host {
            xml += &format!(r#" hostname="{}""#, escape(printable(host)));
        }
        xml += ">\n";
        for case in cases {
            xml += &case.to_xml(class);
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn totals(cases: &[&Case]) -> String {
    let (failures, errors) = (count(cases, Outcome::Failure), count(cases, Outcome::Error));
    format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, cases.len())
}

fn count(cases: &[&Case], outcome: Outcome) -> usize {
    cases.iter().filter(|case| case.outcome == outcome).count()
}

impl Case {
    fn to_xml(&self, class: &str) -> String {
        let class = escape(printable(class));
        let name = escape(printable(&self.name));
        let message = escape(printable(&self.message));
        let element = |tag| format!(r#"<{tag} message="{message}">{message}</{tag}>"#);
        let body = match self.outcome {
            Outcome::Passed => format!("<system-out>{message}</system-out>"),
            Outcome::Failure => element("failure"),
            Outcome::Error => element("error"),
            Outcome::Skipped => element("skipped"),
        };
        format!("    <testcase classname=\"{class}\" name=\"{name}\">{body}</testcase>\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_stays_text(chars: Vec<char>, markup in "[<>&\"'\\]\u{fffe}\u{ffff}]{0,4}") {
            let text = String::from_iter(chars) + &markup;
            let xml = Case { name: text.clone(), outcome: Outcome::Failure, message: text.clone() }.to_xml(&text);
            let document = roxmltree::Document::parse(&xml)?;
            prop_assert_eq!(document.root_element().attribute("name"), Some(&*printable(&text)));
            prop_assert_eq!(document.descendants().filter(roxmltree::Node::is_element).count(), 2);
        }
    }
}
