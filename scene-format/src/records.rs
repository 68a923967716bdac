//! What a file holds. Everything is little-endian.

use bytemuck::{Pod, Zeroable};

use crate::Point;

pub const MAGIC: [u8; 8] = *b"XGKSCENE";
pub const VERSION: u32 = 2;
/// The oldest version that is still read. It has no sections and no mipmaps.
pub(crate) const FIRST_VERSION: u32 = 1;

/// The index that ends one strip and starts the next.
pub const RESTART: u16 = u16::MAX;
/// Stands for no atlas, or no parent.
pub const NONE: u16 = u16::MAX;
/// As many matrices as VU1 holds.
pub const JOINTS_A_MESH: usize = 32;
pub const MOST_MATERIALS: usize = 1024;
pub const DEEPEST_TREE: usize = 40;
/// A sorted scene's has a plane for each face.
pub const DEEPEST_SORTED_TREE: usize = 128;
/// A stretch of rail, which has one set of nodes and one of atlases, is this many steps from point to point.
pub const STEPS_A_STRETCH: usize = 8;

records! {
    /// `count` records, `offset` bytes into the block. That is a multiple of 16.
    pub struct Table {
        pub offset: u32,
        pub count: u32,
    }

    /// Some neighbouring records of a table.
    pub struct Run {
        pub first: u32,
        pub count: u32,
    }

    /// A table that only some scenes have. A reader skips the kinds that it does not know.
    pub struct Section {
        pub kind: [u8; 4],
        pub table: Table,
    }

    /// The start of the file. From version 2, a [`Table`] of [`Section`]s follows it.
    pub struct Header {
        pub magic: [u8; 8],
        pub version: u32,
        /// The size of the common block.
        pub bytes: u32,
        /// The least and the greatest corner.
        pub bounds: [Point; 2],
        pub triangles: u32,
        /// What a difference of 1 in a vertex's position stands for.
        pub step: f32,
        /// From a hexagon's centre to its corners, or 0 if the scene is one piece.
        pub hexagon_radius: f32,
        pub rail_length: f32,
        pub materials: Table,
        pub atlases: Table,
        /// Bytes.
        pub texels: Table,
        pub pieces: Table,
        pub joints: Table,
        /// Evenly spaced points.
        pub rail: Table,
        /// Bytes: for each stretch, a bit for each node that can be seen from it.
        pub node_sets: Table,
        /// The same for atlases.
        pub atlas_sets: Table,
    }

    pub struct Style(u8);

    pub struct Material {
        /// Or [`NONE`].
        pub atlas: u16,
        pub style: Style,
        /// Fragments with less alpha are dropped.
        pub cutoff: u8,
        /// x, y, width and height in the atlas. The sides are powers of two, and the corner a multiple of them.
        pub region: [u16; 4],
        /// The region's mean, which is drawn until the atlas has been uploaded.
        pub mean: [u8; 4],
    }

    pub struct Atlas {
        /// As the GS reads a CLUT, with alpha from 0 to 128.
        pub palette: [[u8; 4]; 256],
        /// A power of two, from 16 to 512.
        pub side: u32,
        /// Where its indices start among the texels. They are PSMT8 in 32-bit order.
        pub first_texel: u32,
        /// The first is how many mipmaps follow those indices. The second is 0.
        pub reserved: [u32; 2],
    }

    pub struct PieceEntry {
        /// The hexagon's axial coordinates.
        pub cell: [i32; 2],
        /// From the start of the file.
        pub offset: u32,
        pub bytes: u32,
    }

    pub struct Joint {
        /// UTF-8, padded with zeros.
        pub name: [u8; 62],
        /// An earlier joint, or [`NONE`].
        pub parent: u16,
        /// The columns of the matrix from the joint's space to the scene's, at rest.
        pub rest: [[f32; 4]; 4],
        pub inverse: [[f32; 4]; 4],
    }

    /// The start of a piece. Places in it are in steps from `origin`.
    pub struct PieceHeader {
        pub origin: Point,
        pub nodes: Table,
        pub meshes: Table,
        pub vertices: Table,
        pub indices: Table,
        /// Four signed bytes for each vertex, or none at all.
        pub normals: Table,
        /// One for each vertex, or none at all.
        pub influences: Table,
        /// Joints' numbers, of 16 bits.
        pub palettes: Table,
    }

    /// Part of a BSP tree, which is stored depth first.
    pub struct Node {
        /// A place is in front if its dot product with this, taking w as 1, is not negative.
        pub plane: [f32; 4],
        /// The centre and the radius of all that is under it.
        pub sphere: [f32; 4],
        /// The child behind the plane; the one in front is the next node. A leaf has 0.
        pub back: u32,
        /// In order of material. Unless the scene is [sorted](Section::SORTED), only a leaf has any.
        pub meshes: Run,
    }

    /// Strips of one material.
    pub struct Mesh {
        pub indices: Run,
        /// What its indices count from.
        pub first_vertex: u32,
        /// What its influences' joints stand for.
        pub palette: Run,
        /// The share of the material's region that a difference of 1 in a texture coordinate stands for.
        pub texture_step: f32,
        pub material: u16,
        pub triangles: u16,
    }

    pub struct Vertex {
        pub position: [i16; 3],
        pub reserved: u16,
        pub texture: [i16; 2],
        pub color: [u8; 4],
    }

    pub struct Influence {
        /// Places in the mesh's palette.
        pub joints: [u8; 4],
        /// They add up to 255.
        pub weights: [u8; 4],
    }
}

bitflags::bitflags! {
    impl Style: u8 {
        const BLENDED = 1;
        const TWO_SIDED = 2;
        const CLAMP_S = 4;
        const CLAMP_T = 8;
    }
}

impl Section {
    /// An `f32` for each material: how many of its texels there are to a unit of length.
    pub const DENSITIES: [u8; 4] = *b"dens";
    /// Bytes: for each piece, a bit for each atlas that it uses. With these, the atlases' texels stream with the pieces.
    /// They are not in the common block, and each one's first texel counts from the start of the file.
    pub const ATLASES_OF_PIECES: [u8; 4] = *b"uses";
    /// One byte. Every mesh lies in the plane of its node, so the tree gives the whole order from back to front.
    pub const SORTED: [u8; 4] = *b"sort";
}

impl Run {
    /// `None` if the table is too short.
    pub fn of<T>(self, table: &[T]) -> Option<&[T]> {
        table.get(self.first as usize..)?.get(..self.count as usize)
    }
}

impl Node {
    pub fn is_leaf(&self) -> bool {
        self.back == 0
    }

    /// The children of the node at `index`, the one on `eye`'s side first.
    pub fn children_from(&self, index: usize, eye: Point) -> [usize; 2] {
        let [a, b, c, d] = self.plane;
        let back = self.back as usize;
        if a * eye[0] + b * eye[1] + c * eye[2] + d >= 0.0 { [index + 1, back] } else { [back, index + 1] }
    }
}

impl Joint {
    pub fn name(&self) -> &[u8] {
        self.name.split(|&byte| byte == 0).next().unwrap_or_default()
    }
}
