//! The IOP, as the EE sees it: services that answer real SIF command and RPC packets.
//!
//! No IOP code runs. A call is carried out when its packet arrives, and the answer is sent when it would be ready.

mod buffer;
mod cdvd;
mod client;
mod fileio;
mod files;
mod filexio;
mod heap;
mod loadfile;
mod mechacon;
mod memory_card;
mod modules;
mod pad;
mod path;
mod rom;
mod rpc;
mod services;
mod sif;
mod sound;

use std::collections::{BTreeMap, VecDeque};

use ps2_hw::dma::Channel;
use ps2_hw::sif::{Boot, Transfer, command, packet};

use self::buffer::Buffer;
use self::files::Files;
use self::heap::Heap;
pub(crate) use self::mechacon::Mechacon;
use self::memory_card::Cards;
use self::modules::Modules;
use self::pad::Pads;
pub(crate) use self::sif::Sif;
use self::sound::Sound;
use crate::Cycles;
use crate::bus::Bus;
use crate::host::Host;
use crate::memory::{Place, RAM_BYTES};
use crate::observe::Happening;
use crate::scheduler::Event;

/// From a packet's leaving the EE to its answer's arriving, if the service takes no time. A guess.
const ROUND_TRIP: Cycles = Cycles::micros(60);
/// Far shorter than on a console, where nobody can rely on its length.
const REBOOT: Cycles = Cycles::micros(2000);
/// More answers than this are waiting only if the program has stopped taking them.
const MOST_WAITING: usize = 256;
/// Twice what the EE has room for. With more than this on its way, the IOP takes no calls.
const MOST_WAITING_BYTES: usize = 2 * RAM_BYTES as usize;

/// Where things lie in the IOP's memory. The module list comes first, and the heap takes the rest.
const COMMAND_BUFFER: u32 = 0x1_9600;
const SERVER_BUFFER: u32 = 0x2_0000;
const SERVER_BUFFER_BYTES: usize = 0x2_0000;
const HEAP: u32 = SERVER_BUFFER + SERVER_BUFFER_BYTES as u32;

/// Something on its way to the EE.
#[derive(Clone, Default)]
struct Delivery {
    at: Cycles,
    /// Bytes for the EE's memory.
    writes: Vec<(u32, Vec<u8>)>,
    /// A command, which interrupts the EE.
    packet: Option<Buffer>,
}

/// Writes to the EE's memory, as SIF0 does.
fn send(bus: &mut Bus, address: u32, bytes: &[u8], at: Cycles) {
    bus.memory.write_at(address, bytes);
    if let Some(place) = Place::of_pointer(address).filter(|_| address != 0) {
        let bytes = bytes.len().min(place.room()) as u32;
        bus.log.note(|| Happening::DmaWrote { channel: Channel::Sif0, place, bytes, at });
    }
}

/// What a service works with during one call.
struct Call<'a> {
    function: u32,
    /// The arguments; and afterwards, the reply.
    data: Buffer,
    bus: &'a mut Bus,
    host: &'a mut dyn Host,
    /// Its time starts as the call's arrival, and the service adds what it takes.
    answer: Delivery,
}

