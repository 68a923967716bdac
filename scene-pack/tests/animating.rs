//! Packs animated glTF, plays it, and compares where the vertices go with glTF's formulas.

use std::f32::consts::{FRAC_PI_2, PI};
use std::path::Path;

use base64::Engine;
use glam::{Mat4, Quat, Vec3, vec3};
use scene_format::animation::{Motion, Play, Property, joint_matrix, morph_weight};
use scene_format::{Common, Error, Piece, Quadword, RESTART};
use scene_pack::{Extras, Notes, Options};
use serde_json::{Value, json};

const CORNERS: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];

/// A model whose mesh 0 is the triangle of `CORNERS`.
struct Gltf {
    root: Value,
    floats: Vec<f32>,
}

impl Gltf {
    /// The scene has the first node.
    fn new(nodes: Value) -> Self {
        let root = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": nodes,
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "animations": [],
        });
        let mut gltf = Self { root, floats: Vec::new() };
        gltf.accessor("VEC3", CORNERS.map(|corner| corner.to_array()).as_flattened());
        gltf
    }

    fn accessor(&mut self, shape: &str, floats: &[f32]) -> usize {
        let width = [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].into_iter().find(|(name, _)| *name == shape);
        let count = floats.len() / width.map_or(1, |(_, width)| width);
        let offset = size_of_val(&self.floats[..]);
        self.floats.extend(floats);
        let accessors = self.root["accessors"].as_array_mut().unwrap();
        accessors.push(json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": shape, "count": count}));
        accessors.len() - 1
    }

    /// Adds an animation of one channel.
    fn animate(&mut self, node: usize, path: &str, interpolation: &str, times: &[f32], values: &[f32]) {
        let input = self.accessor("SCALAR", times);
        let output = self.accessor("SCALAR", values);
        self.root["animations"].as_array_mut().unwrap().push(json!({
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        }));
    }

    fn turn(&mut self, node: usize, from: Quat, to: Quat) {
        self.animate(
            node,
            "rotation",
            "LINEAR",
            &[0.0, 1.0],
            [from.to_array(), to.to_array()].as_flattened(),
        );
    }

    fn pack(&self) -> anyhow::Result<Vec<Quadword>> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.floats);
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let mut root = self.root.clone();
        root["buffers"] = json!([{"byteLength": bytes.len(), "uri": uri}]);
        root["bufferViews"] = json!([{"buffer": 0, "byteLength": bytes.len()}]);
        let notes = &mut Notes::new();
        let read = |_: &Path| anyhow::bail!("no such file");
        let (model, motion) =
            scene_pack::import_animated("a.gltf".as_ref(), root.to_string().as_bytes(), &read, notes)?;
        let mut extras = Extras::default();
        extras.motion = motion;
        let file = scene_pack::pack_with(model, &Options::default(), &extras, notes)?;
        Ok(file.as_chunks().0.iter().copied().map(Quadword).collect())
    }
}

/// Where the vertices are under `plays`, each an animation, a moment and a weight.
fn played(file: &[Quadword], plays: &[(u32, f32, f32)]) -> Result<Vec<Vec3>, Error> {
    let common = Common::find(file)?;
    common.check(size_of_val(file))?;
    let piece = Piece::find(&file[common.pieces[0].offset as usize / size_of::<Quadword>()..])?;
    piece.check(common.header)?;
    let motion = Motion::find(&common)?.ok_or(Error::Table("properties"))?;
    motion.check_piece(&piece)?;

    let plays =
        Vec::from_iter(plays.iter().map(|&(animation, seconds, weight)| Play { animation, seconds, weight }));
    let mut pose = vec![Property::default(); motion.defaults.len()];
    motion.blend(&plays, &mut pose);
    let mut places = Vec::<Mat4>::new();
    for (index, joint) in common.joints.iter().enumerate() {
        let parent = places.get(usize::from(joint.parent)).unwrap_or(&Mat4::IDENTITY);
        places.push(*parent * Mat4::from_cols_array_2d(&joint_matrix(&pose, index)));
    }
    let mut vertices = Vec::new();
    for (number, mesh) in (0..).zip(piece.meshes) {
        let palette = mesh.palette.of(piece.palettes).unwrap();
        for &index in piece.indices_of(mesh).iter().filter(|&&index| index != RESTART) {
            let vertex = mesh.first_vertex as usize + usize::from(index);
            let mut steps = Vec3::from(piece.vertices[vertex].position.map(f32::from));
            for target in motion.morph_of(number).into_iter().flat_map(|morph| motion.targets_of(morph)) {
                let offsets = motion.offsets_of(target).iter().filter(|offset| offset.vertex == index);
                steps += offsets.map(|offset| Vec3::from(offset.position)).sum::<Vec3>()
                    * morph_weight(&pose, target);
            }
            let stored = Vec3::from(piece.header.origin) + steps * common.header.step;
            let influence = piece.influences[vertex];
            let share = |(place, weight): (u8, u8)| {
                let joint = usize::from(palette[usize::from(place)]);
                let matrix = places[joint] * Mat4::from_cols_array_2d(&common.joints[joint].inverse);
                matrix.transform_point3(stored) * f32::from(weight) / 255.0
            };
            vertices.push(influence.joints.into_iter().zip(influence.weights).map(share).sum());
        }
    }
    Ok(vertices)
}

