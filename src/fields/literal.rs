//! Values as people type them.

use itertools::join;

use super::datum::Datum;
use super::short::type_word;
use super::version::{components, is_dotted};
use crate::catalog::images::ImageFormat;
use crate::catalog::names::{DEVICE_TYPES, Name, Names};
use crate::catalog::*;
use crate::report::notation::dotted_version;
use crate::snapshot::{PciAddress, is_uuid};

/// What divides items. A backslash is how the report shows a tab or a line break.
const SEPARATORS: [char; 6] = [' ', '\t', ',', ';', '|', '\\'];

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

/// The least that a bare number can mean for these sizes. A smaller one has lost its unit, and every
/// device would have that much.
const LEAST_BYTES: [(&Param, u64); 8] = [
    (CL_DEVICE_GLOBAL_MEM_SIZE, 1_000_000),
    (CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1_000_000),
    (CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 1024),
    (CL_DEVICE_LOCAL_MEM_SIZE, 1024),
    (CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, 1024),
    (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1024),
    (CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD, 1024),
    (CL_DEVICE_PRINTF_BUFFER_SIZE, 1024),
];

/// Whether it is a bare number that nobody would mean as that many bytes of this parameter.
pub fn lacks_unit(text: &str, param: &Param) -> bool {
    let Some(&(_, least)) = LEAST_BYTES.iter().find(|(own, _)| *own == param) else { return false };
    text.trim().parse().is_ok_and(|bytes: f64| 0.0 < bytes && bytes < least as f64)
}

pub fn parse_bytes(text: &str, param: &Param) -> Result<Datum, String> {
    if lacks_unit(text, param) {
        return Err(format!("add a unit, as in {text}GB, {text}MB or {text}KiB"));
    }
    parse_size(text).map(|bytes| Datum::Number(bytes.into()))
}

/// As in coreutils, `4G` and `4GiB` are powers of 1024, and `4GB` of 1000.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let config = parse_size::Config::new();
    let config = if text.ends_with(['b', 'B']) { config } else { config.with_binary() };
    let bytes = config.parse_size(text);
    bytes.map_err(|_| format!("'{text}' is not a size such as 4GiB, 1.5G or 500MB"))
}

/// A whole symbol, or enough of its end to tell it from the others: `gpu`, `read-write-cache`.
pub fn parse_name(text: &str, names: &'static Names) -> Result<&'static str, String> {
    let ending = format!("_{}", text.to_ascii_uppercase().replace('-', "_"));
    let fits = |name: &&Name| format!("_{}", name.symbol.to_ascii_uppercase()).ends_with(&ending);
    match names.known.iter().filter(fits).collect::<Vec<_>>()[..] {
        [only] => Ok(only.symbol),
        _ => {
            let symbols = join(names.known.iter().map(|name| name.symbol), ", ");
            Err(format!("expected one of these, or its last words: {symbols}"))
        }
    }
}

/// One device type, or several with commas between.
pub fn parse_types(text: &str) -> Result<Datum, String> {
    let mut words = Vec::new();
    for word in text.split(',') {
        match parse_name(word.trim(), DEVICE_TYPES) {
            Ok(symbol) if !symbol.ends_with("DEFAULT") => words.push(type_word(symbol)),
            _ => return Err("expected gpu, cpu, accelerator or custom".into()),
        }
    }
    Ok(Datum::Text(words.join(",")))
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
    if is_uuid(uuid) {
        Ok(Datum::Text(uuid.into()))
    } else {
        Err(format!("'{text}' is not a whole UUID; ~ matches part of one"))
    }
}

fn parse_extension(text: &str) -> Result<String, String> {
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && text.to_ascii_lowercase().starts_with("cl") {
        Ok(text.into())
    } else {
        Err(format!("'{text}' is not the whole name of one extension, such as cl_khr_fp64"))
    }
}

/// One item of the parameter's list, or all the extents, spelled as the field has them.
pub fn parse_item(text: &str, param: &Param) -> Result<Datum, String> {
    let item = if param.lists_extensions() {
        parse_extension(text)?
    } else if param.object == Object::Context {
        let complaint = || format!("'{text}' is not one image format, such as RGBA/HALF_FLOAT");
        ImageFormat::parse(text).ok_or_else(complaint)?.to_string()
    } else if matches!(param.kind, Kind::NameVersions) {
        parse_named_version(text)?
    } else if matches!(param.kind, Kind::Extents) && parse_number(text, "").is_err() {
        parse_extents(text)?
    } else if text.contains(SEPARATORS) {
        return Err("give each item on its own".into());
    } else if matches!(param.kind, Kind::Ints | Kind::Sizes | Kind::Extents | Kind::Array(..)) {
        parse_number(text, "")?.bare()
    } else if param == CL_DEVICE_IL_VERSION && !is_language(text) {
        return Err(format!("'{text}' is not a whole item such as SPIR-V_1.2; ~ matches a part"));
    } else {
        text.into()
    };
    Ok(Datum::Text(item))
}

/// Whether it is like `SPIR-V_1.2`.
fn is_language(text: &str) -> bool {
    text.rsplit_once('_')
        .is_some_and(|(_, version)| is_dotted(version) && version.split('.').count() == 2)
}

fn parse_extents(text: &str) -> Result<String, String> {
    let parts = text.split(['x', 'X', '×', ' ', ',']).filter(|part| !part.is_empty());
    match parts.map(str::parse).collect::<Result<Vec<u64>, _>>() {
        Ok(sizes) if sizes.len() >= 3 => Ok(join(sizes, " ")),
        _ => Err(format!("'{text}' is neither one size nor all, such as 1024x1024x64")),
    }
}

/// A name, with or without a version: `SPIR-V:1.2`, or `SPIR-V:0x402000` as in raw output.
fn parse_named_version(text: &str) -> Result<String, String> {
    let complaint = || format!("'{text}' is not one name, or one such as SPIR-V:1.2");
    let (name, version) = match text.split_once(':') {
        Some((name, version)) => (name.trim(), Some(version.trim())),
        None => (text, None),
    };
    let ending = name.rsplit(['_', '-', '@']).next().unwrap_or(name);
    let ends_with_version = is_dotted(ending) && ending.contains('.');
    let is_one_name = name.eq_ignore_ascii_case("OpenCL C") || !name.contains(SEPARATORS);
    if ends_with_version || !is_one_name {
        return Err(complaint());
    }
    match version {
        Some(version) => Ok(format!("{name}:{}", three_numbers(version).ok_or_else(complaint)?)),
        None => Ok(name.into()),
    }
}

/// A `cl_version` as major, minor and patch.
fn three_numbers(version: &str) -> Option<String> {
    if let Some(digits) = version.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(dotted_version);
    }
    let mut numbers = components(version)?;
    if !is_dotted(version) || numbers.len() > 3 {
        return None;
    }
    numbers.resize(3, 0);
    Some(join(numbers, "."))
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
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in ["G", "-1G", "4 gigs", "1,5G", "1.2.3G", "99999999999T"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spaces_and_letter_case_change_no_requirement(
            field in prop::sample::select(Field::all().map(|field| field.name).collect::<Vec<_>>()),
            operator in "[=!<>~]{1,2}",
            value in r"[0-9.]{1,5}(g|mb)?|yes|gpu|[^=!<>~]{0,4}",
        ) {
            let read = |text: String| {
                text.parse::<Requirement>().map(|r| (r.field.name, r.operator(), r.wanted()))
            };
            let spaced = read(format!(" {} {operator} {value} ", field.to_uppercase()));
            prop_assert_eq!(read(format!("{field}{operator}{value}")), spaced);
        }
    }
}
