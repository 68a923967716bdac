//! What happens to fragments: texturing, tests, blending and masks, as GS registers.

use ps2_hw::gs::*;

use super::blend::{Channel, Recipe, Scaling};
use super::depth::DepthSense;
use super::framebuffer::ALPHA_BITS;
use super::gs::UNIT;
use super::stencil::Plan;
use super::{Dirty, Inputs, PassKind, Renderer, blend};
use crate::error::Result;
use crate::geometry::Class;
use crate::math::round;
use crate::number::Number;
use crate::state::{Capabilities, Extras, Rectangle, State};
use crate::texture::{Lit, Pass, Purpose, Sampling};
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

/// The passes of the blend that is in force. One that the GS cannot make is left out.
fn recipe(state: &State) -> Option<Recipe> {
    Recipe::of(state.color.blend_factors).filter(|_| state.has(Capabilities::BLEND))
}

/// The equation for a pass, if the GS has it. A second pass adds its share to what the first left.
fn equation(state: &State, pass_kind: PassKind) -> Option<Alpha> {
    if state.has(Capabilities::BLEND) && pass_kind != PassKind::Second && state.color.equation.is_some() {
        return state.color.equation;
    }
    // AA1 blends by coverage, whether blending is on or not.
    let unblended = match state.uses(Extras::EDGE_ANTIALIASING) {
        true => (GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA),
        false => (GL_ONE, GL_ZERO),
    };
    let (source, destination) = match (recipe(state), pass_kind) {
        (Some(Recipe { scaling: Some(Scaling::ByColor { equation, .. }), .. }), PassKind::Factor(_)) => {
            return Some(equation);
        }
        // Pixels and bitmaps are drawn in one pass.
        (Some(Recipe { scaling: Some(_), .. }), PassKind::Raster | PassKind::Bitmap) | (None, _) => unblended,
        (Some(Recipe { sum, .. }), _) => sum.unwrap_or(unblended),
    };
    blend::equation((source, if pass_kind == PassKind::Second { GL_ONE } else { destination }))
}

/// What a pass asks of the texture environment.
fn purpose(state: &State, pass_kind: PassKind) -> Purpose {
    match (pass_kind, coat_gain(state, pass_kind)) {
        (PassKind::Factor(channel), Some(gain)) => {
            let adds_alpha = state.color.blend_factors == blend::BY_COLOR_AND_ALPHA;
            Purpose::Factor { channel: channel.index(), gain, adds_alpha }
        }
        (PassKind::Second, _) => Purpose::Second,
        _ => Purpose::First,
    }
}

fn coat_gain(state: &State, pass_kind: PassKind) -> Option<f32> {
    match matches!(pass_kind, PassKind::Factor(_)).then(|| recipe(state))??.scaling? {
        Scaling::ByColor { gain, .. } => Some(gain),
        Scaling::ByAlpha(_) => None,
    }
}

/// Whether a later pass of the same geometry must still pass the depth test.
fn has_later_pass(state: &State, pass_kind: PassKind) -> bool {
    match pass_kind {
        PassKind::Factor(Channel::Red | Channel::Green) => true,
        PassKind::Factor(_) => recipe(state).is_some_and(|recipe| recipe.sum.is_some()),
        _ => false,
    }
}

