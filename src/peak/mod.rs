//! `clinfo peak`: what each device delivers, and whether that is less than it should.
//!
//! A [`Peak`] comes from the command line, prints clpeak's text as it goes, and gives a verdict with
//! the results. Start with `run.rs`. It has the devices measured one after another (`lineup.rs`, with
//! a `meter.rs` for each), or all loaded at once (`soak.rs`, which `series.rs` judges).
//! `baseline.rs` and `siblings.rs` then compare the figures. The kernels and their timing are in
//! `worker/peak/`.

mod baseline;
mod comparison;
mod lineup;
mod meter;
mod numbers;
mod results;
mod run;
mod series;
mod siblings;
mod soak;
mod subtests;
mod text;
mod verdict;

pub use baseline::Baseline;
pub use run::Peak;
pub use verdict::Verdict;
