//! A compiled map: IBSP, version 46. It is a directory of lumps, most of which are arrays of little-endian records.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

const VERSION: u32 = 46;
const LUMPS: usize = 17;
/// Twice the game's own limit.
const MOST_MATERIALS: usize = 2048;
/// The map compiler's own limit.
const MOST_FOGS: usize = 256;
/// Far beyond the game's own limit. It keeps all arithmetic on places finite.
const FARTHEST: f32 = 1e6;

pub const LIGHTMAP_SIDE: usize = 128;

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        $item
    )*};
}

records! {
    struct Header {
        magic: [u8; 4],
        version: u32,
        /// In bytes.
        lumps: [Span; LUMPS],
    }

    pub struct Span {
        pub first: u32,
        pub count: u32,
    }

    pub struct Material {
        name: [u8; 64],
        surface_flags: u32,
        content_flags: u32,
    }

    pub struct Plane {
        pub normal: [f32; 3],
        pub distance: f32,
    }

    pub struct Node {
        pub plane: u32,
        /// In front and behind: a node, or the complement of a leaf's number.
        pub children: [i32; 2],
        bounds: [i32; 6],
    }

    pub struct Leaf {
        /// Negative inside walls.
        pub cluster: i32,
        area: i32,
        /// The low corner and the high one, in whole units.
        pub bounds: [[i32; 3]; 2],
        /// In [`Map::leaf_faces`].
        pub faces: Span,
        brushes: Span,
    }

    /// The world, which is the first, or a door, a lift or the like.
    pub struct Model {
        pub bounds: [[f32; 3]; 2],
        pub faces: Span,
        pub brushes: Span,
    }

    pub struct Brush {
        pub sides: Span,
        pub material: u32,
    }

    pub struct BrushSide {
        pub plane: u32,
        material: u32,
    }

    pub struct FogVolume {
        /// Its material's.
        name: [u8; 64],
        pub brush: i32,
        /// Among its brush's sides, or negative.
        pub open_side: i32,
    }

    pub struct Vertex {
        pub position: [f32; 3],
        pub texture: [f32; 2],
        pub lightmap: [f32; 2],
        pub normal: [f32; 3],
        pub color: [u8; 4],
    }

    pub struct Face {
        pub material: u32,
        /// Negative if it lies in none.
        pub fog: i32,
        pub kind: u32,
        pub vertices: Span,
        /// In [`Map::indices`]. They count from its first vertex, and go clockwise.
        pub indices: Span,
        /// Negative if it is lit by its vertices' colours.
        pub lightmap: i32,
        lightmap_rectangle: [i32; 4],
        lightmap_axes: [f32; 9],
        normal: [f32; 3],
        /// The columns and rows of a patch's control points.
        pub patch_size: [u32; 2],
    }
}

impl Face {
    pub const POLYGON: u32 = 1;
    pub const PATCH: u32 = 2;
    pub const MESH: u32 = 3;
    pub const FLARE: u32 = 4;
}

fn name_in(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

impl FogVolume {
    pub fn name(&self) -> String {
        name_in(&self.name)
    }
}

impl Material {
    pub fn name(&self) -> String {
        name_in(&self.name)
    }

    pub fn is_drawn(&self) -> bool {
        const NO_DRAW: u32 = 0x80;
        self.surface_flags & NO_DRAW == 0
    }

    pub fn stops_players(&self) -> bool {
        const SOLID: u32 = 1;
        const PLAYER_CLIP: u32 = 0x1_0000;
        self.content_flags & (SOLID | PLAYER_CLIP) != 0
    }
}

/// From the map's axes, where z is up, to the scene's, where y is.
pub fn to_scene([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(x, z, -y)
}

pub fn is_in_range(value: f32) -> bool {
    value.abs() <= FARTHEST
}

/// The records of one lump, which are reached only through checks.
pub struct Lump<T> {
    /// What one record is called.
    noun: &'static str,
    pub records: Vec<T>,
}

impl<T> Lump<T> {
    pub fn get(&self, index: u32) -> Result<&T> {
        let Self { noun, records } = self;
        records
            .get(index as usize)
            .with_context(|| format!("there is no {noun} {index}: the map has {}", records.len()))
    }

    pub fn span(&self, Span { first, count }: Span) -> Result<&[T]> {
        let Self { noun, records } = self;
        let found = records.get(first as usize..).and_then(|rest| rest.get(..count as usize));
        // An empty span's start means nothing.
        found.or((count == 0).then_some(&[])).with_context(|| {
            format!("it takes {count} from {noun} {first} on, but the map has {}", records.len())
        })
    }
}

pub struct Map<'a> {
    pub entities: &'a [u8],
    pub materials: Lump<Material>,
    pub planes: Lump<Plane>,
    pub nodes: Lump<Node>,
    pub leaves: Lump<Leaf>,
    pub leaf_faces: Lump<u32>,
    pub models: Lump<Model>,
    pub brushes: Lump<Brush>,
    pub brush_sides: Lump<BrushSide>,
    pub vertices: Lump<Vertex>,
    pub indices: Lump<u32>,
    pub fogs: Lump<FogVolume>,
    pub faces: Lump<Face>,
    pub lightmaps: Lump<[[u8; 3]; LIGHTMAP_SIDE * LIGHTMAP_SIDE]>,
    /// A count of clusters, the bytes in a row, and then a row of bits for each cluster.
    pub visibility: &'a [u8],
}

struct Directory<'a> {
    file: &'a [u8],
    lumps: [Span; LUMPS],
}

