//! `doctor` finds the variables at fault by experiment, whatever their names.

use std::fs;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::tree::*;
use crate::support::{Driver, Machine, seeded};

const SECRET: &str = "s3cret";

/// A place in the driver, and how it fails there.
const HARMS: &[(&str, &str)] = &[
    ("load", "abort"),
    ("platform-ids", "error:-1001"),
    ("device-ids", "error:-1"),
    ("info:0x101F", "segv"),
    ("context", "error:-30"),
    ("build", "error:-11"),
    ("enqueue", "error:0"),
    ("unload", "abort"),
];

/// The statements that do this harm if all the conditions hold.
fn harm((place, kind): (&str, &str), conditions: &[String]) -> String {
    let kinds = conditions.iter().map(String::as_str).chain([kind, "also"]);
    kinds.map(|kind| format!("fault {place} {kind}\n")).collect()
}

#[derive(Clone, Copy, Debug)]
enum Plot {
    One,
    Two,
    Pair,
    OneAndNeeded,
}

/// The first two names have the parts of the plot, and the rest are innocent.
fn check_plot(plot: Plot, names: &[String], first: (&str, &str), second: (&str, &str)) {
    let set = |index: usize| format!("if-set={}", names[index]);
    let (faults, named, removed) = match plot {
        Plot::One => (harm(first, &[set(0)]), 1, 1),
        Plot::Two => (harm(first, &[set(0)]) + &harm(second, &[set(1)]), 2, 2),
        Plot::Pair => (harm(first, &[set(0), set(1)]), 2, 1),
        Plot::OneAndNeeded => {
            let needed = format!("if-unset={}", names[1]);
            (harm(first, &[set(0)]) + &harm(second, &[needed]), 1, 1)
        }
    };
    let mut machine = Machine::simulated("930mx", &faults);
    for name in names {
        machine = machine.env(name, SECRET);
    }
    let run = assert_cured(&machine, "error environment confirmed").omits(SECRET);
    let printed: Vec<&String> = names.iter().filter(|name| run.stdout.contains(*name)).collect();
    assert_eq!(printed, names[..named].iter().collect::<Vec<_>>(), "{}", run.stdout);
    assert_eq!(run.commands().len(), removed, "{}", run.stdout);
}

fn invented_names() -> impl Strategy<Value = Vec<String>> {
    let names = prop::collection::btree_set("[A-Z]{3}_[A-Z0-9]{5}", 8..24);
    names.prop_map(Vec::from_iter).prop_shuffle()
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn exactly_the_invented_culprits_are_named(
        names in invented_names(),
        first in select(HARMS),
        second in select(HARMS),
    ) {
        for plot in [Plot::One, Plot::Two, Plot::Pair, Plot::OneAndNeeded] {
            check_plot(plot, &names, first, second);
        }
    }
}

#[test]
fn a_needed_variable_does_not_hide_a_culprit_with_the_same_effect() {
    let names: Vec<String> = (100..300).map(|number| format!("VARIABLE_{number}")).collect();
    check_plot(Plot::OneAndNeeded, &names, HARMS[2], HARMS[2]);
}

#[test]
fn only_the_entry_of_a_list_goes() {
    let faults = harm(HARMS[2], &["if-has=LD_LIBRARY_PATH=/conda".into()])
        + &harm(HARMS[2], &["if-lacks=LD_LIBRARY_PATH=/rocm".into()]);
    let machine = Machine::simulated("930mx", &faults).env("LD_LIBRARY_PATH", "/a b:/conda;/rocm");
    let run = assert_cured(&machine, "error environment confirmed").prints("/conda in LD_LIB");
    assert_eq!(run.commands(), ["export LD_LIBRARY_PATH='/a b:/rocm'"]);
}

#[test]
fn a_cure_that_costs_another_driver_its_device_has_no_command() {
    let machine = Machine::simulated("930mx", &harm(HARMS[2], &["if-set=SHARED".into()]))
        .with_profile("other", &hiding("xavier", "if-unset=SHARED"))
        .env("SHARED", "1");
    assert_finds(&machine, "error environment", "since it costs Xavier").omits("unset SHARED");
}

