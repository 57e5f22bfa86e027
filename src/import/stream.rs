//! Sorting a file's lines by the machine that they come from.
//!
//! pdsh, `srun --label` and a grep of several files put `LABEL:` before each line, and may mix the
//! lines of many machines. A snapshot is read as soon as it ends, so a stream of them can be any length.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::{BufRead, Read};
use std::mem;

use anyhow::{Result, anyhow};

use super::json::span;
use super::outcome::Report;
use super::{limits, lines, repair, reports};
use crate::text::excerpt;

/// The index of the source that has the lines without a label.
const UNLABELLED: usize = 0;

pub struct Found {
    pub label: Option<Label>,
    /// Sorting by this gives the order in which the machines first appear.
    pub rank: usize,
    pub report: Report,
}

#[derive(Clone)]
pub enum Label {
    /// A host, or a file.
    Name(String),
    /// The number that srun gives a task.
    Task(u32),
}

/// Calls `take` at least once, unless the whole file is refused.
pub fn read(mut file: impl BufRead, take: &mut dyn FnMut(Found)) -> Result<()> {
    let mut stream = Stream::new(take);
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        (&mut file).take(limits::MAX_BYTES as u64 + 1).read_until(b'\n', &mut bytes)?;
        if bytes.is_empty() {
            return stream.finish();
        }
        limits::check_bytes(bytes.len(), 0)?;
        if bytes.trim_ascii().is_empty() {
            // A run of empty lines means no more than one, and is passed over at once.
            let more = file.fill_buf()?.iter().take_while(|byte| b"\r\n".contains(byte)).count();
            file.consume(more);
            stream.add_empty_lines(bytes.len() + more)?;
        } else {
            stream.add_line(&decode(&bytes))?;
        }
    }
}

fn decode(line: &[u8]) -> Cow<'_, str> {
    // The strict check is several times faster than the lossy one.
    let mut text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
    // grep colours a file's name.
    if line.starts_with(b"\x1b") {
        text = repair::without_colours(&text).into();
    }
    if let Some(start) = text.strip_suffix("\r\n") {
        text = format!("{}\n", start.trim_end_matches('\r')).into();
    }
    text
}

/// The lines that have one label.
#[derive(Default)]
struct Source {
    label: Option<Label>,
    /// What has not been read yet.
    text: String,
    /// How much of the file that was, with the empty lines.
    bytes: usize,
    /// Where the last JSON object in it starts.
    object_start: Option<usize>,
    reports: usize,
    /// What pdsh or srun said about it.
    complaint: Option<String>,
}

struct Stream<'a> {
    take: &'a mut dyn FnMut(Found),
    sources: Vec<Source>,
    indices: HashMap<String, usize>,
    /// The source of the last line.
    current: usize,
    /// Whether the last line had that source's label.
    is_in_stream: bool,
    /// The last lines, if each may have a label, but none has shown a report yet. Prose has colons too.
    undecided: String,
    held_bytes: usize,
    reports: usize,
    /// Those that the snapshots name.
    hosts: HashSet<String>,
}

