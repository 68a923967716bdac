//! Scenes that `xgkick pack` has made. `docs/scenes.md` describes them, and `GL/scene.h` is the same for C.

pub(crate) mod c;
mod draw;
mod file;
mod level;
mod mipmaps;
mod painter;
mod pieces;
mod pose;
mod sorted;
mod state;
mod terrain;
mod textures;

use alloc::vec::Vec;
use core::array::from_fn;
use core::ffi::CStr;

pub use scene_format::animation::Play;
use scene_format::{Point, Quadword};

pub use self::file::LoadError;
use self::level::LoadedLevel;
use self::pieces::Pieces;
use self::pose::Pose;
use self::textures::Textures;
use crate::math::{Matrix, unit};

pub struct Scene {
    textures: Textures,
    pieces: Pieces,
    level: Option<LoadedLevel>,
    pose: Pose,
    lamps: Vec<Lamp>,
    /// Of the rail, once it is ridden.
    stretch: Option<usize>,
    /// Last, so that it outlives the textures that are in it.
    block: Vec<Quadword>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Info {
    /// The corners of the box round the scene.
    pub low: [f32; 3],
    pub high: [f32; 3],
    pub triangles: u32,
    /// 0 if it is not cut into hexagons.
    pub hexagon_radius: f32,
    /// 0 if it has no rail.
    pub rail_length: f32,
}

/// What one drawing may do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Limits {
    /// What is wholly deeper than this in eye space is skipped. Unlike the far plane, it costs no clipping.
    pub depth: f32,
    /// Atlases to send to the GS. Surfaces that would need more are drawn in their mean colours.
    pub uploads: u32,
}

impl Limits {
    pub const NONE: Self = Self { depth: f32::MAX, uploads: u32::MAX };
}

/// What a drawing did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Drawn {
    pub triangles: u32,
    pub uploads: u32,
    /// Of the triangles, those that went without their texture.
    pub untextured: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Hit {
    pub position: [f32; 3],
    /// Of unit length, towards the ray's start.
    pub normal: [f32; 3],
}

/// A light that may move. It adds its colour to the vertices at its centre, and nothing from `range` on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Lamp {
    pub position: [f32; 3],
    pub range: f32,
    pub color: [f32; 3],
}

/// The sphere round something that the program draws, in the scene's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Object {
    pub centre: [f32; 3],
    pub radius: f32,
}

/// Where a player may begin in a level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Start {
    pub position: [f32; 3],
    /// Degrees to the left of looking along -z.
    pub yaw: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation<'a> {
    pub name: &'a CStr,
    /// Its length.
    pub seconds: f32,
}

impl Scene {
    /// Reads a file such as `host:level.xgs`, once there is a window. Hexagons are left to [`Self::follow`].
    pub fn load(path: &str) -> Result<Self, LoadError> {
        let block = file::read_common(path)?;
        let common = file::common(&block);
        let mut textures = Textures::new(&common);
        let pieces = Pieces::new(path, &common, &mut textures)?;
        let pose = Pose::new(&common, &pieces)?;
        let level = file::level(&common).map(|level| LoadedLevel::new(&level)).transpose()?;
        Ok(Self { textures, pieces, level, pose, lamps: Vec::new(), stretch: None, block })
    }

    pub fn info(&self) -> Info {
        let scene_format::Header { bounds: [low, high], triangles, hexagon_radius, rail_length, .. } =
            *file::common(&self.block).header;
        Info { low, high, triangles, hexagon_radius, rail_length }
    }

    /// Draws under the current matrices, with fog and lighting as they are, unless it is a level. It leaves the
    /// state as it was.
    pub fn draw(&mut self, limits: Limits) -> Drawn {
        self.draw_with(limits, &[], &mut |_| ())
    }

    /// The same, and calls `draw_object` with the index of each object when it is that one's turn, under the
    /// program's own state. In a sorted scene, an object that is out of view gets no turn, and one that the tree's
    /// planes cut gets one for each part, with clip planes on.
    pub fn draw_with(
        &mut self,
        limits: Limits,
        objects: &[Object],
        draw_object: &mut dyn FnMut(usize),
    ) -> Drawn {
        let common = file::common(&self.block);
        if let Some((loaded, level)) = self.level.as_mut().zip(file::level(&common)) {
            let drawn = loaded.draw(&common, &level, limits);
            (0..objects.len()).for_each(draw_object);
            return drawn;
        }
        draw::draw(self, limits, objects, draw_object)
    }

