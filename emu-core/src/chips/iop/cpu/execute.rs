//! What each instruction does.

use ps2_hw::ee::cop0::ExceptionCode;
use ps2_hw::ee::{Gpr, Word};

use super::opcodes::{cop0, primary, special};
use super::{Cpu, DelaySlots, Trap};
use crate::chips::iop::board::{Board, clocks};

/// Documented for the R3000A, where they delay only the next read of HI or LO. Here they are paid at once.
pub(super) const MULTIPLY_CLOCKS: u64 = 9;
pub(super) const DIVIDE_CLOCKS: u64 = 36;
/// COP0's register 15, and what it holds in a PlayStation 2.
const PRID: usize = 15;
const PROCESSOR_ID: u32 = 0x1F;

const OVERFLOW: Trap = Trap::Fault(ExceptionCode::Overflow, 0);

fn undefined(word: Word) -> Trap {
    Trap::Fault(ExceptionCode::ReservedInstruction, word.into_bits())
}

/// The `rt` field of a REGIMM branch says whether it links.
pub(super) fn links(word: Word) -> bool {
    word.rt().into_bits() & 0x1E == 0x10
}

/// That field's low bit turns "less than zero" round.
pub(super) fn tests_for_negative(word: Word) -> bool {
    word.rt().into_bits() & 1 == 0
}

impl DelaySlots {
    fn branch_if(&mut self, is_taken: bool, word: Word, pc: u32) {
        if is_taken {
            self.next_pc = word.branch_target(pc);
        }
    }

    fn delay_load(&mut self, register: Gpr, value: u32) {
        self.load = (register.index(), value);
    }
}

impl Cpu {
    #[inline(always)]
    pub(super) fn execute(
        &mut self,
        board: &mut Board,
        slots: &mut DelaySlots,
        word: Word,
        pc: u32,
    ) -> Result<(), Trap> {
        use primary::*;
        let rs = self.get(word.rs());
        let rt = self.get(word.rt());
        // The operands have been read, so the last instruction's load can land.
        let (loaded, value) = std::mem::take(&mut slots.load);
        if loaded != 0 {
            self.gpr[loaded % 32] = value;
        }

        let signed = i32::from(word.immediate());
        let unsigned = u32::from(word.immediate() as u16);
        let address = rs.wrapping_add_signed(signed);
        // Of the word that holds `address`, for the unaligned loads and stores.
        let aligned = address & !3;
        let shift = 8 * (address % 4);
        let target = word.rt();
        match word.opcode() {
            SPECIAL => return self.execute_special(board, slots, word, pc, [rs, rt]),
            REGIMM => {
                if links(word) {
                    self.set(Gpr::RA, pc.wrapping_add(8));
                }
                slots.branch_if(((rs as i32) < 0) == tests_for_negative(word), word, pc);
            }
            J => slots.next_pc = word.jump_target(pc),
            JAL => {
                self.set(Gpr::RA, pc.wrapping_add(8));
                slots.next_pc = word.jump_target(pc);
            }
            BEQ => slots.branch_if(rs == rt, word, pc),
            BNE => slots.branch_if(rs != rt, word, pc),
            BLEZ => slots.branch_if(rs as i32 <= 0, word, pc),
            BGTZ => slots.branch_if(rs as i32 > 0, word, pc),

            ADDI => self.set(target, (rs as i32).checked_add(signed).ok_or(OVERFLOW)? as u32),
            ADDIU => self.set(target, address),
            SLTI => self.set(target, ((rs as i32) < signed).into()),
            SLTIU => self.set(target, (rs < signed as u32).into()),
            ANDI => self.set(target, rs & unsigned),
            ORI => self.set(target, rs | unsigned),
            XORI => self.set(target, rs ^ unsigned),
            LUI => self.set(target, unsigned << 16),

            // The kernel keeps the interrupts' state itself, so COP0 holds nothing but the processor's id.
            COP0 => match word.rs().into_bits() {
                cop0::MFC0 => slots.delay_load(target, if word.fs() == PRID { PROCESSOR_ID } else { 0 }),
                cop0::MTC0 => {}
                _ => return Err(undefined(word)),
            },

            LB => slots.delay_load(target, board.load::<1>(address)? as i8 as u32),
            LH => slots.delay_load(target, board.load::<2>(address)? as i16 as u32),
            LW => slots.delay_load(target, board.load::<4>(address)?),
            LBU => slots.delay_load(target, board.load::<1>(address)?),
            LHU => slots.delay_load(target, board.load::<2>(address)?),
            // These two merge with a load that is still in flight, so that a pair needs no gap.
            LWL => {
                let kept = self.get(target) & (0x00FF_FFFF >> shift);
                slots.delay_load(target, kept | board.load::<4>(aligned)? << (24 - shift));
            }
            LWR => {
                let kept = self.get(target) & !(u32::MAX >> shift);
                slots.delay_load(target, kept | board.load::<4>(aligned)? >> shift);
            }

            SB => board.store::<1>(address, rt)?,
            SH => board.store::<2>(address, rt)?,
            SW => board.store::<4>(address, rt)?,
            SWL => {
                let kept = board.load::<4>(aligned)? & (0xFFFF_FF00 << shift);
                board.store::<4>(aligned, kept | rt >> (24 - shift))?;
            }
            SWR => {
                let kept = board.load::<4>(aligned)? & !(u32::MAX << shift);
                board.store::<4>(aligned, kept | rt << shift)?;
            }
            _ => return Err(undefined(word)),
        }
        Ok(())
    }

