//! How much is read. Each limit is far beyond any real machine or cluster.

use anyhow::ensure;

/// One machine's text.
pub const MAX_BYTES: usize = 64 << 20;
/// The text of all machines whose reports have begun and not ended.
const MAX_HELD_BYTES: usize = 1 << 30;

pub fn check_bytes(own: usize, held: usize) -> anyhow::Result<()> {
    ensure!(own <= MAX_BYTES, "it is larger than 64 MiB for one machine");
    ensure!(held <= MAX_HELD_BYTES, "it has more than 1 GiB of unfinished reports");
    Ok(())
}

pub fn check_machines(count: usize) -> anyhow::Result<()> {
    ensure!(count <= 100_000, "it has more than 100,000 machines, which is the limit");
    Ok(())
}

pub fn check_size(platforms: usize, devices: usize) -> anyhow::Result<()> {
    for (count, noun) in [(platforms, "platforms"), (devices, "devices")] {
        ensure!(count <= 4096, "a report in it has more than 4,096 {noun}, which is the limit");
    }
    Ok(())
}

pub fn check_json_values(count: usize) -> anyhow::Result<()> {
    ensure!(count <= 4_000_000, "its JSON has more than 4,000,000 values, which is the limit");
    Ok(())
}
