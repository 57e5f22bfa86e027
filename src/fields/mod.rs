//! The names that users type, and the requirements that they make of them.
//!
//! A [`Field`] reads one value of a device from a snapshot. Start with `field.rs`: a field is a
//! short name (`short.rs`), a feature, or a parameter's symbol (`symbol.rs`), and `spelling.rs`
//! finds the one that was typed. A [`Requirement`] is parsed in `requirement.rs`, with its value from
//! `alternatives.rs` and `literal.rs`, and is held against a device in `matching.rs`.
//! `named_features.rs` says what `--run` tests for it. A [`Filter`] chooses devices with them.
//! `clinfo fields` finds fields with `search.rs`, and prints them with `list.rs`.

mod about;
mod alternatives;
mod datum;
mod field;
mod filter;
mod language;
pub mod list;
mod literal;
mod matching;
mod named_features;
mod operator;
mod requirement;
pub mod requirement_file;
mod search;
mod short;
mod spelling;
mod symbol;
mod version;

pub use datum::{Datum, FieldType};
pub use field::Field;
pub use filter::Filter;
pub use literal::{lacks_unit, parse_size};
pub use requirement::Requirement;
pub use search::search;
