//! `clinfo.exe` under Wine. `.ci/other-systems` runs these.

use std::fs;

use crate::support::wine::{Windows, windows_path, wine_file};
use crate::support::{FORMATS, Run, in_project, profile_names, replace};

/// The golden files are ocl-icd's, which has other properties and another NULL platform.
const LOADERS_PART: &str = r#"(?s)\nNULL platform behavior.*|\[OCLICD/\*\].*|, "icd_loader".*"#;

fn first_finding(windows: &Windows, key: &str) -> String {
    let value = &windows.run("doctor --json").json()["findings"][0][key];
    value.get(0).unwrap_or(value).as_str().unwrap().into()
}

#[test]
#[ignore = "needs .ci/wine"]
fn profiles() {
    let windows = Windows::simulated("xavier", "");
    for name in profile_names() {
        windows.install("gpu.dll", &name, "");
        for (format, extension) in FORMATS.into_iter().zip(["txt", "raw", "json"]) {
            let golden = in_project(&format!("tests/golden/{name}.{extension}"));
            let run = windows.run(format).expect(0);
            assert_eq!(run.complaints(), [""; 0]);
            let [ours, golden] = [run.stdout, fs::read_to_string(golden).unwrap()];
            assert_eq!(replace(&ours, LOADERS_PART, ""), replace(&golden, LOADERS_PART, ""));
        }
    }
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_crash_or_hang_costs_one_cell() {
    let windows = Windows::simulated("xavier", "");
    for (fault, cause) in [
        ("segv", "exception 0xC0000005"),
        ("abort", "exception 0xC0000409"),
        ("exit0", "exit(0)"),
        ("hang", "no answer in 4 s"),
    ] {
        windows.install(
            "gpu.dll",
            "xavier",
            &format!("fault context noise\nfault info:0x1002 {fault}"),
        );
        let run = windows.run("--timeout 4").expect(3).says("device 0:0 'Xavier'").says("noise");
        assert!(run.values("Max compute units")[0].contains(cause), "{run:?}");
        assert_eq!(run.values("Global memory size"), ["33477574656 (31.18GiB)"]);
        assert!(!run.stdout.contains("noise"));
    }
    windows.run("check --deadline 4 --require compute-units>1").expect(3).says("deadline");
}

#[test]
#[ignore = "needs .ci/wine"]
fn files_are_named_as_on_windows() {
    let windows = Windows::simulated("xavier", "");
    windows.machine.write("nœuds/notes", "");
    for name in [r"nœuds\a.json", r"nœuds\b.json", "NUL"] {
        assert_eq!(windows.run(&format!("snapshot -o {name}")).expect(0).complaints(), [""; 0]);
    }
    windows.run("check --junit NUL").expect(0);
    windows.run("--from NUL").expect(2).says("empty");
    windows.install("gpu.dll", "xavier", "0x1002 u32 7");
    windows.run(r"snapshot -o nœuds\odd.json").expect(0);
    windows.run(r"diff nœuds\*.json").expect(1).prints("odd").prints("CL_DEVICE_MAX_COMPUTE_UNITS");
    windows
        .cmd("clinfo --json > report.json && clinfo devices --from - < report.json")
        .prints("Xavier");
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_console_gets_names_whole() {
    let windows = Windows::simulated("xavier", r#"0x102B str "Radeon™""#);
    let line = "stty cols 120 rows 24; wine clinfo.exe devices";
    Run::of(windows.machine.program("script").args(["-qec", line, "/dev/null"])).prints("Radeon™");
    windows.run("devices").prints("Radeon™");
}

#[test]
#[ignore = "needs .ci/wine"]
fn raw_counts_in_the_programs_name_only() {
    let windows = Windows::simulated("xavier", "");
    windows.machine.write("Crawford/OpenCL.dll", fs::read(wine_file("intel/OpenCL.dll")).unwrap());
    for (program, start) in [("Crawford/clinfo.exe", "Platform #0"), ("clinfo-raw.exe", "0: ")] {
        windows.machine.write(program, fs::read(wine_file("clinfo.exe")).unwrap());
        let program = windows_path(&windows.machine.path(program));
        let run = Run::of(windows.machine.program("wine").args([&program, "-l"])).expect(0);
        assert!(run.stdout.starts_with(start), "{run:?}");
    }
}

#[test]
#[ignore = "needs .ci/wine"]
fn times_are_local() {
    let windows = Windows::simulated("amd-rocm", "");
    Run::of(windows.command("").env("TZ", "Asia/Tokyo")).prints("Wed Nov 15 07:13:20");
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_missing_loader_or_driver_is_one_error() {
    let windows = Windows::empty();
    assert_eq!(windows.run("doctor --json").findings(), ["error no-driver"]);
    assert!(!windows.run("devices").expect(0).stderr.contains("OCL_ICD_VENDORS"));
    windows.machine.write("OpenCL.dll", "junk");
    assert!(!windows.run("-l").expect(0).says("OpenCL.dll").stderr.contains("%1"));
    fs::remove_file(windows.machine.path("OpenCL.dll")).unwrap();
    windows.run("-l").expect(0).says("OpenCL.dll");
    assert_eq!(windows.run("doctor --json").findings(), ["error no-loader"]);
}

#[test]
#[ignore = "needs .ci/wine"]
fn doctors_commands_mend_the_registry() {
    let windows = Windows::empty();
    let apply = || windows.cmd(&first_finding(&windows, "commands")).expect(0);
    windows.install("gpu.dll", "xavier", "");
    windows.register("gpu.dll", 1);
    assert_eq!(windows.run("doctor --json").findings(), ["error icd-ignored"]);
    apply();
    windows.register(r"C:\R & D\gone.dll", 0);
    assert_eq!(windows.run("doctor --json").findings(), ["error library-missing"]);
    assert_eq!(first_finding(&windows, "verdict"), r"C:\R & D\gone.dll is not there");
    apply();
    let run = windows.run("doctor").expect(0).prints("OpenCL 3.1, Z:").prints("see 1 device");
    assert!(!run.stdout.contains(r"\\?\") && !run.stdout.contains("/sys"), "{run:?}");

    windows.machine.write("junk.dll", "junk");
    windows.register("junk.dll", 0);
    // What an older graphics driver leaves behind costs no device.
    windows.register(r"C:\old\nvopencl64.dll", 0);
    let findings = windows.run("doctor --json").findings();
    assert_eq!(findings, ["error library-unloadable", "warning library-missing"]);
}

#[test]
#[ignore = "needs .ci/wine"]
fn an_adapters_dll_is_examined() {
    let windows = Windows::simulated("xavier", "");
    windows.add_adapter("Radeon RX 7600", r"C:\gone\amdocl64.dll");
    assert_eq!(windows.run("doctor --json").findings(), ["error library-missing"]);
    windows.run("doctor").prints("for Radeon RX 7600").prints("Reinstall the graphics driver.");
}

#[test]
#[ignore = "needs .ci/wine"]
fn a_dll_that_fails_to_start_is_named() {
    let windows = Windows::simulated("xavier", "");
    windows.register("bad.dll", 0);
    windows.install("bad.dll", "930mx", "fault platform-ids segv");
    assert!(!windows.run("-l").expect(3).says("bad.dll").stderr.contains("gpu.dll"));
    assert_eq!(windows.run("doctor --json").findings(), ["error driver-crash"]);
    windows.cmd(&first_finding(&windows, "commands")).expect(0);
    windows.run("check --run").expect(0).prints("Xavier");
}

#[test]
#[ignore = "needs .ci/wine"]
fn slow_doctor_names_each_kind_of_fault() {
    let windows = Windows::simulated("xavier", "");
    for (fault, verdict, remedy) in [
        ("load segv", "gpu.dll crashes", "switch it off"),
        ("load abort", "gpu.dll crashes", "switch it off"),
        ("load hang", "gpu.dll does not answer", "Event Viewer"),
        ("build segv", "'Portable Computing Language' crashes", "Update"),
        ("context error:-2", "busy", "Task Manager"),
    ] {
        windows.install("gpu.dll", "xavier", &format!("fault {fault}"));
        windows
            .run("doctor --timeout 4")
            .expect(1)
            .prints(verdict)
            .prints(remedy)
            .prints("1 problem");
    }
}

#[test]
#[ignore = "needs .ci/wine"]
fn slow_every_command_works_on_intels_runtime() {
    let windows = Windows::empty();
    windows.register(&windows_path(&wine_file("intel/intelocl64.dll")), 0);
    let report = windows.run("").expect(0).prints("Intel(R) OpenCL").stdout;
    windows.run("snapshot -o saved.json").expect(0);
    assert_eq!(windows.run("--from saved.json").expect(0).stdout, report);
    assert_eq!(windows.run("doctor --json").findings(), [""; 0]);
    for (command, text) in [
        ("--raw --image-formats", "RGBA/FLOAT"),
        ("--json", "CL_DEVICE_NAME"),
        ("devices all --format csv", "CL_DEVICE_NAME"),
        ("fields memory", "CL_DEVICE_GLOBAL_MEM_SIZE"),
        ("check --require fp64 --run", "verified in uint, float, double"),
        ("check --test-memory 64M", "memory"),
        ("diff saved.json", ""),
        ("doctor --markdown", "intelocl64.dll"),
        ("peak", "Kernel launch latency"),
        ("peak --soak 10s", "GFLOPS"),
        ("generate powershell", "Register-ArgumentCompleter"),
    ] {
        assert_eq!(windows.run(command).expect(0).prints(text).complaints(), [""; 0], "{command}");
    }
}

#[test]
#[ignore = "needs .ci/wine"]
fn variables_that_hide_devices_are_named() {
    let windows = Windows::simulated("arm-mali", "");
    windows.install(
        "nvopencl64.dll",
        "930mx",
        "fault device-ids if-set=CUDA_VISIBLE_DEVICES\nfault device-ids error:-1",
    );
    windows.register("nvopencl64.dll", 0);
    for (name, value, id) in [
        ("CUDA_VISIBLE_DEVICES", "-1", "device-filter confirmed"),
        ("OPENCL_DYLIB_PATH", "gpu.dll", "no-loader confirmed"),
    ] {
        let run = Run::of(windows.command("doctor --json").env(name, value));
        assert_eq!(run.prints(&format!("set {name}=")).findings(), [format!("error {id}")]);
    }
}
