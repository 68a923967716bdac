//! Makes VIF's batches of vertex arrays: by reference where they allow it, and else by gathering their elements.
//!
//! A batch is a piece of DMA chain. Batches of one size differ only in their addresses and elements, so the tags and
//! codes are laid out once, and those are filled in for each.

use core::ops::Range;

use bytemuck::Zeroable;
use guest_rt::dma::{self, Qword};
use ps2_hw::dma::{DmaTag, TagId};
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

use super::{BATCH, Corner, Current, Feed, Mode, Strips, Vertex, header};
use crate::error::Result;
use crate::render::layout::{HALF_BATCH, NO_DRAW, VERTEX_SIZE};
use crate::render::{Stream, unpack_to_batch};

/// The standard four, three for morphing and the second texture's.
pub const MOST_FEEDS: usize = 8;
/// A batch's vertices, their control bits, and the tags and codes between.
const ROOM: usize = 256;
pub(super) const WORDS_A_QWORD: usize = 4;
/// Where a batch's vertices start.
pub(super) const FIRST: u16 = 1;

/// Takes each batch. One that refers to nothing is a tag, and then what VIF is to get.
pub type Sink<'a> = &'a mut dyn FnMut(&[Qword]) -> Result;

/// A vertex of a batch, by its place in some array.
#[derive(Clone, Copy, Zeroable)]
pub struct Element {
    pub index: u32,
    pub control: f32,
}

impl Corner for Element {
    fn set_control(&mut self, control: f32) {
        self.control = control;
    }
}

/// The word at which a feed's part of a batch lies.
#[derive(Clone, Copy)]
enum Hole {
    /// With the bytes by which the transfer starts before the first element.
    Address(usize, usize),
    Elements(usize),
}

pub struct Packer {
    qwords: [Qword; ROOM],
    words: usize,
    /// The tag whose count is not yet known.
    open_tag: usize,
    /// The word at which the control bits lie.
    controls: usize,
    holes: [Hole; MOST_FEEDS],
    indices: [u32; BATCH],
}

impl Packer {
    pub const fn new() -> Self {
        Self {
            qwords: [Qword::ZERO; ROOM],
            words: 0,
            open_tag: 0,
            controls: 0,
            holes: [Hole::Elements(0); MOST_FEEDS],
            indices: [0; BATCH],
        }
    }

    pub fn capacity(feeds: &[Feed]) -> usize {
        if feeds.iter().any(|feed| feed.needs_twin) { HALF_BATCH.into() } else { BATCH }
    }

    /// Whether consecutive elements from `first` can go out as they lie.
    pub fn takes_run(mode: Mode, first: usize) -> bool {
        mode.pattern().is_some() && (mode != Mode::Sprites || first.is_multiple_of(2))
    }

    /// Packs the elements in `range`, which [`Self::takes_run`]. Each batch starts on a quadword of every array,
    /// so it may begin with a few vertices that draw nothing. Some of the arrays have [lanes](Feed::lanes).
    #[inline(never)]
    pub fn pack_run(
        &mut self,
        feeds: &[Feed],
        (mode, missing): (Mode, u16),
        range: Range<usize>,
        stream: &mut Stream,
    ) {
        let pattern = mode.pattern().unwrap_or(&[0.0]);
        let period = feeds.iter().filter_map(Feed::lanes).map(|lanes| lanes.period).max().unwrap_or(1);
        // Batches that hold whole primitives need share no vertices.
        let is_whole = |size: usize| {
            range.start.is_multiple_of(size * period) && Self::capacity(feeds).is_multiple_of(size * period)
        };
        let is_apart = mode == Mode::Sprites || mode.period().is_some_and(is_whole);
        let overlap = if is_apart { 0 } else { mode.class().corners() - 1 };
        let advance = (Self::capacity(feeds) - overlap) & !(period - 1);
        let last = range.end - if mode == Mode::Sprites { range.len() % 2 } else { 0 };
        let mut start = range.start & !(period - 1);
        let mut drawn = range.start + overlap;
        let mut laid_out = 0;
        let mut patterned = None;
        let mut phase = overlap % pattern.len();
        while drawn < last {
            let count = (advance + overlap).min(last - start);
            let old = drawn - start;
            if count != laid_out {
                self.lay_out(feeds, count, period, missing);
                laid_out = count;
                patterned = None;
            }
            if patterned.replace((old, phase)) != Some((old, phase)) {
                let (hidden, new) = self.controls(count).split_at_mut(old);
                hidden.fill(const { Vertex::encode(NO_DRAW) });
                new.iter_mut()
                    .zip(pattern.iter().cycle().skip(phase))
                    .for_each(|(place, &control)| *place = control);
            }
            self.fill(feeds, start as u32..(start + count) as u32);
            stream.send_chain(self.batch());
            phase += count - old;
            phase = if pattern.len() == 3 { phase % 3 } else { phase & (pattern.len() - 1) };
            drawn = start + count;
            start += advance;
        }
    }

