//! The stencil buffer, which the GS does not have.
//!
//! Its values are the reds of a 16-bit picture, and its operations are blends: geometry is drawn into that in passes
//! of its own. For the test, the picture is boiled down to one bit in the colour buffer's alpha, which the GS can test.
//! The EE keeps track of the values that may be in it, which are seldom many.

use ps2_hw::gs::BlendColor::{Dest, Source, Zero};
use ps2_hw::gs::*;

use super::framebuffer::ALPHA_BITS;
use super::gs::{TEXEL_ALPHA, UNIT};
use super::surface::NARROW;
use super::{Dirty, Renderer, blend};
use crate::error::{Error, Result};
use crate::state::{Extras, Rectangle, State, Stencil};
use crate::types::*;

pub const BITS: u32 = 5;
const MOST: u8 = (1 << BITS) - 1;
/// The red of the value 1.
const STEP: u8 = 1 << (8 - BITS);

/// A set of stencil values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Values(u32);

impl Values {
    const NONE: Self = Self(0);

    pub const fn only(value: u8) -> Self {
        Self(1 << value)
    }

    fn iter(self) -> impl Iterator<Item = u8> {
        (0..u32::BITS - self.0.leading_zeros())
            .filter(move |value| self.0 >> value & 1 != 0)
            .map(|value| value as u8)
    }

    fn map(self, change: impl Fn(u8) -> u8) -> Self {
        Self(self.iter().fold(0, |set, value| set | 1 << change(value)))
    }

    fn filter(self, holds: impl Fn(u8) -> bool) -> Self {
        Self(self.iter().filter(|&value| holds(value)).fold(0, |set, value| set | 1 << value))
    }

    fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The result of the test, as the top bit of each pixel's alpha: it is clear where the test passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mask {
    /// The function, the reference and the bits that count.
    test: (GLenum, u8, u8),
    /// Whether drawing a pixel makes it fail from then on.
    pub is_once: bool,
    /// Whether the stencil picture's own alpha has the mask too, for the passes that change it.
    guides_updates: bool,
    page: u32,
}

/// The fragments that an [`Update`] is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    All,
    Passing,
    Failing,
}

/// One pass over some geometry that changes the stencil.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Update {
    operation: GLenum,
    reach: Reach,
    pub tests_depth: bool,
}

impl Update {
    pub fn red(self, stencil: &Stencil) -> u8 {
        match self.operation {
            GL_ZERO => 0,
            GL_REPLACE => reference(stencil) * STEP,
            GL_INVERT => u8::MAX,
            _ => STEP,
        }
    }

    fn equation(self) -> Alpha {
        match self.operation {
            GL_INCR | GL_INCR_WRAP_EXT => blend::of(Source, Zero, BlendAlpha::Fix, Dest),
            GL_DECR | GL_DECR_WRAP_EXT => blend::of(Dest, Source, BlendAlpha::Fix, Zero),
            GL_INVERT => blend::of(Source, Dest, BlendAlpha::Fix, Zero),
            _ => blend::of(Source, Zero, BlendAlpha::Fix, Zero),
        }
    }
}

/// How to honour the stencil's state.
pub struct Plan {
    pub mask: Option<Mask>,
    pub updates: [Option<Update>; 4],
    /// Whether any fragment can pass.
    pub passes: bool,
    /// What the stencil may hold after the updates.
    pub values_after: Values,
    /// Whether they may change the result of the test in a way that the mask does not follow.
    pub spoils_mask: bool,
}

fn reference(stencil: &Stencil) -> u8 {
    stencil.test.1.clamp(0, MOST.into()) as u8
}

fn passes((function, reference, bits): (GLenum, u8, u8), value: u8) -> bool {
    // The comparisons' names count from GL_NEVER, with a bit each for less, equal and greater.
    let outcome = ((reference & bits).cmp(&(value & bits)) as i8 + 1) as u32;
    (function - GL_NEVER) >> outcome & 1 != 0
}

/// What an operation makes of a value.
fn operate(operation: GLenum, stencil: &Stencil, value: u8) -> u8 {
    let new = match operation {
        GL_KEEP => value,
        GL_ZERO => 0,
        GL_REPLACE => reference(stencil),
        GL_INVERT => !value,
        GL_INCR => (value + 1).min(MOST),
        GL_DECR => value.saturating_sub(1),
        GL_INCR_WRAP_EXT => value + 1,
        _ => value.wrapping_sub(1),
    };
    let writable = stencil.write_mask as u8;
    (new & writable | value & !writable) & MOST
}

