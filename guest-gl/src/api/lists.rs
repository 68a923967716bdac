//! Display lists. Geometry is compiled to meshes; every other call is kept as a closure.

use alloc::alloc::AllocError;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;

use crate::context::{Context, command_anywhere, hot_command, query, set, with};
use crate::entry::Input;
use crate::error::{Error, Result, one_of, size};
use crate::geometry::{Piece, Recorder, Step};
use crate::memory::{self, Named};
use crate::number::{DataType, Number, with_type};
use crate::render::Dirty;
use crate::types::*;

pub(crate) const MAX_NESTING: u32 = 64;

type Call = Box<dyn Fn(&mut Context) -> Result>;

enum Entry {
    Call(Call),
    Geometry(Piece),
}

struct Recording {
    name: GLuint,
    mode: GLenum,
    recorder: Recorder,
    /// An error once memory has run out.
    entries: Result<Vec<Entry>>,
}

impl Recording {
    /// Ends the run of vertex calls, and adds `call` after it.
    fn add(&mut self, call: Option<Result<Call>>) {
        let Ok(entries) = &mut self.entries else { return };
        let added = self.recorder.finish().and_then(|pieces| {
            entries.try_reserve(pieces.len() + 1)?;
            entries.extend(pieces.into_iter().map(Entry::Geometry).chain(call.transpose()?.map(Entry::Call)));
            Ok(())
        });
        if let Err(error) = added {
            self.entries = Err(error);
        }
    }
}

#[derive(Default)]
pub(crate) struct Lists {
    /// A name that is reserved has no list yet.
    named: Named<Option<Rc<Vec<Entry>>>>,
    open: Option<Box<Recording>>,
    nesting: u32,
}

impl Lists {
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

pub(crate) fn record(call: core::result::Result<Call, AllocError>) {
    with(|gl| gl.lists.open.as_mut().map(|list| list.add(Some(call.map_err(Error::from)))));
}

impl Context {
    #[inline(never)]
    pub(crate) fn record_step(&mut self, step: Step) {
        if self.lists.executes() {
            self.step(step);
        }
        if let Some(list) = &mut self.lists.open
            && list.entries.is_ok()
            && let Err(error) = list.recorder.add(step)
        {
            list.entries = Err(error);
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
        let Some(Some(list)) =
            self.lists.named.get(name).filter(|_| self.lists.nesting < MAX_NESTING).cloned()
        else {
            return;
        };
        self.lists.nesting += 1;
        for entry in list.iter() {
            let result = match entry {
                Entry::Call(call) => call(self),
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
    gl.lists.open =
        Some(Box::try_new(Recording { name, mode, recorder: Recorder::new(), entries: Ok(Vec::new()) })?);
    Ok(())
}

fn end_list(gl: &mut Context) -> Result {
    let mut list = gl.lists.open.take().ok_or(Error::InvalidOperation)?;
    list.add(None);
    gl.lists.named.insert(list.name, Some(Rc::try_new(list.entries?)?))
}

fn generate(gl: &mut Context, range: GLsizei) -> Result<GLuint> {
    if size(range)? == 0 { Ok(0) } else { gl.lists.named.reserve(range as usize, || None) }
}

fn delete(gl: &mut Context, first: GLuint, range: GLsizei) -> Result {
    if let Some(more) = size(range)?.checked_sub(1) {
        gl.lists.named.remove(first, first.saturating_add(more as GLuint));
    }
    Ok(())
}

#[inline(always)]
fn call(name: GLuint) {
    hot_command(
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
