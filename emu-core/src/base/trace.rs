//! Trace events: what the chips record for observers, and the log that holds them until they are passed on.
//!
//! A chip only records. It knows of no observer, and with none its log is off and costs one test of a flag. The GS's
//! events carry its own types, so it defines them itself.

use std::ops::Range;

use ps2_hw::dma::{Channel, DmaTag};
use ps2_hw::ee::syscall::Syscall;
use ps2_hw::vif::VifCode;
use ps2_hw::vu::Fields;

use crate::Cycles;
use crate::base::fault::Fault;
use crate::base::memory::Place;
use crate::base::units::{CacheId, VuId};

/// Where a word in a VIF's stream came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Source {
    /// As the DMAC addressed it. `None` if the EE wrote it to the FIFO.
    pub address: Option<u32>,
    /// The address of the DMA tag that sent it.
    pub tag: Option<u32>,
}

/// Words that follow a code's name.
impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.address.map_or(Ok(()), |address| write!(f, " at {address:#010x}"))?;
        self.tag.map_or(Ok(()), |tag| write!(f, " (under the tag at {tag:#010x})"))
    }
}

/// One quadword that an UNPACK wrote.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unpacked {
    pub address: u16,
    pub fields: Fields,
    pub old: u128,
    pub new: u128,
}

/// Something that one of the kernels lets a program do, and a console's does not.
#[derive(Clone, Debug)]
pub(crate) enum Leniency {
    /// An interrupt's handlers have changed a register of the FPU, which the kernel then put back.
    HandlerFpu { register: usize, was_running: bool },
    /// A handler has made a thread's call.
    HandlerSyscall { pc: u32, call: Syscall },
    /// A file on a card has been opened to append.
    CardAppend(String),
    /// A path with no device has been opened.
    NoDevice(String),
    /// A file has been opened beyond this limit.
    TooManyFiles(&'static str),
    /// Something has been used that the ROM does not start by itself. Until the program resets the IOP, it may be
    /// there from the loader.
    NotLoaded { what: &'static str, was_reset: bool },
}

/// Something that a chip other than the GIF and the GS has done.
#[derive(Clone)]
pub(crate) enum TraceEvent {
    /// A cache has fetched this line.
    Filled(CacheId, Place),
    /// The data cache has written this line to memory.
    WroteBack(Place),
    /// A cache no longer holds this line.
    Dropped(CacheId, Place),
    /// The EE lost this time to memory or a device, beyond what a line's fill and write-back cost.
    Delayed(Cycles),
    /// The kernel took this time over a system call or an interrupt.
    Kernel(Range<Cycles>),
    /// The EE was idle, polling, or held by a busy unit.
    Waited(Range<Cycles>),
    Faulted {
        pc: u32,
        fault: Fault,
    },
    Vblank(Cycles),
    Lenient(Leniency),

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
        calls: Calls,
        at: Cycles,
    },
    /// A channel has read memory, at the bus's full rate from `at`.
    DmaRead {
        channel: Channel,
        place: Place,
        bytes: u32,
        at: Cycles,
    },
    DmaWrote {
        channel: Channel,
        place: Place,
        bytes: u32,
        at: Cycles,
    },
    /// A channel has ended: at this address, if it found no memory there.
    DmaEnded {
        channel: Channel,
        bus_error: Option<u32>,
    },

    /// A VIF has carried a code out, but for DIRECT's data. Waiting comes before `time`.
    VifCode {
        unit: VuId,
        code: VifCode,
        source: Source,
        /// Where the word after it came from.
        data: Option<u32>,
        time: Range<Cycles>,
        /// Empty unless the log is detailed.
        wrote: Vec<Unpacked>,
    },
    /// VU1 has handed this quadword's address to the GIF.
    Kicked {
        address: u16,
        at: Cycles,
    },
}

/// The return addresses that a chain holds, before it follows a tag.
pub(crate) type Calls = [Option<u32>; 2];

/// The events that a chip has recorded, and the observers have yet to see.
#[derive(Clone)]
pub(crate) struct Log<E = TraceEvent> {
    pub is_on: bool,
    /// An observer also wants the chip's most frequent events: a VIF's quadwords, or the GS's primitives.
    pub is_detailed: bool,
    events: Vec<E>,
}

impl<E> Default for Log<E> {
    fn default() -> Self {
        Self { is_on: false, is_detailed: false, events: Vec::new() }
    }
}

impl<E> Log<E> {
    /// The event is made only if the log is on.
    #[inline(always)]
    pub fn record(&mut self, event: impl FnOnce() -> E) {
        if self.is_on {
            self.push(event);
        }
    }

    #[inline(always)]
    pub fn record_detail(&mut self, event: impl FnOnce() -> E) {
        if self.is_detailed {
            self.push(event);
        }
    }

    #[cold]
    #[inline(never)]
    fn push(&mut self, event: impl FnOnce() -> E) {
        self.events.push(event());
    }

    #[inline]
    pub fn events(&self) -> &[E] {
        &self.events
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.events.clear();
    }
}
