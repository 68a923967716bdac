//! Reads a scene's blocks, and checks them once.

use alloc::vec::Vec;
use core::fmt;

use guest_rt::file::{self, File, Mode, SeekFrom};
use scene_format::animation::Motion;
use scene_format::level::Level;
use scene_format::{Common, Error, Header, Piece, PieceEntry, Quadword, RESTART, Run};

use crate::geometry::CountedStrips;

/// Why a scene or one of its hexagons did not load. Its text is for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoadError(Cause);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    File(file::Error),
    Format(Error),
    OutOfMemory,
}

impl LoadError {
    pub(super) const OUT_OF_MEMORY: Self = Self(Cause::OutOfMemory);
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Cause::File(error) => error.fmt(f),
            Cause::Format(error) => error.fmt(f),
            Cause::OutOfMemory => f.write_str("there is not enough memory for it"),
        }
    }
}

impl core::error::Error for LoadError {}

fn unreadable(error: file::Error) -> LoadError {
    LoadError(Cause::File(error))
}

pub fn refused(error: Error) -> LoadError {
    LoadError(Cause::Format(error))
}

fn read_block(file: &mut File, offset: u32, bytes: usize) -> Result<Vec<Quadword>, LoadError> {
    let block = crate::memory::filled(Quadword([0; 16]), bytes / size_of::<Quadword>());
    let mut block = block.or(Err(LoadError::OUT_OF_MEMORY))?;
    file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
    let count = file.read(bytemuck::cast_slice_mut(&mut block)).map_err(unreadable)?;
    if count == size_of_val(&block[..]) { Ok(block) } else { Err(refused(Error::CutShort)) }
}

pub fn read_common(path: &str) -> Result<Vec<Quadword>, LoadError> {
    let mut file = File::open(path, Mode::Read).map_err(unreadable)?;
    let mut start = [0; 16];
    let count = file.read(&mut start).map_err(unreadable)?;
    let bytes = Common::size(&start[..count]).map_err(refused)?;
    let file_bytes = file.seek(SeekFrom::End(0)).map_err(unreadable)?;
    if bytes > file_bytes {
        return Err(refused(Error::CutShort));
    }
    let block = read_block(&mut file, 0, bytes)?;
    Common::find(&block).and_then(|common| common.check(file_bytes)).map_err(refused)?;
    Ok(block)
}

/// A piece, and the texels of the atlases that came with it, by their numbers.
pub struct Fetched {
    pub piece: Vec<Quadword>,
    /// Whether every mesh's indices count up, so that DMA can read its vertices where they are.
    pub is_in_strips: bool,
    pub atlases: Vec<(usize, Vec<Quadword>)>,
}

/// Each of `atlases` is a number, and the bytes of the file that are its texels.
pub fn read_piece(
    path: &str,
    scene: &Header,
    entry: PieceEntry,
    atlases: &[(usize, Run)],
) -> Result<Fetched, LoadError> {
    let mut file = File::open(path, Mode::Read).map_err(unreadable)?;
    let piece = read_block(&mut file, entry.offset, entry.bytes as usize)?;
    let tables = Piece::find(&piece).map_err(refused)?;
    tables.check(scene).map_err(refused)?;
    let counts_up = |mesh| CountedStrips::find(tables.indices_of(mesh), Some(RESTART.into())).is_some();
    let is_in_strips = tables.influences.is_empty() && tables.meshes.iter().all(counts_up);
    let read = |&(index, bytes): &(usize, Run)| {
        Ok((index, read_block(&mut file, bytes.first, bytes.count as usize)?))
    };
    Ok(Fetched { piece, is_in_strips, atlases: atlases.iter().map(read).collect::<Result<_, _>>()? })
}

/// Of a block from [`read_common`].
pub fn common(block: &[Quadword]) -> Common<'_> {
    Common::find(block).expect("it was checked when it was read")
}

/// Of a block from [`read_common`]. `None` if the scene is not a level.
pub fn level<'a>(common: &Common<'a>) -> Option<Level<'a>> {
    Level::find(common).expect("it was checked when it was read")
}

/// Of a block from [`read_common`]. `None` if the scene has no animations or morph targets.
pub fn motion<'a>(common: &Common<'a>) -> Option<Motion<'a>> {
    Motion::find(common).expect("it was checked when it was read")
}

/// Of a block from [`read_piece`].
pub fn piece(block: &[Quadword]) -> Piece<'_> {
    Piece::find(block).expect("it was checked when it was read")
}
