//! Values as words: for people in the indented text, or as the API's symbols in raw output.

use itertools::join;

use crate::catalog::Kind;
use crate::catalog::names::{self, Name, Names};
use crate::snapshot::{NamedVersion, QueueFamily, Value};
use crate::text::printable;

/// Starts a new line in the column where values begin.
const NEXT_LINE: &str = "\n                                                  ";

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Human,
    Raw,
}

impl Notation {
    fn pick<T>(self, human: T, raw: T) -> T {
        if self == Notation::Human { human } else { raw }
    }

    fn name(self, name: &Name) -> String {
        self.pick(name.label, name.symbol).to_owned()
    }

    fn lines<T>(self, items: &[T], line: fn(&T, Notation) -> String) -> String {
        join(items.iter().map(|item| line(item, self)), self.pick(NEXT_LINE, " "))
    }

    /// Joins the names of bits or enum values.
    fn join(self, names: Vec<String>) -> String {
        names.join(self.pick(", ", " | "))
    }
}

/// One line of a report, without its raw prefix.
pub fn line(label: &str, value: &str) -> String {
    ["  ", label, padding(label, 46), "  ", value].concat()
}

/// A line nested under the value that it is appended to.
pub fn nested(label: &str, value: &str) -> String {
    ["\n    ", label, padding(label, 44), "  ", value].concat()
}

/// The spaces that bring a label up to `width`. `format!` would write them one at a time.
fn padding(label: &str, width: usize) -> &'static str {
    const SPACES: &str = "                                                ";
    &SPACES[..width.saturating_sub(label.len())]
}

/// Pads by bytes, as C does.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.len())))
}

/// C's `%#x`, which gives zero no prefix.
pub fn hex(number: u64) -> String {
    if number == 0 { "0".to_owned() } else { format!("{number:#x}") }
}

pub fn dotted_version(version: u64) -> String {
    format!("{}.{}.{}", version >> 22, version >> 12 & 0x3ff, version & 0xfff)
}

pub fn boolean(number: u64, notation: Notation) -> String {
    match number {
        0 => notation.pick("No", "CL_FALSE").to_owned(),
        1 => notation.pick("Yes", "CL_TRUE").to_owned(),
        _ => hex(number),
    }
}

/// The names of the bits that are set, then the rest as one number.
pub fn bits(names: &Names, bits: u64, notation: Notation) -> Vec<String> {
    let bits = bits & !names.ignored;
    let mut words = Vec::new();
    let mut rest = bits;
    for name in names.known {
        if bits & name.value != 0 {
            words.push(notation.name(name));
            rest &= !name.value;
        }
    }
    if rest != 0 {
        words.push(hex(rest));
    }
    words
}

fn enum_value(names: &Names, number: u64, notation: Notation) -> String {
    match (names.find(number), names.unknown) {
        (Some(name), _) => notation.name(name),
        (None, Some(prefix)) => format!("{prefix} ({})", hex(number)),
        (None, None) => hex(number),
    }
}

/// The names in a list of enum values, or `None` if it is another kind of list.
pub fn enum_list(kind: Kind, numbers: &[u64], notation: Notation) -> Option<Vec<String>> {
    let names = match kind {
        Kind::Enums(_, names) => names,
        Kind::Partitions => names::PARTITION_TYPES,
        Kind::SpirvCapabilities => {
            return Some(numbers.iter().map(|&id| spirv_capability(id)).collect());
        }
        _ => return None,
    };
    Some(numbers.iter().map(|&number| enum_value(names, number, notation)).collect())
}

fn spirv_capability(id: u64) -> String {
    match spirv::Capability::from_u32(id as u32) {
        Some(capability) => format!("{capability:?}"),
        None => id.to_string(),
    }
}

