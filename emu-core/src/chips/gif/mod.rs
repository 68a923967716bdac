//! The GS interface: takes packets from three paths, one at a time, and turns them into GS register writes.
//!
//! PATH1 is VU1's XGKICK, PATH2 is VIF1's DIRECT, and PATH3 is the GIF's own DMA channel. In that order of
//! priority, a path gets the GIF between packets and keeps it to the end of its own.

pub mod packet;
mod vertices;

use ps2_hw::gif::{self, GifCtrl, GifMode, GifStat};

use self::packet::{Fed, Packet};
use crate::Cycles;
use crate::chips::gs::{Gs, GsEvent};

use crate::base::units::Path;

/// From XGKICK to the first quadword reaching the GIF. A guess.
const KICK_LATENCY: Cycles = Cycles(4);
/// How far a kicked packet is read ahead of the clock, so that it is read before VU1 goes on.
const KICK_HEADSTART: Cycles = Cycles(1 << 16);

const PATH3: usize = Path::Three.index();

/// An XGKICK: where its packet goes on in VU1's memory, and from when.
#[derive(Clone, Copy, Debug)]
struct Kick {
    address: usize,
    at: Cycles,
}

#[derive(Clone, Default)]
pub(crate) struct Gif {
    packets: [Packet; 3],
    /// The path that is in the middle of a packet and has the GIF.
    owner: Option<usize>,
    /// The paths that were last refused.
    waiting: [bool; 3],
    /// When each path's last quadword was taken.
    done_at: [Cycles; 3],
    mode: GifMode,
    masked_by_vif: bool,
    paused: bool,
    /// The packet that PATH1 is sending, and the one in whose XGKICK VU1 is stalled.
    kicks: [Option<Kick>; 2],
    /// PATH3's FIFO, and when the oldest quadword in it can go.
    fifo: Vec<u128>,
    pub fifo_at: Cycles,
    /// Its DMA channel is running.
    pub path3_is_fed: bool,
}

impl Gif {
    pub const FIFO_QWORDS: usize = 16;

    /// When the GS will have taken all that has been sent.
    pub fn free_at(&self) -> Cycles {
        self.done_at.into_iter().fold(Cycles(0), Cycles::max)
    }

    fn path3_is_masked(&self) -> bool {
        (self.masked_by_vif || self.mode.m3r()) && self.packets[PATH3].is_idle()
    }

    fn admits(&self, path: Path) -> bool {
        let image_yields = self.mode.imt() && self.packets[PATH3].in_image();
        let outranked = self.waiting[..path.index()].contains(&true);
        match (self.owner, path) {
            (Some(PATH3), Path::Three) => !(image_yields && outranked),
            (Some(owner), _) if owner == path.index() => true,
            (Some(PATH3), Path::One | Path::Two { may_interrupt: true }) => image_yields && !outranked,
            (Some(_), _) => false,
            (None, Path::Three) => !outranked && !self.path3_is_masked(),
            (None, _) => !outranked,
        }
    }

    /// Offers quadwords that are ready at `at`. None are taken if the path cannot have the GIF by `until`.
    #[inline]
    pub fn offer(
        &mut self,
        path: Path,
        data: &[u128],
        at: Cycles,
        until: Cycles,
        gs: &mut Gs,
    ) -> Option<Fed> {
        let index = path.index();
        let start = at.max(self.free_at());
        let admitted = start <= until && !self.paused && !gs.is_stalled() && self.admits(path);
        // DIRECTHL does not make an image yield.
        self.waiting[index] =
            !admitted && (path != Path::Two { may_interrupt: false } || self.owner != Some(PATH3));
        if admitted { self.send(path, data, start, until, gs) } else { None }
    }

    #[inline(never)]
    fn send(&mut self, path: Path, data: &[u128], start: Cycles, until: Cycles, gs: &mut Gs) -> Option<Fed> {
        let index = path.index();
        gs.log.record(|| GsEvent::GifGranted(path));
        let fed = self.packets[index].feed(data, start, until, gs);
        gs.log.record(|| GsEvent::GifSent { path, qwords: fed.qwords, time: start..fed.at });
        self.done_at[index] = fed.at;
        self.owner = (!self.packets[index].is_idle()).then_some(index);
        (fed.qwords > 0).then_some(fed)
    }

    /// When PATH1 and PATH2, and perhaps PATH3, fell silent, if they have.
    pub fn flushed_at(&self, with_path3: bool) -> Option<Cycles> {
        let path3_is_busy =
            !self.packets[PATH3].is_idle() || !self.path3_is_masked() && self.path3_has_data();
        let is_busy = self.kicks[0].is_some() || with_path3 && path3_is_busy;
        (!is_busy).then(|| if with_path3 { self.free_at() } else { self.done_at[0].max(self.done_at[1]) })
    }

    pub fn mask_path3(&mut self, masked: bool, time: Cycles) {
        self.masked_by_vif = masked;
        self.fifo_at = self.fifo_at.max(time);
    }

    pub fn kick(&mut self, address: u16, time: Cycles) {
        self.kicks[1] = Some(Kick { address: address.into(), at: time });
    }

    pub fn has_queued_kick(&self) -> bool {
        self.kicks[1].is_some()
    }

