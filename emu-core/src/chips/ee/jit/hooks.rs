//! Compiled code that shows the observers what it does, for the checks.
//!
//! It shows every store, every call and return, each [unusual](Block::is_unusual) block, and all that the caches do.
//! A load that hits is shown only in the sets of the cache that an observer [attends to](crate::base::interests). Most
//! of that goes through the [journal]. For the rest, the code calls out at once.

use ps2_hw::ee::cop0::CacheMode;

use super::context::{self, Context};
use super::journal::{self, Header, Kind, NewEntry, Whole};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::ir::{Address, Base, Call, Condition, IntOp, Type, Value};
use crate::base::jit::{Builder, Data, field};
use crate::base::memory::LINE_BYTES;
use crate::chips::ee::{Block, DATA_SETS, Ee, Instruction, Jump, Socket, Target};

/// A place in the code at which something is shown. The call's note is the hook's index.
pub(super) enum Hook {
    /// After an access, whose address is the argument. A store is the journal's last entry.
    Access(Instruction),
    /// Before the block.
    UnusualBlock(Box<Block>),
}

/// The ways to call the observers. They know the socket's type.
#[derive(Clone, Copy)]
pub(super) struct Callers {
    catch_up: fn(&mut Data<Context>),
    show_hook: fn(&mut Data<Context>, u64),
}

impl Callers {
    pub const fn of<S: Socket>() -> Self {
        Self { catch_up: catch_up_with::<S>, show_hook: show_hook_with::<S> }
    }
}

/// The sets of the data cache in which every access must be shown at once.
#[inline]
pub(super) fn urgent_sets(ee: &Ee, attended: u64) -> u64 {
    if ee.fast_path.may_hide_aliases { u64::MAX } else { attended }
}

#[inline]
pub(super) fn show_journal(context: &mut Context, socket: &mut impl Socket) {
    if !context.journal.is_empty() {
        socket.show_journal(context.journal.deeds(context.end));
        context.journal.clear();
    }
}

/// Passes on the journal and the EE's log.
fn catch_up_with<S: Socket>(Data { context, .. }: &mut Data<Context>) {
    // SAFETY: `attach` has given this function the socket's type, and nothing else here reaches either part.
    let (ee, socket) = unsafe { context.ee_and_socket::<S>() };
    show_journal(context, socket);
    ee.flush_log(socket);
}

/// Does the same, and then shows the hook.
fn show_hook_with<S: Socket>(data: &mut Data<Context>, argument: u64) {
    let Data { frame, context } = data;
    // SAFETY: as in `catch_up_with`.
    let (ee, socket) = unsafe { context.ee_and_socket::<S>() };
    let index = frame.note as usize;
    let is_store = matches!(context.hooks[index], Hook::Access(instruction) if instruction.stores());
    let old = if is_store { context.journal.take_back_store(socket.memory()) } else { 0 };
    show_journal(context, socket);
    ee.flush_log(socket);
    match &context.hooks[index] {
        Hook::Access(instruction) => {
            let Some(mut access) = ee.describe_access(instruction, argument as u32) else { return };
            access.old = old;
            access.at = context.end.time(frame.clock) + Cycles(instruction.cycle.into());
            socket.after_access(&access);
            let has_hit =
                context.urgent_sets != u64::MAX && matches!(access.target, Target::Ram(_, CacheMode::Cached));
            if !has_hit {
                context.urgent_sets = urgent_sets(ee, socket.attention().sets);
            }
        }
        Hook::UnusualBlock(block) => socket.before_unusual_block(block),
    }
}

#[inline(always)]
fn callers(data: &Data<Context>) -> Callers {
    data.context.callers.expect("a run has been attached")
}

#[inline(always)]
fn catch_up(data: &mut Data<Context>) {
    (callers(data).catch_up)(data);
}

