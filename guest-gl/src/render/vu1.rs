//! VU1's memories: which microprograms are resident, and which one is waiting for batches.

use alloc::boxed::Box;
use alloc::vec::Vec;

use guest_rt::dma::Qword;
use ps2_hw::gif::GifTag;
use ps2_hw::vif::{Command, Unpack, UnpackFormat, VifCode};

use super::Chain;
use super::layout::*;
use super::route::{Program, Route};
use super::stream::{Stream, codes};
use crate::error::{Error, Result};
use crate::math::{Matrix, Vector};

/// By [`Program`].
static PROGRAMS: [&[Qword]; Program::User as usize] = include!(concat!(env!("OUT_DIR"), "/microprograms.rs"));

// For the debugger. The section is not loaded.
core::arch::global_asm!(
    ".pushsection .vu_map, \"\"",
    concat!(".incbin \"", env!("OUT_DIR"), "/maps.json\""),
    ".popsection"
);

/// From the largest to the smallest. `vu/general.vcl` says how they differ.
const GENERAL_FORMS: [Program; 3] = [Program::General, Program::TightGeneral, Program::CompactGeneral];
/// The same of those that can draw [two coats](super::coats).
const COATING_FORMS: [Program; 2] = [Program::CoatingGeneral, Program::CompactCoatingGeneral];

/// Of each of the two memories.
const QWORDS: u16 = 1024;
/// The most quadwords in one MPG.
const MPG_QWORDS: usize = 128;
/// 2 KB, which leaves room for the stages that are likely to run with it.
const MOST_USER_QWORDS: usize = 128;
const PAIRS_PER_QWORD: u16 = 2;

const _: () = {
    assert!(OUTPUT == 1 + BATCH_VERTICES * VERTEX_SIZE && BUFFER_SIZE == OUTPUT + 1 + 3 * BATCH_VERTICES);
    assert!(WORK + BATCH_VERTICES * VERTEX_SIZE <= BUFFERS && BUFFERS + 2 * BUFFER_SIZE <= EMPTY_TAG);
    assert!(EXTRA == HALF_BATCH * VERTEX_SIZE && PARAMETERS == WORK + EXTRA && FORM == LINKS + 3);
};

#[inline]
pub const fn unpack(address: u16, qwords: usize) -> Unpack {
    Unpack::new().with_format(UnpackFormat::V4_32).with_address(address).with_num(qwords as u8)
}

/// Unpacks into the half of the double buffer that VU1 is not working on.
#[inline]
pub const fn unpack_to_batch(offset: u16, qwords: usize) -> VifCode {
    unpack(offset, qwords).with_from_tops(true).code()
}

#[inline]
pub fn floats(vector: Vector) -> Qword {
    bytemuck::cast(vector)
}

#[inline]
pub fn integers(values: [u16; 4]) -> Qword {
    Qword(values.map(u32::from))
}

/// What `LINKS`, and the four quadwords after them, were made from.
struct Staging {
    route: Route,
    settings: [u16; 2],
    constants: [Qword; 4],
}

impl Staging {
    /// Word by word: `==` would call `memcmp`, which takes a byte at a time.
    fn is(&self, route: &Route, [first, second]: [u16; 2], constants: &[Qword; 4]) -> bool {
        let [old, new] = [&self.constants, constants].map(bytemuck::cast_ref::<_, [u32; 16]>);
        old.iter().zip(new).all(|(old, new)| old == new)
            && (self.settings[0], self.settings[1]) == (first, second)
            && self.route == *route
    }
}

/// What may run as [`Program::User`].
#[derive(Default)]
struct UserCode {
    microprogram: Vec<Qword>,
    /// It takes the other's place while vertex programs are enabled. It is empty if none has been loaded, and drawing
    /// is then an error.
    vertex_program: Option<Vec<Qword>>,
}

impl UserCode {
    fn code(&self) -> &[Qword] {
        self.vertex_program.as_ref().unwrap_or(&self.microprogram)
    }
}

