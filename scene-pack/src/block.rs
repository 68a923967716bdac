//! Lays out a header and its tables.

use bytemuck::Pod;
use scene_format::{Quadword, Table};

pub struct Block(Vec<u8>);

impl Block {
    /// With room for a header.
    pub fn after<Header>() -> Self {
        Self(vec![0; size_of::<Header>().next_multiple_of(size_of::<Quadword>())])
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn table<T: Pod>(&mut self, records: &[T]) -> Table {
        let offset = self.bytes() as u32;
        self.0.extend(bytemuck::cast_slice::<_, u8>(records));
        self.0.resize(self.bytes().next_multiple_of(size_of::<Quadword>()), 0);
        Table { offset, count: records.len() as u32 }
    }

    pub fn finish<Header: Pod>(mut self, header: &Header) -> Vec<u8> {
        self.0[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(header));
        self.0
    }
}
