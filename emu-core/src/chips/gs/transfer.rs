//! Transfers of rectangles: from the host, to the host, and within local memory.

use ps2_hw::gs::{Direction, TrxPos};

use super::Gs;
use super::GsEvent;
use super::memory::{Buffer, COLUMN, PageSet, Vram};
use super::rect::Rect;
use super::render::{Command, encode_columns};
use super::vector::Instructions;
use crate::Cycles;

/// An upload goes to the renderer in pieces of about this many bytes.
const PIECE_BYTES: usize = 64 << 10;

/// A rectangle of a buffer. On the bus its pixels are packed row after row with no padding.
#[derive(Clone, Copy, Debug, Default)]
pub struct Region {
    pub buffer: Buffer,
    pub rect: Rect,
}

impl Region {
    pub fn pages(self) -> PageSet {
        self.buffer.pages(self.rect)
    }

    fn bits(self) -> usize {
        self.buffer.psm.bits() as usize
    }

    fn bytes(self) -> usize {
        (self.rect.area() as usize * self.bits()).div_ceil(8)
    }

    /// Cuts `pixels`, which start at the region's pixel `first`, into rows with their X and Y.
    fn for_each_row(self, first: usize, mut pixels: &mut [u32], mut visit: impl FnMut(u32, u32, &mut [u32])) {
        let width = self.rect.width() as usize;
        let mut column = first % width;
        for y in self.rect.top as u32 + (first / width) as u32..self.rect.bottom as u32 {
            let (row, rest) = pixels.split_at_mut((width - column).min(pixels.len()));
            visit(self.rect.left as u32 + column as u32, y, row);
            if rest.is_empty() {
                break;
            }
            pixels = rest;
            column = 0;
        }
    }

    /// Stores whole pixels that lie `offset` bytes into the packed data.
    pub fn write(self, vram: &Vram, offset: usize, data: &[u8], simd: Option<Instructions>) {
        fn unpack<const BYTES: usize>(data: &[u8]) -> Vec<u32> {
            let widen = |bytes: &[u8; BYTES]| {
                u32::from_le_bytes(std::array::from_fn(|i| *bytes.get(i).unwrap_or(&0)))
            };
            data.as_chunks().0.iter().map(widen).collect()
        }
        let first = offset * 8 / self.bits();
        match self.bits() {
            32 => self.write_colors(vram, first, &mut unpack::<4>(data), simd),
            24 => self.write_colors(vram, first, &mut unpack::<3>(data), simd),
            16 => self.write_colors(vram, first, &mut unpack::<2>(data), simd),
            8 => self.write_indices(vram, first, data),
            _ => {
                let pairs: Vec<_> = data.iter().map(|&byte| [byte & 0xF, byte >> 4]).collect();
                self.write_indices(vram, first, pairs.as_flattened());
            }
        }
    }

    fn write_pixels(self, vram: &Vram, first: usize, pixels: &mut [u32]) {
        self.for_each_row(first, pixels, |x, y, row| vram.write_row(self.buffer, x, y, row));
    }

    /// Goes a row of columns at a time where it can.
    fn write_colors(self, vram: &Vram, first: usize, pixels: &mut [u32], simd: Option<Instructions>) {
        let Rect { left, top, .. } = self.rect;
        let width = self.rect.width() as usize;
        let band = width * COLUMN.1 as usize;
        // Pixels are counted as if the region began at the buffer's top.
        let start = top as usize * width + first;
        let (head, rest) = pixels.split_at_mut((start.next_multiple_of(band) - start).min(pixels.len()));
        let (middle, tail) = rest.split_at_mut(rest.len() / band * band);
        let middle_top = (start + head.len()) / width;
        let rect = Rect::new(left as u32, middle_top as u32, width as u32, (middle.len() / width) as u32);

        self.write_pixels(vram, first, head);
        if !simd.is_some_and(|simd| encode_columns(simd, vram, self.buffer, rect, middle)) {
            self.write_pixels(vram, first + head.len(), middle);
        }
        self.write_pixels(vram, first + head.len() + middle.len(), tail);
    }

