//! The Emotion Engine's core: instruction words, the instruction table and coprocessor registers.

pub mod cop0;
pub mod cop1;
mod display;
mod erratum;
mod row;
pub mod syscall;
mod table;
mod word;

pub use display::Disassembly;
pub use erratum::short_loop;
pub use row::{Flow, Hidden, Operand, Pipe, Register, Row, Unit};
pub use table::{Op, ROWS, decode};
pub use word::{Gpr, Word};
