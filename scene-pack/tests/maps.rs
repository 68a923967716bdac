//! Packs small Quake 3 maps whose geometry is known, and reads them back.

use std::io::{Cursor, Write};

use glam::{Vec2, Vec3, vec3};
use ps2_hw::gs::{Psm, place_as_ct32, place_in_clut};
use scene_format::level::{Effect, Factor, Level, PassFlags, Texture};
use scene_format::{Common, Error, Quadword};
use scene_pack::Notes;
use scene_pack::quake::{self, Assets, MapBuilder, targa};

/// On the map's axes. It faces up.
const FLOOR: [Vec3; 3] = [vec3(8.0, 0.0, 0.0), vec3(64.0, 0.0, 0.0), vec3(0.0, 64.0, 0.0)];

struct Packed {
    file: Vec<Quadword>,
    notes: String,
}

impl Packed {
    fn of(map: &[u8], files: &[(&str, &[u8])]) -> anyhow::Result<Self> {
        let mut assets = Assets::default();
        files.iter().try_for_each(|(name, bytes)| assets.insert(name, bytes.to_vec()))?;
        let mut notes = Notes::new();
        let file = quake::pack(map, &mut assets, 256, &mut notes)?.file;
        let file = file.as_chunks().0.iter().copied().map(Quadword).collect();
        Ok(Self { file, notes: Vec::from_iter(notes).join("\n") })
    }

    fn level(&self) -> Level<'_> {
        open(&self.file).unwrap().unwrap()
    }
}

fn open(file: &[Quadword]) -> Result<Option<Level<'_>>, Error> {
    let common = Common::find(file)?;
    common.check(size_of_val(file))?;
    Level::find(&common)
}

fn texture_of<'a>(level: &Level<'a>, pass: usize) -> &'a Texture {
    &level.textures[usize::from(level.frames[level.passes[pass].frames.first as usize])]
}

/// With the GS's alpha, of which 128 is 1.
fn texel(level: &Level, pass: usize, place: [u32; 2]) -> [u8; 4] {
    let texture = texture_of(level, pass);
    let ([width, _], indices) = level.mipmaps_of(texture).unwrap().next().unwrap();
    texture.palette[usize::from(place_in_clut(indices[place_as_ct32(Psm::T8, width, place) as usize]))]
}

/// A floor of the material `floor`, with that light on it.
fn floor(light: Option<&dyn Fn(Vec3, Vec3) -> Vec3>) -> Vec<u8> {
    let mut map = MapBuilder::default();
    let material = map.material("floor", true);
    map.quad(material, FLOOR, Vec2::ONE, light);
    map.finish(true)
}

/// It has a brush from -32 to 32 whose top slopes up along x, and an arch that is 32 high at an x of 200.
fn obstacles() -> Vec<u8> {
    let mut map = MapBuilder::default();
    map.entity(&[("classname", "info_player_deathmatch"), ("origin", "1 2 3"), ("angle", "180")]);
    let stone = map.material("stone", true);
    let mist = map.material("mist", false);
    map.brush(stone, Vec3::splat(-32.0), Vec3::splat(32.0), &[vec3(-0.6, 0.0, 0.8).extend(0.0)]);
    map.brush(mist, Vec3::splat(-500.0), Vec3::splat(500.0), &[]);
    let row = |y: f32| [vec3(136.0, y, 0.0), vec3(200.0, y, 64.0), vec3(264.0, y, 0.0)];
    map.patch(stone, [-32.0, 0.0, 32.0].map(row), Vec2::ONE, None);
    map.fog("haze", Vec3::splat(-200.0), Vec3::splat(200.0));
    map.bound([-500; 3], [500; 3]);
    map.quad(stone, [vec3(-100.0, 0.0, 0.0), FLOOR[1], FLOOR[2]], Vec2::ONE, None);
    map.finish(false)
}

fn flat(color: [u8; 4]) -> Vec<u8> {
    targa(16, |_, _| color)
}

