//! The commonest link of a [`Chain`]: one triangle or quad, after another like it. All of its codes are constants, which
//! `glEnd`'s short form copies.

use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

use super::immediate::{LEAD, lead};
use crate::render::Chain;

/// The lead of the batch before, and the codes that end that batch and take the next one's matrix.
#[repr(C, align(64))]
pub struct Codes([Qword; LEAD], Qword);

const fn codes(chain: Chain, vertices: usize) -> Codes {
    let ending = VifCode::of(Command::Mscnt, 0);
    Codes(lead(chain.code_after_matrix(), vertices), Chain::codes_before_matrix(ending))
}

/// For a triangle and for a quad, by [`Chain`].
pub static LONE_CODES: [[Codes; 2]; 2] = [
    [codes(Chain::Alone, 3), codes(Chain::ByFacing, 3)],
    [codes(Chain::Alone, 4), codes(Chain::ByFacing, 4)],
];
