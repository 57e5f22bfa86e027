//! The kernel of `lab.rs` as a SPIR-V module. It is written here, since a user has no compiler for it.

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, LinkageType, MemoryModel, Op,
    StorageClass,
};

use super::lab::{AFFINE, FACTOR};
use crate::protocol::feature::Spirv;
use crate::snapshot::ApiVersion;

// The ids that are used before they are defined, or in several places. Others follow them.
const KERNEL: u32 = 1;
const GLOBAL_ID: u32 = 2;
const SCALE: u32 = 3;
const PRODUCT: u32 = 4;
const FIRST_FREE: u32 = 5;

/// The place in the header of the limit of all ids.
const BOUND: usize = 3;

pub struct Module {
    words: Vec<u32>,
    address_bits: u32,
    kind: Spirv,
}

/// The ids of the types, and of the one constant.
struct Types {
    void: u32,
    bool: u32,
    uint: u32,
    size: u32,
    sizes: u32,
    pointer: u32,
    kernel: u32,
    scale: u32,
    factor: u32,
}

impl Module {
    pub fn new(ApiVersion(major, minor): ApiVersion, address_bits: u32, kind: Spirv) -> Module {
        let words = vec![spirv::MAGIC_NUMBER, major << 16 | minor << 8, 0, FIRST_FREE, 0];
        Module { words, address_bits, kind }
    }

    pub fn with_kernel(mut self) -> Vec<u8> {
        self.requirements();
        let entry = [&[ExecutionModel::Kernel as u32, KERNEL], &text(AFFINE)[..], &[GLOBAL_ID]];
        self.add(Op::EntryPoint, &entry.concat());
        self.add(
            Op::Decorate,
            &[GLOBAL_ID, Decoration::BuiltIn as u32, BuiltIn::GlobalInvocationId as u32],
        );
        self.add(Op::Decorate, &[GLOBAL_ID, Decoration::Constant as u32]);
        self.link_as(GLOBAL_ID, "__spirv_BuiltInGlobalInvocationId", LinkageType::Import);
        self.decorate_scale();
        let types = self.types();
        let input = self.declare(Op::TypePointer, &[StorageClass::Input as u32, types.sizes]);
        self.add(Op::Variable, &[input, GLOBAL_ID, StorageClass::Input as u32]);
        self.scale(&types);
        self.kernel(&types);
        bytemuck::cast_slice(&self.words).into()
    }

    /// Only the function that the kernel calls, for a linker to meet twice.
    pub fn without_kernel(mut self) -> Vec<u8> {
        self.requirements();
        self.decorate_scale();
        let types = self.types();
        self.scale(&types);
        bytemuck::cast_slice(&self.words).into()
    }

    fn requirements(&mut self) {
        let mut capabilities = vec![Capability::Addresses, Capability::Linkage, Capability::Kernel];
        let mut addressing = AddressingModel::Physical32;
        if self.address_bits == 64 {
            capabilities.push(Capability::Int64);
            addressing = AddressingModel::Physical64;
        }
        if self.kind == Spirv::ExpectAssume {
            capabilities.push(Capability::ExpectAssumeKHR);
        }
        for capability in capabilities {
            self.add(Op::Capability, &[capability as u32]);
        }
        match self.kind {
            Spirv::EachVersion | Spirv::ThroughExtension => {}
            Spirv::NoIntegerWrap => {
                self.add(Op::Extension, &text("SPV_KHR_no_integer_wrap_decoration"))
            }
            Spirv::ExpectAssume => self.add(Op::Extension, &text("SPV_KHR_expect_assume")),
            Spirv::LinkOnce => self.add(Op::Extension, &text("SPV_KHR_linkonce_odr")),
        }
        self.declare(Op::ExtInstImport, &text("OpenCL.std"));
        self.add(Op::MemoryModel, &[addressing as u32, MemoryModel::OpenCL as u32]);
    }

