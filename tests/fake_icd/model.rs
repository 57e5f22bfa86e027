//! A GPU that takes time. Nothing sleeps: with this library in `LD_PRELOAD`, the worker's clock
//! moves only by what the model charges.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The keys of a `model` statement, with their defaults.
/// docs/contributing/simulated-driver.md explains them.
const DEFAULTS: &[(&str, f64)] = &[
    ("units", 2.0),
    ("lanes", 32.0),
    ("mhz", 1000.0),
    ("launch-us", 5.0),
    ("bandwidth", 1.0),
    ("link", 25.0),
    ("near-cpu", -1.0),
    ("pageable", 12.0),
    ("map-us", 10.0),
    ("largest-group", f64::INFINITY),
    ("speed", 1.0),
    ("speed-from", 0.0),
    ("speed-until", f64::INFINITY),
    ("freeze", 0.0),
    ("freeze-from", 0.0),
    ("freezes-copy", 0.0),
    ("wrong-from", f64::INFINITY),
    ("idle-from", f64::INFINITY),
    ("memory", f64::INFINITY),
    ("spill-from", f64::INFINITY),
    ("page-from", f64::INFINITY),
    ("free", -1.0),
    ("compresses", 0.0),
    ("bad-cell", -1.0),
    ("stuck-ones", 0.0),
    ("stuck-zeros", 0.0),
    ("alias", -1.0),
    ("bad-from", 0.0),
];
/// What the host copies through a mapping, in bytes a second.
pub const HOST_SPEED: f64 = 10e9;

#[derive(Clone)]
pub struct Model(HashMap<&'static str, f64>);

/// What has happened to a card in this process.
#[derive(Default)]
pub struct Card {
    pub busy_seconds: f64,
    pub has_frozen: bool,
    /// The bytes that each buffer of the memory test takes, by its handle.
    pub buffers: BTreeMap<usize, Range<usize>>,
    /// The handle of the one that a kernel has used last.
    pub last_used: Option<usize>,
    /// What was last written there.
    pub bad_cell: Option<u32>,
}

pub static CARDS: Mutex<BTreeMap<(usize, usize), Card>> = Mutex::new(BTreeMap::new());

impl Model {
    pub fn new() -> Model {
        Model(DEFAULTS.iter().copied().collect())
    }

    pub fn set(&mut self, setting: &str) {
        let (key, value) = setting.split_once('=').expect("KEY=NUMBER");
        *self.0.get_mut(key).expect("a key of the model") = value.parse().expect("a number");
    }

    pub fn get(&self, key: &str) -> f64 {
        self.0[key]
    }

    /// One launch of a kernel that has `lanes` values, and a multiply-add on each in 16 steps a loop.
    /// The instructions beside those are fitted to what NVIDIA's compiler makes for sm_90.
    pub fn computing(&self, (items, group): (usize, usize), loops: u32, lanes: u32) -> f64 {
        let instructions = f64::from(loops * (16 * lanes + 3) + 30 + 3 * lanes);
        let waves = ((items / group) as f64 / self.get("units")).ceil();
        waves * (group as f64 / self.get("lanes")).ceil() * instructions / (self.get("mhz") * 1e6)
    }

    /// What the speed of a copy is multiplied by. A thread that may run elsewhere is taken to.
    pub fn nearness(&self) -> f64 {
        if self.get("near-cpu") < 0.0 {
            return 1.0;
        }
        let status = std::fs::read_to_string("/proc/thread-self/status").unwrap_or_default();
        let is_near = status.contains(&format!("Cpus_allowed_list:\t{}\n", self.get("near-cpu")));
        if is_near { 1.0 } else { 0.3 }
    }

    /// One launch that reads or writes. Only all units together reach the bandwidth.
    pub fn streaming(&self, (items, group): (usize, usize), bytes: usize) -> f64 {
        let share = ((items / group) as f64 / self.get("units")).min(1.0);
        bytes as f64 / (share * self.get("bandwidth") * 1e9)
    }

    /// What launches of these seconds cost the card now.
    pub fn launching(&self, card: &mut Card, seconds: f64, repeats: u32) -> f64 {
        let is_slow =
            (self.get("speed-from")..self.get("speed-until")).contains(&card.busy_seconds);
        let speed = if is_slow { self.get("speed") } else { 1.0 };
        let seconds = (self.get("launch-us") * 1e-6 + seconds / speed) * f64::from(repeats);
        card.busy_seconds += seconds;
        if self.get("freezes-copy") > 0.0 { seconds } else { seconds + self.freezing(card) }
    }

    /// The seconds for which the card now stands still. It does so once.
    pub fn freezing(&self, card: &mut Card) -> f64 {
        if card.has_frozen || card.busy_seconds < self.get("freeze-from") {
            return 0.0;
        }
        card.has_frozen = true;
        self.get("freeze")
    }
}

/// In nanoseconds. It is 0 until the first charge, so the parent keeps the real clock.
static NOW: AtomicU64 = AtomicU64::new(0);

pub fn charge(seconds: f64) {
    NOW.fetch_max(1, SeqCst);
    NOW.fetch_add((seconds * 1e9) as u64, SeqCst);
}

#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
pub extern "C" fn clock_gettime(clock: libc::clockid_t, time: &mut libc::timespec) -> i32 {
    let now = NOW.load(SeqCst);
    if now == 0 || clock != libc::CLOCK_MONOTONIC {
        // SAFETY: the kernel writes one timespec.
        return unsafe { libc::syscall(libc::SYS_clock_gettime, clock, time) } as i32;
    }
    (time.tv_sec, time.tv_nsec) = ((now / 1_000_000_000) as _, (now % 1_000_000_000) as _);
    0
}
