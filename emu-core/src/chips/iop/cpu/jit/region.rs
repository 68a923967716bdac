//! Finding the blocks to compile together.

use std::collections::BTreeSet;
use std::ops::Range;

use ps2_hw::ee::{Gpr, Word};

use crate::chips::iop::board::ram::{RAM_BYTES, Ram, physical};
use crate::chips::iop::cpu::opcodes::{primary, special};

/// A region lies within so many bytes of where it was found, either way.
const REACH: u32 = 512;

/// What an instruction is to the flow of a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Load,
    Store,
    Branch,
    Jump,
    /// A call, or a jump by register.
    Departure,
}

impl Kind {
    /// `None` for what always traps, and for COP0.
    pub fn of(word: Word) -> Option<Self> {
        use primary::*;
        use special::*;
        Some(match word.opcode() {
            SPECIAL => match word.function() {
                JR | JALR => Self::Departure,
                SLL | SRL | SRA | SLLV | SRLV | SRAV | MFHI..=MTLO | MULT..=DIVU | ADD..=NOR | SLT | SLTU => {
                    Self::Plain
                }
                _ => return None,
            },
            J => Self::Jump,
            JAL => Self::Departure,
            REGIMM | BEQ..=BGTZ => Self::Branch,
            ADDI..=LUI => Self::Plain,
            LB..=LWR => Self::Load,
            SB..=SW | SWR => Self::Store,
            _ => return None,
        })
    }

    pub fn has_delay_slot(self) -> bool {
        matches!(self, Self::Branch | Self::Jump | Self::Departure)
    }
}

/// Whether `word` may see a register's old value, straight after a load of it. LWL and LWR merge with the new one.
fn may_read(word: Word, register: Gpr) -> bool {
    use primary::*;
    let reads_rt = matches!(word.opcode(), SPECIAL | BEQ | BNE | SB..=SWR);
    register != Gpr::ZERO && (word.rs() == register || reads_rt && word.rt() == register)
}

/// Straight-line code. If its last word but one is not a branch, it goes on after its end.
pub(super) struct Block {
    pub pc: u32,
    /// There are none if the first instruction is the interpreter's.
    pub words: Vec<Word>,
}

pub(super) struct Region {
    /// In the order of their addresses.
    pub blocks: Vec<Block>,
    /// The offsets in RAM that it depends on, and what they held.
    pub extent: Range<u32>,
    bytes: Box<[u8]>,
}

/// The instructions that can be compiled from `pc` on, up to a branch and its delay slot, or to one of `starts`.
fn read_block(pc: u32, ram: &Ram, window: &Range<u32>, starts: &BTreeSet<u32>) -> Block {
    let mut words = Vec::new();
    for at in (pc..window.end).step_by(4).take_while(|at| *at == pc || !starts.contains(at)) {
        let [word, next] = ram.words(at).map(Word::from_bits);
        match Kind::of(word) {
            Some(Kind::Load) if may_read(next, word.rt()) => break,
            Some(kind) if kind.has_delay_slot() => {
                if matches!(Kind::of(next), Some(Kind::Plain | Kind::Store)) {
                    words.extend([word, next]);
                }
                break;
            }
            Some(_) => words.push(word),
            None => break,
        }
    }
    Block { pc, words }
}

impl Block {
    pub fn end(&self) -> u32 {
        self.pc + 4 * self.words.len() as u32
    }

    /// Its branch, with that one's address and kind.
    pub fn branch(&self) -> Option<(Word, u32, Kind)> {
        let word = self.words[self.words.len().checked_sub(2)?];
        Some((word, self.end() - 8, Kind::of(word).filter(|kind| kind.has_delay_slot())?))
    }

    /// Where it goes, or where its call comes back to.
    fn successors(&self) -> [Option<u32>; 2] {
        match self.branch() {
            Some((word, pc, Kind::Branch)) => [Some(word.branch_target(pc)), Some(self.end())],
            Some((word, pc, Kind::Jump)) => [Some(word.jump_target(pc)), None],
            Some((word, ..)) if word.opcode() == primary::SPECIAL && word.function() == special::JR => {
                [None; 2]
            }
            _ => [Some(self.end()), None],
        }
    }
}

impl Region {
    /// `None` if the instruction at `pc` is the interpreter's.
    pub fn at(pc: u32, ram: &Ram) -> Option<Self> {
        // Each instruction is read with the one after it, and both must be in the first copy of RAM.
        let offset = physical(pc);
        if !pc.is_multiple_of(4) || offset >= RAM_BYTES - 4 {
            return None;
        }
        let window = pc - offset.min(REACH)..pc + (RAM_BYTES - 4 - offset).min(REACH);
        let mut starts = BTreeSet::new();
        let mut unread = vec![pc];
        while let Some(start) = unread.pop() {
            if window.contains(&start) && starts.insert(start) {
                unread.extend(
                    read_block(start, ram, &window, &BTreeSet::new()).successors().into_iter().flatten(),
                );
            }
        }
        let blocks: Vec<_> = starts.iter().map(|&start| read_block(start, ram, &window, &starts)).collect();
        blocks.iter().find(|block| block.pc == pc && !block.words.is_empty())?;
        // A load depends on the word after it.
        let end = blocks.iter().map(|block| physical(block.pc) + 4 * block.words.len() as u32 + 4).max()?;
        let extent = physical(blocks[0].pc)..end.min(RAM_BYTES);
        let bytes = ram.bytes(extent.start, extent.len() as u32).into();
        Some(Self { blocks, extent, bytes })
    }

    /// Whether memory still holds its code.
    #[inline]
    pub fn is_in(&self, ram: &Ram) -> bool {
        *ram.bytes(self.extent.start, self.bytes.len() as u32) == *self.bytes
    }
}
