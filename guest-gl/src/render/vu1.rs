//! VU1's memories: which microprograms are resident, and which one is waiting for batches.

use guest_rt::dma::Qword;
use ps2_hw::gif::GifTag;
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

use super::layout::*;
use super::pipeline::Path;
use super::stream::{Stream, codes};
use crate::math::Vector;

/// In the order of [`Path::index`].
static PROGRAMS: [&[Qword]; Path::COUNT] = include!(concat!(env!("OUT_DIR"), "/microprograms.rs"));

// For the debugger. The section is not loaded.
core::arch::global_asm!(
    ".pushsection .vu_map, \"\"",
    concat!(".incbin \"", env!("OUT_DIR"), "/maps.json\""),
    ".popsection"
);

/// Of each of the two memories.
const QWORDS: u16 = 1024;
/// The most quadwords in one MPG.
const MPG_QWORDS: usize = 128;
const PAIRS_PER_QWORD: u16 = 2;

const _: () = {
    assert!(OUTPUT == 1 + BATCH_VERTICES * VERTEX_SIZE && BUFFER_SIZE == OUTPUT + 1 + 3 * BATCH_VERTICES);
    assert!(WORK + BATCH_VERTICES * VERTEX_SIZE <= BUFFERS && BUFFERS + 2 * BUFFER_SIZE <= EMPTY_TAG);
};

fn unpack(address: u16, qwords: usize) -> Unpack {
    Unpack::new().with_format(UnpackFormat::V4_32).with_address(address).with_num(qwords as u8)
}

/// Unpacks into the half of the double buffer that VU1 is not working on.
#[inline]
pub fn unpack_to_batch(offset: u16, qwords: usize) -> VifCode {
    unpack(offset, qwords).with_from_tops(true).code()
}

#[inline]
pub fn floats(vector: Vector) -> Qword {
    bytemuck::cast(vector)
}

#[inline]
pub fn integers(values: [u16; 4]) -> Qword {
    Qword(values.map(u32::from))
}

pub struct Vu1 {
    /// Where each resident program starts, in quadwords.
    addresses: [Option<u16>; Path::COUNT],
    used: u16,
    /// The program that has read the present constants.
    started: Option<Path>,
    /// What `CURRENT` holds.
    pub current: [Qword; 3],
}

impl Vu1 {
    pub fn new(stream: &mut Stream) -> Self {
        stream.send(&[&[codes([
            VifCode::of(Command::Base, BUFFERS),
            VifCode::of(Command::Offset, BUFFER_SIZE),
        ])]]);
        let mut vu1 =
            Self { addresses: [None; Path::COUNT], used: 0, started: None, current: [Qword::ZERO; 3] };
        // The fast paths pass on texture coordinates that nobody sent, for the GS to ignore.
        let zeros = [Qword::ZERO; 64];
        (0..QWORDS).step_by(zeros.len()).for_each(|address| vu1.set(stream, address, &zeros));
        vu1.set(stream, EMPTY_TAG, &[Qword::of(GifTag::address_data(0).with_eop(true))]);
        vu1
    }

    /// Writes constants, once the batches so far are done with the old ones.
    pub fn set(&mut self, stream: &mut Stream, address: u16, data: &[Qword]) {
        let start =
            [VifCode::of(Command::Flushe, 0), VifCode::stcycl(1, 1), unpack(address, data.len()).code()];
        stream.send(&[&[codes(start)], data]);
        self.started = None;
    }

    /// Has `path`'s program read the constants, and wait for MSCNT.
    #[inline]
    pub fn start(&mut self, stream: &mut Stream, path: Path) {
        if self.started != Some(path) {
            let address = self.addresses[path.index()].unwrap_or_else(|| self.load(stream, path));
            stream.send(&[&[codes([VifCode::of(Command::Mscal, address * PAIRS_PER_QWORD)])]]);
            self.started = Some(path);
        }
    }

    /// Branches are relative, so a program runs wherever there is room. When there is none, all must go.
    #[cold]
    fn load(&mut self, stream: &mut Stream, path: Path) -> u16 {
        let program = PROGRAMS[path.index()];
        if self.used + program.len() as u16 > QWORDS {
            (self.addresses, self.used) = ([None; Path::COUNT], 0);
        }
        let address = *self.addresses[path.index()].insert(self.used);
        for piece in program.chunks(MPG_QWORDS) {
            let qwords = piece.len() as u16;
            stream.send(&[&[codes([VifCode::mpg(self.used * PAIRS_PER_QWORD, qwords * PAIRS_PER_QWORD)])]]);
            stream.refer_static(piece);
            self.used += qwords;
        }
        address
    }
}
