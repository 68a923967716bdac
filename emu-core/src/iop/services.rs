//! Which RPC services there are.

use ps2_hw::sif::service;

use super::cdvd::Server;
use super::pad::Protocol;
use super::{Call, Iop, cdvd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Service {
    FileIo,
    FileXio,
    Heap,
    LoadFile,
    Pad(Protocol),
    MemoryCard,
    Cdvd(Server),
    /// Naplink's print server.
    Naplink,
    AudSrv,
    SjPcm,
    AmigaMod,
    /// A sound service that has nothing to say but that all went well.
    Silent,
    /// Answers every call with 0, which for these means that no device is there.
    NoDevice,
    /// Fails every call.
    Absent(&'static str),
}

pub(super) const AUDSRV: u32 = 0x0870_884E;

/// Each answers whether or not its module was loaded, as loaders leave many behind.
pub(super) const SERVICES: &[(u32, Service)] = &[
    (service::FILEIO, Service::FileIo),
    (service::IOPHEAP, Service::Heap),
    (service::LOADFILE, Service::LoadFile),
    (0x0B0B_0B00, Service::FileXio),
    (service::OLD_PAD, Service::Pad(Protocol::Old)),
    (0x8000_011F, Service::Pad(Protocol::Old)),
    (service::PAD, Service::Pad(Protocol::New)),
    (0x8000_0101, Service::Pad(Protocol::New)),
    (0x8000_0400, Service::MemoryCard),
    (0x8000_0592, Service::Cdvd(Server::Init)),
    (0x8000_0593, Service::Cdvd(Server::Status)),
    (0x8000_0595, Service::Cdvd(Server::Drive)),
    (0x8000_0597, Service::Cdvd(Server::Search)),
    (0x8000_059A, Service::Cdvd(Server::Ready)),
    (0x014D_704E, Service::Naplink),
    (AUDSRV, Service::AudSrv),
    (0x0B01_10C5, Service::SjPcm),
    (0x0BAD_CA11, Service::AmigaMod),
    // sdrdrv, ps2snd and the AHX player.
    (0x8000_0701, Service::Silent),
    (0x8006_8000, Service::Silent),
    (0x0C00_1D0E, Service::Silent),
    // The multitap's three, the mouse, the camera, and the power button.
    (0x8000_0901, Service::NoDevice),
    (0x8000_0902, Service::NoDevice),
    (0x8000_0903, Service::NoDevice),
    (0x0500_C001, Service::NoDevice),
    (0x00FD_0002, Service::NoDevice),
    (0x0909_0900, Service::NoDevice),
    (0x0000_4239, Service::Absent("the network adaptor")),
    (0x0B01_25F2, Service::Absent("the network adaptor")),
];

impl Iop {
    /// Whether `service` can be bound.
    pub(super) fn offers(&self, service: Service) -> bool {
        // Libraries take the first pad server that answers, and must get the one that they loaded.
        service != Service::Pad(Protocol::New) || !self.modules.has_old_padman()
    }

    pub(super) fn serve(&mut self, service: Service, call: &mut Call) {
        match service {
            Service::FileIo => self.files.serve_fileio(call),
            Service::FileXio => self.files.serve_filexio(call),
            Service::Heap => self.heap.serve(&self.files, call),
            Service::LoadFile => self.serve_loadfile(call),
            Service::Pad(protocol) => self.pads.serve(protocol, call),
            Service::MemoryCard => self.cards.serve(&mut self.files, call),
            Service::Cdvd(server) => cdvd::serve(server, call),
            Service::Naplink => {
                call.bus.console.extend(crate::memory::until_nul(call.data.bytes()));
                call.reply(0);
            }
            Service::AudSrv => self.sound.serve_audsrv(call),
            Service::SjPcm => self.sound.serve_sjpcm(&mut self.heap, call),
            Service::AmigaMod => self.sound.serve_amigamod(call),
            Service::Silent => {
                call.bus.notices.missing("sound");
                call.reply(0);
            }
            Service::NoDevice => call.data = Default::default(),
            Service::Absent(name) => {
                call.bus.notices.missing(name);
                call.reply(-1);
            }
        }
    }
}
