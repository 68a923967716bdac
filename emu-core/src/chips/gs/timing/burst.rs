//! The timing of a run of vertices that each take the same number of register writes. A sprite's pair of unlike
//! vertices counts as one here.
//!
//! The result is that of [`Timing::accept`] for each write, and of [`Timing::set_up`] and [`Timing::charge`] for
//! each primitive. But the FIFO is followed a vertex at a time. Writes leave it at least a cycle apart. So only
//! the room for a vertex's last write can decide when the GIF goes on, and no wait for room can put off when
//! the writes are carried out.

use std::ops::Range;

use bytemuck::Zeroable;

use super::page_breaks::{PageBuffer, TEXTURE_MISS};
use super::simd::{Costs, Visits};
use super::{FIFO_DEPTH, RING, Timing, WRITE};
use crate::Cycles;
use crate::chips::gs::Stats;
use crate::chips::gs::vector::{self, Ints, LANES};

/// A power of two, so that indices can wrap unchecked.
const SLOTS: usize = 128;

/// How far each stage has got.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The vertices that the GIF has sent, and when it can send the next.
    taken: usize,
    at: Cycles,
    /// As in [`Timing`].
    written: Cycles,
    set_up: Cycles,
    drawn: Cycles,
    /// The time in which a visible primitive was being set up or drawn.
    occupied: Cycles,
}

/// The way of vertices through the FIFO.
#[derive(Clone, Copy, Default)]
struct Pace {
    /// The writes in a vertex, and the time that they take if nothing holds them up.
    writes: usize,
    duration: Cycles,
    /// A vertex's last write takes the room of a write of the vertex this many before it. That write leaves
    /// the FIFO `lag_time` after its vertex begins to be carried out.
    lag: usize,
    lag_time: Cycles,
    until: Cycles,
}

impl Pace {
    /// Sends vertices until `count` have been taken. Returns whether there was time for them all.
    #[inline(always)]
    fn send(&self, count: usize, progress: &mut Progress, rooms: &mut [Cycles; SLOTS]) -> bool {
        while progress.taken < count {
            let next = (progress.at + self.duration).max(rooms[progress.taken % SLOTS] + WRITE);
            if next > self.until {
                return false;
            }
            let start = progress.written.max(progress.at);
            rooms[(progress.taken + self.lag) % SLOTS] = start + self.lag_time;
            progress.written = start + self.duration;
            progress.at = next;
            progress.taken += 1;
        }
        true
    }
}

/// Sums for the statistics, lane by lane.
#[derive(Zeroable)]
struct Totals {
    primitives: usize,
    pixels: Ints,
    breaks: Ints,
    misses: Ints,
    break_cycles: Ints,
    busy_cycles: Ints,
}

pub struct Burst {
    pace: Pace,
    progress: Progress,
    /// For each vertex, when the FIFO has room for its last write.
    rooms: [Cycles; SLOTS],
    /// No primitive of its own is drawn before this.
    start: Cycles,
    setup: Cycles,
    frame_page: PageBuffer,
    texture_page: PageBuffer,
    totals: Totals,
}

impl PageBuffer {
    /// The primitives whose first page it would hold, were those in `visible` drawn in order.
    #[inline(always)]
    fn holds(self, visits: &Visits, visible: u8) -> Ints {
        let rank = Ints::ranks_of(visible);
        let previous = Ints::numbers_of(visible).look_up(rank - Ints::splat(1));
        let open = rank.equals(Ints::splat(0)).choose(Ints::bits(self.0), visits.last.look_up(previous));
        open.equals(visits.first)
    }
}

fn sum(lanes: Ints) -> u64 {
    lanes.lanes().into_iter().map(|lane| u64::from(lane as u32)).sum()
}

impl Burst {
    pub const MOST_VERTICES: usize = SLOTS - FIFO_DEPTH;

    pub fn new() -> Self {
        Self {
            pace: Pace::default(),
            progress: Progress::default(),
            rooms: [Cycles(0); SLOTS],
            start: Cycles(0),
            setup: Cycles(0),
            frame_page: PageBuffer::default(),
            texture_page: PageBuffer::default(),
            totals: Totals::zeroed(),
        }
    }

    /// Starts at `at`, with vertices of `writes` writes each. None is taken whose writes would end after `until`.
    pub fn begin(&mut self, timing: &Timing, writes: usize, at: Cycles, until: Cycles) {
        let lag = FIFO_DEPTH / writes;
        let lag_time = WRITE * (writes - FIFO_DEPTH % writes) as u64;
        self.pace = Pace { writes, duration: WRITE * writes as u64, lag, lag_time, until };
        let mut write = timing.writes.wrapping_sub(FIFO_DEPTH + 1);
        for room in &mut self.rooms[..lag] {
            write = write.wrapping_add(writes);
            *room = timing.fifo[write % RING];
        }
        let &Timing { written, set_up, drawn, .. } = timing;
        self.progress = Progress { taken: 0, at, written, set_up, drawn, occupied: Cycles(0) };
        self.start = at.max(drawn);
        self.setup = timing.setup;
        self.frame_page = timing.frame_page;
        self.texture_page = timing.texture_page;
        self.totals = Totals::zeroed();
    }

