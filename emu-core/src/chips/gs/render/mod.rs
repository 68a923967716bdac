//! The back half of the chip: local memory, and everything that reads or writes it.
//!
//! The result is always that of carrying out each command in order, with every primitive sampling
//! its texture as memory held it when the primitive began. To be fast, primitives wait in a batch and
//! are drawn a band of rows at a time, on any thread. A command that touches the batch's pages has
//! the batch drawn first, unless it is a small primitive that samples only [beside](drawn) what the batch draws.

mod batch;
mod chunk;
mod coverage;
mod drawn;
mod planes;
mod rows;
mod scalar;
mod simd;
mod texture;
mod texture_cache;
mod tracer;
mod workers;

use std::sync::Arc;

pub use coverage::{count_pixels, for_each_span};
use ps2_hw::gs::VRAM_PAGES;
pub use rows::ReadRows;
pub use tracer::{Fragment, Tracer, Verdict};

use self::batch::{Batch, Draw};
use self::drawn::DrawnColumns;
use self::rows::Rows;
pub use self::simd::encode_columns;
use self::texture_cache::{Conflict, TextureCache};
use self::workers::{Helpers, Workers};
use super::RenderOptions;
use super::memory::{Clut, ClutCopy, PageSet, Vram};
use super::output::Picture;
use super::primitive::Primitive;
use super::rect::Rect;
use super::state::DrawState;
use super::transfer::{LocalCopy, Region};
use super::vector::Instructions;
use crate::base::pages::Pages;

#[derive(Clone)]
pub enum Command {
    /// The state of the primitives that follow. One must follow each `LoadClut` before a primitive does.
    SetState(Box<DrawState>),
    Draw(Primitive),
    LoadClut(ClutCopy),
    /// Whole pixels, `offset` bytes into the region's packed data. Frame capture keeps uploads in this form.
    Upload {
        region: Region,
        offset: usize,
        data: Vec<u8>,
    },
    Copy(LocalCopy),
    ReadRows(Box<ReadRows>),
    /// A field has ended that was not raced, so neither its rows nor the last raced picture are wanted.
    ForgetRows,
}

/// Where commands go.
pub enum Backend {
    Direct(Box<Renderer>),
    Threaded(Workers),
}

impl Backend {
    pub fn new(options: RenderOptions) -> Self {
        let renderer = Box::new(Renderer::new(options.simd));
        match options.threads {
            0 | 1 => Self::Direct(renderer),
            threads => Self::Threaded(Workers::new(renderer, threads - 1)),
        }
    }

    pub fn submit(&mut self, command: Command) {
        match self {
            Self::Direct(renderer) => renderer.execute(command),
            Self::Threaded(workers) => workers.submit(command),
        }
    }

    /// The same as a [`Command::Upload`], with no memory to allocate.
    pub fn upload(&mut self, region: Region, offset: usize, data: &[u8]) {
        match self {
            Self::Direct(renderer) => renderer.upload(region, offset, data),
            Self::Threaded(workers) => workers.upload(region, offset, data),
        }
    }

    pub fn set_state(&mut self, state: &DrawState) {
        match self {
            Self::Direct(renderer) => renderer.set_state(state.clone()),
            Self::Threaded(workers) => workers.set_state(state),
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, primitive: &Primitive) {
        match self {
            Self::Direct(renderer) => renderer.draw(primitive),
            Self::Threaded(workers) => workers.draw(primitive),
        }
    }

    pub fn draw_all(&mut self, primitives: &[Primitive]) {
        match self {
            Self::Direct(renderer) => renderer.draw_all(primitives),
            Self::Threaded(workers) => workers.draw_all(primitives),
        }
    }

    /// Carries out every command so far, and lends the renderer.
    pub fn finish<T>(&mut self, visit: impl FnOnce(&mut Renderer) -> T) -> T {
        match self {
            Self::Direct(renderer) => {
                renderer.flush();
                visit(renderer)
            }
            Self::Threaded(workers) => workers.finish(visit),
        }
    }
}

/// When each page was last written, on a clock that ticks at every write.
pub struct PageStamps {
    now: u64,
    written: [u64; VRAM_PAGES as usize],
}

impl PageStamps {
    /// Two stamps from before every write.
    const NEVER: u64 = 0;
    const LONG_AGO: u64 = 1;
    const START: u64 = 2;

    fn touch(&mut self, pages: &PageSet) {
        self.now += 1;
        pages.for_each(|page| self.written[page] = self.now);
    }

    fn written_since(&self, pages: &PageSet, stamp: u64) -> bool {
        if stamp < Self::START {
            return true;
        }
        let mut latest = 0;
        pages.for_each(|page| latest = latest.max(self.written[page]));
        latest > stamp
    }
}

/// Local memory, the CLUT buffer and the rows that have been read, at one moment.
#[derive(Clone, Default)]
pub struct SavedMemory {
    pages: Pages<u32>,
    clut: Clut,
    rows: Rows,
}

impl SavedMemory {
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        self.pages.bytes_beyond(other.map(|other| &other.pages))
    }
}

