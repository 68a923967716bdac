//! `xgkick pack`, the loader, and the demos of scenes and cloth.

use base64::Engine;
use glam::{Quat, Vec3, vec3};
use serde_json::{Value, json};

use crate::guest::{root, wrong_share};
use crate::test_dir::{Run, TestDir};

const QUARTERS: [[u8; 3]; 4] = [[250, 10, 10], [10, 250, 10], [10, 10, 250], [250, 250, 10]];
const MIRRORED_REPEAT: u32 = 33648;

fn uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

fn png(texel: impl Fn(usize, usize) -> [u8; 3]) -> String {
    uri(&png_file(32, texel))
}

fn png_file(side: usize, texel: impl Fn(usize, usize) -> [u8; 3]) -> Vec<u8> {
    let pixels: Vec<_> = (0..side * side).flat_map(|index| texel(index % side, index / side)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

/// Unlit squares of side 2, facing +z. Material 0 is grey, 1 has `QUARTERS` twice each way, and 2 and 3 are
/// red and blue glass. A first node that is called "arm" is a joint.
fn squares(nodes: Value) -> String {
    let corners = [[-1.0f32, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]];
    let vertices = corners.map(|[x, y]| [x, y, 0.0, 1.0 + x, 1.0 - y, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let accessor = |offset, kind, shape| json!({"bufferView": 0, "byteOffset": offset, "componentType": kind, "type": shape, "count": 4});
    let material = |color: Value, mode| json!({"pbrMetallicRoughness": color, "alphaMode": mode, "extensions": {"KHR_materials_unlit": {}}});
    let attributes = json!({"POSITION": 0, "TEXCOORD_0": 1, "WEIGHTS_0": 2, "JOINTS_0": 3});
    let meshes = [0, 1, 2, 3]
        .map(|material| json!({"primitives": [{"attributes": attributes, "mode": 5, "material": material}]}));
    let is_skinned = nodes[0]["name"] == "arm";
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..nodes.as_array().unwrap().len())}],
        "nodes": nodes,
        "skins": if is_skinned { json!([{"joints": [0]}]) } else { json!([]) },
        "meshes": meshes,
        "materials": [
            material(json!({"baseColorTexture": {"index": 0}}), "OPAQUE"),
            material(json!({"baseColorTexture": {"index": 1}}), "OPAQUE"),
            material(json!({"baseColorFactor": [1, 0, 0, 0.5]}), "BLEND"),
            material(json!({"baseColorFactor": [0, 0, 1, 0.5]}), "BLEND"),
        ],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [{"uri": png(|_, _| [100; 3])}, {"uri": png(|x, y| QUARTERS[y / 16 * 2 + x / 16])}],
        "accessors": [accessor(0, 5126, "VEC3"), accessor(12, 5126, "VEC2"), accessor(20, 5126, "VEC4"), accessor(36, 5121, "VEC4")],
        "bufferViews": [{"buffer": 0, "byteLength": 160, "byteStride": 40}],
        "buffers": [{"byteLength": 160, "uri": uri(bytemuck::cast_slice(&vertices))}],
    })
    .to_string()
}

fn dir_with_squares() -> TestDir {
    let dir = TestDir::new();
    dir.write(
        "pair.gltf",
        squares(json!([{"mesh": 0, "translation": [-1, 0, 0]}, {"mesh": 1, "translation": [1, 0, 0]}])),
    );
    dir.xgkick("pack pair.gltf -o pair.xgs").ends(0).says(&["4 triangles, 2 materials, 1 atlas, "]);
    dir
}

