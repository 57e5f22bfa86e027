//! Values as people type them.

use super::Datum;
use crate::catalog::names::{Name, Names};
use crate::snapshot::{PciAddress, is_uuid};
use crate::text::joined;

pub fn parse_flag(text: &str) -> Result<Datum, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" | "cl_true" => Ok(Datum::Flag(true)),
        "false" | "no" | "0" | "cl_false" => Ok(Datum::Flag(false)),
        _ => Err(format!("'{text}' is neither true nor false")),
    }
}

/// Decimal or hexadecimal, with or without the field's unit.
pub fn parse_number(text: &str, unit: &str) -> Result<Datum, String> {
    let (lower, unit) = (text.to_ascii_lowercase(), unit.trim());
    let number = match lower.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => lower.strip_suffix(&unit.to_ascii_lowercase()).unwrap_or(&lower).trim().parse(),
    };
    let of_unit = if unit.is_empty() { String::new() } else { format!(" of {unit}") };
    number.map(Datum::Number).map_err(|_| format!("'{text}' is not a whole number{of_unit}"))
}

/// As in coreutils, `4G` and `4GiB` are powers of 1024, and `4GB` of 1000.
pub fn parse_bytes(text: &str) -> Result<Datum, String> {
    let config = parse_size::Config::new();
    let config = if text.ends_with(['b', 'B']) { config } else { config.with_binary() };
    let bytes = config.parse_size(text).map(|bytes| Datum::Number(bytes.into()));
    bytes.map_err(|_| format!("'{text}' is not a size such as 4GiB, 1.5G or 500MB"))
}

/// A whole symbol, or enough of its end to tell it from the others: `gpu`, `read-write-cache`.
pub fn parse_name(text: &str, names: &'static Names) -> Result<&'static str, String> {
    let ending = format!("_{}", text.to_ascii_uppercase().replace('-', "_"));
    let fits = |name: &&Name| format!("_{}", name.symbol.to_ascii_uppercase()).ends_with(&ending);
    match names.known.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => Ok(only.symbol),
        _ => {
            let symbols = joined(names.known.iter().map(|name| name.symbol), ", ");
            Err(format!("expected one of these, or its last words: {symbols}"))
        }
    }
}

/// As lspci or nvidia-smi prints it.
pub fn parse_pci(text: &str) -> Result<Datum, String> {
    let address =
        PciAddress::parse(text).map(|address| Datum::Text(address.with_domain().to_string()));
    address.ok_or_else(|| format!("'{text}' is not a PCI address such as 0000:17:00.0"))
}

/// With or without nvidia-smi's prefix.
pub fn parse_uuid(text: &str) -> Result<Datum, String> {
    let uuid = text.strip_prefix("GPU-").unwrap_or(text);
    match is_uuid(uuid) {
        true => Ok(Datum::Text(uuid.into())),
        false => Err(format!("'{text}' is not a whole UUID; ~ matches part of one")),
    }
}

pub fn parse_extension(text: &str) -> Result<Datum, String> {
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match is_word && text.to_ascii_lowercase().starts_with("cl") {
        true => Ok(Datum::Text(text.into())),
        false => {
            Err(format!("'{text}' is not the whole name of one extension, such as cl_khr_fp64"))
        }
    }
}

pub fn is_dotted(text: &str) -> bool {
    text.split('.').all(|part| part.parse::<u64>().is_ok() && !part.starts_with('+'))
}

/// The first dotted number in the text, less its trailing zeros so that 3 equals 3.0.
pub fn components(text: &str) -> Option<Vec<u64>> {
    let from_digit = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let dotted = from_digit.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let parts = dotted.split('.').take_while(|part| !part.is_empty());
    let mut numbers: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    while numbers.pop_if(|last| *last == 0).is_some() {}
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fields::{Field, Requirement};

    #[test]
    fn sizes_mean_what_the_manual_says() {
        for (text, bytes) in [
            ("4G", 4 << 30),
            ("4 GiB", 4 << 30),
            ("4gi", 4 << 30),
            ("1.5gib", 3 << 29),
            ("4GB", 4_000_000_000),
            ("4 gb", 4_000_000_000),
            ("48k", 48 << 10),
            ("4096", 4096),
            ("512B", 512),
        ] {
            assert_eq!(parse_bytes(text), Ok(Datum::Number(bytes)), "{text}");
        }
        for text in ["G", "-1G", "4 gigs", "1,5G", "1.2.3G", "99999999999T"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_version_is_found_among_a_vendors_words() {
        assert_eq!(components("OpenCL C 1.2 PoCL"), Some(vec![1, 2]));
        assert_eq!(components("3600.0 (HSA1.1,LC)"), Some(vec![3600]));
        assert_eq!(components("3.1+debian"), Some(vec![3, 1]));
        assert_eq!(components("unknown"), None);
        assert!(components("390.30") > components("390.4"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn versions_order_as_their_numbers_do(a: [u8; 3], b: [u8; 3]) {
            let read = |numbers: [u8; 3]| components(&format!("v{} beta", joined(numbers, ".")));
            prop_assert_eq!(read(a).cmp(&read(b)), a.cmp(&b));
        }

        #[test]
        fn spaces_and_letter_case_change_no_requirement(
            field in prop::sample::select(Field::all().map(|field| field.name).collect::<Vec<_>>()),
            operator in "[=!<>~]{1,2}",
            value in r"[0-9.]{1,5}(g|mb)?|yes|gpu|[^=!<>~]{0,4}",
        ) {
            let read = |text: String| {
                text.parse::<Requirement>().map(|r| (r.field.name, r.operator(), r.wanted))
            };
            let spaced = read(format!(" {} {operator} {value} ", field.to_uppercase()));
            prop_assert_eq!(read(format!("{field}{operator}{value}")), spaced);
        }
    }
}
