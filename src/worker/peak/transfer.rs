//! Moving data between the host and a device's buffer.

use super::{Bench, contest, noise, verify};
use crate::snapshot::{Failure, Timing};
use crate::terminal::note;
use crate::worker::program::Kernel;
use crate::worker::queue::Buffer;

const PAGE_WORDS: usize = 1024;

/// Host memory and a buffer of the same size, for data to go there and back.
struct Course<'a> {
    bench: &'a Bench,
    /// A page longer than the buffer, so that an aligned part can be used.
    host: Vec<u32>,
    buffer: Buffer,
    /// Makes the device use the buffer, or a driver could leave it on the host. A device that
    /// cannot build or run it is measured without.
    toucher: Option<Kernel>,
    trips: u32,
}

impl Course<'_> {
    fn new(bench: &Bench, words: usize) -> Result<Course<'_>, Failure> {
        let buffer = Buffer::new(&bench.context, 4 * words)?;
        let toucher = toucher(bench, &buffer).ok();
        let host = (0..words + PAGE_WORDS).map(noise).collect();
        Ok(Course { bench, host, buffer, toucher, trips: 0 })
    }

    /// Sends the data and fetches it again, with a new mark on each page.
    fn round_trip<T>(
        &mut self,
        send: impl Fn(&Buffer, &[u32]) -> Result<T, Failure>,
        fetch: impl Fn(&Buffer, &mut [u32]) -> Result<T, Failure>,
    ) -> Result<[T; 2], Failure> {
        self.trips += 1;
        let words = self.host.len() - PAGE_WORDS;
        let start = self.host.as_ptr().align_offset(4 * PAGE_WORDS);
        let host = &mut self.host[start..][..words];
        let marks = (0..words).step_by(PAGE_WORDS).map(|at| (at, noise(at) ^ self.trips));
        marks.clone().for_each(|(at, mark)| host[at] = mark);
        let sent = send(&self.buffer, host)?;
        if let Some(kernel) = &self.toucher {
            _ = self.bench.queue.run_in_turn(kernel, 1);
        }
        marks.clone().for_each(|(at, mark)| host[at] = !mark);
        let fetched = fetch(&self.buffer, host)?;
        let is_back = marks.clone().all(|(at, mark)| host[at] == mark);
        verify(is_back, "transfer", "the data did not come back")?;
        Ok([sent, fetched])
    }
}

/// A kernel that is seen to reach the buffer, and then set to leave it as it is.
fn toucher(bench: &Bench, buffer: &Buffer) -> Result<Kernel, Failure> {
    let (kernel, mut word) = (bench.program()?.kernel("add")?, [0]);
    kernel.set_buffer(0, buffer)?;
    kernel.set_word(1, 1)?;
    bench.queue.write(buffer, 0, &word, true)?;
    bench.queue.run_in_turn(&kernel, 1)?;
    bench.queue.read(buffer, &mut word, true)?;
    verify(word == [1], "run kernel", "it did not reach the buffer")?;
    kernel.set_word(1, 0).map(|()| kernel)
}

/// One row of the samples, less the first, which pays for the pages.
fn timing<const N: usize>(words: usize, samples: &[[f64; N]], row: usize) -> Timing {
    let seconds = samples[1..].iter().map(|sample| sample[row]).collect();
    let work = 4 * words as u64;
    Timing { work, seconds, buffer_bytes: Some(work), ..Timing::default() }
}

pub fn copy(bench: &Bench, blocking: bool) -> Result<Vec<Timing>, Failure> {
    let (words, mut course) = (bench.words, Course::new(bench, bench.words)?);
    // The test's first part speaks for them all.
    if blocking && course.toucher.is_none() {
        note("no kernel could use the buffer, so the transfers may not have left the host");
    }
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write(buffer, 0, host, blocking);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read(buffer, host, blocking);
    let mut lap = || course.round_trip(write, read);
    let samples = [vec![lap()?], contest::sample(lap)?].concat();
    Ok(vec![timing(words, &samples, 0), timing(words, &samples, 1)])
}

pub fn map(bench: &Bench) -> Result<Vec<Timing>, Failure> {
    let (all, few) = (bench.words, bench.words / 64);
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write_mapped(buffer, host);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read_mapped(buffer, host);
    let samples_of = |words| {
        let mut course = Course::new(bench, words)?;
        let mut lap = || {
            let [to, from] = course.round_trip(write, read)?;
            Ok([from.map, from.copy, to.unmap, to.copy])
        };
        Ok([vec![lap()?], contest::sample(lap)?].concat())
    };
    let (large, small) = (samples_of(all)?, samples_of(few)?);

    let mut timings: Vec<_> = (0..4).map(|row| timing(all, &large, row)).collect();
    let least =
        |samples: &[[f64; 4]], row: usize| samples.iter().map(|s| s[row]).fold(f64::MAX, f64::min);
    for row in [0, 2] {
        // No copy is as quick for 64 times the data, and none is 100 times as quick as the host's.
        let bound = f64::max(8.0 * least(&small, row), least(&large, row + 1) / 100.0);
        timings[row].is_zero_copy = least(&large, row) < bound;
    }
    Ok(timings)
}
