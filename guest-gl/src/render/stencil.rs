//! The stencil buffer, which the GS does not have.
//!
//! Its values are the reds of a 16-bit picture, and its operations are blends: geometry is drawn into that in passes
//! of its own. For the test, the picture is boiled down to one bit in the colour buffer's alpha, which the GS can test.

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

/// The pixels where the stencil equals a value, or where it does not, have the top bit of their alpha clear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mask {
    reference: u8,
    passes_if_equal: bool,
    /// Whether drawing a pixel makes it fail from then on. The stencil picture's own alpha then has the mask too.
    pub is_once: bool,
    page: u32,
}

/// One pass over some geometry that changes the stencil.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Update {
    operation: GLenum,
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
    pub updates: [Option<Update>; 3],
    /// Whether any fragment can pass.
    pub passes: bool,
}

fn reference(stencil: &Stencil) -> u8 {
    stencil.test.1.clamp(0, MOST.into()) as u8
}

impl Plan {
    /// For drawing into the colour buffer at `page`.
    pub fn new(stencil: &Stencil, page: u32) -> Result<Self> {
        let ((function, _, bits), reference) = (stencil.test, reference(stencil));
        let is_frozen = stencil.write_mask & u32::from(MOST) == 0;
        let [on_fail, on_hidden, on_pass] = if is_frozen { [GL_KEEP; 3] } else { stencil.operations };
        let update =
            |operation, tests_depth| (operation != GL_KEEP).then_some(Update { operation, tests_depth });
        let passes_if_equal = match (function, reference) {
            (GL_NEVER, _) | (GL_GREATER, 0) => {
                return Ok(Self { mask: None, updates: [update(on_fail, false), None, None], passes: false });
            }
            (GL_ALWAYS, _) | (GL_LEQUAL, 0) => {
                // The GS cannot draw only what is hidden. So all is drawn, and what is not hidden is undone.
                let (all, undoing) = match on_hidden {
                    _ if on_hidden == on_pass => {
                        return Ok(Self {
                            mask: None,
                            updates: [update(on_pass, false), None, None],
                            passes: true,
                        });
                    }
                    GL_INCR | GL_INCR_WRAP_EXT => (GL_INCR_WRAP_EXT, GL_DECR_WRAP_EXT),
                    GL_DECR | GL_DECR_WRAP_EXT => (GL_DECR_WRAP_EXT, GL_INCR_WRAP_EXT),
                    GL_KEEP | GL_INVERT => (on_hidden, on_hidden),
                    _ => return Err(Error::UnsupportedStencil),
                };
                let updates = [update(all, false), update(undoing, true), update(on_pass, true)];
                return Ok(Self { mask: None, updates, passes: true });
            }
            (GL_EQUAL, _) | (GL_GEQUAL, 0) => true,
            (GL_NOTEQUAL, _) | (GL_LESS, 0) => false,
            _ => return Err(Error::UnsupportedStencil),
        };
        let is_once = match (on_pass, passes_if_equal, reference) {
            (GL_KEEP, ..) | (GL_REPLACE, true, _) | (GL_ZERO | GL_DECR, true, 0) | (GL_INCR, true, MOST) => {
                false
            }
            (_, true, _) | (GL_REPLACE, false, _) | (GL_ZERO, false, 0) => true,
            _ => return Err(Error::UnsupportedStencil),
        };
        let is_whole = bits & u32::from(MOST) == MOST.into();
        Error::UnsupportedStencil.unless(is_whole && [on_fail, on_hidden] == [GL_KEEP; 2])?;
        let updates = [update(on_pass, true).filter(|_| is_once), None, None];
        Ok(Self { mask: Some(Mask { reference, passes_if_equal, is_once, page }), updates, passes: true })
    }
}

fn red(value: u8) -> Rgbaq {
    Rgbaq::new().with_r(value * STEP)
}

impl Renderer {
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
        }
    }

    /// Aims at the stencil picture. `test` has the depth test.
    pub(super) fn set_stencil_target(&mut self, state: &State, update: Update, test: Test, area: Rectangle) {
        let is_once = self.stencil_test.is_some();
        self.set_plain_target(self.stencil_frame(state.stencil.write_mask), area);
        let mut quirks = if is_once { Extras::ALPHA_CORRECTION } else { Extras::empty() };
        quirks.set(Extras::COLOR_WRAP, matches!(update.operation, GL_INCR_WRAP_EXT | GL_DECR_WRAP_EXT));
        self.set_quirks(quirks);
        self.gs.set(Reg::Test1, test.with_date(is_once));
        self.gs.set(Reg::Alpha1, update.equation());
        self.framebuffer.mask.take_if(|_| !is_once);
    }

    /// Works out the result of the test for every pixel.
    #[cold]
    pub(super) fn make_mask(&mut self, mask: Mask) {
        let (surface, counts) = (self.framebuffer.surface, self.stencil_frame(GLuint::MAX));
        let (colors, area) = (surface.frame(mask.page, surface.psm), surface.area());
        let shift = |renderer: &mut Self, operation| {
            renderer.set_plain_target(counts, area);
            renderer.set_quirks(Extras::COLOR_WRAP);
            renderer.gs.set(Reg::Alpha1, Update { operation, tests_depth: false }.equation());
            renderer.cover(Prim::new().with_abe(true), red(mask.reference), 0);
        };
        // Now the reference is black, which the GS can read as clear. This also wipes the picture's alpha.
        if core::mem::replace(&mut self.framebuffer.has_stencil_alpha, mask.is_once) || mask.reference != 0 {
            shift(self, GL_DECR);
        }
        self.set_plain_target(colors.with_fbmsk(!ALPHA_BITS), area);
        let mut test = Test::new();
        if !mask.passes_if_equal {
            self.cover(Prim::new(), Rgbaq::new().with_a(UNIT), 0);
            test = test.with_ate(true).with_atst(AlphaTest::NotEqual);
        }
        self.gs
            .set(Reg::TexA, TexA::new().with_aem(true).with_ta0(if mask.passes_if_equal { UNIT } else { 1 }));
        self.copy(counts, Prim::new(), test);
        self.gs.set(Reg::TexA, TEXEL_ALPHA);
        if mask.reference != 0 {
            shift(self, GL_INCR);
        }
        if mask.is_once {
            self.set_plain_target(counts.with_fbmsk(!ALPHA_BITS), area);
            self.copy(colors, Prim::new(), Test::new());
        }
        self.framebuffer.mask = Some(mask);
        self.dirty |= Dirty::FRAGMENT;
    }
}
