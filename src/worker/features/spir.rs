//! The kernel of `lab.rs` as a SPIR 1.2 module, which is LLVM 3.2's bitcode. No compiler of today writes that.
//!
//! Types, values and metadata are each numbered in the order in which they are defined.

use super::bitstream::Bitstream;
use super::lab::{AFFINE, FACTOR};

// The types.
const VOID: u64 = 0;
const I32: u64 = 1;
const SIZE: u64 = 2;
const GLOBAL_POINTER: u64 = 3;
const KERNEL_TYPE: u64 = 4;
const KERNEL_POINTER: u64 = 5;
const GET_ID_TYPE: u64 = 6;
const GET_ID_POINTER: u64 = 7;
const METADATA: u64 = 8;

// The module's values: two functions, and then the constants from 0 to FACTOR.
const KERNEL: u64 = 0;
const GET_GLOBAL_ID: u64 = 1;

fn constant(value: u32) -> u64 {
    2 + u64::from(value)
}

// Calling conventions.
const SPIR_FUNC: u64 = 75;
const SPIR_KERNEL: u64 = 76;

/// The part of the data layout that follows the pointer's. The specification prescribes it.
const LAYOUT: &str = "i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-\
    v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-\
    v512:512:512-v1024:1024:1024";

pub fn module(address_bits: u64) -> Vec<u8> {
    const BLOCK: u64 = 8;
    const TRIPLE: u64 = 2;
    const DATA_LAYOUT: u64 = 3;
    const FUNCTION: u64 = 8;
    let mut stream = Bitstream::new();
    stream.block(BLOCK, |module| {
        types(module, address_bits);
        let name = if address_bits == 64 { "spir64" } else { "spir" };
        module.text(TRIPLE, &[], &format!("{name}-unknown-unknown"));
        module.text(DATA_LAYOUT, &[], &format!("e-p:{0}:{0}:{0}-{LAYOUT}", address_bits));
        // The third operand says that a function is only declared.
        module.record(FUNCTION, &[KERNEL_POINTER, SPIR_KERNEL, 0, 0, 0, 0, 0, 0, 0, 0]);
        module.record(FUNCTION, &[GET_ID_POINTER, SPIR_FUNC, 1, 0, 0, 0, 0, 0, 0, 0]);
        constants(module);
        metadata(module);
        names(module);
        body(module);
    });
    stream.into_bytes()
}

fn types(module: &mut Bitstream, address_bits: u64) {
    const BLOCK: u64 = 17;
    const COUNT: u64 = 1;
    const NEW_VOID: u64 = 2;
    const INTEGER: u64 = 7;
    const POINTER: u64 = 8;
    const NEW_METADATA: u64 = 16;
    const FUNCTION: u64 = 21;
    module.block(BLOCK, |types| {
        types.record(COUNT, &[METADATA + 1]);
        types.record(NEW_VOID, &[]);
        types.record(INTEGER, &[32]);
        types.record(INTEGER, &[address_bits]);
        // A pointer has its address space, and a function starts with whether it is variadic.
        types.record(POINTER, &[I32, 1]);
        types.record(FUNCTION, &[0, VOID, GLOBAL_POINTER, GLOBAL_POINTER, I32]);
        types.record(POINTER, &[KERNEL_TYPE, 0]);
        types.record(FUNCTION, &[0, SIZE, I32]);
        types.record(POINTER, &[GET_ID_TYPE, 0]);
        types.record(NEW_METADATA, &[]);
    });
}

fn constants(module: &mut Bitstream) {
    const BLOCK: u64 = 11;
    const SET_TYPE: u64 = 1;
    const INTEGER: u64 = 4;
    module.block(BLOCK, |constants| {
        constants.record(SET_TYPE, &[I32]);
        for value in 0..=FACTOR {
            // The lowest bit is the sign.
            constants.record(INTEGER, &[u64::from(value) << 1]);
        }
    });
}

