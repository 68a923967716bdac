//! Uses alarms, a replaced system call, a TLB refill handler and ExecPS2

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use core::arch::naked_asm;

use guest_rt::kernel::{handler_syscall, syscall};
use guest_rt::{println, time};
use ps2_hw::ee::syscall::Syscall;

guest_rt::entry!(main);

extern "C" fn on_alarm(_id: i32, _time: u16, thread: usize) {
    // SAFETY: iWakeupThread takes a number.
    unsafe { handler_syscall(Syscall::IWakeupThread, [thread]) };
}

extern "C" fn double(value: i32) -> i32 {
    2 * value
}

/// Maps the missing pair of pages, uncached, to the RAM that has the low 24 bits of its address.
#[unsafe(naked)]
unsafe extern "C" fn refill() {
    naked_asm!(
        "mfc0 $26, $8",
        "sll $26, $26, 8",
        "srl $26, $26, 21",
        "sll $26, $26, 7",
        "ori $26, $26, 0x17",
        "mtc0 $26, $2",
        "addiu $26, $26, 0x40",
        "mtc0 $26, $3",
        "mtc0 $0, $5",
        "tlbwr",
        ".word 0x42000018",
    )
}

extern "C" fn after_exec() -> ! {
    guest_rt::console::write(b"ExecPS2 starts afresh\n");
    guest_rt::kernel::exit(7)
}

fn main() {
    const TLB_LOAD: usize = 2;
    static ANSWER: u32 = 42;
    // SAFETY: each call gets what it takes, and the functions have the kernel's signatures.
    unsafe {
        let before = time::elapsed();
        syscall(
            Syscall::SetAlarm,
            [157, on_alarm as *const () as usize, syscall(Syscall::GetThreadId, []) as usize],
        );
        syscall(Syscall::SleepThread, []);
        println!("157 scanlines take {} ms", ((time::elapsed() - before).as_micros() + 500) / 1000);

        let table_entry = syscall(Syscall::GetEntryAddress, [Syscall::PsMode as usize]);
        syscall(Syscall::SetSyscall, [Syscall::PsMode as usize, double as *const () as usize]);
        println!("a replaced call gives {}", syscall(Syscall::PsMode, [21]));
        syscall(Syscall::SetSyscall, [Syscall::PsMode as usize, table_entry as usize]);
        println!("and once restored, {}", syscall(Syscall::PsMode, [21]));

        syscall(Syscall::SetVTlbRefillHandler, [TLB_LOAD, refill as *const () as usize]);
        let alias = (&raw const ANSWER).map_addr(|address| address | 0x5000_0000);
        println!("an unmapped alias reads {}", alias.read_volatile());

        syscall(Syscall::ExecPs2, [after_exec as *const () as usize, 0, 0, 0]);
    }
}
