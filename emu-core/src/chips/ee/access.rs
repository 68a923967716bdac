//! Loads and stores. Most take the [fast path](super::fast_path); the rest go through the TLB and the data cache, or to
//! a device.

use bytemuck::Pod;
use ps2_hw::ee::cop0::{CacheMode, CacheOp, ExceptionCode, TagLo, register};

use super::cache::{Cache, MISS};
use super::fast_path::FastPath;
use super::tlb::PAGE_BYTES;
use super::{Ee, Fault, Instruction, Look, Socket, Target, Trap};
use crate::Cycles;
use crate::base::memory::{Memory, Place};
use crate::base::trace::TraceEvent;
use crate::base::units::CacheId;
use crate::chips::datapath::Datapath;
use crate::chips::dmac::Dmac;

// Nobody has measured these.
pub(super) const UNCACHED_LOAD: Cycles = Cycles(32);
pub(super) const UNCACHED_STORE: Cycles = Cycles::bus(2);
const DEVICE_LOAD: Cycles = Cycles::bus(8);
const DEVICE_STORE: Cycles = Cycles::bus(2);
const ACCELERATED_BYTES: u32 = 128;

/// An access that misses the fast path.
#[derive(Clone, Copy)]
struct SlowAccess {
    address: u32,
    is_store: bool,
    /// Its line has been decoded, so stores to it must go on being noticed.
    has_code: bool,
}

