//! Texture objects. Their texels stay in main memory, in the GS's formats, and travel by DMA reference.

mod environment;
mod format;
mod image;
mod level;
mod parameters;
mod pictures;
mod quantizer;
mod stamp;

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Ref, RefCell};

use ps2_hw::gs::{Clamp, Psm, Tex0, Tex1, TexFunction};

pub use environment::{Lit, Pass, Purpose};
pub use format::{BaseFormat, Palette};
pub use image::{Image, Residence};
pub use level::{Level, widen};
pub use parameters::Parameters;
pub use pictures::Pictures;
pub use stamp::{Sheet, Stamp};

use self::environment::Variant;
use self::image::Look;
use crate::error::{Error, Result};
use crate::memory::Named;
use crate::state::{Capabilities, Extras, State, Texturing};
use crate::types::*;

/// The GS's limit.
pub const MAX_SIZE: usize = 1024;
pub const MAX_LEVELS: usize = MAX_SIZE.ilog2() as usize + 1;
pub const CUBE_FACES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    OneD,
    TwoD,
    Cube,
}

impl Target {
    pub fn named(name: GLenum) -> Result<Self> {
        match name {
            GL_TEXTURE_1D => Ok(Self::OneD),
            GL_TEXTURE_2D => Ok(Self::TwoD),
            GL_TEXTURE_CUBE_MAP_ARB => Ok(Self::Cube),
            _ => Err(Error::InvalidEnum),
        }
    }

    /// The target and the face that a call about pictures names.
    pub fn of_picture(name: GLenum) -> Result<(Self, usize)> {
        match name.wrapping_sub(GL_TEXTURE_CUBE_MAP_POSITIVE_X_ARB) as usize {
            face @ 0..CUBE_FACES => Ok((Self::Cube, face)),
            _ => Self::named(name)
                .ok()
                .filter(|&target| target != Self::Cube)
                .zip(Some(0))
                .ok_or(Error::InvalidEnum),
        }
    }

    pub fn of_proxy(name: GLenum) -> Option<Self> {
        [Self::OneD, Self::TwoD].get(name.wrapping_sub(GL_PROXY_TEXTURE_1D) as usize).copied()
    }

    /// Its place in [`Texturing::bound`], for the unit that calls are about.
    pub fn binding(self, state: &State) -> usize {
        if self == Self::TwoD && state.texturing.unit == 1 { Texturing::SECOND } else { self as usize }
    }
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

/// A texture's own palette.
#[derive(Default)]
pub struct ColorTable {
    /// One level, in the order of a CLUT.
    pub colors: Pictures,
    pub entries: usize,
    pub internal_format: GLenum,
}

/// The first pass's sampling, for as long as nothing that it depends on changes.
struct Remembered {
    mode: GLenum,
    capacity: u32,
    sampling: Sampling,
}

#[repr(C)]
pub struct Texture {
    remembered: RefCell<Option<Remembered>>,
    /// Settled by its first binding.
    pub target: Option<Target>,
    pub parameters: Parameters,
    pictures: Pictures,
    /// A cube map's other faces.
    faces: Option<Box<[Pictures; CUBE_FACES - 1]>>,
    pub table: Option<Box<ColorTable>>,
}

/// How the GS is to read a texture in one pass.
pub struct Sampling {
    pub image: Rc<Image>,
    pub clut: Option<Rc<Image>>,
    pub pass: Pass,
    /// All but where the image and its palette are.
    pub tex0: Tex0,
    pub tex1: Tex1,
    pub clamp: Clamp,
    pub priority: u8,
}

impl Texture {
    pub fn new(target: Option<Target>) -> Self {
        Self {
            remembered: RefCell::new(None),
            target,
            parameters: Parameters::DEFAULT,
            pictures: Pictures::default(),
            faces: None,
            table: None,
        }
    }

    pub fn face(&self, face: usize) -> Option<&Pictures> {
        if face == 0 { Some(&self.pictures) } else { self.faces.as_ref()?.get(face - 1) }
    }

    pub fn face_mut(&mut self, face: usize) -> Result<&mut Pictures> {
        self.forget();
        if face == 0 {
            return Ok(&mut self.pictures);
        }
        let faces = self.faces.take().map_or_else(|| Box::try_new(Default::default()), Ok)?;
        Ok(&mut self.faces.insert(faces)[face - 1])
    }

    pub fn remember(&self, sampling: Sampling, environment: &Texturing, capacity: u32) {
        // `GL_BLEND` depends on the environment's colour too.
        if self.target == Some(Target::TwoD) && environment.modes[0] != GL_BLEND {
            self.remembered.replace(Some(Remembered { mode: environment.modes[0], capacity, sampling }));
        }
    }

