//! Open files, behind all three file services.

use bitflags::bitflags;

use super::path::{self, Location};
use super::{Call, rom, rpc};
use crate::Cycles;
use crate::host::{Drive, Entry, FileError, FileReply, FileRequest, GuestPath, Host};
use crate::memory::RAM_BYTES;

/// Descriptors 0 to 2 are the console.
const FIRST_DESCRIPTOR: usize = 3;
const MOST_OPEN: usize = 64;
/// What a drive takes for each request, and for each byte: about 10 MB/s. Guesses.
const REQUEST_TIME: Cycles = Cycles::micros(200);
const BYTE_TIME: Cycles = Cycles(28);

bitflags! {
    #[derive(Clone, Copy)]
    pub(super) struct OpenFlags: u32 {
        const READ = 0x001;
        const WRITE = 0x002;
        const APPEND = 0x100;
        const CREATE = 0x200;
        const TRUNCATE = 0x400;
        const EXCLUSIVE = 0x800;
    }
}

#[derive(Clone)]
enum Open {
    File {
        location: Location,
        flags: OpenFlags,
        position: u64,
    },
    /// The entries yet to be read, the next one last.
    Folder(Vec<Entry>),
}

#[derive(Clone)]
pub(super) struct Files {
    open: Vec<Option<Open>>,
    pub current: GuestPath,
}

impl Default for Files {
    fn default() -> Self {
        Self { open: Vec::new(), current: GuestPath { drive: Drive::Host, names: Vec::new() } }
    }
}

/// A result as the IOP gives it: a count, or a negated `errno`.
pub(super) fn code(result: Result<usize, FileError>) -> i32 {
    result.map_or_else(|error| -(error as i32), |count| count as i32)
}

pub(super) fn stat(location: &Location, host: &mut dyn Host) -> Result<Entry, FileError> {
    match location {
        Location::Console => Ok(Entry::default()),
        Location::Rom(name) => Ok(Entry {
            size: rom::contents(name).ok_or(FileError::NotFound)?.len() as u64,
            ..Entry::default()
        }),
        Location::File(path) => match host.file(path, FileRequest::Stat)? {
            FileReply::Entry(entry) => Ok(entry),
            _ => Err(FileError::Io),
        },
    }
}

pub(super) fn list(path: &GuestPath, host: &mut dyn Host) -> Result<Vec<Entry>, FileError> {
    match host.file(path, FileRequest::List)? {
        FileReply::Entries(entries) => Ok(entries),
        _ => Err(FileError::Io),
    }
}

/// Never more than would fit in the EE's memory.
pub(super) fn read(
    location: &Location,
    offset: u64,
    length: usize,
    host: &mut dyn Host,
) -> Result<Vec<u8>, FileError> {
    let length = length.min(RAM_BYTES as usize);
    match location {
        Location::Console => Ok(Vec::new()),
        Location::Rom(name) => {
            let contents = rom::contents(name).ok_or(FileError::NotFound)?;
            Ok(contents.iter().skip(offset as usize).take(length).copied().collect())
        }
        Location::File(path) => match host.file(path, FileRequest::Read { offset, length })? {
            FileReply::Data(data) => Ok(data),
            _ => Err(FileError::Io),
        },
    }
}

impl Call<'_> {
    fn wait_for_drive(&mut self, bytes: usize) {
        self.answer.at += REQUEST_TIME + BYTE_TIME * bytes as u64;
    }

    /// The text has to cross the SIF, so a flood of it uses up console time.
    fn print(&mut self, text: &[u8]) {
        self.answer.at += rpc::transfer_time(text.len());
        self.bus.console.extend(text);
    }

    /// Makes a request that gives nothing back.
    pub(super) fn change(&mut self, location: Location, request: FileRequest) -> Result<usize, FileError> {
        self.wait_for_drive(0);
        self.host.file(&location.file()?, request).map(|_| 0)
    }
}

impl Files {
    pub fn locate(&self, text: &[u8]) -> Result<Location, FileError> {
        path::locate(text, &self.current)
    }

    /// What the path at byte `offset` of a call's arguments means.
    pub fn argument(&self, call: &Call, offset: usize) -> Result<Location, FileError> {
        log::debug!("path {}", String::from_utf8_lossy(&call.data.string(offset)));
        self.locate(&call.data.string(offset))
    }

    pub fn read_whole(&self, path: &[u8], host: &mut dyn Host) -> Result<Vec<u8>, FileError> {
        read(&self.locate(path)?, 0, usize::MAX, host)
    }

