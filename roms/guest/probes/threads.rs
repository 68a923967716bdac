//! Shows the order in which threads run; with an argument, it then deadlocks

#![no_std]
#![no_main]

use guest_rt::kernel::Semaphore;
use guest_rt::println;
use guest_rt::thread::{MAIN_PRIORITY, spawn};

guest_rt::entry!(main);

fn main() {
    let go = Semaphore::new(0);
    let lazy = spawn(MAIN_PRIORITY + 1, || println!("the lazy thread runs when nothing else can"));
    let equal = spawn(MAIN_PRIORITY, || println!("an equal waits until main sleeps"));
    let urgent = spawn(MAIN_PRIORITY - 1, move || {
        println!("the urgent thread runs at once");
        go.wait();
        println!("and again as soon as it is signalled");
    });
    println!("main signals");
    go.signal();
    println!("main joins");
    [urgent, equal, lazy].into_iter().for_each(|thread| thread.join());
    if guest_rt::arguments().count() > 1 {
        go.wait();
    }
}
