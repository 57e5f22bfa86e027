//! Reading global memory.

use super::contest::{self, Entrant};
use super::{Bench, noise};
use crate::snapshot::{Failure, Limits, Shape, Timing};
use crate::worker::queue::Buffer;

const CHUNK_WORDS: usize = 1 << 20;
const CHAINS: u32 = 4;

pub struct Data {
    buffer: Buffer,
    /// The sums of the first 1, 2, 4 and so on words, up to all of them.
    sums: Vec<u32>,
}

fn fill(bench: &Bench) -> Result<Data, Failure> {
    let words = bench.words;
    let buffer = Buffer::new(&bench.context, 4 * words)?;
    let (mut sums, mut sum, mut start) = (Vec::new(), 0, 0);
    while start < words {
        let end = start + start.clamp(1, CHUNK_WORDS);
        let chunk: Vec<u32> = (start..end).map(noise).collect();
        bench.queue.write(&buffer, start, &chunk, true)?;
        sum = total(&chunk).wrapping_add(sum);
        sums.extend(end.is_power_of_two().then_some(sum));
        start = end;
    }
    Ok(Data { buffer, sums })
}

fn total(words: &[u32]) -> u32 {
    words.iter().copied().fold(0, u32::wrapping_add)
}

pub fn measure(bench: &mut Bench, width: u32) -> Result<Timing, Failure> {
    bench.program()?;
    let data = bench.data.take().map_or_else(|| fill(bench), Ok)?;
    let timing = read(bench, &data, width);
    bench.data = Some(data);
    timing
}

fn read(bench: &Bench, data: &Data, width: u32) -> Result<Timing, Failure> {
    let Limits { is_cpu, compute_units, .. } = bench.limits;
    let shapes: &[(&str, u64, u64)] = match is_cpu {
        true => &[("contiguous", 1, 64), ("coalesced", 64, 1024)],
        false => &[
            ("coalesced", 256, 2048),
            ("coalesced", 128, 8192),
            ("coalesced", 1024, 8192),
            ("contiguous", 64, 8192),
        ],
    };
    let words_a_loop = u64::from(CHAINS * width);
    let all_loops = bench.words as u64 / words_a_loop;
    let mut entrants = Vec::new();
    for &(order, group, items_a_unit) in shapes {
        let kernel = bench.program()?.kernel(&format!("{order}_{width}"))?;
        kernel.set_buffer(2, &data.buffer)?;
        let work_group_size = contest::group_size(bench, &kernel, group.min(all_loops));
        // All powers of two, so that a launch reads one of the lengths whose sum is known.
        let most_items = (compute_units * items_a_unit).next_power_of_two().min(all_loops);
        entrants.push(Entrant {
            kernel,
            shape: Shape { kernel: order.into(), chains: CHAINS, work_group_size },
            most_items,
            most_loops: all_loops / most_items,
            work: 4 * words_a_loop,
            is_right: Box::new(move |launch, words| {
                let sum = data.sums[(launch.items * launch.loops * words_a_loop).ilog2() as usize];
                total(words) == sum.wrapping_mul(launch.repeats as u32)
            }),
        });
    }
    Ok(Timing { buffer_bytes: Some(4 * bench.words as u64), ..contest::fastest(bench, &entrants)? })
}
