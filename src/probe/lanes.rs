//! Keeping a query that hangs from holding up the others. When one stalls, the platforms or devices
//! are dealt into lanes, which go on side by side with a worker each.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::launcher::Launcher;
use super::options::Timeouts;
use super::supervisor::{MAX_WORKERS, Stall, Supervisor};
use crate::protocol::Target;
use crate::snapshot::{Answers, Failure, Subject};
use crate::sys::threads::{in_parallel, lock};

/// A platform or a device, with the place for its answers.
pub struct Sheet<'a> {
    pub target: Target,
    /// A device's platform's answers.
    pub platform: Option<&'a Answers>,
    pub answers: &'a mut Answers,
}

impl Sheet<'_> {
    pub fn subject(&self) -> Subject<'_> {
        let own = Subject::new(self.answers);
        self.platform.map_or(own, |platform| Subject::new(platform).with_device(self.answers))
    }

    fn reborrow(&mut self) -> Sheet<'_> {
        Sheet { target: self.target, platform: self.platform, answers: self.answers }
    }
}

/// Asks whatever the sheets still lack. If the flag is set, it stops at a query that stalls.
pub type Work<'a> = &'a (dyn Fn(&mut Supervisor, &mut [Sheet], bool) -> Option<Stall> + Sync);

/// With `leaves_time`, lanes get only half of the time that remains before the deadline.
pub fn run(supervisor: &mut Supervisor, mut sheets: Vec<Sheet>, work: Work, leaves_time: bool) {
    let first_listed = |sheet: &Sheet| supervisor.faults.first_listed(sheet.target);
    let is_several = sheets.windows(2).any(|two| first_listed(&two[0]) != first_listed(&two[1]));
    let Some(stall) = work(supervisor, &mut sheets, is_several) else { return };
    let timeouts = supervisor.launcher.timeouts;
    split(supervisor, sheets, stall, work, if leaves_time { timeouts.halved() } else { timeouts });
}

/// Each platform gets a lane, and so does each device of the one that has stalled. A device that is
/// listed twice stays in one lane, so that it never has two contexts.
fn split(
    supervisor: &mut Supervisor,
    sheets: Vec<Sheet>,
    stall: Stall,
    work: Work,
    timeouts: Timeouts,
) {
    let lane_of = |target| match supervisor.faults.first_listed(target) {
        Target::Device(id) => (id.platform, id.index % MAX_WORKERS as u32),
        Target::Platform(id) => (id.number(), 0),
        Target::Loader => (0, 0),
    };
    let (stalled, _) = lane_of(stall.call().target);
    let mut lanes = BTreeMap::<_, Vec<Sheet>>::new();
    for sheet in sheets {
        let (platform, index) = lane_of(sheet.target);
        lanes.entry((platform, (platform == stalled).then_some(index))).or_default().push(sheet);
    }
    let lanes = Vec::from_iter(lanes.into_iter().map(|(key, sheets)| (key.0, Mutex::new(sheets))));

    let launcher = Launcher { timeouts, ..supervisor.launcher.clone() };
    let (faults, stall) = (&supervisor.faults, Mutex::new(Some(stall)));
    let results = in_parallel(&lanes, |(platform, sheets)| {
        let mut lane = Supervisor::new(launcher.clone(), faults.fork());
        let mut sheets = lock(sheets);
        for sheet in sheets.iter_mut() {
            let own = lock(&stall).take_if(|stall| stall.call().target == sheet.target);
            sheet.answers.extend(own.map(|stall| (stall.call().id, lane.resume(stall))));
        }
        match *platform == stalled {
            true => _ = work(&mut lane, &mut sheets, false),
            false => run(&mut lane, sheets.iter_mut().map(Sheet::reborrow).collect(), work, false),
        }
        (lane.faults, lane.broken)
    });
    let mut unserved = Vec::new();
    for ((_, sheets), (faults, broken)) in lanes.iter().zip(results) {
        let mut sheets = lock(sheets);
        let has_start_fault = faults.has_start_fault();
        supervisor.faults.merge(faults, &Vec::from_iter(sheets.iter().map(|sheet| sheet.target)));
        match broken {
            Some(_) if !has_start_fault => unserved.append(&mut sheets),
            broken => supervisor.broken = supervisor.broken.take().or(broken),
        }
    }
    // A limit on processes may have refused many workers at once, and still allow one.
    for sheet in &mut unserved {
        sheet.answers.retain(|_, answer| !answer.as_ref().is_err_and(Failure::is_skipped));
    }
    work(supervisor, &mut unserved, false);
}
