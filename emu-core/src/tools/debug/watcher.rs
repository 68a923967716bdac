//! Seeing each instruction and pair, and what the other units do.

use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use ps2_hw::dma::{Channel, DmaTag};
use ps2_hw::vif::VifCode;
use ps2_hw::vu::Fields;

use super::scene::{Scene, physical_of};
use crate::Cycles;
use crate::base::interests::Interests;
use crate::base::trace::TraceEvent;
use crate::base::units::VuId;
use crate::chips::ee::{Access, Ee, Instruction};
use crate::machine::devices::{Devices, SavedDevices};
use crate::machine::observe::Observer;

/// A place at which the machine can halt.
///
/// Steps come in the order in which they are emulated. The VUs run behind the EE, by up to 4,096 cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// The EE is about to run an instruction.
    Instruction { pc: u32, thread: u32, in_delay_slot: bool, at: Cycles },
    /// A VU is about to run the pair at its pc.
    Pair(VuId),
    /// A VU has run its program's last pair.
    Stopped(VuId),
    /// The IOP is about to run one of a module's instructions: for a thread, or else in an interrupt handler. It runs
    /// ahead of the EE, by up to 16,384 cycles.
    IopInstruction { pc: u32, thread: Option<u32>, at: Cycles },
}

/// Something that happened since the last step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The EE has loaded or stored these [physical](Scene::physical) bytes.
    Access {
        pc: u32,
        bytes: Range<u32>,
        is_store: bool,
        at: Cycles,
    },
    DmaStarted {
        channel: Channel,
        madr: u32,
        qwc: u32,
        at: Cycles,
    },
    DmaTag {
        channel: Channel,
        address: u32,
        tag: DmaTag,
        at: Cycles,
    },
    DmaWrote {
        channel: Channel,
        bytes: Range<u32>,
        at: Cycles,
    },
    VifCode {
        unit: VuId,
        code: VifCode,
        /// Where DMA fetched it; `None` if the EE wrote it to the FIFO.
        address: Option<u32>,
        /// The address of the DMA tag that sent it.
        tag: Option<u32>,
        /// Where its data starts, if it has any.
        data: Option<u32>,
        /// The quadwords that an UNPACK wrote, in order.
        wrote: Vec<(u16, Fields)>,
        at: Cycles,
    },
    /// VU1 has handed the packet at this quadword to the GIF.
    Kicked {
        address: u16,
        at: Cycles,
    },
}

/// Something that sees a stride as it runs.
pub trait Watcher: 'static {
    /// A `Break` halts the machine here.
    fn step(&mut self, step: Step, scene: &mut Scene) -> ControlFlow<()>;

    fn effect(&mut self, _effect: Effect) {}
}

/// The machine at the step at which its watcher halted, or set the pc. The machine cannot stop in the middle of an
/// [`advance`](crate::Machine::advance), so that runs on to its end, and this is then restored.
pub(super) struct Halt {
    pub devices: SavedDevices,
    pub ee: Option<Box<Ee>>,
    pub catches_up_to: Cycles,
    /// The stride goes on from here, at the new pc.
    pub is_jump: bool,
}

/// The observer that shows a [`Watcher`] its steps and effects.
pub(super) struct WatcherAdapter<W> {
    pub watcher: W,
    pub halt: Option<Halt>,
    last_saved: Option<Rc<SavedDevices>>,
    thread: u32,
    /// The address after the branch that the EE has just run.
    delay_slot: Option<u32>,
    /// The pc that the watcher has just set. It has had the step for that instruction.
    jumped_to: Option<u32>,
}

impl<W: Watcher> WatcherAdapter<W> {
    pub fn new(watcher: W, last_saved: Option<Rc<SavedDevices>>) -> Self {
        Self { watcher, halt: None, last_saved, thread: 0, delay_slot: None, jumped_to: None }
    }

    /// Takes note of the thread for the next `advance`, and says whether that is wanted.
    pub fn goes_on_in(&mut self, thread: Option<u32>) -> bool {
        self.thread = thread.unwrap_or(self.thread);
        self.halt.is_none()
    }

    /// What the machine does after a halt will be undone, so the watcher does not see it.
    fn effect(&mut self, effect: Effect) {
        if self.halt.is_none() {
            self.watcher.effect(effect);
        }
    }

