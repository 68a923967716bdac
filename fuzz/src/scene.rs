//! What the targets for scenes and maps share.

use glam::{Vec2, Vec3};
use scene_format::animation::{Motion, Play, Property, joint_matrix, morph_weight};
use scene_format::level::Level;
use scene_format::{Common, Error, Mipmaps, Piece, Quadword, hexagons};
use scene_pack::Notes;
use scene_pack::quake::{self, Assets, MapBuilder};

/// Does with a file all that the loader would.
pub fn load(file: &[u8]) -> Result<(), Error> {
    let block = |offset: usize, bytes: usize| -> Result<Vec<_>, Error> {
        let bytes = file.get(offset..offset + bytes).ok_or(Error::CutShort)?;
        Ok(bytes.as_chunks().0.iter().copied().map(Quadword).collect())
    };
    let first = block(0, Common::size(file)?)?;
    let common = Common::find(&first)?;
    common.check(file.len())?;
    let [low, high] = common.header.bounds;
    hexagons::nearest_three(common.header.hexagon_radius, low);
    if let Some((_, stretch)) = common.along_rail(high[0]) {
        _ = [common.nodes_seen_from(stretch), common.atlases_seen_from(stretch)].map(|set| set.contains(3));
    }
    if let Some(level) = Level::find(&common)? {
        _ = level.groups_seen_from(low).map(|set| set.contains(3));
        level.sweep(low, high, [16.0; 3]);
        _ = level.textures.iter().flat_map(|texture| level.mipmaps_of(texture)).flatten().count();
    }
    for (number, entry) in common.pieces.iter().enumerate() {
        let streamed = common.atlases_streamed_with(number);
        for (_, atlas) in common.atlases.iter().enumerate().filter(|&(index, _)| streamed.contains(index)) {
            let texels =
                block(atlas.first_texel as usize, atlas.texel_bytes().expect("it was checked") as usize)?;
            assert!(Mipmaps::streamed(atlas, &texels).is_some());
        }
        let block = block(entry.offset as usize, entry.bytes as usize)?;
        let piece = Piece::find(&block)?;
        piece.check(common.header)?;
        piece.cast_ray(&common, low, high);
        piece.triangles_in(&common, low, high, drop);
        if let Some(motion) = Motion::find(&common)? {
            motion.check_piece(&piece)?;
            play(&common, &motion, &piece);
        }
    }
    Ok(())
}

fn play(common: &Common, motion: &Motion, piece: &Piece) {
    let plays = [(0, 0.3), (1, -7.0)].map(|(animation, seconds)| Play { animation, seconds, weight: 0.7 });
    let mut pose = vec![Property::default(); motion.defaults.len()];
    motion.blend(&plays, &mut pose);
    for joint in 0..common.joints.len() {
        joint_matrix(&pose, joint);
    }
    for morph in (0..piece.meshes.len() as u32).filter_map(|mesh| motion.morph_of(mesh)) {
        for target in motion.targets_of(morph) {
            morph_weight(&pose, target);
            assert!(motion.offsets_of(target).iter().all(|offset| u32::from(offset.vertex) < morph.vertices));
        }
    }
}

/// A map with a little of everything. Its materials are `a` and `b`. It has a light map only if `is_lit`, since one
/// would be most of its bytes.
pub fn small_map(is_lit: bool) -> Vec<u8> {
    let mut map = MapBuilder::default();
    map.entity(&[("classname", "info_player_start"), ("origin", "0 0 24")]);
    map.entity(&[("classname", "func_door"), ("model", "*0")]);
    let [a, b] = ["a", "b"].map(|name| map.material(name, true));
    let light = |position: Vec3, _| position / 64.0;
    map.bound([-99; 3], [99; 3]);
    map.fog("b", Vec3::splat(-99.0), Vec3::splat(32.0));
    map.quad(a, [Vec3::ZERO, Vec3::X * 64.0, Vec3::Y * 64.0], Vec2::ONE, is_lit.then_some(&light));
    let row = |y: f32| {
        [
            Vec3::new(-64.0, y, 0.0),
            Vec3::new(0.0, y, if y == 32.0 { 64.0 } else { 0.0 }),
            Vec3::new(64.0, y, 0.0),
        ]
    };
    map.patch(b, [0.0, 32.0, 64.0].map(row), Vec2::ONE, is_lit.then_some(&light));
    map.brush(a, Vec3::splat(-8.0), Vec3::splat(8.0), &[Vec3::ONE.normalize().extend(4.0)]);
    map.finish(false)
}

/// Whatever packs must load.
pub fn pack_map(map: &[u8], assets: &mut Assets) {
    if let Ok(level) = quake::pack(map, assets, 32, &mut Notes::new()) {
        load(&level.file).expect("what is packed loads");
    }
}
