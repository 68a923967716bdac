//! Display lists. Geometry is compiled to meshes; every other call is kept as a closure.

use alloc::alloc::AllocError;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::folds::{Folding, Folds};
use crate::context::{Context, Effect, command_anywhere, hot_command, query, set, with};
use crate::entry::Input;
use crate::error::{Error, Result, one_of, size};
use crate::geometry::{Piece, Recorder, Step};
use crate::memory::{self, Named};
use crate::number::{DataType, Number, with_type};
use crate::render::Dirty;
use crate::types::*;

pub(crate) const MAX_NESTING: u32 = 64;

type Call = Rc<dyn Fn(&mut Context) -> Result>;

pub(super) enum Entry {
    Call(Call, Effect),
    Geometry(Piece),
}

pub(super) struct List {
    pub entries: Vec<Entry>,
    /// Tells it from the other lists that have had its name.
    pub serial: u32,
    pub folding: Folding,
}

/// Makes a list's entries.
pub(super) struct Compiler {
    pub recorder: Recorder,
    entries: Vec<Entry>,
}

impl Compiler {
    pub fn new() -> Self {
        Self { recorder: Recorder::new(), entries: Vec::new() }
    }

    /// Ends the run of vertex calls, and adds `call` after it.
    pub fn add(&mut self, call: Entry) -> Result {
        self.end_run()?;
        memory::push(&mut self.entries, call)
    }

    pub fn finish(mut self) -> Result<Vec<Entry>> {
        self.end_run().map(|()| self.entries)
    }

    fn end_run(&mut self) -> Result {
        let pieces = self.recorder.finish()?;
        self.entries.try_reserve(pieces.len())?;
        self.entries.extend(pieces.into_iter().map(Entry::Geometry));
        Ok(())
    }
}

struct Recording {
    name: GLuint,
    mode: GLenum,
    /// An error once memory has run out.
    compiler: Result<Compiler>,
}

impl Recording {
    #[inline]
    fn compile(&mut self, action: impl FnOnce(&mut Compiler) -> Result) {
        if let Ok(Err(error)) = self.compiler.as_mut().map(action) {
            self.compiler = Err(error);
        }
    }
}

#[derive(Default)]
pub(crate) struct Lists {
    /// A name that is reserved has no list yet.
    named: Named<Option<Rc<List>>>,
    open: Option<Box<Recording>>,
    pub(super) nesting: u32,
    /// How many have been compiled.
    count: u32,
    pub(super) folds: Folds,
}

impl Lists {
    #[inline(always)]
    pub(super) fn get(&self, name: GLuint) -> Option<&Rc<List>> {
        self.named.get(name)?.as_ref()
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.open.is_some()
    }

    /// Whether calls take effect now.
    #[inline]
    pub fn executes(&self) -> bool {
        self.open.as_ref().is_none_or(|list| list.mode == GL_COMPILE_AND_EXECUTE)
    }

    /// The open list's name and mode, or zeros.
    pub fn open_list(&self) -> (GLuint, GLenum) {
        self.open.as_ref().map_or((0, 0), |list| (list.name, list.mode))
    }
}

pub(crate) fn record(call: core::result::Result<Call, AllocError>, effect: Effect) {
    let add = |compiler: &mut Compiler| compiler.add(Entry::Call(call?, effect));
    with(|gl| gl.lists.open.as_mut().map(|list| list.compile(add)));
}

impl Context {
    #[inline(never)]
    pub(crate) fn record_step(&mut self, step: Step) {
        if self.lists.executes() {
            self.step(step);
        }
        if let Some(list) = &mut self.lists.open {
            list.compile(|compiler| compiler.recorder.add(step));
        }
    }