pub struct Vu1 {
    /// Where each resident program starts, in quadwords.
    addresses: [Option<u16>; Program::COUNT],
    used: u16,
    /// The program that has read the present constants, or the gate, which reads none.
    started: Option<Program>,
    /// What the stages have been told, unless programs have moved since.
    staging: Option<Staging>,
    /// Whether `LINKS` are other than zero.
    is_linked: bool,
    /// The form of the general program that is resident.
    general: Program,
    /// Whether that must be one of [`COATING_FORMS`].
    needs_coats: bool,
    /// Whether batches pass through one of `user`'s programs.
    has_user_program: bool,
    user: Box<UserCode>,
    /// Whether the lights were sent for a material with highlights.
    pub has_highlights: bool,
    /// What `CURRENT` holds.
    pub current: [Qword; 3],
}

impl Vu1 {
    pub fn new(stream: &mut Stream) -> Self {
        let buffers = codes([VifCode::of(Command::Base, BUFFERS), VifCode::of(Command::Offset, BUFFER_SIZE)]);
        // What fills the fields that an array lacks.
        let [row, column] = [Command::Strow, Command::Stcol].map(|command| codes([VifCode::of(command, 0)]));
        stream.send(&[&[buffers, row, floats([0.0, 0.0, 1.0, 1.0]), column, Qword::ZERO]]);
        let mut vu1 = Self {
            addresses: [None; Program::COUNT],
            used: 0,
            started: None,
            staging: None,
            is_linked: false,
            general: Program::General,
            needs_coats: false,
            has_user_program: false,
            user: Box::default(),
            has_highlights: false,
            current: [Qword::ZERO; 3],
        };
        // The fast paths pass on texture coordinates that nobody sent, for the GS to ignore.
        let zeros = [Qword::ZERO; 64];
        (0..QWORDS).step_by(zeros.len()).for_each(|address| vu1.set(stream, address, &zeros));
        vu1.set(stream, EMPTY_TAG, &[Qword::of(GifTag::address_data(0).with_eop(true))]);
        vu1.current[0] = floats([0.0, 0.0, 0.0, 1.0]);
        vu1.set(stream, CURRENT, &{ vu1.current });
        // It stays, so no link is ever zero but the one to it.
        vu1.load(stream, Program::General);
        vu1
    }

    /// Writes constants, once the batches so far are done with the old ones.
    pub fn set(&mut self, stream: &mut Stream, address: u16, data: &[Qword]) {
        self.set_after(Command::Flushe, stream, address, data);
    }

    /// Writes to `PARAMETERS`, where a packet may still be on its way to the GS.
    pub fn set_parameters(&mut self, stream: &mut Stream, offset: u16, data: &[Qword]) {
        self.set_after(Command::Flush, stream, PARAMETERS + offset, data);
    }

    #[inline]
    fn set_after(&mut self, wait: Command, stream: &mut Stream, address: u16, data: &[Qword]) {
        let start = [VifCode::of(wait, 0), VifCode::stcycl(1, 1), unpack(address, data.len()).code()];
        stream.send_coded(&codes(start), data);
        self.started.take_if(|program| *program != Program::Gate);
    }

    #[inline]
    pub fn has_user_program(&self) -> bool {
        self.has_user_program
    }

    pub fn runs_vertex_program(&self) -> bool {
        self.user.vertex_program.is_some()
    }

    #[inline]
    pub fn is_at_gate(&self) -> bool {
        self.started == Some(Program::Gate)
    }

    #[inline]
    pub fn runs_general_alone(&self) -> bool {
        self.started == Some(Program::General)
    }

    pub fn set_user_program(&mut self, code: Vec<Qword>) -> Result {
        Error::InvalidValue.unless(code.len() <= MOST_USER_QWORDS)?;
        self.user.microprogram = code;
        self.forget_user_program();
        Ok(())
    }

