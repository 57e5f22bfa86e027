//! C clinfo's JSON, made valid. It is assembled by hand because its uneven spacing is kept.

use std::fmt::Write as _;

use indexmap::IndexMap;
use itertools::join;

use super::layout::{LOADER, Row};
use super::notation::{self, Notation, dotted_version};
use super::view::View;
use crate::catalog::names::{self, Names};
use crate::catalog::{
    CL_DEVICE_NAME, CL_DEVICE_PARTITION_TYPES_EXT, CL_PLATFORM_NAME, Kind, Object, Param,
};
use crate::snapshot::{Answer, DeviceList, Platform, QueueFamily, Snapshot, Subject, Value};
use crate::text::is_unsafe;

pub fn report(view: &View, snapshot: &Snapshot) -> String {
    let platforms = &snapshot.platforms;
    let mut members = vec![
        member("platforms", array(platforms.iter().map(|own| platform(view, own.subject())))),
        member("devices", array(platforms.iter().map(|own| devices(view, own)))),
    ];
    if let Some(loader) = &snapshot.loader
        && !loader.answers.is_empty()
    {
        let mut about = properties(view, LOADER.iter(), Subject::new(&loader.answers));
        if let Some(version) = loader.detected_version {
            about.push(member("_detected_version", string(version)));
        }
        members.push(member("icd_loader", object(about)));
    }
    if !snapshot.faults.is_empty() {
        members.push(member("faults", spaced(&serde_json::json!(snapshot.faults))));
    }
    object(members)
}

fn platform(view: &View, platform: Subject) -> String {
    if view.list {
        name(platform, CL_PLATFORM_NAME)
    } else {
        object(properties(view, view.platform_rows(), platform))
    }
}

fn devices(view: &View, platform: &Platform) -> String {
    let mut members = Vec::new();
    for (list, key, error_key) in
        [(DeviceList::Online, "online", "error"), (DeviceList::Offline, "offline", "offline_error")]
    {
        let Some(listing) = platform.devices(list) else { continue };
        let mut items = Vec::new();
        for (_, device) in view.devices(platform, list) {
            if !view.list {
                items.push(object(properties(view, view.device_rows(list), device)));
            } else if view.matches(CL_DEVICE_NAME.symbol) {
                items.push(name(device, CL_DEVICE_NAME));
            }
        }
        let mut devices = array(items);
        // C clinfo breaks its one line here.
        if list == DeviceList::Online && platform.offline.is_some() && view.is_whole() {
            devices.push('\n');
        }
        members.push(member(key, devices));
        if let Err(failure) = listing {
            members.push(member(error_key, string(failure)));
        }
    }
    object(members)
}

fn name(subject: Subject, param: &Param) -> String {
    subject.answer(param).map_or("null".into(), |name| cell(param, name))
}

fn properties(
    view: &View,
    rows: impl Iterator<Item = &'static Row>,
    subject: Subject,
) -> Vec<String> {
    view.cells(rows, subject)
        .map(|(entry, answer)| member(entry.key, cell(entry.param, answer)))
        .collect()
}

/// Any JSON, with the report's spacing.
fn spaced(value: &serde_json::Value) -> String {
    use serde_json::Value::{Array, Object, String};
    match value {
        Object(members) => object(members.iter().map(|(key, value)| member(key, spaced(value)))),
        Array(items) => array(items.iter().map(spaced)),
        String(text) => string(text),
        scalar => scalar.to_string(),
    }
}

fn cell(param: &Param, answer: &Answer) -> String {
    let value = match answer {
        Ok(value) => value.known(),
        Err(failure) => return string(failure),
    };
    match (param.kind, value) {
        (Kind::Bool, Value::Number(number)) => boolean(*number),
        (Kind::Version, Value::Number(number)) => {
            // Scripts may depend on the padded key of a device's versions.
            let padded = (param.object == Object::Device).then(|| member(" raw ", number));
            object(padded.into_iter().chain(version(*number)))
        }
        (Kind::Bits(names) | Kind::NarrowBits(names), Value::Number(field)) => {
            bits(names, names.key, *field)
        }
        (Kind::Enum(_) | Kind::Interops | Kind::PciAmd | Kind::PciKhr | Kind::DeviceHandle, _) => {
            string(notation::value(param.kind, value, Notation::Raw))
        }
        (_, Value::Number(number)) => number.to_string(),
        (_, Value::Signed(number)) => number.to_string(),
        (_, Value::Numbers(list)) => numbers(param, list),
        (_, Value::SignedNumbers(list)) => number_array(list),
        (_, Value::Text(text)) => string(text),
        (_, Value::Texts(texts)) => string_array(texts),
        (_, Value::Devices(members)) => string_array(members),
        (_, Value::Partial { known, .. }) => cell(param, &Ok((**known).clone())),
        (_, Value::Pci(address)) => string(address),
        (_, Value::Versions(list)) => {
            by_name(list.iter().map(|item| (&item.name, version(item.version).join(", "))), " }")
        }
        (_, Value::QueueFamilies(list)) => {
            by_name(list.iter().map(|family| (&family.name, queue_family(family))), "}")
        }
    }
}

