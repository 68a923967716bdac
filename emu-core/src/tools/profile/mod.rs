//! Where a program's time goes, unit by unit.
//!
//! This module is public only for xgkick's own crates.

mod ee;
mod iop;
mod overdraw;
mod spin;
mod timeline;
mod vu;

use std::ops::Range;

use ps2_hw::dma::Channel;

use self::ee::EeCosts;
pub use self::ee::InstructionCost;
pub use self::iop::RpcCost;
pub use self::overdraw::Overdraw;
use self::overdraw::Recorder;
use self::timeline::Timeline;
pub use self::timeline::{Span, Task, Unit};
use self::vu::VuCosts;
pub use self::vu::{Microprogram, PairCost};
use crate::base::interests::{Attention, Interests};
use crate::base::trace::TraceEvent;
use crate::base::units::VuId;
use crate::chips::dmac;
use crate::chips::ee::{Access, Block, Ee, Repeated};
use crate::chips::gs;
use crate::chips::gs::GsEvent;
use crate::chips::vu::{Trail, Vu};
use crate::machine::devices::Devices;
use crate::machine::observe::Observer;
use crate::{Cycles, Machine};

/// What happened between [`Machine::start_profile`] and [`Machine::finish_profile`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    pub time: Range<Cycles>,
    /// From one vertical blank to the next.
    pub field: Cycles,
    pub frames: Vec<Frame>,
    /// Whether those run from flip to flip.
    pub is_double_buffered: bool,
    pub loads: Vec<Load>,
    /// Each instruction that ran, in no order. One may be listed in several parts.
    pub instructions: Vec<InstructionCost>,
    pub microprograms: Vec<Microprogram>,
    pub traffic: Traffic,
    /// How long the IOP had code to run.
    pub iop_busy: Cycles,
    /// The functions of the IOP's services that the EE called, the one with the longest wait first.
    pub rpcs: Vec<RpcCost>,
    /// In the order of time for each unit.
    pub timeline: Vec<Span>,
    /// Where the timeline ends, if it could not hold everything. The totals go on.
    pub timeline_ends: Option<Cycles>,
    /// Of the last whole frame that drew anything.
    pub overdraw: Option<Overdraw>,
}

/// From one change of the displayed buffer to the next; or one field, if the program does not change it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    pub time: Range<Cycles>,
    /// The vertical blanks before it, since power-on.
    pub number: u64,
    /// For how much of it any unit was busy.
    pub work: Cycles,
}

/// How busy a unit was. Waiting is not busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    pub unit: Unit,
    pub busy: Cycles,
    /// The part of that which comes from constants that nobody has measured.
    pub guessed: Cycles,
}

/// Totals of data and of drawing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// By channel.
    pub dma_bytes: [u64; Channel::ALL.len()],
    pub dma_tags: u64,
    /// For PATH1, PATH2 and PATH3.
    pub gif_bytes: [u64; 3],
    pub upload_bytes: u64,
    /// Spent on uploads, local copies and palettes.
    pub upload_time: Cycles,
    pub primitives: u64,
    pub pixels: u64,
    pub frame_page_breaks: u64,
    pub texture_page_breaks: u64,
    pub page_break_time: Cycles,
}

struct Blank {
    at: Cycles,
    number: u64,
    is_flip: bool,
}

struct Profiler {
    start: Cycles,
    first_frame: u64,
    gs_at_start: gs::Stats,
    iop_busy_at_start: Cycles,
    flips: u64,
    blanks: Vec<Blank>,
    ee: EeCosts,
    vus: [VuCosts; 2],
    traffic: Traffic,
    timeline: Timeline,
    recorder: Recorder,
}

