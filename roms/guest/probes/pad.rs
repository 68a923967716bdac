//! Prints the first pad whenever it changes

#![no_std]
#![no_main]

use guest_rt::{pad, println, video};

guest_rt::entry!(main);

fn main() {
    let mut last = pad::Pad::default();
    while !last.pressed.contains(pad::Buttons::START) {
        video::wait_vblank();
        let now = pad::read(0).unwrap_or_default();
        if now != last {
            println!("buttons {:#06x}, left stick {},{}", now.pressed.bits(), now.left.x, now.left.y);
        }
        last = now;
    }
}
