//! The integer instructions, loads and stores; and the way to all the others.

use std::ops::{BitAnd, BitOr, Not};

use bytemuck::Pod;
use ps2_hw::ee::Op;
use ps2_hw::ee::cop0::{CacheOp, ExceptionCode};

use super::{Ee, Fault, Instruction, Socket, Trap, extend};
use crate::base::float::Float;

fn checked<T>(result: Option<T>) -> Result<T, Fault> {
    result.ok_or(Fault::new(ExceptionCode::Overflow, 0))
}

fn trap_if(condition: bool) -> Result<(), Fault> {
    if condition { Err(Fault::new(ExceptionCode::Trap, 0)) } else { Ok(()) }
}

/// `new` where `mask` is set, and `old` elsewhere.
fn merge<T: Copy + BitAnd<Output = T> + BitOr<Output = T> + Not<Output = T>>(old: T, new: T, mask: T) -> T {
    (old & !mask) | (new & mask)
}

impl Ee {
    /// Runs any instruction but a branch.
    #[inline(always)]
    pub(super) fn execute(&mut self, socket: &mut impl Socket, at: &Instruction) -> Result<(), Trap> {
        use Op::*;
        let word = at.word;
        let (rs, rt) = (self.regs.get(word.rs()), self.regs.get(word.rt()));
        let rd = word.rd();
        let target = word.rt();
        let sa = u32::from(word.sa());
        let (signed, unsigned) = (i64::from(word.immediate()), u64::from(word.immediate() as u16));
        let address = (rs as u32).wrapping_add(signed as u32);
        let regs = &mut self.regs;
        match at.op {
            Sll => regs.set32(rd, (rt as u32) << sa),
            Srl => regs.set32(rd, rt as u32 >> sa),
            Sra => regs.set32(rd, (rt as i32 >> sa) as u32),
            Sllv => regs.set32(rd, (rt as u32).wrapping_shl(rs as u32)),
            Srlv => regs.set32(rd, (rt as u32).wrapping_shr(rs as u32)),
            Srav => regs.set32(rd, (rt as i32).wrapping_shr(rs as u32) as u32),
            Dsll => regs.set(rd, rt << sa),
            Dsrl => regs.set(rd, rt >> sa),
            Dsra => regs.set(rd, (rt as i64 >> sa) as u64),
            Dsll32 => regs.set(rd, rt << (sa + 32)),
            Dsrl32 => regs.set(rd, rt >> (sa + 32)),
            Dsra32 => regs.set(rd, (rt as i64 >> (sa + 32)) as u64),
            Dsllv => regs.set(rd, rt.wrapping_shl(rs as u32)),
            Dsrlv => regs.set(rd, rt.wrapping_shr(rs as u32)),
            Dsrav => regs.set(rd, (rt as i64).wrapping_shr(rs as u32) as u64),

            Add => regs.set32(rd, checked((rs as i32).checked_add(rt as i32))? as u32),
            Sub => regs.set32(rd, checked((rs as i32).checked_sub(rt as i32))? as u32),
            Dadd => regs.set(rd, checked((rs as i64).checked_add(rt as i64))? as u64),
            Dsub => regs.set(rd, checked((rs as i64).checked_sub(rt as i64))? as u64),
            Addu => regs.set32(rd, rs.wrapping_add(rt) as u32),
            Subu => regs.set32(rd, rs.wrapping_sub(rt) as u32),
            Daddu => regs.set(rd, rs.wrapping_add(rt)),
            Dsubu => regs.set(rd, rs.wrapping_sub(rt)),
            And => regs.set(rd, rs & rt),
            Or => regs.set(rd, rs | rt),
            Xor => regs.set(rd, rs ^ rt),
            Nor => regs.set(rd, !(rs | rt)),
            Slt => regs.set(rd, ((rs as i64) < rt as i64).into()),
            Sltu => regs.set(rd, (rs < rt).into()),
            Movz => regs.set(rd, if rt == 0 { rs } else { regs.get(rd) }),
            Movn => regs.set(rd, if rt != 0 { rs } else { regs.get(rd) }),

            Addi => regs.set32(target, checked((rs as i32).checked_add(signed as i32))? as u32),
            Daddi => regs.set(target, checked((rs as i64).checked_add(signed))? as u64),
            Addiu => regs.set32(target, address),
            Daddiu => regs.set(target, rs.wrapping_add_signed(signed)),
            Slti => regs.set(target, ((rs as i64) < signed).into()),
            Sltiu => regs.set(target, (rs < signed as u64).into()),
            Andi => regs.set(target, rs & unsigned),
            Ori => regs.set(target, rs | unsigned),
            Xori => regs.set(target, rs ^ unsigned),
            Lui => regs.set32(target, (unsigned as u32) << 16),

            Mfhi => regs.set(rd, regs.hi[0]),
            Mflo => regs.set(rd, regs.lo[0]),
            Mfhi1 => regs.set(rd, regs.hi[1]),
            Mflo1 => regs.set(rd, regs.lo[1]),
            Mthi => regs.hi[0] = rs,
            Mtlo => regs.lo[0] = rs,
            Mthi1 => regs.hi[1] = rs,
            Mtlo1 => regs.lo[1] = rs,
            Mfsa => regs.set(rd, regs.sa.into()),
            Mtsa => regs.sa = rs as u32 % 16,
            Mtsab => regs.sa = (rs ^ unsigned) as u32 % 16,
            Mtsah => regs.sa = (rs ^ unsigned) as u32 % 8 * 2,

            Tge => trap_if(rs as i64 >= rt as i64)?,
            Tgeu => trap_if(rs >= rt)?,
            Tlt => trap_if((rs as i64) < rt as i64)?,
            Tltu => trap_if(rs < rt)?,
            Teq => trap_if(rs == rt)?,
            Tne => trap_if(rs != rt)?,
            Tgei => trap_if(rs as i64 >= signed)?,
            Tgeiu => trap_if(rs >= signed as u64)?,
            Tlti => trap_if((rs as i64) < signed)?,
            Tltiu => trap_if(rs < signed as u64)?,
            Teqi => trap_if(rs as i64 == signed)?,
            Tnei => trap_if(rs as i64 != signed)?,
            Syscall => return Err(Trap::Syscall),
            Break => return Err(Fault::new(ExceptionCode::Breakpoint, word.code()).into()),
            Sync | Pref => {}
            Cache => {
                let delay = self.cache_operation(CacheOp::from_bits(word.ft() as u8), address)?;
                self.now += delay;
            }

            Lb => self.load_into(socket, at, address, |value: i8| value as u64)?,
            Lbu => self.load_into(socket, at, address, |value: u8| value.into())?,
            Lh => self.load_into(socket, at, address, |value: i16| value as u64)?,
            Lhu => self.load_into(socket, at, address, |value: u16| value.into())?,
            Lw => self.load_into(socket, at, address, extend)?,
            Lwu => self.load_into(socket, at, address, |value: u32| value.into())?,
            Ld => self.load_into(socket, at, address, |value: u64| value)?,
            Lq => {
                let value = self.load(socket, at, address & !15)?;
                self.regs.set128(target, value);
            }
            Lwc1 => self.regs.fpu.fpr[word.ft()] = self.load::<Float>(socket, at, address)?,
            Sb => self.store(socket, at, address, rt as u8)?,
            Sh => self.store(socket, at, address, rt as u16)?,
            Sw => self.store(socket, at, address, rt as u32)?,
            Sd => self.store(socket, at, address, rt)?,
            Sq => self.store(socket, at, address & !15, self.regs.get128(target))?,
            Swc1 => self.store(socket, at, address, self.regs.fpu.fpr[word.ft()].0)?,
            Lwl | Lwr | Ldl | Ldr | Swl | Swr | Sdl | Sdr => self.access_part(socket, at, address)?,

            Mult | Multu | Madd | Maddu | Div | Divu => regs.multiply_or_divide(at.op, word, 0),
            Mult1 | Multu1 | Madd1 | Maddu1 | Div1 | Divu1 => regs.multiply_or_divide(at.op, word, 1),
            Mfc0 | Mtc0 | Tlbr | Tlbwi | Tlbwr | Tlbp | Eret | Ei | Di => self.execute_cop0(socket, at),
            Qmfc2 | Qmtc2 | Cfc2 | Ctc2 | Lqc2 | Sqc2 | Cop2 => self.execute_cop2(socket, at, address)?,
            _ if word.coprocessor().is_some() => regs.execute_fpu(at.op, word),
            _ => regs.execute_mmi(at.op, word),
        }
        Ok(())
    }