#[test]
#[ignore = "needs clang"]
fn c_draws_textures_blends_skins_and_streams_as_the_models_say() {
    let dir = dir_with_squares();
    let pane = |n: usize| json!({"mesh": if n < 300 { 2 } else { 3 }, "translation": [if n.is_multiple_of(300) { 0 } else { 3 }, 0, n as f32 / 50.0 - 6.0]});
    dir.write("glass.gltf", squares((0..600).map(pane).collect()));
    dir.write(
        "arm.gltf",
        squares(json!([{"name": "arm", "translation": [1, 0, 0]}, {"mesh": 1, "skin": 0}])),
    );
    let mut mirrored: Value = serde_json::from_str(&dir.read("pair.gltf")).unwrap();
    mirrored["samplers"] = json!([{"wrapS": MIRRORED_REPEAT}]);
    mirrored["textures"][1]["sampler"] = json!(0);
    dir.write("mirrored.gltf", mirrored.to_string());
    dir.write("floor.obj", "v -50 -5 -50\nv -50 -5 50\nv 50 5 50\nv 50 5 -50\nf 1 2 3 4\n");
    dir.write("plate.obj", "v -1 -1 0 0 0 0\nv 1 -1 0 0 0 0\nv 1 1 0 0 0 0\nv -1 1 0 0 0 0\nf 1 2 3 4\n");
    dir.write("rail.txt", "0 0 4\n8 0 4\n");
    for arguments in [
        "glass.gltf -o glass.xgs",
        "arm.gltf -o arm.xgs",
        "plate.obj -o plate.xgs",
        "mirrored.gltf -o mirrored.xgs",
        "floor.obj --hexagons 10 -o floor.xgs",
        "pair.gltf --rail rail.txt --texture-size 32 -o rail.xgs",
    ] {
        dir.xgkick(&format!("pack {arguments}")).ends(0);
    }
    dir.write("loader.c", include_str!("../../../tests/scenes/loader.c"));
    let run = dir.xgkick("run loader.c --host-dir . --headless --check --timeout 20").ends(0);
    assert_eq!(run.out, include_str!("../../../tests/scenes/loader.txt"));
}

/// A grey square that slides 4 along x, makes a quarter turn, or morphs its right side out by 2, in 2 seconds.
fn moving_square() -> String {
    let mut root: Value = serde_json::from_str(&squares(json!([{"name": "plate", "mesh": 0}]))).unwrap();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let mut floats = Vec::<f32>::new();
    let mut accessor = |shape: &str, count: usize, values: &[f32]| {
        let accessors = root["accessors"].as_array_mut().unwrap();
        let offset = size_of_val(&floats[..]);
        accessors.push(json!({"bufferView": 1, "byteOffset": offset, "componentType": 5126, "type": shape, "count": count}));
        floats.extend(values);
        accessors.len() - 1
    };
    let times = accessor("SCALAR", 2, &[0.0, 2.0]);
    let target = accessor("VEC3", 4, [[0.0; 3], [0.0; 3], [2.0, 0.0, 0.0], [2.0, 0.0, 0.0]].as_flattened());
    let animations = [
        ("slide", "translation", accessor("VEC3", 2, &[0.0, 0.0, 0.0, 4.0, 0.0, 0.0])),
        ("turn", "rotation", accessor("VEC4", 2, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, half, half])),
        ("stretch", "weights", accessor("SCALAR", 2, &[0.0, 1.0])),
    ];
    let animation = |(name, path, output)| {
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": path}});
        json!({"name": name, "samplers": [{"input": times, "output": output}], "channels": [channel]})
    };
    root["animations"] = json!(animations.map(animation));
    root["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": target}]);
    let bytes: &[u8] = bytemuck::cast_slice(&floats);
    root["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": bytes.len()}));
    root["buffers"].as_array_mut().unwrap().push(json!({"byteLength": bytes.len(), "uri": uri(bytes)}));
    root.to_string()
}

#[test]
#[ignore = "needs clang"]
fn c_plays_and_blends_joints_and_morphs() {
    let dir = TestDir::new();
    dir.write("moving.gltf", moving_square());
    dir.xgkick("pack moving.gltf --no-animations -o moving.xgs").ends(0).says(&["animations are left out"]);
    dir.xgkick("pack moving.gltf -o moving.xgs").ends(0).says(&["1 joint, 3 animations, "]);
    dir.write("animation.c", include_str!("../../../tests/scenes/animation.c"));
    let run = dir.xgkick("run animation.c --host-dir . --headless --check --timeout 20").ends(0);
    assert_eq!(run.out, include_str!("../../../tests/scenes/animation.txt"));
}

#[test]
#[ignore = "needs clang"]
fn c_stacks_crates_and_drops_a_rag_doll_on_packed_scenes() {
    let dir = TestDir::new();
    dir.write("yard.obj", "v -9 1 -9\nv -9 1 9\nv 9 1 9\nv 9 1 -9\nf 1 2 3 4\n");
    dir.xgkick("pack yard.obj -o yard.xgs").ends(0);
    dir.xgkick("pack walk -o walk.xgs").ends(0);
    dir.write("physics.c", include_str!("../../../tests/scenes/physics.c"));
    let run = dir.xgkick("run physics.c --host-dir . --headless --check --timeout 30").ends(0);
    assert_eq!(run.out, include_str!("../../../tests/scenes/physics.txt"));
}

