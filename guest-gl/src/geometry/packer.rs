//! Makes VIF's batches of vertex arrays: by reference where they allow it, and else by gathering their elements.

use bytemuck::Zeroable;
use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

use super::{BATCH, Class, Corner, Current, Feed, Mode, Strips, Vertex, header};
use crate::context::Result;
use crate::render::layout::{HALF_BATCH, NO_DRAW, VERTEX_SIZE};
use crate::render::unpack_to_batch;

/// A batch's vertices, their control bits, and the codes between.
const ROOM: usize = 256;
/// Where a batch's vertices start.
const FIRST: u16 = 1;

/// A piece of the VIF stream.
pub enum Part<'a> {
    Inline(&'a [Qword]),
    /// Part of a buffer object.
    Reference(*const [Qword]),
}

type Sink<'a> = &'a mut dyn FnMut(Part) -> Result;

#[derive(Clone, Copy, Zeroable)]
struct Element {
    index: u32,
    control: f32,
}

impl Corner for Element {
    fn set_control(&mut self, control: f32) {
        self.control = control;
    }
}

/// Which elements of the arrays a batch has.
#[derive(Clone, Copy)]
struct Elements<'a> {
    indices: &'a [u32],
    /// If they follow each other, a number that the first is a multiple of. There is room to round their count up to it.
    period: Option<usize>,
}

pub struct Packer {
    qwords: [Qword; ROOM],
    words: usize,
}

impl Packer {
    pub const fn new() -> Self {
        Self { qwords: [Qword::ZERO; ROOM], words: 0 }
    }

    fn capacity(feeds: &[Feed]) -> usize {
        if feeds.iter().any(|feed| feed.needs_twin) { HALF_BATCH.into() } else { BATCH }
    }

    /// Whether consecutive elements from `first` can go out as they lie.
    pub fn takes_run(mode: Mode, first: usize) -> bool {
        mode.pattern().is_some() && (mode != Mode::Sprites || first.is_multiple_of(2))
    }

    /// Packs the elements in `range`, which [`Self::takes_run`]. Each batch starts on a quadword of every array,
    /// so it may begin with a few vertices that draw nothing.
    pub fn pack_run(
        &mut self,
        feeds: &[Feed],
        (mode, missing): (Mode, u16),
        range: core::ops::Range<usize>,
        sink: Sink,
    ) -> Result {
        let pattern = mode.pattern().unwrap_or(&[0.0]);
        let period = feeds.iter().filter_map(Feed::period).max().unwrap_or(1);
        let overlap = if mode.class() == Class::Sprites { 0 } else { mode.class().corners() - 1 };
        let advance = (Self::capacity(feeds) - overlap) & !(period - 1);
        let last = range.end - if mode == Mode::Sprites { range.len() % 2 } else { 0 };
        let (mut start, mut drawn) = (range.start & !(period - 1), range.start + overlap);
        let (mut indices, mut controls) = ([0; BATCH], [0.0; BATCH]);
        let mut cycle = pattern.iter().cycle().skip(overlap);
        while drawn < last {
            let count = (advance + overlap).min(last - start);
            let (old, new) = controls[..count].split_at_mut(drawn - start);
            old.fill(const { Vertex::encode(NO_DRAW) });
            new.iter_mut().zip(&mut cycle).for_each(|(place, &control)| *place = control);
            let listed = if feeds.iter().all(|feed| feed.period().is_some()) { 1 } else { count };
            indices[..listed].iter_mut().zip(start as u32..).for_each(|(place, index)| *place = index);
            let elements = Elements { indices: &indices[..count], period: Some(period) };
            self.batch(feeds, missing, &controls[..count], elements, sink)?;
            (drawn, start) = (start + count, start + advance);
        }
        Ok(())
    }

    /// Packs the elements at `indices`. `None` starts a new primitive.
    pub fn pack_listed(
        &mut self,
        feeds: &[Feed],
        (mode, missing): (Mode, u16),
        indices: impl Iterator<Item = Option<usize>>,
        sink: Sink,
    ) -> Result {
        arrange(mode, Self::capacity(feeds), indices, &mut |indices, controls| {
            self.batch(feeds, missing, controls, Elements { indices, period: None }, sink)
        })
    }

    /// The vertices that the template of an instanced drawing takes, if a batch has room for it and for a copy.
    pub fn template_size(mode: Mode, indices: impl Iterator<Item = Option<usize>>) -> Option<usize> {
        let mut size = 0;
        let counted = arrange(mode, BATCH, indices.take(BATCH + 1), &mut |indices, _| {
            size += indices.len();
            Ok(())
        });
        (counted.is_ok() && (1..=BATCH / 2).contains(&size)).then_some(size)
    }

