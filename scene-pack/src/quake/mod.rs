//! From a Quake 3 map and its assets to a packed level.
//!
//! `bsp` reads the map, and `entities` says where its models are. Their faces become `surfaces`, with each `patch`
//! tessellated. Their light goes to `lightmaps`, or becomes `corner_light`, and they are gathered into `groups` by
//! material, light and `facing`. A material's `script` gives a `shader`, whose `stages` become `passes` with their
//! `textures`, and `fog` adds one more. `meshes` holds each group once for each pass, and the `sky`. `visibility` and
//! `collision` make the rest.

mod assets;
mod billboards;
mod bsp;
mod builder;
mod collision;
mod corner_light;
mod entities;
mod facing;
mod fog;
mod groups;
mod lightmaps;
mod meshes;
mod passes;
mod patch;
mod script;
mod shader;
mod sky;
mod stages;
mod surfaces;
mod textures;
mod tokens;
mod visibility;

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use scene_format::level::kind;
use scene_format::{self as format, Header, Node, PieceEntry, PieceHeader};

pub use self::assets::Assets;
use self::bsp::Map;
#[doc(hidden)]
pub use self::builder::{MapBuilder, targa};
use self::lightmaps::Lightmaps;
use self::meshes::Meshes;
use self::passes::Passes;
use self::script::Scripts;
use self::textures::Textures;
use crate::block::Block;
use crate::{Bounds, Notes};

/// The console's 32 MB, less the program, the library's DMA buffers and some room to work in.
const MOST_MEMORY: usize = 24 << 20;

/// A packed level.
#[non_exhaustive]
pub struct Packed {
    pub file: Vec<u8>,
    /// The bytes of the file that are textures and light maps.
    pub texture_bytes: usize,
    /// About how many bytes of batches for VU1 the library makes as it loads the file.
    pub batch_bytes: usize,
}

/// Packs `bsp`, the bytes of a map. `texture_size` is the longest side of a texture: a power of two from 16 to 512.
pub fn pack(bsp: &[u8], assets: &mut Assets, texture_size: u32, notes: &mut Notes) -> Result<Packed> {
    ensure!(
        texture_size.is_power_of_two() && (16..=512).contains(&texture_size),
        "the texture size must be a power of two from 16 to 512"
    );
    let map = Map::read(bsp)?;
    let entities = entities::read(&map, notes).context("its entities")?;
    let surfaces = surfaces::of(&map, &entities.models, notes)?;
    let (volumes, sides) = collision::solids(&map, &entities.models, &surfaces)?;

    let scripts = Scripts::read(assets, notes);
    let mut lightmaps = Lightmaps::new(&map);
    let groups = groups::gather(&map, surfaces, &scripts, &mut lightmaps, notes)?;
    let fogs = fog::stages(&map, &scripts, notes)?;
    let mut passes = Passes::new(Textures::new(assets, &lightmaps.sheets, texture_size), fogs);
    let mut meshes = Meshes::default();
    let mut drawn = Vec::new();
    for group in &groups {
        let name = || format!("material {}", group.shader.name);
        if meshes.add_group(group, &mut passes, notes).with_context(name)? {
            drawn.push(group);
        }
    }
    ensure!(!drawn.is_empty(), "it has no surfaces that can be drawn");
    sky::add(&groups, &mut meshes, &mut passes, notes).context("its sky")?;
    let (splits, visible_sets) = visibility::sets(&map, &drawn, notes)?;
    let batch_bytes = meshes.batch_bytes;
    let passes_in_order = passes.sort(&mut meshes.meshes);
    let (textures, texels) = passes.textures.finish(notes);

    let mut block = Block::common();
    block.section(kind::TEXTURES, &textures);
    block.section(kind::FRAMES, &passes.frames.records);
    block.section(kind::EFFECTS, &passes.effects.records);
    block.section(kind::PASSES, &passes_in_order);
    block.section(kind::GROUPS, &meshes.groups);
    block.section(kind::MESHES, &meshes.meshes);
    block.section(kind::VERTICES, &meshes.vertices);
    block.section(kind::NORMALS, &meshes.normals);
    block.section(kind::INDICES, &meshes.indices);
    block.section(kind::SPLITS, &splits);
    block.section(kind::VISIBLE_SETS, &visible_sets);
    block.section(kind::VOLUMES, &volumes);
    block.section(kind::SIDES, &sides);
    block.section(kind::STARTS, &entities.starts);
    block.end_sections();
    let bounds = Bounds::round(drawn.iter().flat_map(|group| [group.bounds.low, group.bounds.high]));
    let header = Header {
        magic: format::MAGIC,
        version: format::VERSION,
        bounds: [bounds.low.into(), bounds.high.into()],
        triangles: meshes.triangles,
        step: 1.0,
        texels: block.table(&texels),
        ..Header::zeroed()
    };
    let file = with_empty_piece(block, header);
    ensure!(
        file.len() + batch_bytes <= MOST_MEMORY,
        "it needs {} MB of memory, and the limit is {} MB: try a smaller --texture-size",
        (file.len() + batch_bytes).div_ceil(1 << 20),
        MOST_MEMORY >> 20
    );
    Ok(Packed { file, texture_bytes: texels.len() + size_of_val(&textures[..]), batch_bytes })
}

/// Ends the file. A scene that is not cut into hexagons has one piece, though a level keeps nothing in it.
fn with_empty_piece(mut common: Block, mut header: Header) -> Vec<u8> {
    let mut piece = Block::after::<PieceHeader>();
    let piece_header = PieceHeader { nodes: piece.table(&[Node::zeroed()]), ..PieceHeader::zeroed() };
    let piece = piece.finish(&piece_header);
    header.bytes = (common.bytes() + size_of::<PieceEntry>()) as u32;
    header.pieces =
        common.table(&[PieceEntry { cell: [0, 0], offset: header.bytes, bytes: piece.len() as u32 }]);
    [common.finish(&header), piece].concat()
}