    /// Draws the first `count` of eight primitives, each of which is complete once `needed` vertices have been
    /// taken. Returns how many there was time for.
    #[inline(always)]
    pub fn draw(&mut self, costs: &Costs, needed: Ints, count: usize) -> usize {
        // A mask is -1 where it holds.
        let visible = costs.visible.signs();
        let holds_page = self.frame_page.holds(&costs.frame, visible);
        let breaks = costs.frame.count + holds_page;
        let misses = match &costs.texture {
            Some(texture) => texture.count - !self.texture_page.holds(texture, visible),
            None => Ints::splat(0),
        };
        let frame_cycles = costs.break_cycles - (costs.first_break_cycles & holds_page);
        let break_cycles = frame_cycles + misses * Ints::bits(TEXTURE_MISS);
        let busy_cycles = (costs.stamps + break_cycles) | !costs.visible;

        let done = self.pass(&needed.lanes()[..count], &busy_cycles.lanes());

        let drawn = costs.visible & Ints::splat(done as i32).exceeds(Ints::numbers());
        let totals = &mut self.totals;
        totals.primitives += done;
        totals.pixels = totals.pixels + (costs.pixels & drawn);
        totals.breaks = totals.breaks + (breaks & drawn);
        totals.misses = totals.misses + (misses & drawn);
        totals.break_cycles = totals.break_cycles + (break_cycles & drawn);
        totals.busy_cycles = totals.busy_cycles + (busy_cycles & drawn);
        if let Some(last) = (visible & vector::first_lanes(done)).checked_ilog2() {
            self.frame_page.0 = costs.frame.last.lane(last as usize) as u32;
            if let Some(texture) = &costs.texture {
                self.texture_page.0 = texture.last.lane(last as usize) as u32;
            }
        }
        done
    }

    /// Takes primitives through the three stages. `busy_cycles` is negative for one that is not visible. Returns
    /// how many there was time for.
    #[inline(never)]
    fn pass(&mut self, needed: &[i32], busy_cycles: &[i32; LANES]) -> usize {
        let mut progress = self.progress;
        let mut done = 0;
        for (&needed, &busy) in needed.iter().zip(busy_cycles) {
            if !self.pace.send(needed as usize, &mut progress, &mut self.rooms) {
                break;
            }
            progress.written = progress.written.max(progress.set_up);
            progress.set_up = progress.written + self.setup;
            if busy >= 0 {
                let start = progress.written.max(progress.drawn);
                progress.set_up = progress.set_up.max(progress.drawn);
                progress.drawn = progress.set_up + Cycles::bus(busy as u64);
                progress.occupied += progress.drawn - start;
            }
            done += 1;
        }
        self.progress = progress;
        done
    }

    /// Sends what there is time for of the rest of `vertices`, and brings the chip up to date. Returns how many
    /// have been taken in all, and when the GIF can go on.
    pub fn end(&mut self, vertices: usize, timing: &mut Timing, stats: &mut Stats) -> (usize, Cycles) {
        // If time ran out among the primitives, this stops at the same vertex.
        self.pace.send(vertices, &mut self.progress, &mut self.rooms);
        self.refill_fifo(timing);
        timing.written = self.progress.written;
        timing.set_up = self.progress.set_up;
        timing.drawn = self.progress.drawn;
        timing.frame_page = self.frame_page;
        timing.texture_page = self.texture_page;

        let totals = &self.totals;
        stats.primitives += totals.primitives as u64;
        stats.pixels += sum(totals.pixels);
        stats.page_breaks += sum(totals.breaks);
        stats.texture_page_breaks += sum(totals.misses);
        stats.page_break_time += Cycles::bus(sum(totals.break_cycles));
        stats.busy += Cycles::bus(sum(totals.busy_cycles));
        (self.progress.taken, self.progress.at)
    }

    /// When its primitives were drawn, and how much of that they took.
    pub fn drawing_time(&self) -> (Range<Cycles>, Cycles) {
        (self.start..self.progress.drawn, self.progress.occupied)
    }

    /// Records when each of the last writes left the FIFO.
    fn refill_fifo(&self, timing: &mut Timing) {
        let Pace { writes, lag, lag_time, .. } = self.pace;
        let taken = self.progress.taken;
        let first = taken.saturating_sub(lag + 1);
        timing.writes = timing.writes.wrapping_add(first * writes);
        for &room in &self.rooms[first + lag..taken + lag] {
            let mut left = room - lag_time;
            for _ in 0..writes {
                left += WRITE;
                timing.fifo[timing.writes % RING] = left;
                timing.writes = timing.writes.wrapping_add(1);
            }
        }
    }
}
