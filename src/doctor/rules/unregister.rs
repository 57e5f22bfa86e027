//! The commands that take a driver's registration away, or change it.

use std::path::{Path, PathBuf};
use std::{env, iter};

use crate::doctor::facts::Facts;
use crate::doctor::finding::{export, unset};
use crate::snapshot::Icd;
use crate::sys::Dll;
use crate::text::quoted;

/// What [`remove`] does, in words.
pub fn removal(facts: &Facts, icd: &Icd) -> &'static str {
    if facts.registrations.dll(icd).is_some() {
        "switch it off as an administrator"
    } else {
        "unregister it"
    }
}

/// The command that unregisters the driver.
pub fn remove(facts: &Facts, icd: &Icd) -> String {
    const LIST: &str = "OCL_ICD_FILENAMES";
    match (&icd.file, facts.registrations.dll(icd)) {
        (Some(file), _) => {
            rename(facts, file, |suffix| file.with_extension(format!("icd.off{suffix}")))
        }
        (None, Some(dll)) => switch(dll, false),
        (None, None) if icd.names(&facts.registrations.location) => unset("OCL_ICD_VENDORS"),
        (None, None) => {
            let listed = facts.variables.get(LIST).into_iter().flat_map(env::split_paths);
            match env::join_paths(listed.filter(|library| !icd.names(library))) {
                Ok(others) if !others.is_empty() => export(LIST, &others),
                _ => unset(LIST),
            }
        }
    }
}

/// The command that gives the file a new name, with a number in it if that name is taken.
pub fn rename(facts: &Facts, file: &Path, name: impl Fn(&str) -> PathBuf) -> String {
    let numbered = (2..).map(|number| name(&format!("-{number}")));
    let free = iter::once(name("")).chain(numbered).find(|name| name.symlink_metadata().is_err());
    format!("{}mv -n {} {}", facts.system.sudo(), quoted(file), quoted(free.unwrap_or_default()))
}

/// The command that has the loader take or skip a DLL, unless an adapter registers it.
pub fn switch(dll: &Dll, enable: bool) -> String {
    let (key, name) = (quoted(&dll.key), quoted(&dll.name));
    format!("reg add {key} /v {name} /t REG_DWORD /d {} /f", u8::from(!enable))
}
