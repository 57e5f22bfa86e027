//! Keeping a device under load with soak.cl, and verifying all that it computes.

use std::time::{Duration, Instant};

use super::bench::{Bench, noise, verify};
use super::candidate::{Growth, Launch, repeats_every};
use super::kernels::{Kernels, SUMS};
use super::sample::{ITERATION_SECONDS, calibrate};
use crate::cl::{Argument, Buffer, Device, Kernel};
use crate::protocol::{Load, Slice, Test};
use crate::snapshot::{Failure, Step};

/// Work items of one class get the same operands, and must agree in every bit. It is a prime, so
/// that each class meets every lane of the device.
const CLASSES: usize = 61;
const VECTORS: usize = 12;
const STEPS_A_LOOP: u64 = 16;
/// Operands lie within plus or minus this, so that their whole parts keep all their bits.
const MAGNITUDE: f32 = (1 << 23) as f32;
/// The iterations before each check. Several leave the device little rest, and no launch is longer.
const STRETCH: u64 = 4;

/// The OpenCL objects are released in the order that they stand here.
pub struct Soak {
    kernel: Kernel,
    out: Buffer,
    operands: Buffer,
    bench: Bench,
    /// Of the kernel's vectors.
    width: usize,
    growth: Growth,
    size: u64,
}

impl Soak {
    pub fn start(device: Device, call: &Load) -> Result<Soak, Failure> {
        let (width, group) = if call.limits.is_cpu { (16, 64) } else { (2, 256) };
        let defines = format!("#define WIDTH {width}\n#define CLASSES {CLASSES}\n");
        let kernels = Kernels::new([SUMS, &defines, include_str!("soak.cl")].concat(), Vec::new());
        let bench = Bench::new(device, call.device, Test::Soak, call.limits, kernels)?;
        let kernel = bench.kernel("soak")?;
        let (group, items) = (bench.group_size(&kernel, group), bench.words.min(1 << 20));
        let mut soak = Soak {
            kernel,
            out: Buffer::new(&bench.context, items)?,
            operands: Buffer::new(&bench.context, CLASSES * VECTORS * width)?,
            bench,
            width,
            growth: Growth { group, max_loops: 64, max_items: items as u64 },
            size: 1,
        };
        soak.size = calibrate(1, |size| Ok(soak.run(size, 1)?.1))?.0;
        Ok(soak)
    }

    /// Keeps the device busy for about this long.
    pub fn load(&mut self, time: Duration) -> Result<Slice, Failure> {
        let start = Instant::now();
        let mut slice = Slice::default();
        loop {
            let (launch, seconds) = self.run(self.size, STRETCH)?;
            slice.busy_seconds += seconds;
            slice.operations += self.operations(launch);
            slice.verified += launch.items;
            slice.seconds = start.elapsed().as_secs_f64();
            // A device that was busy or asleep at first has been given too little.
            if seconds < ITERATION_SECONDS {
                self.size *= 2;
            }
            if slice.seconds >= time.as_secs_f64() {
                return Ok(slice);
            }
        }
    }

    fn operations(&self, Launch { items, loops, repeats }: Launch) -> f64 {
        (items * loops * repeats) as f64 * (2 * STEPS_A_LOOP as usize * VECTORS * self.width) as f64
    }

    /// Runs `count` iterations on new operands and verifies them. Gives their launches and seconds.
    fn run(&self, size: u64, count: u64) -> Result<(Launch, f64), Failure> {
        let launch = self.growth.launch(size);
        let launch = Launch { repeats: launch.repeats * count, ..launch };
        let seed = fastrand::u32(..) as usize / 2;
        let mut random = (seed..).map(|index| (noise(index) >> 8) as f32 / (1 << 24) as f32);
        let operands = random.by_ref().take(CLASSES * VECTORS * self.width);
        let operands: Vec<f32> = operands.map(|share| (2.0 * share - 1.0) * MAGNITUDE).collect();
        let factors = [1.0, -1.0].map(|sign| sign * (1.0 + random.next().unwrap_or(0.0)) / 2.0);

        let bits: Vec<u32> = operands.iter().map(|operand| operand.to_bits()).collect();
        self.bench.queue.write(&self.operands, &bits)?;
        let [a, b] = factors.map(|factor| Argument::Word(factor.to_bits()));
        let more = [Argument::Buffer(&self.operands), a, b];
        let kernel = (&self.kernel, self.growth.group);
        let (seconds, words) = launch.run(&self.bench, kernel, &self.out, &more)?;

        verify(
            repeats_every(CLASSES, &words),
            Step::RunKernel,
            "equal operands gave unequal results",
        )?;
        let is_right = is_near(launch, factors, &operands, self.width, &words);
        verify(is_right, Step::RunKernel, "its output is not as computed")?;
        Ok((launch, seconds))
    }
}

/// Whether each class's sum is the exact one but for rounding, which differs between devices.
fn is_near(
    launch: Launch,
    [a, b]: [f32; 2],
    operands: &[f32],
    width: usize,
    words: &[u32],
) -> bool {
    let steps = launch.loops * STEPS_A_LOOP;
    // The steps are linear, so it is enough to know what they make of a 1 in x, and of a 1 in y.
    let weights = [(1.0, 0.0), (0.0, 1.0)].map(|start| {
        let (x, y) = (0..steps).fold(start, |(x, y): (f64, f64), _| {
            let x = x + f64::from(a) * y;
            (x, y + f64::from(b) * x)
        });
        x + y
    });
    let values = VECTORS * width;
    let tolerance = (16 * steps * values as u64).saturating_mul(launch.repeats).min(1 << 29);
    operands.chunks(values).zip(words).all(|(own, &word)| {
        let terms = own.iter().enumerate().map(|(i, &v)| f64::from(v) * weights[i / width % 2]);
        let exact = (terms.sum::<f64>() as i64 as u32).wrapping_mul(launch.repeats as u32);
        u64::from((word.wrapping_sub(exact) as i32).unsigned_abs()) <= tolerance
    })
}
