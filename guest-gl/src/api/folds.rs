//! Folds a display list of many small meshes, each under a matrix of its own, into a few large ones.
//!
//! A model that is built from boxes or tubes costs a drawing for each part, and VU1's quicker programs need more
//! vertices than a part has. So the list's matrix calls are made once, here, and applied to the vertices. Lists that it
//! calls are folded into it.
//!
//! That changes the last bits of depths. Passes over one surface must agree, so all of a list is folded or none of it,
//! and folds come and go only between [frames](Folds::start_frame).

use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;
use core::cell::Cell;

use super::lists::{Compiler, Entry, List, MAX_NESTING};
use crate::context::{Context, Effect};
use crate::error::{Error, Result};
use crate::geometry::Piece;
use crate::math::Matrix;
use crate::memory::{self, Named};
use crate::render::Dirty;
use crate::state::{Capabilities, Matrices, MatrixMode};
use crate::types::*;

/// Frames from a list's first call to its fold. One that is compiled anew all the time would not repay the work.
const PROBATION: u32 = 3;
/// A fold that has not been drawn for so many frames is soon dropped. One that found no room, or that a change to a
/// list has spoilt, is tried again after as many.
const PATIENCE: u32 = 256;
/// With fewer meshes, or with more vertices in each, there is little to gain.
const LEAST_MESHES: usize = 8;
const MOST_VERTICES_A_MESH: usize = 96;
/// Of all folds together. Each takes from 16 to 64 bytes.
const MOST_VERTICES: usize = 48 << 10;
/// How many lists deep a fold reaches.
const MOST_NESTING: u32 = 4;

/// A list in its folded form.
pub(super) struct Fold {
    pub entries: Vec<Entry>,
    vertices: usize,
    /// The serial numbers of the lists that were folded into it.
    called: Named<u32>,
    /// The most matrices that the list has pushed at once.
    pushes: usize,
    /// Whether a mesh takes its normal from the list's caller. That normal could not be turned with the vertices.
    borrows_normal: bool,
    last_frame: Cell<u32>,
}

/// How far one list has come towards being folded.
#[derive(Default)]
pub(super) struct Folding {
    /// The frame from which it may be. It is zero until the list's first call.
    due: Cell<u32>,
    fold: Cell<Weak<Fold>>,
}

impl Folding {
    const NEVER: u32 = u32::MAX;

    pub fn new(entries: &[Entry]) -> Self {
        let due = if entries.len() < LEAST_MESHES { Self::NEVER } else { 0 };
        Self { due: Cell::new(due), ..Self::default() }
    }

    fn get(&self) -> Option<Rc<Fold>> {
        let weak = self.fold.take();
        let fold = weak.upgrade();
        self.fold.set(weak);
        fold
    }
}

/// Owns every fold, so that those of lists that are idle can be dropped.
#[derive(Default)]
pub(super) struct Folds {
    frame: u32,
    all: Vec<Rc<Fold>>,
}

impl Folds {
    /// For when no depth that has been drawn will be compared again.
    pub fn start_frame(&mut self) {
        self.frame += 1;
        if self.frame.is_multiple_of(PATIENCE) {
            self.all.retain(|fold| self.frame - fold.last_frame.get() < PATIENCE);
        }
    }

    /// Whether a list has a fold, or its call may bring it nearer to one.
    #[inline(always)]
    pub fn is_due(&self, folding: &Folding) -> bool {
        folding.due.get() <= self.frame
    }

    /// Drops those that their lists have let go of.
    pub fn drop_unowned(&mut self) {
        self.all.retain(|fold| Rc::weak_count(fold) > 0);
    }

    /// The vertices that there is room for.
    fn room(&mut self) -> usize {
        self.drop_unowned();
        MOST_VERTICES - self.all.iter().map(|fold| fold.vertices).sum::<usize>()
    }
}

