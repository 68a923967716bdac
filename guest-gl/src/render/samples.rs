//! Multisampling. The window has two whole sets of buffers, and everything is drawn into both, a quarter of a pixel
//! to either side. The GS's two read circuits each show one, and the picture is their mean.

use super::gs::SUBPIXELS;
use super::{Dirty, Renderer};
use crate::error::Result;
use crate::state::{Extras, State};

/// Where in a pixel the two samples lie.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pattern {
    /// Both in the middle, for what is already made of pixels.
    #[default]
    Centred,
    Diagonal,
}

impl Pattern {
    pub fn for_geometry(state: &State) -> Self {
        if state.uses(Extras::MULTISAMPLE) { Self::Diagonal } else { Self::Centred }
    }
}

/// The one that is being drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sample {
    pub is_second: bool,
    pattern: Pattern,
}

impl Sample {
    /// From the middle of the pixel, in the GS's steps, both across and down.
    pub fn shift(self) -> i16 {
        const QUARTER: i16 = SUBPIXELS as i16 / 4;
        match self.pattern {
            Pattern::Centred => 0,
            Pattern::Diagonal if self.is_second => QUARTER,
            Pattern::Diagonal => -QUARTER,
        }
    }
}

impl Renderer {
    /// Whether a drawing has yet to be handed to [`Self::each_sample`].
    pub(super) fn needs_each_sample(&self) -> bool {
        self.framebuffer.has_samples() && !self.framebuffer.is_taking_samples
    }

    /// Calls `draw` for each sample of the surface, which as a rule has one.
    #[cold]
    #[inline(never)]
    pub(super) fn each_sample(
        &mut self,
        pattern: Pattern,
        draw: &mut dyn FnMut(&mut Self) -> Result,
    ) -> Result {
        if !self.framebuffer.has_samples() {
            return draw(self);
        }
        let outer = self.framebuffer.sample;
        let is_nested = core::mem::replace(&mut self.framebuffer.is_taking_samples, true);
        // Each drawing starts with the sample that the last one ended with, which halves the changes of buffer.
        let result = [outer.is_second, !outer.is_second].into_iter().try_for_each(|is_second| {
            self.choose_sample(Sample { is_second, pattern });
            draw(self)
        });
        self.framebuffer.is_taking_samples = is_nested;
        if is_nested {
            self.choose_sample(outer);
        }
        result
    }

    /// The same for passes over whole buffers, which cannot fail.
    pub(super) fn cover_each_sample(&mut self, mut cover: impl FnMut(&mut Self)) {
        _ = self.each_sample(Pattern::Centred, &mut |renderer| {
            cover(renderer);
            Ok(())
        });
    }

    pub(super) fn choose_sample(&mut self, sample: Sample) {
        if core::mem::replace(&mut self.framebuffer.sample, sample) != sample {
            self.dirty |= Dirty::FRAGMENT;
        }
    }
}
