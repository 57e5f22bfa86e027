//! `clinfo diff`: what differs between two machines or two devices, or among many machines.
//!
//! Snapshots come in, and differences go out as text or JSON. Start with `run.rs`. Each snapshot is
//! reduced to a [`Machine`] (`normalize.rs`). `pair.rs` finds which device is which, `values.rs` how
//! two of them differ, and `comparison.rs` collects that. `groups.rs` sorts many machines into those
//! that are alike, and `fleet.rs` shows them.

mod comparison;
mod fleet;
mod groups;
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
pub use comparison::ComparisonJson;
pub use fleet::{Baseline, Fleet, FleetJson, Sorted};
pub use groups::Groups;
pub use machine::{Identity, Machine};
pub use normalize::Normalizer;
pub use run::{Side, compare, compare_devices, open, plan};
