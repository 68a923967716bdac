//! Indexed triangle strips whose vertices lie in the order in which they are drawn. DMA can read those where they
//! are, so the indices only say where each strip starts.

use core::ops::Range;

use super::{Feed, Mode, Packer, Vertex};
use crate::render::Stream;
use crate::render::layout::NO_DRAW;

/// The vertices that a strip starts with, and that one batch shares with the next.
const OVERLAP: usize = 2;

/// Indices that count up by one, with restarts among them.
pub struct CountedStrips<'a> {
    indices: &'a [u16],
    /// No index has this value if there are no restarts.
    restart: usize,
    pub vertices: Range<usize>,
}

impl<'a> CountedStrips<'a> {
    /// `None` unless `bytes` are such indices.
    #[inline(never)]
    pub fn find(bytes: &'a [u8], restart: Option<usize>) -> Option<Self> {
        let indices: &[u16] = bytemuck::try_cast_slice(bytes).ok()?;
        let restart = restart.unwrap_or(usize::MAX);
        let mut used = indices.iter().copied().map(usize::from).filter(|&index| index != restart);
        let first = used.next()?;
        let end = used.try_fold(first + 1, |next, index| (index == next).then_some(next + 1))?;
        Some(Self { indices, restart, vertices: first..end })
    }

    /// Queues batches that refer to the arrays, all of which have [lanes](Feed::lanes).
    #[inline(never)]
    pub fn pack(&self, packer: &mut Packer, feeds: &[Feed], missing: u16, stream: &mut Stream) {
        const HIDDEN: f32 = Vertex::encode(NO_DRAW);
        let Some(&[even, odd]) = Mode::TriangleStrip.pattern() else { return };
        let period = feeds.iter().filter_map(Feed::lanes).map(|lanes| lanes.period).max().unwrap_or(1);
        let advance = (Packer::capacity(feeds) - OVERLAP) & !(period - 1);
        let mut indices = self.indices.iter();
        let mut in_strip = 0;
        // A batch starts on a quadword of every array, so it may begin with vertices that draw nothing.
        let mut start = self.vertices.start & !(period - 1);
        let mut done = self.vertices.start;
        let mut laid_out = 0;
        while done < self.vertices.end {
            let count = (advance + OVERLAP).min(self.vertices.end - start);
            if core::mem::replace(&mut laid_out, count) != count {
                packer.lay_out(feeds, count, period, missing);
            }
            let (old, new) = packer.controls(count).split_at_mut(done - start);
            old.fill(HIDDEN);
            for control in new {
                while indices.next().is_some_and(|&index| usize::from(index) == self.restart) {
                    in_strip = 0;
                }
                *control = match in_strip {
                    ..OVERLAP => HIDDEN,
                    _ if in_strip % 2 == 0 => even,
                    _ => odd,
                };
                in_strip += 1;
            }
            packer.fill(feeds, start as u32..(start + count) as u32);
            stream.send_chain(packer.batch());
            done = start + count;
            start += advance;
        }
    }
}
