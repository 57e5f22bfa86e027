//! Lists OpenCL platforms and devices. docs/contributing/architecture.md is the map.

#![deny(unsafe_code)]

mod catalog;
mod check;
#[allow(unsafe_code)]
mod cl;
mod cli;
mod devices;
mod diff;
mod doctor;
mod features;
mod fields;
mod import;
mod peak;
mod probe;
mod protocol;
mod report;
mod snapshot;
mod streams;
#[allow(unsafe_code)]
mod sys;
mod text;
mod worker;

use cli::Status;

fn main() {
    // Windows' shells leave patterns such as `*.json` to the program.
    let words: Vec<_> = wild::args_os().collect();
    let outcome = match words.as_slice() {
        [_, .., argument] if argument == worker::ARGUMENT => {
            let Err(error) = worker::serve();
            Err(error.into())
        }
        _ => {
            sys::prepare_parent();
            cli::run(&words)
        }
    };
    let status = outcome.unwrap_or_else(|error| {
        streams::note(format_args!("{error:#}"));
        Status::Trouble
    });
    // With `--no-isolate` the drivers are in this process, and their destructors may crash.
    sys::flush_c_streams();
    sys::exit_now(status as u8)
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
