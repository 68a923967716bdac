//! The one context, and the ways in which a call reaches it.
//!
//! The functions on the common path of a drawing are in the section `.text.hot`. Those for matrices, chains and lists
//! are in `.text.hot_objects`, and those that change the texture in `.text.hot_textures`. The linker script puts one on
//! each side of it. So either path fits in the instruction cache, and none of its functions pushes another out. Text,
//! vertex arrays, long primitives and doubles have small sections of their own, for the same reason.

mod access;
mod commands;
mod immediate;
mod short_forms;

use alloc::boxed::Box;

pub use self::access::{run_directly, with};
pub use self::commands::*;
pub use self::immediate::*;
use crate::api::{Client, Framebuffers, Lists, Maps, Selection, Stacks};
use crate::buffer::Buffers;
use crate::error::{Errors, Result};
use crate::geometry::{BATCH, Class, CubeMapper, Mesh, Packer, Primitive, Run, Strips, Vertex};
use crate::memory::Named;
use crate::picture::PixelMaps;
use crate::render::{Count, Dirty, Inputs, Renderer, Window};
use crate::state::{Capabilities, Extras, Matrices, State};
use crate::texture::Textures;

/// What may have to be drawn before the state changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    Nothing,
    /// At most a [chain](crate::render::Chain), which a change of the modelview matrix or the material does not disturb.
    Chain,
    /// Any vertices; and a primitive may be open.
    Vertices,
}

/// What every vertex and batch touches comes first and together, so that it does not fight over the data cache.
#[repr(C)]
pub struct Context {
    pub errors: Errors,
    pub lists: Lists,
    pub selection: Selection,
    pub waiting: Waiting,
    /// Whether `strips` has a primitive open. It is kept here, where it is in the cache.
    pub is_in_strips: bool,
    /// Whether `run` is a chain. Assembly cannot tell that from an `Option`.
    pub is_chaining: bool,
    /// How many changes of matrix or material must pass before a chain is started.
    pub chain_delay: u8,
    pub run: Option<Run>,
    pub matrices: Matrices,
    pub renderer: Renderer,
    pub primitive: Primitive,
    pub state: State,
    pub textures: Textures,
    /// For the primitives that need more than [`Primitive`] does.
    pub strips: Strips,
    pub packer: Box<Packer>,
    pub cube: Box<CubeMapper>,
    pub client: Client,
    pub buffers: Buffers,
    /// A name that is reserved has not been set yet.
    pub fences: Named<Option<Count>>,
    pub stacks: Stacks,
    pub framebuffers: Framebuffers,
    pub maps: Maps,
    pub pixel_maps: PixelMaps,
}

impl Context {
    fn new(window: Window) -> Self {
        let mut state = State::new(window.is_double_buffered, window.area());
        state.enabled.set(Capabilities::SAMPLE_BUFFERS, window.is_multisampled);
        Self {
            state,
            matrices: Matrices::new(),
            strips: Strips::new(BATCH),
            waiting: Waiting::Nothing,
            is_in_strips: false,
            is_chaining: false,
            chain_delay: 0,
            run: None,
            primitive: Primitive::new(),
            packer: Box::new(Packer::new()),
            cube: Box::new(CubeMapper::new()),
            client: Client::new(),
            buffers: Buffers::default(),
            fences: Named::default(),
            stacks: Stacks::default(),
            textures: Textures::new(),
            framebuffers: Framebuffers::default(),
            lists: Lists::default(),
            maps: Maps::new(),
            pixel_maps: PixelMaps::default(),
            selection: Selection::default(),
            renderer: Renderer::new(window),
            errors: Errors::default(),
        }
    }

    /// Ends a call that asked for what the machine cannot do.
    pub fn refuse(&mut self, feature: &'static str) -> Result {
        self.errors.unsupported(feature);
        Ok(())
    }

    #[inline]
    pub fn draw_mesh(&mut self, mesh: &Mesh) -> Result {
        self.settle()?;
        if let Some(color) = mesh.color {
            self.state.current.vertex.color = color;
        }
        if self.needs_ee() {
            return self.take_mesh_on_ee(mesh);
        }
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        self.renderer.draw_mesh(&inputs, mesh)
    }

    #[cold]
    #[inline(never)]
    fn take_mesh_on_ee(&mut self, mesh: &Mesh) -> Result {
        self.waiting = Waiting::Vertices;
        let inputs =
            Inputs { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        mesh.for_each_batch(self.state.current.vertex, |batch| {
            take_on_ee(
                &mut self.selection,
                &mut self.cube,
                &mut self.renderer,
                &inputs,
                mesh.form.class,
                batch,
            )
        })
    }

    /// Whether every vertex must pass through the EE.
    pub fn needs_ee(&self) -> bool {
        self.selection.is_on() || self.state.uses(Extras::CUBE_MAP)
    }

    /// Makes ready for a call that may not come between `glBegin` and `glEnd`.
    #[inline]
    pub fn settle(&mut self) -> Result {
        if self.waiting == Waiting::Nothing { Ok(()) } else { self.draw_waiting() }
    }

    /// The state, for a change that the renderer must hear of.
    pub fn change(&mut self, dirty: Dirty) -> &mut State {
        self.renderer.dirty |= dirty;
        &mut self.state
    }
}

#[cold]
pub fn take_on_ee(
    selection: &mut Selection,
    cube: &mut CubeMapper,
    renderer: &mut Renderer,
    inputs: &Inputs,
    class: Class,
    batch: &[Vertex],
) -> Result {
    if selection.is_on() {
        selection.test(inputs, class, batch);
        return Ok(());
    }
    cube.add(inputs, renderer, class, batch)
}
