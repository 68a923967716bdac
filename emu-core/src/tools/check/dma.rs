//! Transfers: what they read, and whether they are well formed.

use bytemuck::Zeroable;
use ps2_hw::dma::{self, Channel, ChannelRegister, DmaTag, Mode, TagId};
use ps2_hw::gif::GIF_FIFO;
use ps2_hw::vif::{self, Command, VifCode};

use super::caches::Caches;
use super::calls::Stack;
use super::{Details, Findings, Hazard, Origin, Variant};
use crate::Cycles;
use crate::base::memory::{MOST_RAM_BYTES, Place, SCRATCHPAD_BYTES};
use crate::base::trace::{Calls, Source, TraceEvent};
use crate::base::units::VuId;
use crate::chips::datapath::vif_channel;
use crate::chips::dmac::{self, QWORD};
use crate::chips::ee::Access;
use crate::machine::devices::Devices;

#[derive(Clone, Copy, Zeroable)]
struct Store {
    /// 0 if there has been none.
    at: u64,
    pc: u32,
    stack: Stack,
}

/// The last store that changed each quadword.
pub(super) struct Stores(Box<[Store]>);

impl Default for Stores {
    fn default() -> Self {
        Self(bytemuck::zeroed_slice_box((MOST_RAM_BYTES + SCRATCHPAD_BYTES) as usize / 16))
    }
}

impl Stores {
    #[inline]
    pub fn note(&mut self, place: Place, at: Cycles, pc: u32, stack: Stack) {
        self.0[place.0 as usize / 16] = Store { at: at.0, pc, stack };
    }

    fn time(&self, place: Place) -> Cycles {
        Cycles(self.0[place.0 as usize / 16].at)
    }

    pub fn origin(&self, place: Place) -> Option<Origin> {
        Some(self.0[place.0 as usize / 16])
            .filter(|store| store.at != 0)
            .map(|store| Origin::on_ee(store.pc, store.stack))
    }
}

#[derive(Clone, Copy, Default)]
struct Transfer {
    /// The instruction that started it.
    pc: u32,
    stack: Stack,
    /// When the EE last let it go: what the EE stores after that races with it.
    released: Cycles,
    /// Tags so far, and the one whose number was last a power of two. A chain that comes back to it has no end.
    tags: u64,
    landmark: Option<(u32, Calls)>,
}

/// The ways in which a transfer can be malformed.
#[derive(Clone, Copy)]
enum Flaw {
    NoLength,
    NoMemory,
    Loop,
    DeepCall,
    UndefinedCode,
}

#[derive(Default)]
pub(super) struct Transfers {
    channels: [Transfer; Channel::ALL.len()],
    pub stores: Stores,
}

impl Transfers {
    pub fn starter(&self, channel: Channel) -> Origin {
        let Transfer { pc, stack, .. } = self.channels[channel as usize];
        Origin::on_ee(pc, stack)
    }

    /// The store that wrote what a transfer found at `address`; or else its start.
    fn author(&self, channel: Channel, address: Option<u32>) -> Origin {
        address
            .and_then(dmac::place)
            .and_then(|place| self.stores.origin(place))
            .unwrap_or(self.starter(channel))
    }

    fn details(&self, channel: Channel, detail: String) -> Details {
        Details(detail, Some(("the transfer was started at", self.starter(channel).site)))
    }

    fn flaw(
        &self,
        flaw: Flaw,
        channel: Channel,
        address: Option<u32>,
        findings: &mut Findings,
        detail: impl FnOnce() -> String,
    ) {
        let site = self.author(channel, address);
        findings.add_variant(Hazard::BadChain, Variant::numbered(flaw as usize), site, || {
            self.details(channel, detail())
        });
    }

    pub fn write_register(&mut self, address: u32, access: &Access, findings: &mut Findings) {
        let is_fbrst =
            [vif::VIF0_BASE, vif::VIF1_BASE].map(|base| base + vif::register::FBRST).contains(&address);
        let fifos =
            [(vif::VIF0_FIFO, Channel::Vif0), (vif::VIF1_FIFO, Channel::Vif1), (GIF_FIFO, Channel::Gif)];
        if is_fbrst || matches!(address, dma::D_ENABLEW | dma::D_CTRL | dma::D_STADR) {
            // The program holds a transfer back while it adds to it.
            self.channels.iter_mut().for_each(|transfer| transfer.released = access.at);
        } else if let Some((_, channel)) = fifos.into_iter().find(|&(fifo, _)| fifo == address) {
            self.channels[channel as usize].pc = access.pc;
            self.channels[channel as usize].stack = findings.calls.current;
        } else if let Some((channel, register @ (ChannelRegister::Madr | ChannelRegister::Tadr))) =
            Channel::register_at(address)
            && !access.value.is_multiple_of(16)
        {
            findings.add(Hazard::MisalignedDma, findings.here(access.pc), || {
                let register = format!("{register:?}").to_uppercase();
                format!(
                    "{register} of channel {channel:?} is set to {:#010x}, and loses its low bits",
                    access.value as u32
                )
            });
        }
    }

    pub fn check_code(
        &self,
        unit: VuId,
        code: VifCode,
        source: Source,
        devices: &Devices,
        findings: &mut Findings,
    ) {
        let channel = vif_channel(unit);
        if devices.datapath.vif(unit).meaning_of(code) == Command::Undefined {
            self.flaw(Flaw::UndefinedCode, channel, source.address, findings, || {
                format!("VIF{} gets the undefined code {:#010x}{source}", unit as u8, code.into_bits())
            });
        }
    }

