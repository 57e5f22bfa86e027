//! Device numbers.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The number of a device's platform and its index there, shown as P:D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceId {
    pub platform: u32,
    pub offline: bool,
    pub index: u32,
}

impl DeviceId {
    pub fn online(platform: u32, index: u32) -> DeviceId {
        DeviceId { platform, offline: false, index }
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.platform, if self.offline { '*' } else { ':' }, self.index)
    }
}

impl FromStr for DeviceId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<DeviceId, ParseIntError> {
        let (platform, index) = text.split_once([':', '*']).unwrap_or_default();
        let offline = text.contains('*');
        Ok(DeviceId { platform: platform.parse()?, offline, index: index.parse()? })
    }
}
