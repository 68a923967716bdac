//! The RPC protocol.

use ps2_hw::sif::{command, packet};

use super::services::{SERVICES, Service};
use super::{Buffer, Call, Delivery, Iop, SERVER_BUFFER, SERVER_BUFFER_BYTES, sif};
use crate::Cycles;
use crate::bus::Bus;

/// What stands for the first service's record in the IOP's memory.
const FIRST_SERVER: u32 = 0x1_A000;
const SERVER_BYTES: u32 = 0x44;
/// Libraries look for several services in turn, so one failure means nothing.
const PATIENCE: u32 = 32;
const MOST_MISSING: usize = 64;

/// Moving `bytes` across the SIF, at about 70 MB/s. A guess.
pub(super) fn transfer_time(bytes: usize) -> Cycles {
    Cycles(4 * bytes as u64)
}

/// The RPC_END that answers `request`.
fn end(request: &Buffer) -> Buffer {
    let mut end = Buffer::command(command::RPC_END, packet::WORDS);
    for field in [packet::RECORD, packet::HOME, packet::RPC_ID, packet::CLIENT] {
        end.set_word(field, request.word(field));
    }
    end.set_word(packet::END_COMMAND, request.word(packet::COMMAND));
    end
}

/// SifGetOtherData.
pub(super) fn read(request: &Buffer, mut answer: Delivery, bus: &Bus) -> Delivery {
    let bytes =
        bus.sif.ram.bytes(request.word(packet::READ_SOURCE), request.word(packet::READ_BYTES) as usize);
    answer.at += transfer_time(bytes.len());
    Delivery {
        writes: vec![(request.word(packet::READ_DESTINATION), bytes.to_vec())],
        packet: Some(end(request)),
        ..answer
    }
}

impl Iop {
    pub(super) fn bind(&mut self, request: &Buffer, bus: &mut Bus) -> Buffer {
        let (id, mut answer) = (request.word(packet::BIND_SERVICE), end(request));
        log::debug!("bind {id:#010x}");
        match SERVICES.iter().position(|&(known, service)| known == id && self.offers(service)) {
            Some(index) => {
                answer.set_word(packet::END_SERVER, FIRST_SERVER + SERVER_BYTES * index as u32);
                answer.set_word(packet::END_BUFFER, SERVER_BUFFER);
            }
            None if self.failed_binds.len() < MOST_MISSING => {
                let failures = self.failed_binds.entry(id).or_default();
                *failures = failures.saturating_add(1);
                if *failures == PATIENCE {
                    bus.notices.once(format_args!(
                        "the program keeps trying to bind RPC service {id:#010x}, which is not emulated"
                    ));
                }
            }
            None => {}
        }
        answer
    }

    pub(super) fn call(
        &mut self,
        request: &Buffer,
        answer: Delivery,
        bus: &mut Bus,
        host: &mut dyn crate::Host,
    ) -> Delivery {
        let index = request.word(packet::CALL_SERVER).wrapping_sub(FIRST_SERVER) / SERVER_BYTES;
        let service = SERVICES
            .get(index as usize)
            .map_or(Service::Absent("an RPC service that it never bound"), |&(_, service)| service);
        // The arguments have just arrived, so every service can share one buffer.
        let sent = (request.word(packet::CALL_SEND_BYTES) as usize).min(SERVER_BUFFER_BYTES);
        let data = Buffer::from(bus.sif.ram.bytes(SERVER_BUFFER, sent));
        let mut call = Call { function: request.word(packet::CALL_FUNCTION), data, bus, host, answer };
        log::debug!("call {service:?} {:#x} {:x?}", call.function, call.data.words::<5>());
        self.serve(service, &mut call);

        let Call { data, mut answer, .. } = call;
        let wanted = (request.word(packet::CALL_REPLY_BYTES) as i32).clamp(0, sif::RAM_BYTES as i32) as usize;
        answer.writes.push((request.word(packet::CALL_REPLY), data.into_bytes(wanted.next_multiple_of(4))));
        answer.at += transfer_time(sent + answer.writes.iter().map(|(_, bytes)| bytes.len()).sum::<usize>());
        if request.word(packet::CALL_MODE) != 0 {
            answer.packet = Some(end(request));
        } else {
            // The caller polls its own packet, which is written back as free.
            answer.writes.push((request.word(packet::HOME), vec![0; 4 * packet::WORDS]));
        }
        answer
    }
}