    #[inline]
    fn step(&mut self, step: Step, mut scene: Scene) {
        if self.halt.is_some() {
            return;
        }
        let pc = scene.pc;
        let overwritten = scene.devices.memory.overwritten().len();
        let goes_on = self.watcher.step(step, &mut scene).is_continue();
        // The running block was decoded before its code was changed, so it is left, as by a jump to this instruction.
        let has_new_code = scene.devices.memory.overwritten().len() > overwritten
            && matches!(step, Step::Instruction { in_delay_slot: false, .. });
        if goes_on && scene.pc == pc && !has_new_code {
            return;
        }
        self.jumped_to = Some(scene.pc);
        self.delay_slot = None;
        let catches_up_to = if let Step::Instruction { at, .. } = step { at } else { Cycles(0) };
        let mut ee = scene.ee.map(|ee| Box::new(ee.clone()));
        if let Some(ee) = &mut ee {
            ee.regs.pc = scene.pc;
            ee.now = catches_up_to;
        }
        self.halt = Some(Halt {
            devices: scene.devices.save(self.last_saved.as_deref()),
            ee,
            catches_up_to,
            is_jump: goes_on,
        });
    }
}

impl<W: Watcher> Observer for WatcherAdapter<W> {
    fn interests(&self) -> Interests {
        Interests::INSTRUCTIONS | Interests::PAIRS | Interests::UNPACKS
    }

    fn instruction(&mut self, ee: &mut Ee, devices: &mut Devices, instruction: &Instruction) {
        if self.halt.is_some() {
            return;
        }
        let pc = instruction.pc;
        let has_delay_slot = instruction.op.row().flow.has_delay_slot();
        let expected = std::mem::replace(&mut self.delay_slot, has_delay_slot.then(|| pc.wrapping_add(4)));
        let thread = self.thread;
        let in_delay_slot = expected == Some(pc);
        let at = ee.time_of(instruction);
        if self.jumped_to.take() != Some(pc) {
            // Within a block this is where the block ends, whatever the watcher sets.
            let end_of_block = ee.regs.pc;
            self.step(
                Step::Instruction { pc, thread, in_delay_slot, at },
                Scene { ee: Some(ee), pc, now: at, devices },
            );
            ee.regs.pc = end_of_block;
        }
    }

    fn access(&mut self, _: &Devices, &Access { pc, target, bytes, is_store, at, .. }: &Access) {
        let start = physical_of(target);
        self.effect(Effect::Access { pc, bytes: start..start.saturating_add(bytes), is_store, at });
    }

    fn pair(&mut self, devices: &mut Devices, unit: VuId) {
        self.step(Step::Pair(unit), Scene { ee: None, pc: 0, now: devices.datapath.clock.now, devices });
    }

    fn vu_stopped(&mut self, devices: &mut Devices, unit: VuId) {
        self.step(Step::Stopped(unit), Scene { ee: None, pc: 0, now: devices.datapath.clock.now, devices });
    }

    fn iop_instruction(&mut self, devices: &mut Devices) {
        let iop = &devices.iop;
        let step =
            Step::IopInstruction { pc: iop.registers().pc, thread: iop.running_thread(), at: iop.now() };
        self.step(step, Scene { ee: None, pc: 0, now: devices.datapath.clock.now, devices });
    }

    fn event(&mut self, _: &Devices, event: &TraceEvent) {
        self.effect(match *event {
            TraceEvent::DmaStarted { channel, madr, qwc, at } => {
                Effect::DmaStarted { channel, madr, qwc, at }
            }
            TraceEvent::DmaTag { channel, address, tag, at, .. } => {
                Effect::DmaTag { channel, address, tag, at }
            }
            TraceEvent::DmaWrote { channel, place, bytes, at } => {
                Effect::DmaWrote { channel, bytes: place.address()..place.address() + bytes, at }
            }
            TraceEvent::VifCode { unit, code, source, data, ref time, ref wrote, .. } => {
                let wrote = wrote.iter().map(|qword| (qword.address, qword.fields)).collect();
                Effect::VifCode {
                    unit,
                    code,
                    address: source.address,
                    tag: source.tag,
                    data,
                    wrote,
                    at: time.start,
                }
            }
            TraceEvent::Kicked { address, at, .. } => Effect::Kicked { address, at },
            _ => return,
        });
    }
}