    /// `pc` is the EE's latest store to a device, or system call.
    pub fn follow(
        &mut self,
        event: &TraceEvent,
        pc: u32,
        devices: &Devices,
        caches: &mut Caches,
        findings: &mut Findings,
    ) {
        let stack = findings.calls.current;
        match *event {
            TraceEvent::DmaStarted { channel, at, .. } => {
                self.channels[channel as usize] = Transfer { pc, stack, released: at, ..Transfer::default() };
                self.check_start(channel, devices, findings);
            }
            TraceEvent::DmaTag { channel, address, tag, calls, at } => {
                let bytes = if devices.datapath.dmac.channel(channel).chcr.tte() && channel != Channel::Gif {
                    16
                } else {
                    8
                };
                self.check_read(
                    channel,
                    (dmac::place(address).unwrap_or_default(), bytes),
                    at,
                    devices,
                    caches,
                    findings,
                );
                self.check_tag(channel, (address, calls), tag, devices, findings);
            }
            TraceEvent::DmaRead { channel, place, bytes, at } => {
                if channel == Channel::Sif1 {
                    self.channels[channel as usize] =
                        Transfer { pc, stack, released: at, ..Transfer::default() };
                }
                self.check_read(channel, (place, bytes), at, devices, caches, findings);
            }
            TraceEvent::DmaEnded { channel, bus_error: Some(address), .. } => {
                self.flaw(
                    Flaw::NoMemory,
                    channel,
                    devices.datapath.dmac.channel(channel).source().tag,
                    findings,
                    || format!("channel {channel:?} stops with a bus error: no memory is at {address:#010x}"),
                );
            }
            _ => {}
        }
    }

    fn check_start(&self, channel: Channel, devices: &Devices, findings: &mut Findings) {
        let state = devices.datapath.dmac.channel(channel);
        if state.qwc > u16::MAX.into() {
            self.flaw(Flaw::NoLength, channel, None, findings, || {
                format!("channel {channel:?} starts with a QWC of 0, which moves 65,536 quadwords")
            });
        }
        if channel == Channel::Vif1 && state.chcr.mode() == Mode::Chain && !devices.datapath.vif1.err.me0() {
            findings.add(Hazard::VifTagMismatch, self.starter(channel), || {
                "a chain starts while ME0 is clear, so VIF1 may stop for good at a tag that is correct"
                    .to_owned()
            });
        }
    }

    fn check_tag(
        &mut self,
        channel: Channel,
        here: (u32, Calls),
        tag: DmaTag,
        devices: &Devices,
        findings: &mut Findings,
    ) {
        let (address, calls) = here;
        let target = tag.address().into_bits();
        let transfer = &mut self.channels[channel as usize];
        let loops = transfer.landmark == Some(here) && !devices.datapath.dmac.is_paced(channel);
        transfer.tags += 1;
        if transfer.tags.is_power_of_two() {
            transfer.landmark = Some(here);
        }
        if loops {
            self.flaw(Flaw::Loop, channel, None, findings, || {
                format!("the chain comes back to its tag at {address:#010x}, for ever")
            });
        }
        if tag.id() == TagId::Call && calls.iter().all(Option::is_some) {
            self.flaw(Flaw::DeepCall, channel, Some(address), findings, || {
                format!("the CALL tag at {address:#010x} is the third deep, and the DMAC has room for two")
            });
        }
        let uses_address = match tag.id() {
            TagId::Next | TagId::Call => true,
            TagId::Ref | TagId::Refs | TagId::Refe => tag.qwc() > 0,
            TagId::Cnt | TagId::Ret | TagId::End => false,
        };
        if uses_address && !target.is_multiple_of(16) {
            findings.add(Hazard::MisalignedDma, self.author(channel, Some(address)), || {
                self.details(
                    channel,
                    format!("the tag at {address:#010x} points to {target:#010x}, and loses its low bits"),
                )
            });
        }
    }

    fn check_read(
        &self,
        channel: Channel,
        (start, bytes): (Place, u32),
        at: Cycles,
        devices: &Devices,
        caches: &mut Caches,
        findings: &mut Findings,
    ) {
        if !caches.lost.is_empty() {
            caches.lost.read(start, bytes, &self.starter(channel), findings);
        }
        // The units run behind the EE, so a store that is here already may come later than the read.
        let is_before_read =
            |place: Place| self.stores.time(place) <= at + QWORD * u64::from((place.0 - start.0) / 16);
        let released = if devices.datapath.dmac.is_paced(channel) {
            Cycles::NEVER
        } else {
            self.channels[channel as usize].released
        };
        let mut qwords = (start.0..start.0 + bytes).step_by(16).map(Place);
        let racing = qwords.find(|&place| self.stores.time(place) > released && is_before_read(place));
        let (hazard, place, what) = match racing {
            Some(place) => (Hazard::BufferInFlight, place, "has been started, and has yet to read it"),
            None => match caches.first_dirty(start, bytes, &devices.memory, is_before_read) {
                Some(place) => {
                    (Hazard::DirtyDma, place, "reads the old value: the new is still in the data cache")
                }
                None => return,
            },
        };
        let site = self.stores.origin(place).unwrap_or(self.starter(channel));
        findings.add(hazard, site, || {
            self.details(channel, format!("this store changes {place}, and channel {channel:?} {what}"))
        });
    }
}
