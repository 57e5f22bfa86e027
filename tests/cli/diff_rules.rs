//! Each rule of `diff`, on the smallest snapshots that show it.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Machine, Run};

/// A device from `KEY=JSON` words. `CL_DEVICE_` is left out of the keys, and a bare word is a string.
fn device(properties: &str) -> Value {
    let member = |word: &str| {
        let (key, value) = word.split_once('=').unwrap();
        (format!("CL_DEVICE_{key}"), serde_json::from_str(value).unwrap_or(json!(value)))
    };
    properties.split(" & ").map(member).collect::<Value>()
}

/// An empty name is an unknown one.
fn platform(name: &str, devices: &[&str]) -> Value {
    json!({
        "properties": if name.is_empty() { json!({}) } else { json!({ "CL_PLATFORM_NAME": name }) },
        "devices": devices.iter().map(|properties| device(properties)).collect::<Value>(),
        "omitted_devices": 0,
    })
}

fn machine(platforms: &[Value]) -> Value {
    json!({
        "format": "clinfo-snapshot", "version": 1, "partial": false, "null_behavior": [],
        "faults": [], "platform_count": platforms.len(), "platforms": platforms,
    })
}

fn one(devices: &[&str]) -> Value {
    machine(&[platform("P", devices)])
}

fn diff(snapshots: &[&Value], arguments: &str) -> Run {
    let machine = Machine::empty();
    let names = (1..=snapshots.len()).map(|number| format!("n{number}")).collect::<Vec<_>>();
    names.iter().zip(snapshots).for_each(|(name, saved)| machine.write(name, saved.to_string()));
    machine.run(&format!("diff {} {arguments}", names.join(" ")))
}

/// Compares two devices of one name.
fn change(old: &str, new: &str) -> Run {
    let [old, new] = [old, new].map(|properties| one(&[&format!("NAME=d & {properties}")]));
    diff(&[&old, &new], "")
}

