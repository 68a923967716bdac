//! A workload like a game's logic: much code behind function pointers, over more data than any cache holds

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;

guest_rt::entry!(main);

const CREATURES: usize = 1 << 14;
/// So many in a row are of one species.
const HERD: usize = 64;

/// It takes two of the data cache's lines.
#[derive(Clone, Copy)]
#[repr(align(128))]
struct Creature {
    prey: usize,
    mood: u32,
    place: [i32; 2],
    hunger: i32,
    memories: [u8; 96],
}

/// Each species is compiled apart, with constants of its own.
#[inline(never)]
fn live<const FAMILY: u32, const GENUS: u32>(all: &mut [Creature], index: usize) {
    let species = 16 * FAMILY + GENUS;
    let [prey_x, prey_y] = all[all[index].prey].place;
    let creature = &mut all[index];
    let [x, y] = &mut creature.place;
    match creature.mood {
        0 => {
            *x += (prey_x - *x).signum() * (1 + species as i32 % 3);
            *y += (prey_y - *y).signum() * (1 + species as i32 % 5);
            creature.mood = u32::from(((*x ^ *y) as u32).is_multiple_of(species % 7 + 2));
        }
        1 => {
            for step in 0..3 + species as usize % 4 {
                creature.memories[(species as usize + 29 * step) % 96] ^= (*x >> step) as u8;
            }
            creature.mood = 2 + u32::from(creature.memories[species as usize % 96] & 1);
        }
        2 => {
            creature.hunger = (creature.hunger + species as i32) % (prey_x.abs() + 9);
            creature.mood = if creature.hunger > 40 { 3 } else { 0 };
        }
        _ => {
            let hash = (*x as u32).wrapping_mul(2 * species + 0x9E37_79B9) ^ *y as u32;
            creature.prey = hash as usize % CREATURES;
            creature.mood = 0;
        }
    }
}

type Behaviour = fn(&mut [Creature], usize);

macro_rules! family {
    ($family:literal) => { family!($family: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($family:literal: $($genus:literal)*) => { [$(live::<$family, $genus>),*] };
}

macro_rules! families {
    ($($family:literal)*) => { [$(family!($family)),*] };
}

static BEHAVIOURS: [[Behaviour; 16]; 16] = families!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

fn main() {
    let born = |index: usize| Creature {
        prey: index * 7919 % CREATURES,
        mood: index as u32 % 4,
        place: [index * 31 % 1000, index * 57 % 1000].map(|coordinate| coordinate as i32),
        hunger: 0,
        memories: [0; 96],
    };
    let mut all: Vec<_> = (0..CREATURES).map(born).collect();
    for _ in 0..400 {
        for turn in 0..CREATURES {
            // An odd stride visits each once, and none next to the last.
            BEHAVIOURS.as_flattened()[turn / HERD](&mut all, turn * 2731 % CREATURES);
        }
    }
    guest_rt::println!("{:?}", all[0].place);
}
