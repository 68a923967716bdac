//! What moves in a model, and its sections in the file.

use std::collections::BTreeMap;

use foldhash::HashMap;
use glam::{Vec3, Vec4};
use scene_format::animation::{self as format, Interpolation, Morph, Value, kind};

use crate::Triangle;
use crate::block::{Block, append};

/// The animations and morph targets of the [`Model`](crate::Model) that was imported with it.
#[derive(Default)]
pub struct Motion {
    /// Of each property, as the file numbers them.
    pub(crate) defaults: Vec<Value>,
    pub(crate) animations: Vec<Animation>,
    /// For each of the model's vertices that a target moves.
    pub(crate) offsets: HashMap<u32, Vec<Offset>>,
}

pub(crate) struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
}

pub(crate) struct Channel {
    pub property: usize,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<Value>,
}

/// What one target adds to a vertex, in the scene's space.
#[derive(Clone, Copy)]
pub(crate) struct Offset {
    /// Counted in floats, from the first property.
    pub weight: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A mesh of the file that has morph targets.
pub(crate) struct MorphedMesh {
    pub mesh: u32,
    /// The model's vertex that each of its own comes from.
    pub sources: Vec<u32>,
}

impl Channel {
    /// Adds keys to a linear rotation until a straight blend of neighbours follows the arc. The console then needs
    /// no trigonometry.
    pub fn divide_arcs(&mut self) {
        /// Of half of a turn of 23 degrees. The chord is then off by less than a fiftieth of a degree.
        const LEAST_COSINE: f32 = 0.98;
        let rotations = self.values.iter().map(|&value| Vec4::from(value).normalize_or(Vec4::W));
        let mut keys = Vec::<(f32, Vec4)>::new();
        for (&time, rotation) in self.times.iter().zip(rotations) {
            let is_opposed = keys.last().is_some_and(|(_, last)| last.dot(rotation) < 0.0);
            let mut waiting = vec![(time, if is_opposed { -rotation } else { rotation })];
            while let Some(&(time, rotation)) = waiting.last() {
                match keys.last() {
                    Some(&(last_time, last)) if last.dot(rotation) < LEAST_COSINE => {
                        waiting.push((last_time.midpoint(time), (last + rotation).normalize()));
                    }
                    _ => keys.extend(waiting.pop()),
                }
            }
        }
        self.times = keys.iter().map(|&(time, _)| time).collect();
        self.values = keys.iter().map(|&(_, rotation)| rotation.to_array()).collect();
    }
}

impl Motion {
    pub(crate) fn is_empty(&self) -> bool {
        self.defaults.is_empty()
    }

    pub(crate) fn morphs(&self, triangle: &Triangle) -> bool {
        triangle.corners.iter().any(|corner| self.offsets.contains_key(corner))
    }

    pub(crate) fn write(&self, common: &mut Block, meshes: &[MorphedMesh], step: f32) {
        common.section(kind::DEFAULTS, &self.defaults);
        self.write_animations(common);
        self.write_morphs(common, meshes, step);
    }

    fn write_animations(&self, common: &mut Block) {
        let mut animations = Vec::new();
        let mut channels = Vec::new();
        let mut times = Vec::new();
        let mut values = Vec::new();
        // Most channels of an animation have their keys at the same times.
        let mut known_times = HashMap::default();
        for animation in &self.animations {
            let records = animation.channels.iter().map(|channel| format::Channel {
                property: channel.property as u32,
                interpolation: channel.interpolation,
                times: *known_times
                    .entry(bytemuck::cast_slice::<_, u32>(&channel.times))
                    .or_insert_with(|| append(&mut times, channel.times.iter().copied())),
                values: append(&mut values, channel.values.iter().copied()),
            });
            let ends = animation.channels.iter().filter_map(|channel| channel.times.last().copied());
            animations.push(format::Animation {
                name: padded(&animation.name),
                seconds: ends.fold(0.0, f32::max).abs(),
                channels: append(&mut channels, records),
            });
        }
        common.section(kind::ANIMATIONS, &animations);
        common.section(kind::CHANNELS, &channels);
        common.section(kind::TIMES, &times);
        common.section(kind::VALUES, &values);
    }

    fn write_morphs(&self, common: &mut Block, meshes: &[MorphedMesh], step: f32) {
        let mut morphs = Vec::new();
        let mut targets = Vec::new();
        let mut offsets = Vec::new();
        for MorphedMesh { mesh, sources } in meshes {
            let mut by_weight = BTreeMap::<u32, Vec<format::Offset>>::new();
            for (vertex, source) in sources.iter().enumerate() {
                for offset in self.offsets.get(source).into_iter().flatten() {
                    by_weight.entry(offset.weight).or_default().push(format::Offset {
                        position: (offset.position / step).into(),
                        normal: (offset.normal * f32::from(i8::MAX)).round().as_i16vec3().into(),
                        vertex: vertex as u16,
                    });
                }
            }
            let target = |(weight, moved)| format::Target { weight, offsets: append(&mut offsets, moved) };
            let targets = append(&mut targets, by_weight.into_iter().map(target));
            morphs.push(Morph { mesh: *mesh, vertices: sources.len() as u32, targets });
        }
        common.section(kind::MORPHS, &morphs);
        common.section(kind::TARGETS, &targets);
        common.section(kind::OFFSETS, &offsets);
    }
}

/// As many whole characters as leave room for a zero.
fn padded<const N: usize>(name: &str) -> [u8; N] {
    let kept = name.floor_char_boundary(N - 1);
    let mut bytes = [0; N];
    bytes[..kept].copy_from_slice(&name.as_bytes()[..kept]);
    bytes
}
