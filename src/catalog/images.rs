//! Image formats. OpenCL lists them for each image type and kind of access. It has no symbol or id
//! for such a list, so ours are made up: an id is the image type, and then the access flag.

use std::fmt;

use super::core::*;
use super::param::{Gate::*, Kind::Strings, *};

const NEWER_IMAGES: Gate = All(&[IMAGES, since(1, 2)]);
const READ_WRITE: Gate = All(&[IMAGES, since(2, 0), nonzero(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)]);
const WRITES_3D: Gate = ext("cl_khr_3d_image_writes");

params! { Context:
    /// The formats of 2D images that a kernel can read
    IMAGE_FORMATS_2D_READ = 0x10F1_0004, Strings, IMAGES;
    /// The formats of 2D images that a kernel can write
    IMAGE_FORMATS_2D_WRITE = 0x10F1_0002, Strings, IMAGES;
    /// The formats of 2D images that a kernel can both read and write
    IMAGE_FORMATS_2D_READ_WRITE = 0x10F1_1000, Strings, READ_WRITE;
    /// The formats of 3D images that a kernel can read
    IMAGE_FORMATS_3D_READ = 0x10F2_0004, Strings, IMAGES;
    /// The formats of 3D images that a kernel can write
    IMAGE_FORMATS_3D_WRITE = 0x10F2_0002, Strings, All(&[IMAGES, WRITES_3D]);
    /// The formats of 3D images that a kernel can both read and write
    IMAGE_FORMATS_3D_READ_WRITE = 0x10F2_1000, Strings, All(&[READ_WRITE, WRITES_3D]);
    /// The formats of 2D array images that a kernel can read
    IMAGE_FORMATS_2D_ARRAY_READ = 0x10F3_0004, Strings, NEWER_IMAGES;
    /// The formats of 2D array images that a kernel can write
    IMAGE_FORMATS_2D_ARRAY_WRITE = 0x10F3_0002, Strings, NEWER_IMAGES;
    /// The formats of 2D array images that a kernel can both read and write
    IMAGE_FORMATS_2D_ARRAY_READ_WRITE = 0x10F3_1000, Strings, READ_WRITE;
    /// The formats of 1D images that a kernel can read
    IMAGE_FORMATS_1D_READ = 0x10F4_0004, Strings, NEWER_IMAGES;
    /// The formats of 1D images that a kernel can write
    IMAGE_FORMATS_1D_WRITE = 0x10F4_0002, Strings, NEWER_IMAGES;
    /// The formats of 1D images that a kernel can both read and write
    IMAGE_FORMATS_1D_READ_WRITE = 0x10F4_1000, Strings, READ_WRITE;
    /// The formats of 1D array images that a kernel can read
    IMAGE_FORMATS_1D_ARRAY_READ = 0x10F5_0004, Strings, NEWER_IMAGES;
    /// The formats of 1D array images that a kernel can write
    IMAGE_FORMATS_1D_ARRAY_WRITE = 0x10F5_0002, Strings, NEWER_IMAGES;
    /// The formats of 1D array images that a kernel can both read and write
    IMAGE_FORMATS_1D_ARRAY_READ_WRITE = 0x10F5_1000, Strings, READ_WRITE;
    /// The formats of 1D buffer images that a kernel can read
    IMAGE_FORMATS_1D_BUFFER_READ = 0x10F6_0004, Strings, NEWER_IMAGES;
    /// The formats of 1D buffer images that a kernel can write
    IMAGE_FORMATS_1D_BUFFER_WRITE = 0x10F6_0002, Strings, NEWER_IMAGES;
    /// The formats of 1D buffer images that a kernel can both read and write
    IMAGE_FORMATS_1D_BUFFER_READ_WRITE = 0x10F6_1000, Strings, READ_WRITE;
}

/// For each of [`IMAGE_TYPES`], one for each of [`ACCESSES`].
pub const LISTS: &[&Param] = ALL;
pub const IMAGE_TYPES: [&str; 6] = ["2D", "3D", "2D array", "1D", "1D array", "1D buffer"];
/// The letters for reading, writing, and both in one kernel.
pub const ACCESSES: [char; 3] = ['r', 'w', 'b'];

type Names = &'static [(u32, &'static str)];

const CHANNEL_ORDERS: Names = &[
    (0x10B0, "R"),
    (0x10B1, "A"),
    (0x10B2, "RG"),
    (0x10B3, "RA"),
    (0x10B4, "RGB"),
    (0x10B5, "RGBA"),
    (0x10B6, "BGRA"),
    (0x10B7, "ARGB"),
    (0x10B8, "INTENSITY"),
    (0x10B9, "LUMINANCE"),
    (0x10BA, "Rx"),
    (0x10BB, "RGx"),
    (0x10BC, "RGBx"),
    (0x10BD, "DEPTH"),
    (0x10BE, "DEPTH_STENCIL"),
    (0x10BF, "sRGB"),
    (0x10C0, "sRGBx"),
    (0x10C1, "sRGBA"),
    (0x10C2, "sBGRA"),
    (0x10C3, "ABGR"),
    (0x4076, "YUYV_INTEL"),
    (0x4077, "UYVY_INTEL"),
    (0x4078, "YVYU_INTEL"),
    (0x4079, "VYUY_INTEL"),
    (0x40D0, "NV21_IMG"),
    (0x40D1, "YV12_IMG"),
    (0x410E, "NV12_INTEL"),
    (0x1000_0006, "1RGB_APPLE"),
    (0x1000_0007, "BGR1_APPLE"),
    (0x1000_0010, "YCbYCr_APPLE"),
    (0x1000_0011, "CbYCrY_APPLE"),
    (0x1000_0012, "ABGR_APPLE"),
];

