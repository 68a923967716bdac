//! What one instruction word reads and writes.

use super::{Fields, Lower, Operand, Resources, Row, Slot, Upper, VfReg, ViReg};

/// Some fields of a VF register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VfAccess {
    pub register: VfReg,
    pub fields: Fields,
}

impl VfAccess {
    pub fn overlaps(self, other: Self) -> bool {
        self.register == other.register && self.fields.intersects(other.fields)
    }
}

/// The effects of one instruction. VF00 and VI00 are left out: nothing changes them, so nothing waits for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub vf_reads: [Option<VfAccess>; 2],
    pub vf_write: Option<VfAccess>,
    pub vi_reads: [Option<ViReg>; 2],
    pub vi_write: Option<ViReg>,
    pub reads: Resources,
    pub writes: Resources,
    /// The fields of ACC or of memory that are touched, if `reads` or `writes` has them.
    pub fields: Fields,
}

impl Operand {
    /// Where the operand's register number is encoded.
    pub const fn slot(self) -> Option<Slot> {
        match self {
            Self::VfOut(slot) | Self::VfIn(slot) | Self::VfScalar(slot) => Some(slot),
            Self::ViOut(slot) | Self::ViIn(slot) | Self::Offset(slot) | Self::Indirect(slot) => Some(slot),
            Self::PostIncrement(slot) | Self::PreDecrement(slot) => Some(slot),
            Self::VfRotated => Some(Slot::S),
            Self::VfBroadcast => Some(Slot::T),
            _ => None,
        }
    }

    /// Whether the operand reads a VI register.
    pub const fn reads_vi(self) -> bool {
        matches!(self, Self::ViIn(_) | Self::Offset(_) | Self::Indirect(_)) || self.steps_vi()
    }

    /// Whether the operand writes a VI register.
    pub const fn writes_vi(self) -> bool {
        matches!(self, Self::ViOut(_) | Self::ViOne) || self.steps_vi()
    }

    const fn steps_vi(self) -> bool {
        matches!(self, Self::PostIncrement(_) | Self::PreDecrement(_))
    }
}

impl Row {
    /// The fields of `operand` that `word` reads or writes, if it is a VF register.
    pub const fn operand_fields(&self, operand: Operand, word: u32) -> Option<Fields> {
        Some(match operand {
            Operand::VfOut(_) | Operand::VfIn(_) => self.fields(word),
            Operand::VfRotated => self.fields(word).before_rotation(),
            Operand::VfBroadcast => Fields::only(Upper::from_bits(word).bc()),
            Operand::VfScalar(Slot::T) => Fields::only(Lower::from_bits(word).ftf()),
            Operand::VfScalar(_) => Fields::only(Lower::from_bits(word).fsf()),
            _ => return None,
        })
    }

    /// What `word`, an instance of this row, reads and writes.
    pub fn access(&self, word: u32) -> Access {
        let mut access =
            Access { reads: self.reads, writes: self.writes, fields: self.fields(word), ..Access::default() };
        for &operand in self.operands {
            let number = operand.slot().map_or(ViReg::ONE.into_bits(), |slot| slot.extract(word));
            if let Some(fields) = self.operand_fields(operand, word) {
                let register = VfReg::from_bits(number);
                if register == VfReg::ZERO || fields.is_empty() {
                    continue;
                }
                match operand {
                    Operand::VfOut(_) => access.vf_write = Some(VfAccess { register, fields }),
                    _ => append(&mut access.vf_reads, VfAccess { register, fields }),
                }
                continue;
            }
            let register = ViReg::from_bits(number);
            if register != ViReg::ZERO && operand.reads_vi() {
                append(&mut access.vi_reads, register);
            }
            if register != ViReg::ZERO && operand.writes_vi() {
                access.vi_write = Some(register);
            }
        }
        access
    }
}

fn append<T>(list: &mut [Option<T>; 2], item: T) {
    list[usize::from(list[0].is_some())] = Some(item);
}
