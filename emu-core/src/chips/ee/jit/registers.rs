//! The 128-bit registers as variables.
//!
//! Ordinary instructions use a register's lower half, and multimedia instructions use all of it. For a whole region,
//! each register is either one vector or two doublewords, whichever most of its uses want.

use ps2_hw::ee::{Gpr, Op, Register, Unit};

use super::translate::Translator;
use crate::base::jit::ir::{Base, Transfer, Type, Value, Variable, Width};
use crate::base::jit::{Builder, IntoValue, field};
use crate::chips::ee::{Block, Ee};

/// A general register, HI or LO.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Wide(usize);

impl Wide {
    pub const HI: Self = Self(32);
    pub const LO: Self = Self(33);
    const COUNT: usize = 34;
    const ZERO: Self = Self(0);

    fn offset(self) -> i32 {
        match self {
            Self::HI => field!(Ee, regs.hi),
            Self::LO => field!(Ee, regs.lo),
            Self(number) => field!(Ee, regs.gpr) + 16 * number as i32,
        }
    }

    fn whole(self) -> Variable {
        Variable::new(Base::State, self.offset(), Type::Vector)
    }

    fn half(self, half: u8) -> Variable {
        Variable::new(Base::State, self.offset() + 8 * i32::from(half), Type::U64)
    }
}

impl From<Gpr> for Wide {
    fn from(register: Gpr) -> Self {
        Self(register.index())
    }
}

/// The vector of two doublewords.
pub(super) fn join(b: &mut Builder, [lower, upper]: [Value; 2]) -> Value {
    let vector = b.transfer(Transfer::ToVector(Width::Double), lower);
    b.insert(1, vector, upper)
}

/// Which registers are vectors.
pub(super) struct Quadwords([bool; Wide::COUNT]);

impl Quadwords {
    pub fn choose(region: &[&Block]) -> Self {
        let mut whole_uses = [0; Wide::COUNT];
        let mut half_uses = [0; Wide::COUNT];
        for instruction in region.iter().flat_map(|block| block.instructions()) {
            let (row, word) = (instruction.op.row(), instruction.word);
            // Loads and stores suit both forms.
            if matches!(row.op, Op::Lq | Op::Sq) {
                half_uses[word.rs().index()] += 1;
                continue;
            }
            // PLZCW is encoded as a multimedia instruction, but uses only lower halves.
            let is_multimedia = matches!(row.unit, Unit::Mmi | Unit::MultiplyWide) && row.op != Op::Plzcw;
            let is_whole = is_multimedia || matches!(row.op, Op::Qmfc2 | Op::Qmtc2);
            let uses = if is_whole { &mut whole_uses } else { &mut half_uses };
            for register in row.reads(word).chain(row.writes(word)) {
                match register {
                    Register::Gpr(register) => uses[register.index()] += 1,
                    Register::HiLo0 | Register::HiLo1 => {
                        [Wide::HI, Wide::LO].iter().for_each(|it| uses[it.0] += 1)
                    }
                    _ => {}
                }
            }
        }
        Self(std::array::from_fn(|index| index != Wide::ZERO.0 && whole_uses[index] >= half_uses[index]))
    }

    pub fn has(&self, register: impl Into<Wide>) -> bool {
        self.0[register.into().0]
    }
}

impl Translator<'_> {
    pub fn half(&mut self, register: Wide, half: u8) -> Value {
        match register {
            Wide::ZERO => self.b.value(0),
            _ if self.quadwords.has(register) => {
                self.b.transfer(Transfer::Extract(Width::Double, half), register.whole())
            }
            _ => self.b.get(register.half(half)),
        }
    }

    pub fn set_half(&mut self, register: Wide, half: u8, value: impl IntoValue) {
        let value = self.b.value(value);
        if self.quadwords.has(register) {
            let old = self.b.get(register.whole());
            let new = self.b.insert(half, old, value);
            self.b.set(register.whole(), new);
        } else if register != Wide::ZERO {
            self.b.set(register.half(half), value);
        }
    }

    pub fn whole(&mut self, register: impl Into<Wide>) -> Value {
        let register = register.into();
        match register {
            Wide::ZERO => self.b.value([0; 4]),
            _ if self.quadwords.has(register) => self.b.get(register.whole()),
            _ => {
                let halves = [0, 1].map(|half| self.b.get(register.half(half)));
                join(&mut self.b, halves)
            }
        }
    }

    pub fn set_whole(&mut self, register: impl Into<Wide>, value: Value) {
        let register = register.into();
        if self.quadwords.has(register) {
            return self.b.set(register.whole(), value);
        }
        for half in 0..2 {
            let doubleword = self.b.transfer(Transfer::Extract(Width::Double, half), value);
            self.set_half(register, half, doubleword);
        }
    }

    pub fn gpr(&mut self, register: Gpr) -> Value {
        self.half(register.into(), 0)
    }

    pub fn set_gpr(&mut self, register: Gpr, value: impl IntoValue) {
        self.set_half(register.into(), 0, value);
    }

    /// Sets a word, sign-extended as every 32-bit result is.
    pub fn set_word(&mut self, register: Gpr, word: impl IntoValue) {
        let extended = self.b.extend(Type::I32, word);
        self.set_gpr(register, extended);
    }
}
