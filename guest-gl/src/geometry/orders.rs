//! How the vertices of a short primitive become strips, worked out once for each kind and length that is met.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::num::NonZeroU16;

use guest_rt::dma::Qword;

use super::packer::arrange;
use super::{BATCH, Mode, Vertex};
use crate::error::Result;

/// A longer primitive goes out in parts. Lines, triangles and quads all end here, and a fan still fits a batch.
pub const MOST_VERTICES: usize = 24;

/// A vertex of a strip.
#[derive(Clone, Copy)]
#[repr(C)]
struct Turn {
    /// Where the primitive's vertex is among the others, in bytes.
    offset: usize,
    control: f32,
}

/// The strips of one primitive. They have at least one vertex.
#[derive(Clone, Copy)]
pub struct Order<'a>(&'a [Turn]);

impl Order<'_> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Which of the primitive's vertices comes at each turn.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|turn| turn.offset / size_of::<Vertex>())
    }

    /// Gives `vertices` their control bits, and writes them to `place` in this order.
    ///
    /// # Safety
    /// It must be for no more vertices than there are, and `place` must have room for it.
    #[inline(always)]
    pub unsafe fn copy(self, vertices: &mut [Vertex], place: *mut Qword) {
        let turns = self.0.as_ptr_range();
        // SAFETY: the caller vouches for the vertices and the place. Each lap reads the next turn's offset early, and
        // `Orders` keeps a spare turn at its end for that. The loop has a load or a store in every cycle.
        unsafe {
            core::arch::asm!(
                r"
                .set push
                .set noreorder
                .set noat
                lw    $15, 0($14)
            2:  addu  $12, $15, {vertices}
                lw    $8, 4($14)
                lw    $15, 8($14)
                addiu $14, $14, 8
                sw    $8, 12($12)
                .word 0x79880000, 0x79890010, 0x798a0020, 0x798b0030  # lq of $8 to $11 from ($12)
                .word 0x7da80000, 0x7da90010, 0x7daa0020              # sq of $8 to $10 to ($13)
                addiu $13, $13, 64
                bne   $14, {end}, 2b
                .word 0x7dabfff0                                      # sq $11, -16($13)
                .set pop
                ",
                vertices = in(reg) vertices.as_mut_ptr(), end = in(reg) turns.end,
                inout("$13") place => _, inout("$14") turns.start => _,
                out("$8") _, out("$9") _, out("$10") _, out("$11") _, out("$12") _, out("$15") _,
                options(nostack),
            );
        }
    }
}

/// An order's first turn, and its length.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Place {
    start: u16,
    /// `None` if it has not been worked out, or draws nothing.
    length: Option<NonZeroU16>,
}

pub struct Orders {
    /// By length and by kind. The place after the last kind stands for no primitive.
    places: Box<[[Place; (Mode::COUNT + 1).next_power_of_two()]; MOST_VERTICES + 1]>,
    /// With a spare one at the end, once there are any.
    turns: Vec<Turn>,
}

impl Orders {
    pub fn new() -> Self {
        Self { places: Box::new([[Place { start: 0, length: None }; _]; _]), turns: Vec::new() }
    }

    #[inline(always)]
    pub fn known(&self, mode: Option<Mode>, count: usize) -> Option<Order<'_>> {
        let place = self.places.get(count)?[mode.map_or(Mode::COUNT, |mode| mode as usize)];
        let start = usize::from(place.start);
        let end = start + usize::from(place.length?.get());
        // SAFETY: `work_out` put it there, and no order is ever removed.
        Some(Order(unsafe { self.turns.get_unchecked(start..end) }))
    }

    /// `None` if so few vertices draw nothing.
    #[inline]
    pub fn get(&mut self, mode: Mode, count: usize) -> Result<Option<Order<'_>>> {
        if self.known(Some(mode), count).is_none() {
            self.work_out(mode, count)?;
        }
        Ok(self.known(Some(mode), count))
    }

    #[cold]
    #[inline(never)]
    fn work_out(&mut self, mode: Mode, count: usize) -> Result {
        // An order that draws nothing is not remembered, and some programs leave many primitives empty.
        if count == 0 {
            return Ok(());
        }
        self.turns.try_reserve(BATCH + 1)?;
        let spare = self.turns.pop().unwrap_or(Turn { offset: 0, control: 0.0 });
        let start = self.turns.len();
        let arranged = arrange(mode, BATCH, (0..count).map(Some), &mut |elements| {
            self.turns.extend(elements.iter().map(|element| Turn {
                offset: element.index as usize * size_of::<Vertex>(),
                control: element.control,
            }));
            Ok(())
        });
        let length = NonZeroU16::new((self.turns.len() - start) as u16);
        self.turns.push(spare);
        arranged.map(|()| self.places[count][mode as usize] = Place { start: start as u16, length })
    }
}
