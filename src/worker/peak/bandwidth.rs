//! Reading global memory.

use super::bench::{Bench, noise, total};
use super::candidate::{Candidate, Growth};
use super::kernels::{Kernels, SUMS};
use super::tune;
use crate::cl::{Argument, Blocking, Buffer};
use crate::protocol::{Shape, Timing, WIDTHS};
use crate::snapshot::Failure;

const CHUNK_WORDS: usize = 1 << 20;
const CHAINS: u32 = 4;

pub fn kernels() -> Kernels {
    let line = |order, width| (format!("{order}_{width}"), format!("{order}({width})\n"));
    let lines = WIDTHS.map(|width| [line("contiguous", width), line("coalesced", width)]);
    Kernels::new([SUMS, include_str!("bandwidth.cl")].concat(), lines.concat())
}

fn fill(bench: &Bench) -> Result<(Buffer, Vec<u32>), Failure> {
    let words = bench.words;
    let buffer = Buffer::new(&bench.context, words)?;
    let (mut sums, mut sum, mut start) = (Vec::new(), 0, 0);
    while start < words {
        let end = start + start.clamp(1, CHUNK_WORDS);
        let chunk: Vec<u32> = (start..end).map(noise).collect();
        bench.queue.write_at(&buffer, start, &chunk, Blocking::Yes)?;
        sum = total(&chunk).wrapping_add(sum);
        sums.extend(end.is_power_of_two().then_some(sum));
        start = end;
    }
    Ok((buffer, sums))
}

pub fn measure(bench: &mut Bench, width: u32) -> Result<Timing, Failure> {
    // A broken compiler is found before gigabytes are filled for nothing.
    if bench.data.is_none() {
        let name = |order| format!("{order}_{width}");
        bench.kernel(&name("coalesced")).or_else(|_| bench.kernel(&name("contiguous")))?;
    }
    let data = bench.data.take().map_or_else(|| fill(bench), Ok)?;
    let timing = read(bench, &data.0, &data.1, width);
    bench.data = Some(data);
    timing
}

fn read(bench: &Bench, buffer: &Buffer, sums: &[u32], width: u32) -> Result<Timing, Failure> {
    // The order of the reads, the work-group size, and the words that a work item reads.
    let shapes: &[(&str, u64, u64)] = if bench.limits.is_cpu {
        &[("contiguous", 1, 1 << 18), ("coalesced", 64, 1 << 14)]
    } else {
        &[
            ("coalesced", 256, 1024),
            ("coalesced", 128, 256),
            ("coalesced", 1024, 256),
            ("contiguous", 64, 256),
        ]
    };
    let words_a_loop = u64::from(CHAINS * width);
    let all_loops = bench.words as u64 / words_a_loop;
    let candidate = |&(order, group, words): &(&str, u64, u64)| {
        let kernel = bench.kernel(&format!("{order}_{width}"))?;
        let group = bench.group_size(&kernel, group.min(all_loops));
        let max_loops = (words / words_a_loop).min(all_loops / group);
        Ok(Candidate {
            kernel,
            arguments: vec![Argument::Buffer(buffer)],
            shape: Shape { kernel: order.into(), chains: CHAINS, work_group_size: group },
            growth: Growth { group, max_loops, max_items: all_loops / max_loops },
            work: 4 * words_a_loop,
            is_right: Box::new(move |launch, words| {
                let sum = sums[(launch.items * launch.loops * words_a_loop).ilog2() as usize];
                total(words) == sum.wrapping_mul(launch.repeats as u32)
            }),
        })
    };
    let timing = tune::fastest(bench, shapes.iter().map(candidate).collect())?;
    Ok(Timing { buffer_bytes: Some(4 * bench.words as u64), ..timing })
}
