//! `doctor`, on set-ups that are really broken.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::tree::after_remedy;
use crate::support::{Driver, Machine, Run, profile};

fn findings(machine: &Machine) -> Vec<String> {
    machine.run("doctor --json").findings()
}

/// The findings before the first one's commands are pasted into a shell, and the run after that.
fn treated(machine: &Machine) -> (Vec<String>, Run) {
    let diagnosis = machine.run("doctor --json");
    (diagnosis.findings(), after_remedy(machine, &diagnosis, ""))
}

#[track_caller]
fn assert_treated(machine: &Machine, before: &[&str], after: &[&str]) {
    let (found, run) = treated(machine);
    assert_eq!(found, before);
    assert_eq!(run.findings(), after);
}

/// ocl-icd's own order of loading, which decides some clashes.
fn in_load_order(drivers: &[Driver]) -> Machine {
    let machine = Machine::empty();
    (0..drivers.len()).for_each(|number| machine.write(&format!("{number}.icd"), ""));
    let files = fs::read_dir(machine.path("")).unwrap().map(|entry| entry.unwrap().path());
    files
        .filter(|file| file.is_file())
        .zip(drivers)
        .for_each(|(file, driver)| fs::write(file, driver.icd()).unwrap());
    machine
}

#[test]
fn a_healthy_machine_gets_a_few_calm_lines() {
    let run = Machine::real(Driver::Pocl).run("doctor").expect(0).prints("No problem found");
    let run =
        run.prints("/libOpenCL.so.1.").prints("alone and together: Portable Computing Language (");
    assert!(run.stdout.lines().count() < 12 && run.stderr.is_empty(), "{}", run.stdout);
    assert_eq!(
        findings(&Machine::real(Driver::Pocl).with_profile("idle", "platform")),
        ["note no-hardware"]
    );
    assert_eq!(findings(&Machine::empty().with_profile("idle", "platform")), ["error unexplained"]);
    let xavier =
        profile("xavier").replace("Portable Computing Language", "Idle").replace("pocl", "");
    assert_eq!(
        findings(&Machine::empty().with_profile("idle", xavier.split("\ndevice").next().unwrap())),
        ["error override-wrong confirmed", "note no-hardware"]
    );
}

#[test]
fn a_loader_without_drivers_is_told_what_to_install() {
    // The system's folder vanishes, for the loader and for us.
    let shim = r#"#include <dlfcn.h>
        #include <string.h>
        void *opendir(const char *path) {
            void *(*real)(const char *) = dlsym(RTLD_NEXT, "opendir");
            return real(strcmp(path, "/etc/OpenCL/vendors") ? path : "/none");
        }"#;
    let machine = Machine::empty();
    let shim = machine.compile("shim.so", shim, "-D_GNU_SOURCE");
    let machine = machine.env("LD_PRELOAD", shim);
    assert_eq!(findings(&machine), ["error override-wrong", "error no-driver"]);
    let run = machine.env("OCL_ICD_VENDORS", "").run("doctor --json");
    assert_eq!(run.prints("pocl-opencl-icd").findings(), ["error no-driver"]);
}

