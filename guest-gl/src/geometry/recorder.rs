//! Compiles the runs of vertex calls in a display list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::take;

use super::strips::Mode;
use super::{Attribute, BATCH, Class, Current, Mesh, Step, Strips, Vertex};
use crate::error::Result;
use crate::math::{Matrix, ZERO, are_same};
use crate::memory;
use crate::render::layout::{HAS_NO_COLOR, HAS_NO_NORMAL, HAS_NO_TEXCOORD};

const ALL_MISSING: u16 = HAS_NO_NORMAL | HAS_NO_COLOR | HAS_NO_TEXCOORD;
/// A mesh ends after this many batches, so that parts of a large model are culled and clipped apart.
const MESH_BATCHES: usize = 32;

/// What a run of calls becomes. It is small, so that a list of many fits in the data cache.
pub enum Piece {
    Mesh(Box<Mesh>),
    /// The normal, colour or texture coordinates that the run leaves current.
    Set(Attribute),
    /// Calls that must be made again each time, such as odd primitives.
    Steps(Vec<Step>),
}

pub struct Recorder {
    /// The calls since an unfinished `glBegin`.
    primitive: Vec<Step>,
    current: Current,
    /// The attributes that this run has not set.
    missing: u16,
    edge_flag_set: bool,
    strips: Strips,
    /// The mesh being gathered, its class, and what it lacks.
    batches: Vec<Vec<Vertex>>,
    class: Class,
    batches_missing: u16,
    pieces: Vec<Piece>,
}

fn bit(attribute: &Attribute) -> u16 {
    match attribute {
        Attribute::Normal(_) => HAS_NO_NORMAL,
        Attribute::Color(_) => HAS_NO_COLOR,
        Attribute::TexCoord(_) => HAS_NO_TEXCOORD,
        Attribute::EdgeFlag(_) | Attribute::SecondTexCoord(_) => 0,
    }
}

impl Recorder {
    pub fn new() -> Self {
        Self {
            primitive: Vec::new(),
            current: Current::new(),
            missing: ALL_MISSING,
            edge_flag_set: false,
            strips: Strips::new(BATCH),
            batches: Vec::new(),
            class: Class::Triangles,
            batches_missing: 0,
            pieces: Vec::new(),
        }
    }

    pub fn add(&mut self, step: Step) -> Result {
        match step {
            Step::Set(Attribute::SecondTexCoord(_)) if self.primitive.is_empty() => {
                self.replay(memory::filled(step, 1)?)?
            }
            Step::Set(attribute) if self.primitive.is_empty() => self.set(attribute),
            _ => memory::push(&mut self.primitive, step)?,
        }
        if matches!(step, Step::End) { self.end_primitive() } else { Ok(()) }
    }

    /// Ends the run, for another kind of call comes next, and may change any attribute.
    pub fn finish(&mut self) -> Result<Vec<Piece>> {
        let unfinished = take(&mut self.primitive);
        self.replay(unfinished)?;
        Ok(take(&mut self.pieces))
    }

    /// For an attribute outside any primitive.
    pub fn set(&mut self, attribute: Attribute) {
        self.current.set(attribute);
        self.missing &= !bit(&attribute);
        self.edge_flag_set |= matches!(attribute, Attribute::EdgeFlag(_));
    }

    /// Whether `mesh` would take its normal from before this run.
    pub fn lacks_normals(&self, mesh: &Mesh) -> bool {
        mesh.form.missing & self.missing & HAS_NO_NORMAL != 0
    }

