//! Texts that are less, or more, than one whole report.

use std::fs;

use crate::support::{Machine, Run, in_project, replace};

fn input(name: &str) -> String {
    fs::read_to_string(in_project(&format!("tests/data/inputs/{name}"))).unwrap()
}

fn golden(name: &str) -> String {
    fs::read_to_string(in_project(&format!("tests/golden/{name}"))).unwrap()
}

fn read(text: &str, arguments: &str) -> Run {
    let machine = Machine::empty();
    machine.write("file", text);
    machine.run(&format!("{arguments} --from file"))
}

/// The devices' fields, with `,` between them and `;` after each device.
#[track_caller]
fn rows(text: &str, fields: &str) -> String {
    let run = read(text, &format!("devices {fields} --format tsv --no-header")).expect(0);
    run.stdout.replace('\t', ",").replace('\n', ";")
}

fn grep(text: &str, pattern: &str) -> String {
    let pattern = regex::Regex::new(pattern).unwrap();
    text.split_inclusive('\n').filter(|line| pattern.is_match(line)).collect()
}

#[test]
fn each_kind_of_input_gives_its_values() {
    let board = "CL_DEVICE_BOARD_NAME_AMD";
    for (name, fields, expected) in [
        ("amd-clinfo-address-hidden.txt", "pci,BOARD", "0b:00.0,Plover P7;"),
        ("amd-clinfo-one-device.txt", "name,pci,BOARD", "gfx9901,0b:00.0,Plover P7;"),
        ("amd-clinfo-then-rocminfo.txt", "name,compute-units,BOARD", ",28,Plover P7;"),
        ("clipped-at-132.txt", "name,fp64,clock", "Heron H40,,1400;Heron H20,,1400;"),
        ("extensions-removed.txt", "pci,BOARD,fp64", "0000:0b:00.0,Plover P7,;"),
        ("grep-amd-address.txt", "pci,BOARD", "0000:0b:00.0,Plover P7;0000:44:00.0,Plover P9;"),
        (
            "grep-amd-clinfo.txt",
            "name,BOARD,compute-units",
            "gfx9901,Plover P7,28;gfx9902,Plover P9,56;",
        ),
        ("grep-driver-and-board.txt", "driver,BOARD", "9001.0,Plover P7;9002.5,Plover P9;"),
        ("grep-names-unindented.txt", "name", "Heron H40;"),
        (
            "grep-three-devices.txt",
            "compute-units,memory",
            "12,4294967296;40,8589934592;64,17179869184;",
        ),
        ("grep-two-files.txt", "name,compute-units --report 2", "Heron H20,20;"),
        ("grep-versions.txt", "opencl,driver", "1.2,41.2;3.0,7.5;"),
        ("miner-list.txt", "name", ""),
        ("size-with-unit.txt", "name,memory,max-alloc,clock", "Heron H40,,,;"),
        ("snapshot-no-break-spaces.txt", "name,memory", "Heron H40,8589934592;"),
        ("two-json-reports.json", "name --report 2", "Heron H20;"),
        (
            "two-labels-on-a-line.txt",
            "name,vendor,compute-units,clock",
            "Heron H40,Example Compute,40,1400;",
        ),
        ("two-reports.txt", "driver", "41.2;41.2;"),
        ("two-reports.txt", "driver --report 2", "43.0;"),
        ("two-snapshots.json", "name --report=2", "Heron H20;"),
        ("whole-without-fp64.txt", "fp64", "false;"),
    ] {
        assert_eq!(rows(&input(name), &fields.replace("BOARD", board)), expected, "{name}");
    }
    let families = "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL";
    let families = rows(&input("raw-queue-family-with-space.txt"), families);
    assert_eq!(replace(&families, r":CL_[A-Z_:| ]*", "/"), "ccs:4/bcs:1/linked bcs:6/;");
}

