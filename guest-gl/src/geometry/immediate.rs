//! The quick way from `glBegin` to the DMA buffer.
//!
//! `glVertex` only appends to the open [`Primitive`]. `glEnd` copies its vertices to the open [`Run`], in the order
//! that [`Strips`](super::Strips) once gave for a primitive of that kind and length. A run is drawn when the state is
//! about to change, so any number of small primitives cost one drawing.
//!
//! A run may also be a [`Chain`], which goes on through changes of the modelview matrix.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::num::NonZeroU16;

use bytemuck::Zeroable;
use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::packer::arrange;
use super::{BATCH, Class, Corner, Current, Form, Mode, Vertex, header};
use crate::error::Result;
use crate::math::Matrix;
use crate::render::layout::{EXTRA, HALF_BATCH, TEXCOORD, VERTEX_SIZE};
use crate::render::{Chain, Dirty, Region, codes, floats, unpack_to_batch};

/// A longer primitive goes out in parts. Lines, triangles and quads all end here, and a fan still fits a batch.
const MOST_VERTICES: usize = 24;
/// The same for the half batches that a second texture needs.
const MOST_WITH_TWINS: usize = 12;
/// The VIFcodes and the header before a batch's vertices.
const LEAD: usize = 2;
/// What comes before that in a chain: a matrix, and a quadword of VIFcodes on each side of it.
const LINK: usize = 6;
const QWORDS_A_VERTEX: usize = VERTEX_SIZE as usize;
/// For the longest primitive, a matrix, and the ends of a batch on either side of those.
const LEAST_ROOM: usize = BATCH * QWORDS_A_VERTEX + LINK + 2 * (LEAD + 1);

/// A vertex of a strip.
#[derive(Clone, Copy)]
struct Turn {
    /// Where the primitive's vertex is among the others, in bytes.
    offset: usize,
    control: f32,
}

/// Where an order starts, counted from one, and its length.
type Place = (NonZeroU16, u16);

/// How primitives of each kind and length become strips, worked out as they are met.
struct Orders {
    /// By length and by kind.
    places: Box<[[Option<Place>; Mode::COUNT.next_power_of_two()]; MOST_VERTICES + 1]>,
    turns: Vec<Turn>,
}

impl Orders {
    #[inline(always)]
    fn known(&self, mode: Mode, count: usize) -> Option<&[Turn]> {
        let (start, length) = self.places.get(count)?[mode as usize]?;
        let start = usize::from(start.get()) - 1;
        // SAFETY: `work_out` put it there, and nothing is ever removed.
        Some(unsafe { self.turns.get_unchecked(start..start + usize::from(length)) })
    }

    #[inline]
    fn get(&mut self, mode: Mode, count: usize) -> Result<&[Turn]> {
        if self.known(mode, count).is_none() {
            self.work_out(mode, count)?;
        }
        Ok(self.known(mode, count).unwrap_or_default())
    }

    #[cold]
    #[inline(never)]
    fn work_out(&mut self, mode: Mode, count: usize) -> Result {
        let start = self.turns.len();
        self.turns.try_reserve(BATCH)?;
        arrange(mode, BATCH, (0..count).map(Some), &mut |elements| {
            self.turns.extend(elements.iter().map(|element| Turn {
                offset: element.index as usize * size_of::<Vertex>(),
                control: element.control,
            }));
            Ok(())
        })?;
        let place = (NonZeroU16::MIN.saturating_add(start as u16), (self.turns.len() - start) as u16);
        self.places[count][mode as usize] = Some(place);
        Ok(())
    }
}

/// The vertices since `glBegin`.
#[repr(C)]
pub struct Primitive {
    count: usize,
    /// [`Self::try_add`] takes vertices up to this many. It is zero whenever a vertex needs more than that does.
    room: usize,
    pub mode: Option<Mode>,
    has_twins: bool,
    orders: Orders,
    vertices: [Vertex; MOST_VERTICES],
    second_texcoords: [[f32; 2]; MOST_VERTICES],
}

impl Primitive {
    pub fn new() -> Self {
        Self {
            count: 0,
            room: 0,
            mode: None,
            has_twins: false,
            vertices: Zeroable::zeroed(),
            second_texcoords: Zeroable::zeroed(),
            orders: Orders { places: Box::new([[None; _]; _]), turns: Vec::new() },
        }
    }

    /// With `is_watched`, [`Self::try_add`] takes nothing, so that the caller sees every vertex.
    #[inline]
    pub fn begin(&mut self, mode: Mode, has_twins: bool, is_watched: bool) {
        self.mode = Some(mode);
        self.count = 0;
        self.has_twins = has_twins;
        self.room = if has_twins || is_watched { 0 } else { MOST_VERTICES };
    }

    #[inline]
    pub fn end(&mut self) {
        self.mode = None;
        self.room = 0;
    }

