//! OpenGL's state, in the groups that `glPushAttrib` saves.

mod capability;
mod extras;
mod lighting;
mod matrices;

use ps2_hw::gs::{Alpha, AlphaFail, Dimx, Rgbaq};

pub use capability::Capabilities;
pub use extras::Extras;
pub use lighting::{Light, Lighting, MAX_LIGHTS, Material, Tracked};
pub use matrices::{Matrices, MatrixMode, PALETTE_MATRICES, Stack};

use crate::geometry::Current;
use crate::math::{Matrix, ONES, ORIGIN, Vector, ZERO};
use crate::picture::Transfer;
use crate::render::{REPLACE, ink};
use crate::types::*;

pub const MAX_CLIP_PLANES: usize = 6;
pub const TEXTURE_UNITS: usize = 2;

/// What every drawing reads comes first and together, for the sake of the data cache.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct State {
    pub enabled: Capabilities,
    pub extras: Extras,
    pub current: Current,
    pub color: ColorBuffer,
    pub transform: Transform,
    pub texturing: Texturing,
    pub raster: Raster,
    pub viewport: Viewport,
    pub lighting: Lighting,
    pub fog: Fog,
    pub point_size: f32,
    pub line: Line,
    pub polygon: Polygon,
    pub scissor: Rectangle,
    pub depth: Depth,
    pub pixel: PixelMode,
    pub stencil: Stencil,
    pub accum_clear: Vector,
    pub grid: Grid,
    /// In the order of their names, from `GL_PERSPECTIVE_CORRECTION_HINT`.
    pub hints: [GLenum; 5],
    pub mipmap_hint: GLenum,
    /// How colour textures are stored from now on.
    pub texture_storage: GLenum,
    pub list_base: GLuint,
    /// The centre and radius of a sphere that holds the arrays.
    pub bounds: Option<Vector>,
    /// A plane from behind which nothing of them can be seen.
    pub facing: Option<Vector>,
    pub morph: f32,
}

/// In window coordinates, where y runs upwards.
#[derive(Clone, Copy, PartialEq)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rectangle {
    pub const fn of_size([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width: width as i32, height: height as i32 }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let top = self.top().min(other.top());
        (right > x && top > y).then(|| Self { x, y, width: right - x, height: top - y })
    }

    pub fn right(self) -> i32 {
        self.x.saturating_add(self.width)
    }

    pub fn top(self) -> i32 {
        self.y.saturating_add(self.height)
    }
}

/// Where pixels and bitmaps go.
#[derive(Clone, Copy)]
pub struct Raster {
    pub valid: bool,
    pub position: Vector,
    pub distance: f32,
    pub color: Vector,
    /// The same for the GS, with some alpha: a bitmap's set bits are told from the others by that.
    pub ink: Rgbaq,
    pub texcoord: Vector,
}

impl Raster {
    pub fn advance(&mut self, [across, up]: [f32; 2]) {
        if self.valid {
            self.position[0] += across;
            self.position[1] += up;
        }
    }
}

#[derive(Clone, Copy)]
pub struct Viewport {
    pub area: Rectangle,
    pub depth_range: [f32; 2],
}

impl Viewport {
    /// From normalised device coordinates to the window's.
    pub fn matrix(&self) -> Matrix {
        let Rectangle { x, y, width, height } = self.area;
        let [near, far] = self.depth_range;
        let half = [width as f32 * 0.5, height as f32 * 0.5, (far - near) * 0.5];
        Matrix::scale_and_shift(half, [x as f32 + half[0], y as f32 + half[1], near + half[2]])
    }
}

#[derive(Clone, Copy)]
pub struct Transform {
    pub mode: MatrixMode,
    /// In eye space.
    pub clip_planes: [Vector; MAX_CLIP_PLANES],
}

#[derive(Clone, Copy)]
pub struct Fog {
    pub mode: GLenum,
    pub density: f32,
    pub start: f32,
    pub end: f32,
    pub index: f32,
    pub color: Vector,
}

#[derive(Clone, Copy)]
pub struct Line {
    pub width: f32,
    /// The repeat count and the pattern.
    pub stipple: (GLint, GLushort),
}

