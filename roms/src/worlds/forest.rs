//! `hexworld`: hills, lakes and pines at dusk, round a ring of trail that is lit by coloured lanterns.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec3};
use scene_format::Style;
use scene_pack::{Cut, Light, Model, Options, Vertex};

use super::art::*;

const RADIUS: f32 = 160.0;
/// The demo walks at this share of the radius.
const TRAIL: f32 = 0.625 * RADIUS;
const HEXAGON_RADIUS: f32 = 64.0;
const LANTERNS: u32 = 64;
const HUES: [Vec3; 5] = [
    vec3(1.0, 0.62, 0.2),
    vec3(0.25, 0.8, 1.0),
    vec3(1.0, 0.3, 0.6),
    vec3(0.5, 1.0, 0.35),
    vec3(0.7, 0.45, 1.0),
];

fn off_trail(place: Vec2) -> f32 {
    (place.length() - TRAIL).abs()
}

/// The lakes are at 0.
fn height(place: Vec2) -> f32 {
    let hills = 22.0 * (fractal(place / 400.0, 12) - 0.46);
    let trail = 0.7 + 0.35 * (22.0 * (noise(place / 400.0, 12) - 0.5)).max(0.0);
    trail + (hills - trail) * ramp(1.5, 9.0, off_trail(place)) + 0.25 * noise(place / 400.0, 170)
}

fn ground(place: Vec2) -> Vec3 {
    vec3(place.x, height(place), place.y)
}

pub fn generate() -> (Model, Options) {
    let mut model = Model::default();
    model.lights.push(Light::Ambient(vec3(0.26, 0.29, 0.44)));
    model.lights.push(Light::Sun { towards: vec3(0.6, 0.64, -0.48), color: vec3(0.42, 0.36, 0.38) });
    land(&mut model);
    lakes(&mut model);
    let grain = woods(&mut model);
    lanterns(&mut model, grain);
    (model, Options { cut: Cut::Hexagons(HEXAGON_RADIUS), ..Options::default() })
}

fn land(model: &mut Model) {
    const TILE: usize = 10;
    let turf = shaded(model, 128, [Vec3::splat(0.55), Vec3::ONE], |place| {
        0.5 * fractal(place, 8) + 0.5 * noise(place, 64)
    });
    let tiles = 2 * RADIUS as usize / TILE;
    for tile in 0..tiles * tiles {
        let vertex = |column, row| {
            let place =
                Vec2::new((tile % tiles * TILE + row) as f32, (tile / tiles * TILE + column) as f32) - RADIUS;
            let position = ground(place);
            let grass = vec3(0.3, 0.62, 0.3).lerp(vec3(0.62, 0.72, 0.3), noise(place / 400.0, 70));
            let bare = 1.0 - ramp(0.8, 2.4, off_trail(place)) * ramp(0.0, 0.9, position.y);
            let color = grass.lerp(vec3(0.95, 0.82, 0.66), bare) * (0.3 + 0.7 * ramp(-2.5, 0.0, position.y));
            Vertex { position, texture: place / 5.0, color: color.extend(1.0), ..Vertex::default() }
        };
        grid(model, [TILE; 2], vertex, |cell| (cell[0].position.xz().length() < RADIUS).then_some(turf));
    }
}

fn lakes(model: &mut Model) {
    const CELL: f32 = 2.0;
    shaded(model, 64, [vec3(0.2, 0.4, 0.7), vec3(0.7, 0.9, 1.0)], |place| {
        (1.0 - 2.0 * (2.0 * fractal(place, 4) - 1.0).abs()).powi(3)
    });
    let water = material(model, Some(model.images.len() - 1), Style::BLENDED | Style::TWO_SIDED);
    let vertex = |column, row| {
        let place = Vec2::new(row as f32, column as f32) * CELL - RADIUS;
        let color = Vec4::ONE.with_w(0.3 + 0.45 * ramp(0.0, -1.5, height(place)));
        Vertex {
            position: vec3(place.x, 0.0, place.y),
            texture: place / 6.0,
            color,
            glow: 0.75,
            ..Vertex::default()
        }
    };
    let is_wet =
        |corner: &Vertex| corner.position.length() < RADIUS - CELL && height(corner.position.xz()) < 0.3;
    grid(model, [(2.0 * RADIUS / CELL) as usize; 2], vertex, |cell| cell.iter().any(is_wet).then_some(water));
}

