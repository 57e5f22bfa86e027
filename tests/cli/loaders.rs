//! The Khronos and CUDA loaders, and libraries that are preloaded in front of a loader.

use crate::support::compatible::assert_compatible;
use crate::support::{Driver, FORMATS, Machine, Run, profile};

const LOADERS: [&str; 2] = ["khronos", "cuda"];

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn a_healthy_machine_gives_c_clinfos_report_and_no_complaint() {
    for loader in LOADERS {
        let machine = Machine::simulated("titanx-dual", "").with_loader(loader);
        for format in FORMATS {
            assert_compatible(&machine.oracle(format), &machine.stdout(format));
        }
        assert!(!machine.stdout("").contains("OCL Icd free software"));
        for command in ["snapshot -o saved", "snapshot --from saved"] {
            assert_eq!(machine.run(command).expect(0).stderr, "");
        }
        assert_eq!(machine.stdout("--from saved"), machine.stdout(""));
        assert_eq!(machine.run("doctor --json").findings(), [""; 0]);
    }
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn doctor_names_the_driver_that_crashes() {
    for loader in LOADERS {
        let machine = Machine::simulated("930mx", "fault load segv").with_loader(loader);
        let run = machine.with_profile("healthy", &profile("xavier")).run("doctor --json");
        assert_eq!(run.findings(), ["error driver-crash"]);
        run.prints("gpu.icd crashes");
    }
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn doctor_knows_that_only_cudas_loader_needs_a_slash() {
    for (loader, findings) in [("khronos", &[][..]), ("cuda", &["error override-wrong confirmed"])]
    {
        let machine = Machine::simulated("930mx", "").with_profile("other", &profile("xavier"));
        let folder = machine.path("").to_str().unwrap().trim_end_matches('/').to_owned();
        let run = machine.with_loader(loader).env("OCL_ICD_VENDORS", &folder).run("doctor --json");
        assert_eq!(run.findings(), findings);
        let remedy = format!("export OCL_ICD_VENDORS={folder}/\"");
        assert_eq!(run.stdout.contains(&remedy), loader == "cuda");
    }
}

#[test]
fn a_preloaded_function_replaces_the_loaders() {
    let source = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stddef.h>\n\
        int clGetDeviceInfo(void *device, unsigned id, size_t size, char *value, size_t *out) {\
            int (*next)(void *, unsigned, size_t, char *, size_t *) = dlsym(RTLD_NEXT, __func__);\
            int status = next(device, id, size, value, out);\
            if (id == 0x102B && value) value[0] = 'Z';\
            return status; }";
    let machine = Machine::simulated("xavier", "");
    let library = machine.compile("shim.so", source, "-ldl");
    let machine = machine.env("LD_PRELOAD", library);
    assert_compatible(&machine.oracle(""), &machine.run("").expect(0).prints("Zavier").stdout);
    machine.run("-l --no-isolate").expect(0).prints("Zavier");
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn under_oclgrind_its_device_is_the_only_one() {
    let machine = Machine::real(Driver::Pocl);
    let under = |program: &str, arguments: &str| {
        Run::of(machine.program("oclgrind").arg(program).args(arguments.split_whitespace()))
            .expect(0)
    };
    let ours = env!("CARGO_BIN_EXE_clinfo");
    for arguments in ["-l", "", "--raw", "--json"] {
        let report = under(ours, arguments).prints("Oclgrind Simulator").stdout;
        assert_compatible(&under("/usr/bin/clinfo", arguments).stdout, &report);
    }
    under(ours, "check --run").prints("Oclgrind Simulator: ok");
    under(ours, "doctor").prints("Programs see 1 device");
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn a_library_in_two_files_is_loaded_once() {
    for loader in LOADERS {
        let machine = Machine::real(Driver::Pocl).with_loader(loader);
        machine.write("again.icd", Driver::Pocl.icd());
        assert_eq!(
            machine.run("doctor --json").prints("loads it once").findings(),
            ["note duplicate"]
        );
        assert!(!machine.run("doctor").stdout.contains("no platform"));
    }
}

#[test]
#[ignore = "needs .ci/gpu-drivers; .ci/run runs it"]
fn doctor_drops_only_the_bad_entry_of_a_list() {
    let machine = Machine::simulated("930mx", "").with_loader("khronos");
    std::fs::remove_file(machine.path("gpu.icd")).unwrap();
    let good = machine.path("gpu.so").display().to_string();
    let run = machine.env("OCL_ICD_FILENAMES", format!("/gone.so:{good}")).run("doctor --json");
    assert_eq!(run.findings(), ["error library-missing"]);
    run.prints(&format!("export OCL_ICD_FILENAMES={good}\""));
}
