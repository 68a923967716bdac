//! The upper instructions, in micro and in macro mode.

use dynasmrt::DynamicLabel;
use ps2_hw::vu::control::{Conditions, MacFlags, Status};
use ps2_hw::vu::{
    Field, Fields, LowerInstruction, LowerOp, Operation, Resources, Second, Target, Upper, UpperInstruction,
    VfReg,
};

use super::attempt::{EXPONENTS, Manner};
use super::block::Step;
use super::flags::{ALL, Flags, Wanted};
use super::{Base, Context};
use crate::float::Float;
use crate::jit::float::{Carry, is_short};
use crate::jit::{Constants, Emitter, Home, field, order, x64};
use crate::vu::flags::FlagUpdate;
use crate::vu::registers::VF00;
use crate::vu::{self, Registers, Vector, Vu};

/// The host's lane mask: x is its lowest bit, where it is the VU's highest.
pub(super) fn lanes(fields: Fields) -> u8 {
    fields.into_bits().reverse_bits() >> 4
}

/// The reference, for results at the ends of the range. Flags that are not wanted still leave their sticky marks.
extern "sysv64" fn compute_slowly(
    vu: &mut Vu,
    word: u32,
    result: &mut Vector,
    flags: Option<&mut FlagUpdate>,
) {
    let Some(instruction) = Upper::from_bits(word).decode() else { return };
    let update;
    (*result, update) = vu.regs.compute_upper(instruction);
    match flags {
        Some(flags) => (flags.mac, flags.status) = (update.mac, update.status),
        None => vu.regs.status.set_sticky(vu.regs.status.sticky() | update.status.sticky()),
    }
}

impl Emitter {
    

    pub(super) fn set_vf(&mut self, base: Base, register: VfReg, fields: Fields) {
        if register != VfReg::ZERO && !fields.is_empty() {
            self.put_fields(base.vf(register), fields);
        }
    }

    fn put_fields(&mut self, home: Home, fields: Fields) {
        if fields == Fields::XYZW {
            return self.put_vector(home);
        }
        let target = self.changeable(home);
        x64!(self; blendps Rx(target), xmm0, lanes(fields) as i8);
    }

    /// MOVE and MR32. Any other instruction comes to nothing.
    pub fn move_vector(&mut self, base: Base, LowerInstruction { op, word, .. }: LowerInstruction) {
        if !matches!(op, LowerOp::Move | LowerOp::Mr32) {
            return;
        }
        self.get_vector(0, base.vf(word.fs()));
        if op == LowerOp::Mr32 {
            x64!(self; vpshufd xmm0, xmm0, order([1, 2, 3, 0]));
        }
        self.set_vf(base, word.ft(), word.dest());
    }

    /// From a result that is in range: the MAC flags in `edx`.
    pub(super) fn mac_flags(&mut self, result: u8, dest: Fields) {
        x64!(self
            ; vpshufd xmm3, Rx(result), order([3, 2, 1, 0])
            ; vpaddd xmm4, xmm3, xmm3
            ; vpxor xmm5, xmm5, xmm5
            ; vpcmpeqd xmm4, xmm4, xmm5
            ; vpackssdw xmm4, xmm4, xmm3
            ; vpacksswb xmm4, xmm4, xmm4
            ; pmovmskb edx, xmm4
            ; and edx, MacFlags::new().with_zero(dest).with_sign(dest).into_bits().into()
        );
    }

    /// From the MAC flags in `edx`: what they add to the status flags, in `eax`.
    pub(super) fn conditions(&mut self) {
        x64!(self; movzx eax, WORD [r15 + 2 * rdx + field!(Constants, statuses)]);
    }

