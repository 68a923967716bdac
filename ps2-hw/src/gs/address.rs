//! Register addresses.

field_enum! {
    /// A general register's address, as an A+D quadword gives it.
    /// Registers ending in 1 or 2 exist once for each drawing context.
    Reg {
        /// No register: the write is ignored.
        Nop = 0x7f,
        Prim = 0x00,
        Rgbaq = 0x01,
        St = 0x02,
        Uv = 0x03,
        /// A vertex with fog, drawing.
        Xyzf2 = 0x04,
        /// A vertex, drawing.
        Xyz2 = 0x05,
        Tex0_1 = 0x06,
        Tex0_2 = 0x07,
        Clamp1 = 0x08,
        Clamp2 = 0x09,
        Fog = 0x0a,
        /// A vertex with fog, not drawing.
        Xyzf3 = 0x0c,
        /// A vertex, not drawing.
        Xyz3 = 0x0d,
        Tex1_1 = 0x14,
        Tex1_2 = 0x15,
        Tex2_1 = 0x16,
        Tex2_2 = 0x17,
        XyOffset1 = 0x18,
        XyOffset2 = 0x19,
        PrModeCont = 0x1a,
        PrMode = 0x1b,
        TexClut = 0x1c,
        ScanMsk = 0x22,
        MipTbp1_1 = 0x34,
        MipTbp1_2 = 0x35,
        MipTbp2_1 = 0x36,
        MipTbp2_2 = 0x37,
        TexA = 0x3b,
        FogCol = 0x3d,
        TexFlush = 0x3f,
        Scissor1 = 0x40,
        Scissor2 = 0x41,
        Alpha1 = 0x42,
        Alpha2 = 0x43,
        Dimx = 0x44,
        Dthe = 0x45,
        ColClamp = 0x46,
        Test1 = 0x47,
        Test2 = 0x48,
        Pabe = 0x49,
        Fba1 = 0x4a,
        Fba2 = 0x4b,
        Frame1 = 0x4c,
        Frame2 = 0x4d,
        Zbuf1 = 0x4e,
        Zbuf2 = 0x4f,
        BitBltBuf = 0x50,
        TrxPos = 0x51,
        TrxReg = 0x52,
        TrxDir = 0x53,
        HwReg = 0x54,
        Signal = 0x60,
        Finish = 0x61,
        Label = 0x62,
    }
}

/// A privileged register, by its offset from [`Privileged::BASE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Privileged {
    PMode = 0x00,
    SMode1 = 0x10,
    SMode2 = 0x20,
    SRfsh = 0x30,
    SyncH1 = 0x40,
    SyncH2 = 0x50,
    SyncV = 0x60,
    DispFb1 = 0x70,
    Display1 = 0x80,
    DispFb2 = 0x90,
    Display2 = 0xa0,
    ExtBuf = 0xb0,
    ExtData = 0xc0,
    ExtWrite = 0xd0,
    BgColor = 0xe0,
    Csr = 0x1000,
    Imr = 0x1010,
    BusDir = 0x1040,
    SigLblId = 0x1080,
}

impl Privileged {
    /// The physical address of the first privileged register.
    pub const BASE: u32 = 0x1200_0000;

    /// The register's physical address.
    #[inline]
    pub const fn address(self) -> u32 {
        Self::BASE + self as u32
    }

    /// The register at this offset. Each of the two banks repeats every 1 KB.
    #[inline]
    pub const fn at(offset: u32) -> Option<Self> {
        Some(match offset & 0x13f0 {
            0x00 => Self::PMode,
            0x10 => Self::SMode1,
            0x20 => Self::SMode2,
            0x30 => Self::SRfsh,
            0x40 => Self::SyncH1,
            0x50 => Self::SyncH2,
            0x60 => Self::SyncV,
            0x70 => Self::DispFb1,
            0x80 => Self::Display1,
            0x90 => Self::DispFb2,
            0xa0 => Self::Display2,
            0xb0 => Self::ExtBuf,
            0xc0 => Self::ExtData,
            0xd0 => Self::ExtWrite,
            0xe0 => Self::BgColor,
            0x1000 => Self::Csr,
            0x1010 => Self::Imr,
            0x1040 => Self::BusDir,
            0x1080 => Self::SigLblId,
            _ => return None,
        })
    }
}