/// What a list draws, with the lists that it calls.
#[derive(Default)]
struct Survey {
    meshes: usize,
    vertices: usize,
    called: Named<u32>,
}

/// A fold that is being made.
struct Folder {
    compiler: Compiler,
    /// The modelview stack's depth when the list was called.
    base: usize,
    pushes: usize,
    borrows_normal: bool,
    /// The winding that the list has set.
    front_face: Option<GLenum>,
    /// The matrix calls that no pop undoes. They are made again after the meshes.
    lasting: Vec<Entry>,
}

/// In here, [`Error::InvalidOperation`] says that a list cannot be folded, and no error reaches the program.
impl Context {
    /// What to draw in place of a list that [is due](Folds::is_due), if anything.
    pub(super) fn fold_of(&mut self, list: &List) -> Option<Rc<Fold>> {
        let frame = self.lists.folds.frame;
        if list.folding.due.get() == 0 {
            list.folding.due.set(frame + PROBATION);
            return None;
        }
        if self.state.transform.mode != MatrixMode::Modelview || self.is_in_primitive() {
            return None;
        }
        let fold = list.folding.get().or_else(|| self.try_to_fold(list))?;
        let is_current = |(name, &serial)| self.lists.get(name).is_some_and(|list| list.serial == serial);
        if !fold.called.iter().all(is_current) {
            list.folding.fold.take();
            list.folding.due.set(frame + PATIENCE);
            return None;
        }
        fold.last_frame.set(frame);
        self.suits(&fold).then_some(fold)
    }

    /// Whether nothing that is on would see that the vertices have been moved, and the list would meet no limit.
    fn suits(&self, fold: &Fold) -> bool {
        let state = &self.state;
        let mut generation = state.enabled.pick(Capabilities::TEXTURE_GEN, &state.texturing.generation);
        let reads_object_space =
            self.renderer.has_user_program() || generation.any(|texgen| texgen.mode == GL_OBJECT_LINEAR);
        let misreads_normal =
            fold.borrows_normal && state.has(Capabilities::LIGHTING | Capabilities::TEXTURE_GEN);
        !reads_object_space
            && !misreads_normal
            && self.matrices.modelview.depth + fold.pushes < Matrices::MAX_DEPTH
            && self.lists.nesting + MOST_NESTING <= MAX_NESTING
    }

    #[cold]
    #[inline(never)]
    fn try_to_fold(&mut self, list: &List) -> Option<Rc<Fold>> {
        let fold = self.make_fold(list);
        match &fold {
            Ok(fold) => list.folding.fold.set(Rc::downgrade(fold)),
            Err(Error::OutOfMemory) => list.folding.due.set(self.lists.folds.frame + PATIENCE),
            Err(_) => list.folding.due.set(Folding::NEVER),
        }
        fold.ok()
    }

    fn make_fold(&mut self, list: &List) -> Result<Rc<Fold>> {
        let mut survey = Survey::default();
        self.survey(list, 1, &mut survey)?;
        let Survey { meshes, vertices, called } = survey;
        Error::InvalidOperation
            .unless(meshes >= LEAST_MESHES && vertices <= meshes * MOST_VERTICES_A_MESH)?;
        Error::OutOfMemory.unless(vertices <= self.lists.folds.room())?;

        let Folder { mut compiler, pushes, borrows_normal, lasting, .. } = self.run_folder(list)?;
        lasting.into_iter().try_for_each(|call| compiler.add(call))?;
        let entries = compiler.finish()?;
        let left = entries.iter().filter(|entry| matches!(entry, Entry::Geometry(Piece::Mesh(_)))).count();
        Error::InvalidOperation.unless(2 * left <= meshes)?;

        let last_frame = Cell::new(self.lists.folds.frame);
        let fold = Rc::try_new(Fold { entries, vertices, called, pushes, borrows_normal, last_frame })?;
        memory::push(&mut self.lists.folds.all, fold.clone()).map(|()| fold)
    }

