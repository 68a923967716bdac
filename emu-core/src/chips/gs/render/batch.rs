//! Primitives that wait to be drawn into one target, sorted into bands of rows.
//!
//! Drawing a band at a time keeps its pixels in the host's cache, and lets threads share the work.

use std::ops::Range;
use std::sync::Arc;

use super::coverage::{BAND_ROWS, bands_of, in_band};
use super::texture::Texels;
use super::{scalar, simd};
use crate::chips::gs::memory::{Buffer, COORDINATES, PageSet, Vram};
use crate::chips::gs::primitive::{Primitive, Shape};
use crate::chips::gs::rect::Rect;
use crate::chips::gs::state::{DrawState, Target};
use crate::chips::gs::vector::Instructions;

/// Enough primitives to reuse a band while it is cached, and few enough to stay cached themselves.
const MOST_PRIMITIVES: usize = 2048;
/// Textures that a batch holds outlive their place in the cache, so there must not be many.
const MOST_TEXELS: usize = 8 << 20;
/// The batch's area grows in steps of the smallest page.
const AREA_STEP: (u32, u32) = (64, 32);

/// A state, with the texels that it samples.
#[derive(Clone)]
pub struct Draw {
    pub state: DrawState,
    pub texture: Option<Arc<Texels>>,
}

/// A primitive and its draw, by their places in the batch.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Entry {
    primitive: u16,
    draw: u16,
}

/// Which of a batch's pixels may share memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aliasing {
    None,
    /// Only those of different bands. A scissor that is a pixel wider than the frame does this.
    AcrossBands,
    WithinBands,
}

/// Primitives that share a state, to be drawn in one band.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub vram: &'a Vram,
    pub draw: &'a Draw,
    pub band: usize,
    /// Two of the band's pixels may share memory, so the order within a primitive matters.
    pub aliased: bool,
    all: &'a [Primitive],
    chosen: &'a [Entry],
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.chosen.len()
    }

    #[inline(always)]
    pub fn primitive(self, index: usize) -> &'a Primitive {
        &self.all[usize::from(self.chosen[index].primitive)]
    }

    /// A state is for one kind of primitive, so all have this shape, unless AA1 adds fringes to them.
    #[inline(always)]
    pub fn shape(self) -> Shape {
        self.primitive(0).shape
    }

    #[inline(always)]
    pub fn part(self, primitives: Range<usize>) -> Self {
        Self { chosen: &self.chosen[primitives], ..self }
    }

    #[inline(always)]
    pub fn primitives(self) -> impl Iterator<Item = &'a Primitive> {
        self.chosen.iter().map(|entry| &self.all[usize::from(entry.primitive)])
    }
}

/// Runs to draw, in order.
pub type Runs<'a, 'b> = &'b mut dyn Iterator<Item = Run<'a>>;

pub struct Batch {
    vram: Arc<Vram>,
    /// With none, it is drawn a pixel at a time.
    simd: Option<Instructions>,
    draws: Vec<Draw>,
    primitives: Vec<Primitive>,
    /// Every primitive, in order.
    entries: Vec<Entry>,
    /// The primitives that reach into each band, in order.
    bins: [Vec<Entry>; COORDINATES as usize / BAND_ROWS],
    target: Target,
    uses_depth: bool,
    /// Holds every primitive's bounds.
    area: Rect,
    /// `area`, or nothing while `pages` is out of date.
    paged: Rect,
    /// The frame and Z pages under `area`.
    pages: PageSet,
    aliasing: Aliasing,
    /// The sum of the primitives' bounds.
    pixels: u64,
    texels: usize,
}

impl Batch {
    pub fn new(vram: Arc<Vram>, simd: Option<Instructions>) -> Self {
        Self {
            vram,
            simd,
            draws: Vec::new(),
            primitives: Vec::new(),
            entries: Vec::new(),
            bins: std::array::from_fn(|_| Vec::new()),
            target: Target::default(),
            uses_depth: false,
            area: Rect::EMPTY,
            paged: Rect::EMPTY,
            pages: PageSet::default(),
            aliasing: Aliasing::None,
            pixels: 0,
            texels: 0,
        }
    }

