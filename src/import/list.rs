//! The machines in some files and folders, and what each is called.

use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;

use super::label::Label;
use super::stream::{self, Found};
use crate::snapshot::Snapshot;
use crate::streams::{input, note};

/// Those that do not belong to the host's name in `node07.json`.
const FILE_EXTENSIONS: [&str; 5] = [".json", ".txt", ".raw", ".log", ".out"];

/// What was read of one machine.
pub struct Reading<T> {
    /// The index of the path that it comes from.
    pub argument: usize,
    pub file: String,
    /// The file, and which of its machines this is if it has several.
    pub place: String,
    /// From the label of its lines, or else from its snapshot, or else from its file's name.
    pub host: Option<String>,
    /// The host, or the place where that would not tell it from the others.
    pub name: String,
    /// Whether its own text says whose it is. One of several reports in a forum thread does not.
    pub is_named: bool,
    /// How many values it has.
    pub(super) fullness: usize,
    pub(super) warnings: Vec<String>,
    contents: anyhow::Result<T>,
}

impl<T> Reading<T> {
    /// Gives the contents, and says on stderr what they lack.
    pub fn open(self) -> anyhow::Result<T> {
        for warning in &self.warnings {
            note(format_args!("{}: {warning}", self.place));
        }
        self.contents.with_context(|| format!("cannot read {}", self.place))
    }

    pub fn is_readable(&self) -> bool {
        self.contents.is_ok()
    }

    fn unreadable(path: &Path, error: anyhow::Error) -> Reading<T> {
        Reading::new(path, Err(error))
    }

    fn new(path: &Path, contents: anyhow::Result<T>) -> Reading<T> {
        let file = input::shown(path);
        Reading {
            argument: 0,
            place: file.clone(),
            name: file.clone(),
            file,
            host: None,
            is_named: false,
            fullness: 0,
            warnings: Vec::new(),
            contents,
        }
    }
}

impl Reading<Snapshot> {
    /// The same as [`Reading::open`], with the host that it goes by.
    pub fn open_snapshot(self) -> anyhow::Result<Snapshot> {
        let host = self.host.clone();
        let mut snapshot = self.open()?;
        snapshot.origin.own_host = mem::replace(&mut snapshot.origin.host, host);
        Ok(snapshot)
    }
}

/// Each file gives at least one reading, if only of why it cannot be read. Of a snapshot only what
/// `reduce` makes of it is kept, so that thousands fit in memory.
pub fn read<T>(paths: &[PathBuf], mut reduce: impl FnMut(Snapshot) -> T) -> Vec<Reading<T>> {
    let mut readings = Vec::new();
    for (argument, path) in paths.iter().enumerate() {
        let start = readings.len();
        let is_folder = input::is_folder(path);
        match if is_folder { input::files_in(path) } else { Ok(vec![path.clone()]) } {
            Ok(files) => {
                for file in files {
                    let mut own = read_file(&file, &mut reduce);
                    if is_folder || paths.len() > 1 {
                        name_after_file(&mut own, &file);
                    }
                    readings.extend(own);
                }
            }
            Err(error) => readings.push(Reading::unreadable(path, error)),
        }
        for reading in &mut readings[start..] {
            reading.argument = argument;
        }
    }
    let uses = readings.iter().filter_map(|reading| reading.host.clone()).counts();
    for reading in &mut readings {
        reading.name = match &reading.host {
            Some(host) if uses[host] == 1 => host.clone(),
            _ => reading.place.clone(),
        };
    }
    readings
}

fn read_file<T>(path: &Path, reduce: &mut impl FnMut(Snapshot) -> T) -> Vec<Reading<T>> {
    let mut ranked = Vec::new();
    let mut take = |found: Found| ranked.push((found.rank, reading_of(path, found, reduce)));
    let outcome =
        input::open(path).map_err(Into::into).and_then(|file| stream::read(file, &mut take));
    if let Err(error) = outcome {
        return vec![Reading::unreadable(path, error)];
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut readings: Vec<Reading<T>> = ranked.into_iter().map(|(_, reading)| reading).collect();
    if readings.len() > 1 {
        for (number, reading) in (1..).zip(&mut readings) {
            let host = reading.host.as_ref().map(|host| format!(" ({host})"));
            reading.place += &format!(", report {number}{}", host.unwrap_or_default());
        }
    }
    readings
}

fn reading_of<T>(path: &Path, found: Found, reduce: &mut impl FnMut(Snapshot) -> T) -> Reading<T> {
    let own_host =
        found.report.as_ref().ok().and_then(|import| import.snapshot.origin.host.clone());
    let host = match found.label {
        Some(Label::Name(name)) => Some(host_of_file(name.as_ref())),
        Some(Label::Task(number)) => own_host.or(Some(format!("task {number}"))),
        None => own_host,
    };
    let reading = match found.report {
        Ok(import) => Reading {
            fullness: import.snapshot.values(),
            warnings: import.warnings,
            ..Reading::new(path, Ok(reduce(import.snapshot)))
        },
        Err(error) => Reading::unreadable(path, error),
    };
    Reading { is_named: host.is_some(), host, ..reading }
}

/// Those who collect a file from each machine call it after the machine.
fn name_after_file<T>(readings: &mut [Reading<T>], path: &Path) {
    if let [only] = readings
        && !input::is_stdin(path)
    {
        only.host.get_or_insert_with(|| host_of_file(path));
    }
}

fn host_of_file(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    FILE_EXTENSIONS
        .iter()
        .find_map(|extension| name.strip_suffix(extension))
        .unwrap_or(&name)
        .into()
}
