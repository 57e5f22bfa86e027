//! The short names.

use itertools::join;

use super::datum::{Datum, FieldType};
use super::{language, symbol};
use crate::catalog::names::{DEVICE_TYPES, TYPE_DEFAULT};
use crate::catalog::*;
use crate::snapshot::{ApiVersion, DeviceId, Subject};

pub struct Short {
    pub name: &'static str,
    pub description: &'static str,
    pub params: &'static [&'static Param],
    /// The value's type and how it is made, unless it is that of the only parameter.
    derived: Option<(FieldType, Derive)>,
    /// What a device needs to have it, unless that is the first parameter's gate.
    gate: Option<Gate>,
}

type Derive = fn(DeviceId, Subject) -> Option<Datum>;

const fn short(
    name: &'static str,
    params: &'static [&'static Param],
    description: &'static str,
) -> Short {
    Short { name, description, params, derived: None, gate: None }
}

impl Short {
    const fn from(self, field_type: FieldType, derive: Derive) -> Short {
        Short { derived: Some((field_type, derive)), ..self }
    }

    const fn when(self, gate: Gate) -> Short {
        Short { gate: Some(gate), ..self }
    }

    pub fn gate(&self) -> Gate {
        self.gate.or(self.params.first().map(|param| param.gate)).unwrap_or(Gate::Always)
    }

    pub fn field_type(&self) -> FieldType {
        self.derived
            .map_or_else(|| symbol::field_type(self.params[0]), |(field_type, _)| field_type)
    }

    pub fn read(&self, id: DeviceId, device: Subject) -> Option<Datum> {
        match self.derived {
            Some((_, derive)) => derive(id, device),
            None => symbol::read(self.params[0], device),
        }
    }
}

const PCI: &[&Param] = &[
    CL_DEVICE_PCI_BUS_INFO_KHR,
    CL_DEVICE_TOPOLOGY_AMD,
    CL_DEVICE_PCI_BUS_ID_NV,
    CL_DEVICE_PCI_SLOT_ID_NV,
    CL_DEVICE_PCI_DOMAIN_ID_NV,
];
const HAS_ADDRESS: Gate = Gate::Any(&[PCI[0].gate, PCI[1].gate, PCI[2].gate]);
const CAPABILITY: &[&Param] =
    &[CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV];
const OPENCL_C: &[&Param] = &[CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_OPENCL_C_VERSION];
const LANGUAGES: &[&Param] = &[CL_DEVICE_IL_VERSION, CL_DEVICE_ILS_WITH_VERSION];

