//! What no trial can show, as tables. A new case is a new row, with its source.

pub mod chips;
pub mod kernel_drivers;
pub mod messages;
pub mod packages;
pub mod places;
pub mod variables;
pub mod vendors;
