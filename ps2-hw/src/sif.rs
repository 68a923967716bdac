//! The link between the EE and the IOP: its registers, and the command and RPC packets that cross it.

/// Mailboxes and flags. M is the EE (main) and S the IOP (sub).
pub const MSCOM: u32 = 0x1000_F200;
pub const SMCOM: u32 = 0x1000_F210;
pub const MSFLAG: u32 = 0x1000_F220;
pub const SMFLAG: u32 = 0x1000_F230;

/// The physical address at which the EE sees the IOP's memory.
pub const IOP_RAM: u32 = 0x1C00_0000;

/// The numbers that SifGetReg and SifSetReg take.
pub mod register {
    pub const MSCOM: u32 = 1;
    /// Where the IOP receives commands.
    pub const SMCOM: u32 = 2;
    pub const MSFLAG: u32 = 3;
    pub const SMFLAG: u32 = 4;
    /// Kept by the kernel, for libraries to share: the IOP's command buffer, and whether RPC is set up.
    pub const SUB_ADDRESS: u32 = 0x8000_0000;
    pub const RPC_READY: u32 = 0x8000_0002;
}

bitflags::bitflags! {
    /// SMFLAG: how far the IOP has booted.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Boot: u32 {
        const SIF = 0x1_0000;
        const COMMANDS = 0x2_0000;
        const END = 0x4_0000;
    }
}

/// One entry of the array that SifSetDma takes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Transfer {
    pub source: u32,
    pub destination: u32,
    pub bytes: u32,
    pub attributes: u32,
}

impl Transfer {
    /// The attributes of a command packet: end the IOP's transfer, and interrupt it.
    pub const COMMAND: u32 = 0x44;
}

/// The ids of system commands.
pub mod command {
    pub const CHANGE_ADDRESS: u32 = 0x8000_0000;
    pub const SET_SREG: u32 = 0x8000_0001;
    pub const INIT: u32 = 0x8000_0002;
    pub const RESET: u32 = 0x8000_0003;
    pub const RPC_END: u32 = 0x8000_0008;
    pub const RPC_BIND: u32 = 0x8000_0009;
    pub const RPC_CALL: u32 = 0x8000_000A;
    pub const RPC_READ: u32 = 0x8000_000C;
}

/// The places of a packet's fields, in words.
pub mod packet {
    /// The length of an RPC packet.
    pub const WORDS: usize = 16;

    /// The packet's size in its low byte, and above that the size of the data sent ahead of it.
    pub const SIZES: usize = 0;
    pub const DATA: usize = 1;
    pub const COMMAND: usize = 2;
    pub const OPTION: usize = 3;
    /// INIT and CHANGE_ADDRESS: where the EE receives commands.
    pub const ADDRESS: usize = 4;
    pub const SREG: usize = 4;
    pub const SREG_VALUE: usize = 5;

    pub const RECORD: usize = 4;
    /// The packet's own address.
    pub const HOME: usize = 5;
    pub const RPC_ID: usize = 6;
    pub const CLIENT: usize = 7;

    pub const BIND_SERVICE: usize = 8;

    pub const CALL_FUNCTION: usize = 8;
    pub const CALL_SEND_BYTES: usize = 9;
    pub const CALL_REPLY: usize = 10;
    pub const CALL_REPLY_BYTES: usize = 11;
    /// Whether the caller wants an RPC_END.
    pub const CALL_MODE: usize = 12;
    pub const CALL_SERVER: usize = 13;

    pub const READ_SOURCE: usize = 8;
    pub const READ_DESTINATION: usize = 9;
    pub const READ_BYTES: usize = 10;

    /// Which command an RPC_END answers.
    pub const END_COMMAND: usize = 8;
    pub const END_SERVER: usize = 9;
    pub const END_BUFFER: usize = 10;
}

/// The ids by which RPC services are bound.
pub mod service {
    pub const FILEIO: u32 = 0x8000_0001;
    pub const IOPHEAP: u32 = 0x8000_0003;
    pub const LOADFILE: u32 = 0x8000_0006;
    /// The pad server of rom0:PADMAN.
    pub const OLD_PAD: u32 = 0x8000_010F;
    /// The pad server of rom0:XPADMAN and of the SDK's own module.
    pub const PAD: u32 = 0x8000_0100;
}
