//! `clinfo check --test-memory`.

use serde_json::{Value, json};

use crate::support::{Driver, Machine, Run};

/// Three cards, of which the second has these statements. The test takes four buffers on each.
fn test(second: &str, flags: &str) -> Run {
    let machine = Machine::modelled(3, &format!("select 1\n{second}"));
    machine.run(&format!("check --test-memory 1MiB {flags}"))
}

fn second_card(run: Run) -> Value {
    let json = run.json();
    let passed = [0, 1, 2].map(|index| &json["devices"][index]["memory"]["passed"]);
    assert_eq!(passed, [true, false, true]);
    json["devices"][1]["memory"].clone()
}

#[test]
fn good_cards_pass_at_once_with_what_was_checked() {
    let machine = Machine::modelled(2, "fault context exclusive\nfault finish meet-processes:2");
    let run =
        machine.run("check --test-memory 1000000 --passes 2 --json --junit out.xml").expect(0);
    let memory = &run.json()["devices"][1]["memory"];
    assert_eq!((&memory["bytes"], &memory["passes"]), (&json!(1_000_000), &json!(2)));
    let junit = std::fs::read_to_string(machine.path("out.xml")).unwrap();
    assert_eq!(junit.matches("ok; 976.6KiB of memory verified in 2 passes").count(), 2);
    assert_eq!(machine.left_pid("shared"), None);
}

#[test]
fn a_share_is_of_each_cards_own_size() {
    let machine = Machine::modelled(2, "0x101F u64 0x100000\nselect 1\n0x101F u64 0x80000");
    let run = machine.run("check --run --test-memory 50%").expect(0);
    run.prints("float; 512KiB of memory verified").prints("; 256KiB of memory verified");
    let silent = Machine::modelled(1, "0x101F error -30");
    silent.run("check --test-memory 50%").expect(1).prints("does not say how much it has");
}

#[test]
fn a_stuck_bit_is_found_in_any_buffer() {
    for (offset, kind, bits) in
        [(0, "ones", 1u32), (0x4_0000, "zeros", 1 << 31), (0xF_FFFC, "ones", 16)]
    {
        let card = format!("model compresses=1 bad-cell={offset} stuck-{kind}={bits}");
        let mut wrong = second_card(test(&card, "--json").expect(1))["wrong"].take();
        assert!(wrong["pattern"].take().as_str().unwrap().ends_with("random"));
        let expected = json!({"words": 1, "first_offset": offset, "bits": bits, "pattern": null});
        assert_eq!(wrong, expected);
    }
    let words = "1 wrong word, first at offset 0xffffc, bits 0x00000004";
    let stuck = "model bad-cell=1048572 stuck-ones=4";
    test(stuck, "").expect(1).prints(words).says("the memory test failed on 1");
    let junit = test(stuck, "--junit -").expect(1).prints(words).stdout;
    assert_eq!(junit.matches("<failure").count(), 1);
}

#[test]
fn so_are_two_addresses_that_share_a_cell() {
    let wrong = &second_card(test("model bad-cell=64 alias=524352", "--json").expect(1))["wrong"];
    assert!([64, 524_352].contains(&wrong["first_offset"].as_i64().unwrap()), "{wrong}");
}

#[test]
fn a_cell_that_fails_late_takes_more_passes() {
    let late = "model bad-cell=8192 stuck-zeros=2 bad-from=0.07";
    test(late, "").expect(0);
    let memory = second_card(test(late, "--passes 3 --json").expect(1));
    assert_eq!((&memory["passes"], &memory["wrong"]["bits"]), (&json!(1), &json!(2)));
}

#[test]
fn memory_that_cannot_be_had_fails_with_how_much_could() {
    for (card, available) in [("model memory=800000", 0xC_0000), ("0x101F u64 0x80000", 0x8_0000)] {
        let memory = second_card(test(card, "--json").expect(1));
        assert_eq!((&memory["available_bytes"], &memory["bytes"]), (&json!(available), &json!(0)));
    }
    test("model memory=800000", "")
        .prints("memory not tested: only 768KiB of 1024KiB could be had");
}

/// Its memory is far faster than its link.
const FAST: &str = "model bandwidth=200 link=1";

#[test]
fn a_driver_that_says_how_much_is_free_gets_no_more() {
    let rocm = |free: u32| {
        let card = format!("0x1030 str \"cl_amd_device_attribute_query\"\nmodel free={free}");
        test(&format!("{card} spill-from={free}"), "--json")
    };
    let memory = second_card(rocm(600 << 10).expect(1).prints("says that no more is free"));
    assert_eq!((&memory["available_bytes"], &memory["bytes"]), (&json!(600 << 10), &json!(0)));
    rocm(1 << 20).expect(0);
}

#[test]
fn memory_that_is_kept_on_the_host_or_paged_there_is_not_the_cards() {
    for (card, available) in [("spill-from=600000", 0x8_0000), ("page-from=600000", 0)] {
        let run = test(&format!("{FAST} {card}"), "--json").expect(1);
        let memory = second_card(run.prints("too slow to be the card's own"));
        assert_eq!((&memory["available_bytes"], &memory["bytes"]), (&json!(available), &json!(0)));
    }
    let disturbed = format!("{FAST} spill-from=600000 freeze=0.01 freeze-from=");
    for moment in [0.0012, 0.0018, 0.0024] {
        test(&format!("{disturbed}{moment}"), "")
            .expect(1)
            .prints("memory not tested: only 512KiB");
    }
    let later = test(&format!("{FAST} spill-from=600000 bad-from=0.0005"), "");
    later.expect(1).prints("failed in pass 1 over 1024KiB: only 512KiB");
    test(FAST, "--passes 2").expect(0);
    for moment in ["speed-until=0.002", "speed-from=0.0001 speed-until=0.003", "speed-from=0.0001"]
    {
        test(&format!("{FAST} speed=0.01 {moment}"), "").expect(0);
    }
}

