//! Draws batches, once for each pass that the state asks for.

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::blend::{BY_COLOR_AND_ALPHA, Channel, Recipe};
use super::layout::{EXTRA, STAGE_LIGHTING, STAGE_LOD, TEXCOORD, VERTEX_SIZE};
use super::route::Program;
use super::samples::Pattern;
use super::stream::{Region, Stream};
use super::{Dirty, Inputs, PassKind, Renderer, Visibility, codes, unpack_to_batch};
use crate::error::{Error, Result};
use crate::geometry::{self, BATCH, Class, Form, Mesh, Run, Sink, Vertex};
use crate::memory::Shared;
use crate::state::{Capabilities, Extras, State};
use crate::types::GL_REPLACE;

/// Gives a drawing's batches to its argument. It is called once for each pass.
pub type Parts<'a> = &'a mut dyn FnMut(Sink) -> Result;

/// For a drawing that has no matrix indices or second texture coordinates, and so went without.
#[inline]
pub fn only_for_arrays(state: &State) -> Result {
    Error::UnsupportedWithoutArrays.unless(!state.uses(Extras::MATRIX_PALETTE | Extras::SECOND_TEXTURE))
}

/// For a drawing that has been made. One with a texture had only the nearest thing to [`BY_COLOR_AND_ALPHA`].
fn only_untextured(inputs: &Inputs) -> Result {
    let state = inputs.state;
    let has_blend = state.blends_in_passes() && state.color.blend_factors == BY_COLOR_AND_ALPHA;
    Error::UnsupportedTexturedBlend.unless(!has_blend || inputs.textures.active(state, inputs.face).is_none())
}

/// A drawing of up to so many vertices goes to the general program alone. Finding it a quicker way through VU1
/// would cost the EE more than that saves.
const FEW: usize = 2 * BATCH;
/// Below this, the same goes for testing whether it can be seen.
const VERY_FEW: usize = 16;
/// From so many, a small mesh that is lit and mipmapped is worth the glossy program's stages.
const WORTH_GLOSSY: usize = 10;
const SLOW_STAGES: u16 = STAGE_LIGHTING | STAGE_LOD;

/// Whether every fragment is known to be grey, so that one pass can multiply by all three channels.
pub(super) fn is_grey(inputs: &Inputs, form: &Form) -> bool {
    let state = inputs.state;
    let texture = inputs.textures.active(inputs.state, inputs.face);
    let has_grey_vertices = form.has_grey_vertices(&state.current.vertex);
    let is_replaced =
        texture.is_some_and(|texture| texture.has_color()) && state.texturing.modes[0] == GL_REPLACE;
    let keeps_colors = !state.has(Capabilities::LIGHTING) && !state.uses(Extras::VERTEX_PROGRAM);
    texture.is_none_or(|texture| texture.is_grey()) && (is_replaced || (has_grey_vertices && keeps_colors))
}

#[inline(always)]
pub fn has_early_passes(state: &State) -> bool {
    state.has(Capabilities::STENCIL_TEST | Capabilities::SAMPLE_BUFFERS) || state.blends_in_passes()
}

/// All of a display list's form that its route to the glossy program depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct GlossyMesh {
    missing: u16,
    borrows_colors: bool,
}

impl GlossyMesh {
    fn of(form: &Form) -> Self {
        Self { missing: form.missing, borrows_colors: form.borrows_colors }
    }
}

/// Where a small drawing's batches are.
enum Batches<'a> {
    Compiled(&'a Mesh),
    Written(Region),
    Parts(&'a [&'a [Qword]]),
}

impl Renderer {
    #[inline(never)]
    pub fn draw_batch(&mut self, inputs: &Inputs, class: Class, batch: &[Vertex]) -> Result {
        let form = Form::plain(class, 0);
        let drawn = match self.needs_layers(inputs, &form) {
            true => self.draw_in_layers(inputs, &form, self.screen(inputs, &form).as_ref(), batch, &[]),
            false => self.draw_vertices(inputs, &form, batch, &[]),
        };
        drawn.and(only_for_arrays(inputs.state))
    }

