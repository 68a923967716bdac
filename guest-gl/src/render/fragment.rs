//! What happens to fragments: texturing, tests, blending and masks, as GS registers.

use ps2_hw::gs::*;

use super::depth::DepthSense;
use super::framebuffer::ALPHA_BITS;
use super::gs::UNIT;
use super::stencil::Plan;
use super::{Coat, Dirty, Renderer, Scene, blend};
use crate::error::Result;
use crate::geometry::Class;
use crate::math::round;
use crate::number::Number;
use crate::state::{Capabilities, Extras, Rectangle, State};
use crate::texture::Pass;
use crate::types::*;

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

/// The equation in force, if the GS has it. A second pass adds its share to what the first left.
fn equation(state: &State, second: bool) -> Option<Alpha> {
    let blends = state.has(Capabilities::BLEND);
    if blends && !second && state.color.equation.is_some() {
        return state.color.equation;
    }
    // AA1 blends by coverage, whether blending is on or not.
    let unblended = match state.uses(Extras::EDGE_ANTIALIASING) {
        true => (GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA),
        false => (GL_ONE, GL_ZERO),
    };
    let factors = Some(state.color.blend_factors).filter(|&pair| blends && blend::equation(pair).is_some());
    let (source, destination) = factors.unwrap_or(unblended);
    blend::equation((source, if second { GL_ONE } else { destination }))
}

impl Renderer {
    /// Sets the GS up for one pass over some geometry, and says whether that could change any pixel.
    #[inline]
    pub(super) fn prepare_gs(&mut self, scene: &Scene, coat: Coat) -> Result<bool> {
        if matches!((coat, self.coat), (Coat::First, Coat::First))
            && !self.dirty.intersects(Dirty::TEXTURE | Dirty::FRAGMENT)
        {
            return Ok(true);
        }
        self.change_gs(scene, coat)
    }

    #[inline(never)]
    fn change_gs(&mut self, scene: &Scene, coat: Coat) -> Result<bool> {
        self.framebuffer.check_complete()?;
        if core::mem::replace(&mut self.coat, coat) != coat {
            self.dirty |= Dirty::TEXTURE | Dirty::FRAGMENT;
        }
        if self.dirty.contains(Dirty::TEXTURE) {
            self.set_texture(scene, coat)?;
            self.dirty.remove(Dirty::TEXTURE);
        }
        if self.dirty.contains(Dirty::FRAGMENT) {
            let area =
                self.scissored(scene.state).and_then(|area| area.intersection(scene.state.viewport.area));
            if !self.set_fragment_operations(scene.state, area, coat) {
                return Ok(false);
            }
            self.dirty.remove(Dirty::FRAGMENT);
        }
        Ok(true)
    }

    /// Makes the colour buffer ready for the stencil test, if that is on, and says what else it needs.
    pub(super) fn prepare_stencil_test(&mut self, state: &State) -> Result<Option<Plan>> {
        let is_on = state.has(Capabilities::STENCIL_TEST) && self.framebuffer.has_stencil();
        let plan = is_on
            .then(|| Plan::new(&state.stencil, self.framebuffer.page(state.color.draw_buffer)))
            .transpose()?;
        self.stencil_test = plan.as_ref().and_then(|plan| plan.mask);
        if let Some(mask) = self.stencil_test.filter(|&mask| self.framebuffer.mask != Some(mask)) {
            self.make_mask(mask);
        }
        Ok(plan)
    }

    fn set_texture(&mut self, scene: &Scene, coat: Coat) -> Result {
        let (mut pass, second) = (Pass::UNTEXTURED, coat == Coat::Second);
        self.vram.release(&self.stream);
        if let Coat::Stencil(update) = coat {
            pass = Pass::stencil(update.red(&scene.state.stencil));
        } else if let Some(texture) = scene.textures.active(scene.state, scene.face) {
            let sampling =
                texture.sampling(scene.face, &scene.state.texturing, second, self.vram.capacity())?;
            pass = sampling.pass;
            // Only a triangle has a footprint to choose a level by.
            let tex1 = sampling
                .tex1
                .with_lcm(sampling.tex1.lcm() || (pass.needs_lod && self.class != Class::Triangles));
            let images = (&sampling.image, sampling.clut.as_ref());
            self.vram.bind_texture(
                images,
                sampling.tex0,
                texture.parameters.priority,
                &mut self.gs,
                &mut self.stream,
            )?;
            self.gs.set(Reg::Tex1_1, tex1);
            self.gs.set(Reg::Clamp1, sampling.clamp);
        }
        let second_unit = self.set_second_texture(scene);
        self.gs.commit(&mut self.stream);
        if pass != self.pass {
            self.pass = pass;
            self.dirty |= Dirty::SETTINGS;
        }
        second_unit
    }

