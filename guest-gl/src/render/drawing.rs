//! Draws batches, once for each coat that the state asks for.

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::route::Program;
use super::stream::Stream;
use super::{Coat, Dirty, Renderer, Scene, Visibility, codes, layout, unpack_to_batch};
use crate::error::{Error, Result};
use crate::geometry::{self, Class, Form, Mesh, Sink, Vertex};
use crate::memory::Shared;
use crate::state::{Capabilities, Extras, State};

/// Gives a drawing's batches to its argument. It is called once for each pass.
pub type Parts<'a> = &'a mut dyn FnMut(Sink) -> Result;

/// For a drawing that has no matrix indices or second texture coordinates, and so went without.
#[inline]
pub fn only_for_arrays(state: &State) -> Result {
    Error::UnsupportedWithoutArrays.unless(!state.uses(Extras::MATRIX_PALETTE | Extras::SECOND_TEXTURE))
}

impl Renderer {
    /// Draws `batch` as a strip; or by `triangles`, if there are any.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub fn draw_batch(
        &mut self,
        scene: &Scene,
        class: Class,
        batch: &[Vertex],
        triangles: &[Qword],
    ) -> Result {
        let vertices: &[Qword] = bytemuck::cast_slice(batch);
        let unpack = codes([VifCode::stcycl(1, 1), unpack_to_batch(0, 1 + vertices.len() + triangles.len())]);
        let header = geometry::header(batch.len(), if triangles.is_empty() { 0 } else { layout::IS_INDEXED });
        self.each_pass(scene, class, |renderer| {
            if renderer.offsets_texcoords || renderer.vu1.has_user_program() {
                renderer.prepare_stages_for_any(scene, class)?;
            } else {
                renderer.prepare_constants(scene, renderer.general_constants);
                renderer.vu1.start_alone(&mut renderer.stream, Program::General)?;
            }
            renderer.stream.send(&[
                &[unpack, header],
                vertices,
                triangles,
                &[codes([VifCode::of(Command::Mscnt, 0)])],
            ]);
            Ok(())
        })?;
        only_for_arrays(scene.state)
    }

    #[cold]
    fn prepare_stages_for_any(&mut self, scene: &Scene, class: Class) -> Result {
        let form = Form::plain(class, 0);
        self.prepare_vu1(scene, &form, &self.route(scene, &form, None))
    }

    pub fn draw_mesh(&mut self, scene: &Scene, mesh: &Mesh) -> Result {
        self.prepare_projection(scene);
        let visibility = match self.projection.sees(&scene.matrices.modelview.top, mesh) {
            // The program's own stage may move the vertices anywhere, and a wide point or line reaches past its box.
            _ if self.vu1.has_user_program() => Visibility::Clipped,
            Visibility::Hidden if mesh.form.class == Class::Triangles => return Ok(()),
            Visibility::Hidden => Visibility::Clipped,
            visibility => visibility,
        };
        self.draw_shared(scene, &mesh.form, visibility, &mesh.data).and(only_for_arrays(scene.state))
    }

    /// Draws batches that are ready for DMA.
    pub fn draw_shared(
        &mut self,
        scene: &Scene,
        form: &Form,
        visibility: Visibility,
        batches: &Shared,
    ) -> Result {
        self.draw_form(scene, form, visibility, &mut |stream| stream.refer(batches))
    }

    /// Draws batches that are made as they go. The caller then [holds](Self::hold) the buffers that they refer to.
    pub fn draw_parts(&mut self, scene: &Scene, form: &Form, visibility: Visibility, parts: Parts) -> Result {
        self.draw_form(scene, form, visibility, &mut |stream| {
            parts(&mut |batch| {
                stream.send_chain(batch);
                Ok(())
            })
        })
    }

    fn draw_form(
        &mut self,
        scene: &Scene,
        form: &Form,
        visibility: Visibility,
        send: &mut dyn FnMut(&mut Stream) -> Result,
    ) -> Result {
        let mut has_drawn_second = None;
        self.each_pass(scene, form.class, |renderer| {
            let mut route = renderer.route(scene, form, Some(visibility));
            if form.has_second_texcoords && renderer.has_second_unit {
                let is_whole = renderer.pass.is_textured && !renderer.pass.has_second;
                route.adds_second_texture = is_whole && route.inside != Some(Program::General);
                has_drawn_second = Some(route.adds_second_texture);
            }
            renderer.prepare_current(scene, form.missing);
            renderer.prepare_vu1(scene, form, &route)?;
            send(&mut renderer.stream)
        })?;
        let Some(has_drawn_inside) = has_drawn_second else { return Ok(()) };
        if !has_drawn_inside || visibility != Visibility::Unclipped {
            self.draw_second_unit(scene, form, visibility, has_drawn_inside, send)?;
        }
        if self.second_channel.is_some() {
            self.draw_green_and_blue(scene, form, visibility, send)?;
        }
        Ok(())
    }

    /// Sets the GS up and calls `draw`, for each coat.
    #[inline]
    fn each_pass(
        &mut self,
        scene: &Scene,
        class: Class,
        mut draw: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        if class != self.class {
            self.class = class;
            self.dirty |= Dirty::SETTINGS | Dirty::TEXTURE;
        }
        if scene.state.has(Capabilities::STENCIL_TEST) && !self.stencil_coats(scene, &mut draw)? {
            return Ok(());
        }
        let mut coat = Coat::First;
        loop {
            if self.prepare(scene, coat)? {
                draw(self)?;
            }
            if !self.pass.has_second || coat == Coat::Second {
                return Ok(());
            }
            coat = Coat::Second;
        }
    }

    /// Says whether anything can be drawn.
    #[inline]
    fn prepare(&mut self, scene: &Scene, coat: Coat) -> Result<bool> {
        let can_draw = self.prepare_gs(scene, coat)?;
        if can_draw {
            self.prepare_projection(scene);
            self.prepare_settings(scene);
        }
        Ok(can_draw)
    }

    /// Draws those that change the stencil, and says whether the others are needed.
    #[cold]
    #[inline(never)]
    fn stencil_coats(&mut self, scene: &Scene, draw: &mut dyn FnMut(&mut Self) -> Result) -> Result<bool> {
        let (state, Some(plan)) = (scene.state, self.prepare_stencil_test(scene.state)?) else {
            return Ok(true);
        };
        for update in plan.updates.into_iter().flatten() {
            if self.prepare(scene, Coat::Stencil(update))? {
                draw(self)?;
            }
        }
        let writes =
            state.color.writes != [false; 4] || (state.depth.writes && state.has(Capabilities::DEPTH_TEST));
        // A mask that is used up as it goes must be used up in the colour buffer too.
        Ok(plan.passes && (writes || plan.mask.is_some()))
    }
}
