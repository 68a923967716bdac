//! Texture objects. Their texels stay in main memory, in the GS's formats, and travel by DMA reference.

mod environment;
mod format;
mod image;

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use ps2_hw::gs::{Clamp, MinFilter, Tex0, Tex1, Wrap};

pub use environment::Pass;
pub use format::{BaseFormat, Palette};
pub use image::{Image, Level};

use self::environment::Variant;
use crate::context::{Error, Result};
use crate::math::{Vector, ZERO};
use crate::memory::{self, Named};
use crate::picture::Picture;
use crate::state::{Capabilities, State, Texturing};
use crate::types::*;

/// The GS's limit.
pub const MAX_SIZE: usize = 1024;
pub const MAX_LEVELS: usize = MAX_SIZE.ilog2() as usize + 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    OneD,
    TwoD,
}

impl Target {
    pub fn named(name: GLenum) -> Result<Self> {
        match name {
            GL_TEXTURE_1D => Ok(Self::OneD),
            GL_TEXTURE_2D => Ok(Self::TwoD),
            _ => Err(Error::InvalidEnum),
        }
    }

    pub fn of_proxy(name: GLenum) -> Option<Self> {
        [Self::OneD, Self::TwoD].get(name.wrapping_sub(GL_PROXY_TEXTURE_1D) as usize).copied()
    }
}

#[derive(Clone, Copy)]
pub struct Parameters {
    pub min_filter: GLenum,
    pub mag_filter: GLenum,
    /// For s and t.
    pub wrap: [GLenum; 2],
    pub border_color: Vector,
    pub priority: f32,
}

/// A level as the program specified it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// Without the border.
    pub size: [usize; 2],
    pub border: usize,
    pub internal_format: GLenum,
    pub base: BaseFormat,
}

/// An image, after what it was made as and from how many levels.
type Made = (Variant, usize, Rc<Image>);

pub struct Texture {
    /// Settled by its first binding.
    pub target: Option<Target>,
    pub parameters: Parameters,
    levels: Vec<Option<(Shape, Level)>>,
    /// What the GS is given, made when first drawn with: one for each pass.
    images: RefCell<[Option<Made>; 2]>,
}

/// How the GS is to read a texture in one pass.
pub struct Sampling {
    pub image: Rc<Image>,
    pub pass: Pass,
    pub tex0: Tex0,
    pub tex1: Tex1,
    pub clamp: Clamp,
}

impl Texture {
    pub fn new(target: Option<Target>) -> Self {
        let parameters = Parameters {
            min_filter: GL_NEAREST_MIPMAP_LINEAR,
            mag_filter: GL_LINEAR,
            wrap: [GL_REPEAT; 2],
            border_color: ZERO,
            priority: 1.0,
        };
        Self { target, parameters, levels: Vec::new(), images: RefCell::default() }
    }

    pub fn level(&self, index: usize) -> Option<&(Shape, Level)> {
        self.levels.get(index)?.as_ref()
    }

    pub fn is_resident(&self) -> bool {
        self.images.borrow()[0].as_ref().is_some_and(|(.., image)| image.place.get().is_some())
    }

    /// Replaces a level with a black one.
    pub fn define(&mut self, index: usize, shape: Shape) -> Result {
        self.images.take();
        while self.levels.len() <= index {
            memory::push(&mut self.levels, None)?;
        }
        self.levels[index] = None;
        if !shape.size.contains(&0) {
            self.levels[index] = Some((shape, Level::new(shape.size, shape.base.psm())?));
        }
        Ok(())
    }

    /// Writes `picture` into a level, with its corner at `offset`. What falls on the border is dropped.
    pub fn write(&mut self, index: usize, offset: [i32; 2], picture: &Picture) -> Result {
        self.images.take();
        match self.levels.get_mut(index) {
            Some(Some((shape, level))) => level.write(shape.base, offset, picture),
            _ => Ok(()),
        }
    }

