//! A display list's geometry, ready for DMA.

use alloc::vec::Vec;

use bytemuck::Zeroable;
use guest_rt::dma::Qword;
use guest_rt::math::sqrt;
use ps2_hw::vif::{Command, VifCode};

use super::{BATCH, Class, Corner, Form, Vertex, header};
use crate::error::Result;
use crate::math::{Vector, add, dot3, max, min, scaled, sub};
use crate::memory::{self, Qwords, Shared};
use crate::render::layout::*;
use crate::render::{codes, unpack_to_batch};

pub struct Mesh {
    /// VIFcodes and vertices. Each batch ends in MSCNT, so the same data suits every microprogram.
    pub data: Shared,
    pub form: Form,
    pub vertices: usize,
    /// The colour of every vertex, if they all have the same. It is then left out of the data.
    pub color: Option<Vector>,
    pub centre: Vector,
    pub half_size: Vector,
}

/// The places in a vertex of the attributes that are not `missing`.
fn present(missing: u16) -> impl Iterator<Item = u16> + Clone {
    let all = [(POSITION, 0), (NORMAL, HAS_NO_NORMAL), (COLOR, HAS_NO_COLOR), (TEXCOORD, HAS_NO_TEXCOORD)];
    all.into_iter().filter(move |(_, bit)| missing & bit == 0).map(|(place, _)| place)
}

fn point(&Vertex { position: [x, y, z], .. }: &Vertex) -> Vector {
    [x, y, z, 1.0]
}

/// Of the box round `first` and `others`.
fn corners<'a>(first: &Vertex, others: impl Iterator<Item = &'a Vertex>) -> (Vector, Vector) {
    let mut low = point(first);
    let mut high = point(first);
    for vertex in others {
        for (axis, &value) in vertex.position.iter().enumerate() {
            low[axis] = min(low[axis], value);
            high[axis] = max(high[axis], value);
        }
    }
    (low, high)
}

/// A header whose words, read as floats, are a sphere round `batch`. The radius makes up for the coarse centre.
fn header_with_sphere(batch: &[Vertex], missing: u16) -> Qword {
    const LOW_HALF: u32 = u16::MAX as u32;
    let Qword(integers) = header(batch.len(), missing);
    let (low, high) = corners(&batch[0], batch.iter());
    let middle = scaled(add(low, high), 0.5);
    let mut words: [u32; 4] = core::array::from_fn(|i| middle[i].to_bits() & !LOW_HALF | integers[i]);
    let offsets = batch.iter().map(|vertex| sub(point(vertex), words.map(f32::from_bits)));
    let radius = sqrt(offsets.map(|offset| dot3(offset, offset)).fold(0.0, max));
    let rounded_up = (radius.to_bits() | LOW_HALF) + 1;
    words[3] = rounded_up | integers[3];
    Qword(words)
}

impl Mesh {
    /// Packs `batches`, none of them empty, whose vertices all have w = 1.
    pub fn new(batches: &[Vec<Vertex>], class: Class, mut missing: u16) -> Result<Self> {
        let vertices = || batches.iter().flatten();
        let first = &batches[0][0];
        let one_color = missing & HAS_NO_COLOR == 0 && vertices().all(|vertex| vertex.color == first.color);
        if one_color {
            missing |= HAS_NO_COLOR;
        }

        let (low, high) = corners(first, vertices());
        let is_unit =
            |vertex: &Vertex| (vertex.normal.iter().map(|v| v * v).sum::<f32>() - 1.0).abs() < 0.004;
        Ok(Self {
            data: Qwords::Owned(pack(batches, missing)?).share()?,
            form: Form {
                has_unit_normals: vertices().all(is_unit),
                has_colors_in_range: vertices()
                    .flat_map(|vertex| vertex.color)
                    .all(|v| (0.0..=1.0).contains(&v)),
                borrows_colors: vertices().any(|vertex| vertex.control_bits() & TAKE_EARLIER != 0),
                has_grey_colors: vertices().all(Vertex::is_grey),
                has_spheres: true,
                ..Form::plain(class, missing)
            },
            vertices: vertices().count(),
            color: one_color.then_some(first.color),
            centre: scaled(add(low, high), 0.5),
            half_size: scaled(sub(high, low), 0.5),
        })
    }

    /// Reads the vertices back, for work on the EE. What they lack comes from `current`.
    pub fn for_each_batch(&self, current: Vertex, mut action: impl FnMut(&[Vertex]) -> Result) -> Result {
        let mut batch = [Vertex::zeroed(); BATCH];
        batch.iter_mut().take(self.vertices).for_each(|vertex| vertex.copy_from(&current));
        let mut rest = &self.data[..];
        while let [_, Qword([count, ..]), attributes @ ..] = rest {
            let count = usize::from(*count as u16);
            for (place, values) in present(self.form.missing).zip(attributes.chunks(1 + count)) {
                for (vertex, &value) in batch.iter_mut().zip(&values[1..]) {
                    bytemuck::cast_mut::<_, [Qword; 4]>(vertex)[usize::from(place)] = value;
                    vertex.w = 1.0;
                }
            }
            action(&batch[..count])?;
            rest = &rest[packed_size(count, self.form.missing)..];
        }
        Ok(())
    }
}

fn packed_size(vertices: usize, missing: u16) -> usize {
    3 + present(missing).count() * (1 + vertices)
}

/// VIF spreads each attribute's run out to the vertices' stride.
pub fn pack(batches: &[Vec<Vertex>], missing: u16) -> Result<Vec<Qword>> {
    let mut data =
        memory::with_capacity(batches.iter().map(|batch| packed_size(batch.len(), missing)).sum())?;
    for batch in batches {
        data.push(codes([VifCode::stcycl(VERTEX_SIZE as u8, 1), unpack_to_batch(0, 1)]));
        data.push(header_with_sphere(batch, missing));
        for place in present(missing) {
            data.push(codes([unpack_to_batch(1 + place, batch.len())]));
            data.extend(batch.iter().map(|vertex| vertex.qwords()[usize::from(place)]));
        }
        data.push(codes([VifCode::of(Command::Mscnt, 0)]));
    }
    Ok(data)
}
