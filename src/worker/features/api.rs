//! The tests of the host's functions. Each makes the device do something, and verifies the result.

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES};
use opencl3::device::{
    CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
    CL_DEVICE_PARTITION_BY_COUNTS, CL_DEVICE_PARTITION_EQUALLY,
};
use opencl3::error_codes::CL_DEVICE_PARTITION_FAILED;
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_ATOMICS, CL_MEM_SVM_FINE_GRAIN_BUFFER};

use super::super::ask;
use super::lab::{Exercise, Lab, compare, random_words, wrong};
use super::programs;
use crate::catalog::*;
use crate::cl::{Argument, CommandBuffer, Event, Queue, Semaphore, SharedMemory, WorkSize};
use crate::protocol::feature::{Api, ITEMS, Inconclusive, Svm};
use crate::snapshot::Failure;
use crate::sys;

const EACH_ITEM: WorkSize = WorkSize { items: ITEMS, group: None };

type Outcome = Result<Result<(), Inconclusive>, Failure>;

pub fn test_api(lab: &Lab, api: Api) -> Outcome {
    match api {
        Api::Buffers => buffers(lab)?,
        Api::Rectangles => rectangles(lab)?,
        Api::FillBuffer => fill_buffer(lab)?,
        Api::SubBuffers => sub_buffers(lab)?,
        Api::UserEvents => user_events(lab)?,
        Api::Profiling => {
            let queue = Queue::with_flags(&lab.context, lab.device, CL_QUEUE_PROFILING_ENABLE)?;
            profile(lab, &queue)?;
        }
        Api::QueueWithProperties => {
            let (name, value) = (CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE);
            profile(lab, &Queue::with_property_khr(&lab.context, lab.device, name, value)?)?;
        }
        Api::QueueHint(property) => queue_hint(lab, property)?,
        Api::Binaries => programs::binaries(lab)?,
        Api::Linking => programs::linking(lab)?,
        Api::Spirv(kind) => return programs::spirv(lab, kind),
        Api::Spir => return programs::spir(lab),
        Api::SubDevices => return sub_devices(lab),
        Api::Printf => return printf(lab),
        Api::Svm(kind) => svm(lab, kind)?,
        Api::CommandBuffer => command_buffer(lab)?,
        Api::Semaphore => semaphore(lab)?,
        Api::SuggestedWorkGroup => suggested_work_group(lab)?,
    }
    Ok(Ok(()))
}

fn buffers(lab: &Lab) -> Result<(), Failure> {
    let words = random_words(ITEMS);
    let (from, to) = (lab.buffer(&words)?, lab.buffer(&[0; ITEMS])?);
    lab.queue.copy(&from, &to, ITEMS)?;
    lab.expect("clEnqueueCopyBuffer", &to, &words)?;

    let mut found = [0; ITEMS];
    lab.queue.read_mapped(&from, &mut found)?;
    compare("clEnqueueMapBuffer", &words, &found)?;
    let words = random_words(ITEMS);
    lab.queue.write_mapped(&to, &words)?;
    lab.expect("clEnqueueUnmapMemObject", &to, &words)
}

fn rectangles(lab: &Lab) -> Result<(), Failure> {
    const WIDTH: usize = 5;
    const PITCH: usize = 16;
    let mut words = random_words(ITEMS);
    let (from, to) = (lab.buffer(&words)?, lab.buffer(&[0; ITEMS])?);
    lab.queue.copy_rows(&from, &to, [WIDTH, PITCH, ITEMS / PITCH])?;
    for row in words.chunks_mut(PITCH) {
        row[WIDTH..].fill(0);
    }
    lab.expect("clEnqueueCopyBufferRect", &to, &words)
}

fn fill_buffer(lab: &Lab) -> Result<(), Failure> {
    let (mut words, pattern) = (random_words(ITEMS), fastrand::u32(..));
    let buffer = lab.buffer(&words)?;
    lab.queue.fill(&buffer, pattern, ITEMS / 2)?;
    words[..ITEMS / 2].fill(pattern);
    lab.expect("clEnqueueFillBuffer", &buffer, &words)
}

