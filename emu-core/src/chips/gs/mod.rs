//! The Graphics Synthesizer.
//!
//! The chip is modelled in two halves. The front half runs on the emulation thread: it holds the
//! registers, turns vertices into primitives, and works out from their geometry how long the chip
//! is busy. The back half, in `render`, owns local memory and draws the pixels. Nothing in the front
//! depends on a pixel, so the back may run behind on other threads.

mod assembly;
mod bulk;
mod color;
mod events;
mod lanes;
mod memory;
mod output;
mod primitive;
mod privileged;
mod rect;
mod registers;
mod render;
mod scan;
mod state;
mod stq;
#[cfg(test)]
mod tests;
mod texturing;
mod timing;
mod trace;
mod transfer;
mod vector;
mod video;

use ps2_hw::gs::{Events, Imr};

pub use self::events::Dropped;
pub use self::output::Picture;
pub use self::render::{Fragment, Verdict};
pub use self::video::VideoTiming;

pub(crate) use self::bulk::{Bulk, KickSource, Kicks, VertexGroup};
pub(crate) use self::events::{GsEvent, Outline};
pub(crate) use self::memory::{Buffer, PageSet};
pub(crate) use self::primitive::{PIXEL, Primitive, Shape, Vertex};
pub(crate) use self::rect::Rect;
pub(crate) use self::registers::Registers;
pub(crate) use self::render::{Command, Tracer, for_each_span};
pub(crate) use self::state::DrawState;
pub(crate) use self::transfer::Region;
pub(crate) use self::vector::{Ints, LANES};
use crate::base::trace::Log;

/// The name by which `RUST_LOG` asks for the GS's register writes.
const LOG_TARGET: &str = "emu_core::gs";

/// How the host draws. No option changes a pixel or a cycle.
#[derive(Clone, Copy, Debug)]
pub struct RenderOptions {
    /// Host threads in all; 1 draws on the calling thread.
    pub threads: usize,
    /// Use SIMD kernels where the host has them.
    pub simd: bool,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { threads: 1, simd: true }
    }
}

/// Totals since power-on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Drawing kicks, whether or not anything was inside the scissor.
    pub primitives: u64,
    /// The primitives' area inside the scissor, before any pixel test.
    pub pixels: u64,
    /// Vertical blanks at which the displayed buffer had changed.
    pub flips: u64,
    /// Changes of the frame and Z page being drawn into.
    pub page_breaks: u64,
    /// Changes of the texture page being read.
    pub texture_page_breaks: u64,
    /// Bytes of pixels sent to local memory.
    pub upload_bytes: u64,
    /// Time spent drawing and moving pixels.
    pub busy: crate::Cycles,
    /// The part of `busy` that went on page breaks, whose cost is a guess.
    pub page_break_time: crate::Cycles,
}

/// All emulated state but local memory and the CLUT buffer.
#[derive(Clone, Default)]
struct Chip {
    registers: registers::Registers,
    vertices: assembly::VertexQueue,
    transfer: transfer::Transfer,
    signals: privileged::Signals,
    video: video::Video,
    /// PMODE to BGCOLOR, as they were last written.
    display_registers: [u64; 16],
    /// IMR as it was last written. A program cannot read it, but the kernel gives it back, even after a reset.
    written_imr: u64,
    timing: timing::Timing,
    stats: Stats,
}

/// The Graphics Synthesizer.
pub struct Gs {
    chip: Chip,
    /// What the registers mean for drawing; `None` once a write has made it stale.
    state: Option<state::DrawState>,
    /// Present if vertices may be taken in bulk.
    bulk_workspace: Option<Box<bulk::Workspace>>,
    backend: render::Backend,
    flicker_filter: output::FlickerFilter,
    pub(crate) log: Log<GsEvent>,
}

/// Everything a [`Gs`] emulates, at one moment.
#[derive(Clone)]
pub struct Snapshot {
    chip: Chip,
    memory: render::SavedMemory,
}

impl Snapshot {
    /// The bytes of local memory that it does not share with `other`.
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        self.memory.bytes_beyond(other.map(|other| &other.memory))
    }
}

impl Gs {
    /// The chip at power-on: memory clear, NTSC, interlaced.
    pub fn new(options: RenderOptions) -> Self {
        Self {
            chip: Chip { written_imr: Imr::new().with_masked(Events::all()).into_bits(), ..Chip::default() },
            state: None,
            bulk_workspace: options.simd.then(bulk::Workspace::new).flatten(),
            backend: render::Backend::new(options),
            flicker_filter: output::FlickerFilter::default(),
            log: Log::default(),
        }
    }

    /// Totals since power-on. Does not wait for drawing.
    pub fn stats(&self) -> Stats {
        self.chip.stats
    }

    /// Has local memory or the CLUT buffer changed, other than by drawing.
    fn submit(&mut self, command: Command) {
        self.log.record_detail(|| GsEvent::Command(command.clone()));
        self.backend.submit(command);
    }

    /// Saves the chip. Pages of memory not written since the last snapshot are shared with it.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot { chip: self.chip.clone(), memory: self.backend.finish(render::Renderer::save) }
    }

    /// Puts the chip back as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.backend.finish(|renderer| renderer.restore(&snapshot.memory));
        self.chip = snapshot.chip.clone();
        self.state = None;
    }
}
