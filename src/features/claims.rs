//! Which features a device claims, and which cases it can therefore be given.

use itertools::Itertools;

use super::case::{Case, Dialect};
use super::feature::{Claim, Method};
use super::table::{CONDITIONS, FEATURES, OPENCL_C_2, find};
use crate::catalog::*;
use crate::snapshot::{ApiVersion, Subject, Value};

const FEATURE_PREFIX: &str = "__opencl_c_";
/// How the names of extensions start. Anything else that starts with `cl_` is a mistyped symbol.
const EXTENSION_PREFIXES: &str = "cl_khr_ cl_ext_ cl_exp_ cles_khr_ cl_altera_ cl_amd_ cl_apple_ \
    cl_arm_ cl_img_ cl_intel_ cl_mesa_ cl_nv_ cl_pocl_ cl_qcom_";

/// Whether a device could list this name.
pub fn is_listable(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut prefixes = EXTENSION_PREFIXES.split(' ').chain([FEATURE_PREFIX]);
    is_extension_name(&name)
        && prefixes.any(|prefix| name.starts_with(prefix) && name.len() > prefix.len())
}

/// Whether a device could list it among its extensions.
pub fn is_extension(name: &str) -> bool {
    is_listable(name) && !name.starts_with(FEATURE_PREFIX)
}

fn claim_of(name: &str) -> Claim {
    let condition = CONDITIONS.iter().find(|(own, _)| *own == name);
    match (find(name), condition) {
        (Some(feature), _) => feature.claim,
        (None, Some(&(_, gate))) => Claim::Implied(gate),
        (None, None) => Claim::Listed,
    }
}

/// The list that the name would be in.
fn list_of(name: &str) -> &'static Param {
    if name.starts_with(FEATURE_PREFIX) {
        CL_DEVICE_OPENCL_C_FEATURES
    } else {
        CL_DEVICE_EXTENSIONS
    }
}

/// The answers that say whether a device has the feature.
pub fn params(name: &str) -> Vec<&'static Param> {
    let params = match claim_of(name) {
        Claim::Listed => vec![list_of(name)],
        Claim::ListedOr(gate) => [vec![list_of(name)], gate.inputs()].concat(),
        Claim::Implied(gate) => gate.inputs(),
        Claim::Language(_) => vec![CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_OPENCL_C_VERSION],
    };
    params.into_iter().unique_by(|param| param.id).collect()
}

/// `None` if that is unknown.
pub fn has(device: Subject, name: &str) -> Option<bool> {
    let list = list_of(name);
    let has_list = device.meets(&list.gate) != Some(false);
    match claim_of(name) {
        Claim::Listed | Claim::ListedOr(_) if has_list => {
            let is_listed =
                names_in(device, list)?.iter().any(|own| own.eq_ignore_ascii_case(name));
            (is_listed || !device.is_partial(list)).then_some(is_listed)
        }
        Claim::Listed => Some(false),
        Claim::ListedOr(gate) | Claim::Implied(gate) => device.meets(&gate),
        Claim::Language(version) => Some(device.c_versions()?.contains(&version)),
    }
}

fn names_in<'a>(device: Subject<'a>, list: &Param) -> Option<Vec<&'a str>> {
    match device.value(list)? {
        Value::Text(text) => Some(text.split_ascii_whitespace().collect()),
        Value::Versions(items) => Some(items.iter().map(|item| item.name.as_str()).collect()),
        _ => None,
    }
}

/// Every claim: those of the table in its order, and then the device's other names.
pub fn all(device: Subject) -> Vec<String> {
    let mut listed = Vec::new();
    for list in [CL_DEVICE_EXTENSIONS, CL_DEVICE_OPENCL_C_FEATURES] {
        listed.extend(names_in(device, list).unwrap_or_default());
    }
    // What OpenCL C 1 has of the named features is in other rows, under the names that it knows.
    let is_named_otherwise =
        |claim| matches!(claim, Claim::ListedOr(_)) && device.meets(&OPENCL_C_2) != Some(true);
    let mut names = Vec::new();
    for feature in FEATURES {
        let is_implied =
            !is_named_otherwise(feature.claim) && has(device, feature.name) == Some(true);
        if is_implied || listed.contains(&feature.name) {
            names.push(feature.name.to_owned());
        }
    }
    names.extend(listed.into_iter().map(String::from));
    for version in device.c_versions().unwrap_or_default() {
        names.push(format!("opencl-c-{version}"));
    }
    names.into_iter().unique().collect()
}

/// What must be asked to list a device's claims, and to choose its cases.
pub fn params_for_tests() -> Vec<&'static Param> {
    let mut all = vec![
        CL_DEVICE_COMPILER_AVAILABLE,
        CL_DEVICE_MAX_READ_IMAGE_ARGS,
        CL_DEVICE_MAX_WRITE_IMAGE_ARGS,
    ];
    for (_, gate) in CONDITIONS {
        all.extend(gate.inputs());
    }
    for list in images::LISTS {
        all.extend(list.gate.inputs());
    }
    for feature in FEATURES {
        all.extend(params(feature.name));
        for test in feature.tests {
            all.extend(test.gate.inputs());
            if let Method::Queries(queries) = test.method {
                all.extend(queries);
            }
        }
    }
    all.into_iter().unique_by(|param| param.id).collect()
}

/// Whether the specification says that the case must work on this device. One with an image also
/// needs its format to be listed, which only a context can tell.
pub fn applies(device: Subject, case: &Case) -> bool {
    let has_list = case.image().is_none_or(|(list, _)| device.meets(&list.gate) == Some(true));
    has_list && case.needs.iter().all(|name| has(device, name) == Some(true))
}

/// The options that the case is built with.
pub fn options(device: Subject, case: &Case) -> String {
    match &case.dialect {
        Dialect::Default => String::new(),
        Dialect::Version(version) => format!("-cl-std=CL{version}"),
        Dialect::Newest => {
            let offered = device.c_versions().unwrap_or_default();
            let newest =
                [ApiVersion(3, 0), ApiVersion(2, 0)].into_iter().find(|v| offered.contains(v));
            newest.map(|version| format!("-cl-std=CL{version}")).unwrap_or_default()
        }
    }
}
