//! The memory test. `budget.rs` says how much to take, `held.rs` takes it, `spill.rs` makes sure that
//! it is the card's own, and `sweeper.rs` writes and checks it.

mod budget;
mod held;
mod spill;
mod sweeper;

pub use held::HeldMemory;
