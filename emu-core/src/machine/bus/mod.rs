//! The EE's bus: an address map, which takes each load and store beyond RAM to its device. It has no state.

mod map;
#[cfg(test)]
mod tests;

use ps2_hw::dma::{self, Channel, ChannelRegister, Chcr};
use ps2_hw::gs::Privileged;
use ps2_hw::vif::{self, Fbrst};
use ps2_hw::{intc, sif};

use self::map::{Device, REGION_LETTER, device_at};
use super::board::Board;
use super::devices::Devices;
use crate::Cycles;
use crate::base::trace::Source;
use crate::base::units::VuId;
use crate::chips::ee::BusError;

const VIF_REGISTER_BYTES: u32 = vif::VIF1_BASE - vif::VIF0_BASE;
/// The causes that INTC has.
const INTC_CAUSES: u16 = 0x7FFF;

/// `old` with `size` bytes of `value` put at the place of `address` in it.
fn insert(old: u128, value: u128, address: u32, size: usize) -> u128 {
    let mask = u128::MAX >> (128 - 8 * size);
    let shift = 8 * (address % 16);
    (old & !(mask << shift)) | ((value & mask) << shift)
}

/// The quadword of one of `unit`'s memories that `address` means. VU0's repeat.
fn vu_qword(unit: VuId, address: u32) -> usize {
    address as usize % unit.memory_bytes() / 16
}

/// A board, as the EE's loads and stores see it. Each first brings its device up to the time of the access.
pub(crate) struct Bus<'a>(pub &'a mut Board);

