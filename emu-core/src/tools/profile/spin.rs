//! Guessing when the EE only waits, though it runs instructions.
//!
//! The EE skips the polling loops that it can prove to be such from their code, and reports that time as a wait. This
//! is for the rest, which do run: loops of several blocks, and loops that count their tries. It goes by what they do as
//! they run. A wrong guess moves time between two columns of the profile, and changes nothing else.

use crate::base::memory::Memory;
use crate::chips::ee::{Access, Registers, Target};

/// A loop of more instructions than this is work, whatever it does.
const LONGEST_SPIN: u64 = 48;

/// A point that a loop passes: what it is, and the instructions run when it was last passed.
#[derive(Clone, Copy, Default)]
struct Landmark {
    /// A pc; and the address that was read there, or a hash of the registers.
    key: (u32, u64),
    count: u64,
}

#[derive(Default)]
pub(super) struct SpinDetector {
    /// Instructions so far.
    count: u64,
    /// Up to this value of `count` the EE is in a loop that only waits.
    spins_until: u64,
    /// Up to this one it may be in a lap of a loop that is being judged.
    judges_until: u64,
    last_branch: Landmark,
    /// The newer first.
    last_polls: [Landmark; 2],
    /// Memory or a device has been changed since `last_branch`.
    has_stored: bool,
}

fn hash(registers: &Registers) -> u64 {
    let general = registers.gpr.iter().zip(1..).map(|(gpr, bits)| gpr[0].rotate_left(bits));
    let floats = registers.fpu.fpr.iter().map(|fpr| u64::from(fpr.0));
    general.chain(floats).fold(0, u64::wrapping_add)
}

impl SpinDetector {
    #[inline]
    pub fn is_spinning(&self) -> bool {
        self.count < self.spins_until
    }

    #[inline]
    pub fn set_count(&mut self, count: u64) {
        self.count = count;
    }

    /// The instructions up to `count` were laps of a loop that only waits, and were not shown.
    pub fn skip_to(&mut self, count: u64) {
        let skipped = count.saturating_sub(self.count);
        let [newer, older] = &mut self.last_polls;
        let landmarks = [&mut self.last_branch.count, &mut newer.count, &mut older.count];
        for mark in landmarks.into_iter().chain([&mut self.spins_until, &mut self.judges_until]) {
            *mark += skipped;
        }
        self.count = count;
    }

    /// Whether it has to be shown every block and store for now.
    #[inline]
    pub fn is_attentive(&self) -> bool {
        self.is_spinning() || self.count <= self.judges_until
    }

    /// The block at `pc` has branched backwards. A loop that changes nothing is waiting for an interrupt or a transfer.
    /// Returns whether this is one.
    pub fn loop_back(&mut self, registers: &Registers, pc: u32) -> bool {
        self.judges_until = self.count + LONGEST_SPIN;
        let last = self.last_branch;
        let may_spin = !std::mem::take(&mut self.has_stored)
            && last.key.0 == pc
            && self.count - last.count <= LONGEST_SPIN;
        // Most loops are ruled out by now, and are spared the hash.
        let state = if may_spin { hash(registers) } else { self.count };
        self.last_branch = Landmark { key: (pc, state), count: self.count };
        let spins = may_spin && last.key == self.last_branch.key;
        if spins {
            self.spin_from(last);
        }
        spins
    }

    /// The block at `pc` reads COP0's Count, which is polled as a device's register is.
    pub fn read_count(&mut self, pc: u32) {
        self.poll((pc, 0));
    }

    #[inline]
    pub fn access(&mut self, access: &Access, memory: &Memory) {
        match (access.target, access.is_store) {
            (Target::Device(_), false) => self.poll((access.pc, access.address.into())),
            (Target::Device(_), true) => {
                self.last_polls = Default::default();
                self.has_stored = true;
                self.spins_until = 0;
            }
            (Target::Ram(place, _) | Target::Scratchpad(place), true) => {
                self.has_stored |= access.old != memory.read(place)
            }
            _ => {}
        }
    }

    /// A loop that reads a device's register again and again is waiting too, though it may count the tries.
    fn poll(&mut self, key: (u32, u64)) {
        let [newer, older] = self.last_polls;
        let is_repeated = |last: &Landmark| last.key == key && self.count - last.count <= LONGEST_SPIN;
        if let Some(last) = [newer, older].into_iter().find(is_repeated) {
            self.spin_from(last);
        }
        self.last_polls = [Landmark { key, count: self.count }, newer];
    }

    /// Takes the loop since `landmark` for waiting, and expects it to go round once more.
    fn spin_from(&mut self, landmark: Landmark) {
        self.spins_until = self.spins_until.max(2 * self.count - landmark.count + 1);
    }
}
