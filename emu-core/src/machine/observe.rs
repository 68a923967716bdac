//! Observers: what the checks, the profiler, frame capture and the debugger are built on.
//!
//! With no observer, nothing is logged and the compilers run. With one, the EE's and the VUs' interpreters run, and call
//! it before each block, instruction and pair; so does the IOP's, if it asks for instructions. The other chips record [trace events](crate::base::trace) in logs, which are passed on
//! after each of their steps.

use std::any::Any;

use super::devices::Devices;
use crate::base::trace::{Log, TraceEvent};
use crate::base::units::VuId;
use crate::chips::ee::{Access, Block, Ee, Instruction};
use crate::chips::gs::GsEvent;

/// Something that watches. Unless its user asks, it changes nothing that the guest could notice.
pub(crate) trait Observer: Any {
    /// If no observer says so, [`instruction`](Self::instruction) and [`iop_instruction`](Self::iop_instruction) are not
    /// called.
    fn wants_instructions(&self) -> bool {
        false
    }

    /// The EE has fetched `block`, and is about to run it.
    fn block(&mut self, _ee: &Ee, _block: &Block) {}

    /// The EE is about to run `instruction`. Its `regs.pc` means nothing within a block.
    fn instruction(&mut self, _ee: &mut Ee, _devices: &mut Devices, _instruction: &Instruction) {}

    /// The EE has loaded or stored.
    fn access(&mut self, _devices: &Devices, _access: &Access) {}

    /// A VU is about to run the pair at its pc.
    fn pair(&mut self, _devices: &mut Devices, _unit: VuId) {}

    /// A VU has run its program's last pair.
    fn vu_stopped(&mut self, _devices: &mut Devices, _unit: VuId) {}

    /// The IOP is about to run one of a module's instructions.
    fn iop_instruction(&mut self, _devices: &mut Devices) {}

    fn event(&mut self, _devices: &Devices, _event: &TraceEvent) {}

    fn gs_event(&mut self, _event: &GsEvent) {}
}

/// There is at most one of each type.
#[derive(Default)]
pub(crate) struct Observers(Vec<Box<dyn Observer>>);

impl Observers {
    #[inline]
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn want_instructions(&self) -> bool {
        self.0.iter().any(|observer| observer.wants_instructions())
    }

    pub fn add(&mut self, observer: impl Observer) {
        self.0.push(Box::new(observer));
    }

    pub fn get<T: Observer>(&self) -> Option<&T> {
        self.0.iter().find_map(|observer| (&**observer as &dyn Any).downcast_ref())
    }

    pub fn get_mut<T: Observer>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|observer| (&mut **observer as &mut dyn Any).downcast_mut())
    }

    pub fn remove<T: Observer>(&mut self) -> Option<Box<T>> {
        let index = self.0.iter().position(|observer| (&**observer as &dyn Any).is::<T>())?;
        (self.0.remove(index) as Box<dyn Any>).downcast().ok()
    }

    /// Turns the logs on or off, to suit the observers that there are now.
    pub fn switch_logs(&self, ee: &mut Ee, devices: &mut Devices) {
        ee.shows_instructions = self.want_instructions();
        ee.log.is_on = self.any();
        devices.datapath.gs.log.is_on = self.any();
        for log in logs_mut(devices) {
            log.is_on = self.any();
        }
    }

    #[inline]
    pub fn notify(&mut self, mut call: impl FnMut(&mut dyn Observer)) {
        self.0.iter_mut().for_each(|observer| call(&mut **observer));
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
