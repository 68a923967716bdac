//! Pictures that change while they are being shown.
//!
//! Most programs change the display once a field at most, and their picture is read in one go when it is asked for.
//! One that *races the beam* does so at several moments of each field. It changes the display's registers; or it counts
//! scanlines by their interrupts, and draws into the part of the shown buffer that the beam is not in. Its picture is
//! read as the beam goes: before each change of a register, and at each of those interrupts.

use super::Gs;
use super::memory::Buffer;
use super::output::{Layout, shows_start_of};
use super::render::{Command, ReadRows};
use super::video::DisplayRegisters;
use crate::Cycles;

#[derive(Clone, Default)]
pub struct Scan {
    /// When this field's vertical sync started. None in the blank before that.
    pub vsync_at: Option<Cycles>,
    /// The scanlines of this field on which the display has changed, and the last of them.
    changes: u32,
    last_change: Option<i32>,
    /// One of those was a line of the picture.
    is_torn: bool,
    /// The last field was raced, so this one is read as the beam goes.
    is_following: bool,
    /// That of this field, once the renderer has been asked for some of its rows.
    layout: Option<Layout>,
    /// How many primitives had been drawn at the last scanline's interrupt.
    primitives: u64,
}

impl Gs {
    /// The first line of the picture that the beam has yet to start.
    fn next_scanline(&self, now: Cycles) -> i32 {
        let video = &self.chip.video;
        let since_vsync = video.scan.vsync_at.map_or(0, |at| now.0.saturating_sub(at.0));
        // DISPLAY counts the lines of both fields.
        ((since_vsync / video.timing().scanline.0 + 1) << u32::from(video.alternates())) as i32
    }

    /// The display has just changed. Its registers were `before`.
    pub(super) fn follow_beam(&mut self, before: &DisplayRegisters, now: Cycles) {
        let scanline = self.next_scanline(now);
        let video = &mut self.chip.video;
        if video.scan.last_change.replace(scanline) == Some(scanline) {
            return;
        }
        video.scan.changes += 1;
        video.scan.is_torn |= Layout::new(before, video.doubles_rows()).has_scanline(scanline);
        self.read_if_following(before, scanline);
    }

    /// A scanline ends at `now`.
    pub(crate) fn end_scanline(&mut self, now: Cycles) {
        self.hblank();
        if !self.wants_hblank() {
            return;
        }
        let video = &mut self.chip.video;
        let display = video.display.clone();
        let primitives = self.chip.stats.primitives;
        let has_drawn = std::mem::replace(&mut video.scan.primitives, primitives) != primitives;
        let frame = self.chip.registers.context().frame;
        let target = Buffer::at_page(frame.fbp(), frame.fbw(), frame.psm());
        if has_drawn && shows_start_of(&display, video.doubles_rows(), target) {
            self.follow_beam(&display, now);
        } else {
            self.read_if_following(&display, self.next_scanline(now));
        }
    }

    fn read_if_following(&mut self, registers: &DisplayRegisters, scanline: i32) {
        let video = &self.chip.video;
        let is_in_picture = || Layout::new(registers, video.doubles_rows()).has_scanline(scanline);
        if video.scan.is_following && (video.scan.layout.is_some() || is_in_picture()) {
            self.read_up_to(registers, Some(scanline));
        }
    }

    fn read_up_to(&mut self, registers: &DisplayRegisters, end: Option<i32>) {
        self.flush_upload();
        let video = &mut self.chip.video;
        let doubles_rows = video.doubles_rows();
        let layout = *video.scan.layout.get_or_insert_with(|| Layout::new(registers, doubles_rows));
        let rows = ReadRows { layout, registers: registers.clone(), end };
        self.backend.submit(Command::ReadRows(Box::new(rows)));
    }

    pub(super) fn finish_scan(&mut self) {
        let scan = &self.chip.video.scan;
        let is_raced = scan.is_torn && scan.changes > 1;
        if is_raced && scan.layout.is_some() {
            self.read_up_to(&self.chip.video.display.clone(), None);
        } else if scan.is_following {
            self.backend.submit(Command::ForgetRows);
        }
        let primitives = self.chip.stats.primitives;
        self.chip.video.scan = Scan { is_following: is_raced, primitives, ..Scan::default() };
    }
}