#[test]
fn a_platform_goes_with_its_devices() {
    let [a, b] = ["NAME=a & UUID_KHR=aa", "NAME=b & UUID_KHR=bb"];
    let old = machine(&[platform("A", &[a]), platform("B", &[b]), platform("Empty", &[])]);
    let new = machine(&[platform("B2", &[b]), platform("A2", &[a])]);
    expect![[r#"
        Lost:
          platform 2 Empty
        Changed:
          in platform 0 A
            CL_PLATFORM_NAME: A -> A2
          in platform 1 B
            CL_PLATFORM_NAME: B -> B2
        3 differences
    "#]]
    .assert_eq(&diff(&[&old, &new], "").expect(1).stdout);
}

#[test]
fn renamed_devices_pair_by_platform_and_type() {
    let old = one(&["NAME=gpu1 & TYPE=4", "NAME=cpu1 & TYPE=2"]);
    let new = one(&["NAME=cpu2 & TYPE=2", "NAME=gpu2 & TYPE=4"]);
    diff(&[&old, &new], "").prints("gpu1 -> gpu2").prints("cpu1 -> cpu2");
    diff(&[&one(&["NAME=listed"]), &one(&["NAME=typed & TYPE=4"])], "").prints("listed -> typed");
}

#[test]
fn only_an_incomplete_report_may_lack_a_device() {
    let complete = one(&["NAME=a"]);
    let mut partial = complete.clone();
    partial["partial"] = json!(true);
    let with = |other| machine(&[platform("P", &["NAME=a"]), other]);
    diff(&[&with(platform("", &[])), &complete], "").expect(0);
    let more = with(platform("", &["NAME=b"]));
    diff(&[&more, &complete], "").expect(1).prints("Lost:\n  device 1:0 b\n1 difference");
    diff(&[&more, &partial], "").expect(2).says("leaves out 1 device");
}

#[test]
fn having_nothing_to_compare_is_trouble_unless_there_is_nothing() {
    let (old, new) = (one(&["NAME=a & ADDRESS_BITS=64"]), one(&["NAME=a"]));
    diff(&[&old, &new], "--ignore name,platform").expect(2);
    diff(&[&machine(&[]), &machine(&[])], "").expect(0);
}

#[test]
fn the_way_a_value_is_reported_is_no_difference() {
    let pci = |domain| {
        format!(r#"PCI_BUS_INFO_KHR={{"domain":{domain},"bus":1,"device":0,"function":0}}"#)
    };
    for (old, new) in [
        ("VENDOR= a  b", "VENDOR=a b"),
        (&pci("null"), &pci("0")),
        ("UUID_KHR=0000-00", "UUID_KHR=12ab-cd"),
        ("EXTENSIONS=cl_a & WARP_SIZE_NV=1", "EXTENSIONS=cl_a & WARP_SIZE_NV=2"),
        (
            "LUID_VALID_KHR=0 & LUID_KHR=aa & NODE_MASK_KHR=1",
            "LUID_VALID_KHR=0 & LUID_KHR=bb & NODE_MASK_KHR=2",
        ),
        (r#"EXTENSIONS={"known":"cl_a cl_lo","clear_bits":0}"#, "EXTENSIONS=cl_a cl_long"),
    ] {
        change(old, new).expect(0);
    }
}

#[test]
fn each_kind_of_value_shows_its_difference() {
    for (old, new, section, line) in [
        ("MAX_WORK_ITEM_SIZES=[1,2]", "MAX_WORK_ITEM_SIZES=[2,1]", "Changed", "1x2 -> 2x1"),
        ("LOCAL_MEM_SIZE=512", "LOCAL_MEM_SIZE=1024", "Changed", "512 -> 1024"),
        ("VENDOR=", "VENDOR=v", "Changed", "(empty) -> v"),
        ("AVAILABLE=0", "AVAILABLE=1", "Gained", "no -> yes"),
        ("LUID_VALID_KHR=1 & LUID_KHR=aa", "LUID_VALID_KHR=1 & LUID_KHR=bb", "Changed", "aa -> bb"),
        (
            "SINGLE_FP_CONFIG=3",
            r#"SINGLE_FP_CONFIG={"known":2,"clear_bits":1}"#,
            "Lost",
            "CL_FP_DENORM",
        ),
        ("EXTENSIONS=cl_lo", "EXTENSIONS=cl_long", "Lost", "cl_lo"),
        (r#"EXTENSIONS={"known":"cl_a cl_b","clear_bits":0}"#, "EXTENSIONS=cl_a", "Lost", "cl_b"),
    ] {
        let run = change(old, new).expect(1).prints(&format!(": {line}\n"));
        assert!(run.stdout.starts_with(section), "{run:?}");
    }
}

#[test]
fn a_new_version_is_a_change_and_a_lost_extension_is_told_once() {
    let versions = |items: &[(&str, u32)]| {
        items
            .iter()
            .map(|(name, major)| json!({ "name": name, "version": major << 22 }))
            .collect::<Value>()
    };
    let with = |plain, extensions, languages| {
        let [extensions, languages] = [extensions, languages].map(versions);
        format!(
            "EXTENSIONS={plain} & EXTENSIONS_WITH_VERSION={extensions} & OPENCL_C_ALL_VERSIONS={languages}"
        )
    };
    let old = with("cl_a cl_b", &[("cl_a", 1), ("cl_b", 1)][..], &[("C", 1)][..]);
    let new = with("cl_a", &[("cl_a", 2)], &[("C", 2), ("C", 3)]);
    expect![[r#"
        Lost:
          in device 0:0 d
            CL_DEVICE_EXTENSIONS: cl_b
            CL_DEVICE_OPENCL_C_ALL_VERSIONS: C:1.0.0
        Changed:
          in device 0:0 d
            CL_DEVICE_EXTENSIONS_WITH_VERSION: cl_a:1.0.0 -> cl_a:2.0.0
        Gained:
          in device 0:0 d
            CL_DEVICE_OPENCL_C_ALL_VERSIONS: C:2.0.0, C:3.0.0
        4 differences
    "#]]
    .assert_eq(&change(&old, &new).expect(1).stdout);
}

#[test]
fn an_incomplete_report_joins_a_group_but_does_not_unite_two() {
    let [bare, narrow, wide] = ["", " & ADDRESS_BITS=32", " & ADDRESS_BITS=64"]
        .map(|more| one(&[&format!("NAME=a{more}")]));
    diff(&[&bare, &narrow, &wide], "").expect(1).prints("in 2 groups");
    diff(&[&bare, &bare, &wide], "").expect(0);
    let fuller = one(&["NAME=a & VENDOR=v & VENDOR_ID=1"]);
    let fullest = one(&["NAME=a & VENDOR=v & VENDOR_ID=1 & ADDRESS_BITS=64"]);
    for other in [&wide, &fullest] {
        diff(&[&narrow, &fuller, other], "").expect(1).prints("in 2 groups");
    }
    let fleet = [[&wide; 10].as_slice(), &[&narrow; 9]].concat();
    diff(&fleet, "").prints(": n[1-10]\n").prints(": n[11-19]\n");
}

#[test]
fn in_a_fleet_equal_cards_pair_whatever_their_slots() {
    let card = |bus, bits| {
        let pci = json!({ "domain": 0, "bus": bus, "device": 0, "function": 0 });
        format!("NAME=a & ADDRESS_BITS={bits} & PCI_BUS_INFO_KHR={pci}")
    };
    let usual = one(&[&card(1, 32), &card(2, 64)]);
    let odd = one(&[&card(1, 64), &card(2, 32), "NAME=extra"]);
    diff(&[&usual, &usual, &odd], "").prints("Against group 1: 1 difference");
}

#[test]
fn devices_that_were_never_listed_are_not_lost() {
    let whole = machine(&[platform("P", &["NAME=a"]), platform("Q", &["NAME=b"])]);
    let mut cut = whole.clone();
    let skipped =
        json!({ "kind": "skipped", "detail": "the deadline passed", "call": "get devices" });
    cut["platforms"][1]["devices"] = json!([]);
    cut["platforms"][1]["devices_failure"] = skipped;
    diff(&[&whole, &cut], "").expect(2).says("leaves out 1 device");
}

#[test]
fn an_address_of_zeros_pairs_no_devices() {
    let zeros = r#"PCI_BUS_INFO_KHR={"domain":0,"bus":0,"device":0,"function":0}"#;
    let [a, b] = ["a", "b"].map(|name| format!("NAME={name} & {zeros}"));
    diff(&[&one(&[&a, &b]), &one(&[&b, &a])], "").expect(0);
}