/// The value, with nothing in it that a terminal would act on.
pub fn value(kind: Kind, value: &Value, notation: Notation) -> String {
    match value {
        Value::Number(n) => number(kind, *n, notation),
        Value::Numbers(list) => numbers(kind, list, notation),
        Value::Signed(n) => n.to_string(),
        Value::SignedNumbers(list) => join(list, notation.pick(", ", " ")),
        Value::Text(text) => printable(text).into_owned(),
        Value::Texts(texts) => printable(&texts.join(" ")).into_owned(),
        Value::Versions(list) => notation.lines(list, named_version),
        Value::Partial { known, .. } => self::value(kind, known, notation),
        Value::Pci(address) => format!("PCI-E, {address}"),
        Value::QueueFamilies(list) => notation.lines(list, queue_family),
        Value::Devices(list) if matches!(kind, Kind::DeviceHandles) => {
            format!("[ {} ]", join(list, notation.pick(", ", " | ")))
        }
        Value::Devices(list) => join(list, " "),
    }
}

fn number(kind: Kind, number: u64, notation: Notation) -> String {
    match kind {
        Kind::Bool => boolean(number, notation),
        Kind::Version if notation == Notation::Human => {
            format!("{} ({})", hex(number), dotted_version(number))
        }
        Kind::Version | Kind::Hex => hex(number),
        Kind::Enum(names) => enum_value(names, number, notation),
        Kind::Bits(names) | Kind::NarrowBits(names) => notation.join(bits(names, number, notation)),
        _ => number.to_string(),
    }
}

fn numbers(kind: Kind, numbers: &[u64], notation: Notation) -> String {
    if let Some(names) = enum_list(kind, numbers, notation) {
        return notation.join(names);
    }
    match (kind, numbers) {
        (Kind::Extents, _) => join(numbers, notation.pick("x", " ")),
        (Kind::BitsList(names), _) => {
            let fields = numbers.iter().map(|&field| notation.join(bits(names, field, notation)));
            join(fields, notation.pick(NEXT_LINE, ", "))
        }
        (Kind::Interops, _) => {
            let name = |&id: &u64| enum_value(names::INTEROPS, id, notation);
            let groups = numbers.strip_suffix(&[0]).unwrap_or(numbers).split(|&id| id == 0);
            notation.join(groups.map(|group| join(group.iter().map(name), " ")).collect())
        }
        (Kind::DotProductAcceleration, _) => {
            let fields = names::DOT_PRODUCT_ACCELERATION.known.iter().zip(numbers);
            let field = |(name, &flag): (&Name, &u64)| match notation {
                Notation::Human => nested(name.label, &boolean(flag, notation)),
                Notation::Raw => format!("{}:{}", name.symbol, boolean(flag, notation)),
            };
            join(fields.map(field), notation.pick("", " "))
        }
        (Kind::PciAmd, [0, ..]) => String::new(),
        (Kind::PciAmd, [kind, data @ ..]) => format!("<unknown ({kind}): {}>", join(data, " ")),
        _ => join(numbers, notation.pick(", ", " ")),
    }
}

fn named_version(NamedVersion { name, version }: &NamedVersion, notation: Notation) -> String {
    let (name, raw) = (printable(name), hex(*version));
    match notation {
        Notation::Human => format!("{}{raw:>8} ({})", padded(&name, 65), dotted_version(*version)),
        Notation::Raw => format!("{name}:{raw}"),
    }
}

fn queue_family(family: &QueueFamily, notation: Notation) -> String {
    let (name, count) = (printable(&family.name), family.count);
    let properties = notation.join(bits(names::QUEUE_PROPERTIES, family.properties, notation));
    let capabilities = match family.capabilities {
        // Zero means all that an ordinary queue can do, not nothing.
        0 => notation.pick("default", "").to_owned(),
        field => notation.join(bits(names::INTEL_QUEUE_CAPABILITIES, field, notation)),
    };
    match notation {
        Notation::Human => format!(
            "{}({count})\n{:>113}  {properties}\n{:>113}  {capabilities}",
            padded(&name, 65),
            "Queue properties",
            "Capabilities"
        ),
        Notation::Raw => format!("{name}:{count}:{properties}:{capabilities}"),
    }
}
