//! A machine whose workers are plain values, with traps in its drivers and devices.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME, Object};
use crate::probe::host::Host;
use crate::probe::options::Timeouts;
use crate::probe::worker::{Launcher, Worker};
use crate::probe::worker_env::Output;
use crate::protocol::{AnyAnswer, AnyCall, AnyResult, Opened, PlatformId, Target};
use crate::snapshot::{Cause, Culprit, DeviceId, Failure, Icd, Skip, Value};
use crate::sys::threads::lock;

/// How long a wait lasts if the code under test is wrong, and what it waits for never happens.
const GUARD: Duration = Duration::from_secs(20);

/// A device, whatever its number: the index of its driver, and its own.
pub type Card = (usize, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// That of a driver, by its index.
    Start(usize),
    PlatformQuery(usize, u32),
    Query(Card, u32),
    Build(Card),
    Test(Card),
}

#[derive(Clone, Debug)]
pub enum Trap {
    Error,
    Crash,
    /// Times out, but not before all these places have been reached.
    Hang(Vec<Place>),
    /// Answers, but not before all these places have been reached.
    Slow(Vec<Place>),
    /// Waits until nobody wants the answer any more.
    Forever,
}

#[derive(Default)]
pub struct Events {
    /// Each place that a call has come to, with the number of its worker.
    pub visits: Vec<(Place, usize)>,
    /// The places where a trap has cost a worker.
    pub faults: Vec<Place>,
    /// What must never happen.
    pub violations: Vec<String>,
    pub workers: usize,
    pub live_workers: usize,
    contexts: BTreeSet<Card>,
}

#[derive(Default)]
pub struct Machine {
    /// How many devices each driver has, in its one platform.
    pub drivers: Vec<u32>,
    pub traps: BTreeMap<Place, Trap>,
    /// The traps that spring only the first time.
    pub once: BTreeSet<Place>,
    /// How many workers the system allows at once.
    pub max_workers: Option<usize>,
    /// Once this place has been reached, new workers find one device fewer of each driver.
    pub shrinks_at: Option<Place>,
    pub events: Mutex<Events>,
    pub changed: Condvar,
}

pub fn card_name((driver, index): Card) -> String {
    format!("card {index} of driver {driver}")
}

pub fn driver_name(driver: usize) -> String {
    format!("driver {driver}")
}

impl Machine {
    pub fn events(&self) -> MutexGuard<'_, Events> {
        lock(&self.events)
    }

    fn visit(&self, place: Place, worker: usize, timeouts: Timeouts) -> Result<(), Cause> {
        let is_again = self.events().visits.iter().any(|&(earlier, _)| earlier == place);
        self.events().visits.push((place, worker));
        self.changed.notify_all();
        if is_again && self.once.contains(&place) {
            return Ok(());
        }
        let cause = match self.traps.get(&place) {
            None => return Ok(()),
            Some(Trap::Error) => return Err(Cause::Error(-5)),
            Some(Trap::Crash) => Cause::Crashed("SIGSEGV".into()),
            Some(Trap::Slow(places)) => return self.wait_for(Some(places), timeouts),
            Some(Trap::Forever) => return self.wait_for(None, timeouts),
            Some(Trap::Hang(places)) => {
                self.wait_for(Some(places), timeouts)?;
                Cause::TimedOut(Duration::from_secs(10))
            }
        };
        self.events().faults.push(place);
        Err(cause)
    }

    fn wait_for(&self, places: Option<&[Place]>, timeouts: Timeouts) -> Result<(), Cause> {
        const TICK: Duration = Duration::from_millis(5);
        let start = std::time::Instant::now();
        let mut events = self.events();
        while !timeouts.is_expired() {
            let is_reached = |place: &Place| events.visits.iter().any(|(own, _)| own == place);
            if places.is_some_and(|places| places.iter().all(is_reached)) {
                return Ok(());
            }
            if start.elapsed() > GUARD {
                events.violations.push(format!("a slow call held up {places:?}"));
                return Ok(());
            }
            events = self.changed.wait_timeout(events, TICK).unwrap().0;
        }
        Err(Cause::Deadline(start.elapsed()))
    }
}

impl Host for Arc<Machine> {
    fn launcher(&self, icds: Option<&[Icd]>, _: Output) -> io::Result<Arc<dyn Launcher>> {
        let drivers = match icds {
            Some(icds) => icds.iter().map(|icd| icd.library().parse().unwrap()).collect(),
            // Like ocl-icd, this loader has an order of its own.
            None => (0..self.drivers.len()).rev().collect(),
        };
        Ok(Arc::new(Loader { machine: self.clone(), drivers }))
    }

    fn registered_drivers(&self, _: Timeouts) -> io::Result<Vec<Icd>> {
        let icd = |driver: usize| Icd { file: None, contents: driver.to_string().into() };
        Ok((0..self.drivers.len()).map(icd).collect())
    }