    fn insert(&mut self, open: Open) -> Result<usize, FileError> {
        let free = (0..MOST_OPEN).find(|&index| self.open.get(index).is_none_or(Option::is_none));
        let index = free.ok_or(FileError::TooManyOpen)?;
        self.open.resize(self.open.len().max(index + 1), None);
        self.open[index] = Some(open);
        Ok(FIRST_DESCRIPTOR + index)
    }

    fn slot(&mut self, descriptor: u32) -> Option<&mut Option<Open>> {
        self.open.get_mut((descriptor as usize).checked_sub(FIRST_DESCRIPTOR)?)
    }

    fn file(&mut self, descriptor: u32) -> Result<(&Location, OpenFlags, &mut u64), FileError> {
        match self.slot(descriptor) {
            Some(Some(Open::File { location, flags, position })) => Ok((location, *flags, position)),
            _ => Err(FileError::BadDescriptor),
        }
    }

    pub fn open(
        &mut self,
        location: Location,
        flags: OpenFlags,
        call: &mut Call,
    ) -> Result<usize, FileError> {
        call.wait_for_drive(0);
        let must_create = match stat(&location, call.host) {
            Ok(entry) if entry.is_folder => return Err(FileError::IsAFolder),
            Ok(_) if flags.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) => {
                return Err(FileError::Exists);
            }
            Ok(_) => flags.contains(OpenFlags::TRUNCATE | OpenFlags::WRITE) && location != Location::Console,
            Err(FileError::NotFound) if flags.contains(OpenFlags::CREATE) => true,
            Err(error) => return Err(error),
        };
        if must_create {
            call.change(location.clone(), FileRequest::Create)?;
        }
        self.insert(Open::File { location, flags, position: 0 })
    }

    pub fn close(&mut self, descriptor: u32) -> Result<usize, FileError> {
        let is_console = (descriptor as usize) < FIRST_DESCRIPTOR;
        let closed = is_console || self.slot(descriptor).and_then(Option::take).is_some();
        if closed { Ok(0) } else { Err(FileError::BadDescriptor) }
    }

    /// Reads into the EE's memory.
    pub fn read(
        &mut self,
        descriptor: u32,
        address: u32,
        length: u32,
        call: &mut Call,
    ) -> Result<usize, FileError> {
        if (descriptor as usize) < FIRST_DESCRIPTOR {
            return Ok(0);
        }
        let (location, _, position) = self.file(descriptor)?;
        let data = read(location, *position, (length as i32).max(0) as usize, call.host)?;
        let count = data.len();
        *position += count as u64;
        call.wait_for_drive(count);
        call.send(address, data);
        Ok(count)
    }

    pub fn write(&mut self, descriptor: u32, data: &[u8], call: &mut Call) -> Result<usize, FileError> {
        match self.file(descriptor) {
            Ok((Location::Console, ..)) => call.print(data),
            Err(_) if (descriptor as usize) < FIRST_DESCRIPTOR => call.print(data),
            Ok((location @ Location::File(path), flags, position)) if flags.contains(OpenFlags::WRITE) => {
                let offset = if flags.contains(OpenFlags::APPEND) {
                    stat(location, call.host)?.size
                } else {
                    *position
                };
                call.host.file(path, FileRequest::Write { offset, data })?;
                *position = offset + data.len() as u64;
                call.wait_for_drive(data.len());
            }
            _ => return Err(FileError::BadDescriptor),
        }
        Ok(data.len())
    }

    pub fn seek(
        &mut self,
        descriptor: u32,
        offset: i64,
        whence: u32,
        host: &mut dyn Host,
    ) -> Result<usize, FileError> {
        let (location, _, position) = self.file(descriptor)?;
        let from = match whence {
            0 => 0,
            1 => *position,
            2 => stat(location, host)?.size,
            _ => return Err(FileError::Invalid),
        };
        *position =
            from.checked_add_signed(offset).filter(|&to| to <= i32::MAX as u64).ok_or(FileError::Invalid)?;
        Ok(*position as usize)
    }

    pub fn open_folder(&mut self, location: Location, call: &mut Call) -> Result<usize, FileError> {
        call.wait_for_drive(0);
        let entries = list(&location.file()?, call.host)?;
        self.insert(Open::Folder(entries.into_iter().rev().collect()))
    }

    pub fn next_entry(&mut self, descriptor: u32) -> Result<Option<Entry>, FileError> {
        match self.slot(descriptor) {
            Some(Some(Open::Folder(entries))) => Ok(entries.pop()),
            _ => Err(FileError::BadDescriptor),
        }
    }
}
