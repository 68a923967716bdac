//! Buffer objects, and the batches that have been gathered from those that do not change.

use alloc::vec::Vec;

use guest_rt::dma::Qword;

use crate::entry::Lent;
use crate::error::{Error, Result};
use crate::memory::{self, Named, Qwords, Shared};
use crate::render::Count;
use crate::types::*;

/// When gathered batches would take more than this, all are forgotten.
const MOST_KEPT_QWORDS: usize = (6 << 20) / size_of::<Qword>();

pub struct Buffer {
    pub store: Option<Shared>,
    pub size: usize,
    pub usage: GLenum,
    pub is_mapped: bool,
    /// The last drawing whose DMA reads the store.
    pub last_drawing: Count,
}

impl Buffer {
    pub fn new() -> Self {
        Self { store: None, size: 0, usage: GL_STATIC_DRAW, is_mapped: false, last_drawing: Count(0) }
    }

    pub fn is_static(&self) -> bool {
        (GL_STATIC_DRAW..=GL_STATIC_COPY).contains(&self.usage)
    }

    pub fn is_lent(&self) -> bool {
        matches!(self.store.as_deref(), Some(Qwords::Lent(_)))
    }

    pub fn data(&self) -> Lent {
        let whole = |store: &Shared| Lent { start: store.as_ptr().cast(), bytes: self.size };
        self.store.as_ref().map_or(Lent::NOTHING, whole)
    }
}

/// The VIF stream of one drawing.
struct Kept {
    hash: u32,
    /// All that it depends on.
    key: Vec<u32>,
    buffers: Vec<GLuint>,
    batches: Shared,
}

#[derive(Default)]
pub struct Buffers {
    /// A name that is reserved has no buffer yet.
    pub named: Named<Option<Buffer>>,
    /// Until one has been bound, no array can be in one.
    pub has_had_any: bool,
    /// By hash.
    kept: Vec<Kept>,
    kept_qwords: usize,
}

fn hash(key: &[u32]) -> u32 {
    key.iter().fold(0, |hash: u32, word| hash.rotate_left(7).wrapping_add(*word))
}

impl Buffers {
    pub fn get(&self, name: GLuint) -> Result<&Buffer> {
        self.named.get(name).and_then(Option::as_ref).ok_or(Error::InvalidOperation)
    }

    pub fn get_mut(&mut self, name: GLuint) -> Result<&mut Buffer> {
        self.named.get_mut(name).and_then(Option::as_mut).ok_or(Error::InvalidOperation)
    }

    /// What `pointer` means: itself if `name` is zero, and else an offset into that buffer.
    pub fn resolve(&self, name: GLuint, pointer: Lent) -> Result<Lent> {
        if name == 0 {
            return Ok(pointer);
        }
        let buffer = self.get(name)?;
        Error::InvalidOperation.unless(!buffer.is_mapped).map(|()| buffer.data().after(pointer.start.addr()))
    }

    pub fn find_batches(&self, key: &[u32]) -> Option<Shared> {
        let hash = hash(key);
        let from = &self.kept[self.kept.partition_point(|kept| kept.hash < hash)..];
        let mut alike = from.iter().take_while(|kept| kept.hash == hash);
        alike.find(|kept| kept.key.iter().eq(key)).map(|kept| kept.batches.clone())
    }

    pub fn keep_batches(&mut self, key: &[u32], buffers: Vec<GLuint>, batches: Vec<Qword>) -> Result<Shared> {
        if self.kept_qwords + batches.capacity() > MOST_KEPT_QWORDS {
            self.kept = Vec::new();
            self.kept_qwords = 0;
        }
        let hash = hash(key);
        let key = memory::collect(key.iter().copied())?;
        let batches = Qwords::Owned(batches).share()?;
        self.kept.try_reserve(1)?;
        self.kept_qwords += batches.len();
        let place = self.kept.partition_point(|kept| kept.hash < hash);
        self.kept.insert(place, Kept { hash, key, buffers, batches: batches.clone() });
        Ok(batches)
    }

    /// Drops what was gathered from a buffer that is about to change.
    pub fn forget_batches(&mut self, name: GLuint) {
        if self.get(name).is_ok_and(Buffer::is_static) {
            self.kept.retain(|kept| !kept.buffers.contains(&name));
            self.kept_qwords = self.kept.iter().map(|kept| kept.batches.len()).sum();
        }
    }
}
