//! The DMA chains that the EE writes, while those before them are sent.

use alloc::vec::Vec;

use guest_rt::dma::{self, Qword};
use guest_rt::kernel::flush_data_cache;
use guest_rt::mmio;
use ps2_hw::dma::{DmaAddress, DmaTag, TagId};
use ps2_hw::gif::{GIF_CTRL, GIF_MODE, GifCtrl, GifMode, GifTag};
use ps2_hw::gs::DispFb;
use ps2_hw::vif::{Command, ErrorMask, Fbrst, VIF1_BASE, VifCode, register};

use super::queue::{self, Count, Job};
use super::ring::Ring;
use crate::error::Result;
use crate::memory::{self, Shared};

/// Room that is always kept, for ending a chain.
const ENDING: usize = 3;
/// Twice the ending: an upload ends its own chain and starts another.
const SPARE: usize = 2 * ENDING;
/// The most that one tag refers to. One GIF tag must cover it too.
const PIECE: usize = 0x4000;

/// When so much waits and VIF1 is idle, it is started, so that it works while the EE goes on.
const EARLY_START: usize = 2048;
/// The room in a [`Region`]. Each costs a drawing, but VU1 cannot start on one until it is full. The last in a buffer
/// takes what is left.
const MOST_REGION_QWORDS: usize = 8192;
const LEAST_REGION_QWORDS: usize = 1024;

/// A chain ends in more than a FIFO holds, so that when its DMA has ended, so has its real work.
const PADDING: usize = 20;
static NOPS: [Qword; PADDING] = [Qword::ZERO; PADDING];
static EMPTY_PACKETS: [Qword; PADDING] =
    [Qword([GifTag::new().with_eop(true).into_bits() as u32, 0, 0, 0]); PADDING];

/// VIFcodes at the end of a quadword, so that their data follows aligned.
#[inline]
pub const fn codes<const N: usize>(codes: [VifCode; N]) -> Qword {
    let mut words = [0; 4];
    let mut index = 0;
    while index < N {
        words[4 - N + index] = codes[index].into_bits();
        index += 1;
    }
    Qword(words)
}

/// A part of a DMA buffer that the chain skips. It is filled first, and then referred to once for each pass.
#[derive(Clone, Copy)]
pub struct Region {
    /// Uncached.
    start: *mut Qword,
    pub next: *mut Qword,
    end: *mut Qword,
}

impl Region {
    #[inline]
    fn used(&self) -> usize {
        (self.next.addr() - self.start.addr()) / size_of::<Qword>()
    }

    #[inline]
    pub fn room(&self) -> usize {
        (self.end.addr() - self.next.addr()) / size_of::<Qword>()
    }

    /// The first place that has not been taken.
    #[inline]
    pub fn next(&self) -> *const Qword {
        self.next
    }

    /// What [`Self::next`] will be when there is so much room left.
    #[inline]
    pub fn place_with_room(&self, room: usize) -> *const Qword {
        self.end.wrapping_sub(room)
    }

    /// The place of the next `qwords`, for the caller to write if there is [room](Self::room).
    #[inline]
    pub fn take(&mut self, qwords: usize) -> *mut Qword {
        let place = self.next;
        self.next = place.wrapping_add(qwords);
        place
    }

    #[inline]
    pub fn push(&mut self, qword: Qword) {
        assert!(self.next < self.end);
        // SAFETY: the place has just been taken.
        unsafe { store(self.take(1), qword) };
    }

    #[inline(always)]
    pub fn extend(&mut self, qwords: &[Qword]) {
        assert!(qwords.len() <= self.room());
        // SAFETY: each place has just been taken.
        qwords.iter().for_each(|qword| unsafe { qword.copy_to(self.take(1)) });
    }

    /// A copy of all that has been taken, which must have been written.
    pub fn read_back(&self) -> Result<Vec<Qword>> {
        let used = self.used();
        let mut copy: Vec<Qword> = memory::with_capacity(used)?;
        // The last stores may still be in the write buffer.
        mmio::sync();
        // SAFETY: both have so many quadwords, and all of the copy's are written before they count.
        unsafe {
            (0..used).for_each(|index| (*self.start.add(index)).copy_to(copy.as_mut_ptr().add(index)));
            copy.set_len(used);
        }
        Ok(copy)
    }

