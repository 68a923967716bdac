//! The lower instructions.

use bytemuck::cast;
use ps2_hw::vu::control::Status;
use ps2_hw::vu::{Field, Fields, LowerInstruction, LowerOp, ViReg};

use super::registers::{CLIP_BITS, R_BITS, blend};
use super::{Registers, Vector, Vu};
use crate::base::float::{Float, Quotient, efu};

/// From this quadword on, VU0's addresses mean VU1's registers.
pub(crate) const VU1_REGISTERS: u16 = 0x400;

/// What a lower instruction leaves for the pipeline to deliver.
pub(super) enum Effect {
    None,
    /// With its target, if it is taken.
    Branch(Option<u16>),
    Quotient(Quotient),
    P(Float),
    SetClip(u32),
    SetSticky(Status),
    Kick(u16),
}

/// The random generator is a shift register, and these two of its bits make the next.
pub(super) const RANDOM_TAPS: [u32; 2] = [4, 22];

fn next_random(r: u32) -> u32 {
    let [first, second] = RANDOM_TAPS.map(|tap| r >> tap);
    ((r << 1) | (first ^ second) & 1) & R_BITS
}

/// What an EFU instruction makes of `vector`, or of its field `scalar`.
pub(super) fn elementary(op: LowerOp, vector: Vector, scalar: Float) -> Float {
    use LowerOp::*;
    match op {
        Esadd => efu::sum_of_squares(vector),
        Ersadd => efu::reciprocal(efu::sum_of_squares(vector)),
        Eleng => efu::root(efu::sum_of_squares(vector)),
        Erleng => efu::reciprocal(efu::root(efu::sum_of_squares(vector))),
        EatanXy => efu::arctangent(vector[1], vector[0]),
        EatanXz => efu::arctangent(vector[2], vector[0]),
        Esum => efu::sum(vector),
        Esqrt => efu::root(scalar),
        Ersqrt => efu::reciprocal(efu::root(scalar)),
        Ercpr => efu::reciprocal(scalar),
        Esin => efu::sine(scalar),
        Eatan => efu::arctangent(scalar, Float::ONE),
        _ => efu::exponential(scalar),
    }
}

impl Vu {
    fn read_data(&self, address: u16, vu1: Option<&Registers>) -> Vector {
        match vu1 {
            Some(vu1) if address & VU1_REGISTERS != 0 => vu1.mapped(address.into()),
            _ => cast(self.data[usize::from(address) & (self.data.len() - 1)]),
        }
    }

    fn write_data(&mut self, address: u16, fields: Fields, value: Vector, vu1: Option<&mut Registers>) {
        let value = blend(self.read_data(address, vu1.as_deref()), value, fields);
        match vu1 {
            Some(vu1) if address & VU1_REGISTERS != 0 => vu1.set_mapped(address.into(), value),
            _ => self.data[usize::from(address) & (self.data.len() - 1)] = cast(value),
        }
    }

    /// The quadword that a load or store uses. It steps the base register, if the instruction does.
    #[inline(always)]
    fn take_address(&mut self, instruction: LowerInstruction) -> u16 {
        let access = instruction.data_access().expect("it is a load or a store");
        let base = self.regs.vi(access.base);
        self.regs.set_vi(access.base, base.wrapping_add_signed(access.step));
        access.address(base)
    }

    /// A branch reads its registers before the integer writes just ahead of it have finished.
    fn vi_for_branch(&self, register: ViReg) -> i16 {
        self.pipeline
            .branch_lag(register)
            .map_or(self.regs.vi(register), |lag| self.in_flight.replaced_vi[lag]) as i16
    }

