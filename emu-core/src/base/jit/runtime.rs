//! Compiling functions, running them, and the data that they and their helpers share.

#![allow(unsafe_code)]

use rustc_hash::FxHashMap;

use super::allocate::{self, Surroundings};
use super::arena::Arena;
use super::backend::{self, Backend};
use super::code::{Code, Mark};
use super::ir::{Address, Base, Heat, Label, Lanes, Native, Routine};
use super::{Builder, field};
use crate::base::float::Divider;

const CONSTANTS: usize = 1024;
/// More than any one function has.
const FUNCTION_CONSTANTS: usize = 128;

/// What all compiled code has at hand, whichever compiler it is from.
#[repr(C, align(16))]
pub(crate) struct Frame {
    /// A call's vectors.
    pub vectors: [Lanes; 5],
    /// That of the latest call that had one.
    pub note: u32,
    /// It is here outside a run, and in a helper.
    pub clock: i64,
    /// The host's stack pointer as the run began, and how far down calls may take it.
    pub(super) stack: usize,
    pub(super) stack_limit: usize,
    /// The back end's [own](Backend::words).
    pub(super) words: [u32; 8],
    pub(super) divider: Divider,
    slots: Aligned<[Lanes; Self::SLOTS]>,
    constants: Aligned<[Lanes; CONSTANTS]>,
}

#[repr(C, align(16))]
struct Aligned<T>(T);

impl Frame {
    pub(super) const SLOTS: usize = 128;
    /// The offset of the context that follows it.
    pub(super) const CONTEXT: i32 = size_of::<Self>() as i32;

    pub(super) fn vector<V>(index: usize) -> Address<V> {
        Address::at(Base::Frame, field!(Self, vectors) + (index * size_of::<Lanes>()) as i32)
    }

    pub fn note<V>() -> Address<V> {
        Address::at(Base::Frame, field!(Self, note))
    }

    pub(super) fn slot(index: usize) -> i32 {
        field!(Self, slots) + (index * size_of::<Lanes>()) as i32
    }
}

/// The frame, and one compiler's own context.
#[repr(C)]
pub(crate) struct Data<C> {
    pub frame: Frame,
    pub context: C,
}

/// The constant vectors that functions share.
#[derive(Default)]
pub(super) struct Pool {
    constants: Vec<Lanes>,
    indices: FxHashMap<Lanes, usize>,
}

impl Pool {
    /// Where in the frame it will be. `None` if there is no room.
    pub fn offset_of(&mut self, lanes: Lanes) -> Option<i32> {
        let index = *self.indices.entry(lanes).or_insert_with(|| {
            self.constants.push(lanes);
            self.constants.len() - 1
        });
        (index < CONSTANTS).then(|| field!(Frame, constants) + (index * size_of::<Lanes>()) as i32)
    }
}

/// What the bases of the same names point to during a run.
#[derive(Clone, Copy)]
pub(crate) struct Pointers {
    pub state: *mut (),
    pub peer: *mut (),
    pub memory: *mut (),
}

/// Starts a run: it takes the data, the code, and the three pointers.
#[cfg(target_arch = "x86_64")]
pub(super) type Gateway = unsafe extern "sysv64" fn(*mut (), usize, *mut (), *mut (), *mut ());
#[cfg(not(target_arch = "x86_64"))]
pub(super) type Gateway = unsafe extern "C" fn(*mut (), usize, *mut (), *mut (), *mut ());

/// A function of Rust's that compiled code can call as a routine. It may be called in the guest's
/// [float mode](super::float_mode).
pub(crate) trait Helper<C>: Fn(&mut Data<C>, u64) -> i64 + Copy {}

impl<C, H: Fn(&mut Data<C>, u64) -> i64 + Copy> Helper<C> for H {}

/// Windows' convention keeps more registers than the others, so it is used on every system.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2")]
extern "win64" fn call_helper<C, H: Helper<C>>(data: &mut Data<C>, argument: u64) -> i64 {
    conjure::<H>()(data, argument)
}

#[cfg(not(target_arch = "x86_64"))]
extern "C" fn call_helper<C, H: Helper<C>>(data: &mut Data<C>, argument: u64) -> i64 {
    conjure::<H>()(data, argument)
}

/// A function's own type says all there is to say of it.
#[inline(always)]
fn conjure<H: Copy>() -> H {
    const { assert!(size_of::<H>() == 0, "a helper captures nothing") };
    // SAFETY: the type has no bytes, and `Runtime::helper` was given a value of it, of which this is a copy.
    unsafe { std::mem::zeroed() }
}

/// One compiler's code and data.
pub(crate) struct Runtime<C> {
    pub data: Box<Data<C>>,
    backend: &'static dyn Backend,
    arena: Arena,
    pool: Pool,
    gateway: Native,
    /// The code that ends a run.
    pub leave: Native,
    /// How much of the arena and of the pool the routines take.
    kept: (usize, usize),
}