pub struct Renderer {
    vram: Arc<Vram>,
    simd: Option<Instructions>,
    stamps: PageStamps,
    clut: Clut,
    /// The last copy into the CLUT buffer, and its stamp. Programs repeat it with every TEX0.
    last_clut_copy: Option<(ClutCopy, u64)>,
    textures: TextureCache,
    /// The state in force, and whether the batch has it yet.
    current: Option<Draw>,
    current_in_batch: bool,
    batch: Batch,
    /// The stamp from when the last batch had been drawn.
    batch_start: u64,
    drawn: DrawnColumns,
    /// A part of the texture in force that is up to date but for what the batch draws.
    decoded_beside: Rect,
    rows: Rows,
    helpers: Helpers,
    /// The last snapshot, and its stamp.
    saved: (SavedMemory, u64),
}

impl Renderer {
    fn new(simd: bool) -> Self {
        let vram = Arc::new(Vram::default());
        let simd = Instructions::detect().filter(|_| simd);
        Self {
            batch: Batch::new(vram.clone(), simd),
            batch_start: PageStamps::START,
            drawn: DrawnColumns::default(),
            decoded_beside: Rect::EMPTY,
            vram,
            simd,
            stamps: PageStamps { now: PageStamps::START, written: [PageStamps::START; _] },
            clut: Clut::default(),
            last_clut_copy: None,
            textures: TextureCache::new(simd),
            current: None,
            current_in_batch: false,
            rows: Rows::default(),
            helpers: Helpers::default(),
            saved: Default::default(),
        }
    }

    pub fn vram(&self) -> &Vram {
        &self.vram
    }

    /// The last field's picture, if [`ReadRows`] has read it.
    pub fn raced_picture(&self) -> Option<&Picture> {
        self.rows.picture.as_deref()
    }

    #[cfg(test)]
    pub fn waiting_primitives(&self) -> usize {
        self.batch.primitives().len()
    }

    #[cfg(test)]
    pub fn force_singly(&mut self, is_single: bool) {
        self.textures.forced_singly = Some(is_single);
    }

    /// How many texels of the texture in force have been decoded, if none is transparent black.
    #[cfg(test)]
    pub fn decoded_texels(&self) -> usize {
        let texels =
            self.current.iter().flat_map(|draw| &draw.texture).flat_map(|texels| texels.words.words());
        texels.filter(|texel| texel.load(std::sync::atomic::Ordering::Relaxed) != 0).count()
    }

    #[inline]
    fn execute(&mut self, command: Command) {
        match command {
            Command::Draw(primitive) => self.draw(&primitive),
            Command::SetState(state) => self.set_state(*state),
            Command::LoadClut(copy) => self.load_clut(copy),
            Command::Upload { region, offset, data } => self.upload(region, offset, &data),
            Command::Copy(copy) => {
                self.before_reading(&copy.source.pages());
                self.before_writing(&copy.dest.pages());
                copy.run(&self.vram);
            }
            Command::ReadRows(rows) => {
                self.flush();
                self.rows.read(&rows, &self.vram);
            }
            Command::ForgetRows => self.rows = Rows::default(),
        }
    }

    fn upload(&mut self, region: Region, offset: usize, data: &[u8]) {
        self.before_writing(&region.pages());
        region.write(&self.vram, offset, data, self.simd);
    }

    fn set_state(&mut self, state: DrawState) {
        let texture = state.texturing.as_ref().map(|texturing| self.textures.bind(texturing, &self.clut));
        self.current = Some(Draw { state, texture });
        self.decoded_beside = Rect::EMPTY;
        self.current_in_batch = false;
    }

    fn load_clut(&mut self, copy: ClutCopy) {
        let pages = copy.source.pages(copy.rect);
        self.before_reading(&pages);
        if self
            .last_clut_copy
            .is_none_or(|(last, stamp)| last != copy || self.stamps.written_since(&pages, stamp))
        {
            self.clut.load(&self.vram, copy);
            self.textures.palette_changed();
            self.last_clut_copy = Some((copy, self.stamps.now));
        }
    }

    #[inline(always)]
    fn draw(&mut self, primitive: &Primitive) {
        if self.textures.needs_watching() {
            self.prepare_texels(primitive);
        }
        if !self.current_in_batch {
            self.add_state();
        }
        if self.batch.push(primitive) {
            self.textures.pages_changing(self.batch.pages());
        }
        if self.batch.is_full() {
            self.flush();
        }
    }

    fn draw_all(&mut self, mut primitives: &[Primitive]) {
        while let Some(primitive) = primitives.split_off_first() {
            self.draw(primitive);
            // Most of the rest call for no change but to the batch's lists.
            if self.current_in_batch && !self.textures.needs_watching() {
                primitives = &primitives[self.batch.extend(primitives)..];
            }
        }
        if self.batch.is_full() {
            self.flush();
        }
    }

