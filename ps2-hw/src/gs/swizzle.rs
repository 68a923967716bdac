//! Indexed pictures in the form of the 32-bit ones that fill the same memory, which the GS takes in faster.

use super::Psm;

/// The size of the PSMCT32 picture that leaves a PSMT8 or PSMT4 one of `size` in memory, if there is one.
/// Its DBW is half of the indexed picture's TBW.
pub const fn size_as_ct32(psm: Psm, [width, height]: [u32; 2]) -> Option<[u32; 2]> {
    match psm {
        Psm::T8 if width.is_multiple_of(16) && height.is_multiple_of(16) => Some([width / 2, height / 2]),
        // The blocks of a page are in another order, so only whole pages match.
        Psm::T4 if width.is_multiple_of(128) && height.is_multiple_of(128) => Some([width / 2, height / 4]),
        _ => None,
    }
}

/// Where texel (`x`, `y`) lies in that picture's data, counted in texels. The low nibble of a byte is the first.
#[inline]
pub const fn place_as_ct32(psm: Psm, width: u32, [x, y]: [u32; 2]) -> u32 {
    // A column is four rows, of which the last two share words with the first two, turned by four words.
    let (across, down) = ((x + (y + 2) / 4 % 2 * 4) % 8, y % 16 / 4 * 2 + y % 2);
    let (left, top, in_word, texels_a_word) = match psm {
        Psm::T4 => (x / 128 * 64 + y % 128 / 16 * 8, y / 128 * 32 + x % 128 / 32 * 8, x % 32 / 8, 8),
        _ => (x / 16 * 8, y / 16 * 8, x % 16 / 8, 4),
    };
    ((top + down) * (width / 2) + left + across) * texels_a_word + 2 * in_word + y / 2 % 2
}

/// Where entry `index` lies in a CLUT of 16 by 16 colours: the middle two of every four runs of eight change places.
#[inline]
pub const fn place_in_clut(index: u8) -> u8 {
    index / 32 * 32 + [0, 2, 1, 3][index as usize / 8 % 4] * 8 + index % 8
}
