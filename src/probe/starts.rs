//! The starts that are under way or have ended: that of all drivers together, and that of each alone.
//! Each has a thread, and keeps all its time.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use super::alone::{self, Alone};
use super::group::Group;
use super::host::Host;
use super::options::{Attempt, Timeouts};
use super::supervisor::{Mode, Supervisor};
use super::worker_env::Output;
use crate::snapshot::{Culprit, Failure, Fault, Icd, Plan, Skip, Step};
use crate::streams::note;
use crate::sys;
use crate::sys::threads::{in_parallel, receive_until, spawn_or_run};

pub struct Starts {
    host: Arc<dyn Host>,
    events: Receiver<Event>,
    /// It goes once the last thread has its copy, so that the channel closes when all have ended.
    sender: Option<Sender<Event>>,
    timeouts: Timeouts,
    /// `None` while the drivers together are starting.
    together: Option<Result<Group, Failure>>,
    /// The registered drivers, once they are being tried alone.
    icds: Option<Vec<Icd>>,
    /// By the index of their drivers.
    alone: BTreeMap<usize, Alone>,
    /// The starts of each alone, which are abandoned if the drivers start together after all.
    trying: Attempt,
}

enum Event {
    Together(Result<Group, Failure>),
    Registered(Vec<Icd>),
    Tried(usize, Alone),
}

impl Starts {
    /// Begins to start all the drivers together, as an application would.
    pub fn begin(host: Arc<dyn Host>, plan: &Plan, timeouts: Timeouts) -> io::Result<Starts> {
        let supervisor =
            Supervisor::new(host.launcher(None, Output::Shown)?, Mode::Recover, timeouts)?;
        let plan = Plan { selection: plan.selection.clone(), ..Plan::default() };
        let (sender, events) = mpsc::channel();
        let own = sender.clone();
        spawn_or_run(move || _ = own.send(Event::Together(Group::start(supervisor, 0, &plan))));
        Ok(Starts {
            host,
            events,
            sender: Some(sender),
            timeouts,
            together: None,
            icds: None,
            alone: BTreeMap::new(),
            trying: Attempt::new(),
        })
    }

    /// Waits for the drivers together. If they fail or are slow, tries each alone. Returns when there
    /// are drivers to go on with, or every start has ended.
    pub fn wait(&mut self) {
        self.receive(self.timeouts.end_of_patience());
        let sender = self.sender.take().expect("this is the first wait");
        if self.has_started_together() {
            return;
        }
        let timeouts = self.timeouts.during(self.trying);
        let host = self.host.clone();
        spawn_or_run(move || try_each_alone(&*host, timeouts, &sender));
        let patience = self.timeouts.end_of_patience();
        while !self.has_started_together() && !self.has_tried_all() && self.receive(patience) {}
        if !self.has_started_together() && self.sound_drivers().is_empty() {
            self.wait_for_more();
        }
    }

    /// Waits until more drivers can be used than now. False if the starts have all ended without that.
    pub fn wait_for_more(&mut self) -> bool {
        let before = self.sound_drivers().len();
        while self.receive(None) {
            let has_more = self.has_started_together() || self.sound_drivers().len() > before;
            if has_more && !self.timeouts.is_expired() && !sys::has_caught_interrupt() {
                return true;
            }
        }
        false
    }

    fn wait_for_all(&mut self) {
        while self.receive(None) {}
    }

    /// False if nothing happens before `until`, or nothing is under way.
    fn receive(&mut self, until: Option<Instant>) -> bool {
        match receive_until(&self.events, until) {
            Some(Event::Together(started)) => {
                if started.is_ok() {
                    self.trying.abandon();
                }
                self.together = Some(started);
            }
            Some(Event::Registered(icds)) => self.icds = Some(icds),
            Some(Event::Tried(index, alone)) => _ = self.alone.insert(index, alone),
            None => return false,
        }
        true
    }

