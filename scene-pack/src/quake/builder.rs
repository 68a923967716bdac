//! Writes small maps, for the `walk` demo and for tests. It shares no record with the reader, so each checks the other.

use glam::{Vec2, Vec3, Vec4};

const PAGE_SIDE: usize = 128;
/// Each lit face has a square of a page to itself.
const CELL_SIDE: usize = 32;
const CELLS_A_ROW: usize = PAGE_SIDE / CELL_SIDE;
const PAGE_BYTES: usize = PAGE_SIDE * PAGE_SIDE * 3;

const ENTITIES: usize = 0;
const MATERIALS: usize = 1;
const PLANES: usize = 2;
const NODES: usize = 3;
const LEAVES: usize = 4;
const LEAF_FACES: usize = 5;
const MODELS: usize = 7;
const BRUSHES: usize = 8;
const BRUSH_SIDES: usize = 9;
const VERTICES: usize = 10;
const INDICES: usize = 11;
const FOGS: usize = 12;
const FACES: usize = 13;
const LIGHTMAPS: usize = 14;
const VISIBILITY: usize = 16;

/// The light at a position that has a normal, from 0 to 1.
pub type Lighting<'a> = &'a dyn Fn(Vec3, Vec3) -> Vec3;

/// Places are on the map's axes, where z is up. The map has two clusters, which meet where x is 0.
#[derive(Default)]
pub struct MapBuilder {
    lumps: [Vec<u8>; 17],
    counts: [i32; 17],
    /// The faces that reach to where x is positive, and to where it is negative.
    cluster_faces: [Vec<i32>; 2],
    lit_faces: usize,
    /// The low and high corners of a box round both clusters.
    bounds: [[i32; 3]; 2],
}

impl MapBuilder {
    /// Adds a record of whole numbers and then floats, and returns its number.
    fn record(&mut self, lump: usize, integers: &[i32], floats: &[f32]) -> i32 {
        self.lumps[lump].extend(integers.iter().flat_map(|integer| integer.to_le_bytes()));
        self.lumps[lump].extend(floats.iter().flat_map(|float| float.to_le_bytes()));
        self.counts[lump] += 1;
        self.counts[lump] - 1
    }

    fn name(&mut self, lump: usize, name: &str) {
        self.lumps[lump].extend(name.bytes().chain(std::iter::repeat(0)).take(64));
    }

    /// Adds an entity, from its keys and values.
    pub fn entity(&mut self, pairs: &[(&str, &str)]) {
        let lines: String = pairs.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
        self.lumps[ENTITIES].extend(format!("{{\n{lines}}}\n").bytes());
    }

    pub fn material(&mut self, name: &str, is_solid: bool) -> i32 {
        self.name(MATERIALS, name);
        self.record(MATERIALS, &[0, is_solid.into()], &[])
    }

