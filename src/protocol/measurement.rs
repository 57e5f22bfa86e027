//! What `peak` asks a device to do, and the times that come back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::snapshot::PciAddress;

pub const WIDTHS: [u32; 5] = [1, 2, 4, 8, 16];

/// Saved results know each by its flag's name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    GlobalBandwidth,
    LocalMemoryBandwidth,
    ImageMemoryBandwidth,
    ComputeSp,
    ComputeHp,
    ComputeDp,
    MixedPrecisionCompute,
    ComputeInteger,
    ComputeIntfast,
    IntegerComputeChar,
    IntegerComputeShort,
    Int8DotProductCompute,
    TransferBandwidth,
    KernelLatency,
    Soak,
}

/// As much of a test as one call measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subtest {
    /// The row of a test's kernels for vectors of this width.
    Width(u32),
    /// A write and a read.
    BlockingCopy,
    NonBlockingCopy,
    /// Blocking, with pinned host memory.
    PinnedCopy,
    /// A map for reading and the copy from it, then an unmap and the copy before it.
    Map,
    /// The round trip of one launch.
    Launch,
}

/// What launches and buffers are sized by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub is_cpu: bool,
    /// Whether `fma` is worth trying. Emulated, it is slow to run and takes minutes to compile.
    pub has_fma: bool,
    /// Whether its buffers are known to take none of the host's memory.
    pub has_own_memory: bool,
    /// How many floats one of its instructions takes.
    pub float_lanes: u64,
    pub group_size: u64,
    pub memory_bytes: Option<u64>,
    pub buffer_bytes: u64,
    pub local_bytes: u64,
    /// The width and height of a 2D image.
    pub image_size: [u64; 2],
    /// Whether its driver says how much of its memory is free.
    pub tells_free_memory: bool,
    pub address: Option<PciAddress>,
}

/// One row's verified samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The operations, bytes or launches of each sample.
    pub work: u64,
    pub seconds: Vec<f64>,
    pub shape: Option<Shape>,
    pub buffer_bytes: Option<u64>,
    /// Whether no bytes were moved, so that there is a time but no rate.
    pub is_zero_copy: bool,
    /// Of a transfer, whether the host's memory is known to have been the nearest to the card.
    pub is_near: bool,
}

/// One way to write and launch a row's kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shape {
    /// The operation of a compute kernel, or the order of a bandwidth kernel's reads.
    pub kernel: String,
    /// The independent chains of operations or reads in a work item.
    pub chains: u32,
    /// The work items in a work group.
    pub work_group_size: u64,
}

/// A stretch of a soak.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub seconds: f64,
    /// The part of that time which the device took.
    pub busy_seconds: f64,
    /// The seconds of the longest wait for a result, if that was far beyond the usual. Otherwise 0.
    pub longest_stall: f64,
    pub operations: f64,
    /// How many were read and written, of a buffer with `buffer_bytes`.
    pub bytes: f64,
    pub buffer_bytes: u64,
    /// How many results were compared.
    pub verified: u64,
}
