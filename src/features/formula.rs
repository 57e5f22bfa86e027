//! The formula for a case's right result: an expression with C's operators.
//!
//! `name[index]` is an element of an array, and `name` alone is `name[i]`. `evaluate.rs` has the
//! functions.

use super::number::Number;

#[derive(Debug, PartialEq)]
pub enum Formula<'a> {
    Constant(Number),
    /// The number of the result that is being worked out.
    I,
    /// The work item that a function over all of them has come to.
    J,
    /// An array by its place among the names, and an index.
    Element(usize, Box<Formula<'a>>),
    Unary(&'a str, Box<Formula<'a>>),
    Binary(Operator, Box<[Formula<'a>; 2]>),
    /// `a ? b : c`.
    Choice(Box<[Formula<'a>; 3]>),
    Call(&'a str, Vec<Formula<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// With how tightly it binds.
fn operator(symbol: &str) -> Option<(Operator, u32)> {
    Some(match symbol {
        "||" => (Operator::Or, 1),
        "&&" => (Operator::And, 2),
        "|" => (Operator::BitOr, 3),
        "^" => (Operator::BitXor, 4),
        "&" => (Operator::BitAnd, 5),
        "==" => (Operator::Equal, 6),
        "!=" => (Operator::NotEqual, 6),
        "<" => (Operator::Less, 7),
        "<=" => (Operator::AtMost, 7),
        ">" => (Operator::Greater, 7),
        ">=" => (Operator::AtLeast, 7),
        "<<" => (Operator::ShiftLeft, 8),
        ">>" => (Operator::ShiftRight, 8),
        "+" => (Operator::Add, 9),
        "-" => (Operator::Subtract, 9),
        "*" => (Operator::Multiply, 10),
        "/" => (Operator::Divide, 10),
        "%" => (Operator::Remainder, 10),
        _ => return None,
    })
}

impl<'a> Formula<'a> {
    /// `arrays` are the names that it may use.
    pub fn parse(text: &'a str, arrays: &[&str]) -> Result<Formula<'a>, String> {
        let mut parser = Parser { rest: text.trim_start(), arrays };
        let formula = parser.choice()?;
        parser.expect("")?;
        Ok(formula)
    }
}

struct Parser<'a, 'n> {
    rest: &'a str,
    arrays: &'n [&'n str],
}

impl<'a> Parser<'a, '_> {
    /// The next word, number or symbol. It is empty at the end.
    fn peek(&self) -> &'a str {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let word = self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len());
        if word > 0 {
            return &self.rest[..word];
        }
        match self.rest.get(..2) {
            Some(pair) if operator(pair).is_some() => pair,
            _ => self.rest.get(..1).unwrap_or(self.rest),
        }
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.next();
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.accept(token) { Ok(()) } else { Err(format!("unexpected '{}'", self.rest)) }
    }

    fn choice(&mut self) -> Result<Formula<'a>, String> {
        let condition = self.binary(0)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let if_true = self.choice()?;
        self.expect(":")?;
        Ok(Formula::Choice(Box::new([condition, if_true, self.choice()?])))
    }

    /// Takes the operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u32) -> Result<Formula<'a>, String> {
        let mut left = self.operand()?;
        while let Some((operator, strength)) = operator(self.peek())
            && strength > floor
        {
            self.next();
            left = Formula::Binary(operator, Box::new([left, self.binary(strength)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula<'a>, String> {
        match self.next() {
            "(" => {
                let inside = self.choice()?;
                self.expect(")")?;
                Ok(inside)
            }
            sign @ ("-" | "!" | "~") => Ok(Formula::Unary(sign, Box::new(self.operand()?))),
            "i" => Ok(Formula::I),
            "j" => Ok(Formula::J),
            name if self.accept("(") => self.call(name),
            word => match Number::parse(word) {
                Some(number) => Ok(Formula::Constant(number)),
                None => self.element(word),
            },
        }
    }

    fn call(&mut self, name: &'a str) -> Result<Formula<'a>, String> {
        let mut arguments = vec![self.choice()?];
        while self.accept(",") {
            arguments.push(self.choice()?);
        }
        self.expect(")")?;
        Ok(Formula::Call(name, arguments))
    }

    fn element(&mut self, name: &str) -> Result<Formula<'a>, String> {
        let array = self.arrays.iter().position(|known| *known == name);
        let array = array.ok_or_else(|| format!("unknown name '{name}'"))?;
        let mut index = Formula::I;
        if self.accept("[") {
            index = self.choice()?;
            self.expect("]")?;
        }
        Ok(Formula::Element(array, Box::new(index)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn operators_bind_as_in_c() {
        let parsed = |text| Formula::parse(text, &["a", "b"]).unwrap();
        assert_eq!(parsed("a - b - 1 << 2 * i"), parsed("((a[i] - b[i]) - 1) << (2 * i)"));
        assert_eq!(parsed("a & 1 == b || !a && -b"), parsed("(a & (1 == b)) || ((!a) && (-b))"));
        assert_eq!(parsed("a ? 1 : b ? 2 : 3"), parsed("a ? 1 : (b ? 2 : 3)"));
    }

    #[test]
    fn a_slip_is_refused() {
        for text in ["", "a +", "(a", "a b", "c", "a[1", "f(a,)", "a ? 1"] {
            assert!(Formula::parse(text, &["a", "b"]).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn brackets_around_a_formula_change_nothing(text in r"[-ai1+*<?:!(), ]{0,12}") {
            if let Ok(formula) = Formula::parse(&text, &["a"]) {
                let bracketed = format!("({text})");
                prop_assert_eq!(Formula::parse(&bracketed, &["a"]), Ok(formula));
            }
        }
    }
}
