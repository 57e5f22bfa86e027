//! Reading global memory.

use super::bench::{Bench, noise};
use super::tune::{self, Candidate};
use crate::cl::{Argument, Buffer};
use crate::protocol::{Limits, Shape, Timing};
use crate::snapshot::Failure;

const CHUNK_WORDS: usize = 1 << 20;
const CHAINS: u32 = 4;

fn fill(bench: &Bench) -> Result<(Buffer, Vec<u32>), Failure> {
    let words = bench.words;
    let buffer = Buffer::new(&bench.context, words)?;
    let (mut sums, mut sum, mut start) = (Vec::new(), 0, 0);
    while start < words {
        let end = start + start.clamp(1, CHUNK_WORDS);
        let chunk: Vec<u32> = (start..end).map(noise).collect();
        bench.queue.write(&buffer, start, &chunk, true)?;
        sum = total(&chunk).wrapping_add(sum);
        sums.extend(end.is_power_of_two().then_some(sum));
        start = end;
    }
    Ok((buffer, sums))
}

fn total(words: &[u32]) -> u32 {
    words.iter().copied().fold(0, u32::wrapping_add)
}

pub fn measure(bench: &mut Bench, width: u32) -> Result<Timing, Failure> {
    bench.program()?;
    let data = bench.data.take().map_or_else(|| fill(bench), Ok)?;
    let timing = read(bench, &data.0, &data.1, width);
    bench.data = Some(data);
    timing
}

fn read(bench: &Bench, buffer: &Buffer, sums: &[u32], width: u32) -> Result<Timing, Failure> {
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
    let mut candidates = Vec::new();
    for &(order, group, items_a_unit) in shapes {
        let kernel = bench.program()?.kernel(&format!("{order}_{width}"))?;
        let work_group_size = tune::group_size(bench, &kernel, group.min(all_loops));
        // All powers of two, so that a launch reads one of the lengths whose sum is known.
        let max_items = (compute_units * items_a_unit).next_power_of_two().min(all_loops);
        candidates.push(Candidate {
            kernel,
            arguments: vec![Argument::Buffer(buffer)],
            shape: Shape { kernel: order.into(), chains: CHAINS, work_group_size },
            max_items,
            max_loops: all_loops / max_items,
            work: 4 * words_a_loop,
            is_right: Box::new(move |launch, words| {
                let sum = sums[(launch.items * launch.loops * words_a_loop).ilog2() as usize];
                total(words) == sum.wrapping_mul(launch.repeats as u32)
            }),
        });
    }
    Ok(Timing { buffer_bytes: Some(4 * bench.words as u64), ..tune::fastest(bench, &candidates)? })
}