#[derive(Clone, Copy)]
pub struct Polygon {
    pub cull_face: GLenum,
    pub front_face: GLenum,
    /// Front and back.
    pub modes: [GLenum; 2],
    /// The factor and the units.
    pub offset: [f32; 2],
}

#[derive(Clone, Copy)]
pub struct TexGen {
    pub mode: GLenum,
    pub object_plane: Vector,
    pub eye_plane: Vector,
}

#[derive(Clone, Copy)]
pub struct Texturing {
    /// The first unit's by target, then the second unit's.
    pub bound: [GLuint; 4],
    /// The one that calls are about.
    pub unit: usize,
    /// By unit.
    pub modes: [GLenum; TEXTURE_UNITS],
    pub color: Vector,
    pub generation: [TexGen; 4],
    /// For s and t, before the texture matrix.
    pub scale_and_offset: Vector,
}

impl Texturing {
    pub const NO_OFFSET: Vector = [1.0, 1.0, 0.0, 0.0];
    /// The place in `bound` of the second unit's texture, which is 2D.
    pub const SECOND: usize = 3;
}

#[derive(Clone, Copy)]
pub struct Depth {
    pub function: GLenum,
    pub writes: bool,
    pub clear: f32,
}

#[derive(Clone, Copy)]
pub struct ColorBuffer {
    pub alpha_test: (GLenum, f32),
    /// The source's and the destination's.
    pub blend_factors: (GLenum, GLenum),
    /// Whether those multiply by a colour, which takes passes.
    pub needs_passes: bool,
    /// The GS's equation, if it has one for them.
    pub one_pass_equation: Option<Alpha>,
    /// That of each primitive's first coat, if they take two.
    pub first_coat: Option<Alpha>,
    /// In place of those, since `glBlendEquationPS2`.
    pub equation: Option<Alpha>,
    pub alpha_fail: AlphaFail,
    /// The top bit that the destination's alpha must have, if it is tested.
    pub destination_alpha: bool,
    /// FBMSK.
    pub kept_bits: u32,
    pub dither: Dimx,
    pub logic_op: GLenum,
    pub writes: [bool; 4],
    pub clear: Vector,
    pub draw_buffer: GLenum,
}

#[derive(Clone, Copy)]
pub struct PixelMode {
    pub transfer: Transfer,
    pub zoom: [f32; 2],
    pub read_buffer: GLenum,
}

#[derive(Clone, Copy)]
pub struct Stencil {
    /// The function, the reference and the mask.
    pub test: (GLenum, GLint, GLuint),
    pub operations: [GLenum; 3],
    pub write_mask: GLuint,
    pub clear: GLint,
}

/// The grids of `glEvalMesh`.
#[derive(Clone, Copy)]
pub struct Grid {
    pub segments1: GLint,
    pub domain1: [f32; 2],
    pub segments2: [GLint; 2],
    pub domain2: [f32; 4],
}

