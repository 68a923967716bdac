//! The quick way from `glBegin` to the DMA buffer.
//!
//! `glVertex` only appends to the open [`Primitive`]. `glEnd` copies its vertices to the open [`Run`], in the [`Order`]
//! that [`Strips`](super::Strips) once gave for a primitive of that kind and length. A run is drawn when the state is
//! about to change, so any number of small primitives cost one drawing.
//!
//! A run may also be a [`Chain`], which goes on through changes of the modelview matrix and the material.

use bytemuck::Zeroable;
use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::orders::{MOST_VERTICES, Order, Orders};
use super::{BATCH, Class, Corner, Current, Form, Mode, Vertex, header};
use crate::error::Result;
use crate::math::Matrix;
use crate::render::layout::{EXTRA, HALF_BATCH, TEXCOORD, VERTEX_SIZE};
use crate::render::{Chain, Dirty, Region, codes, floats, store, unpack_to_batch};

/// Takes the place of [`MOST_VERTICES`] in the half batches that a second texture needs.
const MOST_WITH_TWINS: usize = 12;
/// The VIFcodes and the header before a batch's vertices.
pub const LEAD: usize = 2;
/// What comes before that in a chain: a quadword of VIFcodes, and a matrix.
pub const LINK: usize = 5;
const QWORDS_A_VERTEX: usize = VERTEX_SIZE as usize;
/// For the longest primitive, a matrix, and the ends of a batch on either side of those.
const LEAST_ROOM: usize = BATCH * QWORDS_A_VERTEX + LINK + 2 * (LEAD + 1);

/// What comes before a batch's vertices.
#[inline(always)]
pub(super) const fn lead(first_code: VifCode, vertices: usize) -> [Qword; LEAD] {
    let unpack = unpack_to_batch(0, 1 + vertices * QWORDS_A_VERTEX);
    [codes([first_code, VifCode::stcycl(1, 1), unpack]), header(vertices, 0)]
}

/// For comparing with no branch.
#[inline(always)]
fn number(mode: Option<Mode>) -> u32 {
    mode.map_or(Mode::COUNT as u32, |mode| mode as u32)
}

/// The vertices since `glBegin`. Its fields, and those of [`Run`], are public for `context/short_forms.s`.
#[repr(C)]
pub struct Primitive {
    pub count: usize,
    /// [`Self::try_add`] takes vertices up to this many. It is zero whenever a vertex needs more than that does.
    pub room: usize,
    pub mode: Option<Mode>,
    pub has_twins: bool,
    orders: Orders,
    pub vertices: [Vertex; MOST_VERTICES],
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
            orders: Orders::new(),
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

    /// Whether [`Self::try_add`] would take a vertex.
    ///
    /// # Safety
    /// `place` must hold a primitive, or zeros.
    #[inline(always)]
    pub unsafe fn has_room_at(place: *const Self) -> bool {
        // SAFETY: the caller vouches for it, and zero is a count.
        unsafe { (*place).count < (*place).room }
    }

    /// All that `glVertex` usually does, and what its forms in assembly do too. The w of `attributes` is 1. Says whether it was enough.
    #[inline(always)]
    pub fn try_add(&mut self, attributes: &Vertex, position: [f32; 3]) -> bool {
        let count = self.count;
        if count >= self.room {
            return false;
        }
        // SAFETY: `room` is never more than the array's length.
        let vertex = unsafe { self.vertices.get_unchecked_mut(count) };
        self.count = count + 1;
        vertex.copy_attributes(attributes);
        vertex.position = position;
        true
    }