    #[inline(always)]
    fn load_into<T: Pod>(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
        widen: impl FnOnce(T) -> u64,
    ) -> Result<(), Trap> {
        let value = self.load(socket, at, address)?;
        self.regs.set(at.word.rt(), widen(value));
        Ok(())
    }

    /// The loads and stores of the left or right part of an unaligned word or doubleword.
    fn access_part(&mut self, socket: &mut impl Socket, at: &Instruction, address: u32) -> Result<(), Trap> {
        let rt = self.regs.get(at.word.rt());
        let word = address & !3;
        let below = address % 4 * 8;
        let double = address & !7;
        let below64 = address % 8 * 8;
        let (above, above64) = (24 - below, 56 - below64);
        match at.op {
            Op::Lwl => {
                self.load_into(socket, at, word, |m: u32| extend(merge(rt as u32, m << above, !0 << above)))
            }
            // Only a whole word is sign-extended.
            Op::Lwr if below == 0 => self.load_into(socket, at, word, extend),
            Op::Lwr => self
                .load_into(socket, at, word, |m: u32| merge(rt, (m >> below).into(), 0xFFFF_FFFF >> below)),
            Op::Ldl => self.load_into(socket, at, double, |m: u64| merge(rt, m << above64, !0 << above64)),
            Op::Ldr => self.load_into(socket, at, double, |m: u64| merge(rt, m >> below64, !0 >> below64)),
            Op::Swl => self.modify(socket, at, word, |m| merge(m, rt as u32 >> above, !0 >> above)),
            Op::Swr => self.modify(socket, at, word, |m| merge(m, (rt as u32) << below, !0 << below)),
            Op::Sdl => self.modify(socket, at, double, |m| merge(m, rt >> above64, !0 >> above64)),
            _ => self.modify(socket, at, double, |m| merge(m, rt << below64, !0 << below64)),
        }
    }

    /// Stores some bytes of an aligned value. The hardware does not read for that, so neither does the guest here.
    fn modify<T: Pod + Into<u128>>(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
        change: impl FnOnce(T) -> T,
    ) -> Result<(), Trap> {
        let old = self
            .tlb
            .translate(address, true)?
            .place()
            .map_or(T::zeroed(), |place| socket.memory().read(place));
        self.store(socket, at, address, change(old))
    }
}
