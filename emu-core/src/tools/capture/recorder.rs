//! Recording what the GS is told, and finding one frame in it.

use std::collections::VecDeque;
use std::ops::Range;

use ps2_hw::dma::{Channel, DmaAddress};
use ps2_hw::vif::Command as VifCommand;
use ps2_hw::vu::{LowerOp, Pair};

use super::analysis::Analysis;
use super::stores::Stores;
use super::{Dropped, Frame, Kicker, Origin};
use crate::base::interests::Interests;
use crate::base::trace::{Source, TraceEvent};
use crate::base::units::Path;
use crate::base::units::VuId;
use crate::chips::ee::{Access, Deeds};
use crate::chips::gs::{Command, DrawState, GsEvent, Primitive, Registers, Shape, Tracer, Vertex};
use crate::machine::devices::Devices;
use crate::machine::observe::Observer;
use crate::{Cycles, Picture};

/// How many fields to wait for a flip, before taking the program for one that has a single buffer.
const FIELDS_FOR_A_FLIP: usize = 12;
/// How many to wait for anything at all.
const MOST_FIELDS: usize = 120;
/// A bound on the recording's size, of about 250 MB.
const MOST_ITEMS: usize = 1 << 21;
const MOST_UPLOADED_BYTES: usize = 128 << 20;
const VU1_QWORDS: u16 = (VuId::Vu1.memory_bytes() / 16) as u16;
const MOST_MICRO_MEMORIES: usize = 1024;

pub(super) enum Item {
    /// With whether it is a new packet on PATH1, or another path.
    Origin(Origin, bool),
    State(Box<(Registers, DrawState)>),
    Draw(Primitive, Cycles),
    Dropped(Dropped, Shape, [Vertex; 3]),
    Command(Command),
}

impl Item {
    fn is_work(&self) -> bool {
        matches!(
            self,
            Self::Draw(..) | Self::Dropped(..) | Self::Command(Command::Upload { .. } | Command::Copy(_))
        )
    }
}

pub(super) struct Recorder {
    tracer: Tracer,
    first_frame: u64,
    items: Vec<Item>,
    uploaded_bytes: usize,
    /// How many items came before each vertical blank, and before each flip.
    vblanks: Vec<usize>,
    flips: Vec<usize>,
    /// Where the last code that feeds PATH1 and PATH2 lay, and PATH3's tag.
    sources: [Source; 3],
    origin: Origin,
    /// The item that names the packet that PATH1 is sending.
    open_kick: Option<usize>,
    /// The latest XGKICK; and those whose packets PATH1 has yet to begin, with their addresses.
    last_kicker: Option<Kicker>,
    kicks: VecDeque<(u16, Option<Kicker>)>,
    micro_memories: Vec<Vec<u64>>,
    stores: Stores,
    /// The instructions that stored `sources`.
    builders: [Option<u32>; 3],
}

impl Recorder {
    pub fn new(tracer: Tracer, first_frame: u64, stores: Stores) -> Self {
        Self {
            tracer,
            first_frame,
            items: Vec::new(),
            uploaded_bytes: 0,
            vblanks: Vec::new(),
            flips: Vec::new(),
            sources: Default::default(),
            origin: Origin::default(),
            open_kick: None,
            last_kicker: None,
            kicks: VecDeque::new(),
            micro_memories: Vec::new(),
            stores,
            builders: [None; 3],
        }
    }

    fn set_source(&mut self, path: Path, source: Source) {
        let storer = |address: Option<u32>| self.stores.storer(DmaAddress::from_bits(address?));
        self.builders[path.index()] = storer(source.address).or(storer(source.tag));
        self.sources[path.index()] = source;
    }

    /// The first stretch between two of `marks` in which something is done.
    fn first_work(&self, marks: &[usize]) -> Option<Range<usize>> {
        let mut stretches = marks.windows(2).map(|pair| pair[0]..pair[1]);
        stretches.find(|stretch| self.items[stretch.clone()].iter().any(Item::is_work))
    }

    fn is_full(&self) -> bool {
        self.items.len() >= MOST_ITEMS || self.uploaded_bytes >= MOST_UPLOADED_BYTES
    }

    pub fn is_complete(&self) -> bool {
        // A flip that has been seen earns the wait for the next.
        let waited =
            self.vblanks.iter().filter(|&&vblank| self.flips.first().is_none_or(|&flip| vblank >= flip));
        self.first_work(&self.flips).is_some()
            || waited.count() >= FIELDS_FOR_A_FLIP && self.items.iter().any(Item::is_work)
            || self.vblanks.len() >= MOST_FIELDS
            || self.is_full()
    }

