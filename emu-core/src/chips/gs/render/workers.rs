//! Drawing on other threads.
//!
//! Commands queue up in chunks. Whichever thread is free takes the renderer and runs the next chunk;
//! when that draws a batch, the others take bands of it. The emulation thread joins in whenever it
//! would otherwise wait, so no core idles behind a full queue.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use super::batch::Batch;
use super::chunk::Chunk;
use super::{Command, Renderer};
use crate::chips::gs::{DrawState, Primitive, Region};

/// The emulation thread never gets further ahead than this. It is a few busy frames, so that the threads' loads even
/// out.
const MOST_CHUNKS: usize = 96;
/// A thread that sleeps is left until so many chunks wait, unless one is heavy. Waking it costs the emulation thread
/// about a tenth of the time that a light chunk takes to draw.
const CHUNKS_TO_WAKE: usize = 4;
/// More threads than this would find no band to draw.
const MOST_WORKERS: usize = 15;

/// A batch whose bands are being shared out.
struct Job {
    batch: Arc<Batch>,
    unclaimed: Range<usize>,
    unfinished: usize,
}

#[derive(Default)]
struct Board {
    chunks: VecDeque<Chunk>,
    /// Emptied chunks, kept for their capacity.
    spare: Vec<Chunk>,
    /// Absent while a thread runs a chunk.
    renderer: Option<Box<Renderer>>,
    job: Option<Job>,
    sleepers: usize,
    /// The chip was dropped, or a thread panicked.
    closed: bool,
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    changed: Condvar,
}

type Guard<'a> = MutexGuard<'a, Board>;

impl Shared {
    fn lock(&self) -> Guard<'_> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn announce(&self, board: &Board) {
        if board.sleepers > 0 {
            self.changed.notify_all();
        }
    }

    /// Does whatever work there is, or sleeps, until `done` holds or the board closes.
    fn work_until<'a>(&'a self, mut board: Guard<'a>, done: impl Fn(&Board) -> bool) -> Guard<'a> {
        while !done(&board) && !board.closed {
            if let Some((band, batch)) =
                board.job.as_mut().and_then(|job| Some((job.unclaimed.next()?, job.batch.clone())))
            {
                drop(board);
                batch.draw_band(band);
                drop(batch);
                board = self.lock();
                let job = board.job.as_mut().expect("a job stays until its bands are drawn");
                job.unfinished -= 1;
                if job.unfinished == 0 {
                    self.announce(&board);
                }
            } else if board.renderer.is_some() && !board.chunks.is_empty() {
                board = self.run_chunk(board);
            } else {
                board.sleepers += 1;
                board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner);
                board.sleepers -= 1;
            }
        }
        board
    }

    fn run_chunk<'a>(&'a self, mut board: Guard<'a>) -> Guard<'a> {
        let (Some(mut renderer), Some(mut chunk)) = (board.renderer.take(), board.chunks.pop_front()) else {
            unreachable!("the caller saw both")
        };
        drop(board);
        chunk.run(&mut renderer);
        // With nothing else to do, it is better to draw now than when someone waits for the picture.
        if self.lock().chunks.is_empty() {
            renderer.flush();
        }
        let mut board = self.lock();
        board.renderer = Some(renderer);
        board.spare.push(chunk);
        self.announce(&board);
        board
    }
}

/// Closes the board when a thread leaves, so that a panic in one cannot leave the others waiting.
struct Closer(Arc<Shared>);

impl Drop for Closer {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_all();
    }
}

/// The renderer's way to the other threads, if there are any.
#[derive(Default)]
pub struct Helpers(Weak<Shared>);

impl Helpers {
    pub fn draw(&self, batch: &mut Batch) {
        let Some(shared) = self.0.upgrade().filter(|_| batch.is_worth_sharing()) else { return batch.draw() };
        let bands = batch.bands();
        let job = Job { batch: Arc::new(batch.take()), unfinished: bands.len(), unclaimed: bands };
        let mut board = shared.lock();
        board.job = Some(job);
        shared.announce(&board);
        let drawn = |board: &Board| board.job.as_ref().is_none_or(|job| job.unfinished == 0);
        let mut board = shared.work_until(board, drawn);
        if let Some(drawn) =
            board.job.take_if(|job| job.unfinished == 0).and_then(|job| Arc::into_inner(job.batch))
        {
            *batch = drawn;
        }
    }
}

/// The emulation thread's end of the queue.
pub struct Workers {
    shared: Arc<Shared>,
    chunk: Chunk,
    /// Threads are started when there is first work for them.
    to_start: usize,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    pub fn new(mut renderer: Box<Renderer>, workers: usize) -> Self {
        let shared = Arc::new(Shared::default());
        renderer.helpers = Helpers(Arc::downgrade(&shared));
        shared.lock().renderer = Some(renderer);
        Self { shared, chunk: Chunk::default(), to_start: workers.min(MOST_WORKERS), threads: Vec::new() }
    }

    pub fn submit(&mut self, command: Command) {
        self.chunk.add_command(command);
        self.send_if_full();
    }

    pub fn upload(&mut self, region: Region, offset: usize, data: &[u8]) {
        self.chunk.add_upload(region, offset, data);
        self.send_if_full();
    }

    pub fn set_state(&mut self, state: &DrawState) {
        self.chunk.add_state(state);
        self.send_if_full();
    }

    #[inline(always)]
    pub fn draw(&mut self, primitive: &Primitive) {
        self.chunk.add_primitive(primitive);
        self.send_if_full();
    }

    pub fn draw_all(&mut self, primitives: &[Primitive]) {
        primitives.iter().for_each(|primitive| self.draw(primitive));
    }

    #[inline(always)]
    fn send_if_full(&mut self) {
        if self.chunk.is_full() {
            self.start_threads();
            drop(self.send_and_wait(|board| board.chunks.len() < MOST_CHUNKS));
        }
    }

    fn start_threads(&mut self) {
        for _ in 0..std::mem::take(&mut self.to_start) {
            let shared = self.shared.clone();
            let work = move || {
                let closer = Closer(shared);
                drop(closer.0.work_until(closer.0.lock(), |_| false));
            };
            // If the host refuses, the threads that there are do the work.
            self.threads.extend(thread::Builder::new().name("gs".into()).spawn(work));
        }
    }

    fn send_and_wait(&mut self, done: impl Fn(&Board) -> bool) -> Guard<'_> {
        let mut board = self.shared.lock();
        if !self.chunk.is_empty() {
            let is_heavy = self.chunk.is_heavy();
            let empty = board.spare.pop().unwrap_or_default();
            board.chunks.push_back(std::mem::replace(&mut self.chunk, empty));
            if is_heavy || board.chunks.len() >= CHUNKS_TO_WAKE {
                self.shared.announce(&board);
            }
        }
        let board = self.shared.work_until(board, done);
        assert!(!board.closed, "a drawing thread panicked");
        board
    }

    pub fn finish<T>(&mut self, visit: impl FnOnce(&mut Renderer) -> T) -> T {
        // The last chunk ends with a flush, since it leaves the queue empty.
        let mut board = self.send_and_wait(|board| board.chunks.is_empty() && board.renderer.is_some());
        visit(board.renderer.as_mut().expect("waited for"))
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        drop(Closer(self.shared.clone()));
        for thread in self.threads.drain(..) {
            // A thread that panicked has already said so.
            let _ = thread.join();
        }
    }
}
