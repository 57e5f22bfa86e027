//! Words as values: the reverse of `notation`, for people or raw.

use crate::catalog::Kind;
use crate::catalog::names::{self, Names};
use crate::report::notation;
use crate::snapshot::{
    DeviceRef, Failure, MASK, NamedVersion, PciAddress, QueueFamily, UUID_GROUPS, Value,
};

/// The failure that an error cell stands for. C clinfo may add a unit to one, but not to a string's.
pub fn failure(kind: Kind, cell: &str) -> Option<Failure> {
    if matches!(kind, Kind::Text) && !cell.trim_end().ends_with('>') {
        return None;
    }
    Failure::parse(cell)
}

pub fn value(kind: Kind, text: &str) -> Option<Value> {
    use Kind::*;
    let cell = text.trim();
    let list = |separators| items(cell, separators).map(number).collect::<Option<Vec<_>>>();
    Some(match kind {
        Text => Value::Text(text.into()),
        Uuid => Value::Text(hex_groups(cell, &UUID_GROUPS)?),
        Luid => Value::Text(hex_groups(cell, &[4, 12])?),
        Bool => Value::Number(boolean(cell)?),
        Uint | Hex | Ulong | Size | Version | PlatformHandle => Value::Number(number(cell)?),
        Int => Value::Signed(cell.split(' ').next()?.parse().ok()?),
        Ints => {
            Value::SignedNumbers(items(cell, ", ").map(|n| n.parse().ok()).collect::<Option<_>>()?)
        }
        Enum(names) => Value::Number(name(names, cell)?),
        Bits(names) | NarrowBits(names) => Value::Number(bits(names, cell)?),
        Extents if cell.is_empty() => return None,
        Sizes | Extents | Array(..) => Value::Numbers(list(", x")?),
        Enums(_, names) => Value::Numbers(name_list(names, cell)?),
        Partitions => Value::Numbers(name_list(names::PARTITION_TYPES, cell)?),
        BitsList(_) if cell.is_empty() => Value::Numbers(Vec::new()),
        BitsList(names) => {
            let fields = cell.split(if cell.contains("CL_") { ',' } else { '\n' });
            Value::Numbers(fields.map(|field| bits(names, field)).collect::<Option<_>>()?)
        }
        Interops => Value::Numbers(interops(cell)?),
        SpirvCapabilities => {
            Value::Numbers(items(cell, ",| ").map(capability).collect::<Option<_>>()?)
        }
        Strings => Value::Texts(items(cell, " ").map(String::from).collect()),
        NameVersions => named_versions(cell)?,
        PciAmd if cell.is_empty() => Value::Numbers(vec![0; 6]),
        PciAmd if cell.starts_with("<unknown") => {
            Value::Numbers(items(cell, "<(): >").skip(1).map(number).collect::<Option<_>>()?)
        }
        PciKhr | PciAmd => Value::Pci(pci(cell)?),
        QueueFamilies if cell.contains("Queue properties") => queue_families(text_families(cell)?),
        QueueFamilies => queue_families(raw_families(cell)?),
        DotProductAcceleration => {
            let flags = items(cell, " ").map(|field| boolean(field.split_once(':')?.1));
            Value::Numbers(flags.collect::<Option<_>>()?)
        }
        DeviceHandle | DeviceHandles => {
            Value::Devices(items(cell, "[],| ").map(DeviceRef::parse).collect())
        }
    })
}

fn items<'a>(text: &'a str, separators: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(|c| c == '\n' || separators.contains(c))
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

/// The exact number that the text starts with. One in another unit than the report's, such as
/// `4 GiB`, or in groups of digits, gives `None`.
pub fn number(text: &str) -> Option<u64> {
    let mut words = text.split_whitespace();
    let first = words.next()?;
    if !first.ends_with(',') && words.next().is_some_and(is_foreign_unit) {
        return None;
    }
    let word = first.trim_end_matches(',');
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    ["MHz", "Mhz", "ns"]
        .iter()
        .find_map(|unit| word.strip_suffix(unit))
        .unwrap_or(word)
        .parse()
        .ok()
}

/// A longer word after a number is the start of a driver's message.
fn is_foreign_unit(word: &str) -> bool {
    const OWN_UNITS: [&str; 7] = ["bits", "bytes", "C", "images", "MHz", "ns", "pixels"];
    let is_unit = word.len() <= 4 || ["byte", "Byte", "hertz"].iter().any(|end| word.contains(end));
    word.starts_with(char::is_alphanumeric)
        && is_unit
        && !OWN_UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(word))
}

pub fn boolean(text: &str) -> Option<u64> {
    match text.split_whitespace().next()? {
        "Yes" | "CL_TRUE" => Some(1),
        "No" | "CL_FALSE" => Some(0),
        other => number(other),
    }
}

/// A bit or an enum value, by its label, its symbol or its number.
pub fn name(names: &Names, text: &str) -> Option<u64> {
    for name in names.known {
        if text == name.symbol || text.eq_ignore_ascii_case(name.label) {
            return Some(name.value);
        }
    }
    number(text.rsplit('(').next()?.trim_end_matches(')'))
}

fn name_list(names: &Names, text: &str) -> Option<Vec<u64>> {
    if text.eq_ignore_ascii_case("none specified") {
        return Some(Vec::new());
    }
    // Symbols have no spaces in them, and labels do.
    let separators = if text.contains("CL_") { ",| " } else { ",|" };
    items(text, separators).map(|item| name(names, item)).collect()
}

fn bits(names: &Names, text: &str) -> Option<u64> {
    Some(name_list(names, text)?.into_iter().fold(0, |field, bit| field | bit))
}

