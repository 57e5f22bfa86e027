//! Queues and buffers. Buffers hold real data. On a device without a model, commands take no time
//! and kernels compute nothing, apart from the test kernel if `FAKE_ICD_COMPUTES` is 1.

use std::sync::Mutex;
use std::{env, ptr, slice};

use crate::fault::Place;
use crate::kernels::Launch;
use crate::model::{CARDS, HOST_SPEED, Model, charge};
use crate::{Address, Object, created, object};

const ALLOC_HOST_PTR: u64 = 1 << 4;
const MEM_OBJECT_ALLOCATION_FAILURE: i32 = -4;
const INVALID_WORK_GROUP_SIZE: i32 = -54;

/// What a queue has yet to do.
#[derive(Default)]
pub struct Pending {
    launch: Option<Launch>,
    has_command: bool,
    /// The size of an open mapping. A finish without a command is taken to follow a copy through it.
    mapped_bytes: usize,
}

/// The address of the host memory that was last pinned.
static PINNED: Mutex<usize> = Mutex::new(0);

impl Object {
    pub fn model(&self) -> Option<&'static Model> {
        self.subjects().next()?.model.as_ref()
    }

    /// A kernel's argument.
    pub fn buffer(&self, index: usize) -> &'static Object {
        // SAFETY: the caller keeps a kernel's buffers while it runs.
        unsafe { &*(self.arguments.lock().unwrap()[&index] as *const Object) }
    }

    fn command(&self, seconds: impl FnOnce(&Model) -> f64) -> i32 {
        self.pending.lock().unwrap().has_command = true;
        self.model().map(seconds).inspect(|&seconds| charge(seconds));
        0
    }

    fn copy(&self, host: *const u8, size: usize) -> i32 {
        let way = if *PINNED.lock().unwrap() == host.addr() { "link" } else { "pageable" };
        self.command(|model| {
            let mut cards = CARDS.lock().unwrap();
            let card = cards.entry((self.platform, self.devices[0])).or_default();
            size as f64 / (model.get(way) * model.nearness() * 1e9) + model.freezing(card)
        })
    }
}

pub extern "C" fn create_queue(
    _context: &Object,
    device: &Object,
    _properties: u64,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    device.model().inspect(|_| charge(0.0));
    created(Ok(object(device.platform, device.devices.clone())), status)
}

pub extern "C" fn create_buffer(
    context: &Object,
    flags: u64,
    size: usize,
    _host: Address,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    let buffer =
        Object { flags, bytes: vec![0; size].into(), ..object(context.platform, Vec::new()) };
    created(Ok(buffer), status)
}

/// Whatever the format, a pixel has 16 bytes.
pub extern "C" fn create_image(
    context: &Object,
    flags: u64,
    _format: Address,
    width: usize,
    height: usize,
    _pitch: usize,
    host: Address,
    status: Option<&mut i32>,
) -> Option<Box<Object>> {
    create_buffer(context, flags, 16 * width * height, host, status)
}

/// The region is taken to be the whole image.
pub extern "C" fn write_image(
    queue: &Object,
    image: &Object,
    blocking: u32,
    _origin: Address,
    _region: Address,
    _row_pitch: usize,
    _slice_pitch: usize,
    host: *const u8,
) -> i32 {
    let size = image.bytes.lock().unwrap().len();
    write(queue, image, blocking, 0, size, host)
}

pub extern "C" fn release_buffer(buffer: Box<Object>) -> i32 {
    let handle = ptr::from_ref(&*buffer).addr();
    CARDS.lock().unwrap().values_mut().for_each(|card| _ = card.buffers.remove(&handle));
    0
}

pub extern "C" fn set_argument(
    kernel: &Object,
    index: u32,
    size: usize,
    value: *const usize,
) -> i32 {
    // SAFETY: an argument is a word or a buffer's handle.
    let value = unsafe { if size == 4 { *value.cast::<u32>() as usize } else { *value } };
    kernel.arguments.lock().unwrap().insert(index as usize, value);
    0
}

