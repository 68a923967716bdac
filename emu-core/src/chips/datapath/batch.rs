//! When the chips run.
//!
//! On a console they all run at once. Switching between them at every cycle would be slow, so here they run behind the
//! EE, in *batches*. Each chip has a clock of its own. In a batch, each in turn goes as far as it can: to the batch's
//! end, or until it needs something of another. That is repeated until none can go further. Data carries the time at
//! which it arrives, so the chips overlap in emulated time although the host runs one after another.
//!
//! To *catch up* is to run batches until the EE's present time. That happens whenever the EE looks at a register of the
//! datapath, so a program never sees the lag; and at an event in between, often enough for interrupts to be timely.
//! Where batches end depends on the guest alone, so every run is the same.

use std::ops::Range;

use ps2_hw::dma::Channel;

use super::feed::FIFO_LEAD;
use super::microprograms::{run_vu0, run_vu1};
use super::{Datapath, Parts, Socket};
use crate::Cycles;
use crate::base::units::VuId;
use crate::chips::dmac;
use crate::chips::gif::Gif;
use crate::chips::vif::Wait;

/// Batches are shortest just after the EE starts something, and grow from then on.
const BATCH: Range<Cycles> = Cycles(64)..Cycles(4096);
/// While paths compete for the GIF, or channels for the bus, batches are no longer than this, so that each gets a
/// share.
const CONTESTED_BATCH: Cycles = Cycles(256);

bitflags::bitflags! {
    /// The steps of a batch.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Steps: u8 {
        const SCRATCHPAD = 1;
        const VU1_SIDE = 1 << 1;
        const PATH3 = 1 << 2;
        const VU0_SIDE = 1 << 3;
    }
}

/// Catches up to `now`. Returns whether the datapath [is busy](Datapath::is_busy) then.
#[inline]
pub(crate) fn run_until(socket: &mut impl Socket, now: Cycles) -> bool {
    let mut is_busy = socket.datapath().is_busy();
    while is_busy && socket.datapath().clock.now < now {
        is_busy = run_batch(socket, now);
    }
    let clock = &mut socket.datapath().clock;
    clock.now = clock.now.max(now);
    is_busy
}

/// Runs one batch, which ends at `limit` or earlier. Returns whether the datapath is still busy.
pub(crate) fn run_batch(socket: &mut impl Socket, limit: Cycles) -> bool {
    let (batch, busy) = socket.datapath().begin_batch(limit);
    // A program that polls has batches of a few cycles, so these matter. Each goes as far as it can in one go, and
    // starts no other.
    let has_progressed = match busy {
        Steps::VU1_SIDE => run_side(socket, VuId::Vu1, batch.end),
        Steps::VU0_SIDE => run_side(socket, VuId::Vu0, batch.end),
        Steps::PATH3 => run_path3(socket, batch.end),
        _ => run_rounds(socket, batch.end),
    };
    if has_progressed {
        socket.datapath().clock.progress_at = batch.end;
    }
    socket.flush_events();

    let Parts { datapath, notices, .. } = socket.parts();
    datapath.clock.now = batch.end;
    let is_busy = datapath.is_busy();
    datapath.dmac.settle(batch, is_busy);
    if let Some((channel, address)) = datapath.dmac.bus_error.take() {
        notices.once(format_args!("DMA channel {channel:?} stopped at {address:#010x}: no memory is there"));
    }
    is_busy
}

/// Like each of its steps, it returns whether it made progress.
#[inline(never)]
fn run_rounds(socket: &mut impl Socket, until: Cycles) -> bool {
    let mut progress = false;
    // Every step has its go in every round, so `|` must not be `||`.
    while run_scratchpad(socket, until)
        | run_side(socket, VuId::Vu1, until)
        | run_path3(socket, until)
        | run_side(socket, VuId::Vu0, until)
    {
        progress = true;
        socket.flush_events();
    }
    progress
}

/// DMAC to VIF to VU, and from VU1 on to the GIF.
fn run_side(socket: &mut impl Socket, unit: VuId, until: Cycles) -> bool {
    let mut progress = false;
    while socket.datapath().side_is_busy(unit) {
        let Parts { datapath, memory, intc, .. } = socket.parts();
        let has_decoded = datapath.feed_vif(unit, memory, intc, until);
        socket.flush_events();

        let vu_until = match socket.datapath().vif(unit).wait {
            Some(Wait::VuToReach(time)) => time,
            _ => until,
        };
        let has_run = match unit {
            VuId::Vu0 => run_vu0(socket, vu_until).is_some(),
            VuId::Vu1 => run_vu1(socket, vu_until),
        };
        progress |= has_decoded || has_run;
        if !has_decoded && (!has_run || unit == VuId::Vu1 && socket.datapath().awaits_vu1()) {
            break;
        }
    }
    progress
}

