//! The two DMA buffers: the EE fills one while the other is sent.

use alloc::boxed::Box;
use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use guest_rt::kernel::flush_data_cache;
use guest_rt::mmio;
use ps2_hw::dma::{DmaAddress, DmaTag, TagId};
use ps2_hw::gif::{GIF_CTRL, GIF_MODE, GifCtrl, GifMode, GifTag};
use ps2_hw::gs::DispFb;
use ps2_hw::vif::{Command, ErrorMask, Fbrst, VIF1_BASE, VifCode, register};

use super::queue::{self, Count, Job};
use crate::error::Result;
use crate::memory::{self, Shared};

/// 1 MB.
const BUFFER_QWORDS: usize = 1 << 16;
/// Room that is always kept, for ending a chain.
const ENDING: usize = 3;
/// The most that one tag refers to. One GIF tag must cover it too.
const PIECE: usize = 0x4000;

/// A chain ends in more than a FIFO holds, so that when its DMA has ended, so has its real work.
const PADDING: usize = 20;
static NOPS: [Qword; PADDING] = [Qword::ZERO; PADDING];
static EMPTY_PACKETS: [Qword; PADDING] =
    [Qword([GifTag::new().with_eop(true).into_bits() as u32, 0, 0, 0]); PADDING];

/// VIFcodes at the end of a quadword, so that their data follows aligned.
#[inline]
pub fn codes<const N: usize>(codes: [VifCode; N]) -> Qword {
    let mut words = [0; 4];
    words[4 - N..].copy_from_slice(&codes.map(VifCode::into_bits));
    Qword(words)
}

/// Whole cache lines, so that no neighbour's write-back can cover what was written past the cache.
#[repr(C, align(64))]
struct Memory([Qword; BUFFER_QWORDS]);

struct Buffer {
    /// Uncached.
    start: *mut Qword,
    /// What its chains refer to.
    kept: Vec<Shared>,
    last_drawing: Count,
}

impl Buffer {
    fn new() -> Self {
        let memory = Box::leak(Box::<Memory>::new_uninit());
        Self { start: dma::uncached(memory.as_mut_ptr().cast()), kept: Vec::new(), last_drawing: Count(0) }
    }
}

pub struct Stream {
    /// The first is being filled.
    buffers: [Buffer; 2],
    used: usize,
    /// Where the open chain starts.
    chain: usize,
    drawings: Count,
    uploads: Count,
    /// Whether the open chain refers to memory that was written through the cache.
    must_write_back: bool,
    /// The last drawing that may make a transfer of its own, which an upload would break into.
    pub last_transfer: Count,
}

impl Stream {
    pub fn new() -> Self {
        dma::enable();
        // SAFETY: nothing is being sent yet. VIF1's check of tags is faulty, and would stall good chains.
        // In intermittent mode, VU1's packets need not wait for the end of an upload.
        unsafe {
            mmio::write(VIF1_BASE + register::FBRST, Fbrst::new().with_rst(true));
            mmio::write(VIF1_BASE + register::ERR, ErrorMask::new().with_me0(true));
            mmio::write(GIF_CTRL, GifCtrl::new().with_rst(true));
            mmio::write(GIF_MODE, GifMode::new().with_imt(true));
        }
        let buffers = [Buffer::new(), Buffer::new()];
        flush_data_cache();
        queue::start();
        Self {
            buffers,
            used: 0,
            chain: 0,
            drawings: Count(0),
            uploads: Count(0),
            must_write_back: false,
            last_transfer: Count(0),
        }
    }

    /// What the count of drawings will be once the open chain has ended.
    pub fn open_drawing(&self) -> Count {
        Count(self.drawings.0 + 1)
    }

