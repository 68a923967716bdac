//! libmc's service, in both its versions. A card is a folder on the host.

use super::files::{self, Files, OpenFlags};
use super::path::{self, Location};
use super::{Buffer, Call, cdvd};
use crate::host::{Drive, Entry, FileError, FileRequest, GuestPath};

/// The name comes after port, slot, flags, a count and a pointer.
const NAME: usize = 20;
/// In the flags of `Open`: make a folder.
const FOLDER: u32 = 0x40;
/// In the flags of `SetInfo`: rename.
const RENAME: u32 = 0x10;
const PS2_CARD: u32 = 2;
const FREE_KILOBYTES: u32 = 8000;
const VERSION: u32 = 0x020E;
const ENTRY_BYTES: usize = 64;

const CHANGED_CARD: i32 = -1;
const NO_CARD: i32 = -12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Init,
    GetInfo,
    Open,
    Close,
    Seek,
    Read,
    Write,
    Flush,
    ChangeFolder,
    GetFolder,
    SetInfo,
    Delete,
    Format,
}

/// Each function's number in the ROM's first server, and in its later one.
const FUNCTIONS: [(Function, [u32; 2]); 13] = [
    (Function::Init, [0x70, 0xFE]),
    (Function::GetInfo, [0x78, 0x01]),
    (Function::Open, [0x71, 0x02]),
    (Function::Close, [0x72, 0x03]),
    (Function::Seek, [0x75, 0x04]),
    (Function::Read, [0x73, 0x05]),
    (Function::Write, [0x74, 0x06]),
    (Function::Flush, [0x7A, 0x0A]),
    (Function::ChangeFolder, [0x7B, 0x0C]),
    (Function::GetFolder, [0x76, 0x0D]),
    (Function::SetInfo, [0x7C, 0x0E]),
    (Function::Delete, [0x79, 0x0F]),
    (Function::Format, [0x77, 0x10]),
];

#[derive(Clone, Default)]
pub(super) struct Cards {
    /// By port: whether the program has been told of the card, and its current folder.
    is_known: [bool; 2],
    folders: [Vec<String>; 2],
    /// What the last listing has yet to give.
    unlisted: Vec<Entry>,
}

/// Whether `name` fits a pattern with `*` and `?`.
fn fits(pattern: &[u8], name: &[u8]) -> bool {
    // Which of the name's beginnings the pattern so far fits.
    let mut fitted: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    for &wanted in pattern {
        let before = fitted.clone();
        for length in 0..=name.len() {
            fitted[length] = match wanted {
                b'*' => before[..=length].contains(&true),
                _ => length > 0 && before[length - 1] && (wanted == b'?' || wanted == name[length - 1]),
            };
        }
    }
    fitted[name.len()]
}

fn table_entry(entry: &Entry) -> Vec<u8> {
    let mut bytes = Buffer::from(&cdvd::FILE_DATE.repeat(2)[..]);
    bytes.set_words(4, &[entry.size as u32, if entry.is_folder { 0x8427 } else { 0x8497 }]);
    bytes.set(32, &entry.name.as_bytes()[..entry.name.len().min(31)]);
    bytes.into_bytes(ENTRY_BYTES)
}

impl Cards {
    pub fn serve(&mut self, files: &mut Files, call: &mut Call) {
        let Some(&(function, [first_number, _])) =
            FUNCTIONS.iter().find(|(_, numbers)| numbers.contains(&call.function))
        else {
            return call.unknown("memory card");
        };
        let result = match function {
            Function::GetInfo => self.get_info(call.function != first_number, call),
            _ => self.run(function, files, call).map_or_else(
                |error| match error {
                    FileError::NoDevice => NO_CARD,
                    FileError::NoSpace => -3,
                    FileError::NotFound | FileError::Exists | FileError::BadDescriptor => -4,
                    FileError::NotEmpty => -6,
                    FileError::TooManyOpen => -7,
                    _ => -5,
                },
                |count| count as i32,
            ),
        };
        call.data.set_words(0, &[result as u32, VERSION, VERSION]);
    }

