//! Reading a picture [as the beam goes](crate::chips::gs::scan). That is a command, so nothing waits for the drawing.

use std::sync::Arc;

use crate::chips::gs::memory::Vram;
use crate::chips::gs::output::{Layout, Picture};
use crate::chips::gs::video::DisplayRegisters;

/// Asks for the rows of a field that have not been read yet.
#[derive(Clone)]
pub struct ReadRows {
    pub layout: Layout,
    pub registers: DisplayRegisters,
    /// The scanline to stop at; or `None`, to finish the picture.
    pub end: Option<i32>,
}

#[derive(Clone, Default)]
pub struct Rows {
    /// Those of the field that is being read.
    rgb: Vec<u8>,
    /// The last field's picture, if that was read in this way.
    pub picture: Option<Arc<Picture>>,
}

impl Rows {
    pub fn read(&mut self, ReadRows { layout, registers, end }: &ReadRows, vram: &Vram) {
        layout.read(registers, vram, end.unwrap_or(i32::MAX), &mut self.rgb);
        if end.is_none() {
            self.picture = Some(Arc::new(layout.picture(std::mem::take(&mut self.rgb))));
        }
    }
}