#[test]
fn a_start_is_turned_to_the_scenes_axes() {
    let packed = Packed::of(&obstacles(), &[]).unwrap();
    let [start] = packed.level().starts else { panic!("one start") };
    // Looking along -x is a quarter turn to the left of -z. The game lifts a start by 9.
    assert_eq!((start.position, start.yaw), ([1.0, 12.0, -2.0], 90.0));
}

#[test]
fn a_door_that_starts_open_has_slid_by_its_length_less_its_lip() {
    let mut map = MapBuilder::default();
    // The door is a second copy of the world, whose bounds are given as nothing.
    map.entity(&[
        ("classname", "func_door"),
        ("model", "*0"),
        ("spawnflags", "1"),
        ("angle", "90"),
        ("lip", "-100"),
    ]);
    let material = map.material("floor", true);
    map.quad(material, FLOOR, Vec2::ONE, None);
    let packed = Packed::of(&map.finish(true), &[]).unwrap();
    let corners = Vec::from_iter(packed.level().vertices.iter().map(|vertex| vertex.position));
    assert!(corners.contains(&[8.0, 0.0, 0.0]) && corners.contains(&[8.0, 0.0, -100.0]), "{corners:?}");
}

#[test]
fn a_patch_lies_on_its_parabola_and_has_enough_segments_to_stay_near_it() {
    let packed = Packed::of(&obstacles(), &[]).unwrap();
    let arch = packed.level().vertices.iter().filter(|vertex| vertex.position[0] > 0.0);
    let mut across = Vec::new();
    for [x, y, _] in arch.map(|vertex| vertex.position) {
        assert!((y - 32.0 * (1.0 - ((x - 200.0) / 64.0).powi(2))).abs() < 1e-3, "{x}, {y}");
        across.push(x);
    }
    // A chord of a quarter of it is 2 away, and one of half of it 8. It is straight the other way.
    assert_eq!(across, [[136.0, 168.0, 200.0, 232.0, 264.0]; 2].concat());
}

#[test]
fn a_box_stops_at_brushes_and_patches_but_not_at_what_is_not_solid() {
    let packed = Packed::of(&obstacles(), &[]).unwrap();
    let stop = |from: Vec3, to: Vec3, half_side: f32| {
        let hit = packed.level().sweep(from.into(), to.into(), [half_side; 3])?;
        Some((from.lerp(to, hit.share), Vec3::from(hit.normal)))
    };
    let drop = |x: f32, half_side| stop(vec3(x, 600.0, 0.0), vec3(x, -100.0, 0.0), half_side);
    let is = |found: Option<(Vec3, Vec3)>, position: Vec3, normal: Vec3| {
        found.is_some_and(|found| found.0.distance(position) < 0.2 && found.1.distance(normal) < 1e-3)
    };
    // The slope rises 3 in 4, and the box touches it with the edge that is 8 further along.
    assert!(is(drop(8.0, 0.0), vec3(8.0, 6.0, 0.0), vec3(-0.6, 0.8, 0.0)));
    assert!(is(drop(8.0, 8.0), vec3(8.0, 12.0 + 8.0, 0.0), vec3(-0.6, 0.8, 0.0)));
    assert!(is(drop(200.0, 8.0), vec3(200.0, 32.0 + 8.0, 0.0), Vec3::Y));
    assert!(is(stop(vec3(90.0, 0.0, 0.0), Vec3::ZERO, 8.0), vec3(40.0, 0.0, 0.0), Vec3::X));
    assert_eq!(drop(41.0, 8.0), None);
    assert_eq!(stop(vec3(0.0, -20.0, 0.0), vec3(90.0, -20.0, 0.0), 1.0), None, "it starts inside");
}