    pub fn set_vertex_program(&mut self, code: Option<Vec<Qword>>) {
        self.user.vertex_program = code;
        self.forget_user_program();
    }

    fn forget_user_program(&mut self) {
        self.has_user_program = self.runs_vertex_program() || !self.user.microprogram.is_empty();
        self.addresses[Program::User as usize] = None;
        self.staging = None;
    }

    /// Has `program` read the constants, and wait for MSCNT.
    #[inline]
    pub fn start_alone(&mut self, stream: &mut Stream, program: Program) -> Result {
        if self.started != Some(program) {
            return self.restart(stream, program);
        }
        Ok(())
    }

    #[inline(never)]
    #[unsafe(link_section = ".text.hot")]
    fn restart(&mut self, stream: &mut Stream, program: Program) -> Result {
        if core::mem::take(&mut self.is_linked) {
            self.unlink(stream);
        }
        if self.addresses[program as usize].is_none() {
            self.make_resident(stream, &[Some(program)])?;
        }
        stream.send_coded(&codes([VifCode::of(Command::Mscal, self.address(program))]), &[]);
        self.started = Some(program);
        Ok(())
    }

    /// Gives the general program a new matrix, and starts it again. It must have been running alone.
    #[inline(always)]
    pub fn restart_general(&mut self, stream: &mut Stream, modelview: &Matrix) {
        let before = const { Chain::codes_before_matrix(VifCode::of(Command::Nop, 0)) };
        stream.send_between(before, modelview.qwords(), const { codes([Chain::Alone.code_after_matrix()]) });
        self.started = Some(Program::General);
    }

    #[inline(never)]
    fn unlink(&mut self, stream: &mut Stream) {
        self.staging = None;
        self.set(stream, LINKS, &[Qword::ZERO; 3]);
    }

    /// Links the programs of `route`, and has the gate wait for MSCNT.
    pub fn start_stages(
        &mut self,
        stream: &mut Stream,
        route: &Route,
        settings: [u16; 2],
        constants: [Qword; 4],
    ) -> Result {
        if !self.staging.as_ref().is_some_and(|staging| staging.is(route, settings, &constants)) {
            self.link(stream, Staging { route: *route, settings, constants })?;
        }
        if self.started.replace(Program::Gate) != Some(Program::Gate) {
            // MSCAL swaps the halves of the double buffer, so the last packet must have left its half.
            let start = VifCode::of(Command::Mscal, self.address(Program::Gate));
            stream.send_coded(&codes([VifCode::of(Command::Flush, 0), start]), &[]);
        }
        Ok(())
    }

    #[inline(never)]
    fn link(&mut self, stream: &mut Stream, staging: Staging) -> Result {
        if self.has_user_program && self.user.code().is_empty() {
            return Err(Error::InvalidOperation);
        }
        let route = &staging.route;
        let programs @ [bounds, second, levels, ..] = route.programs();
        if route.inside == Some(Program::General) && self.general == Program::TightGeneral {
            self.load_general(stream, Program::General);
        }
        self.make_resident(stream, &programs)?;

        let mut links = [0; 12];
        let gate = self.address(Program::Gate);
        let mut link = |link: u16, to: Option<Program>| {
            links[usize::from(link)] = to.map_or(gate, |to| self.address(to))
        };
        let mut open = AFTER_GATE;
        for (stage, after) in route.stages.into_iter().filter(|(stage, _)| stage.is_some()) {
            link(core::mem::replace(&mut open, after), stage);
        }
        link(open, bounds.or(levels).or(route.inside));
        link(WHEN_INSIDE, levels.or(route.inside));
        link(AFTER_LEVELS, route.inside);
        link(AFTER_FAST, second);
        link(TO_GATE, None);
        [links[usize::from(SHAPE_SETTING)], links[usize::from(TEXCOORD_SOURCE)]] = staging.settings;

        let mut all = [Qword::ZERO; 7];
        all.iter_mut().zip(links.as_chunks().0).for_each(|(place, &four)| *place = integers(four));
        all[usize::from(FORM - LINKS)..].copy_from_slice(&staging.constants);
        // A packet for the second texture may be in WORK, which the next route may use at once.
        self.set_after(Command::Flush, stream, LINKS, &all);
        self.staging = Some(staging);
        self.is_linked = true;
        Ok(())
    }

