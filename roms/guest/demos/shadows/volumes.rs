//! Hard shadows: the volume behind a caster is counted in the stencil buffer.

use alloc::vec::Vec;

use guest_gl::*;

use crate::common::vector::*;
use crate::common::*;

/// A volume starts from a thinner tube inside the caster. Its jagged rim is then hidden, and it comes out of the
/// surface only where that has already turned away from the light.
const CORE: f32 = 0.6;

/// A closed tube of quadrilaterals round a closed curve.
pub struct Caster {
    size: [usize; 2],
    points: Vec<Vector>,
    /// The same for the thinner tube.
    cores: Vec<Vector>,
    face_normals: Vec<Vector>,
    pub list: GLuint,
}

impl Caster {
    pub fn new(
        size @ [columns, rows]: [usize; 2],
        color: Vector,
        radius: f32,
        curve: impl Fn(f32) -> Vector,
    ) -> Self {
        let outward = |[s, t]: [f32; 2]| {
            let forward = unit(sub(curve(t + 0.001), curve(t - 0.001)));
            let side = unit(cross(forward, [0.0, 0.0, 1.0]));
            along(scaled(side, cos(s)), cross(forward, side), sin(s))
        };
        let point = |place: [f32; 2]| along(curve(place[1]), outward(place), radius);
        let list = list(|| {
            glMaterialfv(GL_FRONT, GL_AMBIENT_AND_DIFFUSE, &[color[0], color[1], color[2], 1.0]);
            glBegin(GL_TRIANGLE_STRIP);
            for place in tube(columns, rows) {
                glNormal3fv(&outward(place));
                glVertex3fv(&point(place));
            }
            glEnd();
        });
        let places = (0..columns * rows)
            .map(|index| [(index % columns) as f32 / columns as f32, (index / columns) as f32 / rows as f32]);
        let cores =
            places.clone().map(|place| along(curve(place[1]), outward(place), CORE * radius)).collect();
        let mut caster =
            Self { size, points: places.map(point).collect(), cores, face_normals: Vec::new(), list };
        let corner = |index: usize, right, up| {
            caster.points[caster.index(index % columns + right, index / columns + up)]
        };
        let normal = |index| {
            cross(
                sub(corner(index, 1, 1), corner(index, 0, 0)),
                sub(corner(index, 0, 1), corner(index, 1, 0)),
            )
        };
        caster.face_normals = (0..columns * rows).map(normal).collect();
        caster
    }

    /// For a column and a row that have gone round at most once.
    fn index(&self, column: usize, row: usize) -> usize {
        let wrapped = |value, size| if value >= size { value - size } else { value };
        wrapped(row, self.size[1]) * self.size[0] + wrapped(column, self.size[0])
    }

    /// The sides of its shadow: a quadrilateral from each edge between a lit face and an unlit one. They widen to
    /// the caster's true outline by the floor, which is `height` below its origin.
    pub fn volume(&self, to_light: Vector, height: f32) -> Vec<Vector> {
        const PAST_THE_FLOOR: f32 = 0.2;
        let end = |index: usize| {
            let point = self.points[index];
            along(point, to_light, -(point[1] + height + PAST_THE_FLOOR) / to_light[1])
        };
        let is_lit: Vec<bool> = self.face_normals.iter().map(|&normal| dot(normal, to_light) > 0.0).collect();
        let mut corners = Vec::with_capacity(self.points.len() * 4);
        for (column, row) in
            (0..self.size[1]).flat_map(|row| (0..self.size[0]).map(move |column| (column, row)))
        {
            let [here, right, above, far] =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| self.index(column + x, row + y));
            for (neighbour, edge) in [(right, [right, far]), (above, [far, above])] {
                if is_lit[here] != is_lit[neighbour] {
                    let [from, to] = if is_lit[here] { edge } else { [edge[1], edge[0]] };
                    corners.extend([self.cores[to], self.cores[from], end(from), end(to)]);
                }
            }
        }
        corners
    }
}

pub fn count_volume(corners: &[Vector]) {
    // SAFETY: the corners outlive the drawing.
    unsafe { glVertexPointer(3, GL_FLOAT, 0, corners) };
    // With a sphere, even arrays that are not in buffers take the quick way.
    glBoundingSpherePS2(0.0, 0.0, 0.0, 12.0);
    with_arrays(&[GL_VERTEX_ARRAY], || {
        for (culled, step) in [(GL_FRONT, GL_DECR_WRAP_EXT), (GL_BACK, GL_INCR_WRAP_EXT)] {
            glCullFace(culled);
            glStencilOp(GL_KEEP, GL_KEEP, step);
            glDrawArrays(GL_QUADS, 0, corners.len() as GLsizei);
        }
    });
}
