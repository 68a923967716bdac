//! What the sections of an animated scene hold.

use bytemuck::{Pod, Zeroable};

use crate::{Point, Run};

/// The kind of each section.
pub mod kind {
    /// A [`Value`](super::Value) for each property: what it is when nothing plays.
    pub const DEFAULTS: [u8; 4] = *b"dflt";
    pub const ANIMATIONS: [u8; 4] = *b"anim";
    pub const CHANNELS: [u8; 4] = *b"chan";
    /// An `f32` each, in seconds.
    pub const TIMES: [u8; 4] = *b"time";
    pub const VALUES: [u8; 4] = *b"valu";
    pub const MORPHS: [u8; 4] = *b"morp";
    pub const TARGETS: [u8; 4] = *b"targ";
    pub const OFFSETS: [u8; 4] = *b"offs";
}

/// A translation, a quaternion, a scale, or the weights of four morph targets.
pub type Value = [f32; 4];

/// Each joint has these three properties, in the space of its parent. The morph weights follow the last joint's.
pub const PROPERTIES_A_JOINT: usize = 3;
pub const TRANSLATION: usize = 0;
pub const ROTATION: usize = 1;
pub const SCALE: usize = 2;
pub const WEIGHTS_A_PROPERTY: usize = 4;

records! {
    pub struct Animation {
        /// UTF-8, padded with at least one zero.
        pub name: [u8; 64],
        pub seconds: f32,
        pub channels: Run,
    }

    /// How a value goes from one key to the next.
    pub struct Interpolation(u32);

    /// The keys of one property.
    pub struct Channel {
        pub property: u32,
        pub interpolation: Interpolation,
        /// In order. There is at least one.
        pub times: Run,
        pub values: Run,
    }

    /// A mesh that has morph targets. They are stored in the order of their meshes.
    pub struct Morph {
        pub mesh: u32,
        /// How many vertices it has, from its first.
        pub vertices: u32,
        pub targets: Run,
    }

    pub struct Target {
        /// Counted in floats, from the first property.
        pub weight: u32,
        pub offsets: Run,
    }

    /// What a target adds to a vertex when its weight is 1. Vertices that it leaves alone have none.
    pub struct Offset {
        /// In steps.
        pub position: Point,
        /// On the scale of a vertex's normal, where 127 is 1.
        pub normal: [i16; 3],
        /// Counted from the mesh's first.
        pub vertex: u16,
    }
}

impl Interpolation {
    pub const STEP: Self = Self(0);
    /// Rotations too: their keys are so close that the chord between two stands for the arc.
    pub const LINEAR: Self = Self(1);
    /// A Hermite spline. Each key has three values: the slope before it, its own, and the slope after it.
    pub const CUBIC: Self = Self(2);

    /// `None` if it is none of the three.
    pub fn values_a_key(self) -> Option<u32> {
        match self {
            Self::STEP | Self::LINEAR => Some(1),
            Self::CUBIC => Some(3),
            _ => None,
        }
    }
}
