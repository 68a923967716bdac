//! Packs models whose geometry is known, and reads them back.

use std::f32::consts::TAU;
use std::mem::offset_of;
use std::path::Path;

use glam::{Mat3, Quat, Vec3, Vec3Swizzles, vec3};
use scene_format::{Atlas, Common, Error, Piece, Quadword, RESTART, Section, hexagons};
use scene_pack::{Cut, Extras, Notes, Options, Rail};

fn pack_text(name: &str, text: &str, cut: Cut) -> anyhow::Result<Vec<u8>> {
    let notes = &mut Notes::new();
    let model =
        scene_pack::import(Path::new(name), text.as_bytes(), &|_| anyhow::bail!("no such file"), notes)?;
    scene_pack::pack(model, &Options { cut, ..Options::default() }, notes)
}

fn quadwords(file: &[u8]) -> Vec<Quadword> {
    file.as_chunks().0.iter().copied().map(Quadword).collect()
}

fn read(file: &[Quadword]) -> Result<(Common<'_>, Vec<Piece<'_>>), Error> {
    let common = Common::find(file)?;
    common.check(size_of_val(file))?;
    let piece = |entry: &scene_format::PieceEntry| {
        let piece = Piece::find(&file[entry.offset as usize / 16..][..entry.bytes as usize / 16])?;
        piece.check(common.header).map(|()| piece)
    };
    Ok((common, common.pieces.iter().map(piece).collect::<Result<_, _>>()?))
}

/// Those of a node, as GL would wind them.
fn triangles(common: &Common, piece: &Piece, node: usize) -> Vec<[Vec3; 3]> {
    let mut all = Vec::new();
    for mesh in piece.meshes_of(&piece.nodes[node]) {
        let position = |index: u16| {
            let steps = piece.vertices[mesh.first_vertex as usize + usize::from(index)].position;
            Vec3::from(piece.header.origin) + Vec3::from(steps.map(f32::from)) * common.header.step
        };
        for strip in piece.indices_of(mesh).split(|&index| index == RESTART) {
            let wound = |(n, c): (usize, &[u16])| [c[n % 2], c[1 - n % 2], c[2]].map(position);
            all.extend(strip.windows(3).enumerate().map(wound));
        }
    }
    all
}

fn all_triangles(common: &Common, piece: &Piece) -> Vec<[Vec3; 3]> {
    (0..piece.nodes.len()).flat_map(|node| triangles(common, piece, node)).collect()
}

fn area_facing_up(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).sum()
}

/// OBJ for `cells` by `cells` unit squares.
fn sheet(cells: i32, place: impl Fn(f32, f32) -> Vec3) -> String {
    let corners = (0..=cells).flat_map(|u| (0..=cells).map(move |v| (u, v)));
    let vertices = corners
        .clone()
        .map(|(u, v)| place(u as f32, v as f32))
        .map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    let index = |u, v| (u - cells - 1) * (cells + 1) + v;
    let faces = corners.filter(|&(u, v)| u < cells && v < cells).map(|(u, v)| {
        format!("f {} {} {} {}\n", index(u, v), index(u, v + 1), index(u + 1, v + 1), index(u + 1, v))
    });
    vertices.chain(faces).collect()
}

fn slope(cells: i32) -> String {
    sheet(cells, |x, z| vec3(x, x / 4.0, z))
}

#[test]
fn strips_keep_every_triangle_and_its_winding_in_few_indices() {
    let file = quadwords(&pack_text("a.obj", &slope(300), Cut::Whole).unwrap());
    let (common, pieces) = read(&file).unwrap();
    let all = all_triangles(&common, &pieces[0]);
    assert_eq!((all.len(), area_facing_up(&all)), (180_000, 90_000.0));
    assert!(pieces[0].vertices.len() > usize::from(u16::MAX));
    assert!(pieces[0].indices.len() < all.len() * 3 / 2, "{}", pieces[0].indices.len());
}

#[test]
fn a_concave_polygon_keeps_its_area() {
    let arrow = "v 0 0 0\nv 2 0 1\nv 0 0 2\nv 4 0 1\nf 1 2 3 4\n";
    let file = quadwords(&pack_text("a.obj", arrow, Cut::Whole).unwrap());
    let (common, pieces) = read(&file).unwrap();
    let areas: Vec<_> = all_triangles(&common, &pieces[0]).chunks(1).map(area_facing_up).collect();
    assert_eq!(areas, [1.0, 1.0]);
}

#[test]
fn a_material_with_no_name_and_a_vertex_with_no_colour_are_taken() {
    let text = "v 0 0 0 1 0 0\nv 0 0 1\nv 1 0 0\nusemtl\nf 1 2 3\n";
    let file = quadwords(&pack_text("a.obj", text, Cut::Whole).unwrap());
    let vertices = read(&file).unwrap().1[0].vertices;
    assert_eq!(Vec::from_iter(vertices.iter().map(|vertex| vertex.color[1] > 0)), [false, true, true]);
}

