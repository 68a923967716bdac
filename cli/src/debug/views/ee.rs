//! The EE's code, registers, memory, threads and stack.

use std::ops::Range;

use emu_core::Float;
use emu_core::debug::{EeRegister, Scene, Thread};
use ps2_hw::ee::{self, Disassembly, Flow, Gpr, Op, Word};
use ps2_hw::vu::MacroInstruction;
use ratatui::style::Stylize;

use super::{code_line, margin, marked};
use crate::debug::debugger::Debugger;
use crate::debug::expr::{Format, Slot, ee_registers};
use crate::debug::points::Trigger;
use crate::debug::unit::Unit;
use crate::debug::user::Line;
use crate::files;
use crate::names::Names;

const DEEPEST_STACK: usize = 64;
/// How far back a function's start is looked for, when no symbol gives it.
const LONGEST_FUNCTION: u32 = 16 << 10;

pub fn word_at(scene: &mut Scene, address: u32) -> Option<u32> {
    Slot::Word(address).bits(scene).map(|bits| bits[0].0)
}

pub fn register(debugger: &mut Debugger, register: EeRegister) -> u32 {
    debugger.machine(Unit::Ee).scene().register(register).unwrap_or_default() as u32
}

pub fn thread_name(id: u32) -> String {
    if id == Thread::HANDLER { "interrupt handler".into() } else { format!("thread {id}") }
}

fn instruction(word: u32, pc: u32, names: &Names) -> String {
    let row = ee::decode(word);
    if let Some(instruction) =
        MacroInstruction::decode(word).filter(|_| row.is_some_and(|row| row.op == Op::Cop2))
    {
        return instruction.to_string();
    }
    let target = row.filter(|row| row.flow == Flow::Jump).map(|_| Word::from_bits(word).jump_target(pc));
    let callee = target.and_then(|target| names.function(target).filter(|(_, start)| *start == target));
    format!("{}{}", Disassembly { word, pc }, callee.map_or(String::new(), |(name, _)| format!(" <{name}>")))
}

/// The instructions around `centre`, with symbols and source lines; and which line is that of `centre`.
pub fn listing(debugger: &mut Debugger, centre: u32, around: Range<i16>) -> (Vec<Line>, usize) {
    let (pc, sources, shows_source) =
        (register(debugger, EeRegister::Pc), debugger.sources.clone(), debugger.looks.shows_source);
    let points =
        debugger.points.iter().filter(|point| point.is_enabled).filter_map(|point| match &point.trigger {
            Trigger::Instruction(addresses, _) => Some(addresses.clone()),
            _ => None,
        });
    let breakpoints: Vec<_> = points.flatten().collect();
    let (mut scene, mut lines, mut at, mut last_line) =
        (debugger.machine(Unit::Ee).scene(), Vec::new(), 0, None);
    for address in around.filter_map(|index| centre.checked_add_signed(4 * i32::from(index))) {
        let function = sources.names.function(address).filter(|(_, start)| *start == address);
        lines.extend(function.map(|(name, _)| Line::from(format!("{name}:")).cyan()));
        let line = sources.names.source_line(address).filter(|_| shows_source);
        if let Some(line) = line.as_ref().filter(|_| line != last_line) {
            let file = Some(std::path::Path::new(&line.file))
                .filter(|path| path.is_file())
                .and_then(|path| files::read_text(path).ok());
            let text = file
                .as_ref()
                .and_then(|file| file.lines().nth((line.line as usize).checked_sub(1)?))
                .unwrap_or_default();
            let name = line.file.rsplit('/').next().unwrap_or_default();
            lines.push(Line::from(format!("    {name}:{}: {}", line.line, text.trim())).blue());
        }
        (at, last_line) = (if address == centre { lines.len() } else { at }, line.or(last_line));
        let text = word_at(&mut scene, address)
            .map_or("no memory".into(), |word| instruction(word, address, &sources.names));
        let spans = vec![
            margin(address == pc, breakpoints.contains(&address)),
            format!("{address:#010x}  ").dim(),
            text.into(),
        ];
        lines.push(code_line(spans, address == pc));
    }
    (lines, at)
}

pub fn place(debugger: &mut Debugger) -> Line {
    let pc = register(debugger, EeRegister::Pc);
    format!("    {}", debugger.sources.names.describe(pc)).into()
}

