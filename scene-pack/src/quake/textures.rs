//! Finds a level's images, and makes a texture of 256 colours for each way in which one is used.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use scene_format::Mipmaps;
use scene_format::level::Texture;

use super::assets::{Assets, normalize};
use super::fog;
use super::script::without_extension;
use crate::import::{image, tga};
use crate::texels::{self, Density};
use crate::{Image, Notes};

const MOST_TEXTURES: usize = 1024;
/// Past this, the largest textures are halved.
const MOST_TEXEL_BYTES: usize = 10 << 20;
/// In the order that they are tried, after the type that the name itself has.
const IMAGE_TYPES: [&str; 4] = ["tga", "jpg", "jpeg", "png"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    File(String),
    Lightmap(usize),
    Fog,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Opaque,
    WithAlpha,
    /// White, with `offset + gain * brightness` for alpha, by which the GS can multiply in one pass.
    Factor {
        offset: u8,
        gain: u8,
    },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub origin: Origin,
    pub usage: Usage,
    pub is_clamped: bool,
}

pub struct Textures<'a> {
    assets: &'a mut Assets,
    lightmaps: &'a [Image],
    fog: LazyCell<Image>,
    largest_side: u32,
    /// By name, each no larger than a texture. `None` if it could not be had.
    images: BTreeMap<String, Option<Image>>,
    /// By their numbers. One with no density gets no mipmaps.
    requests: Vec<(Request, Option<Density>)>,
}

impl<'a> Textures<'a> {
    pub fn new(assets: &'a mut Assets, lightmaps: &'a [Image], largest_side: u32) -> Self {
        Self {
            assets,
            lightmaps,
            fog: LazyCell::new(fog::table),
            largest_side,
            images: BTreeMap::new(),
            requests: Vec::new(),
        }
    }

    /// Reads an image, unless that has been tried. `None` if it is missing or damaged.
    pub fn load(&mut self, name: &str, notes: &mut Notes) -> Result<Option<Origin>> {
        let name = normalize(name);
        if !self.images.contains_key(&name) {
            ensure!(self.images.len() < MOST_TEXTURES, "the map has more than {MOST_TEXTURES} images");
            let image =
                self.decode(&name).map_err(|error| notes.insert(format!("{error:#}; it is left out")));
            let image =
                image.ok().map(|image| texels::fit(&image, Mipmaps::SMALLEST_SIDE, self.largest_side));
            self.images.insert(name.clone(), image);
        }
        Ok(self.images[&name].is_some().then_some(Origin::File(name)))
    }

    fn decode(&mut self, name: &str) -> Result<Image> {
        let stem = without_extension(name);
        for file in
            [name.into()].into_iter().chain(IMAGE_TYPES.map(|extension| format!("{stem}.{extension}")))
        {
            if let Some(bytes) = self.assets.read(&file)? {
                return if file.ends_with(".tga") { tga::decode(&bytes) } else { image::decode(&bytes) }
                    .context(file);
            }
        }
        anyhow::bail!("no image is called {stem}")
    }

    fn image(&self, origin: &Origin) -> &Image {
        match origin {
            Origin::File(name) => {
                self.images[name].as_ref().expect("only an image that loaded has an origin")
            }
            Origin::Lightmap(sheet) => &self.lightmaps[*sheet],
            Origin::Fog => &self.fog,
        }
    }

    pub fn is_grey(&self, origin: &Origin) -> bool {
        /// JPEG leaves a little colour in a grey picture.
        const TOLERANCE: u8 = 6;
        let is_grey = |&[red, green, blue, _]: &[u8; 4]| {
            red.max(green).max(blue) - red.min(green).min(blue) <= TOLERANCE
        };
        self.image(origin).texels.iter().all(is_grey)
    }

    pub fn number(&mut self, request: Request) -> Result<u16> {
        let number =
            self.requests.iter().position(|(other, _)| *other == request).unwrap_or(self.requests.len());
        ensure!(number < MOST_TEXTURES, "the map has more than {MOST_TEXTURES} textures and light maps");
        if number == self.requests.len() {
            self.requests.push((request, None));
        }
        Ok(number as u16)
    }

    /// For the caller to add its triangles to. The texture then gets mipmaps.
    pub fn density(&mut self, number: u16) -> &mut Density {
        self.requests[usize::from(number)].1.get_or_insert_default()
    }

    /// The records and their texels.
    pub fn finish(&self, notes: &mut Notes) -> (Vec<Texture>, Vec<u8>) {
        let largest_side = self.side_that_fits();
        if largest_side < self.largest_side {
            notes.insert(format!("textures are reduced to {largest_side} a side, to fit in memory"));
        }
        let mut texels = Vec::new();
        let mut textures = Vec::new();
        for (Request { origin, usage, is_clamped }, density) in &self.requests {
            let source = self.image(origin);
            let mut image = Image {
                size: source.size,
                texels: source.texels.iter().map(|&texel| usage.apply(texel)).collect(),
            };
            if let Origin::File(_) = origin {
                image = texels::fit(&image, Mipmaps::SMALLEST_SIDE, largest_side);
            }
            let size = image.size;
            let mipmaps =
                if density.is_some() { (size[0].min(size[1]) / Mipmaps::SMALLEST_SIDE).ilog2() } else { 0 };
            let first_texel = texels.len() as u32;
            let mut palette = texels::append(&mut texels, size, &[([0, 0], image)], mipmaps);
            if let Usage::Factor { offset, gain } = *usage {
                palette = palette.map(|[brightness, ..]| factor_color(offset, gain, brightness));
            }
            textures.push(Texture {
                palette,
                size: size.map(|side| side as u16),
                first_texel,
                mipmaps: mipmaps as u16,
                is_clamped: (*is_clamped).into(),
                density: density.map_or(0.0, |density| density.of(size)),
            });
        }
        (textures, texels)
    }

    fn side_that_fits(&self) -> u32 {
        let bytes = |largest: u32| -> usize {
            let sizes = self.requests.iter().map(|(request, _)| self.image(&request.origin).size);
            // Mipmaps add a third.
            sizes.map(|[width, height]| (width.min(largest) * height.min(largest)) as usize * 4 / 3).sum()
        };
        let mut side = self.largest_side;
        while side > Mipmaps::SMALLEST_SIDE && bytes(side) > MOST_TEXEL_BYTES {
            side /= 2;
        }
        side
    }
}

impl Usage {
    fn apply(self, [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
        let brightness = red.max(green).max(blue);
        match self {
            Self::Opaque => [red, green, blue, u8::MAX],
            Self::WithAlpha => [red, green, blue, alpha],
            Self::Factor { .. } => [brightness, brightness, brightness, u8::MAX],
        }
    }
}

fn factor_color(offset: u8, gain: u8, brightness: u8) -> [u8; 4] {
    /// The alpha that the GS takes for 1. It can go to nearly twice that.
    const UNIT: f32 = 128.0;
    let factor = f32::from(offset) + f32::from(gain) * f32::from(brightness) / 255.0;
    [u8::MAX, u8::MAX, u8::MAX, (factor * UNIT).round() as u8]
}