pub extern "C" fn finish(queue: &Object) -> i32 {
    let mut pending = queue.pending.lock().unwrap();
    let has_command = std::mem::take(&mut pending.has_command);
    let Some(launch) = pending.launch.take() else {
        if !has_command && queue.model().is_some() {
            charge(pending.mapped_bytes as f64 / HOST_SPEED);
        }
        return 0;
    };
    if let Some(model) = queue.model() {
        let mut cards = CARDS.lock().unwrap();
        let card = cards.entry((queue.platform, queue.devices[0])).or_default();
        let seconds = launch.run(model, card);
        charge(model.launching(card, seconds, launch.repeats));
        if card.used_bytes() as f64 > model.get("memory") {
            return MEM_OBJECT_ALLOCATION_FAILURE;
        }
    } else if launch.kernel.name == "test" && env::var("FAKE_ICD_COMPUTES").is_ok_and(|v| v == "1")
    {
        launch.test_kernel();
    }
    queue.fire(Place::Finish).err().unwrap_or(0)
}

pub extern "C" fn read(
    queue: &Object,
    buffer: &Object,
    _blocking: u32,
    offset: usize,
    size: usize,
    host: *mut u8,
) -> i32 {
    // SAFETY: the caller's memory has `size` bytes.
    let to = unsafe { slice::from_raw_parts_mut(host, size) };
    to.copy_from_slice(&buffer.bytes.lock().unwrap()[offset..][..size]);
    queue.copy(host, size)
}

pub extern "C" fn write(
    queue: &Object,
    buffer: &Object,
    _blocking: u32,
    offset: usize,
    size: usize,
    host: *const u8,
) -> i32 {
    // SAFETY: the caller's memory has `size` bytes.
    let from = unsafe { slice::from_raw_parts(host, size) };
    buffer.bytes.lock().unwrap()[offset..][..size].copy_from_slice(from);
    queue.copy(host, size)
}

fn mapping(model: &Model, size: usize) -> f64 {
    model.get("map-us") * 1e-6 + size as f64 / (model.get("link") * 1e9)
}

pub extern "C" fn map(
    queue: &Object,
    buffer: &Object,
    _blocking: u32,
    _flags: u64,
    offset: usize,
    size: usize,
    _waits: u32,
    _wait_list: Address,
    _event: Address,
    status: &mut i32,
) -> *mut u8 {
    let at = buffer.bytes.lock().unwrap()[offset..].as_mut_ptr();
    if buffer.flags & ALLOC_HOST_PTR != 0 {
        *PINNED.lock().unwrap() = at.addr();
    }
    queue.pending.lock().unwrap().mapped_bytes = size;
    *status = queue.command(|model| mapping(model, size));
    at
}

pub extern "C" fn unmap(queue: &Object) -> i32 {
    *PINNED.lock().unwrap() = 0;
    let size = std::mem::take(&mut queue.pending.lock().unwrap().mapped_bytes);
    queue.command(|model| mapping(model, size))
}

pub extern "C" fn launch(
    queue: &Object,
    kernel: &'static Object,
    _dimensions: u32,
    _offset: Address,
    &items: &usize,
    group: Option<&usize>,
) -> i32 {
    let range = (items, group.copied().unwrap_or(1));
    if queue.model().is_some_and(|model| range.1 as f64 > model.get("largest-group")) {
        return INVALID_WORK_GROUP_SIZE;
    } else if let Err(code) = queue.fire(Place::Enqueue) {
        return code;
    }
    let mut pending = queue.pending.lock().unwrap();
    let launch = pending.launch.get_or_insert(Launch { kernel, range, repeats: 0 });
    assert!(ptr::eq(launch.kernel, kernel) && launch.range == range);
    launch.repeats += 1;
    0
}