impl State {
    pub fn new(double_buffered: bool, window: Rectangle) -> Self {
        let buffer = if double_buffered { GL_BACK } else { GL_FRONT };
        let [s, t, ..] = Matrix::IDENTITY.0;
        let generation = [s, t, ZERO, ZERO].map(|plane| TexGen {
            mode: GL_EYE_LINEAR,
            object_plane: plane,
            eye_plane: plane,
        });
        Self {
            enabled: Capabilities::DITHER,
            extras: Extras::MULTISAMPLE,
            current: Current::new(),
            raster: Raster {
                valid: true,
                position: ORIGIN,
                distance: 0.0,
                color: ONES,
                ink: ink(ONES),
                texcoord: ORIGIN,
            },
            viewport: Viewport { area: window, depth_range: [0.0, 1.0] },
            transform: Transform { mode: MatrixMode::Modelview, clip_planes: [ZERO; MAX_CLIP_PLANES] },
            lighting: Lighting::new(),
            fog: Fog { mode: GL_EXP, density: 1.0, start: 0.0, end: 1.0, index: 0.0, color: ZERO },
            point_size: 1.0,
            line: Line { width: 1.0, stipple: (1, GLushort::MAX) },
            polygon: Polygon {
                cull_face: GL_BACK,
                front_face: GL_CCW,
                modes: [GL_FILL; 2],
                offset: [0.0; 2],
            },
            texturing: Texturing {
                bound: [0; 4],
                unit: 0,
                modes: [GL_MODULATE; TEXTURE_UNITS],
                color: ZERO,
                generation,
                scale_and_offset: Texturing::NO_OFFSET,
            },
            scissor: window,
            depth: Depth { function: GL_LESS, writes: true, clear: 1.0 },
            color: ColorBuffer {
                alpha_test: (GL_ALWAYS, 0.0),
                blend_factors: (GL_ONE, GL_ZERO),
                needs_passes: false,
                one_pass_equation: Some(REPLACE),
                first_coat: None,
                equation: None,
                alpha_fail: AlphaFail::Keep,
                destination_alpha: false,
                kept_bits: 0,
                // Bayer's pattern, from 0 to 7 less 4.
                dither: Dimx::new([[-4, 0, -3, 1], [2, -2, 3, -1], [-3, 1, -4, 0], [3, -1, 2, -2]]),
                logic_op: GL_COPY,
                writes: [true; 4],
                clear: ZERO,
                draw_buffer: buffer,
            },
            pixel: PixelMode { transfer: Transfer::NONE, zoom: [1.0; 2], read_buffer: buffer },
            stencil: Stencil { test: (GL_ALWAYS, 0, !0), operations: [GL_KEEP; 3], write_mask: !0, clear: 0 },
            accum_clear: ZERO,
            grid: Grid {
                segments1: 1,
                domain1: [0.0, 1.0],
                segments2: [1; 2],
                domain2: [0.0, 1.0, 0.0, 1.0],
            },
            hints: [GL_DONT_CARE; 5],
            mipmap_hint: GL_DONT_CARE,
            texture_storage: GL_PSMCT32_PS2,
            list_base: 0,
            bounds: None,
            facing: None,
            morph: 0.0,
        }
    }

    #[inline]
    pub fn has(&self, capability: Capabilities) -> bool {
        self.enabled.intersects(capability)
    }

    #[inline]
    pub fn uses(&self, extra: Extras) -> bool {
        self.extras.intersects(extra)
    }

    #[inline]
    pub fn blends_in_passes(&self) -> bool {
        self.color.needs_passes && self.has(Capabilities::BLEND) && self.color.equation.is_none()
    }

    /// The equation of each primitive's first coat, if the blend that is in force takes two.
    #[inline]
    pub fn first_coat(&self) -> Option<Alpha> {
        self.color.first_coat.filter(|_| self.has(Capabilities::BLEND) && self.color.equation.is_none())
    }

    /// Whether highlights are added after the texture, if there is one.
    pub fn separates_specular(&self) -> bool {
        self.uses(Extras::SEPARATE_SPECULAR)
            && self.has(Capabilities::LIGHTING)
            && !self.uses(Extras::VERTEX_PROGRAM)
    }

    /// Rescaling is for unit normals under an even scale, where it comes to the same.
    pub fn normalizes(&self) -> bool {
        self.has(Capabilities::NORMALIZE) || self.uses(Extras::RESCALE_NORMAL)
    }

    pub fn lights(&self) -> impl Iterator<Item = &Light> {
        self.enabled.pick(Capabilities::LIGHTS, &self.lighting.lights)
    }

    pub fn clip_planes(&self) -> impl Iterator<Item = &Vector> {
        self.enabled.pick(Capabilities::CLIP_PLANES, &self.transform.clip_planes)
    }

    /// What the current colour stands in for on one side: 0 is the front.
    pub fn tracked(&self, side: usize) -> Tracked {
        let (face, mode) = self.lighting.color_material;
        let applies = self.has(Capabilities::COLOR_MATERIAL) && face != [GL_BACK, GL_FRONT][side];
        if applies { Tracked::named(mode).unwrap_or(Tracked::empty()) } else { Tracked::empty() }
    }

    /// One side's material, with the current colour in place.
    pub fn material(&self, side: usize) -> Material {
        let mut material = self.lighting.materials[side];
        material.paint(self.tracked(side), self.current.color());
        material
    }

    /// Writes the current colour into the materials that follow it. `glColor` leaves that until it matters.
    pub fn settle_materials(&mut self) {
        self.lighting.materials = [self.material(0), self.material(1)];
    }
}