    pub fn has_started_together(&self) -> bool {
        matches!(self.together, Some(Ok(_)))
    }

    fn has_tried_all(&self) -> bool {
        self.icds.as_ref().is_some_and(|icds| icds.len() == self.alone.len())
    }

    pub fn are_under_way(&self) -> bool {
        self.together.is_none() || !self.has_tried_all()
    }

    pub fn take_together(&mut self) -> Option<Group> {
        self.together.take_if(|started| started.is_ok())?.ok()
    }

    /// Those that have started alone, each once, in the order that they are registered.
    pub fn sound_drivers(&self) -> Vec<Icd> {
        let mut paths = Vec::new();
        let mut sound = Vec::new();
        for (icd, alone) in self.tried() {
            if let Alone::Started(path) = alone
                && (path.is_none() || !paths.contains(&path))
            {
                paths.push(path);
                sound.push(icd.clone());
            }
        }
        sound
    }

    fn tried(&self) -> impl Iterator<Item = (&Icd, &Alone)> {
        let icds = self.icds.as_deref().unwrap_or_default();
        self.alone.iter().map(|(&index, alone)| (&icds[index], alone))
    }

    /// Waits for every start to end, and gives the reasons why only these drivers were used.
    pub fn faults(&mut self, used: &[Icd]) -> Vec<Fault> {
        self.wait_for_all();
        let failure = match self.together.take() {
            Some(Err(failure)) => Some(failure),
            Some(Ok(group)) => group.fault(),
            None => None,
        };
        let is_late = failure.is_none() || self.sound_drivers() != used;
        let mut faults = failure.map(|failure| self.blame(failure)).unwrap_or_default();
        if is_late {
            let failure = Failure::skipped(Step::COUNT_PLATFORMS, Skip::StartedLate);
            faults.push(Fault { culprit: Culprit::Loader, failure });
        }
        faults
    }

    /// Who is the cause of this failure of the drivers together.
    fn blame(&self, failure: Failure) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (icd, alone) in self.tried() {
            if let Alone::Failed(failure) = alone {
                faults.push(Fault {
                    culprit: Culprit::Icds(vec![icd.clone()]),
                    failure: failure.clone(),
                });
            }
        }
        if !self.timeouts.is_expired() {
            faults.extend(alone::clashes(&*self.host, &self.sound_drivers(), self.timeouts));
        }
        // A driver that may only be slow does not explain a crash.
        let explains = |fault: &Fault| fault.failure.is_certain_fault() || failure.is_deadline();
        if !faults.iter().any(explains) {
            let culprit = match self.icds.as_deref() {
                Some([only]) => Culprit::Icds(vec![only.clone()]),
                _ => Culprit::Loader,
            };
            faults.insert(0, Fault { culprit, failure });
        }
        faults
    }
}

/// A start that is left running would leave its temporary folder behind.
impl Drop for Starts {
    fn drop(&mut self) {
        self.sender = None;
        self.trying.abandon();
        self.wait_for_all();
    }
}

fn try_each_alone(host: &dyn Host, timeouts: Timeouts, events: &Sender<Event>) {
    if timeouts.is_expired() {
        return;
    }
    let icds = host.registered_drivers(timeouts).unwrap_or_else(|error| {
        note(format_args!("cannot try the drivers one by one: {error}"));
        Vec::new()
    });
    _ = events.send(Event::Registered(icds.clone()));
    // A single driver has been tried alone already.
    if icds.len() < 2 || timeouts.is_expired() {
        return;
    }
    note(format_args!(
        "the drivers have not started together; trying each of {} alone",
        icds.len()
    ));
    in_parallel(icds.iter().enumerate(), |(index, icd)| {
        let alone = alone::try_alone(host, icd, timeouts).unwrap_or_else(|error| {
            note(format_args!("cannot try driver {icd} alone: {error}"));
            Alone::Unusable
        });
        _ = events.send(Event::Tried(index, alone));
    });
}
