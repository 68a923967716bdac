//! What happens between `glBegin` and `glEnd`.
//!
//! Most primitives take the quick way, through [`Primitive`](crate::geometry::Primitive) and a [`Run`]. Those that
//! need the EE to look at each vertex go through [`Strips`](crate::geometry::Strips), and one may change over midway.

use super::chains;
use crate::context::{Context, Waiting, take_on_ee};
use crate::error::{Error, Result};
use crate::geometry::{Attribute, Current, Mode, Run, Step};
use crate::math::Vector;
use crate::render::Inputs;
use crate::state::Extras;
use crate::types::*;

impl Context {
    #[inline(always)]
    pub(crate) fn step_or_record(&mut self, step: Step) {
        if self.lists.is_recording() { self.record_step(step) } else { self.step(step) }
    }

    /// Applies a call that may come between `glBegin` and `glEnd`.
    #[inline(always)]
    pub(crate) fn step(&mut self, step: Step) {
        match step {
            Step::Begin(mode) => self.begin(mode),
            Step::End => self.end(),
            Step::Vertex(position) => self.vertex(position),
            Step::Set(attribute) => {
                if matches!(attribute, Attribute::EdgeFlag(false)) {
                    self.leave_quick_way();
                }
                self.state.current.set(attribute);
            }
        }
    }

    #[inline]
    pub(crate) fn is_in_primitive(&self) -> bool {
        self.primitive.mode.is_some() | self.is_in_strips
    }

    pub(crate) fn check_begin(&self, name: GLenum) -> Result<Mode> {
        Error::InvalidOperation.unless(!self.is_in_primitive())?;
        Mode::named(name)
    }

    /// All that `glEnd` usually does, when it is not being recorded. Says whether it was enough.
    #[inline(always)]
    pub(crate) fn try_end(&mut self) -> bool {
        let Some(run) = &mut self.run else { return false };
        let waiting = if run.chain.is_some() { Waiting::Chain } else { Waiting::Vertices };
        let is_done = self.primitive.try_end(run, (&self.matrices.modelview.top, &mut self.renderer.dirty));
        if is_done {
            self.waiting = waiting;
        }
        is_done
    }

    #[inline(never)]
    fn begin(&mut self, name: GLenum) {
        let mode = match self.check_begin(name) {
            Ok(mode) => mode,
            Err(error) => return self.errors.note(Err(error)),
        };
        self.waiting = Waiting::Vertices;
        if self.needs_ee() || !self.state.current.edge_flag {
            return self.begin_strips(mode);
        }
        let has_twins = self.state.uses(Extras::SECOND_TEXTURE);
        self.primitive.begin(mode, has_twins, self.lists.is_recording());
    }

    #[cold]
    #[inline(never)]
    fn begin_strips(&mut self, mode: Mode) {
        self.draw_run();
        if !self.strips.can_join(mode) {
            self.draw_batch();
        }
        self.strips.begin(mode);
        self.is_in_strips = true;
    }

    /// Hands the open primitive, if it is on the quick way, over to the other.
    #[cold]
    #[inline(never)]
    pub(crate) fn leave_quick_way(&mut self) {
        let Some(mode) = self.primitive.mode else { return };
        self.primitive.end();
        self.begin_strips(mode);
        for index in 0..self.primitive.vertices().len() {
            if self.strips.is_full() {
                self.pass_batch_on();
            }
            self.strips.vertex(&Current::of(self.primitive.vertices()[index]));
        }
    }

    /// A vertex that the open primitive did not take, as a rule because it is full.
    #[inline(always)]
    pub(crate) fn vertex_of_long_primitive(&mut self, [x, y, z]: [f32; 3]) {
        self.make_room_if_full();
        if !self.primitive.try_add(&self.state.current.vertex, [x, y, z]) {
            self.vertex([x, y, z, 1.0]);
        }
    }

    /// Any vertex, where `glVertex`'s own few instructions are not enough.
    #[inline(never)]
    fn vertex(&mut self, position: Vector) {
        self.state.current.at(position);
        if position[3] != 1.0 {
            self.leave_quick_way();
        }
        self.make_room_if_full();
        if self.primitive.mode.is_some() {
            return self.primitive.add(&self.state.current, &self.matrices.second_texture.top);
        }
        if self.strips.is_full() {
            self.pass_batch_on();
        }
        if self.strips.is_hand_lit {
            self.hand_lit_vertex();
        } else {
            self.strips.vertex(&self.state.current);
        }
        self.state.current.vertex.w = 1.0;
    }