    /// Leaves the result in `xmm0`, and CLIP's bits in `eax`. If flags are `wanted`, it leaves the MAC flags in `edx`
    /// and what they add to the status flags in `eax`.
    fn compute(
        &mut self,
        base: Base,
        UpperInstruction { op, word, row }: UpperInstruction,
        wanted: Wanted,
        carry: Carry,
        slow: Option<DynamicLabel>,
    ) {
        use Operation::*;
        let (dest, at) = (row.fields(word.into_bits()), base.register);
        let (source, ft, lanes) = (base.vf(word.fs()), base.vf(word.ft()), lanes(dest));
        let mut operands = [self.vector(source, 1), 2];
        match (op.operation, op.second) {
            (OpMula | OpMsub, _) => {
                let ft = self.vector(ft, 2);
                let fs = std::mem::replace(&mut operands[0], 1);
                x64!(self; vpshufd xmm1, Rx(fs), order([1, 2, 0, 3]); vpshufd xmm2, Rx(ft), order([2, 0, 1, 3]))
            }
            (_, Second::None) => {}
            (_, Second::Vector) => operands[1] = self.vector(ft, 2),
            (_, Second::Broadcast(field)) => self.get_broadcast(2, ft, field.index()),
            (_, Second::I) => {
                x64!(self; vbroadcastss xmm2, DWORD [Rq(at) + base.offset + field!(Vu, regs.i)])
            }
            (_, Second::Q) => {
                x64!(self; vbroadcastss xmm2, DWORD [Rq(at) + base.offset + field!(Vu, regs.q)])
            }
        }
        if row.writes.contains(Resources::MAC) && slow.is_none() {
            operands[1] = self.isolate(operands[1], lanes);
        }
        let known =
            |register| Field::ALL.map(|field| (register == VfReg::ZERO).then_some(VF00[field.index()]));
        let known = <[_; 2]>::from(vu::operands(op, known(word.fs()), known(word.ft()), None, None));
        let is_all = |operand: [Option<Float>; 4], test: fn(Float) -> bool| {
            dest.iter().all(|field| operand[field.index()].is_some_and(test))
        };
        let carry = if is_all(known[1], |x| x.is_zero() || is_short(x)) { Carry::Impossible } else { carry };
        let [a, b] = operands;
        let accumulates = matches!(op.operation, Madd | Msub | OpMsub);
        match op.operation {
            Add | Sub => {
                if !known.iter().any(|&operand| is_all(operand, Float::is_zero)) {
                    operands = self.align(operands, op.operation == Sub);
                }
                self.add(operands, lanes, op.operation == Sub, slow);
            }
            Mul | OpMula => self.multiply(operands, lanes, carry, slow),
            Madd | Msub | OpMsub => {
                self.multiply(operands, lanes, carry, slow);
                if wanted == Wanted::All {
                    x64!(self; vmovaps xmm2, xmm0);
                }
                let accumulator = self.vector(base.acc(), 1);
                let sum = self.align([accumulator, 0], op.operation != Madd);
                self.add(sum, lanes, op.operation != Madd, slow);
            }
            // Beside a number that is not negative, floats order as integers do.
            Max if is_all(known[1], |_| true) => x64!(self; vpmaxsd xmm0, Rx(a), Rx(b)),
            Mini if is_all(known[1], |_| true) => x64!(self; vpminsd xmm0, Rx(a), Rx(b)),
            Max | Mini => self.extreme(operands, op.operation == Max),
            Abs => x64!(self; vpand xmm0, Rx(a), [r15 + field!(Constants, magnitude)]),
            Ftoi(fraction) => self.convert_to_fixed(a, fraction),
            Itof(fraction) => self.convert_from_fixed(a, fraction),
            Clip => x64!(self
                ; vpand xmm2, Rx(b), [r15 + field!(Constants, magnitude)]
                ; vpmaxsd xmm2, xmm2, [r15 + field!(Constants, largest_denormal)]
                ; vpand xmm3, Rx(a), [r15 + field!(Constants, magnitude)]
                ; vpcmpgtd xmm3, xmm3, xmm2
                ; vpandn xmm4, Rx(a), xmm3
                ; vpand xmm5, Rx(a), xmm3
                ; vpunpckldq xmm3, xmm4, xmm5
                ; vpunpckhdq xmm4, xmm4, xmm5
                ; movmskps eax, xmm3
                ; movmskps ecx, xmm4
                ; and ecx, 3
                ; shl ecx, 4
                ; or eax, ecx
            ),
            Nop => {}
        }
        let flags_product = accumulates && wanted == Wanted::All;
        if flags_product {
            self.mac_flags(2, dest);
            self.conditions();
            x64!(self; mov ecx, eax; and ecx, Status::new().with_sticky_of(ALL).into_bits().into());
        }
        if wanted != Wanted::Nothing {
            self.mac_flags(0, dest);
            self.conditions();
        }
        if flags_product {
            x64!(self; or eax, ecx);
        }
    }

