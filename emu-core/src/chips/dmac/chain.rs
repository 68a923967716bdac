//! Finding the next data to move: source chains, stall control and the MFIFO's drain.

use ps2_hw::dma::{Channel, DmaTag, Mode, Status, TagId};

use super::{ChannelState, Dmac, QWORD, TAG};
use crate::Cycles;
use crate::base::memory::{Memory, Place};
use crate::base::trace::{Calls, TraceEvent};

/// What a channel has to move next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    /// A tag that TTE sends along.
    Tag(u128),
    /// Quadwords that lie together in memory. `ends` if the transfer ends with them.
    Data { place: Place, qwords: usize, ends: bool },
}

/// Whether a tag's data lies elsewhere than just after it.
fn refers(id: TagId) -> bool {
    matches!(id, TagId::Ref | TagId::Refe | TagId::Refs)
}

impl ChannelState {
    pub(super) fn tag(&self) -> DmaTag {
        DmaTag::from_chcr(self.chcr)
    }

    fn calls(&self) -> Calls {
        [0, 1].map(|depth| (depth < self.chcr.asp()).then_some(self.asr[usize::from(depth)]))
    }

    /// Takes up the tag at TADR, and moves TADR on to the next.
    fn follow(&mut self, tag: DmaTag) {
        let after_tag = self.tadr.wrapping_add(16);
        let after_data = after_tag.wrapping_add(16 * u32::from(tag.qwc()));
        let address = tag.address().into_bits() & !15;
        let depth = usize::from(self.chcr.asp());
        let next = match tag.id() {
            TagId::Cnt => Some(after_data),
            TagId::Next => Some(address),
            TagId::Ref | TagId::Refs | TagId::Refe => Some(after_tag),
            TagId::Call if depth < self.asr.len() => {
                self.asr[depth] = after_data;
                self.chcr.set_asp(depth as u8 + 1);
                Some(address)
            }
            TagId::Ret if depth > 0 => {
                self.chcr.set_asp(depth as u8 - 1);
                Some(self.asr[(depth - 1).min(1)])
            }
            TagId::Call | TagId::Ret | TagId::End => None,
        };
        self.chcr.set_tag(tag.chcr_bits());
        self.madr = if refers(tag.id()) { address } else { after_tag };
        self.qwc = tag.qwc().into();
        self.tadr = next.unwrap_or(self.tadr);
        self.is_last = next.is_none() || tag.id() == TagId::Refe || tag.irq() && self.chcr.tie();
    }
}

impl Dmac {
    /// What `channel` would move next, if it can by `until`. Reads tags on the way, and ends the transfer.
    #[inline(always)]
    pub fn next_piece(&mut self, channel: Channel, memory: &Memory, until: Cycles) -> Option<Piece> {
        while self.is_active(channel) && self.channel(channel).at <= until {
            let state = self.channel(channel);
            if let Some(tag) = state.unsent_tag {
                return Some(Piece::Tag(tag));
            } else if state.qwc > 0 {
                return self.data(channel, memory);
            } else if state.is_last {
                self.finish(channel);
            } else {
                self.read_tag(channel, memory)?;
            }
        }
        None
    }

    pub fn tag_sent(&mut self, channel: Channel) {
        self.channel_mut(channel).unsent_tag = None;
    }

    /// Moves MADR past `qwords` of a [`Piece::Data`].
    pub fn data_sent(&mut self, channel: Channel, qwords: usize) {
        let &ChannelState { madr, at, .. } = self.channel(channel);
        let reads_back = self.reads_back(channel);
        self.log.record(|| {
            let place = super::place(madr).unwrap_or_default();
            let bytes = 16 * qwords as u32;

            if channel == Channel::FromSpr || reads_back {
                TraceEvent::DmaWrote { channel, place, bytes, at }
            } else {
                TraceEvent::DmaRead { channel, place, bytes, at }
            }
        });
        let mut address = madr.wrapping_add(16 * qwords as u32);
        if self.data_is_in_ring(channel) {
            address = self.in_ring(address);
        }
        if self.control.stall_source() == Some(channel) {
            self.stall_address = address;
        }
        self.sharing.take(channel, QWORD * qwords as u64);
        let state = self.channel_mut(channel);
        state.madr = address;
        state.qwc -= qwords as u32;
        state.at += QWORD * qwords as u64;
    }

