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
/// The bytes 1, -1, 1 and -1, whose dot product with themselves is 4.
const FOUR_ONES: u32 = 0x01FF_01FF;

/// What a test computes with.
#[derive(Clone, Copy)]
struct Arithmetic {
    scalar: &'static str,
    /// The source that goes before compute.cl.
    prelude: &'static [&'static str],
    /// The first is the usual one.
    operations: &'static [&'static str],
    /// Whether a compiler could merge the steps of a chain that counts by itself, or skip conversions.
    needs_ring: bool,
    /// The kernel's `one`, as a number and as its argument's bits.
    one: (i64, u32),
    /// The products in one lane's step. Each adds 1.
    products: u64,
    /// Where a lane wraps.
    bits: u32,
    max_loops: u64,
}

impl Arithmetic {
    fn of(test: Test) -> Arithmetic {
        let float = Arithmetic {
            scalar: "float",
            prelude: &[],
            operations: &["plain"],
            needs_ring: false,
            one: (1, 1f32.to_bits()),
            products: 1,
            bits: 32,
            // Chains count up from about -1024, and stay within the whole numbers that half precision has.
            max_loops: 64,
        };
        let int = Arithmetic { scalar: "int", needs_ring: true, one: (1, 1), ..float };
        match test {
            Test::ComputeHp => Arithmetic { scalar: "half", prelude: &[ENABLE_HALF], ..float },
            Test::ComputeDp => Arithmetic { scalar: "double", prelude: &[ENABLE_DOUBLE], ..float },
            Test::MixedPrecisionCompute => Arithmetic {
                prelude: &[ENABLE_HALF, include_str!("mixed.cl")],
                operations: &["mixed_"],
                needs_ring: true,
                ..float
            },
            Test::ComputeInteger => int,
            Test::ComputeIntfast => Arithmetic { operations: &["mad24"], ..int },
            // After 256 steps a byte would look as if it had taken none.
            Test::IntegerComputeChar => Arithmetic { scalar: "char", bits: 8, max_loops: 8, ..int },
            Test::IntegerComputeShort => Arithmetic { scalar: "short", bits: 16, ..int },
            Test::Int8DotProductCompute => Arithmetic {
                prelude: &[include_str!("dot.cl")],
                operations: &["dot4_", "dot4_sat_"],
                one: (FOUR_ONES.into(), FOUR_ONES),
                products: 4,
                ..int
            },
            _ => float,
        }
    }

    fn is_float(self) -> bool {
        matches!(self.scalar, "float" | "half" | "double")
    }
}

/// One kernel of a row.
#[derive(Clone, Copy)]
struct Variant {
    /// If it ends in `_`, the width follows.
    operation: &'static str,
    chains: u32,
    /// Whether the chains feed each other.
    is_ring: bool,
    /// A barrier lets pocl vectorize across work items.
    has_barrier: bool,
}

/// The kernels to try, the likeliest to win first. They are few, because a CPU's driver takes far
/// longer to compile one than to time it.
fn variants(
    arithmetic: Arithmetic,
    width: u32,
    Limits { is_cpu, has_fma, .. }: Limits,
) -> Vec<Variant> {
    // Twelve vectors fill a CPU's pipelines. GPUs, and compilers that vectorize across work
    // items, give each lane a register of its own and want fewer.
    let (many, few) = (12, (8 / width).max(2));
    let first = Variant {
        operation: arithmetic.operations[0],
        chains: if is_cpu { many } else { few },
        is_ring: arithmetic.needs_ring,
        has_barrier: false,
    };
    let tries_builtins = !first.is_ring && (!is_cpu || width == 16);
    let tried = [
        (true, first),
        (tries_builtins, Variant { operation: "mad", ..first }),
        (tries_builtins && has_fma, Variant { operation: "fma", ..first }),
        (is_cpu && width == 1, Variant { chains: few, has_barrier: true, ..first }),
        (is_cpu && width == 4 && arithmetic.bits < 32, Variant { chains: 4, ..first }),
        (is_cpu && width >= 8, Variant { chains: few, ..first }),
        (!is_cpu && width < 8, Variant { chains: many, ..first }),
        (!is_cpu && !first.is_ring, Variant { chains: few.max(4), is_ring: true, ..first }),
    ];
    let mut variants: Vec<Variant> =
        tried.into_iter().filter_map(|(is_tried, variant)| is_tried.then_some(variant)).collect();
    for &operation in &arithmetic.operations[1..] {
        variants.push(Variant { operation, ..first });
    }
    variants
}

