//! Finding a field, and the fields that are derived.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Machine, replace};

fn names(words: &str) -> Vec<String> {
    let found = Machine::empty().run(&format!("fields {words} --json")).expect(0).json();
    found.as_array().unwrap().iter().map(|field| field["name"].as_str().unwrap().into()).collect()
}

#[test]
fn every_field_has_a_line_with_its_meaning() {
    let machine = Machine::empty();
    let (all, text) = (machine.run("fields --json").expect(0).json(), machine.stdout("fields"));
    assert_eq!(all.as_array().unwrap().len(), text.lines().count());
    for (field, line) in all.as_array().unwrap().iter().zip(text.lines()) {
        let [name, kind, description] =
            ["name", "type", "description"].map(|k| field[k].as_str().unwrap());
        assert!(line.split_whitespace().take(2).eq([name, kind]) && line.contains(description));
        assert!(description.contains(' '), "{name}");
    }
    let about = |name: &str, key: &str| {
        all.as_array().unwrap().iter().find(|field| field["name"] == name).unwrap()[key].clone()
    };
    assert_eq!(about("CL_DEVICE_SVM_CAPABILITIES", "needs"), "OpenCL 2.0 or cl_amd_svm");
    assert_eq!(
        about("CL_DEVICE_SIMD_WIDTH_AMD", "needs"),
        "cl_amd_device_attribute_query and a GPU"
    );
    assert_eq!(about("memory", "needs"), Value::Null);
    assert_eq!(["memory", "clock"].map(|name| about(name, "unit")), ["bytes", "MHz"]);
    assert_eq!(about("CL_DEVICE_UUID", "same_as"), "CL_DEVICE_UUID_KHR");
}

#[test]
fn words_are_sought_in_names_descriptions_and_labels() {
    assert!((3..12).contains(&names("svm").len()));
    assert_eq!(names("ecc"), ["CL_DEVICE_ERROR_CORRECTION_SUPPORT"]);
    assert_eq!(names("Max memory allocation"), ["CL_DEVICE_MAX_MEM_ALLOC_SIZE"]);
    assert_eq!(names("denormals single"), ["CL_DEVICE_SINGLE_FP_CONFIG"]);
    assert_eq!(names("warp-size"), names("0x4003"));
    Machine::empty().run("fields toaster").expect(1).says("no field matches 'toaster'");
}

