//! What a call was doing in the driver when it failed.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::catalog::Param;

/// One of our own constants, unless it has come through a pipe or from a file.
type Name = Cow<'static, str>;

/// Nearly every step is one OpenCL function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Asks for a parameter's value, or for a list such as `device IDs`.
    Get(Name),
    /// Asks how long a string is.
    GetSize(Name),
    /// Asks how many items a list has.
    GetCount(Name),
    Create(Resource),
    /// With the symbol of a device type.
    CreateContextFromType(Name),
    Release(Resource),
    BuildProgram,
    SetKernelArgument,
    RunKernel,
    WriteBuffer,
    ReadBuffer,
    MapBuffer,
    UnmapBuffer,
    CopyThroughMapping,
    /// A copy to a device and back.
    Transfer,
    /// Any other OpenCL function, by its name.
    Function(Name),
    /// Loads a shared library.
    Open(Name),
    ExamineLoader,
    /// Looks up the platform or device that a number stands for.
    Find(Name),
    StartWorker,
    Exit,
    /// Any of the calls of the run that a pasted report comes from.
    PastedRun,
    /// Words from a file that name none of the above.
    Other(String),
}

/// What OpenCL creates and releases.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resource {
    Context,
    Program,
    Kernel,
    Queue,
    Buffer,
}

impl Step {
    pub const COUNT_PLATFORMS: Step = Step::GetCount(Cow::Borrowed("platforms"));
    pub const COUNT_DEVICES: Step = Step::GetCount(Cow::Borrowed("devices"));
    /// The same call, as C clinfo names it under the NULL platform.
    pub const COUNT_DEVICE_IDS: Step = Step::GetCount(Cow::Borrowed("device IDs"));

    pub fn get(param: &Param) -> Step {
        Step::Get(param.symbol.into())
    }

    /// What is asked for, if the step is a query.
    pub fn queried(&self) -> Option<&str> {
        match self {
            Step::Get(name) | Step::GetSize(name) | Step::GetCount(name) => Some(name),
            _ => None,
        }
    }

    pub fn creates_context(&self) -> bool {
        matches!(self, Step::Create(Resource::Context) | Step::CreateContextFromType(_))
    }

    /// The step that is displayed as this text.
    pub fn parse(text: &str) -> Step {
        let owned = |name: &str| Name::Owned(name.into());
        if let Some(name) = text.strip_prefix("get number of ") {
            Step::GetCount(owned(name))
        } else if let Some(name) = text.strip_prefix("get ") {
            match name.strip_suffix(" size") {
                Some(name) => Step::GetSize(owned(name)),
                None => Step::Get(owned(name)),
            }
        } else if let Some(name) = text.strip_prefix("create context from type ") {
            Step::CreateContextFromType(owned(name))
        } else if let Some(name) = text.strip_prefix("open ") {
            Step::Open(owned(name))
        } else if let Some(name) = text.strip_prefix("find ") {
            Step::Find(owned(name))
        } else if text.starts_with("cl") {
            Step::Function(owned(text))
        } else {
            let known = Step::nameless().find(|step| step.to_string() == text);
            known.unwrap_or_else(|| Step::Other(text.into()))
        }
    }

    /// The steps whose words are always the same.
    fn nameless() -> impl Iterator<Item = Step> {
        use Resource::*;
        let resources = [Context, Program, Kernel, Queue, Buffer];
        let others = [
            Step::BuildProgram,
            Step::SetKernelArgument,
            Step::RunKernel,
            Step::WriteBuffer,
            Step::ReadBuffer,
            Step::MapBuffer,
            Step::UnmapBuffer,
            Step::CopyThroughMapping,
            Step::Transfer,
            Step::ExamineLoader,
            Step::StartWorker,
            Step::Exit,
            Step::PastedRun,
        ];
        itertools::chain!(resources.map(Step::Create), resources.map(Step::Release), others)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Step::Get(name) => write!(f, "get {name}"),
            Step::GetSize(name) => write!(f, "get {name} size"),
            Step::GetCount(name) => write!(f, "get number of {name}"),
            Step::Create(resource) => write!(f, "create {resource}"),
            Step::CreateContextFromType(name) => write!(f, "create context from type {name}"),
            Step::Release(resource) => write!(f, "release {resource}"),
            Step::BuildProgram => f.write_str("build program"),
            Step::SetKernelArgument => f.write_str("set kernel argument"),
            Step::RunKernel => f.write_str("run kernel"),
            Step::WriteBuffer => f.write_str("write buffer"),
            Step::ReadBuffer => f.write_str("read buffer"),
            Step::MapBuffer => f.write_str("map buffer"),
            Step::UnmapBuffer => f.write_str("unmap buffer"),
            Step::CopyThroughMapping => f.write_str("copy through a mapping"),
            Step::Transfer => f.write_str("transfer"),
            Step::Function(name) => f.write_str(name),
            Step::Open(name) => write!(f, "open {name}"),
            Step::ExamineLoader => f.write_str("examine the loader"),
            Step::Find(name) => write!(f, "find {name}"),
            Step::StartWorker => f.write_str("start a worker"),
            Step::Exit => f.write_str("exit"),
            Step::PastedRun => f.write_str("the run that printed the report"),
            Step::Other(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Resource::Context => "context",
            Resource::Program => "program",
            Resource::Kernel => "kernel",
            Resource::Queue => "queue",
            Resource::Buffer => "buffer",
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_step_is_read_back_as_itself() {
        let named: [fn(Name) -> Step; 6] = [
            Step::Get,
            Step::GetSize,
            Step::GetCount,
            Step::CreateContextFromType,
            Step::Open,
            Step::Find,
        ];
        for step in Step::nameless().chain(named.map(|step| step("CL_NAME".into()))) {
            assert_eq!(Step::parse(&step.to_string()), step);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_words_from_a_file_are_kept(
            text in "(get |number of | size|create |context|open |find |exit|[a-z ]){0,5}",
        ) {
            prop_assert_eq!(Step::parse(&text).to_string(), text);
        }
    }
}