#[test]
fn real_variables_that_break_pocl_are_named() {
    let machine = Machine::real(Driver::Pocl).env("POCL_EXTRA_BUILD_FLAGS", "-Dfloat=nothing");
    let run = assert_cured(&machine.env("TOKEN", SECRET), "error environment confirmed");
    assert_eq!(run.omits("TOKEN").commands(), ["unset POCL_EXTRA_BUILD_FLAGS"]);
}

#[test]
fn a_fault_that_comes_and_goes_accuses_no_variable_and_no_driver() {
    for period in [2, 3] {
        let faults = format!("fault enqueue every:{period}\nfault enqueue error:0");
        let run = Machine::simulated("930mx", &faults).env("TOKEN", "1").run("doctor --json");
        assert_eq!(run.findings(), ["error cannot-compute"]);
        run.omits("TOKEN").omits("unset").omits("mv -n");
    }
}

#[test]
fn a_listing_that_comes_and_goes_is_one_finding_and_rules_nothing_out() {
    for (place, code) in [("device-ids", -1), ("device-ids", -30), ("platform-ids", -1001)] {
        for period in [3, 5] {
            let faults = format!("fault {place} every:{period}\nfault {place} error:{code}");
            let run = Machine::simulated("930mx", &faults).run("doctor --json");
            assert_eq!(run.findings(), ["error cannot-list"], "{faults}");
            run.prints("comes and goes").omits("ruled out").omits("mv -n");
        }
    }
}

#[test]
fn a_name_that_bash_cannot_unset_is_left_to_env() {
    let machine = Machine::simulated("930mx", &harm(HARMS[2], &["if-set=my.var-x".into()]));
    let run = assert_cured(&machine.env("my.var-x", "1"), "error environment confirmed");
    assert_eq!(run.commands(), ["env -u my.var-x PROGRAM"]);
}

#[test]
fn the_other_entries_of_a_list_are_not_printed() {
    let machine = Machine::simulated("930mx", &harm(HARMS[2], &["if-has=PATH=/bad".into()]))
        .env("PATH", format!("/{SECRET}:/bad:/usr/bin"));
    assert_cured(&machine, "error environment confirmed").prints("/bad in PATH").omits(SECRET);
}

/// How often the driver has come to a `count`.
fn count(machine: &Machine, driver: &str) -> u64 {
    fs::metadata(machine.path(&format!("{driver}.so.profile.count"))).map_or(0, |file| file.len())
}

#[test]
fn a_hang_is_waited_out_twice() {
    // The drivers together come to their exit too, but that is not waited for.
    for (place, arrivals) in [("build", 2), ("unload", 3)] {
        let faults = format!("fault {place} count\nfault {place} hang");
        let machine = Machine::simulated("930mx", &faults);
        let run = machine.run("doctor --json --timeout 2").prints("bare environment too");
        assert_eq!(run.findings(), ["error driver-hang"]);
        assert_eq!(count(&machine, "gpu"), arrivals);
    }
}

#[test]
fn a_variable_that_causes_a_hang_is_found() {
    let machine = Machine::simulated("930mx", &harm(("build", "hang"), &["if-set=STALL".into()]));
    let run = machine.env("STALL", "1").run("doctor --json --timeout 3");
    assert_eq!(run.findings(), ["error environment confirmed"]);
    assert_eq!(run.commands(), ["unset STALL"]);
}

#[test]
fn a_healthy_driver_is_started_three_times() {
    let machine = Machine::simulated("930mx", "fault platform-ids count");
    machine.run("-l").expect(0);
    let one_start = count(&machine, "gpu");
    machine.run("doctor").expect(0);
    // Alone, together, and beside libstdc++.
    assert_eq!(count(&machine, "gpu"), one_start + 3 * one_start);
}

