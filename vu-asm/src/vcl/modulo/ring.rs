//! Sets of a kernel's pairs.

/// A bit for each pair of the kernel.
pub type Pairs = u128;

/// A kernel's length. Time `t` falls on pair `t % period`.
#[derive(Clone, Copy)]
pub struct Ring {
    pub period: i32,
    pub all: Pairs,
}

impl Ring {
    pub const LONGEST: i32 = Pairs::BITS as i32 - 1;

    pub fn new(period: i32) -> Self {
        Self { period, all: (1 << period) - 1 }
    }

    /// `pairs` as seen from `time`: bit 0 is the pair on which it falls.
    pub fn from(self, pairs: Pairs, time: i32) -> Pairs {
        let shift = time.rem_euclid(self.period);
        (pairs >> shift | pairs << (self.period - shift)) & self.all
    }

    /// The pairs on which the times from `first` to `last` fall.
    pub fn span(self, first: i32, last: i32) -> Pairs {
        self.from((1 << (last - first + 1).clamp(0, self.period)) - 1, -first)
    }

    /// The first time from `time` on that falls on one of `pairs`, which must not be empty.
    pub fn next(self, pairs: Pairs, time: i32) -> i32 {
        time + self.from(pairs, time).trailing_zeros() as i32
    }

    /// The last such time up to `time`.
    pub fn previous(self, pairs: Pairs, time: i32) -> i32 {
        time + 1 - self.period + self.from(pairs, time + 1).ilog2() as i32
    }

    /// The pairs at which `length` of `free` in a row begin.
    pub fn runs(self, mut free: Pairs, length: i32) -> Pairs {
        let mut covered = 1;
        while covered < length {
            let step = covered.min(length - covered);
            free &= self.from(free, step);
            covered += step;
        }
        free
    }
}
