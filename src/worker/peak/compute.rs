//! Arithmetic: the shapes to try, and what compute.cl must leave behind.

use super::Bench;
use super::contest::{self, Entrant, Launch};
use crate::snapshot::{Failure, Limits, Shape, Test, Timing, WIDTHS};
use crate::worker::program::{ENABLE_DOUBLE, ENABLE_HALF};

const STEPS_A_LOOP: u64 = 16;
/// Chains count up from about -1024, and half precision is exact up to 2048.
const MOST_LOOPS: u64 = 128;

fn is_integer(test: Test) -> bool {
    matches!(test, Test::ComputeInteger | Test::ComputeIntfast)
}

/// The operation, pace and number of chains of each kernel. They are few, because a driver for CPUs
/// takes far longer to compile one than to time it.
fn kernels(test: Test, width: u32, limits: Limits) -> Vec<(&'static str, &'static str, u32)> {
    // Twelve vectors fill a CPU's pipelines. GPUs, and compilers that vectorize across work
    // items, give each lane a register of its own and want fewer.
    let (many, few) = (12, (8 / width).max(2));
    let operations: &[&str] = match test {
        Test::ComputeInteger => &["plain"],
        Test::ComputeIntfast => &["mad24"],
        _ if limits.is_cpu && width < 16 => &["plain"],
        _ if limits.has_fma => &["plain", "mad", "fma"],
        _ => &["plain", "mad"],
    };
    let (likely, other) = match (limits.is_cpu, width) {
        (true, 1) => (many, Some(("lockstep", few))),
        (true, ..8) => (many, None),
        (true, _) => (many, Some(("free", few))),
        (false, ..8) => (few, Some(("free", many))),
        (false, _) => (few, None),
    };
    let other = other.map(|(pace, chains)| (operations[0], pace, chains));
    operations.iter().map(|&operation| (operation, "free", likely)).chain(other).collect()
}

pub fn source(test: Test, limits: Limits) -> String {
    let (name, extensions) = match test {
        Test::ComputeSp => ("float", ""),
        Test::ComputeHp => ("half", ENABLE_HALF),
        Test::ComputeDp => ("double", ENABLE_DOUBLE),
        _ => ("int", ""),
    };
    let (is_integer, macros) = (u8::from(is_integer(test)), include_str!("compute.cl"));
    let mut source =
        format!("{extensions}\n#define TYPE {name}\n#define IS_INTEGER {is_integer}\n{macros}");
    for width in WIDTHS {
        for (operation, pace, chains) in kernels(test, width, limits) {
            // A loop's own cost is nothing to a CPU, but an arithmetic slot to a GPU.
            let unroll = if limits.is_cpu && pace == "free" { 4 } else { 16 };
            source += &format!("KERNEL({width}, {chains}, {operation}, {pace}, {unroll})\n");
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
    for (place, (operation, pace, chains)) in
        kernels(bench.test, width, bench.limits).into_iter().enumerate()
    {
        for &group in if place == 0 { groups } else { &groups[..1] } {
            let kernel =
                bench.program()?.kernel(&format!("{operation}_{pace}_{width}_{chains}"))?;
            kernel.set_word(2, 1)?;
            kernel.set_word(3, 0)?;
            let work_group_size = contest::group_size(bench, &kernel, group);
            entrants.push(Entrant {
                kernel,
                shape: Shape {
                    kernel: operation.replace("plain", "a*b+c")
                        + if pace == "free" { "" } else { " with barrier" },
                    chains,
                    work_group_size,
                },
                most_items: compute_units * items_a_unit,
                most_loops: MOST_LOOPS,
                work: 2 * STEPS_A_LOOP * u64::from(chains * width),
            });
        }
    }
    contest::fastest(bench, &entrants, &|entrant, launch, words| {
        let expected = expected(is_integer(bench.test), width, entrant.shape.chains, launch);
        words.iter().eq(expected.iter().cycle().take(words.len()))
    })
}

/// The sum of all lanes of all chains, for each of 16 work items. It depends on every step.
fn expected(is_integer: bool, width: u32, chains: u32, launch: Launch) -> [u32; 16] {
    let steps = (launch.loops * STEPS_A_LOOP) as i64;
    std::array::from_fn(|item| {
        let last = |lane: u32| match is_integer && lane / width % 2 == 1 {
            true => 1,
            false => item as i64 - 1024 + i64::from(lane) + steps,
        };
        ((0..chains * width).map(last).sum::<i64>() * launch.repeats as i64) as u32
    })
}
