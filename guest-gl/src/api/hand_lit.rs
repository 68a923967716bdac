//! Primitives whose material changes between their vertices. VU1 has one material for a whole batch, so from
//! such a change to `glEnd`, the EE does the lighting.

use crate::context::Context;
use crate::geometry::Vertex;
use crate::math::Matrix;
use crate::render::Dirty;
use crate::state::{Capabilities, Extras, State};

fn light(state: &mut State, modelview: &Matrix, vertex: &mut Vertex) {
    let kept = core::mem::replace(&mut state.current.vertex, *vertex);
    let [x, y, z] = vertex.position;
    vertex.color = state.lit_color(modelview, modelview * [x, y, z, vertex.w]);
    state.current.vertex = kept;
}

impl Context {
    /// Makes ready for a change of material.
    pub(crate) fn before_material(&mut self) {
        if self.strips.is_hand_lit {
            return;
        }
        if !self.is_in_primitive() {
            return self.settle_for_material();
        }
        self.leave_quick_way();
        self.draw_batch();
        if self.strips.has_loose_ends()
            && self.state.has(Capabilities::LIGHTING)
            && !self.state.lighting.two_sided
            && !self.state.uses(Extras::VERTEX_PROGRAM)
        {
            // No query can see this before `glEnd` undoes it.
            self.change(Dirty::SETTINGS).enabled.remove(Capabilities::LIGHTING);
            self.strips.is_hand_lit = true;
            self.strips
                .waiting()
                .for_each(|vertex| light(&mut self.state, &self.matrices.modelview.top, vertex));
        }
    }

    #[cold]
    pub(crate) fn hand_lit_vertex(&mut self) {
        let mut current = self.state.current;
        light(&mut self.state, &self.matrices.modelview.top, &mut current.vertex);
        self.strips.vertex(&current);
    }

    #[cold]
    pub(crate) fn end_hand_lighting(&mut self) {
        self.draw_batch();
        self.change(Dirty::SETTINGS).enabled.insert(Capabilities::LIGHTING);
        self.strips.is_hand_lit = false;
    }
}
