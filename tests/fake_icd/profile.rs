//! Reads a profile. A mistake in one is a broken test, so it panics.

use std::collections::HashMap;
use std::ffi::CString;
use std::ops::Range;

use crate::fault::{Fault, Place};
use crate::model::Model;

#[derive(Default)]
pub struct Profile {
    pub platforms: Vec<Platform>,
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub struct Platform {
    pub own: Subject,
    pub devices: Vec<Subject>,
}

#[derive(Clone, Default)]
pub struct Subject {
    pub replies: HashMap<u32, Reply>,
    pub faults: Vec<Fault>,
    pub offline: bool,
    pub model: Option<Model>,
}

#[derive(Clone)]
pub enum Reply {
    Bytes(Vec<u8>),
    Peers,
    Error(i32),
}

impl Subject {
    pub fn device_type(&self) -> u64 {
        match self.replies.get(&0x1000) {
            Some(Reply::Bytes(bytes)) => bytes[..].try_into().map_or(0, u64::from_ne_bytes),
            _ => 0,
        }
    }
}

pub fn parse(text: &str) -> Profile {
    let mut profile = Profile::default();
    // The selected devices, or `None` for the platform.
    let mut selected: Option<Range<usize>> = None;
    for words in text.lines().map(split) {
        if let ["fault", place @ ("load" | "platform-ids" | "unload"), kind] = words[..] {
            profile.faults.push(fault(place, kind));
            continue;
        }
        if words == ["platform"] {
            profile.platforms.push(Platform::default());
        }
        let Some(first) = words.first() else { continue };
        let platform = profile.platforms.last_mut().expect("a platform first");
        let count = platform.devices.len();
        match words[..] {
            ["platform"] | ["select", "platform"] => selected = None,
            ["select", "all"] => selected = Some(0..count),
            ["select", index] => {
                selected = Some(number(index, 0) as usize..number(index, 0) as usize + 1)
            }
            ["device", ..] => {
                let added =
                    if words.get(1) == Some(&"repeat") { number(words[2], 0) as usize } else { 1 };
                let device = Subject { offline: words.contains(&"offline"), ..Subject::default() };
                platform.devices.resize(count + added, device);
                selected = Some(count..count + added);
            }
            ["fault", place @ "device-ids", kind] => platform.own.faults.push(fault(place, kind)),
            _ => {
                let subjects = match selected.clone() {
                    Some(range) => range.clone().zip(&mut platform.devices[range]).collect(),
                    None => vec![(0, &mut platform.own)],
                };
                for (index, subject) in subjects {
                    if *first == "fault" {
                        subject.faults.push(fault(words[1], words[2]));
                    } else if *first == "model" {
                        let model = subject.model.get_or_insert_with(Model::new);
                        words[1..].iter().for_each(|setting| model.set(setting));
                    } else {
                        subject
                            .replies
                            .insert(number(first, 0) as u32, reply(words[1], &words[2..], index));
                    }
                }
            }
        }
    }
    profile
}

/// The words of a line, up to its comment. A quoted word keeps its quotes and escapes.
fn split(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while !rest.is_empty() && !rest.starts_with('#') {
        let (mut quoted, mut escaped) = (false, false);
        let end = rest.find(|c: char| {
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            c.is_whitespace() && !quoted
        });
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

fn fault(place: &str, kind: &str) -> Fault {
    let place = match place {
        "load" => Place::Load,
        "platform-ids" => Place::PlatformIds,
        "unload" => Place::Unload,
        "device-ids" => Place::DeviceIds,
        "listed" => Place::Listed,
        "context" => Place::Context,
        "build" => Place::Build,
        "enqueue" => Place::Enqueue,
        "release" => Place::Release,
        "finish" => Place::Finish,
        info => Place::Info(number(info.strip_prefix("info:").expect("a place"), 0) as u32),
    };
    let (kind, argument) = kind.split_once(':').unwrap_or((kind, "0"));
    Fault { place, kind: kind.to_owned(), argument: number(argument, 0) as i64 }
}

fn reply(kind: &str, words: &[&str], index: usize) -> Reply {
    let numbers = words.iter().map(|word| number(word, index));
    Reply::Bytes(match kind {
        "error" => return Reply::Error(number(words[0], index) as i32),
        "peers" => return Reply::Peers,
        "u32" => numbers.flat_map(|n| (n as u32).to_ne_bytes()).collect(),
        "u64" => numbers.flat_map(|n| (n as u64).to_ne_bytes()).collect(),
        "size" => numbers.flat_map(|n| (n as usize).to_ne_bytes()).collect(),
        "str" => [unquote(words[0], index), vec![0]].concat(),
        "strings" => {
            let leak = |word| CString::new(unquote(word, index)).unwrap().into_raw() as usize;
            words.iter().flat_map(|word| leak(word).to_ne_bytes()).collect()
        }
        "bytes" => {
            let byte = |pair: &[u8]| if pair == b"ii" { index as u8 } else { hex_byte(pair) };
            words.concat().as_bytes().chunks(2).map(byte).collect()
        }
        "name_version" => {
            words.chunks(2).flat_map(|pair| name_version(pair[0], pair[1], index)).collect()
        }
        unknown => panic!("unknown type {unknown}"),
    })
}

fn name_version(name: &str, version: &str, index: usize) -> Vec<u8> {
    let parts = version.split('.').map(|part| number(part, index) as u32);
    let packed: u32 = parts.zip([22, 12, 0]).map(|(part, shift)| part << shift).sum();
    let mut bytes = [packed.to_ne_bytes().to_vec(), unquote(name, index)].concat();
    bytes.resize(68, 0);
    bytes
}

fn number(word: &str, index: usize) -> i128 {
    match (word.strip_suffix("+i"), word.strip_prefix("0x")) {
        (Some(base), _) => number(base, index) + index as i128,
        (None, Some(digits)) => i128::from_str_radix(digits, 16).expect("a number"),
        (None, None) => word.parse().expect("a number"),
    }
}

fn hex_byte(pair: &[u8]) -> u8 {
    u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).expect("two hex digits")
}

fn unquote(word: &str, index: usize) -> Vec<u8> {
    let mut input = word[1..word.len() - 1].bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = input.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        match input.next().expect("an escape") {
            b'n' => bytes.push(b'\n'),
            b'r' => bytes.push(b'\r'),
            b't' => bytes.push(b'\t'),
            b'e' => bytes.push(0x1b),
            b'x' => bytes.push(hex_byte(&[input.next().unwrap(), input.next().unwrap()])),
            b'i' => bytes.extend(index.to_string().bytes()),
            other => bytes.push(other),
        }
    }
    bytes
}
