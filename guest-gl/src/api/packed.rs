//! The way by which vertex arrays reach VU1 as they are, for buffer objects and for what only VU1 can do.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use guest_rt::dma::Qword;

use super::drawing::Indices;
use super::{Client, counted};
use crate::buffer::{Buffer, Buffers};
use crate::context::{Context, command, query, set};
use crate::error::{Error, Result};
use crate::geometry::{self, Element, Elements, Feed, Form, MOST_FEEDS, Mode, Packer, Role, Shape};
use crate::math::{Matrix, Vector, dot, dot3, scaled, sub};
use crate::memory;
use crate::number::DataType;
use crate::render::layout::{HAS_NO_COLOR, HAS_NO_NORMAL, HAS_NO_TEXCOORD, IS_COMPACT};
use crate::render::{Dirty, Inputs, Renderer, Stream, Visibility, floats};
use crate::state::{Capabilities, Extras, State, Texturing};
use crate::types::*;

const MORPHS: [(Role, Role); 3] =
    [(Role::Vertex, Role::MorphVertex), (Role::Normal, Role::MorphNormal), (Role::Color, Role::MorphColor)];

pub(super) struct Feeds<'a> {
    /// The first `count` have been written.
    all: [MaybeUninit<Feed<'a>>; MOST_FEEDS],
    count: usize,
    as_floats: bool,
    pub form: Form,
}

impl<'a> Feeds<'a> {
    /// Of the arrays that are enabled and have a use.
    pub fn new(client: &'a Client, state: &State, mode: Mode, as_floats: bool) -> Result<Self> {
        Self::choose(client, state, mode, as_floats, true)
    }

    /// The same, with the normals only if `needs_normals`. In line, for the result is too large to copy.
    #[inline(always)]
    fn choose(
        client: &'a Client,
        state: &State,
        mode: Mode,
        as_floats: bool,
        needs_normals: bool,
    ) -> Result<Self> {
        let form = Form {
            has_colors_in_range: client.arrays[Role::Color as usize].kind == DataType::UnsignedByte,
            borrows_colors: mode.borrows_colors(),
            ..Form::plain(mode.class(), HAS_NO_NORMAL | HAS_NO_COLOR | HAS_NO_TEXCOORD)
        };
        let mut feeds = Self { all: [MaybeUninit::uninit(); MOST_FEEDS], count: 0, as_floats, form };
        feeds.add(client, Role::Vertex);
        if needs_normals {
            feeds.add(client, Role::Normal);
        }
        feeds.add(client, Role::Color);
        let has_texcoords = feeds.add(client, Role::TexCoord);
        if state.uses(Extras::SECOND_TEXTURE) {
            Error::InvalidOperation.unless(feeds.add(client, Role::SecondTexCoord) && has_texcoords)?;
        }
        if blends_vertices(client, state) {
            feeds.add_blending(client, state)?;
        }
        Ok(feeds)
    }

    /// Adds the array for `role` if it is enabled, and says whether it is.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_arrays")]
    fn add(&mut self, client: &'a Client, role: Role) -> bool {
        let Some(array) = client.enabled(role) else { return false };
        self.all[self.count].write(Feed::new(role, array, self.as_floats)).describe(&mut self.form);
        self.count += 1;
        true
    }

    /// Adds the arrays for skinning and morphing.
    #[inline(never)]
    fn add_blending(&mut self, client: &'a Client, state: &State) -> Result {
        let shares = morph_shares(client, 1.0);
        let skins = state.uses(Extras::MATRIX_PALETTE);
        let morphs = shares != [0.0; 4];
        let has_colors = shares[2] != 0.0;
        if skins {
            // The weights and the indices take the twin's last two places.
            let is_crowded = morphs && (has_colors || state.uses(Extras::SECOND_TEXTURE));
            Error::InvalidOperation.unless(!is_crowded)?;
            Error::InvalidOperation
                .unless(self.add(client, Role::Weight) && self.add(client, Role::MatrixIndex))?;
        }
        for ((_, target), share) in MORPHS.into_iter().zip(shares) {
            if share != 0.0 {
                self.add(client, target);
            }
        }
        let targets = [shares[0] != 0.0, shares[1] != 0.0];
        self.form.shape = Some(match (skins, morphs) {
            (true, true) => {
                self.list_mut().iter_mut().for_each(Feed::give_way_to_targets);
                Shape::MorphedSkin { targets }
            }
            (true, false) => Shape::Skin,
            (false, _) => Shape::Morph { targets, has_colors },
        });
        self.form.has_colors_in_range &= !has_colors;
        Ok(())
    }

