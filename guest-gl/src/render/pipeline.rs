//! Reduces the state to a path through VU1, and that path's constants.

use guest_rt::dma::Qword;
use ps2_hw::gif::{Descriptor, GifTag};
use ps2_hw::gs::{Prim, PrimKind};

use super::depth::DepthSense;
use super::gs::CENTRE;
use super::layout::*;
use super::route::Route;
use super::vu1::{floats, integers};
use super::{Dirty, GUARD_BAND, Inputs, Renderer, curve, lights, texgen};
use crate::error::Result;
use crate::geometry::{Class, Form, Shape};
use crate::math::{Matrix, round};
use crate::state::{Capabilities, Extras, State, Texturing};
use crate::types::*;

/// What VU1 was last set up for.
pub struct Settings {
    pub class: Class,
    /// The general program's stages that are on.
    pub stages: u16,
    /// What those read.
    pub general_constants: Dirty,
    pub offsets_texcoords: bool,
}

impl Settings {
    pub const FIRST: Self = Self {
        class: Class::Triangles,
        stages: 0,
        general_constants: Dirty::empty(),
        offsets_texcoords: false,
    };
}

/// Whole pixels, as for lines and points that are not smoothed.
fn pixels(size: f32) -> f32 {
    round(size).max(1) as f32
}

/// The `FACE_` bits for one side: 0 is the front.
fn face_mode(state: &State, class: Class, side: usize) -> u16 {
    let lines = FACE_LINES | if pixels(state.line.width) > 1.0 { FACE_WIDE } else { 0 };
    let (mode, offset) = match (class, state.polygon.modes[side]) {
        (Class::Points, _) => return FACE_POINTS,
        (Class::Lines, _) => return lines,
        (Class::Sprites, _) => return 0,
        (_, GL_POINT) => (FACE_POINTS, Capabilities::POLYGON_OFFSET_POINT),
        (_, GL_LINE) => (lines, Capabilities::POLYGON_OFFSET_LINE),
        _ => (0, Capabilities::POLYGON_OFFSET_FILL),
    };
    if state.has(Capabilities::CULL_FACE) && state.polygon.cull_face != [GL_BACK, GL_FRONT][side] {
        return FACE_CULLED;
    }
    let has_own_colors = side == 1
        && state.has(Capabilities::LIGHTING)
        && state.lighting.two_sided
        && !state.uses(Extras::VERTEX_PROGRAM);
    mode | if state.has(offset) { FACE_OFFSET } else { 0 } | if has_own_colors { FACE_BACK } else { 0 }
}