    /// Replaces the lamps that add to the baked light. They do nothing to a scene that has normals, to what
    /// joints or morph targets move, or to a level.
    pub fn set_lamps(&mut self, lamps: &[Lamp]) {
        self.lamps.clear();
        self.lamps.extend(lamps.iter().filter(|lamp| lamp.range > 0.0));
    }

    /// Has another thread fetch the three hexagons nearest `point`, and says whether they are in. Call it each frame.
    pub fn follow(&mut self, point: Point) -> Result<bool, LoadError> {
        self.pieces.follow(&file::common(&self.block), &mut self.textures, point)
    }

    /// The same, and waits for them.
    pub fn jump_to(&mut self, point: Point) -> Result<(), LoadError> {
        while !self.follow(point)? {
            self.pieces.finish_fetch(&file::common(&self.block), &mut self.textures)?;
        }
        Ok(())
    }

    /// The point so far along the rail, if there is one. A loop goes round again, and any other rail ends.
    pub fn rail_point(&self, distance: f32) -> Option<Point> {
        self.along_rail(distance).map(|(point, _)| point)
    }

    /// The same, and from now on draws only what can be seen from there.
    pub fn ride(&mut self, distance: f32) -> Option<Point> {
        let place = self.along_rail(distance);
        self.stretch = place.map(|(_, stretch)| stretch);
        place.map(|(point, _)| point)
    }

    /// The first surface between two points that is in memory and is not blended. Skins count as at rest.
    /// In a level, it is the first solid.
    pub fn cast_ray(&self, from: Point, to: Point) -> Option<Hit> {
        if self.level.is_some() {
            return self.sweep_box(from, to, [0.0; 3]);
        }
        let common = file::common(&self.block);
        let hits = self.pieces.resident().filter_map(|resident| resident.piece().cast_ray(&common, from, to));
        let scene_format::Hit { share, normal: [x, y, z] } =
            hits.min_by(|a, b| a.share.total_cmp(&b.share))?;
        let [x, y, z, _] = unit([x, y, z, 0.0]);
        Some(Hit { position: from_fn(|i| from[i] + (to[i] - from[i]) * share), normal: [x, y, z] })
    }

    /// Where a level's solids stop the centre of an upright box that moves between two points. A solid that the box
    /// starts in does not stop it, and nothing does in a scene that is not a level.
    pub fn sweep_box(&self, from: Point, to: Point, half_size: [f32; 3]) -> Option<Hit> {
        let level = file::level(&file::common(&self.block))?;
        let scene_format::Hit { share, normal } = level.sweep(from, to, half_size)?;
        Some(Hit { position: from_fn(|i| from[i] + (to[i] - from[i]) * share), normal })
    }

    /// One of the places where a player may begin, counted from 0.
    pub fn start(&self, index: usize) -> Option<Start> {
        let start = file::level(&file::common(&self.block))?.starts.get(index)?;
        Some(Start { position: start.position, yaw: start.yaw })
    }

    /// Sets the moment that a level's moving materials show. It starts at 0.
    pub fn set_time(&mut self, seconds: f32) {
        if let Some(level) = &mut self.level {
            level.seconds = seconds;
        }
    }

    /// One of its animations, counted from 0 in the model's order.
    pub fn animation(&self, index: usize) -> Option<Animation<'_>> {
        let animation = file::motion(&file::common(&self.block))?.animations.get(index)?;
        Some(Animation {
            name: CStr::from_bytes_until_nul(&animation.name).ok()?,
            seconds: animation.seconds,
        })
    }

    /// Takes the pose that is a blend of `plays`. With none, it is the model's own. False if a play names an
    /// animation that the scene lacks; the others still count.
    pub fn animate(&mut self, plays: &[Play]) -> bool {
        let Some(motion) = file::motion(&file::common(&self.block)) else { return plays.is_empty() };
        motion.blend(plays, &mut self.pose.properties);
        plays.iter().all(|play| (play.animation as usize) < motion.animations.len())
    }

    /// Moves a joint, and all that hangs from it, by `matrix` in its own space: from rest, or from where the
    /// animations put it. False if there is none.
    pub fn pose(&mut self, joint: &str, matrix: &[f32; 16]) -> bool {
        let joints = file::common(&self.block).joints;
        let index = joints.iter().position(|other| other.name() == joint.as_bytes());
        index.map(|index| self.pose.moves[index] = Matrix(bytemuck::cast(*matrix))).is_some()
    }

    fn along_rail(&self, distance: f32) -> Option<(Point, usize)> {
        let common = file::common(&self.block);
        let length = common.header.rail_length;
        let laps = if common.is_loop() { crate::math::floor(distance / length) } else { 0 };
        common.along_rail(distance - laps as f32 * length)
    }
}
