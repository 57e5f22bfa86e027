//! Hiding names and UUIDs in a text.

use std::env;

use super::value::{UUID_GROUPS, is_uuid};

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
    pub fn of(other_host: Option<&str>) -> Mask {
        let mut mask = Mask(Vec::new());
        let own_host = gethostname::gethostname();
        for host in [&*own_host.to_string_lossy()].into_iter().chain(other_host) {
            mask.hide(host, "HOST");
            if let Some((short, _domain)) = host.split_once('.') {
                mask.hide(short, "HOST");
            }
        }
        for variable in ["USER", "LOGNAME", "USERNAME", "SUDO_USER"] {
            mask.hide(&env::var(variable).unwrap_or_default(), "USER");
        }
        if let Some(home) = env::home_dir()
            && let Some(name) = home.file_name()
        {
            mask.hide(&name.to_string_lossy(), "USER");
        }
        mask
    }

    fn hide(&mut self, word: &str, stand_in: &'static str) {
        if !word.is_empty() {
            self.0.push((word.into(), stand_in));
        }
    }

    pub fn apply(&self, text: &str) -> String {
        let mut masked = text.to_owned();
        for (word, stand_in) in &self.0 {
            masked = replace_words(&masked, stand_in, |rest| {
                rest.starts_with(word).then_some(word.len())
            });
        }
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
