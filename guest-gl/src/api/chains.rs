//! When a [`Chain`] starts, and how it goes on.

use crate::context::{Context, Waiting};
use crate::error::Result;
use crate::geometry::{Class, Mode, Run};
use crate::render::{Chain, Dirty};
use crate::state::MatrixMode;

/// About eight triangles. Linking VU1's stages costs the EE more than a shorter chain would gain by them.
const WORTH_STAGES: usize = 160;
/// After a chain that nothing joined, so many changes of matrix pass before the next is tried. A program that sets other
/// state for every drawing would otherwise pay for a chain each time.
pub(super) const DELAY: u8 = 16;

impl Context {
    /// [`Context::settle`] for a change to the current matrix, when vertices are waiting. One small drawing with a
    /// matrix of its own is likely to be followed by more, so it starts a chain for them if it can.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_objects")]
    pub(super) fn settle_for_matrix(&mut self) -> Result {
        let small_class = self.run.as_ref().filter(|run| run.is_one_batch()).map(|run| run.form.class);
        self.draw_waiting()?;
        match small_class {
            Some(class) if self.chain_delay == 0 => self.try_to_start_chain(class),
            _ => self.chain_delay = self.chain_delay.saturating_sub(1),
        }
        Ok(())
    }

    #[inline(never)]
    fn try_to_start_chain(&mut self, class: Class) {
        if self.state.transform.mode == MatrixMode::Modelview && self.renderer.can_draw_chain(&self.state) {
            self.start_chain(class, Chain::Alone);
            self.waiting = Waiting::Chain;
        }
    }

    /// Adds the primitive to the open chain, or to another if that is full, and says whether it could.
    #[inline(never)]
    pub(super) fn try_to_chain(&mut self, mode: Mode) -> bool {
        if let Some(run) = &self.run
            && !run.has_room()
            && self.renderer.dirty.contains(Dirty::POSITIONS)
        {
            let class = run.form.class;
            self.draw_run();
            self.start_chain(class, self.renderer.best_chain(&self.state));
        }
        let modelview = (&self.matrices.modelview.top, &mut self.renderer.dirty);
        self.run.as_mut().is_some_and(|run| self.primitive.try_chain(mode, run, modelview))
    }

    /// Makes ready for a change of material between a chain's drawings. The chain goes on after it, for an object that
    /// flies apart has several materials.
    #[inline(never)]
    pub(super) fn split_chain(&mut self) {
        if let Some(Run { chain: Some(chain), form, in_batch: 1.., .. }) = self.run {
            self.draw_run();
            self.start_chain(form.class, chain);
        }
    }

    /// One that is not the best is kept short.
    #[inline(never)]
    fn start_chain(&mut self, class: Class, chain: Chain) {
        let is_best = self.renderer.best_chain(&self.state) == chain;
        let most_qwords = if is_best { usize::MAX } else { WORTH_STAGES };
        self.run = Some(Run::chained(self.renderer.open_region(), class, chain, most_qwords));
        self.is_chaining = true;
        // Its first batch needs a matrix too.
        self.renderer.dirty |= Dirty::MODELVIEW;
    }
}
