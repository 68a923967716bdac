//! Translating a trace: its pairs in turn, and the ways out of it.

use ps2_hw::vu::Pair;
use ps2_hw::vu::pipeline::Landed;

use super::facts::{Facts, Simplifications};
use super::flags::Flags;
use super::trace::{Block, Closing, Ending, Step, Trace};
use super::values::{FloatReg, Values};
use super::{Context, Exit, Exits, Key, Location, Routines};
use crate::base::jit::ir::{Address, Base, Condition, Heat, IntOp, Label, Type, Value, Variable};
use crate::base::jit::{Builder, field};
use crate::chips::vu::Vu;
use crate::chips::vu::pair::DecodedPair;

/// After the guards of so many versions of a loop have failed, the next assumes nothing.
const SPECULATIVE_VERSIONS: u8 = 4;

const EXIT: Variable = Variable::new(Base::Context, field!(Context, exit), Type::U32);
const JUMP: Variable = Variable::new(Base::Context, field!(Context, jump), Type::U16);
const PC: Variable = Location::OWN.variable(field!(Vu, pc), Type::U16);

/// What a branch has decided, until its delay slot has run.
#[derive(Clone, Copy)]
pub(super) enum Decision {
    Taken,
    TakenIf(Condition),
    To(Value),
}

pub(super) struct Translator<'a> {
    pub b: Builder,
    pub key: Key,
    /// The unit as it comes to the trace, which shows what its operands tend to be.
    pub vu: &'a Vu,
    pub routines: Routines,
    pub values: Values,
    pub decision: Decision,
    /// The number of its first block, if the code leaves a [trail](super::trail).
    pub first_number: Option<u32>,
    pub logs_evidence: bool,
    /// Of the pair that is being translated.
    pub index_in_block: usize,
    trace: &'a Trace,
    entry: Label,
}

impl<'a> Translator<'a> {
    pub fn new(key: Key, trace: &'a Trace, vu: &'a Vu, routines: Routines) -> Self {
        let mut b = Builder::default();
        let entry = b.label();
        b.enter(entry, Heat::Hot);
        let values = Values::in_place(Location::OWN);
        Self {
            b,
            key,
            vu,
            routines,
            values,
            decision: Decision::Taken,
            first_number: None,
            logs_evidence: false,
            index_in_block: 0,
            trace,
            entry,
        }
    }

    /// For a trace of one block. Returns the function, and its entry.
    pub fn into_block(mut self, exits: &mut Exits) -> (Builder, Label) {
        let Trace { steps, blocks, .. } = self.trace;
        let block = &blocks[0];
        let mut flags = Flags::new(&mut self.b, self.key, steps);
        self.block(block, &mut flags, &Facts::default().simplify_all(steps));
        self.hand_over(&mut flags);
        let key = self.key_after(block, &flags);
        let after = Exit { may_pause: true, ..Exit::to(key.at(block.after)) };
        match block.ending {
            Ending::Next => self.go_to(exits, Exit { may_pause: block.after == 0, ..after }),
            Ending::Signal(closing) => self.go_to(exits, Exit { closing: Some(closing), ..after }),
            Ending::Branch(target) => self.follow_branch(exits, target, after),
            Ending::BranchThenKick(target) => {
                self.follow_branch(exits, target, Exit { closing: Some(Closing::KickInDelaySlot), ..after });
            }
            Ending::KickThenBranch(target) => self.leave_before_delay_slot(exits, target, after),
        }
        (self.b, self.entry)
    }

    /// Takes the way that a branch has decided on. `after` is the exit for when it is not taken.
    fn follow_branch(&mut self, exits: &mut Exits, target: Option<u16>, after: Exit) {
        let taken = || Exit { key: after.key.at(target.expect("a register would have decided")), ..after };
        match self.decision {
            Decision::Taken => self.go_to(exits, taken()),
            Decision::TakenIf(is_taken) => {
                self.b.flush();
                self.exit_if(is_taken, |this| this.go_to(exits, taken()));
                self.go_to(exits, after);
            }
            Decision::To(pc) => {
                self.b.set(PC, pc);
                self.go_to(exits, Exit { is_computed: true, ..after });
            }
        }
    }

    /// Hands what a branch has decided to the interpreter. `slot` is the exit to its delay slot.
    fn leave_before_delay_slot(&mut self, exits: &mut Exits, target: Option<u16>, slot: Exit) {
        let exit = |is_taken| Exit { closing: Some(Closing::KickThenBranch { is_taken }), ..slot };
        match self.decision {
            Decision::To(pc) => self.b.set(JUMP, pc),
            _ => self.b.set(JUMP, target.expect("a register would have decided")),
        }
        if let Decision::TakenIf(is_taken) = self.decision {
            self.b.flush();
            self.exit_if(!is_taken, |this| this.go_to(exits, exit(false)));
        }
        self.go_to(exits, exit(true));
    }

    /// Where each iteration finds its values, if the trace leads back to its own key. The translation is thrown away.
    pub fn try_as_loop(mut self) -> Option<Values> {
        let Trace { steps, blocks, .. } = self.trace;
        self.values = Values::for_loop(steps);
        let mut flags = Flags::new(&mut self.b, self.key, steps);
        let simplifications = Facts::default().simplify_all(steps);
        blocks.iter().for_each(|block| self.block(block, &mut flags, &simplifications));
        let comes_round = self.key_after(blocks.last()?, &flags) == Key { version: 0, ..self.key };
        comes_round.then(|| self.values.for_next_iteration())
    }

