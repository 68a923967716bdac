//! What each VIFcode does.

use ps2_hw::vif::{AddMode, Command, Cycle, Unpack, UnpackFormat, VifCode};

use super::{Context, Phase, Vif, Wait};
use crate::Cycles;
use crate::base::units::Path;
use crate::base::units::VuId;

/// Decoding one code. A guess.
const DECODE: Cycles = Cycles(1);
/// Moving one quadword in or out. A guess, from the bus's width.
const QWORD: Cycles = Cycles::bus(1);

/// A step that failed waits for something, or else for more input.
type Step = Result<(), Option<Wait>>;

impl Vif {
    pub fn meaning_of(&self, code: VifCode) -> Command {
        match code.command() {
            command if command.is_vif1_only() && self.unit == VuId::Vu0 => Command::Undefined,
            Command::Unpack if Unpack::from_bits(code.into_bits()).format() == UnpackFormat::Undefined => {
                Command::Undefined
            }
            command => command,
        }
    }

    pub(super) fn unpack(&self) -> Unpack {
        Unpack::from_bits(self.code.into_bits())
    }

    /// Moves the clock on to `time`, at which something awaited happens, if that has come.
    fn wait_for(&mut self, time: Option<Cycles>, reason: Wait, context: &Context) -> Step {
        self.at = self.at.max(time.filter(|&time| time <= context.until).ok_or(reason)?);
        Ok(())
    }

    /// Whether the VU is held in an XGKICK.
    fn vu_is_held(&self, context: &Context) -> bool {
        self.unit == VuId::Vu1 && context.gif.has_queued_kick()
    }

    /// Runs the code just read, or gets ready for its data.
    pub(super) fn begin(&mut self, context: &mut Context) -> Step {
        use Command::*;
        let code = self.code;
        let command = self.meaning_of(self.code);
        if matches!(command, Flushe | Flush | Flusha | Mscal | Mscalf | Mscnt | Mpg) {
            // A microprogram that a T bit has stopped has not ended.
            let ended = !context.vu.is_running() && !context.vu.halted_by.t && !self.vu_is_held(context);
            self.wait_for(ended.then(|| context.vu.now()), Wait::Vu, context)?;
        }
        if matches!(command, Flush | Flusha | Mscalf) && self.unit == VuId::Vu1 {
            self.wait_for(context.gif.flushed_at(command == Flusha), Wait::Gif, context)?;
        }
        self.at += DECODE;
        self.phase = match command {
            Stmask => Phase::Payload(1),
            Strow | Stcol => Phase::Payload(4),
            Mpg => Phase::Payload(2 * code.count() as usize),
            Unpack => Phase::Payload(self.unpack_words()),
            Direct | Directhl => Phase::Direct(code.direct_qwords() as usize),
            _ => Phase::Idle,
        };
        match command {
            Stcycl => self.cycle = Cycle::from_bits(code.immediate()),
            Offset => {
                self.offset = code.vu_address();
                self.tops = self.base;
                self.stat.set_dbf(false);
            }
            Base => self.base = code.vu_address(),
            Itop => self.itops = code.vu_address(),
            Stmod => self.mode = AddMode::from_bits(code.immediate() as u8 & 3),
            Mskpath3 => context.gif.mask_path3(code.masks_path3(), self.at),
            Mark => {
                self.mark = code.immediate();
                self.stat.set_mrk(true);
            }
            Mscal | Mscalf => self.start_program(code.immediate(), context),
            Mscnt => self.start_program(context.vu.pc(), context),
            Undefined if !self.err.me1() => {
                self.stat.set_er1(true);
                self.interrupt = true;
            }
            _ => {}
        }
        if !matches!(self.phase, Phase::Payload(_)) {
            self.note_code(self.at - DECODE..self.at, Vec::new());
        }
        if self.phase == Phase::Idle {
            self.finish();
        }
        Ok(())
    }

