//! A model as the packer takes it: one list of triangles, in the scene's space.

use glam::{Mat4, Vec2, Vec3, Vec4};
use scene_format::{NONE, Style};

#[derive(Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// With none, a sun and a sky are assumed.
    pub lights: Vec<Light>,
    /// If there are any, every vertex has weights.
    pub joints: Vec<Joint>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// (0, 0) is the image's top left.
    pub texture: Vec2,
    /// As it is displayed, not in linear light.
    pub color: Vec4,
    /// The least light that it gets.
    pub glow: f32,
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

/// Its corners go anticlockwise.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub corners: [u32; 3],
    pub material: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Material {
    pub image: Option<usize>,
    pub style: Style,
    pub cutoff: u8,
}

pub struct Image {
    pub size: [u32; 2],
    /// RGBA, from the top left.
    pub texels: Vec<[u8; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Light {
    Ambient(Vec3),
    Sun {
        towards: Vec3,
        color: Vec3,
    },
    /// It fades to nothing at `range`.
    Lamp {
        position: Vec3,
        color: Vec3,
        range: f32,
    },
}

pub struct Joint {
    pub name: String,
    /// An earlier joint.
    pub parent: Option<u16>,
    pub rest: Mat4,
}

impl Material {
    pub const PLAIN: Self = Self { image: None, style: Style::empty(), cutoff: 0 };
}

impl Triangle {
    pub(crate) fn positions(&self, vertices: &[Vertex]) -> [Vec3; 3] {
        self.corners.map(|corner| vertices[corner as usize].position)
    }
}

impl Joint {
    pub(crate) fn record(&self) -> scene_format::Joint {
        let mut name = [0; _];
        name.iter_mut().zip(self.name.bytes()).for_each(|(place, byte)| *place = byte);
        let rest = if self.rest.inverse().is_finite() { self.rest } else { Mat4::IDENTITY };
        let [rest, inverse] = [rest, rest.inverse()].map(|matrix| matrix.to_cols_array_2d());
        scene_format::Joint { name, parent: self.parent.unwrap_or(NONE), rest, inverse }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn round(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { low: Vec3::MAX, high: Vec3::MIN };
        points
            .into_iter()
            .fold(empty, |all, point| Self { low: all.low.min(point), high: all.high.max(point) })
    }

    pub fn of(vertices: &[Vertex], triangles: &[Triangle]) -> Self {
        Self::round(triangles.iter().flat_map(|triangle| triangle.positions(vertices)))
    }

    pub fn centre(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(&self) -> Vec3 {
        self.high - self.low
    }
}