    /// Draws one batch, with the second texture coordinates in `twins` if the form has those.
    pub(super) fn draw_vertices(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        batch: &[Vertex],
        twins: &[Qword],
    ) -> Result {
        let vertices: &[Qword] = bytemuck::cast_slice(batch);
        let unpack = codes([VifCode::stcycl(1, 1), unpack_to_batch(0, 1 + vertices.len())]);
        let start = [unpack, geometry::header(batch.len(), 0)];
        let end = [codes([VifCode::of(Command::Mscnt, 0)])];
        if !form.has_second_texcoords {
            return self.draw_few(inputs, form, &Batches::Parts(&[&start, vertices, &end]));
        }
        let unpack_twins = unpack_to_batch(1 + EXTRA + TEXCOORD, twins.len());
        let middle = [codes([VifCode::stcycl(VERTEX_SIZE as u8, 1), unpack_twins])];
        self.draw_form(inputs, form, Visibility::Clipped, &mut |stream| {
            stream.send(&[&start, vertices, &middle, twins, &end]);
            Ok(())
        })
    }

    /// Draws what has been written to the [region](Self::open_region).
    #[inline]
    pub fn draw_run(&mut self, inputs: &Inputs, run: &mut Run) -> Result {
        let region = run.finish();
        if run.vertices == 0 {
            return Ok(());
        }
        let lacks_arrays = Error::UnsupportedWithoutArrays.unless(!inputs.state.uses(Extras::MATRIX_PALETTE));
        if run.chain.is_none() && self.needs_layers(inputs, &run.form) {
            return self.draw_run_in_layers(inputs, run).and(lacks_arrays);
        }
        self.stream.close_region(region);
        let mut send = |stream: &mut Stream| {
            stream.refer_to_region(region);
            Ok(())
        };
        if let Some(chain) = run.chain {
            return self.draw_chain(inputs, &run.form, chain, region);
        }
        if run.vertices <= FEW && !run.form.has_second_texcoords {
            self.draw_few(inputs, &run.form, &Batches::Written(region))?;
        } else {
            self.draw_form(inputs, &run.form, Visibility::Clipped, &mut send)?;
        }
        lacks_arrays
    }

    #[inline]
    pub fn draw_mesh(&mut self, inputs: &Inputs, mesh: &Mesh) -> Result {
        let visibility =
            if mesh.vertices <= VERY_FEW { Visibility::Clipped } else { self.sees_mesh(inputs, mesh) };
        let drawn = match visibility {
            Visibility::Hidden => Ok(()),
            _ if self.needs_layers(inputs, &mesh.form) => self.draw_mesh_in_layers(inputs, mesh),
            _ if mesh.vertices <= FEW => self.draw_small_mesh(inputs, mesh),
            _ => self.draw_shared(inputs, &mesh.form, visibility, &mesh.data),
        };
        drawn.and(only_for_arrays(inputs.state))
    }

    /// Many follow one another with little but a new matrix between them. Those take a short way to the same packets.
    #[inline(never)]
    fn draw_small_mesh(&mut self, inputs: &Inputs, mesh: &Mesh) -> Result {
        let may_be_glossy =
            mesh.vertices >= WORTH_GLOSSY && self.settings.stages & SLOW_STAGES == SLOW_STAGES;
        let follows = self.dirty & (Dirty::POSITIONS | Dirty::PROJECTION) == Dirty::POSITIONS
            && !may_be_glossy
            && mesh.form.class == self.settings.class
            && self.pass_kind == PassKind::First
            && self.can_draw_chain(inputs.state);
        if !follows {
            return self.draw_few(inputs, &mesh.form, &Batches::Compiled(mesh));
        }
        self.prepare_current(inputs, mesh.form.missing);
        self.dirty.remove(Dirty::POSITIONS);
        self.prepare_constants(inputs, self.settings.general_constants);
        self.vu1.restart_general(&mut self.stream, &inputs.matrices.modelview.top);
        self.stream.refer(&mesh.data)
    }

    #[inline(never)]
    fn sees_mesh(&mut self, inputs: &Inputs, mesh: &Mesh) -> Visibility {
        self.prepare_projection(inputs);
        match self.projection.sees(&inputs.matrices.modelview.top, mesh, mesh.vertices > FEW) {
            // The program's own stage may move the vertices anywhere, and a wide point or line reaches past its box.
            _ if self.vu1.has_user_program() => Visibility::Clipped,
            Visibility::Hidden if mesh.form.class != Class::Triangles => Visibility::Clipped,
            visibility => visibility,
        }
    }

