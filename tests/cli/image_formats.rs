//! Image formats: in the report, as a field, and in snapshots.

use std::collections::BTreeSet;

use expect_test::expect;
use proptest::prelude::*;
use serde_json::json;

use crate::support::{Driver, FORMATS, Machine, Run, in_project, seeded};

const FLOAT: &str = "0x10B5 0x10DE";
const HALF: &str = "0x10B5 0x10DD";
const STRANGE: &str = "0x7001 0x7002";

/// The first GPU has these formats for all image types and kinds of access.
fn with_formats(formats: &str, more: &str) -> Machine {
    Machine::simulated("intel-arc", &format!("select 0\n0 u32 {formats}\n{more}"))
}

fn readable(run: Run) -> Vec<String> {
    serde_json::from_value(run.expect(0).json()[0]["image-formats"].clone()).unwrap()
}

#[test]
fn the_matrix_is_added_to_a_report_that_stays_as_it_was() {
    let lists = format!("0x10F10004 u32 {STRANGE} {FLOAT} {HALF} {FLOAT}\n0x10F60002 error -30");
    let machine = with_formats(FLOAT, &lists);
    let (plain, text) = (machine.stdout(""), machine.stdout("--image-formats"));
    let start = text.find("    Image formats").unwrap();
    let matrix = &text[start..][..text.len() - plain.len()];
    assert_eq!(text.replace(matrix, ""), plain);
    expect![[r#"
        Image formats                                 r: read, w: write, b: both in one kernel
          Images: 2D
            Formats: 3             RGBA 0x7001
            HALF_FLOAT             r--  .
            FLOAT                  rwb  .
            0x7002                 .    r--
          Images: 3D, 2D array, 1D, 1D array
            Formats: 1             RGBA
            FLOAT                  rwb
          Images: 1D buffer
            Formats: 1             RGBA
            FLOAT                  r-b
    "#]]
    .assert_eq(&matrix.replace("\n    ", "\n")[4..]);

    let raw = machine.run("--raw --image-formats").expect(0);
    assert_eq!(raw.values("IMAGE_FORMATS_2D_READ"), ["RGBA/HALF_FLOAT RGBA/FLOAT 0x7001/0x7002"]);
    let device = &machine.run("--json --image-formats").json()["devices"][0]["online"][0];
    assert_eq!(device["IMAGE_FORMATS_1D_ARRAY_READ_WRITE"], json!(["RGBA/FLOAT"]));
    assert_eq!(device["IMAGE_FORMATS_1D_BUFFER_WRITE"], json!([]));
    for flags in ["--raw -A", "--json -A", "--prop IMAGE"] {
        assert!(!machine.stdout(flags).contains("FORMATS"));
    }
}

#[test]
fn only_the_types_and_kinds_of_access_that_a_device_has_are_listed() {
    let lists = |more| {
        let run = with_formats(FLOAT, more).run("--image-formats -A --prop IMAGE_FORMATS");
        run.expect(0).stdout.lines().count()
    };
    assert_eq!(lists(""), 18);
    assert_eq!(lists("0x104C u32 0"), 12);
    assert_eq!(lists("0x102F str \"OpenCL 1.1 \"\n0x1030 str \"cl_khr_icd\""), 3);
    assert_eq!(lists("0x1016 u32 0\nfault context abort"), 0);
}

#[test]
fn a_format_can_be_required() {
    let machine = with_formats(&format!("{HALF} {STRANGE}"), "");
    for wanted in ["=RGBA/HALF_FLOAT", "=cl_rgba/CL_HALF_FLOAT", "=0x7001/0x7002", "!=RGBA/FLOAT"] {
        machine.run(&format!("check --require image-formats{wanted}")).expect(0);
    }
    let unmet = "check --require image-formats=RGBA/FLOAT";
    machine.run(unmet).expect(1).prints("no RGBA/FLOAT in image-formats");
    with_formats(FLOAT, "0x1016 u32 0").run(unmet).expect(1).prints("no RGBA/FLOAT");
    machine.run("check --require image-formats!=RGBA/HALF").expect(2).says("not one image format");
}

#[test]
fn a_fault_costs_only_the_formats() {
    for (fault, status, cell) in [("segv", 3, "<crashed"), ("huge", 0, "<malformed")] {
        let machine = with_formats(FLOAT, &format!("fault info:0 {fault}"));
        let (plain, run) = (machine.stdout(""), machine.run("--image-formats").expect(status));
        let (added, rest): (Vec<_>, Vec<_>) =
            run.stdout.lines().partition(|line| line.contains("Image formats"));
        assert!(
            matches!(added[..], [line] if line.contains(cell) && line.contains("get image formats"))
        );
        assert!(rest.into_iter().eq(plain.lines()));
    }
}

#[test]
fn snapshots_keep_them_and_diff_compares_them() {
    let (old, new) = (with_formats(&format!("{FLOAT} {HALF}"), ""), with_formats(FLOAT, ""));
    new.write("old.json", old.stdout("snapshot"));
    for format in FORMATS {
        let flags = format!("{format} --image-formats");
        assert_eq!(new.stdout(&format!("{flags} --from old.json")), old.stdout(&flags));
    }
    let lost = "IMAGE_FORMATS_2D_READ and 17 more: RGBA/HALF_FLOAT\n";
    new.run("diff old.json").expect(1).prints("Lost:").prints(lost);
    new.run("diff old.json --ignore image-formats").expect(0);
}

#[test]
fn in_an_older_snapshot_they_are_unknown() {
    let machine = with_formats(FLOAT, "");
    let saved = machine.stdout("snapshot");
    let older = saved.lines().filter(|line| !line.contains("IMAGE_FORMATS"));
    let older = crate::support::replace(&older.collect::<Vec<_>>().join("\n"), r",(\s*\})", "$1");
    machine.write("older.json", older);
    machine.write("newer.json", saved);
    machine.run("diff older.json").expect(0);
    machine.run("diff --fleet older.json newer.json").expect(0);
    let released = in_project("tests/data/snapshot-v1.json");
    let check = format!("check --require image-formats!=R/FLOAT --from {}", released.display());
    machine.run(&check).expect(1).prints("image-formats unknown");
}

#[test]
fn a_matrix_that_has_lost_a_line_says_nothing() {
    let machine = with_formats(&format!("{FLOAT} {HALF}"), "");
    let text = machine.stdout("--image-formats");
    machine.write("cut", crate::support::replace(&text, r"(?m)^ +HALF_FLOAT .*\n", ""));
    let run = machine.run("check --from cut --require image-formats!=RGBA/HALF_FLOAT");
    run.expect(1).prints("image-formats unknown");
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn any_formats_fit_100_columns_and_read_back(
        lists in prop::collection::vec(prop::collection::vec((0x10B0..0x10C8, 0x10D0..0x10EC), 1..150), 3),
    ) {
        let pairs = |index: usize| lists[index].iter().map(|(a, b)| format!(" {a} {b}")).collect::<String>();
        let more = format!("0x10F10004 u32 {}\n0x10F20002 u32 {}", pairs(1), pairs(2));
        let machine = with_formats(&pairs(0), &more);
        let (plain, text) = (machine.stdout(""), machine.stdout("--image-formats"));
        prop_assert!(text.lines().all(|line| line.len() <= 100 || plain.contains(line)));
        let all = "--image-formats --prop IMAGE_FORMATS --json";
        for format in FORMATS {
            machine.write("report", machine.stdout(&format!("{format} --image-formats")));
            let read = machine.run(&format!("{all} --from report")).expect(0);
            prop_assert_eq!((&*read.stderr, &read.json()["devices"]), ("", &machine.run(all).json()["devices"]));
        }
    }
}

/// Prints the readable 2D formats of the first device, as requirements.
const DIRECT: &str = r#"
#include <stdio.h>
int clGetPlatformIDs(), clGetDeviceIDs(), clGetSupportedImageFormats();
void *clCreateContext();
int main(void) {
    void *platform, *device;
    unsigned formats[999][2], count = 0;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, 0xFFFFFFFFul, 1, &device, NULL);
    void *context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    clGetSupportedImageFormats(context, 4ul, 0x10F1, 999, formats, &count);
    while (count--) printf("image-formats=%#x/%#x\n", formats[count][0], formats[count][1]);
}"#;

fn assert_as_direct_calls(driver: Driver) {
    let machine = Machine::real(driver);
    machine.write("direct.c", DIRECT);
    let build = "-std=gnu11 -o direct direct.c -l:libOpenCL.so.1";
    Run::of(machine.program("cc").args(build.split(' '))).expect(0);
    let direct = Run::of(&mut machine.program(machine.path("direct"))).expect(0).stdout;
    machine.write("needs", &direct);
    machine.run("check --require-file needs").expect(0);
    let ours = readable(machine.run("devices image-formats --json"));
    assert_eq!(ours.len(), direct.lines().collect::<BTreeSet<_>>().len());
    assert!(ours.iter().all(|format| !format.contains("0x")), "{ours:?}");
}

#[test]
fn pocl_and_rusticl_have_what_direct_calls_give() {
    [Driver::Pocl, Driver::Rusticl].into_iter().for_each(assert_as_direct_calls);
}

#[test]
#[ignore = "needs Oclgrind and conda-forge's drivers; .ci/run runs it"]
fn so_do_the_other_drivers() {
    [Driver::Oclgrind, Driver::Intel, Driver::Pocl7].into_iter().for_each(assert_as_direct_calls);
}

#[test]
fn apples_formats_have_names_even_in_a_snapshot_that_has_their_numbers() {
    let machine = with_formats("0x10000006 0x10D2 0x10B5 0x10000008", "");
    let names = ["RGBA/SFIXED14_APPLE", "1RGB_APPLE/UNORM_INT8"];
    assert_eq!(readable(machine.run("devices image-formats --json")), names);
    machine.run("check --require image-formats=CL_1RGB_APPLE/UNORM_INT8").expect(0);

    let saved = machine.stdout("snapshot").replace("1RGB_APPLE", "0x10000006");
    machine.write("old.json", saved.replace("SFIXED14_APPLE", "0x10000008"));
    machine.run("diff old.json").expect(0);
    machine.write("report.txt", machine.stdout("--image-formats"));
    assert_eq!(readable(machine.run("devices image-formats --json --from report.txt")), names);
}