impl Bus<'_> {
    /// The value at `address`, in the low bytes of the result.
    #[inline]
    pub fn read(&mut self, address: u32, now: Cycles) -> Result<u128, BusError> {
        // Programs wait on this far more than on any other register, so it has a short way.
        let Some((channel, ChannelRegister::Chcr)) = Channel::register_at(address) else {
            return self.read_any(address, now);
        };
        self.0.catch_up(now);
        Ok(self.0.devices.datapath.dmac.read_channel(channel, ChannelRegister::Chcr).into())
    }

    /// Writes the low `size` bytes of `value`.
    #[inline]
    pub fn write(&mut self, address: u32, size: usize, value: u128, now: Cycles) -> Result<(), BusError> {
        // Each transfer starts with three of these, so they have a short way too.
        let Some((channel, register)) = Channel::register_at(address).filter(|_| size >= size_of::<u32>())
        else {
            return self.write_any(address, size, value, now);
        };
        self.0.catch_up(now);
        write_channel(&mut self.0.devices, channel, register, value as u32, now);
        self.0.devices.datapath_changed(now);
        Ok(())
    }

    #[inline(never)]
    fn read_any(&mut self, address: u32, now: Cycles) -> Result<u128, BusError> {
        // Registers are a quadword apart, but some programs read the upper half of a doubleword.
        let aligned = address & !15;
        let device = device_at(aligned).ok_or(BusError::NoDevice)?;
        match device {
            Device::Timers => self.0.devices.update_timers(now),
            Device::Sif
            | Device::IopRam
            | Device::Serial
            | Device::Blank
            | Device::RomRegion
            | Device::Missing(_) => {}
            _ => self.0.catch_up(now),
        }

        // A loop that polls this register may skip ahead, but not past a change that comes with no event or interrupt.
        let devices = &mut self.0.devices;
        let is_chcr = || matches!(Channel::register_at(aligned), Some((_, ChannelRegister::Chcr)));
        match device {
            Device::Gs => devices.scheduler.may_change_at(devices.video.next_hblank(now)),
            Device::Timers | Device::Intc | Device::Sif | Device::Serial | Device::Blank => {}
            Device::Dmac if aligned == dma::D_STAT || is_chcr() => {}
            _ => devices.scheduler.may_change_at(now),
        }

        let datapath = &mut devices.datapath;
        let qword: u128 = match device {
            Device::Timers => {
                let (value, steady_until) = devices.timers.read(aligned, &devices.video);
                devices.scheduler.may_change_at(steady_until);
                value.into()
            }
            Device::Gif | Device::Vif(_) | Device::Dmac | Device::Intc | Device::Sif => {
                peek_register(devices, device, aligned, now).unwrap_or_default().into()
            }
            Device::VifFifo(VuId::Vu1) => {
                let mut qword = [0];
                datapath.gs.read_image(&mut qword);
                qword[0]
            }
            Device::IopRam => devices.read_iop_memory(aligned - sif::IOP_RAM, now),
            Device::IopRegisters => return Ok(devices.read_iop_register(address, now).into()),
            Device::VuMicro(unit) => bytemuck::pod_read_unaligned(bytemuck::cast_slice(
                &datapath.vu(unit).micro()[2 * vu_qword(unit, address)..][..2],
            )),
            Device::VuData(unit) => datapath.vu(unit).data()[vu_qword(unit, address)],
            Device::Gs => datapath.gs.read_privileged(aligned - Privileged::BASE, now).into(),
            Device::RomRegion => u128::from(devices.iop.region().letter()) << (8 * (REGION_LETTER % 16)),
            Device::Missing(name) => {
                devices.outbox.notices.missing(name);
                0
            }
            Device::VifFifo(VuId::Vu0) | Device::GifFifo | Device::Serial | Device::Blank => 0,
        };
        Ok(qword >> (8 * (address % 16)))
    }

    #[inline(never)]
    fn write_any(&mut self, address: u32, size: usize, value: u128, now: Cycles) -> Result<(), BusError> {
        let aligned = address & !15;
        let device = device_at(aligned).ok_or(BusError::NoDevice)?;
        let qword = insert(0, value, address, size);
        let word = qword as u32;
        self.0.catch_up(now);

        let devices = &mut self.0.devices;
        let datapath = &mut devices.datapath;
        match device {
            Device::Serial => {
                devices.outbox.console.push(word as u8);
                devices.scheduler.end_slice();
            }
            Device::RomRegion => {}
            Device::Missing(name) => devices.outbox.notices.missing(name),
            Device::IopRegisters => devices.write_iop(address, size, value, now),
            Device::IopRam => devices.write_iop(address - sif::IOP_RAM, size, value, now),
            Device::VifFifo(unit) => {
                let vif = datapath.vif_mut(unit);
                if vif.is_full() {
                    return Err(BusError::Busy);
                }
                vif.expect(Source::default());
                vif.push(&bytemuck::cast::<_, [u32; 4]>(qword), now);
            }
            Device::GifFifo if datapath.gif.room() == 0 => return Err(BusError::Busy),
            Device::GifFifo => datapath.gif.push(&[qword], now),
            Device::VuMicro(unit) => {
                let pairs: [u64; 2] = bytemuck::cast(insert(self.read(aligned, now)?, value, address, size));
                self.0.devices.datapath.vu_mut(unit).load(2 * vu_qword(unit, address) as u16, pairs);
            }
            Device::VuData(unit) => {
                let target = &mut datapath.vu_mut(unit).data_mut()[vu_qword(unit, address)];
                *target = insert(*target, value, address, size);
            }
            Device::Gs if address % 16 < 8 => write_gs(devices, address, size, value, now),
            // The other registers are one word long.
            _ if address % 16 >= 4 => {}
            Device::Timers => {
                devices.update_timers(now);
                devices.timers.write(aligned, word as u16, now, &devices.video);
                devices.update_timers(now);
            }
            Device::Gif => datapath.gif.write(aligned, word),
            Device::Vif(unit) => {
                let register = aligned % VIF_REGISTER_BYTES;
                datapath.vif_mut(unit).write(register, word);
                if unit == VuId::Vu1 && register == vif::register::FBRST && Fbrst::from_bits(word).rst() {
                    datapath.gif.forget_path2();
                }
            }
            Device::Dmac => write_dmac(devices, address, size, value, now),
            Device::Intc if aligned == intc::I_STAT => devices.intc.stat &= !(word as u16),
            Device::Intc => devices.intc.mask ^= word as u16 & INTC_CAUSES,
            Device::Sif => devices.iop.sif_mut().write_from_ee(aligned, word),
            Device::Gs | Device::Blank => {}
        }
        self.0.devices.datapath_changed(now);
        Ok(())
    }
}

