//! Reads, writes and seeks on host:, and tries to leave it

#![no_std]
#![no_main]

use guest_rt::file::{self, File, Mode, SeekFrom};
use guest_rt::println;

guest_rt::entry!(main);

fn main() {
    for path in guest_rt::arguments().skip(1) {
        let contents = file::read(path.to_bytes());
        println!("{path:?}: {:?}", contents.as_deref().map(core::str::from_utf8));
    }
    let mut file = File::open("host:out.txt", Mode::Create).unwrap();
    file.write(b"one two three").unwrap();
    file.seek(SeekFrom::End(-9)).unwrap();
    file.write(b"TWO").unwrap();
    File::open("host:OUT.TXT", Mode::Append).unwrap().write(b" four").unwrap();
    println!("escape: {:?}", File::open("host:../escaped.txt", Mode::Create));
}
