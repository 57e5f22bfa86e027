//! What no trial can show, as tables. Each file names its sources, and a new case is a new row.

pub mod chips;
pub mod kernel_drivers;
pub mod messages;
pub mod packages;
pub mod places;
pub mod variables;
pub mod vendors;