#[test]
fn each_cluster_sees_only_the_groups_that_the_map_says() {
    for clusters_see_each_other in [false, true] {
        let mut map = MapBuilder::default();
        for (name, x) in [("east", 8.0), ("west", -72.0)] {
            let material = map.material(name, true);
            map.quad(material, [Vec3::X * x, FLOOR[1], FLOOR[2]], Vec2::ONE, None);
        }
        let packed = Packed::of(&map.finish(clusters_see_each_other), &[]).unwrap();
        let level = packed.level();
        assert_eq!(level.groups.len(), 2);
        for (eye, (index, group)) in
            [5.0, -5.0].into_iter().flat_map(|x| level.groups.iter().enumerate().map(move |all| (x, all)))
        {
            let is_seen = level.groups_seen_from([eye, 0.0, 0.0]).unwrap().contains(index);
            assert_eq!(is_seen, clusters_see_each_other || eye * group.centre[0] > 0.0);
        }
    }
}

#[test]
fn light_of_one_hue_takes_one_pass_by_alpha_and_other_light_keeps_its_colours() {
    let white = flat([255; 4]);
    let orange = Packed::of(&floor(Some(&|_, _| vec3(0.5, 0.25, 0.0))), &[("floor.tga", &white)]).unwrap();
    let level = orange.level();
    assert_eq!(level.passes[1].blend, [Factor::ZERO, Factor::SOURCE_ALPHA]);
    assert_eq!((level.vertices[0].color, texel(&level, 1, [5, 5])[3]), ([255, 128, 0, 255], 64));

    let red_and_blue =
        |position: Vec3, _| if position.y < 32.0 { Vec3::X * 0.5 } else { vec3(1.0, 0.0, 2.0) };
    let mixed = Packed::of(&floor(Some(&red_and_blue)), &[("floor.tga", &white)]).unwrap();
    let level = mixed.level();
    assert_eq!(level.passes[1].blend, [Factor::DESTINATION_COLOR, Factor::ZERO]);
    // Light past white is scaled down to it.
    assert_eq!([texel(&level, 1, [5, 5]), texel(&level, 1, [5, 25])], [[128, 0, 0, 128], [127, 0, 255, 128]]);
}

/// A dome over x and y from 0 to 128. It becomes 32 triangles, whose corners are 32 apart.
fn dome(light: &dyn Fn(Vec3, Vec3) -> Vec3) -> Packed {
    let mut map = MapBuilder::default();
    let material = map.material("dome", true);
    let control = |x: f32, y: f32| vec3(x, y, if [x, y] == [64.0; 2] { 32.0 } else { 0.0 });
    let places = [0.0, 64.0, 128.0];
    map.patch(material, places.map(|y| places.map(|x| control(x, y))), Vec2::ONE, Some(light));
    Packed::of(&map.finish(true), &[("dome.tga", &flat([255; 4]))]).unwrap()
}

#[test]
fn light_that_changes_evenly_goes_to_the_corners_and_takes_no_pass() {
    let light = |x: f32| vec3(0.25 + x / 256.0, 0.5, 0.75 - x / 256.0);
    let packed = dome(&|position, _| light(position.x));
    let level = packed.level();
    assert_eq!((level.passes.len(), level.vertices.len()), (1, 25));
    for vertex in level.vertices {
        let color = Vec3::from_slice(&vertex.color.map(f32::from));
        assert!(color.abs_diff_eq(light(vertex.position[0]) * 255.0, 4.0), "{color}");
    }
}

#[test]
fn only_the_triangles_under_a_spot_of_light_keep_their_light_map() {
    // It lies across the middle of one square, and misses every corner.
    let is_in_spot = |position: Vec3| position.truncate().distance(Vec2::splat(48.0)) < 6.0;
    let packed = dome(&|position, _| Vec3::splat(if is_in_spot(position) { 1.0 } else { 0.25 }));
    let level = packed.level();
    let triangles = |pass| -> u32 {
        level.meshes.iter().filter(|mesh| mesh.pass == pass).map(|mesh| mesh.triangles).sum()
    };
    assert_eq!([triangles(0), triangles(1)], [32, 2]);
}

