//! Instructions as text, in the syntax that the assembler reads.

use core::fmt::{self, Display, Formatter, Write};

use super::{
    Dest, Immediate, Lower, LowerInstruction, MacroInstruction, Op, Operand, Pair, Row, Upper,
    UpperInstruction, VfReg, ViReg,
};

/// One instruction's text. It honours a format's width, padding on the right.
#[derive(Clone, Copy)]
pub struct Disassembly<'a> {
    row: &'a Row,
    word: u32,
    target: Option<&'a dyn Display>,
}

impl Row {
    /// The text of `word`, an instance of this row. A branch's target shows as bytes from the branch: `.+16`.
    pub fn display(&self, word: u32) -> Disassembly<'_> {
        Disassembly { row: self, word, target: None }
    }
}

impl<'a> Disassembly<'a> {
    /// Shows a branch's target as `name`.
    pub fn with_target(self, name: &'a dyn Display) -> Self {
        Self { target: Some(name), ..self }
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        out.write_str(self.row.mnemonic)?;
        let is_upper = matches!(self.row.op, Op::Upper(_));
        if is_upper {
            write_bits(Upper::from_bits(self.word), out)?;
        }
        if self.row.dest == Dest::Any || is_upper && self.row.dest != Dest::None {
            write!(out, ".{}", self.row.fields(self.word))?;
        }
        for (position, &operand) in self.row.operands.iter().enumerate() {
            out.write_str(if position == 0 { " " } else { ", " })?;
            self.write_operand(operand, out)?;
        }
        Ok(())
    }

    fn write_operand(&self, operand: Operand, out: &mut dyn Write) -> fmt::Result {
        let number = operand.slot().map_or(0, |slot| slot.extract(self.word));
        let (vf, vi) = (VfReg::from_bits(number), ViReg::from_bits(number));
        let offset = i32::from(Lower::from_bits(self.word).imm11());
        match operand {
            Operand::VfOut(_) | Operand::VfIn(_) | Operand::VfRotated => write!(out, "{vf}"),
            Operand::VfBroadcast | Operand::VfScalar(_) => {
                write!(out, "{vf}{}", self.row.operand_fields(operand, self.word).unwrap_or_default())
            }
            Operand::ViOut(_) | Operand::ViIn(_) => write!(out, "{vi}"),
            Operand::ViOne => write!(out, "{}", ViReg::ONE),
            Operand::Acc => out.write_str("ACC"),
            Operand::I => out.write_str("I"),
            Operand::Q => out.write_str("Q"),
            Operand::P => out.write_str("P"),
            Operand::R => out.write_str("R"),
            Operand::Constant(kind) => match (kind, kind.extract(self.word)) {
                (Immediate::Imm12 | Immediate::Imm24, value) | (_, value @ 1024..) => {
                    write!(out, "{value:#x}")
                }
                (_, value) => write!(out, "{value}"),
            },
            Operand::BranchTarget => match self.target {
                Some(name) => write!(out, "{name}"),
                None => write!(out, ".{:+}", (offset + 1) * Pair::BYTES as i32),
            },
            Operand::Offset(_) => write!(out, "{offset}({vi})"),
            Operand::Indirect(_) => write!(out, "({vi})"),
            Operand::PostIncrement(_) => write!(out, "({vi}++)"),
            Operand::PreDecrement(_) => write!(out, "(--{vi})"),
        }
    }
}

/// `[E]` and its kin. The I bit shows as a `loi` in the lower half.
fn write_bits(word: Upper, out: &mut dyn Write) -> fmt::Result {
    let bits = [(word.e(), 'E'), (word.m(), 'M'), (word.d(), 'D'), (word.t(), 'T')];
    if bits.iter().any(|&(set, _)| set) {
        out.write_char('[')?;
        bits.iter().filter(|(set, _)| *set).try_for_each(|&(_, letter)| out.write_char(letter))?;
        out.write_char(']')?;
    }
    Ok(())
}

/// Counts what passes through, so that text can be padded without a buffer.
struct Counted<'a, 'f>(&'a mut Formatter<'f>, usize);

impl Write for Counted<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.1 += text.len();
        self.0.write_str(text)
    }
}

impl Display for Disassembly<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let width = f.width().unwrap_or(0);
        let mut counted = Counted(f, 0);
        self.write(&mut counted)?;
        (counted.1..width).try_for_each(|_| counted.write_char(' '))
    }
}

impl Display for UpperInstruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.row.display(self.word.into_bits()).fmt(f)
    }
}

impl Display for LowerInstruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.row.display(self.word.into_bits()).fmt(f)
    }
}

impl Display for MacroInstruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Upper(instruction) => write!(f, "v{instruction}"),
            Self::Lower(instruction) => write!(f, "v{instruction}"),
            Self::CallMs(pair) => write!(f, "vcallms {:#x}", usize::from(*pair) * Pair::BYTES),
            Self::CallMsr => f.write_str("vcallmsr vi27"),
        }
    }
}

/// Both halves in two columns. An undefined half shows as its bits.
impl Display for Pair {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.upper.decode() {
            Some(upper) => write!(f, "{upper:35} ")?,
            None => write!(f, "{:<#35x} ", self.upper.into_bits())?,
        }
        match self.lower.decode() {
            _ if self.upper.i() => write!(f, "loi {:#010x}", self.lower.into_bits()),
            Some(lower) => write!(f, "{lower}"),
            None => write!(f, "{:#010x}", self.lower.into_bits()),
        }
    }
}
