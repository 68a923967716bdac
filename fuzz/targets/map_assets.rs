//! A Quake 3 map's assets: the input is its archive, its material script its Targa image, and its PNG or JPEG.

#![no_main]

use scene_pack::quake::{Assets, targa};
use xgkick_fuzz::scene::{pack_map, small_map};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut assets = Assets::default();
    _ = assets.insert("sound.tga", targa(2, |x, y| [x as u8 * 255, y as u8 * 255, 0, 128]));
    for name in ["a.tga", "b.png", "scripts/a.shader", "a.pk3"] {
        _ = assets.insert(name, file.to_vec());
    }
    pack_map(&small_map(true), &mut assets);
});
