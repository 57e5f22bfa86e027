//! The test kernel: whether a device compiles and computes at all.

use super::compile::{ENABLE_DOUBLE, ENABLE_HALF, compile};
use crate::cl::{Argument, Buffer, Context, Device, Queue, WorkSize};
use crate::protocol::RunTestKernel;
use crate::snapshot::{Failure, Step};

const ITEMS: u32 = 1024;
/// What each of a work item's results tests: the types, and then the functions.
const COLUMNS: [&str; 8] = ["uint", "float", "double", "half", "exp", "log", "sqrt", "atan"];
const TYPES: usize = 4;
/// Far more than any of those functions may be off, for these operands.
const TOLERANCE: f32 = 1e-3;

/// What test_kernel.cl makes of a word.
fn results(x: u32) -> [u32; 8] {
    let affine = |bits: u32| (x >> (32 - bits)) * 3 + 7;
    let uint = x.wrapping_mul(2_654_435_761).wrapping_add(1);
    let real = (x >> 22) as f32 / 512.0 + 1.0;
    let [exp, log, sqrt, atan] =
        [real.exp(), real.ln(), real.sqrt(), real.atan()].map(f32::to_bits);
    [uint, affine(22), affine(30), affine(9), exp, log, sqrt, atan]
}

fn agree(column: usize, found: u32, wanted: u32) -> bool {
    if column < TYPES {
        found == wanted
    } else {
        (f32::from_bits(found) - f32::from_bits(wanted)).abs() <= TOLERANCE
    }
}

pub fn run(device: Device, call: &RunTestKernel) -> Result<Vec<String>, Failure> {
    let RunTestKernel { double, half, .. } = *call;
    // A new number in the source on every run, so that a kernel cache cannot hide a broken compiler.
    let nonce = fastrand::u32(..);
    let mut source = format!("#define NONCE {nonce}u\n");
    if double {
        source += &format!("{ENABLE_DOUBLE}\n#define WITH_DOUBLE\n");
    }
    if half {
        source += &format!("{ENABLE_HALF}\n#define WITH_HALF\n");
    }
    source += include_str!("test_kernel.cl");
    let input: Vec<u32> = (0..ITEMS).map(|item| item.wrapping_mul(0x9E37_79B9)).collect();
    let expected: Vec<u32> = input.iter().flat_map(|word| results(word ^ nonce)).collect();
    // The output starts out wrong, so that a word which the kernel does not write is noticed.
    let mut output: Vec<u32> = expected.iter().map(|word| !word).collect();

    let context = &Context::on_device(device)?;
    let program = compile(context, device, &source)?;
    let (from, to) = (Buffer::new(context, input.len())?, Buffer::new(context, output.len())?);
    let (kernel, queue) = (program.kernel("test")?, Queue::new(context, device)?);
    queue.write(&from, &input)?;
    queue.write(&to, &output)?;
    queue.run(
        &kernel,
        &[&from, &to].map(Argument::Buffer),
        WorkSize { items: input.len(), group: None },
        1,
    )?;
    queue.read(&to, &mut output)?;

    let mut verified = Vec::new();
    for (column, name) in COLUMNS.into_iter().enumerate() {
        if (name == "double" && !double) || (name == "half" && !half) {
            continue;
        }
        let pairs = output.iter().zip(&expected).skip(column).step_by(COLUMNS.len());
        let wrong = pairs.filter(|&(&found, &wanted)| !agree(column, found, wanted)).count();
        if wrong > 0 {
            return Err(Failure::wrong(
                Step::RunKernel,
                format!("{wrong} of {ITEMS} {name} values differ"),
            ));
        }
        if column < TYPES {
            verified.push(name.into());
        }
    }
    Ok(verified)
}
