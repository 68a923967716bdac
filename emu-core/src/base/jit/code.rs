//! Host code as it is put together: pieces that are written in any order, and laid out at the end.

use super::backend::Backend;
use super::ir::{Heat, Native};

/// A loop starts at a multiple of this, so functions must too.
pub(super) const ALIGNMENT: usize = 32;

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mark(usize);

#[derive(Clone, Copy)]
pub(super) enum Target {
    Mark(Mark),
    Native(Native),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PieceId(usize);

/// Code that stays together.
struct Piece {
    bytes: Vec<u8>,
    /// The offsets that a back end has to [patch](Backend::patch).
    references: Vec<(usize, Target)>,
    heat: Heat,
    start: Mark,
    is_aligned: bool,
    /// Where it goes on. That takes a jump unless it is laid out next.
    next: Option<Mark>,
}

#[derive(Default)]
pub(super) struct Code {
    pieces: Vec<Piece>,
    current: usize,
    /// By mark: its piece and its offset there.
    marks: Vec<(usize, usize)>,
    /// Where the host's flags are those of the clock. It is for a back end to set.
    pub clock_flags_at: Option<(PieceId, usize)>,
}

impl Code {
    pub fn mark(&mut self) -> Mark {
        self.marks.push((usize::MAX, 0));
        Mark(self.marks.len() - 1)
    }

    pub fn here(&self) -> (PieceId, usize) {
        (PieceId(self.current), self.pieces[self.current].bytes.len())
    }

    pub fn bind(&mut self, mark: Mark) {
        self.marks[mark.0] = (self.current, self.here().1);
    }

    /// Goes on in a new piece, which starts at `start`.
    pub fn begin(&mut self, start: Mark, heat: Heat) -> PieceId {
        self.current = self.pieces.len();
        let bytes = Vec::with_capacity(128);
        self.pieces.push(Piece { bytes, references: Vec::new(), heat, start, is_aligned: false, next: None });
        self.bind(start);
        PieceId(self.current)
    }

    /// Returns the piece that was being written.
    pub fn switch_to(&mut self, piece: PieceId) -> PieceId {
        PieceId(std::mem::replace(&mut self.current, piece.0))
    }

    pub fn align_piece(&mut self) {
        self.pieces[self.current].is_aligned = true;
    }

    /// Ends the piece.
    pub fn go_on_at(&mut self, mark: Mark) {
        self.pieces[self.current].next = Some(mark);
    }

    pub fn emit(&mut self, bytes: &[u8]) {
        self.pieces[self.current].bytes.extend_from_slice(bytes);
    }

    /// What is emitted next has to be patched to lead to `target`.
    pub fn refer_to(&mut self, target: Target) {
        let piece = &mut self.pieces[self.current];
        piece.references.push((piece.bytes.len(), target));
    }

    /// Hot pieces come first, in their order. One that the piece before it does not run into gets a warm piece that
    /// does.
    fn order(&self, first: PieceId) -> Vec<usize> {
        let others = (0..self.pieces.len()).filter(|&index| index != first.0);
        let (hot, mut rest): (Vec<_>, Vec<_>) =
            others.partition(|&index| self.pieces[index].heat == Heat::Hot);
        rest.sort_by_key(|&index| self.pieces[index].heat);
        let mut order = vec![first.0];
        for index in hot {
            let leads_here = |other: usize| self.pieces[other].next == Some(self.pieces[index].start);
            if !leads_here(order[order.len() - 1]) {
                let warm =
                    rest.iter().position(|&other| self.pieces[other].heat == Heat::Warm && leads_here(other));
                order.extend(warm.map(|at| rest.remove(at)));
            }
            order.push(index);
        }
        order.extend(rest);
        order
    }

    /// The bytes that are to be at `origin`, and the addresses that `wanted` have then.
    pub fn finish(
        mut self,
        backend: &dyn Backend,
        first: PieceId,
        origin: Native,
        wanted: &[Mark],
    ) -> (Vec<u8>, Vec<Native>) {
        let order = self.order(first);
        let mut bytes = Vec::new();
        let mut starts = vec![0; self.pieces.len()];
        for (place, &index) in order.iter().enumerate() {
            let following = order.get(place + 1).map(|&next| self.pieces[next].start);
            if let Some(next) = self.pieces[index].next.filter(|&next| Some(next) != following) {
                self.current = index;
                backend.jump(&mut self, Target::Mark(next));
            }
            if self.pieces[index].is_aligned {
                let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
                backend.pad(&mut bytes, padding);
            }
            starts[index] = bytes.len();
            bytes.extend_from_slice(&self.pieces[index].bytes);
        }
        let address = |target| match target {
            Target::Mark(Mark(mark)) => Native(origin.0 + starts[self.marks[mark].0] + self.marks[mark].1),
            Target::Native(native) => native,
        };
        for (piece, start) in self.pieces.iter().zip(&starts) {
            for &(offset, target) in &piece.references {
                let distance = address(target).0.wrapping_sub(origin.0 + start + offset) as i32;
                backend.patch(&mut bytes[start + offset..], distance);
            }
        }
        let addresses = wanted.iter().map(|&mark| address(Target::Mark(mark))).collect();
        (bytes, addresses)
    }
}