    /// Goes a row of blocks at a time where it can.
    fn write_indices(self, vram: &Vram, mut first: usize, mut indices: &[u8]) {
        let width = self.rect.width();
        let rows = self.buffer.psm.block_size().1;
        let band = (width * rows) as usize;

        while !indices.is_empty() {
            let (part, rest) = indices.split_at((band - first % band).min(indices.len()));
            // Two blocks of one row are the same memory or none of it, so their order is that of their pixels.
            let rect =
                Rect::new(self.rect.left as u32, self.rect.top as u32 + first as u32 / width, width, rows);
            if part.len() == band && self.buffer.has_indexed_blocks(rect) {
                vram.write_indexed(self.buffer, rect, part);
            } else {
                self.write_pixels(
                    vram,
                    first,
                    &mut part.iter().map(|&index| index.into()).collect::<Vec<_>>(),
                );
            }
            first += part.len();
            indices = rest;
        }
    }

    /// Fills `data` from `offset` bytes into the packed data. Zeros follow the last pixel.
    fn read(self, vram: &Vram, offset: usize, data: &mut [u8]) {
        let bits = self.bits();
        let first = offset * 8 / self.bits();
        let mut pixels = vec![0; ((offset + data.len()) * 8).div_ceil(bits) - first];
        self.for_each_row(first, &mut pixels, |x, y, row| vram.read_row(self.buffer, x, y, row));
        let packed: Vec<u8> = match bits {
            4 => pixels.chunks(2).map(|pair| (pair[0] | pair[1] << 4) as u8).collect(),
            _ => pixels.iter().flat_map(|pixel| pixel.to_le_bytes().into_iter().take(bits / 8)).collect(),
        };
        data.copy_from_slice(&packed[offset - first * bits / 8..][..data.len()]);
    }
}

/// A transfer within local memory.
#[derive(Clone, Copy, Debug)]
pub struct LocalCopy {
    pub source: Region,
    pub dest: Region,
    order: TrxPos,
}

impl LocalCopy {
    /// The chip reads this many pixels, in any format, and then writes them. Measured on a console, by ARMSX2.
    const BUFFER_PIXELS: u32 = 128;

    pub fn run(self, vram: &Vram) {
        let (width, height) = (self.source.rect.width(), self.source.rect.height());
        let mut buffer = Vec::with_capacity(Self::BUFFER_PIXELS as usize);
        let mut stretches = Vec::new();
        for row in 0..height {
            let y = if self.order.bottom_up() { height - 1 - row } else { row };
            let mut done = 0;
            while done < width {
                let length = (width - done).min(Self::BUFFER_PIXELS - buffer.len() as u32);
                let x = if self.order.right_to_left() { width - done - length } else { done };
                let start = buffer.len();
                buffer.resize(start + length as usize, 0);
                let Region { buffer: source, rect } = self.source;
                vram.read_row(source, rect.left as u32 + x, rect.top as u32 + y, &mut buffer[start..]);
                stretches.push((x, y, start..buffer.len()));
                done += length;

                let is_last = row + 1 == height && done == width;
                if is_last || buffer.len() == Self::BUFFER_PIXELS as usize {
                    for (x, y, pixels) in stretches.drain(..) {
                        self.write(vram, x, y, &mut buffer[pixels]);
                    }
                    buffer.clear();
                }
            }
        }
    }

    /// A pixel with fewer bits than the destination's leaves the others as they were.
    fn write(&self, vram: &Vram, x: u32, y: u32, pixels: &mut [u32]) {
        let Region { buffer, rect } = self.dest;
        let (x, y) = (rect.left as u32 + x, rect.top as u32 + y);
        if self.source.bits() < self.dest.bits() {
            let mut old = vec![0; pixels.len()];
            vram.read_row(buffer, x, y, &mut old);
            for (pixel, old) in pixels.iter_mut().zip(old) {
                *pixel |= old & !self.source.buffer.value_mask();
            }
        }
        vram.write_row(buffer, x, y, pixels);
    }
}

/// The transfer to or from the host that is under way.
#[derive(Clone, Default)]
pub struct Transfer {
    to_host: bool,
    region: Region,
    /// Bytes that have reached the renderer, or the host.
    done: usize,
    /// Bytes of an upload that have not reached the renderer.
    waiting: Vec<u8>,
}

impl Transfer {
    fn bytes_left(&self, to_host: bool) -> usize {
        let moved = self.done + self.waiting.len();
        if self.to_host == to_host { self.region.bytes().saturating_sub(moved) } else { 0 }
    }
}

