//! `clinfo generate schema`. That real outputs fit their schemas is checked in every test.

use std::collections::BTreeMap;
use std::fs;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::support::schema::{COMMANDS, generated, validator};
use crate::support::tree::{NVIDIA, NVIDIA_NODES, with_gpu};
use crate::support::{Driver, Machine, in_project, profile, profile_names, replace};

/// These hold any field's value.
const ANY_TYPE: [&str; 4] = ["/unmet/N/wanted", "/unmet/N/found", "/N/old", "/N/new"];
/// A key directly below these may be absent.
const SPARSE: [&str; 4] =
    ["/properties", "/platforms/N/devices/N", "_platform/devices/N", "/variables"];

/// A pointer to one value of each shape, by that shape: the pointer with N for each index.
fn places(json: &Value, pointer: String, found: &mut BTreeMap<String, String>) {
    match json {
        Value::Object(members) => {
            for (key, member) in members {
                places(member, format!("{pointer}/{key}"), found);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                places(item, format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
    let is_index = |part: &str| part.parse::<usize>().is_ok();
    let parts: Vec<&str> = pointer.split('/').map(|p| if is_index(p) { "N" } else { p }).collect();
    found.entry(parts.join("/")).or_insert(pointer);
}

/// Gives each value another type, and removes each key, in turn.
#[track_caller]
fn assert_strict(validator: &Validator, json: &Value) {
    assert!(validator.is_valid(json));
    let mut found = BTreeMap::new();
    places(json, String::new(), &mut found);
    for (shape, pointer) in found {
        let mut spoiled = json.clone();
        let value = spoiled.pointer_mut(&pointer).unwrap();
        let takes_text = ANY_TYPE.iter().any(|part| shape.contains(part));
        let may_be_number = value.is_number() || value.is_null();
        *value = if may_be_number && !takes_text { json!([[]]) } else { json!(1.5) };
        assert!(!validator.is_valid(&spoiled), "{pointer} may have any type");

        let Some((parent, key)) = pointer.rsplit_once('/') else { continue };
        let parent_shape = shape.rsplit_once('/').unwrap().0;
        let may_lack = key == "soak" || SPARSE.iter().any(|end| parent_shape.ends_with(end));
        let mut spoiled = json.clone();
        if let Some(object) = spoiled.pointer_mut(parent).unwrap().as_object_mut() {
            object.remove(key);
            assert_eq!(validator.is_valid(&spoiled), may_lack, "without {pointer}");
        }
    }
}

#[track_caller]
fn assert_strict_on(machine: &Machine, arguments: &str, status: i32) -> Value {
    let json = machine.run(arguments).expect(status).json();
    assert_strict(validator(arguments.split(' ').next().unwrap()).unwrap(), &json);
    json
}

/// Every object in the JSON, itself included.
fn objects(json: &Value) -> Vec<&serde_json::Map<String, Value>> {
    match json {
        Value::Object(members) => members.values().flat_map(objects).chain([members]).collect(),
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn each_schema_is_valid_and_describes_every_key() {
    for command in COMMANDS {
        let schema = generated(command);
        assert!(jsonschema::meta::is_valid(&schema), "{command}");
        assert!(schema["description"].is_string(), "{command}");
        let mut described = 0;
        for object in
            objects(&schema).into_iter().filter(|own| own.get("type") == Some(&json!("object")))
        {
            for (key, property) in
                object.get("properties").and_then(Value::as_object).into_iter().flatten()
            {
                assert!(
                    property["description"].is_string() || property["const"].is_string(),
                    "{command}: {key}"
                );
                described += 1;
            }
        }
        assert!(described > 8, "{command}");
    }
    let clock = &generated("devices")["items"]["properties"]["clock"];
    assert_eq!(clock["description"], "The highest clock rate, in MHz.");
}

#[test]
fn a_schema_needs_a_command_that_has_one() {
    let machine = Machine::empty();
    machine.run("generate schema").expect(2).says("<COMMAND>");
    machine.run("generate schema report").expect(2).says("devices, check, diff");
    machine.run("generate schema check name").expect(2).says("only the schema of devices");
    machine.run("generate man check").expect(2).says("only a schema");
}

#[test]
fn every_field_of_every_profile_has_the_type_that_the_schema_says() {
    let names = Machine::empty().run("fields --json").json();
    let names: Vec<&str> =
        names.as_array().unwrap().iter().flat_map(|f| f["name"].as_str()).collect();
    let named =
        jsonschema::validator_for(&generated(&format!("devices {}", names.join(",")))).unwrap();
    for name in profile_names() {
        let run = Machine::simulated(&name, "").run(&format!("devices {} --json", names.join(",")));
        assert!(named.is_valid(&run.expect(0).json()), "{name}");
    }
}

#[test]
fn the_schema_of_devices_requires_the_fields_that_it_is_given() {
    let fields = "id,type,compute_units,fp64,uuid,extensions,max_work_item_sizes,single_fp_config";
    let json = Machine::simulated("xavier", "").run(&format!("devices {fields} --json")).json();
    assert_strict(
        &jsonschema::validator_for(&generated(&format!("devices {fields}"))).unwrap(),
        &json,
    );

    let any = validator("devices").unwrap();
    assert!(any.is_valid(&json));
    for wrong in [
        json!([{}]),
        json!([{ "memory": "4G" }]),
        json!([{ "compute_units": true }]),
        json!([{ "max_samplers": "x" }]),
    ] {
        assert!(!any.is_valid(&wrong), "{wrong}");
    }
}

#[test]
fn a_spoiled_verdict_is_rejected() {
    let statements = "select 0\nmodel bad-cell=64 stuck-ones=1\nselect 1\nfault build segv";
    let machine = Machine::modelled(3, &format!("{statements}\nselect 2\n0x101F u64 1024"))
        .with_profile("other", &(profile("xavier") + "\nfault device-ids error:-5"));
    machine.write("a.cl", "kernel void a() {}");
    let tests = "--run --test-memory 1MiB --build a.cl";
    let json = assert_strict_on(&machine, &format!("check --min-memory 1G {tests} --json"), 3);
    let lists = [&json["faults"], &json["failed_platforms"], &json["devices"][2]["unmet"]];
    assert!(lists.iter().all(|list| list[0].is_object()), "{json}");
    assert!(json["devices"][0]["memory"]["wrong"].is_object(), "{json}");

    let machine = Machine::real(Driver::Pocl).spoiled("#define mul_hi(a, b) (a)");
    machine.write("a.cl", "kernel void a() {}");
    let json = assert_strict_on(&machine, "check --require integers --run --build a.cl --json", 1);
    assert!(json["devices"][0]["features"][0]["failures"][0].is_object());
    assert!(json["devices"][0]["builds"][0]["kernels"][0].is_object());
}

#[test]
fn a_spoiled_fleet_or_comparison_is_rejected() {
    let machine = Machine::simulated("xavier", "");
    let odd = Machine::simulated("xavier", "0x1030 str \"cl_khr_a\"\nfault info:0x101F segv");
    machine.write("nodes/a", machine.stdout("snapshot"));
    machine.write("nodes/b", odd.run("snapshot").expect(3).stdout);
    machine.write("nodes/c", "");
    assert_strict_on(&machine, "check --min-memory 1G --from nodes --json", 3);
    assert_strict_on(&machine, "diff nodes --json", 2);
    assert_strict_on(&machine, "diff nodes/a nodes/b --json", 1);
}

#[test]
fn a_spoiled_diagnosis_is_rejected() {
    let machine = with_gpu(NVIDIA, &NVIDIA_NODES)
        .with_profile("sound", &profile("arm-mali"))
        .with_profile("broken", "fault platform-ids segv");
    let json = assert_strict_on(&machine, "doctor --program /bin/ls --json", 1);
    assert!(["findings", "drivers", "gpus", "nodes"].iter().all(|key| json[key][0].is_object()));
}

#[test]
fn spoiled_measurements_are_rejected() {
    let machine = Machine::modelled(3, "model bandwidth=100\nselect 2\nmodel wrong-from=0");
    let tests = "--compute-sp --compute-hp --transfer-bandwidth";
    assert_strict_on(&machine, &format!("peak {tests} --compare-siblings --json"), 1);
    assert_strict_on(&machine, "peak --soak 1s --json", 1);
}

#[test]
fn a_spoiled_snapshot_or_field_is_rejected() {
    let machine = Machine::simulated("intel-arc", "");
    let mut saved = machine.run("snapshot").expect(0).json();
    // Its copy of the platform would only make this slower.
    saved["null_platform"] = Value::Null;
    let device = saved["platforms"][0]["devices"][0].as_object_mut().unwrap();
    device.retain(|symbol, answer| answer.get("kind").is_none() || symbol.contains("BOARD"));
    assert_strict(validator("snapshot").unwrap(), &saved);
    assert_strict_on(&machine, "fields local_mem --json", 0);
}

#[test]
fn the_first_released_snapshot_fits_and_so_does_one_with_more_keys() {
    let text = fs::read_to_string(in_project("tests/data/snapshot-v1.json")).unwrap();
    for text in [replace(&text, r#""partial""#, r#""later": 1, "partial""#), text] {
        validator("snapshot").unwrap().validate(&serde_json::from_str(&text).unwrap()).unwrap();
    }
}
