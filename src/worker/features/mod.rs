//! The worker's side of the tests of features.
//!
//! Start with `lab.rs`, which has what they share. `cases.rs` builds and launches the programs that
//! the parent sends, with their images from `picture.rs`. `api.rs` tests the host's functions, and
//! `programs.rs` those that make programs from something other than one source. Their modules come
//! from `spirv.rs` and `spir.rs`.

mod api;
mod bitstream;
mod cases;
mod lab;
mod picture;
mod programs;
mod spir;
mod spirv;

pub use api::test_api;
pub use cases::run_cases;
pub use lab::Lab;
