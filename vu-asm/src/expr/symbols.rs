//! The symbol table.

use std::collections::{BTreeMap, HashMap};

use super::{Dialect, Expr, Term, Value};
use crate::diagnostic::{Fault, Result};
use crate::limits;
use crate::source::Line;

#[derive(Clone, Debug)]
pub struct Label {
    pub value: Value,
    pub line: Line,
    /// It stands among VU instructions.
    pub is_code: bool,
    /// The MPG that it is in, if its value is an address in micro memory.
    pub overlay: Option<usize>,
}

#[derive(Default)]
pub struct Symbols {
    pub labels: BTreeMap<String, Label>,
    equates: BTreeMap<String, Expr>,
    /// How often each numbered label has been defined.
    numbered: HashMap<String, u32>,
}

fn numbered_name(number: &str, instance: u32) -> String {
    format!(".L{number}.{instance}")
}

fn too_long() -> Fault {
    Fault::new(format!("this expression refers to itself, or has more than {} terms", limits::TERMS))
}

impl Symbols {
    pub fn is_defined(&self, name: &str) -> bool {
        self.labels.contains_key(name) || self.equates.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.keys().chain(self.equates.keys()).map(String::as_str)
    }

    /// The name under which a label is kept: numbered labels may repeat, so each gets its own.
    pub fn label_name(&mut self, written: &str) -> Result<String> {
        if !written.bytes().all(|c| c.is_ascii_digit()) {
            return crate::text::symbol(written).map(String::from);
        }
        let count = self.numbered.entry(written.to_owned()).or_default();
        *count += 1;
        Ok(numbered_name(written, *count))
    }

    pub fn check_new(&self, name: &str) -> Result<()> {
        let fault = || Fault::new(format!("`{name}` is already defined")).at(name);
        match self.labels.get(name) {
            Some(Label { line, .. }) => {
                Err(fault().note(format!("it was defined at {}:{}", line.file.path.display(), line.number)))
            }
            None if self.equates.contains_key(name) => Err(fault()),
            None => Ok(()),
        }
    }

    pub fn define_label(&mut self, name: &str, label: Label) -> Result<()> {
        self.check_new(name)?;
        self.labels.insert(name.to_owned(), label);
        Ok(())
    }

    /// Gives `name` a value, or a new one. `expr` must be bound.
    pub fn equate(&mut self, name: &str, expr: Expr) -> Result<()> {
        if self.labels.contains_key(name) {
            self.check_new(name)?;
        }
        // Folding keeps a counter from growing. A lone number stays as written, which matters to `loi`.
        let folded = expr.integer().ok().filter(|_| expr.0.len() > 1 && expr.symbols().next().is_none());
        self.equates.insert(name.to_owned(), folded.map_or(expr, |value| Expr(vec![Term::Value(value)])));
        Ok(())
    }

    /// Fixes what may change later: equates, numbered labels and `.`, which stands for `here`.
    pub fn bind(&self, expr: Expr, here: Option<&Value>) -> Result<Expr> {
        let mut terms = Vec::with_capacity(expr.0.len());
        for term in expr.0 {
            match (&term, here) {
                (Term::Symbol(name), Some(here)) if &**name == "." => terms.push(Term::Value(here.clone())),
                (Term::Symbol(name), _) if name.starts_with(|c: char| c.is_ascii_digit()) => {
                    let (number, direction) = name.split_at(name.len() - 1);
                    let instance = self.numbered.get(number).unwrap_or(&0) + u32::from(direction == "f");
                    terms.push(Term::Symbol(numbered_name(number, instance).into()));
                }
                (Term::Symbol(name), _) if self.equates.contains_key(&**name) => {
                    terms.extend(self.equates[&**name].0.iter().cloned());
                }
                _ => terms.push(term),
            }
            if terms.len() > limits::TERMS {
                return Err(too_long());
            }
        }
        Ok(Expr(terms))
    }

    /// Parses and binds.
    pub fn expression(&self, text: &str, here: Option<&Value>) -> Result<Expr> {
        self.bind(Expr::parse(text, Dialect::Assembler)?, here)
    }

    /// Puts in every symbol that is defined by now.
    pub fn resolve(&self, expr: &Expr) -> Result<Expr> {
        let mut todo: Vec<_> = expr.0.iter().rev().collect();
        let mut terms = Vec::with_capacity(todo.len());
        for _ in 0..=limits::TERMS {
            let Some(term) = todo.pop() else { return Ok(Expr(terms)) };
            match term {
                Term::Symbol(name) if self.labels.contains_key(&**name) => {
                    terms.push(Term::Value(self.labels[&**name].value.clone()));
                }
                Term::Symbol(name) if self.equates.contains_key(&**name) => {
                    todo.extend(self.equates[&**name].0.iter().rev());
                }
                _ => terms.push(term.clone()),
            }
        }
        Err(too_long())
    }

    pub fn value(&self, expr: &Expr) -> Result<Value> {
        self.resolve(expr)?.integer()
    }

    /// A constant that is needed at once.
    pub fn constant(&self, text: &str, here: Option<&Value>) -> Result<i128> {
        let expr = self.resolve(&self.expression(text, here)?)?;
        if let Some(name) = expr.symbols().next() {
            return Err(self.undefined(name).note("the value is needed here, so it must be defined above"));
        }
        expr.integer()?.absolute()
    }

    pub fn float(&self, expr: &Expr) -> Result<f64> {
        self.resolve(expr)?.float()
    }

    /// The word for `loi`: a lone hexadecimal number is the bits, and anything else is converted.
    pub fn loi(&self, expr: &Expr) -> Result<u32> {
        match self.resolve(expr)?.0[..] {
            [Term::Hex(bits)] => {
                u32::try_from(bits).map_err(|_| Fault::new("this value has more than 32 bits"))
            }
            _ => Some(self.float(expr)? as f32)
                .filter(|number| number.is_finite())
                .map(f32::to_bits)
                .ok_or_else(|| {
                    Fault::new("this value is too large for a float").hint("give its bits in hex")
                }),
        }
    }

    pub fn undefined(&self, name: &str) -> Fault {
        match name.strip_prefix(".L").and_then(|rest| rest.split_once('.')) {
            Some(("", block)) => Fault::new(format!("there is no `.DmaData {block}` to count")).at(block),
            Some((number, _)) => Fault::new(format!("there is no label `{number}:` in that direction")),
            None => Fault::new(format!("`{name}` is not defined")).at(name).suggest(self.names()),
        }
    }

    /// The equates that have a value.
    pub fn equates(&self) -> impl Iterator<Item = (&str, Value)> {
        self.equates.iter().filter_map(|(name, expr)| Some((name.as_str(), self.value(expr).ok()?)))
    }
}

impl Expr {
    /// The value of a `#if`, once its macros are expanded: the names that remain count as 0.
    pub fn c_condition(text: &str) -> Result<bool> {
        let zero = |term| if let Term::Symbol(_) = term { Term::Hex(0) } else { term };
        Ok(Self(Self::parse(text, Dialect::C)?.0.into_iter().map(zero).collect()).integer()?.number != 0)
    }
}
