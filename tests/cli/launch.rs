//! However clinfo is started, its own trouble is never reported as a driver's.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use crate::support::{Driver, Machine, Run, profile, wait_for};

const CLINFO: &str = env!("CARGO_BIN_EXE_clinfo");

/// A library that runs `code` as it is loaded into a worker.
fn preloading(machine: Machine, code: &str) -> Machine {
    let source = format!(
        "#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\n\
         __attribute__((constructor)) void start(int count, char **words) {{\
             if (strstr(words[count - 1], \"worker\")) {{ {code} }} }}"
    );
    let library = machine.compile("preload.so", &source, "");
    machine.env("LD_PRELOAD", library)
}

#[test]
fn what_a_preloaded_library_prints_is_no_reply() {
    let machine = || Machine::simulated("xavier", "");
    let report = machine().stdout("");
    for code in
        [r#"puts("noise"); fflush(0);"#, r#"puts("noise");"#, r#"write(1, "noise\xff{", 7);"#]
    {
        assert_eq!(preloading(machine(), code).run("").expect(0).says("noise").stdout, report);
    }
    assert!(machine().env("LD_SHOW_AUXV", "1").stdout("").ends_with(&report));
}

#[test]
fn a_worker_that_cannot_start_blames_no_driver() {
    let machine = preloading(Machine::simulated("xavier", ""), "_exit(7);");
    for command in ["-l", "check", "doctor"] {
        let run = machine.run(command).expect(2).says("before it called any driver: exit(7)");
        assert_eq!(run.says("--no-isolate").stdout, "");
    }
    machine.run("-l --no-isolate").expect(0).prints("Xavier");
}

#[test]
fn the_dynamic_linker_can_start_it() {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let linker = maps.split_whitespace().find(|path| path.contains("/ld-")).unwrap();
    let machine = Machine::simulated("xavier", "fault info:0x1002 segv");
    for options in [&[][..], &["--inhibit-rpath", "none.so"]] {
        let run = Run::of(machine.program(linker).args(options).args([CLINFO, "--raw"]));
        assert_eq!(run.expect(3).stdout, machine.run("--raw").stdout);
    }
}

#[test]
fn a_parent_may_ignore_sigchld() {
    let run = |machine: Machine, arguments| {
        let mut command = machine.command(arguments);
        // SAFETY: signal takes only numbers, and may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGCHLD, libc::SIG_IGN);
                Ok(())
            })
        };
        Run::of(&mut command)
    };
    assert_eq!(run(Machine::real(Driver::Pocl), "doctor --json").findings(), [""; 0]);
    run(Machine::simulated("xavier", "fault build segv"), "").expect(3).says("SIGSEGV");
}

#[test]
fn recovery_works_after_the_binary_is_replaced() {
    let faults =
        "fault info:0x1002 mark\nfault info:0x1002 meet-processes:2\nfault info:0x1002 segv";
    let machine = Machine::simulated("xavier", faults);
    Run::of(machine.program("cp").args([CLINFO, "clinfo"])).expect(0);
    let mut command = machine.program(machine.path("clinfo"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for("the worker", || machine.left_pid("mark"));
    fs::remove_file(machine.path("clinfo")).unwrap();
    machine.write("clinfo", "another program");
    machine.write("gpu.so.profile.met/test", "");
    let run = Run::from(child.wait_with_output().unwrap()).expect(3).says("SIGSEGV");
    assert_eq!(run.values("Max clock frequency").len(), 1, "{run:?}");
    assert!(!run.stdout.contains("skipped"), "{run:?}");
}

#[test]
fn recovery_and_doctor_do_without_tmpdir() {
    for folder in ["/nonexistent", "/proc"] {
        let machine = Machine::simulated("930mx", "fault load segv").env("TMPDIR", folder);
        let machine = machine.with_profile("healthy", &profile("xavier"));
        machine.run("-l").expect(3).prints("Xavier").says("gpu.icd");
        assert_eq!(machine.run("doctor --json").findings(), ["error driver-crash"]);
    }
}

#[test]
fn ctrl_c_leaves_no_folder_and_accuses_nobody() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let machine = Machine::simulated("xavier", "fault load hang");
        machine.write("temp/own", "");
        let folders = || fs::read_dir(machine.path("temp")).unwrap().count() - 1;
        let mut command = machine.command("doctor");
        command.env("TMPDIR", machine.path("temp")).process_group(0).stdout(Stdio::piped());
        // SAFETY: signal takes only numbers, and may be called between fork and exec.
        unsafe {
            command.pre_exec(move || {
                libc::signal(signal, libc::SIG_DFL);
                Ok(())
            })
        };
        let child = command.spawn().unwrap();
        wait_for("two folders", || (folders() > 1).then_some(()));
        // SAFETY: kill takes only numbers, and this group is the test's own.
        unsafe { libc::kill(-(child.id() as i32), signal) };
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), folders(), output.stdout.len()), (Some(signal), 0, 0));
    }
}

#[test]
fn a_link_to_a_stream_is_that_stream() {
    let machine = Machine::simulated("xavier", "");
    for (link, target) in
        [("out", "/dev/stdout"), ("chain", "out"), ("fds", "/dev/fd"), ("err", "/dev/stderr")]
    {
        symlink(target, machine.path(link)).unwrap();
    }
    let run = |name: &str| {
        machine.write("log", "earlier\n");
        let log = File::options().append(true).open(machine.path("log")).unwrap();
        let run = Run::of(machine.command(&format!("snapshot -o {name}")).stderr(log)).expect(0);
        (run.stdout, fs::read_to_string(machine.path("log")).unwrap())
    };
    for name in ["out", "./chain", "fds/1", "/dev//stdout", "/proc/thread-self/fd/1"] {
        let (stdout, log) = run(name);
        assert!(stdout.contains("Xavier") && log == "earlier\n", "{name}: {log}");
    }
    assert!(run("err").1.starts_with("earlier\n{"));
}
