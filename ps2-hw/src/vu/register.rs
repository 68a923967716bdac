//! Register numbers, and the four fields of a floating-point register.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// One of the 32 floating-point registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VfReg(u8);

impl VfReg {
    /// Always (0, 0, 0, 1).
    pub const ZERO: Self = Self(0);

    /// The register that the low five bits name.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 31)
    }

    pub const fn into_bits(self) -> u8 {
        self.0
    }

    /// Below 32, in a way the optimiser can see.
    pub const fn index(self) -> usize {
        (self.0 & 31) as usize
    }
}

impl fmt::Display for VfReg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "vf{:02}", self.0)
    }
}

/// One of the 16 integer registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViReg(u8);

impl ViReg {
    /// Always 0.
    pub const ZERO: Self = Self(0);
    /// Where FCAND, FCEQ and FCOR leave their result.
    pub const ONE: Self = Self(1);

    /// The register that the low four bits name. Instructions have room for a fifth, which is ignored.
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 15)
    }

    pub const fn into_bits(self) -> u8 {
        self.0
    }

    /// Below 16, in a way the optimiser can see.
    pub const fn index(self) -> usize {
        (self.0 & 15) as usize
    }
}

impl fmt::Display for ViReg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "vi{:02}", self.0)
    }
}

/// One 32-bit field of a floating-point register or of a quadword in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    X,
    Y,
    Z,
    W,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    pub const fn from_bits(bits: u8) -> Self {
        Self::ALL[bits as usize & 3]
    }

    pub const fn into_bits(self) -> u8 {
        self as u8
    }

    /// The position in memory: x is first.
    pub const fn index(self) -> usize {
        self as usize
    }

    pub const fn letter(self) -> char {
        b"xyzw"[self as usize] as char
    }

    /// The field that a letter of either case names.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|field| field.letter().eq_ignore_ascii_case(&letter))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Write::write_char(f, self.letter())
    }
}

/// A set of fields. Its bits are in the order of `dest` and of the MAC flags: x is 8 and w is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields(u8);

impl Fields {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(0b1000);
    pub const Y: Self = Self(0b0100);
    pub const Z: Self = Self(0b0010);
    pub const W: Self = Self(0b0001);
    pub const XY: Self = Self(0b1100);
    pub const XZ: Self = Self(0b1010);
    pub const XYZ: Self = Self(0b1110);
    pub const XYZW: Self = Self(0b1111);

    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 15)
    }

    pub const fn into_bits(self) -> u8 {
        self.0
    }

    pub const fn only(field: Field) -> Self {
        Self(Self::X.0 >> field as u8)
    }

    pub const fn contains(self, field: Field) -> bool {
        self.intersects(Self::only(field))
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The fields from x to w.
    pub fn iter(self) -> impl Iterator<Item = Field> + Clone {
        Field::ALL.into_iter().filter(move |&field| self.contains(field))
    }

    /// The source fields that MR32 moves into these: y goes to x, and x to w.
    pub const fn before_rotation(self) -> Self {
        Self::from_bits(self.0 >> 1 | self.0 << 3)
    }
}

impl From<Field> for Fields {
    fn from(field: Field) -> Self {
        Self::only(field)
    }
}

impl BitOr for Fields {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Fields {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Fields {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Fields {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_bits(!self.0)
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|field| field.fmt(f))
    }
}
