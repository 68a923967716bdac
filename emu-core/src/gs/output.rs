//! The output stage: two read circuits, merged over a background colour.

use super::memory::{Buffer, Vram};
use super::rect::Rect;
use super::video::{DisplayRegisters, Video};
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
    fn new(video: &Video, index: usize) -> Option<Self> {
        let (dispfb, display) = (video.display.dispfb[index], video.display.display[index]);
        let pixel = (display.magh() + 1, (display.magv() + 1) << u32::from(video.doubles_rows()));
        let (width, height) = ((display.dw() + 1) / pixel.0, (display.dh() + 1) / pixel.1);
        let screen = Rect::new(display.dx(), display.dy(), width * pixel.0, height * pixel.1);
        let psm = if dispfb.psm().is_indexed() { Default::default() } else { dispfb.psm() };
        let buffer = Buffer::at_page(dispfb.fbp(), dispfb.fbw(), psm);
        let circuit = Self { buffer, origin: (dispfb.dbx(), dispfb.dby()), screen, pixel };
        // DISPLAY is all zeros until a program sets it.
        (video.display.is_enabled(index) && !screen.is_empty() && display.dw() > 0).then_some(circuit)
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
        vram.read_row(self.buffer, self.origin.0, y, &mut row);
        let bits = self.buffer.psm.bits();
        let put =
            |(output, &pixel): (&mut u32, &u32)| *output = merge(*output, color::from_frame(pixel, bits));

        let margin = (self.screen.left - left) as u32;
        let covered = line.iter_mut().skip(margin.div_ceil(step) as usize);
        if step == self.pixel.0 {
            covered.zip(&row).for_each(put);
        } else {
            let clocks = (margin.next_multiple_of(step) - margin..self.screen.width()).step_by(step as usize);
            covered.zip(clocks.map(|clock| &row[(clock / self.pixel.0) as usize])).for_each(put);
        }
    }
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

fn compose(video: &Video, vram: &Vram) -> Picture {
    let registers = &video.display;
    let [first, second] = [0, 1].map(|index| Circuit::new(video, index));
    let (screen, step) = [first, second]
        .iter()
        .flatten()
        .map(|circuit| (circuit.screen, circuit.pixel))
        .reduce(|(a, fine), (b, other)| (a.union(b), (fine.0.min(other.0), fine.1.min(other.1))))
        .unwrap_or((Rect::new(0, 0, BLANK_SIZE.0, BLANK_SIZE.1), (1, 1)));
    let (width, height) = (screen.width() / step.0, screen.height() / step.1);

    let mut rgb = vec![0; (3 * width * height) as usize];
    let mut line = vec![0; width as usize];
    let scanlines = (screen.top..).step_by(step.1 as usize);
    for (scanline, bytes) in scanlines.zip(rgb.chunks_mut(3 * width as usize)) {
        line.fill(registers.bgcolor.into_bits() as u32);
        if let Some(circuit) = second.filter(|_| !registers.pmode.slbg()) {
            circuit.scan(vram, scanline, screen.left, step.0, &mut line, |_, pixel| pixel);
        }
        if let Some(circuit) = first {
            circuit.scan(vram, scanline, screen.left, step.0, &mut line, |below, above| {
                blend(registers, below, above)
            });
        }
        for (bytes, pixel) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(&line) {
            bytes.copy_from_slice(&pixel.to_le_bytes()[..3]);
        }
    }
    Picture { width, height, rgb }
}

/// Keeps a frame-mode picture from bobbing. Such programs draw alternate fields half a row apart.
#[derive(Default)]
pub struct Steadier {
    /// The last even and the last odd field.
    fields: [Picture; 2],
}

impl Steadier {
    /// Averages the two fields where nothing has moved, and shows the new one where something has.
    fn steady(&mut self, new: Picture, odd: bool) -> Picture {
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
        self.backend.finish(|renderer| compose(&self.chip.video, renderer.vram()))
    }

    /// The same picture, but steady from field to field if it is asked for at each one.
    pub fn window_picture(&mut self) -> Picture {
        let picture = self.screenshot();
        let video = &self.chip.video;
        if video.doubles_rows() { self.steadier.steady(picture, video.odd_field) } else { picture }
    }
}
