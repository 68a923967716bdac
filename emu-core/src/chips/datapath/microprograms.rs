//! Running the VUs, and taking VU1's kicks to the GIF.

use std::convert::Infallible;
use std::ops::ControlFlow;

use ps2_hw::intc::Interrupt;

use super::{Parts, Socket};
use crate::Cycles;
use crate::base::interests::Interests;
use crate::base::trace::TraceEvent;
use crate::base::units::VuId;
use crate::chips::vu::{Signal, Surroundings, Vu};

/// Runs VU1, and sends the packets that it kicks down PATH1. Returns whether either made progress.
///
/// PATH1 sends one packet at a time. A second XGKICK stalls VU1 until the first packet has gone.
pub(super) fn run_vu1(socket: &mut impl Socket, until: Cycles) -> bool {
    let mut progress = false;
    loop {
        let datapath = socket.datapath();
        let (vu1, gif) = (&mut datapath.vu1, &mut datapath.gif);
        progress |= gif.run_path1(vu1.data(), until, &mut datapath.gs);
        if let Some(time) = gif.accept_kick() {
            vu1.hold_until(time);
        } else if vu1.is_running() && !gif.has_queued_kick() && vu1.now() < until {
            let signal = run_vu(socket, VuId::Vu1, until);
            let Parts { datapath, intc, .. } = socket.parts();
            match signal {
                Some(Signal::Kick(address)) => {
                    let at = datapath.vu1.now();
                    datapath.gif.kick(address, at);
                    datapath.log.record(|| TraceEvent::Kicked { address, at });
                }
                Some(Signal::Halt) => intc.raise(Interrupt::Vu1),
                _ => {}
            }
        } else {
            return progress;
        }
        progress = true;
    }
}

/// Runs VU0 up to a signal or `until`. Returns `None` if it had nothing to do.
pub(crate) fn run_vu0(socket: &mut impl Socket, until: Cycles) -> Option<Option<Signal>> {
    let vu0 = &socket.datapath().vu0;
    if !vu0.is_running() || vu0.now() >= until {
        return None;
    }
    let signal = run_vu(socket, VuId::Vu0, until);
    if signal == Some(Signal::Halt) {
        socket.parts().intc.raise(Interrupt::Vu0);
    }
    Some(signal)
}

/// A VU, and what it has around it.
fn vu_in(socket: &mut impl Socket, unit: VuId) -> (&mut Vu, Surroundings<'_>) {
    let Parts { datapath, vu_jits, .. } = socket.parts();
    let jit = vu_jits[unit as usize].as_mut();
    match unit {
        VuId::Vu0 => (&mut datapath.vu0, Surroundings { vu1: Some(&mut datapath.vu1.regs), jit }),
        VuId::Vu1 => (&mut datapath.vu1, Surroundings { vu1: None, jit }),
    }
}

fn run_vu(socket: &mut impl Socket, unit: VuId, until: Cycles) -> Option<Signal> {
    socket.flush_events();
    if !socket.interests().intersects(Interests::PAIRS | Interests::TRAIL) {
        let (vu, surroundings) = vu_in(socket, unit);
        return vu.run_with(until, surroundings);
    }
    let ControlFlow::Break(signal) = run_vu_observed(socket, unit, until);
    if !vu_in(socket, unit).0.is_running() {
        socket.after_last_pair(unit);
    }
    signal
}

/// The same as [`Vu::run_with`], but the observers see each pair that is interpreted, and the trail of the rest.
#[inline(never)]
fn run_vu_observed(
    socket: &mut impl Socket,
    unit: VuId,
    until: Cycles,
) -> ControlFlow<Option<Signal>, Infallible> {
    let compiles = !socket.interests().contains(Interests::PAIRS);
    let mut may_start_block = compiles;
    loop {
        if may_start_block && let (vu, Surroundings { jit: Some(jit), .. }) = vu_in(socket, unit) {
            let flow = vu.run_compiled(jit, until);
            socket.after_compiled_blocks(unit);
            flow?;
        }
        socket.before_pair(unit);
        let (vu, Surroundings { vu1, .. }) = vu_in(socket, unit);
        may_start_block = compiles && vu.next_may_end_block();
        vu.step_within(until, vu1)?;
    }
}