    /// All that `glVertex` usually does. The w of `attributes` is 1. Says whether it was enough.
    #[inline(always)]
    pub fn try_add(&mut self, attributes: &Vertex, position: [f32; 3]) -> bool {
        let count = self.count;
        if count >= self.room {
            return false;
        }
        // SAFETY: `room` is never more than the array's length.
        let vertex = unsafe { self.vertices.get_unchecked_mut(count) };
        vertex.position = position;
        vertex.copy_attributes(attributes);
        self.count = count + 1;
        true
    }

    pub fn is_full(&self) -> bool {
        self.count == if self.has_twins { MOST_WITH_TWINS } else { MOST_VERTICES }
    }

    /// For a primitive that is not full.
    pub fn add(&mut self, current: &Current, second_matrix: &Matrix) {
        self.vertices[self.count].copy_from(&current.vertex);
        if self.has_twins {
            let [s, t] = current.second_texcoord;
            let [s, t, ..] = second_matrix * [s, t, 0.0, 1.0];
            self.second_texcoords[self.count] = [s, t];
        }
        self.count += 1;
    }

    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices[..self.count]
    }

    /// Once a full primitive has been written, keeps what its next part shares with it.
    pub fn keep_shared(&mut self, mode: Mode) {
        let (from_start, from_end) = match mode {
            Mode::LineStrip | Mode::LineLoop => (0, 1),
            Mode::TriangleStrip | Mode::QuadStrip => (0, 2),
            Mode::TriangleFan | Mode::Polygon => (1, 1),
            Mode::Points | Mode::Lines | Mode::Triangles | Mode::Quads | Mode::Sprites => (0, 0),
        };
        for index in 0..from_end {
            let from = self.count - from_end + index;
            let to = from_start + index;
            let (start, end) = self.vertices.split_at_mut(from);
            start[to].copy_from(&end[0]);
            self.second_texcoords[to] = self.second_texcoords[from];
        }
        self.count = from_start + from_end;
    }

    /// Ends it by adding its strips to the run's open batch, or to a chain's next, if that is all there is to do.
    /// Says whether it was.
    #[inline(always)]
    pub fn try_end(&mut self, run: &mut Run, modelview: Modelview) -> bool {
        let Some(mode) = self.mode.filter(|_| self.mode == run.last_mode) else { return false };
        let Some(order) = self.orders.known(mode, self.count) else { return false };
        if !run.try_to_fit(order.len(), modelview) {
            return false;
        }
        // SAFETY: the order is for so many vertices, and the open batch has room.
        unsafe { run.copy(&mut self.vertices, order) };
        self.end();
        true
    }

    /// Appends its strips to a chain, and says whether it could.
    #[inline(always)]
    pub fn try_chain(&mut self, mode: Mode, run: &mut Run, modelview: Modelview) -> bool {
        let Ok(order) = self.orders.get(mode, self.count) else { return false };
        if run.form.class != mode.class() || !run.try_to_fit(order.len(), modelview) {
            return false;
        }
        // SAFETY: the order is for so many vertices, and the open batch has room.
        unsafe { run.copy(&mut self.vertices, order) };
        run.last_mode = Some(mode);
        true
    }

    /// Appends its strips to a run that [has room](Run::has_room), and is no chain.
    #[inline(always)]
    pub fn write(&mut self, mode: Mode, run: &mut Run) -> Result {
        let order = self.orders.get(mode, self.count)?;
        assert!(run.has_room());
        if order.is_empty() {
            return Ok(());
        }
        if run.in_batch == 0 || run.in_batch + order.len() > BATCH {
            run.start_batch();
        }
        // SAFETY: the order is for so many vertices, and the open batch has room.
        unsafe { run.copy(&mut self.vertices, order) };
        run.form.borrows_colors |= mode.borrows_colors();
        if run.form.has_grey_colors | self.has_twins {
            run.note(&self.vertices[..self.count], order, &self.second_texcoords);
        } else {
            run.last_mode = Some(mode);
        }
        Ok(())
    }
}

/// The current modelview matrix, and the renderer's note of whether VU1 has it.
pub type Modelview<'a> = (&'a Matrix, &'a mut Dirty);

/// Batches of one class that are being written straight into the DMA buffer, all under the same state.
pub struct Run {
    region: Region,
    /// The vertices of the last batch, which has not been ended.
    in_batch: usize,
    /// The kind of primitive that may be added to that batch with no more ado.
    last_mode: Option<Mode>,
    /// With none, all of its batches take the matrix that is current when it is drawn.
    pub chain: Option<Chain>,
    /// With less room than this in its region, it starts no more batches.
    least_room: usize,
    /// The vertices of the other batches.
    pub vertices: usize,
    pub form: Form,
}

