//! Lights and materials.

use bitflags::bitflags;
use guest_rt::math::{sin_cos_degrees, sqrt};

use super::State;
use crate::math::*;
use crate::types::*;

pub const MAX_LIGHTS: usize = 8;

#[derive(Clone, Copy)]
pub struct Lighting {
    pub lights: [Light; MAX_LIGHTS],
    /// Front and back.
    pub materials: [Material; 2],
    pub ambient: Vector,
    pub local_viewer: bool,
    pub two_sided: bool,
    /// The face and the mode.
    pub color_material: (GLenum, GLenum),
    pub shade_model: GLenum,
}

/// Its position and direction are in eye space.
#[derive(Clone, Copy)]
pub struct Light {
    pub ambient: Vector,
    pub diffuse: Vector,
    pub specular: Vector,
    pub position: Vector,
    pub spot_direction: Vector,
    pub spot_exponent: f32,
    pub spot_cutoff: f32,
    /// Constant, linear and quadratic.
    pub attenuation: [f32; 3],
}

#[derive(Clone, Copy)]
pub struct Material {
    pub ambient: Vector,
    pub diffuse: Vector,
    pub specular: Vector,
    pub emission: Vector,
    pub shininess: f32,
    pub color_indexes: Vector,
}

bitflags! {
    /// Some of a material's colours.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Tracked: u8 {
        const AMBIENT = 1;
        const DIFFUSE = 2;
        const SPECULAR = 4;
        const EMISSION = 8;
    }
}

impl Tracked {
    pub fn named(name: GLenum) -> Option<Self> {
        Some(match name {
            GL_AMBIENT => Self::AMBIENT,
            GL_DIFFUSE => Self::DIFFUSE,
            GL_SPECULAR => Self::SPECULAR,
            GL_EMISSION => Self::EMISSION,
            GL_AMBIENT_AND_DIFFUSE => Self::AMBIENT | Self::DIFFUSE,
            _ => return None,
        })
    }
}

impl Material {
    /// Whether the parameter `name` has these values, to the bit.
    #[inline]
    pub fn has(&self, name: GLenum, values: &Vector) -> bool {
        let held = match name {
            GL_AMBIENT => &self.ambient,
            GL_DIFFUSE => &self.diffuse,
            GL_AMBIENT_AND_DIFFUSE if are_same(&self.ambient, &self.diffuse) => &self.diffuse,
            GL_SPECULAR => &self.specular,
            GL_EMISSION => &self.emission,
            GL_SHININESS => return self.shininess == values[0],
            _ => return false,
        };
        are_same(held, values)
    }

    pub fn paint(&mut self, which: Tracked, color: Vector) {
        let places = [
            (Tracked::AMBIENT, &mut self.ambient),
            (Tracked::DIFFUSE, &mut self.diffuse),
            (Tracked::SPECULAR, &mut self.specular),
            (Tracked::EMISSION, &mut self.emission),
        ];
        for (one, place) in places {
            if which.contains(one) {
                *place = color;
            }
        }
    }
}

impl Light {
    /// The cutoff of a light that shines every way.
    pub const NO_CUTOFF: f32 = 180.0;

    pub fn is_positional(&self) -> bool {
        self.position[3] != 0.0
    }

    pub fn is_spot(&self) -> bool {
        self.spot_cutoff != Self::NO_CUTOFF
    }

    /// The direction to the light, and how much of it arrives.
    fn seen_from(&self, eye: Vector) -> (Vector, f32) {
        let mut ray = self.position;
        let mut share = 1.0;
        if self.is_positional() {
            ray = sub(scaled(ray, 1.0 / ray[3]), eye);
            let distance = sqrt(dot3(ray, ray));
            let [constant, linear, quadratic] = self.attenuation;
            share /= constant + (linear + quadratic * distance) * distance;
        }
        if self.is_spot() {
            let cosine = -dot3(unit(ray), unit(self.spot_direction));
            let within = cosine >= sin_cos_degrees(self.spot_cutoff).1;
            share *= if within { libm::powf(cosine, self.spot_exponent) } else { 0.0 };
        }
        (unit(ray), share)
    }
}

impl Lighting {
    pub fn new() -> Self {
        let grey = |level| [level, level, level, 1.0];
        let mut lights = [Light {
            ambient: ORIGIN,
            diffuse: ORIGIN,
            specular: ORIGIN,
            position: [0.0, 0.0, 1.0, 0.0],
            spot_direction: [0.0, 0.0, -1.0, 0.0],
            spot_exponent: 0.0,
            spot_cutoff: Light::NO_CUTOFF,
            attenuation: [1.0, 0.0, 0.0],
        }; MAX_LIGHTS];
        lights[0].diffuse = ONES;
        lights[0].specular = ONES;
        let material = Material {
            ambient: grey(0.2),
            diffuse: grey(0.8),
            specular: ORIGIN,
            emission: ORIGIN,
            shininess: 0.0,
            color_indexes: [0.0, 1.0, 1.0, 0.0],
        };
        Self {
            lights,
            materials: [material; 2],
            ambient: grey(0.2),
            local_viewer: false,
            two_sided: false,
            color_material: (GL_FRONT_AND_BACK, GL_AMBIENT_AND_DIFFUSE),
            shade_model: GL_SMOOTH,
        }
    }
}

impl State {
    /// The front colour of one vertex at `eye`, for the few that VU1 does not light.
    pub fn lit_color(&self, modelview: &Matrix, eye: Vector) -> Vector {
        let [a, b, c] = modelview.for_normals();
        let material = self.material(0);
        let normal = &Matrix([a, b, c, ZERO]) * self.current.normal();
        let normal = if self.normalizes() { unit(normal) } else { normal };
        let view = if self.lighting.local_viewer { unit(scaled(eye, -1.0)) } else { [0.0, 0.0, 1.0, 0.0] };
        let mut sum = add(material.emission, product(material.ambient, self.lighting.ambient));
        for light in self.lights() {
            let (toward, share) = light.seen_from(eye);
            let facing = max(dot3(normal, toward), 0.0);
            let cosine = max(dot3(normal, unit(add(toward, view))), 0.0);
            let highlight = if facing > 0.0 { libm::powf(cosine, material.shininess) } else { 0.0 };
            sum = add(sum, scaled(product(light.ambient, material.ambient), share));
            sum = add(sum, scaled(product(light.diffuse, material.diffuse), share * facing));
            sum = add(sum, scaled(product(light.specular, material.specular), share * highlight));
        }
        with_w(sum, material.diffuse[3])
    }
}
