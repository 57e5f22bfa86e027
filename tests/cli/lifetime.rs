//! Signals, and processes that stay behind.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use libc::{SIGCONT, SIGINT, SIGKILL, SIGSEGV, SIGSTOP, SIGTERM};

use crate::support::{Machine, Run, wait_for};

/// Starts a run in a process group of its own, and returns once a worker has left its mark.
pub fn start(machine: &Machine, flags: &str) -> (Child, i32) {
    let mut command = machine.command(flags);
    // A shell that runs the tests in the background has this signal ignored.
    // SAFETY: signal takes only numbers, and may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    (child.unwrap(), wait_for("the worker", || machine.left_pid("mark")))
}

pub fn send(signal: i32, process: i32) {
    // SAFETY: kill takes only numbers, and these name processes that this test started.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

fn is_running(process: i32) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn no_worker_outlives_us() {
    for (signal, worker_is_stopped) in [(SIGINT, false), (SIGTERM, false), (SIGKILL, true)] {
        let machine = Machine::simulated("xavier", "fault build mark\nfault build hang");
        let (mut child, worker) = start(&machine, "");
        if worker_is_stopped {
            send(SIGSTOP, worker);
        }
        send(signal, child.id() as i32);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        wait_for("the worker's end", || (!is_running(worker)).then_some(()));
    }
}

#[test]
fn our_streams_close_though_a_process_keeps_the_workers_open() {
    for (fault, status) in [("sleep:0", 0), ("segv", 3), ("hang", 3)] {
        let statements = format!("fault info:0x1002 daemon\nfault info:0x1002 {fault}");
        let machine = Machine::simulated("xavier", &statements);
        let run = machine.run("--timeout 3");
        let daemon = machine.left_pid("daemon").unwrap();
        assert!(is_running(daemon));
        send(SIGKILL, daemon);
        run.expect(status).prints("Global memory size");
    }
}

#[test]
fn time_spent_suspended_is_no_timeout() {
    let machine = Machine::simulated("xavier", "fault build mark\nfault build sleep:500");
    let (child, _) = start(&machine, "--timeout 3");
    let group = -(child.id() as i32);
    send(SIGSTOP, group);
    thread::sleep(Duration::from_secs(4));
    send(SIGCONT, group);
    let run = Run::from(child.wait_with_output().unwrap()).expect(0);
    assert_eq!(run.stdout, Machine::simulated("xavier", "").stdout(""));
}

#[test]
fn without_isolation_the_driver_is_in_our_process() {
    let machine = Machine::simulated("xavier", "fault build mark\nfault build segv");
    let (mut child, driver) = start(&machine, "--no-isolate");
    assert_eq!(driver, child.id() as i32);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGSEGV));
}
