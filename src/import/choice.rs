//! Choosing among the machines that were read.

use anyhow::{bail, ensure};
use itertools::Itertools;

use super::list::Reading;
use crate::text::counted;

/// The one that `--report N` names, counted from 1.
pub fn numbered<T>(mut readings: Vec<Reading<T>>, number: usize) -> anyhow::Result<Reading<T>> {
    if number <= readings.len() {
        return Ok(readings.swap_remove(number - 1));
    }
    // Why a file cannot be read matters more than how many reports it has.
    if let [only] = &readings[..]
        && !only.is_readable()
    {
        return Ok(readings.remove(0));
    }
    bail!("{}, so there is no report {number}", holds(&readings))
}

/// The only one. A verdict may not rest on one of several.
pub fn only<T>(mut readings: Vec<Reading<T>>) -> anyhow::Result<Reading<T>> {
    ensure!(
        readings.len() == 1,
        "{}; --report N chooses one, and --fleet compares all",
        holds(&readings)
    );
    Ok(readings.remove(0))
}

/// The one with the most values, for a view. It warns if there are others.
pub fn fullest<T>(mut readings: Vec<Reading<T>>) -> Reading<T> {
    let indices: Vec<usize> = (0..readings.len()).collect();
    let index = keep_fullest(&mut readings, &indices).expect("every file gives a reading");
    readings.swap_remove(index)
}

/// All that say whose they are, and the fullest of each file's others.
pub fn inventory<T>(readings: Vec<Reading<T>>) -> Vec<Reading<T>> {
    let mut kept = Vec::new();
    for mut own in by_file(readings) {
        let unnamed: Vec<usize> = own.iter().positions(|reading| !reading.is_named).collect();
        let fullest = keep_fullest(&mut own, &unnamed);
        for (index, reading) in own.into_iter().enumerate() {
            if reading.is_named || Some(index) == fullest {
                kept.push(reading);
            }
        }
    }
    kept
}

pub fn by_file<T>(readings: Vec<Reading<T>>) -> Vec<Vec<Reading<T>>> {
    let files = readings.into_iter().chunk_by(|reading| (reading.argument, reading.file.clone()));
    files.into_iter().map(|(_, own)| own.collect()).collect()
}

/// The index of the first of the fullest candidates, which gets a warning about the others.
fn keep_fullest<T>(readings: &mut [Reading<T>], candidates: &[usize]) -> Option<usize> {
    let merit = |index: &&usize| (readings[**index].is_readable(), readings[**index].fullness);
    let index = *candidates.iter().rev().max_by_key(merit)?;
    if candidates.len() > 1 {
        let warning =
            format!("{}; this is the fullest, and --report N chooses another", holds(readings));
        readings[index].warnings.push(warning);
    }
    Some(index)
}

fn holds<T>(readings: &[Reading<T>]) -> String {
    let files = readings.iter().map(|reading| reading.file.as_str());
    let input = files.dedup().exactly_one().unwrap_or("the input");
    format!("{input} holds {}", counted(readings.len(), "report"))
}