    /// Queues `parts`, one after another, for VIF1.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub fn send(&mut self, parts: &[&[Qword]]) {
        let qwords = parts.iter().map(|part| part.len()).sum();
        self.reserve(1 + qwords);
        self.tag(TagId::Cnt, qwords, 0);
        parts.iter().for_each(|part| self.write(part));
    }

    /// Queues tags and their data. The caller will [`keep`](Self::keep) what they refer to, once it has queued all.
    pub fn send_chain(&mut self, chain: &[Qword]) {
        self.reserve(chain.len());
        self.must_write_back = true;
        self.write(chain);
    }

    /// Queues `data` for VIF1 without copying it.
    pub fn refer(&mut self, data: &Shared) -> Result {
        self.reserve(data.len().div_ceil(PIECE));
        self.keep(data)?;
        for piece in data.chunks(PIECE) {
            self.tag(TagId::Ref, piece.len(), dma::address(piece.as_ptr()));
        }
        Ok(())
    }

    /// Queues pictures for PATH3, each after the GIF packet that says where it goes. They wait for drawing
    /// number `after`, and what is queued from now on waits for them.
    pub fn upload<const N: usize>(&mut self, pictures: &[([Qword; N], &Shared)], after: Count) -> Result {
        self.submit(None);
        self.reserve(pictures.iter().map(|(_, data)| 1 + N + 3 * data.len().div_ceil(PIECE)).sum());
        pictures.iter().try_for_each(|(_, data)| self.keep(data))?;
        for (packet, data) in pictures {
            self.tag(TagId::Cnt, N, 0);
            self.write(packet);
            for piece in data.chunks(PIECE) {
                self.tag(TagId::Cnt, 1, 0);
                self.write(&[Qword::of(GifTag::image(piece.len() as u32).with_eop(true))]);
                self.tag(TagId::Ref, piece.len(), dma::address(piece.as_ptr()));
            }
        }
        let chain = self.end_chain(&EMPTY_PACKETS);
        queue::upload(Job { chain, after: after.max(self.last_transfer).min(self.drawings), flip: None });
        self.uploads.0 += 1;
        // The buffer is free when its last drawing is done, so one must follow every upload.
        self.tag(TagId::Cnt, 0, 0);
        Ok(())
    }

    /// Starts the DMA, and says what the count of drawings will be when it has ended.
    pub fn fence(&mut self) -> Count {
        self.submit(None);
        self.drawings
    }

    pub fn wait_until_drawn(&mut self, count: Count) {
        if count > self.drawings {
            self.submit(None);
        }
        queue::wait_until_drawn(count.min(self.drawings));
    }

    /// Starts the DMA, and moves to the other buffer unless that would mean waiting for it.
    pub fn flush(&mut self) {
        self.submit(None);
        if queue::has_drawn(self.buffers[1].last_drawing) {
            self.swap();
        }
    }

    pub fn finish(&mut self) {
        self.submit(None);
        queue::wait_until_drawn(self.drawings);
        queue::wait_until_shown();
        self.swap();
        self.buffers[1].kept.clear();
    }

    /// Ends a frame, which `buffer` holds. Waits only for the frame before it.
    pub fn present(&mut self, buffer: DispFb) {
        self.reserve(0);
        self.submit(Some(buffer));
        self.swap();
    }

    #[inline]
    fn reserve(&mut self, qwords: usize) {
        // Twice the ending: an upload ends its own chain and starts another.
        if self.used + qwords + 2 * ENDING > BUFFER_QWORDS {
            self.submit(None);
            self.swap();
        }
    }

    #[inline]
    fn write(&mut self, data: &[Qword]) {
        assert!(self.used + data.len() <= BUFFER_QWORDS);
        let place = self.buffers[0].start.wrapping_add(self.used);
        // SAFETY: it is inside the buffer, past every chain that has been queued.
        unsafe {
            let (fours, rest) = data.as_chunks();
            for (index, four) in fours.iter().enumerate() {
                Qword::copy_four(four, place.add(4 * index));
            }
            for (index, one) in rest.iter().enumerate() {
                one.copy_to(place.add(4 * fours.len() + index));
            }
        }
        self.used += data.len();
    }

    #[inline]
    fn tag(&mut self, id: TagId, qwords: usize, address: u32) {
        let tag =
            DmaTag::new().with_id(id).with_qwc(qwords as u16).with_address(DmaAddress::from_bits(address));
        self.write(&[Qword::of(tag.into_bits())]);
    }

    /// Holds `data` until the open chain has been sent.
    pub fn keep(&mut self, data: &Shared) -> Result {
        self.must_write_back = true;
        memory::push(&mut self.buffers[0].kept, data.clone())
    }

    fn end_chain(&mut self, padding: &'static [Qword]) -> u32 {
        self.tag(TagId::Refe, padding.len(), dma::address(padding.as_ptr()));
        if core::mem::take(&mut self.must_write_back) {
            flush_data_cache();
        }
        dma::address(self.buffers[0].start.wrapping_add(core::mem::replace(&mut self.chain, self.used)))
    }

    #[inline(never)]
    fn submit(&mut self, flip: Option<DispFb>) {
        if self.used > self.chain || flip.is_some() {
            self.tag(TagId::Cnt, 1, 0);
            self.write(&[codes([VifCode::of(Command::Flush, 0)])]);
            let chain = self.end_chain(&NOPS);
            queue::draw(Job { chain, after: self.uploads, flip });
            self.drawings.0 += 1;
            self.buffers[0].last_drawing = self.drawings;
        }
    }

    #[inline(never)]
    fn swap(&mut self) {
        self.buffers.swap(0, 1);
        queue::wait_until_drawn(self.buffers[0].last_drawing);
        self.buffers[0].kept.clear();
        (self.used, self.chain) = (0, 0);
    }
}
