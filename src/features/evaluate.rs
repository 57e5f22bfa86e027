//! Working out a formula on the host.
//!
//! Whole numbers have 128 bits and real ones are doubles, so nothing overflows or is rounded until the
//! result is given its type. Some arrays come from the device, so no value may cause a panic.

use std::cmp::Ordering;
use std::f64::consts::PI;

use super::formula::{Formula, Operator};
use super::number::Number::{self, Real, Whole};
use super::number::Type;
use crate::protocol::feature::ITEMS;

/// What a formula is worked out for.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub arrays: &'a [Vec<Number>],
    /// The type of `a`, which the functions on bits take their width from.
    pub operand: Type,
    pub result: Type,
    /// The device's result.
    pub found: Number,
    pub i: usize,
    pub j: usize,
}

impl Scope<'_> {
    pub fn value(self, formula: &Formula) -> Number {
        match formula {
            Formula::Constant(number) => *number,
            Formula::I => Whole(self.i as i128),
            Formula::J => Whole(self.j as i128),
            Formula::Element(array, index) => {
                let array = &self.arrays[*array];
                array[self.value(index).whole() as usize % array.len()]
            }
            Formula::Unary("!", operand) => (!self.holds(operand)).into(),
            Formula::Unary("~", operand) => Whole(!self.value(operand).whole()),
            Formula::Unary(_, operand) => apply(Operator::Subtract, Whole(0), self.value(operand)),
            Formula::Binary(operator, sides) => self.binary(*operator, &sides[0], &sides[1]),
            Formula::Choice(parts) => self.value(&parts[if self.holds(&parts[0]) { 1 } else { 2 }]),
            Formula::Call(name, arguments) => self.call(name, arguments),
        }
    }

    fn holds(self, formula: &Formula) -> bool {
        self.value(formula).is_true()
    }

    fn binary(self, operator: Operator, left: &Formula, right: &Formula) -> Number {
        match operator {
            Operator::And => (self.holds(left) && self.holds(right)).into(),
            Operator::Or => (self.holds(left) || self.holds(right)).into(),
            _ => apply(operator, self.value(left), self.value(right)),
        }
    }

    fn call(self, name: &str, arguments: &[Formula]) -> Number {
        match (name, arguments) {
            ("count", [which]) => Whole(self.over(which, &Formula::J).len() as i128),
            ("min", [x, y]) => smaller(self.value(x), self.value(y)),
            ("max", [x, y]) => larger(self.value(x), self.value(y)),
            ("pow", [x, y]) => Real(self.value(x).real().powf(self.value(y).real())),
            ("atan2", [y, x]) => Real(self.value(y).real().atan2(self.value(x).real())),
            (_, [which, what]) => self.fold(name, self.over(which, what)),
            (_, [x]) => self.function(name, self.value(x)),
            _ => panic!("{name} does not take {} arguments", arguments.len()),
        }
    }

    /// `what`, for each work item `j` of which `which` holds.
    fn over(self, which: &Formula, what: &Formula) -> Vec<Number> {
        let mut values = Vec::new();
        for j in 0..ITEMS {
            let scope = Scope { j, ..self };
            if scope.holds(which) {
                values.push(scope.value(what));
            }
        }
        values
    }

    fn fold(self, name: &str, values: Vec<Number>) -> Number {
        let values = values.into_iter();
        let (operator, identity) = match name {
            "sum" => (Operator::Add, 0),
            "product" => (Operator::Multiply, 1),
            "bit_and" => (Operator::BitAnd, -1),
            "bit_or" => (Operator::BitOr, 0),
            "bit_xor" => (Operator::BitXor, 0),
            "every" => (Operator::And, 1),
            "some" => (Operator::Or, 0),
            "least" => return values.fold(self.result.highest(), smaller),
            "most" => return values.fold(self.result.lowest(), larger),
            // To ask for the value of a work item that is not there gives an undefined result.
            "pick" => return values.last().unwrap_or(self.found),
            _ => panic!("no function is called {name}"),
        };
        values.fold(Whole(identity), |total, value| apply(operator, total, value))
    }

    fn function(self, name: &str, x: Number) -> Number {
        let (bits, spare) = (self.operand.bits_of(x), 64 - self.operand.bits);
        match name {
            "abs" => larger(x, apply(Operator::Subtract, Whole(0), x)),
            "bits_of" => Whole(bits.into()),
            "from_bits" => self.result.number_from_bits(x.whole() as u64),
            "popcount" => Whole(bits.count_ones().into()),
            "clz" => Whole((bits.leading_zeros() - spare).into()),
            "ctz" => Whole(bits.trailing_zeros().min(self.operand.bits).into()),
            "reverse" => Whole((bits.reverse_bits() >> spare).into()),
            "saturate" => larger(self.result.lowest(), smaller(x, self.result.highest())),
            "rte" => self.rounded(x, f64::round_ties_even),
            "rtz" => self.rounded(x, f64::trunc),
            "rtp" => self.rounded(x, f64::ceil),
            "rtn" => self.rounded(x, f64::floor),
            _ => Real(real_function(name)(x.real())),
        }
    }

    /// To a value of the result's type, in one of OpenCL's rounding modes.
    fn rounded(self, x: Number, round: fn(f64) -> f64) -> Number {
        if !self.result.is_float() {
            return Whole(round(x.real()) as i128);
        }
        let (fraction, exponent) = libm::frexp(x.real());
        let precision = self.result.precision();
        Real(libm::ldexp(round(libm::ldexp(fraction, precision)), exponent - precision))
    }
}

