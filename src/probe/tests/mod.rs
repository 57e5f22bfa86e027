//! What to ask next, whom to blame and when to give up, on machines that need no process.
//!
//! No test is timed. A hang lasts until the work that should go on beside it has been done.

mod machine;

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use itertools::Itertools;
use proptest::prelude::*;

use super::command::run_on;
use super::options::Timeouts;
use super::survey::Probe;
use crate::catalog::*;
use crate::protocol::RunTestKernel;
use crate::snapshot::{Answers, Cause, Culprit, Failure, Plan, Query, Skip, Snapshot};
use machine::{Card, Machine, Place, Trap, card_name, driver_name};

const DEVICE_PARAMS: [&Param; 7] = [
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR,
    CL_DEVICE_VERSION,
    CL_DRIVER_VERSION,
    CL_DEVICE_PROFILE,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_TYPE,
];
const BUILD: &Param = CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;

type TestResult = Result<Vec<String>, Failure>;

/// What came of a run like `check --run`'s.
struct Run {
    machine: Arc<Machine>,
    snapshot: Snapshot,
    tests: BTreeMap<Card, TestResult>,
}

fn plan() -> Plan {
    let params = DEVICE_PARAMS.into_iter().chain([BUILD, CL_PLATFORM_NAME, CL_PLATFORM_VENDOR]);
    Plan {
        queries: params.map(|param| Query { param, gate: Gate::Always }).collect(),
        ..Plan::default()
    }
}

fn machine(drivers: &[u32], traps: impl IntoIterator<Item = (Place, Trap)>) -> Machine {
    Machine { drivers: drivers.into(), traps: traps.into_iter().collect(), ..Machine::default() }
}

fn driver_of(snapshot: &Snapshot, platform: u32) -> usize {
    let name = snapshot.platform(platform).unwrap().subject().name(CL_PLATFORM_NAME);
    name.strip_prefix("driver ").unwrap().parse().unwrap()
}

fn test_each_device(probe: &mut Probe) -> BTreeMap<Card, TestResult> {
    let (sender, results) = mpsc::channel();
    while let Some(ids) = probe.next_devices() {
        for device in ids {
            let sender = sender.clone();
            // The deadline may have come before the platform's name.
            if probe.snapshot.device(device).unwrap().text(CL_PLATFORM_NAME).is_none() {
                continue;
            }
            let card = (driver_of(&probe.snapshot, device.platform), device.index);
            probe.test(device, move |supervisor| {
                let result = supervisor.ask(RunTestKernel { device, double: false, half: false });
                sender.send((card, result)).unwrap();
            });
        }
    }
    results.try_iter().collect()
}

impl Run {
    fn of(machine: Machine) -> Run {
        Run::with(machine, &plan(), None)
    }

    fn with(machine: Machine, plan: &Plan, deadline: Option<Duration>) -> Run {
        let machine = Arc::new(machine);
        let timeouts = Timeouts::new(None, deadline);
        let (snapshot, tests) =
            run_on(Arc::new(machine.clone()), plan, timeouts, test_each_device).unwrap();
        assert_eq!(machine.events().violations, [""; 0]);
        assert_eq!(machine.events().live_workers, 0);
        Run { machine, snapshot, tests }
    }

    fn answers(&self, (driver, index): Card) -> &Answers {
        let mut platforms = self.snapshot.platforms.iter();
        let platform = platforms.find(|p| driver_of(&self.snapshot, p.number) == driver).unwrap();
        &platform.online.as_ref().unwrap()[index as usize]
    }

    fn faults(&self) -> Vec<String> {
        self.snapshot.faults.iter().map(ToString::to_string).collect()
    }

    /// Where each reported fault says that it happened.
    fn blamed(&self) -> Vec<String> {
        let mut blamed = Vec::new();
        for fault in &self.snapshot.faults {
            let step = &fault.failure.step;
            blamed.push(match &fault.culprit {
                Culprit::Loader => "the loader".into(),
                Culprit::Icds(icds) => format!("start of {}", icds.iter().join(" and ")),
                Culprit::Platform { number, .. } => {
                    format!("{step} of {}", driver_name(driver_of(&self.snapshot, *number)))
                }
                Culprit::Device { id, .. } => {
                    let card = (driver_of(&self.snapshot, id.platform), id.index);
                    format!("{step} of {}", card_name(card))
                }
            });
        }
        blamed.into_iter().sorted().collect()
    }

