//! From OpenGL's state and batches to DMA.
//!
//! Nothing is sent when the state changes. It is marked [`Dirty`], and the next drawing sends what it needs.

mod accum;
mod back_door;
mod bitmaps;
mod blend;
mod chain;
mod coats;
mod curve;
mod depth;
mod drawing;
mod fragment;
mod framebuffer;
mod gs;
mod lights;
mod overlap;
mod pipeline;
mod projection;
mod queue;
mod reading;
mod ring;
mod route;
mod samples;
mod second_unit;
mod settings;
mod sprites;
mod stencil;
mod stream;
mod surface;
mod texgen;
mod vertex_program;
mod vram;
mod vu1;

/// The constants of `vu/layout.h`.
#[allow(dead_code, reason = "some are for the microprograms alone")]
pub mod layout {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}

use alloc::boxed::Box;
use alloc::rc::Rc;

use bitflags::bitflags;
use guest_rt::dma::Qword;

pub use bitmaps::ink;
pub use blend::{REPLACE, Recipe, equation as blend_equation};
pub use chain::Chain;
pub use curve::fog_factor;
pub use depth::DepthSense;
pub use drawing::only_for_arrays;
pub use projection::{GUARD_BAND, Visibility, frustum_planes};
pub use queue::Count;
pub use reading::Source;
pub use stream::{Region, Stream, codes, store};
pub use surface::{DepthBuffer, Offscreen, Window};
pub use texgen::mode as texgen_mode;
pub use vu1::{floats, unpack_to_batch};

use self::blend::Channel;
use self::curve::Curves;
use self::drawing::GlossyMesh;
use self::framebuffer::Framebuffer;
use self::gs::Gs;
use self::projection::Projection;
use self::second_unit::SecondUnit;
use self::settings::Settings;
use self::stencil::{Mask, Update};
use self::vram::Vram;
use self::vu1::Vu1;
use crate::buffer::Buffer;
use crate::error::Result;
use crate::math::{Matrix, with_w};
use crate::state::{Matrices, PALETTE_MATRICES, Stack, State};
use crate::texture::{Image, Pass, Textures};
use crate::vertex_program::Programs;

bitflags! {
    /// What has changed since it was last sent.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Dirty: u32 {
        /// The part of [`Self::FRAGMENT`] that programs change most: the depth test and mask, whether alpha is
        /// tested, and blending.
        const TESTS = 1 << 0;
        const TEXTURE = 1 << 1;
        /// The same of [`Self::SETTINGS`]: the choice of stages, the faces' modes, the GIF tags and the colours' scale.
        const STAGES = 1 << 2;
        /// With the viewport and the clip planes.
        const PROJECTION = 1 << 3;
        const POSITIONS = 1 << 4;
        const MATERIALS = 1 << 5;
        const LIGHTS = 1 << 6;
        /// The fast paths' two forms of the lights, which share a place.
        const PLAIN_LIGHTS = 1 << 7;
        const TINTED_LIGHTS = 1 << 8;
        const TEXGEN = 1 << 9;
        const FOG = 1 << 10;
        /// The view's planes in object space, which stay on the EE.
        const OBJECT_PLANES = 1 << 11;
        /// The size of a mipmapped texture.
        const TEXELS = 1 << 12;
        /// A vertex program's parameters. They may come from almost any state, so this is never cleared.
        const VERTEX_PROGRAM = 1 << 13;
        /// The form of the projection that follows a vertex program. Sending the usual one overwrites it.
        const CLIP_SPACE = 1 << 14;
        /// The rest of [`Self::FRAGMENT`].
        const TARGET = 1 << 15;
        /// The rest of [`Self::SETTINGS`]: sizes, offsets, the viewport, and how many lights and planes there are.
        const MEASURES = 1 << 16;

        /// Tests, masks, blending and the buffers.
        const FRAGMENT = Self::TESTS.bits() | Self::TARGET.bits();
        /// All that VU1 needs that has no flag of its own.
        const SETTINGS = Self::STAGES.bits() | Self::MEASURES.bits();
        const FAST_LIGHTS = Self::PLAIN_LIGHTS.bits() | Self::TINTED_LIGHTS.bits();
        const MODELVIEW = Self::POSITIONS.bits() | Self::FAST_LIGHTS.bits() | Self::TEXGEN.bits()
            | Self::OBJECT_PLANES.bits();
        const LIGHTING = Self::LIGHTS.bits() | Self::MATERIALS.bits() | Self::FAST_LIGHTS.bits();
    }
}

impl Dirty {
    /// Whether any of `flags` was set; none is now.
    #[inline]
    pub fn take(&mut self, flags: Self) -> bool {
        let was = self.intersects(flags);
        self.remove(flags);
        was
    }
}

