//! Finds what works here and fails on a console.
//!
//! Memory here is always coherent, and unwritten state is zero. So each check keeps a shadow of what a console would
//! hold, and objects only when a difference is used.
//!
//! To add a hazard:
//!
//! 1. Give it a row at the end of the table in `hazard.rs`.
//! 2. Call `Findings::add` where it shows. [`Checks`] below hands each block, access, pair, [`TraceEvent`] and
//!    [`GsEvent`] to the file for its subject. Compiled code shows most stores in bulk instead, as [`Deeds`], and most
//!    pairs in a [`Trail`].
//! 3. Give it a row in `docs/checks.md`.
//! 4. Give it a case that trips it alone, with a mended twin that is clean. `cli/tests/console/checks.rs` runs them:
//!    - A DMA chain is a `.dsm` file in `cli/tests/console/hazards`. Its first line is `; NAME: words of the finding`,
//!      and it is assembled with `MENDED` as 0 and as 1.
//!    - EE code goes in `roms/guest/probes/hazards.rs`, with a row in `CASES`.
//!    - An IOP module's use of files is a row in `FILE_CASES`.
//!
//! `cargo test --test console checks::` fails without the last two steps.

mod caches;
mod calls;
mod code;
mod dma;
mod findings;
mod gs;
mod hazard;
mod kernels;
mod lost;
mod mirror;
mod vu;

use ps2_hw::dma::Channel;

use self::caches::Caches;
use self::dma::Transfers;
use self::findings::{Details, Findings, Origin, Variant};
pub use self::findings::{Finding, Site};
use self::gs::Drawing;
pub use self::hazard::Hazard;
use self::vu::Shadow;
use crate::base::interests::{Attention, Interests};
use crate::base::trace::TraceEvent;
use crate::base::units::Path;
use crate::base::units::VuId;
use crate::chips::datapath::vif_channel;
use crate::chips::ee::{Access, Block, Deed, Deeds, Ee, Jump, Target};
use crate::chips::gs::GsEvent;
use crate::chips::vu::{Trail, Vu};
use crate::machine::devices::Devices;
use crate::machine::observe::Observer;
use crate::{Cycles, Machine};

/// Where the kernel's own code is.
const KERNEL_SEGMENT: u32 = 0x8000_0000;

struct Checks {
    findings: Findings,
    caches: Caches,
    transfers: Transfers,
    vus: [Shadow; 2],
    drawing: Drawing,
    /// The EE's latest store to a device, or system call.
    pc: u32,
    /// The address of its latest block that called or returned, the kernel's apart.
    block: u32,
}

impl Machine {
    /// Looks for [`Hazard`]s from now on, which must be before the first [`run`](Self::run). No result changes.
    pub fn start_checks(&mut self) {
        self.observe(Checks {
            findings: Findings::default(),
            caches: Caches::default(),
            transfers: Transfers::default(),
            vus: [VuId::Vu0, VuId::Vu1].map(Shadow::new),
            drawing: Drawing::default(),
            pc: 0,
            block: 0,
        });
    }

    /// Looks for no more, and forgets what was found.
    pub fn stop_checks(&mut self) {
        self.stop_observing::<Checks>();
    }

    /// Tells the checks that these quadwords of a VU were given their values from outside; and its registers too, if
    /// `has_registers`.
    ///
    /// Public only for xgkick's own crates.
    #[doc(hidden)]
    pub fn assume_written(&mut self, unit: VuId, qwords: &[u16], has_registers: bool) {
        if let Some(checks) = self.board.observers.get_mut::<Checks>() {
            checks.vus[unit as usize].assume_written(qwords, has_registers);
        }
    }

    /// What the checks have found so far, in order.
    pub fn findings(&self) -> Vec<Finding> {
        let checks = self.board.observers.get::<Checks>().into_iter();
        let of = |checks: &Checks| {
            let suspects = checks.vus.iter().flat_map(|vu| vu.ledger.early_reads());
            checks.findings.list.iter().cloned().chain(suspects).collect::<Vec<_>>()
        };
        checks.flat_map(of).collect()
    }
}

impl Observer for Checks {
    fn interests(&self) -> Interests {
        Interests::ACCESSES | Interests::EVIDENCE | Interests::UNPACKS
    }

    fn attention(&self) -> Attention {
        self.caches.attention()
    }

    fn block(&mut self, ee: &Ee, block: &Block, _: Cycles) {
        self.findings.calls.switch_to(ee.context);
        self.caches.fetch(block, &self.transfers.stores, &mut self.findings);
    }

