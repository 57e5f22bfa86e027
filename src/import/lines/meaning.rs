//! What a report's line can be about.

use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME, Param};
use crate::report::layout::Row;
use crate::snapshot::DeviceList;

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
pub struct Label {
    pub dialect: Dialect,
    pub meaning: Meaning,
    /// Whether its words are common enough to turn up in values and prose.
    pub is_common: bool,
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
        number: u32,
    },
    ListedDevice {
        list: DeviceList,
        index: u32,
        has_sibling: bool,
    },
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

    /// Whether it is a platform's or device's name, which the NULL platform's section repeats.
    pub fn is_name(self) -> bool {
        self.param().is_some_and(|param| param == CL_PLATFORM_NAME || param == CL_DEVICE_NAME)
    }
}
