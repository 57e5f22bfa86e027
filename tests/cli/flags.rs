//! The command line, empty machines, and output that cannot be written.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;

use crate::support::{Machine, Run, profile};

fn two_gpus() -> Machine {
    Machine::simulated("titanx-dual", "")
}

#[test]
fn version_and_help_end_the_command_line() {
    let machine = Machine::empty();
    let version = concat!("clinfo version ", env!("CARGO_PKG_VERSION"), "\n");
    for flags in ["-v", "--version", "-v -d x"] {
        assert_eq!(machine.stdout(flags), version);
    }
    for flags in ["-h", "-?", "--help"] {
        assert!(machine.run(flags).expect(0).prints("--null-platform").stdout.starts_with(version));
    }
    machine.run("-d x -v").expect(1);
}

#[test]
fn spellings_that_mean_the_same() {
    let machine = two_gpus();
    for (one, other) in [
        ("--list -l", "-l"),
        ("--all-props", "-A -a"),
        ("--always-all-props", "-a -A"),
        ("--raw --human", ""),
        ("--human --raw", "--raw"),
        ("--json --human", "--json"),
        ("--human --prop name", "--prop NAME"),
        ("--prop device-name", "--prop DEVICE_NAME"),
        ("--device 0:1", "-d0:1"),
        ("-d +0:001junk", "-d 0:4294967297"),
        ("-d 0:1 -d 0:0 -d 0:1", "-d 0:0 -d 0:1"),
        ("--no-isolate", "--timeout=30"),
    ] {
        assert_eq!(machine.stdout(one), machine.stdout(other), "{one} and {other}");
    }
    let reports = ["", "-a", "-A", "--raw", "--json"].map(|flags| machine.stdout(flags));
    assert!(reports[0].len() < reports[1].len() && reports[1].len() < reports[2].len());
    assert!(reports[3].starts_with("#PLATFORMS") && reports[4].starts_with('{'));
}

#[test]
fn raw_in_the_programs_name_selects_raw() {
    let machine = two_gpus();
    let as_drawer = |flags| Run::of(machine.command(flags).arg0("drawer/clinfo")).expect(0).stdout;
    assert_eq!(as_drawer(""), machine.stdout("--raw"));
    assert_eq!(as_drawer("--human"), machine.stdout(""));
}

#[test]
fn props_are_united_in_report_order_and_may_have_digits() {
    let report = two_gpus().stdout("-d 0:1 --prop IMAGE2D_MAX_WIDTH --prop cl_device_name");
    let words: Vec<_> = report.split_whitespace().collect();
    let expected =
        "[NV/1] CL_DEVICE_NAME TITAN X (Pascal) [NV/1] CL_DEVICE_IMAGE2D_MAX_WIDTH 16384";
    assert_eq!(words.join(" "), expected);
}

#[test]
fn a_bad_value_is_refused_before_any_driver_loads() {
    let machine = Machine::simulated("xavier", "fault load mark");
    for (flags, status, message) in [
        ("-d", 1, "please specify a device in the form P:D"),
        ("-d 0", 1, "invalid device specification '0'"),
        ("-d -1:0", 1, "invalid device specification '-1:0'"),
        ("-debug", 1, "invalid device specification 'ebug'"),
        ("--prop", 1, "please specify part of a property's name"),
        ("--prop a$", 1, "invalid property name substring 'a$'"),
        ("--timeout", 2, "needs a number of seconds"),
        ("--timeout 0", 2, "above 0"),
        ("--timeout nan", 2, "above 0"),
        ("chekc", 2, "did you mean 'check'?"),
        ("--timeout 5 chekc", 2, "did you mean 'check'?"),
        ("jsno", 2, "did you mean '--json'?"),
        ("\x1b[2J", 2, r"unknown command '\x1b[2J'"),
    ] {
        assert_eq!(machine.run(flags).expect(status).says(message).stdout, "");
    }
    assert_eq!(machine.left_pid("mark"), None);
}

#[test]
fn unknown_flags_only_warn() {
    let machine = two_gpus();
    let run = machine.run("-la --ra --raw=1 -- -l stray").expect(0);
    assert_eq!(run.stdout, machine.stdout("-l"));
    assert_eq!(run.stderr.matches("ignoring unknown command-line parameter").count(), 5);
}