    /// Does without twins if the vertices have room for the extra attributes, which doubles what a batch holds.
    fn compact(&mut self) {
        let Form { shape, has_second_texcoords, missing, integers: [_, extra_integers], .. } = self.form;
        let needed = match (shape, has_second_texcoords) {
            (Some(Shape::Morph { .. }), false) => HAS_NO_COLOR | HAS_NO_TEXCOORD,
            (None, true) => HAS_NO_NORMAL,
            _ => return,
        };
        if missing & needed == needed && extra_integers == 0 {
            self.list_mut().iter_mut().for_each(Feed::leave_twin);
            self.form.is_compact = true;
        }
    }

    /// What each batch's header says of its vertices.
    pub fn batch_bits(&self) -> u16 {
        self.form.missing | if self.form.is_compact { IS_COMPACT } else { 0 }
    }

    pub fn list(&self) -> &[Feed<'a>] {
        // SAFETY: `add` has written so many.
        unsafe { self.all[..self.count].assume_init_ref() }
    }

    fn list_mut(&mut self) -> &mut [Feed<'a>] {
        // SAFETY: `add` has written so many.
        unsafe { self.all[..self.count].assume_init_mut() }
    }

    pub fn check(&self, indices: Indices) -> Result {
        let reaches = |last| self.list().iter().all(|feed| feed.array.reaches(last));
        let is_boundless = self.list().iter().all(|feed| feed.array.is_boundless());
        Error::InvalidValue.unless(is_boundless || indices.greatest().is_none_or(reaches))
    }
}

/// `share` for each of the position, the normal and the colour that has a target.
fn morph_shares(client: &Client, share: f32) -> Vector {
    let [x, y, z] = MORPHS
        .map(|(from, to)| if client.enabled(to).and(client.enabled(from)).is_some() { share } else { 0.0 });
    [x, y, z, 0.0]
}

/// Whether they are skinned or morphed.
#[inline]
fn blends_vertices(client: &Client, state: &State) -> bool {
    let morphs = |&(from, to): &(Role, Role)| client.enabled(to).and(client.enabled(from)).is_some();
    state.uses(Extras::MATRIX_PALETTE) || MORPHS.iter().any(morphs)
}

impl Context {
    /// Whether what is on can only be done this way.
    pub(super) fn needs_packing(&self) -> bool {
        blends_vertices(&self.client, &self.state)
    }

    pub(super) fn wants_packing(&self) -> bool {
        self.client.arrays[Role::Vertex as usize].buffer != 0
            || self.state.bounds.is_some()
            || self.state.facing.is_some()
            || self.needs_packing()
    }

    #[inline(never)]
    pub(super) fn can_pack(&self) -> bool {
        let is_within = |role, size| self.client.enabled(role).is_none_or(|array| array.size <= size);
        let has = |role| self.client.enabled(role).is_some();
        // Without the first unit's coordinates, the general program would fill in over the second's.
        let is_plain = || self.matrices.second_texture.top == Matrix::IDENTITY;
        let second_needs_ee = self.state.uses(Extras::SECOND_TEXTURE)
            && !(has(Role::TexCoord) && has(Role::SecondTexCoord) && is_plain());
        self.can_leave_to_vu1()
            && !second_needs_ee
            && is_within(Role::Vertex, 3)
            && is_within(Role::TexCoord, 2)
    }

    /// What the bounding sphere, if there is one, says of the next drawing.
    pub(crate) fn visibility(&mut self, bounds: Option<Vector>) -> Visibility {
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        bounds.map_or(Visibility::Clipped, |sphere| self.renderer.sees_sphere(&inputs, sphere))
    }

