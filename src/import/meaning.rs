//! What a report's line can be about.

use crate::catalog::Param;
use crate::report::layout::Row;

/// The kinds of report that are made of lines.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Text,
    Raw,
    List,
    Amd,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Row(&'static Row),
    Param(&'static Param),
    /// A line that belongs to the one above, under this name: a checklist's bit, mostly.
    Detail(&'static str),
    PlatformCount,
    DeviceCount,
    OfflineCount,
    ListedPlatform {
        is_first: bool,
    },
    ListedDevice {
        offline: bool,
        has_sibling: bool,
    },
    /// The `[SUFFIX/n]` of raw output.
    Tag,
    NullCall(&'static str),
    LoaderVersion,
    /// The heading of a compiler's messages.
    BuildLog,
    /// A fixed line of the sections after the devices.
    Closing,
    /// A line with nothing to keep.
    Filler,
}

impl Meaning {
    /// A row's first parameter.
    pub fn param(self) -> Option<&'static Param> {
        match self {
            Meaning::Row(row) => row.params.first().copied(),
            Meaning::Param(param) => Some(param),
            _ => None,
        }
    }
}
