//! Sorting a file's lines by the machine that they come from.
//!
//! pdsh, `srun --label` and a grep of several files put `LABEL:` before each line, and may mix the
//! lines of many machines. `label.rs` has their forms. A snapshot is read as soon as it ends, so a stream of them can be any length.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{BufRead, Read};
use std::mem;

use anyhow::{Result, anyhow};

use super::json::span;
use super::label::{self, Headings, Label};
use super::outcome::Report;
use super::{limits, lines, repair, reports};
use crate::text::excerpt;

/// The index of the source that has the lines without a label.
const UNLABELLED: usize = 0;
/// How many lines of other tasks may stand between two of one task.
const FANOUT: usize = 64;
const MAX_STRAYS: usize = 100_000;

pub struct Found {
    pub label: Option<Label>,
    /// Sorting by this gives the order in which the machines first appear.
    pub rank: usize,
    pub report: Report,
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
    /// Where the JSON object starts that has not ended yet.
    object_start: Option<usize>,
    reports: usize,
    /// What is said about it elsewhere in the file, as by pdsh or srun.
    complaint: Option<String>,
}

impl Source {
    fn is_in_indented_object(&self) -> bool {
        self.object_start.is_some_and(|start| self.text[start..].starts_with("{\n"))
    }
}

struct Stream<'a> {
    take: &'a mut dyn FnMut(Found),
    sources: Vec<Source>,
    indices: HashMap<String, usize>,
    headings: Headings,
    /// The source of the last line.
    current: usize,
    /// Whether the last line had that source's label.
    is_in_stream: bool,
    /// The last lines, if each may have a label, but none has shown a report yet. Prose has colons too.
    undecided: String,
    /// The first lines of those that were taken for prose, by their labels, if these end in a number.
    strays: BTreeMap<String, String>,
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
            headings: Headings::default(),
            current: UNLABELLED,
            is_in_stream: false,
            undecided: String::new(),
            strays: BTreeMap::new(),
            held_bytes: 0,
            reports: 0,
            hosts: HashSet::new(),
        }
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let is_heading = self.headings.take(line);
        if let Some(name) = self.headings.current().map(String::from) {
            return self.add_under_heading(&name, if is_heading { "" } else { line });
        }
        if is_heading {
            return Ok(());
        }
        let Some((label, rest)) = label::split(line) else { return self.add_unlabelled(line) };
        if !self.indices.contains_key(label) {
            // A log may label a report's lines with a program's name too.
            if label::is_program(label)
                && !lines::is_telling(rest)
                && !rest.trim_start().starts_with('{')
            {
                return self.add_message(label, rest);
            }
            if rest.trim().is_empty() && (self.is_in_stream || !self.undecided.is_empty()) {
                return self.count(UNLABELLED, line.len());
            }
            if !label::is_plausible(label, rest, line) {
                return self.add_unlabelled(line);
            }
            if !self.is_in_stream && !self.starts_stream(label, rest) {
                self.undecided += line;
                return self.count(UNLABELLED, line.len());
            }
        }
        for earlier in mem::take(&mut self.undecided).split_inclusive('\n') {
            self.uncount(UNLABELLED, earlier.len());
            let (label, rest) = label::split(earlier).expect("it was kept for its label");
            self.add_labelled(label, rest)?;
        }
        self.add_labelled(label, rest)
    }

    /// Whether the line shows that its label is a machine's.
    fn starts_stream(&self, label: &str, rest: &str) -> bool {
        if !lines::is_telling(rest) && !span::is_telling(rest) {
            return false;
        }
        // The number of a line is never 0, and does not repeat.
        let mut above = self.undecided.lines().rev().take(FANOUT).filter_map(label::split);
        match label.parse::<u32>() {
            Ok(number) => number == 0 || above.any(|(own, _)| own == label),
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
            if let Some((label, rest)) = label::split(line)
                && label::stem(label).is_some()
                && self.strays.len() < MAX_STRAYS
            {
                self.strays.entry(label.into()).or_insert_with(|| excerpt(rest));
            }
        }
        Ok(())
    }

    fn add_under_heading(&mut self, name: &str, line: &str) -> Result<()> {
        if !label::is_program(name) {
            let index = self.source(name)?;
            self.push(index, line)
        } else if line.is_empty() {
            Ok(())
        } else {
            self.add_message(name, line)
        }
    }

    /// A program's message may be all that there is of a machine that is down.
    fn add_message(&mut self, program: &str, message: &str) -> Result<()> {
        if let Some((host, complaint)) = label::complaint(program, message) {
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
        // pdsh passes on a node's stderr as it comes, even in the middle of its snapshot.
        if index != UNLABELLED && source.is_in_indented_object() && !is_indented_json(line) {
            return Ok(());
        }
        if line.starts_with('{') {
            source.object_start = Some(source.text.len());
        }
        source.text += line;
        if line.starts_with(['{', '}'])
            && let Some(start) = source.object_start
            && span::is_saved_snapshot(&source.text[start..])
        {
            self.read_source(index)?;
        } else if line.starts_with('}') {
            source.object_start = None;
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

    /// A lone line of `node7:` is a machine's after all, if the file has a `node8`.
    fn adopt_strays(&mut self) -> Result<()> {
        let stems: HashSet<String> =
            self.indices.keys().filter_map(|label| label::stem(label)).map(String::from).collect();
        for (label, line) in mem::take(&mut self.strays) {
            if label::stem(&label).is_some_and(|stem| stems.contains(stem)) {
                let index = self.source(&label)?;
                self.sources[index].complaint.get_or_insert(line);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.end_run()?;
        self.adopt_strays()?;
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
            let report = Err(if said.is_empty() {
                anyhow!("it is empty")
            } else {
                anyhow!("it gave no report, only '{said}'")
            });
            (self.take)(Found { label, rank: usize::MAX, report });
        }
        Ok(())
    }
}

fn is_indented_json(line: &str) -> bool {
    let start = line.trim_start();
    let is_indented = start.len() < line.len();
    matches!(line.trim_end(), "{" | "}")
        || (is_indented && start.starts_with(['"', '{', '}', '[', ']']))
}
