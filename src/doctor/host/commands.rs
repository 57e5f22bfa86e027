//! Changes to the environment as commands for bash, or on Windows for `cmd`.

use std::ffi::OsStr;

use itertools::Itertools;

use super::environment::{Change, Environment, Setting};
use crate::doctor::knowledge::variables::SHOWN;
use crate::text::quoted;

impl Environment {
    pub fn commands(&self, changes: &[Change]) -> Vec<String> {
        let settings = self.settings(changes);
        if cfg!(windows) {
            return settings.iter().map(|(name, setting)| for_cmd(name, setting)).collect();
        }
        let mut commands = Vec::new();
        // bash passes on a name such as `a.b`, but cannot change it.
        let (mut env_options, mut env_assignments) = (Vec::new(), Vec::new());
        for (name, setting) in &settings {
            let word = quoted(name);
            let value = match setting {
                Setting::Unset => None,
                Setting::Value(value) => Some(self.value_for_bash(name, value, changes)),
                Setting::NewFolder => Some("\"$(mktemp -d)\"".into()),
            };
            match (value, is_identifier(name)) {
                (None, true) => commands.push(format!("unset {word}")),
                (None, false) => env_options.push(format!("-u {word}")),
                (Some(value), true) => commands.push(format!("export {word}={value}")),
                (Some(value), false) => env_assignments.push(format!("{word}={value}")),
            }
        }
        let env_arguments = [env_options, env_assignments].concat();
        if !env_arguments.is_empty() {
            commands.push(format!("env {} PROGRAM", env_arguments.join(" ")));
        }
        commands
    }

    /// The innocent entries of a list may hold secrets, so the shell is left to supply them.
    fn value_for_bash(&self, name: &OsStr, value: &OsStr, changes: &[Change]) -> String {
        if SHOWN.iter().any(|shown| name == *shown) || self.entries(name).is_none() {
            return quoted(value);
        }
        let (mut added, mut removed) = (String::new(), Vec::new());
        for change in changes.iter().filter(|change| change.name() == name) {
            match change {
                Change::AddEntry(_, entry) => added = format!("{}:{added}", quoted(entry)),
                Change::RemoveEntry(_, entry) => removed.push(entry),
                Change::Unset(_) | Change::Set(..) | Change::NewFolder(_) => return quoted(value),
            }
        }
        let word = quoted(name);
        if removed.is_empty() {
            return format!("{added}\"${word}\"");
        }
        let patterns = removed.iter().map(|entry| format!("-e {}", quoted(entry))).join(" ");
        format!(r#"{added}"$(printenv {word} | tr : '\n' | grep -vxF {patterns} | paste -sd: -)""#)
    }
}

fn is_identifier(name: &OsStr) -> bool {
    let bytes = name.as_encoded_bytes();
    bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn for_cmd(name: &OsStr, setting: &Setting) -> String {
    let word = quoted(name);
    match setting {
        Setting::Unset => format!("set {word}="),
        Setting::Value(value) => {
            format!("set {}", quoted(format!("{}={}", name.display(), value.display())))
        }
        Setting::NewFolder => format!(r"set {word}=%TEMP%\%RANDOM%"),
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn bash_makes_the_change_that_was_tried_and_no_innocent_entry_is_shown(
            name in "[aB_][a.1-]{0,2}PATH",
            culprit in "[-/][a-c '$*\\\\\"]{0,3}",
            before in prop::collection::vec("/secret[a-c '$*]{0,2}", 0..3),
            after in prop::collection::vec("/secret[a-c '$*]{0,2}", 0..3),
        ) {
            let list = [&before[..], std::slice::from_ref(&culprit), &after].concat().join(":");
            let environment: Environment = [(&name, &list)].into_iter().collect();
            let change = Change::RemoveEntry(name.clone().into(), culprit);
            let command = environment.commands(&[change]).concat();
            prop_assert!(!command.contains("secret"));

            let show = format!("printenv {name}");
            let script = match command.strip_suffix("PROGRAM") {
                Some(start) => format!("{start}{show}"),
                None => format!("{command}; {show}"),
            };
            let output = Command::new("bash").args(["-c", &script]).env(&name, list).output()?;
            let left = String::from_utf8(output.stdout)?;
            prop_assert_eq!(left.trim_end_matches('\n'), [before, after].concat().join(":"));
        }
    }
}
