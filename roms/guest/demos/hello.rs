//! Prints a greeting and exits

#![no_std]
#![no_main]

use guest_rt::println;

guest_rt::entry!(main);

fn main() {
    println!("Hello from the Emotion Engine!");
    for argument in guest_rt::arguments().skip(1) {
        println!("And hello to {}.", argument.to_string_lossy());
    }
}