    /// Goes round until it is time to pause, or a branch goes another way.
    pub fn into_loop(mut self, values: Values, exits: &mut Exits) -> (Builder, Label) {
        let Trace { steps, blocks, .. } = self.trace;
        let speculates = self.key.version < SPECULATIVE_VERSIONS;
        let facts = if speculates { Facts::for_loop(steps, &self.vu.regs) } else { Facts::default() };
        if let Some(fails) = facts.guard(&mut self.b) {
            let next_version = Key { version: self.key.version + 1, ..self.key };
            self.exit_if(fails, |this| this.go_to(exits, Exit::to(next_version)));
        }
        self.values = values;
        self.values.split(&mut self.b);
        let again = self.b.label();
        self.b.jump(again);
        self.b.enter(again, Heat::Hot);
        self.values.discard_unused(&mut self.b);

        let mut flags = Flags::new(&mut self.b, self.key, steps);
        let simplifications = facts.simplify_all(steps);
        for block in blocks {
            self.block(block, &mut flags, &simplifications);
            let key = self.key_after(block, &flags);
            let mut leave_for = |this: &mut Self, pc| {
                this.hand_over(&mut flags);
                this.go_to(exits, Exit { may_pause: true, ..Exit::to(key.at(pc)) });
            };
            let next = steps.get(block.steps.end).unwrap_or(&steps[0]).pc;
            match (block.ending, self.decision) {
                (Ending::Branch(Some(target)), Decision::TakenIf(is_taken)) if target == next => {
                    self.exit_if(!is_taken, |this| leave_for(this, block.after));
                }
                (Ending::Branch(Some(target)), Decision::TakenIf(is_taken)) => {
                    self.exit_if(is_taken, |this| leave_for(this, target));
                }
                _ => {}
            }
            self.exit_if(Condition::EXPIRED, |this| leave_for(this, next));
        }
        flags.go_round(&mut self.b);
        self.b.jump(again);
        (self.b, self.entry)
    }

    /// The key of what follows a block, but for its pc.
    fn key_after(&self, block: &Block, flags: &Flags) -> Key {
        flags.in_key(Key { pipeline: block.pipeline, version: 0, ..self.key })
    }

    fn block(&mut self, block: &Block, flags: &mut Flags, simplifications: &[Simplifications]) {
        if let Some(first) = self.first_number {
            let earlier = self.trace.blocks.partition_point(|other| other.steps.start < block.steps.start);
            self.add_to_trail(first + earlier as u32);
        }
        let steps = &self.trace.steps[block.steps.clone()];
        for (index, (step, &simplifications)) in
            steps.iter().zip(&simplifications[block.steps.clone()]).enumerate()
        {
            self.index_in_block = index;
            flags.pass(&mut self.b, step.stall);
            self.land(step.in_stall);
            flags.show(&mut self.b, step);
            self.pair(step, simplifications, flags);
            flags.issue(&mut self.b);
            self.land(step.after);
        }
        self.end_evidence(steps.len());
        self.b.advance_clock(steps.iter().map(|step| u32::from(step.stall) + 1).sum::<u32>());
    }

    /// Both halves read before either writes.
    fn pair(&mut self, step: &Step, simplifications: Simplifications, flags: &mut Flags) {
        let DecodedPair { bits, upper, .. } = step.pair;
        let result = self.upper(step, simplifications, flags);
        self.lower(step, flags);
        if let Some(((reg, fields), result)) = FloatReg::written_by(upper).zip(result) {
            self.values.write(&mut self.b, reg, fields, result);
        }
        if bits.upper.i() {
            let immediate = self.immediate(step);
            self.b.set(Location::OWN.float(FloatReg::I), immediate);
        }
    }

    /// The number that a pair loads into I.
    fn immediate(&mut self, step: &Step) -> Value {
        if !self.trace.manner.immediates_vary {
            return self.b.value(step.pair.bits.lower.into_bits());
        }
        let micro = self.b.load(Type::U64, Address::at(Base::Context, field!(Context, micro)));
        self.b.load(Type::U32, Address::pointer(micro, i32::from(step.pc) * Pair::BYTES as i32))
    }

    fn land(&mut self, landed: Landed) {
        if landed.q {
            self.land_quotient();
        }
        if landed.p {
            self.land_p();
        }
    }

    fn exit_if(&mut self, condition: Condition, leave: impl FnOnce(&mut Self)) {
        let arm = self.b.begin_arm(condition, Heat::Warm);
        leave(self);
        self.b.end_arm(arm);
    }

    /// Leaves the registers and the flags where any other trace expects them.
    fn hand_over(&mut self, flags: &mut Flags) {
        self.values.merge(&mut self.b);
        flags.hand_over(&mut self.b);
    }

    /// Goes on to what the exit last led to, or else ends the run.
    fn go_to(&mut self, exits: &mut Exits, exit: Exit) {
        let b = &mut self.b;
        let (index, cell) = exits.add(exit);
        b.set(EXIT, index);
        if exit.closing.is_some() {
            return b.leave();
        }
        b.flush();
        if exit.may_pause {
            b.leave_if(Condition::EXPIRED);
        }
        let code = if exit.is_computed {
            let offset = b.word(IntOp::Multiply, PC, Exits::jump_key(0, 1));
            let key = b.word(IntOp::Add, offset, Exits::jump_key(index, 0));
            exits.links.look_up(b, key)
        } else {
            exits.links.follow(b, cell)
        };
        b.goto(code);
    }
}
