//! `clinfo devices`, and the fields.

use serde_json::json;

use crate::support::tables::parameters;
use crate::support::{Driver, Machine, profile, profile_names};

fn tsv(machine: &Machine, arguments: &str) -> String {
    machine.stdout(&format!("devices {arguments} --format tsv --no-header"))
}

#[test]
fn each_format_has_its_own_kind_of_value() {
    let machine = Machine::simulated("titanx-dual", "");
    assert_eq!(
        machine.stdout("devices"),
        "id   name              type  opencl    memory  compute-units  pci\n\
         0:0  TITAN X (Pascal)  gpu   1.2     11.91GiB             28  0000:01:00.0\n\
         0:1  TITAN X (Pascal)  gpu   1.2     11.91GiB             28  0000:03:00.0\n"
    );
    let row = |format| {
        machine.stdout(&format!("devices Name,memory,fp64,uuid,clock -d 0:0 --format {format}"))
    };
    assert!(row("table").ends_with("\nTITAN X (Pascal)  11.91GiB  yes   -     1531MHz\n"));
    let csv = "name,memory,fp64,uuid,clock\nTITAN X (Pascal),12786401280,true,,1531\n";
    assert_eq!((row("csv"), row("tsv")), (csv.into(), csv.replace(',', "\t")));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&row("json")).unwrap(),
        json!([{
            "name": "TITAN X (Pascal)", "memory": 12786401280u64, "fp64": true,
            "uuid": null, "clock": 1531,
        }])
    );
}

#[test]
fn the_usual_table_fits_80_columns() {
    let all = profile_names().iter().fold(Machine::real(Driver::Pocl), |machine, name| {
        machine.with_profile(name, &profile(name))
    });
    let table = all.run_on_terminal(80, "devices").expect(0).prints("31.18GiB").stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
    assert_eq!(all.stdout("devices").lines().count(), tsv(&all, "").lines().count() + 1);
}