pub fn kernels(test: Test, limits: Limits) -> Kernels {
    let arithmetic = Arithmetic::of(test);
    let (prelude, scalar) = (arithmetic.prelude.join("\n"), arithmetic.scalar);
    let argument = if arithmetic.is_float() { "float" } else { "int" };
    let types = format!("{prelude}\n#define TYPE {scalar}\n#define ARGUMENT {argument}\n");
    let mut lines = Vec::new();
    for width in WIDTHS {
        for (index, variant) in variants(arithmetic, width, limits).into_iter().enumerate() {
            let Variant { operation, chains, is_ring, has_barrier } = variant;
            let operation = if operation.ends_with('_') {
                format!("{operation}{width}")
            } else {
                operation.into()
            };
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
    let kernels = Kernels::new([SUMS, &types, include_str!("compute.cl")].concat(), lines);
    // Without it, compilers offer only the functions of OpenCL C 1.2.
    if test == Test::Int8DotProductCompute { kernels.with_option("-cl-std=CL3.0") } else { kernels }
}

pub fn measure(bench: &Bench, width: u32) -> Result<Timing, Failure> {
    let arithmetic = Arithmetic::of(bench.test);
    let Arithmetic { one: (_, one), products, max_loops, .. } = arithmetic;
    let candidate = |index, variant: Variant, group| {
        let kernel = bench.kernel(&format!("compute_{width}_{index}"))?;
        let group = bench.group_size(&kernel, group);
        Ok(Candidate {
            kernel,
            arguments: vec![Argument::Word(one), Argument::Word(0)],
            shape: variant.shape(group),
            growth: Growth { group, max_loops, max_items: bench.words as u64 },
            work: 2 * products * STEPS_A_LOOP * u64::from(variant.chains * width),
            is_right: Box::new(move |launch, words| {
                let sums = variant.sums(arithmetic, width, launch);
                words.iter().zip(sums).all(|(&word, sum)| word == sum)
                    && repeats_every(sums.len(), words)
            }),
        })
    };
    let groups: &[u64] = if bench.limits.is_cpu { &[64] } else { &[256, 64, 1024] };
    let mut candidates = Vec::new();
    for (index, variant) in variants(arithmetic, width, bench.limits).into_iter().enumerate() {
        let groups = if index == 0 { groups } else { &groups[..1] };
        candidates.extend(groups.iter().map(|&group| candidate(index, variant, group)));
    }
    tune::fastest(bench, candidates)
}

impl Variant {
    fn shape(self, work_group_size: u64) -> Shape {
        let operation = self.operation.trim_end_matches('_');
        let mut words = vec![if operation == "plain" { "a*b+c" } else { operation }];
        words.extend(self.is_ring.then_some("ring"));
        words.extend(self.has_barrier.then_some("barrier"));
        Shape { kernel: words.join(" "), chains: self.chains, work_group_size }
    }

    /// The sum of all lanes of all chains, for each of 16 work items. It depends on every step.
    fn sums(self, arithmetic: Arithmetic, width: u32, launch: Launch) -> [u32; 16] {
        let count = (launch.loops * STEPS_A_LOOP * arithmetic.products) as i64;
        let wrapped = |value: i64| value << (64 - arithmetic.bits) >> (64 - arithmetic.bits);
        std::array::from_fn(|item| {
            let last = |lane: u32| {
                if self.is_ring && lane / width % 2 == 1 {
                    arithmetic.one.0
                } else {
                    wrapped(item as i64 - 1024 + i64::from(lane) + count)
                }
            };
            ((0..self.chains * width).map(last).sum::<i64>() as u32)
                .wrapping_mul(launch.repeats as u32)
        })
    }
}