    pub fn finish(self, shown: Picture) -> Option<Frame> {
        let fields = [&[0], &self.vblanks[..], &[self.items.len()]].concat();
        let frame = self.first_work(&self.flips).or_else(|| self.first_work(&fields))?;
        let number = self.first_frame + self.vblanks.partition_point(|&vblank| vblank <= frame.start) as u64;
        let mut items = self.items;
        items.truncate(frame.end);
        Some(Frame {
            number,
            shown,
            micro_memories: self.micro_memories,
            ..Analysis::run(self.tracer, items, frame.start)
        })
    }

    fn follow_path(&mut self, path: Path) {
        let source = self.sources[path.index()];
        let origin = Origin {
            path: path.index() as u8 + 1,
            kick: None,
            vif_code: source.address,
            dma_tag: source.tag,
            kicker: None,
            builder: self.builders[path.index()],
        };
        let is_new_kick = path == Path::One && self.open_kick.is_none();
        if is_new_kick {
            self.open_kick = Some(self.items.len());
        }
        let is_new = is_new_kick || origin.path != self.origin.path;
        if is_new || path != Path::One && origin != self.origin {
            self.items.push(Item::Origin(origin, is_new));
            self.origin = origin;
        }
    }
}

impl Observer for Recorder {
    fn interests(&self) -> Interests {
        Interests::ACCESSES | Interests::PAIRS | Interests::PRIMITIVES
    }

    fn access(&mut self, devices: &Devices, access: &Access) {
        self.stores.access(devices, access);
    }

    fn journal(&mut self, devices: &Devices, deeds: Deeds) {
        self.stores.journal(devices, deeds);
    }

    fn pair(&mut self, devices: &mut Devices, unit: VuId) {
        let vu = devices.datapath.vu(unit);
        let pair = Pair::from_bits(vu.micro()[usize::from(vu.pc())]);
        if pair.lower_instruction().is_none_or(|lower| lower.op != LowerOp::Xgkick) {
            return;
        }
        let known = self.micro_memories.iter().rposition(|micro| micro == vu.micro());
        let micro = known.or_else(|| {
            let index = Some(self.micro_memories.len()).filter(|&count| count < MOST_MICRO_MEMORIES)?;
            self.micro_memories.push(vu.micro().to_vec());
            Some(index)
        });
        self.last_kicker = micro.map(|micro| Kicker { micro, pc: vu.pc(), started: vu.started_at() });
    }

    fn event(&mut self, _: &Devices, event: &TraceEvent) {
        if self.is_full() {
            return;
        }
        match event {
            TraceEvent::Vblank(_) => self.vblanks.push(self.items.len()),

            TraceEvent::DmaStarted { channel: Channel::Gif, .. } => {
                self.set_source(Path::Three, Source::default())
            }
            &TraceEvent::DmaTag { channel: Channel::Gif, address, .. } => {
                self.set_source(Path::Three, Source { address: None, tag: Some(address) });
            }
            &TraceEvent::Kicked { address, .. } => self.kicks.push_back((address, self.last_kicker)),
            &TraceEvent::VifCode { unit: VuId::Vu1, code, source, .. } => match code.command() {
                VifCommand::Mscal | VifCommand::Mscalf | VifCommand::Mscnt => {
                    self.set_source(Path::One, source)
                }
                VifCommand::Direct | VifCommand::Directhl => {
                    self.set_source(Path::Two { may_interrupt: true }, source)
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn gs_event(&mut self, event: &GsEvent) {
        if self.is_full() {
            return;
        }
        match event {
            GsEvent::Flip => self.flips.push(self.items.len()),
            &GsEvent::GifGranted(path) => self.follow_path(path),
            GsEvent::KickRead { qwords, ends, .. } => {
                if let Some(Item::Origin(origin, _)) = self.open_kick.map(|index| &mut self.items[index])
                    && origin.kick.is_none()
                {
                    origin.kick = Some(qwords.start);
                    let is_this = |&mut (address, _): &mut (u16, _)| address % VU1_QWORDS == qwords.start;
                    origin.kicker = self.kicks.pop_front_if(is_this).and_then(|(_, kicker)| kicker);
                }
                self.open_kick = self.open_kick.filter(|_| !ends);
            }
            GsEvent::State(state) | GsEvent::UnusedState(state) => {
                self.items.push(Item::State(state.clone()))
            }
            GsEvent::Draw { primitive, time, .. } => {
                self.items.push(Item::Draw(*primitive, time.end - time.start))
            }
            &GsEvent::Dropped(why, shape, vertices) => self.items.push(Item::Dropped(why, shape, vertices)),
            GsEvent::Command(command) => {
                self.uploaded_bytes +=
                    if let Command::Upload { data, .. } = command { data.len() } else { 0 };
                self.items.push(Item::Command(command.clone()));
            }
            _ => {}
        }
    }
}
