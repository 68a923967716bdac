//! The datapath: the way of a triangle from memory to the screen, as one unit with its own scheduling.
//!
//! ```text
//! memory -> DMAC -+-> VIF1 -+-> VU1 -- XGKICK (PATH1) -+-> GIF -> GS
//!                 |         +--------- DIRECT (PATH2) -+
//!                 +-------------- GIF channel (PATH3) -+
//!                 +-> VIF0 -> VU0
//!                 +-> scratchpad
//! ```
//!
//! Each chip is modelled in a module of its own. This one moves data from each to the next, and decides when they run:
//!
//! | File | Step |
//! |---|---|
//! | [`batch`] | When the chips run, and in which order. Start here. |
//! | [`feed`] | From the DMAC into a VIF, and into the GIF |
//! | [`microprograms`] | Running a VU, and taking VU1's kicks to the GIF |
//! | [`vu_control`] | The registers by which the EE starts and stops the VUs |
//!
//! A VIF writes to its VU and the GIF to the GS by themselves: see their modules.

mod activity;
mod batch;
mod feed;
mod microprograms;
mod saved;
mod vu_control;

use ps2_hw::dma::Channel;

pub(crate) use self::batch::{run_batch, run_until};
pub(crate) use self::microprograms::run_vu0;
pub(crate) use self::saved::SavedDatapath;
use self::vu_control::VuControl;
use crate::Cycles;
use crate::base::interests::Interests;
use crate::base::memory::Memory;
use crate::base::outbox::Notices;
use crate::base::trace::Log;
use crate::base::units::VuId;
use crate::chips::dmac::Dmac;
use crate::chips::gif::Gif;
use crate::chips::gs::{Gs, RenderOptions};
use crate::chips::intc::Intc;
use crate::chips::vif::Vif;
use crate::chips::vu::{Vu, VuJit};

pub(crate) struct Datapath {
    pub dmac: Dmac,
    pub vif0: Vif,
    pub vif1: Vif,
    pub vu0: Vu,
    pub vu1: Vu,
    pub vu_control: VuControl,
    pub gif: Gif,
    pub gs: Gs,
    pub clock: Clock,
    pub log: Log,
}

/// How far the datapath has got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// The time up to which every chip has run.
    pub now: Cycles,
    /// When the EE last set one of them going.
    pub started_at: Cycles,
    /// When one of them last did anything.
    pub progress_at: Cycles,
}

/// The datapath, and all that it can reach.
pub(crate) struct Parts<'a> {
    pub datapath: &'a mut Datapath,
    pub memory: &'a mut Memory,
    pub intc: &'a mut Intc,
    pub notices: &'a mut Notices,
    /// By unit. They hold no state of the console's, so they live outside it.
    pub vu_jits: &'a mut [Option<VuJit>; 2],
}

/// What the datapath is plugged into. A debugger needs the whole console between two of a VU's pairs, so the datapath
/// is borrowed from this a step at a time.
pub(crate) trait Socket {
    fn parts(&mut self) -> Parts<'_>;

    #[inline(always)]
    fn datapath(&mut self) -> &mut Datapath {
        self.parts().datapath
    }

    /// What the observers want. The rest is for them.
    fn interests(&self) -> Interests;

    /// Passes on what the chips have logged.
    fn flush_events(&mut self);

    fn before_pair(&mut self, unit: VuId);

    fn after_compiled_blocks(&mut self, unit: VuId);

    fn after_last_pair(&mut self, unit: VuId);
}

/// The DMA channel that feeds a unit's VIF.
pub(crate) fn vif_channel(unit: VuId) -> Channel {
    if unit == VuId::Vu0 { Channel::Vif0 } else { Channel::Vif1 }
}

impl Datapath {
    pub fn new(render: RenderOptions) -> Self {
        Self {
            dmac: Dmac::default(),
            vif0: Vif::new(VuId::Vu0),
            vif1: Vif::new(VuId::Vu1),
            vu0: Vu::new(VuId::Vu0),
            vu1: Vu::new(VuId::Vu1),
            vu_control: VuControl::default(),
            gif: Gif::default(),
            gs: Gs::new(render),
            clock: Clock::default(),
            log: Log::default(),
        }
    }

    pub fn vif(&self, unit: VuId) -> &Vif {
        if unit == VuId::Vu0 { &self.vif0 } else { &self.vif1 }
    }

    pub fn vif_mut(&mut self, unit: VuId) -> &mut Vif {
        if unit == VuId::Vu0 { &mut self.vif0 } else { &mut self.vif1 }
    }

    pub fn vu(&self, unit: VuId) -> &Vu {
        if unit == VuId::Vu0 { &self.vu0 } else { &self.vu1 }
    }

    pub fn vu_mut(&mut self, unit: VuId) -> &mut Vu {
        if unit == VuId::Vu0 { &mut self.vu0 } else { &mut self.vu1 }
    }

    /// Whether any chip has work, though it may be stuck.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        use Channel::*;
        self.gif.path3_has_data()
            || self.side_has_work(VuId::Vu1)
            || self.dmac.is_any_active([Vif1, Gif, Vif0, FromSpr, ToSpr])
            || self.side_has_work(VuId::Vu0)
    }

    #[inline]
    fn scratchpad_is_busy(&self) -> bool {
        self.dmac.is_any_active([Channel::FromSpr, Channel::ToSpr])
    }

    /// A *side* is a VU with its VIF and its DMA channel.
    #[inline]
    fn side_is_busy(&self, unit: VuId) -> bool {
        self.side_has_work(unit) || self.dmac.is_active(vif_channel(unit))
    }

    /// Whether a side's VU or its VIF has work, or the GIF has a kick of that VU's. Its DMA channel does not count.
    #[inline(always)]
    fn side_has_work(&self, unit: VuId) -> bool {
        self.vu(unit).is_running() || self.vif(unit).has_work() || unit == VuId::Vu1 && self.gif.has_kick()
    }
}
