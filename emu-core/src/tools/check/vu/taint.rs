//! A mark on a value that a console would not have computed alike. It spreads to all that is made from it.

use bitfield_struct::bitfield;
use ps2_hw::vu::{Field, VfReg, ViReg};

use crate::tools::check::Hazard;

/// Why a value is marked. Where two marks meet, the later cause here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Cause {
    None,
    UnwrittenVf,
    UnwrittenVi,
    UnwrittenMemory,
    UnwrittenSpecial,
    Early,
    /// An UNPACK changed the quadword after the program had started.
    Overwritten,
}

impl Cause {
    const fn into_bits(self) -> u8 {
        self as u8
    }

    const fn from_bits(bits: u8) -> Self {
        use Cause::*;
        [None, UnwrittenVf, UnwrittenVi, UnwrittenMemory, UnwrittenSpecial, Early, Overwritten, None]
            [bits as usize]
    }
}

/// The registers that have names and no numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Special {
    Q,
    P,
    Mac,
    Clip,
    Acc,
    I,
}

impl Special {
    pub const fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    const NAMES: [&str; 6] = ["Q", "P", "the MAC flags", "the clipping flags", "ACC", "I"];
}

#[bitfield(u32)]
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Taint {
    /// The pair that first read it, if one has.
    #[bits(11)]
    pub pc: u16,
    pub is_read: bool,
    #[bits(2)]
    field: Field,
    /// A register's number, a quadword's address, or a [`Special`].
    #[bits(15)]
    pub subject: u16,
    #[bits(3)]
    pub cause: Cause,
}

/// One for each field.
pub(super) type Taints = [Taint; 4];

impl Taint {
    pub const CLEAN: Self = Self::new();

    pub fn of(cause: Cause, subject: usize) -> Self {
        Self::new().with_cause(cause).with_subject(subject as u16)
    }

    pub fn of_fields(cause: Cause, subject: usize) -> Taints {
        Field::ALL.map(|field| Self::of(cause, subject).with_field(field))
    }

    /// As the pair at `pc` reads it.
    #[inline]
    pub fn read_by(self, pc: u16) -> Self {
        if self == Self::CLEAN || self.is_read() { self } else { self.with_pc(pc).with_is_read(true) }
    }

    pub fn hazard(self) -> Hazard {
        match self.cause() {
            Cause::Early => Hazard::VuEarlyRead,
            Cause::Overwritten => Hazard::VuMemoryInUse,
            _ => Hazard::VuUnwritten,
        }
    }

    /// What the pair that first read it did.
    pub fn describe(self) -> String {
        let subject = self.subject();
        let field = self.field().letter();
        let special = || Special::NAMES[usize::from(subject)];
        match self.cause() {
            Cause::UnwrittenVf => {
                format!("{}.{field}, which nothing has written", VfReg::from_bits(subject as u8))
            }
            Cause::UnwrittenVi => format!("{}, which nothing has written", ViReg::from_bits(subject as u8)),
            Cause::UnwrittenMemory => format!("quadword {subject}.{field}, which nothing has written"),
            Cause::UnwrittenSpecial | Cause::None => format!("{}, which nothing has written", special()),
            Cause::Early => format!("{} before this program's first result arrives there", special()),
            Cause::Overwritten => {
                format!("quadword {subject}, which an UNPACK changed after this program started")
            }
        }
    }
}