    /// For any change to it.
    pub fn forget(&mut self) {
        *self.remembered.get_mut() = None;
    }

    pub fn is_resident(&self) -> bool {
        self.pictures.place().is_some()
    }

    pub fn is_complete(&self, face: usize) -> bool {
        let Some(pictures) = self.face(face) else { return false };
        let has_colors = |(shape, _): &(Shape, Level)| {
            let clut = self.table.as_ref().and_then(|table| table.colors.level(0));
            // A CLUT of one block is too small for eight bits.
            let suits = |(_, clut): &(Shape, Level)| shape.base.psm() == Psm::T4 || clut.blocks() > 1;
            !shape.base.is_indexed() || clut.is_some_and(suits)
        };
        pictures.level(0).is_some_and(has_colors) && pictures.levels_in_use(&self.parameters).is_some()
    }

    /// The palette that a picture of `shape` uses, if any, and the format of its colours.
    fn colors(&self, shape: &Shape) -> (Option<&ColorTable>, BaseFormat) {
        let table = self.table.as_deref().filter(|_| shape.base.is_indexed());
        (table, table.and_then(|table| BaseFormat::of(table.internal_format)).unwrap_or(shape.base))
    }

    /// Whether `environment` is one that the GS does not have for this texture.
    pub fn takes_two_passes(&self, face: usize, environment: &Texturing) -> bool {
        let Some((shape, _)) = self.face(face).and_then(|pictures| pictures.level(0)) else { return false };
        let (_, base) = self.colors(shape);
        let (pass, ..) = environment::pass(environment, base, Purpose::First);
        pass.has_second
    }

    /// For a complete face. The image takes at most `capacity` blocks.
    pub fn sampling(
        &self,
        face: usize,
        environment: &Texturing,
        purpose: Purpose,
        capacity: u32,
    ) -> Result<Sampling> {
        let pictures = self.face(face).ok_or(Error::InvalidOperation)?;
        let (levels, (shape, _)) =
            pictures.levels_in_use(&self.parameters).zip(pictures.level(0)).ok_or(Error::InvalidOperation)?;
        let (table, base) = self.colors(shape);
        let (mut pass, variant, tex0) = environment::pass(environment, base, purpose);
        let slot = match purpose {
            Purpose::First => 0,
            Purpose::Second => 1,
            Purpose::Factor { .. } if self.is_grey() => Pictures::CHANNELS,
            Purpose::Factor { channel, .. } => Pictures::CHANNELS + usize::from(channel),
        };
        // A grey texture's channels are all the same.
        let variant = match variant {
            Variant::Factor(_) if self.is_grey() => Variant::Factor(0),
            Variant::MeanFactor(_) if self.is_grey() => Variant::MeanFactor(0),
            _ => variant,
        };
        Error::InvalidOperation
            .unless(variant == Variant::Plain || table.is_some() || pictures.in_vram.is_none())?;
        let clut = table
            .map(|table| table.colors.image(slot, Look::of(variant.for_clut(), 0..1), u32::MAX))
            .transpose()?;
        let image = match clut {
            Some(_) => pictures.image(0, Look::of(Variant::Plain, levels), capacity)?,
            None => pictures.image(
                slot,
                Look { border: self.parameters.border(), ..Look::of(variant, levels) },
                capacity,
            )?,
        };
        let clut = clut.or_else(|| image.clut.clone());

        let tex1 = self.parameters.tex1(image.levels.len());
        let mut clamp = self.parameters.clamp();
        if self.target == Some(Target::Cube) {
            clamp = Parameters { wrap: [GL_CLAMP; 2], ..self.parameters }.clamp();
        }
        pass.size = image.size();
        pass.needs_lod = self.parameters.needs_footprint();
        let tex0 = image.describe(tex0);
        let priority = self.parameters.priority_byte();
        Ok(Sampling { image, clut, pass, tex0, tex1, clamp, priority })
    }

    /// Whether it has colours of its own, and not only alpha.
    pub fn has_color(&self) -> bool {
        self.pictures.level(0).is_some_and(|(shape, _)| shape.base != BaseFormat::Alpha)
    }

    pub fn is_grey(&self) -> bool {
        !self.is_colored() && self.pictures.level(0).is_some_and(|(shape, _)| !shape.base.is_indexed())
    }

    pub fn is_colored(&self) -> bool {
        self.pictures
            .level(0)
            .is_some_and(|(shape, _)| matches!(shape.base, BaseFormat::Rgb | BaseFormat::Rgba))
    }