/// Public only for xgkick's own crates.
#[doc(hidden)]
impl Machine {
    /// Profiles from now on. No result changes.
    pub fn start_profile(&mut self) {
        self.stop_observing::<Profiler>();
        self.code.take_counts();
        let start = self.ee.now;
        let gs = self.board.devices.datapath.gs.stats();
        self.board.devices.iop.answered_calls = Some(Vec::new());
        self.observe(Profiler {
            start,
            first_frame: self.board.devices.video.frames,
            gs_at_start: gs,
            iop_busy_at_start: self.board.devices.iop.busy,
            flips: gs.flips,
            blanks: Vec::new(),
            ee: EeCosts::new(start),
            vus: [VuId::Vu0, VuId::Vu1].map(VuCosts::new),
            traffic: Traffic::default(),
            timeline: Timeline::new(start),
            recorder: Recorder::new(self.board.devices.datapath.gs.draw_state().target.frame),
        });
    }

    /// `None` if none was started.
    pub fn finish_profile(&mut self) -> Option<Profile> {
        let rpcs = RpcCost::total(self.board.devices.iop.answered_calls.take().unwrap_or_default());
        let counts = self.code.take_counts();
        let mut profiler = self.stop_observing::<Profiler>()?;
        counts.iter().for_each(|counts| profiler.ee.add(counts));
        Some(profiler.finish(&self.board.devices, self.ee.now, rpcs))
    }
}

impl Profiler {
    /// A single-buffered program changes the display too, as it starts.
    fn is_double_buffered(&self) -> bool {
        self.blanks.iter().filter(|blank| blank.is_flip).count() > 2
    }

    fn frames(&self, end: Cycles) -> Vec<Frame> {
        let by_fields = !self.is_double_buffered();
        let blanks = self.blanks.iter().filter(|blank| blank.is_flip || by_fields);
        let mut bounds: Vec<_> = blanks.map(|blank| (blank.at, blank.number)).collect();
        if by_fields {
            bounds.insert(0, (self.start, self.first_frame));
        }
        if bounds.len() < 2 {
            bounds.push((end, 0));
        }
        let frame = |&[(start, number), (end, _)]: &[_; 2]| Frame {
            time: start..end,
            number,
            work: self.timeline.work(start..end),
        };
        bounds.array_windows().map(frame).collect()
    }

    fn finish(mut self, devices: &Devices, end: Cycles, rpcs: Vec<RpcCost>) -> Profile {
        let instructions = self.ee.finish(end, &mut self.timeline);
        self.vus.iter_mut().for_each(|vu| vu.flush(&mut self.timeline));
        let now = devices.datapath.gs.stats();
        let then = self.gs_at_start;
        let traffic = Traffic {
            upload_bytes: now.upload_bytes - then.upload_bytes,
            primitives: now.primitives - then.primitives,
            pixels: now.pixels - then.pixels,
            frame_page_breaks: now.page_breaks - then.page_breaks,
            texture_page_breaks: now.texture_page_breaks - then.texture_page_breaks,
            page_break_time: now.page_break_time - then.page_break_time,
            ..self.traffic.clone()
        };
        let load = |&unit: &Unit| {
            let busy = self.timeline.busy(unit);
            let guessed = match unit {
                Unit::Ee => self.ee.guessed,
                Unit::Dma => dmac::TAG * traffic.dma_tags,
                Unit::Vif0 | Unit::Vif1 => busy,
                Unit::Gs => traffic.page_break_time,
                Unit::Vu0 | Unit::Vu1 | Unit::Gif => Cycles(0),
            };
            Load { unit, busy, guessed: guessed.min(busy) }
        };
        let frames = self.frames(end);
        let loads = Unit::ALL.iter().map(load).collect();
        let is_double_buffered = self.is_double_buffered();
        let (timeline, timeline_ends) = self.timeline.finish();
        Profile {
            time: self.start..end,
            field: devices.video.timing.field,
            frames,
            is_double_buffered,
            loads,
            instructions,
            microprograms: self.vus.into_iter().flat_map(VuCosts::finish).collect(),
            traffic,
            iop_busy: devices.iop.busy - self.iop_busy_at_start,
            rpcs,
            timeline,
            timeline_ends,
            overdraw: self.recorder.finish(),
        }
    }
}

impl Observer for Profiler {
    fn interests(&self) -> Interests {
        Interests::COUNTS
    }