    /// Draws batches of floats, as a rule with the general program.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn draw_few(&mut self, inputs: &Inputs, form: &Form, batches: &Batches) -> Result {
        self.each_pass(inputs, form, |renderer| renderer.send_few(inputs, form, batches))
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn send_few(&mut self, inputs: &Inputs, form: &Form, batches: &Batches) -> Result {
        self.prepare_current(inputs, form.missing);
        if self.settings.offsets_texcoords || self.vu1.has_user_program() {
            self.prepare_stages_for_any(inputs, form)?;
        } else if !self.try_glossy(inputs, batches)? {
            self.prepare_constants(inputs, self.settings.general_constants);
            self.vu1.start_alone(&mut self.stream, Program::General)?;
        }
        match *batches {
            Batches::Compiled(mesh) => return self.stream.refer(&mesh.data),
            Batches::Written(region) => self.stream.refer_to_region(region),
            Batches::Parts(parts) => self.stream.send(parts),
        }
        Ok(())
    }

    /// Starts the glossy program for a small mesh that is lit and mipmapped, if it suits, and says whether it did. The
    /// general one gives each triangle its own level, which takes as long as lighting it.
    #[inline(always)]
    fn try_glossy(&mut self, inputs: &Inputs, batches: &Batches) -> Result<bool> {
        let Batches::Compiled(Mesh { form, vertices: WORTH_GLOSSY.., .. }) = batches else {
            return Ok(false);
        };
        if self.settings.stages & SLOW_STAGES != SLOW_STAGES {
            return Ok(false);
        }
        self.prepare_constants(inputs, self.settings.general_constants);
        // Most such meshes follow one another with only a new matrix between them.
        let is_ready = self.glossy_mesh == Some(GlossyMesh::of(form)) && self.vu1.is_at_gate();
        if is_ready { Ok(true) } else { self.prepare_glossy(inputs, form) }
    }

    #[cold]
    #[inline(never)]
    fn prepare_glossy(&mut self, inputs: &Inputs, form: &Form) -> Result<bool> {
        if inputs.state.has(Capabilities::CLIP_PLANES) || !self.suits_glossy(inputs, form) {
            return Ok(false);
        }
        self.prepare_vu1(inputs, form, &self.glossy_route(form))?;
        self.glossy_mesh = Some(GlossyMesh::of(form));
        Ok(true)
    }

    #[cold]
    #[inline(never)]
    fn prepare_stages_for_any(&mut self, inputs: &Inputs, form: &Form) -> Result {
        self.prepare_vu1(inputs, form, &self.route(inputs, form, None))
    }

    /// Draws batches that are ready for DMA.
    #[inline(never)]
    pub fn draw_shared(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        visibility: Visibility,
        batches: &Shared,
    ) -> Result {
        self.draw_form(inputs, form, visibility, &mut |stream| stream.refer(batches))
    }

    /// Draws batches that are made as they go. The caller then [holds](Self::hold) the buffers that they refer to.
    pub fn draw_parts(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        visibility: Visibility,
        parts: Parts,
    ) -> Result {
        self.draw_form(inputs, form, visibility, &mut |stream| parts(&mut stream.sink()))
    }

    /// The same, where `send` queues them itself.
    #[inline(never)]
    pub fn draw_form(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        visibility: Visibility,
        send: &mut dyn FnMut(&mut Stream) -> Result,
    ) -> Result {
        let mut has_drawn_second = None;
        self.each_pass(inputs, form, |renderer| {
            let mut route = renderer.route(inputs, form, Some(visibility));
            if form.has_second_texcoords && renderer.second_unit.is_set_up {
                let is_whole = renderer.pass.is_textured && !renderer.pass.has_second;
                route.adds_second_texture = is_whole && route.inside != Some(Program::General);
                has_drawn_second = Some(route.adds_second_texture);
            }
            renderer.prepare_current(inputs, form.missing);
            renderer.prepare_vu1(inputs, form, &route)?;
            send(&mut renderer.stream)
        })?;
        let Some(has_drawn_inside) = has_drawn_second else { return Ok(()) };
        self.finish_second_unit(inputs, form, visibility, has_drawn_inside, send)
    }