    /// Whether the eye is on the negative side of a plane in object space.
    fn is_behind(&self, plane: Vector) -> bool {
        let projection = &self.matrices.projection.top;
        let modelview = &self.matrices.modelview.top;
        let eye = projection.centre_of_projection();
        let offset = sub(eye, scaled(modelview.0[3], eye[3]));
        let [x, y, z] = modelview.for_normals().map(|row| dot3(row, offset));
        dot(plane, [x, y, z, eye[3]]) < 0.0
    }

    #[inline(never)]
    pub(super) fn draw_packed(&mut self, mode: Mode, indices: Indices) -> Result {
        self.settle()?;
        if self.state.facing.is_some_and(|plane| self.is_behind(plane)) {
            return Ok(());
        }
        let visibility = self.visibility(self.state.bounds);
        if visibility == Visibility::Hidden {
            return Ok(());
        }
        if !self.state.uses(Extras::MATRIX_PALETTE) {
            return self.draw_feeds(mode, indices, visibility);
        }
        // The palette's matrices lead all the way to eye space.
        self.with_modelview(Matrix::IDENTITY, |gl| gl.draw_feeds(mode, indices, visibility))
    }

    pub(super) fn with_modelview(
        &mut self,
        matrix: Matrix,
        action: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let kept = core::mem::replace(&mut self.matrices.modelview.top, matrix);
        self.renderer.dirty |= Dirty::MODELVIEW;
        let result = action(self).and(self.settle());
        self.matrices.modelview.top = kept;
        self.renderer.dirty |= Dirty::MODELVIEW;
        result
    }

    /// Programs leave the normal array on for passes that are not lit, such as shadows, and copying it would double
    /// their cost. A buffer's is always sent, so that all passes share the batches that are kept for it.
    fn needs_normals(&self) -> bool {
        self.state.has(Capabilities::LIGHTING | Capabilities::TEXTURE_GEN)
            || self.client.arrays[Role::Normal as usize].buffer != 0
            || self.renderer.has_user_program()
            || self.state.uses(Extras::MATRIX_PALETTE)
            || self.client.enabled(Role::MorphNormal).is_some()
    }

    fn draw_feeds(&mut self, mode: Mode, indices: Indices, visibility: Visibility) -> Result {
        let needs_normals = self.needs_normals();
        let Self { client, state, matrices, textures, buffers, packer, renderer, .. } = self;
        let mut feeds = Feeds::choose(client, state, mode, false, needs_normals)?;
        // The program's own stage may write to any place in a vertex.
        if !renderer.has_user_program() {
            feeds.compact();
        }
        match feeds.form.shape {
            Some(Shape::Morph { .. }) => {
                renderer.set_parameters(&[floats(morph_shares(client, state.morph))])
            }
            Some(Shape::Skin | Shape::MorphedSkin { .. }) => {
                renderer.set_palette(&matrices.palette[..matrices.palette_used])
            }
            _ => {}
        }
        let inputs = Inputs { state, matrices, textures, face: 0 };
        if renderer.needs_layers(&inputs, &feeds.form) {
            return draw_in_layers(&feeds, (mode, indices), (&inputs, visibility), (packer, renderer));
        }
        if !can_gather(mode, indices) || feeds.list().iter().any(|feed| feed.array.buffer != 0) {
            let parts = (&mut **packer, renderer, buffers);
            return draw_any(&feeds, (mode, indices, client.element_buffer), (&inputs, visibility), parts);
        }
        feeds.check(indices)?;
        renderer.draw_form(&inputs, &feeds.form, visibility, &mut |stream| {
            gather_into(stream, feeds.list(), (mode, feeds.batch_bits()), indices);
            Ok(())
        })
    }
}

fn can_gather(mode: Mode, indices: Indices) -> bool {
    mode.repeating_controls().is_some() && !indices.has_restarts()
}

#[inline(always)]
fn gather_into(stream: &mut Stream, feeds: &[Feed], kind @ (mode, _): (Mode, u16), indices: Indices) {
    let look_up = |start, places: &mut [u32]| indices.copy(mode, start, places);
    let as_they_lie = indices.as_elements().filter(|_| mode.shuffle().is_none());
    geometry::gather(
        feeds,
        kind,
        as_they_lie.unwrap_or(Elements::LookedUp(&look_up)),
        indices.count(),
        stream,
    );
}

