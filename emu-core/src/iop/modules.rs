//! The loaded modules, and as much of their tables in the IOP's memory as the SDK's patches look for.

use super::sif::Ram;

/// The records form a list that starts here. Each is followed, far off, by its name and its code.
const RECORDS: u32 = 0x800;
const RECORD_BYTES: u32 = 0x30;
const NAMES: u32 = 0x3000;
const NAME_BYTES: u32 = 0x40;
const MOST: usize = 128;
/// Only the modules that are there from the start have room for code.
const CODE: u32 = 0x8000;
const CODE_BYTES: u32 = 0x1000;

const RESIDENT: [&str; 7] = [
    "System_Memory_Manager",
    "Module_Manager",
    "Moldule_File_loader",
    "LoadModuleByEE",
    "FILEIO_service",
    "IO/File_Manager",
    "IOP_SIF_rpc_interface",
];
const LOADCORE: u32 = CODE + CODE_BYTES;
const MODLOAD: u32 = CODE + 2 * CODE_BYTES;
const LOADFILE: u32 = CODE + 3 * CODE_BYTES;

#[derive(Clone, Default)]
pub(super) struct Modules {
    /// A module's id is its place here, from 1.
    names: Vec<String>,
    has_old_padman: bool,
}

/// Writes an export table, whose functions all lie at `function`.
fn export(ram: &mut Ram, address: u32, previous: u32, name: &[u8; 8], function: u32) {
    const FUNCTIONS: usize = 16;
    ram.write_words(address, &[previous, 0, 0x0101]);
    ram.write(address + 12, name);
    ram.write_words(address + 20, &[function; FUNCTIONS]);
}

impl Modules {
    pub fn boot(&mut self, ram: &mut Ram) {
        *self = Self::default();
        ram.write(RECORDS, &vec![0; (CODE - RECORDS + RESIDENT.len() as u32 * CODE_BYTES) as usize]);
        for name in RESIDENT {
            self.add(name, ram);
        }
        // The SDK finds loadcore's exports near the end of its code, by the address of the table before it. It
        // then reads the address of the list of all tables out of one function's first two instructions.
        let (getter, list, loadcore) = (LOADCORE, LOADCORE + 0x10, LOADCORE + CODE_BYTES - 0x100);
        ram.write_words(getter, &[0x3C02_0000 | ((list + 0x8000) >> 16), 0x2442_0000 | (list & 0xFFFF)]);
        ram.write_words(list, &[MODLOAD, loadcore]);
        export(ram, loadcore, 0x830, b"loadcore", getter);
        export(ram, MODLOAD, loadcore, b"modload\0", MODLOAD + 0x100);
        // The start of a dispatcher with six functions, where the patch that adds a seventh looks for it.
        let table = LOADFILE + 0x800;
        let (high, low) = (0x3C01_0000 | ((table + 0x8000) >> 16), 0x8C22_0000 | (table & 0xFFFF));
        ram.write_words(
            LOADFILE + 0x4C4,
            &[0x27BD_FFE8, 0x2C82_0006, 0x1440_0003, 0xAFBF_0010, 0, 0x1021, 0x0004_1080, high, 0, low],
        );
    }

    /// Returns the module's id.
    pub fn add(&mut self, name: &str, ram: &mut Ram) -> i32 {
        let index = self.names.len().min(MOST - 1) as u32;
        let (record, name_at) = (RECORDS + RECORD_BYTES * index, NAMES + NAME_BYTES * index);
        let code = CODE + CODE_BYTES * index.min(RESIDENT.len() as u32);
        self.names.truncate(index as usize);
        self.names.push(name.to_owned());
        ram.write(name_at, &[&name.as_bytes()[..name.len().min(NAME_BYTES as usize - 1)], &[0]].concat());
        ram.write_words(record, &[0, name_at, 0x0101, index + 1, code, 0, code, CODE_BYTES]);
        if index > 0 {
            ram.write_words(record - RECORD_BYTES, &[record]);
        }
        index as i32 + 1
    }

    pub fn find(&self, name: &[u8]) -> Option<i32> {
        self.names.iter().position(|known| known.as_bytes() == name).map(|index| index as i32 + 1)
    }

    pub fn has_old_padman(&self) -> bool {
        self.has_old_padman
    }

    pub fn note_old_padman(&mut self) {
        self.has_old_padman = true;
    }
}