    fn unusual_block(&mut self, block: &Block) {
        self.pc = block.syscall().unwrap_or(self.pc);
        code::check_block(block, &mut self.findings);
        if let Some(writes) = block.macro_writes {
            self.vus[0].trust(writes);
        }
    }

    #[inline(always)]
    fn jumped(&mut self, jump: Jump) {
        let (Jump::Call { block, .. } | Jump::Register { block, .. }) = jump;
        if block < KERNEL_SEGMENT {
            self.block = block;
        }
        self.findings.calls.follow(jump);
    }

    fn journal(&mut self, devices: &Devices, deeds: Deeds) {
        let memory = &devices.memory;
        deeds.for_each(
            #[inline(always)]
            |deed| match deed {
                Deed::Store(store) => {
                    if store.changes_memory {
                        self.transfers.stores.note(
                            store.place,
                            store.at,
                            store.pc,
                            self.findings.calls.current,
                        );
                    }
                    self.caches.plain_store(&store, memory);
                }
                Deed::Jump(jump) => self.jumped(jump),
                Deed::Refill { cache, old, new } => self.caches.refill(cache, old, new, memory),
            },
        );
    }

    fn access(&mut self, devices: &Devices, access: &Access) {
        match access.target {
            Target::Device(address) if access.is_store => {
                self.pc = access.pc;
                self.transfers.write_register(address, access, &mut self.findings);
                self.vus.iter_mut().for_each(|vu| vu.ledger.write_mapped(address, access.bytes));
            }
            Target::Device(_) => {}
            Target::Ram(place, _) | Target::Scratchpad(place) => {
                if access.is_store && access.old != devices.memory.read(place) {
                    self.transfers.stores.note(place, access.at, access.pc, self.findings.calls.current);
                }
                self.caches.access(access, devices, &self.transfers.stores, &mut self.findings);
            }
        }
    }

    fn pair(&mut self, devices: &mut Devices, unit: VuId) {
        let [vu0, vu1] = &mut self.vus;
        match unit {
            VuId::Vu0 => vu0.pair(&mut devices.datapath.vu0, Some(vu1), &mut self.findings),
            VuId::Vu1 => vu1.pair(&mut devices.datapath.vu1, None, &mut self.findings),
        }
    }

    fn trail(&mut self, vu: &Vu, trail: &Trail) {
        self.vus[vu.id() as usize].trail(vu, trail, &mut self.findings);
    }

    fn event(&mut self, devices: &Devices, event: &TraceEvent) {
        let Self { findings, caches, transfers, vus, .. } = self;
        match *event {
            TraceEvent::Vblank(_) => {
                findings.frame += 1;
                caches.follow(event, devices, &transfers.stores, findings);
            }
            TraceEvent::Lenient(ref leniency) => {
                kernels::check(leniency, self.block, &transfers.starter(Channel::Sif1), findings)
            }
            TraceEvent::Faulted { pc, fault } => code::check_fault(pc, fault, findings),
            TraceEvent::Filled(..)
            | TraceEvent::WroteBack(_)
            | TraceEvent::Dropped(..)
            | TraceEvent::DmaWrote { .. } => {
                caches.follow(event, devices, &transfers.stores, findings);
            }
            TraceEvent::DmaStarted { .. }
            | TraceEvent::DmaTag { .. }
            | TraceEvent::DmaRead { .. }
            | TraceEvent::DmaEnded { .. } => transfers.follow(event, self.pc, devices, caches, findings),
            TraceEvent::VifCode { unit, code, source, ref time, ref wrote, .. } => {
                let sender = transfers.starter(vif_channel(unit));
                transfers.check_code(unit, code, source, devices, findings);
                vus[unit as usize].ledger.unpack(wrote, time, source, sender.site, findings);
            }
            TraceEvent::Kicked { address, at } => {
                vus[1].ledger.kick(address, at, &devices.datapath.vu1, findings)
            }
            _ => {}
        }
    }

    fn gs_event(&mut self, event: &GsEvent) {
        let Self { findings, transfers, vus: [_, vu1], drawing, .. } = self;
        match *event {
            GsEvent::KickRead { ref qwords, ref time, ends } => {
                vu1.ledger.kick_read(qwords, time, ends, findings)
            }
            GsEvent::GifGranted(Path::One) => drawing.sender = vu1.ledger.kicker().as_ref().map(Origin::from),
            GsEvent::GifGranted(Path::Two { .. }) => drawing.sender = Some(transfers.starter(Channel::Vif1)),
            GsEvent::GifGranted(Path::Three) => drawing.sender = Some(transfers.starter(Channel::Gif)),
            _ => drawing.follow(event, findings),
        }
    }
}
