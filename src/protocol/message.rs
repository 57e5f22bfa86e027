//! The messages on the pipes, and their bytes.
//!
//! Both ends are the same binary, so a message is in serde's compact postcard format, after its
//! length. Only the worker's greeting is a line of text, since a preloaded library can print on the
//! worker's stdout until then.

use serde::{Deserialize, Serialize};

use super::call::{AnyCall, AnyResult};
use crate::snapshot::Step;

/// Starts the greeting. The worker's version follows. It has not opened the loader yet.
pub const HELLO: &str = "\x1eclinfo ";

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// They are made one at a time, in order.
    Calls(Vec<AnyCall>),
    /// Ends the worker at once, without running the drivers' destructors.
    Quit,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The current call is about to do this in the driver.
    Step(Step),
    /// The current call has ended.
    Done(AnyResult),
    /// Means nothing. The worker finds out by sending it whether the parent still lives.
    Heartbeat,
}

/// What stands before each message: its length.
pub type Header = [u8; 4];

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    bytes.extend(Header::default());
    let mut bytes = postcard::to_extend(message, bytes).expect("every list knows its length");
    let (header, body) = bytes.split_first_chunk_mut().expect("it was put there");
    *header = (body.len() as u32).to_ne_bytes();
    bytes
}

pub fn body_length(header: Header) -> usize {
    u32::from_ne_bytes(header) as usize
}

/// `None` if the bytes are no such message.
pub fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Option<T> {
    postcard::from_bytes(body).ok()
}
