//! Cutting a snapshot down to what a plan would have asked the machine, as `--from` needs.

use std::mem;

use super::device_id::DeviceList;
use super::fault::{Culprit, Fault};
use super::machine::Snapshot;
use super::plan::{Plan, Query};
use super::platform::Devices;
use super::subject::Subject;
use super::value::Answers;
use crate::catalog::Object;

/// Where the answers were first found.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Live,
    Report,
}

impl Snapshot {
    pub fn narrowed(mut self, plan: &Plan) -> Snapshot {
        let had_a_cell: Vec<bool> = self.faults.iter().map(|fault| self.has_cell(fault)).collect();
        self.platforms.retain(|platform| {
            plan.selection.has_platform(platform.number)
                && (!platform.is_null || plan.null_platform)
        });
        if !plan.loader {
            self.loader = None;
        }
        if !plan.null_behavior {
            self.null_behavior.clear();
        }
        let online = plan.all_queries(DeviceList::Online);
        let offline = plan.all_queries(DeviceList::Offline);
        if online.iter().all(|query| query.param.object != Object::Kernel) {
            self.build_log.clear();
        }

        // A snapshot that was taken live has a time, and answers to queries that were not due.
        let source = if self.origin.time.is_some() { Source::Live } else { Source::Report };
        for platform in &mut self.platforms {
            if plan.offline_queries.is_none() {
                platform.offline = None;
            }
            let mut own = mem::take(&mut platform.answers);
            keep_asked(&mut own, &online, None, source);
            for (id, answers) in platform.devices_mut() {
                if plan.selection.has_device(id) {
                    let queries = if id.is_offline() { &offline } else { &online };
                    keep_asked(answers, queries, Some(&own), source);
                } else {
                    answers.clear();
                }
            }
            platform.answers = own;
        }

        // Set aside the faults of calls that this plan would not have made.
        for (fault, had_a_cell) in mem::take(&mut self.faults).into_iter().zip(had_a_cell) {
            if !had_a_cell || self.has_cell(&fault) {
                self.faults.push(fault);
            } else if fault.culprit.platform().is_some_and(|number| self.platform(number).is_some())
            {
                self.unasked_faults.push(fault);
            }
        }
        self
    }

    /// Whether the fault stands in the place of some value.
    fn has_cell(&self, Fault { culprit, failure }: &Fault) -> bool {
        let is_among =
            |answers: &Answers| answers.values().any(|a| a.as_ref().err() == Some(failure));
        let is_instead = |list: &Devices| list.as_ref().err() == Some(failure);
        let is_own = match culprit {
            Culprit::Icds(_) => false,
            Culprit::Loader => self.loader.as_ref().is_some_and(|loader| is_among(&loader.answers)),
            Culprit::Platform { number, .. } => self.platform(*number).is_some_and(|platform| {
                is_among(&platform.answers)
                    || is_instead(&platform.online)
                    || platform.offline.as_ref().is_some_and(is_instead)
            }),
            Culprit::Device { id, .. } => self.answers(*id).is_some_and(is_among),
        };
        let cell = failure.to_string();
        is_own || self.null_behavior.iter().any(|call| call.outcome == cell)
    }
}

/// With `platform`, the answers are those of one of its devices. A value that a report printed
/// is kept whatever its gate, since the list of extensions may be the part that is wrong.
fn keep_asked(
    answers: &mut Answers,
    queries: &[Query],
    platform: Option<&Answers>,
    source: Source,
) {
    let mut unasked = mem::take(answers);
    for Query { param, gate } in queries {
        if unasked.is_empty() {
            break;
        }
        let Some(answer) = unasked.get(&param.id) else { continue };
        let subject = match platform {
            Some(platform) => Subject::new(platform).with_device(answers),
            None => Subject::new(answers),
        };
        let was_printed = source == Source::Report && answer.is_ok();
        if was_printed || subject.meets(gate) != Some(false) {
            answers.extend(unasked.remove_entry(&param.id));
        }
    }
}
