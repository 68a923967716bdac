//! Instructions that the R5900 lacks, or gets wrong.

use ps2_hw::ee::cop0::ExceptionCode;
use ps2_hw::ee::{self, Word};

use super::{Findings, Hazard, Site};
use crate::ee::{Fault, Instruction};
use crate::memory::Memory;

#[inline]
pub(super) fn check_loop(
    &Instruction { op, word, pc, .. }: &Instruction,
    memory: &Memory,
    findings: &mut Findings,
) {
    let word_at = |offset: i32| Word::from_bits(memory.words_at::<1>(pc.wrapping_add_signed(4 * offset))[0]);
    if let Some(length) = ee::short_loop(op.row(), word, word_at) {
        findings.add(Hazard::ShortLoop, &Site::Ee { pc }, || {
            format!("this branch ends a loop of {length} instructions, and its delay slot is not a nop")
        });
    }
}

pub(super) fn check_fault(pc: u32, fault: Fault, findings: &mut Findings) {
    if fault.code == ExceptionCode::ReservedInstruction {
        findings.add(Hazard::MissingInstruction, &Site::Ee { pc }, || fault.to_string());
    }
}
