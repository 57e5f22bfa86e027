//! The functions that each system has its own version of.

#[cfg(unix)]
pub use super::unix::*;
#[cfg(windows)]
pub use super::windows::*;