/// Returns the material of bark.
fn woods(model: &mut Model) -> u32 {
    const SPACING: f32 = 4.0;
    const TRUNK: [[f32; 3]; 2] = [[0.24, -0.6, 0.7], [0.14, 1.7, 1.0]];
    #[rustfmt::skip]
    const BOUGHS: [[f32; 3]; 7] = [
        [0.0, 1.7, 0.3], [1.6, 1.3, 1.0], [0.6, 2.8, 0.5], [1.2, 2.6, 1.0], [0.35, 4.0, 0.6], [0.75, 3.85, 1.0], [0.0, 5.6, 1.0],
    ];
    const BOULDER: [[f32; 3]; 4] = [[0.7, -0.4, 0.6], [0.85, 0.2, 0.9], [0.5, 0.65, 1.0], [0.0, 0.75, 1.0]];
    const TOADSTOOL: [[f32; 3]; 5] =
        [[0.1, -0.2, 0.5], [0.06, 0.5, 0.8], [0.4, 0.45, 0.7], [0.26, 0.68, 1.0], [0.0, 0.75, 1.0]];
    let grain =
        shaded(model, 64, [Vec3::splat(0.5), Vec3::ONE], |place| noise(place * Vec2::new(4.0, 1.0), 8));
    let stone = shaded(model, 64, [Vec3::splat(0.5), Vec3::ONE], |place| {
        0.65 * fractal(place, 4) + 0.35 * noise(place, 32)
    });
    let spots = (2.0 * RADIUS / SPACING) as u32;
    for spot in 0..spots * spots {
        let chance = |kind| random(spot, kind);
        let place = Vec2::new((spot % spots) as f32 + chance(0), (spot / spots) as f32 + chance(1)) * SPACING
            - RADIUS;
        let foot = ground(place);
        if place.length() > RADIUS - SPACING || foot.y < 0.1 || off_trail(place) < 2.2 {
            continue;
        }
        let stand = standing(foot, vec3(chance(2) - 0.5, 8.0, chance(3) - 0.5), 0.7 + 0.7 * chance(4));
        if off_trail(place) > 4.0 && chance(5) < 0.66 {
            let green = vec3(0.2, 0.62, 0.42).lerp(vec3(0.75, 0.8, 0.3), chance(6) * chance(6));
            lathe(model, stand, 5, &TRUNK, Paint::new(grain, vec3(0.75, 0.5, 0.35)));
            lathe(model, stand, 8, &BOUGHS, Paint::new(grain, green));
        } else if chance(7) < 0.55 {
            draped_lathe(model, stand, 7, &BOULDER, Paint::new(stone, vec3(0.9, 0.88, 0.92)));
        } else {
            let hue = HUES[spot as usize % HUES.len()];
            lathe(
                model,
                stand,
                7,
                &TOADSTOOL,
                Paint { glow: 1.0, ..Paint::new(grain, hue.lerp(Vec3::ONE, 0.3)) },
            );
            model.lights.push(Light::Lamp { position: foot + Vec3::Y * 1.2, color: 1.6 * hue, range: 5.0 });
        }
    }
    grain
}

fn lanterns(model: &mut Model, grain: u32) {
    const POST: [[f32; 3]; 4] = [[0.16, -0.5, 0.6], [0.06, 0.6, 1.0], [0.05, 2.2, 1.0], [0.2, 2.35, 1.0]];
    const FLAME: [[f32; 3]; 3] = [[0.0, 2.35, 1.0], [0.14, 2.62, 1.2], [0.0, 3.0, 1.2]];
    const GLASS: [[f32; 3]; 4] = [[0.2, 2.35, 1.0], [0.38, 2.6, 1.0], [0.3, 3.0, 1.0], [0.0, 3.25, 1.0]];
    let glass = material(model, None, Style::BLENDED);
    for lantern in 0..LANTERNS {
        let side = if lantern.is_multiple_of(2) { 2.0 } else { -2.0 };
        let foot = ground(circle(lantern as f32 / LANTERNS as f32) * (TRAIL + side));
        let stand = standing(foot, Vec3::Y, 1.0);
        let hue = HUES[lantern as usize % HUES.len()];
        lathe(model, stand, 6, &POST, Paint { glow: 0.5, ..Paint::new(grain, vec3(0.3, 0.25, 0.25)) });
        lathe(model, stand, 6, &FLAME, Paint { glow: 1.0, ..Paint::new(grain, Vec3::ONE) });
        lathe(model, stand, 8, &GLASS, Paint { material: glass, color: hue.extend(0.6), glow: 1.0 });
        model.lights.push(Light::Lamp { position: foot + Vec3::Y * 2.7, color: 2.2 * hue, range: 10.0 });
    }
}