#[test]
fn a_flat_surface_is_not_in_the_set_of_a_cluster_that_is_wholly_behind_it() {
    let script = b"grating { cull none\n { map $whiteimage } }";
    // They all face up, and the clusters reach from a height of 0 to 100.
    for (name, height, is_seen) in [("floor", 90.0, true), ("floor", 110.0, false), ("grating", 110.0, true)]
    {
        let mut map = MapBuilder::default();
        map.bound([-100, -100, 0], [100, 100, 100]);
        let material = map.material(name, true);
        map.quad(material, [Vec3::Z * height, FLOOR[1], FLOOR[2]], Vec2::ONE, None);
        let packed = Packed::of(&map.finish(true), &[("scripts/a.shader", script)]).unwrap();
        let seen = packed.level().groups_seen_from([5.0, 50.0, 0.0]).unwrap();
        assert_eq!(seen.contains(0), is_seen, "{name} at {height}");
    }
}

#[test]
fn a_script_is_read_as_editors_save_it() {
    let script = "floor // wet\n{\n{\nmap $whiteimage\ntcMod scroll 0.5f 2,\n}\n}\n";
    for text in [format!("\u{feff}{script}"), script.replace('\n', "\r\n"), script.replace('\n', "\r")] {
        let packed = Packed::of(&floor(None), &[("scripts/a.shader", text.as_bytes())]).unwrap();
        let speeds = Vec::from_iter(packed.level().effects.iter().map(|effect| &effect.values[..2]));
        assert_eq!(speeds, [[0.5, 2.0]], "{text:?}");
    }
    let wide = Vec::from_iter(format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes));
    let notes = Packed::of(&floor(None), &[("scripts/a.shader", &wide)]).unwrap().notes;
    assert!(notes.contains("scripts/a.shader: line 1: it is UTF-16"), "{notes}");
}

#[test]
fn a_script_becomes_passes_and_says_what_it_leaves_out() {
    let script = b"/* first */ other { }
        FLOOR // second
        {
            cull disable
            { map $lightmap }
            {
                map a.tga
                blendFunc GL_DST_COLOR GL_ZERO
                tcMod scroll 1 0.5
                tcMod scale 4 2
            }
            { animMap 3 a b
              blendFunc add
              tcGen environment
              tcMod wobble 3 }
        }
        broken { {";
    let files =
        [("scripts/x.shader", &script[..]), ("a.tga", &flat([9, 0, 0, 0])), ("b.tga", &flat([0, 9, 0, 0]))];
    let packed = Packed::of(&floor(Some(&|_, _| Vec3::ONE)), &files).unwrap();
    let level = packed.level();
    let [image, light, glow] = level.passes else { panic!("three passes") };
    assert_eq!([image.blend, glow.blend], [[Factor::ONE, Factor::ZERO], [Factor::ONE; 2]]);
    assert_eq!(texel(&level, 0, [0, 0]), [9, 0, 0, 128]);
    assert!(light.flags == PassFlags::TWO_SIDED && glow.flags.contains(PassFlags::REFLECTS));
    assert_eq!((glow.frames.count, glow.frame_rate), (2, 3.0));
    // The scale is in the vertices, and in the scroll that came before it.
    let [scroll] = image.motions.of(level.effects).unwrap() else { panic!("one motion") };
    assert_eq!((scroll.kind, &scroll.values[..2]), (Effect::SCROLL, &[4.0, 1.0][..]));
    assert_eq!(
        Vec2::from(level.vertices[1].texture) - Vec2::from(level.vertices[2].texture),
        Vec2::new(4.0, 2.0)
    );
    for note in
        ["scripts/x.shader: line 15: `tcmod wobble 3` is left out", "x.shader: line 17: broken has no }"]
    {
        assert!(packed.notes.contains(note), "{}", packed.notes);
    }
}

#[test]
fn an_image_is_found_in_an_archive_under_another_type_and_case() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[1, 2, 3]).unwrap();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in
        [("scripts/a.shader", &b"floor { { map Art\\Tile.tga } }"[..]), ("ART/tile.PNG", &png)]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    let archive = archive.finish().unwrap().into_inner();
    let packed = Packed::of(&floor(None), &[("art/tile.png", b"hidden"), ("pak0.pk3", &archive)]).unwrap();
    assert_eq!(texel(&packed.level(), 0, [0, 0]), [1, 2, 3, 128]);

    let error = Packed::of(&floor(None), &[("pak0.pk3", &archive[..archive.len() / 2])]).err().unwrap();
    assert!(error.to_string().contains("pak0.pk3 is not a whole .pk3 archive"), "{error}");
}

