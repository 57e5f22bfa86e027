//! From a snapshot to a [`Machine`], without what depends only on how it was reported.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::machine::{Component, Identity, KnownValue, Machine, Property};
use crate::catalog::codes::*;
use crate::catalog::*;
use crate::fields::{Datum, Field, FieldType};
use crate::report::notation::{self, Notation};
use crate::snapshot::{
    DeviceId, DeviceList, Failure, PciAddress, Platform, Snapshot, Subject, Value, is_blank,
    is_masked,
};
use crate::text::as_pasted;

pub struct Normalizer {
    fields: Vec<(&'static Param, Field)>,
    identity: Identity,
    /// Each distinct value is stored once, because a fleet's machines share most of them.
    values: HashSet<Rc<KnownValue>>,
}

impl Normalizer {
    /// Differences are shown in the order of `params`.
    pub fn new(params: Vec<&'static Param>, ignored: &[Field], identity: Identity) -> Normalizer {
        let is_named = |param| ignored.iter().any(|field| field.params().contains(&param));
        let mut fields = Vec::new();
        for param in params {
            let is_ignored = is_named(param)
                || unversioned(param).is_some_and(is_named)
                || (identity == Identity::Ignored && param.is_identity());
            if !is_ignored {
                fields.push((param, Field::of(param)));
            }
        }
        Normalizer { fields, identity, values: HashSet::new() }
    }

    pub fn normalize(&mut self, snapshot: &Snapshot) -> Machine {
        let mut machine = Machine {
            identity: self.identity,
            is_partial: snapshot.is_partial,
            faults: snapshot.distinct_faults().cloned().collect(),
            ..Machine::default()
        };
        for platform in snapshot.real_platforms() {
            self.add_platform(&mut machine, platform);
        }
        machine
    }

    fn add_platform(&mut self, machine: &mut Machine, platform: &Platform) {
        let platform_index = machine.platforms.len();
        let name = whole_name(platform.subject(), CL_PLATFORM_NAME);
        for (id, device) in platform.listed(DeviceList::Online) {
            let properties = self.properties(id, device, |object| object != Object::Platform);
            machine.devices.push(Component {
                is_device: true,
                id: id.to_string(),
                platform_index,
                platform: name.clone(),
                name: whole_name(device, CL_DEVICE_NAME),
                kind: Field::named("type").read(id, device).map(|datum| datum.bare()),
                uuid: device.uuid(),
                pci: device.stated_address().map(|address| address.with_domain().to_string()),
                driver: whole_name(device, CL_DRIVER_VERSION),
                hash: hash(&properties),
                properties,
            });
        }
        machine.omitted = machine.omitted.saturating_add(platform.omitted.unwrap_or(0));
        // A field is read for a device, but those of a platform do not depend on which.
        let any_device = DeviceId::online(platform.number, 0);
        let properties =
            self.properties(any_device, platform.subject(), |object| object == Object::Platform);
        machine.platforms.push(Component {
            id: platform.number.to_string(),
            platform_index,
            platform: name.clone(),
            name: name.clone(),
            hash: hash(&properties),
            properties,
            ..Component::default()
        });
        let is_unasked = platform.online.as_ref().is_err_and(Failure::is_skipped);
        if platform.omitted == Some(0) && !is_unasked {
            machine.closed_platforms.insert(name);
        } else {
            machine.open_platforms.insert(name);
        }
    }

