//! The levels of a texture, which lie one after another among the texels.

use crate::{Atlas, Quadword};

/// Gives each level's width and height, and its indices, from the largest level on.
#[derive(Clone)]
pub struct Mipmaps<'a> {
    size: [u32; 2],
    rest: &'a [u8],
}

impl<'a> Mipmaps<'a> {
    /// The least that the GS can take in 32-bit order.
    pub const SMALLEST_SIDE: u32 = 16;
    pub const LARGEST_SIDE: u32 = 512;

    /// `None` unless each level has a size that is allowed, and lies inside `texels`.
    pub(crate) fn find(texels: &'a [u8], first: u32, size: [u32; 2], smaller_levels: u32) -> Option<Self> {
        let bytes = Self::bytes(size, smaller_levels)?;
        let rest = texels.get(first as usize..)?.get(..bytes as usize)?;
        (first as usize).is_multiple_of(size_of::<Quadword>()).then_some(Self { size, rest })
    }

    /// Those of an atlas that streams, once they have been read into `block`.
    pub fn streamed(atlas: &Atlas, block: &'a [Quadword]) -> Option<Self> {
        Self::find(bytemuck::cast_slice(block), 0, [atlas.side; 2], atlas.reserved[0])
    }

    fn bytes(size: [u32; 2], smaller_levels: u32) -> Option<u32> {
        let is_allowed = |side: u32| {
            let last_side = side.checked_shr(smaller_levels).unwrap_or(0);
            side.is_power_of_two() && side <= Self::LARGEST_SIDE && last_side >= Self::SMALLEST_SIDE
        };
        let sum = || (0..=smaller_levels).map(|level| (size[0] >> level) * (size[1] >> level)).sum();
        size.into_iter().all(is_allowed).then(sum)
    }
}

impl Atlas {
    /// Of all its levels, from version 2. `None` if one has a size that is not allowed.
    pub fn texel_bytes(&self) -> Option<u32> {
        Mipmaps::bytes([self.side; 2], self.reserved[0])
    }
}

impl<'a> Iterator for Mipmaps<'a> {
    type Item = ([u32; 2], &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let size = self.size;
        let indices = self.rest.split_off(..(size[0] * size[1]) as usize)?;
        self.size = size.map(|side| side / 2);
        Some((size, indices))
    }
}
