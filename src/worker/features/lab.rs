//! A context and a queue that last from one test to the next, and a launch whose result is known.

use std::cell::OnceCell;

use super::super::compile::compile;
use crate::cl::{Argument, Buffer, Context, Device, Kernel, Queue, WorkSize};
use crate::protocol::feature::ITEMS;
use crate::snapshot::{Failure, Step};

/// The kernel that an [`Exercise`] runs. The SPIR and SPIR-V modules have the same one.
pub const AFFINE: &str = "affine";
pub const FACTOR: u32 = 3;
pub const AFFINE_SOURCE: &str = "
kernel void affine(global const uint *in, global uint *out, uint key) {
    out[get_global_id(0)] = in[get_global_id(0)] * 3 + key;
}";

pub struct Lab {
    pub device: Device,
    affine: OnceCell<Kernel>,
    pub queue: Queue,
    /// It is last, so that it is released last.
    pub context: Context,
}

impl Lab {
    pub fn new(device: Device) -> Result<Lab, Failure> {
        let context = Context::on_device(device)?;
        let queue = Queue::new(&context, device)?;
        Ok(Lab { device, affine: OnceCell::new(), queue, context })
    }

    pub fn compile(&self, source: &str, name: &str) -> Result<Kernel, Failure> {
        compile(&self.context, self.device, source)?.kernel(name)
    }

    pub fn affine(&self) -> Result<&Kernel, Failure> {
        if let Some(kernel) = self.affine.get() {
            return Ok(kernel);
        }
        let kernel = self.compile(AFFINE_SOURCE, AFFINE)?;
        Ok(self.affine.get_or_init(|| kernel))
    }

    pub fn buffer(&self, words: &[u32]) -> Result<Buffer, Failure> {
        let buffer = Buffer::new(&self.context, words.len())?;
        self.queue.write(&buffer, words)?;
        Ok(buffer)
    }

    /// Fails, in the name of the function under test, unless the buffer starts with these words.
    pub fn expect(
        &self,
        function: &'static str,
        buffer: &Buffer,
        words: &[u32],
    ) -> Result<(), Failure> {
        let mut found = vec![0; words.len()];
        self.queue.read(buffer, &mut found)?;
        compare(function, words, &found)
    }
}

pub fn random_words(count: usize) -> Vec<u32> {
    (0..count).map(|_| fastrand::u32(..)).collect()
}

pub fn wrong(function: &'static str, complaint: String) -> Failure {
    Failure::wrong(Step::Function(function.into()), complaint)
}

pub fn compare(function: &'static str, expected: &[u32], found: &[u32]) -> Result<(), Failure> {
    for (index, (expected, found)) in expected.iter().zip(found).enumerate() {
        if expected != found {
            return Err(wrong(
                function,
                format!("expected {expected}, found {found}, in word {index}"),
            ));
        }
    }
    Ok(())
}

/// Fresh operands for [`AFFINE`], in buffers.
pub struct Exercise {
    input: Buffer,
    pub output: Buffer,
    key: u32,
    pub expected: Vec<u32>,
}

impl Exercise {
    pub fn new(lab: &Lab) -> Result<Exercise, Failure> {
        // The operands are small, since one kernel promises that nothing overflows.
        let words: Vec<u32> = random_words(ITEMS).iter().map(|word| word >> 8).collect();
        let key = fastrand::u32(..1 << 24);
        let expected = words.iter().map(|word| word * FACTOR + key).collect();
        Ok(Exercise {
            input: lab.buffer(&words)?,
            output: lab.buffer(&[u32::MAX; ITEMS])?,
            key,
            expected,
        })
    }

    pub fn arguments(&self) -> [Argument<'_>; 3] {
        [Argument::Buffer(&self.input), Argument::Buffer(&self.output), Argument::Word(self.key)]
    }

    pub fn verify(&self, lab: &Lab, function: &'static str) -> Result<(), Failure> {
        lab.expect(function, &self.output, &self.expected)
    }

    /// Runs a new exercise with this kernel and queue.
    pub fn run(
        lab: &Lab,
        queue: &Queue,
        kernel: &Kernel,
        function: &'static str,
    ) -> Result<(), Failure> {
        let exercise = Exercise::new(lab)?;
        queue.run(kernel, &exercise.arguments(), WorkSize { items: ITEMS, group: None }, 1)?;
        exercise.verify(lab, function)
    }
}
