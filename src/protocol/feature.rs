//! What the tests of features ask a device to do, and what `check --build` learns of a program.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::snapshot::Failure;

/// The work items of a case's launch.
pub const ITEMS: usize = 128;
/// The most of them in one work group.
pub const MAX_GROUP: usize = 64;
/// The name of the kernel that has a program's cases.
pub const CASES_KERNEL: &str = "cases";

/// How a kernel of cases is launched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Launch {
    #[default]
    Once,
    /// Its second argument says which launch it is in.
    Twice,
    /// The size of a work group does not divide the number of work items.
    UnevenGroups,
    /// The device has a queue of its own meanwhile.
    WithDeviceQueue,
}

/// What a kernel of cases takes besides its one buffer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Object {
    /// Two pipes. The second launch reads the one that the first has written.
    Pipes,
    Image(Image),
}

/// An image with a pixel for each work item.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// The id of the list that must have its format. That stands for its type and access too.
    pub list: u32,
    pub order: u32,
    pub data_type: u32,
    pub pixel_bytes: usize,
    pub storage: Storage,
    /// The word of the buffer where its pixels start. If it can be written, they are copied back there.
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    Own,
    Buffer,
    /// The pixels are the second of two levels.
    Mipmap,
}

/// The buffer after a kernel of cases has run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    pub memory: Vec<u32>,
    pub group_size: usize,
}

/// A test of the host's side of OpenCL.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Api {
    Buffers,
    Rectangles,
    FillBuffer,
    SubBuffers,
    UserEvents,
    Profiling,
    Binaries,
    Linking,
    SubDevices,
    Printf,
    Svm(Svm),
    Spirv(Spirv),
    Spir,
    CommandBuffer,
    Semaphore,
    SuggestedWorkGroup,
    QueueWithProperties,
    /// A queue with each of the three values of this property.
    QueueHint(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Svm {
    Coarse,
    Fine,
    Atomics,
    System,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spirv {
    /// A plain module of each version that the device lists.
    EachVersion,
    /// One that is loaded with the function of `cl_khr_il_program`.
    ThroughExtension,
    NoIntegerWrap,
    ExpectAssume,
    LinkOnce,
}

/// Why a test that did not fail says nothing of the driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inconclusive(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Code {
    Source(String),
    Spirv(Vec<u8>),
}

/// What came of a build that the compiler has survived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Built<T> {
    pub result: Result<T, Failure>,
    pub log: String,
}

/// What a driver says of a built kernel. What it will not say is null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KernelInfo {
    /// The kernel's name.
    pub name: String,
    /// Its largest work group, in work items.
    pub work_group_size: Option<u64>,
    /// The local memory that it uses, in bytes.
    pub local_memory: Option<u64>,
    /// The private memory that each work item uses, in bytes.
    pub private_memory: Option<u64>,
}