    fn finish(&mut self) {
        self.phase = Phase::Idle;
        if self.code.interrupt() && !self.err.mii() {
            self.stat = self.stat.with_int(true).with_vis(self.code.command() != Command::Mark);
            self.interrupt = true;
        }
    }

    /// Starts the VU on the buffer just filled, and turns to the other.
    fn start_program(&mut self, address: u16, context: &mut Context) {
        context.vu.regs.top = self.tops;
        context.vu.regs.itop = self.itops;
        if self.unit == VuId::Vu1 {
            self.stat.set_dbf(!self.stat.dbf());
            self.tops = (self.base + if self.stat.dbf() { self.offset } else { 0 }) & 0x3FF;
        }
        context.vu.start(address, self.at);
    }

    /// Gathers a code's data, and runs it once all `length` words are here.
    pub(super) fn take_payload(&mut self, length: usize, input: &mut &[u32], context: &mut Context) -> Step {
        let missing = length - self.payload.len();
        if input.len() < missing {
            self.payload.extend_from_slice(std::mem::take(input));
            return Err(None);
        }
        let command = self.code.command();
        let qwords =
            if command == Command::Unpack { self.code.count().into() } else { length.div_ceil(4) as u64 };
        let done = self.at + QWORD * qwords;
        let vu_is_behind = context.vu.is_running() && context.vu.now() < done && !self.vu_is_held(context);
        if command == Command::Unpack && vu_is_behind {
            return Err(Some(Wait::VuToReach(done)));
        }
        let mut gathered = std::mem::take(&mut self.payload);
        let (arrived, rest) = input.split_at(missing);
        let words = if gathered.is_empty() {
            arrived
        } else {
            gathered.extend_from_slice(arrived);
            &gathered
        };
        let mut wrote = Vec::new();
        match command {
            Command::Stmask => self.mask = words[0],
            Command::Strow => self.row.copy_from_slice(words),
            Command::Stcol => self.column.copy_from_slice(words),
            Command::Mpg => {
                let pairs = words.chunks_exact(2).map(|pair| u64::from(pair[0]) | (u64::from(pair[1]) << 32));
                context.vu.load(self.code.immediate(), pairs);
            }
            _ if self.log.is_detailed => {
                wrote = self.run_unpack_observed(bytemuck::cast_slice(words), context.vu.data_mut())
            }
            _ => self.run_unpack(bytemuck::cast_slice(words), context.vu.data_mut()),
        }
        self.note_code(self.at - DECODE..done, wrote);
        gathered.clear();
        self.payload = gathered;
        self.at = done;
        *input = rest;
        self.finish();
        Ok(())
    }

    /// Passes some of DIRECT's `left` quadwords to the GIF.
    pub(super) fn send_direct(&mut self, left: usize, input: &mut &[u32], context: &mut Context) -> Step {
        let whole = input.len() / 4 * 4;
        let missing = 4 - self.payload.len();
        let mut gathered = [0];
        let qwords: &[u128] = match bytemuck::try_cast_slice(&input[..whole.min(4 * left)]) {
            Ok(qwords) if self.payload.is_empty() && whole > 0 => qwords,
            _ if input.len() < missing => {
                self.payload.extend_from_slice(std::mem::take(input));
                return Err(None);
            }
            _ => {
                let (start, end) = bytemuck::cast_slice_mut(&mut gathered).split_at_mut(self.payload.len());
                start.copy_from_slice(&self.payload);
                end.copy_from_slice(&input[..missing]);
                &gathered
            }
        };
        let path = Path::Two { may_interrupt: self.code.command() == Command::Direct };
        let fed = context.gif.offer(path, qwords, self.at, context.until, context.gs).ok_or(Wait::Gif)?;
        *input = &input[4 * fed.qwords - self.payload.len()..];
        self.payload.clear();
        self.at = fed.at;
        self.phase = Phase::Direct(left - fed.qwords);
        if fed.qwords == left {
            self.finish();
        }
        Ok(())
    }
}