    #[inline(always)]
    pub(super) fn make_room_if_full(&mut self) {
        if let Some(mode) = self.primitive.mode
            && self.primitive.is_full()
        {
            self.make_room_in_primitive(mode);
        }
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot_strips")]
    fn make_room_in_primitive(&mut self, mode: Mode) {
        // Their parts would each be closed with a line.
        let is_outline =
            mode == Mode::LineLoop || (mode == Mode::Polygon && self.state.polygon.modes != [GL_FILL; 2]);
        if is_outline {
            return self.leave_quick_way();
        }
        let modelview = (&self.matrices.modelview.top, &mut self.renderer.dirty);
        if !self.run.as_mut().is_some_and(|run| self.primitive.try_write(run, modelview)) {
            self.write_primitive(mode);
        }
        self.primitive.keep_shared(mode);
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn write_primitive(&mut self, mode: Mode) {
        if self.is_chaining && self.try_to_chain(mode) {
            return;
        }
        let run = match &mut self.run {
            Some(run) if run.form.class == mode.class() && run.has_room() && run.chain.is_none() => run,
            _ => {
                self.start_run(mode);
                let Some(run) = &mut self.run else { return };
                run
            }
        };
        let result = self.primitive.write(mode, run);
        self.errors.note(result);
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn start_run(&mut self, mode: Mode) {
        if self.run.is_some() || !self.strips.batch().is_empty() {
            self.draw_batch();
        }
        let has_twins = self.state.uses(Extras::SECOND_TEXTURE);
        let region = self.renderer.open_region();
        self.run = Some(Run::new(region, mode.class(), has_twins, self.state.blends_in_passes()));
    }

    #[inline(always)]
    pub(crate) fn end(&mut self) {
        let Some(mode) = self.primitive.mode else { return self.end_strips() };
        self.primitive.end();
        self.write_primitive(mode);
        if self.is_chaining {
            self.waiting = Waiting::Chain;
        }
    }

    #[cold]
    #[inline(never)]
    fn end_strips(&mut self) {
        if self.strips.is_too_full_to_end() {
            self.draw_batch();
        }
        let result = self.strips.end();
        self.is_in_strips = false;
        self.errors.note(result);
        if self.strips.is_hand_lit {
            self.end_hand_lighting();
        }
    }

    /// What [`Context::settle`] does, if there is anything to do.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub(crate) fn draw_waiting(&mut self) -> Result {
        Error::InvalidOperation.unless(!self.is_in_primitive())?;
        self.draw_batch();
        self.waiting = Waiting::Nothing;
        Ok(())
    }

    /// Draws the vertices that have gathered. They wait for more until the state is about to change.
    #[inline(always)]
    pub(crate) fn draw_batch(&mut self) {
        self.draw_run();
        if !self.strips.batch().is_empty() {
            self.pass_batch_on();
        }
        if self.state.uses(Extras::CUBE_MAP) {
            self.flush_cube_faces();
        }
    }

    #[cold]
    #[inline(never)]
    fn flush_cube_faces(&mut self) {
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        let result = self.cube.flush(&inputs, &mut self.renderer);
        self.errors.note(result);
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub(super) fn draw_run(&mut self) {
        let Some(run) = &mut self.run else { return };
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        let result = self.renderer.draw_run(&inputs, run);
        if run.vertices == 0 && run.chain.is_some() {
            self.chain_delay = chains::DELAY;
        }
        self.run = None;
        self.is_chaining = false;
        self.errors.note(result);
    }

    #[inline(never)]
    fn pass_batch_on(&mut self) {
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        let class = self.strips.class();
        let batch = self.strips.batch();
        let result = match self.needs_ee() {
            true => {
                take_on_ee(&mut self.selection, &mut self.cube, &mut self.renderer, &inputs, class, batch)
            }
            false => self.renderer.draw_batch(&inputs, class, batch),
        };
        self.errors.note(result);
        self.strips.next_batch();
    }
}
