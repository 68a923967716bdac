//! The commonest link of a [`Chain`]: one triangle or quad, after another like it. All of its codes are constants.

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::immediate::{LEAD, LINK, lead};
use super::{Corner, Mode, Vertex};
use crate::math::Matrix;
use crate::render::Chain;

/// The lead of the batch before, and the codes that end that batch and take the next one's matrix.
#[repr(C, align(64))]
struct Codes([Qword; LEAD], Qword);

const fn codes(chain: Chain, vertices: usize) -> Codes {
    let ending = VifCode::of(Command::Mscnt, 0);
    Codes(lead(chain.code_after_matrix(), vertices), Chain::codes_before_matrix(ending))
}

/// The triangle for 3, and the quad for 4.
pub struct Lone<const N: usize>;

impl<const N: usize> Lone<N> {
    pub const MODE: Mode = if N == 3 { Mode::Triangles } else { Mode::Quads };
    const CONTROLS: &[f32] = Self::MODE.repeating_controls().unwrap();

    /// Which vertex goes out at `turn`.
    const fn index(turn: usize) -> usize {
        if let Some(order) = Self::MODE.shuffle() { order[turn] } else { turn }
    }

    /// Ends the batch of `N` vertices that is before `place`. From there on, writes `matrix` and, after room for a
    /// lead, the first `N` of `vertices`.
    ///
    /// # Safety
    /// That batch must have room for its lead, and there must be room at `place`.
    #[inline(always)]
    pub unsafe fn write(chain: Chain, matrix: &Matrix, vertices: &mut [Vertex], place: *mut Qword) {
        let codes = &const { [codes(Chain::Alone, N), codes(Chain::ByFacing, N)] }[chain as usize];
        for turn in 0..N {
            vertices[Self::index(turn)].set_control(Self::CONTROLS[turn]);
        }
        // SAFETY: the caller vouches for the places. It is one block so that it needs only four pointers: with one
        // for each copy, the compiler runs out of registers. 0x78 is `lq` and 0x7c is `sq`.
        unsafe {
            core::arch::asm!(
                r"
                .irp q, 0, 1, 2
                .word 0x78000000 | 15 << 21 | (8 + \q) << 16 | 16 * \q
                .endr
                .word 0x7c000000 | 13 << 21 | 8 << 16 | (0x10000 - {back})
                .word 0x7c000000 | 13 << 21 | 9 << 16 | (0x10010 - {back})
                .word 0x7c000000 | 13 << 21 | 10 << 16

                .irp q, 0, 1, 2, 3
                .word 0x78000000 | 14 << 21 | (8 + \q) << 16 | 16 * \q
                .endr
                .irp q, 0, 1, 2, 3
                .word 0x7c000000 | 13 << 21 | (8 + \q) << 16 | (16 + 16 * \q)
                .endr

                .set .Lturn, 0
                .irp index, {first}, {second}, {third}, {fourth}
                .if .Lturn < {vertices}
                .irp q, 0, 1, 2, 3
                .word 0x78000000 | 12 << 21 | (8 + \q) << 16 | (64 * \index + 16 * \q)
                .endr
                .irp q, 0, 1, 2, 3
                .word 0x7c000000 | 13 << 21 | (8 + \q) << 16 | ({start} + 64 * .Lturn + 16 * \q)
                .endr
                .endif
                .set .Lturn, .Lturn + 1
                .endr
                ",
                back = const LEAD * size_of::<Qword>() + N * size_of::<Vertex>(),
                start = const (LINK + LEAD) * size_of::<Qword>(),
                vertices = const N,
                first = const Self::index(0),
                second = const Self::index(1),
                third = const Self::index(2),
                fourth = const Self::index(3),
                in("$12") vertices.as_ptr(), in("$13") place, in("$14") matrix, in("$15") codes,
                out("$8") _, out("$9") _, out("$10") _, out("$11") _,
                options(nostack),
            );
        }
    }
}
