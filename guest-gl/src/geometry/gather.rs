//! Copies vertices from the program's own arrays straight into the DMA buffer, a batch at a time.
//!
//! Reading an array pushes everything else out of the data cache. So unlike [`Packer`](super::Packer), this keeps no
//! template to fill in: it writes a batch's few codes from registers, as it comes to them.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use guest_rt::dma::{self, Qword};
use ps2_hw::dma::{DmaAddress, DmaTag, TagId};
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

use super::packer::{FIRST, WORDS_A_QWORD};
use super::{BATCH, Feed, Mode, Packer, Vertex, header};
use crate::render::layout::{NO_DRAW, VERTEX_SIZE};
use crate::render::{Stream, codes, store, unpack_to_batch};

/// Which elements to draw. A list has no restarts.
#[derive(Clone, Copy)]
pub enum Elements<'a> {
    From(usize),
    Shorts(&'a [u16]),
    Words(&'a [u32]),
    /// It fills its second argument with indices, from the place that its first gives.
    LookedUp(&'a dyn Fn(usize, &mut [u32])),
}

/// Those of one batch.
enum Part<'a> {
    Range(Range<usize>),
    Shorts(&'a [u16]),
    Words(&'a [u32]),
}

/// The start of a full batch, which DMA reads where it is. A shorter batch copies the start of the control bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Controls {
    codes: Qword,
    bits: [f32; BATCH],
}

/// What unpacks the control bits of so many vertices.
#[inline(always)]
const fn codes_for_controls(vertices: usize) -> Qword {
    let unpack = Unpack::new().with_format(UnpackFormat::S32).with_from_tops(true).with_address(FIRST);
    codes([VifCode::stcycl(VERTEX_SIZE as u8, 1), unpack.with_num(vertices as u8).code()])
}

/// By mode. Every batch of a drawing has the same, for each starts with the same number of shared vertices.
static CONTROLS: [Controls; Mode::COUNT] = {
    let hidden = Controls { codes: codes_for_controls(BATCH), bits: [Vertex::encode(NO_DRAW); BATCH] };
    let mut all = [hidden; Mode::COUNT];
    let mut kind = 0;
    while kind < Mode::COUNT {
        let mode = Mode::numbered(kind);
        if let Some(pattern) = mode.repeating_controls() {
            let mut place = shared_vertices(mode);
            while place < BATCH {
                all[kind].bits[place] = pattern[place % pattern.len()];
                place += 1;
            }
        }
        kind += 1;
    }
    all
};

/// How many vertices each batch has in common with the next.
const fn shared_vertices(mode: Mode) -> usize {
    match mode {
        Mode::LineStrip => 1,
        Mode::TriangleStrip | Mode::QuadStrip => 2,
        _ => 0,
    }
}

/// The tag, and either the codes for the control bits or a tag that refers to both.
const HEAD_QWORDS: usize = 2;
/// STMASK, its mask, and UNPACK.
const WORDS_A_FEED: usize = 3;
/// UNPACK, the header, and MSCNT.
const TAIL_WORDS: usize = 1 + WORDS_A_QWORD + 1;

/// Sends `count` vertices. The mode has [repeating controls](Mode::repeating_controls), and if it has a
/// [shuffle](Mode::shuffle), `elements` are in that order. `missing` goes in each batch's header.
#[inline(never)]
#[unsafe(link_section = ".text.hot_arrays")]
pub fn gather(
    feeds: &[Feed],
    (mode, missing): (Mode, u16),
    elements: Elements,
    count: usize,
    stream: &mut Stream,
) {
    // The GS pairs a sprite's corners by counting them, and a shuffle needs whole groups.
    let count = match mode {
        Mode::Sprites | Mode::QuadStrip => count & !1,
        Mode::Quads => count & !3,
        _ => count,
    };
    let capacity = Packer::capacity(feeds);
    let shared = shared_vertices(mode);
    let words_a_vertex = feeds.iter().map(Feed::words).sum::<usize>();
    let other_words = HEAD_QWORDS * WORDS_A_QWORD + feeds.len() * WORDS_A_FEED + TAIL_WORDS;
    let mut looked_up;
    let mut indices: &mut [u32] = &mut [];
    if let Elements::LookedUp(_) = elements {
        looked_up = [0; BATCH];
        indices = &mut looked_up;
    }
    let mut start = 0;
    while start + shared < count {
        let vertices = capacity.min(count - start);
        let control_words = if vertices == BATCH { 0 } else { vertices };
        let batch =
            stream.take((other_words + control_words + vertices * words_a_vertex).div_ceil(WORDS_A_QWORD));
        let mut words = start_batch(batch, &CONTROLS[mode as usize], vertices);
        let part = match elements {
            Elements::From(first) => Part::Range(first + start..first + start + vertices),
            Elements::Shorts(list) => Part::Shorts(&list[start..][..vertices]),
            Elements::Words(list) => Part::Words(&list[start..][..vertices]),
            Elements::LookedUp(look_up) => {
                look_up(start, &mut indices[..vertices]);
                Part::Words(&indices[..vertices])
            }
        };
        for feed in feeds {
            let unpack = feed.unpack_gathered(FIRST, vertices).code();
            words = put(words, [VifCode::of(Command::Stmask, 0).into_bits(), feed.mask, unpack.into_bits()]);
            copy_elements(feed, &part, words);
            words = &mut words[vertices * feed.words()..];
        }
        let Qword([a, b, c, d]) = header(vertices, missing);
        let run = VifCode::of(Command::Mscnt, 0);
        for spare in put(words, [unpack_to_batch(0, 1).into_bits(), a, b, c, d, run.into_bits()]) {
            // SAFETY: a reference is valid for writing. Were it not volatile, this loop would be a call of `memset`.
            unsafe { core::ptr::write_volatile(spare, VifCode::of(Command::Nop, 0).into_bits()) };
        }
        start += capacity - shared;
    }
}

/// Out of line, or the compiler would make ready for every case before [`gather`]'s loop.
#[inline(never)]
#[unsafe(link_section = ".text.hot_arrays")]
fn copy_elements(feed: &Feed, part: &Part, words: &mut [u32]) {
    match part {
        Part::Shorts(indices) => feed.gather(indices, words),
        Part::Words(indices) => feed.gather(indices, words),
        Part::Range(indices) => feed.gather_range(indices.clone(), words),
    }
}

/// Writes the tags and any control bits, and gives the words after them.
#[inline(always)]
fn start_batch<'a>(batch: &'a mut [Qword], controls: &'static Controls, vertices: usize) -> &'a mut [u32] {
    let tag = |id, qwords: usize| DmaTag::new().with_id(id).with_qwc(qwords as u16);
    let controls: &[Qword; 1 + BATCH / WORDS_A_QWORD] = bytemuck::cast_ref(controls);
    let place = batch.as_mut_ptr();
    if vertices == BATCH {
        let address = DmaAddress::from_bits(dma::address(controls.as_ptr()));
        // SAFETY: `gather` counted these.
        unsafe {
            store(place, Qword::of(tag(TagId::Ref, controls.len()).with_address(address).into_bits()));
            store(place.add(1), Qword::of(tag(TagId::Cnt, batch.len() - HEAD_QWORDS).into_bits()));
        }
        return bytemuck::cast_slice_mut(&mut batch[HEAD_QWORDS..]);
    }
    // SAFETY: `gather` counted these, and the feeds' codes after them take up what is copied past the last vertex.
    unsafe {
        store(place, Qword::of(tag(TagId::Cnt, batch.len() - 1).into_bits()));
        store(place.add(1), codes_for_controls(vertices));
        let some = controls[1..].iter().take(vertices.div_ceil(WORDS_A_QWORD));
        (HEAD_QWORDS..).zip(some).for_each(|(at, qword)| qword.copy_to(place.add(at)));
    }
    &mut bytemuck::cast_slice_mut(batch)[HEAD_QWORDS * WORDS_A_QWORD + vertices..]
}

/// Starts `words` with `values`, and gives the rest.
#[inline(always)]
fn put<const N: usize>(words: &mut [u32], values: [u32; N]) -> &mut [u32] {
    let (start, rest) = words.split_at_mut(N);
    start.copy_from_slice(&values);
    rest
}