#[test]
fn only_the_usual_table_gains_the_address_and_the_board() {
    let header = |name, flags| {
        let text = Machine::simulated(name, "").stdout(&format!("devices {flags}"));
        text.lines().next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let usual = "id name type opencl memory compute-units";
    assert_eq!(header("amd-rocm", ""), format!("{usual} pci board"));
    assert_eq!([header("arm-mali", ""), header("amd-rocm", "--format tsv")], [usual; 2]);
}

#[test]
fn columns_that_cannot_fit_become_a_block_for_each_device() {
    let machine = Machine::simulated("nvidia-cl30", "");
    let text = machine.run_on_terminal(80, "devices id,name,uuid,pci,extensions").expect(0).stdout;
    assert!(text.starts_with("id          0:0\nname        Simulated NVIDIA 80GB\n"), "{text}");
    assert!(text.lines().all(|line| line.len() <= 80));
    assert_eq!(text.split("\n\n").count(), 8);
    assert_eq!(text.matches(" cl_khr_global_int32_base_atomics").count(), 8);
}

#[test]
fn short_names_have_the_right_values() {
    let fields = "id,platform,vendor,type,available,opencl,driver,max-alloc,compute-units,pci,fp16";
    assert_eq!(
        tsv(&Machine::simulated("nvidia-cl30", ""), &format!("{fields},compute-capability -d 0:0")),
        "0:0\tNVIDIA CUDA (simulated)\tNVIDIA Corporation\tgpu\ttrue\t3.0\t550.0.0\t21274492928\t\
         108\t0000:17:00.0\tfalse\t8.0\n"
    );
    let uuid = "0x106A bytes 00112233445566778899aabbccddeeff";
    let machine = Machine::simulated("nvidia-cl30", uuid);
    assert_eq!(tsv(&machine, "uuid -d 0:0"), "00112233-4455-6677-8899-aabbccddeeff\n");
}

#[test]
fn pci_comes_from_whichever_query_a_device_has() {
    for (name, statements, address) in [
        ("intel-arc", "0x410F u32 1 0x83 2 3", "0001:83:02.3"),
        ("amd-rocm", "", "0000:03:00.0"),
        ("930mx", "0x4008 u32 0xc1\n0x4009 u32 9", "0000:c1:09.0"),
        ("nvidia-cl30", "0x410F error -30", "0000:17:00.0"),
        ("arm-mali", "", ""),
    ] {
        let machine = Machine::simulated(name, statements);
        assert_eq!(tsv(&machine, "pci -d 0:0"), format!("{address}\n"), "{name}");
    }
}

#[test]
fn every_symbol_is_a_listed_field_in_any_letter_case() {
    let symbols: Vec<_> = parameters().map(|parameter| parameter.symbol).collect();
    let listed = Machine::empty().run("fields").expect(0);
    assert!(symbols.iter().all(|symbol| listed.values(symbol).len() == 1));

    let arguments = format!("devices {} --format json", symbols.join(",").to_lowercase());
    for name in profile_names() {
        let device = &Machine::simulated(&name, "").run(&arguments).expect(0).json()[0];
        assert!(device.as_object().unwrap().keys().eq(&symbols));
        for one in parameters() {
            let first = parameters().find(|other| other.id == one.id).unwrap();
            assert_eq!(device[one.symbol], device[first.symbol]);
        }
        if name == "nvidia-cl30" {
            assert_eq!(device["CL_DEVICE_MAX_WORK_ITEM_SIZES"], json!([1024, 1024, 64]));
            assert_eq!(device["CL_DEVICE_TYPE"], json!(["CL_DEVICE_TYPE_GPU"]));
            assert_eq!(device["CL_DEVICE_LOCAL_MEM_TYPE"], "CL_LOCAL");
            assert_eq!(device["CL_PLATFORM_NUMERIC_VERSION"], "3.0.0");
            assert_eq!(device["CL_DEVICE_VENDOR_ID"], 0x10de);
        }
    }
}

#[test]
fn requirements_pick_the_devices_that_check_would_count() {
    let statements = "select 1\n0x1000 u64 2\nselect 2\n0x1027 u32 0\nselect 3\n0x101F u64 1024";
    let machine = Machine::simulated("nvidia-cl30", statements);
    assert_eq!(tsv(&machine, "id --type gpu --min-memory 1G"), "0:0\n0:4\n0:5\n0:6\n0:7\n");
    assert_eq!(tsv(&machine, "id -d 0:2 -d 0:1"), "0:1\n0:2\n");
    machine.run("devices").expect(0).prints("0:2").says("device 0:2 is unavailable");
    assert_eq!(tsv(&machine, "id --require available=no"), "0:2\n");
    assert_eq!(tsv(&machine, "id --type accelerator"), "");
    assert_eq!(machine.stdout("devices --type accelerator --no-header"), "");
    let nothing = Machine::empty().run("devices --format json").expect(0);
    assert_eq!(nothing.says("no OpenCL platform").json(), json!([]));
}

#[test]
fn a_failed_value_is_empty_and_stderr_says_why() {
    let machine = Machine::simulated("xavier", "fault info:0x101F short");
    let run = machine.run("devices name,memory --format csv --no-header").expect(0);
    assert_eq!(run.says("memory of 0:0: <malformed").stdout, "Xavier,\n");
    let filtered = machine.run("devices --min-memory 1G --json").expect(0);
    assert_eq!(filtered.says("memory of 0:0: <malformed").json(), json!([]));
}

#[test]
fn a_hostile_name_breaks_no_row() {
    let machine = Machine::simulated("xavier", r#"0x102B str "=cmd|\"a\",b\tc\nd""#);
    assert_eq!(tsv(&machine, "name,id"), "'=cmd|\"a\",b\\tc\\nd\t0:0\n");
    let csv = machine.stdout("devices name,id --format csv --no-header");
    assert_eq!(csv, "\"'=cmd|\"\"a\"\",b\\tc\\nd\",0:0\n");
}

#[test]
fn an_open_quote_joins_no_cells() {
    let machine = Machine::simulated("xavier", r#"0x102B str "\"open""#);
    assert_eq!(tsv(&machine, "name,id"), "\"\"\"open\"\t0:0\n");
}

#[test]
fn the_default_table_tells_rows_of_one_name_apart() {
    let header = |machine: Machine| {
        let table = machine.stdout("devices");
        table.lines().next().unwrap().split_whitespace().skip(6).collect::<Vec<_>>().join(" ")
    };
    let beside = |more: &str| {
        Machine::simulated("930mx", "")
            .with_profile("other", &format!("{}\n{more}", profile("930mx")))
    };
    let renamed = profile("930mx").replace("\"NVIDIA CUDA\"", "\"rusticl\"");
    assert_eq!(header(Machine::simulated("nvidia-cl30", "")), "pci");
    assert_eq!(
        header(Machine::simulated("930mx", "").with_profile("other", &renamed)),
        "pci platform"
    );
    assert_eq!(header(beside("0x102D str \"1.0\"")), "pci driver");
    // The slices of one card.
    assert_eq!(header(Machine::simulated("nvidia-cl30", "0x410F u32 0 3 0 0")), "pci uuid");
}

#[test]
fn a_key_has_underscores_or_lacks_its_prefix_if_it_was_typed_so() {
    let machine = Machine::simulated("xavier", "0x1002 u32 8");
    let typed = "compute_units,Compute-Units,max_compute_units,cl_device_max_compute_units";
    let keys = "compute_units,compute-units,max_compute_units,CL_DEVICE_MAX_COMPUTE_UNITS";
    let json = machine.run(&format!("devices {typed} --json")).expect(0).json();
    assert!(json[0].as_object().unwrap().keys().eq(keys.split(',')), "{json}");
    assert_eq!(
        machine.stdout(&format!("devices {typed} --format csv")),
        format!("{keys}\n8,8,8,8\n")
    );
    assert_eq!(machine.run("devices --json").json()[0]["compute-units"], 8);
}

#[test]
fn one_value_is_printed_bare_or_not_at_all() {
    let machine =
        Machine::simulated("titanx-dual", "select 1\n0x101F error -5\n0x102B str \"=a\\nb\"");
    assert_eq!(machine.stdout("devices memory -d 0:0 --value"), "12786401280\n");
    assert_eq!(machine.stdout("devices name -d 0:1 --value"), "=a\\nb\n");
    assert_eq!(machine.stdout("devices fp16 --require name~titan --value"), "false\n");
    machine.write("nodes/a", machine.stdout("snapshot"));
    machine.write("nodes/b", machine.stdout("snapshot"));
    for (arguments, status, message) in [
        ("memory -d 0:1", 1, "device 0:1 has no memory: <CL_OUT_OF_RESOURCES"),
        ("uuid -d 0:0", 1, "it needs OpenCL 3.1 or cl_khr_device_uuid"),
        ("memory -d 0:2", 1, "there is no device 0:2"),
        ("memory --type cpu", 1, "no device matches"),
        ("memory", 2, "2 match (0:0, 0:1)"),
        ("memory -d 0:0 --from nodes", 2, "2 match"),
        ("memory -d 0:0 -d 0:2", 2, "give -d once"),
        ("memory,name -d 0:0", 2, "needs one field"),
        ("all -d 0:0", 2, "needs one field"),
        ("-d 0:0", 2, "needs one field"),
    ] {
        let run = machine.run(&format!("devices {arguments} --value")).expect(status);
        assert_eq!(run.says(message).stdout, "");
    }
    Machine::empty().run("devices name --value").expect(1).says("no OpenCL platform");
    let crashing = Machine::simulated("xavier", "fault info:0x101F segv");
    assert_eq!(crashing.run("devices memory --value").expect(3).stdout, "");
}

#[test]
fn all_has_a_line_for_each_parameter_even_in_a_pipe() {
    let machine = Machine::simulated("nvidia-cl30", "");
    let run = machine.run("devices all").expect(0);
    assert_eq!(run.stdout.split("\n\n").count(), 8);
    assert_eq!(run.values("CL_DEVICE_UUID_KHR").len(), 8);
    assert_eq!(run.values("CL_DEVICE_UUID").len(), 0);
    assert_eq!(run.values("memory")[0], "79.25GiB");
    // Scripts keep both keys.
    let device = &machine.run("devices all --json").json()[0];
    assert_eq!(device["CL_DEVICE_UUID"].as_str().unwrap(), device["CL_DEVICE_UUID_KHR"]);
}

#[test]
fn a_misspelt_field_gets_a_suggestion() {
    for (typed, meant) in [("id,memroy", "memory"), ("cl_device_nmae", "CL_DEVICE_NAME")] {
        let run = Machine::empty().run(&format!("devices {typed}")).expect(2);
        run.says(&format!("did you mean '{meant}'?"));
    }
}