/// Checks that each of `CORNERS` goes where `place` says.
#[track_caller]
fn assert_moves(file: &[Quadword], plays: &[(u32, f32, f32)], place: impl Fn(Vec3) -> Vec3) {
    let vertices = played(file, plays).unwrap();
    for expected in CORNERS.map(place) {
        let is_there = vertices.iter().any(|vertex| vertex.distance(expected) < 2e-3);
        assert!(is_there, "{plays:?}: none of {vertices:?} is at {expected}");
    }
}

#[test]
fn a_rotation_keeps_its_speed_between_distant_keys_and_carries_its_children() {
    let mut gltf = Gltf::new(
        json!([{"children": [1], "scale": [1, 2, 1]}, {"children": [2]}, {"mesh": 0, "translation": [1, 0, 0]}]),
    );
    // The negative is the same rotation, and must not send it the long way round.
    gltf.turn(1, Quat::IDENTITY, -Quat::from_rotation_z(0.9 * PI));
    let file = gltf.pack().unwrap();
    for share in [0.0, 0.1, 0.27, 0.5, 0.83, 1.0] {
        let turn = Quat::from_rotation_z(0.9 * PI * share);
        assert_moves(&file, &[(0, share, 1.0)], |corner| turn * (corner + Vec3::X) * vec3(1.0, 2.0, 1.0));
    }
}

#[test]
fn keys_step_slide_and_curve_and_start_again_past_the_end() {
    let mut gltf = Gltf::new(json!([{"mesh": 0}]));
    let along_x = |xs: &[f32]| Vec::from_iter(xs.iter().flat_map(|&x| [x, 0.0, 0.0]));
    gltf.animate(0, "translation", "STEP", &[1.0, 3.0], &along_x(&[1.0, 27.0]));
    gltf.animate(0, "translation", "LINEAR", &[1.0, 3.0], &along_x(&[1.0, 27.0]));
    // The cube of the time, whose slopes at the keys are 3 and 27.
    gltf.animate(0, "translation", "CUBICSPLINE", &[1.0, 3.0], &along_x(&[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]));
    let file = gltf.pack().unwrap();
    for (seconds, xs) in [
        (0.5, [1.0; 3]),
        (1.5, [1.0, 7.5, 3.375]),
        (3.0, [27.0; 3]),
        (8.0, [1.0, 14.0, 8.0]),
        (-1.0, [1.0, 14.0, 8.0]),
    ] {
        for (animation, x) in (0..).zip(xs) {
            assert_moves(&file, &[(animation, seconds, 1.0)], |corner| corner + Vec3::X * x);
        }
    }
}

#[test]
fn plays_blend_by_weight_and_the_models_own_pose_makes_up_the_rest() {
    let mut gltf = Gltf::new(json!([{"mesh": 0, "translation": [0, 0, 4]}]));
    gltf.animate(0, "translation", "LINEAR", &[0.0], &[8.0, 0.0, 0.0]);
    gltf.animate(0, "translation", "LINEAR", &[0.0], &[0.0, 8.0, 0.0]);
    gltf.turn(0, Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_2));
    gltf.turn(0, -Quat::IDENTITY, -Quat::IDENTITY);
    let file = gltf.pack().unwrap();
    assert_moves(&file, &[], |corner| corner + vec3(0.0, 0.0, 4.0));
    assert_moves(&file, &[(0, 0.0, 0.25), (1, 0.0, 0.5)], |corner| corner + vec3(2.0, 4.0, 1.0));
    assert_moves(&file, &[(0, 0.0, 3.0), (1, 0.0, 1.0)], |corner| corner + vec3(6.0, 2.0, 0.0));
    let halfway = Quat::from_rotation_y(FRAC_PI_2 / 2.0);
    assert_moves(&file, &[(0, 0.0, 1.0), (2, 1.0, 0.5), (3, 0.0, 0.5)], |corner| {
        halfway * corner + Vec3::X * 8.0
    });
}

