//! Building and launching a kernel of cases.

use opencl3::command_queue::{
    CL_QUEUE_ON_DEVICE, CL_QUEUE_ON_DEVICE_DEFAULT, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
    CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES,
};

use super::super::compile::{NO_WARNINGS, build_log};
use super::lab::Lab;
use super::picture::Picture;
use crate::cl::{Argument, Buffer, Kernel, Program, Queue, WorkSize};
use crate::protocol::RunCases;
use crate::protocol::feature::*;
use crate::snapshot::Failure;

pub fn run_cases(lab: &Lab, call: RunCases) -> Result<Built<Ran>, Failure> {
    let program = Program::new(&lab.context, &call.source)?;
    let built = program.build(lab.device, &format!("{NO_WARNINGS} {}", call.options));
    Ok(match built.and_then(|()| program.kernel(CASES_KERNEL)) {
        Ok(kernel) => Built { result: Ok(launch(lab, &kernel, call)?), log: String::new() },
        Err(failure) => Built { result: Err(failure), log: build_log(&program, lab.device) },
    })
}

enum Made {
    Pipes([Buffer; 2]),
    Picture(Picture),
}

fn launch(lab: &Lab, kernel: &Kernel, call: RunCases) -> Result<Ran, Failure> {
    let wanted = call.limits.group_size.min(MAX_GROUP as u64);
    let group_size = kernel.group_size(lab.device, wanted) as usize;
    // An odd size never divides the number of work items.
    let is_uneven = call.launch == Launch::UnevenGroups && group_size > 2;
    let size = WorkSize { items: ITEMS, group: Some(group_size - usize::from(is_uneven)) };

    let mut memory = call.memory;
    let buffer = lab.buffer(&memory)?;
    let _queue = (call.launch == Launch::WithDeviceQueue).then(|| device_queue(lab)).transpose()?;
    let mut objects = Vec::new();
    for object in call.objects {
        let pipe = || Buffer::pipe(&lab.context, ITEMS as u32);
        objects.push(match object {
            Object::Pipes => Made::Pipes([pipe()?, pipe()?]),
            Object::Image(image) => Made::Picture(Picture::new(lab, image, &memory)?),
        });
    }

    let is_twice = call.launch == Launch::Twice;
    for round in 0..=usize::from(is_twice) {
        let mut arguments = vec![Argument::Buffer(&buffer)];
        if is_twice {
            arguments.push(Argument::Word(round as u32));
        }
        for object in &objects {
            match object {
                Made::Pipes(pipes) => {
                    arguments.extend([&pipes[round], &pipes[1 - round]].map(Argument::Buffer))
                }
                Made::Picture(picture) => arguments.extend(picture.arguments()),
            }
        }
        lab.queue.run(kernel, &arguments, size, 1)?;
    }

    lab.queue.read(&buffer, &mut memory)?;
    for object in &objects {
        if let Made::Picture(picture) = object {
            picture.copy_back(lab, &mut memory)?;
        }
    }
    Ok(Ran { memory, group_size })
}

fn device_queue(lab: &Lab) -> Result<Queue, Failure> {
    let flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        | CL_QUEUE_PROFILING_ENABLE
        | CL_QUEUE_ON_DEVICE
        | CL_QUEUE_ON_DEVICE_DEFAULT;
    Queue::with_property(&lab.context, lab.device, CL_QUEUE_PROPERTIES.into(), flags)
}