impl<'a> Directory<'a> {
    fn bytes(&self, number: usize, noun: &str) -> Result<&'a [u8]> {
        let Span { first, count } = self.lumps[number];
        let bytes = self.file.get(first as usize..).and_then(|rest| rest.get(..count as usize));
        bytes.with_context(|| {
            let length = self.file.len();
            format!("its {noun} lump has {count} bytes from byte {first} on, but the file ends at {length}")
        })
    }

    fn lump<T: Pod>(&self, number: usize, noun: &'static str) -> Result<Lump<T>> {
        let bytes = self.bytes(number, noun)?;
        let size = size_of::<T>();
        ensure!(
            bytes.len().is_multiple_of(size),
            "its {noun} lump has {} bytes, which is not a whole number of records of {size}",
            bytes.len()
        );
        Ok(Lump { noun, records: bytes.chunks(size).map(bytemuck::pod_read_unaligned).collect() })
    }
}

impl<'a> Map<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self> {
        ensure!(file.starts_with(b"IBSP"), "it is not a Quake 3 map, which starts with IBSP");
        let header = file.get(..size_of::<Header>()).context("its header is cut short")?;
        let Header { version, lumps, .. } = bytemuck::pod_read_unaligned(header);
        ensure!(
            version == VERSION,
            "it is version {version} of IBSP, and only Quake 3's {VERSION} can be packed"
        );
        let directory = Directory { file, lumps };
        let map = Self {
            entities: directory.bytes(0, "entity")?,
            materials: directory.lump(1, "material")?,
            planes: directory.lump(2, "plane")?,
            nodes: directory.lump(3, "node")?,
            leaves: directory.lump(4, "leaf")?,
            leaf_faces: directory.lump(5, "leaf face")?,
            models: directory.lump(7, "model")?,
            brushes: directory.lump(8, "brush")?,
            brush_sides: directory.lump(9, "brush side")?,
            vertices: directory.lump(10, "vertex")?,
            indices: directory.lump(11, "index")?,
            fogs: directory.lump(12, "fog")?,
            faces: directory.lump(13, "face")?,
            lightmaps: directory.lump(14, "light map")?,
            visibility: directory.bytes(16, "visibility")?,
        };
        ensure!(map.materials.records.len() <= MOST_MATERIALS, "it has more than {MOST_MATERIALS} materials");
        ensure!(map.fogs.records.len() <= MOST_FOGS, "it has more than {MOST_FOGS} fogs");
        let is_sound = |plane: &Plane| plane.normal.into_iter().chain([plane.distance]).all(is_in_range);
        if let Some(index) = map.planes.records.iter().position(|plane| !is_sound(plane)) {
            bail!("plane {index} is out of range, or is not made of numbers");
        }
        Ok(map)
    }
}

/// Bounds work that records could multiply by naming the same span again and again.
pub struct Budget {
    nouns: &'static str,
    limit: usize,
    spent: usize,
}

impl Budget {
    pub fn of(limit: usize, nouns: &'static str) -> Self {
        Self { nouns, limit, spent: 0 }
    }

    pub fn spend(&mut self, amount: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(amount);
        ensure!(
            self.spent <= self.limit,
            "the map comes to more than {} {}, which is the limit",
            self.limit,
            self.nouns
        );
        Ok(())
    }
}
