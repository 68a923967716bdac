//! The board and the host, as a system call sees them.

use ps2_hw::sif::Transfer;

use crate::base::units::VuId;
use crate::chips::kernel::{Controllers, Parts, Socket};
use crate::machine::board::Board;
use crate::machine::bus::Bus;
use crate::machine::devices::Devices;
use crate::{Cycles, FileError, Host};

pub(crate) struct KernelSocket<'a> {
    pub board: &'a mut Board,
    pub host: &'a mut dyn Host,
}

impl Socket for KernelSocket<'_> {
    #[inline(always)]
    fn parts(&mut self) -> Parts<'_> {
        let Devices { memory, scheduler, intc, video, datapath, iop, outbox, .. } = &mut self.board.devices;
        let controllers = Controllers { intc, dmac: &mut datapath.dmac };
        Parts { memory, scheduler, controllers, video, gs: &mut datapath.gs, sif: iop.sif_mut(), outbox }
    }

    fn write_register(&mut self, address: u32, size: usize, value: u64, now: Cycles) {
        // The kernel writes only registers that exist, and none that can be busy.
        _ = Bus(self.board).write(address, size, value.into(), now);
    }

    fn gs_changed(&mut self, now: Cycles) {
        self.board.devices.retime_gs(now);
    }

    fn stop_vu(&mut self, unit: VuId) {
        self.board.devices.datapath.vu_mut(unit).stop();
    }

    fn set_up_vif(&mut self, unit: VuId) {
        self.board.devices.datapath.vif_mut(unit).set_up();
    }

    fn sif0_started(&mut self) {
        self.board.devices.schedule_iop();
    }

    fn send_to_iop(&mut self, transfers: &[Transfer], now: Cycles) -> Option<u32> {
        self.board.devices.send_to_iop(transfers, now)
    }

    fn read_file(&mut self, path: &[u8], most_bytes: usize) -> Result<Vec<u8>, FileError> {
        let (iop, outside) = self.board.devices.iop_with(self.host);
        iop.read_file(path, most_bytes, outside)
    }

    fn reboot_iop(&mut self, now: Cycles) {
        self.board.devices.iop.reboot_at_once(now);
        self.board.devices.schedule_iop();
    }
}