const DATA_TYPES: Names = &[
    (0x10D0, "SNORM_INT8"),
    (0x10D1, "SNORM_INT16"),
    (0x10D2, "UNORM_INT8"),
    (0x10D3, "UNORM_INT16"),
    (0x10D4, "UNORM_SHORT_565"),
    (0x10D5, "UNORM_SHORT_555"),
    (0x10D6, "UNORM_INT_101010"),
    (0x10D7, "SIGNED_INT8"),
    (0x10D8, "SIGNED_INT16"),
    (0x10D9, "SIGNED_INT32"),
    (0x10DA, "UNSIGNED_INT8"),
    (0x10DB, "UNSIGNED_INT16"),
    (0x10DC, "UNSIGNED_INT32"),
    (0x10DD, "HALF_FLOAT"),
    (0x10DE, "FLOAT"),
    (0x10DF, "UNORM_INT24"),
    (0x10E0, "UNORM_INT_101010_2"),
    (0x10E1, "UNORM_INT10X6_EXT"),
    (0x10E3, "UNSIGNED_INT_RAW10_EXT"),
    (0x10E4, "UNSIGNED_INT_RAW12_EXT"),
    (0x10E5, "UNORM_INT_2_101010_EXT"),
    (0x10E6, "UNSIGNED_INT10X6_EXT"),
    (0x10E7, "UNSIGNED_INT12X4_EXT"),
    (0x10E8, "UNSIGNED_INT14X2_EXT"),
    (0x10E9, "UNORM_INT12X4_EXT"),
    (0x10EA, "UNORM_INT14X2_EXT"),
    (0x1000_0008, "SFIXED14_APPLE"),
    (0x1000_0009, "BIASED_HALF_APPLE"),
];

/// The `cl_mem_object_type` of each type of image.
pub const IMAGE_2D: u32 = 0x10F1;
pub const IMAGE_3D: u32 = 0x10F2;
pub const IMAGE_2D_ARRAY: u32 = 0x10F3;
pub const IMAGE_1D: u32 = 0x10F4;
pub const IMAGE_1D_ARRAY: u32 = 0x10F5;
pub const IMAGE_1D_BUFFER: u32 = 0x10F6;
/// The `cl_mem_flags` of the images that a kernel only reads, and only writes.
pub const READ_ONLY: u64 = 0x4;
pub const WRITE_ONLY: u64 = 0x2;

/// The `cl_mem_object_type` and `cl_mem_flags` that the list with this id is asked for with.
pub fn arguments(id: u32) -> (u32, u64) {
    (id >> 16, (id & 0xFFFF).into())
}

/// It is written as `RGBA/FLOAT`, with a number for a part that has no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImageFormat {
    pub order: u32,
    pub data_type: u32,
}

impl ImageFormat {
    /// In any letter case, with or without `CL_`.
    pub fn parse(text: &str) -> Option<ImageFormat> {
        let (order, data_type) = text.split_once('/')?;
        let (order, data_type) = (value(CHANNEL_ORDERS, order)?, value(DATA_TYPES, data_type)?);
        Some(ImageFormat { order, data_type })
    }
}

impl fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", order_name(self.order), data_type_name(self.data_type))
    }
}

/// How many channels a pixel has in memory, for the orders whose channels are all of one size.
pub fn channels(order: u32) -> usize {
    match order_name(order).trim_start_matches('s') {
        "INTENSITY" | "LUMINANCE" | "DEPTH" => 1,
        letters => letters.len(),
    }
}

pub fn order_name(order: u32) -> String {
    name(CHANNEL_ORDERS, order)
}

pub fn data_type_name(data_type: u32) -> String {
    name(DATA_TYPES, data_type)
}

fn name(names: Names, value: u32) -> String {
    let found = names.iter().find(|(known, _)| *known == value);
    found.map_or_else(|| format!("{value:#x}"), |(_, name)| name.to_string())
}

fn value(names: Names, text: &str) -> Option<u32> {
    let text = text.trim().to_ascii_lowercase();
    if let Some(digits) = text.strip_prefix("0x") {
        return u32::from_str_radix(digits, 16).ok();
    }
    let name = text.strip_prefix("cl_").unwrap_or(&text);
    let (value, _) = names.iter().find(|(_, known)| known.eq_ignore_ascii_case(name))?;
    Some(*value)
}
