//! Where a JSON report or snapshot starts and ends in a text, found without building it.

use memchr::memchr3;

use crate::import::{limits, lines};
use crate::snapshot::saved;

/// What a report or a snapshot starts with, as written or with its keys sorted.
const FIRST_KEYS: [&str; 4] = ["\"platforms\"", "\"format\"", "\"devices\"", "\"clinfo\""];
const DEVICE_LISTS: [&str; 4] = ["online", "offline", "devices", "offline_devices"];

pub struct Span<'a> {
    pub start: usize,
    pub text: &'a str,
    /// All that follows it.
    pub after: &'a str,
    /// One that is not was cut off. It ends with the text, or where the next report begins.
    pub is_closed: bool,
    pub is_snapshot: bool,
}

impl Span<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub struct Spans<'a> {
    text: &'a str,
    searched: usize,
    /// The line in which a span was last thought to start: its end, and whether it is a report's row.
    line: (usize, bool),
}

impl<'a> Spans<'a> {
    pub fn new(text: &'a str) -> Spans<'a> {
        Spans { text, searched: 0, line: (0, false) }
    }

    /// It is an error if the next one is past a limit.
    pub fn next(&mut self) -> anyhow::Result<Option<Span<'a>>> {
        let Some(start) = self.next_start() else { return Ok(None) };
        let mut walk = Walk::new(&self.text[start..]);
        let length = walk.run()?;
        let (text, after) = self.text[start..].split_at(length);
        self.searched = start + length;
        Ok(Some(Span {
            start,
            text,
            after,
            is_closed: walk.depth == 0,
            is_snapshot: walk.is_snapshot,
        }))
    }

    /// After prose, an object is known by its first key.
    fn next_start(&mut self) -> Option<usize> {
        let rest = &self.text[self.searched..];
        if rest.trim_start().starts_with('{') {
            return Some(self.searched + rest.find('{')?);
        }
        for (offset, _) in rest.match_indices('{') {
            let members = rest[offset + 1..].trim_start();
            let is_ours = FIRST_KEYS.iter().any(|key| members.starts_with(key));
            if is_ours && !self.is_in_row(self.searched + offset) {
                return Some(self.searched + offset);
            }
        }
        None
    }

    /// Whether the place is in a driver's string, which may look like anything.
    fn is_in_row(&mut self, at: usize) -> bool {
        if at >= self.line.0 {
            let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let line = self.text[start..].lines().next().unwrap_or_default();
            self.line = (start + line.len(), lines::is_intact(line));
        }
        self.line.1
    }
}

/// Whether a line is the start of a report or a snapshot, and of nothing else.
pub fn is_telling(line: &str) -> bool {
    opens_report(line.trim_start().trim_start_matches('{'))
}

/// Whether the text is one snapshot from its start to its end, as it is saved or as `jq -c` prints it.
pub fn is_saved_snapshot(text: &str) -> bool {
    let format = saved::FORMAT;
    let is_indented = text.starts_with(&format!("{{\n  \"format\": \"{format}\""));
    let is_compact = text.starts_with(&format!("{{\"format\":\"{format}\""));
    (is_indented && text.ends_with("\n}\n")) || (is_compact && text.ends_with("}\n"))
}

/// Whether these are the members of a report or a snapshot. No object inside one starts so.
fn opens_report(members: &str) -> bool {
    first_value(members, "\"platforms\"").is_some_and(|value| value.starts_with('['))
        || first_value(members, "\"format\"").is_some_and(|value| value.starts_with("\"clinfo-"))
}

/// The text from the first member's value on, if it has this key.
fn first_value<'a>(members: &'a str, key: &str) -> Option<&'a str> {
    let after_key = members.trim_start().strip_prefix(key)?;
    Some(after_key.trim_start().strip_prefix(':')?.trim_start())
}

/// One pass over an object, which counts what is in it.
struct Walk<'a> {
    text: &'a str,
    depth: usize,
    last_string: &'a str,
    /// The key of the outermost object's current member.
    section: &'a str,
    is_snapshot: bool,
    is_in_device_list: bool,
    platforms: usize,
    devices: usize,
    values: usize,
}

impl<'a> Walk<'a> {
    fn new(text: &'a str) -> Walk<'a> {
        Walk {
            text,
            depth: 0,
            last_string: "",
            section: "",
            is_snapshot: false,
            is_in_device_list: false,
            platforms: 0,
            devices: 0,
            values: 0,
        }
    }

    /// Gives the object's length.
    fn run(&mut self) -> anyhow::Result<usize> {
        let bytes = self.text.as_bytes();
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                b'{' if at > 1 && opens_report(&self.text[at..]) => return Ok(at - 1),
                b'"' => at = self.string(at),
                b'\\' => at += 1,
                b':' | b',' | b'{' | b'[' | b'}' | b']' => {
                    self.punctuation(byte, &self.text[at..])?;
                    if self.depth == 0 {
                        return Ok(at);
                    }
                }
                _ => {}
            }
        }
        Ok(bytes.len())
    }

    /// Gives the place after the string whose first character is at `start`. If the object has broken
    /// off inside it, that is where the next report begins.
    fn string(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut at = start;
        while let Some(offset) = bytes.get(at..).and_then(|rest| memchr3(b'"', b'\\', b'{', rest)) {
            at += offset;
            match bytes[at] {
                b'"' => {
                    self.end_string(&self.text[start..at]);
                    return at + 1;
                }
                b'{' if opens_report(&self.text[at + 1..]) => return at,
                b'{' => at += 1,
                _ => at += 2,
            }
        }
        bytes.len()
    }

    fn end_string(&mut self, string: &'a str) {
        self.last_string = string;
        self.is_snapshot |= self.depth == 1 && self.section == "format" && string == saved::FORMAT;
    }

    fn punctuation(&mut self, byte: u8, rest: &str) -> anyhow::Result<()> {
        match byte {
            b':' if self.depth == 1 => {
                (self.section, self.platforms, self.devices) = (self.last_string, 0, 0);
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth -= 1,
            _ => {}
        }
        if byte == b'[' && self.depth == 4 {
            self.is_in_device_list = DEVICE_LISTS.contains(&self.last_string);
        }
        if !matches!(byte, b'[' | b',') {
            return Ok(());
        }
        self.values += 1;
        if matches!(self.section, "platforms" | "devices")
            && self.depth <= 4
            && !rest.trim_start().starts_with(']')
        {
            self.platforms += usize::from(self.depth == 2);
            self.devices += usize::from(self.depth == 4 && self.is_in_device_list);
            limits::check_size(self.platforms, self.devices)?;
        }
        limits::check_json_values(self.values)
    }
}
