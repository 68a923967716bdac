//! When a [`Chain`] starts, and how it goes on.

use crate::context::{Context, Waiting};
use crate::error::Result;
use crate::geometry::{Class, Mode, Run};
use crate::render::{Chain, Dirty};
use crate::state::MatrixMode;

/// About eight triangles. Linking VU1's stages costs the EE more than a shorter chain would gain by them.
const WORTH_STAGES: usize = 160;
/// After a chain that nothing joined, so many changes of matrix or material pass before the next is tried. A program
/// that sets other state for every drawing would otherwise pay for a chain each time.
pub(super) const DELAY: u8 = 16;

impl Context {
    /// [`Context::settle`] for a change to the current matrix or the material, when vertices are waiting. One small
    /// drawing with its own is likely to be followed by more, so it starts a chain for them if it can.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_objects")]
    pub(super) fn settle_or_chain(&mut self) -> Result {
        let small_class = self.run.as_ref().filter(|run| run.is_one_batch()).map(|run| run.form.class);
        self.draw_waiting()?;
        match small_class {
            Some(class) if self.chain_delay == 0 => self.try_to_start_chain(class),
            _ => self.chain_delay = self.chain_delay.saturating_sub(1),
        }
        Ok(())
    }

    /// Makes ready for a change of material outside any primitive. A chain goes on, with the material before its next
    /// drawing.
    #[inline]
    pub(super) fn settle_for_material(&mut self) {
        if self.waiting == Waiting::Vertices {
            let settled = self.settle_or_chain();
            self.errors.note(settled);
        }
        if let Some(run) = &mut self.run {
            run.ask_for_material();
        }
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
        let Some(run) = &self.run else { return false };
        if !run.has_room() && (run.needs_material || self.renderer.dirty.contains(Dirty::POSITIONS)) {
            let class = run.form.class;
            self.draw_run();
            self.start_chain(class, self.renderer.best_chain(&self.state));
        }
        let Some(run) = &mut self.run else { return false };
        if run.needs_material && !self.renderer.chain_material(&self.state, run) {
            return false;
        }
        self.primitive.try_chain(mode, run, (&self.matrices.modelview.top, &mut self.renderer.dirty))
    }

    /// One that is not the best is kept short.
    #[inline(never)]
    fn start_chain(&mut self, class: Class, chain: Chain) {
        let is_best = self.renderer.best_chain(&self.state) == chain;
        let most_qwords = if is_best { usize::MAX } else { WORTH_STAGES };
        let run = self.run.insert(Run::chained(self.renderer.open_region(), class, chain, most_qwords));
        run.needs_material = self.renderer.dirty.contains(Dirty::MATERIALS);
        self.is_chaining = true;
        // Its first batch needs a matrix too.
        self.renderer.dirty |= Dirty::MODELVIEW;
    }
}