#[test]
fn any_line_ends_will_do() {
    let packed =
        ["\n", "\r\n", "\r"].map(|end| pack_text("a.obj", &slope(2).replace('\n', end), Cut::Whole).unwrap());
    assert!(packed[0] == packed[1] && packed[0] == packed[2]);
}

#[test]
fn one_number_is_a_grey() {
    let text = b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n";
    let read = |_: &Path| Ok(b"newmtl a\nKd 0.25\n".to_vec());
    let model = scene_pack::import(Path::new("a.obj"), text, &read, &mut Notes::new()).unwrap();
    assert_eq!(model.vertices[0].color.to_array(), [0.25, 0.25, 0.25, 1.0]);
}

#[test]
fn hexagons_share_out_the_area_and_each_keeps_within_its_radius() {
    for text in [slope(40), sheet(1, |x, z| vec3(40.0 * x, 0.0, 40.0 * z))] {
        let file = quadwords(&pack_text("a.obj", &text, Cut::Hexagons(7.0)).unwrap());
        let (common, pieces) = read(&file).unwrap();
        let mut area = 0.0;
        for (entry, piece) in common.pieces.iter().zip(&pieces) {
            let all = all_triangles(&common, piece);
            let centre = Vec3::from(hexagons::centre(7.0, entry.cell));
            assert!(all.as_flattened().iter().all(|corner| (corner - centre).xz().length() < 7.01));
            area += area_facing_up(&all);
        }
        assert!(pieces.len() > 12 && (area - 1600.0).abs() < 0.05, "{area}");
    }
}

#[test]
fn a_sorted_tree_puts_the_nearest_triangle_on_every_line_of_sight_last() {
    // A bumpy ball, with a sheet through it.
    let ball = sheet(24, |u, v| {
        let turn = Quat::from_rotation_y(u * TAU / 24.0) * Quat::from_rotation_z(v * TAU / 48.0);
        turn * Vec3::Y * (5.0 + (u * TAU / 8.0).sin() * (v * TAU / 48.0).sin())
    });
    let text = ball + &sheet(2, |x, z| vec3(8.0 * x - 8.0, x + z - 2.0, 8.0 * z - 8.0));
    let notes = &mut Notes::new();
    let model =
        scene_pack::import(Path::new("a.obj"), text.as_bytes(), &|_| anyhow::bail!("no such file"), notes)
            .unwrap();
    let mut extras = Extras::default();
    extras.sorted = true;
    let file = quadwords(&scene_pack::pack_with(model, &Options::default(), &extras, notes).unwrap());
    let (common, pieces) = read(&file).unwrap();
    assert!(common.is_sorted() && common.header.triangles < 3 * 24 * 24 * 2, "{}", common.header.triangles);

    fn from_the_back(common: &Common, piece: &Piece, index: usize, eye: Vec3) -> Vec<[Vec3; 3]> {
        if piece.nodes[index].is_leaf() {
            return Vec::new();
        }
        let sides = piece.nodes[index].children_from(index, piece.place_of(common, eye.into()));
        let [near, far] = sides.map(|side| from_the_back(common, piece, side, eye));
        [far, triangles(common, piece, index), near].concat()
    }
    for eye in [vec3(9.0, 4.0, 1.0), vec3(-3.0, -8.0, 6.0), vec3(0.5, 1.5, 0.2)] {
        let order = from_the_back(&common, &pieces[0], 0, eye);
        for n in 0..200 {
            let sight = (vec3(0.37, 0.59, 0.83) * n as f32).fract() * 6.0 - 3.0 - eye;
            let distance = |&[a, b, c]: &[Vec3; 3]| {
                let weights = Mat3::from_cols(a - eye, b - eye, c - eye).inverse() * sight;
                (weights.is_finite() && weights.min_element() > 0.0)
                    .then(|| sight.length() / weights.element_sum())
            };
            let distances = Vec::from_iter(order.iter().filter_map(distance));
            assert!(!distances.is_empty() && distances.is_sorted_by(|a, b| a + 0.01 > *b), "{distances:?}");
        }
    }
}

