//! Examining the loader or a driver's library in a worker, without the drivers where that can be.

use std::io;
use std::path::PathBuf;

use super::options::Timeouts;
use super::process::WorkerProcess;
use super::worker_env::{Output, Variable, WorkerEnv};
use crate::catalog::{CL_ICDL_NAME, CL_ICDL_OCL_VERSION, CL_ICDL_VERSION, Param};
use crate::protocol::*;
use crate::snapshot::{ApiVersion, Cause, Failure, Icd};
use crate::sys::HAS_ICD_FILES;

#[derive(Clone, Default)]
pub struct LoaderInfo {
    pub name: Option<String>,
    pub version: Option<String>,
    /// The newest OpenCL whose entry points it has.
    pub opencl: Option<ApiVersion>,
    /// The OpenCL that it says it supports.
    declared: Option<ApiVersion>,
    /// With links resolved.
    pub path: Option<PathBuf>,
    /// Whether it obeys `OCL_ICD_VENDORS`, so that it can be given a choice of drivers.
    pub is_selective: bool,
    /// Whether it hung although it was given no driver.
    pub has_hung: bool,
}

impl LoaderInfo {
    /// The inner error is why there is no loader.
    pub fn gather(
        variables: Vec<Variable>,
        timeouts: Timeouts,
    ) -> io::Result<Result<LoaderInfo, String>> {
        let env = WorkerEnv::new(Some(&[]), variables, Output::Dropped)?;
        let mut worker = WorkerProcess::spawn(&env, timeouts)?;
        let count = worker.call(ListPlatforms { first: 0 });
        let is_lost = match &count {
            Err(Failure { cause: Cause::NoLoader(reason), .. }) => return Ok(Err(reason.clone())),
            count => count.as_ref().is_err_and(Failure::is_fault),
        };
        if is_lost {
            worker = WorkerProcess::spawn(&env, timeouts)?;
        }
        let path = worker.call(LoaderPath {}).ok().flatten();
        let opencl = worker.call(LoaderVersion {}).ok();
        // These queries start the drivers, so after a fault they would only repeat it.
        let mut ask = |param| if is_lost { None } else { ask_text(&mut worker, param) };
        let (name, version, declared) =
            (ask(CL_ICDL_NAME), ask(CL_ICDL_VERSION), ask(CL_ICDL_OCL_VERSION));
        let path = path.and_then(|path| dunce::canonicalize(path).ok());
        let declared = declared.and_then(|text| ApiVersion::parse(&text));
        let has_hung = count.as_ref().is_err_and(Failure::is_hang);
        let is_selective = HAS_ICD_FILES && !is_lost && !count.is_ok_and(|count| count > 0);
        Ok(Ok(LoaderInfo { name, version, opencl, declared, path, is_selective, has_hung }))
    }

    /// We tell versions apart by their entry points up to 3.0, and take its word beyond that.
    pub fn supported(&self) -> Option<ApiVersion> {
        if self.opencl >= Some(ApiVersion(3, 0)) {
            self.opencl.max(self.declared)
        } else {
            self.opencl
        }
    }

    pub fn is_ocl_icd(&self) -> bool {
        let name = self.name.as_deref().unwrap_or_default();
        name.contains("OpenCL ICD Loader") && !name.contains("Khronos")
    }
}

fn ask_text(worker: &mut WorkerProcess, param: &Param) -> Option<String> {
    let value = worker.call(GetInfo::new(Target::Loader, param)).ok()?;
    value.text().map(String::from)
}

/// What came of opening a library.
#[derive(Clone)]
pub enum Library {
    /// With its path, links resolved.
    Driver(PathBuf),
    NotDriver,
    /// With the dynamic linker's message.
    Unloadable(String),
    Faulty(Failure),
}

impl Library {
    /// Opens the libraries in one process, and tells of the first that fails, or else the last.
    pub fn open(names: &[&str], timeouts: Timeouts) -> io::Result<Library> {
        let env = WorkerEnv::new(Some(&[]), Vec::new(), Output::Dropped)?;
        Ok(match WorkerProcess::spawn(&env, timeouts)?.call(OpenLibraries::new(names)) {
            Ok(Opened::Driver { path }) => {
                Library::Driver(dunce::canonicalize(&path).unwrap_or(path.into()))
            }
            Ok(Opened::NotDriver) => Library::NotDriver,
            Ok(Opened::Unloadable { linker_message }) => Library::Unloadable(linker_message),
            Err(failure) => Library::Faulty(failure),
        })
    }

    /// The crash or hang of a driver that is started without the loader, which always loads them
    /// all on Windows.
    pub fn fault_at_start(icd: &Icd, timeouts: Timeouts) -> io::Result<Option<Failure>> {
        let env = WorkerEnv::new(None, Vec::new(), Output::Dropped)?;
        let mut worker = WorkerProcess::spawn(&env, timeouts)?;
        Ok(worker.call(StartLibrary { name: icd.library() }).err().filter(Failure::is_fault))
    }
}