impl Call<'_> {
    /// Replies with one word.
    fn reply(&mut self, result: i32) {
        self.data.set_word(0, result as u32);
    }

    fn send(&mut self, address: u32, bytes: Vec<u8>) {
        self.answer.writes.push((address, bytes));
    }

    fn unknown(&mut self, service: &str) {
        self.bus
            .notices
            .once(format_args!("function {:#x} of the {service} service is not emulated", self.function));
        self.reply(-1);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Iop {
    /// Where the EE receives commands.
    ee_buffer: u32,
    /// In the order of their times.
    outbox: VecDeque<Delivery>,
    reboot_ends: Option<Cycles>,
    /// How often each missing service has been asked for.
    failed_binds: BTreeMap<u32, u32>,
    files: Files,
    heap: Heap,
    modules: Modules,
    pads: Pads,
    cards: Cards,
    sound: Sound,
}

impl Iop {
    pub fn boot(&mut self, bus: &mut Bus) {
        self.modules.boot(&mut bus.sif.ram);
        bus.sif.smcom = COMMAND_BUFFER;
        bus.sif.smflag = Boot::all().bits();
    }

    pub fn is_busy(&self) -> bool {
        self.reboot_ends.is_some()
            || self.sound.calls_back()
            || self.outbox.iter().any(|delivery| delivery.at != Cycles(0))
    }

    /// What is on its way to the EE's memory.
    pub fn waiting_bytes(&self) -> usize {
        self.outbox.iter().flat_map(|delivery| &delivery.writes).map(|(_, bytes)| bytes.len()).sum()
    }

    /// Takes one transfer from the EE.
    pub fn receive(&mut self, transfer: Transfer, bus: &mut Bus, host: &mut dyn Host, now: Cycles) {
        let length = (transfer.bytes as usize).min(sif::RAM_BYTES).next_multiple_of(16);
        let place = crate::dmac::place(transfer.source & !(1 << 31));
        let bytes = place.map_or(&[][..], |place| bus.memory.bytes(place, length));
        if let Some(place) = place {
            // What fills the last quadword means nothing.
            let bytes = transfer.bytes.min(bytes.len() as u32);
            bus.log.note(|| Happening::DmaRead { channel: Channel::Sif1, place, bytes, at: now });
        }
        // A reset is often sent to address 0, after the kernel's copy of the right one has been cleared.
        let is_command = transfer.destination == COMMAND_BUFFER
            || transfer.attributes & Transfer::COMMAND == Transfer::COMMAND;
        if !is_command {
            return bus.sif.ram.write(transfer.destination, bytes);
        }
        let request = Buffer::from(bytes);
        let mut answer = Delivery { at: now + ROUND_TRIP, ..Delivery::default() };
        match request.word(packet::COMMAND) {
            command::INIT if request.word(packet::OPTION) != 0 => {
                let mut ready = Buffer::command(command::SET_SREG, packet::SREG_VALUE + 1);
                ready.set_word(packet::SREG_VALUE, 1);
                answer.packet = Some(ready);
            }
            command::INIT | command::CHANGE_ADDRESS => return self.ee_buffer = request.word(packet::ADDRESS),
            command::RESET => {
                *self = Self { reboot_ends: Some(now + REBOOT), ..Self::default() };
                return self.schedule(bus);
            }
            command::RPC_BIND => answer.packet = Some(self.bind(&request, bus)),
            command::RPC_CALL | command::RPC_READ
                if self.waiting_bytes() + bus.console.len() > MOST_WAITING_BYTES =>
            {
                return bus.notices.once(format_args!(
                    "the IOP drops calls while more than {} MB of its answers are waiting",
                    MOST_WAITING_BYTES >> 20
                ));
            }
            command::RPC_CALL => answer = self.call(&request, answer, bus, host),
            command::RPC_READ => answer = rpc::read(&request, answer, bus),
            command::SET_SREG => return,
            command::RPC_END => return self.sound.client.take_answer(&request),
            other => {
                return bus
                    .notices
                    .once(format_args!("the IOP has no handler for SIF command {other:#010x}"));
            }
        }
        self.post(answer, bus);
    }

    fn post(&mut self, answer: Delivery, bus: &mut Bus) {
        if self.outbox.len() < MOST_WAITING {
            self.outbox.insert(self.outbox.partition_point(|other| other.at <= answer.at), answer);
        }
        self.schedule(bus);
    }

    fn schedule(&self, bus: &mut Bus) {
        let next = self.outbox.front().map(|delivery| delivery.at).filter(|&at| at != Cycles(0));
        bus.scheduler.set(Event::Iop, next.into_iter().chain(self.reboot_ends).min());
    }

    /// Sends what is due, as far as the EE is ready for it.
    pub fn deliver(&mut self, bus: &mut Bus, now: Cycles) {
        if self.reboot_ends.take_if(|&mut end| end <= now).is_some() {
            self.boot(bus);
        }
        while let Some(next) = self.outbox.front_mut().filter(|next| next.at <= now) {
            if next.packet.is_some() && !bus.dmac.channel(Channel::Sif0).chcr.str() {
                // No time: it waits for the EE, not for the clock.
                next.at = Cycles(0);
                break;
            }
            for (address, bytes) in &next.writes {
                send(bus, *address, bytes, now);
            }
            if let Some(packet) = &next.packet {
                send(bus, self.ee_buffer, packet.bytes(), now);
                bus.dmac.finish(Channel::Sif0);
            }
            self.outbox.pop_front();
        }
        self.schedule(bus);
    }

    pub fn vblank_start(&mut self, bus: &mut Bus, host: &mut dyn Host, now: Cycles) {
        self.pads.poll(bus, host, now);
        if let packet @ Some(_) = self.sound.ask_for_more(now) {
            self.post(Delivery { at: now + ROUND_TRIP, packet, ..Delivery::default() }, bus);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Bench, Nobody};

    #[test]
    fn answers_that_are_never_taken_stop_piling_up() {
        const PACKET: u32 = 0x10_0000;
        let (mut iop, Bench { mut bus, now }) = (Iop::default(), Bench::new());
        let mut request = Buffer::command(command::RPC_READ, packet::WORDS);
        request.set_word(packet::READ_BYTES, u32::MAX);
        bus.memory.write_at(PACKET, request.bytes());
        let bytes = request.bytes().len() as u32;
        for _ in 0..MOST_WAITING {
            let transfer = Transfer { source: PACKET, destination: COMMAND_BUFFER, bytes, attributes: 0 };
            iop.receive(transfer, &mut bus, &mut Nobody, now);
        }
        assert_eq!(iop.waiting_bytes(), MOST_WAITING_BYTES + sif::RAM_BYTES);
        assert_eq!(bus.notices.new, ["the IOP drops calls while more than 64 MB of its answers are waiting"]);
    }
}
