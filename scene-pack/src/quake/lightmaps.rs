//! The map's baked light.
//!
//! The GS multiplies what it has drawn only by an alpha, so a coloured light map takes a pass for each channel. But
//! the light on many surfaces is all of one hue. Then the hue can go in the vertices' colours, and one pass is enough.
//!
//! A map's pages are small, often half empty, and mix both kinds. Each texture costs a pass, so the surfaces' light is
//! copied to fewer and larger sheets, of one kind each.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use glam::{UVec2, Vec2, Vec3};

use super::bsp::{LIGHTMAP_SIDE, Map};
use super::surfaces::Shape;
use crate::Image;

/// Maps store a quarter of the light.
const GAIN: u32 = 4;
/// How far a channel of the light may be from the map's, out of 255, where that saves passes.
pub const TOLERANCE: f32 = 10.0;
const TINTED_SHEET: [u32; 2] = [256, 256];
/// It is smaller, since all of its texels share 256 colours.
const COLORED_SHEET: [u32; 2] = [256, 128];
const MOST_SHEETS: usize = 256;

pub type Page = [[u8; 3]; LIGHTMAP_SIDE * LIGHTMAP_SIDE];

/// Light that would pass white keeps its hue.
pub fn brighten(stored: [u8; 3]) -> [u8; 3] {
    let light = stored.map(|channel| u32::from(channel) * GAIN);
    let peak = light.into_iter().fold(255, u32::max);
    light.map(|channel| (channel * 255 / peak) as u8)
}

/// Where a surface's light has gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Light {
    /// It has no light map.
    Vertex,
    /// All of it is in its corners' tints.
    Corners,
    /// On this sheet.
    Colored(usize),
    /// Its brightness is on this sheet, and its one hue is in its corners' tints.
    Tinted(usize),
}

/// The texels of a page that one surface reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cutting {
    page: usize,
    corner: [u32; 2],
    size: [u32; 2],
}

/// A sheet that is being filled.
struct OpenSheet {
    number: usize,
    /// For each column, how many rows are taken.
    heights: Vec<u32>,
}

pub struct Lightmaps<'a> {
    pages: &'a [Page],
    pub sheets: Vec<Image>,
    /// For coloured light, and for tinted light.
    open: [Option<OpenSheet>; 2],
    /// The sheet and the corner of what has been copied, by whether it is tinted too.
    places: BTreeMap<(Cutting, bool), (usize, [u32; 2])>,
}

impl<'a> Lightmaps<'a> {
    pub fn new(map: &'a Map) -> Self {
        Self {
            pages: &map.lightmaps.records,
            sheets: Vec::new(),
            open: [None, None],
            places: BTreeMap::new(),
        }
    }

    /// Copies the light of `shape` from `page` to a sheet, and moves its coordinates there.
    pub fn add(&mut self, shape: &mut Shape, page: usize, may_tint: bool) -> Result<Light> {
        let cutting = Cutting::under(shape, page);
        let texels = self.texels(cutting);
        let hue = single_hue(&texels).filter(|_| may_tint);
        let key = (cutting, hue.is_some());
        if !self.places.contains_key(&key) {
            let place = self.copy(&texels, cutting.size, hue.is_some())?;
            self.places.insert(key, place);
        }
        let (sheet, corner) = self.places[&key];
        let [from, size, to, sheet_size] = [cutting.corner, cutting.size, corner, self.sheets[sheet].size]
            .map(|pair| UVec2::from(pair).as_vec2());
        for corner in &mut shape.corners {
            // Filtering must not reach a neighbour's texels.
            let within = (corner.lightmap * LIGHTMAP_SIDE as f32 - from).clamp(Vec2::splat(0.5), size - 0.5);
            corner.lightmap = (to + within) / sheet_size;
            corner.tint = hue.unwrap_or(Vec3::ONE);
        }
        Ok(if hue.is_some() { Light::Tinted(sheet) } else { Light::Colored(sheet) })
    }

    fn texels(&self, Cutting { page, corner: [left, top], size: [width, height] }: Cutting) -> Vec<[u8; 3]> {
        let row = |y: u32| &self.pages[page][y as usize * LIGHTMAP_SIDE + left as usize..][..width as usize];
        (top..top + height).flat_map(row).copied().map(brighten).collect()
    }

    fn copy(&mut self, texels: &[[u8; 3]], size: [u32; 2], is_tinted: bool) -> Result<(usize, [u32; 2])> {
        let sheet_size = if is_tinted { TINTED_SHEET } else { COLORED_SHEET };
        let open = &mut self.open[usize::from(is_tinted)];
        let (number, [left, top]) = loop {
            if let Some(place) = open.as_mut().and_then(|open| open.take(size, sheet_size[1])) {
                break place;
            }
            ensure!(self.sheets.len() < MOST_SHEETS, "its light maps fill more than {MOST_SHEETS} textures");
            *open = Some(OpenSheet { number: self.sheets.len(), heights: vec![0; sheet_size[0] as usize] });
            let black = vec![[0, 0, 0, u8::MAX]; (sheet_size[0] * sheet_size[1]) as usize];
            self.sheets.push(Image { size: sheet_size, texels: black });
        };
        for (index, &[red, green, blue]) in (0..).zip(texels) {
            let place = (top + index / size[0]) * sheet_size[0] + left + index % size[0];
            self.sheets[number].texels[place as usize] = [red, green, blue, u8::MAX];
        }
        Ok((number, [left, top]))
    }
}

impl Cutting {
    fn under(shape: &Shape, page: usize) -> Self {
        /// Coordinates are meant to be at texels' centres, and rounding should not add a row.
        const SLACK: f32 = 0.01;
        let places = shape.corners.iter().map(|corner| corner.lightmap * LIGHTMAP_SIDE as f32 - 0.5);
        let last_texel = UVec2::splat(LIGHTMAP_SIDE as u32 - 1);
        let first = (places.clone().fold(Vec2::MAX, Vec2::min) + SLACK).as_uvec2().min(last_texel);
        let last = (places.fold(Vec2::MIN, Vec2::max) - SLACK).ceil().as_uvec2().clamp(first, last_texel);
        Self { page, corner: first.into(), size: (last - first + 1).into() }
    }
}

impl OpenSheet {
    /// Takes the highest place that is free, and returns it with the sheet's number.
    fn take(&mut self, [width, height]: [u32; 2], rows: u32) -> Option<(usize, [u32; 2])> {
        let tops =
            self.heights.windows(width as usize).map(|columns| columns.iter().copied().fold(0, u32::max));
        let (top, left) = tops.zip(0..).min().filter(|(top, _)| top + height <= rows)?;
        self.heights[left as usize..][..width as usize].fill(top + height);
        Some((self.number, [left, top]))
    }
}

/// The colour that, times each texel's greatest channel, is near enough to all of them.
fn single_hue(texels: &[[u8; 3]]) -> Option<Vec3> {
    let mut texels = texels.iter().map(|texel| Vec3::from(texel.map(f32::from)));
    let sum: Vec3 = texels.clone().map(|texel| texel * texel.max_element()).sum();
    let hue = if sum == Vec3::ZERO { Vec3::ONE } else { sum / sum.max_element() };
    texels.all(|texel| texel.abs_diff_eq(hue * texel.max_element(), TOLERANCE)).then_some(hue)
}
