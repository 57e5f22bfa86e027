//! What came of building a user's file on one device.

use schemars::JsonSchema;
use serde::Serialize;

use super::user_file::UserFile;
use crate::probe::Supervisor;
use crate::protocol::BuildFile;
use crate::protocol::feature::{Built, Code, KernelInfo};
use crate::snapshot::{DeviceId, Failure};

pub struct Build {
    pub file: String,
    result: Result<Vec<KernelInfo>, Refusal>,
    log: String,
}

enum Refusal {
    NoSpirv,
    Failed(Failure),
}

impl Build {
    pub fn run(
        supervisor: &mut Supervisor,
        device: DeviceId,
        file: &UserFile,
        has_spirv: bool,
    ) -> Build {
        let mut build =
            Build { file: file.name.clone(), result: Err(Refusal::NoSpirv), log: String::new() };
        if matches!(file.code, Code::Spirv(_)) && !has_spirv {
            return build;
        }
        // One file's crash says nothing of the next.
        supervisor.reset_fault_count(device);
        match supervisor.ask(BuildFile {
            device,
            code: file.code.clone(),
            options: file.options.clone(),
        }) {
            Ok(Built { result, log }) => {
                (build.result, build.log) = (result.map_err(Refusal::Failed), log)
            }
            Err(failure) => build.result = Err(Refusal::Failed(failure)),
        }
        build
    }

    pub fn passes(&self) -> bool {
        self.result.is_ok()
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Err(Refusal::Failed(failure)) = &self.result { Some(failure) } else { None }
    }

    pub fn error(&self) -> Option<String> {
        Some(match self.result.as_ref().err()? {
            Refusal::NoSpirv => "the device does not load SPIR-V".into(),
            Refusal::Failed(failure) => failure.to_string(),
        })
    }

    /// Its outcome, and below that its kernels or the log of its failure.
    pub fn lines(&self) -> Vec<String> {
        let file = &self.file;
        let (head, below): (_, Vec<String>) = match &self.result {
            Ok(kernels) if kernels.is_empty() => {
                (format!("{file} builds, and has no kernel"), Vec::new())
            }
            Ok(kernels) => (format!("{file} builds"), kernels.iter().map(describe).collect()),
            Err(_) => {
                let log = self.log.trim().lines().map(|line| line.trim_end().replace('\t', "    "));
                (
                    format!("{file} does not build: {}", self.error().unwrap_or_default()),
                    log.collect(),
                )
            }
        };
        [head].into_iter().chain(below.iter().map(|line| format!("  {line}"))).collect()
    }

    pub fn to_json(&self) -> BuildJson<'_> {
        BuildJson {
            file: &self.file,
            passed: self.passes(),
            error: self.error(),
            log: &self.log,
            kernels: self.result.as_deref().unwrap_or_default(),
        }
    }
}

fn describe(kernel: &KernelInfo) -> String {
    let shown = |number: Option<u64>| number.map_or("unknown".into(), |number| number.to_string());
    format!(
        "{}: work groups of up to {}; {} bytes of local memory; {} bytes of private memory",
        kernel.name,
        shown(kernel.work_group_size),
        shown(kernel.local_memory),
        shown(kernel.private_memory),
    )
}

/// What came of building one file.
#[derive(Serialize, JsonSchema)]
pub struct BuildJson<'a> {
    /// Its name, as it was given.
    file: &'a str,
    /// Whether it builds.
    passed: bool,
    /// Why it does not, or null if it does.
    error: Option<String>,
    /// The compiler's log, which may be empty.
    log: &'a str,
    /// Its kernels, if it builds.
    kernels: &'a [KernelInfo],
}
