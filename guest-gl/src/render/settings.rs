//! Reduces the state to the general program's stages, and the settings that every microprogram reads.

use guest_rt::dma::Qword;
use ps2_hw::gif::{Descriptor, GifTag};
use ps2_hw::gs::{Prim, PrimKind};

use super::depth::DepthSense;
use super::gs::CENTRE;
use super::layout::*;
use super::vu1::{floats, integers};
use super::{Dirty, GUARD_BAND, Inputs, Renderer, blend, texgen};
use crate::geometry::Class;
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
    /// What the GIF tags were made of, unless they must be sent anyway.
    prim: Option<Prim>,
    measures: Measures,
}

/// What the choice of stages needs of the state that [`Dirty::MEASURES`] covers.
struct Measures {
    has_large_points: bool,
    has_wide_lines: bool,
    has_texture_matrix: bool,
    has_texture_offset: bool,
    /// The places in VU1's memory after the last light and the last plane.
    lights_end: u16,
    planes_end: u16,
}

impl Settings {
    pub const FIRST: Self = Self {
        class: Class::Triangles,
        stages: 0,
        general_constants: Dirty::empty(),
        offsets_texcoords: false,
        prim: None,
        measures: Measures {
            has_large_points: false,
            has_wide_lines: false,
            has_texture_matrix: false,
            has_texture_offset: false,
            lights_end: LIGHTS,
            planes_end: USER_PLANES,
        },
    };
}

/// For the second texture unit.
const SECOND_PRIM: Prim = Prim::new().with_tme(true).with_abe(true).with_ctxt(true);

/// Whole pixels, as for lines and points that are not smoothed.
fn pixels(size: f32) -> f32 {
    round(size).max(1) as f32
}

