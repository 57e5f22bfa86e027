//! What was asked and what was answered, as plain data.
//!
//! A `Plan` says what a command needs. The probe or a file fills a `Snapshot`, and every view and
//! verdict is a function of that. Start with `machine.rs`, which has the snapshot, and `value.rs` and
//! `failure.rs`, which have what one answer can be. `subject.rs` is how the answers of a device are read.
//! `saved/` is the file format.

mod anonymize;
pub mod cards;
mod device_id;
mod failure;
mod fault;
mod machine;
mod mask;
mod narrow;
mod origin;
mod plan;
mod platform;
pub mod saved;
mod skip;
mod step;
mod subject;
mod value;

pub use device_id::{DeviceId, DeviceList};
pub use failure::{Cause, Failure};
pub use fault::{Culprit, Fault, Icd};
pub use machine::{Loader, NullCall, Snapshot};
pub use mask::{MASK, Mask, is_blank, is_masked};
pub use origin::Origin;
pub use plan::{Plan, Query, Selection};
pub use platform::{Devices, Platform};
pub use skip::{MAX_FAULTS, MAX_HANGS_IN_A_ROW, Skip};
pub use step::{Resource, Step};
pub use subject::Subject;
pub use value::{
    Answer, Answers, ApiVersion, DeviceRef, NamedVersion, PciAddress, QueueFamily, UUID_GROUPS,
    Value, is_uuid,
};
