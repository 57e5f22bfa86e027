//! Which distribution this is, by `os-release`.

use std::env;

use crate::doctor::knowledge::packages::{
    self, CODENAMES, FAMILIES, Family, IMAGES, Package, Software, Version,
};
use crate::sys::root::Root;

#[derive(Default)]
pub struct Distribution {
    /// As it calls itself.
    pub name: Option<String>,
    /// Whose packages and installer it has.
    pub family: Option<Family>,
    /// The version of that family.
    pub version: Option<Version>,
}

impl Distribution {
    pub fn examine(root: &Root) -> Distribution {
        let mut text = root.read("/etc/os-release");
        if text.is_empty() {
            text = root.read("/usr/lib/os-release");
        }
        // Android has no such file. A distribution that runs inside Termux has its own.
        if text.is_empty() && is_termux(root) {
            let name = Some("Termux on Android".into());
            return Distribution { name, family: Some(Family::Termux), version: None };
        }
        let mut distribution = Distribution::parse(&text);
        // The system is an image, and its family's installer does not change it.
        if root.has("/run/ostree-booted") {
            distribution.family = None;
        }
        distribution
    }

    pub fn parse(text: &str) -> Distribution {
        let id = field(text, "ID").unwrap_or_default();
        let mut relatives = field(text, "ID_LIKE").unwrap_or_default().split_whitespace();
        let own_family = family(id);
        let version = match field(text, "VERSION_ID") {
            Some(number) if own_family.is_some() => parse_version(number),
            _ => version_by_codename(text),
        };
        let variant = field(text, "VARIANT_ID").unwrap_or_default();
        let is_image = IMAGES.contains(&id) || IMAGES.contains(&variant);
        Distribution {
            name: field(text, "PRETTY_NAME").or(field(text, "ID")).map(String::from),
            family: if is_image { None } else { own_family.or(relatives.find_map(family)) },
            version,
        }
    }

    pub fn package(&self, software: Software) -> Option<&'static Package> {
        packages::find(software, self.family?, self.version)
    }
}

fn is_termux(root: &Root) -> bool {
    root.has("/data/data/com.termux")
        || env::var_os("TERMUX_VERSION").is_some()
        || env::var("PREFIX").is_ok_and(|prefix| prefix.contains("/com.termux/"))
}

fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let value = lines.find_map(|line| line.trim().strip_prefix(key)?.strip_prefix('='))?;
    Some(value.trim_matches(['"', '\'']))
}

fn family(id: &str) -> Option<Family> {
    FAMILIES.iter().find(|(own, _)| *own == id).map(|(_, family)| *family)
}

fn parse_version(text: &str) -> Option<Version> {
    let mut parts = text.split('.');
    let major: u16 = parts.next()?.parse().ok()?;
    let minor: u8 = parts.next().unwrap_or("0").parse().ok()?;
    Some(Version::from(major) * 100 + Version::from(minor))
}

fn version_by_codename(text: &str) -> Option<Version> {
    let keys = ["UBUNTU_CODENAME", "DEBIAN_CODENAME", "VERSION_CODENAME"];
    let codename = keys.iter().find_map(|key| field(text, key))?;
    CODENAMES.iter().find(|(own, _)| *own == codename).map(|(_, version)| *version)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_derivative_has_its_familys_packages_and_version() {
        for (text, family, version) in [
            ("ID=debian\nVERSION_ID=\"13\"", Some(Family::Debian), Some(1300)),
            ("ID=debian\r\nVERSION_CODENAME=forky\r\n", Some(Family::Debian), Some(1400)),
            ("VERSION_ID='24.04'\nID=ubuntu\nID_LIKE=debian", Some(Family::Ubuntu), Some(2404)),
            (
                "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=22\nUBUNTU_CODENAME=noble",
                Some(Family::Ubuntu),
                Some(2404),
            ),
            ("ID=rocky\nID_LIKE=\"rhel centos fedora\"", Some(Family::RedHat), None),
            ("ID=opensuse-tumbleweed\nID_LIKE=\"opensuse suse\"", Some(Family::Suse), None),
            ("ID=gentoo", None, None),
            ("ID=fedora\nVARIANT_ID=silverblue", None, None),
            ("ID=\"opensuse-microos\"\nID_LIKE=\"suse opensuse\"", None, None),
        ] {
            let found = Distribution::parse(text);
            assert_eq!((found.family, found.version), (family, version), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn other_lines_do_not_change_the_family(noise in "(#.{0,9}\n|[A-H_]{1,9}=.{0,9}\n|VERSION_ID=[0-9.]{0,12}\n){0,5}") {
            let found = Distribution::parse(&format!("{noise}ID=arch\n{noise}"));
            prop_assert_eq!(found.family, Some(Family::Arch));
        }
    }
}