    /// Adds a mesh that has been compiled before, as it is under an affine `matrix`. Its batches stay whole.
    pub fn add_mesh(&mut self, mesh: &Mesh, matrix: &Matrix) -> Result {
        if let Some(color) = mesh.color {
            self.set(Attribute::Color(color));
        }
        self.make_way(mesh.form.class, mesh.form.missing & self.missing)?;
        // Even a product with one may lose its last bit.
        let moves = !matrix.0.iter().zip(&Matrix::IDENTITY.0).all(|(one, other)| are_same(one, other));
        let [a, b, c] = matrix.for_normals();
        let for_normals = Matrix([a, b, c, ZERO]);
        mesh.for_each_batch(self.current.vertex, |batch| {
            if self.batches.last().is_none_or(|last| last.len() + batch.len() > BATCH) {
                memory::push(&mut self.batches, memory::with_capacity(BATCH)?)?;
            }
            let Some(last) = self.batches.last_mut() else { return Ok(()) };
            let start = last.len();
            last.extend_from_slice(batch);
            if moves {
                last[start..].iter_mut().for_each(|vertex| vertex.transform(matrix, &for_normals));
            }
            Ok(())
        })
    }

    /// Ends the mesh, unless it can take more vertices of this kind.
    fn make_way(&mut self, class: Class, missing: u16) -> Result {
        if missing != self.batches_missing || class != self.class || self.batches.len() >= MESH_BATCHES {
            self.end_mesh()?;
        }
        self.class = class;
        self.batches_missing = missing;
        Ok(())
    }

    fn end_primitive(&mut self) -> Result {
        let steps = take(&mut self.primitive);
        let Some((mode, missing)) = self.examine(&steps) else { return self.replay(steps) };
        self.make_way(mode.class(), missing)?;
        self.strips.begin(mode);
        for step in steps {
            match step {
                Step::Set(attribute) => self.set(attribute),
                Step::Vertex(position) => {
                    if self.strips.is_full() {
                        self.end_batch()?;
                    }
                    self.strips.vertex(self.current.at(position));
                }
                Step::Begin(_) | Step::End => {}
            }
        }
        if self.strips.is_too_full_to_end() {
            self.end_batch()?;
        }
        self.strips.end()
    }

    /// A primitive's mode and what its vertices lack, if it is whole and they all lack the same.
    fn examine(&self, steps: &[Step]) -> Option<(Mode, u16)> {
        let [Step::Begin(name), inside @ .., Step::End] = steps else { return None };
        let mut missing = self.missing;
        let mut at_first = None;
        for step in inside {
            match step {
                // A mesh has no place for these.
                Step::Set(Attribute::SecondTexCoord(_)) => return None,
                Step::Set(attribute) => missing &= !bit(attribute),
                Step::Vertex([.., w]) if *w == 1.0 && *at_first.get_or_insert(missing) == missing => {}
                _ => return None,
            }
        }
        Some((Mode::named(*name).ok()?, at_first?))
    }

    fn end_batch(&mut self) -> Result {
        if !self.strips.batch().is_empty() {
            memory::push(&mut self.batches, memory::collect(self.strips.batch().iter().copied())?)?;
            self.strips.next_batch();
        }
        Ok(())
    }

    fn end_mesh(&mut self) -> Result {
        self.end_batch()?;
        let batches = take(&mut self.batches);
        if batches.is_empty() {
            return Ok(());
        }
        let mesh = Mesh::new(&batches, self.class, self.batches_missing)?;
        memory::push(&mut self.pieces, Piece::Mesh(Box::try_new(mesh)?))
    }

    /// Ends the mesh, makes the run's attributes current, and leaves `steps` to be made again.
    fn replay(&mut self, mut steps: Vec<Step>) -> Result {
        self.end_mesh()?;
        let missing = core::mem::replace(&mut self.missing, ALL_MISSING);
        let Current { vertex, edge_flag, .. } = self.current;
        let values = [
            Attribute::Normal(vertex.normal),
            Attribute::Color(vertex.color),
            Attribute::TexCoord(self.current.texcoord()),
        ];
        for attribute in values.into_iter().filter(|attribute| missing & bit(attribute) == 0) {
            memory::push(&mut self.pieces, Piece::Set(attribute))?;
        }
        if take(&mut self.edge_flag_set) {
            steps.try_reserve(1)?;
            steps.insert(0, Step::Set(Attribute::EdgeFlag(edge_flag)));
        }
        if steps.is_empty() { Ok(()) } else { memory::push(&mut self.pieces, Piece::Steps(steps)) }
    }
}
