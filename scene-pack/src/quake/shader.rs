//! What a material's script asks for, which the game calls a shader.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use scene_format::level::{Effect, Factor, MOST_EFFECTS, Wave};

use super::bsp::to_scene;
use super::script::{Definition, Statement};
use super::tokens::number;
use crate::Notes;

const MOST_STAGES: usize = 8;
const MOST_FRAMES: usize = 16;

pub const OPAQUE: [Factor; 2] = [Factor::ONE, Factor::ZERO];
pub const FILTER: [Factor; 2] = [Factor::DESTINATION_COLOR, Factor::ZERO];

/// The order of drawing, by the game's numbers.
pub mod sort {
    pub const OPAQUE: u32 = 3;
    pub const DECAL: u32 = 4;
    pub const SEE_THROUGH: u32 = 5;
    pub const FOG: u32 = 7;
    pub const BLENDED: u32 = 9;
    pub const NAMED: [(&str, u32); 9] = [
        ("portal", 1),
        ("sky", 2),
        ("opaque", OPAQUE),
        ("decal", DECAL),
        ("seethrough", SEE_THROUGH),
        ("banner", 6),
        ("underwater", 8),
        ("additive", 10),
        ("nearest", 16),
    ];
}

#[derive(Default)]
pub struct Shader {
    pub name: String,
    pub stages: Vec<Stage>,
    pub shown_sides: Sides,
    pub sort: Option<u32>,
    /// It lies in the plane of another surface, and must show over that.
    pub is_decal: bool,
    pub deformations: Vec<Effect>,
    pub sky: Option<Sky>,
    pub fog: Option<Fog>,
    /// No script defines it, so it is an image with the map's light.
    pub is_implicit: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sides {
    #[default]
    Front,
    Back,
    Both,
}

pub struct Sky {
    /// What the names of the box's six images start with.
    pub far_box: Option<String>,
    pub cloud_height: f32,
}

#[derive(Clone, Copy)]
pub struct Fog {
    pub color: Vec3,
    /// Nothing shows through so much of it.
    pub opaque_distance: f32,
}

#[derive(Clone, PartialEq)]
pub enum Picture {
    White,
    Lightmap,
    /// The table that gives any fog its thickness.
    Fog,
    /// One, or the frames of an animation.
    Images(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Coordinates {
    Texture,
    Lightmap,
    Reflection,
    /// The dot products of the position with these.
    Projected([Vec3; 2]),
}

/// Where a stage's colour or alpha comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Constant,
    Vertex,
    InverseVertex,
    Wave(Wave),
}

#[derive(Clone, Copy, PartialEq)]
pub enum AlphaTest {
    AboveZero,
    BelowHalf,
    AtLeastHalf,
}

#[derive(Clone)]
pub struct Stage {
    pub picture: Picture,
    pub frame_rate: f32,
    pub is_clamped: bool,
    pub coordinates: Coordinates,
    pub motions: Vec<Effect>,
    pub blend: [Factor; 2],
    pub color: Source,
    /// `None` follows the colour if that is the vertex's.
    pub alpha: Option<Source>,
    /// For the sources that are constant.
    pub constant: Vec4,
    pub alpha_test: Option<AlphaTest>,
    /// Even if it is blended.
    pub writes_depth: bool,
    /// It covers only the pixels that an earlier stage drew.
    pub needs_equal_depth: bool,
}

impl Stage {
    pub fn of(picture: Picture) -> Self {
        Self {
            coordinates: if picture == Picture::Lightmap {
                Coordinates::Lightmap
            } else {
                Coordinates::Texture
            },
            picture,
            frame_rate: 0.0,
            is_clamped: false,
            motions: Vec::new(),
            blend: OPAQUE,
            color: Source::Constant,
            alpha: None,
            constant: Vec4::ONE,
            alpha_test: None,
            writes_depth: false,
            needs_equal_depth: false,
        }
    }

