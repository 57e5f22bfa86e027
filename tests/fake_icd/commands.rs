//! Queues and buffers. Buffers hold real data and commands finish at once, but kernels compute
//! nothing.

use std::slice;

use crate::fault::Place;
use crate::{Address, Object, created, object};

pub extern "C" fn create_queue(
    _context: &Object,
    device: &Object,
    _properties: u64,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    created(Ok(object(device.platform, device.devices.clone())), status)
}

pub extern "C" fn create_buffer(
    context: &Object,
    _flags: u64,
    size: usize,
    _host: Address,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    let buffer = object(context.platform, Vec::new());
    *buffer.bytes.lock().unwrap() = vec![0; size];
    created(Ok(buffer), status)
}

pub extern "C" fn set_argument(_kernel: &Object, _index: u32, _size: usize, _: Address) -> i32 {
    0
}

pub extern "C" fn finish(_queue: &Object) -> i32 {
    0
}

pub extern "C" fn read(
    _queue: &Object,
    buffer: &Object,
    _blocking: u32,
    offset: usize,
    size: usize,
    host: *mut u8,
) -> i32 {
    // SAFETY: the caller's memory has `size` bytes.
    let host = unsafe { slice::from_raw_parts_mut(host, size) };
    host.copy_from_slice(&buffer.bytes.lock().unwrap()[offset..][..size]);
    0
}

pub extern "C" fn write(
    _queue: &Object,
    buffer: &Object,
    _blocking: u32,
    offset: usize,
    size: usize,
    host: *const u8,
) -> i32 {
    // SAFETY: the caller's memory has `size` bytes.
    let host = unsafe { slice::from_raw_parts(host, size) };
    buffer.bytes.lock().unwrap()[offset..][..size].copy_from_slice(host);
    0
}

pub extern "C" fn map(
    _queue: &Object,
    buffer: &Object,
    _blocking: u32,
    _flags: u64,
    offset: usize,
    _size: usize,
    _waits: u32,
    _wait_list: Address,
    _event: Address,
    status: &mut i32,
) -> *mut u8 {
    *status = 0;
    buffer.bytes.lock().unwrap()[offset..].as_mut_ptr()
}

pub extern "C" fn launch(queue: &Object) -> i32 {
    queue.fire(Place::Enqueue).err().unwrap_or(0)
}
