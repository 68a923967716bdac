//! Finding tables in a block, and what can be wrong with one.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::{Run, Table, VERSION};

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        $item
    )*};
}

/// Blocks are made of these, so that DMA can read any table.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Quadword(pub [u8; 16]);

/// Why a file is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NotAScene,
    Version(u32),
    CutShort,
    /// A table does not lie inside its block.
    Table(&'static str),
    /// A kind of record, which one, and its fault.
    Record(&'static str, usize, &'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAScene => f.write_str("it is not a packed scene; `xgkick pack` makes those"),
            Self::Version(version) => write!(
                f,
                "it is version {version} of the format, and this library reads up to version {VERSION}: \
                 pack it with the xgkick that builds the program"
            ),
            Self::CutShort => f.write_str("the file is cut short"),
            Self::Table(name) => write!(f, "it is damaged: the table of {name} is out of place"),
            Self::Record(kind, index, fault) => write!(f, "it is damaged: {kind} {index} {fault}"),
        }
    }
}

impl core::error::Error for Error {}

pub(crate) fn header<T: Pod>(block: &[Quadword]) -> Result<&T, Error> {
    bytemuck::cast_slice(block).get(..size_of::<T>()).map(bytemuck::from_bytes).ok_or(Error::CutShort)
}

pub(crate) fn table<'a, T: Pod>(
    block: &'a [Quadword],
    table: Table,
    name: &'static str,
) -> Result<&'a [T], Error> {
    let find = || {
        let rest = bytemuck::cast_slice::<_, u8>(block).get(table.offset as usize..)?;
        let bytes = rest.get(..(table.count as usize).checked_mul(size_of::<T>())?)?;
        (table.offset as usize).is_multiple_of(size_of::<Quadword>()).then(|| bytemuck::cast_slice(bytes))
    };
    find().ok_or(Error::Table(name))
}

/// Refuses the first of `records` that is not sound.
pub(crate) fn each<T>(
    records: &[T],
    (kind, fault): (&'static str, &'static str),
    mut is_sound: impl FnMut(usize, &T) -> bool,
) -> Result<(), Error> {
    let bad = records.iter().enumerate().position(|(index, record)| !is_sound(index, record));
    bad.map_or(Ok(()), |index| Err(Error::Record(kind, index, fault)))
}

/// Checks that runs follow each other in their table, which keeps any work on them in proportion to the file.
pub(crate) struct Sequence {
    end: usize,
    length: usize,
}

impl Sequence {
    pub fn within(length: usize) -> Self {
        Self { end: 0, length }
    }

    pub fn take(&mut self, run: Run) -> bool {
        let is_next = run.first as usize == self.end && run.count as usize <= self.length - self.end;
        if is_next {
            self.end += run.count as usize;
        }
        is_next
    }
}
