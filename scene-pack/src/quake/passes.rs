//! Makes passes of a shader's stages. Passes that come out alike are shared, whatever their materials.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec4};
use scene_format::Run;
use scene_format::level::{Effect, Factor, Mesh, Pass, PassFlags, Wave};

use super::groups::Group;
use super::lightmaps::Light;
use super::shader::{AlphaTest, Coordinates, FILTER, OPAQUE, Picture, Shader, Sides, Source, Stage, sort};
use super::stages::{self, BRIGHTEN, DOUBLE_FILTER};
use super::textures::{Origin, Request, Textures, Usage};
use crate::Notes;
use crate::block::append;

const MOST_PASSES: usize = 8192;
/// What stands in for an image that is missing.
const MISSING_GREY: Vec4 = Vec4::new(0.5, 0.5, 0.5, 1.0);

/// A pass, and what a mesh needs to know to make its vertices for it.
pub struct Layer {
    /// Until [`Passes::sort`] renumbers them.
    pub number: u32,
    pub pass: Pass,
    pub stage: Stage,
    pub frames: Vec<u16>,
    /// The part of the stage's motions that time does not change.
    pub fixed_motion: Affine2,
    /// Whether moving its coordinates by whole repeats leaves the picture as it is.
    pub repeats: bool,
    pub takes_tint: bool,
}

/// When a pass is drawn. Solid surfaces all get their first stage, then all their second, and so on, since the depth
/// test keeps them apart. Others are drawn a material at a time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order {
    pub sort: u32,
    pub material: Option<u32>,
    pub stage: usize,
}

/// A table in which equal runs are stored once.
pub struct Shared<T> {
    pub records: Vec<T>,
    runs: HashMap<Vec<u8>, Run>,
}

impl<T: Pod> Shared<T> {
    fn new() -> Self {
        Self { records: Vec::new(), runs: HashMap::default() }
    }

    fn run_of(&mut self, records: &[T]) -> Run {
        let key = bytemuck::cast_slice(records).to_vec();
        *self.runs.entry(key).or_insert_with(|| append(&mut self.records, records.iter().copied()))
    }
}

pub struct Passes<'a> {
    pub textures: Textures<'a>,
    pub frames: Shared<u16>,
    pub effects: Shared<Effect>,
    /// By the order and the record's bytes, which start with its frames. So passes of one texture are neighbours.
    numbers: BTreeMap<(Order, Vec<u8>), u32>,
    /// By material, light and fog.
    layers: BTreeMap<(u32, Light, Option<usize>), Rc<[Layer]>>,
    /// By the numbers of the map's fogs.
    fogs: Vec<Option<Stage>>,
}

impl<'a> Passes<'a> {
    pub fn new(textures: Textures<'a>, fogs: Vec<Option<Stage>>) -> Self {
        Self {
            textures,
            fogs,
            frames: Shared::new(),
            effects: Shared::new(),
            numbers: BTreeMap::new(),
            layers: BTreeMap::new(),
        }
    }

    pub fn layers_of(&mut self, group: &Group, notes: &mut Notes) -> Result<Rc<[Layer]>> {
        let Group { material, light, fog, ref shader, .. } = *group;
        if let Some(layers) = self.layers.get(&(material, light, fog)) {
            return Ok(layers.clone());
        }
        let stages = stages::arrange(shader, light != Light::Vertex, notes);
        let sort = sort_of(shader, &stages);
        let is_solid = sort == sort::OPAQUE && stages.first().is_some_and(|first| first.blend == OPAQUE);
        // Surfaces that are not tinted take white, so that they share the first pass with those that are.
        let can_be_tinted = stages::can_be_tinted(&stages);
        let mut layers = Vec::new();
        for (index, stage) in stages.into_iter().enumerate() {
            let order = Order { sort, material: (!is_solid).then_some(material), stage: index };
            let light = match light {
                Light::Corners if stage.picture == Picture::Lightmap => continue,
                Light::Tinted(sheet) if index != 1 => Light::Colored(sheet),
                light => light,
            };
            layers.extend(self.layer(shader, stage, light, order, can_be_tinted && index == 0, notes)?);
        }
        if let Some(stage) = fog.and_then(|fog| self.fogs[fog].clone()) {
            // It follows the decals, and covers them with their walls. A fog's own sides cover more still.
            let sort = if shader.fog.is_some() { sort::FOG } else { sort::DECAL };
            let order = Order { sort, material: Some(u32::MAX), stage: 0 };
            layers.extend(self.layer(shader, stage, light, order, false, notes)?);
        }
        Ok(self.layers.entry((material, light, fog)).or_insert(layers.into()).clone())
    }