impl<C> Runtime<C> {
    /// Whether this host has a back end.
    #[cfg(test)]
    pub fn is_supported() -> bool {
        backend::for_this_host().is_some()
    }

    /// `None` if this host cannot run compiled code.
    pub fn new(context: C) -> Option<Self> {
        const { assert!(field!(Data<C>, context) == Frame::CONTEXT) };
        let backend = backend::for_this_host()?;
        let mut words = [0; _];
        words[..backend.words().len()].copy_from_slice(backend.words());
        let frame = Frame {
            vectors: Default::default(),
            note: 0,
            clock: 0,
            stack: 0,
            stack_limit: 0,
            words,
            divider: Divider::default(),
            slots: Aligned([Lanes::default(); _]),
            constants: Aligned([Lanes::default(); _]),
        };
        let mut runtime = Self {
            data: Box::new(Data { frame, context }),
            backend,
            arena: Arena::new()?,
            pool: Pool::default(),
            gateway: Native::default(),
            leave: Native::default(),
            kept: (0, 0),
        };
        [runtime.gateway, runtime.leave] = runtime.assemble(|code, leave| backend.gateway(code, leave))?;
        Some(runtime)
    }

    /// Adds code that a back end writes whole. Returns its start, and where it has bound the mark that it is given.
    fn assemble(&mut self, write: impl FnOnce(&mut Code, Mark)) -> Option<[Native; 2]> {
        let mut code = Code::default();
        let [start, other] = [code.mark(), code.mark()];
        let piece = code.begin(start, Heat::Hot);
        code.bind(other);
        write(&mut code, other);
        let (bytes, addresses) = code.finish(self.backend, piece, self.arena.next(), &[other]);
        let start = self.arena.add(&bytes)?;
        self.kept.0 = self.arena.used;
        Some([start, addresses[0]])
    }

    fn add(
        &mut self,
        builder: Builder,
        entries: &[Label],
        is_routine: bool,
    ) -> Option<(Native, Vec<Native>)> {
        let known = self.pool.constants.len();
        let surroundings = Surroundings {
            backend: self.backend,
            pool: &mut self.pool,
            leave: self.leave,
            origin: self.arena.next(),
            is_routine,
        };
        let compiled = allocate::compile(&builder.finish(), entries, surroundings);
        let constants = self.data.frame.constants.0.iter_mut().zip(&self.pool.constants);
        constants.skip(known).for_each(|(place, &lanes)| *place = lanes);
        let (bytes, entries) = compiled?;
        Some((self.arena.add(&bytes)?, entries))
    }

    /// The address of each of `entries`, which must be labels that nothing in the function jumps to.
    pub fn function(&mut self, builder: Builder, entries: &[Label]) -> Option<Vec<Native>> {
        Some(self.add(builder, entries, false)?.1)
    }

    /// Routines must all be made before any function. They have no labels and no variables.
    pub fn routine(&mut self, build: impl FnOnce(&mut Builder)) -> Option<Routine> {
        let mut builder = Builder::default();
        build(&mut builder);
        let (start, _) = self.add(builder, &[], true)?;
        self.kept = (self.arena.used, self.pool.constants.len());
        Some(Routine(start))
    }

    /// The same for a routine that is written in Rust.
    pub fn helper<H: Helper<C>>(&mut self, _: H) -> Option<Routine> {
        let backend = self.backend;
        let helper = (call_helper::<C, H> as *const ()).expose_provenance();
        Some(Routine(self.assemble(|code, _| backend.call_helper(code, helper))?[0]))
    }

    pub fn is_full(&self) -> bool {
        self.arena.is_full() || self.pool.constants.len() + FUNCTION_CONSTANTS > CONSTANTS
    }

    /// Drops every function, whose addresses must be forgotten with this. The routines stay.
    pub fn clear(&mut self) {
        let (bytes, constants) = self.kept;
        self.arena.used = bytes;
        self.pool.constants.truncate(constants);
        self.pool.indices.retain(|_, index| *index < constants);
    }

    /// Runs until something ends the run.
    ///
    /// # Safety
    /// `code`, and all that it can go on to, must be entries from since the last `clear`. Whatever it loads and stores
    /// must lie in what `pointers` lead to, or in other memory that is live and that no reference is held to.
    #[inline]
    pub unsafe fn run(&mut self, code: Native, Pointers { state, peer, memory }: Pointers) {
        let gateway = std::ptr::with_exposed_provenance::<()>(self.gateway.0);
        // SAFETY: the back end wrote the gateway to this signature. The caller answers for the rest.
        unsafe {
            let gateway = std::mem::transmute::<*const (), Gateway>(gateway);
            gateway((&raw mut *self.data).cast(), code.0, state, peer, memory);
        }
    }
}
