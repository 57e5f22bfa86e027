//! Drivers that answer, but badly.

use proptest::prelude::*;

use crate::support::tables::parameters;
use crate::support::{FORMATS, Machine, profile, seeded};

/// The lines that the statements change in Xavier's report, with single spaces.
fn changed_lines(statements: &str) -> Vec<String> {
    let healthy = Machine::simulated("xavier", "").stdout("");
    let report = Machine::simulated("xavier", statements).stdout("");
    assert!(report.lines().count() >= healthy.lines().count(), "{statements}:\n{report}");
    let changed = report.lines().filter(|line| !healthy.lines().any(|known| known == *line));
    changed.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_bad_reply_is_one_error_cell_and_never_a_number() {
    let memory = |name, detail| {
        format!("Global memory size <{name}: get CL_DEVICE_GLOBAL_MEM_SIZE : {detail}>")
    };
    for (kind, cell) in [
        ("error:-5", memory("CL_OUT_OF_RESOURCES", "error -5")),
        ("short", memory("malformed", "4 bytes, expected 8")),
        ("long", memory("malformed", "12 bytes, expected 8")),
        ("empty", memory("malformed", "0 bytes, expected 8")),
        ("huge", memory("malformed", "1099511627776 bytes, expected 8")),
    ] {
        assert_eq!(changed_lines(&format!("fault info:0x101F {kind}")), [cell]);
    }
    for (id, kind) in [(0x102C, "empty"), (0x102C, "huge"), (0x1005, "short"), (0x1005, "long")] {
        let changed = changed_lines(&format!("fault info:{id} {kind}"));
        assert!(matches!(&changed[..], [line] if line.contains(" <malformed: ")), "{changed:?}");
    }
}

#[test]
fn an_odd_value_costs_nothing_else() {
    assert_eq!(changed_lines("fault info:0x102C unterminated"), [""; 0]);
    for (statement, line) in [
        (r#"0x102C str "caf\xe9\r\e[K""#, r"Device Vendor caf\xe9\r\x1b[K"),
        (r#"0x102F str "Open what?""#, "Device Version Open what?"),
        ("0x1022 u32 9", "Local memory type 0x9"),
        ("0x1000 u64 0x404", "Device Type GPU, 0x400"),
        ("0x1027 u32 7", "Device Available 0x7"),
    ] {
        assert_eq!(changed_lines(statement)[..1], [line]);
    }
}

#[test]
fn a_lost_extension_list_keeps_the_extensions_queries() {
    let run = Machine::simulated("930mx", "0x1030 error -6").run("").expect(0);
    assert_eq!(run.values("Warp size (NV)"), ["32"]);
    assert_eq!(run.values("Double-precision Floating-point support"), ["(cl_khr_fp64)"]);
}

#[test]
fn pocls_narrow_enqueue_capabilities_are_accepted() {
    let run = Machine::simulated("nvidia-cl30", "0x1070 u32 1").run("-d 0:0 --raw").expect(0);
    assert_eq!(run.values("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"), ["CL_DEVICE_QUEUE_SUPPORTED"]);
}

#[test]
fn a_failed_build_shows_its_log_as_text() {
    let run = Machine::simulated("xavier", "fault build error:-11").run("").expect(0);
    run.prints("<CL_BUILD_PROGRAM_FAILURE: build program : error -11>")
        .says("=== CL_PROGRAM_BUILD_LOG ===\nsimulated \\x1b[1mbuild log\n");
}

#[test]
fn a_failed_device_list_costs_only_its_platform() {
    let machine = Machine::simulated("xavier", "fault device-ids error:-6")
        .with_profile("healthy", &profile("930mx"));
    for flags in ["", "--raw", "--json", "-l"] {
        machine.run(flags).expect(0).prints("GeForce 930MX").says("CL_OUT_OF_HOST_MEMORY");
    }
    let alone = Machine::simulated("xavier", "fault device-ids error:-6");
    assert!(!alone.run("").stderr.contains("no hardware"));
    let json = machine.run("--json").json();
    assert_eq!(json["devices"][1]["online"], serde_json::json!([]));
    assert!(json["devices"][1]["error"].as_str().unwrap().ends_with("error -6>"));
}

#[test]
fn json_keeps_a_drivers_text_whole() {
    let json = Machine::simulated("strings", "").run("--json").expect(0).json();
    let name = "Simulated \"quoted\" back\\slash tab\there new\nline \x1b[31mred\x1b[0m café 显卡 \
                latin1 \\xe9\\xae";
    assert_eq!(json["devices"][0]["online"][0]["CL_DEVICE_NAME"], name);
}

/// Mostly the lengths that some type has, so that the values reach the renderers.
fn any_reply() -> impl Strategy<Value = Vec<u8>> {
    let length = prop_oneof![prop::sample::select(&[4, 4, 8, 8, 8, 16, 24, 68, 88]), 0..100usize];
    length.prop_flat_map(|length| prop::collection::vec(any::<u8>(), length))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_bytes_in_every_reply_leave_a_safe_report(
        replies in prop::collection::vec(any_reply(), 252),
    ) {
        // A wild pointer is a crash, which has its own tests.
        let asked = parameters().filter(|p| !p.is_platform && !p.is_alias && !p.c_type.contains('*'));
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let lines: Vec<_> = asked.zip(&replies).map(|(p, r)| format!("{} bytes {}", p.id, hex(r))).collect();
        let machine = Machine::simulated("xavier", &lines.join("\n"));
        for format in FORMATS {
            let run = machine.run(&format!("-A {format}")).expect(0);
            prop_assert!(run.stdout.chars().all(|c| c == '\n' || !c.is_control()));
            if format == "--json" {
                prop_assert!(run.json()["devices"][0]["online"][0].as_object().unwrap().len() > 200);
            }
        }
    }
}

#[test]
fn a_buffer_is_aligned_for_any_type() {
    let faults =
        ["0x101F", "0x102B", "0x1005", "0x1060"].map(|id| format!("fault info:{id} aligned\n"));
    Machine::simulated("nvidia-cl30", &faults.concat()).run("").expect(0);
}

#[test]
fn the_largest_allocation_may_be_a_size_t() {
    let machine = Machine::simulated("xavier", "0x1010 u32 1000\n0x101F u32 1000");
    let run = machine.run("--raw").expect(0);
    let cell = |key| run.values(key)[0];
    assert_eq!(cell("CL_DEVICE_MAX_MEM_ALLOC_SIZE") == "1000", size_of::<usize>() == 4);
    assert!(cell("CL_DEVICE_GLOBAL_MEM_SIZE").ends_with("4 bytes, expected 8>"));
}
