//! The picture on the television.

use ps2_hw::ee::syscall::Syscall;
use ps2_hw::gs::{BgColor, Csr, DispFb, Display, Events, Imr, PMode, Privileged, VideoMode};
use ps2_hw::intc::Interrupt;

use crate::interrupt::{self, Condition, Shared};
use crate::kernel::syscall;
use crate::mmio::write_gs;

pub const WIDTH: u32 = 640;
pub const HEIGHT: u32 = 448;

/// Vertical blanks since they were first asked for.
static BLANKS: Shared<Option<u32>> = Shared::new(None);
static BLANK: Condition = Condition::new();

/// What the second read circuit mixes in.
#[derive(Clone, Copy)]
enum Mix {
    /// So many 255ths of the row below.
    NextRow(u8),
    /// Half of the buffer that starts so many pages later.
    Buffer(u32),
}

static SHOWN: Shared<(DispFb, Mix)> = Shared::new((DispFb::new(), Mix::NextRow(0)));

/// A video signal. Each is [`WIDTH`] pixels wide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Interlaced, at 59.94 fields a second.
    #[default]
    Ntsc,
    /// Interlaced, at 50.
    Pal,
    /// 480p, which needs a component cable.
    Progressive,
}

impl Mode {
    /// Rows in the picture.
    pub const fn height(self) -> u32 {
        match self {
            Self::Ntsc => HEIGHT,
            Self::Pal => 512,
            Self::Progressive => 480,
        }
    }
}

/// Resets the GS and shows `buffer`, of [`WIDTH`] by [`HEIGHT`] pixels, in interlaced NTSC.
pub fn start(buffer: DispFb) {
    start_in(Mode::Ntsc, buffer);
}

/// The same in any mode.
pub fn start_in(mode: Mode, buffer: DispFb) {
    start_with(mode, buffer, Mix::NextRow(0));
}

/// The same, but each buffer that is shown is averaged with the one that starts `pages` after it. That takes the
/// second read circuit, so [`filter_flicker`] does nothing.
pub fn start_mixing(mode: Mode, buffer: DispFb, pages: u32) {
    start_with(mode, buffer, Mix::Buffer(pages));
}

fn start_with(mode: Mode, buffer: DispFb, mix: Mix) {
    const CRT_480P: u16 = 0x50;
    /// Each field reads every other line.
    const FIELD_MODE: usize = 0;
    // The corner is where the visible picture begins, in video clocks and lines.
    let (crt, clocks_per_pixel, corner) = match mode {
        Mode::Ntsc => (VideoMode::CRT_NTSC, 4, (652, 50)),
        Mode::Pal => (VideoMode::CRT_PAL, 4, (680, 72)),
        Mode::Progressive => (CRT_480P, 2, (312, 35)),
    };

    write_gs(Privileged::Csr, Csr::new().with_reset(true));
    let masked = Imr::new().with_masked(Events::all()).into_bits();
    // SAFETY: both calls take numbers.
    unsafe {
        syscall(Syscall::GsPutImr, [masked as usize]);
        syscall(Syscall::SetGsCrt, [(mode != Mode::Progressive).into(), crt.into(), FIELD_MODE]);
    }
    let display = Display::new().with_dx(corner.0).with_dy(corner.1).with_magh(clocks_per_pixel - 1);
    let display = display.with_dw(WIDTH * clocks_per_pixel - 1);
    write_gs(Privileged::Display1, display.with_dh(mode.height() - 1));
    let second_rows = mode.height() - u32::from(matches!(mix, Mix::NextRow(_)));
    write_gs(Privileged::Display2, display.with_dh(second_rows - 1));
    write_gs(Privileged::BgColor, BgColor::new());
    show(buffer);
    set_mix(mix);
}

/// Shows another buffer. Outside the vertical blank, the picture tears.
pub fn show(buffer: DispFb) {
    SHOWN.with(|(shown, mix)| {
        *shown = buffer;
        write_gs(Privileged::DispFb1, buffer);
        match *mix {
            Mix::NextRow(0) => {}
            Mix::NextRow(_) => write_gs(Privileged::DispFb2, buffer.with_dby(buffer.dby() + 1)),
            Mix::Buffer(pages) => write_gs(Privileged::DispFb2, buffer.with_fbp(buffer.fbp() + pages)),
        }
    });
}

/// Mixes `share` 255ths of the row below into each row, so that thin lines show in both fields.
pub fn filter_flicker(share: u8) {
    if SHOWN.with(|(_, mix)| matches!(mix, Mix::NextRow(_))) {
        set_mix(Mix::NextRow(share));
    }
}

fn set_mix(mix: Mix) {
    show(SHOWN.with(|shown| {
        shown.1 = mix;
        shown.0
    }));
    let share = match mix {
        Mix::NextRow(share) => share,
        Mix::Buffer(_) => u8::MAX / 2,
    };
    let merge = PMode::new().with_en1(true).with_en2(share != 0).with_crtmd(1).with_mmod(true);
    write_gs(Privileged::PMode, merge.with_alp(u8::MAX - share));
}

/// How many vertical blanks have begun since the first call of this or [`wait_vblank`].
pub fn vblanks() -> u32 {
    BLANKS.with(|blanks| blanks.or_else(|| blanks.replace(0))).unwrap_or_else(|| {
        interrupt::on(Interrupt::VblankStart, count_blank);
        0
    })
}

/// Sleeps until the next vertical blank begins.
pub fn wait_vblank() {
    let before = Some(vblanks());
    BLANK.wait_until(|| BLANKS.with(|blanks| *blanks != before));
}

fn count_blank() {
    BLANKS.with(|blanks| *blanks = blanks.map(|count| count.wrapping_add(1)));
    crate::time::extend_count();
    BLANK.notify();
}
