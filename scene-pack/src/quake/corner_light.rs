//! Light maps that need no pass, because colours at the corners of their triangles give the same picture.
//!
//! A texel of light covers about 16 units, and most of a detailed map's triangles are not much larger. Their light is
//! then so nearly even that the GS's shading can give it, and they are drawn once in place of two or four times.

use glam::{Vec2, Vec3};

use super::bsp::LIGHTMAP_SIDE;
use super::lightmaps::{Page, TOLERANCE, brighten};
use super::surfaces::{Corner, Shape};

/// The most places along an edge at which the light is compared. It bounds the work, and larger triangles seldom pass.
const MOST_STEPS: f32 = 32.0;
const STEPS_A_TEXEL: f32 = 2.0;
/// The GS shades without perspective. On a triangle this long, that is taken to misplace half of the change of light.
const LENGTH_OF_HALF_ERROR: f32 = 256.0;
/// Cutting a surface in two breaks its strips, which is repaid only if so many triangles lose their passes.
const FEWEST_TO_CUT_OFF: usize = 8;

/// Parts `shape` into the triangles whose corners' tints now hold their light, and those that still need `page`.
/// Either may be empty.
pub fn separate(shape: &Shape, page: &Page) -> [Shape; 2] {
    let mut lit = shape.clone();
    lit.corners.iter_mut().for_each(|corner| corner.tint = light_at(page, corner.lightmap));
    let (even, uneven): (Vec<_>, Vec<_>) = shape
        .triangles
        .iter()
        .partition(|triangle| is_even(triangle.map(|index| &lit.corners[usize::from(index)]), page));
    if !uneven.is_empty() && even.len() < FEWEST_TO_CUT_OFF {
        return [Shape::default(), shape.clone()];
    }
    [lit.with_only(&even), shape.with_only(&uneven)]
}

/// Whether shading between the corners' tints stays within the tolerance of the light map.
fn is_even([a, b, c]: [&Corner; 3], page: &Page) -> bool {
    let greatest = |measure: fn(&Corner, &Corner) -> f32| measure(a, b).max(measure(b, c)).max(measure(c, a));
    let texels = greatest(|from, to| from.lightmap.distance(to.lightmap)) * LIGHTMAP_SIDE as f32;
    let length = greatest(|from, to| from.position.distance(to.position));
    let change = greatest(|from, to| (from.tint - to.tint).abs().max_element());
    let allowed = TOLERANCE / 255.0 - change * length / (length + LENGTH_OF_HALF_ERROR);

    let steps = (texels * STEPS_A_TEXEL).ceil().max(2.0);
    let is_near = |(along_b, along_c): (u32, u32)| {
        let [to_b, to_c] = [along_b, along_c].map(|step| step as f32 / steps);
        let place = a.lightmap + (b.lightmap - a.lightmap) * to_b + (c.lightmap - a.lightmap) * to_c;
        let shaded = a.tint + (b.tint - a.tint) * to_b + (c.tint - a.tint) * to_c;
        shaded.abs_diff_eq(light_at(page, place), allowed)
    };
    let last = steps as u32;
    steps <= MOST_STEPS && (0..=last).flat_map(|b| (0..=last - b).map(move |c| (b, c))).all(is_near)
}

/// From 0 to 1, filtered as the game does.
fn light_at(page: &Page, place: Vec2) -> Vec3 {
    let last = LIGHTMAP_SIDE - 1;
    let place = (place * LIGHTMAP_SIDE as f32 - 0.5).clamp(Vec2::ZERO, Vec2::splat(last as f32));
    let [left, top] = place.to_array().map(|value| value as usize);
    let texel = |x: usize, y: usize| {
        Vec3::from(brighten(page[y.min(last) * LIGHTMAP_SIDE + x.min(last)]).map(f32::from))
    };
    let row = |y: usize| texel(left, y).lerp(texel(left + 1, y), place.x.fract());
    row(top).lerp(row(top + 1), place.y.fract()) / 255.0
}
