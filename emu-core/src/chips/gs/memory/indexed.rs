//! Whole blocks of 8-bit and 4-bit pixels, which share their words and so are slow to move one at a time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use ps2_hw::gs::{BLOCK_BYTES, Psm};

use super::{BLOCK_WORDS, Buffer, Vram, swizzle};
use crate::chips::gs::rect::Rect;

type Words = [u32; BLOCK_WORDS as usize];
const HEIGHT: u32 = Psm::T8.block_size().1;
/// A row of a block is one or two runs of so many pixels.
const RUN: usize = Psm::T8.block_size().0 as usize;
/// A byte for each pixel of a 4-bit block, in memory's order. An 8-bit block fills the first half.
type Indices = [u8; 2 * BLOCK_BYTES as usize];

impl Buffer {
    /// Whether `rect` is made of whole blocks of such pixels.
    pub fn has_indexed_blocks(self, rect: Rect) -> bool {
        matches!(self.psm, Psm::T8 | Psm::T4) && rect.snapped(self.psm.block_size()) == rect
    }

    /// The corner of each block of `rect`.
    fn blocks(self, rect: Rect) -> impl Iterator<Item = (u32, u32)> {
        let size @ (width, height) = self.psm.block_size();
        rect.cells(size).points().map(move |(column, row)| (column * width, row * height))
    }

    /// The offset of each pixel of one row of a block.
    fn row_order(self, row: u32) -> &'static [[u16; RUN]] {
        let offsets = &swizzle::page_offsets(self.psm)[(row * self.psm.page_size().0) as usize..];
        offsets[..self.psm.block_size().0 as usize].as_chunks().0
    }
}

/// Where the pixel at an offset lies among its block's [`Indices`].
fn place(offset: u16) -> usize {
    usize::from(offset) % size_of::<Indices>()
}

impl Vram {
    fn block(&self, buffer: Buffer, x: u32, y: u32) -> &[AtomicU32] {
        &self.words()[buffer.word(x, y) as usize..][..BLOCK_WORDS as usize]
    }

    /// Stores the colours of the pixels of `rect`, which [has indexed blocks](Buffer::has_indexed_blocks). The
    /// buffer's rows lie `pitch` apart in `texels`.
    pub fn read_indexed(
        &self,
        buffer: Buffer,
        rect: Rect,
        palette: &[u32; 256],
        texels: &[AtomicU32],
        pitch: u32,
    ) {
        let mut indices: Indices = [0; _];
        for (x, y) in buffer.blocks(rect) {
            let block = self.block(buffer, x, y);
            let words: Words = std::array::from_fn(|index| block[index].load(Relaxed));
            let bytes = bytemuck::bytes_of(&words);
            if buffer.psm == Psm::T8 {
                indices[..bytes.len()].copy_from_slice(bytes);
            } else {
                indices
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(pair, byte)| *pair = [byte & 0xF, byte >> 4]);
            }
            for row in 0..HEIGHT {
                let runs = texels[((y + row) * pitch + x) as usize..].as_chunks::<RUN>().0;
                for (texels, order) in runs.iter().zip(buffer.row_order(row)) {
                    (0..RUN).for_each(|i| {
                        texels[i].store(palette[usize::from(indices[place(order[i])])], Relaxed)
                    });
                }
            }
        }
    }

    /// Fills `rect`, which [has indexed blocks](Buffer::has_indexed_blocks), from a byte for each pixel.
    pub fn write_indexed(&self, buffer: Buffer, rect: Rect, pixels: &[u8]) {
        let (mut indices, mut words): (Indices, Words) = ([0; _], [0; _]);
        for (x, y) in buffer.blocks(rect) {
            for row in 0..HEIGHT {
                let first = (y + row - rect.top as u32) * rect.width() + x - rect.left as u32;
                for (pixels, order) in
                    pixels[first as usize..].as_chunks::<RUN>().0.iter().zip(buffer.row_order(row))
                {
                    (0..RUN).for_each(|i| indices[place(order[i])] = pixels[i]);
                }
            }
            let bytes = bytemuck::bytes_of_mut(&mut words);
            if buffer.psm == Psm::T8 {
                bytes.copy_from_slice(&indices[..bytes.len()]);
            } else {
                bytes
                    .iter_mut()
                    .zip(indices.as_chunks().0)
                    .for_each(|(byte, [low, high])| *byte = low | high << 4);
            }
            self.block(buffer, x, y).iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
        }
    }
}
