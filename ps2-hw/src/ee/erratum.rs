//! The short-loop erratum: a console may run a very short loop only once or twice.

use super::{Flow, Op, Row, Word, decode};

/// The most instructions, the delay slot among them, in a loop that it can cut short.
const SHORT_LOOP: i32 = 6;

/// The length of the loop that `word` ends, if the erratum applies. `word_at` gives the words around it, by offset.
#[inline]
pub fn short_loop(row: &Row, word: Word, word_at: impl Fn(i32) -> Word) -> Option<u32> {
    let length = 1 - i32::from(word.immediate());
    if !matches!(row.flow, Flow::Branch | Flow::Likely) || !(2..=SHORT_LOOP).contains(&length) {
        return None;
    }
    let is_unconditional = row.op == Op::Beq && word.rs() == word.rt();
    let branches = |offset| decode(word_at(offset).into_bits()).is_some_and(|row| row.flow.has_delay_slot());
    (!is_unconditional && word_at(1).into_bits() != 0 && !(2 - length..0).any(branches))
        .then_some(length as u32)
}