#[test]
fn all_is_every_field_that_has_a_value() {
    let machine = Machine::simulated("nvidia-cl30", "select 1\n0x101F error -5");
    // Live, the time would differ from one run to the next.
    machine.write("saved", machine.stdout("snapshot"));
    let run = machine.run("devices all --json --from saved").expect(0).says("memory of 0:1");
    // The features follow the symbols, and only repeat what those say.
    let names: Vec<String> = names("").into_iter().take_while(|name| name != "kernels").collect();
    let mut named = machine.run(&format!("devices {} --json --from saved", names.join(","))).json();
    for device in named.as_array_mut().unwrap() {
        device.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }
    assert_eq!(run.json(), named);
    assert!(named[0].get("memory").is_some() && named[1].get("memory").is_none());

    let tsv = machine.stdout("devices all --format tsv");
    assert_eq!(tsv.lines().map(|line| line.split('\t').count()).collect::<BTreeSet<_>>().len(), 1);
    let timeless = |tsv: &str| replace(tsv, r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME");
    assert_eq!(timeless(&machine.stdout("devices all --format tsv --from saved")), timeless(&tsv));
}

#[test]
fn the_highest_versions_and_the_board_have_short_names() {
    let spirv = "0x105B str \"SPIR-V_1.3 SPIR-V_1.10 SPIR-V_1.0\"\n0x1061 error -30";
    for (name, statements, field, value) in [
        ("nvidia-cl30", "", "opencl-c", json!("3.0")),
        ("nvidia-cl30", "0x1066 error -5", "opencl-c", Value::Null),
        ("xavier", "", "opencl-c", json!("1.2")),
        ("xavier", "0x102F str \"OpenCL 1.0 \"", "opencl-c", json!("1.0")),
        ("intel-arc", spirv, "spirv", json!("1.10")),
        (
            "intel-arc",
            "0x105B str \"\"\n0x1061 name_version \"SPIR-V\" 1.4.0",
            "spirv",
            json!("1.4"),
        ),
        ("xavier", "", "spirv", Value::Null),
        ("amd-rocm", "0x4038 str \"Radeon Pro\"", "board", json!("Radeon Pro")),
        ("amd-rocm", "0x4038 str \"\"\n0x102B str \"gfx90a\"", "board", json!("gfx90a")),
        ("xavier", "", "board", json!("Xavier")),
    ] {
        let run = Machine::simulated(name, statements).run(&format!("devices {field} --json"));
        assert_eq!(run.expect(0).json()[0][field], value, "{name} {statements}");
    }
}

#[test]
fn a_prop_that_matches_nothing_gets_the_nearest_names() {
    let machine = Machine::simulated("xavier", "");
    let run = machine.run("--prop global-memory-size").expect(0);
    assert_eq!(
        run.says("matches no property; the nearest are CL_DEVICE_GLOBAL_MEM_SIZE").stdout,
        ""
    );
    machine.run("--prop image_formats").expect(0).says("add --image-formats");
    machine.run("--prop compute-capability-x").expect(0).says("'clinfo devices' can print");
    machine.run("--prop fp64").expect(0).says("which 'clinfo devices fp64' prints");
}

#[test]
fn a_prop_without_a_value_says_where_to_look() {
    let machine = Machine::simulated("xavier", "0x4038 str \"A board\"");
    let run = machine.run("--prop BOARD_NAME --prop DEVICE_NAME").expect(0).omits("A board");
    assert_eq!(
        run.says("--prop BOARD_NAME has no value here; -a also shows").complaints().len(),
        1
    );
    machine.run("--prop SIMD_WIDTH -a").expect(0).says("-A shows");
    for found in ["BOARD_NAME -a", "SIMD_WIDTH -A", "PLATFORM_NAME", "ICDL_NAME", "NAME --json"] {
        assert_eq!(machine.run(&format!("--prop {found}")).expect(0).complaints(), [""; 0]);
    }
    assert!(!machine.run("--prop DEVICE_NAME -d 0:9").says("no device 0:9").stderr.contains("-a"));
}

#[test]
fn a_word_is_found_however_it_is_joined() {
    for (word, name) in [
        ("subgroup", "CL_DEVICE_MAX_NUM_SUB_GROUPS"),
        ("sub-groups", "cl_khr_subgroup_ballot"),
        ("workgroup", "work-group-size"),
        ("atomics", "CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES"),
        ("cl_nv_device_attribute_query", "CL_DEVICE_WARP_SIZE_NV"),
        ("cl_nv_device_attribute_query", "cl_nv_device_attribute_query"),
        ("cl_nv_pragma_unroll", "cl_nv_pragma_unroll"),
        ("CL_FP_FMA", "CL_DEVICE_DOUBLE_FP_CONFIG"),
    ] {
        assert!(names(word).contains(&name.into()), "{word} does not find {name}");
    }
    assert_eq!(names("atomics")[0], "atomics");
    assert!(names("atomics")[1].contains("ATOMIC"));
}

#[test]
fn a_bit_field_shows_the_bits_that_a_requirement_takes() {
    let machine = Machine::simulated("xavier", "");
    let found = machine.run("fields single_fp_config --json").expect(0).json();
    let bits = found[0]["values"].as_array().unwrap();
    assert_eq!(bits[0], json!({ "name": "CL_FP_DENORM", "value": 1, "label": "Denormals" }));
    assert_eq!(bits.len(), 8);
    machine.run("fields single_fp_config").expect(0).prints("\n    0x20  CL_FP_FMA  ");
    machine.run("fields double_fp_config").expect(0).omits("DIVIDE_SQRT");
    machine.run("check --require single_fp_config=CL_FP_FMA").expect(0);
}

#[test]
fn the_columns_line_up_at_any_width() {
    let machine = Machine::empty();
    let kind = regex::Regex::new("  (boolean|number|size|version|text|list|names)  ").unwrap();
    let count = names("").len();
    let columns = |text: &str| -> BTreeSet<usize> {
        let starts: Vec<usize> =
            text.lines().flat_map(|l| kind.find(l)).map(|m| m.start()).collect();
        assert_eq!(starts.len(), count);
        starts.into_iter().collect()
    };
    assert_eq!(columns(&machine.stdout("fields")).len(), 1);
    for width in [80, 100, 160] {
        let text = machine.run_on_terminal(width, "fields").expect(0).stdout;
        assert_eq!(columns(&text).len(), 1);
        let too_long = text.lines().find(|line| line.len() > width.into());
        assert_eq!(too_long, None);
    }
}

#[test]
fn a_feature_is_a_field() {
    let fields = "cl_khr_fp16,CL-KHR-FP64,cl_nv_pragma_unroll,__opencl_c_images,__opencl_c_pipes,\
                  subgroups,svm,images,opencl-c-2.0,work-group-size";
    let row = |name, more| {
        let machine = Machine::simulated(name, more);
        machine.write("saved", machine.stdout("snapshot"));
        let flags = format!("devices {fields} -d 0:0 --format csv --no-header");
        let live = machine.stdout(&flags);
        assert_eq!(machine.stdout(&format!("{flags} --from saved")), live);
        live.replace("true", "y").replace("false", "n")
    };
    assert_eq!(row("nvidia-cl30", ""), "n,y,y,y,n,n,y,y,n,1024\n");
    // Before OpenCL 3.0 there is no list, and a feature follows from the version and the extensions.
    assert_eq!(row("gtx1060", ""), "n,y,y,y,n,n,n,y,n,1024\n");
    assert_eq!(row("amd-rocm", ""), "y,y,n,y,y,y,y,y,y,256\n");
    assert_eq!(
        row("nvidia-cl30", "select 0\n0x1030 error -5\n0x106F error -5"),
        ",,,,,,y,y,n,1024\n"
    );

    let machine = Machine::simulated("nvidia-cl30", "");
    machine.run("check --require cl_khr_fp64 --require images --require cl_khr_fp16=no").expect(0);
    machine.run("check --require cl_khr_fp16").expect(1).prints("no cl_khr_fp16");
    machine.run("devices name,cl_khr_fp16,__opencl_c_images").expect(0).prints("no           yes");
}
