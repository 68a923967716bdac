//! The read circuits, the merge, and the video signal.

use super::rig::*;
use crate::Cycles;
use crate::chips::gs::Picture;

const FIRST_ALONE: PMode = PMode::new().with_en1(true).with_mmod(true).with_alp(0xff);

fn dispfb(Buffer { base, width, psm }: Buffer) -> DispFb {
    DispFb::new().with_fbp(base / BLOCKS_PER_PAGE).with_fbw(width).with_psm(psm)
}

/// A circuit of `width` pixels of `clocks` each, by `height` scanlines.
fn display(width: u32, clocks: u32, height: u32) -> Display {
    Display::new().with_magh(clocks - 1).with_dw(width * clocks - 1).with_dh(height - 1)
}

fn reds(picture: Picture) -> Vec<Vec<u8>> {
    picture
        .rgb
        .chunks(3 * picture.width as usize)
        .map(|row| row.iter().step_by(3).copied().collect())
        .collect()
}

fn showing(buffer: Buffer, display: Display) -> Rig {
    let mut rig = Rig::new();
    rig.poke(Privileged::PMode, FIRST_ALONE);
    rig.poke(Privileged::DispFb1, dispfb(buffer));
    rig.poke(Privileged::Display1, display);
    rig
}

#[test]
fn with_no_circuit_the_picture_is_the_background() {
    let mut rig = Rig::new();
    rig.poke(Privileged::BgColor, BgColor::new().with_r(1).with_g(2).with_b(3));
    assert_eq!(rig.gs.screenshot(), Picture { width: 640, height: 448, rgb: [1, 2, 3].repeat(640 * 448) });
}

#[test]
fn a_circuit_reads_its_window_of_the_buffer_unscaled() {
    let narrow = in_format(TEXTURE, Psm::Ct16);
    let mut rig = showing(narrow, display(2, 4, 4).with_magv(1).with_dx(600).with_dy(50));
    rig.upload(narrow, Rect::new(5, 7, 2, 2), &[1, 2, 3, 4]);
    rig.poke(Privileged::DispFb1, dispfb(narrow).with_dbx(5).with_dby(7));
    assert_eq!(reds(rig.gs.screenshot()), [[8, 16], [24, 32]]);
}

#[test]
fn interlaced_frame_mode_halves_the_height() {
    let mut rig = showing(FRAME, display(640, 4, 448));
    for (interlaced, frame_mode, height) in [(true, false, 448), (true, true, 224), (false, true, 448)] {
        rig.gs.set_crt(VideoMode::Ntsc, interlaced, frame_mode);
        assert_eq!(rig.gs.screenshot().height, height);
    }
}

#[test]
fn two_circuits_merge_at_the_finer_magnification() {
    let mut rig = showing(FRAME, display(2, 4, 1));
    rig.upload_row(FRAME, &[0x8000_0000 | 200, 0x2000_0000 | 200]);
    rig.upload_row(TEXTURE, &[100, 101, 102]);
    rig.poke(Privileged::DispFb2, dispfb(TEXTURE));
    rig.poke(Privileged::Display2, display(3, 2, 1).with_dx(4));
    rig.poke(Privileged::BgColor, BgColor::new().with_r(20));
    let both = PMode::new().with_en1(true).with_en2(true);
    let merges = [
        (both, [200, 200, 125, 126, 102]),
        (both.with_mmod(true).with_alp(0x80), [110, 110, 150, 151, 102]),
        (both.with_slbg(true), [200, 200, 65, 65, 20]),
    ];
    for (pmode, expected) in merges {
        rig.poke(Privileged::PMode, pmode);
        assert_eq!(reds(rig.gs.screenshot()), [expected]);
    }
}

#[test]
fn the_window_averages_fields_that_stand_still_and_follows_what_moves() {
    let mut rig = showing(FRAME, display(2, 4, 2));
    rig.gs.set_crt(VideoMode::Ntsc, true, true);
    for field in 0..6 {
        rig.upload_row(FRAME, &[field % 2 * 100, field]);
        rig.gs.vblank_start(rig.now);
        let picture = reds(rig.gs.window_picture());
        assert_eq!(picture, [[if field < 2 { field * 100 } else { 50 } as u8, field as u8]]);
    }
}

