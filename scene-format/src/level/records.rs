//! What a level's sections hold. Places are in the scene's space, where y is up.

use bytemuck::{Pod, Zeroable};

use crate::{Point, Run};

/// The kind of each section.
pub mod kind {
    pub const TEXTURES: [u8; 4] = *b"texs";
    /// Textures' numbers, of 16 bits.
    pub const FRAMES: [u8; 4] = *b"fram";
    pub const EFFECTS: [u8; 4] = *b"effe";
    pub const PASSES: [u8; 4] = *b"pass";
    pub const GROUPS: [u8; 4] = *b"grou";
    pub const MESHES: [u8; 4] = *b"mesh";
    pub const VERTICES: [u8; 4] = *b"vert";
    /// Three floats each.
    pub const NORMALS: [u8; 4] = *b"norm";
    /// Of 16 bits, in strips.
    pub const INDICES: [u8; 4] = *b"indi";
    pub const SPLITS: [u8; 4] = *b"spli";
    /// Bytes: sets that each have a bit for each group.
    pub const VISIBLE_SETS: [u8; 4] = *b"sets";
    pub const VOLUMES: [u8; 4] = *b"volu";
    /// Four floats each: an outward unit normal, and the distance along it from the origin.
    pub const SIDES: [u8; 4] = *b"side";
    pub const STARTS: [u8; 4] = *b"star";
}

/// For a pass's texture coordinates, and again for its positions.
pub const MOST_EFFECTS: usize = 8;

/// The texture of a pass with [`PassFlags::FOG`] is a table of thickness. Across it is a place's distance ahead of the
/// eye, over the distance at which the fog is opaque. Down it is the place's depth in the fog, over the eye's height
/// above the fog. The last row is for an eye that is in the fog.
pub mod fog {
    pub const TABLE_SIDE: u32 = 128;
    /// Each ratio goes from 0 at the first texel's centre to this at the last's.
    pub const TABLE_RANGE: f32 = 8.0;
}

records! {
    pub struct Texture {
        /// As the GS reads a CLUT. An alpha of 128 is 1.
        pub palette: [[u8; 4]; 256],
        /// Powers of two, from 16 to 512.
        pub size: [u16; 2],
        /// Where its indices start among the texels. They are PSMT8 in 32-bit order.
        pub first_texel: u32,
        /// How many smaller levels follow them.
        pub mipmaps: u16,
        /// 0 if it repeats.
        pub is_clamped: u16,
        /// How many of its texels there are to a unit of length.
        pub density: f32,
    }

    /// `base + amplitude * shape(phase + frequency * seconds)`, where the shape has a period of 1.
    pub struct Wave {
        /// One of the constants.
        pub shape: u32,
        pub base: f32,
        pub amplitude: f32,
        pub phase: f32,
        pub frequency: f32,
    }

    /// A change that time or the view makes to texture coordinates or to positions.
    pub struct Effect {
        /// One of the constants, which say what the other fields mean. Any other has no effect.
        pub kind: u32,
        pub values: [f32; 6],
        pub wave: Wave,
    }

    pub struct PassFlags(u8);

    /// One state of the GS. Passes are drawn in their order in the file.
    pub struct Pass {
        /// The textures that it shows in turn. With none, it is untextured.
        pub frames: Run,
        /// Frames a second.
        pub frame_rate: f32,
        /// The source's factor and the destination's, as [`Factor`]s.
        pub blend: [Factor; 2],
        pub flags: PassFlags,
        /// Fragments with less alpha are dropped.
        pub cutoff: u8,
        /// Unless the vertices' own are used.
        pub color: [u8; 4],
        /// What multiplies that colour's red, green and blue.
        pub brightness: Wave,
        /// What multiplies its alpha.
        pub opacity: Wave,
        /// Effects on texture coordinates, in the order that they are applied.
        pub motions: Run,
        /// Effects on positions.
        pub deformations: Run,
    }

    /// A blend factor.
    pub struct Factor(pub u8);

    /// Neighbouring surfaces of one material, which are culled together.
    pub struct Group {
        /// The box round them.
        pub centre: Point,
        pub half_size: Point,
        /// One for each pass. A group with none is where the sky shows.
        pub meshes: Run,
    }

    pub struct Mesh {
        pub pass: u32,
        pub vertices: Run,
        /// One for each vertex if the pass reflects or deforms, and otherwise none.
        pub normals: Run,
        /// They count from its first vertex.
        pub indices: Run,
        pub triangles: u32,
    }

    pub struct Vertex {
        pub position: Point,
        pub texture: [f32; 2],
        pub color: [u8; 4],
    }

    /// A node of the BSP tree that finds what can be seen from a place. The first is the root.
    pub struct Split {
        /// A unit normal, and the distance along it from the origin.
        pub plane: [f32; 4],
        /// In front and behind: a later split, or the complement of a visible set's number. From a set that the
        /// file does not have, everything can be seen.
        pub children: [i32; 2],
    }

    /// A node of the tree of boxes for collision, which is stored depth first. One with no children is a convex
    /// solid: what its sides leave of its box.
    pub struct Volume {
        pub low: Point,
        pub high: Point,
        /// The volume after its last descendant.
        pub end: u32,
        pub sides: Run,
    }

    /// Where a player may begin.
    pub struct Start {
        pub position: Point,
        /// Degrees to the left of looking along -z.
        pub yaw: f32,
    }
}