/// A kernel writes the middle of a buffer through a sub-buffer.
fn sub_buffers(lab: &Lab) -> Result<(), Failure> {
    let alignment_bits = ask::number(lab.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN)?;
    let margin = (alignment_bits / 32).clamp(32, 1 << 20) as usize;
    let mut words = random_words(margin + ITEMS + margin);
    let whole = lab.buffer(&words)?;
    let mut exercise = Exercise::new(lab)?;
    exercise.output = whole.part(margin, ITEMS)?;
    lab.queue.run(lab.affine()?, &exercise.arguments(), EACH_ITEM, 1)?;
    words[margin..][..ITEMS].copy_from_slice(&exercise.expected);
    lab.expect("clCreateSubBuffer", &whole, &words)
}

fn user_events(lab: &Lab) -> Result<(), Failure> {
    let (exercise, gate) = (Exercise::new(lab)?, Event::user(&lab.context)?);
    let launch = lab.queue.start(lab.affine()?, &exercise.arguments(), ITEMS, Some(&gate))?;
    let was_early = launch.is_complete();
    gate.complete()?;
    launch.wait()?;
    if was_early? {
        return Err(wrong("clCreateUserEvent", "a launch did not wait for the event".into()));
    }
    exercise.verify(lab, "clSetUserEventStatus")
}

fn profile(lab: &Lab, queue: &Queue) -> Result<(), Failure> {
    let exercise = Exercise::new(lab)?;
    let launch = queue.start(lab.affine()?, &exercise.arguments(), ITEMS, None)?;
    launch.wait()?;
    exercise.verify(lab, "clWaitForEvents")?;
    let [start, end] = launch.times()?;
    if start > end {
        let complaint = format!("a launch started at {start} ns, and ended at {end}");
        return Err(wrong("clGetEventProfilingInfo", complaint));
    }
    Ok(())
}

/// A hint promises nothing, except that the queue works.
fn queue_hint(lab: &Lab, property: u64) -> Result<(), Failure> {
    let create = if ask::is_since(lab.device, 2, 0)? {
        Queue::with_property
    } else {
        Queue::with_property_khr
    };
    for high_medium_or_low in [1, 2, 4] {
        let queue = create(&lab.context, lab.device, property, high_medium_or_low)?;
        Exercise::run(lab, &queue, lab.affine()?, "clCreateCommandQueueWithProperties")?;
    }
    Ok(())
}

fn sub_devices(lab: &Lab) -> Outcome {
    let ways = ask::value(lab.device, CL_DEVICE_PARTITION_PROPERTIES)?;
    let offers = |way| ways.numbers().contains(&(way as u64));
    let half = (ask::number(lab.device, CL_DEVICE_MAX_COMPUTE_UNITS)? / 2).max(1);
    let (properties, units) = if offers(CL_DEVICE_PARTITION_BY_COUNTS) {
        (vec![CL_DEVICE_PARTITION_BY_COUNTS, half as isize, 0], Some(half))
    } else if offers(CL_DEVICE_PARTITION_EQUALLY) {
        (vec![CL_DEVICE_PARTITION_EQUALLY, half as isize], Some(half))
    } else if offers(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
        let domain = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE as isize;
        (vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain], None)
    } else {
        return Ok(Err(Inconclusive("it lists no standard way to divide it".into())));
    };
    let parts = match lab.device.divide(&properties) {
        Err(failure) if failure.code() == Some(CL_DEVICE_PARTITION_FAILED) => {
            return Ok(Err(Inconclusive("it cannot be divided any further".into())));
        }
        parts => parts?,
    };
    let part = *parts.first().ok_or(wrong("clCreateSubDevices", "no sub-device".into()))?;
    let found = ask::number(part, CL_DEVICE_MAX_COMPUTE_UNITS)?;
    if let Some(units) = units.filter(|&units| units != found) {
        let complaint = format!("expected {units} compute units, found {found}");
        return Err(wrong("clCreateSubDevices", complaint));
    }
    let lab = Lab::new(part)?;
    Exercise::run(&lab, &lab.queue, lab.affine()?, "clCreateSubDevices").map(Ok)
}

