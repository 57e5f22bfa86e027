//! A case's image, with what belongs to it.

use super::super::ask;
use super::lab::Lab;
use crate::catalog::CL_DEVICE_IMAGE_PITCH_ALIGNMENT;
use crate::catalog::images::*;
use crate::cl::{self, Argument, Blocking, Buffer, ImageLayout, Sampler};
use crate::protocol::feature::{ITEMS, Image, Storage};
use crate::snapshot::Failure;

pub struct Picture {
    image: cl::Image,
    layout: ImageLayout,
    /// Where its pixels are among the words of the cases.
    start: usize,
    sampler: Option<Sampler>,
    /// The buffer that has the pixels, and the words from one row to the next.
    storage: Option<(Buffer, usize)>,
}

impl Picture {
    pub fn new(lab: &Lab, image: Image, memory: &[u32]) -> Result<Picture, Failure> {
        let (layout, start) = (layout(image), image.start);
        let pixels = &memory[start..][..ITEMS * image.pixel_bytes / 4];
        let (mut storage, mut row_bytes) = (None, 0);
        if image.storage == Storage::Buffer {
            let alignment = ask::number(lab.device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT)?;
            let width = layout.region[0].next_multiple_of(alignment.clamp(1, 1 << 16) as usize);
            row_bytes = width * image.pixel_bytes;
            let buffer = Buffer::new(&lab.context, row_bytes / 4 * layout.region[1])?;
            for (row, words) in pixels.chunks(row_words(layout)).enumerate() {
                lab.queue.write_at(&buffer, row * row_bytes / 4, words, Blocking::Yes)?;
            }
            storage = Some((buffer, row_bytes / 4));
        } else if layout.image_type == IMAGE_1D_BUFFER {
            storage = Some((lab.buffer(pixels)?, pixels.len()));
        }
        let buffer = storage.as_ref().map(|(buffer, _)| (buffer, row_bytes));
        let image = cl::Image::new(&lab.context, layout, buffer)?;
        if storage.is_none() {
            lab.queue.write_image(&image, pixels)?;
        }
        let sampler = layout.is_mipmap.then(|| Sampler::for_mipmaps(&lab.context)).transpose()?;
        Ok(Picture { image, layout, start, sampler, storage })
    }

    pub fn arguments(&self) -> Vec<Argument<'_>> {
        let sampler = self.sampler.as_ref().map(Argument::Sampler);
        [Argument::Buffer(&self.image.memory)].into_iter().chain(sampler).collect()
    }

    /// Puts what a kernel has written into the memory that the pixels came from.
    pub fn copy_back(&self, lab: &Lab, memory: &mut [u32]) -> Result<(), Failure> {
        if self.layout.flags == READ_ONLY {
            return Ok(());
        }
        let pixels = &mut memory[self.start..];
        let Some((buffer, pitch)) = &self.storage else {
            return lab.queue.read_image(&self.image, pixels);
        };
        let rows = pixels.chunks_mut(row_words(self.layout)).take(self.layout.region[1]);
        for (row, words) in rows.enumerate() {
            lab.queue.read_at(buffer, row * pitch, words, Blocking::Yes)?;
        }
        Ok(())
    }
}

/// The sizes agree with the coordinates in `image_places.cl`.
fn layout(image: Image) -> ImageLayout {
    let (image_type, access) = arguments(image.list);
    ImageLayout {
        image_type,
        // A kernel may both read and write an image that has no flags.
        flags: access & (READ_ONLY | WRITE_ONLY),
        format: ImageFormat { order: image.order, data_type: image.data_type },
        pixel_bytes: image.pixel_bytes,
        region: match image_type {
            IMAGE_1D | IMAGE_1D_BUFFER => [128, 1, 1],
            IMAGE_1D_ARRAY => [32, 4, 1],
            IMAGE_2D => [16, 8, 1],
            _ => [8, 4, 4],
        },
        is_mipmap: image.storage == Storage::Mipmap,
    }
}

fn row_words(layout: ImageLayout) -> usize {
    layout.region[0] * layout.pixel_bytes / 4
}
