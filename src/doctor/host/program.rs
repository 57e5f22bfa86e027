//! The libraries that a user's program starts with. The system's dynamic linker says which they are,
//! and none of the program's code runs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, anyhow, bail, ensure};
use goblin::elf::Elf;
use goblin::elf::header::{ELFMAG, ET_DYN, ET_EXEC, machine_to_str};

use super::libraries::stem;
use crate::sys::LOADER_NAME;
use crate::text::{decode_utf8, excerpt};

#[derive(Clone)]
pub struct Program {
    /// With links resolved, since `$ORIGIN` is the real file's folder.
    pub path: PathBuf,
    /// Ours, which is the program's too. A linker that a file names could be any code.
    linker: PathBuf,
    /// Whether it has an `RPATH`. Unlike a `RUNPATH`, that also holds for what drivers load.
    has_rpath: bool,
}

impl Program {
    /// Like a shell, it looks for a plain name in `PATH`, unless that file is in the current folder.
    pub fn find(name: &Path) -> anyhow::Result<Program> {
        ensure!(cfg!(target_os = "linux"), "--program works only on Linux");
        let mut path = name.to_owned();
        if !name.is_file() && name.components().count() == 1 {
            let folders = env::var_os("PATH").unwrap_or_default();
            let mut paths = env::split_paths(&folders).map(|folder| folder.join(name));
            path = paths.find(|path| path.is_file()).unwrap_or(path);
        }
        Program::read(&path).with_context(|| format!("cannot examine {}", path.display()))
    }

    fn read(path: &Path) -> anyhow::Result<Program> {
        let path = path.canonicalize()?;
        ensure!(path.is_file(), "it is not a file");
        let bytes = fs::read(&path)?;
        if let Some(rest) = bytes.strip_prefix(b"#!") {
            let line = decode_utf8(rest.split(|&byte| byte == b'\n').next().unwrap_or_default());
            bail!(
                "it is a script for {}; give the program that it starts, or the library of it that \
                 calls OpenCL",
                excerpt(line.trim())
            );
        }
        ensure!(bytes.starts_with(ELFMAG), "it is not a program for Linux");

        let own_path = env::current_exe()?;
        let own_bytes = fs::read(&own_path)?;
        let own = Elf::parse(&own_bytes)?;
        let damaged = |error| anyhow!("it is damaged: {error}");
        let header = Elf::parse_header(&bytes).map_err(damaged)?;
        ensure!(
            header.e_machine == own.header.e_machine
                && header.container()? == own.header.container()?,
            "it is for another architecture, {}; its drivers are other files, so use a clinfo that is \
             built for that",
            machine_to_str(header.e_machine)
        );
        ensure!(
            matches!(header.e_type, ET_EXEC | ET_DYN),
            "it is neither a program nor a shared library"
        );
        let elf = Elf::parse(&bytes).map_err(damaged)?;
        ensure!(
            elf.is_lib || !elf.libraries.is_empty(),
            "it is linked statically, so it has no libraries to examine"
        );

        // Started as `ld.so clinfo`, our executable is the linker itself.
        let linker = own.interpreter.map_or(own_path, PathBuf::from);
        if let Some(theirs) = elf.interpreter {
            ensure!(
                same_file::is_same_file(theirs, &linker).unwrap_or(false),
                "it has another dynamic linker, {theirs}, and so another C library than this clinfo"
            );
        }
        Ok(Program { path, linker, has_rpath: !elf.rpaths.is_empty() && elf.runpaths.is_empty() })
    }

    /// Its libraries in the order that they load, with this `LD_PRELOAD`. Then come those that it
    /// would get by opening the loader, and those that its `RPATH` gives to these libraries of drivers.
    /// The error is the linker's reason that it cannot start.
    pub fn libraries(&self, preload: &OsStr, drivers: &[&Path]) -> Result<Vec<PathBuf>, String> {
        let mut libraries = self.list(preload, None).into_result()?;
        if libraries.iter().all(|library| stem(library) != stem(LOADER_NAME)) {
            let with_loader = self.list(preload, Some(LOADER_NAME.as_ref())).libraries;
            libraries.extend(with_loader.into_iter().find(|path| path.ends_with(LOADER_NAME)));
        }
        if self.has_rpath {
            for library in drivers {
                for diverted in self.diverted(preload, library) {
                    if !libraries.contains(&diverted) {
                        libraries.push(diverted);
                    }
                }
            }
        }
        Ok(libraries)
    }

    /// What this library gets in the program, but not by itself.
    fn diverted(&self, preload: &OsStr, library: &Path) -> Vec<PathBuf> {
        let by_itself = Program { path: library.into(), ..self.clone() }.list(preload, None);
        let mut libraries = self.list(preload, Some(library)).libraries;
        libraries.retain(|path| path != library && !by_itself.libraries.contains(path));
        libraries
    }

    fn list(&self, preload: &OsStr, added: Option<&Path>) -> Listing {
        let mut preload = preload.to_owned();
        if let Some(library) = added {
            preload.push(":");
            preload.push(library);
        }
        let mut command = Command::new(&self.linker);
        command.arg("--list").arg(&self.path).env("LD_PRELOAD", preload).stdin(Stdio::null());
        let output = match command.output() {
            Ok(output) => output,
            Err(error) => return Listing { libraries: Vec::new(), error: Some(error.to_string()) },
        };
        let mut libraries = parse_listing(&decode_utf8(&output.stdout));
        libraries.retain(|path| path.file_name() != self.linker.file_name());
        // A missing symbol version does not change the status.
        let complaints = decode_utf8(&output.stderr);
        let mut error = complaints.lines().find(|line| line.contains("' not found (required by"));
        if !output.status.success() {
            error = complaints.lines().last().or(Some("the dynamic linker failed"));
        }
        let error = error.filter(|line| !line.contains("weak version")).map(String::from);
        Listing { libraries, error }
    }
}

struct Listing {
    libraries: Vec<PathBuf>,
    error: Option<String>,
}

impl Listing {
    fn into_result(self) -> Result<Vec<PathBuf>, String> {
        self.error.map_or(Ok(self.libraries), Err)
    }
}

/// A line is `NAME => PATH (ADDRESS)` or `PATH (ADDRESS)`. The kernel's own library has no path.
fn parse_listing(text: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for line in text.lines() {
        let Some((entry, _)) = line.trim_start().rsplit_once(" (0x") else { continue };
        let path = entry.split_once(" => ").map_or(entry, |(_, path)| path);
        if path.contains('/') {
            paths.push(path.into());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_path_is_read_whatever_it_holds(path in "/[a-z (0x)é=>]{1,20}") {
            let text = format!("\tlinux-vdso.so.1 (0x7ffd)\n\tliba.so => {path} (0x7f00)\n\tlibb.so => not found\n");
            prop_assert_eq!(parse_listing(&text), [PathBuf::from(path)]);
        }
    }
}
