//! Expressions, kept in postfix order so that one with a forward reference can wait for the end of the
//! source.

mod parse;
mod symbols;

use std::rc::Rc;

pub use parse::Dialect;
pub use symbols::{Label, Symbols};

use crate::diagnostic::{Fault, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr(Vec<Term>);

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Value(Value),
    /// Alone, it gives `loi` bits rather than a number.
    Hex(i128),
    Float(f64),
    Symbol(Rc<str>),
    Unary(Unary),
    Binary(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    /// Whether less, equal and greater are true, and the value of truth: 1 in C, -1 in the assembler.
    Compare([bool; 3], i8),
    Both,
    Either,
}

/// What a number is counted from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    Absolute,
    /// The start of a section. Addresses with equal `run` have no instruction or alignment between them.
    Section {
        index: usize,
        run: u32,
    },
    /// A symbol that the source does not define.
    External(Rc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub number: i128,
    pub base: Base,
    /// It came from labels in code, so it counts bytes, and an operand that counts pairs divides it by 8.
    pub from_labels: bool,
}

impl Value {
    pub fn constant(number: i128) -> Self {
        Self { number, base: Base::Absolute, from_labels: false }
    }

    pub fn address(offset: usize, base: Base) -> Self {
        Self { number: offset as i128, base, from_labels: true }
    }

    /// The number, if no linker has a say in it.
    pub fn absolute(&self) -> Result<i128> {
        match &self.base {
            Base::Absolute => Ok(self.number),
            Base::Section { .. } => Err(Fault::new("expected a constant, found an address")
                .hint("the difference of two labels in one section is a constant")),
            Base::External(name) => Err(Fault::new(format!("`{name}` is not defined")).at(name)),
        }
    }

    fn unary(self, operator: Unary) -> Result<Self> {
        let number = match (operator, self.absolute()?) {
            (Unary::Negate, number) => number.wrapping_neg(),
            (Unary::Complement, number) => !number,
            (Unary::Not, number) => i128::from(number == 0),
        };
        Ok(Self { number, ..self })
    }

    fn binary(self, operator: Binary, right: Self) -> Result<Self> {
        let mut from_labels = self.from_labels || right.from_labels;
        let base = match (operator, &self.base, &right.base) {
            (Binary::Add | Binary::Subtract, base, Base::Absolute) | (Binary::Add, Base::Absolute, base) => {
                base.clone()
            }
            (
                Binary::Subtract | Binary::Compare(..),
                Base::Section { index: a, .. },
                Base::Section { index: b, .. },
            ) if a == b => {
                from_labels = self.base != right.base;
                Base::Absolute
            }
            (_, Base::Section { .. }, Base::External(_)) => right.absolute().map(|_| Base::Absolute)?,
            _ => self.absolute().and(right.absolute()).map(|_| Base::Absolute)?,
        };
        let (a, b) = (self.number, right.number);
        let shift = u32::try_from(b).unwrap_or(u32::MAX);
        let number = match operator {
            Binary::Divide | Binary::Remainder if b == 0 => return Err(Fault::new("division by zero")),
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide => a.wrapping_div(b),
            Binary::Remainder => a.wrapping_rem(b),
            Binary::ShiftLeft => a.unbounded_shl(shift),
            Binary::ShiftRight => a.unbounded_shr(shift),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Compare(when, truth) => {
                i128::from(when[(a.cmp(&b) as i8 + 1) as usize]) * i128::from(truth)
            }
            Binary::Both => i128::from(a != 0 && b != 0),
            Binary::Either => i128::from(a != 0 || b != 0),
        };
        Ok(Self { number, base, from_labels })
    }
}

impl Expr {
    pub fn symbol(name: &str) -> Self {
        Self(vec![Term::Symbol(name.into())])
    }

    pub fn value(value: Value) -> Self {
        Self(vec![Term::Value(value)])
    }

    pub fn minus(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self.0.push(Term::Binary(Binary::Subtract));
        self
    }

    /// The symbols that it still waits for.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|term| if let Term::Symbol(name) = term { Some(&**name) } else { None })
    }

    fn fold<T>(
        &self,
        leaf: impl Fn(&Term) -> Result<T>,
        unary: impl Fn(T, Unary) -> Result<T>,
        binary: impl Fn(T, Binary, T) -> Result<T>,
    ) -> Result<T> {
        let pop = |stack: &mut Vec<T>| stack.pop().expect("the parser gives every operator its operands");
        let mut stack = Vec::new();
        for term in &self.0 {
            let result = match *term {
                Term::Unary(operator) => unary(pop(&mut stack), operator),
                Term::Binary(operator) => {
                    let right = pop(&mut stack);
                    binary(pop(&mut stack), operator, right)
                }
                _ => leaf(term),
            };
            stack.push(result?);
        }
        Ok(pop(&mut stack))
    }

    /// The value, with every symbol left in it taken as external.
    fn integer(&self) -> Result<Value> {
        self.fold(Term::integer, Value::unary, Value::binary)
    }

    /// The value in floating point throughout, so that `1/255` is not 0.
    fn float(&self) -> Result<f64> {
        let unsupported = || Err(Fault::new("only + - * / apply to floating-point numbers"));
        self.fold(
            |term| match term {
                Term::Float(number) => Ok(*number),
                term => Ok(term.integer()?.absolute()? as f64),
            },
            |a, operator| if operator == Unary::Negate { Ok(-a) } else { unsupported() },
            |a, operator, b| match operator {
                Binary::Add => Ok(a + b),
                Binary::Subtract => Ok(a - b),
                Binary::Multiply => Ok(a * b),
                Binary::Divide => Ok(a / b),
                _ if a.fract() != 0.0 || b.fract() != 0.0 => unsupported(),
                _ => {
                    Ok(Value::constant(a as i128).binary(operator, Value::constant(b as i128))?.number as f64)
                }
            },
        )
    }
}

impl Term {
    fn integer(&self) -> Result<Value> {
        match self {
            Self::Value(value) => Ok(value.clone()),
            Self::Hex(number) => Ok(Value::constant(*number)),
            Self::Symbol(name) => Ok(Value::address(0, Base::External(name.clone()))),
            _ => Err(Fault::new("expected an integer, found a floating-point number")),
        }
    }
}