/// The block of metadata, with the number that its next item gets.
struct Metadata<'a>(&'a mut Bitstream, u64);

/// A type, and a value of it.
type Operand = [u64; 2];

impl Metadata<'_> {
    fn next(&mut self) -> Operand {
        self.1 += 1;
        [METADATA, self.1 - 1]
    }

    fn string(&mut self, text: &str) -> Operand {
        const STRING: u64 = 1;
        self.0.text(STRING, &[], text);
        self.next()
    }

    fn node(&mut self, operands: &[Operand]) -> Operand {
        const NODE: u64 = 8;
        self.0.record(NODE, operands.as_flattened());
        self.next()
    }

    fn name(&mut self, name: &str, [_, node]: Operand) {
        const NAME: u64 = 4;
        const NAMED_NODE: u64 = 10;
        self.0.text(NAME, &[], name);
        self.0.record(NAMED_NODE, &[node]);
    }
}

fn metadata(module: &mut Bitstream) {
    const BLOCK: u64 = 15;
    let number = |value| [I32, constant(value)];
    module.block(BLOCK, |stream| {
        let mut all = Metadata(stream, 0);
        let spaces = [all.string("kernel_arg_addr_space"), number(1), number(1), number(0)];
        let mut kernel = vec![[KERNEL_POINTER, KERNEL], all.node(&spaces)];
        for words in [
            ["kernel_arg_access_qual", "none", "none", "none"],
            ["kernel_arg_type", "uint*", "uint*", "uint"],
            ["kernel_arg_type_qual", "", "", ""],
            ["kernel_arg_base_type", "uint*", "uint*", "uint"],
        ] {
            let strings = words.map(|word| all.string(word));
            kernel.push(all.node(&strings));
        }
        let kernel = all.node(&kernel);
        let version = all.node(&[number(1), number(2)]);
        let empty = all.node(&[]);
        all.name("opencl.kernels", kernel);
        all.name("opencl.spir.version", version);
        all.name("opencl.ocl.version", version);
        all.name("opencl.used.extensions", empty);
        all.name("opencl.used.optional.core.features", empty);
        all.name("opencl.compiler.options", empty);
    });
}

fn names(module: &mut Bitstream) {
    const BLOCK: u64 = 14;
    const ENTRY: u64 = 1;
    module.block(BLOCK, |names| {
        names.text(ENTRY, &[KERNEL], AFFINE);
        names.text(ENTRY, &[GET_GLOBAL_ID], "_Z13get_global_idj");
    });
}

fn body(module: &mut Bitstream) {
    const BLOCK: u64 = 12;
    const BASIC_BLOCKS: u64 = 1;
    const ARITHMETIC: u64 = 2;
    const ELEMENT_POINTER: u64 = 4;
    const RETURN: u64 = 10;
    const LOAD: u64 = 20;
    const STORE: u64 = 24;
    const CALL: u64 = 34;
    const ADD: u64 = 0;
    const MULTIPLY: u64 = 2;
    /// One more than the logarithm of 4 bytes.
    const ALIGNED: u64 = 3;
    // The arguments follow the module's values, and each instruction's result follows those.
    let [input, output, key, id, from, to, operand, product, result] =
        std::array::from_fn(|place| constant(FACTOR) + 1 + place as u64);
    module.block(BLOCK, |body| {
        body.record(BASIC_BLOCKS, &[1]);
        body.record(CALL, &[0, SPIR_FUNC << 1, GET_GLOBAL_ID, constant(0)]);
        body.record(ELEMENT_POINTER, &[input, id]);
        body.record(ELEMENT_POINTER, &[output, id]);
        body.record(LOAD, &[from, ALIGNED, 0]);
        body.record(ARITHMETIC, &[operand, constant(FACTOR), MULTIPLY]);
        body.record(ARITHMETIC, &[product, key, ADD]);
        body.record(STORE, &[to, result, ALIGNED, 0]);
        body.record(RETURN, &[]);
    });
}
