//! The VU interfaces: each decodes a stream of VIFcodes that fill its VU's memories and start its programs.
//!
//! VIF1 also passes data on to the GIF, as PATH2.

mod commands;
mod registers;
mod sources;
#[cfg(test)]
mod tests;
mod unpack;

use ps2_hw::vif::{AddMode, Cycle, ErrorMask, Stat, VifCode};

use self::sources::Sources;
use crate::Cycles;
use crate::base::trace::Log;
use crate::chips::gif::Gif;
use crate::chips::gs::Gs;
use crate::chips::vu::{Vu, VuId};

/// What a VIF works on.
pub(crate) struct Context<'a> {
    pub vu: &'a mut Vu,
    pub gif: &'a mut Gif,
    pub gs: &'a mut Gs,
    /// No command starts after this time.
    pub until: Cycles,
}

/// Why a VIF cannot go on for now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// For the microprogram to end.
    Vu,
    /// For the running microprogram's clock to reach this time, so that it reads what it should first.
    VuToReach(Cycles),
    Gif,
    /// For its own clock.
    Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    /// The next word is a code.
    #[default]
    Idle,
    /// A code has been read, and may have to wait.
    Decoded,
    /// The code needs this many words in all.
    Payload(usize),
    /// This many quadwords are yet to go to the GIF.
    Direct(usize),
}

#[derive(Clone, Default)]
pub(crate) struct Vif {
    unit: VuId,
    /// The flags of STAT. Its other fields are derived when it is read.
    stat: Stat,
    pub err: ErrorMask,
    mark: u16,
    cycle: Cycle,
    mode: AddMode,
    mask: u32,
    row: [u32; 4],
    column: [u32; 4],
    code: VifCode,
    base: u16,
    offset: u16,
    tops: u16,
    itops: u16,

    phase: Phase,
    /// The part of the current code's data that has arrived, when it does not come in one piece.
    payload: Vec<u32>,
    /// Words delivered and not yet decoded.
    fifo: Vec<u32>,
    /// The quadwords that have come of a slice that is under way.
    sliced: usize,
    /// When it can take its next word.
    pub at: Cycles,
    pub wait: Option<Wait>,
    /// Set until the interrupt controller is told.
    pub interrupt: bool,
    pub log: Log,
    sources: Sources,
}

impl Vif {
    /// The words that the decoder has taken from the FIFO and not yet used. Measured on a console.
    const DECODER_WORDS: usize = 7;
    /// The DMAC sends this many quadwords at a time, and only when there is room for all.
    const SLICE_QWORDS: usize = 8;

    pub fn new(unit: VuId) -> Self {
        Self { unit, ..Self::default() }
    }

    /// Leaves it as the kernel does after a reset. Programs that never send STCYCL rely on this.
    pub fn set_up(&mut self) {
        self.cycle = Cycle::new().with_cl(4).with_wl(4);
    }

    fn depth(&self) -> usize {
        if self.unit == VuId::Vu0 { 8 } else { 16 }
    }

    /// The quadwords that can be delivered while it decodes none.
    pub fn capacity(&self) -> usize {
        self.depth() + Self::DECODER_WORDS.div_ceil(4)
    }

    /// The whole quadwords in the FIFO, as FQC counts them.
    fn queued(&self) -> usize {
        self.fifo.len().saturating_sub(Self::DECODER_WORDS) / 4
    }

    pub fn is_full(&self) -> bool {
        self.queued() >= self.depth()
    }

    /// The quadwords that the DMAC can send now: the rest of its slice, and whole slices after that.
    pub fn room(&self) -> usize {
        let rest = self.sliced.next_multiple_of(Self::SLICE_QWORDS) - self.sliced;
        let free = self.depth().saturating_sub(self.queued() + rest);
        rest + free - free % Self::SLICE_QWORDS
    }

    /// The DMAC has sent `qwords` of a block. The next block starts a new slice.
    pub fn count_slices(&mut self, qwords: usize, ends_block: bool) {
        self.sliced = if ends_block { 0 } else { (self.sliced + qwords) % Self::SLICE_QWORDS };
    }

    pub fn is_stalled(&self) -> bool {
        self.stat.vss() || self.stat.vfs() || self.stat.vis() || self.stat.er1()
    }

    /// Whether it has work that needs no more input.
    pub fn has_work(&self) -> bool {
        (!self.fifo.is_empty() || self.wait.is_some()) && !self.is_stalled()
    }

    /// Whether it would decode a word straight away.
    pub fn is_starved(&self) -> bool {
        !self.is_stalled() && self.fifo.is_empty() && self.wait.is_none()
    }

    /// Adds words that arrive at `time` to the FIFO.
    pub fn push(&mut self, words: &[u32], time: Cycles) {
        if self.fifo.is_empty() {
            self.at = self.at.max(time);
        }
        self.fifo.extend_from_slice(words);
    }

    /// Decodes what it can of the FIFO. Returns whether anything changed.
    #[inline]
    pub fn drain(&mut self, context: &mut Context) -> bool {
        let still_waits = self.wait == Some(Wait::Vu) && context.vu.is_running();
        self.has_work() && !still_waits && self.decode_fifo(context)
    }

    fn decode_fifo(&mut self, context: &mut Context) -> bool {
        let mut fifo = std::mem::take(&mut self.fifo);
        let phase = self.phase;
        let used = self.decode(&fifo, context);
        fifo.drain(..used);
        self.fifo = fifo;
        used > 0 || self.phase != phase
    }

    /// Decodes quadwords that start to arrive at `time`, past the empty FIFO. Returns how many it took.
    pub fn feed(&mut self, qwords: &[u128], time: Cycles, context: &mut Context) -> usize {
        self.at = self.at.max(time);
        let words: &[u32] = bytemuck::cast_slice(qwords);
        let used = self.decode(words, context);
        self.fifo.extend_from_slice(&words[used..used.next_multiple_of(4)]);
        used.div_ceil(4)
    }

    /// Returns the words used.
    fn decode(&mut self, words: &[u32], context: &mut Context) -> usize {
        let mut rest = words;
        self.wait = None;
        while !self.is_stalled() {
            let step = match self.phase {
                Phase::Payload(length) => self.take_payload(length, &mut rest, context),
                Phase::Decoded => self.begin(context),
                _ if rest.is_empty() => break,
                _ if self.at > context.until => Err(Some(Wait::Time)),
                Phase::Idle => {
                    self.sources.code = self.sources.decoded + (words.len() - rest.len()) as u64;
                    self.code = VifCode::from_bits(rest[0]);
                    self.phase = Phase::Decoded;
                    rest = &rest[1..];
                    Ok(())
                }
                Phase::Direct(left) => self.send_direct(left, &mut rest, context),
            };
            if let Err(wait) = step {
                self.wait = wait;
                break;
            }
        }
        let used = words.len() - rest.len();
        self.sources.decoded += used as u64;
        used
    }

    /// What it waits for, unless it is idle or just busy.
    pub fn activity(&self) -> Option<String> {
        let reason = match (self.wait, self.phase) {
            _ if self.stat.er1() => "is stalled by an undefined code",
            _ if self.stat.vis() => "is stalled by a code's interrupt bit",
            _ if self.is_stalled() => "has been stopped",
            (Some(Wait::Vu), _) => "waits for the microprogram to end",
            (Some(Wait::Gif), _) => "waits for the GIF",
            (None, Phase::Payload(_) | Phase::Direct(_)) => "waits for the rest of its data",
            _ => return None,
        };
        Some(format!("{reason}, at {:?} ({:#010x})", self.code.command(), self.code.into_bits()))
    }
}