impl Ee {
    #[inline]
    pub(super) fn load<T: Pod>(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
    ) -> Result<T, Trap> {
        if let Some(place) = self.fast_path.find(address, size_of::<T>(), false) {
            self.fast_path.note_access(at.pc, address, place);
            return Ok(socket.memory().read(place));
        }
        let bytes = self.load_slowly(socket, at, address, size_of::<T>())?.to_le_bytes();
        Ok(bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()]))
    }

    #[inline]
    pub(super) fn store<T: Pod + Into<u128>>(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
        value: T,
    ) -> Result<(), Trap> {
        if let Some(place) = self.fast_path.find(address, size_of::<T>(), true) {
            self.fast_path.note_access(at.pc, address, place);
            socket.memory().write_data(place, value);
            return Ok(());
        }
        self.store_slowly(socket, at, address, size_of::<T>(), value.into())
    }

    /// The value is in the low `size` bytes.
    #[inline(never)]
    fn load_slowly(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
        size: usize,
    ) -> Result<u128, Trap> {
        if !(address as usize).is_multiple_of(size) {
            return Err(Fault::new(ExceptionCode::AddressLoad, address).into());
        }
        let target = self.tlb.translate(address, false)?;
        let place = match target {
            Target::Device(physical) => {
                let time = self.time_of(at);
                let value = socket.read_device(physical, time);
                self.last_look = value.ok().map(|value| (Look::Register { address: physical, value }, time));
                self.delay(DEVICE_LOAD);
                return value.map_err(|error| Trap::of_bus_error(error, address));
            }
            Target::Scratchpad(place) | Target::Ram(place, _) => place,
        };
        self.fast_path.note_access(at.pc, address, place);
        self.charge_access(socket, place, target, address, false);
        Ok(socket.memory().read::<u128>(place) >> (8 * (place.0 % 16)))
    }

    #[inline(never)]
    fn store_slowly(
        &mut self,
        socket: &mut impl Socket,
        at: &Instruction,
        address: u32,
        size: usize,
        value: u128,
    ) -> Result<(), Trap> {
        if !(address as usize).is_multiple_of(size) {
            return Err(Fault::new(ExceptionCode::AddressStore, address).into());
        }
        let target = self.tlb.translate(address, true)?;
        let place = match target {
            Target::Device(physical) => {
                let accepted = socket.write_device(physical, size, value, self.time_of(at));
                self.delay(DEVICE_STORE);
                return accepted.map_err(|error| Trap::of_bus_error(error, address));
            }
            Target::Scratchpad(place) => place,
            Target::Ram(place, _) => {
                self.yield_to_dma(socket, at, place);
                place
            }
        };
        self.fast_path.note_access(at.pc, address, place);
        self.charge_access(socket, place, target, address, true);
        socket.memory().write_bytes(place, &value.to_le_bytes()[..size]);
        if socket.memory().code_was_overwritten() {
            socket.scheduler().end_slice();
        }
        Ok(())
    }

    /// Holds a store back while a channel that was just started fetches the same memory.
    ///
    /// On a console the channel has the bus first, or the store stays in the cache; programs refill a short packet
    /// straight after sending it.
    #[inline]
    fn yield_to_dma(&mut self, socket: &mut impl Socket, at: &Instruction, place: Place) {
        if socket.datapath().is_about_to_read(place) {
            let filled = self.time_of(at).max(socket.datapath().first_fill_ends());
            socket.catch_up(filled);
            self.stall_until(at, filled);
        }
    }

    /// Moves the caches and the clock on for an access to memory.
    fn charge_access(
        &mut self,
        socket: &mut impl Socket,
        place: Place,
        target: Target,
        address: u32,
        is_store: bool,
    ) {
        let access = SlowAccess { address, is_store, has_code: socket.memory().line_has_code(place) };
        let delay = self.delay_of::<true>(&socket.datapath().dmac, target, access);
        self.now += delay;
    }

    /// The same for compiled code, which moves the bytes and the clock itself. Returns the place and the delay; or
    /// `None` if the access needs the interpreter, for a fault, for a device, for code or for a DMA channel.
    #[inline(always)]
    pub(super) fn try_simple_access<const LOGS: bool>(
        &mut self,
        memory: &Memory,
        datapath: &Datapath,
        address: u32,
        is_store: bool,
    ) -> Option<(Place, Cycles)> {
        // Compiled code that expects an address to be its place comes here for any that is not.
        if let Some(place) = self.fast_path.find(address, 1, is_store) {
            return Some((place, Cycles(0)));
        }
        let target = self.tlb.translate(address, is_store).ok()?;
        let place = target.place()?;
        let has_code = memory.line_has_code(place);
        if is_store && (has_code || datapath.is_about_to_read(place)) {
            return None;
        }
        let access = SlowAccess { address, is_store, has_code };
        Some((place, self.delay_of::<LOGS>(&datapath.dmac, target, access)))
    }

    /// Returns the delay of an access to memory, and makes a fast-path entry if the next would be free.
    #[inline(always)]
    fn delay_of<const LOGS: bool>(&mut self, dmac: &Dmac, target: Target, access: SlowAccess) -> Cycles {
        let SlowAccess { address, is_store, has_code } = access;
        let delay = match target {
            Target::Ram(place, CacheMode::Cached) => {
                return self.go_through_cache::<LOGS>(dmac, place, access);
            }
            Target::Scratchpad(place) => {
                self.fast_path.install(address, place, true, !has_code);
                None
            }
            Target::Ram(_, CacheMode::Uncached) => {
                Some(if is_store { UNCACHED_STORE } else { UNCACHED_LOAD })
            }
            // The write buffer gathers these and sends them while the EE goes on.
            Target::Ram(place, CacheMode::Accelerated) if is_store => {
                self.fast_path.install(address, place, false, !has_code);
                None
            }
            Target::Ram(place, CacheMode::Accelerated) => {
                let stretch = Some(place.0 / ACCELERATED_BYTES);
                (std::mem::replace(&mut self.caches.accelerated, stretch) != stretch).then_some(MISS)
            }
            Target::Device(_) => None,
        };
        delay.map_or(Cycles(0), |delay| self.record_delay::<LOGS>(delay))
    }

    /// Compiled code that has no hooks is quicker for knowing that nothing `LOGS`.
    #[inline(always)]
    pub(super) fn record_delay<const LOGS: bool>(&mut self, delay: Cycles) -> Cycles {
        if LOGS && delay > Cycles(0) {
            self.log.record(|| TraceEvent::Delayed(delay));
        }
        delay
    }

    pub(super) fn delay(&mut self, cycles: Cycles) {
        self.now += cycles;
        self.record_delay::<true>(cycles);
    }

    /// `jit/misses.rs` is the compiled form of this.
    #[inline(always)]
    fn go_through_cache<const LOGS: bool>(
        &mut self,
        dmac: &Dmac,
        place: Place,
        access: SlowAccess,
    ) -> Cycles {
        let SlowAccess { address, is_store, has_code } = access;
        let (line, miss) = self.caches.load_or_store::<LOGS>(place, is_store, &mut self.log);
        let old_alias = std::mem::replace(&mut line.alias, address);
        self.fast_path.remove(old_alias);
        // A dirty line was writable by some address, but only a store shows that it is by this one.
        self.fast_path.install(address, place, true, is_store && !has_code);
        miss.map_or(Cycles(0), |delay| delay + self.record_delay::<LOGS>(dmac.sharing.wait))
    }

    /// The CACHE instruction. Returns the time that it takes to write a line back.
    #[inline(always)]
    pub(super) fn cache_operation(&mut self, operation: CacheOp, address: u32) -> Result<Cycles, Fault> {
        use CacheOp::*;
        let line = match operation {
            DataIndexLoadTag | DataIndexWriteBack | DataIndexInvalidate => {
                Some(self.caches.data.indexed(address))
            }
            InstructionIndexInvalidate => Some(self.caches.instruction.indexed(address)),
            Other => None,
            _ => match (self.tlb.translate(address, false)?.place(), operation) {
                (Some(place), InstructionHitInvalidate) => self.caches.instruction.find(place),
                (Some(place), _) => self.caches.data.find(place),
                (None, _) => None,
            },
        };
        let mut delay = Cycles(0);
        let Some(line) = line else { return Ok(delay) };
        match operation {
            DataIndexLoadTag => {
                let tag = TagLo::new().with_valid(line.is_valid()).with_dirty(line.dirty);
                self.cop0.plain[register::TAG_LO] = tag.with_page(line.place.0 / PAGE_BYTES).into_bits();
            }
            InstructionIndexInvalidate | InstructionHitInvalidate => {
                let line = std::mem::take(line);
                line.record_drop(CacheId::Instruction, &mut self.log);
                self.caches.instruction.renew_victim(line.place);
                self.caches.known_code.remove(line.place);
            }
            _ => {
                if !matches!(operation, DataIndexInvalidate | DataHitInvalidate) {
                    delay = line.write_back(&mut self.log);
                }
                self.fast_path.remove(line.alias);
                line.dirty = false;
                if operation != DataHitWriteBack {
                    let line = std::mem::take(line);
                    line.record_drop(CacheId::Data, &mut self.log);
                    self.caches.data.renew_victim(line.place);
                }
            }
        }
        Ok(delay)
    }

    /// Empties the data cache, as the kernel's FlushCache does.
    pub fn flush_data_cache(&mut self, write_back: bool) {
        // Programs do this before each transfer, so the loop that always runs has no branch.
        if self.log.is_on {
            for line in self.caches.data.lines() {
                if write_back {
                    line.write_back(&mut self.log);
                }
                line.record_drop(CacheId::Data, &mut self.log);
            }
        }
        let mut time = Cycles(0);
        for line in self.caches.data.lines() {
            time += line.write_back_time();
            self.fast_path.remove(line.alias);
        }
        self.caches.data = Cache::default();
        if write_back {
            self.now += time;
        }
    }

    pub fn flush_instruction_cache(&mut self) {
        for line in self.caches.instruction.lines() {
            line.record_drop(CacheId::Instruction, &mut self.log);
            self.caches.known_code.remove(line.place);
        }
        self.caches.instruction = Cache::default();
    }

    /// Forgets all that was derived from the TLB. In line, its large table would slow its callers with stack probes.
    #[inline(never)]
    pub fn mappings_changed(&mut self) {
        self.tlb.forget();
        self.fast_path = FastPath::default();
        self.code_is_stale = true;
    }
}
