//! A snapshot reduced to what is compared, in little enough memory to hold a fleet.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::catalog::{self, *};
use crate::fields::{Datum, Field, Sort};
use crate::notation::{self, Notation};
use crate::report;
use crate::snapshot::{DeviceId, MASK, PciAddress, Plan, Query, Snapshot, Subject, Value};
use crate::terminal::printable;
use crate::text::joined;

#[derive(Default)]
pub struct Machine {
    pub platforms: Vec<Part>,
    pub devices: Vec<Part>,
    /// Whether identity is ignored, as in a fleet.
    pub is_anonymous: bool,
    /// Whether its report may have left out whole platforms.
    is_partial: bool,
    /// By name, each platform and whether its report may have left out devices.
    open_platforms: HashSet<Option<String>>,
    closed_platforms: HashSet<Option<String>>,
}

/// A platform or a device.
#[derive(Default)]
pub struct Part {
    pub is_device: bool,
    pub id: String,
    /// Its platform's place in the machine.
    pub home: usize,
    pub platform: Option<String>,
    pub name: Option<String>,
    pub kind: Option<String>,
    pub uuid: Option<String>,
    pub pci: Option<String>,
    /// The same parameters for each of its kind, in the same order.
    pub slots: Vec<(&'static Param, Slot)>,
    /// A hash of those.
    pub likeness: u64,
}

#[derive(Hash)]
pub enum Slot {
    /// The version and extensions rule it out.
    NotDue,
    Unknown,
    Volatile,
    /// The driver crashed or hung on it, as the name says.
    Fault(&'static str),
    Known(Rc<Fact>),
}

#[derive(PartialEq, Eq, Hash)]
pub struct Fact {
    /// A list is a sorted set.
    pub datum: Datum,
    /// If the list may have more items, those that it is known to lack.
    pub lacks: Option<Vec<Datum>>,
}

impl Machine {
    /// Whether another machine's part may be missing here only because the report is incomplete.
    pub fn may_omit(&self, part: &Part) -> bool {
        let is_open = |platform| self.open_platforms.contains(platform);
        match &part.platform {
            None if !part.is_device => true,
            None => self.is_partial || !self.open_platforms.is_empty(),
            name if part.is_device && (is_open(name) || is_open(&None)) => true,
            name => self.is_partial && !self.closed_platforms.contains(name),
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.platforms.iter().chain(&self.devices)
    }
}

impl Part {
    pub fn noun(&self) -> &'static str {
        if self.is_device { "device" } else { "platform" }
    }
}

pub struct Examiner {
    fields: Vec<(&'static Param, Field)>,
    is_anonymous: bool,
    /// Machines share most of their values.
    facts: HashSet<Rc<Fact>>,
}

impl Examiner {
    pub fn new(ignored: &[Field], is_anonymous: bool) -> Examiner {
        let is_ignored = |param: &Param| {
            let is_named = |param| ignored.iter().any(|field| field.params().contains(&param));
            is_named(param)
                || plain_twin(param).is_some_and(is_named)
                || (is_anonymous && param.is_identity())
        };
        // The order of the report, which leaves out handles and reference counts.
        let rows = report::layout::PLATFORM.iter().chain(report::layout::DEVICE);
        let rows = rows.filter(|row| !matches!(row.gate, Gate::Never));
        let mut params: Vec<_> = rows.flat_map(|row| row.params).copied().collect();
        params.dedup();
        params.retain(|param| !is_ignored(param));
        let fields = params.into_iter().map(|param| (param, Field::of(param))).collect();
        Examiner { fields, is_anonymous, facts: HashSet::new() }
    }

    /// What to ask of this machine.
    pub fn plan() -> Plan {
        Plan { queries: catalog::all().map(Query::from).collect(), ..Plan::default() }
    }

    pub fn examine(&mut self, snapshot: &Snapshot) -> Machine {
        let (is_anonymous, is_partial) = (self.is_anonymous, snapshot.is_partial);
        let mut machine = Machine { is_anonymous, is_partial, ..Machine::default() };
        let [kind, pci] = ["type", "pci"].map(Field::named);
        for (home, platform) in snapshot.real_platforms().enumerate() {
            let name = platform.subject().text(CL_PLATFORM_NAME).map(collapsed);
            for (id, device) in platform.listed(false) {
                let text = |field: Field| field.read(id, device).map(|datum| datum.bare());
                machine.devices.push(Part {
                    id: id.to_string(),
                    home,
                    platform: name.clone(),
                    name: device.text(CL_DEVICE_NAME).map(collapsed),
                    kind: text(kind),
                    uuid: device
                        .text(CL_DEVICE_UUID_KHR)
                        .filter(|uuid| !is_blank(uuid))
                        .map(str::to_lowercase),
                    pci: text(pci).map(with_domain),
                    ..self.part(id, device, true)
                });
            }
            let part = self.part(DeviceId::online(platform.number, 0), platform.subject(), false);
            let id = platform.number.to_string();
            machine.platforms.push(Part {
                id,
                home,
                platform: name.clone(),
                name: name.clone(),
                ..part
            });
            match platform.omitted {
                Some(0) => machine.closed_platforms.insert(name),
                _ => machine.open_platforms.insert(name),
            };
        }
        machine
    }

