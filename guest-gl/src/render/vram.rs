//! The GS memory that the buffers leave, as a cache of textures.

use alloc::rc::{Rc, Weak};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use guest_rt::dma::Qword;
use ps2_hw::gif::GifTag;
use ps2_hw::gs::*;

use super::gs::{self, Gs};
use super::queue::{self, Count};
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::memory;
use crate::texture::{Image, Palette, Residence};

const END: u32 = VRAM_PAGES * BLOCKS_PER_PAGE;
/// A palette is 16 by 16 colours.
const PALETTE_SIDE: u16 = 16;
const PALETTE_BLOCKS: u32 = 4;

/// A run of blocks, which may hold an image.
struct Slot {
    start: u32,
    blocks: u32,
    image: Weak<Image>,
    priority: u8,
    /// When it was last bound, by the count of bindings.
    last_bound: u64,
    /// The last drawing that may read it.
    last_drawing: Count,
}

impl Slot {
    fn end(&self) -> u32 {
        self.start + self.blocks
    }

    fn is_pinned(&self) -> bool {
        self.image.upgrade().is_some_and(|image| image.residence == Residence::Pinned)
    }

    /// What is lost by overwriting it: nothing if its image is gone, then by priority, then by recency.
    fn worth(&self) -> (Option<u8>, u64) {
        ((self.image.strong_count() > 0).then_some(self.priority), self.last_bound)
    }
}

/// What a drawing reads at one time.
#[derive(Clone, Copy)]
pub enum Binding {
    Texels,
    Clut,
    Second,
}

pub struct Vram {
    palettes: u32,
    /// In order, with no gaps.
    slots: Vec<Slot>,
    bindings: u64,
    /// Where each [`Binding`]'s slot starts.
    bound: [Option<u32>; 3],
    pinned: Vec<Weak<Image>>,
    /// Of blocks that are not pinned.
    longest_run: u32,
}

/// The packet that starts a transfer to `block`.
fn transfer(block: u32, buffer_width: u32, psm: Psm, [width, height]: [u16; 2]) -> [Qword; 5] {
    [
        Qword::of(GifTag::address_data(4)),
        gs::write(Reg::BitBltBuf, BitBltBuf::new().with_dbp(block).with_dbw(buffer_width).with_dpsm(psm)),
        gs::write(Reg::TrxPos, TrxPos::new()),
        gs::write(Reg::TrxReg, TrxReg::new().with_rrw(width.into()).with_rrh(height.into())),
        gs::write(Reg::TrxDir, TrxDir::new().with_xdir(Direction::HostToLocal)),
    ]
}

impl Vram {
    /// Manages the blocks from `first` on. The palettes, which all eight-bit textures share, stay for good.
    pub fn new(first: u32, stream: &mut Stream) -> Self {
        for palette in Palette::ALL {
            let [_, writes @ ..] =
                transfer(first + palette as u32 * PALETTE_BLOCKS, 1, Psm::Ct32, [PALETTE_SIDE; 2]);
            gs::direct(stream, GifTag::address_data(writes.len() as u32), &writes);
            let colors = palette.colors();
            gs::direct(stream, GifTag::image(colors.len() as u32), &colors);
        }
        let start = first + Palette::ALL.len() as u32 * PALETTE_BLOCKS;
        let free = Slot {
            start,
            blocks: END - start,
            image: Weak::new(),
            priority: 0,
            last_bound: 0,
            last_drawing: Count(0),
        };
        Self {
            palettes: first,
            slots: vec![free],
            bindings: 0,
            bound: [None; 3],
            pinned: Vec::new(),
            longest_run: END - start,
        }
    }

    /// The most blocks that one image may take, with room left for its palette.
    pub fn capacity(&self) -> u32 {
        self.longest_run.saturating_sub(PALETTE_BLOCKS)
    }

