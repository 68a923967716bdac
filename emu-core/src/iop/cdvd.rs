//! The disc drive's services: its status, and the console's clock. There are no sectors to read.

use super::Call;
use super::files;
use super::path::{self, Location};
use crate::Cycles;
use crate::host::{Drive, FileRequest, GuestPath};

/// Every run starts at midnight on 1 January 2020, Japanese time, which is the time that the console keeps.
const FIRST_YEAR: u16 = 2020;
/// That moment, as files carry it: unused, second, minute, hour, day, month and year.
pub(super) const FILE_DATE: [u8; 8] = [0, 0, 0, 0, 1, 1, FIRST_YEAR as u8, (FIRST_YEAR >> 8) as u8];

const READ_CLOCK: u32 = 0x01;
const DISC_TYPE: u32 = 0x03;
const LAST_ERROR: u32 = 0x04;
const STATUS: u32 = 0x0C;
const STANDBY: u32 = 0x06;
const STOP: u32 = 0x07;
const PAUSE: u32 = 0x08;
const DISC_READY: u32 = 0x0E;

const READY: u32 = 2;
const NOT_READY: u32 = 6;
const PS2_CD: u32 = 0x12;
const PAUSED: u32 = 0x0A;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Server {
    Init,
    /// The S commands.
    Status,
    /// The N commands.
    Drive,
    Search,
    Ready,
}

/// The clock as the drive gives it: a status, then second, minute, hour, nothing, day, month and year in BCD.
pub(super) fn clock(now: Cycles) -> [u8; 8] {
    const DAYS: [u64; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let seconds = now.0 / Cycles::SECOND.0;
    let (mut day, mut month) = (seconds / 86_400 % 366, 0);
    while day >= DAYS[month] {
        (day, month) = (day - DAYS[month], month + 1);
    }
    let fields = [
        0,
        seconds % 60,
        seconds / 60 % 60,
        seconds / 3600 % 24,
        0,
        day + 1,
        month as u64 + 1,
        u64::from(FIRST_YEAR % 100),
    ];
    fields.map(|value| (value / 10 * 16 + value % 10) as u8)
}

pub(super) fn serve(server: Server, call: &mut Call) {
    let root = GuestPath { drive: Drive::Disc, names: Vec::new() };
    let has_disc = call.host.file(&root, FileRequest::Stat).is_ok();
    let result = match (server, call.function) {
        (Server::Init, _) => return call.data.set_words(0, &[1, 0x0200, 0x0200, 0]),
        (Server::Ready, _) | (Server::Drive, DISC_READY) => {
            if has_disc {
                READY
            } else {
                NOT_READY
            }
        }
        (Server::Status, READ_CLOCK) => {
            call.data.set(4, &clock(call.answer.at));
            1
        }
        (Server::Status, DISC_TYPE) => {
            if has_disc {
                PS2_CD
            } else {
                0
            }
        }
        (Server::Status, STATUS) => {
            if has_disc {
                PAUSED
            } else {
                0
            }
        }
        (Server::Status, LAST_ERROR) => 0,
        // Settings, which are taken and have no effect.
        (Server::Status, _) | (Server::Drive, STANDBY | STOP | PAUSE) => {
            call.data = Default::default();
            1
        }
        (Server::Search, _) => search(root, call).into(),
        (Server::Drive, _) => {
            call.bus.notices.missing("the disc drive's sectors");
            0
        }
    };
    call.data.set_word(0, result);
}

/// Finds a file's size. Returns whether it is there.
fn search(root: GuestPath, call: &mut Call) -> bool {
    const NAME: usize = 32;
    const REPLY: usize = (NAME + 256) / 4;
    let path = path::join(root, &String::from_utf8_lossy(&call.data.string(NAME)));
    let Ok(entry) = path.and_then(|path| files::stat(&Location::File(path), call.host)) else { return false };
    call.send(call.data.word(REPLY), bytemuck::bytes_of(&[0, entry.size as u32]).to_vec());
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_follows_console_time() {
        let time = Cycles::SECOND * (((31 + 28) * 24 + 13) * 3600 + 45 * 60 + 59);
        assert_eq!(clock(time), [0, 0x59, 0x45, 0x13, 0, 0x29, 0x02, 0x20]);
    }
}