    /// `None` if it cannot be done.
    fn apply(&mut self, words: &[&str]) -> Option<()> {
        let images = |names: &[&str]| {
            Picture::Images(names.iter().take(MOST_FRAMES).map(|&name| name.into()).collect())
        };
        match *words {
            ["map", "$lightmap", ..] => {
                self.picture = Picture::Lightmap;
                self.coordinates = Coordinates::Lightmap;
            }
            ["map", "$whiteimage" | "*white", ..] => self.picture = Picture::White,
            [keyword @ ("map" | "clampmap"), name, ..] => {
                self.picture = images(&[name]);
                self.is_clamped = keyword == "clampmap";
            }
            ["animmap", rate, ref names @ ..] if !names.is_empty() => {
                self.picture = images(names);
                self.frame_rate = number(rate);
            }
            ["blendfunc", "add", ..] => self.blend = [Factor::ONE; 2],
            ["blendfunc", "filter", ..] => self.blend = FILTER,
            ["blendfunc", "blend", ..] => self.blend = [Factor::SOURCE_ALPHA, Factor::ONE_MINUS_SOURCE_ALPHA],
            ["blendfunc", source, destination, ..] => self.blend = [factor(source)?, factor(destination)?],
            ["rgbgen", "identity" | "identitylighting" | "entity", ..] => self.color = Source::Constant,
            ["rgbgen", "vertex" | "exactvertex" | "lightingdiffuse", ..] => self.color = Source::Vertex,
            ["rgbgen", "oneminusvertex", ..] => self.color = Source::InverseVertex,
            ["rgbgen", "wave", ref rest @ ..] => self.color = Source::Wave(wave(rest)?),
            ["rgbgen", "const", ref rest @ ..] => {
                self.constant = Vec3::from(numbers(rest)?).extend(self.constant.w)
            }
            ["alphagen", "identity" | "entity", ..] => self.alpha = Some(Source::Constant),
            ["alphagen", "vertex", ..] => self.alpha = Some(Source::Vertex),
            ["alphagen", "oneminusvertex", ..] => self.alpha = Some(Source::InverseVertex),
            ["alphagen", "wave", ref rest @ ..] => self.alpha = Some(Source::Wave(wave(rest)?)),
            ["alphagen", "const", alpha, ..] => {
                self.alpha = Some(Source::Constant);
                self.constant.w = number(alpha);
            }
            ["alphagen", "lightingspecular", ..] => {
                // Most of a surface is away from its highlight.
                self.constant.w = 0.0;
                return None;
            }
            ["alphafunc", "gt0", ..] => self.alpha_test = Some(AlphaTest::AboveZero),
            ["alphafunc", "lt128", ..] => self.alpha_test = Some(AlphaTest::BelowHalf),
            ["alphafunc", "ge128", ..] => self.alpha_test = Some(AlphaTest::AtLeastHalf),
            ["tcgen" | "texgen", ref rest @ ..] => self.coordinates = coordinates(rest)?,
            ["tcmod", ref rest @ ..] if self.motions.len() < MOST_EFFECTS => self.motions.push(motion(rest)?),
            ["depthwrite", ..] => self.writes_depth = true,
            ["depthfunc", function, ..] => self.needs_equal_depth = function == "equal",
            ["detail", ..] | [] => {}
            _ => return None,
        }
        Some(())
    }
}

impl Shader {
    pub fn new(name: String, definition: Option<&Definition>, notes: &mut Notes) -> Self {
        let Some(definition) = definition else {
            let image = Stage::of(Picture::Images(vec![name.clone()]));
            let light = Stage { blend: FILTER, ..Stage::of(Picture::Lightmap) };
            return Self { name, stages: vec![image, light], is_implicit: true, ..Self::default() };
        };
        let mut apply_each = |statements: &[Statement], apply: &mut dyn FnMut(&[&str]) -> Option<()>| {
            for Statement { line, words } in statements {
                if apply(&Vec::from_iter(words.iter().map(String::as_str))).is_none() {
                    notes.insert(format!(
                        "{}: line {line}: `{}` is left out",
                        definition.file,
                        words.join(" ")
                    ));
                }
            }
        };
        let mut shader = Self { name, ..Self::default() };
        apply_each(&definition.statements, &mut |words| shader.apply(words));
        for statements in definition.stages.iter().take(MOST_STAGES) {
            // A stage that is given no picture, as when it wants a video, is dropped.
            let nothing = Picture::Images(Vec::new());
            let mut stage = Stage::of(nothing.clone());
            apply_each(statements, &mut |words| stage.apply(words));
            if stage.picture != nothing {
                shader.stages.push(stage);
            }
        }
        shader
    }