    /// Appends as many of `wanted` vertices as [`Self::try_add`] would, each a copy of `attributes`, for the caller to
    /// fill in.
    #[inline(always)]
    pub fn add_copies(&mut self, attributes: &Vertex, wanted: usize) -> &mut [Vertex] {
        let start = self.count;
        self.count += wanted.min(self.room.saturating_sub(start));
        let added = &mut self.vertices[start..self.count];
        added.iter_mut().for_each(|vertex| vertex.copy_attributes(attributes));
        added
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
            if self.has_twins {
                self.second_texcoords[to] = self.second_texcoords[from];
            }
        }
        self.count = from_start + from_end;
    }

    /// Ends it, if [`Self::try_write`] is enough, and says whether it was.
    #[inline(always)]
    pub fn try_end(&mut self, run: &mut Run, modelview: Modelview) -> bool {
        let is_done = self.try_write(run, modelview);
        if is_done {
            self.end();
        }
        is_done
    }

    /// Adds its strips to a run whose last primitive was of its kind, if that is all there is to do. Says whether
    /// it was.
    #[inline(always)]
    pub fn try_write(&mut self, run: &mut Run, modelview: Modelview) -> bool {
        // SAFETY: the count is never more than the array's length.
        unsafe { core::hint::assert_unchecked(self.count <= MOST_VERTICES) };
        let Some(order) = self.orders.known(self.mode, self.count) else { return false };
        // SAFETY: the order is for so many vertices.
        number(self.mode) == number(run.last_mode)
            && unsafe { run.try_to_add(&mut self.vertices, order, modelview) }
    }

    /// Appends its strips to a chain, and says whether it could.
    #[inline(always)]
    pub fn try_chain(&mut self, mode: Mode, run: &mut Run, modelview: Modelview) -> bool {
        let Ok(Some(order)) = self.orders.get(mode, self.count) else { return false };
        if run.form.class != mode.class() {
            return false;
        }
        // SAFETY: the order is for so many vertices.
        let is_done = unsafe { run.try_to_add(&mut self.vertices, order, modelview) };
        if is_done {
            run.last_mode = Some(mode);
        }
        is_done
    }

    /// Appends its strips to a run that [has room](Run::has_room), and is no chain.
    #[inline(always)]
    pub fn write(&mut self, mode: Mode, run: &mut Run) -> Result {
        let Some(order) = self.orders.get(mode, self.count)? else { return Ok(()) };
        assert!(run.has_room());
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
    pub region: Region,
    /// The vertices of the last batch, which has not been ended.
    pub in_batch: usize,
    /// The kind of primitive that may be added to that batch with no more ado.
    pub last_mode: Option<Mode>,
    /// With none, all of its batches take the matrix that is current when it is drawn.
    pub chain: Option<Chain>,
    /// Whether a chain's next drawing must have the material before it.
    pub needs_material: bool,
    /// The change that opens a new batch: that of the modelview matrix in a chain, and else none.
    link_on: Dirty,
    /// What each batch starts with. In a chain, that has VU1 read the matrix before it.
    first_code: VifCode,
    /// Once its region is filled past this, it starts no more batches.
    pub last_start: *const Qword,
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
        Self {
            region,
            in_batch: 0,
            last_mode: None,
            chain: None,
            needs_material: false,
            link_on: Dirty::empty(),
            first_code: VifCode::of(Command::Nop, 0),
            last_start: region.place_with_room(LEAST_ROOM),
            vertices: 0,
            form,
        }
    }

    /// A chain that is full at about `most_qwords`, if its region is not by then.
    #[inline]
    pub fn chained(region: Region, class: Class, chain: Chain, most_qwords: usize) -> Self {
        let least_room = region.room().saturating_sub(most_qwords).max(LEAST_ROOM);
        Self {
            chain: Some(chain),
            link_on: Dirty::POSITIONS,
            first_code: chain.code_after_matrix(),
            last_start: region.place_with_room(least_room),
            ..Self::new(region, class, false, false)
        }
    }

    #[inline(always)]
    pub fn is_one_batch(&self) -> bool {
        self.vertices == 0 && self.in_batch > 0
    }

    /// Has a chain's next primitive take the long way, where [`Self::add_constants`] gives it its material.
    #[inline(always)]
    pub fn ask_for_material(&mut self) {
        self.needs_material = true;
        self.last_mode = None;
    }

    /// Writes constants between the batches of a chain that [has room](Self::has_room). That is ample for two
    /// materials. The next primitive must be given a matrix, for only that opens a batch.
    #[inline(always)]
    pub fn add_constants(&mut self, codes: Qword, constants: &[Qword]) {
        self.end_batch();
        self.region.push(codes);
        self.region.extend(constants);
    }

    /// Whether it can start another batch.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.region.next() <= self.last_start
    }

    /// Adds a primitive to the open batch or to a new one, and says whether it could. In a chain, only a new matrix
    /// opens a new batch.
    ///
    /// # Safety
    /// `order` must be for no more vertices than there are.
    #[inline(always)]
    unsafe fn try_to_add(&mut self, vertices: &mut [Vertex], order: Order, modelview: Modelview) -> bool {
        let (matrix, dirty) = modelview;
        let is_link = dirty.intersects(self.link_on);
        if is_link || self.in_batch + order.len() > BATCH {
            if !self.has_room() || (self.chain.is_some() && !is_link) {
                return false;
            }
            let mut ending = VifCode::of(Command::Nop, 0);
            if self.in_batch > 0 {
                self.write_lead();
                ending = VifCode::of(Command::Mscnt, 0);
            }
            // SAFETY: it has room.
            unsafe {
                if is_link {
                    dirty.remove(Dirty::POSITIONS);
                    let link = self.region.take(LINK);
                    store(link, Chain::codes_before_matrix(ending));
                    Qword::copy_four(matrix.qwords(), link.add(1));
                } else {
                    store(self.region.take(1), codes([ending]));
                }
            }
            self.region.take(LEAD);
        }
        // SAFETY: the caller vouches for the order, and it fits.
        unsafe { self.copy(vertices, order) };
        true
    }

    /// # Safety
    /// `order` must be for no more vertices than there are, and the open batch must have room for it.
    #[inline(always)]
    unsafe fn copy(&mut self, vertices: &mut [Vertex], order: Order) {
        let place = self.region.take(order.len() * QWORDS_A_VERTEX);
        self.in_batch += order.len();
        // SAFETY: the caller vouches for the order, and a batch is only started where all of it fits.
        unsafe { order.copy(vertices, place) };
    }

    /// Fills in what comes before the open batch's vertices.
    #[inline(always)]
    fn write_lead(&mut self) {
        let vertices = core::mem::take(&mut self.in_batch);
        let [unpack, header] = lead(self.first_code, vertices);
        self.vertices += vertices;
        // SAFETY: a batch starts by taking its lead, and has taken only its vertices since.
        unsafe { self.region.write_back(vertices * QWORDS_A_VERTEX + LEAD, unpack, header) };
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
    fn note(&mut self, vertices: &[Vertex], order: Order, second_texcoords: &[[f32; 2]]) {
        self.form.has_grey_colors = self.form.has_grey_colors && vertices.iter().all(Vertex::is_grey);
        if self.form.has_second_texcoords {
            self.end_with_twins(order, second_texcoords);
        }
    }

    /// Ends a batch that holds just the primitive of `order`.
    #[cold]
    #[inline(never)]
    fn end_with_twins(&mut self, order: Order, texcoords: &[[f32; 2]]) {
        const { assert!(2 * (MOST_WITH_TWINS - 2) <= HALF_BATCH as usize) };
        self.write_lead();
        let unpack = unpack_to_batch(1 + EXTRA + TEXCOORD, order.len());
        self.region.push(codes([VifCode::stcycl(VERTEX_SIZE as u8, 1), unpack]));
        for index in order.indices() {
            let [s, t] = texcoords[index];
            self.region.push(floats([s, t, 1.0, 0.0]));
        }
        self.region.push(codes([VifCode::of(Command::Mscnt, 0)]));
    }

    #[inline]
    pub fn finish(&mut self) -> Region {
        self.end_batch();
        self.region
    }

    /// Reads back the vertices of a finished run that is no chain, with their twins if they have any. `action` may
    /// queue drawings in the run's place.
    pub fn for_each_batch(&self, mut action: impl FnMut(&[Vertex], &[Qword])) -> Result {
        let written = self.region.read_back()?;
        let mut rest = &written[..];
        while let [_, Qword([count, ..]), after_lead @ ..] = rest {
            let count = *count as usize;
            let (vertices, after_vertices) = after_lead.split_at(count * QWORDS_A_VERTEX);
            // A quadword of VIFcodes comes before the twins, and another ends the batch.
            let (twins, ending) = match self.form.has_second_texcoords {
                true => after_vertices[1..].split_at(count),
                false => after_vertices.split_at(0),
            };
            action(bytemuck::cast_slice(vertices), twins);
            rest = &ending[1..];
        }
        Ok(())
    }
}
