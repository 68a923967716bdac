//! RPC the other way: an IOP module calling a server on the EE.

use ps2_hw::sif::{command, packet};

use super::Buffer;

#[derive(Clone, Default)]
pub(super) struct Client {
    server: Option<u32>,
    awaits_answer: bool,
}

impl Client {
    /// The next packet towards a call with no arguments, unless the last is still unanswered.
    pub fn call(&mut self, service: u32, function: u32) -> Option<Buffer> {
        if std::mem::replace(&mut self.awaits_answer, true) {
            return None;
        }
        let Some(server) = self.server else {
            let mut bind = Buffer::command(command::RPC_BIND, packet::WORDS);
            bind.set_word(packet::BIND_SERVICE, service);
            return Some(bind);
        };
        let mut call = Buffer::command(command::RPC_CALL, packet::WORDS);
        call.set_word(packet::CALL_FUNCTION, function);
        call.set_word(packet::CALL_MODE, 1);
        call.set_word(packet::CALL_SERVER, server);
        Some(call)
    }

    pub fn take_answer(&mut self, end: &Buffer) {
        self.awaits_answer = false;
        if end.word(packet::END_COMMAND) == command::RPC_BIND {
            self.server = Some(end.word(packet::END_SERVER)).filter(|&server| server != 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_binds_until_a_server_is_there_and_then_calls_one_at_a_time() {
        let mut client = Client::default();
        for server in [0, 0x1234] {
            let bind = client.call(7, 1).unwrap();
            assert_eq!(
                [packet::COMMAND, packet::BIND_SERVICE].map(|at| bind.word(at)),
                [command::RPC_BIND, 7]
            );
            let mut end = Buffer::command(command::RPC_END, packet::WORDS);
            end.set_words(packet::END_COMMAND, &[command::RPC_BIND, server]);
            client.take_answer(&end);
        }
        let call = client.call(7, 1).unwrap();
        let fields = [packet::COMMAND, packet::CALL_FUNCTION, packet::CALL_SERVER];
        assert_eq!(fields.map(|at| call.word(at)), [command::RPC_CALL, 1, 0x1234]);
        assert!(client.call(7, 1).is_none());
    }
}