/// OBJ for a parallelogram of one colour.
fn panel(centre: Vec3, [right, up]: [Vec3; 2], color: Vec3) -> String {
    let vertex = |corner: Vec3| {
        format!("v {} {} {} {} {} {}\n", corner.x, corner.y, corner.z, color.x, color.y, color.z)
    };
    let corners = [-right - up, right - up, right + up, up - right];
    corners.map(|corner| vertex(centre + corner)).concat() + "f -4/1 -3/1 -2/1 -1/1\n"
}

#[test]
#[ignore = "needs clang"]
fn a_sorted_scene_and_its_objects_look_the_same_without_a_depth_buffer() {
    /// Three hexagons of radius 20 meet here.
    const MIDDLE: Vec3 = vec3(0.0, 0.0, 20.0);
    let floor = panel(MIDDLE, [Vec3::Z * 5.0, Vec3::X * 5.0], Vec3::splat(0.4));
    let crossing = (0..14).map(|n| {
        let n = n as f32;
        let turn = Quat::from_rotation_y(2.4 * n) * Quat::from_rotation_x(0.5 * n);
        let color = (vec3(0.37, 0.59, 0.83) * (n + 1.0)).fract();
        panel(
            MIDDLE + Vec3::Y * 1.5 + turn * Vec3::X * 0.25 * n,
            [turn * Vec3::X * 1.5, turn * Vec3::Y],
            color,
        )
    });
    let dir = TestDir::new();
    dir.write("heap.obj", format!("vt 0 0\n{floor}{}", crossing.collect::<String>()));
    dir.xgkick_with(&["build", root("tests/scenes/sorted.c").to_str().unwrap(), "-o", "sorted.elf"]).ends(0);
    let picture = |options: &str, argument: &str, report: &str| {
        dir.xgkick(&format!("pack heap.obj -o heap.xgs{options}")).ends(0);
        let run =
            "run sorted.elf --host-dir . --headless --check --timeout 20 --screenshot shot.png -- heap.xgs";
        dir.xgkick(&format!("{run}{argument}")).ends(0).says(&[report, "clip plane 0, no error"]);
        dir.picture("shot.png")
    };
    let reference = picture("", "", "24 bits of depth, 92 free pages");
    let wrong =
        |options| wrong_share(&picture(options, " flat", "0 bits of depth, 232 free pages"), &reference);
    assert!(wrong("") > 0.05, "the test would show nothing");
    for options in [" --sorted", " --sorted --hexagons 20"] {
        let share = wrong(options);
        assert!(share < 0.002, "{options}: {share}");
    }
}

#[test]
#[ignore = "needs clang"]
fn hexagons_bring_their_textures_and_are_drawn_where_they_lie() {
    let dir = TestDir::new();
    let mut plates = String::from("mtllib plates.mtl\nvt 0.5 0.5\n");
    let mut materials = String::new();
    for n in 0..12 {
        dir.write(&format!("{n}.png"), png_file(256, |_, _| [20 * (n + 1), 0, 0]));
        materials += &format!("newmtl m{n}\nKe 1 1 1\nmap_Kd {n}.png\n");
        plates +=
            &format!("usemtl m{n}\n{}", panel(Vec3::X * 17.32 * f32::from(n), [Vec3::Z, Vec3::X], Vec3::ONE));
    }
    dir.write("plates.obj", plates);
    dir.write("plates.mtl", materials);
    let tile = |n: u16| {
        panel(
            vec3(f32::from(n % 50), 0.0, f32::from(n / 50)) / 5.0 - vec3(5.0, 0.0, 5.0),
            [Vec3::Z / 10.0, Vec3::X / 10.0],
            Vec3::ONE,
        )
    };
    dir.write("floor.obj", format!("vt 0 0\n{}", (0..2500).map(tile).collect::<String>()));
    for arguments in [
        "plates.obj --hexagons 10 --no-mipmaps -o plates.xgs",
        "floor.obj -o whole.xgs",
        "floor.obj --hexagons 10 -o cut.xgs",
    ] {
        dir.xgkick(&format!("pack {arguments}")).ends(0);
    }
    dir.write("streaming.c", include_str!("../../../tests/scenes/streaming.c"));
    let run = dir.xgkick("run streaming.c --host-dir . --headless --check --timeout 30").ends(0);
    assert_eq!(run.out, include_str!("../../../tests/scenes/streaming.txt"));
}

