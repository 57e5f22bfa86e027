//! What the product's kernels compute, in closed form.

use crate::Object;
use crate::memory::Flaws;
use crate::model::{Card, Model};

/// Launches of one kernel with the same arguments, which are carried out together.
pub struct Launch {
    pub kernel: &'static Object,
    pub range: (usize, usize),
    pub repeats: u32,
}

fn words(bytes: &mut [u8]) -> &mut [u32] {
    // SAFETY: any bytes are a word, and malloc aligns them.
    unsafe { bytes.align_to_mut().1 }
}

impl Launch {
    fn constant(&self, name: &str) -> u32 {
        let rest = self.kernel.source.split(&format!("#define {name} ")).nth(1).unwrap();
        rest.split(['u', '\n']).next().unwrap().parse().unwrap()
    }

    fn word(&self, index: usize) -> u32 {
        self.kernel.arguments.lock().unwrap()[&index] as u32
    }

    fn with_buffer<T>(&self, index: usize, work: impl FnOnce(&mut [u32]) -> T) -> T {
        work(words(&mut self.kernel.buffer(index).bytes.lock().unwrap()))
    }

    pub fn test_kernel(&self) {
        let nonce = self.constant("NONCE");
        let results = |word: &u32| {
            let x = word ^ nonce;
            let [float, double, half] = [10, 2, 23].map(|shift| (x >> shift) * 3 + 7);
            let real = (x >> 22) as f32 / 512.0 + 1.0;
            let [exp, log, sqrt, atan] =
                [real.exp(), real.ln(), real.sqrt(), real.atan()].map(f32::to_bits);
            [
                x.wrapping_mul(2_654_435_761).wrapping_add(1),
                float,
                double,
                half,
                exp,
                log,
                sqrt,
                atan,
            ]
        };
        let results =
            self.with_buffer(0, |input| input.iter().flat_map(results).collect::<Vec<_>>());
        self.with_buffer(1, |output| output.copy_from_slice(&results));
    }

    /// Returns the seconds of one launch.
    pub fn run(&self, model: &Model, card: &mut Card) -> f64 {
        if card.busy_seconds >= model.get("idle-from") {
            return 1e-3;
        }
        let seconds = match self.kernel.name.split('_').collect::<Vec<_>>()[..] {
            ["test"] => (self.test_kernel(), 0.0).1,
            // It has no compiler, so the cases of features are left undone.
            ["cases"] => 0.0,
            ["add"] => (self.add_to_each(&[self.word(1)]), 0.0).1,
            ["soak"] => self.soak(model, card),
            ["sweep"] => self.sweep(model, card),
            ["compute", ..] => self.compute(model),
            ["contiguous" | "coalesced", width] => self.read(model, width.parse().unwrap()),
            ["local", width] => self.read_local(model, width.parse().unwrap()),
            ["image", order] => self.read_image(model, order),
            _ => panic!("unknown kernel {}", self.kernel.name),
        };
        if card.busy_seconds >= model.get("wrong-from") {
            self.with_buffer(0, |out| out[self.range.0 - 1] ^= 1);
        }
        seconds
    }

    /// For results that repeat. Only the first period is added to, which keeps a debug build quick.
    fn add_to_each(&self, period: &[u32]) {
        self.with_buffer(0, |out| {
            let out = &mut out[..self.range.0];
            for (word, result) in out.iter_mut().zip(period) {
                *word = word.wrapping_add(result.wrapping_mul(self.repeats));
            }
            let mut done = period.len();
            while done < out.len() {
                out.copy_within(..done.min(out.len() - done), done);
                done *= 2;
            }
        });
    }

    fn compute(&self, model: &Model) -> f64 {
        let start = format!("KERNEL({}, ", self.kernel.name);
        let line = self.kernel.source.split(&start).nth(1).unwrap().split(", ").collect::<Vec<_>>();
        let [width, chains] = [line[0], line[1]].map(|word| word.parse::<u32>().unwrap());
        let (loops, is_ring) = (self.word(1), line[3] == "ring");
        let (step, one) = if line[2].starts_with("dot") { (4, self.word(2)) } else { (1, 1) };
        let is_char = self.kernel.source.contains("#define TYPE char");
        let sum = |item: u32| {
            let counted = |lane: u32| {
                let count = (item + lane + 16 * loops * step).wrapping_sub(1024);
                if is_char { count as i8 as u32 } else { count }
            };
            let last = |lane| if is_ring && lane / width % 2 == 1 { one } else { counted(lane) };
            (0..chains * width).map(last).fold(0, u32::wrapping_add)
        };
        self.add_to_each(&(0..16).map(sum).collect::<Vec<_>>());
        model.computing(self.range, loops, chains * width)
    }

    fn soak(&self, model: &Model, card: &mut Card) -> f64 {
        let width = self.constant("WIDTH") as usize;
        let steps = self.word(1) * self.constant("STEPS");
        let [a, b] = [3, 4].map(|index| f64::from(f32::from_bits(self.word(index))));
        // One step is this matrix, and the number of steps is a power of two.
        let square =
            |[p, q, r, s]: [f64; 4], _| [p * p + q * r, q * (p + s), r * (p + s), q * r + s * s];
        let [p, q, r, s] = (0..steps.ilog2()).fold([1.0, a, b, a * b + 1.0], square);
        let sum = |own: &[u32]| {
            let pairs = own.chunks(2 * width).flat_map(|pair| pair.iter().zip(&pair[width..]));
            let ends = pairs.map(|(&x, &y)| {
                let (x, y) = (f64::from(f32::from_bits(x)), f64::from(f32::from_bits(y)));
                (p * x + q * y) as i32 + (r * x + s * y) as i32
            });
            ends.fold(0, i32::wrapping_add) as u32
        };
        self.add_to_each(
            &self.with_buffer(2, |all| all.chunks(12 * width).map(sum).collect::<Vec<_>>()),
        );
        let bytes = self.visit_rows(model, card);
        let computing = model.computing(self.range, steps / 16, 12 * width as u32);
        computing.max(model.streaming(self.range, bytes))
    }