impl Plan {
    /// For drawing into the colour buffer at `page`, while the stencil holds only `values`.
    pub fn new(stencil: &Stencil, values: Values, page: u32) -> Result<Self> {
        let test = (stencil.test.0, reference(stencil), stencil.test.2 as u8 & MOST);
        let is_frozen = stencil.write_mask & u32::from(MOST) == 0;
        let [on_fail, on_hidden, on_pass] = if is_frozen { [GL_KEEP; 3] } else { stencil.operations };
        let passing = |values: Values| values.filter(|value| passes(test, value));
        let failing = |values: Values| values.without(passing(values));
        let after = |values: Values, operation| values.map(|value| operate(operation, stencil, value));
        let after_passing = |values| after(passing(values), on_pass).union(after(passing(values), on_hidden));

        // Fragments may fall on one pixel any number of times.
        let mut values_after = values;
        let mut may_grow = [on_fail, on_hidden, on_pass] != [GL_KEEP; 3];
        while may_grow {
            let more =
                values_after.union(after_passing(values_after)).union(after(failing(values_after), on_fail));
            may_grow = core::mem::replace(&mut values_after, more) != more;
        }
        let update = |operation, reach, tests_depth| {
            (operation != GL_KEEP).then_some(Update { operation, reach, tests_depth })
        };
        let mut plan =
            Self { mask: None, updates: [None; 4], passes: true, values_after, spoils_mask: false };
        if passing(values_after) == Values::NONE {
            plan.updates[0] = update(on_fail, Reach::All, false);
            return Ok(Self { passes: false, ..plan });
        }

        let is_masked = failing(values_after) != Values::NONE;
        let is_once = passing(after(passing(values_after), on_pass)) == Values::NONE;
        let reach = if is_masked { Reach::Passing } else { Reach::All };
        let [first, second, third] = match on_hidden {
            _ if on_hidden == on_pass => [update(on_pass, reach, false), None, None],
            GL_KEEP => [update(on_pass, reach, true), None, None],
            // What is seen uses the mask up, and leaves what is hidden.
            _ if is_once => [update(on_pass, reach, true), update(on_hidden, reach, false), None],
            // The GS cannot draw only what is hidden. So all is drawn, and what is not hidden is undone.
            _ => {
                let (all, undoing) = match on_hidden {
                    GL_INCR | GL_INCR_WRAP_EXT => (GL_INCR_WRAP_EXT, GL_DECR_WRAP_EXT),
                    GL_DECR | GL_DECR_WRAP_EXT => (GL_DECR_WRAP_EXT, GL_INCR_WRAP_EXT),
                    GL_INVERT => (on_hidden, on_hidden),
                    _ => return Err(Error::UnsupportedStencil),
                };
                // They wrap, whatever was asked.
                plan.values_after = Values(u32::MAX);
                [update(all, reach, false), update(undoing, reach, true), update(on_pass, reach, true)]
            }
        };
        plan.updates = [update(on_fail, Reach::Failing, false).filter(|_| is_masked), first, second, third];
        if is_masked {
            let guides_updates = plan.updates.iter().any(Option::is_some);
            plan.mask = Some(Mask { test, is_once, guides_updates, page });
            let follows_passing = if is_once {
                // Hidden fragments use up only the stencil picture's mask. Planar shadows never show that, and
                // would else need a new mask for each polygon.
                on_hidden == GL_KEEP || on_hidden == on_pass
            } else {
                failing(after_passing(values_after)) == Values::NONE
            };
            plan.spoils_mask =
                !follows_passing || passing(after(failing(values_after), on_fail)) != Values::NONE;
        }
        Ok(plan)
    }
}

fn red(value: u8) -> Rgbaq {
    Rgbaq::new().with_r(value * STEP)
}

impl Renderer {
    /// Whether a primitive may change what the test or the operations do to the next one. With `hides`, it may do so
    /// through the depth buffer.
    pub(super) fn stencil_depends_on_order(&self, state: &State, hides: bool) -> bool {
        let [_, on_hidden, on_pass] = state.stencil.operations;
        if state.stencil.operations == [GL_KEEP; 3] || !self.framebuffer.has_stencil() {
            return false;
        }
        let page = self.framebuffer.page(state.color.draw_buffer);
        let Ok(plan) = Plan::new(&state.stencil, self.framebuffer.stencil_values, page) else { return false };
        let is_once = plan.mask.is_some_and(|mask| mask.is_once);
        // The updates meet the depths from before the drawing. Doing one of these too often does no harm.
        let is_repeatable = on_hidden == GL_KEEP && matches!(on_pass, GL_ZERO | GL_REPLACE);
        plan.spoils_mask || (hides && plan.passes && on_hidden != on_pass && !is_once && !is_repeatable)
    }

