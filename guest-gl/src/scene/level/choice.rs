//! Which meshes a frame draws. They are chosen a group at a time, and drawn a pass at a time.
//!
//! A queue for each pass would overflow the EE's 8 KB of data cache, and miss twice for each mesh. So a mesh is chosen
//! by a flag, at its place in the order of drawing.

use alloc::vec::Vec;

use scene_format::level::Level;

use crate::error::Result;
use crate::memory;

pub struct Choice {
    /// By the mesh's number.
    places: Vec<u32>,
    /// By its place.
    flags: Vec<bool>,
}

/// The meshes' numbers by their passes, and within a pass as in the file.
pub fn drawing_order(level: &Level) -> Result<Vec<u32>> {
    let mut order = memory::collect(0..level.meshes.len() as u32)?;
    order.sort_unstable_by_key(|&number| (level.meshes[number as usize].pass, number));
    Ok(order)
}

impl Choice {
    /// None of the meshes that are drawn in `order`.
    pub fn new(order: &[u32]) -> Result<Self> {
        let mut places = memory::filled(0, order.len())?;
        (0..).zip(order).for_each(|(place, &number)| places[number as usize] = place);
        Ok(Self { places, flags: memory::filled(false, order.len())? })
    }

    #[inline]
    pub fn add(&mut self, mesh: u32) {
        self.flags[self.places[mesh as usize] as usize] = true;
    }

    /// Gives the places of the chosen meshes in order, and forgets them.
    pub fn take(&mut self) -> impl Iterator<Item = usize> {
        self.flags.iter_mut().enumerate().filter_map(|(place, flag)| core::mem::take(flag).then_some(place))
    }
}
