//! Reading an image of four floats a pixel.

use super::bench::{Bench, noise, total};
use super::candidate::{Candidate, Growth};
use super::kernels::{Kernels, SUMS};
use super::tune;
use crate::catalog::images::{IMAGE_2D, ImageFormat, READ_ONLY};
use crate::cl::{Argument, Image, ImageLayout};
use crate::protocol::{Limits, Shape, Timing};
use crate::snapshot::Failure;

/// The side of image.cl's squares.
const SIDE: usize = 16;

/// The order of the reads, the work-group size, and the most pixels that a work item reads.
fn shapes(limits: Limits) -> &'static [(&'static str, u64, u64)] {
    if limits.is_cpu {
        &[("contiguous", 1, 1 << 14), ("coalesced", 64, 1 << 8)]
    } else {
        &[("squares", 256, 64), ("coalesced", 256, 64), ("squares", 64, 64)]
    }
}

pub fn kernels() -> Kernels {
    let line = |order| (format!("image_{order}"), format!("{order}(image_{order})\n"));
    let lines = ["contiguous", "coalesced", "squares"].map(line);
    Kernels::new([SUMS, include_str!("image.cl")].concat(), lines.into())
}

pub fn measure(bench: &Bench) -> Result<Timing, Failure> {
    let [widest, highest] = bench.limits.image_size.map(|size| 1 << size.max(SIDE as u64).ilog2());
    let pixels = bench.words / 4;
    let width = (1 << pixels.ilog2().div_ceil(2)).min(widest);
    let height = (pixels / width).min(highest);
    let (image, sums) = filled(bench, width, height)?;

    let all_loops = (width * height) as u64;
    let candidate = |&(order, group, loops): &(&'static str, u64, u64)| {
        let kernel = bench.kernel(&format!("image_{order}"))?;
        let group = bench.group_size(&kernel, group.min(all_loops));
        let max_loops = loops.min(all_loops / group);
        let sums = if order == "squares" { &sums.in_squares } else { &sums.in_rows };
        Ok(Candidate {
            kernel,
            arguments: vec![Argument::Buffer(&image.memory), Argument::Word(width.ilog2())],
            shape: Shape { kernel: order.into(), chains: 1, work_group_size: group },
            growth: Growth { group, max_loops, max_items: all_loops / max_loops },
            work: 16,
            is_right: Box::new(move |launch, words| {
                let sum = sums[(launch.items * launch.loops).ilog2() as usize];
                total(words) == sum.wrapping_mul(launch.repeats as u32)
            }),
        })
    };
    let timing = tune::fastest(bench, shapes(bench.limits).iter().map(candidate).collect())?;
    Ok(Timing { buffer_bytes: Some(16 * (width * height) as u64), ..timing })
}

/// The sums of the first 1, 2, 4... pixels, in each order.
#[derive(Default)]
struct Sums {
    in_rows: Vec<u32>,
    in_squares: Vec<u32>,
}

fn filled(bench: &Bench, width: usize, height: usize) -> Result<(Image, Sums), Failure> {
    let layout = ImageLayout {
        image_type: IMAGE_2D,
        flags: READ_ONLY,
        format: ImageFormat::parse("RGBA/FLOAT").expect("a format"),
        pixel_bytes: 16,
        region: [width, height, 1],
        is_mipmap: false,
    };
    // A texture unit need not keep the bits of a float that is subnormal or no number.
    let normal = |index| noise(index) & !(1 << 30) | 1 << 29;
    let words: Vec<u32> = (0..4 * width * height).map(normal).collect();
    let image = Image::new(&bench.context, layout, None)?;
    bench.queue.write_image(&image, &words)?;

    let in_squares = |number: usize| {
        let (square, within) = (number / (SIDE * SIDE), number % (SIDE * SIDE));
        let x = square * SIDE % width + within % SIDE;
        let y = square * SIDE / width * SIDE + within / SIDE;
        total(&words[4 * (y * width + x)..][..4])
    };
    let mut sums = Sums::default();
    for count in (0..=(width * height).ilog2()).map(|power| 1 << power) {
        let sum = total(&words[..4 * count]);
        sums.in_rows.push(sum);
        // Whole rows of squares have the same pixels as the rows that they cover.
        sums.in_squares.push(if count < SIDE * width {
            (0..count).map(in_squares).fold(0, u32::wrapping_add)
        } else {
            sum
        });
    }
    Ok((image, sums))
}