    fn get_info(&mut self, is_later_version: bool, call: &mut Call) -> i32 {
        const FORMATTED: usize = 36;
        let [_, port, _, _, _, _, _, reply] = call.data.words();
        let root = GuestPath { drive: Drive::Card(port as u8 & 1), names: Vec::new() };
        let is_there = call.host.file(&root, FileRequest::Stat).is_ok();
        let mut info = Buffer::default();
        info.set_words(0, &if is_there { [PS2_CARD, FREE_KILOBYTES] } else { [0; 2] });
        if is_later_version {
            info.set_word(FORMATTED, is_there.into());
        }
        call.send(reply, info.bytes().to_vec());
        match (is_there, std::mem::replace(&mut self.is_known[port as usize & 1], is_there)) {
            (false, _) => NO_CARD,
            (true, false) => CHANGED_CARD,
            (true, true) => 0,
        }
    }

    fn run(&mut self, function: Function, files: &mut Files, call: &mut Call) -> Result<usize, FileError> {
        // Calls on open files take these; the others take a name.
        let [descriptor, _, _, length, offset, origin, buffer, ends] = call.data.words();
        let [port, _, flags, most, pointer] = call.data.words();
        let current =
            GuestPath { drive: Drive::Card(port as u8 & 1), names: self.folders[port as usize & 1].clone() };
        let named = path::join(current.clone(), &String::from_utf8_lossy(&call.data.string(NAME)));
        match function {
            Function::Close => files.close(descriptor),
            Function::Seek => files.seek(descriptor, (offset as i32).into(), origin, call.host),
            Function::Flush => files.seek(descriptor, 0, 1, call.host).map(|_| 0),
            Function::Read => files.read_for_client([descriptor, buffer, length, ends], call),
            Function::Write => {
                let rest = call.bus.memory.bytes_at(buffer, length as usize);
                files.write(descriptor, &[call.data.slice(32, origin.min(16) as usize), rest].concat(), call)
            }
            Function::Open if flags & FOLDER != 0 => {
                call.change(Location::File(named?), FileRequest::MakeFolder)
            }
            Function::Open => {
                // On a card, creating a file empties it.
                let mut flags = OpenFlags::from_bits_truncate(flags);
                flags.set(OpenFlags::TRUNCATE, flags.contains(OpenFlags::CREATE));
                files.open(Location::File(named?), flags, call)
            }
            Function::Delete => {
                let location = Location::File(named?);
                let is_folder = files::stat(&location, call.host)?.is_folder;
                call.change(location, if is_folder { FileRequest::RemoveFolder } else { FileRequest::Remove })
            }
            Function::ChangeFolder => {
                let folder = named?;
                files::list(&folder, call.host)?;
                call.send(pointer, format!("/{}\0", current.names.join("/")).into_bytes());
                self.folders[port as usize & 1] = folder.names;
                Ok(0)
            }
            Function::GetFolder => {
                if flags == 0 {
                    self.unlisted = Self::matches(named?, call)?;
                }
                let count = self.unlisted.len().min(most as usize);
                call.send(
                    pointer,
                    self.unlisted.drain(..count).flat_map(|entry| table_entry(&entry)).collect(),
                );
                Ok(count)
            }
            Function::SetInfo if flags == RENAME => {
                let (from, name) = (named?, call.bus.memory.string_at(pointer.wrapping_add(32)));
                let to = path::join(from.clone(), &format!("../{}", String::from_utf8_lossy(name)))?;
                call.change(Location::File(from), FileRequest::Rename { to: &to })
            }
            // The folder holds the user's files, which no guest may wipe in one call.
            Function::Format => Err(FileError::Denied),
            Function::Init | Function::GetInfo | Function::SetInfo => Ok(0),
        }
    }

    /// The entries that the last name of `pattern` fits.
    fn matches(mut pattern: GuestPath, call: &mut Call) -> Result<Vec<Entry>, FileError> {
        let last = pattern.names.pop().unwrap_or_else(|| "*".into());
        let dots = [".", ".."].into_iter().filter(|_| !pattern.names.is_empty());
        let dots = dots.map(|name| Entry { name: name.into(), is_folder: true, size: 0 });
        let entries = dots.chain(files::list(&pattern, call.host)?);
        Ok(entries.filter(|entry| fits(last.as_bytes(), entry.name.as_bytes())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn patterns_take_any_run_or_any_one_letter() {
        assert!(fits(b"*", b"") && fits(b"BA*-?", b"BASLUS-1") && fits(b"*.sys", b"icon.sys"));
        assert!(!fits(b"?", b"") && !fits(b"*.sys", b"icon.sys2") && !fits(b"icon", b"icon.sys"));
    }
}
