//! Compiled code that calls out to the observers, for the checks.
//!
//! It shows every store, every call and return, each [unusual](Block::is_unusual) block, and all that the caches do.
//! A load that hits is shown only in the sets of the cache that an observer [attends to](crate::base::interests).

use ps2_hw::ee::cop0::CacheMode;

use super::context::{self, Context};
use super::translate::Translator;
use crate::Cycles;
use crate::base::jit::ir::{Address, Base, Call, IntOp, Type, Value};
use crate::base::jit::{Data, field};
use crate::base::memory::LINE_BYTES;
use crate::chips::ee::{Block, DATA_SETS, Instruction, Socket, Target};

/// A place in the code at which something is shown. The hook's argument is its index, above the word named here.
pub(super) enum Hook {
    /// After an access, with its address. A store also passes the quadword that it has changed.
    Access(Instruction),
    /// Before the block.
    UnusualBlock(Box<Block>),
    /// After the delay slot, with the target.
    Jump(Box<Block>),
}

/// Calls the observers. It knows the socket's type.
pub(super) type Caller = fn(&mut Data<Context>, Option<u64>);

/// Passes on the EE's log, and then shows what a hook's argument means.
pub(super) fn call_with<S: Socket>(data: &mut Data<Context>, argument: Option<u64>) {
    let Data { frame, context } = data;
    // SAFETY: `attach` has given this function the socket's type, and nothing else here reaches either part.
    let (ee, socket) = unsafe { context.ee_and_socket::<S>() };
    ee.flush_log(socket);
    let Some(argument) = argument else { return };
    let word = argument as u32;
    match &context.hooks[(argument >> u32::BITS) as usize] {
        Hook::Access(instruction) => {
            let Some(mut access) = ee.describe_access(instruction, word) else { return };
            access.old = bytemuck::cast(frame.vectors[0]);
            access.at = context.end.time(frame.clock) + Cycles(instruction.cycle.into());
            socket.after_access(&access);
            let has_hit =
                context.load_sets != u64::MAX && matches!(access.target, Target::Ram(_, CacheMode::Cached));
            if !has_hit {
                context.load_sets = socket.attention().load_sets;
            }
        }
        Hook::UnusualBlock(block) => socket.before_unusual_block(block),
        Hook::Jump(block) => socket.after_jump(block, word),
    }
}

#[inline(always)]
fn call(data: &mut Data<Context>, argument: Option<u64>) {
    let caller = data.context.caller.expect("a run has been attached");
    caller(data, argument);
}

#[inline(always)]
pub(super) fn show(data: &mut Data<Context>, argument: u64) -> i64 {
    call(data, Some(argument));
    0
}

#[inline(always)]
pub(super) fn fetch_line(data: &mut Data<Context>, line: u64) -> i64 {
    let result = context::fetch_line::<true>(data, line);
    call(data, None);
    result
}

#[inline(always)]
pub(super) fn cache(data: &mut Data<Context>, argument: u64) -> i64 {
    let result = context::cache(data, argument);
    call(data, None);
    // A store may have been lost with its line. The next load's hook will find out.
    data.context.load_sets = u64::MAX;
    result
}

#[inline(always)]
pub(super) fn access<const IS_STORE: bool>(data: &mut Data<Context>, address: u64) -> i64 {
    // So the access's own hook is called, whichever its set.
    data.context.load_sets = u64::MAX;
    context::access::<IS_STORE, true>(data, address)
}

/// None of these adds any code unless the code is to have hooks.
impl Translator<'_> {
    fn hook(&mut self, hook: Hook, word: Value) -> Call {
        let hooks = &mut self.context.hooks;
        hooks.push(hook);
        let index = hooks.len() as u64 - 1;
        let word = self.b.extend(Type::U32, word);
        let argument = Some(self.b.double(IntOp::Or, word, index << u32::BITS));
        Call { argument, ..Call::to(self.routines.show) }
    }

    pub fn show_block(&mut self, block: &Block) {
        if self.has_hooks() && block.is_unusual() {
            let nothing = self.b.value(0);
            let call = self.hook(Hook::UnusualBlock(Box::new(block.clone())), nothing);
            self.b.call(call);
        }
    }

    /// `target` is `None` if the pc has been set.
    pub fn show_jump(&mut self, block: &Block, target: Option<u32>) {
        if self.has_hooks() && block.may_call_or_return() {
            let target = match target {
                Some(target) => self.b.value(target),
                None => self.b.get(super::flow::PC),
            };
            let call = self.hook(Hook::Jump(Box::new(block.clone())), target);
            self.b.call(call);
        }
    }

    /// The quadword that a store to `place` is about to change.
    pub fn quadword_to_show(&mut self, place: Value) -> Option<Value> {
        self.has_hooks().then(|| {
            let start = self.b.word(IntOp::And, place, !(Type::Vector.bytes() - 1));
            self.b.load(Type::Vector, Address::indexed(Base::Memory, start, 0))
        })
    }

    /// `old` is `None` for a load.
    pub fn show_access(&mut self, instruction: Instruction, address: Value, old: Option<Value>) {
        if !self.has_hooks() {
            return;
        }
        let mut call = self.hook(Hook::Access(instruction), address);
        call.vectors.extend(old);
        if old.is_none() {
            // The shift takes the line's number modulo the sets.
            const { assert!(DATA_SETS == u64::BITS as usize) };
            let sets = self.b.load(Type::U64, Address::at(Base::Context, field!(Context, load_sets)));
            let line = self.b.word(IntOp::ShiftRight, address, LINE_BYTES.ilog2());
            let bit = self.b.double(IntOp::ShiftRight, sets, line);
            call.when.push(self.b.overlap(bit, 1));
        }
        self.b.call(call);
    }
}
