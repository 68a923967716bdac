//! Sound services. Nothing is heard, but they keep the time that they would on a console.

use super::client::Client;
use super::heap::Heap;
use super::services::AUDSRV;
use super::{Buffer, Call};
use crate::Cycles;

/// A buffer that empties at a steady rate.
#[derive(Clone, Copy, Default)]
struct Stream {
    bytes_a_second: u64,
    /// When it will have run dry.
    empty_at: Cycles,
}

impl Stream {
    fn duration(&self, bytes: u64) -> Cycles {
        Cycles(bytes * Cycles::SECOND.0 / self.bytes_a_second.max(1))
    }

    fn queued(&self, now: Cycles) -> u64 {
        (self.empty_at - now).0 * self.bytes_a_second / Cycles::SECOND.0
    }

    /// Adds as much of `bytes` as fits in `capacity`, and returns that.
    fn push(&mut self, bytes: u64, capacity: u64, now: Cycles) -> u64 {
        let taken = bytes.min(capacity.saturating_sub(self.queued(now)));
        self.empty_at = self.empty_at.max(now) + self.duration(taken);
        taken
    }
}

#[derive(Clone, Default)]
pub(super) struct Sound {
    audsrv: Stream,
    /// audsrv calls the program whenever it has this much room; 0 is never.
    threshold: u64,
    pub client: Client,
    sjpcm: Stream,
    sjpcm_buffer: u32,
    tune: Tune,
}

/// The place in a tracker's tune, which demos time their effects by.
#[derive(Clone, Default)]
struct Tune {
    /// Played before the last pause.
    played: Cycles,
    playing_since: Option<Cycles>,
}

impl Sound {
    /// It holds ten blocks, each of 512 samples at 48 kHz.
    fn audsrv_capacity(&self) -> u64 {
        self.audsrv.bytes_a_second * 10 * 512 / 48_000
    }

    pub fn calls_back(&self) -> bool {
        self.threshold > 0
    }

    /// audsrv's callback, if one is due.
    pub fn ask_for_more(&mut self, now: Cycles) -> Option<Buffer> {
        const FILL_BUFFER: u32 = 1;
        let has_room = self.audsrv_capacity() >= self.audsrv.queued(now) + self.threshold;
        (self.calls_back() && has_room).then(|| self.client.call(AUDSRV, FILL_BUFFER))?
    }

    pub fn serve_audsrv(&mut self, call: &mut Call) {
        const INIT: u32 = 0x00;
        const SET_FORMAT: u32 = 0x03;
        const PLAY: u32 = 0x04;
        const WAIT: u32 = 0x05;
        const STOP: u32 = 0x06;
        const SET_THRESHOLD: u32 = 0x08;
        const AVAILABLE: u32 = 0x1A;
        const QUEUED: u32 = 0x1B;
        call.bus.notices.missing("sound");
        let capacity = self.audsrv_capacity();
        let ([first, second, third], now, stream) =
            (call.data.words().map(u64::from), call.answer.at, &mut self.audsrv);

        let result = match call.function {
            INIT | SET_FORMAT => {
                let rate = if call.function == INIT {
                    48_000 * 4
                } else {
                    first.min(48_000) * second.min(16) / 8 * third.min(2)
                };
                *stream = Stream { bytes_a_second: rate, empty_at: now };
                0
            }
            PLAY => stream.push(first, capacity, now),
            WAIT => {
                call.answer.at = now.max(stream.empty_at - stream.duration(capacity.saturating_sub(first)));
                0
            }
            STOP => {
                (stream.empty_at, self.threshold) = (now, 0);
                0
            }
            SET_THRESHOLD => {
                self.threshold = first;
                0
            }
            AVAILABLE => capacity.saturating_sub(stream.queued(now)),
            QUEUED => stream.queued(now),
            _ => 0,
        };
        call.reply(result as i32);
    }

    pub fn serve_sjpcm(&mut self, heap: &mut Heap, call: &mut Call) {
        const PRINT: u32 = 0x01;
        const INIT: u32 = 0x02;
        const ENQUEUE: u32 = 0x06;
        const AVAILABLE: u32 = 0x09;
        const BUFFERED: u32 = 0x10;
        /// For each side, in samples.
        const CAPACITY: u32 = 20 * 960;
        call.bus.notices.missing("sound");
        let (now, stream) = (call.answer.at, &mut self.sjpcm);
        stream.bytes_a_second = 48_000;
        match call.function {
            PRINT => call.bus.console.extend(call.data.string(0)),
            INIT => {
                if self.sjpcm_buffer == 0 {
                    self.sjpcm_buffer = heap.allocate(4 * CAPACITY);
                }
                call.data.set_words(1, &[self.sjpcm_buffer, self.sjpcm_buffer + 2 * CAPACITY, 0]);
            }
            ENQUEUE => {
                stream.push(call.data.word(0).into(), CAPACITY.into(), now);
                call.data.set_word(3, 0);
            }
            AVAILABLE => call.data.set_word(3, CAPACITY.saturating_sub(stream.queued(now) as u32)),
            BUFFERED => call.data.set_word(3, stream.queued(now) as u32),
            _ => {}
        }
    }

    pub fn serve_amigamod(&mut self, call: &mut Call) {
        const LOAD: u32 = 0x020;
        const PLAY: u32 = 0x080;
        const PAUSE: u32 = 0x090;
        const GET_INFO: u32 = 0x210;
        const PRINT: u32 = 0x900;
        /// A tune's usual pace: six ticks a row, at 125 beats a minute.
        const ROW: Cycles = Cycles::micros(120_000);
        call.bus.notices.missing("sound");
        let (now, tune) = (call.answer.at, &mut self.tune);
        let played = tune.played + tune.playing_since.map_or(Cycles(0), |since| now - since);
        match call.function {
            LOAD => *tune = Tune::default(),
            PLAY => *tune = Tune { played, playing_since: Some(now) },
            PAUSE => *tune = Tune { played, playing_since: None },
            GET_INFO => {
                let rows = (played.0 / ROW.0) as u32;
                return call.data.set_words(0, &[rows / 64, rows % 64, 4, 125]);
            }
            PRINT => call.bus.console.extend(call.data.string(0)),
            _ => {}
        }
        call.reply(0);
    }
}
