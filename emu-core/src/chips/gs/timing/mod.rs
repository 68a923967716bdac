//! How long the chip is busy, worked out from geometry and state alone.
//!
//! Three stages overlap: a FIFO of register writes, set-up, and the pixel pipelines. A stage that
//! cannot hand its work on holds up the one before it, and in the end the GIF. Figures are in GS
//! cycles. None was measured by this project; docs/gs.md gives the evidence for each.

mod burst;
mod cost;
mod footprint;
mod page_breaks;
mod simd;

use std::ops::Range;

use ps2_hw::gs::{FifoState, PrimKind, Psm};

pub use self::burst::Burst;
use self::cost::Cost;
pub use self::cost::CostModel;
use self::page_breaks::{PageBuffer, TEXTURE_MISS};
pub use self::simd::{Costs, Kind};
use super::state::DrawState;
use super::transfer::Region;
use super::{Gs, Stats};
use crate::Cycles;

/// Register writes that wait between the GIF and set-up. A guess, fitted to clearbench's DMA times.
const FIFO_DEPTH: usize = 24;
const RING: usize = FIFO_DEPTH.next_power_of_two();
/// The GIF delivers one register write a cycle (documented).
const WRITE: Cycles = Cycles::bus(1);
/// Palette entries copied to the CLUT buffer each cycle. A guess.
const CLUT_ENTRIES_PER_CYCLE: u32 = 2;
/// Pixels that a local-to-local transfer moves each cycle. A guess.
const COPIED_PIXELS_PER_CYCLE: u32 = 4;

/// Cycles to set a primitive up (documented).
fn setup_cycles(kind: PrimKind, state: &DrawState) -> u64 {
    let basic = match kind {
        PrimKind::Point => 1,
        PrimKind::Sprite => 3,
        _ if state.fog.is_some() => 5,
        _ if state.gouraud || state.texturing.is_some() => 4,
        _ => 2,
    };
    basic + if state.antialias.is_some() { 4 } else { 0 }
}

/// Megabytes a second that an upload reaches (documented, for 256x256 pixels on PATH3).
fn upload_rate(psm: Psm) -> u64 {
    match psm.bits() {
        4 => 380,
        8 => 785,
        16 => 1050,
        _ => 1070,
    }
}

#[derive(Clone, Default)]
pub struct Timing {
    /// When each of the last writes left the FIFO: a ring, in which the next goes at `writes`.
    fifo: [Cycles; RING],
    writes: usize,
    /// When the latest write has been carried out.
    written: Cycles,
    /// When set-up has handed its latest primitive on.
    set_up: Cycles,
    holds_primitive: bool,
    /// When the pixel pipelines run out of work.
    drawn: Cycles,
    /// The fraction of a cycle that uploads have run over, in units of [`Self::FINE`].
    upload_fraction: u64,
    frame_page: PageBuffer,
    texture_page: PageBuffer,
    /// The time to set a primitive up, in the state in force.
    setup: Cycles,
    cost_model: CostModel,
}

impl Timing {
    const FINE: u64 = 256;

    /// Takes a register write that is offered at `at`. Returns when the next can be offered.
    #[inline(always)]
    fn accept(&mut self, at: Cycles) -> Cycles {
        let at = at.max(self.room_at());
        let writes = self.writes;
        let written = self.written.max(at) + WRITE;
        self.fifo[writes % RING] = written;
        self.written = written;
        self.writes = writes.wrapping_add(1);
        at + WRITE
    }

    /// How many writes from `at` on could be carried out by `until`, if no primitive held them up.
    #[inline(always)]
    pub fn most_writes(&self, at: Cycles, until: Cycles) -> usize {
        usize::try_from((until - self.written.max(at)).0 / WRITE.0).unwrap_or(usize::MAX)
    }

    #[inline(always)]
    fn room_at(&self) -> Cycles {
        self.fifo[self.writes.wrapping_sub(FIFO_DEPTH) % RING]
    }

    pub fn fifo_state(&self, now: Cycles) -> FifoState {
        match (self.written <= now, self.room_at() <= now) {
            (true, _) => FifoState::Empty,
            (false, true) => FifoState::Partial,
            (false, false) => FifoState::AlmostFull,
        }
    }