#[test]
fn rows_that_are_drawn_behind_the_beam_do_not_show_if_the_program_counts_scanlines() {
    for (counts_scanlines, expected) in [(true, [[1], [1], [2], [2]]), (false, [[2]; 4])] {
        let mut rig = showing(FRAME, display(1, 4, 4).with_dy(40));
        rig.gs.set_crt(VideoMode::Dtv480p, false, false);
        rig.target(FRAME);
        let unmasked = if counts_scanlines { Events::HSINT } else { Events::empty() };
        rig.poke(Privileged::Imr, Imr::new().with_masked(Events::all() - unmasked));
        for _ in 0..3 {
            rig.gs.vblank_start(rig.now);
            for line in 1..525 {
                rig.now += rig.gs.video_timing().scanline;
                rig.gs.end_scanline(rig.now);
                if let Some(red) = [10, 41].iter().position(|&other| other == line) {
                    rig.fill(SPRITE, Rect::new(0, 0, 1, 4), red as u32 + 1, 0);
                }
            }
        }
        rig.gs.vblank_start(rig.now);
        assert_eq!(reds(rig.gs.screenshot()), expected);
    }
}

#[test]
fn a_buffer_that_changes_within_each_field_shows_from_that_line_on() {
    let mut rig = showing(FRAME, display(1, 4, 4).with_dy(40));
    rig.gs.set_crt(VideoMode::Dtv480p, false, false);
    let column = Rect::new(0, 0, 1, 4);
    let scanline = rig.gs.video_timing().scanline;
    rig.upload(TEXTURE, column, &[5, 6, 7, 8]);
    for _ in 0..3 {
        rig.gs.vblank_start(rig.now);
        let start = rig.now;
        rig.poke(Privileged::DispFb1, dispfb(FRAME));
        rig.upload(FRAME, column, &[1, 2, 3, 4]);
        rig.now = start + scanline * 41;
        rig.poke(Privileged::DispFb1, dispfb(TEXTURE));
        // The beam has passed these rows.
        rig.upload(FRAME, column, &[9; 4]);
        rig.now = start + scanline * 525;
    }
    rig.gs.vblank_start(rig.now);
    let mut restored = Rig::new();
    restored.gs.restore(&rig.gs.snapshot());
    for gs in [&mut rig.gs, &mut restored.gs] {
        assert_eq!(reds(gs.screenshot()), [[1], [2], [7], [8]]);
    }
    rig.gs.vblank_start(rig.now);
    assert_eq!(reds(rig.gs.screenshot()), [[5], [6], [7], [8]]);
}

#[test]
fn each_mode_has_its_field_rate() {
    let mut rig = Rig::new();
    let rates = [
        (2, true, 5994),
        (2, false, 5983),
        (3, true, 5000),
        (3, false, 4976),
        (0x50, false, 5994),
        (0x1c, false, 7500),
    ];
    for (code, interlaced, centihertz) in rates {
        rig.gs.set_crt(VideoMode::from_crt_mode(code).unwrap(), interlaced, false);
        assert_eq!((100.0 / rig.gs.video_timing().field.seconds()).round() as u32, centihertz, "mode {code}");
    }
    rig.gs.set_crt(VideoMode::Ntsc, true, false);
    rig.poke(Privileged::SMode1, SMode1::new().with_cmod(ColorSystem::Pal));
    assert_eq!(rig.gs.video_timing().field * 50, Cycles::SECOND);
}

#[test]
fn field_alternates_only_when_interlaced() {
    for (interlaced, expected) in [(true, [true, false, true]), (false, [true; 3])] {
        let mut rig = Rig::new();
        rig.gs.set_crt(VideoMode::Pal, interlaced, false);
        let fields = [(); 3].map(|()| {
            rig.gs.vblank_start(rig.now);
            rig.csr().field()
        });
        assert_eq!(fields, expected);
    }
}

#[test]
fn a_flip_is_a_new_buffer_at_a_vertical_blank() {
    let mut rig = showing(FRAME, display(2, 4, 2));
    for (buffer, flips) in [(FRAME, 1), (FRAME, 1), (TEXTURE, 2), (FRAME, 3)] {
        rig.poke(Privileged::DispFb1, dispfb(buffer));
        rig.gs.vblank_start(rig.now);
        assert_eq!(rig.gs.stats().flips, flips);
    }
}