    /// `None` if the stage is blended and has no image.
    pub fn layer(
        &mut self,
        shader: &Shader,
        mut stage: Stage,
        light: Light,
        order: Order,
        takes_tint: bool,
        notes: &mut Notes,
    ) -> Result<Option<Layer>> {
        let mut origins = Vec::new();
        match (&stage.picture, light) {
            (Picture::Lightmap, Light::Colored(sheet) | Light::Tinted(sheet)) => {
                origins.push(Origin::Lightmap(sheet))
            }
            (Picture::Fog, _) => origins.push(Origin::Fog),
            (Picture::Images(names), _) => {
                for name in names {
                    origins.extend(self.textures.load(name, notes)?);
                }
                if origins.is_empty() {
                    if stage.blend != OPAQUE {
                        return Ok(None);
                    }
                    stage.constant *= MISSING_GREY;
                }
            }
            _ => {}
        }
        let usage = self.usage(&stage, &origins, matches!(light, Light::Tinted(_)));
        let is_clamped = stage.is_clamped || stage.picture == Picture::Lightmap;
        let number = |origin| self.textures.number(Request { origin, usage, is_clamped });
        let frames = origins.into_iter().map(number).collect::<Result<Vec<_>>>()?;

        let (fixed_motion, motions) = match stage.coordinates {
            // VU1 makes these coordinates, so nothing can be done to them beforehand.
            Coordinates::Reflection => (Affine2::IDENTITY, stage.motions.clone()),
            _ => fold_motions(&stage.motions),
        };
        let wave = |source| if let Some(Source::Wave(wave)) = source { wave } else { Wave::STEADY };
        let pass = Pass {
            frames: self.frames.run_of(&frames),
            frame_rate: stage.frame_rate,
            blend: if let Usage::Factor { .. } = usage {
                [Factor::ZERO, Factor::SOURCE_ALPHA]
            } else {
                stage.blend
            },
            flags: flags(shader, &stage, takes_tint),
            cutoff: stage.alpha_test.map_or(0, |test| if test == AlphaTest::AboveZero { 2 } else { 128 }),
            color: bytes(stage.constant),
            brightness: wave(Some(stage.color)),
            opacity: wave(stage.alpha),
            motions: self.effects.run_of(&motions),
            deformations: self.effects.run_of(if shader.sky.is_some() { &[] } else { &shader.deformations }),
        };
        let next = self.numbers.len();
        ensure!(next < MOST_PASSES, "the map needs more than {MOST_PASSES} passes");
        let number = *self.numbers.entry((order, bytemuck::bytes_of(&pass).to_vec())).or_insert(next as u32);
        let repeats = !is_clamped && motions.iter().all(only_shifts);
        Ok(Some(Layer { number, pass, stage, frames, fixed_motion, repeats, takes_tint }))
    }

