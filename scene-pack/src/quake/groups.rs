//! Sorts surfaces by material, light, fog and the way that they face, and gathers neighbours into the groups that are culled
//! together.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use super::bsp::Map;
use super::facing::Front;
use super::lightmaps::{Light, Lightmaps};
use super::script::Scripts;
use super::shader::{Picture, Shader, Stage};
use super::surfaces::Surface;
use super::{corner_light, fog, stages};
use crate::tree::halves;
use crate::{Bounds, Notes};

/// Larger groups cull worse, and smaller ones cost the EE more tests and VU1 more batches.
const CORNERS_A_GROUP: usize = 128;
/// In the map's units: about a large room.
const WIDEST_GROUP: f32 = 768.0;

pub struct Group {
    /// Its material's number.
    pub material: u32,
    pub shader: Rc<Shader>,
    pub light: Light,
    /// The number of the fog that is drawn over it.
    pub fog: Option<usize>,
    pub surfaces: Vec<Surface>,
    pub bounds: Bounds,
}

/// Also gives the surfaces' light its place, among the `lightmaps` or at their corners.
pub fn gather(
    map: &Map,
    mut surfaces: Vec<Surface>,
    scripts: &Scripts,
    lightmaps: &mut Lightmaps,
    notes: &mut Notes,
) -> Result<Vec<Group>> {
    // Neighbours then share a sheet of light, so that a view needs few.
    sort_by_place(&mut surfaces);
    let mut shaders = BTreeMap::new();
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for surface in surfaces {
        let material = &map.materials.records[surface.material as usize];
        let (shader, stages) = shaders.entry(surface.material).or_insert_with(|| {
            let name = material.name();
            let definition = scripts.get(&name);
            let shader = Shader::new(name, definition, notes);
            let stages = stages::arrange(&shader, true, notes);
            (Rc::new(shader), stages)
        });
        if !material.is_drawn() && shader.sky.is_none() {
            continue;
        }
        let fog = surface.fog.filter(|_| fog::covers(shader));
        for (light, surface) in place_light(map, surface, stages, lightmaps)? {
            // A group whose surfaces all face one way is left out of the sets of the clusters behind it.
            let way = Front::of(&surface.shape, shader).map(|front| front.way());
            alike.entry((surface.material, light, fog, way)).or_default().push(surface);
        }
    }

    let mut groups = Vec::new();
    for ((material, light, fog, _), mut surfaces) in alike {
        divide(&mut surfaces, &mut |surfaces, bounds| {
            let shader = shaders[&material].0.clone();
            groups.push(Group { material, shader, light, fog, surfaces: surfaces.to_vec(), bounds });
        });
    }
    Ok(groups)
}

/// The surface with where its light has gone. It is in two parts if only some of it needs a light map.
fn place_light(
    map: &Map,
    mut surface: Surface,
    stages: &[Stage],
    lightmaps: &mut Lightmaps,
) -> Result<Vec<(Light, Surface)>> {
    let light_stages = stages.iter().filter(|stage| stage.picture == Picture::Lightmap).count();
    let Some(page) = surface.lightmap.filter(|_| light_stages > 0) else {
        return Ok(vec![(Light::Vertex, surface)]);
    };
    let may_tint = stages::can_be_tinted(stages);
    let mut parts = Vec::new();
    if may_tint && light_stages == 1 {
        let [even, uneven] = corner_light::separate(&surface.shape, &map.lightmaps.records[page]);
        parts.extend(surface.with_shape(even).map(|part| (Light::Corners, part)));
        let Some(rest) = surface.with_shape(uneven) else { return Ok(parts) };
        surface = rest;
    }
    parts.push((lightmaps.add(&mut surface.shape, page, may_tint)?, surface));
    Ok(parts)
}

fn sort_by_place(surfaces: &mut [Surface]) {
    if surfaces.len() > 1 {
        halves(surfaces, |surface| surface.bounds.centre()).into_iter().for_each(sort_by_place);
    }
}

/// Halves `surfaces` until each part is small enough, or is one surface.
fn divide(surfaces: &mut [Surface], take: &mut dyn FnMut(&[Surface], Bounds)) {
    let bounds = Bounds::round(surfaces.iter().flat_map(|surface| [surface.bounds.low, surface.bounds.high]));
    let corners: usize = surfaces.iter().map(|surface| surface.shape.corners.len()).sum();
    if surfaces.len() == 1 || (corners <= CORNERS_A_GROUP && bounds.size().max_element() <= WIDEST_GROUP) {
        return take(surfaces, bounds);
    }
    for half in halves(surfaces, |surface| surface.bounds.centre()) {
        divide(half, take);
    }
}