    /// How many levels the filter reads, if all of them are there and agree.
    fn levels_in_use(&self) -> Option<usize> {
        let (first, _) = self.level(0)?;
        if matches!(self.parameters.min_filter, GL_NEAREST | GL_LINEAR) {
            return Some(1);
        }
        let count = first.size[0].max(first.size[1]).ilog2() as usize + 1;
        let expected = |index: usize| Shape { size: first.size.map(|side| (side >> index).max(1)), ..*first };
        (1..count)
            .all(|index| self.level(index).is_some_and(|(shape, _)| *shape == expected(index)))
            .then_some(count)
    }

    /// For a complete texture. The image takes at most `capacity` blocks.
    pub fn sampling(&self, environment: &Texturing, second: bool, capacity: u32) -> Result<Sampling> {
        let (count, (shape, _)) = self.levels_in_use().zip(self.level(0)).ok_or(Error::InvalidOperation)?;
        let (mut pass, variant, tex0) = environment::pass(environment, shape.base, second);
        let image = match &mut self.images.borrow_mut()[usize::from(second)] {
            Some((made_as, made_of, image)) if (*made_as, *made_of) == (variant, count) => image.clone(),
            stale => {
                *stale = None;
                let levels = self.levels[..count].iter().flatten().map(|(_, level)| level);
                let image = Rc::try_new(Image::new(levels, shape.base, variant, capacity)?)?;
                stale.insert((variant, count, image)).2.clone()
            }
        };

        let Parameters { min_filter, mag_filter, wrap, .. } = self.parameters;
        (pass.size, pass.needs_lod) = (image.size(), min_filter != mag_filter);
        let tex1 = Tex1::new().with_mxl(image.levels.len() as u32 - 1).with_mmag(mag_filter == GL_LINEAR);
        let [s, t] = wrap.map(|mode| if mode == GL_REPEAT { Wrap::Repeat } else { Wrap::Clamp });
        Ok(Sampling {
            image,
            pass,
            tex0,
            tex1: tex1.with_mmin(minification(min_filter)),
            clamp: Clamp::new().with_wms(s).with_wmt(t),
        })
    }
}

fn minification(filter: GLenum) -> MinFilter {
    match filter {
        GL_NEAREST => MinFilter::Nearest,
        GL_LINEAR => MinFilter::Linear,
        GL_NEAREST_MIPMAP_NEAREST => MinFilter::NearestMipmapNearest,
        GL_NEAREST_MIPMAP_LINEAR => MinFilter::NearestMipmapLinear,
        GL_LINEAR_MIPMAP_NEAREST => MinFilter::LinearMipmapNearest,
        _ => MinFilter::LinearMipmapLinear,
    }
}

pub struct Textures {
    pub named: Named<Texture>,
    /// Those of name zero, by target.
    defaults: [Texture; 2],
    /// By target and level.
    pub proxies: [[Option<Shape>; MAX_LEVELS]; 2],
}

impl Textures {
    pub fn new() -> Self {
        let defaults = [Target::OneD, Target::TwoD].map(|target| Texture::new(Some(target)));
        Self { named: Named::default(), defaults, proxies: [[None; MAX_LEVELS]; 2] }
    }

    pub fn bound(&self, state: &State, target: Target) -> &Texture {
        self.named.get(state.texturing.bound[target as usize]).unwrap_or(&self.defaults[target as usize])
    }

    pub fn bound_mut(&mut self, state: &State, target: Target) -> &mut Texture {
        self.named
            .get_mut(state.texturing.bound[target as usize])
            .unwrap_or(&mut self.defaults[target as usize])
    }

    /// The texture to draw with, if texturing is on and the texture is complete.
    pub fn active(&self, state: &State) -> Option<&Texture> {
        let targets = [(Capabilities::TEXTURE_2D, Target::TwoD), (Capabilities::TEXTURE_1D, Target::OneD)];
        let (_, target) = targets.into_iter().find(|&(capability, _)| state.has(capability))?;
        Some(self.bound(state, target)).filter(|texture| texture.levels_in_use().is_some())
    }
}
