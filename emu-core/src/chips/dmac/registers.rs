//! The registers that the EE sees.

use ps2_hw::dma::{
    self, Channel, ChannelRegister, Chcr, Control, DmaAddress, Enable, Interleave, Mode, Priority, Status,
    TagId,
};

use super::{Dmac, START};
use crate::Cycles;
use crate::base::memory::SCRATCHPAD_BYTES;
use crate::base::trace::TraceEvent;

/// The bits of D_STAT's halves that exist.
const CAUSE_BITS: u16 = 0xE3FF;
const MASK_BITS: u16 = 0x63FF;

impl Dmac {
    pub fn read(&self, address: u32) -> u32 {
        match address {
            dma::D_CTRL => self.control.into_bits(),
            dma::D_STAT => self.status.into_bits(),
            dma::D_PCR => self.priority.into_bits(),
            dma::D_SQWC => self.interleave.into_bits(),
            dma::D_RBSR => self.ring_mask,
            dma::D_RBOR => self.ring_start,
            dma::D_STADR => self.stall_address,
            dma::D_ENABLER => self.enable.into_bits(),
            _ => Channel::register_at(address)
                .map_or(0, |(channel, register)| self.read_channel(channel, register)),
        }
    }

    #[inline]
    pub fn read_channel(&self, channel: Channel, register: ChannelRegister) -> u32 {
        let state = self.channel(channel);
        match register {
            ChannelRegister::Chcr => state.chcr.into_bits(),
            ChannelRegister::Madr => state.madr,
            ChannelRegister::Qwc => state.qwc & 0xFFFF,
            ChannelRegister::Tadr => state.tadr,
            ChannelRegister::Asr0 => state.asr[0],
            ChannelRegister::Asr1 => state.asr[1],
            ChannelRegister::Sadr => state.sadr,
        }
    }

    /// For the registers that belong to no channel.
    pub fn write(&mut self, address: u32, value: u32) {
        match address {
            dma::D_CTRL => self.control = Control::from_bits(value),
            dma::D_STAT => {
                let old = self.status;
                let written = Status::from_bits(value);
                self.status = Status::new()
                    .with_causes(old.causes() & !written.causes() & CAUSE_BITS)
                    .with_mask((old.mask() ^ written.mask()) & MASK_BITS);
            }
            dma::D_PCR => self.priority = Priority::from_bits(value),
            dma::D_SQWC => self.interleave = Interleave::from_bits(value),
            dma::D_RBSR => self.ring_mask = value & !15,
            dma::D_RBOR => self.ring_start = value & !15,
            dma::D_STADR => self.stall_address = value & !15,
            dma::D_ENABLEW => self.enable = Enable::from_bits(value),
            _ => {}
        }
    }

    #[inline]
    pub fn write_channel(&mut self, channel: Channel, register: ChannelRegister, value: u32, now: Cycles) {
        let is_active = self.is_active(channel);
        let state = self.channel_mut(channel);
        let address = value & !15;
        match register {
            // A running channel heeds only a request to stop.
            ChannelRegister::Chcr if is_active => state.chcr.set_str(Chcr::from_bits(value).str()),
            ChannelRegister::Chcr => {
                state.chcr = Chcr::from_bits(value);
                if state.chcr.str() {
                    self.start(channel, now);
                }
            }
            ChannelRegister::Madr if matches!(channel, Channel::FromSpr | Channel::ToSpr) => {
                state.madr = DmaAddress::from_bits(address).offset();
            }
            ChannelRegister::Madr => state.madr = address,
            ChannelRegister::Qwc => state.qwc = value & 0xFFFF,
            ChannelRegister::Tadr => state.tadr = address,
            ChannelRegister::Asr0 => state.asr[0] = address,
            ChannelRegister::Asr1 => state.asr[1] = address,
            ChannelRegister::Sadr => state.sadr = address % SCRATCHPAD_BYTES,
        }
    }

    fn start(&mut self, channel: Channel, now: Cycles) {
        let (madr, qwc) = (self.channel(channel).madr, self.channel(channel).qwc);
        self.log.record(|| TraceEvent::DmaStarted { channel, madr, qwc, at: now });
        let state = self.channel_mut(channel);
        state.at = now + START;
        state.unsent_tag = None;
        state.in_slice = 0;
        state.tag_address = None;
        state.is_last = match state.chcr.mode() {
            // A chain that starts with data left resumes under the tag in CHCR.
            Mode::Chain => state.qwc > 0 && matches!(state.tag().id(), TagId::Refe | TagId::End),
            _ => true,
        };
        // QWC is decremented before it is tested.
        if state.chcr.mode() == Mode::Normal && state.qwc == 0 {
            state.qwc = 0x1_0000;
        }
    }
}