    /// When everything written so far has been done.
    pub fn drained(&self) -> Cycles {
        self.written.max(self.set_up).max(self.drawn)
    }

    pub fn set_state(&mut self, kind: PrimKind, state: &DrawState) {
        self.setup = Cycles::bus(setup_cycles(kind, state));
        self.cost_model = CostModel::new(state);
    }

    #[inline(always)]
    pub fn cost_model(&self) -> CostModel {
        self.cost_model
    }

    /// Every drawing kick is set up, even one that the scissor then rejects.
    #[inline(always)]
    pub fn set_up(&mut self) {
        self.written = self.written.max(self.set_up);
        self.set_up = self.written + self.setup;
        self.holds_primitive = true;
    }

    /// Passes the primitive that has been set up through the pixel pipelines. Returns when it is in the chip.
    #[inline(always)]
    pub fn charge(
        &mut self,
        Cost { pixels, stamps, frame, texture }: Cost,
        stats: &mut Stats,
    ) -> Range<Cycles> {
        let breaks = frame.count - u32::from(self.frame_page.pass(frame.first, frame.last));
        let misses = match texture {
            Some(texture) => {
                texture.crossings + u32::from(!self.texture_page.pass(texture.first, texture.last))
            }
            None => 0,
        };
        stats.page_breaks += u64::from(breaks);
        stats.texture_page_breaks += u64::from(misses);
        let breaks = Cycles::bus((breaks * frame.cycles + misses * TEXTURE_MISS).into());
        let busy = Cycles::bus(stamps.into()) + breaks;
        let start = self.set_up - self.setup;
        let handed_on = self.set_up.max(self.drawn);
        // AA1's edges follow their primitive through the pipelines, while the next is set up.
        if std::mem::take(&mut self.holds_primitive) {
            self.set_up = handed_on;
        }
        self.drawn = handed_on + busy;
        stats.pixels += u64::from(pixels);
        stats.page_break_time += breaks;
        stats.busy += busy;
        start..self.drawn
    }

    /// Work that waits for drawing to end, and that later writes wait for.
    fn occupy(&mut self, busy: Cycles, stats: &mut Stats) -> Range<Cycles> {
        let start = self.drained();
        self.written = start + busy;
        stats.busy += busy;
        start..self.written
    }

    pub fn load_clut(&mut self, entries: u32, stats: &mut Stats) -> Range<Cycles> {
        self.occupy(Cycles::bus((entries / CLUT_ENTRIES_PER_CYCLE).into()), stats)
    }

    pub fn copy(&mut self, region: Region, stats: &mut Stats) -> Range<Cycles> {
        self.occupy(Cycles::bus(region.rect.area().div_ceil(COPIED_PIXELS_PER_CYCLE).into()), stats)
    }

    pub fn flush_texture_page(&mut self) {
        self.texture_page = PageBuffer::default();
    }

    /// Takes some of `offered` quadwords of pixels: one, and more until the time passes `until`.
    /// Returns how many, and when the GIF can go on.
    pub fn upload(
        &mut self,
        psm: Psm,
        offered: usize,
        at: Cycles,
        until: Cycles,
        stats: &mut Stats,
    ) -> (usize, Cycles) {
        let per_qword =
            Cycles::SECOND.0 * Self::FINE * size_of::<u128>() as u64 / (upload_rate(psm) * 1_000_000);
        // The GIF runs ahead of memory by what the FIFO holds, two writes to a quadword.
        let lead = Cycles(per_qword * FIFO_DEPTH as u64 / 2 / Self::FINE);
        self.written = self.written.max(at);
        let time_left = until - at.max(self.drained() - lead);
        let qwords =
            (time_left.0.saturating_mul(Self::FINE) / per_qword).saturating_add(1).min(offered as u64);
        let fine = self.upload_fraction + qwords * per_qword;
        self.upload_fraction = fine % Self::FINE;
        self.occupy(Cycles(fine / Self::FINE), stats);
        (qwords as usize, (at + WRITE * (2 * qwords)).max(self.written - lead))
    }
}

impl Gs {
    /// Makes room for one register write that the GIF offers at `at`. Returns when it can offer the next.
    #[inline(always)]
    pub(crate) fn accept(&mut self, at: Cycles) -> Cycles {
        self.chip.timing.accept(at)
    }
}
