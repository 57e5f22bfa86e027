//! The measurements of `clinfo peak`. docs/measure.md says what each one counts.
//!
//! A `Measure` call comes in, and verified timings go out. Start with `measure.rs`, which hands the
//! call to the file of its test. The tests with kernels offer several candidates (`candidate.rs`)
//! to `tune.rs`, which times the fastest with `sample.rs`. `soak.rs` answers `Load` calls.

mod bandwidth;
mod bench;
mod candidate;
mod compute;
mod image;
mod kernels;
mod latency;
mod local;
mod measure;
mod sample;
mod soak;
mod transfer;
mod tune;

pub use bench::Bench;
pub use measure::{bench_for, measure};
pub use sample::ITERATION_SECONDS;
pub use soak::Soak;
