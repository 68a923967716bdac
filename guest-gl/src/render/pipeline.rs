//! Sends the constants that a path through VU1 reads, and starts its programs.

use guest_rt::dma::Qword;

use super::layout::*;
use super::route::Route;
use super::vu1::floats;
use super::{Dirty, Inputs, Renderer, curve, lights, texgen};
use crate::error::Result;
use crate::geometry::{Form, Shape};
use crate::state::{Capabilities, State, Texturing};

impl Renderer {
    /// Sends the current attributes, if a mesh is `missing` one that it uses and that one has changed.
    #[inline]
    pub(super) fn prepare_current(&mut self, inputs: &Inputs, missing: u16) {
        let vertex = inputs.state.current.vertex.qwords();
        let sent = &self.vu1.current;
        // Word by word, as `==` would call `memcmp`. A normal's w is the position's.
        let differs = |attribute: u16, words: usize| {
            let new = &vertex[usize::from(attribute)].0;
            let old = &sent[usize::from(attribute - NORMAL)].0;
            (0..words).fold(0, |bits, word| bits | (new[word] ^ old[word])) != 0
        };
        let is_stale = (missing & HAS_NO_COLOR != 0 && differs(COLOR, 4))
            || (missing & HAS_NO_NORMAL != 0 && differs(NORMAL, 3))
            || (missing & HAS_NO_TEXCOORD != 0 && (self.settings.offsets_texcoords || differs(TEXCOORD, 4)));
        if is_stale {
            self.send_current(inputs.state);
        }
    }

    #[inline(never)]
    fn send_current(&mut self, state: &State) {
        let mut vertex = state.current.vertex;
        vertex.w = 1.0;
        if self.settings.offsets_texcoords {
            let [s, t, q, _] = &mut vertex.texcoord;
            let [across, up, right, above] = state.texturing.scale_and_offset;
            *s = *s * across + *q * right;
            *t = *t * up + *q * above;
        }
        let [_, current @ ..] = *vertex.qwords();
        self.vu1.current = current;
        self.vu1.set(&mut self.stream, CURRENT, &current);
        if state.has(Capabilities::COLOR_MATERIAL) {
            self.dirty |= Dirty::FAST_LIGHTS;
        }
    }

    /// Sends what `route` reads and has changed, and starts its first program.
    #[inline]
    pub(super) fn prepare_vu1(&mut self, inputs: &Inputs, form: &Form, route: &Route) -> Result {
        self.prepare_constants(inputs, route.reads(self.settings.general_constants));
        match route.alone() {
            Some(program) => self.vu1.start_alone(&mut self.stream, program),
            None => self.start_stages(inputs, form, route),
        }
    }

    /// Sends the modelview matrix and those of `wanted` that have changed.
    #[inline]
    pub(super) fn prepare_constants(&mut self, inputs: &Inputs, wanted: Dirty) {
        if self.dirty.take(Dirty::POSITIONS) {
            self.vu1.set(&mut self.stream, MODELVIEW, inputs.matrices.modelview.top.qwords());
        }
        let stale = self.dirty & wanted;
        if !stale.is_empty() {
            self.send_constants(inputs, stale);
        }
    }

    #[inline(never)]
    pub(super) fn send_constants(&mut self, inputs: &Inputs, stale: Dirty) {
        self.glossy_mesh = None;
        if stale.intersects(Dirty::LIGHTS | Dirty::MATERIALS | Dirty::VERTEX_PROGRAM) {
            if stale.contains(Dirty::VERTEX_PROGRAM) {
                return self.send_program_constants(inputs, stale);
            }
            self.send_lights(inputs.state, stale);
        }
        if stale.contains(Dirty::TEXELS) {
            let texels = self.texels(inputs.state);
            self.vu1.set(&mut self.stream, TEXELS, &[texels]);
        }
        if stale.contains(Dirty::TEXGEN) {
            self.vu1.set(&mut self.stream, TEXGEN, &texgen::constants(inputs));
        }
        if stale.contains(Dirty::FOG) {
            self.vu1.set(&mut self.stream, FOG_CURVE, &curve::fog(&inputs.state.fog));
        }
        if stale.intersects(Dirty::FAST_LIGHTS) {
            let is_tinted = stale.contains(Dirty::TINTED_LIGHTS);
            self.vu1.set(
                &mut self.stream,
                FAST_LIGHTS,
                &lights::fast_constants(inputs, &self.pass, is_tinted),
            );
            self.dirty |= Dirty::FAST_LIGHTS;
        }
        self.dirty.remove(stale);
    }

    #[inline(never)]
    fn start_stages(&mut self, inputs: &Inputs, form: &Form, route: &Route) -> Result {
        self.glossy_mesh = None;
        let morph_share = |has_target| if has_target { inputs.state.morph } else { 0.0 };
        let (setting, shares) = match form.shape {
            Some(Shape::Instances { vertices, are_colored }) => {
                (vertices * VERTEX_SIZE, if are_colored { [1.0 / 255.0, 0.0] } else { [0.0, 1.0] })
            }
            Some(Shape::Patch { attributes }) => (attributes, [0.0; 2]),
            Some(Shape::Morph { targets, has_colors }) => (has_colors.into(), targets.map(morph_share)),
            Some(Shape::MorphedSkin { targets }) => (0, targets.map(morph_share)),
            _ => (0, [0.0; 2]),
        };
        let (source, offset) = match self.second_unit.is_alone {
            true if form.is_compact => (COMPACT_SECOND, Texturing::NO_OFFSET),
            true => (EXTRA + TEXCOORD, Texturing::NO_OFFSET),
            false => (TEXCOORD, inputs.state.texturing.scale_and_offset),
        };
        let [across, up] = self.projection.view_sides.map(f32::to_bits);
        const { assert!(SCALES == FORM + 1 && TEX_OFFSET == FORM + 2 && SECOND_TAG == FORM + 3) };
        let constants = [
            Qword([form.integers[0].into(), form.integers[1].into(), across, up]),
            floats([form.normal_scales[0], form.normal_scales[1], shares[0], shares[1]]),
            floats(offset),
            self.second_unit.tag,
        ];
        self.vu1.start_stages(&mut self.stream, route, [setting, source], constants)
    }
}
