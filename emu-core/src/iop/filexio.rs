//! The SDK's extended file service.

use super::Call;
use super::fileio::StatLayout;
use super::files::{self, Files, OpenFlags};
use crate::host::{FileError, FileRequest};

const OPEN_FOLDER: u32 = 1;
const READ_FOLDER: u32 = 2;
const CLOSE_FOLDER: u32 = 3;
const MOUNT: u32 = 4;
const UNMOUNT: u32 = 5;
const STOP: u32 = 7;
const OPEN: u32 = 9;
const CLOSE: u32 = 10;
const READ: u32 = 11;
const WRITE: u32 = 12;
const SEEK: u32 = 13;
const IOCTL: u32 = 14;
const REMOVE_FOLDER: u32 = 15;
const GET_STAT: u32 = 16;
const SET_STAT: u32 = 17;
const RENAME: u32 = 21;
const CHANGE_FOLDER: u32 = 22;
const SYNC: u32 = 23;
const DEVCTL: u32 = 24;
const READ_LINK: u32 = 26;
const IOCTL2: u32 = 27;
const SEEK64: u32 = 28;
const MAKE_FOLDER: u32 = 29;
const REMOVE: u32 = 30;
const SET_BUFFER_SIZE: u32 = 32;

const PATH_BYTES: usize = 512;
const LAYOUT: StatLayout = StatLayout { bytes: 64, file_mode: 0x21FF, folder_mode: 0x11FF };

impl Files {
    pub(super) fn serve_filexio(&mut self, call: &mut Call) {
        let result = files::code(self.filexio(call));
        // SEEK64's result has two words.
        call.data.set(0, &i64::from(result).to_le_bytes());
    }

    fn filexio(&mut self, call: &mut Call) -> Result<usize, FileError> {
        let [first, second, third, fourth] = call.data.words();
        let after_path = call.data.word(PATH_BYTES / 4);
        match call.function {
            OPEN => self.open(self.argument(call, 0)?, OpenFlags::from_bits_retain(after_path), call),
            CLOSE | CLOSE_FOLDER => self.close(first),
            READ => self.read_for_client(call.data.words(), call),
            WRITE => self.write_for_client(call),
            SEEK => self.seek(first, (second as i32).into(), third, call.host),
            SEEK64 => self.seek(first, bytemuck::cast([second, third]), fourth, call.host),
            REMOVE => call.change(self.argument(call, 0)?, FileRequest::Remove),
            MAKE_FOLDER => call.change(self.argument(call, 0)?, FileRequest::MakeFolder),
            REMOVE_FOLDER => call.change(self.argument(call, 0)?, FileRequest::RemoveFolder),
            RENAME => {
                let to = self.argument(call, PATH_BYTES)?.file()?;
                call.change(self.argument(call, 0)?, FileRequest::Rename { to: &to })
            }
            OPEN_FOLDER => self.open_folder(self.argument(call, 0)?, call),
            READ_FOLDER => Ok(LAYOUT.send_entry(self.next_entry(first)?, second, call)),
            GET_STAT => {
                let entry = files::stat(&self.argument(call, 0)?, call.host)?;
                call.send(after_path, LAYOUT.stat(&entry));
                Ok(0)
            }
            CHANGE_FOLDER => {
                let location = self.argument(call, 0)?;
                if !files::stat(&location, call.host)?.is_folder {
                    return Err(FileError::NotAFolder);
                }
                self.current = location.file()?;
                Ok(0)
            }
            STOP | SYNC | SET_BUFFER_SIZE => Ok(0),
            // These are for the hard disk, of which there is none.
            MOUNT | UNMOUNT | DEVCTL => Err(FileError::NoDevice),
            IOCTL | IOCTL2 | SET_STAT | READ_LINK => Err(FileError::Invalid),
            _ => {
                call.unknown("fileXio");
                Err(FileError::Invalid)
            }
        }
    }
}