impl Renderer {
    /// Sets the GS up for one pass over some geometry, and says whether that could change any pixel.
    #[inline]
    pub(super) fn prepare_gs(&mut self, inputs: &Inputs, pass_kind: PassKind) -> Result<bool> {
        if matches!((pass_kind, self.pass_kind), (PassKind::First, PassKind::First))
            && !self.dirty.intersects(Dirty::TEXTURE | Dirty::FRAGMENT)
        {
            return Ok(true);
        }
        self.change_gs(inputs, pass_kind)
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot_textures")]
    fn change_gs(&mut self, inputs: &Inputs, pass_kind: PassKind) -> Result<bool> {
        self.framebuffer.check_complete()?;
        if core::mem::replace(&mut self.pass_kind, pass_kind) != pass_kind {
            self.dirty |= Dirty::TEXTURE | Dirty::FRAGMENT;
        }
        if self.dirty.contains(Dirty::TEXTURE) {
            self.set_texture(inputs, pass_kind)?;
            self.dirty.remove(Dirty::TEXTURE);
        }
        if self.dirty.intersects(Dirty::FRAGMENT) {
            let is_usual = pass_kind == PassKind::First && !self.dirty.contains(Dirty::TARGET);
            let is_set = is_usual && self.try_to_set_tests(inputs.state);
            if !is_set && !self.set_fragment_operations(inputs.state, pass_kind) {
                return Ok(false);
            }
            self.dirty.remove(Dirty::FRAGMENT);
        }
        Ok(true)
    }

    /// Makes the colour buffer ready for the stencil test, if that is on, and says what else it needs.
    #[inline(never)]
    pub(super) fn prepare_stencil_test(&mut self, state: &State) -> Result<Option<Plan>> {
        let is_on = state.has(Capabilities::STENCIL_TEST) && self.framebuffer.has_stencil();
        let plan = is_on
            .then(|| {
                Plan::new(
                    &state.stencil,
                    self.framebuffer.stencil_values,
                    self.framebuffer.page(state.color.draw_buffer),
                )
            })
            .transpose()?;
        let mask = plan.as_ref().and_then(|plan| plan.mask);
        if core::mem::replace(&mut self.stencil_test, mask) != mask {
            self.dirty |= Dirty::FRAGMENT;
        }
        if let Some(mask) = self.stencil_test.filter(|&mask| self.framebuffer.mask != Some(mask)) {
            self.make_mask(mask);
        }
        Ok(plan)
    }

    /// The usual change is to no texture, or to another 2D one that has been drawn with before, in the same way.
    #[inline]
    fn set_texture(&mut self, inputs: &Inputs, pass_kind: PassKind) -> Result {
        self.vram.release(&self.stream);
        let is_plain = pass_kind == PassKind::First && !self.second_unit.is_set_up;
        let has_texture = inputs.state.has(Capabilities::TEXTURE_1D | Capabilities::TEXTURE_2D)
            || inputs.state.uses(Extras::CUBE_MAP | Extras::SECOND_TEXTURE);
        if is_plain && !has_texture {
            self.set_pass(&Pass::UNTEXTURED);
            return Ok(());
        }
        let is_usual = is_plain && self.settings.class == Class::Triangles;
        let Some(sampling) =
            inputs.textures.last_sampling(inputs.state, self.vram.capacity()).filter(|_| is_usual)
        else {
            return self.set_any_texture(inputs, pass_kind);
        };
        self.bind_sampling(&sampling, sampling.tex1)?;
        self.gs.commit(&mut self.stream);
        self.set_pass(&sampling.pass);
        Ok(())
    }

    #[inline(never)]
    fn set_any_texture(&mut self, inputs: &Inputs, pass_kind: PassKind) -> Result {
        let purpose = purpose(inputs.state, pass_kind);
        let mut pass = Pass::untextured(purpose);
        if let PassKind::Stencil(update) = pass_kind {
            pass = Pass::stencil(update.red(&inputs.state.stencil));
        } else if let Some(texture) = inputs.textures.active(inputs.state, inputs.face) {
            let sampling =
                texture.sampling(inputs.face, &inputs.state.texturing, purpose, self.vram.capacity())?;
            pass = sampling.pass;
            if inputs.state.separates_specular() && !pass.has_second && !pass.is_factor {
                pass = match pass_kind {
                    PassKind::Second => Pass { is_second: true, lit: Lit::Gloss, ..Pass::UNTEXTURED },
                    _ => Pass { has_second: true, lit: Lit::Matte, ..pass },
                };
            }
            // Only a triangle has a footprint to choose a level by.
            let is_fixed = sampling.tex1.lcm() || (pass.needs_lod && self.settings.class != Class::Triangles);
            self.bind_sampling(&sampling, sampling.tex1.with_lcm(is_fixed))?;
            if purpose == Purpose::First {
                texture.remember(sampling, &inputs.state.texturing, self.vram.capacity());
            }
        }
        let second_unit = self.set_second_texture(inputs);
        self.gs.commit(&mut self.stream);
        self.set_pass(&pass);
        second_unit
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot_textures")]
    fn bind_sampling(&mut self, sampling: &Sampling, tex1: Tex1) -> Result {
        let images = (&sampling.image, sampling.clut.as_ref());
        self.vram.bind_texture(images, sampling.tex0, sampling.priority, &mut self.gs, &mut self.stream)?;
        self.gs.set(Reg::Tex1_1, tex1);
        self.gs.set(Reg::Clamp1, sampling.clamp);
        Ok(())
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot_textures")]
    fn set_pass(&mut self, pass: &Pass) {
        if !pass.is_like(&self.pass) {
            if pass.lit != self.pass.lit {
                self.dirty |= Dirty::MATERIALS;
            }
            self.pass = *pass;
            self.dirty |= Dirty::STAGES;
        } else if pass.needs_lod && pass.size != self.pass.size {
            self.pass.size = pass.size;
            self.dirty |= Dirty::TEXELS;
        }
    }

    /// The short form of [`Self::set_fragment_operations`], for a first pass when only [`Dirty::TESTS`] has changed.
    /// It alters those fields of the registers as they stand. Says whether that was enough.
    #[inline(never)]
    fn try_to_set_tests(&mut self, state: &State) -> bool {
        if self.second_unit.is_set_up || state.uses(Extras::EDGE_ANTIALIASING) {
            return false;
        }
        let equation = match state.has(Capabilities::BLEND) {
            true => state.color.equation.or(state.color.one_pass_equation),
            false => Some(blend::REPLACE),
        };
        let Some(equation) = equation else { return false };
        let tests_depth = self.tests_depth(state);
        let function = if tests_depth { state.depth.function } else { GL_ALWAYS };
        if DepthSense::suiting(function).is_some_and(|sense| sense != self.framebuffer.sense) {
            return false;
        }
        let zbuf = Zbuf::from_bits(self.gs.get(Reg::Zbuf1));
        let test = Test::from_bits(self.gs.get(Reg::Test1)).with_ztst(depth_test(function));
        self.gs.set(Reg::Zbuf1, zbuf.with_zmsk(!(tests_depth && state.depth.writes)));
        self.gs.set(Reg::Test1, test.with_ate(state.has(Capabilities::ALPHA_TEST)));
        self.gs.set(Reg::Alpha1, equation);
        self.gs.commit(&mut self.stream);
        true
    }

    pub(super) fn tests_depth(&self, state: &State) -> bool {
        state.has(Capabilities::DEPTH_TEST) && self.framebuffer.surface.depth_page.is_some()
    }

    /// Says whether anything can be drawn.
    #[inline(never)]
    pub(super) fn set_fragment_operations(&mut self, state: &State, pass_kind: PassKind) -> bool {
        let is_raster = matches!(pass_kind, PassKind::Raster | PassKind::Bitmap);
        let area = if is_raster { self.scissored(state) } else { self.drawable_area(state) };
        let second = pass_kind == PassKind::Second;
        let (Some(area), Some(equation)) = (area, equation(state, pass_kind)) else {
            return false;
        };
        let tests_depth = self.tests_depth(state);
        if tests_depth && let Some(sense) = DepthSense::suiting(state.depth.function) {
            self.turn_depth(sense);
        }
        let writes_depth = tests_depth && state.depth.writes;
        let depth = match (depth_test(if tests_depth { state.depth.function } else { GL_ALWAYS }), pass_kind)
        {
            (DepthTest::Greater, PassKind::Second) if writes_depth => DepthTest::GEqual,
            (_, PassKind::Stencil(update)) if !update.tests_depth => DepthTest::Always,
            (test, _) => test,
        };
        let test = Test::new().with_zte(true).with_ztst(depth);
        if let PassKind::Stencil(update) = pass_kind {
            self.set_stencil_target(state, update, test, area);
        } else {
            self.set_color_target(
                state,
                test,
                writes_depth && !second && !has_later_pass(state, pass_kind),
                area,
            );
            self.restrict_to(pass_kind);
            let [r, g, b, _] = state.fog.color.map(|value| if second { 0 } else { u8::from_fraction(value) });
            self.gs.set(Reg::Alpha1, equation);
            self.gs.set(Reg::FogCol, FogCol::new().with_r(r).with_g(g).with_b(b));
        }
        if self.second_unit.is_set_up {
            self.set_second_target();
        }
        self.gs.commit(&mut self.stream);
        if let (Some(scaling), PassKind::First) = (state.first_coat(), pass_kind) {
            self.send_coats(scaling);
        }
        true
    }

    /// Keeps a pass that scales what is there to its own channels, and a bitmap to its set bits.
    fn restrict_to(&mut self, pass_kind: PassKind) {
        let kept = match pass_kind {
            PassKind::Factor(channel) => {
                // Its alpha is not the fragment's.
                self.gs.set(Reg::Test1, Test::from_bits(self.gs.get(Reg::Test1)).with_ate(false));
                channel.kept_bits()
            }
            PassKind::Bitmap => {
                let test = Test::from_bits(self.gs.get(Reg::Test1)).with_afail(AlphaFail::Keep);
                return self
                    .gs
                    .set(Reg::Test1, test.with_ate(true).with_atst(AlphaTest::NotEqual).with_aref(0));
            }
            _ => return,
        };
        let frame = Frame::from_bits(self.gs.get(Reg::Frame1));
        self.gs.set(Reg::Frame1, frame.with_fbmsk(frame.fbmsk() | kept));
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
    pub(super) fn prim(&self, state: &State, class: Class) -> Prim {
        if self.pass.is_stencil {
            return Prim::new().with_abe(true);
        }
        let blends = state.has(Capabilities::BLEND) || self.pass.is_second;
        let prim = Prim::new()
            .with_tme(self.pass.is_textured)
            .with_fge(state.has(Capabilities::FOG) && !self.pass.is_factor)
            .with_abe(blends);
        // As in OpenGL, coverage shows only through a blend by the source's alpha.
        let is_smooth = class == Class::Lines
            && state.has(Capabilities::LINE_SMOOTH)
            && state.has(Capabilities::BLEND)
            && state.color.blend_factors.0 == GL_SRC_ALPHA
            && round(state.line.width) <= 1;
        prim.with_aa1(is_smooth || state.uses(Extras::EDGE_ANTIALIASING))
    }
}
