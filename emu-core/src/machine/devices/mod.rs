//! All of the console's state outside the EE's core and its kernel, and the wires between the chips.
//!
//! This is plain data: it is what observers look at, and what a snapshot saves. Nothing here runs code; the
//! [`Board`](super::board::Board) does that.

mod saved;
mod sif;
mod signals;

use ps2_hw::dma::{self, Control};
use ps2_hw::gs::VideoMode;
use ps2_hw::timer::{self, Clock, Mode};

pub(crate) use self::saved::SavedDevices;
use crate::base::memory::{Memory, Ram};
use crate::base::outbox::Outbox;
use crate::base::scheduler::{Event, Scheduler};
use crate::base::trace::Log;
use crate::chips::datapath::Datapath;
use crate::chips::gs::RenderOptions;
use crate::chips::intc::Intc;
use crate::chips::iop::Iop;
use crate::chips::timers::Timers;
use crate::chips::video::Video;
use crate::{Cycles, Region};

pub(crate) struct Devices {
    pub memory: Memory,
    pub scheduler: Scheduler,
    pub intc: Intc,
    pub timers: Timers,
    pub video: Video,
    pub datapath: Datapath,
    pub iop: Iop,
    pub outbox: Outbox,
    /// What belongs to no one chip: vertical blanks, the EE's waits, and the SIF.
    pub log: Log,
}

impl Devices {
    /// As they are at power-on.
    pub fn new(render: RenderOptions, region: Region, ram: Ram) -> Self {
        let mut datapath = Datapath::new(render);
        if region == Region::Pal {
            datapath.gs.set_crt(VideoMode::Pal, true, false);
        }
        let timing = datapath.gs.video_timing();
        let mut scheduler = Scheduler::default();
        scheduler.set(Event::VblankStart, timing.field);
        Self {
            memory: Memory::new(ram),
            scheduler,
            intc: Intc::default(),
            timers: Timers::default(),
            video: Video::new(timing),
            datapath,
            iop: Iop::new(region, timing.scanline),
            outbox: Outbox::default(),
            log: Log::default(),
        }
    }

    /// Leaves them as a BIOS does, before it starts a program.
    pub fn set_up(&mut self, now: Cycles) {
        /// The kernel keeps it for alarms. The SDK takes a running one as the sign of a mended kernel.
        const ALARM_TIMER: u32 = 3;
        let alarm_mode = Mode::new().with_clks(Clock::Hblank).with_cue(true).with_cmpe(true);
        self.timers.write(
            ALARM_TIMER * timer::STRIDE + timer::MODE,
            alarm_mode.into_bits(),
            now,
            &self.video,
        );
        self.datapath.dmac.write(dma::D_CTRL, Control::new().with_dmae(true).into_bits());
        self.datapath.vif0.set_up();
        self.datapath.vif1.set_up();
    }
}
