//! The EE's time, by instruction, with its waiting told from its work.

use ps2_hw::ee::cop0::register::COUNT;
use ps2_hw::ee::{Flow, Op};

use super::timeline::{Task, Timeline, Unit};
use crate::Cycles;
use crate::ee::{Access, Ee, Instruction, MISS, Target, WRITE_BACK};
use crate::memory::{Memory, Place, RAM_BYTES, SCRATCHPAD_BYTES};
use crate::observe::{CacheId, Happening};

/// A loop of more instructions than this is work, whatever it does.
const LONGEST_SPIN: u64 = 48;
/// How often the timeline samples the pc.
const SAMPLE: Cycles = Cycles(4096);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionCost {
    pub pc: u32,
    pub runs: u64,
    /// How often a call came here.
    pub calls: u64,
    /// From its issue to the next one's, with its cache misses and its system call.
    pub busy: Cycles,
    /// Asleep, held by another unit, or in a loop that polls.
    pub waiting: Cycles,
    pub instruction_misses: u64,
    pub data_misses: u64,
}

/// A point that a loop passes: what it is, and the instructions run when it was last passed.
#[derive(Clone, Copy, Default)]
struct Landmark {
    key: (u32, u64),
    count: u64,
}

pub(super) struct EeCosts {
    pub costs: Vec<InstructionCost>,
    pub guessed: Cycles,
    /// For each word of memory, its place in `costs` plus one.
    index: Box<[u32]>,
    current: usize,
    /// The time that has been charged, and where the work that the timeline lacks began.
    charged: Cycles,
    busy_since: Cycles,
    /// The next instruction's.
    fetch_misses: u64,
    count: u64,
    /// The value of `count` at which a called function starts.
    call_lands: u64,
    /// Up to this value of `count` the EE is in a loop that only waits.
    spins_until: u64,
    last_branch: Landmark,
    last_polls: [Landmark; 2],
    has_stored: bool,
}

impl EeCosts {
    pub fn new(start: Cycles) -> Self {
        Self {
            costs: Vec::new(),
            guessed: Cycles(0),
            index: vec![0; (RAM_BYTES + SCRATCHPAD_BYTES) as usize / 4].into(),
            current: 0,
            charged: start,
            busy_since: start,
            fetch_misses: 0,
            count: 0,
            call_lands: 0,
            spins_until: 0,
            last_branch: Landmark::default(),
            last_polls: Default::default(),
            has_stored: false,
        }
    }

    fn is_spinning(&self) -> bool {
        self.count < self.spins_until
    }

    /// Charges the time up to `until` to the current instruction.
    #[inline]
    fn charge(&mut self, until: Cycles, is_waiting: bool, timeline: &mut Timeline) {
        let (from, until) = (self.charged, until.max(self.charged));
        self.charged = until;
        let Some(cost) = self.costs.get_mut(self.current) else { return self.busy_since = until };
        *(if is_waiting { &mut cost.waiting } else { &mut cost.busy }) += until - from;
        let busy_until = if is_waiting { from } else { until };
        if is_waiting || busy_until - self.busy_since >= SAMPLE {
            timeline.add(Unit::Ee, Task::Code(cost.pc), self.busy_since..busy_until);
            self.busy_since = until;
        }
    }

    pub fn finish(&mut self, end: Cycles, timeline: &mut Timeline) {
        self.charge(end, self.is_spinning(), timeline);
        self.charge(end, true, timeline);
    }

    #[inline]
    pub fn instruction(&mut self, ee: &Ee, instruction: &Instruction, timeline: &mut Timeline) {
        let Instruction { op, word, pc, .. } = *instruction;
        let (now, misses) = (ee.time_of(instruction), std::mem::take(&mut self.fetch_misses));
        self.charge(now - MISS * misses, self.is_spinning(), timeline);
        self.count += 1;

        let place = Place::of_pointer(pc).unwrap_or(Place(pc % RAM_BYTES));
        let slot = &mut self.index[place.0 as usize / 4];
        if *slot == 0 {
            self.costs.push(InstructionCost { pc, ..InstructionCost::default() });
            *slot = self.costs.len() as u32;
        }
        self.current = *slot as usize - 1;
        let cost = &mut self.costs[self.current];
        cost.runs += 1;
        cost.calls += u64::from(self.count == self.call_lands);
        cost.instruction_misses += misses;

        match op {
            Op::Jal | Op::Jalr => self.call_lands = self.count + 2,
            Op::Mfc0 if word.fs() == COUNT => self.poll((pc, 0)),
            _ if op.row().flow != Flow::Next
                && instruction.static_target().is_some_and(|target| target <= pc) =>
            {
                self.loop_back(ee, pc)
            }
            _ => {}
        }
    }

    /// Takes the loop since `landmark` for waiting, and expects it to go round once more.
    fn spin_from(&mut self, landmark: Landmark) {
        self.spins_until = self.spins_until.max(2 * self.count - landmark.count + 1);
    }

    /// A loop that changes nothing is waiting for an interrupt or a transfer.
    fn loop_back(&mut self, ee: &Ee, pc: u32) {
        let last = self.last_branch;
        let may_spin = !std::mem::take(&mut self.has_stored)
            && last.key.0 == pc
            && self.count - last.count <= LONGEST_SPIN;
        let registers = || {
            let general = ee
                .regs
                .gpr
                .iter()
                .zip(1..)
                .fold(0u64, |sum, (gpr, turn)| sum.wrapping_add(gpr[0].rotate_left(turn)));
            ee.regs.fpu.fpr.iter().fold(general, |sum, fpr| sum.wrapping_add(fpr.0.into()))
        };
        self.last_branch =
            Landmark { key: (pc, if may_spin { registers() } else { self.count }), count: self.count };
        if may_spin && last.key == self.last_branch.key {
            self.spin_from(last);
        }
    }

    /// So is one that reads a device's register again and again, though it may count the tries.
    fn poll(&mut self, key: (u32, u64)) {
        let [newer, older] = self.last_polls;
        if let Some(last) =
            [newer, older].into_iter().find(|last| last.key == key && self.count - last.count <= LONGEST_SPIN)
        {
            self.spin_from(last);
        }
        self.last_polls = [Landmark { key, count: self.count }, newer];
    }

    #[inline]
    pub fn access(&mut self, access: &Access, memory: &Memory) {
        match (access.target, access.is_store) {
            (Target::Device(_), false) => self.poll((access.pc, access.address.into())),
            (Target::Device(_), true) => {
                (self.last_polls, self.has_stored, self.spins_until) = (Default::default(), true, 0)
            }
            (Target::Ram(place, _) | Target::Scratchpad(place), true) => {
                self.has_stored |= access.old != memory.read(place)
            }
            _ => {}
        }
    }

    pub fn follow(&mut self, happening: &Happening, timeline: &mut Timeline) {
        let guessed = match *happening {
            Happening::Waited(ref time) => {
                self.charge(time.start, self.is_spinning(), timeline);
                return self.charge(time.end, true, timeline);
            }
            Happening::Filled(CacheId::Instruction, _) => {
                self.fetch_misses += 1;
                MISS
            }
            Happening::Filled(CacheId::Data, _) => {
                self.costs.get_mut(self.current).into_iter().for_each(|cost| cost.data_misses += 1);
                MISS
            }
            Happening::WroteBack(_) => WRITE_BACK,
            Happening::Delayed(cycles) => cycles,
            Happening::Kernel(ref time) => time.end - time.start,
            _ => return,
        };
        if !self.is_spinning() {
            self.guessed += guessed;
        }
    }
}
