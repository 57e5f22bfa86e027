//! Getting a reply's bytes from a driver that may lie about their number.

use std::ffi::c_void;
use std::ptr;

use cl3::error_codes::{CL_INVALID_VALUE, CL_SUCCESS, DLOPEN_FUNCTION_NOT_AVAILABLE};

use super::replies::step;
use crate::snapshot::{Cause, Failure};

/// Some 500 times the longest reply seen from a real driver.
const MAX_REPLY_BYTES: usize = 16 << 20;

/// Spare room behind each buffer, for drivers that write a wider type than they were offered.
const SLACK_BYTES: usize = 256;

/// A `clGet*Info` function with its object and parameter bound: room, buffer, size returned.
/// It gives `None` if the loader lacks the function.
pub type Getter<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> Option<i32>;

/// How much room to offer.
#[derive(Clone, Copy)]
pub enum Room {
    /// This much, without asking.
    Fixed(usize),
    /// As much as the driver says that its string needs.
    String,
    /// The same for an array. Only the error cell's wording differs.
    Array,
}

/// Turns what a call returned into a result. It returns `None` if the loader lacks the function.
pub fn status(returned: Option<i32>) -> Result<(), i32> {
    match returned.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        CL_SUCCESS => Ok(()),
        code => Err(code),
    }
}

pub fn check(action: &str, returned: Option<i32>) -> Result<(), Failure> {
    status(returned).map_err(refused(action))
}

pub fn refused(action: &str) -> impl FnOnce(i32) -> Failure {
    move |code| Failure::new(action, Cause::Error(code))
}

/// Returns the bytes that the driver says it wrote.
pub fn fetch(what: &str, room: Room, get: Getter) -> Result<Vec<u8>, Failure> {
    let action = format!("get {what}");
    let malformed = |detail| Err(Failure::new(&action, Cause::Malformed(detail)));
    let needed = |action: &str| {
        let mut size = 0;
        check(action, get(0, ptr::null_mut(), &raw mut size)).map(|()| size)
    };

    let offered = match room {
        Room::Fixed(bytes) => bytes,
        Room::String => needed(&format!("{action} size"))?,
        Room::Array => needed(&format!("get number of {what}"))?,
    };
    let fixed = matches!(room, Room::Fixed(_));
    match offered {
        0 => return Ok(Vec::new()),
        1..=MAX_REPLY_BYTES if fixed => {}
        1..=MAX_REPLY_BYTES => step(&action),
        _ => return malformed(format!("claims {offered} bytes")),
    }

    let mut buffer = vec![0; offered + SLACK_BYTES];
    // A driver that has already given the size may not give it again.
    let mut written = if fixed { 0 } else { offered };
    if let Err(failure) = check(&action, get(offered, buffer.as_mut_ptr().cast(), &raw mut written))
    {
        // One code means both "no such parameter" and "too little room".
        if !fixed || failure.code() != Some(CL_INVALID_VALUE) {
            return Err(failure);
        }
        step(&action);
        written = needed(&action).ok().filter(|&size| size > offered).ok_or(failure)?;
    }
    if written > offered {
        return malformed(format!("{written} bytes, expected {offered}"));
    }
    buffer.truncate(written);
    Ok(buffer)
}
