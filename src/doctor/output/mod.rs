//! A diagnosis for people, for scripts and for bug reports.

mod json;
mod markdown;
mod text;

pub use json::{DiagnosisJson, json};
pub use markdown::markdown;
pub use text::text;
