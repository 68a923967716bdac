//! Keeps OpenGL's order among primitives that overlap, where the state takes several passes.
//!
//! As a rule each pass covers a whole drawing. If that could change the result, the EE sorts each batch into
//! [layers](geometry::each_layer), and every layer has all of its passes before the next.

use bytemuck::Zeroable;
use guest_rt::dma::Qword;

use super::blend::Recipe;
use super::depth::DepthSense;
use super::drawing::is_grey;
use super::layout::HALF_BATCH;
use super::{Inputs, Renderer};
use crate::error::Result;
use crate::geometry::{self, BATCH, Class, Corner, Element, Form, Mesh, Run, Screen, Vertex};
use crate::math::{Matrix, Vector};
use crate::state::{Capabilities, Extras, State};
use crate::types::*;

/// How far a thin line, a small point or a smoothed edge may be drawn from its true place, in pixels.
const SPREAD: f32 = 1.0;

/// The quick test that most drawings stop at.
#[inline(always)]
fn may_take_passes(state: &State) -> bool {
    state.has(Capabilities::STENCIL_TEST)
        || state.uses(Extras::SECOND_TEXTURE | Extras::SEPARATE_SPECULAR)
        || state.blends_in_passes()
        || (state.has(Capabilities::TEXTURE_1D | Capabilities::TEXTURE_2D) || state.uses(Extras::CUBE_MAP))
            && !matches!(state.texturing.modes[0], GL_MODULATE | GL_REPLACE)
}

/// Whether a pass adds a highlight, or the rest of a texture environment, to the first.
fn has_second_pass(inputs: &Inputs) -> bool {
    let state = inputs.state;
    let texture = inputs.textures.active(state, inputs.face);
    texture.is_some_and(|texture| {
        state.separates_specular() || texture.takes_two_passes(inputs.face, &state.texturing)
    })
}

impl Renderer {
    /// Whether primitives of `form` would come out wrong where they overlap, if each pass covered them all.
    #[inline(always)]
    pub fn needs_layers(&self, inputs: &Inputs, form: &Form) -> bool {
        may_take_passes(inputs.state) && self.passes_depend_on_order(inputs, form)
    }

    #[inline(never)]
    fn passes_depend_on_order(&self, inputs: &Inputs, form: &Form) -> bool {
        let state = inputs.state;
        let tests_depth = self.tests_depth(state);
        // Whether one primitive may hide another. Only one of the passes writes the depth.
        let hides = tests_depth && state.depth.writes && DepthSense::suiting(state.depth.function).is_some();
        if state.has(Capabilities::STENCIL_TEST) && self.stencil_depends_on_order(state, hides) {
            return true;
        }
        if state.blends_in_passes() {
            // Passes that each scale one channel do not disturb each other. A sum disturbs the next scaling.
            let has_sum = Recipe::of(state.color.blend_factors).is_some_and(|recipe| recipe.sum.is_some());
            return has_sum || (hides && !is_grey(inputs, form));
        }
        let factors = match state.has(Capabilities::BLEND) {
            true => state.color.equation.is_none().then_some(state.color.blend_factors),
            false => Some((GL_ONE, GL_ZERO)),
        };
        // Then only one fragment shows at each pixel, and the later passes reach no other.
        let is_redrawn = tests_depth && state.depth.function == GL_EQUAL;
        if is_redrawn || (hides && factors == Some((GL_ONE, GL_ZERO))) {
            return false;
        }
        let only_adds =
            !hides && matches!(factors, Some((GL_ONE | GL_SRC_ALPHA | GL_ONE_MINUS_SRC_ALPHA, GL_ONE)));
        form.has_second_texcoords || (!only_adds && has_second_pass(inputs))
    }

    /// `None` if VU1 moves the vertices, so that the EE cannot tell where they go.
    pub fn screen(&self, inputs: &Inputs, form: &Form) -> Option<Screen> {
        if form.shape.is_some() || self.vu1.has_user_program() {
            return None;
        }
        let Inputs { state, matrices, .. } = inputs;
        let area = state.viewport.area;
        let to_pixels =
            Matrix::scale_and_shift([area.width as f32 * 0.5, area.height as f32 * 0.5, 1.0], [0.0; 3]);
        let is_filled = match form.class {
            Class::Triangles => state.polygon.modes == [GL_FILL; 2] && !state.uses(Extras::EDGE_ANTIALIASING),
            Class::Sprites => true,
            Class::Points | Class::Lines => false,
        };
        let is_culled = |winding| {
            let kept_face = if state.polygon.front_face == winding { GL_BACK } else { GL_FRONT };
            state.has(Capabilities::CULL_FACE) && state.polygon.cull_face != kept_face
        };
        Some(Screen {
            matrix: &(&to_pixels * &matrices.projection.top) * &matrices.modelview.top,
            reach: if is_filled { 0.0 } else { SPREAD + 0.5 * state.point_size.max(state.line.width) },
            culls: [GL_CW, GL_CCW].map(is_culled),
        })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn draw_run_in_layers(&mut self, inputs: &Inputs, run: &Run) -> Result {
        let screen = self.screen(inputs, &run.form);
        let mut result = Ok(());
        run.for_each_batch(|batch, twins| {
            result = result.and(self.draw_in_layers(inputs, &run.form, screen.as_ref(), batch, twins));
        })?;
        result
    }

    #[cold]
    #[inline(never)]
    pub(super) fn draw_mesh_in_layers(&mut self, inputs: &Inputs, mesh: &Mesh) -> Result {
        let current = inputs.state.current.vertex;
        let has_grey_colors = mesh.form.has_grey_vertices(&current);
        let form = Form { has_grey_colors, ..Form::plain(mesh.form.class, 0) };
        let screen = self.screen(inputs, &form);
        let mut result = Ok(());
        mesh.for_each_batch(current, |batch| {
            result = result.and(self.draw_in_layers(inputs, &form, screen.as_ref(), batch, &[]));
            Ok(())
        })?;
        result
    }

    /// `twins` are the vertices' second texture coordinates, if they have any.
    #[cold]
    #[inline(never)]
    pub(super) fn draw_in_layers(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        screen: Option<&Screen>,
        batch: &[Vertex],
        twins: &[Qword],
    ) -> Result {
        let mut elements = [Element::zeroed(); BATCH];
        for (index, (element, vertex)) in (0..).zip(elements.iter_mut().zip(batch)) {
            *element = Element { index, control: vertex.control() };
        }
        let position = |index: usize| -> Vector {
            let Vertex { position: [x, y, z], w, .. } = batch[index];
            [x, y, z, w]
        };
        let mut vertices = [Vertex::zeroed(); BATCH];
        let mut their_twins = [Qword::ZERO; HALF_BATCH as usize];
        geometry::each_layer(screen, form.class, &elements[..batch.len()], &position, &mut |layer| {
            for (vertex, element) in vertices.iter_mut().zip(layer) {
                vertex.copy_from(&batch[element.index as usize]);
                vertex.set_control(element.control);
            }
            let with_twins = if twins.is_empty() { &[] } else { layer };
            for (twin, element) in their_twins.iter_mut().zip(with_twins) {
                *twin = twins[element.index as usize];
            }
            self.draw_vertices(inputs, form, &vertices[..layer.len()], &their_twins[..with_twins.len()])
        })
    }
}
