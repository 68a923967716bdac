//! From the DMAC into a VIF, and into the GIF.
//!
//! Each has a FIFO in front of it. While that is empty, data bypasses it and is decoded straight from memory, which
//! spares a copy; the channel's clock is then set as if the FIFO had been in between.

use ps2_hw::dma::Channel;
use ps2_hw::intc::Interrupt;

use super::Datapath;
use crate::Cycles;
use crate::base::memory::{LINE_BYTES, Memory, Place};
use crate::base::units::{Path, VuId};
use crate::chips::dmac::{self, Piece, QWORD};
use crate::chips::gif::Gif;
use crate::chips::intc::Intc;
use crate::chips::vif;

/// How far ahead of the chip that it feeds a channel can get, thanks to the FIFO between them.
pub(super) const FIFO_LEAD: Cycles = Cycles::bus(Gif::FIFO_QWORDS as u64);
/// The most quadwords that are read back from the GS in one go.
const READBACK_QWORDS: usize = 64;

/// How many of `qwords` may bypass a FIFO. A transfer is done when its last quadword enters the FIFO, so if they
/// end one, the last of them have to go through it.
fn may_bypass(qwords: usize, ends: bool, fifo_qwords: usize) -> usize {
    if ends { qwords.saturating_sub(fifo_qwords) } else { qwords }
}

/// When a channel began to send `qwords` that bypassed the FIFO, if the chip behind it had taken them by `taken_at`.
fn bypass_start(taken_at: Cycles, qwords: usize) -> Cycles {
    taken_at - FIFO_LEAD - QWORD * qwords as u64
}

/// The bytes, from the start of the first one's line, that a store must keep clear of to miss so many quadwords.
const fn eager_bytes(qwords: u32) -> u32 {
    16 * qwords + 2 * LINE_BYTES
}

impl Datapath {
    /// The channels that a store of the EE's may have to wait for.
    pub const EAGER_CHANNELS: [Channel; 2] = [Channel::Vif1, Channel::Gif];
    /// How far from the line at MADR [`Self::is_about_to_read`] can hold.
    pub const EAGER_BYTES: u32 = eager_bytes(Gif::FIFO_QWORDS as u32);

    /// Whether one of those would have `place` in its FIFO within moments of starting.
    #[inline(always)]
    pub fn is_about_to_read(&self, place: Place) -> bool {
        let is_about_to_read = |channel| {
            let state = self.dmac.channel(channel);
            let bytes = eager_bytes(state.qwc.min(Gif::FIFO_QWORDS as u32));
            self.dmac.is_active(channel)
                && dmac::place(state.madr)
                    .is_some_and(|start| place.0.wrapping_sub(start.line_start().0) < bytes)
        };
        Self::EAGER_CHANNELS.into_iter().any(is_about_to_read)
    }

    /// When the transfer that was started last has filled its FIFO.
    pub fn first_fill_ends(&self) -> Cycles {
        self.clock.started_at + dmac::START + FIFO_LEAD
    }

