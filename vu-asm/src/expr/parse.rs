//! Text to [`Expr`].

use super::{Binary, Expr, Term, Unary, Value};
use crate::diagnostic::{Fault, Result};
use crate::{limits, text};

/// Whose precedence applies. The GNU assembler binds shifts as tightly as `*`, and `& | ^` tighter than `+`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Assembler,
    C,
}

const fn compare(less: bool, equal: bool, greater: bool) -> Binary {
    Binary::Compare([less, equal, greater], 1)
}

/// Spelling, operator, and binding power in the assembler and in C. Longer spellings come first.
const OPERATORS: &[(&str, Binary, u8, u8)] = &[
    ("<<", Binary::ShiftLeft, 6, 8),
    (">>", Binary::ShiftRight, 6, 8),
    ("&&", Binary::Both, 2, 2),
    ("||", Binary::Either, 1, 1),
    ("==", compare(false, true, false), 3, 6),
    ("!=", compare(true, false, true), 3, 6),
    ("<>", compare(true, false, true), 3, 6),
    ("<=", compare(true, true, false), 3, 7),
    (">=", compare(false, true, true), 3, 7),
    ("<", compare(true, false, false), 3, 7),
    (">", compare(false, false, true), 3, 7),
    ("*", Binary::Multiply, 6, 10),
    ("/", Binary::Divide, 6, 10),
    ("%", Binary::Remainder, 6, 10),
    ("&", Binary::And, 5, 5),
    ("^", Binary::Xor, 5, 4),
    ("|", Binary::Or, 5, 3),
    ("+", Binary::Add, 4, 9),
    ("-", Binary::Subtract, 4, 9),
];

struct Parser<'a> {
    rest: &'a str,
    dialect: Dialect,
    terms: Vec<Term>,
}

impl Expr {
    /// Parses all of `text`.
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self> {
        let mut parser = Parser { rest: text, dialect, terms: Vec::new() };
        parser.expression(0, 0)?;
        match parser.rest.trim() {
            "" => Ok(Self(parser.terms)),
            rest => Err(Fault::expected("an operator or the end of the operand", rest)),
        }
    }

    /// As [`Self::parse`], but a plain number is decimal even with a leading zero.
    pub fn parse_float(text: &str) -> Result<Self> {
        let is_number = text.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
        match text.parse() {
            Ok(number) if is_number => Ok(Self(vec![Term::Float(number)])),
            _ => Self::parse(text, Dialect::Assembler),
        }
    }
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expression(&mut self, above: u8, depth: usize) -> Result<()> {
        self.operand(depth)?;
        while let Some(&(token, mut operator, assembler, c)) =
            OPERATORS.iter().find(|(token, ..)| self.rest.trim_start().starts_with(token))
        {
            let power = if self.dialect == Dialect::C { c } else { assembler };
            if power <= above {
                break;
            }
            if let (Binary::Compare(_, truth), Dialect::Assembler) = (&mut operator, self.dialect) {
                *truth = -1;
            }
            self.eat(token);
            self.expression(power, depth + 1)?;
            self.terms.push(Term::Binary(operator));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<()> {
        /// Headers that define each offset from the one before nest deeply.
        const DEPTH: usize = 5 * limits::NESTING;
        if depth > DEPTH {
            return Err(Fault::new(format!("this expression nests deeper than the limit of {DEPTH}")));
        }
        for (token, operator) in [("-", Unary::Negate), ("~", Unary::Complement), ("!", Unary::Not)] {
            if self.eat(token) {
                self.operand(depth + 1)?;
                self.terms.push(Term::Unary(operator));
                return Ok(());
            }
        }
        if self.eat("+") {
            return self.operand(depth + 1);
        }
        if self.eat("(") {
            self.expression(0, depth + 1)?;
            return if self.eat(")") { Ok(()) } else { Err(Fault::expected("`)`", self.rest)) };
        }
        let (token, rest) = self.rest.split_at(token_length(self.rest));
        self.terms.push(leaf(token).ok_or_else(|| {
            Fault::expected("a number or a symbol", if token.is_empty() { rest } else { token })
        })?);
        self.rest = rest;
        Ok(())
    }
}

fn starts_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

fn token_length(text: &str) -> usize {
    if text.starts_with('\'') {
        // GNU as needs no closing quote.
        return text::quoted_length(text).or(text.get(..2).map(str::len)).unwrap_or(0);
    }
    let (token, rest) = text::split_while(text, text::is_symbol);
    let lower = token.to_ascii_lowercase();
    // The sign of an exponent, or the one after the assembler's float prefix.
    let takes_sign =
        starts_number(token) && lower.ends_with('e') && !lower.starts_with("0x") || lower == "0d";
    match rest.strip_prefix(['+', '-']) {
        Some(more) if takes_sign => token.len() + 1 + text::split_while(more, text::is_symbol).0.len(),
        _ => token.len(),
    }
}

fn leaf(token: &str) -> Option<Term> {
    let integer = |digits: &str, radix| {
        u128::from_str_radix(digits.trim_end_matches(['u', 'l']), radix).ok().map(|number| number as i128)
    };
    let constant = |number| Term::Value(Value::constant(number));
    if let [b'\'', byte] = *token.as_bytes() {
        return Some(constant(byte.into()));
    } else if token.starts_with('\'') {
        return text::string_bytes(token).ok()?.first().map(|&byte| constant(byte.into()));
    }
    let is_local_label =
        token.strip_suffix(['b', 'f']).is_some_and(|number| number.bytes().all(|c| c.is_ascii_digit()));
    if !starts_number(token) || is_local_label {
        return (!token.is_empty()).then(|| Term::Symbol(token.into()));
    }
    let token = token.to_ascii_lowercase();
    match token.split_at_checked(2).unwrap_or_default() {
        // A quadword may be written as four words, the most significant first: 0x1_2_3_4.
        ("0x", words) if words.contains('_') => {
            let words: Vec<_> = words.split('_').map(|word| u32::from_str_radix(word, 16).ok()).collect();
            let words = <[_; 4]>::try_from(words).ok()?;
            words.into_iter().try_fold(0, |high, word| Some(high << 32 | i128::from(word?))).map(Term::Hex)
        }
        ("0x", digits) => integer(digits, 16).map(Term::Hex),
        ("0b", digits) => integer(digits, 2).map(constant),
        ("0f" | "0d", number) => number.parse().ok().map(Term::Float),
        _ if token.contains(['.', 'e']) => token.trim_end_matches('f').parse().ok().map(Term::Float),
        _ => integer(&token, if token.starts_with('0') { 8 } else { 10 }).map(constant),
    }
}