    /// Packs the elements at `indices`. `None` starts a new primitive.
    pub fn pack_listed(
        &mut self,
        feeds: &[Feed],
        (mode, missing): (Mode, u16),
        indices: impl Iterator<Item = Option<usize>>,
        sink: Sink,
    ) -> Result {
        let mut laid_out = 0;
        arrange(mode, Self::capacity(feeds), indices, &mut |elements| {
            if core::mem::replace(&mut laid_out, elements.len()) != elements.len() {
                self.lay_out(feeds, elements.len(), 0, missing);
            }
            self.fill_listed(feeds, elements);
            sink(self.batch())
        })
    }

    /// Packs one batch that has been [arranged](arrange).
    pub fn pack_elements(&mut self, feeds: &[Feed], missing: u16, elements: &[Element]) -> &[Qword] {
        self.lay_out(feeds, elements.len(), 0, missing);
        self.fill_listed(feeds, elements);
        self.batch()
    }

    /// The vertices that the template of an instanced drawing takes, if a batch has room for it and for a copy.
    pub fn template_size(mode: Mode, indices: impl Iterator<Item = Option<usize>>) -> Option<usize> {
        let mut size = 0;
        let counted = arrange(mode, BATCH, indices, &mut |elements| {
            size += elements.len();
            Ok(())
        });
        (counted.is_ok() && (1..=BATCH / 2).contains(&size)).then_some(size)
    }

    /// Packs `count` instances of a template that has a [size](Self::template_size), which each batch starts with.
    pub fn pack_instances(
        &mut self,
        (feeds, instance_feeds): (&[Feed], &[Feed]),
        (mode, missing): (Mode, u16),
        (indices, count): (impl Iterator<Item = Option<usize>>, usize),
        sink: Sink,
    ) -> Result {
        /// That of colours, the shortest elements.
        const PERIOD: usize = 4;
        let mut size = 1;
        arrange(mode, BATCH, indices, &mut |elements| {
            size = elements.len();
            self.begin();
            self.vertices(feeds, FIRST + (BATCH - size) as u16 * VERTEX_SIZE, size, 0);
            self.fill_listed(feeds, elements);
            Ok(())
        })?;
        let template = self.words;
        let room = BATCH / size - 1;
        let (period, most) = if room >= PERIOD { (PERIOD, room - room % PERIOD) } else { (0, room) };
        for start in (0..count).step_by(most) {
            let copies = most.min(count - start);
            if start == 0 || copies != most {
                self.words = template;
                self.open_tag = 0;
                let stride = size as u8 * VERTEX_SIZE as u8;
                self.code(VifCode::stcycl(stride, 1));
                self.attributes(instance_feeds, (FIRST, stride), copies, period);
                self.end(copies * size, missing);
            }
            self.fill(instance_feeds, start as u32..(start + copies) as u32);
            sink(self.batch())?;
        }
        Ok(())
    }

    /// For `count` vertices. Arrays whose periods are at most `period` are referred to.
    pub(super) fn lay_out(&mut self, feeds: &[Feed], count: usize, period: usize, missing: u16) {
        self.begin();
        self.vertices(feeds, FIRST, count, period);
        self.end(count, missing);
    }

    fn begin(&mut self) {
        self.words = WORDS_A_QWORD;
        self.open_tag = 0;
    }

    fn vertices(&mut self, feeds: &[Feed], place: u16, count: usize, period: usize) {
        self.code(VifCode::stcycl(VERTEX_SIZE as u8, 1));
        let unpack = Unpack::new().with_format(UnpackFormat::S32).with_from_tops(true).with_address(place);
        self.code(unpack.with_num(count as u8).code());
        self.controls = self.words;
        self.words += count;
        self.attributes(feeds, (place, VERTEX_SIZE as u8), count, period);
    }

