//! Instanced drawing.

use super::drawing::Indices;
use super::packed::Feeds;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{BATCH, Feed, Form, Mode, Packer, Role, Shape};
use crate::math::Matrix;
use crate::render::layout::HAS_NO_COLOR;
use crate::render::{Inputs, Visibility};
use crate::state::Extras;
use crate::types::*;

impl Context {
    pub(super) fn draw_instances(&mut self, name: GLenum, indices: Indices, count: usize) -> Result {
        let mode = Mode::named(name)?;
        Error::InvalidOperation.unless(!self.lists.is_recording())?;
        self.settle()?;
        let places = *self.client.enabled(Role::InstancePosition).ok_or(Error::InvalidOperation)?;
        let colors = self.client.enabled(Role::InstanceColor).copied();
        let Some(last) = count.checked_sub(1) else { return Ok(()) };
        Error::InvalidValue
            .unless(places.reaches(last) && colors.is_none_or(|colors| colors.reaches(last)))?;
        let visibility = self.visibility(self.state.bounds);
        let may_expand = indices.count() <= BATCH
            && self.can_pack()
            && !self.needs_packing()
            && !self.may_need_layers(mode);
        let size = may_expand.then(|| Packer::template_size(mode, indices.iter())).flatten();
        match (visibility, size) {
            (Visibility::Hidden, _) => Ok(()),
            (_, Some(size)) => self.expand_instances(mode, indices, (size, count), visibility),
            (_, None) => self.draw_each_instance(name, indices, count),
        }
    }

    /// Whatever their colours are.
    fn may_need_layers(&self, mode: Mode) -> bool {
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        let has_second_texcoords = self.state.uses(Extras::SECOND_TEXTURE);
        self.renderer.needs_layers(&inputs, &Form { has_second_texcoords, ..Form::plain(mode.class(), 0) })
    }

    /// Leaves VU1 to copy a small template.
    fn expand_instances(
        &mut self,
        mode: Mode,
        indices: Indices,
        (size, count): (usize, usize),
        visibility: Visibility,
    ) -> Result {
        let Self { client, state, matrices, textures, buffers, packer, renderer, .. } = self;
        let feeds = Feeds::new(client, state, mode, true)?;
        feeds.check(indices)?;
        let own = [Role::InstancePosition, Role::InstanceColor]
            .map(|role| Feed::new(role, &client.arrays[role as usize], false));
        let are_colored = own[1].array.enabled;
        let own = &own[..1 + usize::from(are_colored)];
        let mut form =
            Form { shape: Some(Shape::Instances { vertices: size as u16, are_colored }), ..feeds.form };
        if are_colored {
            form.missing &= !HAS_NO_COLOR;
            form.has_colors_in_range = true;
        }
        let drawn = renderer.draw_parts(
            &Inputs { state, matrices, textures, face: 0 },
            &form,
            visibility,
            &mut |sink| {
                packer.pack_instances(
                    (feeds.list(), own),
                    (mode, form.missing),
                    (indices.iter(), count),
                    sink,
                )
            },
        );
        let mut referred = own.iter().filter(|feed| feed.lanes().is_some());
        referred.try_for_each(|feed| renderer.hold(buffers.get_mut(feed.array.buffer)?)).and(drawn)
    }

    /// Draws a larger one once for each instance, under a matrix of its own.
    fn draw_each_instance(&mut self, name: GLenum, indices: Indices, count: usize) -> Result {
        Error::InvalidOperation.unless(!self.state.uses(Extras::MATRIX_PALETTE))?;
        let kept = (self.client.arrays, self.state.current, self.state.bounds.take());
        let [.., places, colors] = kept.0;
        self.client.arrays[Role::Color as usize].enabled &= !colors.enabled;
        let result = (0..count).try_for_each(|instance| {
            let [x, y, z, scale] = places.element(instance, false);
            if colors.enabled {
                self.state.current.vertex.color = colors.element(instance, true);
            }
            let matrix = &self.matrices.modelview.top * &Matrix::scale_and_shift([scale; 3], [x, y, z]);
            self.with_modelview(matrix, |gl| gl.draw_from_arrays(name, indices))
        });
        (self.client.arrays, self.state.current, self.state.bounds) = kept;
        result
    }
}