/// Whether the picture is the same whichever of two triangles is drawn first, unless they lie in one plane.
fn is_order_free(state: &State) -> bool {
    if state.has(Capabilities::STENCIL_TEST) {
        return false;
    }
    let sorts = state.has(Capabilities::DEPTH_TEST) && state.depth.writes;
    if !state.has(Capabilities::BLEND) {
        return sorts && DepthSense::suiting(state.depth.function).is_some();
    }
    let (source, destination) = state.color.blend_factors;
    let commutes = matches!(
        (source, destination),
        (GL_ZERO | GL_DST_COLOR, GL_ZERO | GL_SRC_COLOR | GL_ONE_MINUS_SRC_COLOR)
            | (GL_ONE | GL_SRC_ALPHA, GL_ONE)
    );
    !sorts && commutes && state.color.equation.is_none()
}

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

    #[inline]
    pub(super) fn prepare_settings(&mut self, inputs: &Inputs) {
        if self.dirty.take(Dirty::SETTINGS) {
            self.send_settings(inputs);
        }
    }

    #[inline(never)]
    fn send_settings(&mut self, inputs: &Inputs) {
        self.glossy_mesh = None;
        let state = inputs.state;
        // Where the GS's y runs down, what OpenGL calls anticlockwise has a negative area.
        let negative_side =
            usize::from((state.polygon.front_face == GL_CW) != self.framebuffer.surface.is_texture);
        let [positive, negative] =
            [1 - negative_side, negative_side].map(|side| face_mode(state, self.settings.class, side));
        self.settings.stages = self.choose_stages(inputs, (positive | negative) & !FACE_CULLED);
        let needs = [
            (STAGE_LIGHTING, Dirty::LIGHTS | Dirty::MATERIALS),
            (STAGE_TEXGEN, Dirty::TEXGEN),
            (STAGE_FOG, Dirty::FOG),
            (STAGE_LOD, Dirty::TEXELS),
        ];
        self.settings.general_constants =
            needs.iter().filter(|(stage, _)| self.settings.stages & stage != 0).map(|need| need.1).collect();
        if state.uses(Extras::VERTEX_PROGRAM) {
            self.leave_stages_to_program();
        }
        let cull_bias = match [positive, negative].map(|mode| mode == FACE_CULLED) {
            [false, false] => CULL_NONE,
            [false, true] => CULL_NEGATIVE,
            [true, false] => CULL_POSITIVE,
            [true, true] => CULL_ALL,
        };
        let (strip, steps_back) = match self.settings.class {
            Class::Points => (PrimKind::Point, [0, 0]),
            Class::Lines => (PrimKind::LineStrip, [1, 1]),
            Class::Triangles => (PrimKind::TriangleStrip, [2, 1]),
            Class::Sprites => (PrimKind::Sprite, [1, 1]),
        };
        let second_prim = Prim::new().with_tme(true).with_abe(true).with_ctxt(true);
        let prim = match self.second_unit.is_alone {
            true => second_prim,
            false => self.prim(state, self.settings.class).with_iip(state.lighting.shade_model == GL_SMOOTH),
        };
        self.second_unit.tag = tag(second_prim.with_kind(strip));
        self.settings.offsets_texcoords = self.pass.is_textured
            && !state.uses(Extras::CUBE_MAP | Extras::VERTEX_PROGRAM)
            && state.texturing.scale_and_offset != Texturing::NO_OFFSET;
        let kinds = [
            strip,
            PrimKind::TriangleFan,
            PrimKind::Line,
            PrimKind::TriangleStrip,
            PrimKind::Sprite,
            PrimKind::Triangle,
        ];
        self.vu1.set(&mut self.stream, STRIP_TAG, &kinds.map(|kind| tag(prim.with_kind(kind))));

        let lights_end = LIGHTS + LIGHT_SIZE * state.lights().count() as u16;
        let planes_end = USER_PLANES + state.clip_planes().count() as u16;
        let [near, far] = state.viewport.depth_range;
        let depth_format = self.framebuffer.surface.depth_format;
        let (depth_slope, _) = depth_format.line(self.framebuffer.sense);
        let slope_offset = state.polygon.offset[0] * depth_slope * (far - near).abs() * 0.5 / GUARD_BAND;
        let offset = state.polygon.offset[1] * depth_format.step().copysign(depth_slope);
        let low = CENTRE - GUARD_BAND - 1.0;
        let high = CENTRE + GUARD_BAND + 1.0;
        let settings = [
            integers([self.settings.stages, cull_bias, lights_end, planes_end]),
            integers([positive, negative, steps_back[0] * VERTEX_SIZE, steps_back[1] * VERTEX_SIZE]),
            floats(self.pass.color_scale),
            floats(self.pass.color_bias),
            floats([pixels(state.point_size) * 0.5, pixels(state.line.width) * 0.5, slope_offset, offset]),
            self.texels(state),
            floats([low, low, 0.0, 0.0]),
            floats([high, high, depth_format.most() as f32, u8::MAX.into()]),
        ];
        const { assert!(SCREEN_MAX == SETTINGS + 7) };
        self.vu1.set(&mut self.stream, SETTINGS, &settings);
        self.dirty |= Dirty::FAST_LIGHTS;
        if self.settings.stages & STAGE_LOD != 0 {
            self.send_tiling(state);
        }
        if let Some(channel) = self.pass.channel {
            self.vu1.set(&mut self.stream, CHANNEL, &[floats(Matrix::IDENTITY.0[usize::from(channel)])]);
        }
    }

    fn texels(&self, state: &State) -> Qword {
        let [width, height] = self.pass.size.map(|texels| f32::from(texels) / GUARD_BAND);
        floats([width, height, f32::from(u8::from(state.lighting.local_viewer)), 0.0])
    }

    /// What `vu/tiles.i` needs, to draw a mipmapped floor through the scissor.
    fn send_tiling(&mut self, state: &State) {
        /// A polygon is tiled if its far end is so many times as far as its near end.
        const DEPTH_RATIO: f32 = 2.5;
        /// VU1 can only compose a scissor that starts on a multiple of this.
        const STEP: i32 = 4;
        let Some(area) = self.drawable_area(state) else { return };
        let surface = self.framebuffer.surface;
        let area = surface.in_buffer(area);
        let ratio = if area.x % STEP == 0 && area.y % STEP == 0 { DEPTH_RATIO } else { 1e20 };
        let [left, top] = surface.buffer_corner().map(f32::from);
        let bounds = [area.x, area.y, area.right(), area.top()].map(|side| side as f32);
        const { assert!(TILE_SETTINGS == TILE_AREA + 1) };
        self.vu1.set(&mut self.stream, TILE_AREA, &[floats(bounds), floats([left, top, ratio, 0.0])]);
        self.vu1.restore_general(&mut self.stream);
    }

    /// `faces` has the modes of the faces that are drawn.
    fn choose_stages(&self, inputs: &Inputs, faces: u16) -> u16 {
        let state = inputs.state;
        let is_colored = !self.pass.is_stencil;
        // The EE makes a cube map's coordinates.
        let textured = self.pass.is_textured && !state.uses(Extras::CUBE_MAP);
        let lit = is_colored && state.has(Capabilities::LIGHTING);
        let sphere_mapped = textured && texgen::uses_sphere_map(state);
        let generated =
            state.has(Capabilities::TEXTURE_GEN) || inputs.matrices.texture.top != Matrix::IDENTITY;
        let plain_faces = match self.settings.class {
            Class::Points => pixels(state.point_size) == 1.0,
            Class::Lines => faces & FACE_WIDE == 0,
            Class::Triangles | Class::Sprites => faces == 0,
        };
        let sprites = if self.settings.class == Class::Sprites { STAGE_SPRITES } else { 0 };
        if self.second_unit.is_alone {
            return sprites | if plain_faces { 0 } else { STAGE_ONE_BY_ONE };
        }
        let needs_lod = self.pass.needs_lod && self.settings.class == Class::Triangles;
        let stages = [
            (STAGE_NORMALS, lit || sphere_mapped),
            (STAGE_NORMALIZE, state.normalizes()),
            (STAGE_LIGHTING, lit),
            (STAGE_TWO_SIDES, faces & FACE_BACK != 0),
            (STAGE_TEXGEN, textured && generated),
            (STAGE_SPHERE_MAP, sphere_mapped),
            (STAGE_FOG, is_colored && state.has(Capabilities::FOG) && !self.pass.is_factor),
            (STAGE_CHANNEL, self.pass.channel.is_some()),
            (STAGE_ANY_ORDER, self.settings.class == Class::Triangles && is_order_free(state)),
            (STAGE_FLAT, state.lighting.shade_model == GL_FLAT),
            (STAGE_ONE_BY_ONE, !plain_faces),
            (STAGE_LOD, needs_lod),
        ];
        stages.iter().filter(|(_, on)| *on).fold(sprites, |all, (stage, _)| all | stage)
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

/// VU1 fills in the count and EOP.
fn tag(prim: Prim) -> Qword {
    const TEMPLATE: GifTag = GifTag::packed(0, &[Descriptor::St, Descriptor::Rgbaq, Descriptor::Xyzf2]);
    Qword::of(TEMPLATE.with_prim(prim))
}
