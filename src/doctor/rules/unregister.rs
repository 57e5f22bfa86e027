//! The commands that take a driver's registration away, or change it.

use std::path::{Path, PathBuf};

use crate::doctor::facts::Facts;
use crate::doctor::host::Change;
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
    if let Some(file) = &icd.file {
        return rename(facts, file, |suffix| file.with_extension(format!("icd.off{suffix}")));
    }
    if let Some(dll) = facts.registrations.dll(icd) {
        return switch(dll, false);
    }
    let change = if icd.names(&facts.registrations.location) {
        Change::unset("OCL_ICD_VENDORS")
    } else {
        Change::RemoveEntry("OCL_ICD_FILENAMES".into(), icd.library())
    };
    facts.environment.commands(&[change]).concat()
}

/// The command that gives the file a new name, with a number in it if that name is taken.
pub fn rename(facts: &Facts, file: &Path, name: impl Fn(&str) -> PathBuf) -> String {
    let mut free = name("");
    let mut number = 1;
    while facts.files.is_taken(&free) {
        number += 1;
        free = name(&format!("-{number}"));
    }
    format!("{}mv -n {} {}", facts.system.sudo(), quoted(file), quoted(free))
}

/// The command that has the loader take or skip a DLL, unless an adapter registers it.
pub fn switch(dll: &Dll, enable: bool) -> String {
    let (key, name) = (quoted(&dll.key), quoted(&dll.name));
    format!("reg add {key} /v {name} /t REG_DWORD /d {} /f", u8::from(!enable))
}