#[rustfmt::skip]
pub static SHORT_NAMES: &[Short] = &[
    short("id", &[], "P:D, as -d takes it").from(FieldType::Text, |id, _| Some(Datum::Text(id.to_string()))),
    short("platform", &[CL_PLATFORM_NAME], "The platform's name"),
    short("name", &[CL_DEVICE_NAME], "The device's name"),
    short("board", &[CL_DEVICE_BOARD_NAME_AMD, CL_DEVICE_NAME], "AMD's name for the card, and otherwise the device's name").from(FieldType::Text, board).when(Gate::Always),
    short("vendor", &[CL_DEVICE_VENDOR], "The device's vendor"),
    short("type", &[CL_DEVICE_TYPE], "gpu, cpu, accelerator or custom, or several with spaces between").from(FieldType::Names(DEVICE_TYPES), types),
    short("available", &[CL_DEVICE_AVAILABLE], "Whether it can take work"),
    short("opencl", &[CL_DEVICE_VERSION], "The OpenCL version, such as 3.0").from(FieldType::Version, opencl),
    short("opencl-c", OPENCL_C, "The highest version of OpenCL C that it compiles").from(FieldType::Version, language::opencl_c).when(Gate::Always),
    short("spirv", LANGUAGES, "The highest version of SPIR-V that it loads, such as 1.3").from(FieldType::Version, language::spirv),
    short("driver", &[CL_DRIVER_VERSION], "The driver's version"),
    short("memory", &[CL_DEVICE_GLOBAL_MEM_SIZE], "Global memory"),
    short("max-alloc", &[CL_DEVICE_MAX_MEM_ALLOC_SIZE], "The largest buffer"),
    short("local-memory", &[CL_DEVICE_LOCAL_MEM_SIZE], "Local memory"),
    short("compute-units", &[CL_DEVICE_MAX_COMPUTE_UNITS], "Cores or multiprocessors"),
    short("work-group-size", &[CL_DEVICE_MAX_WORK_GROUP_SIZE], "The most work items in one work group"),
    short("clock", &[CL_DEVICE_MAX_CLOCK_FREQUENCY], "The highest clock rate"),
    short("pci", PCI, "The PCI address, such as 0000:17:00.0").from(FieldType::Pci, pci).when(HAS_ADDRESS),
    short("uuid", &[CL_DEVICE_UUID_KHR], "The device's UUID"),
    short("fp64", &[CL_DEVICE_EXTENSIONS], "Whether it has double precision").from(FieldType::Flag, |_, device| device.meets(&FP64).map(Datum::Flag)),
    short("fp16", &[CL_DEVICE_EXTENSIONS], "Whether it has half precision").from(FieldType::Flag, |_, device| device.meets(&FP16).map(Datum::Flag)),
    short("compute-capability", CAPABILITY, "NVIDIA's architecture, such as 9.0").from(FieldType::Version, capability),
    short("extensions", &[CL_DEVICE_EXTENSIONS], "The device's extensions"),
    short("image-formats", images::LISTS, "The formats of 2D images that a kernel can read, such as RGBA/FLOAT").from(FieldType::List, image_formats),
    short("host", &[], "The machine's name").from(FieldType::Text, |_, device| device.origin().host.clone().map(Datum::Text)),
    short("time", &[], "When the machine was asked, in UTC, such as 2026-01-31T09:00:00Z").from(FieldType::Text, |_, device| device.origin().time.clone().map(Datum::Text)),
];

fn types(_: DeviceId, device: Subject) -> Option<Datum> {
    let bits = device.number(CL_DEVICE_TYPE)? & !TYPE_DEFAULT;
    let set = DEVICE_TYPES.known.iter().rev().filter(|name| bits & name.value != 0);
    let words = join(set.map(|name| type_word(name.symbol)), " ");
    (!words.is_empty()).then_some(Datum::Text(words))
}

pub fn type_word(symbol: &str) -> String {
    symbol.trim_start_matches("CL_DEVICE_TYPE_").to_lowercase()
}

fn opencl(_: DeviceId, device: Subject) -> Option<Datum> {
    Some(Datum::Text(ApiVersion::parse(device.text(CL_DEVICE_VERSION)?)?.to_string()))
}

fn pci(_: DeviceId, device: Subject) -> Option<Datum> {
    Some(Datum::Text(device.address()?.to_string()))
}

fn capability(_: DeviceId, device: Subject) -> Option<Datum> {
    let (major, minor) = (device.number(CAPABILITY[0])?, device.number(CAPABILITY[1])?);
    Some(Datum::Text(format!("{major}.{minor}")))
}

fn board(_: DeviceId, device: Subject) -> Option<Datum> {
    let param = CL_DEVICE_BOARD_NAME_AMD;
    let name = match (device.text(param).map(str::trim), device.answer(param)) {
        (Some(board), _) if !board.is_empty() => Some(board),
        // It has a board's name, but that was lost.
        (_, None) if device.meets(&param.gate) == Some(true) => None,
        (_, Some(Err(failure))) if failure.code().is_none() => None,
        _ => device.text(CL_DEVICE_NAME),
    };
    name.map(|name| Datum::Text(name.into()))
}

fn image_formats(_: DeviceId, device: Subject) -> Option<Datum> {
    let list = images::IMAGE_FORMATS_2D_READ;
    let lacks_images = device.meets(&list.gate) == Some(false);
    symbol::read(list, device).or(lacks_images.then_some(Datum::List(Vec::new())))
}
