//! What the memory test has a device write, and what it finds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much of a device's memory is to be tested.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amount {
    Bytes(u64),
    /// Of the device's size. If it shares the host's memory, of as much of that as is safe to take.
    Percent(f64),
}

/// Each word holds a hash of its address and the seed. So no two words within 16 GiB are alike, and
/// a card that compresses its memory must still write every cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub seed: u32,
    pub is_inverted: bool,
}

impl Pattern {
    pub fn random() -> Pattern {
        Pattern { seed: fastrand::u32(..), is_inverted: false }
    }

    pub fn complement(self) -> Pattern {
        Pattern { is_inverted: !self.is_inverted, ..self }
    }
}

/// The words that did not hold their pattern.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mismatch {
    /// How many 32-bit words were wrong.
    pub words: u64,
    /// Where the first is, in bytes, counted through the buffers in the order of their allocation.
    pub first_offset: u64,
    /// A mask of the bits that were wrong in any word.
    pub bits: u32,
}

/// Memory that cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shortage {
    pub wanted: u64,
    pub available: u64,
    pub cause: Scarcity,
}

/// What keeps the test from more memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scarcity {
    /// The device says that it has no more.
    Size,
    /// The device uses the host's memory, and no more of that is safe to take.
    Host,
    /// The driver says that no more is free.
    Free,
    /// The driver gave no more.
    Refusal,
    /// The driver gave more, but that is too slow to be on the card.
    Spill,
}