    /// Lets what is bound be evicted, once the drawings so far are done with it.
    pub fn release(&mut self, stream: &Stream) {
        for start in core::mem::take(&mut self.bound).into_iter().flatten() {
            if let Some(index) = self.find(start) {
                self.slots[index].last_drawing = stream.open_drawing();
            }
        }
        if self.pinned.iter().any(|image| image.strong_count() == 0) {
            self.pinned.retain(|image| image.strong_count() > 0);
            self.measure();
        }
    }

    /// Points the GS at an image and at its own palette, if it has one. `tex0` has the texture function.
    pub fn bind_texture(
        &mut self,
        (image, clut): (&Rc<Image>, Option<&Rc<Image>>),
        tex0: Tex0,
        priority: f32,
        gs: &mut Gs,
        stream: &mut Stream,
    ) -> Result {
        let start = self.bind(Binding::Texels, image, priority, gs, stream)?;
        let palette = match clut {
            Some(clut) => Some(self.bind(Binding::Clut, clut, priority, gs, stream)?),
            None => image.palette.map(|palette| self.palettes + palette as u32 * PALETTE_BLOCKS),
        };
        let tex0 = palette.map_or(tex0, |block| tex0.with_cbp(block).with_cld(ClutLoad::Load));
        gs.set(Reg::Tex0_1, image.describe(start, tex0));
        if image.levels.len() > 1 {
            let mut places = [(start, 1); Image::MOST_LEVELS];
            for (place, (block, level)) in places.iter_mut().zip(image.layout(start)) {
                *place = (block, level.buffer_width());
            }
            for (register, three) in [Reg::MipTbp1_1, Reg::MipTbp2_1].into_iter().zip(places[1..].chunks(3)) {
                let blocks = MipTbp::new().with_tbp1(three[0].0).with_tbp2(three[1].0).with_tbp3(three[2].0);
                gs.set(register, blocks.with_tbw1(three[0].1).with_tbw2(three[1].1).with_tbw3(three[2].1));
            }
        }
        Ok(())
    }

    /// Uploads `image` if it is not resident, keeps it until the next [release](Self::release), and says where it is.
    pub fn bind(
        &mut self,
        binding: Binding,
        image: &Rc<Image>,
        priority: f32,
        gs: &mut Gs,
        stream: &mut Stream,
    ) -> Result<u32> {
        let index = match (image.residence, image.place.get()) {
            (Residence::Cached, None) => {
                let index = self.make_room(image.blocks(), stream)?;
                self.upload(index, image, stream)?;
                gs.trigger(Reg::TexFlush, 0);
                // Only a write to TEX0 loads a palette, and the new one may lie where the old one did.
                gs.forget(Reg::Tex0_1);
                index
            }
            (Residence::Cached, Some(start)) => self.find(start).ok_or(Error::InvalidOperation)?,
            (_, start) => {
                // It may have been drawn into.
                gs.trigger(Reg::TexFlush, 0);
                return start.ok_or(Error::InvalidOperation);
            }
        };
        self.bindings += 1;
        let slot = &mut self.slots[index];
        (slot.priority, slot.last_bound) = ((priority * f32::from(u8::MAX)) as u8, self.bindings);
        Ok(*self.bound[binding as usize].insert(slot.start))
    }

    /// Gives a pinned image whole pages, as high as they can be had, for as long as it lives, and uploads it.
    pub fn pin(&mut self, image: &Rc<Image>, pages: u32, stream: &mut Stream) -> Result {
        self.release(stream);
        self.pinned.try_reserve(1)?;
        let blocks = pages.saturating_mul(BLOCKS_PER_PAGE);
        let starts = (self.slots[0].start.div_ceil(BLOCKS_PER_PAGE)..VRAM_PAGES)
            .rev()
            .map(|page| page * BLOCKS_PER_PAGE);
        let is_free = |&start: &u32| {
            blocks <= END - start && !self.slots[self.covering(start, blocks)].iter().any(Slot::is_pinned)
        };
        let index =
            self.carve(starts.into_iter().find(is_free).ok_or(Error::OutOfMemory)?, blocks, stream)?;
        self.upload(index, image, stream)?;
        // Nothing tells when it is used, so whatever comes after it waits for all that has been drawn by then.
        self.slots[index].last_drawing = Count(u64::MAX);
        self.pinned.push(Rc::downgrade(image));
        self.measure();
        Ok(())
    }

