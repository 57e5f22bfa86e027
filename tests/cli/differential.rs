//! Our output beside C clinfo's.

use std::path::Path;
use std::{env, fs};

use proptest::prelude::*;

use crate::support::compatible::{assert_compatible, assert_identical};
use crate::support::{Driver, FORMATS, Machine, profile, profile_names, replace, seeded, tables};

const REAL_MACHINES: [&str; 4] = ["930mx", "gtx1060", "titanx-dual", "xavier"];

/// Control characters are a listed difference, so the device with a name full of them is renamed.
const TAME_NAME: &str = r#"0x102B str "\"quoted\" back\\slash caf\xc3\xa9""#;

/// C clinfo reads these 32-bit values as 64 bits, so that half of an earlier value shows.
const REFUSE_MISREAD: &str = "select all\n0x104A error -30\n0x104B error -30\n0x4032 error -30";

#[track_caller]
pub fn compare(machine: &Machine, flags: &str, assert: fn(&str, &str)) {
    for format in FORMATS {
        let arguments = format!("{format} {flags}");
        println!("comparing {arguments}");
        assert(&machine.oracle(&arguments), &machine.stdout(&arguments));
    }
}

#[test]
fn every_profile_is_compatible() {
    for name in profile_names() {
        println!("{name}");
        let machine = Machine::simulated(&name, if name == "strings" { TAME_NAME } else { "" });
        let is_real = REAL_MACHINES.contains(&name.as_str());
        compare(&machine, "", if is_real { assert_identical } else { assert_compatible });
    }
}

#[test]
#[ignore = "needs C clinfo 3.0.25's output for each profile; .ci/run runs it where that is at hand"]
fn every_profile_is_compatible_with_saved_output() {
    let folder = env::var_os("CLINFO_TEST_EXPECTED").expect("CLINFO_TEST_EXPECTED");
    let mut compared = 0;
    for file in fs::read_dir(Path::new(&folder)).unwrap().map(Result::unwrap) {
        let file_name = file.file_name().into_string().unwrap();
        let [name, format, _] = file_name.split('.').collect::<Vec<_>>()[..] else { panic!() };
        println!("{file_name}");
        let theirs = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
        let ours = Machine::simulated(name, "").stdout(&format!("--{format}"));
        let [theirs, ours] = [theirs, ours].map(|report| {
            replace(&report, r"(?s)Simulated \\?.quoted.*?latin1 (\u{fffd}+|(\\+x..)+)", "NAME")
        });
        assert_compatible(&theirs, &ours);
        compared += 1;
    }
    assert!(compared > 0);
}

#[test]
fn flags_select_the_same_lines() {
    let machine = Machine::simulated("titanx-dual", "");
    for flags in ["-d 0:0", "--prop vendor", "--prop _nv -d 0:0", "--prop icdl", "--offline"] {
        compare(&machine, flags, assert_identical);
    }
    // C clinfo's JSON is broken for these.
    let machine = machine.with_profile("other", &profile("xavier"));
    for flags in ["-l", "-l -d 0:0", "-d 0:1", "-d 1:0", "-d 0:9", "-d 9:9", "-l --null-platform"] {
        for arguments in [flags, &format!("--raw {flags}")] {
            assert_eq!(machine.stdout(arguments), machine.oracle(arguments), "{arguments}");
        }
    }
}

#[test]
fn several_platforms_are_compatible() {
    let machine = Machine::simulated("titanx-dual", "")
        .with_profile("second", &profile("xavier"))
        .with_profile("third", profile("930mx").split("\ndevice").next().unwrap());
    for format in FORMATS {
        // C clinfo decides on some blank lines by reading past the end of an array.
        let reports = [machine.oracle(format), machine.stdout(format)];
        let [theirs, ours] = reports.map(|report| replace(&report, "\n+", "\n"));
        assert_identical(&theirs, &ours);
    }
}

#[test]
fn no_platform_is_identical() {
    for arguments in ["", "--raw", "-l", "-d 0:0"] {
        assert_eq!(Machine::empty().stdout(arguments), Machine::empty().oracle(arguments));
    }
}

#[test]
fn offline_devices_are_compatible() {
    let machine = Machine::simulated("cl20-svm", "");
    for arguments in ["--offline", "--offline -l", "--offline -l --raw"] {
        let ours = machine.run(arguments).expect(0).prints("Simulated offline GPU");
        assert_compatible(&machine.oracle(arguments), &ours.stdout);
    }
}

/// Replaces the profile's lone numbers, keeping each within what its type means.
fn with_random_values(profile: &str, random: &[u64]) -> String {
    let mut random = random.iter().cycle();
    let mut redraw = |line: &str| {
        let words: Vec<_> = line.split('#').next()?.split_whitespace().collect();
        let [id, width @ ("u32" | "u64" | "size"), _] = words[..] else { return None };
        let parameter = tables::parameters().find(|p| id == format!("0x{:04X}", p.id))?;
        let bits = *random.next()?;
        let value = match parameter.c_type {
            // C clinfo sizes a buffer by these counts.
            _ if ["NUM_P2P", "NUM_SIMULT"].iter().any(|n| parameter.symbol.contains(n)) => {
                return None;
            }
            "cl_uint" | "cl_version" => bits >> 32 >> (bits % 32),
            "cl_ulong" | "size_t" => bits >> (bits % 64),
            "cl_bool" => bits % 2,
            "cl_device_fp_config" => bits % 256,
            "cl_device_atomic_capabilities" => bits % 128,
            "cl_device_type" | "cl_device_svm_capabilities" => bits % 16,
            "cl_device_mem_cache_type" | "cl_device_local_mem_type" => bits % 3,
            "cl_command_queue_properties" | "cl_device_exec_capabilities" => bits % 4,
            _ => return None,
        };
        Some(format!("{id} {width} {value}"))
    };
    let lines: Vec<_> = profile.lines().map(|line| redraw(line).unwrap_or(line.into())).collect();
    format!("{}\n{REFUSE_MISREAD}", lines.join("\n").replace("device repeat 8", "device"))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_values_are_compatible(
        name in prop::sample::select(profile_names()).prop_filter("", |name| name != "strings"),
        random in prop::collection::vec(any::<u64>(), 150),
    ) {
        let profile = with_random_values(&profile(&name), &random);
        compare(&Machine::empty().with_profile("gpu", &profile), "", assert_compatible);
    }
}

#[track_caller]
fn compare_real(driver: Driver) {
    // Free memory and the clock would drift between the two runs.
    let machine = Machine::real(driver).env("POCL_MEMORY_LIMIT", "1");
    let run = machine.run("").expect(0).prints("Device Name");
    let is_pocl_3_1 = run.values("Platform Version")[0].contains("PoCL 3.1");
    for format in FORMATS {
        let reports = [machine.oracle(format), machine.stdout(format)];
        let [theirs, ours] = reports.map(|r| replace(&r, r"(?i)(clock.frequency\W+)\d+", "$1"));
        (if is_pocl_3_1 { assert_identical } else { assert_compatible })(&theirs, &ours);
    }
}

#[test]
fn pocl_is_compatible() {
    compare_real(Driver::Pocl);
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn oclgrind_is_compatible() {
    compare_real(Driver::Oclgrind);
}

#[test]
fn rusticl_is_compatible() {
    compare_real(Driver::Rusticl);
}

#[test]
#[ignore = "newer Mesa has no Clover; .ci/run runs it"]
fn clover_is_compatible() {
    compare_real(Driver::Clover);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn pocl_7_is_compatible() {
    compare_real(Driver::Pocl7);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn intel_is_compatible() {
    compare_real(Driver::Intel);
}