#[test]
fn a_damaged_table_of_the_hexagons_atlases_is_refused() {
    use scene_pack::{Image, Material, Model, Triangle, Vertex};
    let model = Model {
        vertices: [Vec3::ZERO, Vec3::Z, Vec3::X]
            .map(|position| Vertex { position, ..Vertex::default() })
            .into(),
        triangles: vec![Triangle { corners: [0, 1, 2], material: 0 }],
        materials: vec![Material { image: Some(0), ..Material::PLAIN }],
        images: vec![Image { size: [16; 2], texels: vec![[9; 4]; 256] }],
        ..Model::default()
    };
    let options = Options { cut: Cut::Hexagons(9.0), ..Options::default() };
    let file = scene_pack::pack(model, &options, &mut Notes::new()).unwrap();
    let whole = quadwords(&file);
    let (common, _) = read(&whole).unwrap();
    assert!(common.header.texels.count == 0 && common.atlases_streamed_with(0).contains(0));
    let damaged = |place: usize| {
        let mut copy = file.clone();
        copy[place] += 1;
        read(&quadwords(&copy)).err()
    };
    let section = file.array_windows().position(|kind| *kind == Section::ATLASES_OF_PIECES).unwrap();
    assert_eq!(damaged(section + offset_of!(Section, table.count)), Some(Error::Table("pieces' atlases")));
    let first_texel = common.header.atlases.offset as usize + offset_of!(Atlas, first_texel);
    assert_eq!(damaged(first_texel + 2), Some(Error::CutShort));
}

#[test]
fn the_three_cells_are_the_nearest_in_order() {
    for point in (0..2000).map(|n| vec3((n % 47) as f32 * 0.731 - 17.0, 0.0, (n / 47) as f32 * 0.677 - 14.0))
    {
        let distance = |cell| Vec3::from(hexagons::centre(3.0, cell)).distance(point);
        let mut all: Vec<_> = (-9..9).flat_map(|q| (-9..9).map(move |r| [q, r])).map(distance).collect();
        all.sort_by(f32::total_cmp);
        let three = hexagons::nearest_three(3.0, point.into()).map(distance);
        assert!(three.iter().zip(all).all(|(ours, nearest)| (ours - nearest).abs() < 1e-4), "{point}");
    }
}

#[test]
fn rays_meet_a_slope_where_its_equation_says_even_on_edges() {
    let file = quadwords(&pack_text("a.obj", &slope(60), Cut::Whole).unwrap());
    let (common, pieces) = read(&file).unwrap();
    for [x, z] in (0..1600).map(|n| [n % 40, n / 40].map(|value| 1.5 * value as f32)) {
        let hit = pieces[0].cast_ray(&common, [x, 20.0, z], [x, -20.0, z]).unwrap();
        assert!((20.0 - 40.0 * hit.share - x / 4.0).abs() < 0.01);
        assert!(Vec3::from(hit.normal).normalize().distance(vec3(-1.0, 4.0, 0.0).normalize()) < 0.01);
        assert_eq!(pieces[0].cast_ray(&common, [x, 20.0, z], [x, x / 4.0 + 0.1, z]), None);
    }
}

#[test]
fn a_box_finds_the_triangles_of_the_squares_that_it_reaches() {
    let file = quadwords(&pack_text("a.obj", &slope(60), Cut::Whole).unwrap());
    let (common, pieces) = read(&file).unwrap();
    let mut found = Vec::new();
    pieces[0].triangles_in(&common, [28.5, -9.0, 27.5], [31.5, 99.0, 32.5], |corners| found.extend(corners));
    assert_eq!(found.len(), 4 * 6 * 2 * 3);
    assert!(
        found
            .iter()
            .all(|&[x, y, z]| (28.0..=32.0).contains(&x) && y == x / 4.0 && (27.0..=33.0).contains(&z))
    );
}

#[test]
fn a_wall_hides_what_is_behind_it_until_the_rail_passes_it() {
    let wall = |x: f32, scale: f32| sheet(40, move |y, z| vec3(x, (y - 20.0) * scale, (z - 20.0) * scale));
    let rail = Rail::parse("-20 0 0  # before the wall\n20 0 0\n").unwrap();
    let file = quadwords(&pack_text("a.obj", &(wall(0.0, 1.0) + &wall(60.0, 0.5)), Cut::Rail(rail)).unwrap());
    let (common, pieces) = read(&file).unwrap();
    let seen = |distance| {
        let set = common.nodes_seen_from(common.along_rail(distance).unwrap().1);
        let nodes = (0..pieces[0].nodes.len()).filter(|&node| set.contains(node));
        let all: Vec<_> = nodes.flat_map(|node| triangles(&common, &pieces[0], node)).collect();
        [0.0, 60.0].map(|x| all.iter().filter(|corners| corners[0].x == x).count())
    };
    assert_eq!([seen(5.0), seen(35.0)], [[3200, 0], [3200, 3200]]);
    assert!(Vec3::from(common.along_rail(5.0).unwrap().0).distance(vec3(-15.0, 0.0, 0.0)) < 1e-3);
}

