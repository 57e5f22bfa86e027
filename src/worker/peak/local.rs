//! Reading local memory.

use super::bench::{Bench, noise, total};
use super::candidate::{Candidate, Growth, Launch, repeats_every};
use super::kernels::{Kernels, SUMS};
use super::tune;
use crate::cl::{Argument, Buffer};
use crate::protocol::{Limits, Shape, Timing};
use crate::snapshot::Failure;

const READS_A_LOOP: u64 = 16;

/// Small enough that a compute unit holds several work groups at once.
fn tile_words(limits: Limits) -> usize {
    1 << (limits.local_bytes / 8).clamp(128, 1024).ilog2()
}

pub fn kernels(limits: Limits) -> Kernels {
    let define = format!("#define TILE_WORDS {}\n", tile_words(limits));
    let lines = [1, 2, 4, 8].map(|width| (format!("local_{width}"), format!("KERNEL({width})\n")));
    Kernels::new([SUMS, &define, include_str!("local.cl")].concat(), lines.into())
}

pub fn measure(bench: &Bench, width: u32) -> Result<Timing, Failure> {
    let tile: Vec<u32> = (0..tile_words(bench.limits)).map(noise).collect();
    let buffer = Buffer::new(&bench.context, tile.len())?;
    bench.queue.write(&buffer, &tile)?;
    let sums = &Sums::of(&tile, width);
    // A lone work item must read the tile many times over before its filling no longer counts.
    let (groups, max_loops): (&[u64], _) =
        if bench.limits.is_cpu { (&[1], 1 << 13) } else { (&[256, 64, 1024], 256) };
    let candidate = |&group: &u64| {
        let kernel = bench.kernel(&format!("local_{width}"))?;
        let group = bench.group_size(&kernel, group);
        Ok(Candidate {
            kernel,
            arguments: vec![
                Argument::Buffer(&buffer),
                Argument::Word(tile.len() as u32 / width - 1),
            ],
            shape: Shape { kernel: "coalesced".into(), chains: 4, work_group_size: group },
            growth: Growth { group, max_loops, max_items: bench.words as u64 },
            work: 4 * READS_A_LOOP * u64::from(width),
            is_right: Box::new(move |launch, words| {
                (0..group).all(|item| words[item as usize] == sums.of_item(item, launch))
                    && repeats_every(group as usize, words)
            }),
        })
    };
    tune::fastest(bench, groups.iter().map(candidate).collect())
}

/// The sums of the tile's first 0, 1, 2... vectors, up to all.
struct Sums(Vec<u32>);

impl Sums {
    fn of(tile: &[u32], width: u32) -> Sums {
        let mut sums = vec![0];
        for vector in tile.chunks(width as usize) {
            sums.push(total(vector).wrapping_add(sums[sums.len() - 1]));
        }
        Sums(sums)
    }

    fn of_item(&self, item: u64, launch: Launch) -> u32 {
        let once = self.before(item + READS_A_LOOP * launch.loops).wrapping_sub(self.before(item));
        once.wrapping_mul(launch.repeats as u32)
    }

    /// Of this many vectors, going round the tile.
    fn before(&self, count: u64) -> u32 {
        let length = self.0.len() - 1;
        let (laps, rest) = (count / length as u64, count as usize % length);
        self.0[length].wrapping_mul(laps as u32).wrapping_add(self.0[rest])
    }
}
