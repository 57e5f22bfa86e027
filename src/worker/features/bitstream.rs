//! LLVM's bitstream container, as far as a module without abbreviations needs it.

// What each entry starts with.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const RECORD: u64 = 3;
/// The bits of those codes. Any block may choose more, but these are enough.
const CODE_BITS: u32 = 2;

pub struct Bitstream {
    bytes: Vec<u8>,
    bits: usize,
}

impl Bitstream {
    pub fn new() -> Bitstream {
        Bitstream { bytes: b"BC\xC0\xDE".into(), bits: 32 }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn block(&mut self, id: u64, fill: impl FnOnce(&mut Bitstream)) {
        self.fixed(ENTER_BLOCK, CODE_BITS);
        self.variable(id, 8);
        self.variable(CODE_BITS.into(), 4);
        self.align();
        // This word is the length, which is known only at the end.
        self.fixed(0, 32);
        let start = self.bytes.len();
        fill(self);
        self.fixed(END_BLOCK, CODE_BITS);
        self.align();
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn record(&mut self, code: u64, operands: &[u64]) {
        self.fixed(RECORD, CODE_BITS);
        self.variable(code, 6);
        self.variable(operands.len() as u64, 6);
        for &operand in operands {
            self.variable(operand, 6);
        }
    }

    /// A record whose last operands are characters.
    pub fn text(&mut self, code: u64, first: &[u64], text: &str) {
        let operands: Vec<u64> = first.iter().copied().chain(text.bytes().map(u64::from)).collect();
        self.record(code, &operands);
    }

    fn fixed(&mut self, value: u64, width: u32) {
        for bit in 0..width {
            if self.bits.is_multiple_of(8) {
                self.bytes.push(0);
            }
            self.bytes[self.bits / 8] |= ((value >> bit & 1) as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }

    /// In pieces of `width` bits, whose top bit says that another follows.
    fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value % more + more, width);
            value /= more;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (self.bits.next_multiple_of(32) - self.bits) as u32);
    }
}