    /// Those of the parameters whose object is wanted.
    fn properties(
        &mut self,
        id: DeviceId,
        subject: Subject,
        is_wanted: fn(Object) -> bool,
    ) -> Vec<(&'static Param, Property)> {
        let mut properties = Vec::with_capacity(self.fields.len());
        for &(param, field) in self.fields.iter().filter(|(param, _)| is_wanted(param.object)) {
            let property = if !applies(param, subject) {
                Property::NotApplicable
            } else if subject.value(param).is_none() {
                failed(param, subject).map_or(Property::Unknown, Property::Failed)
            } else if param.is_volatile() {
                Property::Volatile
            } else if let Some(value) = known_value(param, field, id, subject) {
                Property::Known(intern(&mut self.values, value))
            } else {
                Property::Unknown
            };
            properties.push((param, property));
        }
        properties.shrink_to_fit();
        properties
    }
}

fn hash(properties: &[(&Param, Property)]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (_, property) in properties {
        property.hash(&mut hasher);
    }
    hasher.finish()
}

fn whole_name(subject: Subject, param: &Param) -> Option<String> {
    let name = subject.text(param)?;
    if subject.is_partial(param) || is_masked(name) { None } else { Some(as_pasted(name)) }
}

fn intern(values: &mut HashSet<Rc<KnownValue>>, known_value: KnownValue) -> Rc<KnownValue> {
    if let Some(known) = values.get(&known_value) {
        return known.clone();
    }
    let new = Rc::new(known_value);
    values.insert(new.clone());
    new
}

fn applies(param: &Param, subject: Subject) -> bool {
    // Without a valid LUID, these two hold whatever was in the driver's memory.
    let is_luid = param == CL_DEVICE_LUID_KHR || param == CL_DEVICE_NODE_MASK_KHR;
    subject.meets(&param.gate) != Some(false)
        && !(is_luid && subject.number(CL_DEVICE_LUID_VALID_KHR) == Some(0))
}

/// The failure's name, if it is an answer. A call that was skipped gave none, and a healthy driver
/// refuses a query that is not due.
fn failed(param: &Param, subject: Subject) -> Option<&'static str> {
    let failure = subject.answer(param)?.as_ref().err().filter(|failure| !failure.is_skipped())?;
    if !failure.is_fault() && subject.meets(&param.gate) != Some(true) {
        return None;
    }
    // After a failed build, C clinfo goes on and names the error of the next call.
    Some(match failure.code() {
        Some(CL_INVALID_PROGRAM_EXECUTABLE | CL_INVALID_KERNEL_NAME) => {
            error_name(CL_BUILD_PROGRAM_FAILURE)
        }
        _ => failure.cause.name(),
    })
}

/// The value in one form, whether it came from a driver, JSON or pasted text.
fn known_value(
    param: &'static Param,
    field: Field,
    id: DeviceId,
    subject: Subject,
) -> Option<KnownValue> {
    let mut clear_bits = subject.clear_bits(param);
    let datum = match (field.read(id, subject)?, param.kind) {
        (sizes, Kind::Extents) => Datum::Text(sizes.bare().replace(' ', "x")),
        (Datum::List(mut items), _) => {
            items.retain(|item| !matches!(item, Datum::Text(name) if name == "CL_NONE"));
            let count = items.len();
            items.retain(|item| !matches!(item, Datum::Text(name) if is_masked(name)));
            if items.len() < count {
                clear_bits.get_or_insert(0);
            }
            items.sort_unstable();
            items.dedup();
            Datum::List(items)
        }
        _ if clear_bits.is_some() => return None,
        (Datum::Text(text), _) if is_masked(&text) => return None,
        (Datum::Text(text), _) if param.is_private() && is_blank(&text) => return None,
        (Datum::Text(text), _) if matches!(subject.value(param), Some(Value::Pci(_))) => {
            Datum::Text(with_domain(text))
        }
        (Datum::Text(text), _) => Datum::Text(as_pasted(&text)),
        (datum, _) => datum,
    };
    let lacks = clear_bits.map(|bits| match field.field_type() {
        FieldType::Names(names) => {
            notation::bits(names, bits, Notation::Raw).into_iter().map(Datum::Text).collect()
        }
        _ => Vec::new(),
    });
    Some(KnownValue { datum, lacks })
}

/// Old reports leave domain 0 out.
fn with_domain(text: String) -> String {
    PciAddress::parse(&text).map_or(text, |address| address.with_domain().to_string())
}
