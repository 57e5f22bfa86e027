//! The report's rows: their order, labels and nesting, and which parameters share a line.
//!
//! Start with `row.rs`, which says what a row can be. `platform.rs` and `device.rs` are the tables. Both
//! printing a report and reading one back go by them.

mod device;
mod platform;
mod row;

pub use device::DEVICE;
pub use platform::{LOADER, PLATFORM};
pub use row::{RawEntry, Row, Style};

impl Row {
    /// The device rows that this one heads: the next, and those nested after that.
    pub fn rows_below(&self) -> impl Iterator<Item = &'static Row> {
        let mut below = DEVICE.iter().skip_while(|row| row.label != self.label).skip(1);
        below.next().into_iter().chain(below.take_while(|row| row.label.starts_with(' ')))
    }
}
