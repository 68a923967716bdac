//! Sorts a batch's primitives into layers. No two in a layer share a pixel, and each is in a later layer than the
//! earlier ones that it covers. So a layer can be drawn in several passes, with the result of drawing one primitive at a
//! time.

use super::{BATCH, Class, Element, Vertex};
use crate::error::Result;
use crate::math::{Matrix, Vector, max, min, truncate};
use crate::memory;
use crate::render::layout::{NO_DRAW, REVERSED, TAKE_EARLIER, VERTEX_SIZE};

/// An overlap that is thinner than this many pixels is taken for a shared edge. The GS's own steps are four times as
/// large.
const HAIR: f32 = 1.0 / 64.0;

type Point = [f32; 2];

/// How primitives come to cover pixels.
pub struct Screen {
    /// From object space to pixels, before the divide. Its y runs up.
    pub matrix: Matrix,
    /// How many pixels past its corners a primitive may reach. It is zero for filled ones.
    pub reach: f32,
    /// Whether clockwise triangles are culled, and whether anticlockwise ones are.
    pub culls: [bool; 2],
}

/// A box on the screen. Each word has an x and a y of 15 bits, so one subtraction compares both.
#[derive(Clone, Copy)]
struct Bounds {
    low: u32,
    /// The last place inside, with [`Self::GUARDS`] set.
    high: u32,
}

impl Bounds {
    /// The bit above each coordinate. A subtraction clears it if it borrows.
    const GUARDS: u32 = 0x8000_8000;
    const MOST: f32 = 32767.0;
    const MIDDLE: f32 = 16384.0;
    const STEPS_A_PIXEL: f32 = 8.0;
    const EVERYWHERE: Self = Self { low: 0, high: u32::MAX };
    const NOWHERE: Self = Self { low: !Self::GUARDS, high: Self::GUARDS };

    fn new(low: Point, high: Point) -> Self {
        let steps = |pixels: f32| {
            let from_corner = pixels * Self::STEPS_A_PIXEL + Self::MIDDLE;
            truncate(min(max(from_corner, 0.0), Self::MOST)) as u32
        };
        let pack = |[x, y]: Point, shift: f32| steps(x + shift) | steps(y + shift) << 16;
        Self { low: pack(low, HAIR), high: pack(high, -HAIR) | Self::GUARDS }
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        (self.high - other.low) & (other.high - self.low) & Self::GUARDS == Self::GUARDS
    }
}

/// Where a primitive may draw.
#[derive(Clone, Copy)]
struct Footprint {
    bounds: Bounds,
    /// Anticlockwise. Without them, it may draw anywhere in its box.
    corners: Option<[Point; 3]>,
}

impl Footprint {
    const EVERYWHERE: Self = Self { bounds: Bounds::EVERYWHERE, corners: None };
    const NOWHERE: Self = Self { bounds: Bounds::NOWHERE, corners: None };

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        self.bounds.meets(other.bounds)
            && match (&self.corners, &other.corners) {
                (Some(one), Some(other)) => !is_outside(one, other) && !is_outside(other, one),
                _ => true,
            }
    }
}

/// Twice the area of a triangle. It is positive if that is anticlockwise.
#[inline(always)]
fn area(a: Point, b: Point, c: Point) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// Whether all of `points` are beyond one edge of an anticlockwise triangle.
#[inline(never)]
fn is_outside(points: &[Point; 3], &[a, b, c]: &[Point; 3]) -> bool {
    let are_beyond = |from: Point, to: Point| {
        let length = max((to[0] - from[0]).abs(), (to[1] - from[1]).abs());
        points.iter().all(|&point| area(from, to, point) <= HAIR * length)
    };
    are_beyond(a, b) || are_beyond(b, c) || are_beyond(c, a)
}

impl Screen {
    /// `None` for what is behind the eye.
    fn project(&self, position: Vector) -> Option<Point> {
        let [x, y, _, w] = &self.matrix * position;
        let scale = 1.0 / w;
        (w > 0.0).then_some([x * scale, y * scale])
    }

