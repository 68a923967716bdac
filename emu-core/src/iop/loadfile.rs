//! The service that loads modules and programs. A module is recognised by its name; none of its code runs.

use object::LittleEndian as Le;
use object::elf::FileHeader32;
use object::read::elf::{FileHeader, ProgramHeader};

use super::path::Location;
use super::{Call, Iop, files, rom, sif};
use crate::Cycles;
use crate::host::Host;
use crate::memory::until_nul;
use crate::program::Program;

const LOAD_MODULE: u32 = 0;
const LOAD_PROGRAM: u32 = 1;
const SET_VALUE: u32 = 2;
const GET_VALUE: u32 = 3;
const LOAD_MODULE_BUFFER: u32 = 6;
const STOP_MODULE: u32 = 7;
const UNLOAD_MODULE: u32 = 8;
const FIND_MODULE: u32 = 9;

const PATH: usize = 8;
const NOT_A_MODULE: i32 = -201;
const UNKNOWN_MODULE: i32 = -202;
const NO_FILE: i32 = -203;
/// Far shorter than on a console.
const LOAD_TIME: Cycles = Cycles::micros(2000);

/// Parts of the names, in lower case, of the modules whose work is done here, or that would find no device.
const KNOWN: &[&str] = &[
    "sio2man",
    "padman",
    "freepad",
    "mtap",
    "multitap",
    "mcman",
    "mcserv",
    "file_manager",
    "filexio",
    "iomanx",
    "cdvd",
    "cdfs",
    "usb",
    "bdm",
    "fat",
    "1394",
    "ilink",
    "mx4sio",
    "mmce",
    "dev9",
    "atad",
    "hdd",
    "pfs",
    "smap",
    "network_manager",
    "netman",
    "tcp/ip",
    "poweroff",
    "ds34",
    "sound_device",
    "libsd",
    "freesd",
    "clearspu",
    "sdr_driver",
    "audsrv",
    "ps2snd",
    "ahx",
    "sjpcm",
    "amigamod",
];

/// The name in an IRX file's header, which old modules leave empty; `None` if it is no IRX.
fn module_name(file: &[u8]) -> Option<String> {
    const IOP_MODULE: u32 = 0x7000_0080;
    const NAME: usize = 26;
    let header = FileHeader32::<Le>::parse(file).ok()?;
    let info =
        header.program_headers(Le, file).ok()?.iter().find(|segment| segment.p_type(Le).0 == IOP_MODULE)?;
    Some(String::from_utf8_lossy(until_nul(info.data(Le, file).ok()?.get(NAME..)?)).into_owned())
}

impl Iop {
    pub fn read_program(&self, path: &[u8], host: &mut dyn Host) -> Result<Program, String> {
        let file = self.files.read_whole(path, host).map_err(|error| format!("{error:?}"))?;
        Program::parse(&file).map_err(|error| error.to_string())
    }

    pub(super) fn serve_loadfile(&mut self, call: &mut Call) {
        let [first, second, third] = call.data.words();
        let value_bytes = 1 << second.min(2);
        let result = match call.function {
            LOAD_MODULE => self.load_module(call),
            LOAD_MODULE_BUFFER => {
                let name = module_name(call.bus.sif.ram.bytes(first, sif::RAM_BYTES));
                name.map_or(NOT_A_MODULE, |name| self.start_module(&name, "", call))
            }
            LOAD_PROGRAM => self.read_program(&call.data.string(PATH), call.host).map_or(0, |program| {
                crate::kernel::load(&program, &mut call.bus.memory, false);
                program.entry as i32
            }),
            SET_VALUE => {
                call.bus.sif.ram.write(first, &third.to_le_bytes()[..value_bytes]);
                0
            }
            GET_VALUE => super::Buffer::from(call.bus.sif.ram.bytes(first, value_bytes)).word(0) as i32,
            STOP_MODULE | UNLOAD_MODULE => first as i32,
            FIND_MODULE => self.modules.find(&call.data.string(PATH)).unwrap_or(UNKNOWN_MODULE),
            _ => return call.unknown("loadfile"),
        };
        // The second word says that the module stays resident.
        call.data.set_words(0, &[result as u32, 0]);
    }

    fn load_module(&mut self, call: &mut Call) -> i32 {
        match self.files.argument(call, PATH) {
            Ok(Location::Rom(file)) => rom::module_name(&file).map_or(NO_FILE, |name| {
                if file.eq_ignore_ascii_case("PADMAN") {
                    self.modules.note_old_padman();
                }
                call.answer.at += LOAD_TIME;
                self.modules.add(name, &mut call.bus.sif.ram)
            }),
            Ok(Location::File(path)) => {
                match files::read(&Location::File(path.clone()), 0, sif::RAM_BYTES, call.host) {
                    Ok(file) => module_name(&file)
                        .map_or(NOT_A_MODULE, |name| self.start_module(&name, &path.to_string(), call)),
                    Err(_) => NO_FILE,
                }
            }
            _ => NO_FILE,
        }
    }

    /// A module with no name says nothing until a service of its own fails to bind.
    fn start_module(&mut self, name: &str, path: &str, call: &mut Call) -> i32 {
        let description = format!("{name} {path}").to_ascii_lowercase();
        if !name.is_empty() && !KNOWN.iter().any(|part| description.contains(part)) {
            call.bus.notices.missing(&format!("its own IOP module, {name:?}"));
        }
        call.answer.at += LOAD_TIME;
        self.modules.add(name, &mut call.bus.sif.ram)
    }
}