    /// VIF has been told to write one quadword in each `stride`, and is left so.
    fn attributes(&mut self, feeds: &[Feed], (place, stride): (u16, u8), count: usize, period: usize) {
        for (index, feed) in feeds.iter().enumerate() {
            let lanes = if period == 0 { None } else { feed.lanes().filter(|lanes| lanes.period <= period) };
            self.code(VifCode::of(Command::Stmask, 0));
            self.word(lanes.map_or(feed.mask, |lanes| feed.mask_among(lanes)));
            if let Some(lanes) = lanes {
                // VIF takes whole quadwords of elements. Those past the array's end come from the chain itself.
                let rounded = (count + lanes.period - 1) & !(lanes.period - 1);
                let step = feed.array.step;
                let lead = lanes.own * lanes.bytes;
                let [referred, unpacked] = [lead + (count - 1) * step + feed.bytes(), rounded * step]
                    .map(|bytes| bytes.div_ceil(size_of::<Qword>()));
                if lanes.count > 1 {
                    self.code(VifCode::stcycl(stride, lanes.count as u8));
                }
                self.pad(WORDS_A_QWORD - 1);
                self.code(feed.unpack(place, lanes.own, rounded * lanes.count, lanes.bytes).code());
                self.close_tag();
                let tag = self.words / WORDS_A_QWORD;
                self.tag(tag, TagId::Ref, referred);
                self.holes[index] = Hole::Address(self.words + 1, lead);
                self.open_tag = tag + 1;
                self.words = (tag + 2 + unpacked - referred) * WORDS_A_QWORD;
                if lanes.count > 1 {
                    self.code(VifCode::stcycl(stride, 1));
                }
            } else {
                self.code(feed.unpack_gathered(place, count).code());
                self.holes[index] = Hole::Elements(self.words);
                self.words += count * feed.words();
            }
        }
    }

    fn end(&mut self, count: usize, missing: u16) {
        self.code(unpack_to_batch(0, 1));
        header(count, missing).0.into_iter().for_each(|word| self.word(word));
        self.code(VifCode::of(Command::Mscnt, 0));
        self.pad(0);
        self.close_tag();
    }

    #[inline]
    pub(super) fn fill(&mut self, feeds: &[Feed], indices: Range<u32>) {
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.qwords);
        for (feed, hole) in feeds.iter().zip(&self.holes) {
            match *hole {
                Hole::Address(word, lead) => {
                    words[word] =
                        dma::address(feed.array.address(indices.start as usize).wrapping_sub(lead).cast())
                }
                Hole::Elements(word) => {
                    feed.gather_range(indices.start as usize..indices.end as usize, &mut words[word..])
                }
            }
        }
    }

    fn fill_listed(&mut self, feeds: &[Feed], elements: &[Element]) {
        self.controls(elements.len())
            .iter_mut()
            .zip(elements)
            .for_each(|(place, element)| *place = element.control);
        self.indices.iter_mut().zip(elements).for_each(|(place, element)| *place = element.index);
        self.gather(feeds, elements.len());
    }

    /// Copies the elements at the first `count` of `indices`, for each feed that is not referred to.
    fn gather(&mut self, feeds: &[Feed], count: usize) {
        let words: &mut [u32] = bytemuck::cast_slice_mut(&mut self.qwords);
        for (feed, hole) in feeds.iter().zip(&self.holes) {
            if let Hole::Elements(word) = *hole {
                feed.gather(&self.indices[..count], &mut words[word..]);
            }
        }
    }

    pub(super) fn controls(&mut self, count: usize) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.qwords)[self.controls..][..count]
    }

    pub(super) fn batch(&self) -> &[Qword] {
        &self.qwords[..self.words / WORDS_A_QWORD]
    }

    #[inline]
    fn word(&mut self, word: u32) {
        bytemuck::cast_mut::<_, [u32; WORDS_A_QWORD * ROOM]>(&mut self.qwords)[self.words] = word;
        self.words += 1;
    }

    #[inline]
    fn code(&mut self, code: VifCode) {
        self.word(code.into_bits());
    }

    /// Adds NOPs until the next word is number `word` of its quadword.
    fn pad(&mut self, word: usize) {
        while self.words % WORDS_A_QWORD != word {
            self.code(VifCode::of(Command::Nop, 0));
        }
    }

    fn tag(&mut self, place: usize, id: TagId, qwords: usize) {
        self.qwords[place] = Qword::of(DmaTag::new().with_id(id).with_qwc(qwords as u16).into_bits());
    }

    fn close_tag(&mut self) {
        self.tag(self.open_tag, TagId::Cnt, self.words / WORDS_A_QWORD - self.open_tag - 1);
    }
}

/// Turns a primitive's indices into strips, and calls `batch` with each batch's.
pub fn arrange(
    mode: Mode,
    capacity: usize,
    indices: impl Iterator<Item = Option<usize>>,
    batch: &mut dyn FnMut(&[Element]) -> Result,
) -> Result {
    let mut send = |strips: &mut Strips<Element>| {
        let result = if strips.batch().is_empty() { Ok(()) } else { batch(strips.batch()) };
        strips.next_batch();
        result
    };
    let mut strips = Strips::new(capacity);
    strips.begin(mode);
    for index in indices.chain([None]) {
        let Some(index) = index else {
            if strips.is_too_full_to_end() {
                send(&mut strips)?;
            }
            strips.end()?;
            strips.begin(mode);
            continue;
        };
        let current = Current::of(Element { index: index as u32, control: 0.0 });
        if !strips.extend_strip(&current) {
            if strips.is_full() {
                send(&mut strips)?;
            }
            strips.vertex(&current);
        }
    }
    send(&mut strips)
}
