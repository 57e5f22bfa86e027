//! Lines of evidence that several rules give.

use itertools::Itertools;

use crate::doctor::driver::Driver;
use crate::doctor::facts::Facts;
use crate::doctor::host::Change;
use crate::doctor::knowledge::variables::SHOWN;
use crate::doctor::trials::{Bare, Inquiry, Outcome};
use crate::text::quoted;

/// How much of a driver's output is evidence.
pub const QUOTED_LINES: usize = 5;

/// `None` stands for all the drivers together.
pub fn who(facts: &Facts, driver: Option<&Driver>) -> String {
    let only = facts.drivers.iter().exactly_one().ok().filter(|_| facts.can_choose_drivers());
    driver.or(only).map_or("a driver".into(), Driver::title)
}

pub fn output_tail(output: &[String]) -> Vec<String> {
    let said: Vec<&String> =
        output.iter().filter(|line| !line.contains("POCL_DEBUG flags")).collect();
    let last = &said[said.len().saturating_sub(QUOTED_LINES)..];
    last.iter().map(|line| format!("it printed: {}", line.trim())).collect()
}

pub fn sought(outcome: &Outcome) -> Vec<String> {
    outcome.sought.iter().map(|name| format!("it looked in vain for {name}")).collect()
}

pub fn release(driver: &Driver) -> Option<String> {
    Some(format!("the runtime is {}", driver.release()?))
}

/// What a removal takes away. Only the values of variables that hold no secrets are told.
pub fn removed(facts: &Facts, removal: &Change) -> String {
    let name = removal.name().to_string_lossy();
    match removal {
        Change::RemoveEntry(_, entry) => format!("{} in {name}", quoted(entry)),
        Change::NewFolder(_) => format!("a cache or setting in {name}"),
        _ if SHOWN.contains(&&*name) => facts.environment.assignment(&name).unwrap_or_default(),
        _ => name.into(),
    }
}

/// What the trials have shown, beyond the failure itself.
pub fn of_inquiry(facts: &Facts, inquiry: &Inquiry) -> Vec<String> {
    let mut lines = Vec::new();
    if inquiry.at_times.is_some() {
        lines.push("it comes and goes, whatever the environment".into());
    }
    if let Some(cure) = inquiry.cure.as_ref().filter(|cure| !cure.removals.is_empty()) {
        let removed = cure.removals.iter().map(|removal| removed(facts, removal)).join(" and ");
        lines.push(format!("without {removed} it starts, but lists no device"));
    }
    match &inquiry.bare {
        Some(bare) if bare.fails_alike => lines.push("it fails in a bare environment too".into()),
        Some(bare) if !bare.needed.is_empty() => {
            lines.push(format!("it gets this far only with {}", needed(bare)));
        }
        _ => {}
    }
    for limit in &facts.system.tight_limits {
        lines.push(format!("every trial ran under {limit}"));
    }
    lines
}

/// A variable that is needed is innocent, so only one that a report shows anyway is named.
fn needed(bare: &Bare) -> String {
    let names: Vec<_> = bare.needed.iter().map(|change| change.name().to_string_lossy()).collect();
    if names.iter().all(|name| SHOWN.contains(&&**name)) {
        names.iter().unique().join(" and ")
    } else {
        "some variables of this environment".into()
    }
}

/// Each item stands for a trial that ran.
pub fn ruled_out(facts: &Facts, driver: Option<&Driver>) -> Option<String> {
    let inquiry = &driver.map_or(facts.shared.as_ref(), |driver| driver.case.as_ref())?.inquiry;
    if inquiry.at_times.is_some() {
        return None;
    }
    let mut causes = Vec::new();
    if driver.is_some() && facts.drivers.len() > 1 {
        causes.push("other drivers (it does the same alone)".into());
    }
    if let Some(bare) = &inquiry.bare {
        let mut exceptions = bare.kept.clone();
        if !bare.needed.is_empty() {
            exceptions.push("those that it needs".into());
        }
        causes.push(if exceptions.is_empty() {
            "variables (it does the same without them)".into()
        } else {
            format!("variables other than {}", exceptions.join(" and "))
        });
    }
    for switch in &inquiry.failed_switches {
        causes.push(format!("the want of {}", switch.iter().map(switched).join(" ")));
    }
    if causes.is_empty() { None } else { Some(format!("ruled out: {}", causes.join("; "))) }
}

fn switched(change: &Change) -> String {
    match change {
        Change::AddEntry(name, entry) => format!("{} in {name}", quoted(entry)),
        Change::Set(name, value) => format!("{name}={}", quoted(value)),
        Change::NewFolder(name) => format!("a new {name}"),
        Change::Unset(name) | Change::RemoveEntry(name, _) => format!("another {}", name.display()),
    }
}
