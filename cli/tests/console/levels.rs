//! `xgkick pack` on Quake 3 maps, the library's drawing of them, and the `walk` demo.

use glam::{Vec2, Vec3, vec3};
use scene_pack::quake::{MapBuilder, targa};

use crate::test_dir::TestDir;

const RED: [u8; 3] = [250, 0, 0];
const GREEN: [u8; 3] = [0, 250, 0];
const BLUE: [u8; 3] = [0, 0, 100];
const TAN: [u8; 3] = [200, 100, 48];
const SHADE: [u8; 4] = [100, 60, 20, 128];

const SCRIPT: &str = "
scrolling { { map halves
              tcMod scroll 1 0 } }
animated { { animMap 2 red green } }
pulsing { { map $whiteimage
            rgbGen wave sawtooth 0 1 0 1 } }
glowing { { map tan }
          { map blue
            blendFunc add } }
shiny { { map halves
          tcGen environment } }
jumping { deformVertexes move 0 0 100 square 0.5 0.5 0 1
          { map tan } }
cut { { map clear
        alphaFunc GE128 } }
veil { { map shade
         blendFunc GL_ONE GL_ONE_MINUS_SRC_ALPHA } }
stain { { map shade
          blendFunc GL_ONE GL_SRC_COLOR } }
mist { fogParms ( 0 0 1 ) 256 }
sky { skyParms - 512 -
      { map blue } }
";

/// A game's folder, `game`, with images and a script.
fn dir_with_assets() -> TestDir {
    let dir = TestDir::new();
    for folder in ["game/maps", "game/scripts"] {
        std::fs::create_dir_all(dir.path(folder)).unwrap();
    }
    let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
    for (name, color) in [("red", RED), ("green", GREEN), ("blue", BLUE), ("tan", TAN)] {
        dir.write(&format!("game/{name}.tga"), targa(16, |_, _| opaque(color)));
    }
    dir.write("game/halves.tga", targa(64, |x, _| opaque(if x < 32 { RED } else { GREEN })));
    // Its squares are 2 a side, so only the smallest level mixes them.
    dir.write(
        "game/checks.tga",
        targa(64, |x, y| opaque(if (x / 2 + y / 2) % 2 == 0 { RED } else { GREEN })),
    );
    dir.write("game/clear.tga", targa(16, |_, _| [255, 255, 255, 0]));
    dir.write("game/shade.tga", targa(16, |_, _| SHADE));
    dir.write("game/scripts/test.shader", SCRIPT);
    dir
}

/// Ten panels of side 16, which are 64 in front of the start, and one in a cluster that cannot be seen from there.
fn panels() -> Vec<u8> {
    let mut map = MapBuilder::default();
    map.entity(&[("classname", "info_player_start"), ("origin", "88 0 -9"), ("angle", "90")]);
    let two_hues = |position: Vec3, _| if position.z > 6.0 { Vec3::X } else { vec3(0.5, 1.0, 0.25) };
    let one_hue = |_, _| vec3(0.5, 0.25, 0.25);
    let names =
        ["tan", "tan", "scrolling", "animated", "pulsing", "glowing", "shiny", "jumping", "checks", "cut"];
    let square = |x: f32, y: f32, z: f32| [vec3(x, y, z), Vec3::X * 16.0, Vec3::Z * 16.0];
    for (index, name) in names.into_iter().enumerate() {
        let material = map.material(name, true);
        let lights: [&dyn Fn(Vec3, Vec3) -> Vec3; 2] = [&two_hues, &one_hue];
        let repeats = Vec2::splat(if name == "checks" { 8.0 } else { 1.0 });
        map.quad(
            material,
            square(8.0 + 16.0 * index as f32, 64.0, -8.0),
            repeats,
            lights.get(index).copied(),
        );
    }
    let [sky, hidden] = ["sky", "red"].map(|name| map.material(name, true));
    map.quad(sky, square(80.0, 64.0, 16.0), Vec2::ONE, None);
    map.quad(hidden, square(-24.0, 200.0, 40.0), Vec2::ONE, None);
    map.brush(hidden, vec3(0.0, 64.0, -8.0), vec3(200.0, 80.0, 8.0), &[]);
    map.finish(false)
}

