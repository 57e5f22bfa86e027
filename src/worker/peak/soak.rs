//! Keeping a device under load with soak.cl, and verifying all that it computes and stores.

use std::time::{Duration, Instant};

use super::bench::{Bench, noise, verify};
use super::candidate::{Growth, Launch, repeats_every};
use super::kernels::{Kernels, SUMS};
use super::sample::{ITERATION_SECONDS, calibrate};
use crate::cl::{Argument, Blocking, Buffer, Device, Kernel};
use crate::protocol::{Limits, Load, Slice, Test};
use crate::snapshot::{Failure, Step};

/// Work items of one class get the same operands, and must agree in every bit. It is a prime, so
/// that each class meets every lane of the device.
const CLASSES: usize = 61;
const VECTORS: usize = 12;
/// For each visit to memory.
const STEPS: u64 = 64;
/// Rounding errors grow with the steps of a launch.
const MAX_STEPS: u64 = 1024;
const MAX_ITEMS: u64 = 1 << 20;
/// Operands lie within plus or minus this, so that their whole parts keep all their bits.
const MAGNITUDE: f32 = (1 << 23) as f32;
/// The iterations before each check. Several leave the device little rest, and no launch is longer.
const STRETCH: u64 = 4;
/// A stretch that takes this many times as long as the quickest has stalled.
const STALL: f64 = 10.0;

/// The kernel's proportions. They are not tuned, since a card must have the same load as its siblings.
#[derive(Clone, Copy)]
struct Mix {
    /// Of the vectors that are computed.
    width: usize,
    /// Of those in memory.
    memory_width: usize,
    group: u64,
}

impl Mix {
    /// A GPU gets 24 operations for each byte, which is about where large cards run out of both.
    /// A CPU's vectors must fit its registers.
    fn of(limits: Limits) -> Mix {
        if limits.is_cpu {
            let width = if limits.float_lanes >= 16 { 16 } else { 8 };
            Mix { width, memory_width: 16, group: 1 }
        } else {
            Mix { width: 2, memory_width: 4, group: 256 }
        }
    }

    fn kernels(self) -> Kernels {
        let Mix { width, memory_width, .. } = self;
        let defines = format!(
            "#define WIDTH {width}\n#define WORDS uint{memory_width}\n\
             #define STEPS {STEPS}\n#define CLASSES {CLASSES}\n"
        );
        Kernels::new([SUMS, &defines, include_str!("soak.cl")].concat(), Vec::new())
    }

    fn row_words(self) -> usize {
        4 * self.group as usize * self.memory_width
    }
}

/// The OpenCL objects are released in the order that they stand here.
pub struct Soak {
    kernel: Kernel,
    out: Buffer,
    launches: Buffer,
    operands: Buffer,
    memory: Buffer,
    bench: Bench,
    mix: Mix,
    growth: Growth,
    size: u64,
    /// How many rows have been visited, modulo 2^32.
    visits: u32,
    /// The seconds of the quickest stretch of this size.
    quickest: f64,
}

impl Soak {
    pub fn start(device: Device, call: &Load) -> Result<Soak, Failure> {
        let mut mix = Mix::of(call.limits);
        let bench = Bench::new(device, call.device, Test::Soak, call.limits, mix.kernels())?;
        let kernel = bench.kernel("soak")?;
        mix.group = bench.group_size(&kernel, mix.group);
        // No launch visits a row twice, and even a small buffer has rows for many groups.
        let rows = (bench.words / mix.row_words()) as u64;
        let max_loops = (rows / 64).clamp(1, MAX_STEPS / STEPS);
        let max_items = (rows / max_loops * mix.group).min(MAX_ITEMS);
        let mut soak = Soak {
            kernel,
            out: Buffer::new(&bench.context, max_items as usize)?,
            launches: Buffer::new(&bench.context, max_items as usize)?,
            operands: Buffer::new(&bench.context, CLASSES * VECTORS * mix.width)?,
            memory: filled_memory(&bench, mix)?,
            bench,
            mix,
            growth: Growth { group: mix.group, max_loops, max_items },
            size: 1,
            visits: 0,
            quickest: 0.0,
        };
        let (size, seconds) = calibrate(1, |size| Ok(soak.run(size, 1)?.1))?;
        Ok(Soak { size, quickest: seconds * STRETCH as f64, ..soak })
    }