    /// `None` if it cannot be done.
    fn apply(&mut self, words: &[&str]) -> Option<()> {
        /// Those that start so are for the editor and the map's compiler, or change nothing in a picture.
        const HARMLESS: [&str; 9] = [
            "qer",
            "q3map",
            "surfaceparm",
            "tesssize",
            "light",
            "nopicmip",
            "nomipmap",
            "entitymergable",
            "portal",
        ];
        const USUAL_CLOUD_HEIGHT: f32 = 512.0;
        match *words {
            ["cull", "none" | "twosided" | "disable", ..] => self.shown_sides = Sides::Both,
            ["cull", "back" | "backside" | "backsided", ..] => self.shown_sides = Sides::Back,
            ["cull", ..] | [] => {}
            ["polygonoffset", ..] => self.is_decal = true,
            ["sort", word, ..] => {
                let named = sort::NAMED.iter().find(|(name, _)| *name == word);
                self.sort =
                    Some(named.map_or(number(word) as u32, |&(_, sort)| sort)).filter(|&sort| sort > 0);
            }
            ["deformvertexes", ref rest @ ..] if self.deformations.len() < MOST_EFFECTS => {
                self.deformations.push(deformation(rest)?)
            }
            ["fogparms", ref rest @ ..] => {
                let [red, green, blue, distance] = numbers(rest)?;
                self.fog =
                    Some(Fog { color: Vec3::new(red, green, blue), opaque_distance: distance.max(1.0) });
            }
            ["skyparms", far_box, ref rest @ ..] => {
                let height = rest.first().map(|height| number(height)).filter(|&height| height > 0.0);
                let far_box = (!matches!(far_box, "-" | "full" | "half")).then(|| far_box.into());
                self.sky = Some(Sky { far_box, cloud_height: height.unwrap_or(USUAL_CLOUD_HEIGHT) });
            }
            [keyword, ..] if HARMLESS.iter().any(|start| keyword.starts_with(start)) => {}
            _ => return None,
        }
        Some(())
    }
}

fn numbers<const N: usize>(words: &[&str]) -> Option<[f32; N]> {
    words.first_chunk().map(|words| words.map(number))
}

/// The game's frame buffer has no alpha, so the destination's counts as 1.
fn factor(name: &str) -> Option<Factor> {
    Some(match name {
        "gl_zero" | "gl_one_minus_dst_alpha" => Factor::ZERO,
        "gl_one" | "gl_dst_alpha" => Factor::ONE,
        "gl_src_color" => Factor::SOURCE_COLOR,
        "gl_one_minus_src_color" => Factor::ONE_MINUS_SOURCE_COLOR,
        "gl_src_alpha" => Factor::SOURCE_ALPHA,
        "gl_one_minus_src_alpha" => Factor::ONE_MINUS_SOURCE_ALPHA,
        "gl_dst_color" => Factor::DESTINATION_COLOR,
        "gl_one_minus_dst_color" => Factor::ONE_MINUS_DESTINATION_COLOR,
        _ => return None,
    })
}

fn wave(words: &[&str]) -> Option<Wave> {
    let (shape, rest) = words.split_first()?;
    let shape = match *shape {
        "sin" => Wave::SINE,
        "triangle" => Wave::TRIANGLE,
        "square" => Wave::SQUARE,
        "sawtooth" => Wave::SAWTOOTH,
        "inversesawtooth" => Wave::INVERSE_SAWTOOTH,
        "noise" => Wave::NOISE,
        _ => return None,
    };
    let [base, amplitude, phase, frequency] = numbers(rest)?;
    Some(Wave { shape, base, amplitude, phase, frequency })
}

fn coordinates(words: &[&str]) -> Option<Coordinates> {
    Some(match *words {
        ["base" | "texture", ..] => Coordinates::Texture,
        ["lightmap", ..] => Coordinates::Lightmap,
        ["environment", ..] => Coordinates::Reflection,
        ["vector", ref rest @ ..] => {
            Coordinates::Projected([numbers(rest)?, numbers(rest.get(3..)?)?].map(to_scene))
        }
        _ => return None,
    })
}

pub fn effect(kind: u32, given: &[f32], wave: Wave) -> Effect {
    let mut values = [0.0; _];
    values[..given.len()].copy_from_slice(given);
    Effect { kind, values, wave }
}

fn motion(words: &[&str]) -> Option<Effect> {
    let (keyword, rest) = words.split_first()?;
    let steady = |kind, values: &[f32]| effect(kind, values, Wave::zeroed());
    Some(match *keyword {
        "scroll" => steady(Effect::SCROLL, &numbers::<2>(rest)?),
        "rotate" => steady(Effect::ROTATE, &numbers::<1>(rest)?),
        "transform" => steady(Effect::TRANSFORM, &numbers::<6>(rest)?),
        "scale" => {
            let [s, t] = numbers(rest)?;
            steady(Effect::TRANSFORM, &[s, 0.0, 0.0, t])
        }
        "stretch" => effect(Effect::STRETCH, &[], wave(rest)?),
        "turb" => {
            let [_, amplitude, phase, frequency] = numbers(rest)?;
            effect(
                Effect::SWIRL,
                &[1.0; 2],
                Wave { shape: Wave::SINE, base: 0.0, amplitude, phase, frequency },
            )
        }
        _ => return None,
    })
}

fn deformation(words: &[&str]) -> Option<Effect> {
    const USUAL_WAVELENGTH: f32 = 100.0;
    Some(match *words {
        ["wave", wavelength, ref rest @ ..] => {
            let wavelength = Some(number(wavelength)).filter(|length| length.abs() > 1e-3);
            let spread = to_scene([1.0; 3]) / wavelength.unwrap_or(USUAL_WAVELENGTH);
            effect(Effect::RIPPLE, &spread.to_array(), wave(rest)?)
        }
        ["move", ref rest @ ..] => {
            effect(Effect::MOVE, &to_scene(numbers(rest)?).to_array(), wave(rest.get(3..)?)?)
        }
        ["autosprite", ..] => effect(Effect::BILLBOARD, &[], Wave::zeroed()),
        ["autosprite2", ..] => effect(Effect::AXIAL_BILLBOARD, &[], Wave::zeroed()),
        _ => return None,
    })
}