    #[inline(never)]
    fn replay(&mut self, steps: &[Step]) -> Result {
        for &step in steps {
            match step {
                Step::Vertex([x, y, z, 1.0])
                    if self.primitive.try_add(&self.state.current.vertex, [x, y, z]) => {}
                _ => self.step(step),
            }
        }
        Ok(())
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot_objects")]
    fn call_list(&mut self, name: GLuint) {
        let Some(list) = self.lists.get(name).filter(|_| self.lists.nesting < MAX_NESTING).cloned() else {
            return;
        };
        if self.lists.folds.is_due(&list.folding) {
            self.run_folded(&list)
        } else {
            self.run_entries(&list.entries)
        }
    }

    /// Apart, so that the common path stays small.
    #[inline(never)]
    fn run_folded(&mut self, list: &List) {
        let fold = self.fold_of(list);
        self.run_entries(fold.as_ref().map_or(&list.entries, |fold| &fold.entries));
    }

    #[inline(always)]
    fn run_entries(&mut self, entries: &[Entry]) {
        self.lists.nesting += 1;
        for entry in entries {
            let result = match entry {
                Entry::Call(call, _) => call(self),
                Entry::Geometry(Piece::Mesh(mesh)) => self.draw_mesh(mesh),
                Entry::Geometry(Piece::Set(attribute)) => {
                    self.state.current.set(*attribute);
                    Ok(())
                }
                Entry::Geometry(Piece::Steps(steps)) => self.replay(steps),
            };
            self.errors.note(result);
        }
        self.lists.nesting -= 1;
    }
}

fn new_list(gl: &mut Context, name: GLuint, mode: GLenum) -> Result {
    Error::InvalidValue.unless(name != 0)?;
    one_of(mode, &[GL_COMPILE, GL_COMPILE_AND_EXECUTE])?;
    Error::InvalidOperation.unless(!gl.lists.is_recording())?;
    gl.lists.open = Some(Box::try_new(Recording { name, mode, compiler: Ok(Compiler::new()) })?);
    Ok(())
}

fn end_list(gl: &mut Context) -> Result {
    let recording = gl.lists.open.take().ok_or(Error::InvalidOperation)?;
    let entries = recording.compiler?.finish()?;
    gl.lists.count = gl.lists.count.wrapping_add(1);
    let list = List { folding: Folding::new(&entries), entries, serial: gl.lists.count };
    gl.lists.named.insert(recording.name, Some(Rc::try_new(list)?))
}

fn generate(gl: &mut Context, range: GLsizei) -> Result<GLuint> {
    if size(range)? == 0 { Ok(0) } else { gl.lists.named.reserve(range as usize, || None) }
}

fn delete(gl: &mut Context, first: GLuint, range: GLsizei) -> Result {
    if let Some(more) = size(range)?.checked_sub(1) {
        gl.lists.named.remove(first, first.saturating_add(more as GLuint));
        gl.lists.folds.drop_unowned();
    }
    Ok(())
}

#[inline(always)]
fn call(name: GLuint) {
    hot_command(
        Effect::CallsList(name),
        #[inline(always)]
        move |gl| {
            gl.call_list(name);
            Ok(())
        },
    );
}

fn offsets(count: GLsizei, kind: GLenum, data: impl Input<u8>) -> Result<Vec<GLuint>> {
    let values = |bytes: usize| Ok::<_, Error>(data.first(size(count)?.saturating_mul(bytes))?.chunks(bytes));
    if let GL_2_BYTES..=GL_4_BYTES = kind {
        let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | GLuint::from(byte));
        return memory::collect(values((kind - GL_2_BYTES) as usize + 2)?.map(big_endian));
    }
    let kind = DataType::among(kind, &DataType::ALL[..DataType::ALL.len() - 1])?;
    memory::collect(values(kind.bytes())?.map(|bytes| match kind {
        DataType::Int | DataType::UnsignedInt => bytemuck::pod_read_unaligned(bytes),
        _ => with_type!(kind, T => bytemuck::pod_read_unaligned::<T>(bytes).float()) as GLint as GLuint,
    }))
}

fn call_many(offsets: Result<Vec<GLuint>>) {
    command_anywhere(move |gl| {
        let base = gl.state.list_base;
        offsets
            .as_ref()
            .map_err(|&error| error)?
            .iter()
            .for_each(|&offset| gl.call_list(base.wrapping_add(offset)));
        Ok(())
    });
}

hot_entry_points! {
    in ".text.hot_objects":
    glCallList(list: GLuint) => call(list);
}

entry_points! {
    glNewList(list: GLuint, mode: GLenum) => query(|gl| new_list(gl, list, mode));
    glEndList() => query(end_list);
    glGenLists(range: GLsizei) -> GLuint => query(|gl| generate(gl, range));
    glDeleteLists(list: GLuint, range: GLsizei) => query(|gl| delete(gl, list, range));
    glIsList(list: GLuint) -> GLboolean => query(|gl| Ok(gl.lists.named.get(list).is_some())).into();
    glCallLists(n: GLsizei, kind: GLenum, lists: [void]) => call_many(offsets(n, kind, lists));
    glListBase(base: GLuint) => set(Dirty::empty(), Ok(base), |state| &mut state.list_base);
}