    /// Fills two places that were taken earlier, from `distance` before the end.
    ///
    /// # Safety
    /// `distance` must be at least two, and no more than has been taken.
    #[inline(always)]
    pub unsafe fn write_back(&mut self, distance: usize, first: Qword, second: Qword) {
        // SAFETY: the caller vouches for both places.
        unsafe {
            store(self.next.sub(distance), first);
            store(self.next.sub(distance - 1), second);
        }
    }
}

/// Writes a quadword that is in registers, word by word and in order, so that the words gather into one burst.
///
/// # Safety
/// `place` must be valid for writing.
#[inline(always)]
pub unsafe fn store(place: *mut Qword, Qword([x, y, z, w]): Qword) {
    let words = place.cast::<u32>();
    // SAFETY: the caller vouches for the place.
    unsafe {
        words.write_volatile(x);
        words.add(1).write_volatile(y);
        words.add(2).write_volatile(z);
        words.add(3).write_volatile(w);
    }
}

pub struct Stream {
    /// Of the buffer that is being filled. Uncached.
    start: *mut Qword,
    used: usize,
    /// How far `used` may go in it, but for the ends of chains.
    end: usize,
    /// How far `used` may go before [`Self::make_room`] must look.
    limit: usize,
    /// Where the open chain starts.
    chain: usize,
    drawings: Count,
    uploads: Count,
    /// The drawing that ended the last frame.
    last_frame: Count,
    /// Whether the open chain refers to memory that was written through the cache.
    must_write_back: bool,
    /// The last drawing that may make a transfer of its own, which an upload would break into.
    pub last_transfer: Count,
    ring: Ring,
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
        let ring = Ring::new();
        let (start, room) = ring.open_room();
        flush_data_cache();
        queue::start();
        Self {
            start,
            used: 0,
            end: room - SPARE,
            limit: 0,
            chain: 0,
            drawings: Count(0),
            uploads: Count(0),
            last_frame: Count(0),
            must_write_back: false,
            last_transfer: Count(0),
            ring,
        }
    }

    /// What the count of drawings will be once the open chain has ended.
    pub fn open_drawing(&self) -> Count {
        Count(self.drawings.0 + 1)
    }

    /// Queues `parts`, one after another, for VIF1.
    #[inline(never)]
    pub fn send(&mut self, parts: &[&[Qword]]) {
        let qwords = parts.iter().map(|part| part.len()).sum();
        self.reserve(1 + qwords);
        self.tag(TagId::Cnt, qwords, 0);
        parts.iter().for_each(|part| self.write(part));
    }

    /// The same for a quadword of VIFcodes and their data, on the common path of a drawing.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub fn send_coded(&mut self, codes: &Qword, data: &[Qword]) {
        self.reserve(2 + data.len());
        self.tag(TagId::Cnt, 1 + data.len(), 0);
        let place = self.start.wrapping_add(self.used);
        self.used += 1 + data.len();
        // SAFETY: it has been reserved. The data is short, so a plain loop beats fetching the code of a quicker one.
        unsafe {
            codes.copy_to(place);
            (1..).zip(data).for_each(|(index, qword)| qword.copy_to(place.add(index)));
        }
    }

    /// The same for a few quadwords that are in registers.
    #[inline(always)]
    pub fn send_made<const N: usize>(&mut self, qwords: [Qword; N]) {
        self.reserve(1 + N);
        self.tag(TagId::Cnt, N, 0);
        let place = self.start.wrapping_add(self.used);
        self.used += N;
        for (index, qword) in qwords.into_iter().enumerate() {
            // SAFETY: it has been reserved.
            unsafe { store(place.add(index), qword) };
        }
    }

    /// The same for a matrix between two quadwords of VIFcodes.
    #[inline(always)]
    pub fn send_between(&mut self, before: Qword, matrix: &[Qword; 4], after: Qword) {
        let qwords = matrix.len() + 2;
        self.reserve(1 + qwords);
        self.tag(TagId::Cnt, qwords, 0);
        let place = self.start.wrapping_add(self.used);
        self.used += qwords;
        // SAFETY: it has been reserved.
        unsafe {
            store(place, before);
            Qword::copy_four(matrix, place.add(1));
            store(place.add(qwords - 1), after);
        }
    }

    /// Nothing else may be queued until it is [closed](Self::close_region).
    #[inline]
    pub fn open_region(&mut self) -> Region {
        if self.used + 1 + LEAST_REGION_QWORDS > self.end {
            self.make_room(1 + LEAST_REGION_QWORDS);
        }
        let room = MOST_REGION_QWORDS.min(self.end - (self.used + 1));
        let start = self.start.wrapping_add(self.used + 1);
        Region { start, next: start, end: start.wrapping_add(room) }
    }

    #[inline]
    pub fn close_region(&mut self, region: Region) {
        assert!(region.start == self.start.wrapping_add(self.used + 1));
        self.tag(TagId::Next, 0, dma::address(region.next));
        self.used += region.used();
        // An early start is better made after the region's drawing than before it.
        const STATE_QWORDS: usize = 64;
        if region.used() > EARLY_START / 2 {
            self.limit = self.end.min(self.used + STATE_QWORDS);
        }
    }

    /// Queues a region that the same drawing has closed.
    #[inline]
    pub fn refer_to_region(&mut self, region: Region) {
        self.refer_to(region.start, region.used());
        if !(self.start..self.start.wrapping_add(self.end)).contains(&region.start) {
            self.ring.use_place(region.start, self.open_drawing());
        }
        if region.used() > EARLY_START / 2 {
            self.make_room(0);
        }
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn refer_to(&mut self, start: *const Qword, qwords: usize) {
        self.reserve(1);
        self.tag(TagId::Ref, qwords, dma::address(start));
    }

    /// Queues tags and their data. The caller will [`keep`](Self::keep) what they refer to, once it has queued all.
    pub fn send_chain(&mut self, chain: &[Qword]) {
        self.reserve(chain.len());
        self.must_write_back = true;
        self.write(chain);
    }

    pub fn sink(&mut self) -> impl FnMut(&[Qword]) -> Result {
        |chain| {
            self.send_chain(chain);
            Ok(())
        }
    }

    /// Room for tags and data that refer to nothing. It is uncached, so reading it is slow.
    #[inline]
    pub fn take(&mut self, qwords: usize) -> &mut [Qword] {
        self.reserve(qwords);
        self.used += qwords;
        // SAFETY: it has been reserved, and any bits make a quadword.
        unsafe { core::slice::from_raw_parts_mut(self.start.add(self.used - qwords), qwords) }
    }

    /// Queues `data` for VIF1 without copying it.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_objects")]
    pub fn refer(&mut self, data: &Shared) -> Result {
        self.reserve(data.len().div_ceil(PIECE));
        self.keep(data)?;
        for piece in data.chunks(PIECE) {
            self.tag(TagId::Ref, piece.len(), dma::address(piece.as_ptr()));
        }
        Ok(())
    }

    /// Queues a picture for PATH2, in its turn among the drawings. `packet` says where it goes.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot_textures")]
    pub fn upload_in_turn(&mut self, packet: &[Qword; 5], data: &Shared) -> Result {
        self.reserve(2 + packet.len() + 4 * data.len().div_ceil(PIECE));
        self.keep(data)?;
        self.tag(TagId::Cnt, 1 + packet.len(), 0);
        self.write_one(codes([
            VifCode::of(Command::Flush, 0),
            VifCode::of(Command::Direct, packet.len() as u16),
        ]));
        self.write(packet);
        for piece in data.chunks(PIECE) {
            self.tag(TagId::Cnt, 2, 0);
            self.write_one(codes([VifCode::of(Command::Direct, 1 + piece.len() as u16)]));
            self.write_one(Qword::of(GifTag::image(piece.len() as u32).with_eop(true)));
            self.tag(TagId::Ref, piece.len(), dma::address(piece.as_ptr()));
        }
        self.last_transfer = self.open_drawing();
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

    /// Starts the DMA, and moves on if it can.
    pub fn flush(&mut self) {
        self.submit(None);
        self.advance_if_free();
    }

    pub fn finish(&mut self) {
        self.submit(None);
        queue::wait_until_drawn(self.drawings);
        queue::wait_until_shown();
        self.advance(0);
    }

    /// Ends a frame, which `buffer` holds. Waits only for the frame before it.
    pub fn present(&mut self, buffer: DispFb) {
        self.reserve(0);
        self.submit(Some(buffer));
        let frame_before = core::mem::replace(&mut self.last_frame, self.drawings);
        queue::wait_until_drawn(frame_before);
        self.advance_if_free();
    }

    /// Moves to the next buffer unless that would mean waiting. Only so is what the last ones kept let go.
    fn advance_if_free(&mut self) {
        if self.ring.is_next_free() {
            self.advance(0);
        }
    }

    #[inline]
    fn reserve(&mut self, qwords: usize) {
        if self.used + qwords > self.limit {
            self.make_room(qwords);
        }
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, qwords: usize) {
        if self.used - self.chain > EARLY_START / 2
            && self.used + qwords + ENDING <= self.end
            && queue::is_idle()
        {
            self.submit(None);
        }
        if self.used + qwords > self.end {
            self.submit(None);
            self.advance(qwords);
        }
        self.limit = self.end.min(self.used + qwords + EARLY_START);
    }

    /// For a place that has been reserved.
    #[inline(always)]
    fn write_one(&mut self, qword: Qword) {
        debug_assert!(self.used < self.end + SPARE);
        // SAFETY: it is inside the buffer, past every chain that has been queued.
        unsafe { store(self.start.add(self.used), qword) };
        self.used += 1;
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn write(&mut self, data: &[Qword]) {
        assert!(self.used + data.len() <= self.end + SPARE);
        let place = self.start.wrapping_add(self.used);
        let (fours, rest) = data.as_chunks();
        // SAFETY: it is inside the buffer, past every chain that has been queued.
        unsafe {
            for (index, four) in fours.iter().enumerate() {
                Qword::copy_four(four, place.add(4 * index));
            }
            for (index, one) in rest.iter().enumerate() {
                one.copy_to(place.add(4 * fours.len() + index));
            }
        }
        self.used += data.len();
    }

    #[inline(always)]
    fn tag(&mut self, id: TagId, qwords: usize, address: u32) {
        let tag =
            DmaTag::new().with_id(id).with_qwc(qwords as u16).with_address(DmaAddress::from_bits(address));
        self.write_one(Qword::of(tag.into_bits()));
    }

    /// Holds `data` until the open chain has been sent.
    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    pub fn keep(&mut self, data: &Shared) -> Result {
        self.must_write_back = true;
        self.ring.keep(data)
    }

    fn end_chain(&mut self, padding: &'static [Qword]) -> u32 {
        self.tag(TagId::Refe, padding.len(), dma::address(padding.as_ptr()));
        if core::mem::take(&mut self.must_write_back) {
            flush_data_cache();
        }
        dma::address(self.start.wrapping_add(core::mem::replace(&mut self.chain, self.used)))
    }

    #[inline(never)]
    fn submit(&mut self, flip: Option<DispFb>) {
        if self.used > self.chain || flip.is_some() {
            self.tag(TagId::Cnt, 1, 0);
            self.write(&[codes([VifCode::of(Command::Flush, 0)])]);
            let chain = self.end_chain(&NOPS);
            queue::draw(Job { chain, after: self.uploads, flip });
            self.drawings.0 += 1;
            self.ring.use_open(self.drawings);
        }
    }

    /// Moves to a buffer with room for `qwords`. No chain may be open.
    #[inline(never)]
    fn advance(&mut self, qwords: usize) {
        self.ring.advance(qwords + SPARE, self.drawings);
        let (start, room) = self.ring.open_room();
        self.start = start;
        self.used = 0;
        self.end = room - SPARE;
        self.chain = 0;
        self.limit = EARLY_START;
    }
}
