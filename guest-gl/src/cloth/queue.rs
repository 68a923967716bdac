//! Runs steps on VU0 in turn, while the EE does something else.
//!
//! DMA takes a scene there and starts the microprogram. Nothing but the EE can bring it back, so the transfer is
//! made to last until the microprogram has ended, and its interrupt copies the results and starts the next.

use alloc::boxed::Box;
use alloc::collections::VecDeque;

use bytemuck::{Pod, Zeroable};
use guest_rt::dma::{self, Qword};
use guest_rt::interrupt::{self, Shared};
use guest_rt::kernel::flush_data_cache;
use ps2_hw::dma::{Channel, DmaTag, TagId};
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

pub const MEMORY_QWORDS: usize = 256;
const VU0_DATA: usize = 0x1100_4000;
/// Empty codes: more than VIF0's FIFO holds, and enough to end the packet on a cache line.
const PADDING: usize = 17;

static PROGRAM: [&[Qword]; 1] = include!(concat!(env!("OUT_DIR"), "/cloth.rs"));

pub type Memory = [Qword; MEMORY_QWORDS];

/// A DMA chain that is one step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Packet {
    start: [Qword; 2],
    pub memory: Memory,
    end: [Qword; 1 + PADDING],
}

fn codes(codes: [VifCode; 2]) -> Qword {
    Qword([0, 0, codes[0].into(), codes[1].into()])
}

impl Packet {
    pub fn new() -> Box<Self> {
        let mut packet = Box::new(Self::zeroed());
        let qwords = size_of::<Self>() / size_of::<Qword>() - 1;
        let tag = DmaTag::new().with_id(TagId::End).with_qwc(qwords as u16);
        // A count of 0 is all 256.
        let unpack = Unpack::new().with_format(UnpackFormat::V4_32).code();
        packet.start = [Qword::of(u64::from(tag)), codes([VifCode::stcycl(1, 1), unpack])];
        packet.end[0] = codes([Command::Mscal, Command::Flushe].map(|command| VifCode::of(command, 0)));
        packet
    }
}

struct Queue {
    /// The first is the one that VU0 has.
    waiting: VecDeque<Box<Packet>>,
    /// Results, with their tickets.
    finished: VecDeque<(u32, Box<Packet>)>,
    issued: u32,
}

static QUEUE: Shared<Queue> =
    Shared::new(Queue { waiting: VecDeque::new(), finished: VecDeque::new(), issued: 0 });
/// The last ticket that is done. It is outside the queue so that it can be watched with interrupts on.
static mut SERVED: u32 = 0;

/// A step that has been queued.
pub struct Ticket(u32);

fn prepare_vu0() {
    const MOST_PAIRS: usize = 256;
    dma::enable();
    for (index, code) in PROGRAM[0].chunks(MOST_PAIRS / 2).enumerate() {
        let load = VifCode::mpg((index * MOST_PAIRS) as u16, 2 * code.len() as u16);
        dma::send(Channel::Vif0, &[&[codes([VifCode::of(Command::Flushe, 0), load])], code].concat());
    }
    interrupt::on_dma(Channel::Vif0, finish_step);
}

fn start(packet: &Packet) {
    // SAFETY: the channel is idle, and the queue keeps the packet until its interrupt.
    unsafe { dma::send_chain(Channel::Vif0, dma::address(packet.start.as_ptr())) };
}

fn finish_step() {
    QUEUE.with(|queue| {
        // Loading the microprogram has left an interrupt pending, too.
        let Some(mut packet) = queue.waiting.pop_front_if(|_| !dma::is_busy(Channel::Vif0)) else { return };
        // SAFETY: VU0 has stopped, so its memory may be read; and only this handler writes the count.
        let ticket = unsafe {
            let results = &*core::ptr::with_exposed_provenance::<Memory>(VU0_DATA);
            results.iter().zip(&mut packet.memory).for_each(|(result, place)| result.copy_to(place));
            SERVED = SERVED.wrapping_add(1);
            SERVED
        };
        queue.finished.push_back((ticket, packet));
        queue.waiting.front().inspect(|next| start(next));
    });
}

pub fn submit(packet: Box<Packet>) -> Ticket {
    static IS_PREPARED: Shared<bool> = Shared::new(false);
    if !IS_PREPARED.with(|is_prepared| core::mem::replace(is_prepared, true)) {
        prepare_vu0();
    }
    flush_data_cache();
    QUEUE.with(|queue| {
        if queue.waiting.is_empty() {
            start(&packet);
        }
        queue.waiting.push_back(packet);
        // So that the handler need not allocate.
        queue.finished.reserve(queue.waiting.len());
        queue.issued = queue.issued.wrapping_add(1);
        Ticket(queue.issued)
    })
}

impl Ticket {
    pub fn is_done(&self) -> bool {
        // SAFETY: a word is read whole, and the read is volatile because the handler changes it.
        unsafe { (&raw const SERVED).read_volatile() }.wrapping_sub(self.0) as i32 >= 0
    }

    /// Polls, out of line, so that a profile shows the wait by name.
    #[inline(never)]
    fn wait_for_vu0(&self) {
        while !self.is_done() {}
    }

    pub fn redeem(self) -> Box<Packet> {
        self.wait_for_vu0();
        let take = |queue: &mut Queue| {
            queue.finished.remove(queue.finished.iter().position(|(ticket, _)| *ticket == self.0)?)
        };
        QUEUE.with(take).expect("each ticket is redeemed once").1
    }
}
