//! The Emotion Engine's core: an R5900 with its FPU, MMU and caches.
//!
//! Code is decoded and timed once, a [`Block`] at a time, and then run any number of times: by the interpreter (`run`,
//! `execute`), or once it is hot by the compiler (`jit`). Events and interrupts are taken between blocks. All that the
//! core can reach outside itself is in its [`Socket`].

mod access;
mod block;
mod branch;
mod cache;
mod code_cache;
mod cop0;
mod cop2;
mod execute;

mod fast_path;
mod fpu;
mod issue;
mod jit;
mod macro_writes;
mod mmi;
mod multiply;
mod observed;
mod polling;
mod run;
mod socket;
mod spin;
#[cfg(test)]
mod tests;
mod tlb;
mod trap;

use ps2_hw::ee::Gpr;

pub(crate) use self::block::{Block, Ending, Instruction};
use self::cache::Caches;
pub(crate) use self::cache::{DATA_SETS, INSTRUCTION_SETS, MISS, WRITE_BACK, set_of};
pub(crate) use self::code_cache::CodeCache;
pub(crate) use self::cop0::Cop0;
use self::fast_path::FastPath;
pub(crate) use self::fpu::Fpu;
pub(crate) use self::jit::{BlockCounts, Deed, Deeds, Instrumentation};
pub(crate) use self::macro_writes::MacroWrites;
pub(crate) use self::observed::{Access, Jump, Store};
pub(crate) use self::socket::{BusError, Interlock, Socket};
use self::spin::Look;
pub(crate) use self::spin::Repeated;
pub(crate) use self::tlb::{Target, Tlb, TlbEntry};
pub(crate) use self::trap::{Exception, Trap};
use crate::Cycles;
use crate::base::fault::Fault;
use crate::base::trace::Log;

/// What a thread owns, and a context switch saves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
// No quadword may straddle two of the host's cache lines.
#[repr(C, align(16))]
pub(crate) struct Registers {
    /// Each is two doublewords, the lower first. Ordinary instructions leave the upper alone.
    pub gpr: [[u64; 2]; 32],
    pub hi: [u64; 2],
    pub lo: [u64; 2],
    /// QFSRV's shift, in bytes.
    pub sa: u32,
    pub pc: u32,
    pub fpu: Fpu,
}

impl Registers {
    #[inline]
    pub fn get(&self, register: Gpr) -> u64 {
        self.gpr[register.index()][0]
    }

    #[inline]
    pub fn get32(&self, register: Gpr) -> u32 {
        self.get(register) as u32
    }

    #[inline]
    pub fn get128(&self, register: Gpr) -> u128 {
        bytemuck::cast(self.gpr[register.index()])
    }

    #[inline]
    pub fn set(&mut self, register: Gpr, value: u64) {
        self.gpr[register.index()][0] = value;
        self.gpr[0][0] = 0;
    }

    /// Sets a word, sign-extended as every 32-bit result is.
    #[inline]
    pub fn set32(&mut self, register: Gpr, value: u32) {
        self.set(register, extend(value));
    }

    #[inline]
    pub fn set128(&mut self, register: Gpr, value: u128) {
        self.gpr[register.index()] = bytemuck::cast(value);
        self.gpr[0] = [0; 2];
    }
}

fn extend(word: u32) -> u64 {
    word as i32 as u64
}

/// Something that has a call stack of its own: a thread, or the interrupt handlers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Context {
    Thread(u32),
    #[default]
    Handler,
}

#[derive(Clone, Default)]
// The registers come first, where compiled code reaches them with the shortest offsets.
#[repr(C)]
pub(crate) struct Ee {
    pub regs: Registers,
    pub cop0: Cop0,
    pub tlb: Tlb,
    caches: Caches,
    fast_path: FastPath,
    /// The clock. Within a block it is the block's start, plus the stalls that its analysis could not foresee.
    pub now: Cycles,
    pub instructions: u64,
    /// Set when decoded blocks may no longer mean what they did.
    code_is_stale: bool,
    pub log: Log,
    /// Whether an observer wants to see each instruction.
    pub shows_instructions: bool,
    /// Whose code is running. The kernel says, for the observers.
    pub context: Context,
    /// With its time.
    last_look: Option<(Look, Cycles)>,
    #[cfg(test)]
    spun: spin::Spun,
}

impl Ee {
    /// Has every block decoded afresh.
    pub fn forget_code(&mut self) {
        self.code_is_stale = true;
    }

    /// When `instruction`, of the running block, issues.
    pub fn time_of(&self, instruction: &Instruction) -> Cycles {
        self.now + Cycles(instruction.cycle.into())
    }

    /// Holds `instruction` until `time`.
    fn stall_until(&mut self, instruction: &Instruction, time: Cycles) {
        self.now += time - self.time_of(instruction);
    }
}