    /// Whether `channel` brings pixels back from the GS.
    pub fn reads_back(&self, channel: Channel) -> bool {
        let chcr = self.channel(channel).chcr;
        channel == Channel::Vif1 && !chcr.from_memory() && chcr.mode() == Mode::Normal
    }

    /// Whether `channel` follows something that fills its memory as it goes.
    #[inline]
    pub fn is_paced(&self, channel: Channel) -> bool {
        self.drains_ring(channel) || self.control.stall_drain() == Some(channel)
    }

    fn drains_ring(&self, channel: Channel) -> bool {
        self.control.mfifo_drain() == Some(channel)
    }

    fn data_is_in_ring(&self, channel: Channel) -> bool {
        match channel {
            Channel::FromSpr => self.control.mfifo_drain().is_some(),
            _ => self.drains_ring(channel) && !refers(self.channel(channel).tag().id()),
        }
    }

    /// Raises `cause` for a channel that has to wait, unless it is up already.
    fn signal_wait(&mut self, channel: Channel, cause: u16) {
        if self.status.causes() & cause == 0 {
            self.signal(cause, self.channel(channel).at);
        }
    }

    /// The quadwords that fromSPR has put in the ring from `address` on. If none, D_STAT says so.
    fn ring_filled(&mut self, channel: Channel, address: u32) -> Option<u32> {
        let filled = (self.channel(Channel::FromSpr).madr.wrapping_sub(address) & self.ring_mask) / 16;
        if filled == 0 {
            self.signal_wait(channel, Status::MFIFO_EMPTY);
        }
        (filled > 0).then_some(filled)
    }

    #[inline(never)]
    fn read_tag(&mut self, channel: Channel, memory: &Memory) -> Option<()> {
        let address = self.channel(channel).tadr;
        if self.drains_ring(channel) {
            self.ring_filled(channel, address)?;
        }
        let qword: u128 = memory.read(self.reach(channel, address, memory)?);
        let tag = DmaTag::from_bits(qword as u64);
        let state = &mut self.channels[channel as usize];
        self.log.record(|| TraceEvent::DmaTag { channel, address, tag, calls: state.calls(), at: state.at });
        state.tag_address = Some(address);
        state.follow(tag);
        state.at += TAG;
        state.unsent_tag = state.chcr.tte().then_some(qword);
        let (madr, tadr) = (state.madr, state.tadr);
        if self.drains_ring(channel) {
            let wrapped = (if refers(tag.id()) { madr } else { self.in_ring(madr) }, self.in_ring(tadr));
            let state = self.channel_mut(channel);
            (state.madr, state.tadr) = wrapped;
        }
        Some(())
    }

    /// As much of the data at MADR as lies together and may move.
    #[inline(always)]
    pub(super) fn data(&mut self, channel: Channel, memory: &Memory) -> Option<Piece> {
        let &ChannelState { madr, qwc, is_last, .. } = self.channel(channel);
        let is_free = !self.is_paced(channel) && channel != Channel::FromSpr;
        let qwords = if is_free { qwc } else { self.permitted_qwords(channel)? };
        let place = self.reach(channel, madr, memory)?;
        let qwords = (qwords as usize).min(memory.room(place) / 16);
        Some(Piece::Data { place, qwords, ends: is_last && qwords == qwc as usize })
    }

    /// How much of it the MFIFO and stall control let move.
    #[inline(never)]
    fn permitted_qwords(&mut self, channel: Channel) -> Option<u32> {
        let state @ &ChannelState { chcr, madr, qwc, .. } = self.channel(channel);
        let obeys_stall = chcr.mode() == Mode::Normal || state.tag().id() == TagId::Refs;
        let mut qwords = qwc;
        if self.data_is_in_ring(channel) {
            qwords = qwords.min((self.ring_mask - (madr & self.ring_mask)) / 16 + 1);
            if channel != Channel::FromSpr {
                qwords = qwords.min(self.ring_filled(channel, madr)?);
            }
        }
        if self.control.stall_drain() == Some(channel) && obeys_stall {
            qwords = qwords.min(self.stall_address.saturating_sub(madr) / 16);
            if qwords == 0 {
                self.signal_wait(channel, Status::STALL);
                return None;
            }
        }
        Some(qwords)
    }
}
