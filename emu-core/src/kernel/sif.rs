//! The calls that reach the IOP.

use ps2_hw::dma::{Channel, Chcr, Mode};
use ps2_hw::sif::{self, Transfer, register};

use super::{Kernel, System};

/// The most transfers that the kernel's queue holds.
const MOST_TRANSFERS: u32 = 32;
const MOST_REGISTERS: usize = 64;

fn hardware_register(number: u32) -> Option<u32> {
    match number {
        register::MSCOM => Some(sif::MSCOM),
        register::SMCOM => Some(sif::SMCOM),
        register::MSFLAG => Some(sif::MSFLAG),
        register::SMFLAG => Some(sif::SMFLAG),
        _ => None,
    }
}

/// SifSetDChain: lets the IOP send its next packet.
pub fn await_packet(system: &mut System) {
    let chcr = Chcr::new().with_mode(Mode::Chain).with_tie(true).with_str(true);
    system.bus.dmac.channel_mut(Channel::Sif0).chcr = chcr;
    system.iop.deliver(system.bus, system.ee.now);
}

impl Kernel {
    pub(super) fn sif_get_register(&self, system: &System, number: u32) -> u32 {
        let kept = || self.sif_registers.get(&number).copied().unwrap_or(0);
        hardware_register(number).map_or_else(kept, |address| system.bus.sif.read(address))
    }

    pub(super) fn sif_set_register(&mut self, system: &mut System, number: u32, value: u32) -> u32 {
        match hardware_register(number) {
            Some(address) => system.bus.sif.write(address, value),
            None if self.sif_registers.len() < MOST_REGISTERS => _ = self.sif_registers.insert(number, value),
            None => {}
        }
        self.sif_get_register(system, number)
    }

    /// SifSetDma. Returns the transfer's id, or 0.
    pub(super) fn sif_send(&mut self, system: &mut System, list: u32, count: u32) -> i32 {
        if count > MOST_TRANSFERS {
            return 0;
        }
        for index in 0..count {
            let [source, destination, bytes, attributes] =
                system.bus.memory.words_at(list.wrapping_add(16 * index));
            let transfer = Transfer { source, destination, bytes, attributes };
            system.iop.receive(transfer, system.bus, system.host, system.ee.now);
        }
        self.sif_transfers = self.sif_transfers % 0x7FFF + 1;
        self.sif_transfers as i32
    }
}
