//! The ways in which the simulated driver misbehaves.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{env, fs, process, ptr, thread};

use crate::PROFILE_PATH;
use crate::system::segfault;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Load,
    PlatformIds,
    Unload,
    DeviceIds,
    Listed,
    Info(u32),
    Context,
    Build,
    Enqueue,
    Finish,
    Release,
}

#[derive(Clone)]
pub struct Fault {
    pub place: Place,
    pub kind: String,
    pub argument: i64,
}

/// Fires the faults of one place in order, up to the first that returns an error.
pub fn fire(faults: &[Fault], place: Place) -> Result<(), i32> {
    let here: Vec<&Fault> = faults.iter().filter(|fault| fault.place == place).collect();
    here.split(|fault| fault.kind == "also").try_for_each(fire_in_order)
}

/// A condition that is not met skips the rest.
fn fire_in_order(faults: &[&Fault]) -> Result<(), i32> {
    let beside_profile = |extension| format!("{}.{extension}", *PROFILE_PATH);
    for &fault @ Fault { kind, argument, .. } in faults {
        match kind.as_str() {
            "segv" => segfault(),
            "abort" => process::abort(),
            "exit0" => process::exit(0),
            "hang" => {
                // SAFETY: takes only numbers. Real drivers catch this signal too.
                unsafe { libc::signal(libc::SIGTERM, libc::SIG_IGN) };
                loop {
                    thread::park();
                }
            }
            "sleep" => thread::sleep(Duration::from_millis(*argument as u64)),
            "noise" => {
                // SAFETY: the text is a C string.
                unsafe { libc::puts(c"noise on stdout".as_ptr()) };
                eprintln!("noise on \x1b[31mstderr");
            }
            "error" => return Err(*argument as i32),
            "clash" if env::var_os("FAKE_ICD_CLASH").is_some() => process::abort(),
            // SAFETY: drivers load on one thread, and no other reads the environment meanwhile.
            "clash" => unsafe { env::set_var("FAKE_ICD_CLASH", "1") },
            "racy" if has_company() => segfault(),
            "scarce" if has_company() => return Err(*argument as i32),
            "meet-processes" => meet_processes(*argument as usize),
            "mark" => fs::write(beside_profile("mark"), process::id().to_string()).unwrap(),
            "if-marked" if fs::metadata(beside_profile("mark")).is_err() => break,
            #[cfg(unix)]
            "daemon" => {
                fs::write(beside_profile("daemon"), crate::system::daemon().to_string()).unwrap()
            }
            "after" if arrivals(fault) <= *argument => break,
            "racy" | "scarce" | "if-marked" | "exclusive" | "aligned" | "after" | "save" => {}
            "every" if arrivals_in_all_processes() % *argument != 1 => break,
            "every" => {}
            "count" => _ = arrivals_in_all_processes(),
            "once" if fs::File::create_new(beside_profile("once")).is_err() => break,
            "once" => {}
            kind if kind.starts_with("print=") => {
                eprintln!("{}", kind[6..].replace('+', " ").replace(';', ":"))
            }
            #[cfg(unix)]
            kind if kind.starts_with("open=") => {
                let name = std::ffi::CString::new(&kind[5..]).unwrap();
                // SAFETY: the name is a C string.
                unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) };
            }
            kind if kind.starts_with("if-lacks=") => {
                let (name, word) = kind[9..].split_once('=').expect("if-lacks=NAME=WORD");
                if env::var(name).is_ok_and(|value| value.contains(word)) {
                    break;
                }
            }
            kind if kind.starts_with("if-has=") => {
                let (name, word) = kind[7..].split_once('=').expect("if-has=NAME=WORD");
                if !env::var(name).is_ok_and(|value| value.contains(word)) {
                    break;
                }
            }
            kind if kind.starts_with("if-") => {
                let (state, name) = kind.split_once('=').expect("if-set=NAME or if-unset=NAME");
                if std::env::var_os(name).is_some() != (state == "if-set") {
                    break;
                }
            }
            "short" | "long" | "empty" | "huge" | "unterminated" => {}
            unknown => panic!("unknown fault {unknown}"),
        }
    }
    Ok(())
}

/// Applies the faults that change a reply, and returns the size to claim for it.
pub fn distort(faults: &[Fault], id: u32, bytes: &mut Vec<u8>) -> usize {
    for fault in faults.iter().filter(|fault| fault.place == Place::Info(id)) {
        match fault.kind.as_str() {
            "short" => bytes.truncate(bytes.len() / 2),
            "long" => bytes.extend([0; 4]),
            "empty" => bytes.clear(),
            "unterminated" => _ = bytes.pop(),
            "huge" => return usize::try_from(1u64 << 40).unwrap_or(usize::MAX),
            _ => {}
        }
    }
    bytes.len()
}

/// Locks a device against all other contexts, in any process. If it has one, that is recorded in
/// `PROFILE.shared`, because an error or a crash would be retried and go unseen.
pub fn occupy(platform: usize, device: usize) -> fs::File {
    let lock = fs::File::create(format!("{}.{platform}.{device}", *PROFILE_PATH)).unwrap();
    if lock.try_lock().is_err() {
        fs::write(format!("{}.shared", *PROFILE_PATH), process::id().to_string()).unwrap();
    }
    lock
}

/// How often this process has come to the fault, this time included.
fn arrivals(fault: &Fault) -> i64 {
    static COUNTS: Mutex<BTreeMap<usize, i64>> = Mutex::new(BTreeMap::new());
    let mut counts = COUNTS.lock().unwrap();
    *counts.entry(ptr::from_ref(fault).addr()).and_modify(|count| *count += 1).or_insert(1)
}

/// How often any process has come to such a fault, this time included. `PROFILE.count` has a byte for each.
fn arrivals_in_all_processes() -> i64 {
    let path = format!("{}.count", *PROFILE_PATH);
    let mut file = fs::File::options().create(true).append(true).open(path).unwrap();
    file.write_all(b".").unwrap();
    file.metadata().unwrap().len() as i64
}

/// Lingers, and tells whether another thread was lingering already.
fn has_company() -> bool {
    static INSIDE: AtomicUsize = AtomicUsize::new(0);
    let others = INSIDE.fetch_add(1, SeqCst);
    thread::sleep(Duration::from_millis(50));
    INSIDE.fetch_sub(1, SeqCst);
    others > 0
}

/// Waits until this many processes have arrived.
fn meet_processes(count: usize) {
    let folder = format!("{}.met", *PROFILE_PATH);
    fs::create_dir_all(format!("{folder}/{}", process::id())).unwrap();
    while fs::read_dir(&folder).unwrap().count() < count {
        thread::sleep(Duration::from_millis(10));
    }
}