    /// Packs `count` instances, with the template before each batch of them.
    pub fn pack_instances(
        &mut self,
        (feeds, instance_feeds): (&[Feed], &[Feed]),
        (mode, missing): (Mode, u16),
        (indices, count): (impl Iterator<Item = Option<usize>>, usize),
        sink: Sink,
    ) -> Result {
        /// That of colours, the shortest elements.
        const PERIOD: usize = 4;
        let (mut template, mut size) = ([Qword::ZERO; ROOM / 2], 0);
        arrange(mode, BATCH, indices, &mut |indices, controls| {
            size = indices.len();
            let place = FIRST + (BATCH - size) as u16 * VERTEX_SIZE;
            self.vertices(feeds, place, controls, Elements { indices, period: None }, sink)
        })?;
        let length = self.words.div_ceil(4);
        template[..length].copy_from_slice(self.take());

        let room = BATCH / size - 1;
        let period = (room >= PERIOD).then_some(PERIOD);
        let most = room - room % period.unwrap_or(1);
        for start in (0..count).step_by(most) {
            let copies = most.min(count - start);
            sink(Part::Inline(&template[..length]))?;
            self.header(copies * size, missing);
            self.code(VifCode::stcycl(size as u8 * VERTEX_SIZE as u8, 1));
            let mut indices = [0; BATCH];
            indices[..copies].iter_mut().zip(start as u32..).for_each(|(place, index)| *place = index);
            for feed in instance_feeds {
                self.attribute(feed, FIRST, Elements { indices: &indices[..copies], period }, sink)?;
            }
            self.end_batch(sink)?;
        }
        Ok(())
    }

    fn batch(
        &mut self,
        feeds: &[Feed],
        missing: u16,
        controls: &[f32],
        elements: Elements,
        sink: Sink,
    ) -> Result {
        self.vertices(feeds, FIRST, controls, elements, sink)?;
        self.header(controls.len(), missing);
        self.end_batch(sink)
    }

    fn header(&mut self, count: usize, missing: u16) {
        self.code(unpack_to_batch(0, 1));
        self.room(4).copy_from_slice(&header(count, missing).0);
    }

    fn vertices(
        &mut self,
        feeds: &[Feed],
        place: u16,
        controls: &[f32],
        elements: Elements,
        sink: Sink,
    ) -> Result {
        self.code(VifCode::stcycl(VERTEX_SIZE as u8, 1));
        let unpack = Unpack::new().with_format(UnpackFormat::S32).with_from_tops(true).with_address(place);
        self.code(unpack.with_num(controls.len() as u8).code());
        self.room(controls.len())
            .iter_mut()
            .zip(controls)
            .for_each(|(word, control)| *word = control.to_bits());
        feeds.iter().try_for_each(|feed| self.attribute(feed, place, elements, sink))
    }

    fn attribute(
        &mut self,
        feed: &Feed,
        place: u16,
        Elements { indices, period }: Elements,
        sink: Sink,
    ) -> Result {
        self.code(VifCode::of(Command::Stmask, 0));
        self.room(1)[0] = feed.mask;
        let Some(own) = period.and_then(|period| feed.period().filter(|&own| own <= period)) else {
            self.code(feed.unpack(place, indices.len(), feed.words() * size_of::<u32>()).code());
            feed.gather(indices, self.room(indices.len() * feed.words()));
            return Ok(());
        };
        let (count, step) = ((indices.len() + own - 1) & !(own - 1), feed.array.step);
        self.pad(3);
        self.code(feed.unpack(place, count, step).code());
        sink(Part::Inline(self.take()))?;
        let start = feed.array.address(indices[0] as usize).cast();
        sink(Part::Reference(core::ptr::slice_from_raw_parts(start, count * step / size_of::<Qword>())))
    }

    fn end_batch(&mut self, sink: Sink) -> Result {
        self.code(VifCode::of(Command::Mscnt, 0));
        sink(Part::Inline(self.take()))
    }

    #[inline]
    fn room(&mut self, words: usize) -> &mut [u32] {
        self.words += words;
        &mut bytemuck::cast_mut::<_, [u32; 4 * ROOM]>(&mut self.qwords)[self.words - words..self.words]
    }

    #[inline]
    fn code(&mut self, code: VifCode) {
        self.room(1)[0] = code.into_bits();
    }

    /// Adds NOPs until the next word is number `word` of its quadword.
    #[inline]
    fn pad(&mut self, word: usize) {
        while self.words % 4 != word {
            self.code(VifCode::of(Command::Nop, 0));
        }
    }

    fn take(&mut self) -> &[Qword] {
        self.pad(0);
        &self.qwords[..core::mem::take(&mut self.words) / 4]
    }
}

/// Turns a primitive's indices into strips, and calls `batch` with each batch's indices and control bits.
fn arrange(
    mode: Mode,
    capacity: usize,
    indices: impl Iterator<Item = Option<usize>>,
    batch: &mut dyn FnMut(&[u32], &[f32]) -> Result,
) -> Result {
    let mut send = |strips: &mut Strips<Element>| {
        let (mut indices, mut controls, count) = ([0; BATCH], [0.0; BATCH], strips.batch().len());
        for ((index, control), element) in indices.iter_mut().zip(&mut controls).zip(strips.batch()) {
            (*index, *control) = (element.index, element.control);
        }
        strips.next_batch();
        if count > 0 { batch(&indices[..count], &controls[..count]) } else { Ok(()) }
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
        let current = Current { vertex: Element { index: index as u32, control: 0.0 }, edge_flag: true };
        if !strips.extend_strip(&current) {
            if strips.is_full() {
                send(&mut strips)?;
            }
            strips.vertex(&current);
        }
    }
    send(&mut strips)
}
