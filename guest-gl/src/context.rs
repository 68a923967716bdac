//! The one context, and the three ways in which a call reaches it.

use alloc::boxed::Box;

use crate::api::{Client, Framebuffers, Lists, Maps, Selection, Stacks};
use crate::buffer::Buffers;
use crate::error::{Error, Errors, Result};
use crate::geometry::{BATCH, Class, CubeMapper, Indexed, Mesh, Packer, Step, Strips, Vertex};
use crate::local::Local;
use crate::memory::Named;
use crate::picture::PixelMaps;
use crate::render::{Count, Dirty, Renderer, Scene, Window};
use crate::state::{Extras, Matrices, State};
use crate::texture::Textures;
use crate::types::*;

/// What every vertex and batch touches comes first and together, so that it does not fight over the data cache.
#[repr(C)]
pub struct Context {
    pub errors: Errors,
    pub lists: Lists,
    pub selection: Selection,
    pub state: State,
    pub strips: Strips,
    pub renderer: Renderer,
    pub matrices: Matrices,
    pub indexed: Indexed,
    pub packer: Box<Packer>,
    pub cube: Box<CubeMapper>,
    pub client: Client,
    pub buffers: Buffers,
    /// A name that is reserved has not been set yet.
    pub fences: Named<Option<Count>>,
    pub stacks: Stacks,
    pub textures: Textures,
    pub framebuffers: Framebuffers,
    pub maps: Maps,
    pub pixel_maps: PixelMaps,
}

static CONTEXT: Local<Option<Context>> = Local::new(None);

impl Context {
    #[cold]
    #[inline(never)]
    fn create(place: &mut Option<Self>, window: Window) -> &mut Self {
        place.insert(Self {
            state: State::new(window.is_double_buffered, window.area()),
            matrices: Matrices::new(),
            strips: Strips::new(BATCH),
            indexed: Indexed::new(),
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
        })
    }

    #[inline(always)]
    fn in_place(place: &mut Option<Self>) -> &mut Self {
        match place {
            Some(context) => context,
            none => Self::create(none, Window::DEFAULT),
        }
    }

    /// Takes over the GS, unless an earlier call has.
    pub fn open(window: Window) {
        CONTEXT.with(|place| {
            if place.is_none() {
                Self::create(place, window);
            }
        });
    }

    /// Ends a call that asked for what the machine cannot do.
    pub fn refuse(&mut self, feature: &'static str) -> Result {
        self.errors.unsupported(feature);
        Ok(())
    }

    #[inline(always)]
    pub fn step_or_record(&mut self, step: Step) {
        if self.lists.is_recording() { self.record_step(step) } else { self.step(step) }
    }

    /// Applies a call that may come between `glBegin` and `glEnd`.
    #[inline(always)]
    pub fn step(&mut self, step: Step) {
        match step {
            Step::Begin(mode) => self.begin(mode),
            Step::End => self.end(),
            Step::Vertex(position) => self.vertex(position),
            Step::Set(attribute) => self.state.current.set(attribute),
        }
    }

    fn begin(&mut self, mode: GLenum) {
        match self.strips.check_begin(mode) {
            Ok(mode) => {
                if !self.strips.can_join(mode) {
                    self.draw_batch();
                }
                self.strips.begin(mode);
            }
            Err(error) => self.errors.note(Err(error)),
        }
    }

