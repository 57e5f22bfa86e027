//! Finding the slow card, by its siblings or by a baseline.

use serde_json::json;

use crate::support::{Machine, Run};

fn compare(count: usize, more: &str, flags: &str) -> Run {
    Machine::modelled(count, more).run(&format!("peak --compute-sp --compare-siblings {flags}"))
}

#[test]
fn the_slow_card_is_named_and_the_others_pass() {
    compare(4, "", "").expect(0).says("figures compared with siblings: 20; regressions: 0");
    for count in [2, 3, 5] {
        let run = compare(count, "select 1\nmodel speed=0.6", "--json").expect(1);
        let run = run.says("0:1 Simulated NVIDIA 80GB: Single-precision compute, float: 75.");
        let json = run.says("its siblings 125.").says("40% slower (at 0000:18:00.0)").json();
        assert_eq!(json["siblings"]["slower"], json!(["0:1"]));
    }
    compare(2, "select 1\nmodel speed=0.6", "--tolerance 45").expect(0);
    // One fast card does not make the others slow.
    compare(4, "select 1\nmodel speed=2", "").expect(0);
}

#[test]
fn a_longer_latency_is_slower() {
    let machine = Machine::modelled(3, "select 2\nmodel launch-us=10");
    let run = machine.run("peak --kernel-latency --compare-siblings").expect(1);
    run.says("0:2 Simulated NVIDIA 80GB: Kernel launch latency: 10.00 us, its siblings 5.00");
}

#[test]
fn a_laggard_is_measured_again() {
    let hiccup = "select 1\nmodel speed=0.5 speed-until=1";
    compare(3, hiccup, "").expect(0).says("0:1 Simulated NVIDIA 80GB lags, and is measured again");
    let then_wrong = format!("{hiccup} wrong-from=3");
    compare(3, &then_wrong, "").expect(1).says("then failed: <wrong result");
}

#[test]
fn only_one_model_is_compared() {
    for other in ["0x102B str \"Another\"", "0x1002 u32 54"] {
        let other = format!("select 1\nmodel speed=0.5\n{other}");
        compare(2, &other, "").expect(1).says("nothing to compare").says("siblings: 0;");
        compare(3, &other, "").expect(0).says("at 0000:18:00.0 has no sibling");
    }
}

#[test]
fn a_card_that_the_baseline_lacks_is_held_to_its_model() {
    let saved = Machine::modelled(1, "").stdout("peak --compute-sp --json");
    let against = |second: &str| {
        let machine = Machine::modelled(2, &format!("select 1\n{second}"));
        machine.write("old.json", &saved);
        machine.run("peak --compute-sp --baseline old.json --json")
    };
    against("").expect(0).says("at 0000:18:00.0 is not in the baseline, and is compared");
    let json = against("model speed=0.5").expect(1).says("50% slower").json();
    assert_eq!(
        (&json["baseline"]["compared"], &json["baseline"]["slower"]),
        (&json!(10), &json!(["0:1"]))
    );
    against("0x102B str \"Another\"").expect(0).says("nor is its model, so it is not compared");
}

#[test]
fn a_card_that_is_too_unwell_to_be_chosen_fails_the_comparison() {
    for unwell in ["0x1027 u32 0", "0x1000 error -5"] {
        let run = compare(3, &format!("select 1\n{unwell}"), "--type gpu");
        run.expect(1).says("device 0:1 cannot be measured");
    }
    compare(3, "select 1\n0x1027 u32 0\n0x1000 u64 2", "--type gpu").expect(0);
}

#[test]
fn a_crash_in_freeing_a_card_is_not_the_next_ones() {
    let run = compare(3, "select 0\nfault release segv", "--json").expect(3);
    let json = run.says("figures compared with siblings: 15").json();
    assert_eq!(json["faults"][0]["device"], "0:0");
}

#[test]
fn a_uuid_of_zeros_pairs_no_devices() {
    let zeros = format!("0x106A bytes {}\nselect 1\nmodel speed=0.5", "00".repeat(16));
    let machine = Machine::modelled(2, &zeros);
    machine.write("all.json", machine.stdout("peak --compute-sp --json"));
    machine.run("peak --compute-sp -d 0:1 --baseline all.json").expect(0);
}
