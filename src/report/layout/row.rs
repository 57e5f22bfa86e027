//! One row of the report.

use crate::catalog::{Gate, Param};

/// One labelled line of the text. Raw and JSON output give each of its parameters an entry.
#[derive(Clone, Copy)]
pub struct Row {
    /// Leading spaces nest it under the row above.
    pub label: &'static str,
    pub params: &'static [&'static Param],
    pub style: Style,
    /// When the row applies. That is its first parameter's gate, unless set.
    pub gate: Gate,
    /// When a driver's refusal is shown. What C clinfo does not ask appears only if answered.
    pub shows_refusal: Gate,
    /// The raw name of its first parameter.
    pub key: &'static str,
}

/// How the text shows a row's values.
#[derive(Clone, Copy)]
pub enum Style {
    /// The value, and its unit if it has one.
    Plain,
    /// Bytes, then the same in binary units.
    Memory,
    /// The same for a list of KiB.
    Kibibytes,
    /// Bits, then the same in bytes.
    Alignment,
    /// Nanoseconds since 1970, then the local time.
    Timestamp,
    /// The numbers of the bits that are set, such as `0-3, 8`.
    Ranges,
    /// A line for each number of an array.
    Fields(&'static [&'static str]),
    /// Yes or No for this many bits, then a line for each other bit that is set.
    Checklist(usize),
    /// A checklist, to which one Intel extension adds a line.
    HostQueue,
    /// A checklist headed by the version or extension that provides it.
    Provided(usize, &'static [Gate]),
    /// A checklist headed by the precision's extension. Without one the row stays, as `(n/a)`.
    Precision(Gate),
    /// Preferred and native width, with the extension of an optional type.
    VectorWidths(Option<Gate>),
    /// Height, width and depth, shown width first.
    ImageSize,
    /// Major and minor.
    Dotted,
    /// Address bits and byte order.
    Architecture,
    /// Bus, slot and domain.
    NvidiaAddress,
    /// Channel orders by data types. Only `--image-formats` shows such a row.
    Matrix,
    /// No values; names the version or extension that provides the rows below.
    Heading(&'static [Gate]),
    /// No values; fixed text.
    Caption(&'static str),
}

impl Style {
    /// How many bits get a line whether or not they are set. Zero if it is no checklist.
    pub fn listed_bits(self) -> usize {
        match self {
            Style::Checklist(count) | Style::Provided(count, _) => count,
            Style::HostQueue => 2,
            Style::Precision(_) => 7,
            _ => 0,
        }
    }
}

/// One name and value of raw or JSON output.
pub struct RawEntry {
    pub key: &'static str,
    pub param: &'static Param,
    pub gate: Gate,
    pub shows_refusal: Gate,
}

pub(super) const fn row(label: &'static str, params: &'static [&'static Param]) -> Row {
    let (gate, key) = match params {
        [first, ..] => (first.gate, first.symbol),
        [] => (Gate::Always, ""),
    };
    Row { label, params, style: Style::Plain, gate, shows_refusal: Gate::Always, key }
}

pub(super) const fn heading(label: &'static str) -> Row {
    row(label, &[]).shown(Style::Caption(""))
}

impl Row {
    pub(super) const fn shown(self, style: Style) -> Row {
        Row { style, ..self }
    }

    pub(super) const fn when(self, gate: Gate) -> Row {
        Row { gate, ..self }
    }

    pub(super) const fn shows_refusal(self, shows_refusal: Gate) -> Row {
        Row { shows_refusal, ..self }
    }

    pub(super) const fn if_answered(self) -> Row {
        self.shows_refusal(Gate::Never)
    }

    pub(super) const fn only_with_all_props(self) -> Row {
        self.when(Gate::Never)
    }

    pub(super) const fn key(self, key: &'static str) -> Row {
        Row { key, ..self }
    }

    pub fn entries(&self) -> impl Iterator<Item = RawEntry> {
        self.params.iter().enumerate().map(|(index, &param)| {
            let (key, gate) =
                if index == 0 { (self.key, self.gate) } else { (param.symbol, param.gate) };
            RawEntry { key, param, gate, shows_refusal: self.shows_refusal }
        })
    }
}
