//! The pieces that are in memory, and the thread that fetches the next.

use alloc::string::String;
use alloc::vec::Vec;

use guest_rt::thread::{self, JoinHandle, MAIN_PRIORITY};
use scene_format::hexagons::{self, Cell};
use scene_format::{Common, Piece, Point, Quadword};

use super::file::{self, Fetched, LoadError};
use super::textures::Textures;
use crate::*;

const MOST_RESIDENT: usize = 3;
/// It runs while the drawing thread waits for the flip.
const FETCH_PRIORITY: u8 = MAIN_PRIORITY + 16;

/// A piece, whose block is the store of a buffer object.
pub struct Resident {
    /// In the file.
    number: usize,
    pub cell: Cell,
    pub buffer: GLuint,
    pub is_in_strips: bool,
    block: Vec<Quadword>,
}

impl Resident {
    /// Gives its atlases to `textures`.
    fn new(
        common: &Common,
        number: usize,
        Fetched { piece: block, is_in_strips, atlases }: Fetched,
        textures: &mut Textures,
    ) -> Self {
        atlases.into_iter().for_each(|(index, texels)| textures.admit(common, index, texels));
        let mut buffer = [0];
        glGenBuffers(1, &mut buffer);
        glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
        glBindBuffer(GL_ARRAY_BUFFER, buffer[0]);
        // SAFETY: DMA may read the block until the buffer is deleted and a fence has passed, which `Pieces` awaits.
        unsafe {
            glBufferReferencePS2(
                GL_ARRAY_BUFFER,
                size_of_val(&block[..]) as GLsizeiptr,
                &block,
                GL_STATIC_DRAW,
            )
        };
        glPopClientAttrib();
        Self { number, cell: common.pieces[number].cell, buffer: buffer[0], is_in_strips, block }
    }

    pub fn piece(&self) -> Piece<'_> {
        file::piece(&self.block)
    }
}

type Fetch = JoinHandle<Result<Fetched, LoadError>>;

pub struct Pieces {
    path: String,
    resident: Vec<Resident>,
    /// Blocks that queued drawings may read until `fence` has passed.
    retired: Vec<Vec<Quadword>>,
    fence: GLuint,
    fetch: Option<(usize, Fetch)>,
}

impl Pieces {
    pub fn new(path: &str, common: &Common, textures: &mut Textures) -> Result<Self, LoadError> {
        let mut resident = Vec::new();
        if common.header.hexagon_radius == 0.0 {
            let fetched =
                file::read_piece(path, common.header, common.pieces[0], &textures.lacking(common, 0))?;
            resident.push(Resident::new(common, 0, fetched, textures));
        }
        let mut fence = [0];
        glGenFencesNV(1, &mut fence);
        Ok(Self { path: path.into(), resident, retired: Vec::new(), fence: fence[0], fetch: None })
    }

    pub fn resident(&self) -> impl Iterator<Item = &Resident> {
        self.resident.iter()
    }

    pub fn follow(
        &mut self,
        common: &Common,
        textures: &mut Textures,
        point: Point,
    ) -> Result<bool, LoadError> {
        if common.header.hexagon_radius == 0.0 {
            return Ok(true);
        }
        if !self.retired.is_empty() && glTestFenceNV(self.fence) == GL_TRUE {
            self.retired.clear();
        }
        if self.fetch.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.finish_fetch(common, textures)?;
        }
        let wanted = hexagons::nearest_three(common.header.hexagon_radius, point);
        let mut absent = wanted.iter().filter(|&&cell| self.resident.iter().all(|other| other.cell != cell));
        let Some(number) = absent.find_map(|&cell| common.pieces.iter().position(|entry| entry.cell == cell))
        else {
            return Ok(true);
        };
        if self.fetch.is_none() {
            let unwanted = self.resident.iter().position(|other| !wanted.contains(&other.cell));
            if let Some(index) = unwanted.filter(|_| self.resident.len() == MOST_RESIDENT) {
                self.retire(index);
                self.retire_atlases(common, textures, number);
                glSetFenceNV(self.fence, GL_ALL_COMPLETED_NV);
            }
            self.start_fetch(common, textures, number);
        }
        Ok(false)
    }

    fn retire(&mut self, index: usize) {
        let Resident { buffer, block, .. } = self.resident.remove(index);
        glDeleteBuffers(1, &[buffer]);
        self.retired.push(block);
    }

    /// Those that neither a piece in memory nor the `coming` one uses.
    fn retire_atlases(&mut self, common: &Common, textures: &mut Textures, coming: usize) {
        let pieces = self.resident.iter().map(|resident| resident.number).chain([coming]);
        let used: Vec<_> = pieces.map(|piece| common.atlases_streamed_with(piece)).collect();
        let unused = (0..common.atlases.len()).filter(|&atlas| !used.iter().any(|set| set.contains(atlas)));
        self.retired.extend(unused.filter_map(|atlas| textures.evict(atlas)));
    }

    fn start_fetch(&mut self, common: &Common, textures: &Textures, number: usize) {
        let path = self.path.clone();
        let header = *common.header;
        let entry = common.pieces[number];
        let atlases = textures.lacking(common, number);
        let job = move || file::read_piece(&path, &header, entry, &atlases);
        self.fetch = Some((number, thread::spawn(FETCH_PRIORITY, job)));
    }

    /// Waits for the piece that is on its way, if one is.
    pub fn finish_fetch(&mut self, common: &Common, textures: &mut Textures) -> Result<(), LoadError> {
        let Some((number, thread)) = self.fetch.take() else { return Ok(()) };
        self.resident.push(Resident::new(common, number, thread.join()?, textures));
        Ok(())
    }
}

impl Drop for Pieces {
    fn drop(&mut self) {
        _ = self.fetch.take().map(|(_, thread)| thread.join());
        self.resident.iter().for_each(|resident| glDeleteBuffers(1, &[resident.buffer]));
        glFinish();
        glDeleteFencesNV(1, &[self.fence]);
    }
}
