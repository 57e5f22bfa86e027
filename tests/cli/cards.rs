//! `check` counts cards, and its last line says why it failed.

use serde_json::{Value, json};

use crate::support::{Machine, Run, profile};

/// A platform with a GPU for each list of statements.
fn platform(devices: &[String]) -> String {
    let extensions = "cl_khr_device_uuid cl_khr_pci_bus_info cl_amd_device_attribute_query";
    let device = |more| {
        format!(
            "device\n0x102B str \"GPU\"\n0x102F str \"OpenCL 1.2\"\n0x1000 u64 4\n0x1027 u32 1\n\
             0x1030 str \"{extensions}\"\n{more}\n"
        )
    };
    let devices: String = devices.iter().map(device).collect();
    format!("platform\n0x0902 str \"P\"\n0x0904 str \"cl_khr_icd\"\n0x0920 str \"P\"\n{devices}")
}

fn khr(domain: u8, bus: u8) -> String {
    format!("0x410F u32 {domain} {bus} 0 0\n")
}

fn amd(bus: u8) -> String {
    format!("0x4037 bytes 01000000 {} {bus:02x}0000\n", "00".repeat(17))
}

fn uuid(number: u8) -> String {
    format!("0x106A bytes {number:032x}\n")
}

fn machine(platforms: &[&[String]]) -> Machine {
    let profile: String = platforms.iter().map(|devices| platform(devices)).collect();
    Machine::empty().with_profile("gpu", &profile).env("OCL_ICD_PLATFORM_SORT", "none")
}

fn last_line(run: &Run) -> &str {
    run.stderr.lines().last().unwrap()
}

#[test]
fn a_card_counts_once_however_many_platforms_list_it() {
    let down = "0x1027 u32 0\n";
    let (nvidia, intel) = ("0x1001 u32 0x10de\n", "0x1001 u32 0x8086\n");
    let cases: [(u64, &[&[String]]); 16] = [
        (1, &[&[uuid(1)], &[uuid(1)], &[uuid(1)]]),
        (1, &[&[amd(3)], &[khr(0, 3) + &uuid(2)]]),
        (1, &[&[khr(0, 3) + &uuid(1)], &[khr(0, 3) + &uuid(2)]]),
        (1, &[&[uuid(1)], &[khr(0, 3)], &[khr(0, 3) + &uuid(1)]]),
        (1, &[&[amd(3)], &[khr(1, 3)]]),
        (1, &[&[amd(3) + down], &[amd(3)]]),
        (1, &[&[amd(3), amd(3) + down], &[amd(3) + down, amd(3)]]),
        (2, &[&[amd(3), amd(3)], &[khr(0, 3), khr(1, 3)]]),
        (2, &[&[khr(0, 3)], &[khr(1, 3)]]),
        (2, &[&[uuid(0) + &khr(0, 0)], &[uuid(0) + &khr(0, 0)]]),
        (2, &[&[String::new()], &[String::new()]]),
        (1, &[&[khr(0, 3) + nvidia], &[khr(0, 3) + nvidia]]),
        (2, &[&[khr(0, 3) + nvidia], &[khr(0, 3) + intel]]),
        (2, &[&[uuid(1) + nvidia], &[uuid(1) + intel]]),
        (2, &[&[amd(3)], &[amd(3) + nvidia], &[amd(3) + intel]]),
        (3, &[&[khr(0, 3) + &uuid(1), khr(0, 3) + &uuid(1), khr(0, 3)], &[khr(0, 3)]]),
    ];
    for (cards, platforms) in cases {
        let machine = machine(platforms);
        let json = machine.run(&format!("check --json --count {cards}")).expect(0).json();
        assert_eq!(json["count"]["found"], cards, "{platforms:?}");
        machine.run(&format!("check --count {}", cards + 1)).expect(1);
    }
}

