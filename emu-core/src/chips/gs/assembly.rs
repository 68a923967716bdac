//! Vertex kicks: from the vertex registers to primitives.

use ps2_hw::gs::PrimKind;

use super::Dropped;
use super::GsEvent;
use super::primitive::{self, Border, EDGES, Primitive, Shape, Side, Vertex};
use super::registers::Registers;
use super::render::Backend;
use super::state::{DrawState, Writes};
use super::stq::{self, coordinate};
use super::timing::Timing;
use super::{Chip, Gs, Stats};
use crate::base::trace::Log;

/// The next primitive, which is put together in place: copying what was just stored would stall the host.
#[derive(Clone, Default)]
pub struct VertexQueue {
    next: Primitive,
    /// The vertices that it has so far.
    length: usize,
    format: VertexFormat,
}

/// What a kick needs of the drawing registers.
#[derive(Clone, Copy, Default)]
pub struct VertexFormat {
    pub kind: PrimKind,
    /// Vertices of a primitive that come before its last.
    leading: usize,
    pub offset: (i32, i32),
    pub uses_st: bool,
    pub uses_uv: bool,
}

impl VertexFormat {
    /// The texture's size in sixteenths of a texel, if vertices give their place in it by S and T.
    #[inline(always)]
    pub fn st_scale(&self, state: &DrawState) -> Option<[f32; 2]> {
        state.texturing.as_ref().filter(|_| self.uses_st).map(|texturing| texturing.scale)
    }
}

impl VertexQueue {
    #[inline(always)]
    pub fn format(&self) -> VertexFormat {
        self.format
    }

    /// The vertices that the next primitive has so far.
    #[inline(always)]
    pub fn waiting(&self) -> &[Vertex] {
        &self.next.vertices[..self.length]
    }

    #[inline(always)]
    pub fn refill(&mut self, waiting: &[Vertex]) {
        self.next.vertices[..waiting.len()].copy_from_slice(waiting);
        self.length = waiting.len();
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Must follow every change of the drawing registers.
    pub fn follow(&mut self, registers: &Registers) {
        let kind = registers.prim.kind();
        let prim = registers.attributes();
        let offset = registers.context().xyoffset;
        self.format = VertexFormat {
            kind,
            leading: kind.vertices() - 1,
            offset: (offset.ofx().into(), offset.ofy().into()),
            uses_st: prim.tme() && !prim.fst(),
            uses_uv: prim.tme() && prim.fst(),
        };
    }
}

#[inline(always)]
fn vertex(registers: &Registers, format: &VertexFormat, x: u16, y: u16, z: u32) -> Vertex {
    let (x, y) = (i32::from(x) - format.offset.0, i32::from(y) - format.offset.1);
    let mut vertex =
        Vertex { x, y, z, rgba: registers.rgba, s: 0.0, t: 0.0, q: 1.0, fog: registers.fog.into() };
    if format.uses_st {
        vertex.s = coordinate(registers.st[0]);
        vertex.t = coordinate(registers.st[1]);
        vertex.q = coordinate(registers.q);
    } else if format.uses_uv {
        vertex.s = registers.uv[0].into();
        vertex.t = registers.uv[1].into();
    }
    vertex
}

#[inline(always)]
fn shape_of(vertices: usize, is_sprite: bool) -> Shape {
    match vertices {
        1 => Shape::Point,
        2 if is_sprite => Shape::Sprite,
        2 => Shape::Line,
        _ => Shape::Triangle,
    }
}

impl Gs {
    /// Queues a vertex. If it completes a primitive, `draws` says whether that is drawn.
    #[inline(always)]
    pub(crate) fn kick(&mut self, x: u16, y: u16, z: u32, draws: bool) {
        let Chip { registers, vertices: queue, .. } = &mut self.chip;
        let kind = queue.format.kind;
        let last = vertex(registers, &queue.format, x, y, z);
        if queue.length < queue.format.leading {
            queue.next.vertices[queue.length % 2] = last;
            queue.length += 1;
            return;
        }
        queue.next.vertices[2] = last;
        match kind {
            PrimKind::Point => queue.next.vertices = [last; 3],
            PrimKind::Line | PrimKind::LineStrip | PrimKind::Sprite => queue.next.vertices[1] = last,
            _ => {}
        }
        if draws {
            match kind {
                PrimKind::Point => self.draw::<1, false>(),
                PrimKind::Line | PrimKind::LineStrip => self.draw::<2, false>(),
                PrimKind::Sprite => self.draw::<2, true>(),
                PrimKind::Invalid => {}
                _ => self.draw::<3, false>(),
            }
        } else if self.log.is_detailed {
            self.note_skipped(kind);
        }
        let VertexQueue { next: Primitive { vertices, .. }, length, .. } = &mut self.chip.vertices;
        match kind {
            PrimKind::LineStrip => vertices[0] = last,
            PrimKind::TriangleStrip => {
                vertices[0] = vertices[1];
                vertices[1] = last;
            }
            PrimKind::TriangleFan => vertices[1] = last,
            _ => *length = 0,
        }
    }

