//! `clinfo doctor`: facts are gathered, rules judge them, and remedies are tried.

mod clash;
mod diagnosis;
mod driver;
mod experiments;
mod facts;
mod finding;
mod libraries;
pub mod markdown;
mod rules;
mod system;
mod text;
mod vendor;

pub use diagnosis::Diagnosis;
