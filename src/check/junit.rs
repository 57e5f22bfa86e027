//! The verdict as JUnit XML. It has a failure or an error exactly when the check does not pass.

use quick_xml::escape::escape;

use super::verdict::Verdict;
use crate::text::printable;

/// A test case: its name, its outcome's element, and the message.
struct Case(String, Option<&'static str>, String);

pub fn report(verdict: &Verdict) -> String {
    let shortage = (!verdict.has_enough()).then_some("failure");
    let count = Case("device count".into(), shortage, verdict.summary());
    let devices = verdict.devices.iter().map(|device| {
        let outcome = match device.matches() {
            true if device.passes() => None,
            true if device.failure().is_some_and(|f| f.is_deadline() && f.is_skipped()) => {
                Some("skipped")
            }
            true => Some("failure"),
            false if device.is_spared => Some("skipped"),
            // A device that does not match is a failure only if too few others pass.
            false => shortage.or(Some("skipped")),
        };
        Case(device.title(), outcome, device.message())
    });
    let platforms = verdict.failed_platforms.iter();
    let platforms = platforms.map(|p| Case(p.title(), shortage.or(Some("skipped")), p.message()));
    let faults = (1..).zip(&verdict.faults);
    let faults = faults
        .map(|(n, fault)| Case(format!("driver fault {n}"), Some("error"), fault.to_string()));
    let cases: Vec<Case> =
        [count].into_iter().chain(devices).chain(platforms).chain(faults).collect();

    let [failures, errors, skipped] = ["failure", "error", "skipped"]
        .map(|element| cases.iter().filter(|case| case.1 == Some(element)).count());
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
        let [name, message] = [&self.0, &self.2].map(|text| escape(printable(text)));
        let body = match self.1 {
            Some(element) => format!(r#"<{element} message="{message}">{message}</{element}>"#),
            None => format!("<system-out>{message}</system-out>"),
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
            let xml = Case(text.clone(), Some("failure"), text.clone()).to_xml();
            let document = roxmltree::Document::parse(&xml)?;
            prop_assert_eq!(document.root_element().attribute("name"), Some(&*printable(&text)));
            prop_assert_eq!(document.descendants().filter(roxmltree::Node::is_element).count(), 2);
        }
    }
}