    /// `nesting` counts `list` itself.
    fn survey(&self, list: &List, nesting: u32, survey: &mut Survey) -> Result {
        for entry in &list.entries {
            match *entry {
                Entry::Call(_, Effect::Any) | Entry::Geometry(Piece::Steps(_)) => {
                    return Err(Error::InvalidOperation);
                }
                Entry::Call(_, Effect::CallsList(name)) => {
                    let called = self.lists.get(name).filter(|_| nesting < MOST_NESTING);
                    let called = called.ok_or(Error::InvalidOperation)?;
                    survey.called.insert(name, called.serial)?;
                    self.survey(called, nesting + 1, survey)?;
                }
                Entry::Geometry(Piece::Mesh(ref mesh)) => {
                    survey.meshes += 1;
                    survey.vertices += mesh.vertices;
                    Error::InvalidOperation.unless(survey.vertices <= MOST_VERTICES)?;
                }
                Entry::Call(..) | Entry::Geometry(Piece::Set(_)) => {}
            }
        }
        Ok(())
    }

    /// Makes the list's matrix calls on the real stack, from the identity, and then puts that back as it was.
    fn run_folder(&mut self, list: &List) -> Result<Folder> {
        let settled = self.settle();
        self.errors.note(settled);
        let mut folder = Folder {
            compiler: Compiler::new(),
            base: self.matrices.modelview.depth,
            pushes: 0,
            borrows_normal: false,
            front_face: None,
            lasting: Vec::new(),
        };
        let top = core::mem::replace(&mut self.matrices.modelview.top, Matrix::IDENTITY);
        let folded = self.fold_entries(list, &mut folder);
        let depth = core::mem::replace(&mut self.matrices.modelview.depth, folder.base);
        self.matrices.modelview.top = top;
        self.renderer.dirty |= Dirty::MODELVIEW;
        folded.and(Error::InvalidOperation.unless(depth == folder.base)).map(|()| folder)
    }

    /// For a list that has passed its [survey](Self::survey).
    fn fold_entries(&mut self, list: &List, folder: &mut Folder) -> Result {
        for entry in &list.entries {
            match *entry {
                Entry::Geometry(Piece::Mesh(ref mesh)) => {
                    let matrix = &self.matrices.modelview.top;
                    Error::InvalidOperation.unless(matrix.is_affine_and_solid())?;
                    folder.borrows_normal |= folder.compiler.recorder.lacks_normals(mesh);
                    folder.compiler.recorder.add_mesh(mesh, matrix)?;
                }
                Entry::Geometry(Piece::Set(attribute)) => folder.compiler.recorder.set(attribute),
                Entry::Geometry(Piece::Steps(_)) => return Err(Error::InvalidOperation),
                Entry::Call(_, Effect::CallsList(name)) => {
                    let called = self.lists.get(name).cloned().ok_or(Error::InvalidOperation)?;
                    self.fold_entries(&called, folder)?;
                }
                Entry::Call(ref call, effect @ Effect::Transforms) => {
                    let was_at_base = self.matrices.modelview.depth == folder.base;
                    call(self)?;
                    let pushed = self.matrices.modelview.depth.checked_sub(folder.base);
                    let pushed = pushed.ok_or(Error::InvalidOperation)?;
                    folder.pushes = folder.pushes.max(pushed);
                    if was_at_base && pushed == 0 {
                        memory::push(&mut folder.lasting, Entry::Call(call.clone(), effect))?;
                    }
                }
                Entry::Call(_, Effect::SetsFrontFace(winding)) if folder.front_face == Some(winding) => {}
                Entry::Call(ref call, effect) => {
                    if let Effect::SetsFrontFace(winding) = effect {
                        folder.front_face = Some(winding);
                    }
                    folder.compiler.add(Entry::Call(call.clone(), effect))?;
                }
            }
        }
        Ok(())
    }
}
