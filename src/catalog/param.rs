//! The description of a parameter: its object, type, unit and gate.

use super::names::Names;

/// One info query.
#[derive(Debug)]
pub struct Param {
    /// Unique across all objects.
    pub id: u32,
    /// The name that raw and JSON output use.
    pub symbol: &'static str,
    pub object: Object,
    pub kind: Kind,
    pub unit: Unit,
    /// When a driver is supposed to answer.
    pub gate: Gate,
    pub description: &'static str,
}

impl PartialEq for Param {
    fn eq(&self, other: &Param) -> bool {
        self.id == other.id
    }
}

/// A condition on other answers, such as "the device lists this extension".
#[derive(Clone, Copy, Debug)]
pub enum Gate {
    Always,
    Never,
    /// The version string names at least this major and minor version.
    Since(&'static Param, u32, u32),
    /// The space-separated list has this whole word.
    Lists(&'static Param, &'static str),
    /// The string has this text anywhere.
    Contains(&'static Param, &'static str),
    /// The number has one of these bits.
    AnyBit(&'static Param, u64),
    Not(&'static Gate),
    All(&'static [Gate]),
    Any(&'static [Gate]),
}

impl Gate {
    /// The parameters whose answers decide this gate.
    pub fn inputs(&self) -> Vec<&'static Param> {
        match *self {
            Gate::Always | Gate::Never => Vec::new(),
            Gate::Since(param, ..)
            | Gate::Lists(param, _)
            | Gate::Contains(param, _)
            | Gate::AnyBit(param, _) => vec![param],
            Gate::Not(gate) => gate.inputs(),
            Gate::All(gates) | Gate::Any(gates) => gates.iter().flat_map(Gate::inputs).collect(),
        }
    }

    /// The extensions that it asks a device for.
    pub fn extensions(&self) -> Vec<&'static str> {
        match *self {
            Gate::Lists(param, name) if param.symbol == "CL_DEVICE_EXTENSIONS" => vec![name],
            Gate::All(gates) | Gate::Any(gates) => {
                gates.iter().flat_map(Gate::extensions).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub const fn nonzero(param: &'static Param) -> Gate {
    Gate::AnyBit(param, u64::MAX)
}

/// What a query is put to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Object {
    Loader,
    Platform,
    Device,
    /// A kernel built for the device, which takes a context and the compiler.
    Kernel,
    /// A context on the device, which knows its image formats.
    Context,
}

/// The C type of a reply, and what its numbers mean.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Text,
    Bool,
    Int,
    Uint,
    /// A `cl_uint` that reads best in hexadecimal.
    Hex,
    Ulong,
    Size,
    /// A `cl_version`: 10 bits of major, 10 of minor, 12 of patch.
    Version,
    Enum(&'static Names),
    Bits(&'static Names),
    /// A 64-bit field that some real driver sends as 32 bits.
    NarrowBits(&'static Names),
    Ints,
    Sizes,
    /// One `size_t` for each dimension, so never empty.
    Extents,
    /// A fixed number of unsigned integers.
    Array(Width, usize),
    Enums(Width, &'static Names),
    BitsList(&'static Names),
    /// `cl_device_partition_property[]`.
    Partitions,
    /// Groups of context properties, each ended by 0.
    Interops,
    SpirvCapabilities,
    /// Pointers to strings in the driver's memory.
    Strings,
    NameVersions,
    Uuid,
    Luid,
    PciKhr,
    PciAmd,
    QueueFamilies,
    /// Six `cl_bool`, named by `names::DOT_PRODUCT_ACCELERATION`.
    DotProductAcceleration,
    PlatformHandle,
    DeviceHandle,
    DeviceHandles,
}

impl Kind {
    pub fn length(self) -> Length {
        use {Kind::*, Length::*};
        let word = Width::Word.bytes();
        match self {
            Bool | Int | Uint | Hex | Version | Enum(_) => Exactly(4),
            Ulong | Bits(_) | NarrowBits(_) | Luid => Exactly(8),
            Size | PlatformHandle | DeviceHandle => Exactly(word),
            Uuid | PciKhr => Exactly(16),
            PciAmd | DotProductAcceleration => Exactly(24),
            Array(width, count) => Exactly(width.bytes() * count),
            Text => MultipleOf(1),
            Ints | Interops | SpirvCapabilities => MultipleOf(4),
            BitsList(_) => MultipleOf(8),
            Enums(width, _) => MultipleOf(width.bytes()),
            Sizes | Extents | Partitions | Strings | DeviceHandles => MultipleOf(word),
            NameVersions => MultipleOf(68),
            QueueFamilies => MultipleOf(88),
        }
    }
}

/// How many bytes a reply may have.
#[derive(Clone, Copy)]
pub enum Length {
    Exactly(usize),
    MultipleOf(usize),
}

impl Length {
    /// Returns the size of one item, or what is wrong with a reply of this many bytes.
    pub fn check(self, bytes: usize) -> Result<usize, String> {
        match self {
            Length::Exactly(item) if bytes == item => Ok(item),
            Length::Exactly(item) => Err(format!("{bytes} bytes, expected {item}")),
            Length::MultipleOf(item) if bytes.is_multiple_of(item) => Ok(item),
            Length::MultipleOf(item) => {
                Err(format!("{bytes} bytes, expected a multiple of {item}"))
            }
        }
    }
}

/// What a number counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    None,
    Bits,
    Bytes,
    Celsius,
    Images,
    Megahertz,
    Nanoseconds,
    Pixels,
}

impl Unit {
    pub fn name(self) -> Option<&'static str> {
        (self != Unit::None).then(|| self.suffix().trim())
    }

    /// What is printed after the number.
    pub fn suffix(self) -> &'static str {
        match self {
            Unit::None => "",
            Unit::Bits => " bits",
            Unit::Bytes => " bytes",
            Unit::Celsius => " C",
            Unit::Images => " images",
            Unit::Megahertz => "MHz",
            Unit::Nanoseconds => "ns",
            Unit::Pixels => " pixels",
        }
    }
}

/// The width of an unsigned integer in a reply.
#[derive(Clone, Copy, Debug)]
pub enum Width {
    U32,
    U64,
    Word,
}

impl Width {
    pub const fn bytes(self) -> usize {
        match self {
            Width::U32 => 4,
            Width::U64 => 8,
            Width::Word => size_of::<usize>(),
        }
    }
}