/// Draws arrays whose primitives [need layers](Renderer::needs_layers).
#[cold]
#[inline(never)]
fn draw_in_layers(
    feeds: &Feeds,
    (mode, indices): (Mode, Indices),
    (inputs, visibility): (&Inputs, Visibility),
    (packer, renderer): (&mut Packer, &mut Renderer),
) -> Result {
    feeds.check(indices)?;
    let list = feeds.list();
    let screen = renderer.screen(inputs, &feeds.form);
    let position = |index| list[0].array.element(index, false);
    let mut draw_layer = |layer: &[Element]| {
        let batch = packer.pack_elements(list, feeds.batch_bits(), layer);
        renderer.draw_parts(inputs, &feeds.form, visibility, &mut |sink| sink(batch))
    };
    let mut result = Ok(());
    geometry::arrange(mode, Packer::capacity(list), indices.iter(), &mut |batch| {
        let drawn = geometry::each_layer(screen.as_ref(), mode.class(), batch, &position, &mut draw_layer);
        result = result.and(drawn);
        Ok(())
    })?;
    result
}

/// Draws arrays that may be in buffers, as any kind of primitive.
#[inline(never)]
fn draw_any(
    feeds: &Feeds,
    (mode, indices, element_buffer): (Mode, Indices, GLuint),
    (inputs, visibility): (&Inputs, Visibility),
    (packer, renderer, buffers): (&mut Packer, &mut Renderer, &mut Buffers),
) -> Result {
    let list = feeds.list();
    let kind = (mode, feeds.batch_bits());
    let run = match indices {
        Indices::Run { first, count } if Packer::takes_run(mode, first) => Some(first..first + count),
        _ => None,
    };
    // Interleaved arrays cost DMA a pass each, so what is the library's own and static is better gathered.
    let stays = |feed: &Feed| {
        let is_lent = || buffers.get(feed.array.buffer).is_ok_and(Buffer::is_lent);
        feed.lanes().is_some_and(|lanes| lanes.count == 1 || is_lent())
    };
    let is_referred = run.is_some() && list.iter().all(stays);
    let element_buffer = matches!(indices, Indices::Listed { .. }).then_some(element_buffer);
    let sources = list.iter().map(|feed| feed.array.buffer).chain(element_buffer);

    if !is_referred && sources.clone().all(|name| buffers.get(name).is_ok_and(|buffer| buffer.is_static())) {
        let key = Key::new(list, mode, indices);
        let batches = match buffers.find_batches(key.words()) {
            Some(batches) => batches,
            None => {
                if let Some(strips) = counted::find(list, buffers, mode, indices) {
                    return counted::draw(
                        &[strips],
                        feeds,
                        (inputs, visibility),
                        (packer, renderer, buffers),
                    );
                }
                feeds.check(indices)?;
                let batches = gather(packer, list, kind, indices)?;
                buffers.keep_batches(key.words(), sources.collect(), batches)?
            }
        };
        return renderer.draw_shared(inputs, &feeds.form, visibility, &batches);
    }

    if let Some(strips) = counted::find(list, buffers, mode, indices) {
        return counted::draw(&[strips], feeds, (inputs, visibility), (packer, renderer, buffers));
    }
    feeds.check(indices)?;
    let drawn = renderer.draw_form(inputs, &feeds.form, visibility, &mut |stream| {
        match run.clone().filter(|_| list.iter().any(|feed| feed.lanes().is_some())) {
            Some(range) => packer.pack_run(list, kind, range, stream),
            None if can_gather(mode, indices) => gather_into(stream, list, kind, indices),
            None => packer.pack_listed(list, kind, indices.iter(), &mut stream.sink())?,
        }
        Ok(())
    });
    let mut referred = list.iter().filter(|feed| run.is_some() && feed.lanes().is_some());
    referred.try_for_each(|feed| renderer.hold(buffers.get_mut(feed.array.buffer)?)).and(drawn)
}