    /// `next` is the address of the pair that runs after this one.
    #[inline]
    pub(super) fn execute_lower(
        &mut self,
        instruction: LowerInstruction,
        next: u16,
        vu1: Option<&mut Registers>,
    ) -> Effect {
        use LowerOp::*;
        let LowerInstruction { op, word, .. } = instruction;
        let pc = self.pc;
        let is = self.regs.vi(word.is());
        let it = self.regs.vi(word.it());
        let dest = word.dest();
        let fs = self.regs.vf(word.fs());
        let fsf = fs[word.fsf().index()];
        let ftf = self.regs.vf(word.ft())[word.ftf().index()];
        let branch =
            |taken: bool| Effect::Branch(taken.then(|| pc.wrapping_add_signed(word.branch_distance())));
        let regs = &mut self.regs;
        match op {
            Nop | Waitq | Waitp => {}
            Lq | Lqi | Lqd => {
                let address = self.take_address(instruction);
                let value = self.read_data(address, vu1.as_deref());
                self.regs.set_fields(word.ft(), dest, value);
            }
            Sq | Sqi | Sqd => {
                let address = self.take_address(instruction);
                self.write_data(address, dest, fs, vu1);
            }
            Ilw | Ilwr => {
                let address = self.take_address(instruction);
                let value = self.read_data(address, vu1.as_deref());
                self.regs.set_vi(word.it(), value[dest.iter().next().unwrap_or(Field::W).index()].0 as u16);
            }
            Isw | Iswr => {
                let address = self.take_address(instruction);
                self.write_data(address, dest, [Float(it.into()); 4], vu1);
            }

            Iadd => regs.set_vi(word.id(), is.wrapping_add(it)),
            Isub => regs.set_vi(word.id(), is.wrapping_sub(it)),
            Iand => regs.set_vi(word.id(), is & it),
            Ior => regs.set_vi(word.id(), is | it),
            Iaddi => regs.set_vi(word.it(), is.wrapping_add_signed(word.imm5())),
            Iaddiu => regs.set_vi(word.it(), is.wrapping_add(word.imm15())),
            Isubiu => regs.set_vi(word.it(), is.wrapping_sub(word.imm15())),

            Move => regs.set_fields(word.ft(), dest, fs),
            Mr32 => regs.set_fields(word.ft(), dest, [fs[1], fs[2], fs[3], fs[0]]),
            Mfir => regs.set_fields(word.ft(), dest, [Float(is as i16 as u32); 4]),
            Mfp => regs.set_fields(word.ft(), dest, [regs.p; 4]),
            Mtir => regs.set_vi(word.it(), fsf.0 as u16),
            Xtop => regs.set_vi(word.it(), regs.top),
            Xitop => regs.set_vi(word.it(), regs.itop),
            Xgkick => return Effect::Kick(is),

            Rinit => regs.r = fsf.0 & R_BITS,
            Rxor => regs.r ^= fsf.0 & R_BITS,
            Rget | Rnext => {
                regs.r = if op == Rnext { next_random(regs.r) } else { regs.r };
                regs.set_fields(word.ft(), dest, [Float(Float::ONE.0 | regs.r); 4]);
            }

            Fcand => regs.set_vi(ViReg::ONE, (regs.clip & word.imm24() != 0).into()),
            Fcor => regs.set_vi(ViReg::ONE, (regs.clip | word.imm24() == CLIP_BITS).into()),
            Fceq => regs.set_vi(ViReg::ONE, (regs.clip == word.imm24()).into()),
            Fcget => regs.set_vi(word.it(), regs.clip as u16 & 0xFFF),
            Fcset => return Effect::SetClip(word.imm24()),
            Fsand => regs.set_vi(word.it(), regs.status.into_bits() & word.imm12()),
            Fsor => regs.set_vi(word.it(), regs.status.into_bits() | word.imm12()),
            Fseq => regs.set_vi(word.it(), (regs.status.into_bits() == word.imm12()).into()),
            Fsset => return Effect::SetSticky(Status::from_bits(word.imm12())),
            Fmand => regs.set_vi(word.it(), regs.mac.into_bits() & is),
            Fmor => regs.set_vi(word.it(), regs.mac.into_bits() | is),
            Fmeq => regs.set_vi(word.it(), (regs.mac.into_bits() == is).into()),

            B => return branch(true),
            Ibeq => return branch(self.vi_for_branch(word.is()) == self.vi_for_branch(word.it())),
            Ibne => return branch(self.vi_for_branch(word.is()) != self.vi_for_branch(word.it())),
            Ibltz => return branch(self.vi_for_branch(word.is()) < 0),
            Ibgtz => return branch(self.vi_for_branch(word.is()) > 0),
            Iblez => return branch(self.vi_for_branch(word.is()) <= 0),
            Ibgez => return branch(self.vi_for_branch(word.is()) >= 0),
            Jr => return Effect::Branch(Some(is)),
            Bal | Jalr => {
                regs.set_vi(word.it(), next + 1);
                return if op == Bal { branch(true) } else { Effect::Branch(Some(is)) };
            }

            Div => return Effect::Quotient(fsf.div(ftf)),
            Sqrt => return Effect::Quotient(ftf.sqrt()),
            Rsqrt => return Effect::Quotient(fsf.rsqrt(ftf)),
            Esadd | Ersadd | Eleng | Erleng | EatanXy | EatanXz | Esum | Esqrt | Ersqrt | Ercpr | Esin
            | Eatan | Eexp => return Effect::P(elementary(op, fs, fsf)),
        }
        Effect::None
    }
}
