//! The user's environment, and changes to it. A trial and the command that is advised are both made
//! from the same changes, so that what is advised is what was tried.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};

use indexmap::IndexMap;
use itertools::Itertools;

use crate::doctor::knowledge::variables::{
    CHOOSE_DRIVERS, LIKELY, LISTS, RUSTICL_ENABLE, SHOWN, SYSTEM_PROGRAMS, WINDOWS_OWN,
    is_gpu_filter,
};
use crate::text::quoted;

#[derive(Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Unset(OsString),
    /// Takes one entry out of a list.
    RemoveEntry(OsString, String),
    /// Puts an entry first in a list.
    AddEntry(&'static str, String),
    Set(&'static str, OsString),
    /// Has the variable name a new, empty folder.
    NewFolder(&'static str),
}

/// What changes make of a variable.
#[derive(Debug, PartialEq)]
pub enum Setting {
    Unset,
    Value(OsString),
    NewFolder,
}

impl Change {
    pub fn unset(name: &str) -> Change {
        Change::Unset(name.into())
    }

    pub fn name(&self) -> &OsStr {
        match self {
            Change::Unset(name) | Change::RemoveEntry(name, _) => name,
            Change::AddEntry(name, _) | Change::Set(name, _) | Change::NewFolder(name) => {
                name.as_ref()
            }
        }
    }

    /// Whether drivers are known to read such a variable.
    pub fn is_likely(&self) -> bool {
        let name = self.name().to_string_lossy();
        name.ends_with("PATH") || LIKELY.iter().any(|start| name.starts_with(start))
    }
}

impl Environment {
    pub fn of_process() -> Environment {
        env::vars_os().collect()
    }

    pub fn get(&self, name: impl AsRef<OsStr>) -> Option<&OsString> {
        self.0.get(&key(name.as_ref()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)?.to_string_lossy().into())
    }

    /// `NAME=VALUE`, if the variable is set.
    pub fn assignment(&self, name: &str) -> Option<String> {
        Some(format!("{name}={}", quoted(self.get(name)?)))
    }

    /// The variables that a report may show without a reason. Any other may hold a secret.
    pub fn shown(&self) -> impl Iterator<Item = (&'static str, &OsString)> {
        SHOWN.iter().filter_map(|&name| Some((name, self.get(name)?)))
    }

    /// The names of the GPU filters that are set.
    pub fn filters(&self) -> Vec<String> {
        let names = self.0.keys().map(|name| name.to_string_lossy());
        names.filter(|name| is_gpu_filter(name)).map(String::from).collect()
    }

    /// The changes that together leave a bare environment, each as small as can be. The likely causes
    /// come first.
    pub fn removals(&self) -> Vec<Change> {
        let mut removals = Vec::new();
        for name in self.0.keys().filter(|name| !is_kept(&name.to_string_lossy())) {
            if name == "HOME" {
                // Without a home, drivers put their caches in folders that other users share.
                removals.push(Change::NewFolder("HOME"));
            } else if let Some(entries) = self.entries(name) {
                for entry in entries.into_iter().unique() {
                    if name != "PATH" || !SYSTEM_PROGRAMS.contains(&entry.as_str()) {
                        removals.push(Change::RemoveEntry(name.clone(), entry));
                    }
                }
            } else {
                removals.push(Change::Unset(name.clone()));
            }
        }
        removals.sort_by_key(|change| !change.is_likely());
        removals
    }

    /// `None` unless it is set, and is a list of paths by its name or by its looks.
    pub fn entries(&self, name: impl AsRef<OsStr>) -> Option<Vec<String>> {
        let value = self.get(&name)?.to_str().filter(|value| !value.is_empty())?;
        let name = name.as_ref().to_string_lossy();
        let entries = split(&name, value);
        let has_only_paths = entries.len() > 1 && entries.iter().all(|e| e.starts_with('/'));
        let is_list = name.ends_with("PATH") || LISTS.contains(&&*name) || has_only_paths;
        is_list.then_some(entries)
    }

    /// What the changes make of each variable that they touch, when they are made in order.
    pub fn settings(&self, changes: &[Change]) -> IndexMap<OsString, Setting> {
        let mut settings = IndexMap::new();
        for change in changes {
            let name = change.name();
            let value = match settings.get(name) {
                Some(Setting::Value(value)) => Some(value),
                Some(Setting::Unset | Setting::NewFolder) => None,
                None => self.get(name),
            };
            let setting = changed(value.map(OsString::as_os_str).unwrap_or_default(), change);
            settings.insert(name.to_owned(), setting);
        }
        settings
    }
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Environment {
        let variables = variables.into_iter();
        Environment(variables.map(|(name, value)| (key(&name.into()), value.into())).collect())
    }
}

/// Windows disregards the case of a name.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.into() }
}

fn is_kept(name: &str) -> bool {
    // cmd keeps each drive's current folder in a variable such as `=C:`.
    let is_windows_own = WINDOWS_OWN.contains(&name) || name.starts_with('=');
    name.starts_with("CLINFO_")
        || CHOOSE_DRIVERS.contains(&name)
        || (cfg!(windows) && is_windows_own)
}

fn separator(name: &str) -> &'static str {
    match name {
        RUSTICL_ENABLE => ",",
        _ if cfg!(windows) => ";",
        _ => ":",
    }
}