impl<'a> Stream<'a> {
    fn new(take: &'a mut dyn FnMut(Found)) -> Stream<'a> {
        Stream {
            take,
            sources: vec![Source::default()],
            indices: HashMap::new(),
            current: UNLABELLED,
            is_in_stream: false,
            undecided: String::new(),
            held_bytes: 0,
            reports: 0,
            hosts: HashSet::new(),
        }
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let Some((label, rest)) = split_label(line) else { return self.add_unlabelled(line) };
        if is_launcher(label) {
            return self.add_complaint(rest);
        }
        if !self.indices.contains_key(label) {
            if !may_be_label(label, rest, line) {
                return self.add_unlabelled(line);
            }
            if !self.is_in_stream && !self.starts_stream(label, rest) {
                self.undecided += line;
                return self.count(UNLABELLED, line.len());
            }
        }
        for earlier in mem::take(&mut self.undecided).split_inclusive('\n') {
            self.uncount(UNLABELLED, earlier.len());
            let (label, rest) = split_label(earlier).expect("it was kept for its label");
            self.add_labelled(label, rest)?;
        }
        self.add_labelled(label, rest)
    }

    /// Whether the line shows that its label is a machine's.
    fn starts_stream(&self, label: &str, rest: &str) -> bool {
        if !lines::is_telling(rest) && !span::is_telling(rest) {
            return false;
        }
        // The number of a line is never 0, and never that of the line above.
        let above = self.undecided.lines().next_back().and_then(split_label);
        match label.parse::<u32>() {
            Ok(number) => number == 0 || above.is_some_and(|(own, _)| own == label),
            Err(_) => true,
        }
    }

    fn add_labelled(&mut self, label: &str, rest: &str) -> Result<()> {
        // pdsh and srun put a space after the colon, and grep does not.
        let line = match rest.strip_prefix(' ') {
            Some(line) if !lines::is_intact(rest) => line,
            _ => rest,
        };
        (self.current, self.is_in_stream) = (self.source(label)?, true);
        self.push(self.current, line)
    }

    /// A line that a terminal broke off goes with the line above.
    fn add_unlabelled(&mut self, line: &str) -> Result<()> {
        self.end_run()?;
        if self.current != UNLABELLED && (line.starts_with('{') || lines::is_telling(line)) {
            self.current = UNLABELLED;
        }
        self.push(self.current, line)
    }

    fn add_empty_lines(&mut self, bytes: usize) -> Result<()> {
        self.end_run()?;
        self.current = UNLABELLED;
        let text = &mut self.sources[UNLABELLED].text;
        if !text.ends_with("\n\n") {
            text.push('\n');
        }
        self.count(UNLABELLED, bytes)
    }

    /// The lines that might have had labels turn out to be ordinary ones.
    fn end_run(&mut self) -> Result<()> {
        self.is_in_stream = false;
        for line in mem::take(&mut self.undecided).split_inclusive('\n') {
            self.uncount(UNLABELLED, line.len());
            self.push(UNLABELLED, line)?;
        }
        Ok(())
    }

    /// A launcher's message may be all that there is of a machine that is down.
    fn add_complaint(&mut self, message: &str) -> Result<()> {
        let message = message.trim_start();
        if let Some((host, complaint)) = split_label(message.trim_start_matches("error: ")) {
            let index = self.source(host)?;
            self.sources[index].complaint.get_or_insert_with(|| excerpt(complaint));
        }
        self.count(UNLABELLED, message.len())
    }

    /// The index of the source with this label, which is added if it is new.
    fn source(&mut self, label: &str) -> Result<usize> {
        if let Some(&index) = self.indices.get(label) {
            return Ok(index);
        }
        limits::check_machines(self.sources.len())?;
        self.indices.insert(label.into(), self.sources.len());
        let label = label.parse().map_or_else(|_| Label::Name(label.into()), Label::Task);
        self.sources.push(Source { label: Some(label), ..Source::default() });
        Ok(self.sources.len() - 1)
    }

    fn push(&mut self, index: usize, line: &str) -> Result<()> {
        self.count(index, line.len())?;
        let source = &mut self.sources[index];
        if line.starts_with('{') {
            source.object_start = Some(source.text.len());
        }
        source.text += line;
        if line.starts_with(['{', '}'])
            && let Some(start) = source.object_start
            && span::is_saved_snapshot(&source.text[start..])
        {
            self.read_source(index)?;
        }
        Ok(())
    }

    fn count(&mut self, index: usize, bytes: usize) -> Result<()> {
        self.sources[index].bytes += bytes;
        self.held_bytes += bytes;
        limits::check_bytes(self.sources[index].bytes, self.held_bytes)
    }

    fn uncount(&mut self, index: usize, bytes: usize) {
        self.sources[index].bytes -= bytes;
        self.held_bytes -= bytes;
    }

    /// Reads the source's text so far, and gives that text back.
    fn read_source(&mut self, index: usize) -> Result<String> {
        self.uncount(index, self.sources[index].bytes);
        let source = &mut self.sources[index];
        source.object_start = None;
        let text = mem::take(&mut source.text);
        for report in reports::read(&text)? {
            source.reports += 1;
            self.reports += 1;
            limits::check_machines(self.reports)?;
            if let Ok(import) = &report {
                self.hosts.extend(import.snapshot.origin.host.clone());
            }
            (self.take)(Found { label: source.label.clone(), rank: index, report });
        }
        Ok(text)
    }

    fn finish(mut self) -> Result<()> {
        self.end_run()?;
        let unlabelled = self.read_source(UNLABELLED)?;
        let mut silent = Vec::new();
        for index in UNLABELLED + 1..self.sources.len() {
            let text = self.read_source(index)?;
            if self.sources[index].reports == 0 {
                silent.push((index, excerpt(&text)));
            }
        }
        if self.reports == 0 && silent.is_empty() {
            return Err(reports::refusal(&unlabelled));
        }
        for (index, printed) in silent {
            let Source { label, complaint, .. } = mem::take(&mut self.sources[index]);
            // srun labels lines by their task, but complains of hosts.
            if matches!(&label, Some(Label::Name(host)) if self.hosts.contains(host)) {
                continue;
            }
            let said = if printed.is_empty() { complaint.unwrap_or_default() } else { printed };
            let report = Err(anyhow!("it gave no report, only '{said}'"));
            (self.take)(Found { label, rank: usize::MAX, report });
        }
        Ok(())
    }
}

/// Splits `LABEL:` off, or grep's `LABEL:LINE:`.
fn split_label(line: &str) -> Option<(&str, &str)> {
    if lines::is_in_value_column(line) {
        return None;
    }
    let line = line.trim_start_matches(' ');
    let end = line.bytes().position(|byte| b": \t\"\n".contains(&byte))?;
    let (label, rest) = (&line[..end], line[end..].strip_prefix(':')?);
    if label.is_empty() {
        return None;
    }
    let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((label, after_number.strip_prefix(':').unwrap_or(rest)))
}

fn is_launcher(label: &str) -> bool {
    matches!(label, "srun" | "clush") || label.starts_with("pdsh@")
}

/// Not a prompt such as `me@box:~$`, a heading such as `Output:`, or AMD's `Name:`.
fn may_be_label(label: &str, rest: &str, line: &str) -> bool {
    let is_output = rest.starts_with([' ', '{']) || lines::is_telling(rest);
    let is_number = label.parse::<u32>().is_ok();
    is_output && !rest.trim().is_empty() && (is_number || !lines::has_label(line))
}
