//! Starts up as the Tyra or AthenaEnv engine does; the argument says which

#![no_std]
#![no_main]

extern crate alloc;

use alloc::vec::Vec;

use guest_rt::kernel::syscall;
use guest_rt::sif::{self, Buffer, Service};
use guest_rt::{file, mmio, println, video};
use ps2_hw::ee::syscall::Syscall;
use ps2_hw::sif::{IOP_RAM, Transfer, service};

guest_rt::entry!(main);

/// Returns the reply.
fn call(id: u32, function: u32, words: &[u32], text: Option<(usize, &str)>) -> Buffer {
    let mut data = Buffer::of(words, 1088);
    if let Some((offset, text)) = text {
        data.bytes_mut()[offset..][..text.len()].copy_from_slice(text.as_bytes());
    }
    // SAFETY: every address passed here is of a buffer that is never freed.
    unsafe { Service::bind(id).expect("no such service").call(function, &mut data, 1088, 32) };
    data
}

fn leaked(bytes: usize) -> u32 {
    alloc::boxed::Box::leak(Buffer::new(bytes).into()).address()
}

/// Loads a module from a buffer, as engines that embed theirs do. Only its header is real.
fn load_embedded(name: &str) -> bool {
    let header = [0x464C_457F, 0x0001_0101, 0, 0, 0x0008_FF80, 1, 0, 52, 0, 0, 0x0020_0034, 1, 0];
    let segment = [0x7000_0080, 84, 0, 0, 80, 0, 4, 4];
    let mut irx = Buffer::of(&[&header[..], &segment].concat(), 256);
    irx.bytes_mut()[84 + 26..][..name.len()].copy_from_slice(name.as_bytes());
    let destination = call(service::IOPHEAP, 1, &[256], None).word(0);
    let transfer = Transfer { source: irx.address(), destination, bytes: 256, attributes: 0 };
    guest_rt::kernel::flush_data_cache();
    // SAFETY: the transfer is over before the call after it is answered.
    unsafe { syscall(Syscall::SifSetDma, [&raw const transfer as usize, 1]) };
    let id = call(service::LOADFILE, 6, &[destination], None).word(0) as i32;
    call(service::IOPHEAP, 2, &[destination], None);
    id > 0
}

/// The names in the IOP's list of modules, which the SDK's patches walk.
fn modules() -> Vec<Vec<u8>> {
    // SAFETY: the IOP's memory can be read at any address.
    let word = |address: u32| unsafe { mmio::read(0xA000_0000 | IOP_RAM | address) };
    let records = core::iter::successors(Some(0x800), |&record| Some(word(record)).filter(|&next| next != 0));
    let name = |at: u32| {
        (0..16).flat_map(|index| word(at + 4 * index).to_le_bytes()).take_while(|&byte| byte != 0).collect()
    };
    records.map(|record| name(word(record + 4))).collect()
}

fn main() {
    const FILEXIO: u32 = 0x0B0B_0B00;
    const AUDSRV: u32 = 0x0870_884E;
    const MEMORY_CARD: u32 = 0x8000_0400;
    const CDVD_STATUS: u32 = 0x8000_0593;
    let is_athena = guest_rt::arguments().any(|argument| argument == c"athena");
    println!("ROMVER {:?}", core::str::from_utf8(&file::read("rom0:ROMVER").unwrap()[..14]));
    println!("patchable: {}", modules().iter().any(|name| name == b"LoadModuleByEE"));

    let common = [
        "IOX/File_Manager",
        "IOX/File_Manager_Rpc",
        "sio2man",
        "padman",
        "USB_driver",
        "bdm",
        "bdmff",
        "usbmass_bd",
        "freesd",
        "audsrv",
    ];
    let athena = [
        "mcman_cex",
        "mcserv",
        "cdfs_driver",
        "dev9",
        "atad",
        "hdd_driver",
        "pfs_driver",
        "Poweroff_Handler",
    ];
    let wanted = || common.iter().chain(athena.iter().filter(|_| is_athena));
    println!("loaded {} of {}", wanted().filter(|name| load_embedded(name)).count(), wanted().count());
    println!("listed: {}", wanted().all(|name| modules().iter().any(|listed| listed == name.as_bytes())));
    println!("missing file: {:?}", sif::load_module("host:absent.irx"));

    let mut stat = [0; 129];
    stat[128] = leaked(64);
    println!("mass: {}", call(FILEXIO, 16, &stat, Some((0, "mass:/"))).word(0) as i32);
    println!("audsrv: {}", call(AUDSRV, 0, &[], None).word(0));

    let reports = leaked(256);
    call(service::PAD, 1, &[0x10, 0, 0, 0, leaked(256)], None);
    call(service::PAD, 1, &[0x01, 0, 0, 0, reports], None);
    call(service::PAD, 1, &[0x06, 0, 0, 1, 3], None);
    call(service::PAD, 1, &[0x0A, 0, 0, 0xFFF], None);
    (0..3).for_each(|_| video::wait_vblank());
    // SAFETY: these are the port's reports, past the cache.
    let [mode, state] = [0, 112].map(|offset| unsafe { mmio::read(0x2000_0000 | (reports + offset)) });
    println!("pad: mode {:#x}, state {}", (mode >> 8) as u8, state as u8);

    if is_athena {
        let info = [0, 0, 0, 1, 1, 1, 0, leaked(192)];
        println!(
            "card: {}, then {}",
            call(MEMORY_CARD, 1, &info, None).word(0) as i32,
            call(MEMORY_CARD, 1, &info, None).word(0)
        );
        println!("save folder: {}", call(MEMORY_CARD, 2, &[0, 0, 0x40], Some((20, "/SAVE"))).word(0));
        println!(
            "listed: {}",
            call(MEMORY_CARD, 0x0D, &[0, 0, 0, 8, leaked(512)], Some((20, "/S*"))).word(0)
        );
        println!("hdd0: {}", call(FILEXIO, 24, &[], Some((0, "hdd0:"))).word(0) as i32);
        println!("date: {:06x}", call(CDVD_STATUS, 1, &[], None).word(2) >> 8);
    }
}