    /// Gives a VIF all that its channel has for it by `until`, and lets it decode. Returns whether either made
    /// progress.
    pub(super) fn feed_vif(
        &mut self,
        unit: VuId,
        memory: &mut Memory,
        intc: &mut Intc,
        until: Cycles,
    ) -> bool {
        let (channel, interrupt, vif, vu) = match unit {
            VuId::Vu0 => (Channel::Vif0, Interrupt::Vif0, &mut self.vif0, &mut self.vu0),
            VuId::Vu1 => (Channel::Vif1, Interrupt::Vif1, &mut self.vif1, &mut self.vu1),
        };
        let reads_back = self.dmac.reads_back(channel);
        let mut context = vif::Context { vu, gif: &mut self.gif, gs: &mut self.gs, until };
        let was_full = vif.room() == 0;
        let mut progress = vif.drain(&mut context);
        if was_full && vif.room() > 0 {
            let state = self.dmac.channel_mut(channel);
            state.at = state.at.max(vif.at.min(until) - FIFO_LEAD);
        }
        while let Some(piece) = self.dmac.next_piece(channel, memory, until) {
            let at = self.dmac.channel(channel).at;
            vif.expect(self.dmac.channel(channel).source());
            let moved = match piece {
                Piece::Data { place, qwords, .. } if reads_back => {
                    let mut buffer = [0; READBACK_QWORDS];
                    let count = context.gs.read_image(&mut buffer[..qwords.min(READBACK_QWORDS)]);
                    memory.write_bytes(place, bytemuck::cast_slice(&buffer[..count]));
                    count
                }
                _ if vif.room() == 0 => 0,
                Piece::Tag(tag) => {
                    // The upper half of a tag holds two VIF codes.
                    vif.push(&bytemuck::cast::<_, [u32; 4]>(tag)[2..], at);
                    self.dmac.tag_sent(channel);
                    vif.drain(&mut context);
                    progress = true;
                    continue;
                }
                Piece::Data { place, qwords, ends } => {
                    let direct = may_bypass(qwords, ends, vif.capacity());
                    let bypasses = direct > 0 && vif.is_starved();
                    let fed =
                        if bypasses { vif.feed(memory.qwords(place, direct), at, &mut context) } else { 0 };
                    if fed > 0 {
                        self.dmac.channel_mut(channel).at = at.max(bypass_start(vif.at, fed));
                        fed
                    } else {
                        let queued = memory.qwords(place, qwords.min(vif.room()));
                        vif.push(bytemuck::cast_slice(queued), at);
                        vif.drain(&mut context);
                        queued.len()
                    }
                }
            };
            if moved == 0 {
                break;
            }
            vif.count_slices(moved, moved == self.dmac.channel(channel).qwc as usize);
            self.dmac.data_sent(channel, moved);
            progress = true;
        }
        if std::mem::take(&mut vif.interrupt) {
            intc.raise(interrupt);
        }
        progress
    }

    /// Gives the GIF all that its channel has for PATH3 by `until`. Returns whether either made progress.
    pub(super) fn feed_gif(&mut self, memory: &Memory, until: Cycles) -> bool {
        let channel = Channel::Gif;
        let mut progress = false;
        loop {
            let piece = self.dmac.next_piece(channel, memory, until);
            self.gif.path3_is_fed = self.dmac.is_active(channel);
            let at = self.dmac.channel(channel).at;
            match piece {
                // The GIF is never sent tags.
                Some(Piece::Tag(_)) => self.dmac.tag_sent(channel),
                Some(Piece::Data { place, qwords, ends }) => {
                    let direct = may_bypass(qwords, ends, Gif::FIFO_QWORDS);
                    let room = self.gif.room();
                    let data = memory.qwords(place, direct);
                    let start = at.max(self.gif.fifo_at);
                    if direct > 0
                        && room == Gif::FIFO_QWORDS
                        && let Some(fed) = self.gif.offer(Path::Three, data, start, until, &mut self.gs)
                    {
                        self.gif.fifo_at = fed.at;
                        self.dmac.channel_mut(channel).at = at.max(bypass_start(fed.at, fed.qwords));
                        self.dmac.data_sent(channel, fed.qwords);
                    } else if room < qwords && self.gif.drain(qwords - room, until, &mut self.gs) {
                        self.dmac.channel_mut(channel).at = at.max(self.gif.fifo_at - FIFO_LEAD);
                    } else if room > 0 {
                        let queued = memory.qwords(place, qwords.min(room));
                        self.gif.push(queued, at);
                        self.dmac.data_sent(channel, queued.len());
                    } else {
                        return progress;
                    }
                }
                None if self.gif.drain(Gif::FIFO_QWORDS, until, &mut self.gs) => {}
                None => return progress,
            }
            progress = true;
        }
    }
}