    fn can_choose_drivers(&self) -> bool {
        true
    }
}

#[derive(Clone)]
struct Loader {
    machine: Arc<Machine>,
    drivers: Vec<usize>,
}

impl Launcher for Loader {
    fn launch(&self, timeouts: Timeouts) -> io::Result<Box<dyn Worker>> {
        let mut events = self.machine.events();
        if Some(events.live_workers) == self.machine.max_workers {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        events.workers += 1;
        events.live_workers += 1;
        let loader = self.clone();
        Ok(Box::new(Process { loader, number: events.workers, first: 0, is_lost: false, timeouts }))
    }
}

struct Process {
    loader: Loader,
    number: usize,
    /// The number of its first platform.
    first: u32,
    is_lost: bool,
    timeouts: Timeouts,
}

impl Process {
    /// The NULL platform, whose number is none of these, is the first again.
    fn driver(&self, platform: u32) -> usize {
        let drivers = &self.loader.drivers;
        *drivers.get((platform - self.first) as usize).unwrap_or(&drivers[0])
    }

    fn card(&self, id: DeviceId) -> Card {
        (self.driver(id.platform), id.index)
    }

    fn visit(&self, place: Place) -> Result<(), Cause> {
        self.loader.machine.visit(place, self.number, self.timeouts)
    }

    fn visit_in_context(&self, card: Card, place: Place) -> Result<(), Cause> {
        let machine = &self.loader.machine;
        if !machine.events().contexts.insert(card) {
            machine.events().violations.push(format!("{card:?} had two contexts"));
        }
        let result = self.visit(place);
        machine.events().contexts.remove(&card);
        result
    }

    fn answer(&mut self, call: &AnyCall) -> Result<AnyAnswer, Cause> {
        Ok(match call {
            AnyCall::ListPlatforms(call) => {
                self.first = call.first;
                for &driver in &self.loader.drivers {
                    self.visit(Place::Start(driver))?;
                }
                AnyAnswer::ListPlatforms(self.loader.drivers.len() as u32)
            }
            AnyCall::ListDevices(call) => {
                let machine = &self.loader.machine;
                let has_shrunk = machine
                    .events()
                    .visits
                    .iter()
                    .any(|&(place, _)| Some(place) == machine.shrinks_at);
                let count =
                    machine.drivers[self.driver(call.platform.number())] - u32::from(has_shrunk);
                let platform = match call.platform {
                    PlatformId::Listed(number) => number,
                    PlatformId::Null(_) => self.first,
                };
                AnyAnswer::ListDevices((0..count).map(|i| DeviceId::online(platform, i)).collect())
            }
            AnyCall::GetInfo(call) => AnyAnswer::GetInfo(match call.target {
                Target::Device(id) if call.param().object == Object::Kernel => {
                    self.visit_in_context(self.card(id), Place::Build(self.card(id)))?;
                    Value::Number(32)
                }
                Target::Device(id) => {
                    self.visit(Place::Query(self.card(id), call.id))?;
                    value(call.id, CL_DEVICE_NAME.id, card_name(self.card(id)))
                }
                Target::Platform(id) => {
                    let driver = self.driver(id.number());
                    self.visit(Place::PlatformQuery(driver, call.id))?;
                    value(call.id, CL_PLATFORM_NAME.id, driver_name(driver))
                }
                Target::Loader => return Err(Cause::Error(-30)),
            }),
            AnyCall::RunTestKernel(call) => {
                let card = self.card(call.device);
                self.visit_in_context(card, Place::Test(card))?;
                AnyAnswer::RunTestKernel(vec![card_name(card)])
            }
            AnyCall::OpenLibraries(_) => AnyAnswer::OpenLibraries(Opened::NotDriver),
            _ => unimplemented!("no test makes this call"),
        })
    }
}

/// Each answer says whose it is.
fn value(id: u32, name_id: u32, name: String) -> Value {
    Value::Text(if id == name_id { name } else { format!("{id:#x} of {name}") })
}

impl Worker for Process {
    fn send(&mut self, _: &[AnyCall], timeouts: Timeouts) {
        self.timeouts = timeouts;
    }

    fn receive(&mut self, call: &AnyCall, _: &dyn Fn() -> Culprit) -> AnyResult {
        if self.is_lost {
            self.loader.machine.events().violations.push("a lost worker was called".into());
        }
        let answer = if self.timeouts.is_expired() {
            Err(Cause::Skipped(Skip::Deadline))
        } else {
            self.answer(call)
        };
        self.is_lost = !matches!(answer, Ok(_) | Err(Cause::Error(_)));
        answer.map_err(|cause| Failure::new(call.first_step(), cause))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.loader.machine.events().live_workers -= 1;
    }
}
