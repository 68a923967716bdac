//! Indexed triangle strips whose vertices lie in the order in which they are drawn. DMA can read those where they
//! are, so the indices only say where each strip starts.

use core::ops::Range;
use core::slice::Iter;

use super::{Feed, Mode, Packer, Vertex};
use crate::render::Stream;
use crate::render::layout::NO_DRAW;

/// The vertices that a strip starts with, and that one batch shares with the next.
const OVERLAP: usize = 2;
const HIDDEN: f32 = Vertex::encode(NO_DRAW);

/// Indices that count up by one, with restarts among them.
pub struct CountedStrips<'a> {
    indices: &'a [u16],
    /// No index has this value if there are no restarts.
    restart: usize,
    pub vertices: Range<usize>,
}

impl<'a> CountedStrips<'a> {
    /// `None` unless they are such indices.
    #[inline(never)]
    pub fn find(indices: &'a [u16], restart: Option<usize>) -> Option<Self> {
        let strips = Self::known(indices, restart)?;
        let mut used = indices.iter().copied().map(usize::from).filter(|&index| index != strips.restart);
        used.try_fold(strips.vertices.start, |next, index| (index == next).then_some(next + 1))?;
        Some(strips)
    }

    /// For indices that [`Self::find`] has taken before. It looks only at their ends.
    pub fn known(indices: &'a [u16], restart: Option<usize>) -> Option<Self> {
        let restart = restart.unwrap_or(usize::MAX);
        let mut used = indices.iter().copied().map(usize::from).filter(|&index| index != restart);
        let first = used.next()?;
        Some(Self { indices, restart, vertices: first..used.next_back().unwrap_or(first) + 1 })
    }

    /// Queues batches that refer to the arrays, all of which have [lanes](Feed::lanes).
    #[inline(never)]
    pub fn pack(all: &[Self], packer: &mut Packer, feeds: &[Feed], missing: u16, stream: &mut Stream) {
        let period = feeds.iter().filter_map(Feed::lanes).map(|lanes| lanes.period).max().unwrap_or(1);
        let advance = (Packer::capacity(feeds) - OVERLAP) & !(period - 1);
        let mut laid_out = 0;
        for strips in all {
            let mut controls = Controls::new(strips);
            let Range { start: mut done, end } = strips.vertices;
            // A batch starts on a quadword of every array, so it may begin with vertices that draw nothing.
            let mut start = done & !(period - 1);
            while done < end {
                let count = (advance + OVERLAP).min(end - start);
                if core::mem::replace(&mut laid_out, count) != count {
                    packer.lay_out(feeds, count, period, missing);
                }
                let (old, new) = packer.controls(count).split_at_mut(done - start);
                old.fill(HIDDEN);
                controls.write(new);
                packer.fill(feeds, start as u32..(start + count) as u32);
                stream.send_chain(packer.batch());
                done = start + count;
                start += advance;
            }
        }
    }
}

/// Gives each vertex's control bits in turn.
struct Controls<'a> {
    indices: Iter<'a, u16>,
    restart: usize,
    /// For a strip's first four vertices. The last two then repeat.
    opening: [f32; 4],
    coming: [f32; 4],
}

impl<'a> Controls<'a> {
    fn new(strips: &CountedStrips<'a>) -> Self {
        let pattern = Mode::TriangleStrip.pattern().unwrap_or_default();
        let opening = [HIDDEN, HIDDEN, pattern[0], pattern[1]];
        Self { indices: strips.indices.iter(), restart: strips.restart, opening, coming: opening }
    }

    #[inline(never)]
    fn write(&mut self, controls: &mut [f32]) {
        // Copies of these stay in registers.
        let Self { restart, opening, mut coming, .. } = *self;
        let mut indices = self.indices.clone();
        for control in controls {
            while indices.next().is_some_and(|&index| usize::from(index) == restart) {
                coming = opening;
            }
            *control = coming[0];
            coming = [coming[1], coming[2], coming[3], coming[2]];
        }
        self.indices = indices;
        self.coming = coming;
    }
}
