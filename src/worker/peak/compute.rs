//! Arithmetic: the shapes to try, and what compute.cl must leave behind.

use super::Bench;
use super::contest::{self, Entrant, Launch};
use crate::snapshot::{Failure, Limits, Shape, Test, Timing, WIDTHS};
use crate::worker::program::{ENABLE_DOUBLE, ENABLE_HALF};

const STEPS_A_LOOP: u64 = 16;
/// Chains count up from about -1024, and half precision is exact up to 2048.
const MOST_LOOPS: u64 = 128;

/// One kernel of a row.
#[derive(Clone, Copy)]
struct Variant {
    operation: &'static str,
    chains: u32,
    /// Whether the chains feed each other.
    is_ring: bool,
    /// A barrier lets pocl vectorize across work items.
    has_barrier: bool,
}

/// The likeliest comes first. They are few, because a driver for CPUs takes far longer to compile
/// one than to time it.
fn variants(test: Test, width: u32, Limits { is_cpu, has_fma, .. }: Limits) -> Vec<Variant> {
    // Twelve vectors fill a CPU's pipelines. GPUs, and compilers that vectorize across work
    // items, give each lane a register of its own and want fewer.
    let (many, few) = (12, (8 / width).max(2));
    let first = Variant {
        operation: if test == Test::ComputeIntfast { "mad24" } else { "plain" },
        chains: if is_cpu { many } else { few },
        is_ring: matches!(test, Test::ComputeInteger | Test::ComputeIntfast),
        has_barrier: false,
    };
    let tries_builtins = !first.is_ring && (!is_cpu || width == 16);
    let tried = [
        (true, first),
        (tries_builtins, Variant { operation: "mad", ..first }),
        (tries_builtins && has_fma, Variant { operation: "fma", ..first }),
        (is_cpu && width == 1, Variant { chains: few, has_barrier: true, ..first }),
        (is_cpu && width >= 8, Variant { chains: few, ..first }),
        (!is_cpu && width < 8, Variant { chains: many, ..first }),
        (!is_cpu && !first.is_ring, Variant { chains: few.max(4), is_ring: true, ..first }),
    ];
    tried.into_iter().filter_map(|(is_tried, variant)| is_tried.then_some(variant)).collect()
}

pub fn source(test: Test, limits: Limits) -> String {
    let (name, extensions) = match test {
        Test::ComputeSp => ("float", ""),
        Test::ComputeHp => ("half", ENABLE_HALF),
        Test::ComputeDp => ("double", ENABLE_DOUBLE),
        _ => ("int", ""),
    };
    let mut source = format!("{extensions}\n#define TYPE {name}\n{}", include_str!("compute.cl"));
    for width in WIDTHS {
        for (place, variant) in variants(test, width, limits).into_iter().enumerate() {
            let Variant { operation, chains, is_ring, has_barrier } = variant;
            let form = if is_ring { "ring" } else { "scale" };
            // A loop's own cost is nothing to a CPU, but an arithmetic slot to a GPU.
            let unroll = if limits.is_cpu && !has_barrier { 4 } else { 16 };
            source += &format!(
                "KERNEL(compute_{width}_{place}, {width}, {chains}, {operation}, {form}, {unroll}, {has_barrier})\n"
            );
        }
    }
    source
}

pub fn measure(bench: &Bench, width: u32) -> Result<Timing, Failure> {
    let Limits { is_cpu, compute_units, .. } = bench.limits;
    // A GPU's compute unit holds up to 2048 work items, and several rounds hide the last one's end.
    let (groups, items_a_unit): (&[u64], u64) =
        if is_cpu { (&[64], 4096) } else { (&[256, 64, 1024], 8192) };
    let mut entrants = Vec::new();
    for (place, variant) in variants(bench.test, width, bench.limits).into_iter().enumerate() {
        for &group in if place == 0 { groups } else { &groups[..1] } {
            let kernel = bench.program()?.kernel(&format!("compute_{width}_{place}"))?;
            kernel.set_word(2, 1)?;
            kernel.set_word(3, 0)?;
            entrants.push(Entrant {
                shape: variant.shape(contest::group_size(bench, &kernel, group)),
                kernel,
                most_items: compute_units * items_a_unit,
                most_loops: MOST_LOOPS,
                work: 2 * STEPS_A_LOOP * u64::from(variant.chains * width),
                is_right: Box::new(move |launch, words| {
                    words.iter().eq(variant.sums(width, launch).iter().cycle().take(words.len()))
                }),
            });
        }
    }
    contest::fastest(bench, &entrants)
}

impl Variant {
    fn shape(self, work_group_size: u64) -> Shape {
        let mut words = vec![if self.operation == "plain" { "a*b+c" } else { self.operation }];
        words.extend(self.is_ring.then_some("ring"));
        words.extend(self.has_barrier.then_some("barrier"));
        Shape { kernel: words.join(" "), chains: self.chains, work_group_size }
    }

    /// The sum of all lanes of all chains, for each of 16 work items. It depends on every step.
    fn sums(self, width: u32, launch: Launch) -> [u32; 16] {
        let steps = (launch.loops * STEPS_A_LOOP) as i64;
        std::array::from_fn(|item| {
            let last = |lane: u32| match self.is_ring && lane / width % 2 == 1 {
                true => 1,
                false => item as i64 - 1024 + i64::from(lane) + steps,
            };
            ((0..self.chains * width).map(last).sum::<i64>() * launch.repeats as i64) as u32
        })
    }
}