#[test]
fn a_malformed_file_is_shown_escaped_and_its_remedy_works() {
    let driver = Machine::simulated("xavier", "");
    let library = driver.path("gpu.so").display().to_string();
    let utf16 =
        format!("\u{feff}{library}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let forms = ["@\r\n", "@ \n", "\n@", "\u{feff}@", " @", "# pocl\n@"]
        .map(|form| form.replace('@', &library).into_bytes());
    for contents in forms.into_iter().chain([utf16]) {
        let machine = Machine::empty();
        machine.write("it's $(a) \n.icd", contents);
        assert_treated(&machine, &["error icd-malformed"], &[]);
    }
    let machine = Machine::empty();
    machine.write("a.icd", format!("{library}\r\n"));
    machine.run("doctor").prints(&format!(r#"it holds "{library}\r\n""#));
}

#[test]
fn each_bad_registration_is_named_even_beside_a_working_driver() {
    let builder = Machine::empty();
    builder.compile("libgone.so", "int gone(void) { return 0; }", "");
    let needy =
        builder.compile("needy.so", "int gone(void); int f(void) { return gone(); }", "-L. -lgone");
    let mut foreign = fs::read(&needy).unwrap();
    foreign[4] ^= 3;
    builder.write("foreign.so", foreign);
    for (contents, id, evidence) in [
        ("", "icd-malformed", "it holds"),
        ("/none/libx.so", "library-missing", "No such file"),
        ("libnone.so.1", "library-missing", "No such file"),
        (needy.to_str().unwrap(), "library-unloadable", "libgone.so: cannot open"),
        (builder.path("foreign.so").to_str().unwrap(), "library-unloadable", "wrong ELF class"),
        ("libm.so.6", "not-an-icd", "clIcdGetPlatformIDsKHR"),
        ("libOpenCL.so.1", "not-an-icd", "clIcdGetPlatformIDsKHR"),
    ] {
        let machine = Machine::simulated("xavier", "");
        machine.write("bad.icd", contents);
        let run = machine.run("doctor --json --timeout 5").prints(evidence);
        assert_eq!(run.findings(), [format!("error {id}")], "{contents}");
    }
    let stale = Machine::simulated("xavier", "");
    stale.write("nvidia.icd", "/gone/libnvidia-opencl.so.1");
    assert_eq!(findings(&stale), ["warning library-missing"]);
}

#[test]
fn files_that_the_loader_skips_are_found() {
    let machine = Machine::empty();
    machine.write("pocl.txt", Driver::Pocl.icd());
    assert_treated(&machine, &["error icd-ignored"], &[]);
    machine.write("README", "Put libfoo.so here,\nplease.");
    machine.write("old.icd.bak", "libold.so");
    assert_eq!(findings(&machine), ["note icd-ignored"]);
    symlink("nowhere", machine.path("link.icd")).unwrap();
    fs::create_dir(machine.path("folder.icd")).unwrap();
    assert_eq!(findings(&machine), ["error icd-ignored", "error icd-ignored", "note icd-ignored"]);
}

#[test]
fn a_remedy_overwrites_no_file() {
    let machine = Machine::simulated("xavier", "");
    machine.write("a.icd", "/none.so");
    machine.write("a.icd.off", Driver::Pocl.icd());
    assert_eq!(treated(&machine).0, ["error library-missing", "note icd-ignored"]);
    let read = |name| fs::read_to_string(machine.path(name)).unwrap();
    assert_eq!([read("a.icd.off"), read("a.icd.off-2")], [Driver::Pocl.icd(), "/none.so".into()]);
}

#[test]
fn a_duplicate_is_only_a_warning() {
    let machine = Machine::real(Driver::Pocl);
    machine.write("again.icd", Driver::Pocl.icd());
    assert_treated(&machine, &["warning duplicate"], &["note icd-ignored"]);
}

#[test]
fn what_another_user_may_not_read_is_found() {
    let machine = Machine::public().with_profile("gpu", &profile("xavier"));
    machine.chmod("gpu.icd", 0o000);
    assert_eq!(
        machine.run_unprivileged("doctor --json").prints("chmod a+rX").findings(),
        ["error icd-unreadable"]
    );
    machine.chmod("gpu.icd", 0o644);
    machine.chmod("gpu.so", 0o000);
    assert_eq!(
        machine.run_unprivileged("doctor --json").prints("chmod a+rX").findings(),
        ["error library-unloadable"]
    );
    machine.write("shut/inner/a.icd", "a");
    machine.chmod("shut", 0o000);
    let (shut, mut machine) = (machine.path("shut"), machine);
    for folder in [shut.clone(), shut.join("inner")] {
        machine = machine.env("OCL_ICD_VENDORS", folder);
        let run = machine.run_unprivileged("doctor --json");
        let run = run.prints(&format!("chmod a+rX {}", shut.display()));
        assert_eq!(run.findings(), ["error icd-unreadable"]);
    }
    machine.chmod("shut", 0o755);
}

#[test]
fn a_read_only_cache_is_not_blamed_on_pocl() {
    let machine = Machine::public().with(Driver::Pocl).env("POCL_CACHE_DIR", "/usr");
    let run = machine.run_unprivileged("doctor --json");
    assert_eq!(run.findings(), ["error pocl-cache confirmed"]);
}

#[test]
fn a_search_path_that_breaks_a_driver_is_blamed() {
    let machine = Machine::real(Driver::Pocl);
    machine.write("kit/README", "");
    machine.compile("kit/libhwloc.so.15", "int x;", "");
    let kit = machine.path("kit");
    let machine = machine.env("LD_LIBRARY_PATH", kit);
    assert_treated(&machine, &["error library-unloadable confirmed"], &[]);
}

#[test]
fn a_variable_that_is_the_remedy_is_confirmed() {
    let pocl = || Machine::real(Driver::Pocl);
    let library = Driver::Pocl.icd();
    for (machine, id) in [
        (pocl().env("POCL_DEVICES", "nonsense"), "device-filter"),
        (pocl().env("POCL_CACHE_DIR", "/proc/none"), "pocl-cache"),
        (pocl().env("OPENCL_DYLIB_PATH", "libm.so.6"), "no-loader"),
        (pocl().env("HOME", "/dev/null"), "pocl-cache"),
        (Machine::real(Driver::Rusticl).env("RUSTICL_ENABLE", "1"), "rusticl-off"),
        (Machine::real(Driver::Rusticl).env("RUSTICL_ENABLE", ""), "rusticl-off"),
        (
            Machine::simulated("xavier", "").env("OCL_ICD_FILENAMES", library.trim()),
            "override-ignored",
        ),
        (Machine::empty(), "override-wrong"),
        (Machine::empty().env("OCL_ICD_VENDORS", "/none"), "override-wrong"),
        (Machine::empty().env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors:/tmp"), "override-wrong"),
        (
            Machine::empty().env("OCL_ICD_VENDORS", "").env("OPENCL_VENDOR_PATH", "/none"),
            "override-wrong",
        ),
    ] {
        let (before, after) = treated(&machine);
        assert_eq!(before, [format!("error {id} confirmed")]);
        assert!(after.json()["device_count"] != 0, "{id}");
    }
    assert_eq!(
        findings(&pocl().with(Driver::Rusticl).env("RUSTICL_ENABLE", "")),
        ["note rusticl-off confirmed"]
    );
    assert_eq!(
        findings(&pocl().env("OCL_ICD_FILENAMES", "/none.so")),
        ["warning override-ignored"]
    );
}

#[test]
fn a_missing_or_old_loader_is_found() {
    let machine = Machine::real(Driver::Pocl);
    let kit = machine.path("kit");
    let machine = machine.env("LD_LIBRARY_PATH", kit);
    machine.write("kit/libOpenCL.so.1", "");
    assert_eq!(findings(&machine), ["error no-loader confirmed"]);
    let entry_points =
        "clGetPlatformIDs() { return -1001; } clCreateSubBuffer() {} clCreateImage() {}";
    machine.compile("kit/libOpenCL.so.1", entry_points, "-std=c89");
    let run = machine
        .run("doctor --json")
        .prints("kit/libOpenCL.so.1 has the entry points of OpenCL 1.2");
    assert_eq!(run.findings(), ["error loader-shadowed confirmed"]);
    assert_eq!(after_remedy(&machine, &run, "").findings(), [""; 0]);
}

#[test]
fn a_gpu_driver_in_the_loaders_place_is_not_to_be_removed() {
    let machine = Machine::real(Driver::Pocl);
    let board = machine.path("board");
    let machine = machine.env("LD_LIBRARY_PATH", board);
    let driver = "
        clGetPlatformIDs(int n, long *ids, int *count) { if (ids) *ids = 1; if (count) *count = 1; return 0; }
        clGetDeviceIDs(long p, long type, int n, long *ids, int *count) { return clGetPlatformIDs(n, ids, count); }
        clGetDeviceInfo(long d, int id, long n, long *type, long *size) {
            if (id != 0x1000) return -30; if (type) *type = 4; if (size) *size = 8; return 0;
        }
        clGetPlatformInfo() { return -30; } clCreateSubBuffer() {} clCreateImage() {}";
    machine.write("board/libOpenCL.so.1", "");
    machine.compile("board/libOpenCL.so.1", driver, "-std=c89");
    let run = machine.run("doctor --json");
    assert_eq!(run.json()["device_count"], 1);
    assert!(!run.stdout.contains("loader-shadowed"), "{run:?}");
}

#[test]
fn a_faulty_driver_is_named_and_the_others_are_not() {
    for (fault, id) in [
        ("load segv", "driver-crash"),
        ("platform-ids exit0", "driver-crash"),
        ("info:0x101F abort", "driver-crash"),
        ("build segv", "driver-crash"),
        ("unload abort", "driver-crash"),
        ("unload hang", "driver-hang"),
        ("load hang", "driver-hang"),
        ("build error:-11", "cannot-build"),
        ("device-ids error:-6", "cannot-list"),
    ] {
        let machine = Machine::simulated("xavier", &format!("fault {fault}"))
            .with_profile("sound", &profile("930mx"));
        let run = machine.run("doctor --json --timeout 3");
        assert_eq!(run.findings(), [format!("error {id}")], "{fault}");
        assert!(run.json()["findings"][0]["verdict"].as_str().unwrap().contains("gpu.icd"));
    }
}

#[test]
fn drivers_that_abort_together_are_both_named() {
    for place in ["load", "build"] {
        let clashing = format!("{}\nfault {place} clash\n", profile("930mx"));
        let machine = Machine::simulated("xavier", &format!("fault {place} clash"))
            .with_profile("other", &clashing);
        let run = machine.with_profile("bystander", &profile("gtx1060")).run("doctor --json");
        let finding = run.json()["findings"][0].to_string();
        assert!(
            matches!(&run.findings()[..], [one] if one.starts_with("error driver-clash")),
            "{finding}"
        );
        assert!(
            finding.contains("gpu.icd")
                && finding.contains("other.icd")
                && !finding.contains("bystander")
        );
    }
}

#[test]
#[ignore = "needs CLINFO_TEST_CONDA"]
fn drivers_that_vanish_beside_pocl_3_are_explained() {
    for (victim, library) in [(Driver::Intel, "libstdc++.so.6"), (Driver::Pocl7, "libpocl-devices")]
    {
        let machine = in_load_order(&[Driver::Pocl, victim]);
        let run = machine.run("doctor --json");
        assert_eq!(run.findings(), ["error driver-clash confirmed"]);
        let finding = run.json()["findings"][0].to_string();
        assert!(
            [library, Driver::Pocl.icd().trim(), victim.icd().trim()]
                .iter()
                .all(|name| finding.contains(name)),
            "{finding}"
        );
        assert_eq!(after_remedy(&machine, &run, "").findings(), [""; 0]);
    }
}

#[test]
#[ignore = "needs CLINFO_TEST_CONDA"]
fn condas_loader_is_seen_to_read_its_own_folder() {
    let loader = Driver::pocl_server().with_file_name("../lib/libOpenCL.so.1");
    let machine = Machine::empty().env("OCL_ICD_VENDORS", "").env("OPENCL_DYLIB_PATH", loader);
    assert_eq!(findings(&machine), ["error private-loader confirmed"]);
}

#[test]
fn the_bug_report_is_masked_and_reads_back() {
    let host = Run::of(Machine::empty().program("uname").arg("-n")).stdout.trim().to_owned();
    let machine =
        Machine::simulated("nvidia-cl30", &format!("0x102C str \"on {host} ``` <b>\\e[2J\""));
    machine.write("alice.icd", "/home/alice/libx.so");
    let machine = machine
        .env("USER", "alice")
        .env("CUDA_VISIBLE_DEVICES", "GPU-53494d01-0102-0304-0506-0708090a0b00");
    let run = machine
        .run("doctor --markdown")
        .expect(1)
        .prints("error[library-missing]")
        .prints("/home/USER/libx.so");
    let run =
        run.prints("<details>").prints("````text").prints("on HOST ```").prints("0:7  Simulated");
    assert!(["alice", "53494d01", "\x1b"].iter().all(|secret| !run.stdout.contains(secret)));
    machine.write("report.md", run.stdout);
    assert_eq!(machine.run("diff report.md --ignore vendor").expect(0).stderr, "");
}

#[test]
fn an_empty_report_points_to_it() {
    Machine::empty().run("").says("clinfo doctor");
    Machine::empty().with_profile("idle", "platform").run("-l").says("clinfo doctor");
    Machine::empty().run("doctor --no-isolate").expect(2).says("leave out --no-isolate");
}
