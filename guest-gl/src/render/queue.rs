//! Runs DMA chains and buffer flips in order, from interrupts, while the program goes on.
//!
//! Drawing goes through VIF1 and texture uploads through PATH3, side by side. Each waits only for what it must:
//! a drawing for its textures and for the flip before it; an upload for the last drawing that read its place.

use alloc::collections::VecDeque;

use guest_rt::interrupt::{self, Condition, Shared};
use guest_rt::{dma, video};
use ps2_hw::dma::Channel;
use ps2_hw::gs::DispFb;
use ps2_hw::intc::Interrupt;

/// For each channel. A program that gets so far ahead waits.
const CAPACITY: usize = 256;

/// How many chains have been queued, or have ended, on one channel.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count(pub u64);

#[derive(Clone, Copy)]
pub struct Job {
    /// The address of the chain's first tag.
    pub chain: u32,
    /// How far the other channel must have come.
    pub after: Count,
    /// What to show at the first vertical blank after this ends.
    pub flip: Option<DispFb>,
}

struct Lane {
    channel: Channel,
    waiting: VecDeque<Job>,
    running: Option<Job>,
    done: Count,
}

impl Lane {
    const fn new(channel: Channel) -> Self {
        Self { channel, waiting: VecDeque::new(), running: None, done: Count(0) }
    }

    fn retire(&mut self) -> Option<Job> {
        let job = self.running.take_if(|_| !dma::is_busy(self.channel))?;
        self.done.0 += 1;
        Some(job)
    }

    fn start(&mut self, other_done: Count) {
        if self.running.is_none()
            && let Some(job) = self.waiting.pop_front_if(|job| job.after <= other_done)
        {
            self.running = Some(job);
            // SAFETY: the channel is idle, and the stream keeps a chain and its data until `done` has passed it.
            unsafe { dma::send_chain(self.channel, job.chain) };
        }
    }
}

struct Queue {
    drawings: Lane,
    uploads: Lane,
    flip: Option<DispFb>,
}

impl Queue {
    fn advance(&mut self) {
        if let Some(job) = self.drawings.retire() {
            self.flip = job.flip;
        }
        self.uploads.retire();
        if self.flip.is_none() {
            self.drawings.start(self.uploads.done);
        }
        self.uploads.start(self.drawings.done);
    }
}

static QUEUE: Shared<Queue> =
    Shared::new(Queue { drawings: Lane::new(Channel::Vif1), uploads: Lane::new(Channel::Gif), flip: None });
static PROGRESS: Condition = Condition::new();

pub fn start() {
    QUEUE.with(|queue| [&mut queue.drawings, &mut queue.uploads].map(|lane| lane.waiting.reserve(CAPACITY)));
    interrupt::on_dma(Channel::Vif1, advance);
    interrupt::on_dma(Channel::Gif, advance);
    interrupt::on(Interrupt::VblankStart, flip);
}

fn advance() {
    QUEUE.with(Queue::advance);
    PROGRESS.notify();
}

fn flip() {
    if let Some(buffer) = QUEUE.with(|queue| queue.flip.take()) {
        video::show(buffer);
        advance();
    }
}

pub fn draw(job: Job) {
    add(job, |queue| &mut queue.drawings);
}

pub fn upload(job: Job) {
    add(job, |queue| &mut queue.uploads);
}

fn add(job: Job, lane: fn(&mut Queue) -> &mut Lane) {
    PROGRESS.wait_until(|| QUEUE.with(|queue| lane(queue).waiting.len() < CAPACITY));
    QUEUE.with(|queue| {
        lane(queue).waiting.push_back(job);
        queue.advance();
    });
}

pub fn drawn() -> Count {
    QUEUE.with(|queue| queue.drawings.done)
}

/// Whether a drawing would start at once.
pub fn is_idle() -> bool {
    QUEUE.with(|queue| {
        queue.drawings.running.is_none() && queue.drawings.waiting.is_empty() && queue.flip.is_none()
    })
}

pub fn has_drawn(count: Count) -> bool {
    drawn() >= count
}

pub fn wait_until_drawn(count: Count) {
    PROGRESS.wait_until(|| has_drawn(count));
}

pub fn wait_until_shown() {
    PROGRESS.wait_until(|| QUEUE.with(|queue| queue.flip.is_none()));
}
