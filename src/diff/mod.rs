//! `clinfo diff`: what differs between two machines or two devices, or among many machines.
//!
//! Snapshots come in, and differences go out as text or JSON. Start with `run.rs`. Each snapshot is
//! reduced to a [`Machine`] (`normalize.rs`). `pair.rs` finds which device is which, `values.rs` how
//! two of them differ, and `comparison.rs` collects that. `fleet.rs` groups machines that are alike.

mod comparison;
mod fleet;
mod machine;
mod normalize;
mod pair;
pub mod pairing;
mod run;
mod side_by_side;
mod text;
mod values;

#[cfg(test)]
pub use comparison::Comparison;
pub use machine::{Identity, Machine};
pub use normalize::Normalizer;
pub use run::{Side, compare, compare_devices, group, plan, read};