/// The `FACE_` bits for one side: 0 is the front.
#[inline(never)]
fn face_mode(state: &State, settings: &Settings, side: usize) -> u16 {
    let lines = FACE_LINES | if settings.measures.has_wide_lines { FACE_WIDE } else { 0 };
    let (mode, offset) = match (settings.class, state.polygon.modes[side]) {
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
    #[inline]
    pub(super) fn prepare_settings(&mut self, inputs: &Inputs) {
        if self.dirty.intersects(Dirty::SETTINGS) {
            self.send_settings(inputs);
        }
    }

    /// What seldom changes is out of line, for the cost of this is mostly that of fetching its code.
    #[inline(never)]
    fn send_settings(&mut self, inputs: &Inputs) {
        let state = inputs.state;
        if self.dirty.contains(Dirty::MEASURES) {
            self.send_measures(inputs);
        }
        self.dirty.remove(Dirty::SETTINGS);
        self.dirty |= Dirty::FAST_LIGHTS;
        self.glossy_mesh = None;

        // Where the GS's y runs down, what OpenGL calls anticlockwise has a negative area.
        let negative_side =
            usize::from((state.polygon.front_face == GL_CW) != self.framebuffer.surface.is_texture);
        let positive = face_mode(state, &self.settings, 1 - negative_side);
        let negative = face_mode(state, &self.settings, negative_side);
        let stages = self.choose_stages(inputs, (positive | negative) & !FACE_CULLED);
        let for_stage = |stage, needed: Dirty| if stages & stage != 0 { needed } else { Dirty::empty() };
        self.settings.stages = stages;
        self.vu1.set_coats(&mut self.stream, stages & STAGE_TWO_COATS != 0);
        self.settings.general_constants = for_stage(STAGE_LIGHTING, Dirty::LIGHTS | Dirty::MATERIALS)
            | for_stage(STAGE_TEXGEN, Dirty::TEXGEN)
            | for_stage(STAGE_FOG, Dirty::FOG)
            | for_stage(STAGE_LOD, Dirty::TEXELS);
        if state.uses(Extras::VERTEX_PROGRAM) {
            self.leave_stages_to_program();
        }
        self.settings.offsets_texcoords = self.settings.measures.has_texture_offset
            && self.pass.is_textured
            && !state.uses(Extras::CUBE_MAP | Extras::VERTEX_PROGRAM);

        let (strip, steps_back) = match self.settings.class {
            Class::Points => (PrimKind::Point, [0, 0]),
            Class::Lines => (PrimKind::LineStrip, [1, 1]),
            Class::Triangles => (PrimKind::TriangleStrip, [2, 1]),
            Class::Sprites => (PrimKind::Sprite, [1, 1]),
        };
        let prim = match self.second_unit.is_alone {
            true => SECOND_PRIM,
            false => self.prim(state, self.settings.class).with_iip(state.lighting.shade_model == GL_SMOOTH),
        };
        let prim = prim.with_kind(strip);
        if self.settings.prim.replace(prim) != Some(prim) {
            self.send_tags(prim);
        }

        let cull_bias = match [positive, negative].map(|mode| mode == FACE_CULLED) {
            [false, false] => CULL_NONE,
            [false, true] => CULL_NEGATIVE,
            [true, false] => CULL_POSITIVE,
            [true, true] => CULL_ALL,
        };
        let Measures { lights_end, planes_end, .. } = self.settings.measures;
        let settings = [
            integers([self.settings.stages, cull_bias, lights_end, planes_end]),
            integers([positive, negative, steps_back[0] * VERTEX_SIZE, steps_back[1] * VERTEX_SIZE]),
            floats(self.pass.color_scale),
            floats(self.pass.color_bias),
        ];
        const { assert!(COLOR_BIAS == SETTINGS + 3) };
        self.vu1.set(&mut self.stream, SETTINGS, &settings);
        if self.settings.stages & STAGE_LOD != 0 {
            self.send_tiling(state);
        }
        if let Some(channel) = self.pass.channel {
            let shares = blend::shares_of_factor(state.color.blend_factors, channel);
            self.vu1.set(&mut self.stream, CHANNEL, &[floats(shares)]);
        }
    }

    /// `prim` is for a whole batch.
    #[inline(never)]
    fn send_tags(&mut self, prim: Prim) {
        const SINGLES: [PrimKind; 5] = [
            PrimKind::TriangleFan,
            PrimKind::Line,
            PrimKind::TriangleStrip,
            PrimKind::Sprite,
            PrimKind::Triangle,
        ];
        let mut tags = [tag(prim); 1 + SINGLES.len()];
        tags[1..].copy_from_slice(&SINGLES.map(|kind| tag(prim.with_kind(kind))));
        self.vu1.set(&mut self.stream, STRIP_TAG, &tags);
        self.second_unit.tag = tag(SECOND_PRIM.with_kind(prim.kind()));
    }

    #[inline(never)]
    fn send_measures(&mut self, inputs: &Inputs) {
        let state = inputs.state;
        let point_size = pixels(state.point_size);
        let line_width = pixels(state.line.width);
        self.settings.prim = None;
        self.settings.measures = Measures {
            has_large_points: point_size > 1.0,
            has_wide_lines: line_width > 1.0,
            has_texture_matrix: inputs.matrices.texture.top != Matrix::IDENTITY,
            has_texture_offset: state.texturing.scale_and_offset != Texturing::NO_OFFSET,
            lights_end: LIGHTS + LIGHT_SIZE * state.lights().count() as u16,
            planes_end: USER_PLANES + state.clip_planes().count() as u16,
        };
        let [near, far] = state.viewport.depth_range;
        let depth_format = self.framebuffer.surface.depth_format;
        let (depth_slope, _) = depth_format.line(self.framebuffer.sense);
        let slope_offset = state.polygon.offset[0] * depth_slope * (far - near).abs() * 0.5 / GUARD_BAND;
        let offset = state.polygon.offset[1] * depth_format.step().copysign(depth_slope);
        let low = CENTRE - GUARD_BAND - 1.0;
        let high = CENTRE + GUARD_BAND + 1.0;
        let measures = [
            floats([point_size * 0.5, line_width * 0.5, slope_offset, offset]),
            self.texels(state),
            floats([low, low, 0.0, 0.0]),
            floats([high, high, depth_format.most() as f32, u8::MAX.into()]),
        ];
        const { assert!(SCREEN_MAX == RASTER + 3) };
        self.vu1.set(&mut self.stream, RASTER, &measures);
    }

    pub(super) fn texels(&self, state: &State) -> Qword {
        let [width, height] = self.pass.size.map(|texels| f32::from(texels) / GUARD_BAND);
        floats([width, height, f32::from(u8::from(state.lighting.local_viewer)), 0.0])
    }

    /// The texture's size, and what `vu/tiles.i` needs to draw a mipmapped floor through the scissor.
    #[inline(never)]
    fn send_tiling(&mut self, state: &State) {
        /// A polygon is tiled if its far end is so many times as far as its near end.
        const DEPTH_RATIO: f32 = 2.5;
        /// VU1 can only compose a scissor that starts on a multiple of this.
        const STEP: i32 = 4;
        let texels = self.texels(state);
        self.vu1.set(&mut self.stream, TEXELS, &[texels]);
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
        let generated = state.has(Capabilities::TEXTURE_GEN) || self.settings.measures.has_texture_matrix;
        let plain_faces = match self.settings.class {
            Class::Points => !self.settings.measures.has_large_points,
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
            (STAGE_TWO_COATS, state.first_coat().is_some() && is_colored && !self.pass.is_second),
        ];
        stages.into_iter().fold(sprites, |all, (stage, is_on)| all | (stage * u16::from(is_on)))
    }
}

/// VU1 fills in the count and EOP.
fn tag(prim: Prim) -> Qword {
    const TEMPLATE: GifTag = GifTag::packed(0, &[Descriptor::St, Descriptor::Rgbaq, Descriptor::Xyzf2]);
    Qword::of(TEMPLATE.with_prim(prim))
}
