//! Instructions that the R5900 lacks, or gets wrong.

use ps2_hw::ee::cop0::ExceptionCode;

use super::{Findings, Hazard, Site};
use crate::ee::{Block, Fault};

#[inline]
pub(super) fn check_loop(block: &Block, findings: &mut Findings) {
    if let Some((pc, length)) = block.short_loop {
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
