//! The DMA controller: ten channels that move quadwords between memory and the other units.
//!
//! It walks chains and keeps the registers. Whoever takes the data asks for it a [`Piece`] at a time.

mod chain;
mod registers;
mod scratchpad;
mod sharing;
#[cfg(test)]
mod tests;

use ps2_hw::dma::{Channel, Chcr, Control, DmaAddress, Enable, Interleave, Priority, Status};

pub(crate) use self::chain::Piece;
use self::sharing::Sharing;
use crate::Cycles;
use crate::base::memory::{Memory, Place, SCRATCHPAD_BYTES};
use crate::base::trace::{Log, Source, TraceEvent};

/// One quadword on the bus. Documented.
pub(crate) const QWORD: Cycles = Cycles::bus(1);
/// From the write that sets STR to the first transfer, and the cost of fetching a tag. Guesses.
pub(crate) const START: Cycles = Cycles::bus(12);
pub(crate) const TAG: Cycles = Cycles::bus(4);

#[derive(Clone, Default)]
pub(crate) struct ChannelState {
    pub chcr: Chcr,
    pub madr: u32,
    /// Up to 0x10000, which reads as 0.
    pub qwc: u32,
    pub tadr: u32,
    asr: [u32; 2],
    sadr: u32,
    /// The transfer ends when `qwc` runs out.
    is_last: bool,
    /// A tag that TTE has yet to send.
    unsent_tag: Option<u128>,
    /// Interleave mode: the quadwords moved since the last skip.
    in_slice: u32,
    /// When it can next use the bus.
    pub at: Cycles,
    /// Where the tag in force lies.
    tag_address: Option<u32>,
}

impl ChannelState {
    /// Where the next [`Piece`] lies; of a tag, the half that is sent.
    #[inline]
    pub fn source(&self) -> Source {
        let in_tag = self.unsent_tag.and(self.tag_address).map(|address| address + 8);
        Source { address: in_tag.or(Some(self.madr)), tag: self.tag_address }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Dmac {
    channels: [ChannelState; 10],
    control: Control,
    pub status: Status,
    priority: Priority,
    interleave: Interleave,
    enable: Enable,
    ring_mask: u32,
    ring_start: u32,
    stall_address: u32,
    /// When a cause in D_STAT first rose, since someone last cleared this.
    pub signalled_at: Option<Cycles>,
    /// The channel that last found no memory, and the address.
    pub bus_error: Option<(Channel, u32)>,
    pub sharing: Sharing,
    pub log: Log,
}

/// Where a DMA address leads.
pub(crate) fn place(address: u32) -> Option<Place> {
    /// The scratchpad's usual virtual address works too, once its top bits are cut off.
    const SCRATCHPAD_ALIAS: u32 = 0x1000_0000;
    let physical = address & 0x1FFF_FFF0;
    let is_alias = physical & !(SCRATCHPAD_BYTES - 1) == SCRATCHPAD_ALIAS;
    if DmaAddress::from_bits(address).spr() || is_alias {
        Some(Place::scratchpad(physical))
    } else {
        Place::ram(physical)
    }
}

impl Dmac {
    pub fn channel(&self, channel: Channel) -> &ChannelState {
        &self.channels[channel as usize]
    }

    pub fn channel_mut(&mut self, channel: Channel) -> &mut ChannelState {
        &mut self.channels[channel as usize]
    }

    /// Where compiled code finds a channel's CHCR and its MADR.
    pub fn register_offsets(channel: Channel) -> [usize; 2] {
        use std::mem::offset_of;
        let state = offset_of!(Self, channels) + channel as usize * size_of::<ChannelState>();
        [state + offset_of!(ChannelState, chcr), state + offset_of!(ChannelState, madr)]
    }

    /// Whether `channel` is started and allowed to run.
    #[inline]
    pub fn is_active(&self, channel: Channel) -> bool {
        self.channel(channel).chcr.str()
            && self.control.dmae()
            && !self.enable.cpnd()
            && (!self.priority.pce() || self.priority.cde() & channel.bit() != 0)
    }

    #[inline(always)]
    pub fn is_any_active<const N: usize>(&self, channels: [Channel; N]) -> bool {
        // Most often none is started, which takes one test.
        let all = channels.iter().fold(0, |bits, &channel| bits | self.channel(channel).chcr.into_bits());
        Chcr::from_bits(all).str() && channels.into_iter().any(|channel| self.is_active(channel))
    }

    /// The causes that interrupt the EE.
    pub fn pending(&self) -> u16 {
        self.status.causes() & (self.status.mask() | Status::BUS_ERROR)
    }

    /// CPCOND: every channel that D_PCR names has finished.
    pub fn condition(&self) -> bool {
        self.priority.cpc() & !self.status.causes() == 0
    }

    /// No idle channel may act in the past when it is next started or released.
    pub fn idle_until(&mut self, time: Cycles) {
        self.channels.iter_mut().for_each(|channel| channel.at = channel.at.max(time));
    }

    fn signal(&mut self, cause: u16, time: Cycles) {
        self.status.set_causes(self.status.causes() | cause);
        self.signalled_at = Some(self.signalled_at.map_or(time, |earlier| earlier.min(time)));
    }

    pub fn finish(&mut self, channel: Channel) {
        self.channel_mut(channel).chcr.set_str(false);
        self.signal(channel.bit(), self.channel(channel).at);
        self.log.record(|| TraceEvent::DmaEnded { channel, bus_error: None });
    }

    /// Where `address` leads. If nowhere, the channel stops with a bus error.
    #[inline]
    fn reach(&mut self, channel: Channel, address: u32, memory: &Memory) -> Option<Place> {
        let place = place(address).filter(|&place| memory.room(place) > 0);
        if place.is_none() {
            self.fail(channel, address);
        }
        place
    }

    #[cold]
    fn fail(&mut self, channel: Channel, address: u32) {
        self.channel_mut(channel).chcr.set_str(false);
        self.signal(Status::BUS_ERROR, self.channel(channel).at);
        self.log.record(|| TraceEvent::DmaEnded { channel, bus_error: Some(address) });
        self.bus_error = Some((channel, address));
    }

    fn in_ring(&self, address: u32) -> u32 {
        self.ring_start | (address & self.ring_mask)
    }
}