    fn attention(&self) -> Attention {
        self.ee.attention(&self.timeline)
    }

    fn block(&mut self, ee: &Ee, block: &Block, fetch: Cycles) {
        self.ee.block(ee, block, fetch, &mut self.timeline);
    }

    fn went_round(&mut self, ee: &Ee, start: Cycles, blocks: &[Repeated]) {
        self.ee.went_round(ee, start, blocks, &mut self.timeline);
    }

    fn enter_compiled_code(&mut self, ee: &Ee) {
        self.ee.enter_compiled_code(ee);
    }

    fn leave_compiled_code(&mut self, ee: &Ee, block: &Block, is_finished: bool) -> bool {
        self.ee.leave_compiled_code(ee, block, is_finished)
    }

    fn trail(&mut self, vu: &Vu, trail: &Trail) {
        self.vus[vu.id() as usize].trail(vu, trail, &mut self.timeline);
    }

    fn access(&mut self, devices: &Devices, access: &Access) {
        self.ee.access(access, &devices.memory);
    }

    fn pair(&mut self, devices: &mut Devices, unit: VuId) {
        self.vus[unit as usize].pair(devices.datapath.vu_mut(unit), &mut self.timeline);
    }

    fn event(&mut self, devices: &Devices, event: &TraceEvent) {
        let Self { timeline, traffic, recorder, .. } = self;
        match *event {
            TraceEvent::Vblank(at) => {
                let flips = devices.datapath.gs.stats().flips;
                let is_flip = std::mem::replace(&mut self.flips, flips) != flips;
                self.blanks.push(Blank { at, number: devices.video.frames, is_flip });
                // A frame may take several fields, but not this many.
                const SLOWEST: usize = 30;
                if is_flip || !self.blanks.iter().rev().take(SLOWEST).any(|blank| blank.is_flip) {
                    recorder.end_frame();
                }
            }
            TraceEvent::DmaTag { channel, at, .. } => {
                traffic.dma_tags += 1;
                timeline.queue(Unit::Dma, Task::Transfer(channel), at, dmac::TAG);
            }
            TraceEvent::DmaRead { channel, bytes, at, .. }
            | TraceEvent::DmaWrote { channel, bytes, at, .. } => {
                traffic.dma_bytes[channel as usize] += u64::from(bytes);
                timeline.queue(
                    Unit::Dma,
                    Task::Transfer(channel),
                    at,
                    dmac::QWORD * bytes.div_ceil(16).into(),
                );
            }
            TraceEvent::VifCode { unit, ref time, .. } => {
                timeline.add(
                    if unit == VuId::Vu0 { Unit::Vif0 } else { Unit::Vif1 },
                    Task::Decode,
                    time.clone(),
                );
            }
            _ => self.ee.follow(event, timeline),
        }
    }

    fn gs_event(&mut self, event: &GsEvent) {
        let Self { timeline, traffic, recorder, .. } = self;
        match *event {
            GsEvent::GifSent { path, qwords, ref time } => {
                traffic.gif_bytes[path.index()] += (qwords * size_of::<u128>()) as u64;
                // The rest of its time is spent waiting for the GS.
                let end = time.end.min(time.start + dmac::QWORD * qwords as u64);
                timeline.add(Unit::Gif, Task::Path(path.index() as u8 + 1), time.start..end);
            }
            GsEvent::State(ref state) => recorder.frame = state.1.target.frame,
            GsEvent::Draw { ref primitive, ref time } => {
                timeline.add(Unit::Gs, Task::Draw, time.clone());
                recorder.draw(primitive);
            }
            GsEvent::DrawAll { ref outlines, ref time, busy } => {
                timeline.add_with_pauses(Unit::Gs, Task::Draw, time.clone(), busy);
                recorder.draw_all(outlines);
            }
            GsEvent::Moved(ref time) => {
                traffic.upload_time += time.end - time.start;
                timeline.add(Unit::Gs, Task::Upload, time.clone());
            }
            _ => {}
        }
    }
}
