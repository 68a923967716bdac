//! The grid of hexagons. It lies in x and z, with corners along z and cell (0, 0) round the origin.

use crate::Point;

pub type Cell = [i32; 2];

const ROOT_THREE: f32 = 1.732_050_8;

pub fn centre(radius: f32, [q, r]: Cell) -> Point {
    [radius * ROOT_THREE * (q as f32 + 0.5 * r as f32), 0.0, radius * 1.5 * r as f32]
}

/// The three cells that meet at the corner nearest `point`, starting with the one that holds it.
/// They cover all within half a radius of it.
pub fn nearest_three(radius: f32, [x, _, z]: Point) -> [Cell; 3] {
    const FARTHEST: f32 = 1e9;
    let down = z / (1.5 * radius);
    let [(q, past_q), (r, past_r)] = [x / (ROOT_THREE * radius) - 0.5 * down, down].map(|value| {
        let value = value.clamp(-FARTHEST, FARTHEST);
        let floor = value as i32 - i32::from(value as i32 as f32 > value);
        (floor, value - floor as f32)
    });
    // The centres make a triangle round the point, and the nearest has the greatest barycentric weight.
    let mut cells = match 1.0 - past_q - past_r {
        rest if rest >= 0.0 => [(rest, [q, r]), (past_q, [q + 1, r]), (past_r, [q, r + 1])],
        rest => [(-rest, [q + 1, r + 1]), (1.0 - past_r, [q + 1, r]), (1.0 - past_q, [q, r + 1])],
    };
    cells.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    cells.map(|(_, cell)| cell)
}
