//! Device numbers.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The number of a device's platform and its index there, shown as P:D.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DeviceId {
    pub platform: u32,
    pub list: DeviceList,
    pub index: u32,
}

/// Which of its platform's lists a device is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum DeviceList {
    Online,
    /// AMD's devices that only exist to be compiled for. Such a device is shown as P*D.
    Offline,
}

impl DeviceId {
    pub fn online(platform: u32, index: u32) -> DeviceId {
        DeviceId { platform, list: DeviceList::Online, index }
    }

    pub fn is_offline(self) -> bool {
        self.list == DeviceList::Offline
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.platform, if self.is_offline() { '*' } else { ':' }, self.index)
    }
}

impl FromStr for DeviceId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<DeviceId, ParseIntError> {
        let (platform, index) = text.split_once([':', '*']).unwrap_or_default();
        let list = if text.contains('*') { DeviceList::Offline } else { DeviceList::Online };
        Ok(DeviceId { platform: platform.parse()?, list, index: index.parse()? })
    }
}
