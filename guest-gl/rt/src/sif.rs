//! Calls to the IOP's services, by the SIF's command and RPC protocols.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::UnsafeCell;

use bytemuck::{Pod, Zeroable};
use ps2_hw::dma::Channel;
use ps2_hw::ee::syscall::Syscall;
use ps2_hw::sif::{Boot, Transfer, command, packet, register, service};

use crate::interrupt::{self, Condition, Shared};
use crate::kernel::{self, handler_syscall, syscall};

const UNCACHED: usize = 0x2000_0000;
/// A module that has just been loaded takes a moment to offer its service.
const BIND_TRIES: u32 = 1000;

/// One line of the data cache. What the IOP writes must share none with anything else.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; packet::WORDS]);

/// Memory that the IOP may read or write.
pub struct Buffer(Vec<Line>);

impl Buffer {
    /// At least `bytes` zeros.
    pub fn new(bytes: usize) -> Self {
        Self(vec![Line::zeroed(); bytes.div_ceil(size_of::<Line>()).max(1)])
    }

    /// At least `bytes` long, starting with `words`.
    pub fn of(words: &[u32], bytes: usize) -> Self {
        let mut buffer = Self::new(bytes.max(size_of_val(words)));
        buffer.bytes_mut()[..size_of_val(words)].copy_from_slice(bytemuck::cast_slice(words));
        buffer
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub fn word(&self, index: usize) -> u32 {
        bytemuck::cast_slice(&self.0)[index]
    }

    /// What the IOP knows it by.
    pub fn address(&mut self) -> u32 {
        self.0.as_mut_ptr().expose_provenance() as u32
    }
}

struct Inbox(UnsafeCell<[Line; 2]>);

// SAFETY: only the IOP writes it, and only the handler reads it.
unsafe impl Sync for Inbox {}

static INBOX: Inbox = Inbox(UnsafeCell::new([Line([0; packet::WORDS]); 2]));
/// The last packet from the IOP, until it is taken.
static ANSWER: Shared<Option<Line>> = Shared::new(None);
/// One thread talks to the IOP at a time.
static IS_BUSY: Shared<bool> = Shared::new(false);
static CHANGED: Condition = Condition::new();
/// Where the IOP receives commands, once that is known.
static IOP_INBOX: Shared<Option<u32>> = Shared::new(None);

fn on_packet() {
    let inbox = core::ptr::with_exposed_provenance::<Line>(INBOX.0.get().expose_provenance() | UNCACHED);
    // SAFETY: this is the inbox, past the cache; and the IOP sends no more until the call below.
    let packet = unsafe { inbox.read_volatile() };
    ANSWER.with(|answer| *answer = Some(packet));
    // SAFETY: SifSetDChain takes nothing.
    unsafe { handler_syscall(Syscall::SifSetDChain, []) };
    CHANGED.notify();
}

fn get_register(number: u32) -> u32 {
    // SAFETY: SifGetReg takes a number.
    unsafe { syscall(Syscall::SifGetReg, [number as usize]) as u32 }
}

fn set_register(number: u32, value: u32) {
    // SAFETY: SifSetReg takes numbers.
    unsafe { syscall(Syscall::SifSetReg, [number as usize, value as usize]) };
}

/// Sends a command of `words`, each with its place, after `data`.
fn send(inbox: u32, id: u32, words: &[(usize, u32)], data: Option<Transfer>) {
    let mut line = Line::zeroed();
    let (source, bytes) = ((&raw mut line).expose_provenance() as u32, size_of::<Line>() as u32);
    let extra = data.unwrap_or_default();
    let header = [
        (packet::SIZES, bytes | (extra.bytes << 8)),
        (packet::DATA, extra.destination),
        (packet::COMMAND, id),
    ];
    header.iter().chain(words).for_each(|&(place, word)| line.0[place] = word);
    let transfers = [extra, Transfer { source, destination: inbox, bytes, attributes: Transfer::COMMAND }];
    let transfers = &transfers[usize::from(data.is_none())..];
    core::hint::black_box(&line);
    kernel::flush_data_cache();
    // SAFETY: the list and the packet outlive the transfer, which is waited for here.
    unsafe {
        let started = core::iter::repeat_with(|| {
            syscall(Syscall::SifSetDma, [transfers.as_ptr() as usize, transfers.len()])
        });
        let id = started.into_iter().find(|&id| id != 0).unwrap_or(0);
        while syscall(Syscall::SifDmaStat, [id as usize]) >= 0 {}
    }
}

fn receive() -> Line {
    let mut packet = None;
    CHANGED.wait_until(|| {
        packet = ANSWER.with(Option::take);
        packet.is_some()
    });
    packet.unwrap_or(Line::zeroed())
}

/// Sets the link up, or takes it over from the loader. Returns where the IOP receives commands.
fn connect() -> u32 {
    interrupt::on_dma(Channel::Sif0, on_packet);
    // SAFETY: SifSetDChain takes nothing.
    unsafe { syscall(Syscall::SifSetDChain, []) };
    let ours = [(packet::ADDRESS, INBOX.0.get().expose_provenance() as u32)];
    let mut inbox = get_register(register::SUB_ADDRESS);
    if inbox == 0 {
        while get_register(register::SMFLAG) & Boot::COMMANDS.bits() == 0 {}
        inbox = get_register(register::SMCOM);
        set_register(register::SUB_ADDRESS, inbox);
        send(inbox, command::INIT, &ours, None);
    } else {
        send(inbox, command::CHANGE_ADDRESS, &ours, None);
    }
    if get_register(register::RPC_READY) == 0 {
        send(inbox, command::INIT, &[(packet::OPTION, 1)], None);
        receive();
        set_register(register::RPC_READY, 1);
    }
    inbox
}

/// Sends an RPC request, and sleeps until its answer.
fn request(id: u32, words: &[(usize, u32)], data: Option<Transfer>) -> Line {
    CHANGED.wait_until(|| !IS_BUSY.with(|is_busy| core::mem::replace(is_busy, true)));
    let inbox = IOP_INBOX.with(|inbox| *inbox).unwrap_or_else(connect);
    IOP_INBOX.with(|known| *known = Some(inbox));
    send(inbox, id, words, data);
    let answer = receive();
    IS_BUSY.with(|is_busy| *is_busy = false);
    CHANGED.notify();
    answer
}

/// A service on the IOP.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    server: u32,
    buffer: u32,
}

