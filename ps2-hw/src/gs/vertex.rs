//! Registers that describe primitives and their vertices.

use bitfield_struct::bitfield;

field_enum! {
    /// What the vertices make.
    PrimKind {
        Point = 0,
        Line = 1,
        LineStrip = 2,
        Triangle = 3,
        TriangleStrip = 4,
        TriangleFan = 5,
        Sprite = 6,
        /// Reserved: draws nothing.
        Invalid = 7,
    }
}

impl PrimKind {
    /// Vertices in one primitive.
    #[inline]
    pub const fn vertices(self) -> usize {
        match self {
            Self::Point | Self::Invalid => 1,
            Self::Line | Self::LineStrip | Self::Sprite => 2,
            Self::Triangle | Self::TriangleStrip | Self::TriangleFan => 3,
        }
    }
}

/// PRIM: starts a primitive. PRMODE has the same layout, without the kind.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Prim {
    #[bits(3)]
    pub kind: PrimKind,
    /// Gouraud shading.
    pub iip: bool,
    /// Texture mapping.
    pub tme: bool,
    /// Fog.
    pub fge: bool,
    /// Alpha blending.
    pub abe: bool,
    /// Edge antialiasing.
    pub aa1: bool,
    /// Texture coordinates come from UV, not STQ.
    pub fst: bool,
    /// Draw with context 2.
    pub ctxt: bool,
    /// Fragment value control.
    pub fix: bool,
    #[bits(53)]
    __: u64,
}

/// PRMODECONT: where drawing attributes come from.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct PrModeCont {
    /// From PRIM if set, else from PRMODE.
    pub ac: bool,
    #[bits(63)]
    __: u64,
}

/// RGBAQ: the vertex colour, in which 0x80 means 1.0 for alpha and for modulation.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Rgbaq {
    pub r: u8,
    pub g: u8,
    pub b: u8,
    pub a: u8,
    /// The bits of a float.
    pub q: u32,
}

/// ST: texture coordinates, divided by Q at each pixel.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct St {
    /// The bits of a float.
    pub s: u32,
    /// The bits of a float.
    pub t: u32,
}

/// UV: texel coordinates in 10.4 fixed point.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Uv {
    #[bits(14)]
    pub u: u16,
    #[bits(2)]
    __: u8,
    #[bits(14)]
    pub v: u16,
    #[bits(34)]
    __: u64,
}

/// XYZ2 and XYZ3: a vertex, with X and Y in 12.4 fixed point.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Xyz {
    pub x: u16,
    pub y: u16,
    pub z: u32,
}

/// XYZF2 and XYZF3: a vertex with its fog coefficient.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Xyzf {
    pub x: u16,
    pub y: u16,
    #[bits(24)]
    pub z: u32,
    pub f: u8,
}

/// FOG: the vertex's fog coefficient; 0 is all fog.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Fog {
    #[bits(56)]
    __: u64,
    pub f: u8,
}

/// XYOFFSET: where the window's origin lies among vertex coordinates, in 12.4 fixed point.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct XyOffset {
    pub ofx: u16,
    #[bits(16)]
    __: u16,
    pub ofy: u16,
    #[bits(16)]
    __: u16,
}

/// SCISSOR: the window's bounds in pixels, inclusive.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct Scissor {
    #[bits(11)]
    pub x0: u16,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub x1: u16,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub y0: u16,
    #[bits(5)]
    __: u8,
    #[bits(11)]
    pub y1: u16,
    #[bits(5)]
    __: u8,
}

field_enum! {
    /// Which rows are left undrawn.
    ScanMask {
        None = 0,
        /// Even rows are not drawn.
        Even = 2,
        /// Odd rows are not drawn.
        Odd = 3,
    }
}

/// SCANMSK: draws every other row only.
#[bitfield(u64)]
#[derive(PartialEq, Eq, Hash)]
pub struct ScanMsk {
    #[bits(2)]
    pub msk: ScanMask,
    #[bits(62)]
    __: u64,
}
