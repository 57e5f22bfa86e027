//! Finding the slow card, by its siblings or by a baseline.

use serde_json::{Value, json};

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
}

fn slower(run: Run) -> Value {
    run.expect(1).json()["siblings"]["slower"].take()
}

/// These cards have the statement.
fn each(cards: &[usize], statement: &str) -> String {
    cards.iter().map(|card| format!("select {card}\n{statement}\n")).collect()
}

#[test]
fn a_slow_majority_does_not_outvote_the_healthy_and_a_lucky_chip_accuses_nobody() {
    let run = compare(5, &each(&[0, 2, 3], "model speed=0.85"), "--json");
    assert_eq!(slower(run), json!(["0:0", "0:2", "0:3"]));
    let run = compare(3, &each(&[0, 1], "model speed=0.7"), "--json").says("its best sibling 125.");
    assert_eq!(slower(run), json!(["0:0", "0:1"]));
    compare(3, "select 1\nmodel speed=1.2", "").expect(0);
}

#[test]
fn no_card_is_accused_for_what_measures_the_host() {
    let host = "select 1\nmodel launch-us=6 pageable=4 map-us=100";
    compare(3, host, "--kernel-latency --transfer-bandwidth").expect(0).says("siblings: 21;");
    let run = Machine::modelled(2, host).run("peak --kernel-latency --compare-siblings --json");
    assert_eq!(slower(run.says("only figures that measure the host")), json!([]));
}

/// Each card is on the NUMA node that is given for it, and the machine has two.
fn on_nodes(nodes: &[i32], more: &str) -> Machine {
    let machine = Machine::modelled(nodes.len(), more);
    for (bus, node) in (0x17..).zip(nodes) {
        let file = format!("root/sys/bus/pci/devices/0000:{bus:x}:00.0/numa_node");
        machine.write(&file, format!("{node}\n"));
    }
    for node in 0..2 {
        machine.write(&format!("root/sys/devices/system/node/node{node}/cpulist"), "0\n");
    }
    machine
}

const TRANSFERS: &str = "peak --transfer-bandwidth --compare-siblings --json";

#[test]
fn a_narrow_link_is_found_among_the_cards_of_one_socket() {
    let far = each(&[2, 3], "model link=8 pageable=4");
    let json = on_nodes(&[0, 0, 1, 1], &far).run(TRANSFERS).expect(0).json();
    assert_eq!(json["devices"][3]["numa_node"], 1);
    let run = on_nodes(&[0, 0, 1, 1], &format!("{far}model link=4")).run(TRANSFERS);
    assert_eq!(slower(run.says("enqueueReadBuffer pinned: 4.00")), json!(["0:3"]));

    for nodes in [[0, 1], [-1, -1]] {
        let machine = on_nodes(&nodes, "select 1\nmodel link=8");
        assert_eq!(slower(machine.run(TRANSFERS).says("not compared: 0:0, 0:1")), json!([]));
        let run = machine.run(&format!("{TRANSFERS} --compute-sp"));
        run.expect(0).says("so its transfers are not compared");
    }
}

#[test]
fn workers_that_can_move_to_their_cards_sockets_are_all_compared() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.split("Cpus_allowed_list:\t").nth(1).unwrap();
    let processor = allowed.split(['-', ',', '\n']).next().unwrap();
    let run = |nodes: [i32; 2], second: &str| {
        let machine = on_nodes(&nodes, &format!("select 1\nmodel near-cpu={processor} {second}"));
        machine.write("root/proc/self/status", "Mems_allowed_list:\t0-1\n");
        for node in 0..2 {
            machine.write(&format!("root/sys/devices/system/node/node{node}/cpulist"), processor);
        }
        // A disk behind Intel's VMD.
        machine.write("root/sys/bus/pci/devices/10000:18:00.0/numa_node", "0\n");
        machine.run(TRANSFERS)
    };
    assert_eq!(run([0, 1], "").json()["devices"][1]["numa_node"], 1);
    for nodes in [[0, 1], [-1, -1]] {
        run(nodes, "").expect(0);
        assert_eq!(slower(run(nodes, "link=12")), json!(["0:1"]));
    }
}

#[test]
fn a_laggard_is_measured_again() {
    let hiccup = "select 1\nmodel speed=0.5 speed-until=1";
    compare(3, hiccup, "").expect(0).says("0:1 Simulated NVIDIA 80GB lags, and is measured again");
    let then_wrong = format!("{hiccup} wrong-from=3");
    compare(3, &then_wrong, "").expect(1).says("then failed: <wrong result");
}

#[test]
fn a_card_that_cannot_be_compared_is_no_pass() {
    let amd =
        "0x1030 str \"cl_khr_pci_bus_info cl_amd_device_attribute_query\"\n0x4038 str \"Board\"\n";
    for (other, reason) in [
        ("0x102B str \"Another\"", "has no sibling"),
        ("0x4038 str \"Another\"\n0x1002 u32 54", "has no sibling"),
        ("0x102B str \"\"", "does not give its name"),
        ("0x102B error -5", "does not give its name"),
    ] {
        let run = compare(3, &format!("{amd}select 1\nmodel speed=0.25\n{other}"), "--json");
        let run = run.says(&format!("at 0000:18:00.0 {reason}, so it is not compared"));
        assert_eq!(run.json()["siblings"]["uncompared"], json!(["0:1"]));
        assert_eq!(slower(run), json!([]));
    }
    compare(1, "", "").expect(1).says("has no sibling");
    let processor = "select 1\n0x102B str \"Xeon\"\n0x1000 u64 2";
    compare(3, processor, "").expect(0).says("Xeon at 0000:18:00.0 has no sibling");
}

#[test]
fn a_card_that_has_lost_compute_units_memory_or_a_precision_is_named() {
    let run = compare(3, "select 1\n0x1002 u32 54", "--json");
    assert_eq!(slower(run.says("54 compute units, its siblings 108")), json!(["0:1"]));
    compare(2, "select 1\n0x101F u64 0xa00000000", "")
        .expect(1)
        .says("40GiB of memory, its siblings");
    compare(2, "select 1\n0x101F u64 0x1180000000", "").expect(0);
    let without_fp64 = "select 1\n0x1030 str \"cl_khr_pci_bus_info\"";
    compare(2, without_fp64, "--compute-dp").expect(1).says("double4: unsupported");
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
    against("0x102B error -5").expect(1).says("does not give its name");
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
