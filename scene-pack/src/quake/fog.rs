//! Volumes of fog. As in the game, a surface that lies in one gets a last pass, whose texture is a table of thickness.

use anyhow::{Context, Result};
use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use scene_format::level::{Effect, Factor, fog};

use super::bsp::{self, Map, to_scene};
use super::script::Scripts;
use super::shader::{Fog, OPAQUE, Picture, Shader, Stage, sort};
use crate::{Image, Notes};

/// For each of the map's fogs, the stage that draws it. `None` if no script says what it looks like.
pub fn stages(map: &Map, scripts: &Scripts, notes: &mut Notes) -> Result<Vec<Option<Stage>>> {
    let mut stages = Vec::new();
    for (number, volume) in map.fogs.records.iter().enumerate() {
        let top = top(map, volume).with_context(|| format!("fog {number}"))?;
        let name = volume.name();
        let fog = Shader::new(name.clone(), scripts.get(&name), notes).fog;
        if fog.is_none() {
            notes.insert(format!("{name}: no script gives this fog's `fogParms`, so it is left out"));
        }
        stages.push(fog.map(|fog| stage(fog, top)));
    }
    Ok(stages)
}

/// The plane of the side through which the fog is seen from outside. One with no such side has every place behind it.
fn top(map: &Map, volume: &bsp::FogVolume) -> Result<Vec4> {
    let (Ok(brush), Ok(side)) = (u32::try_from(volume.brush), u32::try_from(volume.open_side)) else {
        return Ok(Vec4::W);
    };
    let side = map.brush_sides.get(map.brushes.get(brush)?.sides.first.saturating_add(side))?;
    let plane = map.planes.get(side.plane)?;
    Ok(to_scene(plane.normal).extend(plane.distance))
}

fn stage(Fog { color, opaque_distance }: Fog, top: Vec4) -> Stage {
    let values = [top.x, top.y, top.z, top.w, opaque_distance, 0.0];
    Stage {
        is_clamped: true,
        motions: vec![Effect { kind: Effect::FOG, values, ..Effect::zeroed() }],
        blend: [Factor::SOURCE_ALPHA, Factor::ONE_MINUS_SOURCE_ALPHA],
        constant: color.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0),
        ..Stage::of(Picture::Fog)
    }
}

/// Whether a material is fogged: the fog's own sides are, and so is what hides all that is behind it. Over any other,
/// the pass would fog what shows through a second time.
pub fn covers(shader: &Shader) -> bool {
    let is_solid =
        shader.stages.first().is_some_and(|first| first.blend == OPAQUE && first.alpha_test.is_none());
    shader.fog.is_some() || (is_solid && shader.sort.is_none_or(|sort| sort <= sort::DECAL))
}

/// White, with the fog's thickness for alpha. See [`fog`] for its axes.
pub fn table() -> Image {
    let last = fog::TABLE_SIDE - 1;
    let texel = |index: u32| {
        let [column, row] = [index % fog::TABLE_SIDE, index / fog::TABLE_SIDE];
        let [distance, depth] = [column, row].map(|place| place as f32 / last as f32 * fog::TABLE_RANGE);
        let share_in_fog = if row == last { 1.0 } else { depth / (depth + 1.0) };
        let thickness = (distance * share_in_fog).min(1.0).sqrt();
        [u8::MAX, u8::MAX, u8::MAX, (thickness * 255.0).round() as u8]
    };
    Image { size: [fog::TABLE_SIDE; 2], texels: (0..fog::TABLE_SIDE.pow(2)).map(texel).collect() }
}