    /// Decodes what the primitive can sample, as memory would be had everything before it been drawn.
    fn prepare_texels(&mut self, primitive: &Primitive) {
        let Some(texturing) = self.current.as_ref().and_then(|draw| draw.state.texturing.as_ref()) else {
            return;
        };
        let Some(sampled) = self.textures.missing(primitive, texturing) else { return };
        if self.decoded_beside.contains(sampled) && self.batch_spares(sampled) {
            return;
        }
        let wanted = self.textures.worth_decoding(sampled);
        let conflict = self.textures.conflict(wanted, self.batch.pages(), &self.stamps);
        if conflict == Some(Conflict::DrawnOver) && self.decode_beside_batch(sampled) {
            return;
        }
        if conflict.is_some() {
            self.flush();
        }
        // A texture that is being drawn over is likely to be out of date again after this primitive.
        let rect = if conflict == Some(Conflict::DrawnOver) { sampled } else { wanted };
        let texturing = self.current.as_ref().and_then(|draw| draw.state.texturing.as_ref());
        let is_done = texturing.is_some_and(|texturing| {
            self.textures.decode_singly(primitive, texturing, rect, &self.vram, &self.stamps)
        });
        if !is_done {
            self.textures.decode(rect, &self.vram, &self.stamps);
        }
    }

    /// Whether the batch is sure to draw only beside these texels of the texture in force.
    fn batch_spares(&mut self, sampled: Rect) -> bool {
        let Some(texturing) = self.current.as_ref().and_then(|draw| draw.state.texturing.as_ref()) else {
            return false;
        };
        let source = &texturing.source;
        source.last_level == 0 && self.drawn.spare(&self.batch, source.levels[0], sampled)
    }

    /// Decodes texels in the batch's pages without drawing it first, if it may. Returns whether it has.
    ///
    /// Memory must be as it was when the batch began, so that no texel changes that an earlier primitive samples.
    fn decode_beside_batch(&mut self, sampled: Rect) -> bool {
        /// A batch that has got so far is likely to go on, and to use the rest of the tiles.
        const MANY_PRIMITIVES: usize = 8;
        if !self.batch_spares(sampled) || self.textures.has_changed(sampled, &self.stamps, self.batch_start) {
            return false;
        }
        let is_long = self.batch.primitives().len() >= MANY_PRIMITIVES;
        self.decoded_beside = if is_long { self.textures.whole_tiles(sampled) } else { sampled };
        self.textures.decode(self.decoded_beside, &self.vram, &self.stamps);
        // They are not ready for a primitive that samples what the batch draws.
        self.textures.pages_changing(self.batch.pages());
        true
    }

    fn add_state(&mut self) {
        let Some(draw) = self.current.clone() else { return };
        if !self.batch.accepts(&draw.state) {
            self.flush();
        }
        if draw.texture.is_some() {
            self.textures.mark_in_batch();
        }
        self.batch.start_draw(draw);
        self.current_in_batch = true;
    }

    fn before_reading(&mut self, pages: &PageSet) {
        if self.batch.pages().meets(pages) {
            self.flush();
        }
    }

    fn before_writing(&mut self, pages: &PageSet) {
        self.before_reading(pages);
        self.stamps.touch(pages);
        self.decoded_beside = Rect::EMPTY;
        self.textures.pages_changing(pages);
    }

    /// Draws the batch.
    fn flush(&mut self) {
        if self.batch.is_empty() {
            return;
        }
        self.helpers.draw(&mut self.batch);
        self.stamps.touch(self.batch.pages());
        self.batch.clear();
        self.batch_start = self.stamps.now;
        self.drawn.clear();
        self.decoded_beside = Rect::EMPTY;
        self.textures.batch_drawn();
        self.current_in_batch = false;
    }

    pub fn save(&mut self) -> SavedMemory {
        let (last, stamp) = &self.saved;
        let is_unchanged = |page: usize, _: &[u32]| self.stamps.written[page] <= *stamp;
        let read = |page| Some(self.vram.page(page).collect());
        let pages = Pages::save(VRAM_PAGES as usize, &last.pages, is_unchanged, read);
        let memory = SavedMemory { pages, clut: self.clut.clone(), rows: self.rows.clone() };
        self.saved = (memory.clone(), self.stamps.now);
        memory
    }

    pub fn restore(&mut self, memory: &SavedMemory) {
        self.before_writing(&PageSet::ALL);
        for (page, words) in memory.pages.iter().enumerate() {
            self.vram.set_page(page, words.expect("`save` reads every page"));
        }
        self.clut = memory.clut.clone();
        self.rows = memory.rows.clone();
        self.textures.palette_changed();
        self.saved = (memory.clone(), self.stamps.now);
    }
}
