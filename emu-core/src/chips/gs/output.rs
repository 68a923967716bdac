//! The output stage: two read circuits, merged over a background colour.

use super::memory::{Buffer, Vram};
use super::rect::Rect;
use super::video::DisplayRegisters;
use super::{Gs, color};

/// The size of the picture when no circuit is on.
const BLANK_SIZE: (u32, u32) = (640, 448);

/// 8-bit RGB pixels, row by row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
}

/// A read circuit that shows something.
#[derive(Clone, Copy)]
struct Circuit {
    buffer: Buffer,
    /// Its first pixel in the buffer.
    origin: (u32, u32),
    /// Its place on the screen, in video clocks and scanlines.
    screen: Rect,
    /// The size of one of its pixels there.
    pixel: (u32, u32),
}

impl Circuit {
    fn new(registers: &DisplayRegisters, doubles_rows: bool, index: usize) -> Option<Self> {
        let (dispfb, display) = (registers.dispfb[index], registers.display[index]);
        let pixel = (display.magh() + 1, (display.magv() + 1) << u32::from(doubles_rows));
        let (width, height) = ((display.dw() + 1) / pixel.0, (display.dh() + 1) / pixel.1);
        let screen = Rect::new(display.dx(), display.dy(), width * pixel.0, height * pixel.1);
        let psm = if dispfb.psm().is_indexed() { Default::default() } else { dispfb.psm() };
        let buffer = Buffer::at_page(dispfb.fbp(), dispfb.fbw(), psm);
        let circuit = Self { buffer, origin: (dispfb.dbx(), dispfb.dby()), screen, pixel };
        // DISPLAY is all zeros until a program sets it.
        (registers.is_enabled(index) && !screen.is_empty() && display.dw() > 0).then_some(circuit)
    }

    /// Calls `merge` with each output pixel of a scanline that the circuit covers, and its own RGBA.
    /// `line` starts at video clock `left` and has a pixel every `step` clocks.
    fn scan(
        &self,
        vram: &Vram,
        scanline: i32,
        left: i32,
        step: u32,
        line: &mut [u32],
        merge: impl Fn(u32, u32) -> u32,
    ) {
        if !(self.screen.top..self.screen.bottom).contains(&scanline) {
            return;
        }
        let mut row = vec![0; (self.screen.width() / self.pixel.0) as usize];
        let y = self.origin.1 + (scanline - self.screen.top) as u32 / self.pixel.1;
        vram.expect_rows_below(self.buffer, self.origin.0, y, row.len() as u32);
        vram.read_row(self.buffer, self.origin.0, y, &mut row);
        let bits = self.buffer.psm.bits();
        let put =
            |(output, &pixel): (&mut u32, &u32)| *output = merge(*output, color::from_frame(pixel, bits));

        let margin = (self.screen.left - left).max(0) as u32;
        // A circuit that has moved since the top of the picture may start left of it.
        let hidden = (left - self.screen.left).max(0) as u32;
        let covered = line.iter_mut().skip(margin.div_ceil(step) as usize);
        if step == self.pixel.0 && hidden == 0 {
            covered.zip(&row).for_each(put);
        } else {
            let first = margin.next_multiple_of(step) - margin + hidden;
            let clocks = (first..self.screen.width()).step_by(step as usize);
            covered.zip(clocks.map(|clock| &row[(clock / self.pixel.0) as usize])).for_each(put);
        }
    }
}

/// Whether `buffer`'s first page is one that a circuit reads.
pub fn shows_start_of(registers: &DisplayRegisters, doubles_rows: bool, buffer: Buffer) -> bool {
    let start = buffer.pages(Rect::new(0, 0, 1, 1));
    (0..2).filter_map(|index| Circuit::new(registers, doubles_rows, index)).any(|circuit| {
        let width = circuit.screen.width() / circuit.pixel.0;
        let height = circuit.screen.height() / circuit.pixel.1;
        circuit.buffer.pages(Rect::new(circuit.origin.0, circuit.origin.1, width, height)).meets(&start)
    })
}

/// Circuit 1's pixel over what lies below it.
fn blend(registers: &DisplayRegisters, below: u32, above: u32) -> u32 {
    let alpha =
        if registers.pmode.mmod() { registers.pmode.alp().into() } else { (2 * (above >> 24)).min(255) };
    if alpha == 255 {
        return above;
    }
    let channel = |shift: u32| {
        let (below, above) = (below >> shift & 0xff, above >> shift & 0xff);
        ((above * alpha + below * (255 - alpha) + 127) / 255) << shift
    };
    channel(0) | channel(8) | channel(16)
}

