//! Info queries through our own buffers, because a driver may be wrong about a reply's size.

use std::ffi::{CStr, c_void};
use std::ptr;

use super::step::{Result, announce, named, status};
use crate::catalog::codes::CL_INVALID_VALUE;
use crate::catalog::{Kind, Length, Param};
use crate::snapshot::{Failure, Step};

/// Some 500 times the longest reply seen from a real driver.
const MAX_REPLY_BYTES: usize = 16 << 20;
/// Spare bytes behind each buffer, for drivers that write a wider type than they were asked for.
const SLACK_BYTES: usize = 256;
/// That of OpenCL's widest type. rusticl aborts on a buffer that is not aligned for its reply.
const ALIGNMENT: usize = 128;
/// ROCm refuses to say how long a list of devices is, so such a buffer must fit any machine.
const MAX_PEERS: usize = 4096;

/// A `clGet*Info` function with its object and parameter bound. It takes the buffer's size, the
/// buffer, and where to put the reply's size.
pub type Getter<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> Option<i32>;

#[derive(Clone, Copy)]
pub enum BufferSize {
    Fixed(usize),
    /// As much as the driver says that its string needs.
    String,
    /// The same for an array. Only the wording of an error differs.
    Array,
}

/// The reply's bytes. Pointers to strings are replaced by the strings, each with its NUL.
pub fn query(param: &Param, get: Getter) -> Result<Vec<u8>> {
    let size = match (param.kind, param.kind.length()) {
        _ if param.has_unknown_width() => BufferSize::Array,
        (Kind::Text, _) => BufferSize::String,
        (Kind::DeviceHandles, _) => BufferSize::Fixed(MAX_PEERS * size_of::<usize>()),
        (_, Length::Exactly(bytes)) => BufferSize::Fixed(bytes),
        (_, Length::MultipleOf(_)) => BufferSize::Array,
    };
    let bytes = fetch(param.symbol, size, get)?;
    let Kind::Strings = param.kind else { return Ok(bytes) };

    let malformed = |detail: String| Failure::malformed(Step::get(param), detail);
    param.kind.length().check(bytes.len()).map_err(malformed)?;
    if pointers(&bytes).any(|string| string.is_null()) {
        return Err(malformed("a null pointer among the strings".into()));
    }
    // SAFETY: the specification promises C strings that outlive the device, and none is null.
    let strings = pointers(&bytes).map(|string| unsafe { CStr::from_ptr(string.cast()) });
    Ok(strings.flat_map(CStr::to_bytes_with_nul).copied().collect())
}

pub fn pointers(bytes: &[u8]) -> impl Iterator<Item = *mut c_void> {
    let addresses = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word));
    addresses.map(ptr::with_exposed_provenance_mut)
}

/// Returns the bytes that the driver says it wrote.
pub fn fetch(symbol: &'static str, size: BufferSize, get: Getter) -> Result<Vec<u8>> {
    let step = Step::Get(symbol.into());
    let offered = match size {
        BufferSize::Fixed(bytes) => bytes,
        BufferSize::String => needed_bytes(Step::GetSize(symbol.into()), get)?,
        BufferSize::Array => needed_bytes(Step::GetCount(symbol.into()), get)?,
    };
    if offered == 0 {
        return Ok(Vec::new());
    }
    if offered > MAX_REPLY_BYTES {
        return Err(Failure::malformed(step, format!("claims {offered} bytes")));
    }
    let is_fixed = matches!(size, BufferSize::Fixed(_));
    if !is_fixed {
        announce(&step);
    }

    let mut memory = vec![0; ALIGNMENT + offered + SLACK_BYTES];
    let start = memory.as_ptr().align_offset(ALIGNMENT);
    let buffer = &mut memory[start..];
    // Some drivers give the size only in the first of the two calls.
    let mut written = if is_fixed { 0 } else { offered };
    let returned = get(offered, buffer.as_mut_ptr().cast(), &raw mut written);
    if let Err(failure) = named(step.clone(), status(returned)) {
        // This one code means both "no such parameter" and "the buffer is too small".
        if !is_fixed || failure.code() != Some(CL_INVALID_VALUE) {
            return Err(failure);
        }
        announce(&step);
        written = match needed_bytes(step.clone(), get) {
            Ok(needed) if needed > offered => needed,
            _ => return Err(failure),
        };
    }
    if written > offered {
        return Err(Failure::malformed(step, format!("{written} bytes, expected {offered}")));
    }
    Ok(buffer[..written].into())
}

fn needed_bytes(step: Step, get: Getter) -> Result<usize> {
    let mut size = 0;
    named(step, status(get(0, ptr::null_mut(), &raw mut size)))?;
    Ok(size)
}
