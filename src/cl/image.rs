//! Images.

use std::ptr::{null, null_mut};

use opencl3::memory::{self, ClMem};
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::context::Context;
use super::loader::Loader;
use super::queue::{Buffer, Queue};
use super::step::{Result, call, create};
use crate::catalog::images::*;

#[derive(Clone, Copy)]
pub struct ImageLayout {
    pub image_type: u32,
    pub flags: u64,
    pub format: ImageFormat,
    pub pixel_bytes: usize,
    /// The pixels that are written and read. An array's layers follow its other dimensions.
    pub region: [usize; 3],
    /// Whether that region is the second level of a 2D mipmap.
    pub is_mipmap: bool,
}

pub struct Image {
    /// A kernel takes it as it takes a buffer.
    pub memory: Buffer,
    layout: ImageLayout,
}

impl Image {
    /// With a buffer, the pixels are in that, in rows of this many bytes.
    pub fn new(
        context: &Context,
        layout: ImageLayout,
        buffer: Option<(&Buffer, usize)>,
    ) -> Result<Image> {
        let (api, context) = (Loader::get()?.api, context.0.get());
        let ImageLayout { image_type, flags, region: [width, height, depth], .. } = layout;
        let mut format = cl_image_format {
            image_channel_order: layout.format.order,
            image_channel_data_type: layout.format.data_type,
        };
        let scale = if layout.is_mipmap { 2 } else { 1 };
        let description = cl_image_desc {
            image_type,
            image_width: scale * width,
            image_height: scale * height,
            image_depth: depth,
            image_array_size: if image_type == IMAGE_1D_ARRAY { height } else { depth },
            image_row_pitch: buffer.map_or(0, |(_, pitch)| pitch),
            image_slice_pitch: 0,
            num_mip_levels: if layout.is_mipmap { 2 } else { 0 },
            num_samples: 0,
            buffer: buffer.map_or(null_mut(), |(buffer, _)| buffer.0.get()),
        };
        let (format, host) = (&raw mut format, null_mut());
        // OpenCL 1.1 has only the first two functions, and later versions still have them.
        let image = match (image_type, buffer, layout.is_mipmap) {
            (IMAGE_2D, None, false) => create("clCreateImage2D", |code| {
                api.clCreateImage2D(context, flags, format, width, height, 0, host, code)
            }),
            (IMAGE_3D, ..) => create("clCreateImage3D", |code| {
                api.clCreateImage3D(context, flags, format, width, height, depth, 0, 0, host, code)
            }),
            _ => create("clCreateImage", |code| {
                api.clCreateImage(context, flags, format, &description, host, code)
            }),
        };
        Ok(Image { memory: Buffer::adopt(memory::Buffer::new(image?)), layout })
    }

    /// Where the region starts. A 2D mipmap's level is in place of the third coordinate.
    fn origin(&self) -> [usize; 3] {
        [0, 0, self.layout.is_mipmap.into()]
    }

    fn bytes(&self) -> usize {
        self.layout.region.iter().product::<usize>() * self.layout.pixel_bytes
    }
}

impl Queue {
    pub fn write_image(&self, image: &Image, words: &[u32]) -> Result<()> {
        assert!(size_of_val(words) >= image.bytes());
        let (api, origin) = (Loader::get()?.api, image.origin());
        call("clEnqueueWriteImage", || {
            api.clEnqueueWriteImage(
                self.0.get(),
                image.memory.0.get(),
                CL_BLOCKING,
                origin.as_ptr(),
                image.layout.region.as_ptr(),
                0,
                0,
                words.as_ptr().cast_mut().cast(),
                0,
                null(),
                null_mut(),
            )
        })?;
        self.finish()
    }

    pub fn read_image(&self, image: &Image, words: &mut [u32]) -> Result<()> {
        assert!(size_of_val(words) >= image.bytes());
        let (api, origin) = (Loader::get()?.api, image.origin());
        call("clEnqueueReadImage", || {
            api.clEnqueueReadImage(
                self.0.get(),
                image.memory.0.get(),
                CL_BLOCKING,
                origin.as_ptr(),
                image.layout.region.as_ptr(),
                0,
                0,
                words.as_mut_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }
}