    /// The soak's visits to memory. Gives the bytes that one launch reads and writes.
    fn visit_rows(&self, model: &Model, card: &mut Card) -> usize {
        let (items, group) = self.range;
        let [loops, first_visit, rows] = [1, 7, 8].map(|index| self.word(index) as usize);
        let mut visits = items / group * loops * self.repeats as usize;
        // Two laps leave every word as it was.
        if visits >= 4 * rows {
            visits = 2 * rows + visits % (2 * rows);
        }
        let flaws = Flaws::of(model, card);
        let mut is_wrong = false;
        let width = self.with_buffer(5, |memory| {
            let quarter = memory.len() / rows / 4;
            let width = quarter / group;
            for visit in first_visit..first_visit + visits {
                let row = visit % rows;
                // Only a row's first lanes are visited, which keeps a debug build quick.
                for lane in 0..quarter.min(32) {
                    let mut sum = 0u32;
                    for index in (0..4).map(|part| (4 * row + part) * quarter + lane) {
                        let word = flaws.read(card, 4 * index, memory[index]);
                        sum = sum.wrapping_add(if visit & rows == 0 { word } else { !word });
                        memory[index] = !word;
                        flaws.write(card, 4 * index, !word);
                    }
                    is_wrong |= sum as usize != row * group + lane / width + 1;
                }
            }
            width
        });
        let launches = self.repeats | u32::from(is_wrong) << 31;
        self.with_buffer(6, |counts| counts[..items].fill(launches));
        items * loops * 32 * width
    }

    fn sweep(&self, model: &Model, card: &mut Card) -> f64 {
        let [start, end, base, checks] = [2, 3, 4, 5].map(|index| self.word(index));
        let groups = (self.range.0 / self.range.1) as u32;
        let end = end.min(start + groups * self.constant("BLOCK"));
        let [old, new] = [6, 8].map(|first| {
            let [seed, key] = [0, 1].map(|index| self.word(first + index));
            move |address: u32| {
                let word = address.wrapping_mul(0x9E37_79B9).wrapping_add(seed);
                (word ^ word >> 15).wrapping_mul(513) ^ key
            }
        });
        let place = card.place(self.kernel.buffer(0));
        let mut flaws = Flaws::of(model, card);
        // A card that compresses stores one word for a run of equal ones, and no cell is used.
        if model.get("compresses") > 0.0 && new(base) == new(base + 1) {
            flaws = Flaws::default();
        }
        self.with_buffer(0, |memory| {
            self.with_buffer(1, |report| {
                for index in start..end {
                    let (word, at) = (&mut memory[index as usize], place + 4 * index as usize);
                    let wrong = flaws.read(card, at, *word) ^ old(base + index);
                    if checks != 0 && wrong != 0 {
                        report[0] += 1;
                        (report[1], report[2]) = (report[1].min(index), report[2] | wrong);
                    }
                    *word = new(base + index);
                    flaws.write(card, at, *word);
                }
                report[3] += end - start;
            })
        });
        let bytes = 4 * (end - start) as usize;
        let travel = card.bytes_from_host(model, self.kernel.buffer(0), bytes) as f64;
        model.streaming(self.range, 2 * bytes) + travel / (model.get("link") * 1e9)
    }

    /// A read of local memory costs as much as a multiply-add.
    fn read_local(&self, model: &Model, width: usize) -> f64 {
        let loops = self.word(1);
        let sums: Vec<u32> = self.with_buffer(2, |tile| {
            let total = |words: &[u32]| words.iter().copied().fold(0, u32::wrapping_add);
            let count = 16 * loops as usize * width;
            let laps = total(tile).wrapping_mul((count / tile.len()) as u32);
            let twice = tile.repeat(2);
            let rest = |item| total(&twice[item * width % tile.len()..][..count % tile.len()]);
            (0..self.range.1).map(|item| laps.wrapping_add(rest(item))).collect()
        });
        self.add_to_each(&sums);
        model.computing(self.range, loops, width as u32)
    }

    fn read_image(&self, model: &Model, order: &str) -> f64 {
        let (count, width) = (self.range.0 * self.word(1) as usize, 1 << self.word(3));
        let place = |n: usize| match order {
            "squares" => {
                (n / (16 * width) * 16 + n / 16 % 16) * width + n / 256 * 16 % width + n % 16
            }
            _ => n,
        };
        let sum = self.with_buffer(2, |words| {
            (0..count)
                .flat_map(|n| &words[4 * place(n)..][..4])
                .fold(0u32, |a, b| a.wrapping_add(*b))
        });
        self.with_buffer(0, |out| out[0] = out[0].wrapping_add(sum.wrapping_mul(self.repeats)));
        model.streaming(self.range, 16 * count + 8 * self.range.0)
    }

    fn read(&self, model: &Model, width: usize) -> f64 {
        let count = self.range.0 * self.word(1) as usize * 4 * width;
        let sum =
            self.with_buffer(2, |data| data[..count].iter().copied().fold(0, u32::wrapping_add));
        self.with_buffer(0, |out| out[0] = out[0].wrapping_add(sum.wrapping_mul(self.repeats)));
        // Each work item also reads and writes its word.
        model.streaming(self.range, 4 * count + 8 * self.range.0)
    }
}