#[test]
#[ignore = "needs clang"]
fn c_draws_each_material_as_its_script_says() {
    const TOLERANCE: u8 = 4;
    let dir = dir_with_assets();
    dir.write("game/maps/panels.bsp", panels());
    dir.xgkick("pack game/maps/panels.bsp -o level.xgs").ends(0).says(&["22 triangles", "in memory: "]);
    dir.write("level.c", include_str!("../../../tests/scenes/level.c"));
    let run = dir.xgkick("run level.c --host-dir . --headless --check --timeout 20").ends(0);

    let [colored, tinted, glowing, mean] = [[100, 100, 12], [100, 25, 12], [200, 100, 148], [125, 125, 0]];
    let early = [colored, tinted, GREEN, RED, [64; 3], glowing, GREEN, BLUE, mean, BLUE, BLUE];
    let late = [colored, tinted, RED, GREEN, [191; 3], glowing, GREEN, TAN, mean, BLUE, BLUE];
    let lines = Vec::from_iter(run.out.lines().filter_map(|line| line.strip_prefix("colours ")));
    assert_eq!(lines.len(), 2, "{}", run.out);
    for (line, expected) in lines.into_iter().zip([early, late]) {
        let shown = line.split(' ').map(|word| word.parse::<u8>().unwrap());
        let is_near =
            shown.zip(expected.as_flattened()).all(|(shown, &wanted)| shown.abs_diff(wanted) <= TOLERANCE);
        assert!(is_near, "{line} for {expected:?}");
    }
    run.says(&["20 triangles, error 0, depth test 0", "box stops at -54, facing 1", "ray stops at -64"]);
}

#[test]
fn surfaces_that_overlap_are_blended_one_after_the_other() {
    const TOLERANCE: f32 = 4.0;
    let color = |bytes: [u8; 3]| Vec3::from_array(bytes.map(f32::from));
    let [red, green, blue, alpha] = SHADE;
    let source = color([red, green, blue]);
    let dir = dir_with_assets();
    // VU1 gives each triangle of the first two coats. The second takes passes, and so layers.
    for (name, kept) in [("veil", Vec3::splat(1.0 - f32::from(alpha) / 255.0)), ("stain", source / 255.0)] {
        let mut map = MapBuilder::default();
        map.entity(&[("classname", "info_player_start"), ("origin", "0 0 16"), ("angle", "90")]);
        let [tan, blended] = ["tan", name].map(|name| map.material(name, true));
        map.brush(tan, vec3(-500.0, -500.0, -50.0), vec3(500.0, 500.0, 0.0), &[]);
        // The wall is behind both. One covers all of it, and the other its right half.
        for (material, left, distance) in
            [(tan, -200.0, 120.0), (blended, -200.0, 110.0), (blended, 0.0, 100.0)]
        {
            let square = [vec3(left, distance, 0.0), Vec3::X * 400.0, Vec3::Z * 200.0];
            map.quad(material, square, Vec2::ONE, None);
        }
        dir.write("game/maps/layers.bsp", map.finish(true));
        dir.xgkick("pack game/maps/layers.bsp -o layers.xgs").ends(0);
        dir.write("pad.txt", "0 cross\n");
        let options = "--headless --check --flips 10 --input pad.txt --screenshot shot.png --host-dir .";
        dir.xgkick(&format!("run walk {options} -- layers.xgs")).ends(0);

        let once = source + color(TAN) * kept;
        let twice = source + once * kept;
        let picture = dir.picture("shot.png");
        for (column, expected) in [(200, once), (440, twice)] {
            let shown = color(picture.at(column, 224));
            assert!(shown.abs_diff_eq(expected, TOLERANCE), "{name}: {shown} for {expected}");
        }
    }
}

