//! The GS memory that the buffers leave, as a cache of textures.

use alloc::rc::{Rc, Weak};
use alloc::vec;
use alloc::vec::Vec;

use guest_rt::dma::Qword;
use ps2_hw::gif::GifTag;
use ps2_hw::gs::*;

use super::gs::{self, Gs};
use super::queue::Count;
use super::stream::Stream;
use crate::context::{Error, Result};
use crate::memory;
use crate::texture::{Image, Level, Palette};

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
    /// What is lost by overwriting it: nothing if its image is gone, then by priority, then by recency.
    fn worth(&self) -> (Option<u8>, u64) {
        ((self.image.strong_count() > 0).then_some(self.priority), self.last_bound)
    }
}

pub struct Vram {
    palettes: u32,
    /// In order, with no gaps.
    slots: Vec<Slot>,
    bindings: u64,
    /// The slot that TEX0 points to.
    bound: Option<usize>,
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
        Self { palettes: first, slots: vec![free], bindings: 0, bound: None }
    }

    /// The most blocks that one image may take.
    pub fn capacity(&self) -> u32 {
        END - self.slots[0].start
    }

    /// Points the GS at `image`, uploading it first if it is not resident. `tex0` has the texture function.
    pub fn bind(
        &mut self,
        image: &Rc<Image>,
        tex0: Tex0,
        priority: f32,
        gs: &mut Gs,
        stream: &mut Stream,
    ) -> Result {
        if let Some(previous) = self.bound.take() {
            self.slots[previous].last_drawing = stream.open_drawing();
        }
        let resident = image
            .place
            .get()
            .and_then(|start| self.slots.binary_search_by_key(&start, |slot| slot.start).ok());
        let index = match resident {
            Some(index) => index,
            None => {
                let index = self.upload(image, stream)?;
                gs.trigger(Reg::TexFlush, 0);
                index
            }
        };
        self.bindings += 1;
        self.bound = Some(index);
        let slot = &mut self.slots[index];
        (slot.priority, slot.last_bound) = ((priority * f32::from(u8::MAX)) as u8, self.bindings);

        let mut places = [(slot.start, 1); Image::MOST_LEVELS];
        for (place, (block, level)) in places.iter_mut().zip(image.layout(slot.start)) {
            *place = (block, level.buffer_width());
        }
        let [log_width, log_height] = image.size().map(|side| side.next_power_of_two().ilog2());
        let mut tex0 =
            tex0.with_tbp0(places[0].0).with_tbw(places[0].1).with_tw(log_width).with_th(log_height);
        if let Some(palette) = image.palette {
            tex0 = tex0.with_cbp(self.palettes + palette as u32 * PALETTE_BLOCKS).with_cld(ClutLoad::Load);
        }
        gs.set(Reg::Tex0_1, tex0.with_psm(image.levels[0].psm));
        if image.levels.len() > 1 {
            for (register, three) in [Reg::MipTbp1_1, Reg::MipTbp2_1].into_iter().zip(places[1..].chunks(3)) {
                let blocks = MipTbp::new().with_tbp1(three[0].0).with_tbp2(three[1].0).with_tbp3(three[2].0);
                gs.set(register, blocks.with_tbw1(three[0].1).with_tbw2(three[1].1).with_tbw3(three[2].1));
            }
        }
        Ok(())
    }

    fn upload(&mut self, image: &Rc<Image>, stream: &mut Stream) -> Result<usize> {
        let index = self.make_room(image.levels.iter().map(Level::blocks).sum())?;
        let slot = &mut self.slots[index];
        let mut pictures = memory::with_capacity(image.levels.len())?;
        for (block, level) in image.layout(slot.start) {
            pictures
                .push((transfer(block, level.buffer_width(), level.psm, level.padded_size()), &level.texels));
        }
        stream.upload(&pictures, slot.last_drawing)?;
        slot.image = Rc::downgrade(image);
        image.place.set(Some(slot.start));
        Ok(index)
    }

    /// Empties the run of slots whose most valuable one is worth least, and leaves a slot of `blocks` there.
    fn make_room(&mut self, blocks: u32) -> Result<usize> {
        self.slots.try_reserve(1)?;
        let run_from = |first: usize| {
            let end = self.slots[first].start + blocks;
            first..first + self.slots[first..].partition_point(|slot| slot.start < end)
        };
        let runs =
            (0..self.slots.len()).take_while(|&first| self.slots[first].start + blocks <= END).map(run_from);
        let run = runs
            .min_by_key(|run| self.slots[run.clone()].iter().map(Slot::worth).max())
            .ok_or(Error::OutOfMemory)?;

        let (index, start) = (run.start, self.slots[run.start].start);
        let (mut end, mut last_bound, mut last_drawing) = (start, 0, Count(0));
        for slot in self.slots.drain(run) {
            slot.image.upgrade().inspect(|image| image.place.set(None));
            (end, last_bound) = (end + slot.blocks, last_bound.max(slot.last_bound));
            last_drawing = last_drawing.max(slot.last_drawing);
        }
        let empty =
            |start, blocks| Slot { start, blocks, image: Weak::new(), priority: 0, last_bound, last_drawing };
        self.slots.insert(index, empty(start, blocks));
        if end > start + blocks {
            self.slots.insert(index + 1, empty(start + blocks, end - start - blocks));
        }
        Ok(index)
    }
}