fn real_function(name: &str) -> fn(f64) -> f64 {
    match name {
        "acos" => f64::acos,
        "acosh" => f64::acosh,
        "asin" => f64::asin,
        "asinh" => f64::asinh,
        "atan" => f64::atan,
        "atanh" => f64::atanh,
        "cbrt" => f64::cbrt,
        "ceil" => f64::ceil,
        "cos" => f64::cos,
        "cosh" => f64::cosh,
        "erf" => libm::erf,
        "exp" => f64::exp,
        "floor" => f64::floor,
        "log" => f64::ln,
        "log2" => f64::log2,
        "over_pi" => |x| x / PI,
        "rint" => f64::round_ties_even,
        "round" => f64::round,
        "sin" => f64::sin,
        "sinh" => f64::sinh,
        "sqrt" => f64::sqrt,
        "tan" => f64::tan,
        "tanh" => f64::tanh,
        "tgamma" => libm::tgamma,
        "times_pi" => |x| x * PI,
        "trunc" => f64::trunc,
        _ => panic!("no function is called {name}"),
    }
}

fn order(x: Number, y: Number) -> Option<Ordering> {
    match (x, y) {
        (Whole(x), Whole(y)) => Some(x.cmp(&y)),
        _ => x.real().partial_cmp(&y.real()),
    }
}

fn smaller(x: Number, y: Number) -> Number {
    if order(x, y) == Some(Ordering::Greater) { y } else { x }
}

fn larger(x: Number, y: Number) -> Number {
    if order(x, y) == Some(Ordering::Less) { y } else { x }
}

fn apply(operator: Operator, x: Number, y: Number) -> Number {
    use Operator::*;
    let is = |test: fn(Ordering) -> bool| Number::from(order(x, y).is_some_and(test));
    match (operator, x, y) {
        (Or, ..) => (x.is_true() || y.is_true()).into(),
        (And, ..) => (x.is_true() && y.is_true()).into(),
        (BitOr, ..) => Whole(x.whole() | y.whole()),
        (BitXor, ..) => Whole(x.whole() ^ y.whole()),
        (BitAnd, ..) => Whole(x.whole() & y.whole()),
        (Equal, ..) => is(Ordering::is_eq),
        (NotEqual, ..) => (order(x, y) != Some(Ordering::Equal)).into(),
        (Less, ..) => is(Ordering::is_lt),
        (AtMost, ..) => is(Ordering::is_le),
        (Greater, ..) => is(Ordering::is_gt),
        (AtLeast, ..) => is(Ordering::is_ge),
        (ShiftLeft, ..) => Whole(x.whole().wrapping_shl(y.whole() as u32)),
        (ShiftRight, ..) => Whole(x.whole().wrapping_shr(y.whole() as u32)),
        (Add, Whole(x), Whole(y)) => Whole(x.wrapping_add(y)),
        (Subtract, Whole(x), Whole(y)) => Whole(x.wrapping_sub(y)),
        (Multiply, Whole(x), Whole(y)) => Whole(x.wrapping_mul(y)),
        (Divide, Whole(x), Whole(y)) => Whole(x.checked_div(y).unwrap_or(0)),
        (Remainder, Whole(x), Whole(y)) => Whole(x.checked_rem(y).unwrap_or(0)),
        (Add, ..) => Real(x.real() + y.real()),
        (Subtract, ..) => Real(x.real() - y.real()),
        (Multiply, ..) => Real(x.real() * y.real()),
        (Divide, ..) => Real(x.real() / y.real()),
        (Remainder, ..) => Real(x.real() % y.real()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where `a` is 0, 1, 2 and so on, and `i` is 5.
    fn value(type_name: &str, text: &str) -> Number {
        let of = Type::named(type_name).unwrap();
        let arrays = [(0..ITEMS as i128).map(Whole).collect()];
        let scope =
            Scope { arrays: &arrays, operand: of, result: of, found: Whole(77), i: 5, j: 0 };
        scope.value(&Formula::parse(text, &["a"]).unwrap())
    }

    #[test]
    fn a_function_over_work_items_starts_from_its_identity() {
        assert_eq!(value("int", "sum(j <= i, a[j])"), Whole(15));
        assert_eq!(value("char", "least(0, a[j])"), Whole(127));
        assert_eq!(value("float", "most(0, a[j])"), Real(f64::NEG_INFINITY));
        assert_eq!(value("int", "pick(j == 200, a[j])"), Whole(77));
    }

    #[test]
    fn rounding_and_bits_go_by_the_types() {
        let modes = ["rte(-2051)", "rtz(-2051)", "rtp(2049)", "rtn(-2049)"];
        assert_eq!(
            modes.map(|text| value("half", text).real()),
            [-2052.0, -2050.0, 2050.0, -2050.0]
        );
        assert_eq!(value("int", "rte(2.5)"), Whole(2));
        assert_eq!(value("char", "clz(a) * 10 + popcount(-1)"), Whole(58));
        assert_eq!(value("uchar", "saturate(300) + reverse(1) + 1 / 0"), Whole(255 + 128));
    }
}