#[test]
fn a_run_length_encoded_targa_starts_at_the_bottom_and_a_short_one_is_noted() {
    let header = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0];
    let image = [&header[..], &[0x81, 1, 2, 3], &[0x01, 4, 5, 6, 7, 8, 9]].concat();
    let packed = Packed::of(&floor(None), &[("floor.tga", &image)]).unwrap();
    let corners = [[0, 0], [15, 0], [0, 15], [15, 15]].map(|place| texel(&packed.level(), 0, place));
    assert_eq!(corners, [[6, 5, 4, 128], [9, 8, 7, 128], [3, 2, 1, 128], [3, 2, 1, 128]]);

    let notes = Packed::of(&floor(None), &[("floor.tga", &image[..25])]).unwrap().notes;
    assert!(notes.contains("floor.tga: its pixels from byte 23 on are cut short"), "{notes}");
}

#[test]
fn an_image_of_many_colours_stays_near_them() {
    let color = |x: u16, y: u16| [4 * x as u8, 4 * y as u8, 0, 255];
    let packed = Packed::of(&floor(None), &[("floor.tga", &targa(64, color))]).unwrap();
    let level = packed.level();
    assert_eq!((texture_of(&level, 0).mipmaps, texture_of(&level, 0).density), (2, 1.0));
    // 256 squares of side 16 would cover them all to within 8.
    for (x, y) in (0..64).flat_map(|x| (0..64).map(move |y| (x, y))) {
        let found = texel(&level, 0, [x.into(), y.into()]);
        assert!(
            (0..3).all(|channel| found[channel].abs_diff(color(x, y)[channel]) <= 10),
            "{x}, {y}: {found:?}"
        );
    }
}

#[test]
fn a_damaged_map_is_refused_with_the_place_and_the_cause() {
    let map = obstacles();
    let lump = |number: usize| u32::from_le_bytes(map[8 + 8 * number..][..4].try_into().unwrap()) as usize;
    let with = |place: usize, byte: u8| [&map[..place], &[byte], &map[place + 1..]].concat();
    for (bytes, message) in [
        (b"VBSP".to_vec(), "it is not a Quake 3 map"),
        (with(4, 47), "it is version 47 of IBSP"),
        (map[..map.len() - 1].to_vec(), "its visibility lump has 10 bytes from byte"),
        (with(lump(0), b'x'), "its entities: line 1: expected {"),
        (with(lump(13), 9), "face 0: there is no material 9: the map has 3"),
        (with(lump(13) + 96, 4), "face 0: a patch cannot be 4 by 3"),
        (with(lump(11), 77), "face 1: it uses vertex 77, but has only 4"),
        (with(lump(12) + 64, 7), "fog 0: there is no brush 7"),
        (with(lump(9), 99), "brush 0: there is no plane 99"),
        (
            [&map[..lump(3) + 4], &[0; 4], &map[lump(3) + 8..]].concat(),
            "node 0: its child, node 0, does not come after",
        ),
    ] {
        let error = format!("{:#}", Packed::of(&bytes, &[]).err().expect(message));
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn no_damaged_byte_of_a_map_or_a_level_causes_a_panic() {
    let search = |level: Level| {
        level.sweep([0.0, 99.0, 0.0], [200.0, -9.0, 0.0], [8.0; 3]);
        level.groups_seen_from([1.0; 3]);
    };
    let map = obstacles();
    let file = Packed::of(&map, &[]).unwrap().file;
    for byte in [0, 0x7f, 0xff] {
        for place in 0..map.len() {
            let mut copy = map.clone();
            copy[place] = byte;
            _ = Packed::of(&copy, &[]).map(|packed| search(packed.level()));
        }
        for place in 0..size_of_val(&file[..]) {
            let mut copy = file.clone();
            copy[place / 16].0[place % 16] = byte;
            _ = open(&copy).map(|level| level.map(search));
        }
    }
}
