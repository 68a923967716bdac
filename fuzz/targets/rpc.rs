//! SIF commands, and calls to every service of the IOP.

#![no_main]

use emu_core::Engine;
use ps2_hw::ee::syscall::Syscall;
use ps2_hw::sif::{Transfer, command, packet};
use xgkick_fuzz::guest::{DATA, Guest, plausible, words};

/// What binding would tell, as `emu-core/src/iop` has it.
const FIRST_SERVER: u32 = 0x1_A000;
const SERVER_BYTES: u32 = 0x44;
const SERVER_BUFFER: u32 = 0x2_0000;

/// Two words that choose, and then the arguments.
const CALL_BYTES: usize = 128;

fn send(guest: &mut Guest, words: &[u32], destination: u32, attributes: u32) {
    let source = guest.words(words);
    let transfer = guest.words(&[source, destination, size_of_val(words) as u32, attributes]);
    guest.syscall(Syscall::SifSetDma as i32, &[transfer, 1]);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut guest = Guest::default();
    for call in input.chunks(CALL_BYTES).map(words) {
        let [choice, function, arguments @ ..] = &call[..] else { break };
        let [server, kind, reply_bytes, treatment] = choice.to_le_bytes().map(u32::from);
        // Paths must be left as they are.
        let treat = |(index, &word): (usize, &u32)| {
            if (treatment >> (index % 8)) & 1 == 1 { plausible(word) } else { word }
        };
        let arguments: Vec<_> = arguments.iter().enumerate().map(treat).collect();
        let mut request = [0; packet::WORDS];
        if kind < 224 {
            send(&mut guest, &arguments, SERVER_BUFFER, 0);
            request[packet::COMMAND] = command::RPC_CALL;
            request[packet::CALL_SERVER] = FIRST_SERVER + SERVER_BYTES * server;
            request[packet::CALL_FUNCTION] = *function;
            request[packet::CALL_SEND_BYTES] = CALL_BYTES as u32;
            request[packet::CALL_REPLY] = DATA;
            request[packet::CALL_REPLY_BYTES] = reply_bytes;
        } else {
            request.iter_mut().zip(arguments).for_each(|(field, word)| *field = word);
            request[packet::COMMAND] = command::CHANGE_ADDRESS + kind % 16;
        }
        guest.syscall(Syscall::SifSetDChain as i32, &[]);
        send(&mut guest, &request, 0, Transfer::COMMAND);
        guest.pause(10_000);
    }
    xgkick_fuzz::console::run(&guest.finish(), Engine::Jit);
});