#[inline(always)]
pub(super) fn show(data: &mut Data<Context>, argument: u64) -> i64 {
    (callers(data).show_hook)(data, argument);
    0
}

#[inline(always)]
pub(super) fn empty_journal(data: &mut Data<Context>, _: u64) -> i64 {
    catch_up(data);
    0
}

#[inline(always)]
pub(super) fn fetch_line(data: &mut Data<Context>, line: u64) -> i64 {
    let result = context::fetch_line::<true>(data, line);
    catch_up(data);
    result
}

#[inline(always)]
pub(super) fn cache(data: &mut Data<Context>, argument: u64) -> i64 {
    let result = context::cache(data, argument);
    catch_up(data);
    // A store may have been lost with its line. The next access's hook will find out.
    data.context.urgent_sets = u64::MAX;
    result
}

#[inline(always)]
pub(super) fn access<const IS_STORE: bool>(data: &mut Data<Context>, address: u64) -> i64 {
    // This may be an uncached store, which the journal's refills must not see.
    if IS_STORE && !data.context.journal.is_empty() {
        catch_up(data);
    }
    // So the access's own hook is called, whichever its set.
    data.context.urgent_sets = u64::MAX;
    context::access::<IS_STORE, true>(data, address)
}

/// Whether an access at `address` must be shown at once.
pub(super) fn is_urgent(b: &mut Builder, address: Value) -> Condition {
    // The shift takes the line's number modulo the sets.
    const { assert!(DATA_SETS == u64::BITS as usize) };
    let sets = b.load(Type::U64, Address::at(Base::Context, field!(Context, urgent_sets)));
    let line = b.word(IntOp::ShiftRight, address, LINE_BYTES.ilog2());
    let bit = b.double(IntOp::ShiftRight, sets, line);
    b.overlap(bit, 1)
}

/// A store, before it is made.
#[derive(Clone, Copy)]
pub(super) struct PendingStore {
    pub whole: Whole,
    /// Its first byte's place, and how many it has.
    pub place: Value,
    pub bytes: Value,
}

/// None of these adds any code unless the code is to have hooks.
impl Translator<'_> {
    fn hook(&mut self, hook: Hook) -> Call {
        let hooks = &mut self.context.hooks;
        hooks.push(hook);
        Call { note: Some(hooks.len() as u32 - 1), ..Call::to(self.routines.show) }
    }

    pub fn show_block(&mut self, block: &Block) {
        if self.has_hooks() && block.is_unusual() {
            let call = self.hook(Hook::UnusualBlock(Box::new(block.clone())));
            self.b.call(call);
        }
    }

    /// The pc must have been set, if the block jumps to a register.
    pub fn show_jump(&mut self, block: &Block) {
        let (kind, word) = match block.jump(0).filter(|_| self.has_hooks()) {
            Some(Jump::Call { pc, .. }) => (Kind::Call, self.b.value(pc)),
            Some(Jump::Register { .. }) => (Kind::JumpRegister, self.b.get(super::flow::PC)),
            None => return,
        };
        journal::write(&mut self.b, self.routines.empty_journal, kind, block.pc, word);
    }

    /// After it has been made. `store` is `None` for a load.
    pub fn show_access(&mut self, instruction: Instruction, address: Value, store: Option<PendingStore>) {
        if !self.has_hooks() {
            return;
        }
        let is_full = store.map(|PendingStore { whole, place, bytes }| {
            let b = &mut self.b;
            let header = Header::new().with_kind(Kind::Store).with_cycle(instruction.cycle);
            let header = b.word(IntOp::Add, bytes, header.into_bits());
            let entry = NewEntry::begin(b, header, instruction.pc, place);
            entry.describe_store(b, whole);
            entry.finish(b)
        });
        let mut call = Call { argument: Some(address), ..self.hook(Hook::Access(instruction)) };
        call.when.push(is_urgent(&mut self.b, address));
        call.when.extend(is_full);
        self.b.call(call);
    }
}
