//! From OpenGL's state and batches to DMA.
//!
//! Nothing is sent when the state changes. It is marked [`Dirty`], and the next drawing sends what it needs.

mod blend;
mod curve;
mod fragment;
mod framebuffer;
mod gs;
mod lights;
mod pipeline;
mod projection;
mod queue;
mod sprites;
mod stream;
mod texgen;
mod vram;
mod vu1;

/// The constants of `vu/layout.h`.
#[allow(dead_code, reason = "some are for the microprograms alone")]
pub mod layout {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}

use bitflags::bitflags;
use guest_rt::dma::Qword;
use ps2_hw::vif::{Command, VifCode};

pub use blend::equation as blend_equation;
pub use curve::fog_factor;
pub use framebuffer::Source;
pub use projection::{GUARD_BAND, frustum_planes};
pub use stream::codes;
pub use vu1::unpack_to_batch;

use self::curve::Curves;
use self::framebuffer::Framebuffer;
use self::gs::Gs;
use self::pipeline::Path;
use self::projection::{Projection, Visibility};
use self::stream::Stream;
use self::vram::Vram;
use self::vu1::Vu1;
use crate::context::Result;
use crate::geometry::{self, Class, Mesh, Vertex};
use crate::state::{Matrices, State};
use crate::texture::{Pass, Textures};

bitflags! {
    /// What has changed since it was last sent.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Dirty: u16 {
        /// Tests, masks, blending and the buffers.
        const FRAGMENT = 1 << 0;
        const TEXTURE = 1 << 1;
        /// The choice of stages, and what they need that has no flag of its own.
        const SETTINGS = 1 << 2;
        /// With the viewport and the clip planes.
        const PROJECTION = 1 << 3;
        const POSITIONS = 1 << 4;
        const NORMALS = 1 << 5;
        const LIGHTS = 1 << 6;
        const FAST_LIGHTS = 1 << 7;
        const TEXGEN = 1 << 8;
        const FOG = 1 << 9;

        const MODELVIEW = Self::POSITIONS.bits() | Self::NORMALS.bits() | Self::FAST_LIGHTS.bits() | Self::TEXGEN.bits();
        const LIGHTING = Self::LIGHTS.bits() | Self::FAST_LIGHTS.bits();
    }
}

impl Dirty {
    /// Whether any of `flags` was set; none is now.
    #[inline]
    fn take(&mut self, flags: Self) -> bool {
        let was = self.intersects(flags);
        self.remove(flags);
        was
    }
}

/// All that drawing depends on.
pub struct Scene<'a> {
    pub state: &'a State,
    pub matrices: &'a Matrices,
    pub textures: &'a Textures,
}

pub struct Renderer {
    pub dirty: Dirty,
    stream: Stream,
    gs: Gs,
    vu1: Vu1,
    vram: Vram,
    framebuffer: Framebuffer,
    projection: Projection,
    curves: Curves,
    /// The texturing that the GS is set up for.
    pass: Pass,
    class: Class,
    /// The general pipeline's stages that are on.
    stages: u16,
}

impl Renderer {
    pub fn new(double_buffered: bool) -> Self {
        let framebuffer = Framebuffer::new(double_buffered);
        guest_rt::video::start(framebuffer.displayed());
        let mut stream = Stream::new();
        let mut renderer = Self {
            dirty: Dirty::all(),
            gs: Gs::new(&mut stream),
            vu1: Vu1::new(&mut stream),
            vram: Vram::new(framebuffer.first_free_block(), &mut stream),
            stream,
            framebuffer,
            projection: Projection::default(),
            curves: Curves::default(),
            pass: Pass::UNTEXTURED,
            class: Class::Triangles,
            stages: 0,
        };
        renderer.wipe();
        renderer
    }

    /// Draws `batch` as a strip; or by `triangles`, if there are any.
    pub fn draw_batch(
        &mut self,
        scene: &Scene,
        class: Class,
        batch: &[Vertex],
        triangles: &[Qword],
    ) -> Result {
        let vertices: &[Qword] = bytemuck::cast_slice(batch);
        let unpack = codes([VifCode::stcycl(1, 1), unpack_to_batch(0, 1 + vertices.len() + triangles.len())]);
        let header = geometry::header(batch.len(), if triangles.is_empty() { 0 } else { layout::IS_INDEXED });
        self.each_pass(scene, class, |renderer| {
            renderer.prepare_vu1(scene, Path::General);
            renderer.stream.send(&[
                &[unpack, header],
                vertices,
                triangles,
                &[codes([VifCode::of(Command::Mscnt, 0)])],
            ]);
            Ok(())
        })
    }

    pub fn draw_mesh(&mut self, scene: &Scene, mesh: &Mesh) -> Result {
        self.prepare_projection(scene);
        let visibility = self.projection.sees(&scene.matrices.modelview.top, mesh);
        // A wide point or line reaches past its box.
        if visibility == Visibility::Hidden && mesh.class == Class::Triangles {
            return Ok(());
        }
        self.each_pass(scene, mesh.class, |renderer| {
            let path = if visibility == Visibility::Unclipped {
                renderer.path_for(scene, mesh)
            } else {
                Path::General
            };
            renderer.prepare_current(scene, mesh.missing);
            renderer.prepare_vu1(scene, path);
            renderer.stream.refer(&mesh.data)
        })
    }

    /// Sets the GS up and calls `draw`: twice, for the texture environments that the GS does not have.
    #[inline]
    fn each_pass(
        &mut self,
        scene: &Scene,
        class: Class,
        mut draw: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        if class != self.class {
            self.class = class;
            self.dirty |= Dirty::SETTINGS | Dirty::TEXTURE;
        }
        let mut second = false;
        loop {
            if self.prepare_gs(scene, second)? {
                self.prepare_projection(scene);
                self.prepare_settings(scene);
                draw(self)?;
            }
            if second || !self.pass.has_second {
                return Ok(());
            }
            second = true;
        }
    }

    /// Starts sending what has been queued.
    pub fn flush(&mut self) {
        self.stream.flush();
    }

    /// Waits until all of it has been drawn.
    pub fn finish(&mut self) {
        self.stream.finish();
    }
}