impl Run {
    /// With `notes_grey`, its form says whether all colours are grey.
    #[inline]
    pub fn new(region: Region, class: Class, has_twins: bool, notes_grey: bool) -> Self {
        let form =
            Form { has_second_texcoords: has_twins, has_grey_colors: notes_grey, ..Form::plain(class, 0) };
        Self { region, in_batch: 0, last_mode: None, chain: None, least_room: LEAST_ROOM, vertices: 0, form }
    }

    /// A chain that is full at about `most_qwords`, if its region is not by then.
    #[inline]
    pub fn chained(region: Region, class: Class, chain: Chain, most_qwords: usize) -> Self {
        let least_room = region.room().saturating_sub(most_qwords).max(LEAST_ROOM);
        Self { chain: Some(chain), least_room, ..Self::new(region, class, false, false) }
    }

    #[inline(always)]
    pub fn is_one_batch(&self) -> bool {
        self.vertices == 0 && self.in_batch > 0
    }

    /// Whether it can start another batch.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.region.room() >= self.least_room
    }

    /// Says whether the open batch has room for so many more vertices. In a chain, a new matrix opens a new batch.
    #[inline(always)]
    fn try_to_fit(&mut self, vertices: usize, (modelview, dirty): Modelview) -> bool {
        let Some(chain) = self.chain.filter(|_| dirty.contains(Dirty::POSITIONS)) else {
            return self.in_batch + vertices <= BATCH;
        };
        if vertices == 0 || !self.has_room() {
            return false;
        }
        dirty.remove(Dirty::POSITIONS);
        let mut ending = VifCode::of(Command::Nop, 0);
        if self.in_batch > 0 {
            self.write_lead();
            ending = VifCode::of(Command::Mscnt, 0);
        }
        let [before, after] = chain.codes_round_matrix(ending);
        // SAFETY: it has room.
        unsafe { self.region.push_between(before, modelview.qwords(), after) };
        self.region.take(LEAD);
        true
    }

    /// # Safety
    /// `order` must be for no more vertices than there are, and the open batch must have room for it.
    #[inline(always)]
    unsafe fn copy(&mut self, vertices: &mut [Vertex], order: &[Turn]) {
        let mut place = self.region.take(order.len() * QWORDS_A_VERTEX);
        self.in_batch += order.len();
        for turn in order {
            // SAFETY: the caller vouches for the offset, and a batch is only started where all of it fits.
            unsafe {
                let vertex = &mut *vertices.as_mut_ptr().byte_add(turn.offset);
                vertex.set_control(turn.control);
                Qword::copy_four(vertex.qwords(), place);
                place = place.add(QWORDS_A_VERTEX);
            }
        }
    }

    /// Fills in what comes before the open batch's vertices.
    #[inline(always)]
    fn write_lead(&mut self) {
        let qwords = self.in_batch * QWORDS_A_VERTEX;
        let unpack = codes([VifCode::stcycl(1, 1), unpack_to_batch(0, 1 + qwords)]);
        // SAFETY: a batch starts by taking its lead, and has taken only its vertices since.
        unsafe { self.region.write_back(qwords + LEAD, unpack, header(self.in_batch, 0)) };
        self.vertices += core::mem::take(&mut self.in_batch);
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn end_batch(&mut self) {
        if self.in_batch > 0 {
            self.write_lead();
            self.region.push(codes([VifCode::of(Command::Mscnt, 0)]));
        }
    }

    #[inline(always)]
    fn start_batch(&mut self) {
        self.end_batch();
        self.region.take(LEAD);
    }

    /// What only some runs need, after each primitive.
    #[inline(never)]
    fn note(&mut self, vertices: &[Vertex], order: &[Turn], second_texcoords: &[[f32; 2]]) {
        self.form.has_grey_colors = self.form.has_grey_colors && vertices.iter().all(Vertex::is_grey);
        if self.form.has_second_texcoords {
            self.end_with_twins(order, second_texcoords);
        }
    }

    /// Ends a batch that holds just the primitive of `order`.
    #[cold]
    #[inline(never)]
    fn end_with_twins(&mut self, order: &[Turn], texcoords: &[[f32; 2]]) {
        const { assert!(2 * (MOST_WITH_TWINS - 2) <= HALF_BATCH as usize) };
        self.write_lead();
        let unpack = unpack_to_batch(1 + EXTRA + TEXCOORD, order.len());
        self.region.push(codes([VifCode::stcycl(VERTEX_SIZE as u8, 1), unpack]));
        for turn in order {
            let [s, t] = texcoords[turn.offset / size_of::<Vertex>()];
            self.region.push(floats([s, t, 1.0, 0.0]));
        }
        self.region.push(codes([VifCode::of(Command::Mscnt, 0)]));
    }

    #[inline]
    pub fn finish(&mut self) -> Region {
        self.end_batch();
        self.region
    }
}
