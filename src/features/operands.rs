//! Fresh operands for a kernel of cases, and the verdict on its results.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use itertools::Itertools;

use super::case::{Accuracy, Case, LENGTH, RESULT, VARIABLES, Variable};
use super::evaluate::Scope;
use super::formula::Formula;
use super::layout::{Layout, Place};
use super::number::{Number, Type, UINT};
use crate::protocol::feature::{ITEMS, Ran};

/// A real operand is no nearer to zero, because a device may take tiny values for zero.
const SMALLEST: f64 = 1.0 / 64.0;

pub struct Operands<'a> {
    cases: Vec<Drawn<'a>>,
    words: usize,
}

/// One case, with the values of each of its variables. One that it does not use has none.
struct Drawn<'a> {
    case: &'a Case,
    place: Place,
    values: [Vec<Number>; 4],
}

impl<'a> Operands<'a> {
    /// With one seed, a case gets the same operands whichever cases are beside it.
    pub fn draw(cases: &[&'a Case], seed: u64) -> Operands<'a> {
        let Layout { places, words } = Layout::of(cases);
        let mut drawn = Vec::new();
        for (&case, place) in cases.iter().zip(places) {
            let mut hasher = DefaultHasher::new();
            (seed, &case.name, &case.code).hash(&mut hasher);
            let mut random = Rng::with_seed(hasher.finish());
            let values = case.variables.map(|variable| match variable {
                Some(variable) => (0..LENGTH).map(|_| draw(variable, &mut random)).collect(),
                None => Vec::new(),
            });
            drawn.push(Drawn { case, place, values });
        }
        Operands { cases: drawn, words }
    }

    /// What the buffer starts with.
    pub fn memory(&self) -> Vec<u32> {
        let mut memory = vec![u32::MAX; self.words];
        for Drawn { case, place, values } in &self.cases {
            for (index, variable) in case.variables.iter().enumerate() {
                let Some(variable) = variable else { continue };
                let words = &mut memory[place.variables[index]..];
                variable.of.write(&values[index], bytemuck::cast_slice_mut(words));
            }
        }
        memory
    }

    /// For each case, what is wrong with its results, if anything is.
    pub fn complaints(&self, ran: &Ran) -> Vec<Option<String>> {
        let idle = (0..ITEMS).filter(|&i| ran.memory[i] != i as u32).count();
        if idle > 0 {
            return vec![
                Some(format!("{idle} of {ITEMS} work items wrote nothing"));
                self.cases.len()
            ];
        }
        self.cases.iter().map(|case| case.complaint(ran)).collect()
    }
}

impl Drawn<'_> {
    fn complaint(&self, Ran { memory, group_size }: &Ran) -> Option<String> {
        let read = |of: Type, start: usize, count: usize| {
            of.read(bytemuck::cast_slice(&memory[start..][..count * of.bytes() / 4]))
        };
        let result = self.case.result().of;
        let operand = self.case.variables[0].map_or(result, |a| a.of);
        let results = read(result, self.place.variables[RESULT], LENGTH);

        let each = |value: &dyn Fn(usize) -> usize| -> Vec<Number> {
            (0..ITEMS).map(|i| Number::Whole(value(i) as i128)).collect()
        };
        let mut arrays = vec![
            ("found", results.clone()),
            ("lid", each(&|i| i % group_size)),
            ("group", each(&|i| i / group_size)),
            ("size", each(&|_| *group_size)),
            ("bits", each(&|_| operand.bits as usize)),
        ];
        arrays.extend(VARIABLES.into_iter().zip(self.values.clone()));
        for (row, (name, _)) in self.case.observed.iter().enumerate() {
            arrays.push((name, read(UINT, self.place.observed + row * ITEMS, ITEMS)));
        }
        let (names, arrays): (Vec<_>, Vec<_>) = arrays.into_iter().unzip();
        let formula =
            Formula::parse(&self.case.formula, &names).expect("a test reads each formula");

        for (i, &found) in results.iter().enumerate().take(self.case.result_count()) {
            let scope = Scope { arrays: &arrays, operand, result, found, i, j: 0 };
            let expected = result.hold(scope.value(&formula));
            if !agree(result, self.case.accuracy, expected, found) {
                let (expected, found) = (result.show(expected), result.show(found));
                return Some(format!("expected {expected}, found {found}, for {}", self.inputs(i)));
            }
        }
        None
    }

    /// Such as `i = 3, a = 0.5`.
    fn inputs(&self, i: usize) -> String {
        let mut inputs = vec![format!("i = {i}")];
        for (index, name) in VARIABLES.iter().enumerate().take(RESULT) {
            let Some(Variable { of, .. }) = self.case.variables[index] else { continue };
            let values = &self.values[index];
            if self.case.uses(name) {
                inputs.push(format!("{name} = {}", of.show(values[i])));
            } else if self.case.uses(&format!("{name}4")) {
                // Where the results are vectors too, `i` counts their elements.
                let first = if self.case.result_count() == ITEMS { 4 * i } else { i / 4 * 4 };
                let vector = values[first..][..4].iter().map(|&value| of.show(value)).join(", ");
                inputs.push(format!("{name}4 = ({vector})"));
            }
        }
        inputs.iter().join(", ")
    }
}

fn draw(Variable { of, range }: Variable, random: &mut Rng) -> Number {
    if let (Number::Whole(low), Number::Whole(high)) = range {
        return of.hold(Number::Whole(random.i128(low..=high)));
    }
    let (low, high) = (range.0.real(), range.1.real());
    loop {
        let value = low + (high - low) * random.f64();
        if value.abs() >= SMALLEST {
            return of.hold(Number::Real(value));
        }
    }
}

fn agree(of: Type, accuracy: Accuracy, expected: Number, found: Number) -> bool {
    let (Number::Real(expected), Number::Real(found)) = (expected, found) else {
        return expected == found;
    };
    if !expected.is_finite() {
        return expected == found || (expected.is_nan() && found.is_nan());
    }
    let tolerance = match (accuracy, of.bits) {
        (Accuracy::Exact, _) => 0.0,
        (Accuracy::Near, 64) => 1e-11,
        (Accuracy::Near, 32) => 1e-4,
        (Accuracy::Near, _) | (Accuracy::Rough, 32 | 64) => 2e-2,
        (Accuracy::Rough, _) => 1e-1,
    };
    // Near zero the error is absolute, since a difference of ordinary numbers can be tiny.
    (found - expected).abs() <= tolerance * expected.abs().max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plainly_wrong_result_is_refused() {
        let near = |name, expected, found| {
            let of = Type::named(name).unwrap();
            agree(of, Accuracy::Near, Number::Real(expected), Number::Real(found))
        };
        assert!(near("float", 3.0, 3.0 + 500.0 * f64::from(f32::EPSILON)));
        assert!(!near("float", 3.0, 3.003));
        assert!(!near("float", 3.0, f64::NAN) && !near("half", f64::INFINITY, 3.0));
        assert!(near("double", 3.0, 3.0 + 5000.0 * f64::EPSILON));
        assert!(!near("double", 0.1, 0.1f32.into()), "a double that is computed as a float");
    }
}