    /// Draws the queue's primitive. Each shape gets its own copy of this path.
    #[inline(never)]
    fn draw<const VERTICES: usize, const SPRITE: bool>(&mut self) {
        if self.state.is_none() {
            self.renew_state();
        }
        let Some(state) = &self.state else { return };
        let Chip { vertices: VertexQueue { next, format, .. }, timing, stats, .. } = &mut self.chip;
        next.shape = shape_of(VERTICES, SPRITE);
        let colors = (next.vertices[0].rgba, next.vertices[1].rgba);
        next.flatten(SPRITE, state.gouraud);
        stats.primitives += 1;
        timing.set_up();
        let mut emitter = Emitter { timing, stats, backend: &mut self.backend, log: &mut self.log, state };
        let scale = format.st_scale(state);
        // A strip's next primitive needs the vertices as they came.
        let mut tamed;
        let primitive = match scale.filter(|&scale| stq::is_extreme(&next.vertices, scale)) {
            Some(scale) => {
                tamed = *next;
                stq::put_on_grid(&mut tamed.vertices, scale);
                &mut tamed
            }
            None => &mut *next,
        };
        match state.antialias {
            Some(_) if !SPRITE => emitter.emit_antialiased(*primitive),
            _ => emitter.emit(primitive),
        }
        (next.vertices[0].rgba, next.vertices[1].rgba) = colors;
    }

    /// How the next primitive would be drawn.
    pub(crate) fn draw_state(&self) -> DrawState {
        DrawState::new(&self.chip.registers)
    }

    #[cold]
    fn note_skipped(&mut self, kind: PrimKind) {
        if self.state.is_none() {
            let registers = &self.chip.registers;
            self.log
                .record(|| GsEvent::UnusedState(Box::new((registers.clone(), DrawState::new(registers)))));
        }
        let shape = shape_of(kind.vertices(), kind == PrimKind::Sprite);
        let vertices = self.chip.vertices.next.vertices;
        self.log.record(|| GsEvent::Dropped(Dropped::NoKick, shape, vertices));
    }

    #[inline(never)]
    fn renew_state(&mut self) {
        self.flush_upload();
        let state = DrawState::new(&self.chip.registers);
        self.chip.timing.set_state(self.chip.registers.prim.kind(), &state);
        self.backend.set_state(&state);
        self.log.record(|| GsEvent::State(Box::new((self.chip.registers.clone(), state.clone()))));
        self.state = Some(state);
    }
}

struct Emitter<'a> {
    timing: &'a mut Timing,
    stats: &'a mut Stats,
    backend: &'a mut Backend,
    log: &'a mut Log<GsEvent>,
    state: &'a DrawState,
}

impl Emitter<'_> {
    /// Gives `primitive` its bounds, and sends it on.
    #[inline(always)]
    fn emit(&mut self, primitive: &mut Primitive) {
        let Primitive { ref vertices, shape, .. } = *primitive;
        let bounds = primitive::extent(shape, vertices).intersect(self.state.scissor);
        if bounds.is_empty() || shape == Shape::Triangle && primitive::double_area(vertices) == 0 {
            let is_outside = bounds.is_empty();
            self.log.record_detail(move || {
                let is_cut = is_outside && !primitive::extent(shape, vertices).is_empty();
                GsEvent::Dropped(if is_cut { Dropped::Scissored } else { Dropped::NoArea }, shape, *vertices)
            });
            return;
        }
        primitive.bounds = bounds;
        let cost = self.timing.cost_model().cost(primitive, self.state);
        let time = self.timing.charge(cost, self.stats);
        self.log.record(|| GsEvent::Draw { primitive: *primitive, time });
        if self.state.writes != Writes::NOTHING {
            self.backend.draw(primitive);
        }
    }

    #[inline(never)]
    fn emit_antialiased(&mut self, Primitive { vertices, shape, bounds }: Primitive) {
        let mut emit = |shape, vertices| self.emit(&mut Primitive { vertices, shape, bounds });
        if shape == Shape::Line {
            emit(Shape::Fringe(Side::Before, Border::Line), vertices);
            emit(Shape::Fringe(Side::After, Border::Line), vertices);
        } else if primitive::double_area(&vertices) != 0 {
            emit(shape, vertices);
            for edge in EDGES {
                let (shape, vertices) = primitive::fringe(&vertices, edge);
                emit(shape, vertices);
            }
        }
    }
}
