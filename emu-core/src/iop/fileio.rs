//! The ROM's file service.

use super::files::{self, Files, OpenFlags};
use super::{Buffer, Call, cdvd};
use crate::host::{Entry, FileError, FileRequest};

const OPEN: u32 = 0;
const CLOSE: u32 = 1;
const READ: u32 = 2;
const WRITE: u32 = 3;
const SEEK: u32 = 4;
const IOCTL: u32 = 5;
const REMOVE: u32 = 6;
const MAKE_FOLDER: u32 = 7;
const REMOVE_FOLDER: u32 = 8;
const OPEN_FOLDER: u32 = 9;
const CLOSE_FOLDER: u32 = 10;
const READ_FOLDER: u32 = 11;
const GET_STAT: u32 = 12;
const SET_STAT: u32 = 13;

/// How a service describes files.
pub(super) struct StatLayout {
    pub bytes: usize,
    pub file_mode: u32,
    pub folder_mode: u32,
}

const LAYOUT: StatLayout = StatLayout { bytes: 40, file_mode: 0x17, folder_mode: 0x27 };

impl StatLayout {
    /// Every file has the console's first date, so that no result depends on the host's clock.
    pub fn stat(&self, entry: &Entry) -> Vec<u8> {
        let mut stat = Buffer::default();
        stat.set_words(
            0,
            &[if entry.is_folder { self.folder_mode } else { self.file_mode }, 0, entry.size as u32],
        );
        stat.set(12, &cdvd::FILE_DATE.repeat(3));
        stat.set_word(9, (entry.size >> 32) as u32);
        stat.into_bytes(self.bytes)
    }

    /// Sends a folder's next entry to `address`. Returns the length of its name, or 0 after the last.
    pub fn send_entry(&self, entry: Option<Entry>, address: u32, call: &mut Call) -> usize {
        let Some(entry) = entry else { return 0 };
        let name = &entry.name.as_bytes()[..entry.name.len().min(255)];
        call.send(address, [&self.stat(&entry), name, &[0]].concat());
        name.len()
    }
}

impl Files {
    pub(super) fn serve_fileio(&mut self, call: &mut Call) {
        let result = self.fileio(call);
        call.reply(files::code(result));
    }

    /// Reads for a client that copies unaligned ends itself, and tells it at `ends` that there are none.
    pub(super) fn read_for_client(
        &mut self,
        [descriptor, address, length, ends]: [u32; 4],
        call: &mut Call,
    ) -> Result<usize, FileError> {
        call.send(ends, vec![0; 16]);
        self.read(descriptor, address, length, call)
    }

    /// Writes for a client that sends an unaligned start along with the call.
    pub(super) fn write_for_client(&mut self, call: &mut Call) -> Result<usize, FileError> {
        let [descriptor, address, length, unaligned] = call.data.words();
        let start = call.data.slice(16, unaligned.min(length) as usize);
        let rest = (length as i32).max(0) as usize - start.len().min((length as i32).max(0) as usize);
        let data = [start, call.bus.memory.bytes_at(address.wrapping_add(start.len() as u32), rest)].concat();
        self.write(descriptor, &data, call)
    }

    fn fileio(&mut self, call: &mut Call) -> Result<usize, FileError> {
        let [first, second, third] = call.data.words();
        match call.function {
            OPEN => self.open(self.argument(call, 4)?, OpenFlags::from_bits_retain(first), call),
            CLOSE | CLOSE_FOLDER => self.close(first),
            READ => self.read_for_client(call.data.words(), call),
            WRITE => self.write_for_client(call),
            SEEK => self.seek(first, (second as i32).into(), third, call.host),
            REMOVE => call.change(self.argument(call, 0)?, FileRequest::Remove),
            MAKE_FOLDER => call.change(self.argument(call, 0)?, FileRequest::MakeFolder),
            REMOVE_FOLDER => call.change(self.argument(call, 0)?, FileRequest::RemoveFolder),
            OPEN_FOLDER => self.open_folder(self.argument(call, 0)?, call),
            READ_FOLDER => Ok(LAYOUT.send_entry(self.next_entry(first)?, second, call)),
            GET_STAT => {
                let entry = files::stat(&self.argument(call, 4)?, call.host)?;
                call.send(first, LAYOUT.stat(&entry));
                Ok(0)
            }
            IOCTL | SET_STAT => Err(FileError::Invalid),
            _ => {
                call.unknown("fileio");
                Err(FileError::Invalid)
            }
        }
    }
}