    /// The stencil picture, with only the bits of its values that `writable` has left open.
    fn stencil_frame(&self, writable: GLuint) -> Frame {
        let frame = self.framebuffer.surface.frame(self.framebuffer.stencil_page().unwrap_or(0), NARROW);
        frame.with_fbmsk(u32::from(!writable as u8 & MOST) * u32::from(STEP))
    }

    pub(super) fn clear_stencil(&mut self, state: &State, area: Rectangle) {
        if self.framebuffer.has_stencil() {
            self.set_plain_target(self.stencil_frame(state.stencil.write_mask), area);
            self.cover(Prim::new(), red(state.stencil.clear as u8 & MOST), 0);
            self.framebuffer.mask = None;
            let old = self.framebuffer.stencil_values;
            let clear = state.stencil.clear as u8;
            let writable = state.stencil.write_mask as u8;
            let new = old.map(|value| (clear & writable | value & !writable) & MOST);
            let is_whole = area == self.framebuffer.surface.area();
            self.framebuffer.stencil_values = if is_whole { new } else { new.union(old) };
        }
    }

    /// Aims at the stencil picture. `test` has the depth test.
    pub(super) fn set_stencil_target(&mut self, state: &State, update: Update, test: Test, area: Rectangle) {
        let is_once = self.stencil_test.is_some_and(|mask| mask.is_once) && update.reach == Reach::Passing;
        let is_guided = update.reach != Reach::All;
        let frame = self.stencil_frame(state.stencil.write_mask);
        let kept = if is_guided && !is_once { ALPHA_BITS } else { 0 };
        self.set_plain_target(frame.with_fbmsk(frame.fbmsk() | kept), area);
        let mut quirks = if is_once { Extras::ALPHA_CORRECTION } else { Extras::empty() };
        quirks.set(Extras::COLOR_WRAP, matches!(update.operation, GL_INCR_WRAP_EXT | GL_DECR_WRAP_EXT));
        self.set_quirks(quirks);
        self.gs.set(Reg::Test1, test.with_date(is_guided).with_datm(update.reach == Reach::Failing));
        self.gs.set(Reg::Alpha1, update.equation());
        self.framebuffer.mask.take_if(|_| !is_guided);
    }

    /// Works out the result of the test for every pixel. That takes two passes over the screen for each value that
    /// passes, or for each that fails if those are fewer.
    #[cold]
    pub(super) fn make_mask(&mut self, mask: Mask) {
        let surface = self.framebuffer.surface;
        let counts = self.stencil_frame(GLuint::MAX);
        let colors = surface.frame(mask.page, surface.psm);
        let area = surface.area();
        let lower = |renderer: &mut Self, amount: u8| {
            renderer.set_plain_target(counts, area);
            renderer.set_quirks(Extras::COLOR_WRAP);
            renderer.gs.set(Reg::Alpha1, blend::of(Dest, Source, BlendAlpha::Fix, Zero));
            renderer.cover(Prim::new().with_abe(true), red(amount & MOST), 0);
        };
        let values = self.framebuffer.stencil_values;
        let passing = values.filter(|value| passes(mask.test, value));
        let marks_passing = 2 * passing.0.count_ones() <= values.0.count_ones();
        let marked = if marks_passing { passing } else { values.without(passing) };

        self.set_plain_target(colors.with_fbmsk(!ALPHA_BITS), area);
        self.cover(Prim::new(), Rgbaq::new().with_a(if marks_passing { UNIT } else { 0 }), 0);
        let mut lowered = 0;
        for value in marked.iter() {
            // Now the value is black, which the GS can read as clear. This also wipes the picture's alpha.
            if core::mem::take(&mut self.framebuffer.has_stencil_alpha) || value != lowered {
                lower(self, value - lowered);
            }
            lowered = value;
            self.set_plain_target(colors.with_fbmsk(!ALPHA_BITS), area);
            self.set_quirks(if marks_passing { Extras::empty() } else { Extras::ALPHA_CORRECTION });
            self.gs.set(Reg::TexA, TexA::new().with_aem(true).with_ta0(UNIT));
            self.copy(counts, Prim::new(), Test::new().with_ate(true).with_atst(AlphaTest::Equal));
        }
        self.gs.set(Reg::TexA, TEXEL_ALPHA);
        if lowered != 0 {
            lower(self, lowered.wrapping_neg());
        }
        if mask.guides_updates {
            self.set_plain_target(counts.with_fbmsk(!ALPHA_BITS), area);
            self.copy(colors, Prim::new(), Test::new());
            self.framebuffer.has_stencil_alpha = true;
        }
        self.framebuffer.mask = Some(mask);
        self.dirty |= Dirty::FRAGMENT;
    }
}