pub fn position(debugger: &mut Debugger) -> Vec<Line> {
    let pc = register(debugger, EeRegister::Pc);
    let (mut lines, at) = listing(debugger, pc, 0..1);
    vec![lines.swap_remove(at), place(debugger)]
}

/// The general registers' low doublewords, and those of the others that are not zero.
pub fn registers(debugger: &mut Debugger, format: Format, columns: u16) -> Vec<Line> {
    const CELL: usize = 13;
    let earlier = debugger.earlier.ee.clone();
    let scene = debugger.machine(Unit::Ee).scene();
    let mut lines = vec![Line::default()];
    for (index, (name, register)) in ee_registers().enumerate().skip(1) {
        let value = scene.register(register).unwrap_or_default();
        let text = match register {
            EeRegister::Gpr(_) | EeRegister::Hi | EeRegister::Lo
                if value as i64 != i64::from(value as i32) =>
            {
                format!("{:016x}", value as u64)
            }
            EeRegister::Gpr(_) if format == Format::Int => (value as i32).to_string(),
            EeRegister::Gpr(_) => format!("{:08x}", value as u32),
            _ if value == 0 => continue,
            EeRegister::Fpr(_) => format.word(Float(value as u32)),
            _ => format!("{:08x}", value as u32),
        };
        let cell =
            [format!("{name} ").cyan(), marked(text, earlier.get(index).is_some_and(|&old| old != value))];
        let width = (cell[0].width() + cell[1].width()).next_multiple_of(CELL);
        if lines.last().is_some_and(|line| line.width() + width > columns.into()) {
            lines.push(Line::default());
        }
        if let Some(line) = lines.last_mut() {
            let padding = " ".repeat(width - cell[0].width() - cell[1].width());
            line.spans.extend(cell.into_iter().chain([padding.into()]));
        }
    }
    lines
}

/// A quadword a line.
pub fn memory(debugger: &mut Debugger, start: u32, qwords: usize, format: Format) -> Vec<Line> {
    let mut scene = debugger.machine(Unit::Ee).scene();
    let line = |address: u32| {
        let word = |offset| {
            word_at(&mut scene, address.wrapping_add(offset))
                .map_or("-".into(), |word| format.word(Float(word)))
        };
        let words: String = [0, 4, 8, 12].map(word).iter().map(|word| format!(" {word:>12}")).collect();
        let letter = |byte: Option<u8>| {
            byte.filter(|byte| byte.is_ascii_graphic() || *byte == b' ').map_or('.', char::from)
        };
        let text: String = (0..16).map(|offset| letter(scene.byte(address.wrapping_add(offset)))).collect();
        format!("{address:08x}{words}  {text}").into()
    };
    (0..qwords as u32).map(|index| start.wrapping_add(16 * index)).map(line).collect()
}

pub fn threads(debugger: &mut Debugger) -> Vec<Line> {
    let (sources, machine) = (debugger.sources.clone(), debugger.machine(Unit::Ee));
    let line = |thread: Thread| {
        let is_running = machine.running_thread() == Some(thread.id);
        // A blocked thread is in the stub of a system call; its caller says more.
        let register = if is_running { EeRegister::Pc } else { EeRegister::Gpr(Gpr::RA) };
        let place =
            sources.names.describe(machine.thread_register(thread.id, register).unwrap_or_default() as u32);
        let mark = if is_running { '*' } else { ' ' };
        format!(
            "{mark} {} (priority {}) {}, at {place}",
            thread_name(thread.id),
            thread.priority,
            thread.doing
        )
    };
    let units = machine
        .activity()
        .into_iter()
        .filter(|activity| activity.pc.is_none())
        .map(|unit| format!("  {unit}"));
    machine.threads().into_iter().map(line).chain(units).map(Line::from).collect()
}

/// A function that has been called and has not returned.
#[derive(Clone, Copy)]
pub struct Frame {
    pub pc: u32,
    pub sp: u32,
}

/// By how much an instruction moves the stack pointer.
fn stack_step(word: u32) -> Option<i32> {
    let (op, word) = (ee::decode(word)?.op, Word::from_bits(word));
    let is_step =
        matches!(op, Op::Addiu | Op::Daddiu | Op::Addi) && word.rs() == Gpr::SP && word.rt() == Gpr::SP;
    is_step.then(|| word.immediate().into())
}

fn is_return(word: u32) -> bool {
    ee::decode(word).is_some_and(|row| row.op == Op::Jr) && Word::from_bits(word).rs() == Gpr::RA
}

