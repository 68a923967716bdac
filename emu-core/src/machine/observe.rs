//! Observers: what the checks, the profiler, frame capture and the debugger are built on.
//!
//! With no observer, nothing is logged. With one, the chips record [trace events](crate::base::trace) in logs, which are
//! passed on after each of their steps. What more an observer is shown, and so whether compiled code runs, depends on
//! its [`Interests`]. It may be shown more than it has asked for, and must come to the same result if it is.

use std::any::Any;

use super::devices::Devices;
use crate::Cycles;
use crate::base::interests::{Attention, Interests};
use crate::base::trace::{Log, TraceEvent};
use crate::base::units::VuId;
use crate::chips::ee::{Access, Block, Deeds, Ee, Instruction, Instrumentation, Jump, Repeated};
use crate::chips::gs::GsEvent;
use crate::chips::vu::{Trail, Vu};

/// Something that watches. Unless its user asks, it changes nothing that the guest could notice.
pub(crate) trait Observer: Any {
    fn interests(&self) -> Interests;

    fn attention(&self) -> Attention {
        Attention::NONE
    }

    /// The EE has taken `fetch` to fetch `block`, and is about to run it. Compiled code goes on to others unseen.
    fn block(&mut self, _ee: &Ee, _block: &Block, _fetch: Cycles) {}

    /// The EE is about to run a block that is [unusual](Block::is_unusual).
    fn unusual_block(&mut self, _block: &Block) {}

    /// The EE has run a block that [may call or return](Block::jump).
    fn jumped(&mut self, _jump: Jump) {}

    /// Since `start`, the EE has only waited in these blocks, which have been shown before. It left the last one last.
    fn went_round(&mut self, _ee: &Ee, _start: Cycles, _blocks: &[Repeated]) {}

    /// Compiled code with hooks has done these things, and they are shown in no other way.
    fn journal(&mut self, _devices: &Devices, _deeds: Deeds) {}

    /// Compiled code that counts takes over the block that was last shown. It will count that block's run.
    fn enter_compiled_code(&mut self, _ee: &Ee) {}

    /// That code has stopped in `block`: at its end if `is_finished`, and otherwise without counting its run. Returns
    /// whether the observer wants to be shown the block after it, whenever it branches back.
    fn leave_compiled_code(&mut self, _ee: &Ee, _block: &Block, _is_finished: bool) -> bool {
        false
    }

    /// The EE is about to run `instruction`. Its `regs.pc` means nothing within a block.
    fn instruction(&mut self, _ee: &mut Ee, _devices: &mut Devices, _instruction: &Instruction) {}

    /// The EE has loaded or stored.
    fn access(&mut self, _devices: &Devices, _access: &Access) {}

    /// A VU is about to run the pair at its pc.
    fn pair(&mut self, _devices: &mut Devices, _unit: VuId) {}

    /// A VU has run these blocks in compiled code.
    fn trail(&mut self, _vu: &Vu, _trail: &Trail) {}

    /// A VU has run its program's last pair.
    fn vu_stopped(&mut self, _devices: &mut Devices, _unit: VuId) {}

    /// The IOP is about to run one of a module's instructions.
    fn iop_instruction(&mut self, _devices: &mut Devices) {}

    fn event(&mut self, _devices: &Devices, _event: &TraceEvent) {}

    fn gs_event(&mut self, _event: &GsEvent) {}
}

/// There is at most one of each type.
#[derive(Default)]
pub(crate) struct Observers {
    all: Vec<Box<dyn Observer>>,
    interests: Interests,
}

impl Observers {
    #[inline]
    pub fn any(&self) -> bool {
        !self.all.is_empty()
    }

    #[inline]
    pub fn interests(&self) -> Interests {
        self.interests
    }

    #[inline]
    pub fn attention(&self) -> Attention {
        if Instrumentation::serving(self.interests).is_none() {
            return Attention::FULL;
        }
        self.all.iter().map(|observer| observer.attention()).fold(Attention::NONE, Attention::and)
    }

    pub fn add(&mut self, observer: impl Observer) {
        self.interests |= observer.interests();
        self.all.push(Box::new(observer));
    }

    pub fn get<T: Observer>(&self) -> Option<&T> {
        self.all.iter().find_map(|observer| (&**observer as &dyn Any).downcast_ref())
    }

    pub fn get_mut<T: Observer>(&mut self) -> Option<&mut T> {
        self.all.iter_mut().find_map(|observer| (&mut **observer as &mut dyn Any).downcast_mut())
    }

    pub fn remove<T: Observer>(&mut self) -> Option<Box<T>> {
        let index = self.all.iter().position(|observer| (&**observer as &dyn Any).is::<T>())?;
        let removed = self.all.remove(index);
        self.interests = self.all.iter().map(|observer| observer.interests()).collect();
        (removed as Box<dyn Any>).downcast().ok()
    }

    /// Turns the logs on or off, to suit the observers that there are now.
    pub fn switch_logs(&self, ee: &mut Ee, devices: &mut Devices) {
        ee.shows_instructions = self.interests.contains(Interests::INSTRUCTIONS);
        ee.log.is_on = self.any();
        devices.datapath.gs.log.is_on = self.any();
        devices.datapath.gs.log.is_detailed = self.interests.contains(Interests::PRIMITIVES);
        for log in logs_mut(devices) {
            log.is_on = self.any();
            log.is_detailed = self.interests.contains(Interests::UNPACKS);
        }
    }

    #[inline]
    pub fn notify(&mut self, mut call: impl FnMut(&mut dyn Observer)) {
        self.all.iter_mut().for_each(|observer| call(&mut **observer));
    }

    #[inline(never)]
    pub fn show_log(&mut self, log: &Log, devices: &Devices) {
        self.notify(|observer| log.events().iter().for_each(|event| observer.event(devices, event)));
    }

    /// Passes on the devices' logs in the order in which data flows, and empties them.
    #[inline(never)]
    pub fn flush(&mut self, devices: &mut Devices) {
        for log in logs(devices).into_iter().filter(|log| !log.is_empty()) {
            self.show_log(log, devices);
        }
        for log in logs_mut(devices).into_iter().filter(|log| !log.is_empty()) {
            log.clear();
        }
        let log = &mut devices.datapath.gs.log;
        if !log.is_empty() {
            self.notify(|observer| log.events().iter().for_each(|event| observer.gs_event(event)));
            log.clear();
        }
    }
}

/// All but the GS's, which has events of another type.
fn logs(Devices { log, datapath, .. }: &Devices) -> [&Log; 5] {
    [log, &datapath.log, &datapath.dmac.log, &datapath.vif0.log, &datapath.vif1.log]
}

fn logs_mut(Devices { log, datapath, .. }: &mut Devices) -> [&mut Log; 5] {
    [log, &mut datapath.log, &mut datapath.dmac.log, &mut datapath.vif0.log, &mut datapath.vif1.log]
}
