//! Taking out what identifies a machine or its user.

use std::env;

use super::value::{UUID_GROUPS, is_uuid};
use super::{Answers, Cause, Culprit, NullCall, Snapshot, Value};
use crate::catalog;

/// Stands for each hidden letter or digit.
pub const MASK: char = 'x';

/// Whether a UUID or the like was masked, or the driver gives zeros.
pub fn is_blank(identity: &str) -> bool {
    identity.chars().all(|c| c == MASK || c == '0' || !c.is_alphanumeric())
}

/// Whole words to hide, each with its replacement.
pub struct Mask(Vec<(String, &'static str)>);

impl Mask {
    /// Hides the names of this host, of the given one, and of the user.
    pub fn of(host: Option<&str>) -> Mask {
        let own = gethostname::gethostname().to_string_lossy().into_owned();
        let hosts = [Some(&*own), host].into_iter().flatten();
        let hosts = hosts.flat_map(|host| [host, host.split('.').next().unwrap_or(host)]);
        let home = env::home_dir().and_then(|home| Some(home.file_name()?.to_str()?.to_owned()));
        let users = ["USER", "LOGNAME", "USERNAME", "SUDO_USER"].map(|name| env::var(name).ok());
        let users = users.into_iter().chain([home]).flatten().map(|user| (user, "USER"));
        let words = hosts.map(|host| (host.into(), "HOST")).chain(users);
        Mask(words.filter(|(word, _)| !word.is_empty()).collect())
    }

    pub fn apply(&self, text: &str) -> String {
        let masked = self.0.iter().fold(text.into(), |text: String, (word, stand_in)| {
            replace_words(&text, stand_in, |rest| rest.starts_with(word).then_some(word.len()))
        });
        let uuid = UUID_GROUPS.map(|digits| MASK.to_string().repeat(digits)).join("-");
        replace_words(&masked, &uuid, |rest| is_uuid(rest.get(..uuid.len())?).then_some(uuid.len()))
    }
}

/// `length` tells whether a text starts with what is to be replaced.
fn replace_words(text: &str, stand_in: &str, length: impl Fn(&str) -> Option<usize>) -> String {
    let (mut replaced, mut rest, mut is_path) = (String::new(), text, false);
    while let Some(c) = rest.chars().next() {
        is_path = matches!(c, '/' | '\\') || (is_path && !c.is_whitespace());
        // `/opt/amd_build` may name a user, and `cl_amd_fp64` does not.
        let is_word = |c: char| c.is_alphanumeric() || (c == '_' && !is_path);
        let is_whole =
            |&end: &usize| !replaced.ends_with(is_word) && !rest[end..].starts_with(is_word);
        let (shown, end) = match length(rest).filter(is_whole) {
            Some(end) => (stand_in, end),
            None => (&rest[..c.len_utf8()], c.len_utf8()),
        };
        replaced += shown;
        rest = &rest[end..];
    }
    replaced
}

impl Snapshot {
    pub fn anonymize(&mut self, mask: &Mask) {
        let hide = |text: &mut String| *text = mask.apply(text);
        self.origin.host = None;
        for platform in &mut self.platforms {
            let lists = [Some(&mut platform.online), platform.offline.as_mut()];
            let devices = lists.into_iter().flatten().flatten().flatten();
            devices.chain([&mut platform.answers]).for_each(|answers| anonymize(answers, mask));
        }
        for NullCall { devices, platform, outcome, .. } in &mut self.null_behavior {
            devices.iter_mut().chain(platform).chain([outcome]).for_each(hide);
        }
        if let Some(Cause::NoLoader(reason)) = self.start_failure.as_mut().map(|f| &mut f.cause) {
            hide(reason);
        }
        for fault in &mut self.faults {
            match &mut fault.culprit {
                Culprit::Loader => {}
                Culprit::Platform { platform_name, .. } => platform_name.iter_mut().for_each(hide),
                Culprit::Device { name, platform_name, .. } => {
                    name.iter_mut().chain(platform_name).for_each(hide)
                }
                Culprit::Icds(icds) => icds.iter_mut().for_each(|icd| {
                    icd.contents = mask.apply(&icd.library()).into();
                    icd.file =
                        icd.file.take().map(|file| mask.apply(&file.to_string_lossy()).into());
                }),
            }
        }
    }
}

fn anonymize(answers: &mut Answers, mask: &Mask) {
    for (&id, answer) in answers {
        let Ok(Value::Text(text)) = answer else { continue };
        *text = match catalog::by_id(id).is_some_and(|param| param.is_private()) {
            true => text.replace(char::is_alphanumeric, &MASK.to_string()),
            false => mask.apply(text),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_and_uuids_are_masked() {
        let mask = Mask(vec![("gpu7".into(), "HOST"), ("al".into(), "USER")]);
        assert_eq!(
            mask.apply(
                "/home/al/local/al_kit gpu7.lan gpu77 cl_al é GPU-0123abcd-0000-1111-2222-0123456789ab,"
            ),
            "/home/USER/local/USER_kit HOST.lan gpu77 cl_al é GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx,"
        );
    }
}
