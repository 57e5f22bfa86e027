//! Which cases share a kernel. Each build has a cost of its own, but one kernel must not take a slow
//! compiler anywhere near its time limit.

use indexmap::IndexMap;

use super::work::Assignment;
use crate::catalog::images;

/// The weight of one kernel's cases.
const MAX_WEIGHT: usize = 96;
/// Each barrier makes a loop over the work items on a CPU.
const BARRIER_WEIGHT: usize = 4;
/// Any device takes this many pipes, and enough bytes of arguments for this many images.
const MAX_PIPES: usize = 8;
const MAX_IMAGES: usize = 24;

pub fn batches(assignments: &[Assignment], max_images: usize) -> Vec<Vec<&Assignment>> {
    let mut kinds: IndexMap<_, Vec<&Assignment>> = IndexMap::new();
    for assignment in assignments {
        let kind = (
            &assignment.options,
            assignment.case.launch,
            assignment.case.image().map(|(list, _)| images::arguments(list.id).1),
        );
        kinds.entry(kind).or_default().push(assignment);
    }
    let mut batches: Vec<Vec<&Assignment>> = Vec::new();
    for assignments in kinds.into_values() {
        let mut room = 0;
        for assignment in assignments {
            let weight = weight(assignment, max_images);
            if weight > room {
                batches.push(Vec::new());
                room = MAX_WEIGHT;
            }
            room = room.saturating_sub(weight);
            batches.last_mut().expect("one was pushed").push(assignment);
        }
    }
    batches
}

fn weight(Assignment { case, .. }: &Assignment, max_images: usize) -> usize {
    if case.image().is_some() {
        return MAX_WEIGHT.div_ceil(max_images.min(MAX_IMAGES));
    }
    if case.object.is_some() {
        return MAX_WEIGHT.div_ceil(MAX_PIPES);
    }
    // The collectives of work groups and sub-groups have barriers inside them.
    let has_barrier =
        case.code.iter().any(|line| line.contains("barrier") || line.contains("group_"));
    if has_barrier { BARRIER_WEIGHT } else { 1 }
}
