//! A VU's registers.

use bytemuck::cast;
use ps2_hw::vu::control::{MacFlags, Status, register};
use ps2_hw::vu::{Field, Fields, VfReg, ViReg};

use crate::base::float::Float;

/// Fields x, y, z and w.
pub type Vector = [Float; 4];

pub(super) const VF00: Vector = [Float::ZERO, Float::ZERO, Float::ZERO, Float::ONE];
pub(super) const CLIP_BITS: u32 = 0xFF_FFFF;
pub(super) const R_BITS: u32 = 0x7F_FFFF;
pub(super) const FLOAT_REGISTERS: usize = 32;
pub(super) const INTEGER_REGISTERS: usize = 16;
/// VU1's registers repeat after so many quadwords of VU0's addresses.
pub(super) const MAPPED_REGISTERS: usize = 64;

/// The registers as instructions see them. Q, P and the flags change only when a result lands.
#[derive(Clone, Debug, PartialEq, Eq)]
// No vector may straddle two of the host's cache lines.
#[repr(C, align(16))]
pub struct Registers {
    pub(super) vf: [Vector; FLOAT_REGISTERS],
    pub(super) vi: [u16; INTEGER_REGISTERS],
    pub acc: Vector,
    pub q: Float,
    pub p: Float,
    pub i: Float,
    /// The random generator's 23 bits.
    pub r: u32,
    pub mac: MacFlags,
    pub status: Status,
    /// The last four CLIP results, six bits each, the latest lowest.
    pub clip: u32,
    /// What XTOP reads.
    pub top: u16,
    /// What XITOP reads.
    pub itop: u16,
}

impl Default for Registers {
    fn default() -> Self {
        let mut vf = [Vector::default(); 32];
        vf[0] = VF00;
        Self {
            vf,
            vi: [0; 16],
            acc: [Float::ZERO; 4],
            q: Float::ZERO,
            p: Float::ZERO,
            i: Float::ZERO,
            r: 0,
            mac: MacFlags::default(),
            status: Status::default(),
            clip: 0,
            top: 0,
            itop: 0,
        }
    }
}

/// `new` in `fields`, and `old` in the others.
#[inline]
pub(crate) fn blend<T: Copy>(old: [T; 4], new: [T; 4], fields: Fields) -> [T; 4] {
    Field::ALL.map(|field| if fields.contains(field) { new[field.index()] } else { old[field.index()] })
}

impl Registers {
    #[inline]
    pub fn vf(&self, register: VfReg) -> Vector {
        self.vf[register.index()]
    }

    /// VF00 keeps its value.
    #[inline]
    pub fn set_vf(&mut self, register: VfReg, value: Vector) {
        if register != VfReg::ZERO {
            self.vf[register.index()] = value;
        }
    }

    #[inline]
    pub(super) fn set_fields(&mut self, register: VfReg, fields: Fields, value: Vector) {
        self.set_vf(register, blend(self.vf(register), value, fields));
    }

    #[inline]
    pub fn vi(&self, register: ViReg) -> u16 {
        self.vi[register.index()]
    }

    /// VI00 keeps its value.
    #[inline]
    pub fn set_vi(&mut self, register: ViReg, value: u16) {
        self.vi[register.index()] = value;
        self.vi[0] = 0;
    }

    /// One of the control registers that are the unit's own.
    pub(crate) fn control(&self, number: usize) -> u32 {
        match number {
            0..INTEGER_REGISTERS => self.vi[number].into(),
            register::STATUS => self.status.into_bits().into(),
            register::MAC => self.mac.into_bits().into(),
            register::CLIP => self.clip,
            register::R => self.r,
            register::I => self.i.0,
            register::Q => self.q.0,
            register::P => self.p.0,
            _ => 0,
        }
    }

    pub(crate) fn set_control(&mut self, number: usize, value: u32) {
        match number {
            0..INTEGER_REGISTERS => self.set_vi(ViReg::from_bits(number as u8), value as u16),
            register::STATUS => self.status = self.status.with_sticky_of(Status::from_bits(value as u16)),
            register::CLIP => self.clip = value & CLIP_BITS,
            register::R => self.r = value & R_BITS,
            register::I => self.i = Float(value),
            register::Q => self.q = Float(value),
            _ => {}
        }
    }

    /// VU1's registers as they lie above VU0's data memory: 32 VF, then the control registers, a quadword each.
    pub(super) fn mapped(&self, index: usize) -> Vector {
        match index % MAPPED_REGISTERS {
            vf @ 0..FLOAT_REGISTERS => self.vf[vf],
            control => cast(u128::from(self.control(control - FLOAT_REGISTERS))),
        }
    }

    pub(super) fn set_mapped(&mut self, index: usize, value: Vector) {
        match index % MAPPED_REGISTERS {
            vf @ 0..FLOAT_REGISTERS => self.set_vf(VfReg::from_bits(vf as u8), value),
            control => self.set_control(control - FLOAT_REGISTERS, value[0].0),
        }
    }
}
