//! Vertex kicks: from the vertex registers to primitives.

use ps2_hw::gs::{PrimKind, Xyz};

use super::primitive::{self, Primitive, Shape, Side, Vertex};
use super::registers::Registers;
use super::render::{Backend, Command};
use super::state::{DrawState, Writes};
use super::{Chip, Gs};

/// The vertices that the next primitive will be made of.
#[derive(Clone, Default)]
pub struct VertexQueue {
    vertices: [Vertex; 2],
    length: usize,
}

impl VertexQueue {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Adds a vertex, and returns the primitive that it completes.
    #[inline(always)]
    fn push(&mut self, kind: PrimKind, last: Vertex) -> Option<(Shape, [Vertex; 3])> {
        let (shape, needed) = match kind {
            PrimKind::Point => return Some((Shape::Point, [last; 3])),
            PrimKind::Line | PrimKind::LineStrip => (Shape::Line, 1),
            PrimKind::Sprite => (Shape::Sprite, 1),
            PrimKind::Triangle | PrimKind::TriangleStrip | PrimKind::TriangleFan => (Shape::Triangle, 2),
            PrimKind::Invalid => return None,
        };
        if self.length < needed {
            self.vertices[self.length] = last;
            self.length += 1;
            return None;
        }
        let [first, second] = self.vertices;
        match kind {
            PrimKind::LineStrip => self.vertices[0] = last,
            PrimKind::TriangleStrip => self.vertices = [second, last],
            PrimKind::TriangleFan => self.vertices[1] = last,
            _ => self.clear(),
        }
        Some((shape, [first, if needed == 2 { second } else { last }, last]))
    }
}

/// S, T or Q as the chip keeps it: without the low 8 bits of the mantissa, and never infinite or NaN.
#[inline(always)]
fn coordinate(bits: u32) -> f32 {
    const SIGN: u32 = 1 << 31;
    f32::from_bits((bits & SIGN | (bits & !SIGN).min(f32::MAX.to_bits())) & !0xff)
}

#[inline(always)]
fn vertex(registers: &Registers, xyz: Xyz) -> Vertex {
    let Registers { rgbaq, st, uv, fog, .. } = *registers;
    let (prim, offset) = (registers.attributes(), registers.context().xyoffset);
    let (s, t, q) = match (prim.tme(), prim.fst()) {
        (false, _) => (0.0, 0.0, 1.0),
        (true, true) => (uv.u().into(), uv.v().into(), 1.0),
        // Programs that never set Q work on consoles. That zero then acts as 1 is a guess.
        (true, false) if rgbaq.q() == 0 => (coordinate(st.s()), coordinate(st.t()), 1.0),
        (true, false) => (coordinate(st.s()), coordinate(st.t()), coordinate(rgbaq.q())),
    };
    let x = i32::from(xyz.x()) - i32::from(offset.ofx());
    let y = i32::from(xyz.y()) - i32::from(offset.ofy());
    Vertex { x, y, z: xyz.z(), rgba: rgbaq.into_bits() as u32, s, t, q, fog: fog.into() }
}

/// Which side of the edge from `a` to `b` is outside a triangle with this signed area.
fn outside(a: &Vertex, b: &Vertex, area: i64) -> Side {
    let forward = if primitive::is_steep(a, b) { b.y < a.y } else { b.x > a.x };
    if forward == (area > 0) { Side::Before } else { Side::After }
}

impl Gs {
    /// Queues a vertex. If it completes a primitive, `draws` says whether that is drawn.
    pub(super) fn kick(&mut self, xyz: Xyz, draws: bool) {
        let Chip { registers, vertices, .. } = &mut self.chip;
        let complete = vertices.push(registers.prim.kind(), vertex(registers, xyz));
        let Some((shape, mut vertices)) = complete.filter(|_| draws) else { return };
        let state = match &self.state {
            Some(state) => state,
            None => {
                self.flush_upload();
                let state = DrawState::new(&self.chip.registers);
                self.backend.submit(Command::SetState(Box::new(state.clone())));
                self.state.insert(state)
            }
        };

        let [first, second, last] = &mut vertices;
        if !state.gouraud {
            (first.rgba, second.rgba) = (last.rgba, last.rgba);
        }
        if shape == Shape::Sprite {
            (first.z, first.q, first.fog) = (last.z, last.q, last.fog);
        }
        self.chip.stats.primitives += 1;
        self.chip.timing.set_up(shape, state);
        let mut emitter = Emitter { chip: &mut self.chip, backend: &mut self.backend, state };
        match state.antialias {
            None => emitter.emit(shape, vertices),
            Some(_) => emitter.emit_antialiased(shape, vertices),
        }
    }
}

struct Emitter<'a> {
    chip: &'a mut Chip,
    backend: &'a mut Backend,
    state: &'a DrawState,
}

impl Emitter<'_> {
    #[inline(always)]
    fn emit(&mut self, shape: Shape, vertices: [Vertex; 3]) {
        let bounds = primitive::extent(shape, &vertices).intersect(self.state.scissor);
        if bounds.is_empty() || shape == Shape::Triangle && primitive::double_area(&vertices) == 0 {
            return;
        }
        let primitive = Primitive { vertices, bounds, shape };
        self.chip.timing.draw(&primitive, self.state, &mut self.chip.stats);
        if self.state.writes != Writes::NOTHING {
            self.backend.draw(&primitive);
        }
    }

    #[inline(never)]
    fn emit_antialiased(&mut self, shape: Shape, vertices: [Vertex; 3]) {
        let area = primitive::double_area(&vertices);
        if shape == Shape::Line {
            for side in [Side::Before, Side::After] {
                self.emit(Shape::Fringe(side), vertices);
            }
        } else if area != 0 {
            self.emit(shape, vertices);
            for (from, to) in [(0, 1), (2, 0), (1, 2)] {
                let (a, b) = (vertices[from], vertices[to]);
                self.emit(Shape::Fringe(outside(&a, &b, area)), [a, b, b]);
            }
        }
    }
}