fn split(name: &str, list: &str) -> Vec<String> {
    match name {
        "LD_PRELOAD" => {
            list.split([':', ' ']).filter(|entry| !entry.is_empty()).map(String::from).collect()
        }
        "LD_LIBRARY_PATH" => list.split([':', ';']).map(String::from).collect(),
        _ => list.split(separator(name)).map(String::from).collect(),
    }
}

fn changed(value: &OsStr, change: &Change) -> Setting {
    match change {
        Change::Unset(_) => Setting::Unset,
        Change::Set(_, value) => Setting::Value(value.clone()),
        Change::NewFolder(_) => Setting::NewFolder,
        Change::RemoveEntry(name, entry) => {
            let name = name.to_string_lossy();
            let mut entries = split(&name, &value.to_string_lossy());
            entries.retain(|other| other != entry);
            let list = entries.join(separator(&name));
            if list.is_empty() { Setting::Unset } else { Setting::Value(list.into()) }
        }
        Change::AddEntry(name, entry) => {
            let mut list = OsString::from(entry);
            if !value.is_empty() {
                list.push(separator(name));
                list.push(value);
            }
            Setting::Value(list)
        }
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_bare_environment_keeps_the_systems_programs_and_the_choice_of_drivers() {
        let environment: Environment = [
            ("HOME", "/home/a"),
            ("LD_PRELOAD", "a.so b.so"),
            ("OCL_ICD_VENDORS", "/v"),
            ("PATH", "/opt/bin:/usr/bin"),
            ("URL", "https://example.org:80"),
        ]
        .into_iter()
        .collect();
        assert_eq!(
            environment.commands(&environment.removals()),
            [
                "unset LD_PRELOAD",
                r#"export PATH="$(printenv PATH | tr : '\n' | grep -vxF -e /opt/bin | paste -sd: -)""#,
                "export HOME=\"$(mktemp -d)\"",
                "unset URL"
            ]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn removing_an_entry_keeps_the_others_in_order(entries in prop::collection::vec("/[a-c ']{1,2}", 2..6)) {
            let environment: Environment = [("ANY", entries.join(":"))].into_iter().collect();
            let first = environment.removals().remove(0);
            let rest = entries.iter().filter(|entry| **entry != entries[0]).join(":");
            let wanted = if rest.is_empty() { Setting::Unset } else { Setting::Value(rest.into()) };
            prop_assert_eq!(&environment.settings(&[first])[0], &wanted);
        }
    }
}
