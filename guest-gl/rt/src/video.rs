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

/// Resets the GS and shows `buffer`, of [`WIDTH`] by [`HEIGHT`] pixels, in interlaced NTSC.
pub fn start(buffer: DispFb) {
    const INTERLACED: usize = 1;
    /// Each field reads every other line.
    const FIELD_MODE: usize = 0;
    const CLOCKS_PER_PIXEL: u32 = 4;
    /// Where the visible picture begins, in video clocks and lines.
    const CORNER: (u32, u32) = (652, 50);

    write_gs(Privileged::Csr, Csr::new().with_reset(true));
    let masked = Imr::new().with_masked(Events::all()).into_bits();
    // SAFETY: both calls take numbers.
    unsafe {
        syscall(Syscall::GsPutImr, [masked as usize]);
        syscall(Syscall::SetGsCrt, [INTERLACED, VideoMode::CRT_NTSC.into(), FIELD_MODE]);
    }
    let display = Display::new().with_dx(CORNER.0).with_dy(CORNER.1).with_magh(CLOCKS_PER_PIXEL - 1);
    write_gs(Privileged::Display1, display.with_dw(WIDTH * CLOCKS_PER_PIXEL - 1).with_dh(HEIGHT - 1));
    write_gs(Privileged::BgColor, BgColor::new());
    show(buffer);
    write_gs(Privileged::PMode, PMode::new().with_en1(true).with_crtmd(1).with_mmod(true).with_alp(u8::MAX));
}

/// Shows another buffer. Outside the vertical blank, the picture tears.
pub fn show(buffer: DispFb) {
    write_gs(Privileged::DispFb1, buffer);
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