    /// Moves the batch out, and leaves an empty one.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.vram.clone(), self.simd))
    }

    pub fn clear(&mut self) {
        for band in self.bands() {
            self.bins[band].clear();
        }
        self.draws.clear();
        self.primitives.clear();
        self.entries.clear();
        self.area = Default::default();
        self.paged = Default::default();
        self.pages = Default::default();
        self.uses_depth = Default::default();
        self.pixels = Default::default();
        self.texels = Default::default();
    }

    pub fn is_empty(&self) -> bool {
        self.primitives.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.primitives.len() >= MOST_PRIMITIVES
    }

    /// The pages that drawing the batch may read or write, textures aside.
    pub fn pages(&self) -> &PageSet {
        &self.pages
    }

    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The frame, and the Z buffer if that is used.
    pub fn buffers(&self) -> impl Iterator<Item = Buffer> + use<> {
        std::iter::once(self.target.frame).chain(self.uses_depth.then_some(self.target.depth))
    }

    /// Whether primitives in this state can join the batch.
    pub fn accepts(&self, state: &DrawState) -> bool {
        let same_depth = self.target.depth == state.target.depth || !self.uses_depth || !state.uses_depth();
        self.target.frame == state.target.frame && same_depth && self.texels < MOST_TEXELS
    }

    pub fn start_draw(&mut self, draw: Draw) {
        self.target.frame = draw.state.target.frame;
        if draw.state.uses_depth() && !self.uses_depth {
            self.target.depth = draw.state.target.depth;
            self.uses_depth = true;
            self.paged = Rect::EMPTY;
        }
        if let Some(texture) = &draw.texture {
            let mut recent = self.draws.iter().rev().take(8).filter_map(|draw| draw.texture.as_ref());
            self.texels += if recent.any(|other| Arc::ptr_eq(texture, other)) { 0 } else { texture.len() };
        }
        self.draws.push(draw);
    }

    /// Adds a primitive in the last draw's state. Returns whether [`Batch::pages`] may have grown.
    #[inline(always)]
    pub fn push(&mut self, primitive: &Primitive) -> bool {
        let entry = Entry { primitive: self.primitives.len() as u16, draw: self.draws.len() as u16 - 1 };
        for band in bands_of(primitive.bounds) {
            self.bins[band].push(entry);
        }
        self.entries.push(entry);
        self.pixels += u64::from(primitive.bounds.area());
        // Unlike `push`, this makes room first, and so needs no copy on the stack.
        self.primitives.extend(std::iter::once(primitive));
        let grows = !self.paged.contains(primitive.bounds);
        if grows {
            self.grow(primitive.bounds);
        }
        grows
    }

    /// Adds primitives as [`Batch::push`] does, until it is full or one would make its pages grow. Returns how
    /// many it has added.
    pub fn extend(&mut self, primitives: &[Primitive]) -> usize {
        let first = self.primitives.len();
        let draw = self.draws.len() as u16 - 1;
        let paged = self.paged;
        let mut pixels = 0;
        let mut end = first;
        for &Primitive { bounds, .. } in primitives.iter().take(MOST_PRIMITIVES.saturating_sub(first)) {
            if !paged.contains(bounds) {
                break;
            }
            for bin in &mut self.bins[bands_of(bounds)] {
                bin.push(Entry { primitive: end as u16, draw });
            }
            pixels += u64::from(bounds.area());
            end += 1;
        }
        self.pixels += pixels;
        self.entries.extend((first as u16..end as u16).map(|primitive| Entry { primitive, draw }));
        self.primitives.extend_from_slice(&primitives[..end - first]);
        end - first
    }

    fn grow(&mut self, bounds: Rect) {
        self.area = self.area.union(bounds.snapped(AREA_STEP));
        self.paged = self.area;
        self.pages = self.pages_under(self.area);
        let overlaps = |area, pages: &PageSet| pages.count() < self.pages_if_apart(area);
        let mut bands = bands_of(self.area).map(|band| in_band(self.area, band));
        self.aliasing = if !overlaps(self.area, &self.pages) {
            Aliasing::None
        } else if bands.any(|area| overlaps(area, &self.pages_under(area))) {
            Aliasing::WithinBands
        } else {
            Aliasing::AcrossBands
        };
    }

    fn pages_under(&self, area: Rect) -> PageSet {
        self.buffers().fold(PageSet::default(), |pages, buffer| pages.union(&buffer.pages(area)))
    }

    /// How many of those there are if none is used twice.
    fn pages_if_apart(&self, area: Rect) -> u32 {
        self.buffers().map(|buffer| area.cells(buffer.psm.page_size()).area()).sum()
    }

    pub fn bands(&self) -> Range<usize> {
        if self.is_empty() { 0..0 } else { bands_of(self.area) }
    }

    /// Whether bands may be drawn at once, and there is enough in them to repay waking a thread.
    pub fn is_worth_sharing(&self) -> bool {
        const PIXELS_PER_SETUP: u64 = 100;
        const ENOUGH_PIXELS: u64 = 60_000;
        let work = self.pixels + PIXELS_PER_SETUP * self.primitives.len() as u64;
        self.aliasing == Aliasing::None && self.bands().len() > 1 && work > ENOUGH_PIXELS
    }

    /// Draws everything on this thread.
    pub fn draw(&self) {
        if self.aliasing != Aliasing::None {
            let bands = |entry: &Entry| bands_of(self.primitives[usize::from(entry.primitive)].bounds);
            let runs = self.entries.chunks(1).map(|one| bands(&one[0]).map(move |band| self.run(one, band)));
            self.draw_runs(&mut runs.flatten());
        } else {
            self.draw_runs(&mut self.bands().flat_map(|band| self.runs_in(band)));
        }
    }

    /// Draws one band of a batch that [is worth sharing](Self::is_worth_sharing).
    pub fn draw_band(&self, band: usize) {
        self.draw_runs(&mut self.runs_in(band));
    }

    fn draw_runs(&self, runs: Runs) {
        match self.simd {
            Some(level) => simd::draw(level, runs),
            None => scalar::draw(runs),
        }
    }

    fn runs_in(&self, band: usize) -> impl Iterator<Item = Run<'_>> {
        self.bins[band].chunk_by(|a, b| a.draw == b.draw).map(move |chosen| self.run(chosen, band))
    }

    fn run<'a>(&'a self, chosen: &'a [Entry], band: usize) -> Run<'a> {
        let draw = &self.draws[usize::from(chosen[0].draw)];
        let aliased = self.aliasing == Aliasing::WithinBands;
        Run { vram: &self.vram, draw, band, aliased, all: &self.primitives, chosen }
    }
}
