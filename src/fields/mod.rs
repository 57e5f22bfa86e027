//! The names and requirements that commands share.

mod datum;
mod field;
mod filter;
pub mod list;
mod literal;
mod operator;
mod requirement;
pub mod requirement_file;
mod short;
mod symbol;

pub use datum::{Datum, FieldType};
pub use field::Field;
pub use filter::Filter;
pub use literal::parse_size;
pub use requirement::Requirement;
