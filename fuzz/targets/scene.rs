//! Packed scenes: the reader that the console runs, and the packer on OBJ and glTF.

#![no_main]

use scene_format::MAGIC;
use scene_pack::{Cut, Extras, Notes, Options, Rail};
use xgkick_fuzz::scene::load;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(&MAGIC) {
        _ = load(file);
        return;
    }
    let name = if file.starts_with(b"{") || file.starts_with(b"glTF") { "model.gltf" } else { "model.obj" };
    let cut = match file.len() % 8 {
        0 => Cut::Hexagons(1.0),
        1 => Cut::Rail(Rail::parse("0 0 0\n1 2 3").unwrap()),
        _ => Cut::Whole,
    };
    let options = Options { cut, texture_size: 32, normals: file.len().is_multiple_of(3) };
    let notes = &mut Notes::new();
    // An OBJ file is its own library of materials.
    let read = |_: &std::path::Path| Ok(file.to_vec());
    let sorted = [0, 2].contains(&(file.len() % 16));
    let imported = match options.cut {
        Cut::Whole if !sorted => scene_pack::import_animated(name.as_ref(), file, &read, notes),
        _ => scene_pack::import(name.as_ref(), file, &read, notes).map(|model| (model, Default::default())),
    };
    let Ok((model, motion)) = imported else { return };
    let mut extras = Extras::default();
    extras.mipmaps = true;
    extras.sorted = sorted;
    extras.motion = motion;
    if let Ok(packed) = scene_pack::pack_with(model, &options, &extras, notes) {
        load(&packed).expect("what is packed loads");
    }
});