    fn part(&mut self, id: DeviceId, subject: Subject, is_device: bool) -> Part {
        let (mut slots, mut hasher) = (Vec::with_capacity(self.fields.len()), DefaultHasher::new());
        for &(param, field) in &self.fields {
            if (param.object == Object::Platform) == is_device {
                continue;
            }
            let slot = match subject.value(param) {
                _ if !is_due(param, subject) => Slot::NotDue,
                None => match subject.answer(param) {
                    Some(Err(failure)) if failure.is_fault() => Slot::Fault(failure.cause.name()),
                    _ => Slot::Unknown,
                },
                Some(_) if param.is_volatile() => Slot::Volatile,
                Some(_) => fact(param, field, id, subject)
                    .map_or(Slot::Unknown, |fact| Slot::Known(shared(&mut self.facts, fact))),
            };
            slot.hash(&mut hasher);
            slots.push((param, slot));
        }
        slots.shrink_to_fit();
        Part { is_device, slots, likeness: hasher.finish(), ..Part::default() }
    }
}

fn shared(facts: &mut HashSet<Rc<Fact>>, fact: Fact) -> Rc<Fact> {
    if let Some(known) = facts.get(&fact) {
        return known.clone();
    }
    let new = Rc::new(fact);
    facts.insert(new.clone());
    new
}

/// The list that has the same names without their versions.
pub fn plain_twin(param: &Param) -> Option<&'static Param> {
    catalog::by_symbol(param.symbol.strip_suffix("_WITH_VERSION")?)
}

fn is_due(param: &Param, subject: Subject) -> bool {
    // Without a valid LUID, these two hold whatever was in the driver's memory.
    let is_luid = param == CL_DEVICE_LUID_KHR || param == CL_DEVICE_NODE_MASK_KHR;
    subject.meets(&param.gate) != Some(false)
        && !(is_luid && subject.number(CL_DEVICE_LUID_VALID_KHR) == Some(0))
}

/// The value, less what differs only between the ways of reporting it.
fn fact(param: &'static Param, field: Field, id: DeviceId, subject: Subject) -> Option<Fact> {
    let clear_bits = subject.clear_bits(param);
    let datum = match (field.read(id, subject)?, param.kind) {
        (sizes, Kind::Extents) => Datum::Text(sizes.bare().replace(' ', "x")),
        (Datum::List(mut items), _) => {
            items.retain(|item| !matches!(item, Datum::Text(name) if name == "CL_NONE"));
            items.sort_unstable();
            items.dedup();
            Datum::List(items)
        }
        _ if clear_bits.is_some() => return None,
        (Datum::Text(text), Kind::Uuid | Kind::Luid | Kind::Text)
            if param.is_private() && is_blank(&text) =>
        {
            return None;
        }
        (Datum::Text(text), _) if matches!(subject.value(param), Some(Value::Pci(_))) => {
            Datum::Text(with_domain(text))
        }
        (Datum::Text(text), _) => Datum::Text(collapsed(&text)),
        (datum, _) => datum,
    };
    let lacks = clear_bits.map(|bits| match field.sort() {
        Sort::Names(names) => {
            notation::bits(names, bits, Notation::Raw).into_iter().map(Datum::Text).collect()
        }
        _ => Vec::new(),
    });
    Some(Fact { datum, lacks })
}

/// Pasting does not keep spaces, and text output has spelled out control characters.
fn collapsed(text: &str) -> String {
    joined(printable(text).replace("\\t", " ").split_whitespace(), " ")
}

/// Whether it was masked, or the driver gives zeros.
fn is_blank(identity: &str) -> bool {
    identity.chars().all(|c| c == MASK || c == '0' || !c.is_alphanumeric())
}

/// Old reports leave domain 0 out.
fn with_domain(text: String) -> String {
    PciAddress::parse(&text).map_or(text, |address| address.with_domain().to_string())
}
