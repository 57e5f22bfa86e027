//! The verdict as JUnit XML. It has a failure or an error exactly when the check does not pass.

use quick_xml::escape::escape;

use super::device::DeviceVerdict;
use super::verdict::Verdict;
use crate::snapshot::{Cause, Skip};
use crate::text::printable;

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
    let outcome = if verdict.has_enough() { Outcome::Passed } else { Outcome::Failure };
    let mut cases = vec![Case { name: "device count".into(), outcome, message: verdict.summary() }];
    // What does not count is a failure only if too few devices pass.
    let uncounted = if verdict.has_enough() { Outcome::Skipped } else { Outcome::Failure };
    for device in &verdict.devices {
        let outcome = device_outcome(device, uncounted);
        cases.push(Case { name: device.title(), outcome, message: device.message() });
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
        cases.push(Case { name, outcome: Outcome::Error, message: fault.to_string() });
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
    let had_no_time =
        device.failure().is_some_and(|failure| failure.cause == Cause::Skipped(Skip::Deadline));
    if had_no_time { Outcome::Skipped } else { Outcome::Failure }
}

pub fn report(verdict: &Verdict) -> String {
    let cases = cases(verdict);
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let (failures, errors, skipped) =
        (count(Outcome::Failure), count(Outcome::Error), count(Outcome::Skipped));
    let totals = format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, cases.len());
    let cases: String = cases.iter().map(Case::to_xml).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
  <testsuite name="clinfo check" {totals} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

impl Case {
    fn to_xml(&self) -> String {
        let name = escape(printable(&self.name));
        let message = escape(printable(&self.message));
        let element = |tag| format!(r#"<{tag} message="{message}">{message}</{tag}>"#);
        let body = match self.outcome {
            Outcome::Passed => format!("<system-out>{message}</system-out>"),
            Outcome::Failure => element("failure"),
            Outcome::Error => element("error"),
            Outcome::Skipped => element("skipped"),
        };
        format!("    <testcase classname=\"clinfo.check\" name=\"{name}\">{body}</testcase>\n")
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
            let xml = Case { name: text.clone(), outcome: Outcome::Failure, message: text.clone() }.to_xml();
            let document = roxmltree::Document::parse(&xml)?;
            prop_assert_eq!(document.root_element().attribute("name"), Some(&*printable(&text)));
            prop_assert_eq!(document.descendants().filter(roxmltree::Node::is_element).count(), 2);
        }
    }
}
