//! Keeps asking for a system call and an RPC service that do not exist

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use core::arch::naked_asm;

use guest_rt::sif::Service;

guest_rt::entry!(main);

#[unsafe(naked)]
extern "C" fn unknown_call() -> i32 {
    naked_asm!("li $3, 0xee", "syscall", "jr $31", "nop")
}

fn main() {
    for _ in 0..50 {
        assert!(unknown_call() == -1 && Service::bind(0x1234).is_none());
    }
}
