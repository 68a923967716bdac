//! What the GS records for observers.

use std::ops::Range;
use std::sync::Arc;

use ps2_hw::gs::Reg;

use super::{Command, DrawState, Primitive, Rect, Region, Registers, Shape, Vertex};
use crate::Cycles;
use crate::base::units::Path;

/// Something that the GS has done. The GIF records here too, so that what it sends stays in order with what that
/// causes.
#[derive(Clone)]
pub(crate) enum GsEvent {
    /// What follows comes down this path.
    GifGranted(Path),
    GifSent {
        path: Path,
        qwords: usize,
        time: Range<Cycles>,
    },
    /// PATH1 has read these quadwords of VU1's memory, and with them perhaps the packet's end.
    KickRead {
        qwords: Range<u16>,
        time: Range<Cycles>,
        ends: bool,
    },

    /// A GS register has been written, other than a vertex's.
    Write(Reg, u64),
    /// The primitives that follow are drawn like this.
    State(Box<(Registers, DrawState)>),
    /// The same for primitives that are not drawn, which do not make the GS take up a state.
    UnusedState(Box<(Registers, DrawState)>),
    Draw {
        primitive: Primitive,
        time: Range<Cycles>,
    },
    /// Primitives that came in bulk, which they do not if the log is detailed. They took `busy` of `time`.
    DrawAll {
        outlines: Arc<[Outline]>,
        time: Range<Cycles>,
        busy: Cycles,
    },
    /// A transfer into local memory has begun.
    Upload(Region),
    /// Pixels were moved, or a palette was loaded.
    Moved(Range<Cycles>),
    /// A primitive was complete, but covers nothing. It is a detail.
    Dropped(Dropped, Shape, [Vertex; 3]),
    /// Local memory or the CLUT buffer changes, other than by drawing. It is a detail.
    Command(Command),
    /// A read circuit has been pointed at another buffer.
    Flip,
}

/// Where a primitive lies, in a third of its size.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    corners: [(i32, i32); 3],
    pub bounds: Rect,
    shape: Shape,
}

impl Outline {
    #[inline]
    pub fn of(&Primitive { ref vertices, bounds, shape }: &Primitive) -> Self {
        Self { corners: vertices.each_ref().map(|vertex| (vertex.x, vertex.y)), bounds, shape }
    }

    /// One that covers the same pixels.
    pub fn primitive(&self) -> Primitive {
        let vertices = self.corners.map(|(x, y)| Vertex { x, y, ..Vertex::default() });
        Primitive { vertices, bounds: self.bounds, shape: self.shape }
    }
}

/// Why a primitive has no pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    /// Its last vertex had ADC set, or went to XYZ3.
    NoKick,
    Scissored,
    NoArea,
}