#[test]
fn a_label_that_repeats_starts_the_next_device() {
    let machine = Machine::simulated("cl11-fission", "")
        .with_profile("z", &crate::support::profile("amd-rocm"));
    let report = machine.stdout("");
    // The CPU comes first here, and has no board name.
    let start = report.rfind("Number of devices").unwrap();
    let report = [&report[start..report.find("NULL platform").unwrap()], &report[..start]].concat();
    let whole = |fields| machine.stdout(&format!("devices {fields} --format tsv --no-header"));
    for (pattern, fields) in [
        ("Max compute units", "compute-units"),
        ("Board Name|Max compute units", "CL_DEVICE_BOARD_NAME_AMD,compute-units"),
        ("Driver Version|Board Name", "driver,CL_DEVICE_BOARD_NAME_AMD"),
        ("^  Device Name|Board Name", "name,CL_DEVICE_BOARD_NAME_AMD"),
    ] {
        let mut expected =
            whole(fields).lines().map(|line| line.replace('\t', ",") + ";").collect::<Vec<_>>();
        expected.rotate_right(1);
        let excerpt = grep(&report, pattern);
        let numbered = replace(&excerpt, "(?m)^ ", "12: ");
        for text in [excerpt, numbered] {
            assert_eq!(rows(&text, fields), expected.concat(), "{text}");
        }
    }
    let counted = grep(&golden("titanx-dual.txt"), "Number of|Global memory size");
    assert_eq!(rows(&counted, "id"), "0:0;0:1;");
    let spaces = input("grep-amd-clinfo.txt").replace('\t', "    ");
    assert_eq!(rows(&spaces, "name,compute-units"), "gfx9901,28;gfx9902,56;");
}

#[test]
fn two_commands_are_not_two_devices() {
    let before = "$ clinfo | grep Driver\n  Driver Version      41.2\n";
    read(&before.repeat(2), "devices id --no-header").says("2 reports").prints("0:0");
    assert_eq!(rows(&before.repeat(2), "driver"), "41.2;");
    let report = golden("titanx-dual.txt");
    let apart = format!(
        "{}$ clinfo | grep size\n{}",
        grep(&report, "^  Device Name"),
        grep(&report, "Global memory size")
    );
    assert_eq!(rows(&apart, "id,memory"), "0:0,;0:1,;");
}

#[test]
fn lines_are_partial_if_one_of_them_ends_in_half_a_name() {
    for name in ["titanx-dual.txt", "nvidia-cl30.raw", "arm-mali.txt"] {
        let (whole, machine) = (golden(name), Machine::empty());
        machine.write("whole", &whole);
        read(&whole, "check --require extensions!=cl_none").expect(0);
        for width in [80, 97, 132, 150] {
            let clipped = replace(&whole, &format!("(?m)^(.{{{width}}}).+$"), "$1");
            read(&clipped, "check --require extensions!=cl_none").expect(1).prints("unknown");
            machine.write("clipped", clipped);
            machine.run("diff whole clipped").expect(0);
        }
    }
    assert_eq!(rows(&input("clipped-at-132.txt"), "extensions").matches("cl_khr_l").count(), 0);
    // Equal devices have equally long lists.
    assert_eq!(rows(&input("two-reports.txt"), "fp16"), "false;false;");
    let edited = golden("xavier.txt").replace(" cl_khr_fp64", "");
    read(&edited, "check --require fp64=false").expect(1);
}

#[test]
fn what_is_ambiguous_is_refused_by_its_cause() {
    let row = |value| format!("  Driver Version      {value}");
    for (text, cause) in [
        (input("unified-diff.txt"), "diff of two reports"),
        (format!("3c3\n< {}\n---\n> {}\n", row(1), row(2)), "diff of two reports"),
        (format!("{}\t|\t{}\n", row(1), row(2)), "diff of two reports"),
        (input("closing-section-only.txt"), "without the platforms"),
        (replace(&input("grep-names-unindented.txt"), "  +", "\t"), "name repeats"),
    ] {
        assert_eq!(read(&text, "").expect(2).says(cause).stdout, "");
    }
}