/// The specification leaves it to the driver where the text goes, so silence proves nothing.
fn printf(lab: &Lab) -> Outcome {
    const SOURCE: &str =
        r#"kernel void say(uint key) { printf("clinfo %u %.2f %s\n", key, 2.5f, "text"); }"#;
    let (kernel, key) = (lab.compile(SOURCE, "say")?, fastrand::u32(..));
    let one = WorkSize { items: 1, group: None };
    let text = match sys::capture_stdout(|| lab.queue.run(&kernel, &[Argument::Word(key)], one, 1))
    {
        Ok((result, text)) => result.map(|_| text)?,
        Err(error) => return Ok(Err(Inconclusive(format!("its output cannot be read: {error}")))),
    };
    let expected = format!("clinfo {key} 2.50 text");
    match text.lines().find(|line| line.contains("clinfo")) {
        Some(line) if line.contains(&expected) => Ok(Ok(())),
        Some(line) => Err(wrong("printf", format!("expected '{expected}', found '{line}'"))),
        None => Ok(Err(Inconclusive("it printed nothing on stdout".into()))),
    }
}

/// The kernel follows a pointer that the host has stored, as only shared addresses allow.
fn svm(lab: &Lab, kind: Svm) -> Result<(), Failure> {
    const SOURCE: &str = "
kernel void follow(global uint *memory) {
    global uint *words = *(global uint *global *)memory;
    words[get_global_id(0)] = ~words[get_global_id(0)];
}";
    /// The words before the data, which have room for its address.
    const HEAD: usize = 4;
    let fine = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
    let allocate = |flags| SharedMemory::new(&lab.context, flags, HEAD + ITEMS);
    let (mut memory, function) = match kind {
        Svm::Coarse => (allocate(CL_MEM_READ_WRITE)?, "clSVMAlloc, coarse-grained"),
        Svm::Fine => (allocate(fine)?, "clSVMAlloc, fine-grained"),
        Svm::Atomics => (allocate(fine | CL_MEM_SVM_ATOMICS)?, "clSVMAlloc, for atomics"),
        Svm::System => {
            (SharedMemory::of_system(HEAD + ITEMS), "clSetKernelArgSVMPointer, to malloc's")
        }
    };
    let words = random_words(ITEMS);
    memory.lend(&lab.queue, |all| {
        let (head, data) = all.split_at_mut(HEAD);
        let address = (data.as_ptr().expose_provenance() as u64).to_le_bytes();
        bytemuck::cast_slice_mut(head)[..8].copy_from_slice(&address);
        data.copy_from_slice(&words);
    })?;
    lab.queue.run(&lab.compile(SOURCE, "follow")?, &[memory.argument()], EACH_ITEM, 1)?;
    let mut found = Vec::new();
    memory.lend(&lab.queue, |all| found = all[HEAD..].into())?;
    let expected: Vec<u32> = words.iter().map(|word| !word).collect();
    compare(function, &expected, &found)
}

/// What is recorded once can run twice.
fn command_buffer(lab: &Lab) -> Result<(), Failure> {
    let flags = ask::number(lab.device, CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR)?;
    let (queue, exercise) =
        (Queue::with_flags(&lab.context, lab.device, flags)?, Exercise::new(lab)?);
    let commands =
        CommandBuffer::of_launch(lab.device, &queue, lab.affine()?, &exercise.arguments(), ITEMS)?;
    for _ in 0..2 {
        lab.queue.write(&exercise.output, &[0; ITEMS])?;
        commands.run()?;
        exercise.verify(lab, "clEnqueueCommandBufferKHR")?;
    }
    Ok(())
}

/// One queue reads what another has computed.
fn semaphore(lab: &Lab) -> Result<(), Failure> {
    let (first, exercise) = (Queue::new(&lab.context, lab.device)?, Exercise::new(lab)?);
    let semaphore = Semaphore::new(&lab.context, lab.device)?;
    first.start(lab.affine()?, &exercise.arguments(), ITEMS, None)?;
    semaphore.pass(&first, &lab.queue)?;
    exercise.verify(lab, "clEnqueueWaitSemaphoresKHR")?;
    first.finish()
}

fn suggested_work_group(lab: &Lab) -> Result<(), Failure> {
    const SOURCE: &str = "
kernel void tell(global uint *size) {
    if (get_global_id(0) == 0) *size = get_local_size(0);
}";
    let (kernel, size) = (lab.compile(SOURCE, "tell")?, lab.buffer(&[u32::MAX])?);
    let arguments = [Argument::Buffer(&size)];
    let suggested = lab.queue.suggested_group(lab.device, &kernel, &arguments, ITEMS)?;
    lab.queue.run(&kernel, &arguments, EACH_ITEM, 1)?;
    lab.expect("clGetKernelSuggestedLocalWorkSizeKHR", &size, &[suggested as u32])
}
