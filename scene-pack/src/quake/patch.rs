//! Curved surfaces: grids of quadratic Bézier patches that share their edges.

use anyhow::{Result, ensure};

use super::surfaces::{Corner, MOST_CORNERS, Shape};

/// How far a triangle's edge may be from the curve, in the map's units.
const TOLERANCE: f32 = 3.0;
const MOST_SEGMENTS: usize = 16;

/// A place along one direction: the first of three control points, and how far it is from there to the last.
type Step = (usize, f32);

pub fn tessellate(controls: &[Corner], size: [u32; 2]) -> Result<Shape> {
    let [columns, rows] = size.map(|count| count as usize);
    ensure!(
        size.iter().all(|&count| count >= 3 && count % 2 == 1)
            && columns.checked_mul(rows) == Some(controls.len()),
        "a patch cannot be {columns} by {rows} with {} control points",
        controls.len()
    );
    let across = steps(columns, rows, |along, line| &controls[line * columns + along]);
    let down = steps(rows, columns, |along, line| &controls[along * columns + line]);
    ensure!(across.len() * down.len() <= MOST_CORNERS, "the patch needs more than {MOST_CORNERS} vertices");
    let mut corners = Vec::new();
    for &(row, v) in &down {
        for &(column, u) in &across {
            let on_row = |row: usize| curve([0, 1, 2].map(|next| controls[row * columns + column + next]), u);
            let corner = curve([row, row + 1, row + 2].map(on_row), v);
            corners.push(Corner { normal: corner.normal.normalize_or_zero(), ..corner });
        }
    }
    Ok(Shape::grid(corners, across.len()))
}

/// Where to cut `lines` curves of `length` control points each, so that the most bent is within the tolerance.
fn steps<'a>(length: usize, lines: usize, control: impl Fn(usize, usize) -> &'a Corner) -> Vec<Step> {
    let mut steps = vec![(0, 0.0)];
    for first in (0..length - 2).step_by(2) {
        let gap_from_chord = |line: usize| {
            let [a, b, c] = [0, 1, 2].map(|next| control(first + next, line).position);
            (a - 2.0 * b + c).length() / 4.0
        };
        let gap = (0..lines).map(gap_from_chord).fold(0.0, f32::max);
        // The gap falls with the square of the count. Powers of two make neighbours more likely to agree.
        let segments = ((gap / TOLERANCE).sqrt().ceil() as usize).next_power_of_two().min(MOST_SEGMENTS);
        steps.extend((1..=segments).map(|segment| (first, segment as f32 / segments as f32)));
    }
    steps
}

fn curve([a, b, c]: [Corner; 3], share: f32) -> Corner {
    between(&between(&a, &b, share), &between(&b, &c, share), share)
}

fn between(from: &Corner, to: &Corner, share: f32) -> Corner {
    Corner {
        position: from.position.lerp(to.position, share),
        normal: from.normal.lerp(to.normal, share),
        texture: from.texture.lerp(to.texture, share),
        lightmap: from.lightmap.lerp(to.lightmap, share),
        color: from.color.lerp(to.color, share),
        tint: from.tint.lerp(to.tint, share),
    }
}