/// All that a drawing's batches depend on, but for what is in its buffers.
struct Key {
    words: [u32; 5 + 3 * MOST_FEEDS],
    count: usize,
}

impl Key {
    fn new(feeds: &[Feed], mode: Mode, indices: Indices) -> Self {
        let (start, width, restart) = match indices {
            Indices::Run { first, .. } => (first, 0, None),
            Indices::Listed { bytes, width, restart } => (bytes.as_ptr().addr(), width, restart),
        };
        let kinds = u32::from_le_bytes([mode as u8, width as u8, restart.is_some().into(), 0]);
        let mut words = [0; _];
        let (head, rest) = words.split_at_mut(5);
        head.copy_from_slice(&[
            kinds,
            start as u32,
            indices.count() as u32,
            restart.unwrap_or(0) as u32,
            feeds.len() as u32,
        ]);
        for (three, feed) in rest.as_chunks_mut().0.iter_mut().zip(feeds) {
            *three = feed.identity();
        }
        Self { words, count: 5 + 3 * feeds.len() }
    }

    fn words(&self) -> &[u32] {
        &self.words[..self.count]
    }
}

fn gather(packer: &mut Packer, feeds: &[Feed], kind: (Mode, u16), indices: Indices) -> Result<Vec<Qword>> {
    // Near enough for strips, so that the vector seldom grows.
    let words = 2 + feeds.iter().map(Feed::words).sum::<usize>();
    let mut batches = memory::with_capacity(16 + indices.count().saturating_mul(words) / 32 * 9)?;
    packer
        .pack_listed(feeds, kind, indices.iter(), &mut |batch| memory::append(&mut batches, &batch[1..]))?;
    Ok(batches)
}

fn sphere_visibility(gl: &mut Context, sphere: Vector) -> Result<GLenum> {
    Error::InvalidValue.unless(sphere[3] >= 0.0)?;
    Ok(match gl.visibility(Some(sphere)) {
        Visibility::Hidden => GL_HIDDEN_PS2,
        Visibility::Unclipped => GL_UNCLIPPED_PS2,
        Visibility::Clipped => GL_CLIPPED_PS2,
    })
}

fn set_texture_offset(place: usize, pair: [f32; 2]) {
    command(move |gl| {
        let was_plain = gl.state.texturing.scale_and_offset == Texturing::NO_OFFSET;
        gl.state.texturing.scale_and_offset[place..][..2].copy_from_slice(&pair);
        if was_plain != (gl.state.texturing.scale_and_offset == Texturing::NO_OFFSET) {
            gl.change(Dirty::SETTINGS);
        }
        Ok(())
    });
}

entry_points! {
    /// Promises that arrays drawn from now on lie in this sphere. A negative radius withdraws the promise.
    glBoundingSpherePS2(x: GLfloat, y: GLfloat, z: GLfloat, radius: GLfloat)
        => set(Dirty::empty(), Ok((radius >= 0.0).then_some([x, y, z, radius])), |state| &mut state.bounds);
    /// Promises that arrays drawn from now on cannot be seen from where `ax + by + cz + d` is negative. Four zeros
    /// withdraw the promise.
    glFacingPlanePS2(a: GLfloat, b: GLfloat, c: GLfloat, d: GLfloat)
        => set(Dirty::empty(), Ok(Some([a, b, c, d]).filter(|plane| *plane != [0.0; 4])), |state| &mut state.facing);
    /// `GL_HIDDEN_PS2`, `GL_UNCLIPPED_PS2` or `GL_CLIPPED_PS2`.
    glSphereVisibilityPS2(x: GLfloat, y: GLfloat, z: GLfloat, radius: GLfloat) -> GLenum
        => query(|gl| sphere_visibility(gl, [x, y, z, radius]));
    /// How far vertices go towards the morph arrays: 0 is not at all, and 1 all the way.
    glMorphPS2(share: GLfloat) => set(Dirty::empty(), Ok(share), |state| &mut state.morph);
    glTexScalePS2(s: GLfloat, t: GLfloat) => set_texture_offset(0, [s, t]);
    glTexOffsetPS2(s: GLfloat, t: GLfloat) => set_texture_offset(2, [s, t]);
}
