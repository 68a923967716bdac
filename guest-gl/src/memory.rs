//! Containers that answer a full heap with `GL_OUT_OF_MEMORY`.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Deref;

use guest_rt::dma::Qword;

use crate::entry::Output;
use crate::error::{Error, Result, size};
use crate::types::{GLsizei, GLuint};

/// Data that DMA reads in place. A transfer in flight holds a share, so nothing changes or frees it early.
pub type Shared = Rc<Qwords>;

pub enum Qwords {
    Owned(Vec<Qword>),
    /// The program's, which it has promised to keep for as long as they are in use.
    Lent(*const [Qword]),
}

impl Qwords {
    pub fn share(self) -> Result<Shared> {
        Ok(Rc::try_new(self)?)
    }

    pub fn zeros(count: usize) -> Result<Shared> {
        Self::Owned(filled(Qword::ZERO, count)?).share()
    }

    /// The quadwords that hold `bytes` from `start`, which must be aligned.
    pub fn lent(start: *const u8, bytes: usize) -> Result<Shared> {
        let start = start.cast::<Qword>();
        Error::InvalidValue.unless(!start.is_null() && start.is_aligned())?;
        Self::Lent(core::ptr::slice_from_raw_parts(start, bytes.div_ceil(size_of::<Qword>()))).share()
    }

    /// The bytes of `shared` to write to. If a transfer or the program still needs the old ones, it keeps them.
    pub fn bytes_mut(shared: &mut Shared) -> Result<&mut [u8]> {
        if !matches!(Rc::get_mut(shared), Some(Self::Owned(_))) {
            *shared = Self::Owned(collect(shared.iter().copied())?).share()?;
        }
        match Rc::get_mut(shared) {
            Some(Self::Owned(qwords)) => Ok(bytemuck::cast_slice_mut(qwords)),
            _ => Err(Error::OutOfMemory),
        }
    }

    pub fn as_ptr(&self) -> *const Qword {
        match self {
            Self::Owned(qwords) => qwords.as_ptr(),
            Self::Lent(qwords) => qwords.cast(),
        }
    }
}

impl Deref for Qwords {
    type Target = [Qword];

    fn deref(&self) -> &[Qword] {
        match self {
            Self::Owned(qwords) => qwords,
            // SAFETY: the program promised them.
            Self::Lent(qwords) => unsafe { &**qwords },
        }
    }
}

pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(capacity)?;
    Ok(vector)
}

pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut vector = with_capacity(count)?;
    vector.resize(count, value);
    Ok(vector)
}

pub fn collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = with_capacity(values.len())?;
    vector.extend(values);
    Ok(vector)
}

pub fn push<T>(vector: &mut Vec<T>, value: T) -> Result {
    if vector.len() == vector.capacity() {
        vector.try_reserve(1)?;
    }
    vector.push(value);
    Ok(())
}

/// Quicker than `extend_from_slice`, whose `memcpy` moves a word at a time.
pub fn append(vector: &mut Vec<Qword>, qwords: &[Qword]) -> Result {
    vector.try_reserve(qwords.len())?;
    // SAFETY: the room has just been reserved, and is filled before it counts.
    unsafe {
        qwords
            .iter()
            .zip(vector.spare_capacity_mut())
            .for_each(|(qword, place)| qword.copy_to(place.as_mut_ptr()));
        vector.set_len(vector.len() + qwords.len());
    }
    Ok(())
}

/// Objects by their GL names.
pub struct Named<T>(Vec<(GLuint, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Named<T> {
    fn find(&self, name: GLuint) -> core::result::Result<usize, usize> {
        // Names are mostly consecutive, and a search would miss the cache at every step.
        let guess = name.wrapping_sub(self.0.first().map_or(0, |entry| entry.0)) as usize;
        if self.0.get(guess).is_some_and(|entry| entry.0 == name) { Ok(guess) } else { self.search(name) }
    }

    #[inline(never)]
    fn search(&self, name: GLuint) -> core::result::Result<usize, usize> {
        self.0.binary_search_by_key(&name, |entry| entry.0)
    }

    pub fn get(&self, name: GLuint) -> Option<&T> {
        Some(&self.0[self.find(name).ok()?].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (GLuint, &T)> {
        self.0.iter().map(|(name, object)| (*name, object))
    }

    pub fn get_mut(&mut self, name: GLuint) -> Option<&mut T> {
        let index = self.find(name).ok()?;
        Some(&mut self.0[index].1)
    }

    pub fn insert(&mut self, name: GLuint, object: T) -> Result {
        match self.find(name) {
            Ok(index) => self.0[index].1 = object,
            Err(index) => {
                self.0.try_reserve(1)?;
                self.0.insert(index, (name, object));
            }
        }
        Ok(())
    }

    /// Removes the objects from `first` to `last`.
    pub fn remove(&mut self, first: GLuint, last: GLuint) {
        let start = self.0.partition_point(|entry| entry.0 < first);
        self.0.drain(start..self.0.partition_point(|entry| entry.0 <= last));
    }

    /// Gives `count` new objects consecutive names, and returns the first. Zero is never one.
    pub fn reserve(&mut self, count: usize, mut make: impl FnMut() -> T) -> Result<GLuint> {
        self.0.try_reserve(count)?;
        let after_last = self.0.last().map_or(0, |entry| entry.0).checked_add(1 + count as u32);
        let (index, first) = match after_last {
            Some(end) => (self.0.len(), end - count as u32),
            None => self.gap(count as u32).ok_or(Error::OutOfMemory)?,
        };
        self.0.extend((first..first + count as u32).map(|name| (name, make())));
        self.0[index..].rotate_right(count);
        Ok(first)
    }

    /// The same for a call such as `glGenTextures`.
    pub fn generate(
        &mut self,
        count: GLsizei,
        mut output: impl Output<GLuint>,
        make: impl FnMut() -> T,
    ) -> Result {
        let names = output.first(size(count)?)?;
        let first = self.reserve(names.len(), make)?;
        names.iter_mut().zip(first..).for_each(|(place, name)| *place = name);
        Ok(())
    }

    fn gap(&self, count: u32) -> Option<(usize, GLuint)> {
        let mut free = 1;
        self.0.iter().enumerate().find_map(|(index, &(name, _))| {
            let first = core::mem::replace(&mut free, name.saturating_add(1));
            (name.saturating_sub(first) >= count).then_some((index, first))
        })
    }
}