    /// Keeps the device busy for about this long.
    pub fn load(&mut self, time: Duration) -> Result<Slice, Failure> {
        let start = Instant::now();
        let mut slice = Slice { buffer_bytes: 4 * self.bench.words as u64, ..Slice::default() };
        loop {
            let (launch, in_kernels) = self.run(self.size, STRETCH)?;
            let seconds = start.elapsed().as_secs_f64() - slice.seconds;
            slice.seconds += seconds;
            // The copies between the launches measure the host, unless the device has kept them waiting.
            slice.busy_seconds += if seconds > 2.0 * in_kernels { seconds } else { in_kernels };
            if seconds > STALL * self.quickest {
                slice.longest_stall = slice.longest_stall.max(seconds);
            }
            self.quickest = self.quickest.min(seconds);
            self.count_work(launch, &mut slice);
            // A device that was busy or asleep at first has been given too little.
            if in_kernels < ITERATION_SECONDS {
                self.size *= 2;
                self.quickest *= 2.0;
            }
            if slice.seconds >= time.as_secs_f64() {
                return Ok(slice);
            }
        }
    }

    fn count_work(&self, Launch { items, loops, repeats }: Launch, slice: &mut Slice) {
        let Mix { width, memory_width, .. } = self.mix;
        let all_loops = (items * loops * repeats) as f64;
        slice.operations += all_loops * (2 * STEPS as usize * VECTORS * width) as f64;
        slice.bytes += all_loops * (2 * 4 * size_of::<u32>() * memory_width) as f64;
        slice.verified += items;
    }

    /// Runs `count` iterations on new operands and verifies them. Gives their launches and seconds.
    fn run(&mut self, size: u64, count: u64) -> Result<(Launch, f64), Failure> {
        let launch = self.growth.launch(size);
        let launch = Launch { repeats: launch.repeats * count, ..launch };
        let seed = fastrand::u32(..) as usize / 2;
        let mut random = (seed..).map(|index| (noise(index) >> 8) as f32 / (1 << 24) as f32);
        let operands = random.by_ref().take(CLASSES * VECTORS * self.mix.width);
        let operands: Vec<f32> = operands.map(|share| (2.0 * share - 1.0) * MAGNITUDE).collect();
        let factors = [1.0, -1.0].map(|sign| sign * (1.0 + random.next().unwrap_or(0.0)) / 2.0);

        let mut launches = vec![0; launch.items as usize];
        self.bench.queue.write(&self.launches, &launches)?;
        self.bench.queue.write(&self.operands, bytemuck::cast_slice(&operands))?;
        let more = [
            Argument::Buffer(&self.operands),
            Argument::Word(factors[0].to_bits()),
            Argument::Word(factors[1].to_bits()),
            Argument::Buffer(&self.memory),
            Argument::Buffer(&self.launches),
            Argument::Word(self.visits),
            Argument::Word((self.bench.words / self.mix.row_words()) as u32),
        ];
        let kernel = (&self.kernel, self.mix.group);
        let (seconds, words) = launch.run(&self.bench, kernel, &self.out, &more)?;
        self.bench.queue.read(&self.launches, &mut launches)?;
        self.visits = self.visits.wrapping_add((size * count) as u32);

        let check = |is_right, complaint| verify(is_right, Step::RunKernel, complaint);
        check(repeats_every(CLASSES, &words), "equal operands gave unequal results")?;
        check(
            is_near(launch, factors, &operands, self.mix.width, &words),
            "its output is not as computed",
        )?;
        let is_intact = launches[0] == launch.repeats as u32 && repeats_every(1, &launches);
        check(is_intact, "memory did not hold what was written")?;
        Ok((launch, seconds))
    }
}

/// As soak.cl expects it at the first visit to each row.
fn filled_memory(bench: &Bench, mix: Mix) -> Result<Buffer, Failure> {
    const CHUNK_WORDS: usize = 1 << 20;
    let buffer = Buffer::new(&bench.context, bench.words)?;
    let quarter = mix.row_words() / 4;
    for start in (0..bench.words).step_by(CHUNK_WORDS) {
        let mut chunk: Vec<u32> =
            (start..bench.words.min(start + CHUNK_WORDS)).map(noise).collect();
        for (number, row) in (start / mix.row_words()..).zip(chunk.chunks_mut(mix.row_words())) {
            for at in 0..quarter {
                let place = (number * quarter + at) / mix.memory_width + 1;
                let others =
                    row[at].wrapping_add(row[quarter + at]).wrapping_add(row[2 * quarter + at]);
                row[3 * quarter + at] = (place as u32).wrapping_sub(others);
            }
        }
        bench.queue.write_at(&buffer, start, &chunk, Blocking::Yes)?;
    }
    Ok(buffer)
}

/// Whether each class's sum is the exact one but for rounding, which differs between devices.
fn is_near(
    launch: Launch,
    [a, b]: [f32; 2],
    operands: &[f32],
    width: usize,
    words: &[u32],
) -> bool {
    let steps = launch.loops * STEPS;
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
