//! One small test: a few lines of OpenCL C, and the formula for their result.

use super::number::{Number, Type};
use crate::catalog::images::ImageFormat;
use crate::catalog::{Param, by_id};
use crate::protocol::feature::{ITEMS, Launch, Object};

/// The arrays of a case: its operands, and then its results.
pub const VARIABLES: [&str; 4] = ["a", "b", "c", "r"];
pub const RESULT: usize = 3;
/// The values in each of them, which are enough for vectors of four.
pub const LENGTH: usize = 4 * ITEMS;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    /// The function and its type, such as `exp(half)`.
    pub name: String,
    pub code: Vec<String>,
    pub formula: String,
    pub accuracy: Accuracy,
    /// For each of the [`VARIABLES`], what it holds if the case uses it.
    pub variables: [Option<Variable>; 4],
    /// The values that each work item reports for the formula: a name, and its OpenCL C.
    pub observed: Vec<(String, String)>,
    /// The pieces of code that stand before the kernel.
    pub preamble: Vec<String>,
    /// The features that the device must have.
    pub needs: Vec<String>,
    pub dialect: Dialect,
    pub launch: Launch,
    pub object: Option<Object>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Accuracy {
    #[default]
    Exact,
    /// Well outside the specification's bounds, which only the conformance suite is there to check.
    Near,
    /// For what the specification gives wide bounds, or none.
    Rough,
}

/// The version of OpenCL C that a case is built as.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Dialect {
    /// Without an option, which is the highest below 2.0.
    #[default]
    Default,
    /// 3.0 or 2.0 if the device has one.
    Newest,
    /// Such as `1.2`.
    Version(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable {
    pub of: Type,
    /// The lowest and highest value. They are whole numbers, unless these are real.
    pub range: (Number, Number),
}

impl Case {
    /// Its name without the type.
    pub fn function(&self) -> &str {
        self.name.split('(').next().unwrap_or_default()
    }

    pub fn result(&self) -> Variable {
        self.variables[RESULT].expect("every case has results")
    }

    /// The list that must have its image's format, and that format.
    pub fn image(&self) -> Option<(&'static Param, String)> {
        let Some(Object::Image(image)) = self.object else { return None };
        let format = ImageFormat { order: image.order, data_type: image.data_type };
        Some((by_id(image.list)?, format.to_string()))
    }

    /// Whether its code has this word.
    pub fn uses(&self, word: &str) -> bool {
        self.code.iter().any(|line| has_word(line, word))
    }

    /// Lines that tell the reader of its kernel what goes in, and what should come out.
    pub fn description(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, variable) in VARIABLES.iter().zip(self.variables).take(RESULT) {
            if let Some(Variable { of, range: (low, high) }) = variable {
                let (low, high) = (of.show(low), of.show(high));
                lines.push(format!(
                    "The operands {name} are of type {}, from {low} to {high}.",
                    of.name
                ));
            }
        }
        if let Some((_, format)) = self.image() {
            lines.push(format!(
                "The image is {format}. If it is only read, its pixels are the operands a."
            ));
        }
        for (name, code) in &self.observed {
            lines.push(format!("{name} stands for {code}."));
        }
        lines.push(format!("Result i should be: {}", self.formula));
        lines
    }

    /// How many elements of `r` are judged.
    pub fn result_count(&self) -> usize {
        match self.object {
            _ if self.uses("r4") => LENGTH,
            Some(Object::Image(image)) if !self.uses("r") => {
                ITEMS * image.pixel_bytes / self.result().of.bytes()
            }
            _ => ITEMS,
        }
    }
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|own| own == word)
}
