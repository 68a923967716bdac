//! Everything on the IOP's side but its processor: memory, the devices, and the IOP's own place on the clock.

pub(super) mod dma;
pub(super) mod intc;
mod map;
pub(super) mod mechacon;
pub(super) mod ram;
pub(super) mod sif;
pub(super) mod timers;

use std::collections::BTreeMap;

use ps2_hw::ee::Word;
use ps2_hw::ee::cop0::ExceptionCode;

use self::dma::{Channel, Dma, Register};
use self::intc::{Intc, Irq};
use self::mechacon::Mechacon;
use self::ram::{RAM_BYTES, RAM_WINDOW, Ram, physical};
use self::sif::Sif;
use self::timers::Timers;
use super::cpu::Trap;
use crate::Cycles;
use crate::chips::spu2::{Signals, Spu2};

/// The IOP runs at 36.864 MHz, an eighth of the EE's rate.
pub(crate) const CLOCKS_A_SECOND: u64 = Cycles::SECOND.0 / 8;
/// What a load costs beyond its own clock, as there is no data cache. A guess. Instructions always hit their cache.
pub(super) const LOAD_CLOCKS: u64 = 3;

/// The length of `count` IOP clocks.
pub(crate) const fn clocks(count: u64) -> Cycles {
    Cycles(8 * count)
}

#[derive(Clone)]
pub(crate) struct Board {
    pub now: Cycles,
    /// The processor starts no instruction at or after this.
    pub deadline: Cycles,
    pub ram: Ram,
    pub intc: Intc,
    pub timers: Timers,
    pub dma: Dma,
    pub sif: Sif,
    pub mechacon: Mechacon,
    pub spu2: Spu2,
    /// What [`Spu2::next_event`] last gave.
    spu2_due: Cycles,
    /// Registers that only hold what is written: bus timings and DMA priorities.
    settings: BTreeMap<u32, u32>,
    /// A part of the console that a program has reached for, and that is not emulated.
    pub missing: Option<&'static str>,
    /// Since this was last cleared, there has been a store, or a load from a device.
    pub has_side_effect: bool,
}

impl Board {
    pub fn new(scanline: Cycles) -> Self {
        Self {
            now: Cycles(0),
            deadline: Cycles(0),
            ram: Ram::new(),
            intc: Intc::default(),
            timers: Timers::new(scanline),
            dma: Dma::default(),
            sif: Sif::default(),
            mechacon: Mechacon::default(),
            spu2: Spu2::new(),
            spu2_due: Cycles::NEVER,
            settings: BTreeMap::new(),
            missing: None,
            has_side_effect: false,
        }
    }

    /// Quietens the devices for a new kernel. Memory and the SPU2's voices are left as they are.
    pub fn reset(&mut self) {
        self.with_spu2(|spu2| (0..2).for_each(|core| spu2.stop_dma(core)));
        self.intc = Intc::default();
        self.timers = Timers::new(self.timers.scanline);
        self.dma = Dma::default();
        self.sif.to_ee = Default::default();
    }

    #[inline(always)]
    pub fn fetch(&mut self, pc: u32) -> Result<Word, Trap> {
        if !pc.is_multiple_of(4) {
            return Err(Trap::Fault(ExceptionCode::AddressLoad, pc));
        }
        if physical(pc) >= RAM_WINDOW {
            return Err(Trap::Fault(ExceptionCode::BusFetch, pc));
        }
        self.now += clocks(1);
        Ok(Word::from_bits(self.ram.load::<4>(pc % RAM_BYTES)))
    }

    #[inline(always)]
    pub fn load<const BYTES: usize>(&mut self, address: u32) -> Result<u32, Trap> {
        if !address.is_multiple_of(BYTES as u32) {
            return Err(Trap::Fault(ExceptionCode::AddressLoad, address));
        }
        self.now += clocks(LOAD_CLOCKS);
        if physical(address) < RAM_WINDOW {
            return Ok(self.ram.load::<BYTES>(address % RAM_BYTES));
        }
        self.read(address, BYTES).ok_or(Trap::Fault(ExceptionCode::BusData, address))
    }

    #[inline(always)]
    pub fn store<const BYTES: usize>(&mut self, address: u32, value: u32) -> Result<(), Trap> {
        if !address.is_multiple_of(BYTES as u32) {
            return Err(Trap::Fault(ExceptionCode::AddressStore, address));
        }
        self.has_side_effect = true;
        if physical(address) < RAM_WINDOW {
            self.ram.store::<BYTES>(address % RAM_BYTES, value);
            return Ok(());
        }
        self.write(address, BYTES, value).ok_or(Trap::Fault(ExceptionCode::BusData, address))
    }

    /// Makes the processor stop after this instruction, so that interrupts and events are looked at afresh.
    fn end_slice(&mut self) {
        self.deadline = Cycles(0);
    }

    /// Raises the interrupts that are due.
    pub fn catch_up(&mut self) {
        self.timers.catch_up(self.now, &mut self.intc);
        if self.spu2_due <= self.now {
            self.with_spu2(|_| ());
        }
    }

    /// When a device next has something to say.
    pub fn next_event(&self) -> Cycles {
        self.timers.next_interrupt(&self.intc).min(self.spu2_due)
    }

    /// Brings the SPU2 up to date, lets `action` work on it, and passes on what it signals.
    pub fn with_spu2<T>(&mut self, action: impl FnOnce(&mut Spu2) -> T) -> T {
        self.spu2.run(self.now, self.ram.main());
        self.take_spu2_signals();
        let result = action(&mut self.spu2);
        self.take_spu2_signals();
        self.spu2_due = self.spu2.next_event();
        self.deadline = self.deadline.min(self.spu2_due);
        result
    }

    fn take_spu2_signals(&mut self) {
        let signals = self.spu2.take_signals();
        if signals.contains(Signals::IRQ) {
            self.intc.raise(Irq::SPU2);
        }
        for (core, done) in [Signals::DMA0_DONE, Signals::DMA1_DONE].into_iter().enumerate() {
            if signals.contains(done) {
                let channel = Channel::SPU2[core];
                self.dma.set(channel, Register::Madr, self.spu2.dma_address(core));
                if self.dma.finish(channel) {
                    self.intc.raise(Irq::DMA);
                }
            }
        }
        if !signals.is_empty() {
            self.end_slice();
        }
    }
}
