//! What a host's back end does for the allocator.
//!
//! A back end has no state, and only writes bytes, so both are built on every host.

mod aarch64;
mod x64;

use super::code::{Code, Mark, Target};
use super::ir::{Address, Base, Class, Condition, Expression, Lanes, Native, Span, Type};

/// The key of the call that a run starts with. No guest's call has it, since it is odd.
pub(super) const NO_CALLER: u32 = 1;
/// The most of the host's stack that calls between functions may take.
const CALL_STACK_BYTES: u32 = 0xFF0;

/// The back end for this host, if it has one and its processor has all that that needs.
pub(super) fn for_this_host() -> Option<&'static dyn Backend> {
    #[cfg(target_arch = "x86_64")]
    let has_avx2 = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx2 = false;
    if has_avx2 { Some(&x64::X64) } else { cfg!(target_arch = "aarch64").then_some(&aarch64::Aarch64) }
}

/// Whether the host has short ways to the PS2's sums, and to the products that may lose a carry. That takes AVX-512.
pub(super) fn has_float_shortcuts() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// What a host is good at, where that decides between two sequences of code with the same result.
pub(super) struct Tuning {
    /// An operation can take a vector from memory, for no more than from a register.
    pub has_memory_operands: bool,
    /// Many of its operations overwrite one of their operands, and a fused one can overwrite any.
    pub overwrites_operands: bool,
    /// Its conversions between floats and integers can scale by a power of two.
    pub has_fixed_point: bool,
    /// A [shift](super::ir::VectorOp::ShiftLeft) by a vector reads only the lowest byte of each count.
    pub shifts_by_bytes: bool,
    /// The test for a lost carry costs less with a product of integers than with a fused one of floats.
    pub prefers_integer_products: bool,
}

pub(super) const TUNING: Tuning = if cfg!(target_arch = "aarch64") { aarch64::TUNING } else { x64::TUNING };

/// A host register: one for integers, by its number, or one for vectors, by 32 more than its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register(u8);

impl Register {
    const fn vector(number: u8) -> Self {
        Self(32 + number)
    }

    fn number(self) -> u8 {
        self.0 % 32
    }

    pub fn class(self) -> Class {
        if self.0 < 32 { Class::Integer } else { Class::Vector }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct RegisterSet(u64);

impl RegisterSet {
    const fn integers(mask: u32) -> Self {
        Self(mask as u64)
    }

    const fn vectors(mask: u32) -> Self {
        Self((mask as u64) << 32)
    }

    const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| Register(self.0.trailing_zeros() as u8))?;
            self.remove(lowest);
            Some(lowest)
        })
    }

    /// The numbers of those of one class.
    fn numbers(self, class: Class) -> Vec<u8> {
        self.iter().filter(|register| register.class() == class).map(Register::number).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    /// An integer, or a back end's own [code](Backend::immediate) for a vector.
    Immediate(u64),
    /// A vector.
    Memory(Base, i32),
}

impl Operand {
    /// For an operand whose [form](super::ir::Form) allows nothing else.
    pub fn register(self) -> Register {
        let Self::Register(register) = self else { unreachable!("{self:?} is no register") };
        register
    }

    fn number(self) -> u8 {
        self.register().number()
    }
}

/// A target may be the same register as any operand.
pub(super) trait Backend {
    /// Those that the allocator may use.
    fn registers(&self, class: Class) -> RegisterSet;

    /// One that it may use between two calls of these methods. Any of them may disturb it, unless it is an operand or
    /// the target; but a copy, a jump or a comparison with 0 does not.
    fn scratch(&self, class: Class) -> Register;

    /// The one that holds the clock.
    fn clock(&self) -> Register;

    /// Words that its code expects to find in the frame.
    fn words(&self) -> &'static [u32] {
        &[]
    }

    fn copy(&self, code: &mut Code, target: Register, source: Operand);

    /// The operand for a constant vector that it can make without a load.
    fn immediate(&self, _: Lanes) -> Option<Operand> {
        None
    }

    /// `span` is [how much](Expression::span) of the vectors counts. It may work on more.
    fn compute(&self, code: &mut Code, target: Register, expression: Expression<Operand>, span: Span);

    fn store(&self, code: &mut Code, ty: Type, address: Address<Operand>, value: Operand);

    fn prefetch(&self, code: &mut Code, address: Address<Operand>);

    fn advance_clock(&self, code: &mut Code, step: Operand);

    fn branch(&self, code: &mut Code, condition: Condition<Operand>, target: Mark);

    fn jump(&self, code: &mut Code, target: Target);

    fn call(&self, code: &mut Code, routine: Native);

    fn goto(&self, code: &mut Code, address: Operand);

    fn goto_and_return(&self, code: &mut Code, address: Operand, key: u32, too_deep: Mark);

    fn return_to_caller(&self, code: &mut Code, key: Register);

    fn begin_routine(&self, code: &mut Code, used: RegisterSet);

    fn end_routine(&self, code: &mut Code, used: RegisterSet);

    /// A whole routine, which calls a [helper](super::runtime::Helper) with the clock in the frame.
    fn call_helper(&self, code: &mut Code, helper: usize);

    /// A whole [`Gateway`](super::runtime::Gateway). It binds `leave` to the code that ends a run.
    fn gateway(&self, code: &mut Code, leave: Mark);

    /// Adds so many bytes of code that does nothing.
    fn pad(&self, bytes: &mut Vec<u8>, length: usize);

    /// Makes the reference at the start of `bytes` lead so far from there.
    fn patch(&self, bytes: &mut [u8], distance: i32);
}
