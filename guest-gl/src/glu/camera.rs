//! Projections and viewpoints.

use core::array::from_fn;

use guest_rt::math::sin_cos_degrees;

use crate::api::{glOrtho, multiply};
use crate::math::{Matrix, ORIGIN, Vector, cross, dot3, invert, scaled, sub, unit, with_w};
use crate::number::Number;
use crate::types::*;

type Wide = [[f64; 4]; 4];

fn perspective([degrees, aspect, near, far]: Vector) {
    let (sin, cos) = sin_cos_degrees(degrees / 2.0);
    if sin != 0.0 && aspect != 0.0 && near != far {
        multiply(Matrix([
            [cos / sin / aspect, 0.0, 0.0, 0.0],
            [0.0, cos / sin, 0.0, 0.0],
            [0.0, 0.0, (far + near) / (near - far), -1.0],
            [0.0, 0.0, 2.0 * far * near / (near - far), 0.0],
        ]));
    }
}

fn look_at(points: [[f64; 3]; 3]) {
    let [eye, centre, up] = points.map(|[x, y, z]| [x, y, z, 0.0].map(f64::float));
    let forward = unit(sub(centre, eye));
    let side = unit(cross(forward, up));
    let [x, y, z] =
        [side, cross(side, forward), scaled(forward, -1.0)].map(|axis| with_w(axis, -dot3(axis, eye)));
    let rows = Matrix([x, y, z, ORIGIN]);
    multiply(Matrix(from_fn(|index| rows.row(index))));
}

fn pick([x, y, width, height]: Vector, viewport: &[GLint; 4]) {
    let [left, bottom, across, up] = viewport.map(GLint::float);
    if width > 0.0 && height > 0.0 {
        let shift = [(across - 2.0 * (x - left)) / width, (up - 2.0 * (y - bottom)) / height, 0.0];
        multiply(Matrix::scale_and_shift([across / width, up / height, 1.0], shift));
    }
}

fn apply(matrix: &Wide, vector: [f64; 4]) -> [f64; 4] {
    from_fn(|row| matrix.iter().zip(vector).map(|(column, share)| column[row] * share).sum())
}

/// From object space to the window, before the divide.
fn to_window(model: &[f64; 16], projection: &[f64; 16], viewport: &[GLint; 4]) -> Wide {
    let [x, y, width, height] = viewport.map(f64::from);
    let [model, projection]: [Wide; 2] = [*model, *projection].map(bytemuck::cast);
    model.map(|column| {
        let [a, b, c, w] = apply(&projection, column);
        [(a + w) * 0.5 * width + x * w, (b + w) * 0.5 * height + y * w, (c + w) * 0.5, w]
    })
}

fn through(matrix: Option<Wide>, [x, y, z]: [f64; 3], results: [&mut f64; 3]) -> GLint {
    let point = matrix.map(|matrix| apply(&matrix, [x, y, z, 1.0])).filter(|point| point[3] != 0.0);
    let stored = point
        .map(|point| results.into_iter().zip(point).for_each(|(place, value)| *place = value / point[3]));
    stored.is_some().into()
}

entry_points! {
    gluOrtho2D(left: GLdouble, right: GLdouble, bottom: GLdouble, top: GLdouble)
        => glOrtho(left, right, bottom, top, -1.0, 1.0);
    gluPerspective(fovy: GLdouble, aspect: GLdouble, near: GLdouble, far: GLdouble)
        => perspective([fovy, aspect, near, far].map(f64::float));
    gluLookAt(eye_x: GLdouble, eye_y: GLdouble, eye_z: GLdouble, x: GLdouble, y: GLdouble, z: GLdouble,
              up_x: GLdouble, up_y: GLdouble, up_z: GLdouble)
        => look_at([[eye_x, eye_y, eye_z], [x, y, z], [up_x, up_y, up_z]]);
    gluPickMatrix(x: GLdouble, y: GLdouble, width: GLdouble, height: GLdouble, viewport: (&[GLint; 4]))
        => pick([x, y, width, height].map(f64::float), viewport);
    gluProject(x: GLdouble, y: GLdouble, z: GLdouble,
               model: (&[GLdouble; 16]), projection: (&[GLdouble; 16]), viewport: (&[GLint; 4]),
               win_x: (&mut GLdouble), win_y: (&mut GLdouble), win_z: (&mut GLdouble)) -> GLint
        => through(Some(to_window(model, projection, viewport)), [x, y, z], [win_x, win_y, win_z]);
    gluUnProject(win_x: GLdouble, win_y: GLdouble, win_z: GLdouble,
                 model: (&[GLdouble; 16]), projection: (&[GLdouble; 16]), viewport: (&[GLint; 4]),
                 x: (&mut GLdouble), y: (&mut GLdouble), z: (&mut GLdouble)) -> GLint
        => through(invert(to_window(model, projection, viewport)), [win_x, win_y, win_z], [x, y, z]);
}
