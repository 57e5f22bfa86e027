//! Moving data between the host and a device's buffer.

use super::bench::{Bench, noise, verify};
use super::sample;
use crate::cl::{self, Argument, Buffer, Kernel};
use crate::protocol::Timing;
use crate::snapshot::Failure;
use crate::terminal::note;

const PAGE_WORDS: usize = 1024;

/// Host memory and a buffer of the same size, for data to go there and back.
struct Transfer<'a> {
    bench: &'a Bench,
    /// A page longer than the buffer, so that an aligned part can be used.
    host: Vec<u32>,
    buffer: Buffer,
    /// Makes the device use the buffer, or a driver could leave it on the host. A device that
    /// cannot build or run it is measured without.
    kernel: Option<Kernel>,
    trips: u32,
}

impl Transfer<'_> {
    fn new(bench: &Bench, words: usize) -> Result<Transfer<'_>, Failure> {
        let buffer = Buffer::new(&bench.context, words)?;
        let kernel = working_kernel(bench, &buffer).ok();
        let host = (0..words + PAGE_WORDS).map(noise).collect();
        Ok(Transfer { bench, host, buffer, kernel, trips: 0 })
    }

    /// Sends the data and fetches it again, with a new mark on each page.
    fn round_trip<T>(
        &mut self,
        send: impl Fn(&Buffer, &[u32]) -> Result<T, cl::Error>,
        fetch: impl Fn(&Buffer, &mut [u32]) -> Result<T, cl::Error>,
    ) -> Result<[T; 2], Failure> {
        self.trips += 1;
        let words = self.host.len() - PAGE_WORDS;
        let start = self.host.as_ptr().align_offset(4 * PAGE_WORDS);
        let host = &mut self.host[start..][..words];
        let marks = (0..words).step_by(PAGE_WORDS).map(|at| (at, noise(at) ^ self.trips));
        marks.clone().for_each(|(at, mark)| host[at] = mark);
        let sent = send(&self.buffer, host)?;
        if let Some(kernel) = &self.kernel {
            let add_nothing = [Argument::Buffer(&self.buffer), Argument::Word(0)];
            _ = self.bench.queue.run_singly(kernel, &add_nothing, 1);
        }
        marks.clone().for_each(|(at, mark)| host[at] = !mark);
        let fetched = fetch(&self.buffer, host)?;
        let is_back = marks.clone().all(|(at, mark)| host[at] == mark);
        verify(is_back, "transfer", "the data did not come back")?;
        Ok([sent, fetched])
    }
}

/// The kernel that adds to a word, once it has been seen to change the buffer.
fn working_kernel(bench: &Bench, buffer: &Buffer) -> Result<Kernel, Failure> {
    let (kernel, mut word) = (bench.program()?.kernel("add")?, [0]);
    bench.queue.write(buffer, 0, &word, true)?;
    bench.queue.run_singly(&kernel, &[Argument::Buffer(buffer), Argument::Word(1)], 1)?;
    bench.queue.read(buffer, &mut word, true)?;
    verify(word == [1], "run kernel", "it did not reach the buffer")?;
    Ok(kernel)
}

/// One row of the samples. The first is left out, because it includes the page faults.
fn timing<const N: usize>(words: usize, samples: &[[f64; N]], row: usize) -> Timing {
    let seconds = samples[1..].iter().map(|sample| sample[row]).collect();
    let work = 4 * words as u64;
    Timing { work, seconds, buffer_bytes: Some(work), ..Timing::default() }
}

pub fn copy(bench: &Bench, blocking: bool) -> Result<Vec<Timing>, Failure> {
    let (words, mut transfer) = (bench.words, Transfer::new(bench, bench.words)?);
    // Only the first subtest warns, so that it is said once.
    if blocking && transfer.kernel.is_none() {
        note("no kernel could use the buffer, so the transfers may not have left the host");
    }
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write(buffer, 0, host, blocking);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read(buffer, host, blocking);
    let mut iteration = || transfer.round_trip(write, read);
    let samples = [vec![iteration()?], sample::sample(iteration)?].concat();
    Ok(vec![timing(words, &samples, 0), timing(words, &samples, 1)])
}

pub fn map(bench: &Bench) -> Result<Vec<Timing>, Failure> {
    let (all, few) = (bench.words, bench.words / 64);
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write_mapped(buffer, host);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read_mapped(buffer, host);
    let samples_of = |words| {
        let mut transfer = Transfer::new(bench, words)?;
        let mut iteration = || {
            let [to, from] = transfer.round_trip(write, read)?;
            Ok([from.map, from.copy, to.unmap, to.copy])
        };
        Ok::<_, Failure>([vec![iteration()?], sample::sample(iteration)?].concat())
    };
    let (large, small) = (samples_of(all)?, samples_of(few)?);

    let mut timings: Vec<_> = (0..4).map(|row| timing(all, &large, row)).collect();
    let least =
        |samples: &[[f64; 4]], row: usize| samples.iter().map(|s| s[row]).fold(f64::MAX, f64::min);
    for row in [0, 2] {
        // A real copy of 64 times the data takes over 8 times as long, and is not 100 times as
        // quick as memcpy.
        let bound = f64::max(8.0 * least(&small, row), least(&large, row + 1) / 100.0);
        timings[row].is_zero_copy = least(&large, row) < bound;
    }
    Ok(timings)
}
