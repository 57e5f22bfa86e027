//! What the memory test has a device write, and what it finds.

use serde::{Deserialize, Serialize};

/// What each word is to hold: its address or 0, scrambled if there is a seed, and then XORed with
/// the key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub has_address: bool,
    /// 0 for none.
    pub seed: u32,
    pub key: u32,
}

impl Pattern {
    pub const ZEROS: Pattern = Pattern { has_address: false, seed: 0, key: 0 };

    pub fn complement(self) -> Pattern {
        Pattern { key: !self.key, ..self }
    }
}

/// The words that did not hold their pattern.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    pub words: u64,
    /// In bytes, counted through the buffers in the order that they were allocated.
    pub first_offset: u64,
    /// Those that were wrong in any word.
    pub bits: u32,
}

/// Why memory cannot be had, with the bytes that can.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shortage {
    /// The device says that it has no more.
    Device(u64),
    /// The device uses the host's memory, and no more of that is safe to take.
    Host(u64),
    /// The driver gave no more.
    Driver(u64),
}