#[test]
fn the_walker_falls_climbs_a_step_and_stops_at_a_wall() {
    let mut map = MapBuilder::default();
    map.entity(&[("classname", "info_player_start"), ("origin", "0 0 50"), ("angle", "90")]);
    let [red, green] = ["red", "green"].map(|name| map.material(name, true));
    for (front, top) in [(-100.0, 0.0), (150.0, 16.0), (200.0, 300.0)] {
        map.brush(red, vec3(-100.0, front, -50.0), vec3(100.0, 300.0, top), &[]);
    }
    for (material, bottom) in [(red, 0.0), (green, 71.0)] {
        map.quad(material, [vec3(-50.0, 200.0, bottom), Vec3::X * 100.0, Vec3::Z * 71.0], Vec2::ONE, None);
    }
    let dir = dir_with_assets();
    dir.write("game/maps/wall.bsp", map.finish(true));
    dir.xgkick("pack wall.bsp --assets game -o wall.xgs").ends(0);
    dir.write("pad.txt", "0 lstick=128,0\n");
    dir.xgkick(
        "run walk --headless --flips 60 --input pad.txt --screenshot shot.png --host-dir . -- wall.xgs",
    )
    .ends(0);

    // The eye is 50 above the step and 15 from the wall, and sees 3 up for 4 along. So it has the green start 5 above
    // it, which is 100 rows above the middle.
    let picture = dir.picture("shot.png");
    let first_red = (0..picture.height()).find(|&row| picture.at(320, row)[0] > 128).unwrap();
    assert!(first_red.abs_diff(224 - 100) <= 5, "{first_red}");
}

#[test]
fn fog_thickens_as_the_root_of_the_distance_that_is_seen_through_it() {
    const TOLERANCE: f32 = 8.0;
    /// The eye is at a height of 50, and sees 3 down for 4 along at the picture's bottom.
    const EYE_HEIGHT: f32 = 50.0;
    const FOCAL_ROWS: f32 = 224.0 * 4.0 / 3.0;
    let dir = dir_with_assets();
    dir.write("pad.txt", "0 cross\n");
    for (top, share_in_fog) in [(200.0, 1.0), (25.0, 0.5)] {
        let mut map = MapBuilder::default();
        map.entity(&[("classname", "info_player_start"), ("origin", "0 0 16"), ("angle", "90")]);
        let red = map.material("red", true);
        map.brush(red, vec3(-500.0, -500.0, -50.0), vec3(500.0, 500.0, 0.0), &[]);
        map.fog("mist", vec3(-500.0, -500.0, 0.0), vec3(500.0, 500.0, top));
        map.quad(red, [vec3(-500.0, -500.0, 0.0), Vec3::X * 1000.0, Vec3::Y * 1000.0], Vec2::ONE, None);
        dir.write("game/maps/fog.bsp", map.finish(true));
        dir.xgkick("pack game/maps/fog.bsp -o fog.xgs").ends(0);
        dir.xgkick("run walk --headless --check --flips 60 --input pad.txt --screenshot shot.png --host-dir . -- fog.xgs")
            .ends(0);

        let picture = dir.picture("shot.png");
        for row in [264, 324, 400] {
            let distance = EYE_HEIGHT * FOCAL_ROWS / (row - 224) as f32;
            let thickness = (distance * share_in_fog / 256.0).min(1.0).sqrt();
            let expected = vec3(250.0, 0.0, 0.0).lerp(vec3(0.0, 0.0, 255.0), thickness);
            let shown = Vec3::from_slice(&picture.at(320, row).map(f32::from));
            assert!(shown.abs_diff_eq(expected, TOLERANCE), "{shown} for {expected} in row {row}");
        }
    }
}

#[test]
fn a_map_that_cannot_be_packed_is_explained() {
    let dir = dir_with_assets();
    let map = panels();
    dir.write("game/maps/short.bsp", &map[..200]);
    dir.write("game/maps/panels.bsp", map);
    dir.write("bad.pk3", "PK");
    dir.xgkick("pack short.bsp --assets game -o a.xgs").ends(1).says(&["short.bsp: its entity lump has"]);
    dir.xgkick("pack absent.bsp --assets game -o a.xgs")
        .ends(125)
        .says(&["these maps: panels.bsp, short.bsp"]);
    dir.xgkick("pack bad.pk3 -o a.xgs").ends(125).says(&["bad.pk3 is not a whole .pk3 archive"]);
    dir.xgkick("pack panels.bsp --assets game --normals -o a.xgs").ends(125).says(&["not for maps"]);
    dir.xgkick("pack panels.bsp --assets game -o game/tan.tga").ends(125).says(&["tan.tga is an input"]);
}
