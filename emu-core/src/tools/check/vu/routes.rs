//! Remembering what each compiled block does to the marks.
//!
//! Given the marks before it and the replies to its requests, a block always makes the same requests and leaves the
//! same marks. That is a *route*. A loop soon comes back to marks that it has had before, and from then on only the
//! requests are made again. Where a reply differs from the remembered one, the route *forks*.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::flow::Marks;
use super::request::Request;
use super::taint::Taints;
use crate::chips::vu::CompiledBlock;

/// Beyond this many sets of marks, or exchanges, all is forgotten. Each limit is about 10 MB.
const MOST_STATES: usize = 1 << 13;
const MOST_EXCHANGES: usize = 1 << 18;

/// The number of a set of marks that has occurred.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RouteId(u32);

/// The pair that makes a request.
#[derive(Clone, Copy)]
pub(super) struct Asker {
    /// In its block.
    pub index: u16,
    /// When it issues, from the block's start.
    pub delay: u16,
}

struct Exchange {
    asker: Asker,
    request: Request,
    reply: Taints,
}

struct Route {
    exchanges: Box<[Exchange]>,
    end: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Start {
    state: State,
    block: u64,
    starts_program: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Fork {
    route: RouteId,
    exchange: usize,
    reply: Taints,
}

pub(super) struct Routes {
    /// They are out of date if `current` has a number for them.
    marks: Marks,
    current: Option<State>,
    states: Vec<Arc<Marks>>,
    numbers: FxHashMap<Arc<Marks>, State>,
    routes: Vec<Route>,
    starts: FxHashMap<Start, RouteId>,
    forks: FxHashMap<Fork, RouteId>,
    exchanges: usize,
}

impl Routes {
    pub fn new(marks: Marks) -> Self {
        Self {
            marks,
            current: None,
            states: Vec::new(),
            numbers: FxHashMap::default(),
            routes: Vec::new(),
            starts: FxHashMap::default(),
            forks: FxHashMap::default(),
            exchanges: 0,
        }
    }

    /// The marks as they are now.
    #[inline]
    pub fn marks(&mut self) -> &mut Marks {
        if let Some(state) = self.current.take() {
            self.marks.clone_from(&self.states[state.0 as usize]);
        }
        &mut self.marks
    }

    /// Takes the marks through a block. Each of its requests is served once, in order.
    #[inline]
    pub fn follow(
        &mut self,
        block: &CompiledBlock,
        starts_program: bool,
        mut serve: impl FnMut(&Request, Asker) -> Taints,
    ) {
        let start = Start { state: self.state(), block: block.id, starts_program };
        let Some(mut id) = self.starts.get(&start).copied() else {
            return self.learn(start, None, block, &mut serve);
        };
        let mut route = &self.routes[id.0 as usize];
        for index in 0.. {
            let Some(exchange) = route.exchanges.get(index) else { break };
            let reply = serve(&exchange.request, exchange.asker);
            if reply != exchange.reply {
                let fork = Fork { route: id, exchange: index, reply };
                let Some(&other) = self.forks.get(&fork) else {
                    return self.learn(start, Some(fork), block, &mut serve);
                };
                id = other;
                route = &self.routes[id.0 as usize];
            }
        }
        self.current = Some(route.end);
    }

    /// Works a block out pair by pair, and remembers its route. The requests up to `fork` have been served already.
    #[cold]
    fn learn(
        &mut self,
        start: Start,
        fork: Option<Fork>,
        block: &CompiledBlock,
        serve: &mut dyn FnMut(&Request, Asker) -> Taints,
    ) {
        let mut replies = fork.map_or(Vec::new(), |fork| self.replies_up_to(fork)).into_iter();
        let mut exchanges = Vec::new();
        let marks = self.marks();
        if start.starts_program {
            marks.start_program();
        }
        let mut time = 0;
        for (index, (pair, stall)) in (0..).zip(&block.steps) {
            let asker = Asker { index, delay: time + u16::from(*stall) };
            marks.pair(block.pairs.start + index, pair, *stall, |request| {
                let reply = replies.next().unwrap_or_else(|| serve(&request, asker));
                exchanges.push(Exchange { asker, request, reply });
                reply
            });
            time = asker.delay + 1;
        }

        self.exchanges += exchanges.len() + 1;
        if self.states.len() >= MOST_STATES || self.exchanges >= MOST_EXCHANGES {
            *self = Self::new(self.marks.clone());
            return;
        }
        let id = RouteId(self.routes.len() as u32);
        let end = self.state();
        self.routes.push(Route { exchanges: exchanges.into(), end });
        match fork {
            Some(fork) => self.forks.insert(fork, id),
            None => self.starts.insert(start, id),
        };
    }

    fn replies_up_to(&self, fork: Fork) -> Vec<Taints> {
        let shared = &self.routes[fork.route.0 as usize].exchanges[..fork.exchange];
        shared.iter().map(|exchange| exchange.reply).chain([fork.reply]).collect()
    }

    #[inline]
    fn state(&mut self) -> State {
        let state = self.current.unwrap_or_else(|| self.number_marks());
        *self.current.insert(state)
    }

    fn number_marks(&mut self) -> State {
        if let Some(&state) = self.numbers.get(&self.marks) {
            return state;
        }
        let state = State(self.states.len() as u32);
        let marks = Arc::new(self.marks.clone());
        self.states.push(marks.clone());
        self.numbers.insert(marks, state);
        state
    }
}