#[test]
fn no_context_is_made_on_a_card_that_was_withheld() {
    // The second card is listed only without the variable, and the first builds nothing.
    for (variable, value, marks) in [
        ("CUDA_VISIBLE_DEVICES", "0", &[][..]),
        ("SCHEDULERS_OWN", "0", &[("SLURM_JOB_ID", "7")]),
        ("ENGINES_OWN", "0", &[("container", "podman")]),
    ] {
        let faults = format!(
            "select 0\nfault build error:-11\n\
             select 1\nfault listed if-set={variable}\nfault listed error:-1\nfault context count"
        );
        let mut machine = Machine::simulated("titanx-dual", &faults).env(variable, value);
        for (name, value) in marks {
            machine = machine.env(name, value);
        }
        assert_finds(&machine, "error cannot-build", "bare environment").omits("unset");
        assert_eq!(count(&machine, "gpu"), 0, "{variable}");
    }
}

#[test]
fn what_may_keep_a_process_to_its_gpu_is_never_to_be_unset() {
    for (variable, mark, expected) in [
        ("SCHEDULERS_OWN", "SLURM_JOB_ID", "error environment"),
        ("HIP_VISIBLE_DEVICES", "SLURM_JOB_ID", "error unexplained"),
        ("HIP_VISIBLE_DEVICES", "NO_JOB", "error device-filter"),
    ] {
        let profile = format!(
            "{}\nselect 1\nfault listed if-set={variable}\nfault listed error:-1\nfault context count",
            nvidia_cards(2)
        );
        let machine = with_gpu(NVIDIA, &NVIDIA_NODES).with_profile("libnvidia-opencl", &profile);
        plug(&machine, "0000:18:00.0", NVIDIA);
        let machine = machine.env(variable, "0").env(mark, "7");
        assert_finds(&machine, expected, variable).omits("unset");
        assert_eq!(count(&machine, "libnvidia-opencl"), 0, "{variable}");
    }
}

#[test]
fn a_preload_that_hides_one_gpu_of_two_is_named_and_an_innocent_one_is_not() {
    let two_cards = |condition: &str| {
        let cards = nvidia_cards(2);
        let faults = format!("select 1\nfault listed {condition}\nfault listed error:-1");
        let machine = with_gpu(NVIDIA, &NVIDIA_NODES)
            .with_profile("libnvidia-opencl", &format!("{cards}\n{faults}"));
        plug(&machine, "0000:18:00.0", NVIDIA);
        let [a, b] = ["a.so", "b.so"].map(|name| machine.compile(name, "int x;", ""));
        machine.env("LD_PRELOAD", format!("{} {}", a.display(), b.display()))
    };
    let machine = two_cards("if-has=LD_PRELOAD=b.so");
    let run = assert_cured(&machine, "error layer-or-preload confirmed").prints("0000:18:00.0");
    assert_eq!(run.commands(), [format!("export LD_PRELOAD={}", machine.path("a.so").display())]);

    assert_finds(&two_cards("if-unset=NONE"), "error unexplained", "  - 0000:18:00.0")
        .prints("ruled out: other drivers (it does the same alone); variables (")
        .omits("unset");
}

#[test]
fn a_filter_that_no_trial_may_remove_is_not_ruled_out() {
    let machine = with_gpu(NVIDIA, &NVIDIA_NODES).with_profile("libnvidia-opencl", "");
    let job = machine.env("SLURM_JOB_ID", "7").env("CUDA_VISIBLE_DEVICES", "0");
    assert_finds(&job, "error unexplained", "variables other than CUDA_VISIBLE_DEVICES");
}

#[test]
fn the_made_up_root_is_reported() {
    let machine = Machine::simulated("930mx", "");
    machine.run("doctor").prints("CLINFO_TEST_ROOT=");
    assert_eq!(
        machine.run("doctor --json").json()["test_root"],
        machine.path("root").to_str().unwrap()
    );
    machine.env("CLINFO_TEST_ROOT", "").run("doctor").omits("CLINFO_TEST_ROOT");
}