fn hex_groups(text: &str, lengths: &[usize]) -> Option<String> {
    let word = text.split_whitespace().next()?;
    let digits = word.chars().all(|c| c.is_ascii_hexdigit() || c == '-' || c == MASK);
    let has_groups = word.split('-').map(str::len).eq(lengths.iter().copied());
    if digits && has_groups { Some(word.into()) } else { None }
}

pub fn pci(text: &str) -> Option<PciAddress> {
    let address = PciAddress::parse(text.strip_prefix("PCI-E,")?.split_whitespace().next()?)?;
    // C clinfo extends the sign of an AMD bus.
    let bus = if address.bus >> 8 == 0xff_ffff { address.bus & 0xff } else { address.bus };
    Some(PciAddress { bus, ..address })
}

fn capability(name: &str) -> Option<u64> {
    name.parse::<spirv::Capability>().map(|capability| capability as u64).ok().or(number(name))
}

fn interops(text: &str) -> Option<Vec<u64>> {
    let mut ids = Vec::new();
    for group in items(text, ",|") {
        // Some labels have a space in them.
        for item in group.replace(" (", "(").split_whitespace() {
            ids.push(name(names::INTEROPS, &item.replace('(', " ("))?);
        }
        ids.push(0);
    }
    Some(ids)
}

/// The text's lines of a name and a version, exactly as printed. A long name touches its version.
pub fn intact_versions(cell: &str) -> Option<Value> {
    let mut list = Vec::new();
    for line in cell.lines() {
        let (start, dotted) = line.strip_suffix(')')?.rsplit_once(" (")?;
        let parts: Vec<u32> =
            dotted.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, patch] = <[u32; 3]>::try_from(parts).ok()?.map(u64::from);
        let version = major << 22 | minor << 12 | patch;
        let name = start.strip_suffix(&notation::hex(version))?.trim_end_matches(' ');
        list.push(NamedVersion { name: name.into(), version });
    }
    Some(Value::Versions(list))
}

/// The same for raw output's `name:0x400000`, with one space between two.
pub fn intact_raw_versions(cell: &str) -> Option<Value> {
    let mut list = Vec::new();
    let (mut start, mut end) = (0, 0);
    for word in cell.split_inclusive(' ') {
        if let Some((last, digits)) = word.trim_end_matches(' ').rsplit_once(':')
            && let Some(version) = number(digits)
            && digits == notation::hex(version)
        {
            list.push(NamedVersion { name: cell[start..end + last.len()].into(), version });
            start = end + word.len();
        }
        end += word.len();
    }
    if start == end { Some(Value::Versions(list)) } else { None }
}

/// `name 0x400000 (1.0.0)` or `name:0x400000`, again and again, however the lines were broken.
fn named_versions(text: &str) -> Option<Value> {
    let (mut list, mut name) = (Vec::new(), Vec::<&str>::new());
    for word in text.split_whitespace().filter(|word| *word != "|") {
        let is_dotted = word.starts_with('(') && word.ends_with(')') && word.contains('.');
        let (last, version) = match word.rsplit_once(':') {
            Some((last, version)) if version.starts_with('0') => (Some(last), number(version)),
            _ if is_dotted => (None, name.pop().and_then(number)),
            _ => (Some(word), None),
        };
        name.extend(last);
        if let Some(version) = version.filter(|_| !name.is_empty()) {
            list.push(NamedVersion { name: name.join(" "), version });
            name.clear();
        }
    }
    match (name.is_empty(), list.is_empty()) {
        (true, _) => Some(Value::Versions(list)),
        (false, false) => Some(Value::Versions(list).partial(0)),
        (false, true) => None,
    }
}

/// C clinfo prints a family's properties again in place of its capabilities.
pub fn queue_families(list: Vec<QueueFamily>) -> Value {
    let is_garbled = !list.is_empty() && list.iter().all(|f| f.properties == f.capabilities);
    if is_garbled { Value::QueueFamilies(list).partial(0) } else { Value::QueueFamilies(list) }
}

fn queue_family([name, count, properties, capabilities]: [&str; 4]) -> Option<QueueFamily> {
    Some(QueueFamily {
        name: name.trim().into(),
        count: number(count)?,
        properties: bits(names::QUEUE_PROPERTIES, properties)?,
        capabilities: match capabilities.trim() {
            "default" => 0,
            names => bits(names::INTEL_QUEUE_CAPABILITIES, names)?,
        },
    })
}

fn text_families(text: &str) -> Option<Vec<QueueFamily>> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let mut families = Vec::new();
    for own in lines.chunks(3) {
        let [title, properties, capabilities] = own else { return None };
        let (name, count) = title.strip_suffix(')')?.rsplit_once('(')?;
        let properties = properties.strip_prefix("Queue properties")?;
        let capabilities = capabilities.strip_prefix("Capabilities")?;
        families.push(queue_family([name, count, properties, capabilities])?);
    }
    Some(families)
}

/// `name:count:properties:capabilities`, joined by spaces, which the fields have too.
fn raw_families(text: &str) -> Option<Vec<QueueFamily>> {
    let mut fields = text.split(':').peekable();
    let (mut name, mut list) = (fields.next()?, Vec::new());
    while let Some(count) = fields.next() {
        let (properties, rest) = (fields.next()?, fields.next()?);
        let (capabilities, next) =
            if fields.peek().is_some() { split_after_symbols(rest) } else { (rest, "") };
        list.push(queue_family([name, count, properties, capabilities])?);
        name = next;
    }
    name.is_empty().then_some(list)
}

fn split_after_symbols(text: &str) -> (&str, &str) {
    let is_symbol = |word: &&str| ["CL_", "0x", "|"].iter().any(|start| word.starts_with(start));
    text.split_at(text.split_inclusive(' ').take_while(is_symbol).map(str::len).sum())
}
