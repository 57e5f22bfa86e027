//! `--from` on reports, as they are printed and as they are pasted.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Driver, FORMATS, Machine, Run, in_project, profile_names, replace};

fn golden(name: &str) -> String {
    fs::read_to_string(in_project(&format!("tests/golden/{name}"))).unwrap()
}

fn read(report: impl AsRef<[u8]>, arguments: &str) -> Run {
    let machine = Machine::empty();
    machine.write("report", report);
    Run::of(
        machine
            .command(&format!("{arguments} --from -"))
            .stdin(File::open(machine.path("report")).unwrap()),
    )
}

/// Pasting loses spaces.
fn words(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

#[test]
fn each_view_reads_back_as_itself() {
    for name in profile_names() {
        let machine = Machine::simulated(&name, "");
        for view in [
            "",
            "--raw",
            "--json",
            "-l",
            "-l --raw",
            "-l --json",
            "-A",
            "--offline",
            "-d 0:0",
            "--prop NAME",
        ] {
            let report = machine.stdout(view);
            let run = read(&report, view).expect(0);
            assert_eq!((run.stdout, &*run.stderr), (report, ""), "{name} {view}");
        }
    }
}

#[test]
fn what_c_clinfo_prints_does_not_differ_from_the_machine() {
    // C clinfo is wrong about one width, and cannot print a line break in a name.
    let simulated = profile_names().into_iter().filter(|name| name != "strings");
    let machines = simulated.map(|name| Machine::simulated(&name, ""));
    for machine in machines.chain([Machine::real(Driver::Pocl).with(Driver::Rusticl)]) {
        for view in FORMATS.into_iter().chain(["-l"]) {
            machine.write("report", machine.oracle(view));
            let run = machine.run("diff report --ignore CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL");
            assert_eq!(run.expect(0).stderr, "");
        }
    }
}

#[test]
fn c_clinfos_json_keeps_the_control_characters_of_a_name() {
    let machine = Machine::simulated("xavier", r#"0x102B str "a\tb\nc \e[31md""#);
    let name = read(machine.oracle("--json"), "devices name --json").json();
    assert_eq!(name, json!([{ "name": "a\tb\nc \x1b[31md" }]));
}

#[test]
fn c_clinfos_garbled_raw_atomics_are_unknown_without_a_warning() {
    let report = Machine::simulated("intel-arc", "").stdout("--raw");
    let garbled = replace(&report, "CL_DEVICE_(GLOBAL|LOCAL)_FP_ATOMIC", "CL_GLOBAL_FP_ATOMIC");
    let run = read(&garbled, "--prop SINGLE_FP_ATOMIC").expect(0);
    assert_eq!((&*run.stdout, run.complaints().len()), ("", 1));
    run.says("--prop SINGLE_FP_ATOMIC has no value");
    read(&report, "--prop SINGLE_FP_ATOMIC").prints("CL_DEVICE_LOCAL_FP_ATOMIC");
}

#[test]
fn damage_from_pasting_changes_no_value() {
    let collapsed = |text: &str| replace(text, " +", " ");
    type Damage<'a> = &'a dyn Fn(&str) -> String;
    let damages: [(&str, Damage); 22] = [
        ("prose", &|t| format!("Hi, the Device Name is odd.\nme@box:~$ clinfo\n{t}$ ls\nThanks\n")),
        ("quoted line", &|t| format!("{t}\nIs this right?\n  Max compute units      4\n")),
        ("fence", &|t| format!("```text\n{t}```\n")),
        ("inline code", &|t| format!("Here: `{}`", t.trim_end())),
        ("backticks", &|t| each_line(t, |_, line| format!("`{line}`"))),
        ("quotes", &|t| each_line(t, |_, line| format!("> > {line}"))),
        ("table", &|t| each_line(t, |_, line| format!("| {} | |", collapsed(line)))),
        ("cells", &|t| {
            each_line(t, |_, line| {
                format!("| {} |", replace(line.trim(), r"^(\S.*?\S)  +", "$1 | "))
            })
        }),
        ("CRLF and BOM", &|t| format!("\u{feff}{}", t.replace('\n', "\r\n"))),
        ("no nesting", &|t| each_line(t, |_, line| line.trim().into())),
        ("tabs", &|t| replace(t, "  +", "\t")),
        ("one line", &|t| replace(t, r"\s+", " ") + "\n"),
        ("log", &|t| each_line(t, |n, line| format!("2026-01-05T10:00:{n}Z node7: {line}"))),
        ("comment", &|t| each_line(t, |_, line| format!("// {line}"))),
        ("HTML", &|t| t.replace('<', "&lt;").replace("  ", "\u{a0} ").replace('\n', "<br>")),
        ("colours", &|t| each_line(t, |_, line| format!("\x1b[1;32m{line}\x1b[0m"))),
        ("grep's colours", &|t| t.replace("OpenCL 1", "\x1b[01;31m\x1b[KOpenCL\x1b[m\x1b[K 1")),
        ("bold", &|t| replace(t, r"(?m)^  (Max compute units.*)$", "**$1**")),
        ("double spacing", &|t| each_line(t, |_, line| format!("{line:200}\n"))),
        ("terminal wrap", &|t| t.lines().map(fold).collect()),
        ("mail wrap", &|t| replace(t, r"(?m)(.{1,72})(?: +|$)", "$1\n").replace("\n\n", "\n")),
        ("list wrap", &|t| replace(t, "(cl_khr_[a-z0-9_]*atomics) cl_", "$1 \\\ncl_")),
    ];
    fn fold(line: &str) -> String {
        let rows: Vec<_> = line.as_bytes().chunks(100).map(String::from_utf8_lossy).collect();
        rows.join("\n") + "\n"
    }
    for name in ["titanx-dual.txt", "arm-mali.txt", "amd-rocm.txt", "nvidia-cl30.raw"] {
        let report = golden(name);
        let clean = words(&read(&report, "--raw").stdout);
        for (damage, apply) in damages {
            let run = read(apply(&report), "--raw").expect(0);
            let found = words(&run.stdout);
            assert_eq!(found.iter().zip(&clean).find(|(a, b)| a != b), None, "{name}, {damage}");
            assert_eq!(found.len(), clean.len(), "{name}, {damage}: {}", run.stderr);
        }
    }
}

#[test]
fn json_is_read_in_any_order_and_among_prose() {
    let report = golden("xavier.json");
    let Value::Object(members) = serde_json::from_str(&report).unwrap() else { panic!() };
    let reversed = members.into_iter().rev().collect::<Value>();
    for pasted in [format!("{reversed:#}"), format!("See {{this}}:\n```json\n{report}```\n")] {
        assert_eq!(read(pasted, "--json").stdout, report);
    }
}

#[test]
fn utf_16_is_read_in_either_order_by_its_mark() {
    let report = golden("xavier.txt");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = format!("\u{feff}{}", report.replace('\n', "\r\n"));
        let bytes = text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        assert_eq!(read(&bytes, "").stdout, report);
        read(&bytes[2..], "").expect(2).says("not a snapshot or a clinfo report");
    }
}

#[test]
fn a_byte_that_is_not_utf_8_is_replaced() {
    let list = b"Platform #0: P\n `-- Device #0: Radeon\xae 8\n";
    read(list, "-l").expect(0).prints("Device #0: Radeon\u{fffd} 8\n");
}

#[test]
fn old_labels_and_error_cells_are_read() {
    let report = "\
  Device Name                                     Old Card
  Device Topology (NV)                            PCI-E, 0a:00.0
  Preferred work group size multiple              32
  Global Memory cache size                        <printDeviceInfo:88: get CL_DEVICE_GLOBAL_MEM_CACHE_SIZE : error -30>
  Global Memory cache line                        128 bytes
  Global memory size                              2 GiB
  Latest comfornace test passed                   v2021-02-01-00
";
    let run = read(report, "-A")
        .expect(0)
        .says("1 line not understood, starting with 'Global memory size 2 GiB'");
    assert_eq!(run.values("Device Topology (NV)"), ["PCI-E, 0a:00.0"]);
    assert_eq!(run.values("Preferred work group size multiple (kernel)"), ["32"]);
    assert_eq!(run.values("Global Memory cache line size"), ["128 bytes"]);
    assert_eq!(run.values("Latest conformance test passed"), ["v2021-02-01-00"]);
    run.prints("<CL_INVALID_VALUE: get CL_DEVICE_GLOBAL_MEM_CACHE_SIZE : error -30>");
}

#[test]
fn a_cut_off_report_gives_what_it_has_and_no_more() {
    let whole = golden("titanx-dual.txt");
    let cut = whole[..whole.find("    Round to zero").unwrap()]
        .replace("  Max clock", "driver: oh dear\n  Max clock");
    let run = read(&cut, "").expect(0).says("cut off: it lacks 1 device, the end of 1 device");
    let run = run.says("1 line not understood, starting with 'driver: oh dear'");
    let said = words(&cut);
    assert_eq!(words(&run.stdout).iter().find(|line| !said.contains(line)), None);
    assert_eq!(
        read(&cut, "devices name,memory,fp64 --json").json(),
        json!([{"name": "TITAN X (Pascal)", "memory": null, "fp64": null}])
    );
    read(&cut, "check --require CL_DEVICE_SINGLE_FP_CONFIG=denorm").expect(0);
    for unknown in ["CL_DEVICE_SINGLE_FP_CONFIG!=fma", "memory<1T", "fp64=no"] {
        read(&cut, &format!("check --require {unknown}")).expect(1).prints("unknown");
    }
    let shortened = replace(&whole, "cl_khr_fp64 cl_khr_byte.*", "...");
    read(shortened, "check --require extensions!=cl_khr_fp64").expect(1).prints("unknown");
}

#[test]
fn an_excerpt_made_with_grep_has_the_machines_devices() {
    let whole = golden("titanx-dual.txt");
    for pattern in ["Device Name", "Name|Number of", "Name|Driver Version"] {
        let pattern = regex::Regex::new(pattern).unwrap();
        let excerpt: String =
            whole.split_inclusive('\n').filter(|line| pattern.is_match(line)).collect();
        assert_eq!(read(excerpt, "devices id --no-header").stdout, "0:0\n0:1\n", "{pattern}");
    }
}

#[test]
fn rows_after_a_gap_are_not_given_to_the_wrong_device() {
    let whole = golden("titanx-dual.txt");
    let (gap, resumed) =
        (whole.find("  Max work item dim").unwrap(), whole.rfind("  Max compute units").unwrap());
    let spliced = format!("{}[...]\n{}", &whole[..gap], &whole[resumed..]);
    let devices = read(spliced, "devices pci,memory --json").says("lacks 1 device").json();
    assert_eq!(devices, json!([{"pci": "0000:01:00.0", "memory": null}]));
}

#[test]
fn amds_own_report_is_read() {
    let device = |name| {
        format!(
            "  Device Type:\t\t CL_DEVICE_TYPE_GPU\n  Vendor ID:\t\t 1002h\n  Device Topology:\t PCI[ B#-61, D#0, F#0 ]\n  \
             Max work items dimensions:\t 3\n    Max work items[0]:\t 256\n    Max work items[1]:\t 128\n    \
             Max work items[2]:\t 64\n  Max clock frequency:\t 720Mhz\n  Single precision floating point capability\n    \
             Denorms:\t No\n    Quiet NaNs:\t Yes\n  Local memory type:\t Scratchpad\n  Platform ID:\t 0x7f00\n  \
             Name:\t\t {name}\n  Extensions:\t cl_amd_device_attribute_query\n\n"
        )
    };
    let report = format!(
        "Number of platforms:\t 1\n  Platform Profile:\t FULL_PROFILE\n  Platform Name:\t APP\n\n  Platform Name:\t APP\n\
         Number of devices:\t 2\n{}{}$ rocminfo\n  Name:   other\n  Device Type:   CPU\n",
        device("one"),
        device("two")
    );
    let run = read(
        &report,
        "devices platform,name,pci,clock,CL_DEVICE_MAX_WORK_ITEM_SIZES --format tsv --no-header",
    );
    assert_eq!(
        (&*run.stdout, &*run.stderr),
        ("APP\tone\tc3:00.0\t720\t256 128 64\nAPP\ttwo\tc3:00.0\t720\t256 128 64\n", "")
    );
    let rocminfo =
        "Number of platforms: 1\n  Platform Name: APP\nNumber of devices: 0\n  Name:   Core i3\n";
    assert_eq!(read(rocminfo, "-l").stdout, "Platform #0: APP\n");
    let run = read(&report, "-d 0:1");
    assert_eq!(
        [run.values("Denormals"), run.values("Round to zero"), run.values("Local memory type")],
        [vec!["No"], vec![], vec!["Local"]]
    );
}

#[test]
fn the_fullest_of_several_reports_is_read() {
    let pasted = format!(
        "Number of platforms   0\nThen:\nPlatform #0: A\n `-- Device #0: B\n{}",
        golden("xavier.txt")
    );
    assert_eq!(read(pasted, "").says("3 reports").stdout, golden("xavier.txt"));
}

#[test]
fn what_is_no_report_is_refused() {
    for text in [
        "I get Number of platforms 0 here.\nDevice Name is blank\n",
        r#"{"platforms": ["linux"]}"#,
        "0: a\n1: b\n",
    ] {
        read(text, "").expect(2).says("cannot read stdin: it is not a snapshot or a clinfo report");
    }
    read(" \n", "devices").expect(2).says("it is empty");
    read(golden("peak.txt"), "check").expect(2).says("it holds measurements");
    let machine = Machine::empty();
    File::create(machine.path("huge")).unwrap().set_len((64 << 20) + 1).unwrap();
    for (file, message) in [
        ("huge", "larger than 64 MiB"),
        ("/dev/zero", "larger than 64 MiB"),
        ("none", "No such file"),
        ("", "needs a file"),
    ] {
        assert_eq!(machine.run(&format!("--from {file}")).expect(2).says(message).stdout, "");
    }
}

#[test]
fn a_files_name_is_taken_as_it_is() {
    let machine = Machine::empty();
    for name in [&b"check"[..], b"-l", b"caf\xe9"].map(OsStr::from_bytes) {
        fs::write(machine.path("").join(name), golden("xavier.txt")).unwrap();
        Run::of(machine.command("--from").arg(name)).expect(0).prints("Max compute units");
    }
}

#[test]
#[ignore = "needs CLINFO_TEST_REPORTS"]
fn posted_reports_give_the_listed_counts_and_values() {
    let folder = std::env::var("CLINFO_TEST_REPORTS").unwrap();
    let sources = fs::read_to_string(Path::new(&folder).join("SOURCES.tsv")).unwrap();
    assert!(sources.lines().count() > 1);
    for row in sources.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let report = fs::read(Path::new(&folder).join(row[0])).unwrap();
        if row[4] == "clpeak" {
            read(report, "").expect(2);
            continue;
        }
        let json = read(&report, "--json").expect(0).json();
        let lists = json["devices"].as_array().unwrap();
        let devices: Vec<_> =
            lists.iter().flat_map(|list| list["online"].as_array().unwrap()).collect();
        let first = |key| match devices.first().map(|device| &device[key]) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        };
        let values = ["CL_DEVICE_NAME", "CL_DEVICE_MAX_COMPUTE_UNITS", "CL_DEVICE_GLOBAL_MEM_SIZE"]
            .map(first);
        let found =
            [lists.len(), devices.len()].map(|count| count.to_string()).into_iter().chain(values);
        assert_eq!(found.collect::<Vec<_>>(), row[5..10], "{}", row[0]);

        // Four of the profiles carry the values of the reports that they are named after.
        if let Some(name) =
            profile_names().iter().find(|name| row[0].starts_with(&format!("core-{name}")))
        {
            let machine = Machine::simulated(name, "");
            machine.write("report", report);
            let run = machine.run("diff report --json").expect(0);
            assert_eq!(run.stderr, "");
            let device_keys =
                |json: &Value| json["devices"][0]["online"][0].as_object().unwrap().clone();
            let mut lacking = device_keys(&machine.run("--json").json());
            lacking.retain(|key, value| {
                !device_keys(&json).contains_key(key) && !value.to_string().contains("error")
            });
            assert!(
                lacking.keys().all(|key| key.contains("AFFINITY") || key.contains("DOMAIN_ID")),
                "{lacking:?}"
            );
        }
    }
}
