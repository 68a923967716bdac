//! What `rom0:` seems to hold.

/// Version 2.20, for America, retail, and its date.
const ROMVER: &[u8] = b"0220AC20060905\n\0";

/// The modules that programs load from the ROM, and the names that they then go by.
const MODULES: &[(&str, &str)] = &[
    ("SIO2MAN", "sio2man"),
    ("XSIO2MAN", "sio2man"),
    ("PADMAN", "padman"),
    ("XPADMAN", "padman"),
    ("XMTAPMAN", "multitap_manager"),
    ("MCMAN", "mcman"),
    ("XMCMAN", "mcman_cex"),
    ("MCSERV", "mcserv"),
    ("XMCSERV", "mcserv"),
    ("LIBSD", "Sound_Device_Library"),
    ("CLEARSPU", "clearspu"),
    ("CDVDMAN", "cdvd_driver"),
    ("XCDVDMAN", "cdvd_driver"),
    ("CDVDFSV", "cdvd_ee_driver"),
    ("XCDVDFSV", "cdvd_ee_driver"),
    ("IOMAN", "IO/File_Manager"),
    ("FILEIO", "FILEIO_service"),
    ("ADDDRV", "Additional_ROM_Driver"),
    ("UDNL", "UpDate DownLoader"),
];

pub fn module_name(file: &str) -> Option<&'static str> {
    MODULES.iter().find(|(name, _)| name.eq_ignore_ascii_case(file)).map(|&(_, module)| module)
}

/// Modules are there to be opened, which is how programs look for them, but are empty.
pub fn contents(file: &str) -> Option<&'static [u8]> {
    if file.eq_ignore_ascii_case("ROMVER") { Some(ROMVER) } else { module_name(file).map(|_| &[][..]) }
}