    /// Adds a box, less what is in front of each of `cuts`: a unit normal and a distance.
    pub fn brush(&mut self, material: i32, low: Vec3, high: Vec3, cuts: &[Vec4]) {
        let first = self.counts[BRUSH_SIDES];
        let box_sides = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [(-axis).extend(-axis.dot(low)), axis.extend(axis.dot(high))]);
        for side in box_sides.chain(cuts.iter().copied()) {
            let plane = self.record(PLANES, &[], &side.to_array());
            self.record(BRUSH_SIDES, &[plane, material], &[]);
        }
        self.record(BRUSHES, &[first, self.counts[BRUSH_SIDES] - first, material], &[]);
    }

    /// Adds a box of fog that is open at the top. The faces that are added next lie in it.
    pub fn fog(&mut self, name: &str, low: Vec3, high: Vec3) {
        const TOP_SIDE: i32 = 5;
        let material = self.material(name, false);
        self.brush(material, low, high, &[]);
        self.name(FOGS, name);
        self.record(FOGS, &[self.counts[BRUSHES] - 1, TOP_SIDE], &[]);
    }

    /// Says that the clusters reach no further than this box.
    pub fn bound(&mut self, low: [i32; 3], high: [i32; 3]) {
        self.bounds = [low, high];
    }

    /// Adds a parallelogram, from its bottom left corner and its edges. Its texture repeats so many times each way.
    pub fn quad(
        &mut self,
        material: i32,
        [corner, right, up]: [Vec3; 3],
        repeats: Vec2,
        light: Option<Lighting>,
    ) {
        let point = |place: Vec2| corner + right * place.x + up * place.y;
        let controls = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|place| (point(place), place));
        self.face(material, &controls, &point, repeats, light);
    }

    /// Adds a curved patch, from three rows of three control points, starting at the bottom left.
    pub fn patch(&mut self, material: i32, rows: [[Vec3; 3]; 3], repeats: Vec2, light: Option<Lighting>) {
        let curve = |[a, b, c]: [Vec3; 3], share: f32| a.lerp(b, share).lerp(b.lerp(c, share), share);
        let point = |place: Vec2| curve(rows.map(|row| curve(row, place.x)), place.y);
        let control = |index: usize| {
            (rows[index / 3][index % 3], Vec2::new((index % 3) as f32, (index / 3) as f32) / 2.0)
        };
        self.face(material, &Vec::from_iter((0..9).map(control)), &point, repeats, light);
    }

    /// `controls` are four or nine positions, each with its place on the face, from 0 to 1 each way.
    fn face(
        &mut self,
        material: i32,
        controls: &[(Vec3, Vec2)],
        point: &dyn Fn(Vec2) -> Vec3,
        repeats: Vec2,
        light: Option<Lighting>,
    ) {
        let normal = |place: Vec2| {
            let [right, up] = Vec2::AXES.map(|axis| point(place + axis / 64.0) - point(place - axis / 64.0));
            right.cross(up).normalize_or_zero()
        };
        let lit = light.map(|light| self.lightmap(&|place| light(point(place), normal(place))));
        let (page, cell) = lit.unwrap_or((-1, Vec2::ZERO));
        let first_vertex = self.counts[VERTICES];
        for &(position, place) in controls {
            let texture = Vec2::new(place.x, 1.0 - place.y) * repeats;
            let lightmap = (cell + 0.5 + place * (CELL_SIDE - 1) as f32) / PAGE_SIDE as f32;
            let floats = [
                &position.to_array()[..],
                &texture.to_array(),
                &lightmap.to_array(),
                &normal(place).to_array(),
            ];
            self.record(VERTICES, &[], &floats.concat());
            self.lumps[VERTICES].extend([u8::MAX; 4]);
        }
        let is_patch = controls.len() == 9;
        let indices: &[i32] = if is_patch { &[] } else { &[0, 2, 1, 1, 2, 3] };
        let first_index = self.counts[INDICES];
        indices.iter().for_each(|&index| _ = self.record(INDICES, &[index], &[]));
        let kind = if is_patch { 2 } else { 1 };
        let spans = [first_vertex, controls.len() as i32, first_index, indices.len() as i32];
        let patch_size = if is_patch { [3, 3] } else { [0, 0] };
        let face = self.record(
            FACES,
            &[&[material, self.counts[FOGS] - 1, kind][..], &spans, &[page], &[0; 16], &patch_size].concat(),
            &[],
        );
        for (faces, sign) in self.cluster_faces.iter_mut().zip([1.0, -1.0]) {
            if controls.iter().any(|(position, _)| position.x * sign >= 0.0) {
                faces.push(face);
            }
        }
    }

    /// Fills the next cell, and returns its page and its corner.
    fn lightmap(&mut self, light: &dyn Fn(Vec2) -> Vec3) -> (i32, Vec2) {
        /// The game multiplies what is stored by 4.
        const STORED_WHITE: f32 = 64.0;
        let page = self.lit_faces / (CELLS_A_ROW * CELLS_A_ROW);
        let left = self.lit_faces % CELLS_A_ROW * CELL_SIDE;
        let top = self.lit_faces / CELLS_A_ROW % CELLS_A_ROW * CELL_SIDE;
        self.lit_faces += 1;
        self.lumps[LIGHTMAPS].resize((page + 1) * PAGE_BYTES, 0);
        let (texels, _) = self.lumps[LIGHTMAPS][page * PAGE_BYTES..].as_chunks_mut::<3>();
        for (x, y) in (0..CELL_SIDE).flat_map(|y| (0..CELL_SIDE).map(move |x| (x, y))) {
            let color = light(Vec2::new(x as f32, y as f32) / (CELL_SIDE - 1) as f32);
            texels[(top + y) * PAGE_SIDE + left + x] = (color * STORED_WHITE).round().as_u8vec3().into();
        }
        (page as i32, Vec2::new(left as f32, top as f32))
    }

    /// The bytes of the map.
    pub fn finish(mut self, clusters_see_each_other: bool) -> Vec<u8> {
        let plane = self.record(PLANES, &[], &[1.0, 0.0, 0.0, 0.0]);
        self.record(NODES, &[plane, !0, !1, 0, 0, 0, 0, 0, 0], &[]);
        for (cluster, faces) in (0..).zip(std::mem::take(&mut self.cluster_faces)) {
            let first = self.counts[LEAF_FACES];
            let leaf =
                [&[cluster, 0], self.bounds.as_flattened(), &[first, faces.len() as i32, 0, 0]].concat();
            self.record(LEAVES, &leaf, &[]);
            faces.into_iter().for_each(|face| _ = self.record(LEAF_FACES, &[face], &[]));
        }
        self.record(MODELS, &[0, 0, 0, 0, 0, 0, 0, self.counts[FACES], 0, self.counts[BRUSHES]], &[]);
        self.record(VISIBILITY, &[2, 1], &[]);
        self.lumps[VISIBILITY].extend(if clusters_see_each_other { [0b11, 0b11] } else { [0b01, 0b10] });

        let mut file = [*b"IBSP", 46u32.to_le_bytes()].concat();
        let mut offset = file.len() + 8 * self.lumps.len();
        for lump in &self.lumps {
            file.extend([offset, lump.len()].into_iter().flat_map(|word| (word as u32).to_le_bytes()));
            offset += lump.len();
        }
        file.extend(self.lumps.concat());
        file
    }
}

/// A square Targa image. `texel` is given x and y from the top left, and returns red, green, blue and alpha.
pub fn targa(side: u16, texel: impl Fn(u16, u16) -> [u8; 4]) -> Vec<u8> {
    let [low, high] = side.to_le_bytes();
    let mut file = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, low, high, low, high, 32, 8];
    for (x, y) in (0..side).rev().flat_map(|y| (0..side).map(move |x| (x, y))) {
        let [red, green, blue, alpha] = texel(x, y);
        file.extend([blue, green, red, alpha]);
    }
    file
}