/// Whether it is a register that programs wait on, and that a read leaves as it is.
pub(crate) fn is_status_register(address: u32) -> bool {
    use Device::*;
    matches!(device_at(address & !15), Some(Dmac | Vif(_) | Gif | Gs | Intc))
}

/// The byte at `address`, if reading it changes nothing. No device is caught up first.
pub(crate) fn peek(devices: &Devices, address: u32, now: Cycles) -> Option<u8> {
    let aligned = address & !15;
    let in_vu = |unit: VuId| address as usize % unit.memory_bytes();
    Some(match device_at(aligned)? {
        Device::VuMicro(unit) => bytemuck::cast_slice(devices.datapath.vu(unit).micro())[in_vu(unit)],
        Device::VuData(unit) => bytemuck::cast_slice(devices.datapath.vu(unit).data())[in_vu(unit)],
        device => {
            u128::from(peek_register(devices, device, aligned, now)?).to_le_bytes()[address as usize % 16]
        }
    })
}

#[inline]
fn peek_register(devices: &Devices, device: Device, address: u32, now: Cycles) -> Option<u32> {
    let datapath = &devices.datapath;
    let in_vif = address % VIF_REGISTER_BYTES;
    Some(match device {
        Device::Timers => devices.timers.peek(address, now, &devices.video).into(),
        Device::Gif => datapath.gif.read(address, now),
        Device::Vif(VuId::Vu0) => datapath.vif0.read(in_vif, &datapath.vu0, 0),
        Device::Vif(VuId::Vu1) => datapath.vif1.read(in_vif, &datapath.vu1, datapath.gs.readback_left()),
        Device::Dmac => datapath.dmac.read(address),
        Device::Intc if address == intc::I_STAT => devices.intc.stat.into(),
        Device::Intc => devices.intc.mask.into(),
        Device::Sif => devices.iop.sif().read(address),
        _ => return None,
    })
}

fn write_gs(devices: &mut Devices, address: u32, size: usize, value: u128, now: Cycles) {
    let gs = &mut devices.datapath.gs;
    let offset = (address & !15) - Privileged::BASE;
    let value = insert(gs.kept_by_partial_write(offset).into(), value, address, size) as u64;
    gs.write_privileged(offset, value, now);
    devices.retime_gs(now);
}

fn write_dmac(devices: &mut Devices, address: u32, size: usize, value: u128, now: Cycles) {
    let dmac = &mut devices.datapath.dmac;
    let aligned = address & !15;
    let old = if aligned == dma::D_STAT { 0 } else { dmac.read(aligned) };
    let word = insert(old.into(), value, address, size) as u32;
    match Channel::register_at(aligned) {
        Some((channel, register)) => write_channel(devices, channel, register, word, now),
        None => dmac.write(aligned, word),
    }
}

#[inline]
fn write_channel(devices: &mut Devices, channel: Channel, register: ChannelRegister, word: u32, now: Cycles) {
    let dmac = &mut devices.datapath.dmac;
    dmac.write_channel(channel, register, word, now);
    // These channels lead out of the datapath, which does not run them.
    match channel {
        _ if register != ChannelRegister::Chcr || !Chcr::from_bits(word).str() => {}
        Channel::FromIpu | Channel::ToIpu => {
            devices.outbox.notices.missing("the IPU");
            dmac.finish(channel);
        }
        Channel::Sif0 => devices.schedule_iop(),
        Channel::Sif1 => {
            devices.run_sif1_chain(now);
            devices.schedule_iop();
        }
        _ => {}
    }
}