    /// How the second unit reads it: the first level alone, and to modulate, one `channel` of that.
    pub fn second_sampling(&self, mode: GLenum, channel: u8, capacity: u32) -> Result<Sampling> {
        let (shape, level) = self.pictures.level(0).ok_or(Error::InvalidOperation)?;
        let variant = match (mode, shape.base) {
            (GL_MODULATE, BaseFormat::Alpha) | (_, BaseFormat::Index4 | BaseFormat::Index8) => {
                return Err(Error::UnsupportedSecondTexture);
            }
            // The alpha of one that is only in the GS is not its brightness.
            (GL_MODULATE, _) if self.is_colored() && self.pictures.in_vram.is_some() => {
                return Err(Error::UnsupportedSecondTexture);
            }
            (GL_MODULATE, _) => Variant::Shade(channel),
            _ if level.psm == Psm::T8 => Variant::Direct,
            _ => Variant::Plain,
        };
        let image = self.pictures.image(
            Pictures::CHANNELS + usize::from(channel),
            Look::of(variant, 0..1),
            capacity,
        )?;
        let tex0 = image.describe(Tex0::new().with_tfx(TexFunction::Decal).with_tcc(true));
        let tex1 = Tex1::new().with_lcm(true).with_mmag(self.parameters.mag_filter == GL_LINEAR);
        Ok(Sampling {
            image,
            clut: None,
            pass: Pass::UNTEXTURED,
            tex0,
            tex1,
            clamp: self.parameters.clamp(),
            priority: self.parameters.priority_byte(),
        })
    }
}

pub struct Textures {
    pub named: Named<Texture>,
    /// Those of name zero, by target.
    defaults: [Texture; 3],
    /// By target and level.
    pub proxies: [[Option<Shape>; MAX_LEVELS]; 2],
}

impl Textures {
    const TARGETS: [Target; 4] = [Target::OneD, Target::TwoD, Target::Cube, Target::TwoD];
    pub const BINDINGS: usize = Self::TARGETS.len();

    pub fn new() -> Self {
        let defaults = core::array::from_fn(|index| Texture::new(Some(Self::TARGETS[index])));
        Self { named: Named::default(), defaults, proxies: [[None; MAX_LEVELS]; 2] }
    }

    #[inline]
    pub fn at(&self, state: &State, binding: usize) -> &Texture {
        self.named
            .get(state.texturing.bound[binding])
            .unwrap_or(&self.defaults[Self::TARGETS[binding] as usize])
    }

    pub fn at_mut(&mut self, state: &State, binding: usize) -> &mut Texture {
        let default = &mut self.defaults[Self::TARGETS[binding] as usize];
        let texture = self.named.get_mut(state.texturing.bound[binding]).unwrap_or(default);
        texture.forget();
        texture
    }

    /// How the first unit's texture was last sampled, if it is 2D, is the only one, and would be sampled so again.
    #[inline]
    pub fn last_sampling(&self, state: &State, capacity: u32) -> Option<Ref<'_, Sampling>> {
        if !state.has(Capabilities::TEXTURE_2D)
            || state.uses(Extras::CUBE_MAP | Extras::SECOND_TEXTURE | Extras::SEPARATE_SPECULAR)
        {
            return None;
        }
        let remembered = self.at(state, Target::TwoD as usize).remembered.borrow();
        let holds = |old: &&Remembered| (old.mode, old.capacity) == (state.texturing.modes[0], capacity);
        Ref::filter_map(remembered, |old| old.as_ref().filter(holds).map(|old| &old.sampling)).ok()
    }

    pub fn bound(&self, state: &State, target: Target) -> &Texture {
        self.at(state, target.binding(state))
    }

    pub fn bound_mut(&mut self, state: &State, target: Target) -> &mut Texture {
        self.at_mut(state, target.binding(state))
    }

    /// The first unit's texture, if texturing is on and `face` of it is complete.
    pub fn active(&self, state: &State, face: usize) -> Option<&Texture> {
        let targets = [
            (state.uses(Extras::CUBE_MAP), Target::Cube),
            (state.has(Capabilities::TEXTURE_2D), Target::TwoD),
            (state.has(Capabilities::TEXTURE_1D), Target::OneD),
        ];
        let (_, target) = targets.into_iter().find(|&(is_on, _)| is_on)?;
        Some(self.at(state, target as usize)).filter(|texture| texture.is_complete(face))
    }

    pub fn on_second_unit(&self, state: &State) -> Option<&Texture> {
        let texture = state.uses(Extras::SECOND_TEXTURE).then(|| self.at(state, Texturing::SECOND));
        texture.filter(|texture| texture.is_complete(0))
    }
}