impl Service {
    /// `None` if the IOP has no service with this id.
    pub fn bind(id: u32) -> Option<Self> {
        (0..BIND_TRIES).find_map(|_| {
            let answer = request(command::RPC_BIND, &[(packet::BIND_SERVICE, id)], None).0;
            let (server, buffer) = (answer[packet::END_SERVER], answer[packet::END_BUFFER]);
            (server != 0).then_some(Self { server, buffer })
        })
    }

    /// Sends the first `sent` bytes of `data`, and has its first `received` bytes replaced by the reply.
    ///
    /// # Safety
    /// Any address among the arguments must be one that the service may use as the function says.
    ///
    /// # Panics
    /// If `data` is too short.
    pub unsafe fn call(self, function: u32, data: &mut Buffer, sent: usize, received: usize) {
        assert!(sent.max(received) <= data.bytes().len());
        let (address, bytes) = (data.address(), sent as u32);
        let words = [
            (packet::CALL_FUNCTION, function),
            (packet::CALL_SEND_BYTES, bytes),
            (packet::CALL_REPLY, address),
            (packet::CALL_REPLY_BYTES, received as u32),
            (packet::CALL_MODE, 1),
            (packet::CALL_SERVER, self.server),
        ];
        let arguments = Transfer { source: address, destination: self.buffer, bytes, attributes: 0 };
        request(command::RPC_CALL, &words, (sent > 0).then_some(arguments));
    }
}

/// Has the IOP load a module, such as `rom0:SIO2MAN`. Returns its id, or the IOP's error.
pub fn load_module(path: &str) -> Result<u32, i32> {
    const LOAD: u32 = 0;
    const PATH: core::ops::Range<usize> = 8..259;
    const BYTES: usize = 512;
    let mut data = Buffer::new(BYTES);
    data.bytes_mut()[PATH].get_mut(..path.len()).ok_or(-1)?.copy_from_slice(path.as_bytes());
    // SAFETY: the arguments hold no address.
    unsafe { Service::bind(service::LOADFILE).ok_or(-1)?.call(LOAD, &mut data, BYTES, 8) };
    let result = data.word(0) as i32;
    u32::try_from(result).map_err(|_| result)
}