#[test]
fn the_verdict_names_the_listings_of_one_card_and_each_is_run() {
    let machine = machine(&[&[amd(3), amd(4)], &[khr(0, 4)]]).computing_nothing();
    let run =
        machine.run("check --count 3").expect(1).prints("1:0 GPU: ok (the same card as 0:1)\n");
    assert!(last_line(&run).contains("2 GPUs found, 3 wanted; 1:0 is the same card as 0:1; "));
    let json = machine.run("check --json --run").expect(1).json();
    let each = |key| {
        json["devices"]
            .as_array()
            .unwrap()
            .iter()
            .map(|d| d.pointer(key).cloned())
            .collect::<Value>()
    };
    assert_eq!(each("/same_as"), json!([null, null, "0:1"]));
    assert_eq!(each("/run/passed"), json!([false, false, false]));
    machine.run("check -d 0:1 -d 1:0 --count 2").expect(1);
}

#[test]
#[ignore = "needs CLINFO_TEST_REPORTS"]
fn posted_reports_of_one_card_under_several_drivers_count_it_once() {
    let folder = std::env::var("CLINFO_TEST_REPORTS").unwrap();
    for name in ["amd-gfx1151-rocm-rusticl-raw", "amd-gfx1012-duplicate-platforms-human"] {
        let check = |n| {
            Machine::empty()
                .run(&format!("check --type gpu --count {n} --from {folder}/{name}.txt"))
        };
        check(1).expect(0);
        check(2).expect(1).prints("the same card as 0:0");
    }
}

