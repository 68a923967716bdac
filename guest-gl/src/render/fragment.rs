//! What happens to fragments: texturing, tests, blending and masks, as GS registers.

use ps2_hw::gs::{AlphaTest, DepthTest, FogCol, Prim, Reg, Test};

use super::framebuffer::DepthSense;
use super::gs::UNIT;
use super::{Dirty, Renderer, Scene, blend};
use crate::context::Result;
use crate::geometry::Class;
use crate::math::round;
use crate::number::Number;
use crate::state::{Capabilities, Rectangle, State};
use crate::texture::Pass;
use crate::types::*;

/// The area that the scissor test lets through.
pub fn scissored(state: &State) -> Option<Rectangle> {
    Rectangle::WINDOW.intersection(if state.has(Capabilities::SCISSOR_TEST) {
        state.scissor
    } else {
        Rectangle::WINDOW
    })
}

fn alpha_test(function: GLenum) -> AlphaTest {
    match function {
        GL_NEVER => AlphaTest::Never,
        GL_LESS => AlphaTest::Less,
        GL_EQUAL => AlphaTest::Equal,
        GL_LEQUAL => AlphaTest::LEqual,
        GL_GREATER => AlphaTest::Greater,
        GL_NOTEQUAL => AlphaTest::NotEqual,
        GL_GEQUAL => AlphaTest::GEqual,
        _ => AlphaTest::Always,
    }
}

/// With the depth buffer in the sense that suits `function`. GL_EQUAL is for redrawing what is there, and for
/// that, "or nearer" does as well.
fn depth_test(function: GLenum) -> DepthTest {
    match function {
        GL_NEVER => DepthTest::Never,
        GL_LESS | GL_GREATER => DepthTest::Greater,
        GL_LEQUAL | GL_GEQUAL | GL_EQUAL => DepthTest::GEqual,
        _ => DepthTest::Always,
    }
}

/// The factors in force. A second pass adds its share to what the first left.
fn blend_factors(state: &State, second: bool) -> (GLenum, GLenum) {
    let factors = Some(state.color.blend_factors)
        .filter(|&pair| state.has(Capabilities::BLEND) && blend::equation(pair).is_some());
    let (source, destination) = factors.unwrap_or((GL_ONE, GL_ZERO));
    (source, if second { GL_ONE } else { destination })
}

impl Renderer {
    /// Sets the GS up for one pass over some geometry, and says whether that could change any pixel.
    #[inline]
    pub(super) fn prepare_gs(&mut self, scene: &Scene, second: bool) -> Result<bool> {
        if second != self.pass.is_second {
            self.dirty |= Dirty::TEXTURE | Dirty::FRAGMENT;
        }
        if self.dirty.contains(Dirty::TEXTURE) {
            self.set_texture(scene, second)?;
            self.dirty.remove(Dirty::TEXTURE);
        }
        if self.dirty.take(Dirty::FRAGMENT) {
            let area = scissored(scene.state).and_then(|area| area.intersection(scene.state.viewport.area));
            if !self.set_fragment_operations(scene.state, area, second) {
                self.dirty |= Dirty::FRAGMENT;
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn set_texture(&mut self, scene: &Scene, second: bool) -> Result {
        let mut pass = Pass::UNTEXTURED;
        if let Some(texture) = scene.textures.active(scene.state) {
            let sampling = texture.sampling(&scene.state.texturing, second, self.vram.capacity())?;
            pass = sampling.pass;
            // Only a triangle has a footprint to choose a level by.
            let tex1 = sampling.tex1.with_lcm(!pass.needs_lod || self.class != Class::Triangles);
            self.vram.bind(
                &sampling.image,
                sampling.tex0,
                texture.parameters.priority,
                &mut self.gs,
                &mut self.stream,
            )?;
            self.gs.set(Reg::Tex1_1, tex1);
            self.gs.set(Reg::Clamp1, sampling.clamp);
            self.gs.commit(&mut self.stream);
        }
        if pass != self.pass {
            self.pass = pass;
            self.dirty |= Dirty::SETTINGS;
        }
        Ok(())
    }

    /// Says whether anything can be drawn: `area` is where.
    pub(super) fn set_fragment_operations(
        &mut self,
        state: &State,
        area: Option<Rectangle>,
        second: bool,
    ) -> bool {
        let (Some(area), Some(equation)) = (area, blend::equation(blend_factors(state, second))) else {
            return false;
        };
        let tests_depth = state.has(Capabilities::DEPTH_TEST);
        if tests_depth && let Some(sense) = DepthSense::suiting(state.depth.function) {
            self.turn_depth(sense);
        }
        let writes_depth = tests_depth && state.depth.writes;
        let depth = match depth_test(if tests_depth { state.depth.function } else { GL_ALWAYS }) {
            DepthTest::Greater if second && writes_depth => DepthTest::GEqual,
            test => test,
        };
        let (function, reference) = state.color.alpha_test;
        let test = Test::new().with_ate(state.has(Capabilities::ALPHA_TEST)).with_atst(alpha_test(function));
        let test = test.with_aref(round(reference * f32::from(UNIT)) as u8).with_zte(true).with_ztst(depth);
        let [r, g, b, _] = state.fog.color.map(|value| if second { 0 } else { u8::from_fraction(value) });

        self.set_buffers(state, state.color.writes, writes_depth && !second, area);
        self.gs.set(Reg::Test1, test);
        self.gs.set(Reg::Alpha1, equation);
        self.gs.set(Reg::FogCol, FogCol::new().with_r(r).with_g(g).with_b(b));
        self.gs.commit(&mut self.stream);
        true
    }

    /// The PRIM bits that do not depend on the primitive.
    pub(super) fn prim(&self, state: &State) -> Prim {
        let blends = state.has(Capabilities::BLEND) || self.pass.is_second;
        Prim::new().with_tme(self.pass.is_textured).with_fge(state.has(Capabilities::FOG)).with_abe(blends)
    }
}