#[test]
fn any_of_several_reports_can_be_chosen() {
    let machine = Machine::simulated("930mx", "");
    let (saved, json) = (machine.stdout("snapshot"), golden("xavier.json"));
    let mixed = format!("{saved}{}{json}{}{saved}", golden("arm-mali.txt"), &saved[..200]);
    for (number, name) in [(1, "930MX"), (2, "Mali"), (3, "Xavier"), (5, "930MX")] {
        assert_eq!(
            read(&mixed, &format!("-l --report {number}")).expect(0).prints(name).stderr,
            ""
        );
    }
    read(&mixed, "-l").expect(0).says("holds 5 reports").says("--report N");
    read(&mixed, "-l --report 4").expect(2).says("cut off");
    read(&mixed, "check --report 6").expect(2).says("there is no report 6");
    read(&mixed, "--report 0").expect(2);
    machine.run("--report 1").expect(2).says("--from");

    let hosts = saved
        .lines()
        .map(|line| format!("gpu1: {line}\ngpu2: {}\n", line.replace("930MX", "940MX")));
    read(&hosts.collect::<String>(), "-l --report 2").expect(0).prints("940MX");

    machine.write("two", input("two-reports.txt"));
    machine.run("diff two two --report 1 --report 2").expect(1).prints("41.2 -> 43.0");
    machine.write("one", machine.stdout("--from two --report 2"));
    machine.run("diff one two --report 2").expect(0).says("one: it holds 1 report");
    machine.run("diff one two two --report 1 --report 2").expect(2).says("once for each");
}

#[test]
fn amds_error_for_no_devices_is_a_lost_device() {
    let machine = Machine::empty();
    machine.write("before", input("amd-clinfo-one-device.txt"));
    machine.write("after", input("amd-clinfo-no-devices.txt"));
    assert_eq!(machine.run("diff before after").expect(1).prints("Lost:\n  device 0:0").stderr, "");
}

#[test]
fn a_build_log_is_shown_as_it_is_live() {
    let text = input("build-log.txt");
    let log = "=== CL_PROGRAM_BUILD_LOG ===\nerror: no built-in library for target heron40\n";
    let first = format!("{log}{}", text.replace(log, ""));
    for text in [text.replace("heron40\n", "heron40"), first, text.clone()] {
        assert_eq!(read(&text, "").prints("error -46").stderr, log);
    }
    assert_eq!(read(&text, "devices").stderr, "");
}