/// An integrated GPU that says it has 64 GiB.
fn integrated() -> Machine {
    Machine::modelled(1, "0x1035 u32 1\n0x101F u64 0x1000000000")
}

#[test]
fn a_share_of_shared_memory_is_of_what_is_safe_to_take() {
    let run = integrated().run_limited("-d 204800", "check --test-memory 2% --json").expect(0);
    let bytes = run.json()["devices"][0]["memory"]["bytes"].as_u64().unwrap();
    assert!((1 << 16..1 << 20).contains(&bytes), "{bytes}");
    let run = integrated().run_limited("-d 204800", "check --test-memory 1GiB").expect(1);
    run.prints("since the device uses the host's memory");
}

#[test]
fn an_apus_carve_out_counts_unless_its_driver_prefers_the_hosts_memory() {
    for (gtt, gibibytes) in [(1u64 << 30, 30), (40 << 30, 0)] {
        let machine = integrated();
        for (name, bytes) in [("vram_total", 32 << 30), ("vram_used", 2 << 30), ("gtt_total", gtt)]
        {
            let file = format!("root/sys/bus/pci/devices/0000:17:00.0/mem_info_{name}");
            machine.write(&file, format!("{bytes}\n"));
        }
        let json = machine.run_limited("-d 204800", "check --test-memory 60GiB --json").json();
        let available = json["devices"][0]["memory"]["available_bytes"].as_u64().unwrap();
        assert_eq!(available >> 30, gibibytes);
    }
}

#[test]
fn an_apu_that_one_driver_calls_discrete_is_kept_to_the_hosts_budget() {
    let machine = Machine::modelled(1, "");
    let profile = std::fs::read_to_string(machine.path("gpu.so.profile")).unwrap();
    let machine = machine.with_profile("other", &format!("{profile}\n0x1035 u32 1"));
    let run = machine.run_limited("-d 204800", "check --test-memory 1GiB").expect(1);
    assert_eq!(run.stdout.matches("since the device uses the host's memory").count(), 2);
}

#[test]
fn the_hosts_memory_is_not_used_up() {
    let machine = Machine::real(Driver::Pocl).env("POCL_MAX_PTHREAD_COUNT", "2");
    let run = machine.run_limited("-d 1048576", "check --test-memory 1GiB").expect(1);
    run.prints("could be had, since the device uses the host's memory");
    machine.run_limited("-d 1048576", "check --test-memory 64MiB").expect(0);
}

#[test]
fn what_did_not_run_does_not_pass() {
    for (fault, status, error) in [
        ("model idle-from=0", 1, "<wrong result"),
        ("model idle-from=0.03", 1, "<wrong result"),
        ("fault build error:-11", 1, "<CL_BUILD_PROGRAM_FAILURE"),
        ("fault finish after:30\nfault finish once\nfault finish error:-5", 1, "<CL_OUT_OF_RES"),
        ("fault finish after:30\nfault finish segv", 3, "<crashed: run kernel"),
        ("fault finish after:30\nfault finish hang", 3, "<timed out: run kernel"),
    ] {
        let memory = second_card(test(fault, "--json --timeout 5").expect(status));
        assert!(memory["error"].as_str().unwrap().starts_with(error), "{memory}");
        assert_eq!(memory["passes"], 0);
    }
    let endless = "check --test-memory 1MiB --passes 1000000 --deadline 3";
    Machine::modelled(1, "").run(endless).expect(3).prints("memory test ").prints("deadline");
    let blind = Machine::real(Driver::Pocl)
        .env("POCL_EXTRA_BUILD_FLAGS", "-Dfor(...)=for(__VA_ARGS__)if(0)");
    blind.run("check --test-memory 1MiB").expect(1).prints("does not notice wrong words");
}

#[test]
fn bad_amounts_are_refused() {
    let machine = Machine::modelled(1, "fault load mark");
    for amount in ["0", "0%", "101%", "nan%", "-1", "lots", "", "99999EiB"] {
        machine.run(&format!("check --test-memory={amount}")).expect(2).says("--test-memory");
    }
    for flags in ["--passes 2", "--test-memory 1M --passes 0", "--test-memory 1M --from a.json"] {
        machine.run(&format!("check {flags}")).expect(2).says("error: ");
    }
    assert_eq!(machine.left_pid("mark"), None);
}

#[test]
#[ignore = "not every distribution has Oclgrind; tests/run runs it where it can"]
fn oclgrind_finds_no_fault_in_the_memory_test() {
    assert_memory_passes(&[Driver::Oclgrind]);
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn real_drivers_pass() {
    assert_memory_passes(&[Driver::Pocl, Driver::Rusticl, Driver::Pocl7, Driver::Intel]);
}

fn assert_memory_passes(drivers: &[Driver]) {
    for &driver in drivers {
        let run = Machine::real(driver).with_checkers().run("check --test-memory 70000B");
        let run = run.expect(0).prints("68.38KiB of memory verified in 1 pass");
        assert_eq!(run.complaints(), [""; 0], "{driver:?}");
    }
}
