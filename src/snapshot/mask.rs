//! Hiding names and UUIDs in a text.

use std::env;

use super::value::{UUID_GROUPS, is_uuid};

/// Stands for each hidden letter or digit.
pub const MASK: char = 'x';

const HOST: &str = "HOST";
const USER: &str = "USER";

/// Words that drivers use of themselves, and that system images give to users and hosts. They identify
/// nobody, and to replace them would only spoil a report, so they are hidden in paths alone.
const PUBLIC_WORDS: &str = "amd apple arm clover cpu cuda debian gpu intel linux llvm mali mesa \
    nvidia oclgrind opencl pocl qualcomm radeon rocm root rusticl tegra ubuntu";

/// What follows one of these is some user's name, though perhaps not this one's.
const HOMES: [&str; 3] = ["/home/", "/Users/", "\\Users\\"];

/// What NVIDIA and ROCm put before a card's UUID, or the start of one.
const UUID_PREFIXES: [&str; 2] = ["GPU-", "MIG-"];

/// Whether a UUID or the like was masked, or the driver gives zeros.
pub fn is_blank(identity: &str) -> bool {
    identity.chars().all(|c| c == MASK || c == '0' || !c.is_alphanumeric())
}

/// Whether a name in the text has been hidden, so that the text is not all known.
pub fn is_masked(text: &str) -> bool {
    let is_stand_in = |word: &str| matches!(word.split('_').next(), Some(HOST | USER));
    text.split(|c| !Place::Prose.is_in_word(c)).any(is_stand_in)
}

/// Names to hide in any letter case, each with its replacement.
#[derive(Default)]
pub struct Mask(Vec<(String, &'static str)>);

impl Mask {
    /// Hides the names of this host, of the given ones, and of the user.
    pub fn of<'a>(other_hosts: impl IntoIterator<Item = &'a str>) -> Mask {
        let mut mask = Mask::default();
        mask.hide_host(&gethostname::gethostname().to_string_lossy());
        for host in other_hosts {
            mask.hide_host(host);
        }
        for variable in ["USER", "LOGNAME", "USERNAME", "SUDO_USER"] {
            mask.hide(&env::var(variable).unwrap_or_default(), USER);
        }
        if let Some(home) = env::home_dir()
            && let Some(name) = home.file_name()
        {
            mask.hide(&name.to_string_lossy(), USER);
        }
        mask
    }

    fn hide_host(&mut self, host: &str) {
        self.hide(host, HOST);
        if let Some((short, _domain)) = host.split_once('.') {
            self.hide(short, HOST);
        }
    }

    fn hide(&mut self, name: &str, stand_in: &'static str) {
        // A bare number would match the parts of versions.
        if !name.chars().all(|c| c.is_ascii_digit()) {
            self.0.push((name.to_lowercase(), stand_in));
        }
    }

    pub fn apply(&self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut rest = text;
        let mut place = Place::Prose;
        while let Some(c) = rest.chars().next() {
            if matches!(c, '/' | '\\') {
                place = Place::Path;
            } else if c.is_whitespace() {
                place = Place::Prose;
            }
            let starts_word = !masked.ends_with(|last| place.is_in_word(last));
            let is_home = place == Place::Path && HOMES.iter().any(|home| masked.ends_with(home));
            if is_home && c.is_alphanumeric() {
                masked += USER;
                rest = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "._-".contains(c));
            } else if starts_word
                && let Some((length, stand_in)) = self.secret_at_start(rest, place)
            {
                masked += &stand_in;
                rest = &rest[length..];
            } else {
                masked.push(c);
                rest = &rest[c.len_utf8()..];
            }
        }
        masked
    }

    /// The length of what is to be hidden at the start of the text, and its replacement.
    fn secret_at_start(&self, text: &str, place: Place) -> Option<(usize, String)> {
        let ends_word = |length: usize| !text[length..].starts_with(|next| place.is_in_word(next));
        if let Some((prefix, digits)) = uuid_at_start(text)
            && ends_word(prefix.len() + digits.len())
        {
            let hidden = digits.replace(char::is_alphanumeric, &MASK.to_string());
            return Some((prefix.len() + digits.len(), format!("{prefix}{hidden}")));
        }
        for (name, stand_in) in &self.0 {
            if text.get(..name.len()).is_some_and(|start| start.to_lowercase() == *name)
                && ends_word(name.len())
                && (place == Place::Path || !PUBLIC_WORDS.split(' ').any(|word| word == name))
            {
                return Some((name.len(), (*stand_in).into()));
            }
        }
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Prose,
    Path,
}

impl Place {
    /// `/opt/amd_build` may name a user, and `cl_amd_fp64` does not.
    fn is_in_word(self, c: char) -> bool {
        c.is_alphanumeric() || (c == '_' && self == Place::Prose)
    }
}

/// A whole UUID, or a prefix and as much of one as follows it.
fn uuid_at_start(text: &str) -> Option<(&str, &str)> {
    for prefix in UUID_PREFIXES {
        if let Some((own, rest)) = text.split_at_checked(prefix.len())
            && own.eq_ignore_ascii_case(prefix)
            && rest.starts_with(|c: char| c.is_ascii_hexdigit())
        {
            let end = rest.find(|c: char| !c.is_ascii_hexdigit() && c != '-');
            return Some((own, &rest[..end.unwrap_or(rest.len())]));
        }
    }
    let length = UUID_GROUPS.iter().sum::<usize>() + UUID_GROUPS.len() - 1;
    let digits = text.get(..length)?;
    is_uuid(digits).then_some(("", digits))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mask() -> Mask {
        let mut mask = Mask::default();
        mask.hide_host("gpu7");
        for user in ["Al", "pocl", "3", ""] {
            mask.hide(user, USER);
        }
        mask
    }

    #[test]
    fn only_whole_names_and_uuids_are_masked() {
        for (text, masked) in [
            ("/home/al/local/AL_kit cl_al é", "/home/USER/local/USER_kit cl_al é"),
            ("/home/bo.b/x C:\\Users\\Bo\\x", "/home/USER/x C:\\Users\\USER\\x"),
            ("GPU7.lan gpu77", "HOST.lan gpu77"),
            ("PoCL 3.1 pocl.add.i8 /home/pocl", "PoCL 3.1 pocl.add.i8 /home/USER"),
            ("0123abcd-0000-1111-2222-0123456789AB,", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx,"),
            ("=GPU-8f3a1c2d,MIG-GPU-0123abcd-0000/1", "=GPU-xxxxxxxx,MIG-GPU-xxxxxxxx-xxxx/1"),
            ("GPU-accelerated", "GPU-accelerated"),
        ] {
            assert_eq!(mask().apply(text), masked);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_name_is_hidden_whatever_stands_around_it(
            before in "(.*[ /@(])?",
            name in "[gG][pP][uU]7",
            after in "([ /.)].*)?",
        ) {
            let masked = mask().apply(&format!("{before}{name}{after}"));
            prop_assert!(is_masked(&masked) && !masked.contains(&name));
        }
    }
}