/// DMAC to GIF.
fn run_path3(socket: &mut impl Socket, until: Cycles) -> bool {
    let Parts { datapath, memory, .. } = socket.parts();
    datapath.feed_gif(memory, until)
}

/// Between RAM and the scratchpad.
fn run_scratchpad(socket: &mut impl Socket, until: Cycles) -> bool {
    let Parts { datapath, memory, .. } = socket.parts();
    datapath.dmac.run_from_spr(memory, until) | datapath.dmac.run_to_spr(memory, until)
}

impl Datapath {
    /// How long the channel's clock may show where earlier batches of an upload ended. The bus is over twice as fast as
    /// an upload, so it makes up a whole FIFO's lag in under half of this time.
    pub const UPLOAD_MEMORY: Cycles = Cycles(256);

    #[inline]
    pub fn has_work_before(&self, time: Cycles) -> bool {
        self.clock.now < time && self.is_busy()
    }

    /// No batch that ends before this time can move anything. It is known only where nothing is busy, or PATH3
    /// alone; otherwise it has passed.
    #[inline]
    pub fn still_until(&self) -> Cycles {
        if self.is_busy_beyond_path3() {
            return Cycles(0);
        }
        if !self.is_busy() {
            return Cycles::NEVER;
        }
        let channel = self.dmac.channel(Channel::Gif);
        let awaits_room = self.gif.room() == 0 && channel.qwc > 0 && channel.at <= self.clock.now;
        if awaits_room { self.gif.free_at() } else { self.gif.free_at().min(channel.at) }
    }

    /// Until this time, the datapath does nothing but bring pixels to the GS by PATH3, from a full FIFO and the data of
    /// one DMA tag. If that is not so now, the time has passed.
    ///
    /// The GS then sets the pace, and takes each quadword at the same moment however the time is cut into batches. The
    /// channel's clock does depend on the batches, but only on those of the last [`Self::UPLOAD_MEMORY`] cycles.
    #[inline]
    pub fn uploads_until(&self, ram_bytes: u32) -> Cycles {
        /// The GIF passes a quadword on as two writes, so none goes faster.
        const QUICKEST_QWORD: Cycles = Cycles::bus(2);
        let channel = self.dmac.channel(Channel::Gif);
        let image_left = self.gif.path3_image_left();
        let keeps_up = self.gif.room() == 0 && channel.at <= self.clock.now + FIFO_LEAD;
        let is_free = || self.dmac.is_active(Channel::Gif) && !self.dmac.is_paced(Channel::Gif);
        if image_left == 0 || !keeps_up || !is_free() || self.is_busy_beyond_path3() {
            return Cycles(0);
        }
        let in_memory =
            dmac::place(channel.madr).map_or(0, |place| place.room(ram_bytes) / size_of::<u128>());
        let qwords = in_memory.min(image_left.min(channel.qwc) as usize);
        self.clock.now + QUICKEST_QWORD * qwords.saturating_sub(Gif::FIFO_QWORDS) as u64
    }

    #[inline]
    fn is_busy_beyond_path3(&self) -> bool {
        self.side_is_busy(VuId::Vu1) || self.scratchpad_is_busy() || self.side_is_busy(VuId::Vu0)
    }

    /// Whether nothing on VU1's side but the microprogram can go on, until that kicks or ends.
    fn awaits_vu1(&self) -> bool {
        self.vif1.wait == Some(Wait::Vu) && self.vu1.is_running() && !self.gif.has_kick()
    }

    /// When a batch that begins at `start` ends, unless the EE looks sooner.
    pub fn batch_end(&self, start: Cycles) -> Cycles {
        start + (start - self.clock.started_at).clamp(BATCH.start, BATCH.end)
    }

    /// Returns the time that the batch covers, and the steps that have work.
    #[inline]
    fn begin_batch(&mut self, limit: Cycles) -> (Range<Cycles>, Steps) {
        // A chip that was idle or blocked until now must not use the time that has passed.
        let start = self.clock.now;
        self.dmac.idle_until(start);
        for clock in [&mut self.vif0.at, &mut self.vif1.at, &mut self.gif.fifo_at] {
            *clock = start.max(*clock);
        }
        self.gif.path3_is_fed = self.dmac.is_active(Channel::Gif);
        let mut busy = Steps::empty();
        busy.set(Steps::SCRATCHPAD, self.scratchpad_is_busy());
        busy.set(Steps::VU1_SIDE, self.side_is_busy(VuId::Vu1));
        busy.set(Steps::PATH3, self.gif.path3_has_data());
        busy.set(Steps::VU0_SIDE, self.side_is_busy(VuId::Vu0));
        let longest = start + CONTESTED_BATCH;
        let is_contested = || busy.contains(Steps::PATH3 | Steps::VU1_SIDE) || self.dmac.is_contested();
        let end = if limit > longest && is_contested() { longest } else { limit };
        (start..end, busy)
    }
}
