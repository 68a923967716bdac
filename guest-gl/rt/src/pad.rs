//! The pads, through the ROM's PADMAN.

use alloc::boxed::Box;

pub use ps2_hw::pad::{Buttons, Pad, Stick};
use ps2_hw::sif::service;

use crate::interrupt::Shared;
use crate::sif::{self, Buffer, Service};

const OPEN: u32 = 0x8000_0100;
const SET_MODE: u32 = 0x8000_0105;
const CALL_BYTES: usize = 128;
const UNCACHED: u32 = 0x2000_0000;

/// The IOP writes two of these in turn.
#[derive(Clone, Copy)]
#[repr(C)]
struct Report {
    frame: u32,
    state: u8,
    request_state: u8,
    _unused: [u8; 2],
    /// A status, the mode, the buttons, and in analogue mode the sticks.
    data: [u8; 32],
    _rest: [u8; 24],
}

impl Report {
    fn is_steady(&self) -> bool {
        const FOUND_DIGITAL: u8 = 2;
        const STABLE: u8 = 6;
        const BUSY: u8 = 2;
        // Play! calls its first, blank reports stable, and a zero reads as a pressed button.
        let is_blank = self.data[2..4] == [0; 2];
        matches!(self.state, FOUND_DIGITAL | STABLE) && self.request_state != BUSY && !is_blank
    }
}

#[derive(Clone, Copy)]
struct OpenPort {
    service: Service,
    reports: u32,
    has_asked_for_sticks: bool,
}

fn call(service: Service, words: &[u32]) {
    // SAFETY: the only address that is ever passed is of a port's reports, which are never freed.
    unsafe { service.call(1, &mut Buffer::of(words, CALL_BYTES), CALL_BYTES, CALL_BYTES) };
}

fn open(port: usize) -> Option<OpenPort> {
    static SERVICE: Shared<Option<Option<Service>>> = Shared::new(None);
    let service = SERVICE.with(|known| *known).unwrap_or_else(|| {
        // A loader may have loaded these already, in which case this fails and does no harm.
        _ = [sif::load_module("rom0:SIO2MAN"), sif::load_module("rom0:PADMAN")];
        Service::bind(service::OLD_PAD)
    });
    SERVICE.with(|known| *known = Some(service));
    let reports = Box::leak(Box::new(Buffer::new(256)));
    call(service?, &[OPEN, port as u32, 0, 0, reports.address()]);
    Some(OpenPort { service: service?, reports: reports.address(), has_asked_for_sticks: false })
}

/// What the pad in `port` (0 or 1) did in the last frame. `None` if there is none, or it is not ready yet.
///
/// The first call for a port opens it, which takes some milliseconds.
pub fn read(port: usize) -> Option<Pad> {
    const ANALOGUE: u8 = 7;
    const LOCKED: u32 = 3;
    static PORTS: Shared<[Option<OpenPort>; 2]> = Shared::new([None; 2]);
    let mut open = PORTS.with(|ports| ports.get(port).copied())?.or_else(|| open(port))?;
    let reports = core::ptr::with_exposed_provenance::<[Report; 2]>((open.reports | UNCACHED) as usize);
    // SAFETY: this is the port's buffer, past the cache, and any bytes are a valid report.
    let [first, second] = unsafe { reports.read_volatile() };
    let report = if second.frame > first.frame { second } else { first };
    if report.is_steady() && !core::mem::replace(&mut open.has_asked_for_sticks, true) {
        call(open.service, &[SET_MODE, port as u32, 0, 1, LOCKED]);
    }
    PORTS.with(|ports| ports[port] = Some(open));

    let [_, mode, low, high, right_x, right_y, left_x, left_y, ..] = report.data;
    let stick = |x, y| if mode >> 4 == ANALOGUE { Stick { x, y } } else { Stick::default() };
    let pressed = Buttons::from_bits_retain(!u16::from_le_bytes([low, high]));
    report.is_steady().then(|| Pad {
        pressed,
        left: stick(left_x, left_y),
        right: stick(right_x, right_y),
        ..Pad::default()
    })
}