/// Where a picture lies on the screen.
#[derive(Clone, Copy)]
pub struct Layout {
    /// In video clocks and scanlines.
    screen: Rect,
    /// The size of one of its pixels there.
    step: (u32, u32),
    doubles_rows: bool,
}

impl Layout {
    /// The bounding box of the circuits, at the finer magnification.
    pub fn new(registers: &DisplayRegisters, doubles_rows: bool) -> Self {
        let (screen, step) = (0..2)
            .filter_map(|index| Circuit::new(registers, doubles_rows, index))
            .map(|circuit| (circuit.screen, circuit.pixel))
            .reduce(|(a, fine), (b, other)| (a.union(b), (fine.0.min(other.0), fine.1.min(other.1))))
            .unwrap_or((Rect::new(0, 0, BLANK_SIZE.0, BLANK_SIZE.1), (1, 1)));
        Self { screen, step, doubles_rows }
    }

    fn size(&self) -> (u32, u32) {
        (self.screen.width() / self.step.0, self.screen.height() / self.step.1)
    }

    /// Whether the picture has lines both above `scanline` and from it on.
    pub fn has_scanline(&self, scanline: i32) -> bool {
        self.screen.top < scanline && scanline < self.screen.bottom
    }

    /// Adds to `rgb` the rows that it lacks above scanline `end`.
    pub fn read(&self, registers: &DisplayRegisters, vram: &Vram, end: i32, rgb: &mut Vec<u8>) {
        let Self { screen, step, doubles_rows } = *self;
        let [first, second] = [0, 1].map(|index| Circuit::new(registers, doubles_rows, index));
        let (width, height) = self.size();
        let row_bytes = 3 * width as usize;
        rgb.reserve(row_bytes * height as usize - rgb.len());
        let mut line = vec![0; width as usize];
        let rows = (rgb.len() / row_bytes) as u32..height;
        for scanline in
            rows.map(|row| screen.top + (row * step.1) as i32).take_while(|&scanline| scanline < end)
        {
            line.fill(registers.bgcolor.into_bits() as u32);
            if let Some(circuit) = second.filter(|_| !registers.pmode.slbg()) {
                circuit.scan(vram, scanline, screen.left, step.0, &mut line, |_, pixel| pixel);
            }
            if let Some(circuit) = first {
                circuit.scan(vram, scanline, screen.left, step.0, &mut line, |below, above| {
                    blend(registers, below, above)
                });
            }
            let start = rgb.len();
            rgb.resize(start + row_bytes, 0);
            for (bytes, pixel) in rgb[start..].as_chunks_mut::<3>().0.iter_mut().zip(&line) {
                bytes.copy_from_slice(&pixel.to_le_bytes()[..3]);
            }
        }
    }

    pub fn picture(&self, rgb: Vec<u8>) -> Picture {
        let (width, height) = self.size();
        Picture { width, height, rgb }
    }
}

/// Keeps a frame-mode picture from bobbing. Such programs draw alternate fields half a row apart.
#[derive(Default)]
pub struct FlickerFilter {
    /// The last even and the last odd field.
    fields: [Picture; 2],
}

impl FlickerFilter {
    /// Averages the two fields where nothing has moved, and shows the new one where something has.
    fn filter(&mut self, new: Picture, odd: bool) -> Picture {
        let mut shown = new.clone();
        let (same, other) = (&self.fields[usize::from(odd)], &self.fields[usize::from(!odd)]);
        if [same, other].iter().all(|old| (old.width, old.height) == (new.width, new.height)) {
            let old = same.rgb.as_chunks::<3>().0.iter().zip(other.rgb.as_chunks::<3>().0);
            for (pixel, (same, other)) in shown.rgb.as_chunks_mut::<3>().0.iter_mut().zip(old) {
                if pixel == same {
                    *pixel = std::array::from_fn(|channel| same[channel].midpoint(other[channel]));
                }
            }
        }
        self.fields[usize::from(odd)] = new;
        shown
    }
}

impl Gs {
    /// The merged output of the read circuits, neither scaled nor deinterlaced.
    pub fn screenshot(&mut self) -> Picture {
        self.flush_upload();
        let video = &self.chip.video;
        let layout = Layout::new(&video.display, video.doubles_rows());
        self.backend.finish(|renderer| {
            renderer.raced_picture().cloned().unwrap_or_else(|| {
                let mut rgb = Vec::new();
                layout.read(&video.display, renderer.vram(), i32::MAX, &mut rgb);
                layout.picture(rgb)
            })
        })
    }

    /// The same picture, but steady from field to field if it is asked for at each one.
    pub fn window_picture(&mut self) -> Picture {
        let picture = self.screenshot();
        let video = &self.chip.video;
        if video.doubles_rows() { self.flicker_filter.filter(picture, video.odd_field) } else { picture }
    }
}