/// All that drawing depends on.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub state: &'a State,
    pub matrices: &'a Matrices,
    pub textures: &'a Textures,
    /// Of a cube map.
    pub face: usize,
}

/// One of the times that the same geometry is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PassKind {
    First,
    /// For a texture environment that the GS does not have.
    Second,
    Stencil(Update),
    /// For a blend that the GS does not have: it scales what is there by one channel of the source's colour, before the
    /// first pass.
    Factor(Channel),
    /// Pictures.
    Raster,
    Bitmap,
    /// The program's own packets have set the GS up for none.
    Foreign,
}

/// What has been sent, unit by unit. Each file here adds the methods for one job.
pub struct Renderer {
    pub dirty: Dirty,
    stream: Stream,
    gs: Box<Gs>,
    vu1: Vu1,
    vram: Vram,
    framebuffer: Framebuffer,
    projection: Box<Projection>,
    curves: Box<Curves>,
    pass_kind: PassKind,
    stencil_test: Option<Mask>,
    /// The texturing that the GS is set up for.
    pass: Pass,
    settings: Settings,
    has_lamps: bool,
    /// The small meshes that VU1's stages are linked for, until anything but the modelview matrix is sent.
    glossy_mesh: Option<GlossyMesh>,
    second_unit: SecondUnit,
    pub programs: Box<Programs>,
}

impl Renderer {
    pub fn new(window: Window) -> Self {
        let framebuffer = Framebuffer::new(window);
        match window.is_multisampled {
            true => {
                guest_rt::video::start_mixing(window.mode, framebuffer.displayed(), window.sample_pages())
            }
            false => guest_rt::video::start_in(window.mode, framebuffer.displayed()),
        }
        let mut stream = Stream::new();
        let mut renderer = Self {
            dirty: Dirty::all(),
            gs: Box::new(Gs::new()),
            vu1: Vu1::new(&mut stream),
            vram: Vram::new(framebuffer.first_free_block(), &mut stream),
            stream,
            framebuffer,
            projection: Box::default(),
            curves: Box::default(),
            pass_kind: PassKind::First,
            stencil_test: None,
            pass: Pass::UNTEXTURED,
            settings: Settings::FIRST,
            has_lamps: false,
            glossy_mesh: None,
            second_unit: SecondUnit::default(),
            programs: Box::new(Programs::new()),
        };
        renderer.wipe();
        renderer
    }

    /// Keeps a buffer's store for the drawing just queued.
    pub fn hold(&mut self, buffer: &mut Buffer) -> Result {
        buffer.last_drawing = self.stream.open_drawing();
        buffer.store.iter().try_for_each(|store| self.stream.keep(store))
    }

    /// Room for the batches of a [`Run`](crate::geometry::Run). The next call must draw that.
    #[inline]
    pub fn open_region(&mut self) -> Region {
        self.stream.open_region()
    }

    pub fn has_user_program(&self) -> bool {
        self.vu1.has_user_program()
    }

    /// For the next drawing's shape.
    pub fn set_parameters(&mut self, parameters: &[Qword]) {
        self.vu1.set_parameters(&mut self.stream, 0, parameters);
    }

    /// The same for skinning: three columns of each matrix, with the fourth in their w.
    pub fn set_palette(&mut self, palette: &[Stack]) {
        const { assert!(PALETTE_MATRICES == layout::PALETTE_SIZE as usize) };
        let mut columns = [Qword::ZERO; PALETTE_MATRICES];
        for index in 0..3 {
            for (column, Stack { top: Matrix(matrix), .. }) in columns.iter_mut().zip(palette) {
                *column = floats(with_w(matrix[index], matrix[3][index]));
            }
            self.vu1.set_parameters(
                &mut self.stream,
                index as u16 * layout::PALETTE_SIZE,
                &columns[..palette.len()],
            );
        }
    }

    pub fn fence(&mut self) -> Count {
        self.stream.fence()
    }

    pub fn has_drawn(&self, count: Count) -> bool {
        queue::has_drawn(count)
    }

    pub fn wait_until_drawn(&mut self, count: Count) {
        self.stream.wait_until_drawn(count);
    }

    /// Gives `image` pages of its own, for as long as it lives.
    pub fn pin(&mut self, image: &Rc<Image>, pages: u32) -> Result {
        self.dirty |= Dirty::TEXTURE;
        self.vram.pin(image, pages, &mut self.stream)
    }

    /// Starts sending what has been queued.
    pub fn flush(&mut self) {
        self.stream.flush();
        if !self.is_double_buffered() {
            self.vram.end_frame();
        }
    }

    /// Waits until all of it has been drawn.
    pub fn finish(&mut self) {
        self.stream.finish();
        self.vram.end_frame();
    }
}