#[test]
fn a_mesh_grows_from_a_scale_of_nothing() {
    let mut gltf = Gltf::new(json!([{"mesh": 0, "scale": [0, 0, 0]}]));
    gltf.animate(0, "scale", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 2.0, 4.0, 6.0]);
    let file = gltf.pack().unwrap();
    assert_moves(&file, &[], |_| Vec3::ZERO);
    assert_moves(&file, &[(0, 0.5, 1.0)], |corner| corner * vec3(1.0, 2.0, 3.0));
}

#[test]
fn a_skin_blends_as_gltf_says_though_the_files_pose_is_not_the_bound_one() {
    let bent = Quat::from_rotation_z(2.0);
    let mut gltf = Gltf::new(json!([
        {"children": [1, 2], "scale": [2, 2, 2]},
        {"translation": [1, 0, 0], "rotation": bent.to_array()},
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
    ]));
    let inverses = [Mat4::from_translation(Vec3::Y), Mat4::from_translation(-Vec3::X)];
    let accessor = gltf.accessor("MAT4", inverses.map(|matrix| matrix.to_cols_array()).as_flattened());
    gltf.root["skins"] = json!([{"joints": [0, 1], "inverseBindMatrices": accessor}]);
    for (name, each) in [("JOINTS_0", [0.0, 1.0, 0.0, 0.0]), ("WEIGHTS_0", [0.4, 0.6, 0.0, 0.0])] {
        let accessor = gltf.accessor("VEC4", [each; 3].as_flattened());
        gltf.root["meshes"][0]["primitives"][0]["attributes"][name] = accessor.into();
    }
    gltf.turn(1, Quat::IDENTITY, Quat::from_rotation_x(1.0));
    let file = gltf.pack().unwrap();
    for (plays, turn) in [(&[][..], bent), (&[(0, 0.7, 1.0)], Quat::from_rotation_x(0.7))] {
        let first = Mat4::from_scale(Vec3::splat(2.0));
        let second = first * Mat4::from_rotation_translation(turn, Vec3::X);
        let blend = first * inverses[0] * 0.4 + second * inverses[1] * 0.6;
        assert_moves(&file, plays, |corner| blend.transform_point3(corner));
    }
}

/// Target `n` of its five lifts the corner on x by `n + 1`, and the node doubles that.
fn morphing() -> Gltf {
    let mut gltf = Gltf::new(json!([{"mesh": 0, "scale": [2, 2, 2]}]));
    let mut target = |lift: f32| json!({"POSITION": gltf.accessor("VEC3", &[0.0, lift, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])});
    let targets = [1.0, 2.0, 3.0, 4.0, 5.0].map(&mut target);
    gltf.root["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    gltf.root["meshes"][0]["weights"] = json!([0, 0.5, 0, 0, 0]);
    gltf.animate(0, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0, 2.0]);
    gltf
}

#[test]
fn morph_targets_add_up_by_their_weights() {
    let file = morphing().pack().unwrap();
    let lifted = |lift: f32| move |corner: Vec3| 2.0 * (corner + Vec3::Y * corner.x * lift);
    assert_moves(&file, &[], lifted(0.5 * 2.0));
    assert_moves(&file, &[(0, 0.25, 1.0)], lifted(0.25 * (1.0 - 3.0 + 2.0 * 5.0)));
}

#[test]
fn a_damaged_animation_is_refused_with_its_place() {
    for (times, values, message) in [
        (&[1.0, 0.0][..], &[0.0; 6][..], "its times are out of order"),
        (&[0.0, 1.0], &[0.0; 5], "its 2 keys need 6 numbers, and have 5"),
        (&[], &[], "it has no keys"),
        (&[0.0], &[f32::NAN; 3], "accessor 2 has a value that is infinite, or not a number"),
    ] {
        let mut gltf = Gltf::new(json!([{"mesh": 0}]));
        gltf.animate(0, "scale", "LINEAR", times, values);
        let error = format!("{:#}", gltf.pack().unwrap_err());
        assert_eq!(error, format!("animation 0 (animation0), channel 0: {message}"));
    }
}

#[test]
fn a_damaged_scene_is_refused_or_is_safe_to_play() {
    let file = morphing().pack().unwrap();
    let common_bytes = Common::size(bytemuck::cast_slice(&file)).unwrap();
    // The table of pieces comes last, and `played` trusts it.
    let refusals = (0..common_bytes - size_of::<Quadword>()).filter_map(|place| {
        let mut copy = file.clone();
        bytemuck::cast_slice_mut::<_, u8>(&mut copy)[place] = 0xf7;
        played(&copy, &[(0, 0.5, 1.0)]).err()
    });
    let messages: String = refusals.map(|error| format!("{error}\n")).collect();
    for expected in [
        "animation 0 has a bad name, length or place",
        "channel 1 names a property or a key that is not there",
        "morph 0 names a weight or a vertex that is not there",
        "morph 0 does not fit its mesh",
    ] {
        assert!(messages.contains(expected), "{expected}");
    }
}