    fn usage(&self, stage: &Stage, origins: &[Origin], is_tinted: bool) -> Usage {
        let factor = match stage.blend {
            FILTER => Some(Usage::Factor { offset: 0, gain: 1 }),
            DOUBLE_FILTER => Some(Usage::Factor { offset: 0, gain: 2 }),
            BRIGHTEN => Some(Usage::Factor { offset: 1, gain: 1 }),
            _ => None,
        };
        let is_plain = stages::is_white(stage) && stage.alpha.is_none() && stage.constant.w == 1.0;
        let is_grey = || !origins.is_empty() && origins.iter().all(|origin| self.textures.is_grey(origin));
        let reads_alpha = |factor| [Factor::SOURCE_ALPHA, Factor::ONE_MINUS_SOURCE_ALPHA].contains(factor);
        match factor {
            Some(factor) if is_tinted => factor,
            _ if stage.alpha_test.is_some() || stage.blend.iter().any(reads_alpha) => Usage::WithAlpha,
            Some(factor) if is_plain && is_grey() => factor,
            _ => Usage::Opaque,
        }
    }

    /// The passes in the order of drawing. The meshes are given their passes' new numbers.
    pub fn sort(&self, meshes: &mut [Mesh]) -> Vec<Pass> {
        let mut places = vec![0; self.numbers.len()];
        for (place, &number) in (0..).zip(self.numbers.values()) {
            places[number as usize] = place;
        }
        meshes.iter_mut().for_each(|mesh| mesh.pass = places[mesh.pass as usize]);
        self.numbers.keys().map(|(_, pass)| bytemuck::pod_read_unaligned(pass)).collect()
    }
}

pub fn bytes(color: Vec4) -> [u8; 4] {
    (color * 255.0).round().as_u8vec4().into()
}

fn sort_of(shader: &Shader, stages: &[Stage]) -> u32 {
    shader.sort.unwrap_or(match stages.first() {
        _ if shader.is_decal => sort::DECAL,
        Some(first) if first.blend != OPAQUE && first.writes_depth => sort::SEE_THROUGH,
        Some(first) if first.blend != OPAQUE => sort::BLENDED,
        _ => sort::OPAQUE,
    })
}

fn flags(shader: &Shader, stage: &Stage, takes_tint: bool) -> PassFlags {
    let is_sky = shader.sky.is_some();
    let is_billboard = shader.deformations.iter().any(is_billboard);
    let varies = |source| matches!(source, Source::Vertex | Source::InverseVertex);
    let has_vertex_colors = takes_tint || varies(stage.color) || stage.alpha.is_some_and(varies);
    let mut flags = PassFlags::zeroed();
    flags.set(PassFlags::SKY, is_sky);
    flags.set(PassFlags::TWO_SIDED, shader.shown_sides == Sides::Both || is_sky || is_billboard);
    flags.set(PassFlags::WRITES_DEPTH, (stage.blend == OPAQUE || stage.writes_depth) && !is_sky);
    flags.set(PassFlags::VERTEX_COLORS, has_vertex_colors && !stages::has_wave(stage));
    flags.set(PassFlags::REFLECTS, stage.coordinates == Coordinates::Reflection);
    flags.set(PassFlags::FOG, stage.picture == Picture::Fog);
    flags.set(PassFlags::INVERTS_CUTOFF, stage.alpha_test == Some(AlphaTest::BelowHalf));
    flags
}

pub fn is_billboard(effect: &Effect) -> bool {
    matches!(effect.kind, Effect::BILLBOARD | Effect::AXIAL_BILLBOARD)
}

fn only_shifts(motion: &Effect) -> bool {
    matches!(motion.kind, Effect::SCROLL | Effect::SWIRL)
}

/// Parts motions into a map that can be applied to the vertices once, and the rest, which follow it. A scale can go
/// before a scroll if it also scales the scroll's speed.
fn fold_motions(motions: &[Effect]) -> (Affine2, Vec<Effect>) {
    let mut fixed = Affine2::IDENTITY;
    let mut moving: Vec<Effect> = Vec::new();
    for motion in motions {
        if motion.kind != Effect::TRANSFORM || !moving.iter().all(only_shifts) {
            moving.push(*motion);
            continue;
        }
        let transform = Affine2::from_cols_array(&motion.values);
        fixed = transform * fixed;
        for shift in &mut moving {
            transform.transform_vector2(Vec2::from_slice(&shift.values)).write_to_slice(&mut shift.values);
        }
    }
    (fixed, moving)
}