#[test]
fn the_last_line_names_the_gpu_that_failed_rather_than_the_cpu() {
    let gpus = format!("{}\nselect 5\n0x101F u64 1048576", profile("nvidia-cl30"));
    let machine = Machine::empty()
        .with_profile("gpu", &(platform(&["0x1000 u64 2".into()]) + &gpus))
        .env("OCL_ICD_PLATFORM_SORT", "none");
    let run = machine.run("check --type gpu --min-memory 80GB --count 8").expect(1);
    let [pci, uuid] = ["0000:1c:00.0", "53494d01-0102-0304-0506-0708090a0b05"];
    let card = format!(
        "1:5 Simulated NVIDIA 80GB (PCI {pci}, UUID {uuid}, platform NVIDIA CUDA (simulated), \
         driver 550.0.0): memory 0.001GB < 80GB"
    );
    assert_eq!(
        last_line(&run),
        format!("clinfo: check failed: 7 of 8 GPUs passed, 8 wanted; {card}")
    );
    machine
        .run("check --type gpu --min-memory 80GB --count 8 --junit -")
        .prints(&card.replace('<', "&lt;"));
    let json = machine.run("check --json").json();
    assert_eq!(
        ["pci", "uuid", "platform", "driver"].map(|key| json["devices"][6][key].as_str().unwrap()),
        [pci, uuid, "NVIDIA CUDA (simulated)", "550.0.0"]
    );

    let run = machine.run("check --type gpu --count 9").expect(1);
    let too_few = "8 GPUs found, 9 wanted; run 'clinfo doctor' for the cause";
    assert_eq!(last_line(&run), format!("clinfo: check failed: {too_few}"));
    machine
        .run("check --type gpu --count 9 --junit -")
        .prints(r#"failures="1" errors="0" skipped="1""#);
}

#[test]
fn the_last_line_identifies_a_card_that_crashed() {
    let machine = Machine::modelled(2, "select 1\nfault enqueue segv");
    let run = machine.run("check --run").expect(3);
    assert!(last_line(&run).contains("SIGSEGV (PCI 0000:18:00.0, UUID"), "{run:?}");
    assert!(!last_line(&run).contains("passed"), "{run:?}");
}

#[test]
fn without_a_count_every_named_device_must_pass() {
    for flaw in ["0x1027 u32 0", "0x101F u64 1024", "0x1000 u64 2"] {
        let machine = Machine::simulated("titanx-dual", &format!("select 1\n{flaw}"));
        let check = "check --type gpu --min-memory 1G -d 0:0";
        machine.run(check).expect(0);
        machine.run(&format!("{check} -d 0:1")).expect(1).says("all wanted; 0:1 TITAN");
        machine.run(&format!("{check} -d 0:1 --count 1")).expect(0);
    }
}

#[test]
fn a_platform_that_cannot_list_its_devices_is_in_every_verdict() {
    let machine = Machine::simulated("nvidia-cl30", "fault device-ids error:-5")
        .with_profile("healthy", &profile("xavier"));
    let cell = "<CL_OUT_OF_RESOURCES: get number of devices : error -5>";
    for (count, status, element) in [(1, 0, "skipped"), (2, 1, "failure")] {
        let run = machine.run(&format!("check --json --count {count}")).expect(status);
        let failed = &run.json()["failed_platforms"][0];
        assert_eq!(
            (&failed["name"], &failed["error"]),
            (&json!("NVIDIA CUDA (simulated)"), &json!(cell))
        );
        assert!(last_line(&run).contains(cell));
        let junit = machine.run(&format!("check --junit - --count {count}"));
        junit.prints(&format!("(simulated)\"><{element} message=\"cannot list its devices"));
    }
}

#[test]
fn nvidias_slot_is_the_device_number() {
    let machine = Machine::simulated("930mx", "0x4008 u32 0\n0x4009 u32 30\n0x400A u32 0");
    assert_eq!(machine.run("").values("Device Topology (NV)"), ["PCI-E, 0000:00:03.6"]);
    machine.write("text", machine.stdout(""));
    for source in ["", "--from text"] {
        assert_eq!(machine.stdout(&format!("devices pci --no-header {source}")), "0000:00:1e.0\n");
    }
    machine.run("diff text").expect(0);
}

/// One of the partitions of AMD's card on this bus.
fn amd_partition(bus: u8, number: u8) -> String {
    let zeros = "00".repeat(17);
    format!("0x1001 u32 0x1002\n0x4037 bytes 01000000 {zeros} {bus:02x}00{number:02x}\n")
}

#[test]
fn a_physical_card_counts_once_however_it_is_partitioned() {
    let mig = |bus, number| khr(0, bus) + &uuid(number);
    let function = |number: u8| format!("0x1001 u32 0x10de\n0x410F u32 0 3 0 {number}\n");
    let halves = [amd_partition(3, 0), amd_partition(3, 1)];
    let cases: [(u64, &[&[String]]); 8] = [
        (1, &[&halves]),
        (1, &[&halves, &[khr(0, 3)]]),
        (1, &[&[khr(0, 3)], &halves]),
        (2, &[&[amd_partition(3, 0), amd_partition(4, 0)]]),
        // Two cards that differ only in the domain.
        (2, &[&[halves.clone(), halves.clone()].concat()]),
        (2, &[&[mig(3, 1), mig(3, 2), mig(4, 3)]]),
        (2, &[&[function(0), function(1)]]),
        (2, &[&[String::new(), String::new()]]),
    ];
    for (cards, platforms) in cases {
        let machine = machine(platforms);
        let run = machine.run(&format!("check --json --cards {cards}")).expect(0);
        assert_eq!(run.json()["cards"], json!({"wanted": cards, "found": cards}), "{platforms:?}");
        assert_eq!(run.stderr, "");
        machine.run(&format!("check --cards {}", cards + 1)).expect(1).says("physical card");
    }
}

#[test]
fn eight_partitions_do_not_pass_for_eight_cards_unnoticed() {
    let told = "the 8 GPUs are only 1 physical card, in partitions";
    let mut partitions: Vec<String> = (0..8).map(|number| amd_partition(5, number)).collect();
    let one_card = machine(&[&partitions]);
    let run = one_card.run("check --count 8").expect(0).says(told).says("--cards N");
    run.prints("0:7 GPU: ok (a partition of the card of 0:0)");
    one_card.run("check --count 8 --junit -").prints(told);
    assert_eq!(one_card.run("check --json").json()["devices"][7]["partition_of"], "0:0");
    one_card.write("a.json", one_card.stdout("snapshot"));
    one_card.write("b.json", one_card.stdout("snapshot"));
    one_card.run("check --count 8 --from a.json --from b.json").expect(0).prints(told);
    one_card.run("check --cards 8").expect(1).says("1 physical card found, 8 wanted");

    partitions[3] += "0x1027 u32 0";
    let run = machine(&[&partitions]).run("check --cards 1").expect(1);
    run.says("0 of 1 physical card passed").says("0:3 GPU");

    let eight_cards = Machine::simulated("nvidia-cl30", "").run("check --count 8").expect(0);
    assert_eq!(eight_cards.omits("partition").stderr, "");
}
