//! `clinfo doctor`: facts are gathered, rules judge them, and remedies are tried.

mod checkup;
mod clash;
mod confinement;
mod diagnosis;
mod driver;
mod experiments;
mod facts;
mod finding;
mod gpu;
mod libraries;
pub mod markdown;
mod node;
mod root;
mod rules;
mod share;
mod system;
mod text;
mod vendor;

pub use diagnosis::Diagnosis;
