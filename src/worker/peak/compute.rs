//! Arithmetic: the shapes to try, and what compute.cl must leave behind.

use super::bench::Bench;
use super::candidate::{Candidate, Growth, Launch, repeats_every};
use super::kernels::{Kernels, SUMS};
use super::tune;
use crate::cl::Argument;
use crate::protocol::{Limits, Shape, Test, Timing, WIDTHS};
use crate::snapshot::Failure;
use crate::worker::compile::{ENABLE_DOUBLE, ENABLE_HALF};

const STEPS_A_LOOP: u64 = 16;
/// Chains count up from about -1024, and stay within the whole numbers that half precision has.
const MAX_LOOPS: u64 = 64;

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

/// The kernels to try, the likeliest to win first. They are few, because a CPU's driver takes far
/// longer to compile one than to time it.
fn variants(test: Test, width: u32, Limits { is_cpu, has_fma, .. }: Limits) -> Vec<Variant> {
    // Twelve vectors fill a CPU's pipelines. GPUs, and compilers that vectorize across work
    // items, give each lane a register of its own and want fewer.
    let (many, few) = (12, (8 / width).max(2));
    let first = Variant {
        operation: if test == Test::ComputeIntfast { "mad24" } else { "plain" },
        chains: if is_cpu { many } else { few },
        is_ring: is_integer(test),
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

fn is_integer(test: Test) -> bool {
    matches!(test, Test::ComputeInteger | Test::ComputeIntfast)
}

pub fn kernels(test: Test, limits: Limits) -> Kernels {
    let (name, extensions) = match test {
        Test::ComputeSp => ("float", ""),
        Test::ComputeHp => ("half", ENABLE_HALF),
        Test::ComputeDp => ("double", ENABLE_DOUBLE),
        _ => ("int", ""),
    };
    let argument = if is_integer(test) { "int" } else { "float" };
    let types = format!("{extensions}\n#define TYPE {name}\n#define ARGUMENT {argument}\n");
    let mut lines = Vec::new();
    for width in WIDTHS {
        for (index, variant) in variants(test, width, limits).into_iter().enumerate() {
            let Variant { operation, chains, is_ring, has_barrier } = variant;
            let form = if is_ring { "ring" } else { "scale" };
            // A GPU spends arithmetic slots on the loop's counter, so it needs more unrolling.
            let unroll = if limits.is_cpu && !has_barrier { 4 } else { 16 };
            let name = format!("compute_{width}_{index}");
            let line = format!(
                "KERNEL({name}, {width}, {chains}, {operation}, {form}, {unroll}, {has_barrier})\n"
            );
            lines.push((name, line));
        }
    }
    Kernels::new([SUMS, &types, include_str!("compute.cl")].concat(), lines)
}

pub fn measure(bench: &Bench, width: u32) -> Result<Timing, Failure> {
    let one = if is_integer(bench.test) { 1 } else { 1f32.to_bits() };
    let candidate = |index, variant: Variant, group| {
        let kernel = bench.kernel(&format!("compute_{width}_{index}"))?;
        let group = bench.group_size(&kernel, group);
        Ok(Candidate {
            kernel,
            arguments: vec![Argument::Word(one), Argument::Word(0)],
            shape: variant.shape(group),
            growth: Growth { group, max_loops: MAX_LOOPS, max_items: bench.words as u64 },
            work: 2 * STEPS_A_LOOP * u64::from(variant.chains * width),
            is_right: Box::new(move |launch, words| {
                let sums = variant.sums(width, launch);
                words.iter().zip(sums).all(|(&word, sum)| word == sum)
                    && repeats_every(sums.len(), words)
            }),
        })
    };
    let groups: &[u64] = if bench.limits.is_cpu { &[64] } else { &[256, 64, 1024] };
    let mut candidates = Vec::new();
    for (index, variant) in variants(bench.test, width, bench.limits).into_iter().enumerate() {
        let groups = if index == 0 { groups } else { &groups[..1] };
        candidates.extend(groups.iter().map(|&group| candidate(index, variant, group)));
    }
    tune::fastest(bench, candidates)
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
            let last = |lane: u32| {
                if self.is_ring && lane / width % 2 == 1 {
                    1
                } else {
                    item as i64 - 1024 + i64::from(lane) + steps
                }
            };
            ((0..self.chains * width).map(last).sum::<i64>() * launch.repeats as i64) as u32
        })
    }
}
