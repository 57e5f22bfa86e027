//! The facts, and the findings that come of them.

use std::io;

use super::facts::Facts;
use super::gather::gather;
use super::host::{Gpu, Program};
use super::questions::wanting;
use super::rules::{self, Aim, Finding, Proposal};
use super::trials::{Depth, Lab, Outcome, Trial, Wanted};
use crate::probe::Timeouts;
use crate::sys::threads::in_parallel;

pub struct Diagnosis {
    pub(super) facts: Facts,
    /// The gravest first.
    pub(super) findings: Vec<Finding>,
}

impl Diagnosis {
    /// Only a failure to start a worker is an error.
    pub fn make(program: Option<&Program>, timeouts: Timeouts) -> io::Result<Diagnosis> {
        let (facts, lab) = gather(program, timeouts)?;
        let mut findings = rules::judge(&facts);
        in_parallel(&mut findings, |finding| {
            let Some(proposal) = &finding.proposal else { return };
            let has_helped = helps(&facts, &lab, finding, proposal);
            // A remedy that the deadline cut short has not been shown to fail.
            if has_helped || !timeouts.is_expired() {
                finding.record_trial(has_helped);
            }
        });
        if timeouts.is_expired() {
            findings.push(rules::deadline(&facts));
        } else {
            findings.extend(rules::unexplained(&facts, &findings));
        }
        for finding in &mut findings {
            rules::name_gpus(&facts, finding);
        }
        findings.sort_by_key(|finding| finding.severity);
        Ok(Diagnosis { facts, findings })
    }

    pub fn is_healthy(&self) -> bool {
        self.findings.iter().all(|finding| !finding.is_error())
    }
}

/// Whether a remedy that a rule has proposed brings back what was missing.
fn helps(facts: &Facts, lab: &Lab, finding: &Finding, proposal: &Proposal) -> bool {
    let mut lab = lab.clone();
    if facts.outcomes().any(Outcome::has_hung) {
        lab.timeouts = lab.timeouts.after_hang();
    }
    let outcome = lab.run(&Trial::default().with(&proposal.changes), Depth::Listing);
    let mut gpus: Vec<&Gpu> = facts.missing().collect();
    gpus.retain(|gpu| finding.gpus.contains(&gpu.address));
    let wanted = Wanted { any_device: gpus.is_empty(), ..wanting(facts, &gpus) };
    match proposal.aim {
        Aim::MoreDevices => {
            Wanted { any_device: true, ..wanted }.is_better(&outcome, &facts.together)
        }
        Aim::NewerLoader => {
            Wanted { newer_loader: true, ..wanted }.is_better(&outcome, &facts.together)
        }
        Aim::OtherDrivers => !outcome.has_fault() && wanted.is_gain(&outcome, &facts.together),
        Aim::OneDriver => !outcome.has_fault() && outcome.has_device(),
    }
}
