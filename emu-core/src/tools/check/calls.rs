//! The EE's call stacks, followed as it runs, so that no symbols are needed.
//!
//! Every stack that has occurred is a node of one tree. So a store can remember its whole stack as one number.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use crate::chips::ee::{Context, Jump};

/// Deeper calls, and new stacks beyond this many, are taken for part of their caller.
const DEEPEST: u32 = 64;
const MOST_STACKS: usize = 1 << 20;

/// A node of the tree. The default is the empty stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Zeroable)]
pub(super) struct Stack(u32);

#[derive(Clone, Copy, Default)]
struct Node {
    caller: Stack,
    /// The address of the call.
    pc: u32,
    depth: u32,
}

#[derive(Clone)]
pub(super) struct Calls {
    nodes: Vec<Node>,
    callees: FxHashMap<(Stack, u32), Stack>,
    context: Context,
    pub current: Stack,
    /// Where the other threads, and the handlers, have got to.
    suspended: FxHashMap<Context, Stack>,
}

impl Default for Calls {
    fn default() -> Self {
        Self {
            nodes: vec![Node::default()],
            callees: FxHashMap::default(),
            context: Context::default(),
            current: Stack::default(),
            suspended: FxHashMap::default(),
        }
    }
}

impl Calls {
    /// Goes on with the stack of this thread, or of the handlers.
    #[inline]
    pub fn switch_to(&mut self, context: Context) {
        if context != self.context {
            self.suspended.insert(self.context, self.current);
            self.current = self.suspended.remove(&context).unwrap_or_default();
            self.context = context;
        }
    }

    #[inline]
    pub fn follow(&mut self, jump: Jump) {
        match jump {
            Jump::Call { pc, .. } => self.enter(pc),
            Jump::Register { target, .. } => self.leave(target),
        }
    }

    fn node(&self, stack: Stack) -> Node {
        self.nodes[stack.0 as usize]
    }

    #[inline]
    fn enter(&mut self, pc: u32) {
        match self.callees.get(&(self.current, pc)) {
            Some(&known) => self.current = known,
            None => self.add_callee(pc),
        }
    }

    #[cold]
    fn add_callee(&mut self, pc: u32) {
        let caller = self.current;
        let depth = self.node(caller).depth + 1;
        if depth <= DEEPEST && self.nodes.len() < MOST_STACKS {
            self.current = Stack(self.nodes.len() as u32);
            self.nodes.push(Node { caller, pc, depth });
            self.callees.insert((caller, pc), self.current);
        }
    }

    /// A jump to just after any call of the stack is a return to there.
    #[inline]
    fn leave(&mut self, target: u32) {
        let returned_from = self.ancestors(self.current).find(|node| node.pc.wrapping_add(8) == target);
        if let Some(node) = returned_from {
            self.current = node.caller;
        }
    }

    fn ancestors(&self, stack: Stack) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(self.node(stack)), |node| Some(self.node(node.caller)))
            .take_while(|node| node.depth > 0)
    }

    /// The address of its last call, or 0.
    pub fn innermost(&self, stack: Stack) -> u32 {
        self.node(stack).pc
    }

    /// The address of each call, the innermost first.
    pub fn callers(&self, stack: Stack) -> Vec<u32> {
        self.ancestors(stack).map(|node| node.pc).collect()
    }
}