    fn measure(&mut self) {
        let runs = self.slots.split(Slot::is_pinned).map(|run| run.iter().map(|slot| slot.blocks).sum());
        self.longest_run = runs.max().unwrap_or(0);
    }

    fn find(&self, start: u32) -> Option<usize> {
        self.slots.binary_search_by_key(&start, |slot| slot.start).ok()
    }

    fn covering(&self, start: u32, blocks: u32) -> Range<usize> {
        self.slots.partition_point(|slot| slot.end() <= start)
            ..self.slots.partition_point(|slot| slot.start < start + blocks)
    }

    fn upload(&mut self, index: usize, image: &Rc<Image>, stream: &mut Stream) -> Result {
        let slot = &mut self.slots[index];
        let mut pictures = memory::with_capacity(image.levels.len())?;
        for (block, level) in image.layout(slot.start) {
            let (psm, size, buffer_width) = level.as_uploaded();
            pictures.push((transfer(block, buffer_width, psm, size), &level.texels));
        }
        stream.upload(&pictures, slot.last_drawing)?;
        slot.image = Rc::downgrade(image);
        image.place.set(Some(slot.start));
        Ok(())
    }

    /// Empties the run of slots whose most valuable one is worth least, and leaves a slot of `blocks` there.
    fn make_room(&mut self, blocks: u32, stream: &Stream) -> Result<usize> {
        // Pictures that change every frame would else leave ever more slots behind.
        let (bound, drawn) = (self.bound, queue::drawn());
        let is_spent = |slot: &Slot| slot.image.strong_count() == 0 && slot.last_drawing <= drawn;
        self.slots.dedup_by(|next, slot| {
            let joins = is_spent(slot) && is_spent(next);
            if joins {
                (slot.blocks, slot.last_bound) = (slot.blocks + next.blocks, 0);
            }
            joins
        });

        let starts = self.slots.iter().map(|slot| slot.start).take_while(|start| start + blocks <= END);
        let runs = starts.map(|start| &self.slots[self.covering(start, blocks)]);
        let may_go =
            |slot: &Slot| !bound.contains(&Some(slot.start)) && (self.pinned.is_empty() || !slot.is_pinned());
        let run =
            runs.filter(|run| run.iter().all(may_go)).min_by_key(|run| run.iter().map(Slot::worth).max());
        self.carve(run.ok_or(Error::OutOfMemory)?[0].start, blocks, stream)
    }

    /// Evicts what lies in `blocks` from `start`, and makes one slot of them.
    fn carve(&mut self, start: u32, blocks: u32, stream: &Stream) -> Result<usize> {
        self.slots.try_reserve(2)?;
        let run = self.covering(start, blocks);
        let (mut index, low, high) = (run.start, self.slots[run.start].start, self.slots[run.end - 1].end());
        let (mut last_bound, mut last_drawing) = (0, Count(0));
        for slot in self.slots.drain(run) {
            slot.image.upgrade().inspect(|image| image.place.set(None));
            (last_bound, last_drawing) =
                (last_bound.max(slot.last_bound), last_drawing.max(slot.last_drawing));
        }
        last_drawing = last_drawing.min(stream.open_drawing());
        for [from, to] in [[low, start], [start, start + blocks], [start + blocks, high]] {
            if from < to {
                let empty = Slot {
                    start: from,
                    blocks: to - from,
                    image: Weak::new(),
                    priority: 0,
                    last_bound,
                    last_drawing,
                };
                self.slots.insert(index, empty);
                index += 1;
            }
        }
        self.find(start).ok_or(Error::OutOfMemory)
    }
}