    pub fn has_kick(&self) -> bool {
        self.kicks.iter().any(Option::is_some)
    }

    /// Lets a stalled XGKICK finish, if PATH1 has sent its last packet. Returns when it does.
    pub fn accept_kick(&mut self) -> Option<Cycles> {
        let kick = self.kicks[1].filter(|_| self.kicks[0].is_none())?;
        let at = kick.at.max(self.done_at[0]);
        self.kicks = [Some(Kick { at: at + KICK_LATENCY, ..kick }), None];
        Some(at)
    }

    /// Sends what it can of the kicked packet. Returns whether any went.
    pub fn run_path1(&mut self, memory: &[u128], until: Cycles, gs: &mut Gs) -> bool {
        let mut progress = false;
        while let Some(kick) = self.kicks[0] {
            let address = kick.address % memory.len();
            // Another path may still claim the GIF first.
            let is_contested = self.owner != Some(0) && self.path3_has_data() && kick.at > until;
            let limit = if is_contested { until } else { until + KICK_HEADSTART };
            let start = kick.at.max(self.free_at());
            let Some(fed) = self.offer(Path::One, &memory[address..], kick.at, limit, gs) else { break };
            gs.log.record(|| GsEvent::KickRead {
                qwords: address as u16..(address + fed.qwords) as u16,
                time: start..fed.at,
                ends: self.packets[0].is_idle(),
            });
            self.kicks[0] =
                (!self.packets[0].is_idle()).then_some(Kick { address: address + fed.qwords, at: fed.at });
            progress = true;
        }
        progress
    }

    pub fn path3_has_data(&self) -> bool {
        self.path3_is_fed || !self.fifo.is_empty()
    }

    /// How many quadwords of IMAGE data PATH3 sends next.
    pub fn path3_image_left(&self) -> u32 {
        self.packets[PATH3].image_left()
    }

    pub fn room(&self) -> usize {
        Self::FIFO_QWORDS.saturating_sub(self.fifo.len())
    }

    /// Adds quadwords that arrive at `time` to PATH3's FIFO.
    pub fn push(&mut self, qwords: &[u128], time: Cycles) {
        if self.fifo.is_empty() {
            self.fifo_at = self.fifo_at.max(time);
        }
        self.fifo.extend_from_slice(qwords);
    }

    /// Sends up to `most` quadwords of the FIFO. Returns whether any went.
    #[inline]
    pub fn drain(&mut self, most: usize, until: Cycles, gs: &mut Gs) -> bool {
        if self.fifo.is_empty() {
            return false;
        }
        let mut fifo = std::mem::take(&mut self.fifo);
        let fed = self.offer(Path::Three, &fifo[..most.min(fifo.len())], self.fifo_at, until, gs);
        if let Some(fed) = fed {
            fifo.drain(..fed.qwords);
            self.fifo_at = fed.at;
        }
        self.fifo = fifo;
        fed.is_some()
    }

    pub fn read(&self, address: u32, now: Cycles) -> u32 {
        let last = (0..3).max_by_key(|&index| self.done_at[index]).unwrap_or(0);
        let active = self.owner.or(Some(last).filter(|_| self.free_at() > now));
        match address {
            gif::GIF_STAT => GifStat::new()
                .with_m3r(self.mode.m3r())
                .with_m3p(self.masked_by_vif)
                .with_imt(self.mode.imt())
                .with_pse(self.paused)
                .with_ip3(self.owner != Some(PATH3) && !self.packets[PATH3].is_idle())
                .with_p1q(self.waiting[0])
                .with_p2q(self.waiting[1])
                .with_p3q(self.waiting[PATH3])
                .with_oph(active.is_some())
                .with_apath(active.map_or(0, |index| index as u8 + 1))
                .with_fqc(self.fifo.len().min(Self::FIFO_QWORDS) as u8)
                .into_bits(),
            gif::GIF_TAG0..gif::GIF_CNT => {
                (self.packets[last].tag().into_bits() >> (32 * ((address - gif::GIF_TAG0) / 16))) as u32
            }
            _ => 0,
        }
    }

    pub fn write(&mut self, address: u32, value: u32) {
        match address {
            gif::GIF_CTRL => {
                let control = GifCtrl::from_bits(value);
                if control.rst() {
                    *self = Self { done_at: self.done_at, ..Self::default() };
                }
                self.paused = control.pse();
            }
            gif::GIF_MODE => self.mode = GifMode::from_bits(value),
            _ => {}
        }
    }

    /// VIF1 has been reset, and asks for nothing any more.
    pub fn forget_path2(&mut self) {
        self.packets[1] = Packet::default();
        self.waiting[1] = false;
        self.masked_by_vif = false;
        self.owner = self.owner.filter(|&owner| owner != 1);
    }

    /// What it waits for, if anything.
    pub fn activity(&self) -> Option<String> {
        match self.owner {
            _ if self.paused => Some("the GIF is paused".into()),
            Some(owner) => {
                Some(format!("the GIF is in a packet on PATH{}, and has yet to see its EOP", owner + 1))
            }
            None => (self.path3_is_masked() && self.path3_has_data())
                .then(|| "PATH3 has data, but is masked".into()),
        }
    }
}