    /// Draws what the first unit's passes have left of the second texture.
    #[inline(never)]
    fn finish_second_unit(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        visibility: Visibility,
        has_drawn_inside: bool,
        send: &mut dyn FnMut(&mut Stream) -> Result,
    ) -> Result {
        if inputs.state.has(Capabilities::SAMPLE_BUFFERS) && self.needs_each_sample() {
            return self.each_sample(Pattern::for_geometry(inputs.state), &mut |renderer| {
                renderer.prepare_gs(inputs, renderer.pass_kind)?;
                renderer.finish_second_unit(inputs, form, visibility, has_drawn_inside, send)
            });
        }
        if !has_drawn_inside || visibility != Visibility::Unclipped {
            self.draw_second_unit(inputs, form, visibility, has_drawn_inside, send)?;
        }
        if self.second_unit.channel.is_some() {
            self.draw_green_and_blue(inputs, form, visibility, send)?;
        }
        Ok(())
    }

    /// Sets the GS up and calls `draw`, for each pass.
    #[inline]
    fn each_pass(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        mut draw: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        if form.class != self.settings.class {
            self.settings.class = form.class;
            self.dirty |= Dirty::STAGES | Dirty::TEXTURE;
        }
        if has_early_passes(inputs.state) && !self.early_passes(inputs, form, &mut draw)? {
            return Ok(());
        }
        let mut pass_kind = PassKind::First;
        loop {
            if self.prepare(inputs, pass_kind)? {
                draw(self)?;
            }
            if !self.pass.has_second || pass_kind == PassKind::Second {
                return Ok(());
            }
            pass_kind = PassKind::Second;
        }
    }

    /// Draws the passes that come before the first, and says whether that is needed.
    #[cold]
    #[inline(never)]
    fn early_passes(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        draw: &mut dyn FnMut(&mut Self) -> Result,
    ) -> Result<bool> {
        let state = inputs.state;
        if state.has(Capabilities::SAMPLE_BUFFERS) && self.needs_each_sample() {
            self.each_sample(Pattern::for_geometry(state), &mut |renderer| {
                renderer.each_pass(inputs, form, &mut *draw)
            })?;
            return only_untextured(inputs).map(|()| false);
        }
        if state.has(Capabilities::STENCIL_TEST) && !self.stencil_passes(inputs, draw)? {
            return Ok(false);
        }
        let recipe = Recipe::of(state.color.blend_factors).filter(|_| state.blends_in_passes());
        let Some(Recipe { sum, .. }) = recipe else { return Ok(true) };
        let channels: &[Channel] = if is_grey(inputs, form) {
            &[Channel::Grey]
        } else {
            &[Channel::Red, Channel::Green, Channel::Blue]
        };
        for &channel in channels {
            if self.prepare(inputs, PassKind::Factor(channel))? {
                draw(self)?;
            }
        }
        // An error would end the drawing before its second sample.
        if !self.framebuffer.is_taking_samples {
            only_untextured(inputs)?;
        }
        Ok(sum.is_some())
    }

    /// Says whether anything can be drawn.
    #[inline]
    fn prepare(&mut self, inputs: &Inputs, pass_kind: PassKind) -> Result<bool> {
        let can_draw = self.prepare_gs(inputs, pass_kind)?;
        if can_draw {
            self.prepare_projection(inputs);
            self.prepare_settings(inputs);
        }
        Ok(can_draw)
    }

    /// Draws those that change the stencil, and says whether the others are needed.
    fn stencil_passes(&mut self, inputs: &Inputs, draw: &mut dyn FnMut(&mut Self) -> Result) -> Result<bool> {
        let (state, Some(plan)) = (inputs.state, self.prepare_stencil_test(inputs.state)?) else {
            return Ok(true);
        };
        for update in plan.updates.into_iter().flatten() {
            if self.prepare(inputs, PassKind::Stencil(update))? {
                draw(self)?;
            }
        }
        self.framebuffer.stencil_values = plan.values_after;
        if plan.spoils_mask {
            self.framebuffer.mask = None;
        }
        let writes =
            state.color.writes != [false; 4] || (state.depth.writes && state.has(Capabilities::DEPTH_TEST));
        // A mask that is used up as it goes must be used up in the colour buffer too.
        Ok(plan.passes && (writes || plan.mask.is_some()))
    }
}