/// The stack of a thread, worked out from each function's prologue, so that it needs no debugging information.
pub fn stack(debugger: &mut Debugger, thread: Option<u32>) -> Vec<Frame> {
    let (sources, machine) = (debugger.sources.clone(), debugger.machine(Unit::Ee));
    let [pc, sp, mut fp, ra] =
        [EeRegister::Pc, EeRegister::Gpr(Gpr::SP), EeRegister::Gpr(Gpr::FP), EeRegister::Gpr(Gpr::RA)]
            .map(|register| {
                thread
                    .and_then(|id| machine.thread_register(id, register))
                    .or(machine.scene().register(register))
            })
            .map(|value| value.unwrap_or_default() as u32);
    let (mut scene, mut frames, mut link) = (machine.scene(), vec![Frame { pc, sp }], Some(ra));
    while let Some(&Frame { pc, sp }) = frames.last().filter(|_| frames.len() < DEEPEST_STACK) {
        let mut word = |address: u32| word_at(&mut scene, address).unwrap_or_default();
        let symbol =
            sources.names.function(pc.wrapping_sub(4 * u32::from(link.is_none()))).map(|(_, start)| start);
        // Only the innermost function can be a leaf, which starts after the one before returns.
        let start = symbol.or_else(|| {
            let mut before = (pc.saturating_sub(LONGEST_FUNCTION)..pc).step_by(4).rev();
            before.find(|&at| {
                stack_step(word(at)).is_some_and(|step| step < 0)
                    || link.is_some() && at + 4 < pc && is_return(word(at))
            })
        });
        // Offsets are from the caller's stack pointer.
        let (mut depth, mut depth_at_fp, mut saved_ra, mut saved_fp) = (0, None, None, None);
        for (at, bits) in (start.unwrap_or(pc)..pc).step_by(4).map(|at| (at, word(at))) {
            let (op, fields) = (ee::decode(bits).map(|row| row.op), Word::from_bits(bits));
            let offset = i32::from(fields.immediate()) - depth;
            match (op, stack_step(bits)) {
                (_, Some(step @ ..0)) => depth -= step,
                // An epilogue counts only if the pc is within it.
                (_, Some(_)) if pc - at <= 8 && link.is_some() => {
                    (depth, depth_at_fp, saved_ra, saved_fp) = (0, None, None, None)
                }
                (Some(Op::Sw | Op::Sd | Op::Sq), _) if fields.rs() == Gpr::SP && fields.rt() == Gpr::RA => {
                    _ = saved_ra.get_or_insert(offset)
                }
                (Some(Op::Sw | Op::Sd | Op::Sq), _) if fields.rs() == Gpr::SP && fields.rt() == Gpr::FP => {
                    _ = saved_fp.get_or_insert(offset)
                }
                (Some(Op::Or | Op::Addu | Op::Daddu), _)
                    if (fields.rd(), fields.rs(), fields.rt()) == (Gpr::FP, Gpr::SP, Gpr::ZERO) =>
                {
                    depth_at_fp = Some(depth);
                }
                _ => {}
            }
        }
        let sp = depth_at_fp.map_or(sp.wrapping_add_signed(depth), |depth| fp.wrapping_add_signed(depth));
        let mut saved = |offset: Option<i32>| offset.map(|offset| word(sp.wrapping_add_signed(offset)));
        fp = saved(saved_fp).unwrap_or(fp);
        let Some(pc) = saved(saved_ra).or(link).filter(|&back| is_call(word(back.wrapping_sub(8)))) else {
            break;
        };
        frames.push(Frame { pc, sp });
        link = None;
    }
    frames
}

pub fn is_call(word: u32) -> bool {
    ee::decode(word).is_some_and(|row| matches!(row.op, Op::Jal | Op::Jalr | Op::Bgezal | Op::Bltzal))
}

pub fn backtrace(debugger: &mut Debugger, thread: Option<u32>) -> Vec<Line> {
    let frames = stack(debugger, thread);
    let line = |(depth, frame): (usize, Frame)| {
        // A caller is shown at its call, not at where that returns to.
        let pc = if depth == 0 { frame.pc } else { frame.pc.wrapping_sub(8) };
        format!("#{depth:<2} {}", debugger.sources.names.describe(pc)).into()
    };
    frames.into_iter().enumerate().map(line).collect()
}
