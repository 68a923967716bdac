//! Which columns of memory a batch draws in.
//!
//! Effects such as copying one colour channel to another draw many tiny sprites, each of which samples the very pixels
//! that it covers. Judged by pages, each would have to wait for the one before. Judged by columns, none does.

use rustc_hash::FxHashSet;

use super::batch::Batch;
use crate::chips::gs::memory::Buffer;
use crate::chips::gs::rect::Rect;

/// A rectangle with more than this is not worth the finding of its columns.
const MOST_COLUMNS: u32 = 16;

/// It is worked out only when it is asked for.
#[derive(Default)]
pub struct DrawnColumns {
    columns: FxHashSet<u32>,
    /// How many of the batch's primitives those are of.
    primitives: usize,
}

fn columns_of(buffer: Buffer, rect: Rect) -> Option<impl Iterator<Item = u32>> {
    let size @ (width, height) = buffer.column_size();
    let cells = rect.cells(size);
    (cells.area() <= MOST_COLUMNS)
        .then(|| cells.points().map(move |(x, y)| buffer.column(x * width, y * height)))
}

impl DrawnColumns {
    /// The batch has been drawn.
    pub fn clear(&mut self) {
        self.columns.clear();
        self.primitives = 0;
    }

    /// Whether it is certain that `batch` leaves a rectangle of `buffer` alone.
    pub fn spare(&mut self, batch: &Batch, buffer: Buffer, rect: Rect) -> bool {
        let Some(mut wanted) = columns_of(buffer, rect) else { return false };
        for primitive in &batch.primitives()[self.primitives..] {
            for target in batch.buffers() {
                let Some(drawn) = columns_of(target, primitive.bounds) else { return false };
                self.columns.extend(drawn);
            }
            self.primitives += 1;
        }
        !wanted.any(|column| self.columns.contains(&column))
    }
}
