//! The microprograms, and the order in which a batch passes through them.

use super::layout::*;
use super::{Dirty, Renderer, Scene, Visibility, lights};
use crate::geometry::{Class, Form, Shape};
use crate::state::Capabilities;

/// As `vu/fast.vcl` numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    OneColor,
    VertexColors,
    ThreeLights,
}

/// In the order in which the build script assembles them. Each fast one is followed by its twin that culls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    General,
    OneColor,
    OneColorCulled,
    VertexColors,
    VertexColorsCulled,
    ThreeLights,
    ThreeLightsCulled,
    Gate,
    Convert,
    Morph,
    Skin,
    Instances,
    Patch,
    Normalize,
    Clamp,
    TexCoords,
    Bounds,
    Second,
    /// The program's own.
    User,
}

impl Program {
    pub const COUNT: usize = Self::User as usize + 1;

    fn fast(shading: Shading, culling: bool) -> Self {
        use Program::*;
        let all = [
            [OneColor, OneColorCulled],
            [VertexColors, VertexColorsCulled],
            [ThreeLights, ThreeLightsCulled],
        ];
        all[shading as usize][usize::from(culling)]
    }

    pub fn is_lit_fast(self) -> bool {
        matches!(self, Self::ThreeLights | Self::ThreeLightsCulled)
    }
}

#[derive(Clone, Copy)]
pub struct Route {
    /// The stages before the drawing, each with the link that it follows when it is done.
    pub stages: [(Option<Program>, u16); 5],
    /// What draws a batch that is inside the guard band, if anything does.
    pub inside: Option<Program>,
    /// Whether VU1 tests each batch's box, and gives those that cross the guard band to the general program.
    pub tests_bounds: bool,
    /// Whether the fast path's packets are drawn again with the second texture.
    pub adds_second_texture: bool,
}

impl Route {
    /// The one program that the route has, if it has no other.
    #[inline]
    pub fn alone(&self) -> Option<Program> {
        let is_plain = !self.tests_bounds && !self.adds_second_texture;
        self.inside.filter(|_| is_plain && self.stages.iter().all(|(stage, _)| stage.is_none()))
    }

    pub fn may_be_general(&self) -> bool {
        self.tests_bounds || self.inside == Some(Program::General)
    }
}

impl Renderer {
    /// The quickest way that draws batches of `form` rightly. With no `visibility`, they may be anything that the
    /// general program takes.
    #[inline]
    pub(super) fn route(&self, scene: &Scene, form: &Form, visibility: Option<Visibility>) -> Route {
        // VU1's test knows nothing of the user's planes, or of how far wide points and lines reach.
        let is_wide =
            matches!(form.class, Class::Points | Class::Lines) && self.stages & STAGE_ONE_BY_ONE != 0;
        let tests_bounds = visibility == Some(Visibility::Clipped) && !is_wide;
        let can_be_fast = visibility == Some(Visibility::Unclipped)
            || (tests_bounds && !scene.state.has(Capabilities::CLIP_PLANES));
        let fast = if can_be_fast { self.fast_path(scene, form) } else { None };
        let shape = form.shape.map(|shape| match shape {
            Shape::Morph => Program::Morph,
            Shape::Skin => Program::Skin,
            Shape::Instances { .. } => Program::Instances,
            Shape::Patch { .. } => Program::Patch,
        });
        let moves_texcoords =
            self.is_on_second_unit || (self.offsets_texcoords && form.missing & HAS_NO_TEXCOORD == 0);
        Route {
            stages: [
                ((form.integers != [0; 2]).then_some(Program::Convert), AFTER_CONVERT),
                (shape, AFTER_SHAPE),
                (self.vu1.has_user_program().then_some(Program::User), AFTER_USER),
                (fast.and_then(|(_, tidy)| tidy), AFTER_TIDY),
                (moves_texcoords.then_some(Program::TexCoords), AFTER_TEXCOORDS),
            ],
            inside: Some(fast.map_or(Program::General, |(program, _)| program)),
            tests_bounds,
            adds_second_texture: false,
        }
    }

    /// The fast program that suits the state, if one does, and a stage that must come before it.
    fn fast_path(&self, scene: &Scene, form: &Form) -> Option<(Program, Option<Program>)> {
        const HARMLESS: u16 = STAGE_NORMALS | STAGE_NORMALIZE | STAGE_LIGHTING | STAGE_FLAT | STAGE_SPRITES;
        let lacks = |attribute| form.missing & attribute != 0;
        let needs_texcoords = self.pass.is_textured && !self.is_on_second_unit;
        if self.stages & !HARMLESS != 0 || (needs_texcoords && lacks(HAS_NO_TEXCOORD)) {
            return None;
        }
        let is_untouched = !self.vu1.has_user_program();
        let (shading, tidy) = match (self.stages & STAGE_LIGHTING != 0, lacks(HAS_NO_COLOR)) {
            (false, true) => (Shading::OneColor, None),
            (false, false) => (
                Shading::VertexColors,
                (!(form.has_colors_in_range && is_untouched)).then_some(Program::Clamp),
            ),
            (true, _) if lights::fast_path_suits(scene, form, !self.dirty.contains(Dirty::FAST_LIGHTS)) => {
                let normalizes =
                    self.stages & STAGE_NORMALIZE != 0 && !(form.has_unit_normals && is_untouched);
                (Shading::ThreeLights, normalizes.then_some(Program::Normalize))
            }
            _ => return None,
        };
        if shading != Shading::OneColor && self.stages & STAGE_FLAT != 0 && form.borrows_colors {
            return None;
        }
        let culling = form.class == Class::Triangles && scene.state.has(Capabilities::CULL_FACE);
        Some((Program::fast(shading, culling), tidy))
    }
}