    /// Of a resident program, in pairs.
    #[inline]
    fn address(&self, program: Program) -> u16 {
        self.addresses[program as usize].unwrap_or(0) * PAIRS_PER_QWORD
    }

    fn code(&self, program: Program) -> &[Qword] {
        let program = if program == Program::General { self.general } else { program };
        PROGRAMS.get(program as usize).copied().unwrap_or_else(|| self.user.code())
    }

    #[cold]
    pub fn has_room_for(&self, route: &Route) -> bool {
        let others = route.programs().into_iter().flatten().filter(|&program| program != Program::General);
        others.chain([Program::CompactGeneral]).map(|program| self.code(program).len()).sum::<usize>()
            <= QWORDS.into()
    }

    /// Branches are relative, so a program runs wherever there is room. When there is none, all but the general
    /// one go, and if need be that gives way to a smaller form.
    #[inline(never)]
    fn make_resident(&mut self, stream: &mut Stream, programs: &[Option<Program>]) -> Result {
        let needed = |vu1: &Self| {
            let absent =
                programs.iter().flatten().filter(|&&program| vu1.addresses[program as usize].is_none());
            absent.map(|&program| vu1.code(program).len() as u16).sum::<u16>()
        };
        if needed(self) == 0 {
            return Ok(());
        }
        if self.used + needed(self) > QWORDS {
            self.evict_all_but_general();
            let room = usize::from(QWORDS.saturating_sub(needed(self)));
            let forms: &[Program] = if self.needs_coats { &COATING_FORMS } else { &GENERAL_FORMS };
            let form = forms.iter().copied().find(|&form| PROGRAMS[form as usize].len() <= room);
            let form = form.ok_or(Error::OutOfMemory)?;
            if usize::from(self.used) > room {
                self.load_general(stream, form);
            }
        }
        for &program in programs.iter().flatten() {
            if self.addresses[program as usize].is_none() {
                self.load(stream, program);
            }
        }
        Ok(())
    }

    fn evict_all_but_general(&mut self) {
        self.addresses[1..].fill(None);
        self.staging = None;
        self.started = None;
        self.used = self.code(Program::General).len() as u16;
    }

    #[cold]
    fn load_general(&mut self, stream: &mut Stream, form: Program) {
        self.evict_all_but_general();
        self.general = form;
        self.used = 0;
        self.load(stream, Program::General);
    }

    /// Brings the whole general program back, if large stages have pushed it out.
    pub fn restore_general(&mut self, stream: &mut Stream) {
        if matches!(self.general, Program::CompactGeneral | Program::CompactCoatingGeneral) {
            self.load_general(
                stream,
                if self.needs_coats { Program::CoatingGeneral } else { Program::General },
            );
        }
    }

    /// Says whether the next batches have two coats. A form that can draw those stays until it is pushed out.
    #[inline]
    pub fn set_coats(&mut self, stream: &mut Stream, needs_coats: bool) {
        self.needs_coats = needs_coats;
        if needs_coats && !COATING_FORMS.contains(&self.general) {
            self.load_general(stream, Program::CoatingGeneral);
        }
    }

    #[cold]
    fn load(&mut self, stream: &mut Stream, program: Program) {
        let mut end = *self.addresses[program as usize].insert(self.used);
        for piece in self.code(program).chunks(MPG_QWORDS) {
            let qwords = piece.len() as u16;
            stream.send(&[&[codes([VifCode::mpg(end * PAIRS_PER_QWORD, qwords * PAIRS_PER_QWORD)])], piece]);
            end += qwords;
        }
        self.used = end;
    }
}