impl Gs {
    pub(super) fn start_transfer(&mut self, direction: Direction) {
        self.flush_upload();
        let registers = &self.chip.registers;
        let buffers = registers.bitbltbuf;
        let corners = registers.trxpos;
        let size = registers.trxreg;
        let source = Region {
            buffer: Buffer { base: buffers.sbp(), width: buffers.sbw(), psm: buffers.spsm() },
            rect: Rect::new(corners.ssax(), corners.ssay(), size.rrw(), size.rrh()),
        };
        let dest = Region {
            buffer: Buffer { base: buffers.dbp(), width: buffers.dbw(), psm: buffers.dpsm() },
            rect: Rect::new(corners.dsax(), corners.dsay(), size.rrw(), size.rrh()),
        };
        let transfer = &mut self.chip.transfer;
        transfer.to_host = direction == Direction::LocalToHost;
        transfer.region = match direction {
            Direction::HostToLocal => dest,
            Direction::LocalToHost => source,
            Direction::LocalToLocal | Direction::Off => Region::default(),
        };
        transfer.done = 0;
        transfer.waiting.clear();
        if matches!(direction, Direction::HostToLocal | Direction::LocalToLocal) && !dest.rect.is_empty() {
            self.log.record(|| GsEvent::Upload(dest));
        }
        if direction == Direction::LocalToLocal && !dest.rect.is_empty() {
            let time = self.chip.timing.copy(dest, &mut self.chip.stats);
            self.log.record(|| GsEvent::Moved(time));
            self.submit(Command::Copy(LocalCopy { source, dest, order: corners }));
        }
    }

    /// Takes IMAGE data that the GIF offers from time `at`: at least one quadword, and more until
    /// the time passes `until`. Returns how many, and when the GIF can go on.
    pub(crate) fn accept_image(&mut self, data: &[u128], at: Cycles, until: Cycles) -> (usize, Cycles) {
        let psm = self.chip.transfer.region.buffer.psm;
        let start = self.chip.timing.drained().max(at);
        let (qwords, at) = self.chip.timing.upload(psm, data.len(), at, until, &mut self.chip.stats);
        self.log.record(|| GsEvent::Moved(start..self.chip.timing.drained()));
        self.upload(bytemuck::cast_slice(&data[..qwords]));
        (qwords, at)
    }

    /// Data past the end of the rectangle is dropped.
    pub(super) fn upload(&mut self, data: &[u8]) {
        let transfer = &mut self.chip.transfer;
        let wanted = data.len().min(transfer.bytes_left(false));
        transfer.waiting.extend_from_slice(&data[..wanted]);
        self.chip.stats.upload_bytes += wanted as u64;
        // The next primitive has to flush what is waiting, and it does so when it renews the state.
        self.state = None;
        if transfer.waiting.len() >= PIECE_BYTES {
            self.flush_upload();
        }
    }

    /// Sends the whole pixels that are waiting to the renderer.
    pub(super) fn flush_upload(&mut self) {
        let Transfer { region, done, waiting, .. } = &mut self.chip.transfer;
        if waiting.is_empty() {
            return;
        }
        let whole = waiting.len() - waiting.len() % region.bits().div_ceil(8);
        let (region, offset, data) = (*region, *done, &waiting[..whole]);
        self.log.record_detail(|| GsEvent::Command(Command::Upload { region, offset, data: data.to_vec() }));
        self.backend.upload(region, offset, data);
        *done += whole;
        waiting.drain(..whole);
    }

    /// Quadwords of a local-to-host transfer that have yet to be read.
    pub fn readback_left(&self) -> usize {
        self.chip.transfer.bytes_left(true).div_ceil(size_of::<u128>())
    }

    /// Reads on in a local-to-host transfer. Returns how many quadwords it delivered.
    pub fn read_image(&mut self, out: &mut [u128]) -> usize {
        let qwords = out.len().min(self.readback_left());
        if qwords > 0 {
            let Transfer { region, done, .. } = &mut self.chip.transfer;
            let data = bytemuck::cast_slice_mut(&mut out[..qwords]);
            self.backend.finish(|renderer| region.read(renderer.vram(), *done, data));
            *done += data.len();
        }
        qwords
    }
}
