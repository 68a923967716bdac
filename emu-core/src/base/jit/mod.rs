//! What the compilers (JITs) of the EE, the VUs and the IOP share: an intermediate form, and all that is beneath it.
//!
//! A compiler translates guest code to a function of the intermediate form, and a [`Runtime`] does the rest:
//!
//! | Step | Part | Job |
//! |---|---|---|
//! | 1 | [`ir`], [`Builder`] | The form. As it is built, constants are folded, and repeated reads and work are shared. |
//! | 2 | [`analysis`] | Finds dead code, loops, and the next use of everything |
//! | 3 | [`allocate`] | Gives values host registers, in one pass |
//! | 4 | [`backend`], [`code`] | Encodes x86-64 or AArch64, with the rare paths after the rest |
//! | 5 | [`arena`] | Executable memory |
//!
//! Only the back ends and [`float_mode`] know a host; the rest asks its [tuning](backend::Tuning) what is cheap there.
//! Four libraries are written in the form, for any compiler: [`float`] and [`divide`] do the PS2's arithmetic exactly,
//! [`mips`] has what two processors share, and [`links`] lead from one function to the next.

mod allocate;
mod analysis;
mod arena;
mod backend;
mod builder;
mod code;
pub(crate) mod divide;
pub(crate) mod float;
pub(crate) mod float_mode;
mod fold;
pub(crate) mod ir;
pub(crate) mod links;
pub(crate) mod mips;
mod runtime;
#[cfg(test)]
mod tests;

pub(crate) use self::builder::{Builder, IntoValue};
pub(crate) use self::runtime::{Data, Frame, Pointers, Runtime};

/// The offset of a field, as an [`Address`](ir::Address) has it.
macro_rules! field {
    ($($path:tt)*) => { std::mem::offset_of!($($path)*) as i32 };
}
pub(crate) use field;