    #[inline(always)]
    fn execute_special(
        &mut self,
        board: &mut Board,
        slots: &mut DelaySlots,
        word: Word,
        pc: u32,
        [rs, rt]: [u32; 2],
    ) -> Result<(), Trap> {
        use special::*;
        let target = word.rd();
        match word.function() {
            SLL => self.set(target, rt << word.sa()),
            SRL => self.set(target, rt >> word.sa()),
            SRA => self.set(target, (rt as i32 >> word.sa()) as u32),
            SLLV => self.set(target, rt.wrapping_shl(rs)),
            SRLV => self.set(target, rt.wrapping_shr(rs)),
            SRAV => self.set(target, (rt as i32).wrapping_shr(rs) as u32),

            JR => slots.next_pc = rs,
            JALR => {
                self.set(target, pc.wrapping_add(8));
                slots.next_pc = rs;
            }
            SYSCALL => return Err(Trap::Syscall(word.code())),
            BREAK => return Err(Trap::Fault(ExceptionCode::Breakpoint, 0)),

            MFHI => self.set(target, self.hi),
            MFLO => self.set(target, self.lo),
            MTHI => self.hi = rs,
            MTLO => self.lo = rs,
            MULT => self.set_product(board, (i64::from(rs as i32) * i64::from(rt as i32)) as u64),
            MULTU => self.set_product(board, u64::from(rs) * u64::from(rt)),
            DIV => {
                let (dividend, divisor) = (rs as i32, rt as i32);
                let by_zero = if dividend < 0 { 1 } else { -1 };
                self.lo = if divisor == 0 { by_zero } else { dividend.wrapping_div(divisor) } as u32;
                self.hi = if divisor == 0 { dividend } else { dividend.wrapping_rem(divisor) } as u32;
                board.now += clocks(DIVIDE_CLOCKS);
            }
            DIVU => {
                self.lo = rs.checked_div(rt).unwrap_or(u32::MAX);
                self.hi = rs.checked_rem(rt).unwrap_or(rs);
                board.now += clocks(DIVIDE_CLOCKS);
            }

            ADD => self.set(target, (rs as i32).checked_add(rt as i32).ok_or(OVERFLOW)? as u32),
            ADDU => self.set(target, rs.wrapping_add(rt)),
            SUB => self.set(target, (rs as i32).checked_sub(rt as i32).ok_or(OVERFLOW)? as u32),
            SUBU => self.set(target, rs.wrapping_sub(rt)),
            AND => self.set(target, rs & rt),
            OR => self.set(target, rs | rt),
            XOR => self.set(target, rs ^ rt),
            NOR => self.set(target, !(rs | rt)),
            SLT => self.set(target, ((rs as i32) < rt as i32).into()),
            SLTU => self.set(target, (rs < rt).into()),
            _ => return Err(undefined(word)),
        }
        Ok(())
    }

    fn set_product(&mut self, board: &mut Board, product: u64) {
        self.hi = (product >> 32) as u32;
        self.lo = product as u32;
        board.now += clocks(MULTIPLY_CLOCKS);
    }
}
