//! Something for each line that one of the EE's caches holds. The EE's events say which those are.

use crate::base::memory::Place;
use crate::chips::ee::set_of;

/// No line starts here.
const NO_LINE: Place = Place(1);

pub(super) struct Mirror<T, const SETS: usize> {
    lines: [[Place; 2]; SETS],
    values: [[T; 2]; SETS],
}

impl<T: Copy, const SETS: usize> Mirror<T, SETS> {
    pub fn new(blank: T) -> Self {
        Self { lines: [[NO_LINE; 2]; SETS], values: [[blank; 2]; SETS] }
    }

    #[inline(always)]
    pub fn get(&mut self, place: Place) -> Option<&mut T> {
        let set = set_of(place.0, SETS);
        let way = usize::from(self.lines[set][1] == place.line_start());
        (self.lines[set][way] == place.line_start()).then(|| &mut self.values[set][way])
    }

    pub fn lines(&self) -> impl Iterator<Item = (Place, &T)> {
        let lines = self.lines.as_flattened().iter().copied();
        lines.zip(self.values.as_flattened()).filter(|&(line, _)| line != NO_LINE)
    }

    /// Puts `new` in the way that holds `old`. The value that it returns is still the old line's.
    #[inline(always)]
    pub fn replace(&mut self, old: Place, new: Place) -> &mut T {
        let set = set_of(new.0, SETS);
        let way = usize::from(self.lines[set][0] != old);
        self.lines[set][way] = new;
        &mut self.values[set][way]
    }

    /// The same for a way that holds nothing.
    pub fn insert(&mut self, line: Place) -> &mut T {
        self.replace(NO_LINE, line)
    }

    pub fn remove(&mut self, line: Place) {
        self.lines[set_of(line.0, SETS)]
            .iter_mut()
            .filter(|way| **way == line)
            .for_each(|way| *way = NO_LINE);
    }
}
