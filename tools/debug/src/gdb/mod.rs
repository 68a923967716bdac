//! `xgkick debug --gdb`: the debugger behind GDB's remote protocol.

mod arch;
mod link;
mod target;

use std::cell::RefCell;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::rc::Rc;

use anyhow::{Context, anyhow};
use gdbstub::stub::run_blocking::{BlockingEventLoop, Event, WaitForStopReasonError};
use gdbstub::stub::{DisconnectReason, GdbStub, MultiThreadStopReason};
use xgkick_io::terminal;

use self::link::GdbLink;
use self::target::Stub;
use crate::debugger::Debugger;
use crate::frontend::Line;
use crate::goal::{Direction, Goal};
use crate::launch::Launch;

/// Sends a packet that gdbstub has no call for.
fn send(stream: &mut TcpStream, packet: &str) -> io::Result<()> {
    stream.write_all(format!("${packet}#{:02x}", packet.bytes().fold(0, u8::wrapping_add)).as_bytes())
}

/// Prints on GDB's console while it waits for a stop.
fn tell(stream: &mut TcpStream, line: &Line) -> io::Result<()> {
    let text = format!("{}\n", line.to_string().trim_end());
    send(stream, &text.bytes().fold("O".into(), |packet: String, byte| packet + &format!("{byte:02x}")))
}

impl BlockingEventLoop for Stub {
    type Target = Self;
    type Connection = TcpStream;
    type StopReason = MultiThreadStopReason<u64>;

    fn wait_for_stop_reason(
        stub: &mut Self,
        stream: &mut TcpStream,
    ) -> Result<Event<Self::StopReason>, WaitForStopReasonError<anyhow::Error, io::Error>> {
        let reason = stub.run().map_err(WaitForStopReasonError::Target)?;
        let messages = std::mem::take(&mut stub.link.borrow_mut().messages);
        stream
            .set_nonblocking(false)
            .and_then(|()| messages.iter().try_for_each(|line| tell(stream, line)))
            .map_err(WaitForStopReasonError::Connection)?;
        Ok(Event::TargetStopped(reason))
    }

    /// A run hears its own Ctrl-C. This one came too late.
    fn on_interrupt(_: &mut Self) -> anyhow::Result<Option<Self::StopReason>> {
        Ok(None)
    }
}

/// Serves one GDB. Returns the debugger, and how that went.
pub fn serve(port: u16, launch: Launch) -> anyhow::Result<(Debugger, anyhow::Result<bool>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?;
    terminal::say(&format!("waiting for GDB: target remote {}", listener.local_addr()?));
    let (stream, _) = listener.accept().context("cannot take GDB's call")?;
    drop(listener);
    let link = Rc::new(RefCell::new(GdbLink::new(stream.try_clone()?)));
    let mut stub = Stub::new(launch.open(link.clone()), link.clone());
    let result = match GdbStub::new(stream).run_blocking::<Stub>(&mut stub) {
        Ok(DisconnectReason::Disconnect) => {
            link.borrow_mut().stream = None;
            stub.debugger.points.clear();
            stub.debugger.run_to(Goal::Continue, 1, Direction::Forward).map(drop)
        }
        Ok(DisconnectReason::Kill) => {
            // GDB takes a line that just closes for an error. It may have hung up already.
            link.borrow_mut().stream.iter_mut().for_each(|stream| _ = send(stream, "OK"));
            Ok(())
        }
        Ok(_) => Ok(()),
        Err(error) if error.is_connection_error() => Err(anyhow!("GDB has gone without a word")),
        Err(error) => Err(anyhow!("cannot go on with GDB: {error}")),
    };
    Ok((stub.debugger, result.map(|()| true)))
}
