//! Video modes.

/// A video signal that SetGsCrt can select.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VideoMode {
    #[default]
    Ntsc,
    Pal,
    Dtv480p,
    Dtv576p,
    Dtv720p,
    Dtv1080i,
    /// A computer monitor's mode.
    Vesa {
        /// Visible scanlines.
        height: u16,
        /// Frames a second.
        hertz: u8,
    },
}

impl VideoMode {
    /// SetGsCrt's code for NTSC.
    pub const CRT_NTSC: u16 = 2;
    /// SetGsCrt's code for PAL.
    pub const CRT_PAL: u16 = 3;

    /// The mode that SetGsCrt's second argument names.
    #[inline]
    pub const fn from_crt_mode(code: u16) -> Option<Self> {
        const fn vesa(height: u16, rates: &[u8], index: u16) -> VideoMode {
            VideoMode::Vesa { height, hertz: rates[index as usize] }
        }
        Some(match code {
            0 | Self::CRT_NTSC | 0x72 | 0x82 => Self::Ntsc,
            1 | Self::CRT_PAL | 0x73 | 0x83 => Self::Pal,
            0x1a..=0x1d => vesa(480, &[60, 72, 75, 85], code - 0x1a),
            0x2a..=0x2e => vesa(600, &[56, 60, 72, 75, 85], code - 0x2a),
            0x3b..=0x3e => vesa(768, &[60, 70, 75, 85], code - 0x3b),
            0x4a..=0x4b => vesa(1024, &[60, 75], code - 0x4a),
            0x50 => Self::Dtv480p,
            0x51 => Self::Dtv1080i,
            0x52 => Self::Dtv720p,
            0x53 => Self::Dtv576p,
            _ => return None,
        })
    }
}