bitflags::bitflags! {
    impl PassFlags: u8 {
        const TWO_SIDED = 1;
        const WRITES_DEPTH = 2;
        const VERTEX_COLORS = 4;
        /// Its texture coordinates are a sphere map's.
        const REFLECTS = 8;
        /// Its positions are directions from the eye, on a cube from -1 to 1, and its meshes are in no group.
        const SKY = 16;
        /// The fragments that reach the cutoff are the ones that are dropped.
        const INVERTS_CUTOFF = 32;
        /// Its texture coordinates come from its first motion, which is an [`Effect::FOG`].
        const FOG = 64;
    }
}

impl Factor {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    pub const SOURCE_COLOR: Self = Self(2);
    pub const ONE_MINUS_SOURCE_COLOR: Self = Self(3);
    pub const SOURCE_ALPHA: Self = Self(4);
    pub const ONE_MINUS_SOURCE_ALPHA: Self = Self(5);
    pub const DESTINATION_COLOR: Self = Self(6);
    pub const ONE_MINUS_DESTINATION_COLOR: Self = Self(7);
}

impl Wave {
    /// From -1 to 1, rising through 0 at the start.
    pub const SINE: u32 = 0;
    pub const TRIANGLE: u32 = 1;
    /// 1 and then -1.
    pub const SQUARE: u32 = 2;
    /// From 0 up to 1.
    pub const SAWTOOTH: u32 = 3;
    pub const INVERSE_SAWTOOTH: u32 = 4;
    /// It wanders from -1 to 1, towards a new value in each period.
    pub const NOISE: u32 = 5;

    /// Always 1.
    pub const STEADY: Self =
        Self { shape: Self::SINE, base: 1.0, amplitude: 0.0, phase: 0.0, frequency: 0.0 };
}

impl Effect {
    /// The values are the three columns of an affine map of s and t.
    pub const TRANSFORM: u32 = 0;
    /// The first two values are added to s and t each second.
    pub const SCROLL: u32 = 1;
    /// The first value is degrees a second, about the texture's middle.
    pub const ROTATE: u32 = 2;
    /// The texture grows from its middle by the wave.
    pub const STRETCH: u32 = 3;
    /// The first two values, times the wave and the wave a quarter of a period on, are added to s and t.
    pub const SWIRL: u32 = 4;
    /// A vertex moves along its normal by the wave. The first three values, dotted with its position, add to the phase.
    pub const RIPPLE: u32 = 5;
    /// A vertex moves by the first three values times the wave.
    pub const MOVE: u32 = 6;
    /// A vertex moves to the eye's right and up by the first two fields of its normal.
    pub const BILLBOARD: u32 = 7;
    /// A vertex moves at right angles to both its normal and the line of sight, by its normal's length.
    pub const AXIAL_BILLBOARD: u32 = 8;
    /// The first four values are the outward unit normal of a fog's top, and the distance along it from the origin.
    /// The fifth is the distance at which the fog is opaque.
    pub const FOG: u32 = 9;
}

impl Pass {
    pub fn needs_normals(&self) -> bool {
        self.flags.contains(PassFlags::REFLECTS) || self.deformations.count > 0
    }
}