#[test]
fn the_loader_says_why_it_refuses_a_file() {
    let dir = dir_with_squares();
    let file = std::fs::read(dir.path("pair.xgs")).unwrap();
    let with = |place: usize, byte: u8| [&file[..place], &[byte], &file[place + 1..]].concat();
    for (bytes, message) in [
        (b"solid ship".to_vec(), "it is not a packed scene"),
        (with(8, 3), "it is version 3 of the format, and this library reads up to version 2"),
        (file[..file.len() - 1].to_vec(), "the file is cut short"),
        (with(file.len() - 15, 9), "it is damaged: mesh 0 names a vertex"),
    ] {
        dir.write("bad.xgs", bytes);
        dir.xgkick("run rail --headless --frames 9 --host-dir . -- bad.xgs")
            .ends(1)
            .says(&["host:bad.xgs: ", message]);
    }
}

#[test]
fn a_failed_pack_names_the_line_and_keeps_the_old_output() {
    let dir = dir_with_squares();
    dir.write("rail.txt", "0 0 0\n1 1\n");
    dir.write("old.xgs", "old");
    dir.xgkick("pack pair.gltf --rail rail.txt -o old.xgs").ends(1).says(&["rail.txt: line 2: "]);
    dir.xgkick("pack absent.glb -o old.xgs").ends(125).says(&["absent.glb"]);
    dir.xgkick("pack pair.gltf -o pair.gltf").ends(125).says(&["pair.gltf is an input"]);
    assert_eq!(dir.read("old.xgs"), "old");
}

/// Runs until the first report, checks that at most `lost` frames had no flip after the first, and returns its numbers.
fn tally(demo: &str, lost: u64) -> Vec<u32> {
    let dir = TestDir::new();
    let run = |limit| -> (Run, u64) {
        let run = dir.xgkick(&format!("run {demo} --headless {limit} --stats stats.json")).ends(0);
        let stats: Value = serde_json::from_str(&dir.read("stats.json")).unwrap();
        (run, stats["frames"].as_u64().unwrap() - stats["flips"].as_u64().unwrap())
    };
    let (_, loading) = run("--flips 3");
    let (run, all) = run("--until triangles");
    assert!(all <= loading + lost, "{all} frames had no flip, {loading} of them while loading");
    run.out.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn hexworld_streams_ten_thousand_triangles_a_frame() {
    assert!(tally("hexworld", 2)[0] >= 10_000);
}

#[test]
fn the_rail_keeps_to_one_upload_a_frame() {
    let [_, uploads, most, _] = tally("rail", 0)[..] else { panic!("no report") };
    assert!(uploads > 3 && most == 1);
}

#[test]
fn the_caverns_have_no_hole_where_the_rails_sets_leave_something_out() {
    const GLOOM: [u8; 3] = [8, 5, 15];
    let dir = TestDir::new();
    dir.xgkick("run rail --headless --flips 60 --screenshot shot.png").ends(0);
    let holes = dir.picture("shot.png").pixels.into_iter().filter(|&pixel| pixel == GLOOM).count();
    assert!(holes < 20, "{holes}");
}

#[test]
fn vu0_agrees_with_newton() {
    // The fall is 9.81 t² / 2: 1.2 at half a second, and 4 and 6 in the 55th and 67th sixtieths.
    // The gap of 1.02 closes at 2 a second in the 31st, and the centre of mass moves on by 0.5.
    TestDir::with_probe("physics").xgkick("run physics.elf --headless --check").ends(0).says(&[
        "while it runs: done false, height 10.0\n",
        "after half a second: height 8.8\n",
        "step 24: Entered { trigger: 0, sphere: 0 }\nstep 36: Left { trigger: 0, sphere: 0 }\n",
        "on the floor: height 0.0, asleep true\npushed: asleep false\n",
        "rays: Some(RayHit { body: 1, distance: 2.50 }), None\n",
        "step 29: Contact { spheres: [0, 1] }\ncentre of mass: 2.01\n",
        "the far corner hangs at [0.6, 2.0, 0.0]\n",
        "a scene must fit VU0's 4 KB",
    ]);
}

#[test]
fn the_cloth_loops_that_wait_for_their_results_show_the_same_picture() {
    let dir = TestDir::new();
    let [in_frame, full_frame, just_in_time, delayed] =
        ["in-frame", "full-frame", "just-in-time", "frame-delayed"].map(|name| {
            dir.xgkick(&format!("run cloth --headless --flips 20 --screenshot shot.png -- {name}")).ends(0);
            let picture = dir.picture("shot.png");
            let below_label = 40 * picture.width;
            picture.pixels[below_label..].to_vec()
        });
    assert!(in_frame == full_frame && in_frame == just_in_time && in_frame != delayed);
}
