//! Noise, textures and shapes. Nothing here calls the host's sine, so every host makes the same bytes.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use scene_format::Style;
use scene_pack::{Image, Material, Model, Triangle, Vertex};

/// From 0 to 1.
pub fn random(a: u32, b: u32) -> f32 {
    let mixed = (a.wrapping_mul(0x9e37_79b1) ^ b.wrapping_mul(0x85eb_ca6b)).wrapping_add(0x27d4_eb2f);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

pub fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// From 0 to 1. It has `cells` bumps each way in a unit square, and repeats with that.
pub fn noise(place: Vec2, cells: u32) -> f32 {
    let place = (place + 4.0) * cells as f32;
    let x = place.x as u32;
    let y = place.y as u32;
    let [across, up] = [place.x - x as f32, place.y - y as f32].map(|rest| ramp(0.0, 1.0, rest));
    let at = |x: u32, y: u32| random(x % cells + 977 * cells, y % cells);
    let row = |y| at(x, y) + (at(x + 1, y) - at(x, y)) * across;
    row(y) + (row(y + 1) - row(y)) * up
}

pub fn fractal(place: Vec2, cells: u32) -> f32 {
    (4.0 * noise(place, cells) + 2.0 * noise(place, 2 * cells) + noise(place, 4 * cells)) / 7.0
}

/// The point of the unit circle after so many turns.
pub fn circle(turns: f32) -> Vec2 {
    const HALVINGS: u32 = 5;
    let angle = f64::from(turns.rem_euclid(1.0)) * std::f64::consts::TAU / f64::from(1 << HALVINGS);
    let square = angle * angle;
    let sin = angle * (1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)));
    let small = glam::DVec2::new((1.0 - sin * sin).sqrt(), sin);
    (0..HALVINGS).fold(small, |point, _| point.rotate(point)).as_vec2()
}

/// A material whose texture is 60 shades from `dark` to `light`, so that four share a palette with no loss.
pub fn shaded(model: &mut Model, side: u32, [dark, light]: [Vec3; 2], shade: impl Fn(Vec2) -> f32) -> u32 {
    const SHADES: usize = 60;
    let color =
        |index| (dark.lerp(light, index as f32 / SHADES as f32).extend(1.0) * 255.0).as_u8vec4().to_array();
    let colors: [_; SHADES] = std::array::from_fn(color);
    let texel = |index| {
        let place = Vec2::new((index % side) as f32, (index / side) as f32) / side as f32;
        colors[((shade(place) * SHADES as f32) as usize).min(SHADES - 1)]
    };
    model.images.push(Image { size: [side; 2], texels: (0..side * side).map(texel).collect() });
    material(model, Some(model.images.len() - 1), Style::empty())
}

pub fn material(model: &mut Model, image: Option<usize>, style: Style) -> u32 {
    model.materials.push(Material { image, style, cutoff: 0 });
    model.materials.len() as u32 - 1
}

/// Adds a surface of `columns` by `rows` cells, which faces the side from which columns go right and rows up.
/// It finds the normals itself. Cells that `material` gives nothing for are left out.
pub fn grid(
    model: &mut Model,
    [columns, rows]: [usize; 2],
    vertex: impl Fn(usize, usize) -> Vertex,
    material: impl Fn(&[Vertex; 4]) -> Option<u32>,
) {
    let first = model.vertices.len();
    let index = |column: usize, row: usize| first + row.min(rows) * (columns + 1) + column.min(columns);
    let places =
        |extra| (0..rows + extra).flat_map(move |row| (0..columns + extra).map(move |column| (column, row)));
    model.vertices.extend(places(1).map(|(column, row)| vertex(column, row)));
    for (column, row) in places(1) {
        let at = |column, row| model.vertices[index(column, row)].position;
        let right = at(column + 1, row) - at(column.saturating_sub(1), row);
        let up = at(column, row + 1) - at(column, row.saturating_sub(1));
        model.vertices[index(column, row)].normal = right.cross(up).normalize_or(up.normalize_or_zero());
    }
    for (column, row) in places(0) {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(right, up)| index(column + right, row + up));
        let Some(material) = material(&[a, b, c, d].map(|index| model.vertices[index])) else { continue };
        for corners in [[a, b, c], [c, b, d]] {
            let [a, b, c] = corners.map(|index| model.vertices[index].position);
            if a != b && b != c {
                model.triangles.push(Triangle { corners: corners.map(|index| index as u32), material });
            }
        }
    }
}

/// How a thing looks.
#[derive(Clone, Copy)]
pub struct Paint {
    pub material: u32,
    pub color: Vec4,
    pub glow: f32,
}

impl Paint {
    pub fn new(material: u32, color: Vec3) -> Self {
        Self { material, color: color.extend(1.0), glow: 0.0 }
    }
}

/// Turns an outline about the y axis. Each of its points is a radius, a height and a brightness.
pub fn lathe(model: &mut Model, place: Affine3A, sides: usize, outline: &[[f32; 3]], paint: Paint) {
    let round: Vec<_> = (0..sides).map(|side| circle(side as f32 / sides as f32)).collect();
    let vertex = |side: usize, row: usize| {
        let [radius, height, brightness] = outline[row];
        let round = round[side % sides];
        Vertex {
            position: place.transform_point3(Vec3::new(radius * round.x, height, -radius * round.y)),
            texture: Vec2::new(side as f32 / sides as f32 * 2.0, height / 2.0),
            color: paint.color * Vec3::splat(brightness * (0.9 + 0.1 * round.y)).extend(1.0),
            glow: paint.glow,
            ..Vertex::default()
        }
    };
    grid(model, [sides, outline.len() - 1], vertex, |_| Some(paint.material));
}

/// The same with the texture laid over it from its top like a cloth. One that is wound round it would be drawn out into
/// streaks where it narrows.
pub fn draped_lathe(model: &mut Model, place: Affine3A, sides: usize, outline: &[[f32; 3]], paint: Paint) {
    const REPEATS_A_UNIT: f32 = 0.6;
    let first = model.vertices.len();
    lathe(model, place, sides, outline, paint);
    let length = |[[radius, height, _], [next_radius, next_height, _]]: &[[f32; 3]; 2]| {
        Vec2::new(next_radius - radius, next_height - height).length()
    };
    for (row, vertices) in model.vertices[first..].chunks_mut(sides + 1).enumerate() {
        // The first and the last of a row are one place, and would show a seam if they were lit apart.
        let normal = (vertices[0].normal + vertices[sides].normal).normalize_or_zero();
        vertices[0].normal = normal;
        vertices[sides].normal = normal;
        let from_top: f32 = outline[row..].array_windows().map(length).sum();
        for (side, vertex) in vertices.iter_mut().enumerate() {
            vertex.texture = circle((side % sides) as f32 / sides as f32) * from_top * REPEATS_A_UNIT;
        }
    }
}

/// Takes the y axis to `up`.
pub fn standing(foot: Vec3, up: Vec3, size: f32) -> Affine3A {
    let up = up.normalize();
    let side = up.any_orthonormal_vector();
    Affine3A::from_mat3_translation(glam::Mat3::from_cols(side, up, side.cross(up)) * size, foot)
}