    #[inline(always)]
    fn vertex(&mut self, position: [f32; 4]) {
        let current = self.state.current.at(position);
        if !self.strips.extend_strip(current) {
            self.any_vertex();
        }
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn any_vertex(&mut self) {
        if self.strips.is_full() {
            self.pass_batch_on();
        }
        if self.strips.is_hand_lit { self.hand_lit_vertex() } else { self.strips.vertex(&self.state.current) }
    }

    fn end(&mut self) {
        if self.strips.is_too_full_to_end() {
            self.draw_batch();
        }
        let result = self.strips.end();
        self.errors.note(result);
        if self.strips.is_hand_lit {
            self.end_hand_lighting();
        }
    }

    /// Draws the vertices that have gathered. They wait for more until the state is about to change.
    #[inline(never)]
    pub fn draw_batch(&mut self) {
        if !self.strips.batch().is_empty() {
            self.pass_batch_on();
        }
        if self.state.uses(Extras::CUBE_MAP) {
            let scene =
                Scene { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
            let result = self.cube.flush(&scene, &mut self.renderer);
            self.errors.note(result);
        }
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn pass_batch_on(&mut self) {
        let scene = Scene { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        let (class, batch) = (self.strips.class(), self.strips.batch());
        let result = match self.needs_ee() {
            true => take_on_ee(&mut self.selection, &mut self.cube, &mut self.renderer, &scene, class, batch),
            false => self.renderer.draw_batch(&scene, class, batch, &[]),
        };
        self.errors.note(result);
        self.strips.next_batch();
    }

    pub fn draw_indexed(&mut self) -> Result {
        let scene = Scene { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        match self.indexed.take() {
            ([], _) => Ok(()),
            (vertices, triangles) => self.renderer.draw_batch(&scene, Class::Triangles, vertices, triangles),
        }
    }

    pub fn draw_mesh(&mut self, mesh: &Mesh) -> Result {
        self.settle()?;
        if let Some(color) = mesh.color {
            self.state.current.vertex.color = color;
        }
        let scene = Scene { state: &self.state, matrices: &self.matrices, textures: &self.textures, face: 0 };
        if self.needs_ee() {
            return mesh.for_each_batch(self.state.current.vertex, |batch| {
                take_on_ee(
                    &mut self.selection,
                    &mut self.cube,
                    &mut self.renderer,
                    &scene,
                    mesh.form.class,
                    batch,
                )
            });
        }
        self.renderer.draw_mesh(&scene, mesh)
    }

    /// Whether every vertex must pass through the EE.
    pub fn needs_ee(&self) -> bool {
        self.selection.is_on() || self.state.uses(Extras::CUBE_MAP)
    }

    /// Makes ready for a call that may not come between `glBegin` and `glEnd`.
    pub fn settle(&mut self) -> Result {
        Error::InvalidOperation.unless(!self.strips.is_open())?;
        self.draw_batch();
        Ok(())
    }

    /// The state, for a change that the renderer must hear of.
    pub fn change(&mut self, dirty: Dirty) -> &mut State {
        self.renderer.dirty |= dirty;
        &mut self.state
    }
}

#[cold]
fn take_on_ee(
    selection: &mut Selection,
    cube: &mut CubeMapper,
    renderer: &mut Renderer,
    scene: &Scene,
    class: Class,
    batch: &[Vertex],
) -> Result {
    if selection.is_on() {
        selection.test(scene, class, batch);
        return Ok(());
    }
    cube.add(scene, renderer, class, batch)
}

/// Lends the context. A program that has opened no window gets a double-buffered one.
#[inline]
pub fn with<R>(action: impl FnOnce(&mut Context) -> R) -> R {
    CONTEXT.with(|place| action(Context::in_place(place)))
}

/// Runs a call that display lists do not record.
#[inline]
pub fn query<R: Default>(action: impl FnOnce(&mut Context) -> Result<R>) -> R {
    with(|gl| {
        let result = gl.settle().and_then(|()| action(gl));
        gl.errors.note(result)
    })
}

/// Runs a call that neither ends the batch nor is recorded as itself.
pub fn at_once(action: impl FnOnce(&mut Context) -> Result) {
    with(|gl| {
        let result = action(gl);
        gl.errors.note(result);
    });
}

/// Records a call in the open display list, or runs it, or both.
#[inline]
pub fn command(action: impl Fn(&mut Context) -> Result + 'static) {
    command_anywhere(move |gl| gl.settle().and_then(|()| action(gl)));
}

/// The same for a call with `arguments` that had to be read from the caller's memory first.
pub fn command_with<T: 'static>(arguments: Result<T>, action: impl Fn(&mut Context, &T) -> Result + 'static) {
    command(move |gl| action(gl, arguments.as_ref().map_err(|&error| error)?));
}

/// The same for a call that may come between `glBegin` and `glEnd`.
#[inline]
pub fn command_anywhere(action: impl Fn(&mut Context) -> Result + 'static) {
    /// Out of line, so that there is one copy of each action, and little else.
    #[inline(never)]
    fn run(action: &dyn Fn(&mut Context) -> Result) -> bool {
        with(|gl| {
            if gl.lists.executes() {
                let result = action(gl);
                gl.errors.note(result);
            }
            gl.lists.is_recording()
        })
    }
    if run(&action) {
        crate::api::record(alloc::boxed::Box::try_new(action).map(|action| action as _));
    }
}

/// A command that sets some state to a value, if the value is sound.
#[inline]
pub fn set<T: Copy + 'static>(dirty: Dirty, value: Result<T>, place: fn(&mut State) -> &mut T) {
    command(move |gl| value.map(|value| *place(gl.change(dirty)) = value));
}

/// The hot path: `glVertex` and its kin. Each branch makes its own step, so the common one never stores it.
#[inline(always)]
pub fn step(make: impl Fn() -> Step) {
    #[cold]
    #[inline(never)]
    fn slowly(step: Step) {
        with(|gl| gl.step_or_record(step));
    }
    if let Some(mut place) = CONTEXT.try_borrow()
        && let Some(gl) = &mut *place
        && !gl.lists.is_recording()
    {
        return gl.step(make());
    }
    slowly(make());
}
