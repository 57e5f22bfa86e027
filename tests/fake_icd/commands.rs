//! Queues and buffers. Buffers hold real data and commands finish at once, but kernels compute
//! nothing, apart from the test kernel if `FAKE_ICD_COMPUTES` is 1.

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

pub extern "C" fn set_argument(
    kernel: &Object,
    index: u32,
    _size: usize,
    value: *const usize,
) -> i32 {
    if kernel.nonce.is_some() {
        // SAFETY: both arguments of the test kernel are buffers' handles.
        kernel.arguments.lock().unwrap()[index as usize] = unsafe { *value };
    }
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

pub extern "C" fn launch(queue: &Object, kernel: &Object) -> i32 {
    if let Some(nonce) = kernel.nonce {
        // SAFETY: the caller keeps a kernel's buffers while it runs.
        let buffers = kernel.arguments.lock().unwrap().map(|at| unsafe { &*(at as *const Object) });
        let words = buffers[0].bytes.lock().unwrap();
        let results = words.chunks(4).flat_map(|word| {
            let x = u32::from_ne_bytes(word.try_into().unwrap()) ^ nonce;
            let [float, double, half] = [10, 2, 23].map(|shift| (x >> shift) * 3 + 7);
            [x.wrapping_mul(2_654_435_761).wrapping_add(1), float, double, half]
        });
        *buffers[1].bytes.lock().unwrap() = results.flat_map(u32::to_ne_bytes).collect();
    }
    queue.fire(Place::Enqueue).err().unwrap_or(0)
}
