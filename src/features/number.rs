//! OpenCL C's scalar types, and their values on the host.

use std::fmt;

use half::f16;

/// Wide enough for any value of any type, so that a formula computes exactly or nearly so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub fn whole(self) -> i128 {
        match self {
            Number::Whole(value) => value,
            Number::Real(value) => value as i128,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Number::Whole(value) => value as f64,
            Number::Real(value) => value,
        }
    }

    pub fn is_true(self) -> bool {
        match self {
            Number::Whole(value) => value != 0,
            Number::Real(value) => value != 0.0,
        }
    }

    /// With a decimal point it is real.
    pub fn parse(text: &str) -> Option<Number> {
        if text.contains('.') {
            text.parse().ok().map(Number::Real)
        } else {
            text.parse().ok().map(Number::Whole)
        }
    }
}

impl From<bool> for Number {
    fn from(truth: bool) -> Number {
        Number::Whole(truth.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    /// As a kernel spells it.
    pub name: &'static str,
    pub bits: u32,
    kind: Kind,
    /// The feature that a device needs to have it.
    pub needs: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

pub const UINT: Type = Type { name: "uint", bits: 32, kind: Kind::Unsigned, needs: None };

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        let (name, bits, kind, needs) = match name {
            "char" => ("char", 8, Kind::Signed, Some("byte-stores")),
            "uchar" => ("uchar", 8, Kind::Unsigned, Some("byte-stores")),
            "short" => ("short", 16, Kind::Signed, Some("byte-stores")),
            "ushort" => ("ushort", 16, Kind::Unsigned, Some("byte-stores")),
            "int" => ("int", 32, Kind::Signed, None),
            "uint" => return Some(UINT),
            "long" => ("long", 64, Kind::Signed, Some("__opencl_c_int64")),
            "ulong" => ("ulong", 64, Kind::Unsigned, Some("__opencl_c_int64")),
            "float" => ("float", 32, Kind::Float, None),
            "double" => ("double", 64, Kind::Float, Some("cl_khr_fp64")),
            "half" => ("half", 16, Kind::Float, Some("cl_khr_fp16")),
            // Every device can point to a half, for `vload_half` and `vstore_half`.
            "stored_half" => ("half", 16, Kind::Float, None),
            _ => return None,
        };
        Some(Type { name, bits, kind, needs })
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// The bits of a floating-point type's significand.
    pub fn precision(self) -> i32 {
        match self.bits {
            16 => 11,
            32 => 24,
            _ => 53,
        }
    }

    pub fn lowest(self) -> Number {
        match self.kind {
            Kind::Signed => Number::Whole(-(1 << (self.bits - 1))),
            Kind::Unsigned => Number::Whole(0),
            Kind::Float => Number::Real(f64::NEG_INFINITY),
        }
    }

    pub fn highest(self) -> Number {
        match self.kind {
            Kind::Signed => Number::Whole((1 << (self.bits - 1)) - 1),
            Kind::Unsigned => Number::Whole((1 << self.bits) - 1),
            Kind::Float => Number::Real(f64::INFINITY),
        }
    }

    /// The value as this type holds it. A whole number wraps around, and a real one is rounded.
    pub fn hold(self, number: Number) -> Number {
        self.number_from_bits(self.bits_of(number))
    }

    pub fn bits_of(self, number: Number) -> u64 {
        match (self.kind, self.bits) {
            (Kind::Float, 16) => f16::from_f64(number.real()).to_bits().into(),
            (Kind::Float, 32) => (number.real() as f32).to_bits().into(),
            (Kind::Float, _) => number.real().to_bits(),
            _ => number.whole() as u64 & (u64::MAX >> (64 - self.bits)),
        }
    }

    pub fn number_from_bits(self, bits: u64) -> Number {
        let spare = 64 - self.bits;
        match (self.kind, self.bits) {
            (Kind::Float, 16) => Number::Real(f16::from_bits(bits as u16).into()),
            (Kind::Float, 32) => Number::Real(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Number::Real(f64::from_bits(bits)),
            (Kind::Signed, _) => Number::Whole(((bits << spare) as i64 >> spare).into()),
            (Kind::Unsigned, _) => Number::Whole((bits << spare >> spare).into()),
        }
    }

    /// The values of an array.
    pub fn read(self, bytes: &[u8]) -> Vec<Number> {
        let mut values = Vec::new();
        for value in bytes.chunks_exact(self.bytes()) {
            let mut word = [0; 8];
            word[..value.len()].copy_from_slice(value);
            values.push(self.number_from_bits(u64::from_le_bytes(word)));
        }
        values
    }

    pub fn write(self, values: &[Number], bytes: &mut [u8]) {
        for (&value, place) in values.iter().zip(bytes.chunks_exact_mut(self.bytes())) {
            place.copy_from_slice(&self.bits_of(value).to_le_bytes()[..self.bytes()]);
        }
    }

    /// With the fewest digits that tell it from its neighbours.
    pub fn show(self, number: Number) -> impl fmt::Display {
        match self.hold(number) {
            Number::Whole(value) => value.to_string(),
            Number::Real(value) if self.bits == 64 => format!("{value:?}"),
            Number::Real(value) => format!("{:?}", value as f32),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_type_holds_a_value_as_c_does() {
        let held = |name, number| Type::named(name).unwrap().hold(number);
        assert_eq!(held("char", Number::Whole(200)), Number::Whole(-56));
        assert_eq!(held("ulong", Number::Whole(-1)), Number::Whole(u64::MAX.into()));
        assert_eq!(held("int", Number::Real(-2.9)), Number::Whole(-2));
        assert_eq!(held("half", Number::Whole(2049)), Number::Real(2048.0));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_written_is_read_back(
            name in "u?(char|short|int|long)|half|float|double",
            value: i64,
        ) {
            let (of, mut bytes) = (Type::named(&name).unwrap(), [0; 8]);
            of.write(&[Number::Whole(value.into())], &mut bytes);
            prop_assert_eq!(of.read(&bytes)[0], of.hold(Number::Whole(value.into())));
        }
    }
}
