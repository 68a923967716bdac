//! Quake 3 maps, and the levels that are packed from them. The input is a list of changes to a sound file, which
//! gets further than random bytes would.

#![no_main]

use scene_pack::Notes;
use scene_pack::quake::{self, Assets};
use xgkick_fuzz::scene::{load, pack_map, small_map};

/// Each change is two bytes of place, and the byte to put there.
fn changed(mut file: Vec<u8>, changes: &[u8]) -> Vec<u8> {
    for &[low, high, byte] in changes.as_chunks().0 {
        let place = usize::from(u16::from_le_bytes([low, high])) % file.len();
        file[place] = byte;
    }
    file
}

libfuzzer_sys::fuzz_target!(|changes: &[u8]| {
    let assets = &mut Assets::default();
    let map = small_map(changes.len() % 4 == 1);
    let level = quake::pack(&map, assets, 16, &mut Notes::new()).expect("the map is sound");
    _ = load(&changed(level.file, changes));
    pack_map(&changed(map, changes), assets);
});
