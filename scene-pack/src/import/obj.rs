//! Wavefront OBJ, with its MTL files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{Vec2, Vec3, Vec4};
use scene_format::Style;

use super::{Notes, Read, add_mesh, image};
use crate::{Image, Material, Model, Vertex};

pub fn import(bytes: &[u8], read: Read, notes: &mut Notes) -> Result<Model> {
    let text = mend(&decode(bytes));
    if text.lines().any(|line| matches!(line.split_whitespace().next(), Some("l" | "p"))) {
        notes.insert("points and lines are left out".into());
    }
    check_indices(&text)?;
    let (meshes, sources) = parse(&text, read, notes)?;
    let (mut model, mut images) = (Model::default(), BTreeMap::new());
    let mut colors = Vec::new();
    for source in sources.iter().chain([&tobj::Material::default()]) {
        let image = source.diffuse_texture.as_ref().and_then(|name| {
            *images.entry(name.clone()).or_insert_with(|| {
                let image =
                    texture(name, read).map_err(|error| format!("a texture is left out: {name}: {error:#}"));
                model.images.push(image.map_err(|note| notes.insert(note)).ok()?);
                Some(model.images.len() - 1)
            })
        });
        let has_holes =
            image.is_some_and(|image| model.images[image].texels.iter().any(|texel| texel[3] < 128));
        let alpha = source.dissolve.filter(|&alpha| alpha > 0.0).unwrap_or(1.0);
        // OBJ promises no winding. Exporters give a textured material any colour, even black, and mean the texture.
        let style = Style::TWO_SIDED | if alpha < 1.0 { Style::BLENDED } else { Style::empty() };
        colors.push(Vec3::from(source.diffuse.filter(|_| image.is_none()).unwrap_or([1.0; 3])).extend(alpha));
        model.materials.push(Material {
            image,
            style,
            cutoff: if has_holes { (128.0 * alpha) as u8 } else { 0 },
        });
    }
    for tobj::Model { mesh, name } in meshes {
        let material = mesh.material_id.unwrap_or(sources.len()).min(sources.len());
        let vertices = vertices(&mesh, colors[material]);
        let faces = faces(&mesh, &vertices);
        add_mesh(&mut model, vertices, faces, material).with_context(|| format!("object {name}"))?;
    }
    Ok(model)
}

