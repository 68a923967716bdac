//! Registers that test, blend and store pixels.

use bitfield_struct::bitfield;

use super::{Psm, ZPsm};

/// FOGCOL: the colour of fog.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct FogCol {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    #[bits(40)]
    __: u64,
}

field_enum! {
    /// How a pixel's alpha must compare with AREF.
    AlphaTest {
        Never = 0,
        Always = 1,
        Less = 2,
        LEqual = 3,
        Equal = 4,
        GEqual = 5,
        Greater = 6,
        NotEqual = 7,
    }
}

field_enum! {
    /// What a pixel that fails the alpha test still writes.
    AlphaFail {
        Keep = 0,
        FrameOnly = 1,
        ZOnly = 2,
        RgbOnly = 3,
    }
}

field_enum! {
    /// How a pixel's Z must compare with the buffer's.
    DepthTest {
        Never = 0,
        Always = 1,
        GEqual = 2,
        Greater = 3,
    }
}

/// TEST: the pixel tests.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Test {
    /// Test alpha.
    pub ate: bool,
    #[bits(3)]
    pub atst: AlphaTest,
    pub aref: u8,
    #[bits(2)]
    pub afail: AlphaFail,
    /// Test the destination's alpha.
    pub date: bool,
    /// The value that the top bit of the destination's alpha must have.
    pub datm: bool,
    /// Test depth. The manual forbids turning this off.
    pub zte: bool,
    #[bits(2)]
    pub ztst: DepthTest,
    #[bits(45)]
    __: u64,
}

field_enum! {
    /// A colour in the blend equation.
    BlendColor {
        Source = 0,
        Dest = 1,
        Zero = 2,
    }
}

field_enum! {
    /// The factor in the blend equation.
    BlendAlpha {
        Source = 0,
        Dest = 1,
        Fix = 2,
    }
}

/// ALPHA: blending gives `((A - B) * C >> 7) + D`.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Alpha {
    #[bits(2)]
    pub a: BlendColor,
    #[bits(2)]
    pub b: BlendColor,
    #[bits(2)]
    pub c: BlendAlpha,
    #[bits(2)]
    pub d: BlendColor,
    #[bits(24)]
    __: u32,
    pub fix: u8,
    #[bits(24)]
    __: u32,
}

/// A register of one bit: DTHE (dither), COLCLAMP (clamp colours rather than wrap them),
/// PABE (blend only where alpha's top bit is set) and FBA (set alpha's top bit on writing).
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Switch {
    pub on: bool,
    #[bits(63)]
    __: u64,
}

/// DIMX: the dither matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dimx(u64);

impl Dimx {
    /// Packs rows of offsets from -4 to 3.
    #[inline]
    pub const fn new(rows: [[i8; 4]; 4]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < 16 {
            bits |= (rows[index / 4][index % 4] as u64 & 7) << (4 * index);
            index += 1;
        }
        Self(bits)
    }

    /// The offset that is added to the colour of the pixel at (`x`, `y`).
    #[inline]
    pub const fn at(self, x: u32, y: u32) -> i8 {
        ((self.0 >> (y % 4 * 16 + x % 4 * 4)) as i8) << 5 >> 5
    }

    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub const fn into_bits(self) -> u64 {
        self.0
    }
}

impl From<Dimx> for u64 {
    fn from(dimx: Dimx) -> Self {
        dimx.0
    }
}

/// FRAME: the buffer that is drawn into.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Frame {
    /// Base, in pages.
    #[bits(9)]
    pub fbp: u32,
    #[bits(7)]
    __: u8,
    /// Width, in units of 64 pixels. The Z buffer shares it.
    #[bits(6)]
    pub fbw: u32,
    #[bits(2)]
    __: u8,
    #[bits(6)]
    pub psm: Psm,
    #[bits(2)]
    __: u8,
    /// Bits of a 32-bit colour that are left as they are.
    pub fbmsk: u32,
}

/// ZBUF: the Z buffer.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Zbuf {
    /// Base, in pages.
    #[bits(9)]
    pub zbp: u32,
    #[bits(15)]
    __: u16,
    #[bits(4)]
    pub psm: ZPsm,
    #[bits(4)]
    __: u8,
    /// Leave the buffer as it is.
    pub zmsk: bool,
    #[bits(31)]
    __: u32,
}