fn numbers(param: &Param, list: &[u64]) -> String {
    match (param.kind, notation::enum_list(param.kind, list, Notation::Raw)) {
        (_, Some(names)) if param == CL_DEVICE_PARTITION_TYPES_EXT => {
            string_array(&names).replacen("[ ", "[", 1)
        }
        (_, Some(names)) => string_array(&names),
        (Kind::BitsList(names), _) => {
            array(list.iter().map(|&field| bits(names, names.key, field)))
        }
        (Kind::DotProductAcceleration, _) => {
            let fields = names::DOT_PRODUCT_ACCELERATION.known.iter().zip(list);
            object(fields.map(|(field, &flag)| member(field.symbol, boolean(flag))))
        }
        _ => number_array(list),
    }
}

fn boolean(number: u64) -> String {
    if number > 1 { number.to_string() } else { (number == 1).to_string() }
}

fn version(number: u64) -> [String; 2] {
    [member("raw", number), member("version", string(dotted_version(number)))]
}

fn bits(names: &Names, key: &str, field: u64) -> String {
    object([
        member("raw", field),
        member(key, string_array(&notation::bits(names, field, Notation::Raw))),
    ])
}

fn queue_family(family: &QueueFamily) -> String {
    let capabilities = bits(names::INTEL_QUEUE_CAPABILITIES, "capabilities", family.capabilities);
    let properties = bits(names::QUEUE_PROPERTIES, "properties", family.properties);
    [
        member("count", family.count),
        member("proprerties", properties),
        member("capabilities", capabilities),
    ]
    .join(", ")
}

/// An object of objects, given each one's name and members. Where a name repeats, parsers saw the
/// last entry in the first one's place. That entry stays, and holds them all as `versions`.
fn by_name<'a>(entries: impl Iterator<Item = (&'a String, String)>, close: &str) -> String {
    let mut groups = IndexMap::<&String, Vec<String>>::new();
    for (name, members) in entries {
        groups.entry(name).or_default().push(members);
    }
    let mut items = Vec::new();
    for (name, all) in groups {
        let mut members = all[all.len() - 1].clone();
        if all.len() > 1 {
            members += ", ";
            members += &member("versions", array(all.iter().map(|members| object([members]))));
        }
        items.push(member(name, format!("{{ {members}{close}")));
    }
    format!("{{{} }}", items.join(", "))
}

fn member(key: &str, value: impl ToString) -> String {
    format!("{} : {}", string(key), value.to_string())
}

fn object(members: impl IntoIterator<Item: AsRef<str>>) -> String {
    enclose('{', members, '}')
}

fn array(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    enclose('[', items, ']')
}

fn enclose(open: char, items: impl IntoIterator<Item: AsRef<str>>, close: char) -> String {
    let mut text = String::from(open);
    for (index, item) in items.into_iter().enumerate() {
        text.extend([if index == 0 { " " } else { ", " }, item.as_ref()]);
    }
    text.extend([' ', close]);
    text
}

fn string_array(items: &[impl ToString]) -> String {
    format!("[ {} ]", join(items.iter().map(|item| string(item.to_string())), ", "))
}

fn number_array(numbers: &[impl std::fmt::Display + Copy]) -> String {
    format!(" [{} ]", join(numbers.iter().copied(), ", "))
}

/// Escapes more than JSON requires, so that the output is safe on a terminal too.
fn string(text: impl ToString) -> String {
    let mut quoted = String::from('"');
    for c in text.to_string().chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if is_unsafe(c) => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_string_reads_back_whole(chars: Vec<char>) {
            let text = String::from_iter(chars);
            prop_assert_eq!(serde_json::from_str::<String>(&string(&text))?, text);
        }
    }
}
