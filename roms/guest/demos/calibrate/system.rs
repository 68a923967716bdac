//! The kernel, the IOP and the video signal.

use guest_rt::kernel::{Semaphore, flush_data_cache, syscall};
use guest_rt::sif::Service;
use guest_rt::{mmio, thread};
use ps2_hw::ee::syscall::Syscall;
use ps2_hw::gs::VideoMode;
use ps2_hw::sif::service;
use ps2_hw::timer::{self, Clock, Mode};

use crate::{each, report, time};

fn repeated(times: usize, mut work: impl FnMut()) -> f32 {
    each(times, |times| time(|| (0..times).for_each(|_| work())))
}

/// In bus cycles.
fn scanline(mode: u16) -> f32 {
    const INTERLACED: usize = 1;
    // SAFETY: SetGsCrt takes numbers, and nothing else uses timer 0.
    let lines = unsafe {
        syscall(Syscall::SetGsCrt, [INTERLACED, mode.into(), 0]);
        mmio::write(
            timer::BASE + timer::MODE,
            Mode::new().with_clks(Clock::Hblank).with_cue(true).into_bits(),
        );
        || mmio::read(timer::BASE + timer::COUNT) as u16
    };
    let next_line = || {
        let line = lines();
        while lines() == line {}
    };
    let cycles = |lines| {
        next_line();
        time(|| (0..lines).for_each(|_| next_line()))
    };
    each(500, cycles) / 2.0
}

pub fn measure() {
    // SAFETY: it takes nothing.
    report("system call", repeated(64, || _ = unsafe { syscall(Syscall::GetThreadId, []) }));
    report("FlushCache of a clean cache", repeated(16, flush_data_cache));
    let semaphore = Semaphore::new(0);
    let _ = thread::spawn(thread::MAIN_PRIORITY - 1, move || {
        loop {
            semaphore.wait()
        }
    });
    report("waking a thread, which waits again", repeated(64, || semaphore.signal()));
    report("RPC round trip", repeated(4, || _ = Service::bind(service::IOPHEAP)));
    report("scanline in PAL, bus cycles", scanline(VideoMode::CRT_PAL));
    report("scanline in NTSC, bus cycles", scanline(VideoMode::CRT_NTSC));
}
