//! The test kernel: whether a device compiles and computes at all.

use std::hash::{BuildHasher, RandomState};

use super::context::Context;
use super::program::{ENABLE_DOUBLE, ENABLE_HALF, Program};
use super::queue::{Buffer, Queue};
use super::session::Handle;
use crate::snapshot::{Answer, Cause, Failure, Value};

const ITEMS: u32 = 1024;
const TYPES: [&str; 4] = ["uint", "float", "double", "half"];

/// What trial.cl makes of a word, for each of [`TYPES`].
fn results(x: u32) -> [u32; 4] {
    let affine = |bits: u32| (x >> (32 - bits)) * 3 + 7;
    [x.wrapping_mul(2_654_435_761).wrapping_add(1), affine(22), affine(30), affine(9)]
}

pub fn run(context: &Context, device: Handle, double: bool, half: bool) -> Answer {
    // It is compiled into the code, so that no cache can stand in for the compiler.
    let nonce = RandomState::new().hash_one(()) as u32;
    let mut source = format!("#define NONCE {nonce}u\n");
    if double {
        source += &format!("{ENABLE_DOUBLE}\n#define WITH_DOUBLE\n");
    }
    if half {
        source += &format!("{ENABLE_HALF}\n#define WITH_HALF\n");
    }
    source += include_str!("trial.cl");
    let input: Vec<u32> = (0..ITEMS).map(|item| item.wrapping_mul(0x9E37_79B9)).collect();
    let expected: Vec<u32> = input.iter().flat_map(|word| results(word ^ nonce)).collect();
    // What the kernel leaves unwritten must be wrong.
    let mut output: Vec<u32> = expected.iter().map(|word| !word).collect();

    let program = Program::build(context, device, &source)?;
    let (from, to) =
        (Buffer::new(context, size_of_val(&*input))?, Buffer::new(context, size_of_val(&*output))?);
    let (kernel, queue) = (program.kernel("trial")?, Queue::new(context, device)?);
    for (index, buffer, words) in [(0, &from, &input), (1, &to, &output)] {
        queue.write(buffer, 0, words, true)?;
        kernel.set_buffer(index, buffer)?;
    }
    queue.run(&kernel, input.len(), None, 1)?;
    queue.read(&to, &mut output, true)?;

    let used = (0..TYPES.len()).filter(|&column| [true, true, double, half][column]);
    for column in used.clone() {
        let pairs = output.iter().zip(&expected).skip(column).step_by(TYPES.len());
        let wrong = pairs.filter(|(found, wanted)| found != wanted).count();
        if wrong > 0 {
            let detail = format!("{wrong} of {ITEMS} {} values differ", TYPES[column]);
            return Err(Failure::new("run kernel", Cause::Wrong(detail)));
        }
    }
    Ok(Value::Texts(used.map(|column| TYPES[column].into()).collect()))
}