    pub(super) fn write_upper(&mut self, base: Base, UpperInstruction { op, word, row }: UpperInstruction) {
        let dest = row.fields(word.into_bits());
        match op.target {
            Target::None => {}
            Target::Fd => self.set_vf(base, word.fd(), dest),
            Target::Ft => self.set_vf(base, word.ft(), dest),
            Target::Acc => self.put_fields(base.acc(), dest),
        }
    }

    /// Leaves the result in `xmm0`, and gives `flags` what they need. `seen` shows what its operands tend to be.
    pub(super) fn micro_upper(&mut self, step: &Step, flags: &Flags, seen: &Registers) {
        let instruction @ UpperInstruction { op, word, row } = step.pair.upper;
        if op.operation == Operation::Nop {
            return;
        }
        let (slot, wanted, dest) = (flags.slot(), flags.wanted(), row.fields(word.into_bits()));
        let wants_flags = wanted != Wanted::Nothing;
        let (done, result) = (self.label(), field!(Context, result));
        let by_reference = move |e: &mut Self| {
            e.call_and_return(compute_slowly as *const (), |e| {
                x64!(e; mov rdi, r12; mov esi, word.into_bits() as i32; lea rdx, [r15 + result]; xor ecx, ecx);
                if wants_flags {
                    x64!(e; lea rcx, [r15 + slot.offset]);
                }
            });
            x64!(e; vmovups xmm0, [r15 + result]; jmp =>done);
        };
        let slow = (step.manner == Manner::Careful).then(|| self.cold(by_reference));
        let (a, b) = vu::operands(op, seen.vf(word.fs()), seen.vf(word.ft()), seen.i, seen.q);
        let loses_carry = |field: Field| is_short(a[field.index()]) && !is_short(b[field.index()]);
        let carry = if dest.iter().any(loses_carry) { Carry::Likely } else { Carry::Unlikely };
        self.compute(Base::OWN, instruction, wanted, carry, slow);
        if wants_flags {
            x64!(self; mov [r15 + slot.offset + field!(FlagUpdate, mac)], dx; mov [r15 + slot.offset + field!(FlagUpdate, status)], ax);
        } else if op.operation == Operation::Clip {
            x64!(self; mov [r15 + slot.offset + field!(FlagUpdate, clipped)], ax);
        }
        flags.keep_result(self);
        // What the host takes for infinity or NaN stays one through every later sum.
        if slow.is_none() && row.writes.contains(Resources::MAC) && !step.is_passed_on {
            self.record_exponents(lanes(dest), EXPONENTS);
        }
        x64!(self; =>done);
    }

    /// Goes to `slow`, with nothing changed, for a result at the ends of the range.
    pub fn macro_upper(&mut self, base: Base, instruction: UpperInstruction, slow: DynamicLabel) {
        let has_flags = instruction.row.writes.contains(Resources::MAC);
        self.compute(
            base,
            instruction,
            if has_flags { Wanted::All } else { Wanted::Nothing },
            Carry::Unlikely,
            Some(slow),
        );
        if has_flags {
            x64!(self; mov [Rq(base.register) + base.offset + field!(Vu, regs.mac)], dx);
            self.update_status(base, ALL.with_conditions(Conditions::empty()));
        } else if instruction.op.operation == Operation::Clip {
            self.push_clip(base);
        }
        self.write_upper(base, instruction);
    }
}
