//! Gathers images into square atlases of 256 colours, and sorts materials by atlas.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use foldhash::HashMap;
use scene_format::hexagons::{Cell, nearest_three};
use scene_format::{Atlas, MOST_MATERIALS, Material, Mipmaps, NONE, Style};

use crate::texels::{self, Density, fit, mean};
use crate::{Cut, Image, Model, Options};

const SMALLEST_IMAGE: u32 = 8;

#[derive(Default)]
pub struct Textures {
    pub materials: Vec<Material>,
    pub atlases: Vec<Atlas>,
    pub texels: Vec<u8>,
}

/// Images, each with its corner.
#[derive(Default)]
struct Sheet(Vec<([u32; 2], Image)>);

impl Sheet {
    /// The first free place that is a multiple of `size`, as the GS's repeating regions need.
    fn room(&self, side: u32, size: [u32; 2]) -> Option<[u32; 2]> {
        let is_free = |place: &[u32; 2]| {
            let is_apart = |(corner, image): &([u32; 2], Image)| {
                (0..2).any(|i| place[i] >= corner[i] + image.size[i] || corner[i] >= place[i] + size[i])
            };
            self.0.iter().all(is_apart)
        };
        let places =
            (0..side / size[1]).flat_map(|y| (0..side / size[0]).map(move |x| [x * size[0], y * size[1]]));
        places.filter(is_free).min_by_key(|place| place[0].max(place[1]))
    }
}

/// Also renumbers the triangles' materials.
pub fn gather(model: &mut Model, options: &Options, has_mipmaps: bool) -> Result<Textures> {
    let side = options.texture_size;
    let used: BTreeSet<_> = model.triangles.iter().map(|triangle| triangle.material as usize).collect();
    let images: BTreeSet<_> = used.iter().filter_map(|&material| model.materials[material].image).collect();
    ensure!(
        images.len() <= MOST_MATERIALS,
        "it has {} textures, and the limit is {MOST_MATERIALS}",
        images.len()
    );
    let mut images: Vec<_> =
        images.into_iter().map(|index| (index, fit(&model.images[index], SMALLEST_IMAGE, side))).collect();
    let homes = homes(model, &options.cut);
    images.sort_by_key(|(index, image)| (std::cmp::Reverse(image.texels.len()), homes.get(index).copied()));

    let mut sheets = Vec::<Sheet>::new();
    let mut places = BTreeMap::new();
    for (index, image) in images {
        let room =
            sheets.iter().enumerate().find_map(|(at, sheet)| Some((at, sheet.room(side, image.size)?)));
        let (atlas, [x, y]) = room.unwrap_or((sheets.len(), [0, 0]));
        sheets.resize_with(sheets.len().max(atlas + 1), Sheet::default);
        let region = [x, y, image.size[0], image.size[1]].map(|value| value as u16);
        places.insert(index, (atlas as u16, region, mean(image.texels.iter().copied())));
        sheets[atlas].0.push(([x, y], image));
    }

    let key = |material: usize| {
        let material = &model.materials[material];
        let place = material.image.map_or((NONE, [0; 4], [u8::MAX; 4]), |image| places[&image]);
        (place, material.style.bits(), material.cutoff)
    };
    let keys = Vec::from_iter(used.iter().map(|&material| key(material)).collect::<BTreeSet<_>>());
    ensure!(
        keys.len() <= MOST_MATERIALS,
        "it has {} materials, and the limit is {MOST_MATERIALS}",
        keys.len()
    );
    let numbers: HashMap<_, _> =
        used.iter().map(|&old| (old, keys.partition_point(|new| *new < key(old)))).collect();
    model
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.material = numbers[&(triangle.material as usize)] as u32);

    let material = |((atlas, region, mean), style, cutoff)| Material {
        atlas,
        style: Style::from_bits_retain(style),
        cutoff,
        region,
        mean,
    };
    let mut textures =
        Textures { materials: keys.into_iter().map(material).collect(), ..Textures::default() };
    sheets.iter().for_each(|sheet| textures.add(sheet, has_mipmaps));
    Ok(textures)
}

/// For each image, the hexagon of its first triangle. Images of one hexagon should share an atlas, since that is what
/// streams.
fn homes(model: &Model, cut: &Cut) -> HashMap<usize, Cell> {
    let mut homes = HashMap::default();
    let &Cut::Hexagons(radius) = cut else { return homes };
    for triangle in &model.triangles {
        if let Some(image) = model.materials[triangle.material as usize].image {
            let corner = || triangle.positions(&model.vertices)[0].into();
            homes.entry(image).or_insert_with(|| nearest_three(radius, corner())[0]);
        }
    }
    homes
}

impl Textures {
    fn add(&mut self, Sheet(images): &Sheet, has_mipmaps: bool) {
        let ends = images.iter().flat_map(|(corner, image)| [0, 1].map(|i| corner[i] + image.size[i]));
        let side = ends.fold(Mipmaps::SMALLEST_SIDE, u32::max).next_power_of_two();
        // An image shrinks with its atlas, and must keep a texel of its own.
        let narrowest = images.iter().flat_map(|(_, image)| image.size).fold(side, u32::min);
        let most_mipmaps = (side / Mipmaps::SMALLEST_SIDE).min(narrowest).ilog2();
        let mipmaps = if has_mipmaps { most_mipmaps } else { 0 };
        let first_texel = self.texels.len() as u32;
        let palette = texels::append(&mut self.texels, [side; 2], images, mipmaps);
        self.atlases.push(Atlas { palette, side, first_texel, reserved: [mipmaps, 0] });
    }
}

/// For each material, how many of its texels there are to a unit of length.
pub fn densities(model: &Model, materials: &[Material]) -> Vec<f32> {
    let mut densities = vec![Density::default(); materials.len()];
    for triangle in &model.triangles {
        let corners = triangle.corners.map(|corner| &model.vertices[corner as usize]);
        densities[triangle.material as usize]
            .add(corners.map(|corner| corner.position), corners.map(|corner| corner.texture));
    }
    let of_region = |(density, material): (&Density, &Material)| {
        let [_, _, width, height] = material.region.map(u32::from);
        density.of([width, height])
    };
    densities.iter().zip(materials).map(of_region).collect()
}