    /// Of the primitive whose last vertex has `control`.
    fn footprint(&self, class: Class, latest: [Option<Point>; 3], control: u16) -> Footprint {
        let corners = match (class, latest) {
            (Class::Triangles, [Some(a), Some(b), Some(c)]) => [a, b, c],
            (Class::Lines | Class::Sprites, [_, Some(b), Some(c)]) => [b, b, c],
            (Class::Points, [.., Some(c)]) => [c; 3],
            (Class::Triangles, [None, None, None]) | (Class::Points, _) => return Footprint::NOWHERE,
            _ => return Footprint::EVERYWHERE,
        };
        let [a, b, c] = corners;
        let is_anticlockwise = area(a, b, c) > 0.0;
        let is_triangle = class == Class::Triangles;
        if is_triangle && self.culls[usize::from(is_anticlockwise != (control & REVERSED != 0))] {
            return Footprint::NOWHERE;
        }
        let least = |axis: usize| min(min(a[axis], b[axis]), c[axis]) - self.reach;
        let most = |axis: usize| max(max(a[axis], b[axis]), c[axis]) + self.reach;
        let is_filled = is_triangle && self.reach == 0.0;
        Footprint {
            bounds: Bounds::new([least(0), least(1)], [most(0), most(1)]),
            corners: is_filled.then_some(if is_anticlockwise { corners } else { [b, a, c] }),
        }
    }
}

/// A primitive, by the place of its last vertex in the batch.
#[derive(Clone, Copy)]
struct Placed {
    footprint: Footprint,
    last: u8,
    layer: u8,
}

/// Calls `draw` with each layer of `batch`, from the bottom up, as a batch of its own. With no `screen` to say where
/// they are, every primitive is a layer. An error stops nothing: some only report what was left out.
#[inline(never)]
pub fn each_layer(
    screen: Option<&Screen>,
    class: Class,
    batch: &[Element],
    position: &dyn Fn(usize) -> Vector,
    draw: &mut dyn FnMut(&[Element]) -> Result,
) -> Result {
    let mut placed = memory::with_capacity::<Placed>(BATCH)?;
    let mut layers = 0;
    let mut latest = [None; 3];
    for (last, element) in (0..).zip(batch) {
        let point = screen.and_then(|screen| screen.project(position(element.index as usize)));
        latest = [latest[1], latest[2], point];
        let control = Vertex::decode(element.control);
        if control & NO_DRAW != 0 {
            continue;
        }
        let footprint =
            screen.map_or(Footprint::EVERYWHERE, |screen| screen.footprint(class, latest, control));
        let mut layer = 0;
        // The latest are likely to be the highest, which spares the test of the others.
        for earlier in placed.iter().rev() {
            if earlier.layer >= layer && earlier.footprint.overlaps(&footprint) {
                layer = earlier.layer + 1;
            }
        }
        placed.push(Placed { footprint, last, layer });
        layers = layers.max(layer + 1);
    }
    let mut result = Ok(());
    let mut picked = [Element { index: 0, control: 0.0 }; BATCH];
    for layer in 0..layers {
        let members = placed.iter().filter(|primitive| primitive.layer == layer);
        let length = pick(class, batch, members.map(|primitive| primitive.last.into()), &mut picked);
        result = result.and(draw(&picked[..length]));
    }
    result
}

/// Starts `picked` with the vertices that some primitives need, and gives their number. Only the `lasts` draw.
fn pick(
    class: Class,
    batch: &[Element],
    lasts: impl Iterator<Item = usize>,
    picked: &mut [Element; BATCH],
) -> usize {
    let mut length = 0;
    let mut next = 0;
    for last in lasts {
        let to_flat_color = (Vertex::decode(batch[last].control) & TAKE_EARLIER) / VERTEX_SIZE;
        let first = last.saturating_sub(usize::from(to_flat_color).max(class.corners() - 1));
        for element in &batch[first.max(next)..last] {
            picked[length] = Element { control: const { Vertex::encode(NO_DRAW) }, ..*element };
            length += 1;
        }
        picked[length] = batch[last];
        length += 1;
        next = last + 1;
    }
    length
}
