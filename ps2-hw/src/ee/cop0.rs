//! The system coprocessor's registers.

use bitfield_struct::{bitenum, bitfield};

/// Register numbers.
pub mod register {
    pub const INDEX: usize = 0;
    pub const RANDOM: usize = 1;
    pub const ENTRY_LO0: usize = 2;
    pub const ENTRY_LO1: usize = 3;
    pub const CONTEXT: usize = 4;
    pub const PAGE_MASK: usize = 5;
    pub const WIRED: usize = 6;
    pub const BAD_VADDR: usize = 8;
    pub const COUNT: usize = 9;
    pub const ENTRY_HI: usize = 10;
    pub const COMPARE: usize = 11;
    pub const STATUS: usize = 12;
    pub const CAUSE: usize = 13;
    pub const EPC: usize = 14;
    pub const PRID: usize = 15;
    pub const CONFIG: usize = 16;
    pub const BAD_PADDR: usize = 23;
    pub const PERF: usize = 25;
    pub const TAG_LO: usize = 28;
    pub const ERROR_EPC: usize = 30;
}

/// Status.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Status {
    pub ie: bool,
    pub exl: bool,
    pub erl: bool,
    /// 0 is kernel mode, 1 supervisor, 2 user.
    #[bits(2)]
    pub ksu: u8,
    #[bits(5)]
    __: u8,
    pub intc_enabled: bool,
    pub dmac_enabled: bool,
    pub bem: bool,
    #[bits(2)]
    __: u8,
    pub timer_enabled: bool,
    /// The switch that EI and DI work.
    pub eie: bool,
    /// EI and DI work in user mode too.
    pub edi: bool,
    /// The last CACHE operation hit.
    pub ch: bool,
    #[bits(3)]
    __: u8,
    pub bev: bool,
    pub dev: bool,
    #[bits(4)]
    __: u8,
    pub cop0_usable: bool,
    pub cop1_usable: bool,
    pub cop2_usable: bool,
    __: bool,
}

/// Cause.ExcCode.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExceptionCode {
    Interrupt = 0,
    TlbModified = 1,
    TlbLoad = 2,
    TlbStore = 3,
    AddressLoad = 4,
    AddressStore = 5,
    BusFetch = 6,
    BusData = 7,
    Syscall = 8,
    Breakpoint = 9,
    #[fallback]
    ReservedInstruction = 10,
    CoprocessorUnusable = 11,
    Overflow = 12,
    Trap = 13,
}

/// Cause.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Cause {
    #[bits(2)]
    __: u8,
    #[bits(5)]
    pub code: ExceptionCode,
    #[bits(3)]
    __: u8,
    pub intc: bool,
    pub dmac: bool,
    #[bits(3)]
    __: u8,
    pub timer: bool,
    #[bits(12)]
    __: u16,
    /// Which coprocessor was unusable.
    #[bits(2)]
    pub ce: u8,
    __: bool,
    /// EPC is a branch whose delay slot failed.
    pub bd: bool,
}

/// EntryLo.C.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheMode {
    Uncached = 2,
    #[fallback]
    Cached = 3,
    Accelerated = 7,
}

/// EntryLo0 and EntryLo1.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct EntryLo {
    pub global: bool,
    pub valid: bool,
    /// The page may be written.
    pub dirty: bool,
    #[bits(3)]
    pub cache: CacheMode,
    /// The physical address in 4 KB pages.
    #[bits(20)]
    pub pfn: u32,
    #[bits(5)]
    __: u8,
    /// In EntryLo0: the entry maps the scratchpad.
    pub scratchpad: bool,
}

/// EntryHi.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct EntryHi {
    pub asid: u8,
    #[bits(5)]
    __: u8,
    /// The virtual address in pairs of 4 KB pages.
    #[bits(19)]
    pub vpn2: u32,
}

/// What one performance counter counts, and in which modes.
#[bitfield(u16)]
#[derive(PartialEq, Eq)]
pub struct CounterControl {
    __: bool,
    pub exl: bool,
    pub kernel: bool,
    pub supervisor: bool,
    pub user: bool,
    #[bits(5)]
    pub event: u8,
    #[bits(6)]
    __: u8,
}

/// PCCR.
#[bitfield(u32)]
#[derive(PartialEq, Eq)]
pub struct Pccr {
    #[bits(10)]
    pub counter0: CounterControl,
    #[bits(10)]
    pub counter1: CounterControl,
    #[bits(11)]
    __: u16,
    pub cte: bool,
}

impl Pccr {
    /// The bits that exist.
    pub const WRITABLE: u32 = 0x800F_FBFE;
}

/// The operation in a CACHE instruction's `rt` field.
#[bitenum]
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheOp {
    InstructionIndexInvalidate = 0x07,
    InstructionHitInvalidate = 0x0B,
    DataIndexLoadTag = 0x10,
    DataIndexWriteBack = 0x14,
    DataIndexInvalidate = 0x16,
    DataHitWriteBackInvalidate = 0x18,
    DataHitInvalidate = 0x1A,
    DataHitWriteBack = 0x1C,
    #[fallback]
    Other = 0x1F,
}

/// TagLo, as the data cache fills it.
#[bitfield(u32)]
pub struct TagLo {
    #[bits(5)]
    __: u8,
    pub valid: bool,
    pub dirty: bool,
    #[bits(5)]
    __: u8,
    /// The physical address in 4 KB pages.
    #[bits(20)]
    pub page: u32,
}
