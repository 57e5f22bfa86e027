//! The features that a requirement names, however it is spelled.

use std::cmp::Ordering;

use super::datum::Datum;
use super::language::FEATURES_OF_2_0;
use super::requirement::Requirement;
use super::version;
use crate::catalog::*;
use crate::features::{Wanted, claims};
use crate::snapshot::{DeviceId, Subject};

/// The fields that are about one feature, by their short name or symbol.
const ABOUT: &[(&str, &str)] = &[
    ("fp64", "cl_khr_fp64"),
    ("fp64", "cl_amd_fp64"),
    ("fp64", "cl_APPLE_fp64_basic_ops"),
    ("fp16", "cl_khr_fp16"),
    ("spirv", "spirv"),
    ("CL_DEVICE_DOUBLE_FP_CONFIG", "cl_khr_fp64"),
    ("CL_DEVICE_DOUBLE_FP_CONFIG", "cl_amd_fp64"),
    ("CL_DEVICE_DOUBLE_FP_CONFIG", "cl_APPLE_fp64_basic_ops"),
    ("CL_DEVICE_HALF_FP_CONFIG", "cl_khr_fp16"),
    ("CL_DEVICE_IMAGE_SUPPORT", "images"),
    ("CL_DEVICE_SVM_CAPABILITIES", "svm"),
    ("CL_DEVICE_IL_VERSION", "spirv"),
    ("CL_DEVICE_ILS_WITH_VERSION", "spirv"),
    ("CL_DEVICE_MAX_NUM_SUB_GROUPS", "subgroups"),
    ("CL_DEVICE_LINKER_AVAILABLE", "linking"),
    ("CL_DEVICE_PARTITION_PROPERTIES", "sub-devices"),
    ("CL_DEVICE_PARTITION_MAX_SUB_DEVICES", "sub-devices"),
    ("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", "uneven-work-groups"),
    ("CL_DEVICE_PIPE_SUPPORT", "__opencl_c_pipes"),
    ("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", "__opencl_c_device_enqueue"),
    ("CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", "__opencl_c_generic_address_space"),
    (
        "CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT",
        "__opencl_c_work_group_collective_functions",
    ),
];

/// The lists whose items are features.
const LISTS: [&Param; 3] =
    [CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES];

/// How a field stands to the features.
enum Naming {
    /// Those of these that the device has.
    Names(Vec<&'static str>),
    /// The items of a list.
    Items,
    /// Those of this list of image formats.
    Formats(&'static Param),
    Language,
}

impl Requirement {
    fn naming(&self) -> Option<Naming> {
        let name = self.field.param().map_or(self.field.name, |param| param.symbol);
        if self.field.is_feature() {
            return Some(Naming::Names(vec![name]));
        }
        let about: Vec<_> =
            ABOUT.iter().filter(|(field, _)| *field == name).map(|row| row.1).collect();
        if !about.is_empty() {
            return Some(Naming::Names(about));
        }
        match *self.field.params().first()? {
            param if LISTS.contains(&param) => Some(Naming::Items),
            param if param.object == Object::Context => Some(Naming::Formats(param)),
            _ if name == "opencl-c" => Some(Naming::Language),
            _ => None,
        }
    }

    pub fn may_name_features(&self) -> bool {
        self.naming().is_some()
    }

    /// Of a device that meets it. That has none of the features which it denies.
    pub fn named_features(&self, id: DeviceId, device: Subject) -> Vec<Wanted> {
        let Some((naming, found)) = self.naming().zip(self.field.read(id, device)) else {
            return Vec::new();
        };
        let is_wanted = |item: &&Datum| {
            self.alternatives
                .iter()
                .any(|wanted| self.order(item, wanted).is_some_and(|o| o.is_eq()))
        };
        let items = found.items().iter().filter(is_wanted).map(Datum::bare);
        let names = match naming {
            Naming::Formats(list) => {
                return items.map(|format| Wanted::ImageFormat(list, format)).collect();
            }
            // A versioned item has its version after a colon.
            Naming::Items => items.map(|item| item.split(':').take(1).collect()).collect(),
            Naming::Names(names) => names.into_iter().map(String::from).collect(),
            Naming::Language => self.language_features(&found, device),
        };
        let had = names.into_iter().filter(|name| claims::has(device, name) == Some(true));
        had.map(Wanted::Feature).collect()
    }

    /// The versions that are written and that the device offers, or else its highest.
    fn language_features(&self, highest: &Datum, device: Subject) -> Vec<String> {
        let mut names = Vec::new();
        for wanted in self.alternatives.iter().filter(|_| self.operator.accepts(Ordering::Equal)) {
            let parts = version::components(&wanted.datum.bare()).unwrap_or_default();
            let part = |place| parts.get(place).copied().unwrap_or(0);
            names.push(format!("opencl-c-{}.{}", part(0), part(1)));
        }
        names.retain(|name| claims::has(device, name) == Some(true));
        if names.is_empty() {
            names.push(format!("opencl-c-{}", highest.bare()));
            // It is these that make OpenCL C 3.0 stand in for 2.0.
            if self.needs_opencl_c_2() {
                names.extend(FEATURES_OF_2_0.map(String::from));
            }
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::super::Field;
    use super::*;

    #[test]
    fn the_table_has_real_names() {
        for (field, feature) in ABOUT {
            assert!(field.parse::<Field>().is_ok() && feature.parse::<Field>().is_ok(), "{field}");
        }
    }
}
