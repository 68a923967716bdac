//! Chains: runs of small drawings that differ only in the modelview matrix or the material, such as debris.
//!
//! Each drawing is one batch with those before it, written straight into the run's region. That is what VU1 would
//! get if each were drawn alone, so the depths are the same, but the EE need not look at the state again.

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::drawing::has_early_passes;
use super::layout::{MATERIAL_SIZE, MATERIALS, MODELVIEW, STAGE_LOD, STAGE_TWO_SIDES};
use super::route::Route;
use super::stream::{Region, codes};
use super::vu1::unpack;
use super::{Dirty, Inputs, Renderer};
use crate::error::Result;
use crate::geometry::{Form, Run};
use crate::state::{Capabilities, Extras, State};
use crate::types::GL_FILL;

/// How VU1 takes a chain's batches.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Chain {
    /// The general program, which is always at address zero, is started afresh to read each matrix.
    Alone,
    /// [`Route::BY_FACING`]. A program that follows a stage reads the matrix for every batch.
    ByFacing,
}

impl Chain {
    /// `first` comes before the others.
    #[inline(always)]
    pub const fn codes_before_matrix(first: VifCode) -> Qword {
        let wait = VifCode::of(Command::Flushe, 0);
        codes([first, wait, VifCode::stcycl(1, 1), unpack(MODELVIEW, 4).code()])
    }

    pub const fn code_after_matrix(self) -> VifCode {
        match self {
            Self::Alone => VifCode::of(Command::Mscal, 0),
            Self::ByFacing => VifCode::of(Command::Nop, 0),
        }
    }
}

impl Renderer {
    /// Whether more drawings like the one just made would each need only its matrix and its batch. They must take one
    /// pass, or where they overlap the passes would come in another order.
    #[inline]
    pub fn can_draw_chain(&self, state: &State) -> bool {
        let is_set_up = !self.dirty.intersects(Dirty::SETTINGS | Dirty::TEXTURE | Dirty::FRAGMENT);
        is_set_up
            && self.vu1.runs_general_alone()
            && !self.vu1.has_user_program()
            && !self.settings.offsets_texcoords
            && !self.pass.has_second
            && !has_early_passes(state)
            && !state.has(Capabilities::TEXTURE_GEN)
            && !state.uses(Extras::MATRIX_PALETTE | Extras::SECOND_TEXTURE | Extras::CUBE_MAP)
    }

    /// The quickest way for a long chain. [`Chain::ByFacing`] suits triangles that would be drawn one at a time only
    /// because their two sides are lit.
    #[inline]
    pub fn best_chain(&self, state: &State) -> Chain {
        let has_only_two_sides = self.settings.stages & (STAGE_TWO_SIDES | STAGE_LOD) == STAGE_TWO_SIDES
            && state.polygon.modes.iter().all(|&mode| mode == GL_FILL)
            && !state.has(Capabilities::CLIP_PLANES | Capabilities::POLYGON_OFFSET_FILL);
        if has_only_two_sides { Chain::ByFacing } else { Chain::Alone }
    }

    /// Puts the materials into a chain that has room, and says whether its next drawing may follow them. It may not if
    /// it is the first with highlights, for the lights were sent without.
    #[inline(never)]
    pub fn chain_material(&mut self, state: &State, run: &mut Run) -> bool {
        if self.settings.general_constants.contains(Dirty::MATERIALS) {
            for side in 0..=u16::from(state.lighting.two_sided) {
                let (record, is_glossy) = self.material_record(state, side.into());
                if is_glossy && !self.vu1.has_highlights {
                    return false;
                }
                let place = unpack(MATERIALS + side * MATERIAL_SIZE, record.len());
                run.add_constants(
                    codes([VifCode::of(Command::Flushe, 0), VifCode::stcycl(1, 1), place.code()]),
                    &record,
                );
            }
            self.dirty |= Dirty::POSITIONS;
        }
        run.needs_material = false;
        true
    }

    /// But for the materials, the state is as it was when [`Self::can_draw_chain`] allowed it.
    #[inline(never)]
    pub(super) fn draw_chain(
        &mut self,
        inputs: &Inputs,
        form: &Form,
        chain: Chain,
        region: Region,
    ) -> Result {
        // The batches bring their own matrices and materials.
        let materials = self.dirty & Dirty::MATERIALS;
        self.dirty.remove(Dirty::POSITIONS | Dirty::MATERIALS);
        self.prepare_constants(inputs, self.settings.general_constants);
        let prepared = match chain {
            // Every chain starts alone, so stages that are linked now were linked for this one.
            Chain::ByFacing if !self.vu1.is_at_gate() => self.prepare_vu1(inputs, form, &Route::BY_FACING),
            Chain::ByFacing | Chain::Alone => Ok(()),
        };
        // VU1 is left with the last batch's matrix.
        self.dirty |= Dirty::MODELVIEW | materials;
        prepared.map(|()| self.stream.refer_to_region(region))
    }
}