    /// Where each fault did happen, in the same words.
    fn sprung(&self) -> Vec<String> {
        let mut places = self.machine.events().faults.clone();
        // A driver that cannot start fails once with the others, and once alone.
        let starts =
            places.extract_if(.., |place| matches!(place, Place::Start(_))).sorted().dedup();
        let symbol = |id| by_id(id).unwrap().symbol;
        let words = starts.chain(places).map(|place| match place {
            Place::Start(driver) => format!("start of {driver}"),
            Place::PlatformQuery(driver, id) => {
                format!("get {} of {}", symbol(id), driver_name(driver))
            }
            Place::Query(card, id) => format!("get {} of {}", symbol(id), card_name(card)),
            Place::Build(card) | Place::Test(card) => {
                format!("create context of {}", card_name(card))
            }
        });
        words.sorted().collect()
    }
}

fn cards(drivers: &[u32]) -> Vec<Card> {
    let of_driver = |(driver, &count)| (0..count).map(move |index| (driver, index));
    drivers.iter().enumerate().flat_map(of_driver).collect()
}

#[derive(Clone, Debug)]
struct Case {
    drivers: Vec<u32>,
    traps: BTreeMap<Place, Trap>,
    once: Vec<Place>,
}

impl Case {
    fn has_started(&self, (driver, _): Card) -> bool {
        !self.traps.contains_key(&Place::Start(driver))
    }

    fn healthy_cards(&self) -> Vec<Card> {
        let mut healthy = cards(&self.drivers);
        healthy.retain(|&card| self.has_started(card));
        for place in self.traps.keys() {
            if let Place::Query(sick, _) | Place::Build(sick) | Place::Test(sick) = place {
                healthy.retain(|card| card != sick);
            }
        }
        healthy
    }

    /// Each hang lasts until every healthy card has come as far as it can meanwhile.
    fn machine(&self) -> Machine {
        let mut machine = machine(&self.drivers, self.traps.clone());
        machine.once.extend(&self.once);
        let healthy = self.healthy_cards().into_iter();
        for (place, trap) in &mut machine.traps {
            let (Trap::Hang(awaited) | Trap::Slow(awaited)) = trap else { continue };
            *awaited = match place {
                Place::Start(_) => Vec::new(),
                Place::Test(_) => healthy.clone().map(Place::Test).collect(),
                _ => healthy.clone().map(Place::Build).collect(),
            };
        }
        machine
    }
}

