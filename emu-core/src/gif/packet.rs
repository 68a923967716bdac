//! Turns GIF packets into GS register writes.