#[test]
fn an_atlas_has_mipmaps_that_average_it_and_a_density_for_each_material() {
    use scene_pack::{Image, Light, Material, Model, Triangle, Vertex};
    let checks =
        (0..64 * 64).map(|n| if (n + n / 64) % 2 == 0 { [200, 0, 0, 255] } else { [0, 0, 100, 255] });
    let corner = |x: f32, y: f32| Vertex {
        position: vec3(x, y, 0.0) * 8.0,
        texture: [x, y].into(),
        ..Vertex::default()
    };
    let model = Model {
        vertices: vec![corner(0.0, 0.0), corner(1.0, 0.0), corner(0.0, 1.0)],
        triangles: vec![Triangle { corners: [0, 1, 2], material: 0 }],
        materials: vec![Material { image: Some(0), ..Material::PLAIN }],
        images: vec![Image { size: [64; 2], texels: checks.collect() }],
        lights: vec![Light::Ambient(Vec3::ONE)],
        joints: Vec::new(),
    };
    let mut extras = Extras::default();
    extras.mipmaps = true;
    let file =
        quadwords(&scene_pack::pack_with(model, &Options::default(), &extras, &mut Notes::new()).unwrap());
    let (common, _) = read(&file).unwrap();
    let atlas = &common.atlases[0];
    let levels = Vec::from_iter(common.mipmaps_of(atlas).unwrap());
    assert_eq!(Vec::from_iter(levels.iter().map(|level| level.0)), [[64; 2], [32; 2], [16; 2]]);
    for (_, indices) in &levels[1..] {
        assert!(indices.iter().all(|&index| atlas.palette[usize::from(index)] == [100, 0, 50, 128]));
    }
    assert_eq!(common.section::<f32>(Section::DENSITIES, "densities"), Ok(&[64.0 / 8.0][..]));
}

#[test]
fn the_stored_files_of_version_1_still_open() {
    for name in ["hexagons", "plate", "rail", "skin"] {
        let path = format!("{}/../cli/tests/released/stored/scenes/{name}.xgs", env!("CARGO_MANIFEST_DIR"));
        let file = quadwords(&std::fs::read(path).unwrap());
        let (common, pieces) = read(&file).unwrap();
        let meshes = pieces.iter().flat_map(|piece| piece.meshes);
        assert_eq!(common.header.version, 1);
        assert_eq!(meshes.map(|mesh| u32::from(mesh.triangles)).sum::<u32>(), common.header.triangles);
        assert!(common.atlases.iter().all(|atlas| common.mipmaps_of(atlas).unwrap().count() == 1));
    }
}

#[test]
fn a_damaged_file_is_refused_or_is_safe_to_search() {
    let file = pack_text("a.obj", &slope(2), Cut::Whole).unwrap();
    let damaged = |place: usize, byte| {
        let mut copy = file.clone();
        copy[place] = byte;
        let copy = quadwords(&copy);
        read(&copy)
            .map(|(common, pieces)| pieces[0].cast_ray(&common, [1.0, 9.0, 1.0], [1.0, -9.0, 1.0]))
            .err()
    };
    assert_eq!([damaged(0, b'?'), damaged(8, 3)], [Some(Error::NotAScene), Some(Error::Version(3))]);
    assert_eq!(read(&quadwords(&file[..file.len() - 16])).err(), Some(Error::CutShort));
    assert!((0..file.len()).filter_map(|place| damaged(place, 0xf7)).count() > 100);
}

#[test]
fn what_cannot_be_taken_is_explained() {
    let gltf = |rest: &str| format!(r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],{rest}}}"#);
    let mesh =
        r#""nodes":[{"name":"hull","mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":3}}]}]"#;
    for (name, text, message) in [
        ("a.fbx", String::new(), "export it as glTF"),
        ("a.obj", "v 0 0 0\nv 1 x 0\nv 1 1 0\n".into(), "line 2: "),
        ("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n".into(), "no triangles"),
        ("a.obj", "v 0 0 0\nvn 0 1 0\nf 1//1 1//1 1//-22\n".into(), "line 3: there is no `vn` numbered -22"),
        ("a.obj", "v 0 0 0\nf 1 1 9000000000000000000\n".into(), "line 2: there is no `v` numbered 9"),
        ("a.gltf", gltf(r#""extensionsRequired":["KHR_draco_mesh_compression"]"#), "without compression"),
        ("a.gltf", gltf(r#""nodes":[{"children":[0]}]"#), "its own ancestor"),
        ("a.gltf", gltf(mesh), "node 0 (hull): mesh 0, primitive 0: there is no accessor 3"),
    ] {
        let error = format!("{:#}", pack_text(name, &text, Cut::Whole).unwrap_err());
        assert!(error.contains(message), "{error}");
    }
    let error = pack_text("a.obj", &slope(2), Cut::Hexagons(0.001)).unwrap_err();
    assert!(error.to_string().contains("a radius of at least"), "{error}");
}