    fn decorate_scale(&mut self) {
        if self.kind == Spirv::LinkOnce {
            self.link_as(SCALE, "scale", LinkageType::LinkOnceODR);
        }
        if self.kind == Spirv::NoIntegerWrap {
            self.add(Op::Decorate, &[PRODUCT, Decoration::NoSignedWrap as u32]);
            self.add(Op::Decorate, &[PRODUCT, Decoration::NoUnsignedWrap as u32]);
        }
    }

    fn link_as(&mut self, id: u32, name: &str, linkage: LinkageType) {
        let head = [id, Decoration::LinkageAttributes as u32];
        self.add(Op::Decorate, &[&head, &text(name)[..], &[linkage as u32]].concat());
    }

    fn types(&mut self) -> Types {
        let void = self.declare(Op::TypeVoid, &[]);
        let bool = self.declare(Op::TypeBool, &[]);
        let uint = self.declare(Op::TypeInt, &[32, 0]);
        let size = if self.address_bits == 64 { self.declare(Op::TypeInt, &[64, 0]) } else { uint };
        let sizes = self.declare(Op::TypeVector, &[size, 3]);
        let pointer = self.declare(Op::TypePointer, &[StorageClass::CrossWorkgroup as u32, uint]);
        let kernel = self.declare(Op::TypeFunction, &[void, pointer, pointer, uint]);
        let scale = self.declare(Op::TypeFunction, &[uint, uint]);
        let factor = self.value(Op::Constant, uint, &[FACTOR]);
        Types { void, bool, uint, size, sizes, pointer, kernel, scale, factor }
    }

    /// `uint scale(uint x) { return x * FACTOR; }`
    fn scale(&mut self, types: &Types) {
        self.add(Op::Function, &[types.uint, SCALE, 0, types.scale]);
        let mut x = self.value(Op::FunctionParameter, types.uint, &[]);
        self.declare(Op::Label, &[]);
        if self.kind == Spirv::ExpectAssume {
            let truth = self.value(Op::IEqual, types.bool, &[x, x]);
            self.add(Op::AssumeTrueKHR, &[truth]);
            x = self.value(Op::ExpectKHR, types.uint, &[x, types.factor]);
        }
        self.add(Op::IMul, &[types.uint, PRODUCT, x, types.factor]);
        self.add(Op::ReturnValue, &[PRODUCT]);
        self.add(Op::FunctionEnd, &[]);
    }

    /// `output[get_global_id(0)] = scale(input[get_global_id(0)]) + key;`
    fn kernel(&mut self, types: &Types) {
        self.add(Op::Function, &[types.void, KERNEL, 0, types.kernel]);
        let input = self.value(Op::FunctionParameter, types.pointer, &[]);
        let output = self.value(Op::FunctionParameter, types.pointer, &[]);
        let key = self.value(Op::FunctionParameter, types.uint, &[]);
        self.declare(Op::Label, &[]);
        let ids = self.value(Op::Load, types.sizes, &[GLOBAL_ID]);
        let id = self.value(Op::CompositeExtract, types.size, &[ids, 0]);
        let from = self.value(Op::InBoundsPtrAccessChain, types.pointer, &[input, id]);
        let to = self.value(Op::InBoundsPtrAccessChain, types.pointer, &[output, id]);
        let operand = self.value(Op::Load, types.uint, &[from]);
        let scaled = self.value(Op::FunctionCall, types.uint, &[SCALE, operand]);
        let result = self.value(Op::IAdd, types.uint, &[scaled, key]);
        self.add(Op::Store, &[to, result]);
        self.add(Op::Return, &[]);
        self.add(Op::FunctionEnd, &[]);
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | op as u32);
        self.words.extend(operands);
    }

    fn new_id(&mut self) -> u32 {
        self.words[BOUND] += 1;
        self.words[BOUND] - 1
    }

    /// Adds an instruction that has an id, but no type.
    fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.add(op, &[&[id], operands].concat());
        id
    }

    /// Adds one that has both.
    fn value(&mut self, op: Op, of: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.add(op, &[&[of, id], operands].concat());
        id
    }
}

/// With at least one NUL, in whole words.
fn text(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
