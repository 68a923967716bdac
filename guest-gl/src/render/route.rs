//! The microprograms, and the order in which a batch passes through them.

use super::layout::*;
use super::{Dirty, Inputs, Renderer, Visibility, lights};
use crate::geometry::{Class, Form, Shape};
use crate::state::{Capabilities, Light};
use crate::texture::Lit;
use crate::types::{GL_LINEAR, GLenum};

/// As `vu/fast.vcl` numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    OneColor,
    VertexColors,
    ThreeLights,
    TintedLights,
}

// `enum Program`, from the list in the build script. Its last variant, `User`, is the program's own stage.
include!(concat!(env!("OUT_DIR"), "/program.rs"));

impl Program {
    pub const COUNT: usize = Self::User as usize + 1;

    /// `fog` is its mode, if it is on.
    fn fast(shading: Shading, culls: bool, fog: Option<GLenum>) -> Self {
        use Program::*;
        const ALL: [[Program; 4]; 4] = [
            [OneColor, OneColorCulled, OneColorFoggy, OneColorHazy],
            [VertexColors, VertexColorsCulled, VertexColorsFoggy, VertexColorsHazy],
            [ThreeLights, ThreeLightsCulled, ThreeLightsFoggy, ThreeLightsHazy],
            [TintedLights, TintedLightsCulled, TintedLightsFoggy, TintedLightsHazy],
        ];
        let column = match fog {
            None => usize::from(culls),
            Some(GL_LINEAR) => 2,
            Some(_) => 3,
        };
        ALL[shading as usize][column]
    }

