//! The ways in which a user may type a field's name.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::LazyLock;

use itertools::Itertools;
use strsim::damerau_levenshtein;

use super::field::Field;
use crate::features::{FEATURES, claims};
use crate::text::nearest;

/// What may be left out at the start of a symbol, in the form that [`plain`] gives.
const PREFIXES: [&str; 4] = ["cl-device-", "cl-platform-", "cl-driver-", "cl-"];

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Field, String> {
        static BY_NAME: LazyLock<HashMap<String, Field>> =
            LazyLock::new(|| Field::all().map(|field| (plain(field.name), field)).collect());
        let wanted = plain(text);
        if let Some(&field) = BY_NAME.get(&wanted) {
            return Ok(field);
        }
        match &symbols_ending_in(&wanted)[..] {
            [] => {}
            [only] => return Ok(*only),
            several => {
                let names = several.iter().map(|field| field.name).join(" or ");
                let short = if wanted == "version" { "opencl, driver, " } else { "" };
                return Err(format!("'{text}' is ambiguous; write {short}{names}"));
            }
        }
        // No table has every vendor's extensions. There are only as many as the user has typed.
        let name = wanted.replace('-', "_");
        let is_slip = FEATURES.iter().any(|known| damerau_levenshtein(known.name, &name) == 1);
        if claims::is_listable(&name) && !is_slip {
            return Ok(Field::feature(name.leak()));
        }
        let guess = guess(text).map(|name| format!("did you mean '{name}'? ")).unwrap_or_default();
        Err(format!("unknown field '{text}'; {guess}'clinfo fields' lists them"))
    }
}

/// A name in the form in which names are compared.
fn plain(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace('_', "-")
}

/// The symbols that are a prefix and then this.
fn symbols_ending_in(rest: &str) -> Vec<Field> {
    let mut found = Vec::new();
    for field in Field::all().filter(|field| field.param().is_some()) {
        let name = plain(field.name);
        if PREFIXES.iter().any(|prefix| name.strip_prefix(prefix) == Some(rest)) {
            found.push(field);
        }
    }
    found
}

/// The field that someone who typed this most likely meant.
fn guess(text: &str) -> Option<&'static str> {
    let names = || Field::all().map(|field| field.name);
    let ending = format!("-{}", plain(text));
    let whole = format!("CL_DEVICE_{}", text.trim());
    let is_slip = |name: &&str| damerau_levenshtein(&plain(name), &plain(&whole)) == 1;
    let joined = |name: &str| plain(name).replace('-', "");
    names()
        .find(|name| joined(name) == joined(text))
        .or_else(|| names().find(|name| plain(name).ends_with(&ending)))
        .or_else(|| nearest(text, names()))
        .or_else(|| names().find(is_slip))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(text: &str) -> Result<&'static str, String> {
        text.parse().map(|field: Field| field.name)
    }

    #[test]
    fn a_whole_name_is_never_taken_for_a_shortened_one() {
        for field in Field::all() {
            assert_eq!(name(field.name), Ok(field.name));
            assert_eq!(name(&field.name.replace('-', "_").to_uppercase()), Ok(field.name));
        }
    }

    #[test]
    fn a_prefix_can_be_left_out_unless_two_symbols_then_look_alike() {
        assert_eq!(name("global_mem_size"), Ok("CL_DEVICE_GLOBAL_MEM_SIZE"));
        assert_eq!(name("WARP-SIZE-NV"), Ok("CL_DEVICE_WARP_SIZE_NV"));
        assert_eq!(name("DRIVER_VERSION"), Ok("CL_DRIVER_VERSION"));
        assert_eq!(name("platform_profile"), Ok("CL_PLATFORM_PROFILE"));
        assert_eq!(
            name("PROFILE").unwrap_err(),
            "'PROFILE' is ambiguous; write CL_PLATFORM_PROFILE or CL_DEVICE_PROFILE"
        );
        assert!(name("version").unwrap_err().contains("write opencl, driver, CL_PLATFORM_VERSION"));
        assert!(name("sub-groups").unwrap_err().contains("did you mean 'subgroups'?"));
        assert!(name("mem_size").unwrap_err().starts_with("unknown field"));
    }
}