fn decode(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Fills in what some exporters leave out and the parser needs: a material's name, the colours of some vertices,
/// and the green and blue of a grey.
fn mend(text: &str) -> String {
    const WORDS_WITH_COLOR: usize = 7;
    fn shape(line: &str) -> (Option<&str>, usize) {
        (line.split_whitespace().next(), line.split_whitespace().count())
    }
    let has_colors = text.lines().any(|line| shape(line) == (Some("v"), WORDS_WITH_COLOR));
    let mended = |line: &str| match shape(line) {
        (Some("usemtl" | "newmtl"), 1) => format!("{line} unnamed\n"),
        (Some("v"), 4) if has_colors => format!("{line} 1 1 1\n"),
        (Some("Ka" | "Kd" | "Ks" | "Ke"), ..4) => {
            let last = line.split_whitespace().last().unwrap_or_default();
            format!("{line} {last} {last}\n")
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(mended).collect()
}

/// The parser wraps round at an index that points before the first vertex, or overflows at one far beyond the last.
fn check_indices(text: &str) -> Result<()> {
    const KINDS: [&str; 3] = ["v", "vt", "vn"];
    let (total, mut counts) = (text.lines().count() as i64, [0; KINDS.len()]);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_whitespace();
        let keyword = words.next().unwrap_or_default();
        if let Some(kind) = KINDS.iter().position(|&kind| kind == keyword) {
            counts[kind] += 1;
        }
        for corner in words.filter(|_| matches!(keyword, "f" | "l" | "p")) {
            for ((index, count), kind) in corner.split('/').zip(counts).zip(KINDS) {
                // Some exporters write 0 for what a corner lacks.
                let is_wrong = |index: i64| index < -count || index > total || index == 0 && kind == "v";
                ensure!(
                    !index.parse().is_ok_and(is_wrong),
                    "line {number}: there is no `{kind}` numbered {index}"
                );
            }
        }
    }
    Ok(())
}

/// The line that the parser had read when it stopped with `rest` left.
fn fault(text: &str, rest: &[u8], error: tobj::LoadError) -> anyhow::Error {
    anyhow!("line {}: {error}", text[..text.len() - rest.len()].lines().count())
}

fn parse(text: &str, read: Read, notes: &mut Notes) -> Result<(Vec<tobj::Model>, Vec<tobj::Material>)> {
    let notes = RefCell::new(notes);
    let library = |path: &Path| {
        let loaded = read(path).and_then(|bytes| {
            let text = mend(&decode(&bytes));
            let mut rest = text.as_bytes();
            tobj::load_mtl_buf(&mut rest).map_err(|error| fault(&text, rest, error))
        });
        let note = |error| format!("the materials of {} are left out: {error:#}", path.display());
        Ok(loaded.map_err(|error| notes.borrow_mut().insert(note(error))).unwrap_or_default())
    };
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut rest = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut rest, &options, library);
    let (meshes, materials) = loaded.map_err(|error| fault(text, rest, error))?;
    Ok((meshes, materials.unwrap_or_default()))
}

/// The name may follow options, and may be a path on the artist's machine.
fn texture(name: &str, read: Read) -> Result<Image> {
    let name = if name.starts_with('-') { name.rsplit(' ').next().unwrap_or(name) } else { name };
    let name = name.replace('\\', "/");
    let beside = Path::new(name.rsplit('/').next().unwrap_or(&name));
    image::decode(&read(Path::new(&name)).or_else(|error| read(beside).or(Err(error)))?)
}

fn vertices(mesh: &tobj::Mesh, color: Vec4) -> Vec<Vertex> {
    let three = |values: &[f32], index| values.as_chunks::<3>().0.get(index).copied().map(Vec3::from);
    let vertex = |index: usize| Vertex {
        position: three(&mesh.positions, index).unwrap_or_default(),
        normal: three(&mesh.normals, index).unwrap_or_default().normalize_or_zero(),
        texture: mesh
            .texcoords
            .as_chunks::<2>()
            .0
            .get(index)
            .map_or(Vec2::ZERO, |pair: &[f32; 2]| Vec2::new(pair[0], 1.0 - pair[1])),
        color: color * three(&mesh.vertex_color, index).unwrap_or(Vec3::ONE).extend(1.0),
        ..Vertex::default()
    };
    (0..mesh.positions.len() / 3).map(vertex).collect()
}

/// Polygons may be concave.
fn faces(mesh: &tobj::Mesh, vertices: &[Vertex]) -> Vec<[u32; 3]> {
    if mesh.face_arities.is_empty() {
        return mesh.indices.as_chunks().0.to_vec();
    }
    let (mut faces, mut rest, mut cutter) = (Vec::new(), &mesh.indices[..], earcut::Earcut::new());
    for polygon in mesh.face_arities.iter().map_while(|&count| rest.split_off(..count as usize)) {
        let position =
            |&index: &u32| vertices.get(index as usize).map_or(Vec3::ZERO, |vertex| vertex.position);
        let points: Vec<_> = polygon.iter().map(position).collect();
        let facing = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
        let fan = (2..points.len()).map(|last| [0, last - 1, last]);
        let normal = fan.clone().map(facing).sum::<Vec3>().normalize_or_zero();
        let mut corners: Vec<usize> = fan.clone().flatten().collect();
        if fan.map(facing).any(|part| part.dot(normal) < 0.0) {
            let (right, up) = normal.any_orthonormal_pair();
            cutter.earcut(
                points.iter().map(|point| [right, up].map(|axis| f64::from(point.dot(axis)))),
                &[],
                &mut corners,
            );
        }
        for &[a, b, c] in corners.as_chunks().0 {
            faces.push(
                if facing([a, b, c]).dot(normal) < 0.0 { [c, b, a] } else { [a, b, c] }.map(|n| polygon[n]),
            );
        }
    }
    faces
}
