//! Which of the EE's instructions built a packet.

use ps2_hw::dma::DmaAddress;
use rustc_hash::FxHashMap;

use crate::base::interests::Interests;
use crate::base::memory::Place;
use crate::chips::ee::{Access, Deed, Deeds};
use crate::machine::devices::Devices;
use crate::machine::observe::Observer;

/// For each word of memory that the EE has stored, the instruction that last did so.
#[derive(Default)]
pub struct Stores(FxHashMap<u32, u32>);

impl Stores {
    pub fn storer(&self, address: DmaAddress) -> Option<u32> {
        let place =
            if address.spr() { Place::scratchpad(address.into_bits()) } else { Place(address.into_bits()) };
        self.0.get(&(place.0 / 4)).copied()
    }

    fn note(&mut self, place: Place, bytes: u32, pc: u32) {
        self.0.extend((place.0 / 4..(place.0 + bytes).div_ceil(4)).map(|word| (word, pc)));
    }
}

impl Observer for Stores {
    fn interests(&self) -> Interests {
        Interests::ACCESSES
    }

    fn access(&mut self, _: &Devices, access: &Access) {
        if let Some(place) = access.target.place().filter(|_| access.is_store) {
            self.note(place, access.bytes, access.pc);
        }
    }

    fn journal(&mut self, _: &Devices, deeds: Deeds) {
        deeds.for_each(|deed| {
            if let Deed::Store(store) = deed {
                self.note(store.place, store.bytes, store.pc);
            }
        });
    }
}
