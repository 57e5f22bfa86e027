//! Moving data between the host and a device's buffer.

use super::bench::{Bench, first_try, noise, verify};
use super::sample;
use crate::cl::{Argument, Blocking, Buffer};
use crate::protocol::Timing;
use crate::snapshot::{Failure, Step};
use crate::streams::note;
use crate::sys::numa;
use crate::sys::pci::Card;

const PAGE_WORDS: usize = 1024;
/// In bytes a second. No link between a host and a device comes near it.
const BEYOND_ANY_LINK: f64 = 1e12;
/// A map that takes longer is worth comparing with a baseline, whatever it does.
const MAX_ZERO_COPY_SECONDS: f64 = 1e-3;

/// Finds out whether a kernel can be made to use the buffer, so that a driver cannot leave it on
/// the host. A device that cannot build or run one is measured without.
fn try_kernel(bench: &mut Bench) -> Result<(), Failure> {
    let attempt = || {
        let (kernel, buffer, mut word) =
            (bench.kernel("add")?, Buffer::new(&bench.context, 1)?, [0]);
        bench.queue.write(&buffer, &word)?;
        bench.queue.run_singly(&kernel, &[Argument::Buffer(&buffer), Argument::Word(1)], 1)?;
        bench.queue.read(&buffer, &mut word)?;
        verify(word == [1], Step::RunKernel, "it did not reach the buffer")
    };
    if bench.can_launch.is_none() {
        let can_launch = first_try(attempt)?.is_ok();
        if !can_launch {
            note("no kernel could use the buffer, so the transfers may not have left the host");
        }
        bench.can_launch = Some(can_launch);
    }
    Ok(())
}

/// Samples sending the host's words and fetching them again, with a new mark on each page. The
/// first trip is left out, because it includes the page faults.
fn round_trips<T>(
    bench: &Bench,
    host: &mut [u32],
    send: impl Fn(&Buffer, &[u32]) -> Result<T, Failure>,
    fetch: impl Fn(&Buffer, &mut [u32]) -> Result<T, Failure>,
) -> Result<Vec<[T; 2]>, Failure> {
    for (at, word) in host.iter_mut().enumerate() {
        *word = noise(at);
    }
    let buffer = Buffer::new(&bench.context, host.len())?;
    let kernel = if bench.can_launch == Some(true) { Some(bench.kernel("add")?) } else { None };
    let mut trips = 0;
    let mut trip = || {
        trips += 1;
        let marks = (0..host.len()).step_by(PAGE_WORDS).map(|at| (at, noise(at) ^ trips));
        for (at, mark) in marks.clone() {
            host[at] = mark;
        }
        let sent = send(&buffer, host)?;
        if let Some(kernel) = &kernel {
            let add_nothing = [Argument::Buffer(&buffer), Argument::Word(0)];
            bench.queue.run_singly(kernel, &add_nothing, 1)?;
        }
        for (at, mark) in marks.clone() {
            host[at] = !mark;
        }
        let fetched = fetch(&buffer, host)?;
        let is_back = marks.clone().all(|(at, mark)| host[at] == mark);
        verify(is_back, Step::Transfer, "the data did not come back")?;
        Ok([sent, fetched])
    };
    trip()?;
    sample::sample(trip)
}

/// Lends ordinary memory that starts at a page.
fn with_pageable<T>(words: usize, work: impl FnOnce(&mut [u32]) -> T) -> T {
    let mut memory = vec![0u32; words + PAGE_WORDS];
    let start = memory.as_ptr().align_offset(4 * PAGE_WORDS);
    work(&mut memory[start..][..words])
}

/// A timing for each column of the samples.
fn timings<const N: usize>(words: usize, samples: Vec<[f64; N]>) -> Vec<Timing> {
    let work = 4 * words as u64;
    let timing = |row| {
        let seconds = samples.iter().map(|sample| sample[row]).collect();
        Timing { work, seconds, buffer_bytes: Some(work), ..Timing::default() }
    };
    (0..N).map(timing).collect()
}

fn copies(bench: &Bench, host: &mut [u32], blocking: Blocking) -> Result<Vec<Timing>, Failure> {
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write_at(buffer, 0, host, blocking);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read_at(buffer, 0, host, blocking);
    Ok(timings(bench.words, round_trips(bench, host, write, read)?))
}

pub fn copy(bench: &mut Bench, blocking: Blocking) -> Result<Vec<Timing>, Failure> {
    try_kernel(bench)?;
    with_pageable(bench.words, |host| copies(bench, host, blocking))
}

/// The driver pins memory on the NUMA node of the thread that asks for it. A virtual machine may not
/// say which is the card's, and then the best of all counts.
pub fn copy_pinned(bench: &mut Bench) -> Result<Vec<Timing>, Failure> {
    try_kernel(bench)?;
    let copy = || {
        let copy = |host: &mut [u32]| copies(bench, host, Blocking::Yes);
        bench.queue.with_pinned(&bench.context, bench.words, copy)?
    };
    let own = bench.limits.address.and_then(|address| Card::at(address)?.numa_node());
    let nodes = own.map_or_else(numa::nodes, |node| vec![node]);
    let mut tries = Vec::new();
    let mut is_near = true;
    if own.is_some() || (nodes.len() > 1 && !bench.limits.is_cpu) {
        for &node in &nodes {
            tries.extend(numa::on_node(node, copy).transpose()?);
        }
        is_near = tries.len() == nodes.len();
    }
    let seconds = |timings: &Vec<Timing>| timings.iter().map(least).sum::<f64>();
    let best = match tries.into_iter().min_by(|a, b| seconds(a).total_cmp(&seconds(b))) {
        Some(best) => best,
        None => copy()?,
    };
    Ok(best.into_iter().map(|timing| Timing { is_near, ..timing }).collect())
}

fn least(timing: &Timing) -> f64 {
    timing.seconds.iter().copied().fold(f64::MAX, f64::min)
}

pub fn map(bench: &mut Bench) -> Result<Vec<Timing>, Failure> {
    try_kernel(bench)?;
    let write = |buffer: &Buffer, host: &[u32]| bench.queue.write_mapped(buffer, host);
    let read = |buffer: &Buffer, host: &mut [u32]| bench.queue.read_mapped(buffer, host);
    let timings_of = |words| {
        let trips = with_pageable(words, |host| round_trips(bench, host, write, read))?;
        let rows = trips.into_iter().map(|[to, from]| [from.map, from.copy, to.unmap, to.copy]);
        Ok::<_, Failure>(timings(words, rows.collect()))
    };
    let (mut large, small) = (timings_of(bench.words)?, timings_of(bench.words / 64)?);

    for row in [0, 2] {
        // The difference leaves out a map's fixed cost, which can hide a copy.
        let (large, small) = (&mut large[row], &small[row]);
        let (bytes, seconds) = ((large.work - small.work) as f64, least(large) - least(small));
        large.is_zero_copy =
            seconds < bytes / BEYOND_ANY_LINK && least(large) < MAX_ZERO_COPY_SECONDS;
    }
    Ok(large)
}
