//! How often each pixel of a frame is drawn.

use std::sync::Arc;

use crate::chips::gs::{Buffer, Outline, Primitive, Rect, for_each_span};

/// The most primitives kept of one frame.
const MOST_PRIMITIVES: usize = 400_000;

/// For the frame buffer that was drawn in most: how many primitives covered each pixel, before any test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overdraw {
    pub width: u32,
    pub height: u32,
    /// Row after row.
    pub counts: Vec<u16>,
}

/// The primitives of one frame, each with its buffer. Those that came in bulk stay together.
#[derive(Default)]
struct Draws {
    single: Vec<(Buffer, Outline)>,
    bulk: Vec<(Buffer, Arc<[Outline]>)>,
    count: usize,
}

impl Draws {
    fn all(&self) -> impl Iterator<Item = (Buffer, &Outline)> {
        let single = self.single.iter().map(|(frame, outline)| (*frame, outline));
        single.chain(self.bulk.iter().flat_map(|(frame, all)| all.iter().map(|outline| (*frame, outline))))
    }
}

pub(super) struct Recorder {
    /// The buffer that is being drawn in.
    pub frame: Buffer,
    drawing: Draws,
    drawn: Draws,
}

impl Recorder {
    pub fn new(frame: Buffer) -> Self {
        Self { frame, drawing: Draws::default(), drawn: Draws::default() }
    }

    pub fn draw(&mut self, primitive: &Primitive) {
        if self.drawing.count < MOST_PRIMITIVES {
            self.drawing.single.push((self.frame, Outline::of(primitive)));
            self.drawing.count += 1;
        }
    }

    pub fn draw_all(&mut self, outlines: &Arc<[Outline]>) {
        if self.drawing.count < MOST_PRIMITIVES {
            self.drawing.bulk.push((self.frame, outlines.clone()));
            self.drawing.count += outlines.len();
        }
    }

    pub fn end_frame(&mut self) {
        if self.drawing.count > 0 {
            std::mem::swap(&mut self.drawing, &mut self.drawn);
            self.drawing.single.clear();
            self.drawing.bulk.clear();
            self.drawing.count = 0;
        }
    }

    pub fn finish(self) -> Option<Overdraw> {
        let draws = if self.drawn.count == 0 { self.drawing } else { self.drawn };
        let mut areas = std::collections::BTreeMap::<u32, u64>::new();
        for (frame, outline) in draws.all() {
            *areas.entry(frame.base).or_default() += u64::from(outline.bounds.area());
        }
        let (base, _) = areas.into_iter().max_by_key(|&(_, area)| area)?;
        let primitives =
            || draws.all().filter(|(frame, _)| frame.base == base).map(|(_, outline)| outline.primitive());
        let Rect { right, bottom, .. } =
            primitives().map(|primitive| primitive.bounds).reduce(Rect::union)?;
        let mut counts = vec![0u16; (right * bottom) as usize];
        for primitive in primitives() {
            for_each_span(&primitive, |y, xs| {
                let row = &mut counts[(y * right) as usize..][xs.start as usize..xs.end as usize];
                row.iter_mut().for_each(|count| *count = count.saturating_add(1));
            });
        }
        Some(Overdraw { width: right as u32, height: bottom as u32, counts })
    }
}
