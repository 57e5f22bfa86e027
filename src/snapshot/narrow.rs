//! Cutting a snapshot down to what a plan would have asked the machine, as `--from` needs.

use std::mem;

use super::{Answer, Answers, Culprit, DeviceId, Devices, Fault, Plan, Query, Snapshot, Subject};
use crate::catalog::Object;

impl Snapshot {
    pub fn narrowed(mut self, plan: &Plan) -> Snapshot {
        let had_a_cell: Vec<bool> = self.faults.iter().map(|fault| self.has_cell(fault)).collect();
        self.platforms.retain(|platform| {
            plan.selection.has_platform(platform.number)
                && (!platform.is_null || plan.null_platform)
        });
        self.loader.take_if(|_| !plan.loader);
        self.null_behavior.retain(|_| plan.null_behavior);

        let queries = [plan.all_queries(false), plan.all_queries(true)];
        let builds = queries[0].iter().any(|query| query.param.object == Object::Kernel);
        self.build_log.retain(|_| builds);
        // A snapshot that was taken live has a time, and answers to queries that were not due.
        let is_report = self.origin.time.is_none();
        for platform in &mut self.platforms {
            keep_asked(&mut platform.answers, &queries[0], None, is_report);
            platform.offline.take_if(|_| plan.offline_queries.is_none());
            let lists = [(false, Some(&mut platform.online)), (true, platform.offline.as_mut())];
            for (offline, list) in lists {
                for (index, device) in (0..).zip(list.into_iter().flatten().flatten()) {
                    let id = DeviceId { platform: platform.number, offline, index };
                    let queries = &queries[usize::from(offline)];
                    let queries = if plan.selection.has_device(id) { &queries[..] } else { &[] };
                    keep_asked(device, queries, Some(&platform.answers), is_report);
                }
            }
        }

        // Drop the faults of calls that this plan would not have made.
        let faults = mem::take(&mut self.faults).into_iter().zip(had_a_cell);
        let faults = faults.filter(|(fault, had_a_cell)| !had_a_cell || self.has_cell(fault));
        self.faults = faults.map(|(fault, _)| fault).collect();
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
    is_report: bool,
) {
    let mut unasked = mem::take(answers);
    for Query { param, gate } in queries {
        if unasked.is_empty() {
            break;
        }
        let subject =
            platform.map_or(Subject::new(answers), |p| Subject::new(p).with_device(answers));
        let is_kept = |a: &Answer| (is_report && a.is_ok()) || subject.meets(gate) != Some(false);
        if unasked.get(&param.id).is_some_and(is_kept) {
            answers.extend(unasked.remove_entry(&param.id));
        }
    }
}