    /// Says whether anything can be drawn: `area` is where.
    pub(super) fn set_fragment_operations(
        &mut self,
        state: &State,
        area: Option<Rectangle>,
        coat: Coat,
    ) -> bool {
        let second = coat == Coat::Second;
        let (Some(area), Some(equation)) = (area, equation(state, second)) else {
            return false;
        };
        let tests_depth =
            state.has(Capabilities::DEPTH_TEST) && self.framebuffer.surface.depth_page.is_some();
        if tests_depth && let Some(sense) = DepthSense::suiting(state.depth.function) {
            self.turn_depth(sense);
        }
        let writes_depth = tests_depth && state.depth.writes;
        let depth = match (depth_test(if tests_depth { state.depth.function } else { GL_ALWAYS }), coat) {
            (DepthTest::Greater, Coat::Second) if writes_depth => DepthTest::GEqual,
            (_, Coat::Stencil(update)) if !update.tests_depth => DepthTest::Always,
            (test, _) => test,
        };
        let test = Test::new().with_zte(true).with_ztst(depth);
        if let Coat::Stencil(update) = coat {
            self.set_stencil_target(state, update, test, area);
        } else {
            self.set_color_target(state, test, writes_depth && !second, area);
            let [r, g, b, _] = state.fog.color.map(|value| if second { 0 } else { u8::from_fraction(value) });
            self.gs.set(Reg::Alpha1, equation);
            self.gs.set(Reg::FogCol, FogCol::new().with_r(r).with_g(g).with_b(b));
        }
        if self.has_second_unit {
            self.set_second_target();
        }
        self.gs.commit(&mut self.stream);
        true
    }

    /// `test` has the depth test.
    fn set_color_target(&mut self, state: &State, test: Test, writes_depth: bool, area: Rectangle) {
        let (function, reference) = state.color.alpha_test;
        let test = test.with_ate(state.has(Capabilities::ALPHA_TEST)).with_atst(alpha_test(function));
        let test =
            test.with_aref(round(reference * f32::from(UNIT)) as u8).with_afail(state.color.alpha_fail);
        let Some(mask) = self
            .stencil_test
            .filter(|_| state.has(Capabilities::STENCIL_TEST) && self.framebuffer.has_stencil())
        else {
            self.set_buffers(state, 0, writes_depth, area);
            self.set_quirks(state.extras);
            let tests_destination = state.uses(Extras::DESTINATION_ALPHA_TEST);
            return self
                .gs
                .set(Reg::Test1, test.with_date(tests_destination).with_datm(state.color.destination_alpha));
        };
        // The stencil test has the alpha, whatever the program masks.
        self.set_buffers(state, ALPHA_BITS, writes_depth, area);
        if mask.is_once {
            let frame = Frame::from_bits(self.gs.get(Reg::Frame1));
            self.gs.set(Reg::Frame1, frame.with_fbmsk(frame.fbmsk() & !ALPHA_BITS));
        }
        self.set_quirks(state.extras | Extras::ALPHA_CORRECTION);
        self.gs.set(Reg::Test1, test.with_date(true));
    }

    /// Sets the switches that only the GS has.
    pub(super) fn set_quirks(&mut self, extras: Extras) {
        let switch = |extra| Switch::new().with_on(extras.contains(extra));
        let rows = match (extras.contains(Extras::SKIP_EVEN_ROWS), extras.contains(Extras::SKIP_ODD_ROWS)) {
            (true, _) => ScanMask::Even,
            (_, true) => ScanMask::Odd,
            _ => ScanMask::None,
        };
        self.gs.set(Reg::ColClamp, Switch::new().with_on(!extras.contains(Extras::COLOR_WRAP)));
        self.gs.set(Reg::Pabe, switch(Extras::BLEND_BY_PIXEL));
        self.gs.set(Reg::Fba1, switch(Extras::ALPHA_CORRECTION));
        self.gs.set(Reg::ScanMsk, ScanMsk::new().with_msk(rows));
    }

    /// The PRIM bits that do not depend on the primitive.
    pub(super) fn prim(&self, state: &State) -> Prim {
        if self.pass.is_stencil {
            return Prim::new().with_abe(true);
        }
        let blends = state.has(Capabilities::BLEND) || self.pass.is_second;
        let prim = Prim::new()
            .with_tme(self.pass.is_textured)
            .with_fge(state.has(Capabilities::FOG))
            .with_abe(blends);
        prim.with_aa1(state.uses(Extras::EDGE_ANTIALIASING))
    }
}