#[test]
fn json_is_valid_for_every_mix_of_flags() {
    let machine = Machine::simulated("amd-rocm", "")
        .with_profile("offline", &profile("cl20-svm"))
        .with_profile("strings", &profile("strings"));
    let flags = ["-l", "-A", "-d 0:1 -d 2:0", "--prop name", "--offline", "--null-platform"];
    for mix in 0..1 << flags.len() {
        let chosen = flags.iter().enumerate().filter(|(bit, _)| mix >> bit & 1 == 1);
        let arguments = chosen.fold("--json".to_owned(), |line, (_, flag)| line + " " + flag);
        let json = machine.run(&arguments).expect(0).json();
        let length = |key: &str| json[key].as_array().unwrap().len();
        assert!(
            length("platforms") >= 2 && length("platforms") == length("devices"),
            "{arguments}"
        );
    }
}

#[test]
fn the_null_platform_is_the_default_one_again() {
    let json = two_gpus().run("--json --null-platform").expect(0).json();
    assert_eq!(json["devices"][1], json["devices"][0]);
    assert_eq!(json["platforms"][1]["CL_PLATFORM_NAME"], "NVIDIA CUDA");
}

#[test]
fn an_empty_report_says_why_on_stderr() {
    let no_platforms = "Number of platforms                               0\n";
    let machine = Machine::empty();
    machine.run("").expect(0).prints(no_platforms).says("no OpenCL platform");
    assert_eq!(machine.run("--json").expect(0).json()["devices"], serde_json::json!([]));

    fs::write(machine.path("libOpenCL.so.1"), "").unwrap();
    let folder = machine.path("");
    let run = machine.env("LD_LIBRARY_PATH", folder).run("").expect(0);
    run.prints(no_platforms).says("no OpenCL loader").says("file too short");

    two_gpus().env("OPENCL_DYLIB_PATH", "/nonexistent").run("").says("ignoring OPENCL_DYLIB_PATH");
    two_gpus().env("OPENCL_DYLIB_PATH", "").run("-l").expect(0).prints("TITAN X");
    two_gpus().env("OPENCL_DYLIB_PATH", "libm.so.6").run("").says("libm.so.6 has no clGet");

    let no_device = Machine::simulated("xavier", "fault device-ids error:-1");
    no_device.run("-l").expect(0).prints("Platform #0").says("no OpenCL device");
    two_gpus().run("-d 0:2").expect(0).says("there is no device 0:2");
    assert_eq!(two_gpus().run("").stderr, "");
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    let machine = two_gpus();
    for flags in [
        "",
        "-l",
        "--json",
        "-h",
        "--no-isolate",
        "devices --format csv",
        "check",
        "fields",
        "peak --compute-hp",
    ] {
        let (_, closed) = io::pipe().unwrap();
        assert_eq!(Run::of(machine.command(flags).stdout(closed)).expect(0).stderr, "");
        let full = File::create("/dev/full").unwrap();
        Run::of(machine.command(flags).stdout(full)).expect(2).says("No space left on device");
    }
}

#[test]
fn a_flag_of_a_command_is_refused_without_that_command() {
    let machine = Machine::simulated("xavier", "");
    for (arguments, advice) in [
        ("--type gpu --count 8 --run", "--type is not a flag of the report; use 'clinfo check'\n"),
        ("-l --anonymize", "use 'clinfo snapshot'\n"),
        ("-o saved", "use 'clinfo snapshot'\n"),
        ("--format=csv", "use 'clinfo devices'\n"),
        ("--type=gpu", "'clinfo devices' or 'clinfo check' or 'clinfo peak'"),
    ] {
        assert_eq!(machine.run(arguments).expect(2).says(advice).stdout, "");
    }
    machine.run("-l --colour --device=0:0").expect(0).says("ignoring unknown").prints("Xavier");
}

#[test]
fn a_failure_to_list_devices_is_status_1_if_it_leaves_none() {
    let failing = |code| Machine::simulated("xavier", &format!("fault device-ids error:{code}"));
    for view in ["", "-l", "--json"] {
        failing(-6).run(view).expect(1).says("cannot list its devices");
        failing(-1).run(view).expect(0);
        failing(-6).with_profile("sound", &crate::support::profile("930mx")).run(view).expect(0);
    }
}