fn any_case() -> impl Strategy<Value = Case> {
    prop::collection::vec(1..6u32, 1..4).prop_flat_map(|drivers| {
        let card = prop::sample::select(cards(&drivers));
        let param = prop::sample::select(DEVICE_PARAMS.map(|param| param.id).to_vec());
        let place = prop_oneof![
            1 => (0..drivers.len()).prop_map(Place::Start),
            1 => (0..drivers.len()).prop_map(|driver| Place::PlatformQuery(driver, CL_PLATFORM_VENDOR.id)),
            6 => (card.clone(), param).prop_map(|(card, id)| Place::Query(card, id)),
            3 => card.clone().prop_map(Place::Build),
            3 => card.prop_map(Place::Test),
        ];
        let traps = vec![Trap::Error, Trap::Crash, Trap::Hang(Vec::new()), Trap::Slow(Vec::new())];
        let traps = prop::collection::vec((place, prop::sample::select(traps), any::<bool>()), 0..8);
        traps.prop_map(move |traps| {
            let mut case = Case { drivers: drivers.clone(), traps: BTreeMap::new(), once: Vec::new() };
            for (place, trap, is_once) in traps {
                if matches!(place, Place::Start(_)) {
                    case.traps.insert(place, Trap::Crash);
                    continue;
                }
                case.traps.insert(place, trap);
                if is_once {
                    case.once.push(place);
                }
            }
            case
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, max_shrink_iters: 8, ..crate::seeded() })]

    #[test]
    fn a_fault_costs_only_its_culprit_and_is_reported(case in any_case()) {
        let sound = Run::of(machine(&case.drivers, []));
        let run = Run::of(case.machine());
        for card in case.healthy_cards() {
            prop_assert_eq!(run.answers(card), sound.answers(card));
            prop_assert_eq!(&run.tests[&card], &Ok(vec![card_name(card)]));
        }
        prop_assert_eq!(run.blamed(), run.sprung());

        for (place, trap) in &case.traps {
            if let (Place::Test(card), Trap::Error | Trap::Crash | Trap::Hang(_)) = (place, trap) {
                prop_assert!(!case.has_started(*card) || run.tests[card].is_err());
            }
        }
        let mut visits = run.machine.events().visits.clone();
        visits.retain(|(place, _)| !matches!(place, Place::Start(_)));
        prop_assert!(visits.iter().map(|(place, _)| place).all_unique(), "a call was repeated");
        visits.retain(|(place, _)| matches!(place, Place::Test(_)));
        prop_assert!(visits.iter().map(|(_, worker)| worker).all_unique(), "tests shared a worker");
    }
}

#[test]
fn a_device_is_given_up_after_four_faults_or_two_hangs_in_a_row() {
    for (trap, faults, reason) in
        [(Trap::Crash, 4, Skip::TooManyFaults), (Trap::Hang(Vec::new()), 2, Skip::TooManyHangs)]
    {
        let traps = DEVICE_PARAMS.map(|param| (Place::Query((0, 0), param.id), trap.clone()));
        let run = Run::of(machine(&[2], traps));
        assert_eq!(run.snapshot.faults.len(), faults);
        assert_eq!(run.tests[&(0, 0)].as_ref().unwrap_err().cause, Cause::Skipped(reason));
        assert!(run.tests[&(0, 1)].is_ok());
    }
}

#[test]
fn a_device_that_is_listed_twice_never_has_two_contexts() {
    let slow = (Place::Build((0, 0)), Trap::Slow(vec![Place::Build((0, 1))]));
    let run = Run::with(machine(&[2], [slow]), &Plan { null_platform: true, ..plan() }, None);
    let visits = &run.machine.events().visits;
    assert_eq!(visits.iter().filter(|(place, _)| *place == Place::Build((0, 0))).count(), 2);
}

#[test]
fn many_devices_that_hang_leave_room_for_another_platform() {
    let hang = Trap::Hang(vec![Place::Build((0, 0))]);
    let traps = (0..100).map(|index| (Place::Query((1, index), CL_DEVICE_NAME.id), hang.clone()));
    assert_eq!(Run::of(machine(&[1, 100], traps)).snapshot.faults.len(), 100);
}

#[test]
fn one_worker_at_a_time_is_enough() {
    let traps = [(Place::Build((0, 1)), Trap::Crash), (Place::Test((0, 2)), Trap::Crash)];
    let run = Run::of(Machine { max_workers: Some(1), ..machine(&[4], traps) });
    assert_eq!(run.blamed(), run.sprung());
    assert_eq!(run.tests.values().map(Result::is_ok).collect_vec(), [true, true, false, true]);
}

/// Long enough for the work on a busy machine. A run with a call that never ends takes all of it.
const DEADLINE: Option<Duration> = Some(Duration::from_secs(4));

#[test]
fn a_hang_anywhere_leaves_a_sound_device_its_test_before_the_deadline() {
    let places = [
        Place::Start(1),
        Place::PlatformQuery(1, CL_PLATFORM_VENDOR.id),
        Place::Query((1, 0), CL_DEVICE_VENDOR.id),
        Place::Build((1, 0)),
        Place::Test((1, 0)),
    ];
    crate::sys::threads::in_parallel(places, |place| {
        let run = Run::with(machine(&[1, 1], [(place, Trap::Forever)]), &plan(), DEADLINE);
        assert!(run.tests[&(0, 0)].is_ok(), "{place:?}");
        run.machine.events().faults.push(place);
        assert_eq!(run.blamed(), run.sprung());
    });
}

#[test]
fn drivers_that_start_late_are_numbered_as_an_application_sees_them() {
    let slow = (Place::Start(1), Trap::Slow(vec![Place::Test((0, 0))]));
    let run = Run::with(machine(&[1, 1], [slow]), &plan(), DEADLINE);
    assert_eq!(run.faults(), [""; 0]);
    assert_eq!(driver_of(&run.snapshot, 0), 1);
    assert_eq!(run.tests.values().map(Result::is_ok).collect_vec(), [true, true]);
}

#[test]
fn a_test_that_has_failed_is_not_repeated_for_a_driver_that_starts_late() {
    let traps = [
        (Place::Start(1), Trap::Slow(vec![Place::Test((0, 0))])),
        (Place::Test((0, 0)), Trap::Error),
    ];
    let machine = Machine { once: [Place::Test((0, 0))].into(), ..machine(&[1, 1], traps) };
    let run = Run::with(machine, &plan(), DEADLINE);
    assert!(run.tests[&(0, 0)].is_err());
    assert_eq!(run.faults(), ["a driver started too late to be asked; numbers are provisional"]);
}

#[test]
fn a_crash_is_remembered_when_the_command_begins_again() {
    let traps = [
        (Place::Start(1), Trap::Slow(vec![Place::Test((0, 0))])),
        (Place::Build((0, 0)), Trap::Crash),
    ];
    let machine = Machine { once: [Place::Build((0, 0))].into(), ..machine(&[1, 1], traps) };
    let run = Run::with(machine, &plan(), DEADLINE);
    assert_eq!(run.tests.len(), 2);
    assert_eq!(
        run.faults(),
        ["device 0:0 'card 0 of driver 0' of 'driver 0' crashed in create context: SIGSEGV"]
    );
}

#[test]
fn a_device_that_vanishes_without_a_crash_is_a_fault() {
    let run = Run::of(Machine { shrinks_at: Some(Place::Build((0, 0))), ..machine(&[3], []) });
    assert_eq!(run.tests.values().map(Result::is_ok).collect_vec(), [true, true]);
    assert!(run.faults()[0].contains("the platforms or devices changed"));
}