#[test]
fn more_than_4096_devices_or_platforms_are_refused() {
    let saved = input("two-snapshots.json");
    let saved = &saved[..saved.find("\n}").unwrap() + 2];
    let list = |item: &str, count| vec![item; count].join(",");
    let platform = r#"{"properties":{},"devices":[]}"#;
    let kinds: [(&str, &dyn Fn(usize) -> String); 7] = [
        ("devices", &|n| format!("Platform #0: P\n{}", " +-- Device #0: D\n".repeat(n))),
        ("devices", &|n| "  Max compute units     4".repeat(n) + "\n"),
        ("devices", &|n| {
            format!(r#"{{"platforms":["P"],"devices":[{{"online":[{}]}}]}}"#, list("\"D\"", n))
        }),
        ("devices", &|n| {
            saved.replacen("\"devices\": [", &format!("\"devices\": [{}", "{},".repeat(n - 1)), 1)
        }),
        ("platforms", &|n| format!("Platform #0: P\n{}", "Platform #1: P\n".repeat(n - 1))),
        ("platforms", &|n| {
            format!(r#"{{"platforms":[{}]}}"#, list(r#"{"CL_PLATFORM_NAME":"P"}"#, n))
        }),
        ("platforms", &|n| {
            let saved = saved.replace("\"platform_count\": 1", "\"platform_count\": 9999");
            saved.replacen(
                "\"platforms\": [",
                &format!("\"platforms\": [{},", list(platform, n - 1)),
                1,
            )
        }),
    ];
    for (noun, make) in kinds {
        read(&make(4096), "devices id --format tsv").expect(0);
        read(&make(4097), "devices").expect(2).says(&format!("more than 4,096 {noun}"));
    }
}

#[test]
fn a_clipped_text_proves_only_what_is_left_of_it() {
    let cut = |start: &str| format!("{start:x<82}");
    let name = cut("Heron");
    let text = input("clipped-at-132.txt").replace("Heron H40", &name);
    let version = format!("Device Version{:34}", "");
    let text = replace(&text, &format!("{version}.*"), &format!("{version}{}", cut("OpenCL 1.2 ")));
    let check = |requirement: &str| read(&text, &format!("check -d 0:0 --require {requirement}"));
    check("opencl>=1.1").expect(0);
    check("opencl>=2.0").expect(1).prints("1.2 < 2.0");
    check("name~Heron").expect(0);
    check(&format!("name={name}")).expect(1).prints("unknown");
}

#[test]
fn an_intact_report_is_never_repaired() {
    let list = "cl_khr_icd cl_khr_byte_addressable_store cl_nv_device_attribute_query";
    let [old, new] = [" cl_khr_fp64", ""]
        .map(|last| Machine::simulated("titanx-dual", &format!("0x1030 str \"{list}{last}\"")));
    for view in ["--human", "--raw", "--json"] {
        old.write("old", old.stdout(view));
        old.write("new", new.stdout(view));
        old.run("diff old new").expect(1).prints("CL_DEVICE_EXTENSIONS: cl_khr_fp64");
    }
    let name = "Heron **beta** &amp; `H40` <-- | Max compute units  4";
    let machine = Machine::simulated("xavier", &format!("0x102B str \"{name}\""));
    for view in ["--human", "--raw", "--json", "-l", "snapshot"] {
        let pasted = format!("It is **odd**:\n```\n$ clinfo\n{}```\n", machine.stdout(view));
        assert_eq!(rows(&pasted, "name"), format!("{name};"), "{view}");
    }
}

#[test]
fn a_part_of_a_list_is_not_the_list() {
    let (whole, machine) = (golden("intel-arc.txt"), Machine::empty());
    machine.write("whole", &whole);
    let split = replace(&whole, r"(SPIR-V_1\.\d) SPIR", "$1\nSPIR");
    assert_ne!(split, whole);
    let split = grep(&split, r"^(?:[^ ]|  [^ ]|    [^ I]|    IL version|\n)");
    read(&split, "check --require spirv<1.3").expect(1).prints("spirv 1.3 >= 1.3");

    for pattern in ["(?i)version", "(?i)version|number of", "(?i)device", "(?i)platform|name"] {
        let excerpt = grep(&whole, pattern);
        machine.write("excerpt", &excerpt);
        machine.run("diff whole excerpt").expect(0);
        machine.run("diff excerpt whole").expect(0);
        read(&excerpt, "check --require opencl-c<2").expect(1).prints("unknown");
    }
    // The last list of a report without a closing section is whole all the same.
    let one = Machine::simulated("intel-arc", "").stdout("-d 0:0");
    read(&one, "check --require CL_DEVICE_EXTENSIONS_WITH_VERSION!=cl_none").expect(0);
}

#[test]
fn labels_with_colons_give_no_device_without_a_name() {
    let whole = input("whole-without-fp64.txt");
    for colon in ["$1: ", "$1:        ", "$1 : ", "$1     :  "] {
        for text in [grep(&whole, "Device|Max"), whole.clone()] {
            read(&replace(&text, r"(?m)^( *\S.*?)  +", colon), "devices").expect(2);
        }
    }
    assert_eq!(rows(&format!("Device Name: is wrong\n{whole}"), "name"), "Heron H10;");
}

#[test]
fn a_list_is_read_however_its_tree_is_drawn() {
    let list = "Platform #0: Heron\n +-- Device #0: H40\n `-- Device #1: H20\n";
    for (middle, last) in
        [("├──", "└──"), ("├─", "└─"), ("|--", "\\--"), ("+--", "'--"), ("│ ├──", "│ └──")]
    {
        let drawn = list.replace("+--", middle).replace("`--", last);
        assert_eq!(read(&drawn, "-l").stdout, list);
    }
    assert_eq!(rows(&list.replace('\n', " "), "platform,name"), "Heron,H40;Heron,H20;");
    read(list, "check --count 2").expect(0);
    read(list, "check --count all").expect(0);
    read(list, "check --require available").expect(1).prints("unknown");

    let commented = "# clinfo -l | grep H20\n#  `-- Device #1: Heron H20\n";
    assert_eq!(rows(commented, "name"), "Heron H20;");
    for part in [commented, &grep(list, "Heron|H20")] {
        read(part, "check --count all").expect(1).says("may leave devices out");
    }
}

#[test]
fn a_report_that_ends_in_a_crash_does_not_pass() {
    let (text, json) = (golden("titanx-dual.txt"), golden("titanx-dual.json"));
    let up_to = |whole: &str, end| whole[..whole.rfind(end).unwrap()].to_owned();
    let list = "Platform #0: Heron\n `-- Device #0: H40\n";
    let segv = "Segmentation fault (core dumped)";
    for pasted in [
        format!("{text}{segv}\n$ \n"),
        format!("{}{segv}\n", up_to(&text, "  Max work item dim")),
        format!("{}{segv}\n", up_to(&text, "x work item dim")),
        format!("{}{segv}\n", up_to(&text, " cl_khr_icd")),
        format!("{}{segv}\n", up_to(&json, "\"CL_DEVICE_MAX_WORK")),
        format!("{json}{segv}\n"),
        format!("{list}free(): invalid pointer\nAborted\n"),
        format!("{list}[1]    4711 segmentation fault (core dumped)  clinfo -l\n"),
        format!("{list}bash: line 1:  4711 Bus error      clinfo\n"),
    ] {
        let end = &pasted[pasted.len().saturating_sub(120)..];
        assert_eq!(read(&pasted, "check").says("crashed").status, Some(3), "{end}");
        read(&pasted, "-l").expect(0).says("crashed");
    }
    for prose in [
        format!("My program dies with {segv}"),
        format!("It says \"{segv}\""),
        format!("Then darktable says:\n{segv}"),
        format!("$ ./mine\n{segv}"),
        "Aborted builds are what I get".into(),
    ] {
        assert_eq!(read(&format!("{text}{prose}\n"), "check").expect(0).stderr, "", "{prose}");
    }
    let machine = Machine::empty();
    machine.write("sound", &text);
    machine.write("crashed", format!("{text}{segv}\n"));
    machine.run("diff sound crashed").expect(2).says("one of the runs crashed");
    machine.run("diff --fleet sound crashed").expect(1).prints("Faults:\n  crashed: ");
}

#[test]
fn a_number_that_jq_has_rounded_is_unknown() {
    let machine = Machine::simulated("amd-rocm", "");
    let offset = "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD";
    let saved = replace(&machine.stdout("snapshot"), &format!("({offset}\": )\\d+"), "${1}1.7e+18");
    let run = read(&saved, &format!("devices type,{offset} --format csv --no-header")).expect(0);
    assert!(run.says("rounded").stdout.starts_with("gpu,\n"));
    read(&saved.replace("1.7e+18", "1.5"), "devices").expect(2).says("wrong value");
}

#[test]
fn a_report_is_found_in_the_middle_of_a_huge_file() {
    let report = golden("xavier.txt");
    for (line, megabytes) in
        [("\n", 30), ("\r\n", 30), ("a line of a long log, with no report in it\n", 3)]
    {
        let filler = line.repeat((megabytes << 20) / line.len());
        assert_eq!(read(&format!("{filler}{report}{filler}"), "").stdout, report);
    }
}
