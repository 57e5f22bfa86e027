//! Why a call was not made.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::device_id::DeviceId;

/// How many crashes and hangs a device or platform may cause before it is left alone.
pub const MAX_FAULTS: usize = 4;
/// One hang may be one bad query. A second, with no answer between, is a device that is gone.
pub const MAX_HANGS_IN_A_ROW: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Skip {
    Deadline,
    /// By Ctrl-C.
    Interrupted,
    TooManyFaults,
    TooManyHangs,
    ContextHung,
    /// The device is listed twice, and hung under this other number.
    SameDeviceHung(DeviceId),
    TestKernelHung,
    EarlierRowFaulted,
    ExperimentFaulted,
    NoMemoryHeld,
    /// A driver started only after the command had gone on without it.
    StartedLate,
    /// No worker could take the place of a lost one, for this reason.
    NoWorker(String),
    /// Words from a file that name none of the above.
    Other(String),
}

const NO_WORKER: &str = "no new worker: ";
const SAME_DEVICE_HUNG: &str = "the same device hung as ";

impl Skip {
    /// The reasons whose words are always the same.
    const FIXED: [Skip; 10] = [
        Skip::Deadline,
        Skip::Interrupted,
        Skip::TooManyFaults,
        Skip::TooManyHangs,
        Skip::ContextHung,
        Skip::TestKernelHung,
        Skip::EarlierRowFaulted,
        Skip::ExperimentFaulted,
        Skip::NoMemoryHeld,
        Skip::StartedLate,
    ];

    /// The reason that is displayed as this text.
    pub fn parse(text: &str) -> Skip {
        if let Some(reason) = text.strip_prefix(NO_WORKER) {
            return Skip::NoWorker(reason.into());
        }
        let device = text.strip_prefix(SAME_DEVICE_HUNG).and_then(|id| id.parse().ok());
        let mut candidates = Skip::FIXED.into_iter().chain(device.map(Skip::SameDeviceHung));
        let known = candidates.find(|skip| skip.to_string() == text);
        known.unwrap_or_else(|| Skip::Other(text.into()))
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Skip::Deadline => f.write_str("the deadline passed"),
            Skip::Interrupted => f.write_str("interrupted"),
            Skip::TooManyFaults => write!(f, "given up after {MAX_FAULTS} faults"),
            Skip::TooManyHangs => write!(f, "given up after {MAX_HANGS_IN_A_ROW} hangs in a row"),
            Skip::ContextHung => f.write_str("an earlier context hung"),
            Skip::SameDeviceHung(id) => write!(f, "{SAME_DEVICE_HUNG}{id}"),
            Skip::TestKernelHung => f.write_str("a test kernel hung on this device"),
            Skip::EarlierRowFaulted => f.write_str("an earlier row took the driver down"),
            Skip::ExperimentFaulted => f.write_str("a trial ends at its first fault"),
            Skip::NoMemoryHeld => f.write_str("no memory is held"),
            Skip::StartedLate => f.write_str("a driver started too late to be asked"),
            Skip::NoWorker(reason) => write!(f, "{NO_WORKER}{reason}"),
            Skip::Other(text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_is_read_back_as_itself() {
        let others = [
            Skip::SameDeviceHung(DeviceId::online(1, 2)),
            Skip::NoWorker("out of memory".into()),
            Skip::Other("the same device hung as 01:2".into()),
        ];
        for skip in Skip::FIXED.into_iter().chain(others) {
            assert_eq!(Skip::parse(&skip.to_string()), skip);
        }
    }
}