    /// The constants that a fast one reads, besides the matrices.
    fn reads(self) -> Dirty {
        match self {
            Self::OneColorFoggy | Self::OneColorHazy | Self::VertexColorsFoggy | Self::VertexColorsHazy => {
                Dirty::FOG
            }
            Self::ThreeLights | Self::ThreeLightsCulled | Self::Morphed | Self::MorphedCulled => {
                Dirty::PLAIN_LIGHTS
            }
            Self::ThreeLightsFoggy | Self::ThreeLightsHazy => Dirty::PLAIN_LIGHTS | Dirty::FOG,
            Self::TintedLights | Self::TintedLightsCulled => Dirty::TINTED_LIGHTS,
            Self::TintedLightsFoggy | Self::TintedLightsHazy => Dirty::TINTED_LIGHTS | Dirty::FOG,
            Self::Glossy => Dirty::LIGHTS | Dirty::MATERIALS | Dirty::FOG,
            _ => Dirty::empty(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Route {
    /// The stages before the drawing, each with the link that it follows when it is done.
    pub stages: [(Option<Program>, u16); 5],
    /// What draws a batch that is inside the guard band, if anything does.
    pub inside: Option<Program>,
    /// Whether VU1 tests each batch's box, and gives those that cross the guard band to the general program.
    pub tests_bounds: bool,
    /// Whether it tries the batch's sphere first.
    pub tests_spheres: bool,
    /// Whether a batch of small triangles that is inside the guard band gets one scale of mipmap levels.
    pub sets_levels: bool,
    /// Whether the fast path's packets are drawn again with the second texture.
    pub adds_second_texture: bool,
}

impl Route {
    /// To the general program, through the stage that finds which side of a lone triangle shows.
    pub const BY_FACING: Self = Self {
        stages: [(Some(Program::Facing), AFTER_SHAPE), (None, 0), (None, 0), (None, 0), (None, 0)],
        inside: Some(Program::General),
        tests_bounds: false,
        tests_spheres: false,
        sets_levels: false,
        adds_second_texture: false,
    };

    /// The one program that the route has, if it has no other.
    #[inline]
    pub fn alone(&self) -> Option<Program> {
        let is_plain = !self.tests_bounds && !self.sets_levels && !self.adds_second_texture;
        self.inside.filter(|_| is_plain && self.stages.iter().all(|(stage, _)| stage.is_none()))
    }

    /// The same with one program in place of the shape's stage and the fast path, if there is one and no other stage.
    fn fused(self, shape: Shape) -> Self {
        let stages = self.stages.map(|(stage, link)| (stage.filter(|_| link != AFTER_SHAPE), link));
        let rest = Self { stages, ..self };
        let program = match (shape, rest.alone()) {
            (Shape::Instances { vertices: 2, are_colored: true }, Some(Program::VertexColors)) => {
                Program::Particles
            }
            (Shape::Morph { .. }, Some(Program::ThreeLights)) => Program::Morphed,
            (Shape::Morph { .. }, Some(Program::ThreeLightsCulled)) => Program::MorphedCulled,
            _ => return self,
        };
        Self { inside: Some(program), ..rest }
    }

    /// All that it may run.
    pub fn programs(&self) -> [Option<Program>; 10] {
        let [a, b, c, d, e] = self.stages.map(|(stage, _)| stage);
        let bounds = self.tests_bounds.then_some(if self.tests_spheres {
            Program::SphereBounds
        } else {
            Program::Bounds
        });
        let second = self.adds_second_texture.then_some(Program::Second);
        [
            bounds,
            second,
            self.sets_levels.then_some(Program::Levels),
            Some(Program::Gate),
            self.inside,
            a,
            b,
            c,
            d,
            e,
        ]
    }

    /// The constants that its programs read, given those of the general one.
    #[inline]
    pub fn reads(&self, general: Dirty) -> Dirty {
        let fast = self.inside.map_or(Dirty::empty(), Program::reads);
        let may_be_general = self.tests_bounds || self.sets_levels || self.inside == Some(Program::General);
        if may_be_general { fast | general } else { fast }
    }
}

impl Renderer {
    /// The quickest way that draws batches of `form` rightly. With no `visibility`, they may be anything that the
    /// general program takes.
    #[inline]
    pub(super) fn route(&self, inputs: &Inputs, form: &Form, visibility: Option<Visibility>) -> Route {
        // VU1's test knows nothing of the user's planes, or of how far wide points and lines reach.
        let is_wide = matches!(form.class, Class::Points | Class::Lines)
            && self.settings.stages & STAGE_ONE_BY_ONE != 0;
        let tests_bounds = visibility == Some(Visibility::Clipped) && !is_wide;
        let can_be_fast = visibility == Some(Visibility::Unclipped)
            || (tests_bounds && !inputs.state.has(Capabilities::CLIP_PLANES));
        let glossy = || self.suits_glossy(inputs, form).then_some((Program::Glossy, None));
        let fast = if can_be_fast { self.fast_path(inputs, form).or_else(glossy) } else { None };
        let mut route = self.route_to(fast, form, tests_bounds);
        if visibility.is_some() && self.can_set_levels(form) {
            route.sets_levels = true;
            // There is no room for both.
            route.tests_spheres = false;
        }
        if self.vu1.has_user_program() {
            return self.route_with_user_stage(route, form);
        }
        form.shape.map_or(route, |shape| route.fused(shape))
    }

    /// `quickest`, or the general program's route if that cannot follow the program's own stage.
    #[cold]
    #[inline(never)]
    fn route_with_user_stage(&self, quickest: Route, form: &Form) -> Route {
        if self.vu1.runs_vertex_program() {
            // The bounds test and the fast paths take every w to be 1, and lamps are in object space.
            let mut route = self.route_to(None, form, false);
            route
                .stages
                .iter_mut()
                .for_each(|(stage, _)| _ = stage.take_if(|stage| *stage == Program::Lamps));
            return route;
        }
        // Beside a large stage, there may be no room for a fast path.
        let has_room =
            self.vu1.has_room_for(&Route { adds_second_texture: form.has_second_texcoords, ..quickest });
        if has_room { quickest } else { self.route_to(None, form, quickest.tests_bounds) }
    }

    fn route_to(&self, fast: Option<(Program, Option<Program>)>, form: &Form, tests_bounds: bool) -> Route {
        let shape = form.shape.map(|shape| match shape {
            Shape::Morph { .. } => Program::Morph,
            Shape::Skin => Program::Skin,
            Shape::MorphedSkin { .. } => Program::MorphedSkin,
            Shape::Instances { .. } => Program::Instances,
            Shape::Patch { .. } => Program::Patch,
        });
        let moves_texcoords = self.second_unit.is_alone
            || (self.settings.offsets_texcoords && form.missing & HAS_NO_TEXCOORD == 0);
        // The program's own stage sees the coordinates as they were given.
        let widens = form.integers == [1 << POSITION | 1 << COLOR | 1 << TEXCOORD, 0]
            && !self.second_unit.is_alone
            && !self.vu1.has_user_program();
        let convert = if widens { Program::Widen } else { Program::Convert };
        Route {
            stages: [
                ((form.integers != [0; 2]).then_some(convert), AFTER_CONVERT),
                (shape, AFTER_SHAPE),
                (self.vu1.has_user_program().then_some(Program::User), AFTER_USER),
                (self.has_lamps.then_some(Program::Lamps).or(fast.and_then(|(_, tidy)| tidy)), AFTER_TIDY),
                ((moves_texcoords && !widens).then_some(Program::TexCoords), AFTER_TEXCOORDS),
            ],
            inside: Some(fast.map_or(Program::General, |(program, _)| program)),
            tests_bounds,
            // The program's own stage may move vertices out of them.
            tests_spheres: form.has_spheres && !self.vu1.has_user_program(),
            sets_levels: false,
            adds_second_texture: false,
        }
    }

    /// Whether mipmap levels are wanted, and the stage that sets them would see the final texture coordinates.
    fn can_set_levels(&self, form: &Form) -> bool {
        self.settings.stages & (STAGE_LOD | STAGE_TEXGEN | STAGE_ONE_BY_ONE) == STAGE_LOD
            && form.missing & HAS_NO_TEXCOORD == 0
            && form.shape.is_none()
            && !form.has_second_texcoords
            && !self.vu1.has_user_program()
    }

    /// The route of a small drawing that [suits the glossy program](Self::suits_glossy).
    #[inline]
    pub(super) fn glossy_route(&self, form: &Form) -> Route {
        Route {
            sets_levels: self.can_set_levels(form),
            tests_spheres: false,
            ..self.route_to(Some((Program::Glossy, None)), form, true)
        }
    }

    /// Whether `vu/gloss.i` can light and fog these batches.
    #[inline(never)]
    pub(super) fn suits_glossy(&self, inputs: &Inputs, form: &Form) -> bool {
        const HARMLESS: u16 = STAGE_NORMALS | STAGE_NORMALIZE | STAGE_FOG | STAGE_FLAT | STAGE_ANY_ORDER;
        let state = inputs.state;
        let harmless = if self.can_set_levels(form) { HARMLESS | STAGE_LOD } else { HARMLESS };
        let needed = if self.pass.is_textured { HAS_NO_NORMAL | HAS_NO_TEXCOORD } else { HAS_NO_NORMAL };
        let has_one_material = form.missing & HAS_NO_COLOR != 0 || !state.has(Capabilities::COLOR_MATERIAL);
        // The others need its room, or WORK.
        let has_no_large_stage = form.shape.is_none()
            && form.integers == [0; 2]
            && !form.has_second_texcoords
            && !self.vu1.has_user_program();
        let is_plain = |light: &Light| !light.is_spot() && light.attenuation == [1.0, 0.0, 0.0];
        self.settings.stages & !harmless == STAGE_LIGHTING
            && form.missing & needed == 0
            && !(self.settings.stages & STAGE_FLAT != 0 && form.borrows_colors)
            && has_one_material
            && has_no_large_stage
            && !state.lighting.local_viewer
            && state.lights().next().is_some()
            && state.lights().all(is_plain)
    }

    /// The fast program that suits the state, if one does, and a stage that must come before it.
    fn fast_path(&self, inputs: &Inputs, form: &Form) -> Option<(Program, Option<Program>)> {
        const HARMLESS: u16 =
            STAGE_NORMALS | STAGE_NORMALIZE | STAGE_LIGHTING | STAGE_FLAT | STAGE_SPRITES | STAGE_ANY_ORDER;
        let lacks = |attribute| form.missing & attribute != 0;
        let needs_texcoords = self.pass.is_textured && !self.second_unit.is_alone;
        let is_foggy = self.settings.stages & STAGE_FOG != 0 && is_distance_in_w(inputs);
        let harmless = if is_foggy { HARMLESS | STAGE_FOG } else { HARMLESS };
        let harmless = if self.can_set_levels(form) { harmless | STAGE_LOD } else { harmless };
        if self.settings.stages & !harmless != 0 || (needs_texcoords && lacks(HAS_NO_TEXCOORD)) {
            return None;
        }
        let is_untouched = !self.vu1.has_user_program();
        let (shading, tidy) = match (self.settings.stages & STAGE_LIGHTING != 0, lacks(HAS_NO_COLOR)) {
            (false, true) => (Shading::OneColor, None),
            (false, false) => (
                Shading::VertexColors,
                (!(form.has_colors_in_range && is_untouched)).then_some(Program::Clamp),
            ),
            (true, _) if self.pass.lit != Lit::Whole => return None,
            (true, _) => {
                let shading = lights::fast_shading(inputs, form, !self.dirty.contains(Dirty::PLAIN_LIGHTS))?;
                let normalizes =
                    self.settings.stages & STAGE_NORMALIZE != 0 && !(form.has_unit_normals && is_untouched);
                (shading, normalizes.then_some(Program::Normalize))
            }
        };
        if shading != Shading::OneColor && self.settings.stages & STAGE_FLAT != 0 && form.borrows_colors {
            return None;
        }
        let culling = form.class == Class::Triangles && inputs.state.has(Capabilities::CULL_FACE);
        Some((Program::fast(shading, culling, is_foggy.then_some(inputs.state.fog.mode)), tidy))
    }
}

fn is_distance_in_w(inputs: &Inputs) -> bool {
    inputs.matrices.projection.top.row(3) == [0.0, 0.0, -1.0, 0.0]
}
