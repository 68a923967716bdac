//! The debugger's commands.

use anyhow::{Context, bail};
use emu_core::Float;
use emu_core::vu::VuId;
use ps2_hw::vu::{VfReg, ViReg};

pub const HELP: &str = "\
step [N]                run one pair, or N
continue                run to the next breakpoint
kick                    run to the next XGKICK
start                   run to the start of the next microprogram
break [vu0|vu1] WHERE   stop at a label, a byte address, or :LINE of the source
breakpoints             list them
delete [N]              remove breakpoint N, or all
list [WHERE]            show the code around the pc, or there
registers [FORMAT]      show every register that is not zero
print NAME [FORMAT]     show vf3, vi1, acc, q, p, i, r, status, mac, clip, or a VCL name
memory QWORD [N] [FORMAT]   show N quadwords of data memory
set vf3|vi1|QWORD VALUE...  change a register or a quadword: 1.5 is a float, 7 and 0x7 are bits
quit
FORMAT is float, hex, int, or fixed4. Any beginning of a command will do, and an empty line repeats the last.";

/// Where two commands begin alike, the earlier is meant.
const NAMES: [&str; 14] = [
    "step",
    "continue",
    "kick",
    "start",
    "break",
    "breakpoints",
    "delete",
    "list",
    "registers",
    "print",
    "memory",
    "set",
    "quit",
    "help",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Float,
    Hex,
    Int,
    /// With four fraction bits, as the GS takes positions.
    Fixed4,
}

/// A place in micro memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// In pairs.
    Address(u16),
    Label(String),
    Line(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Vf(VfReg),
    Vi(ViReg),
    Memory(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Step(u64),
    Continue,
    Kick,
    Start,
    Break(Option<VuId>, Place),
    Breakpoints,
    Delete(Option<usize>),
    List(Option<Place>),
    Registers(Format),
    Print(String, Format),
    Memory { start: usize, count: usize, format: Format },
    Set(Target, Vec<Float>),
    Quit,
    Help,
}

fn number(text: &str) -> anyhow::Result<usize> {
    let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| usize::from_str_radix(hex, 16));
    parsed.ok().with_context(|| format!("`{text}` is not a number"))
}

fn value(text: &str) -> anyhow::Result<Float> {
    let bits =
        text.parse::<i32>().map(|integer| integer as u32).ok().or_else(|| number(text).ok()?.try_into().ok());
    bits.or_else(|| text.parse().ok().filter(|_| text.contains(['.', 'e'])).map(f32::to_bits))
        .map(Float)
        .with_context(|| format!("`{text}` is not a value"))
}

fn format(text: &str) -> Option<Format> {
    let formats =
        [("float", Format::Float), ("hex", Format::Hex), ("int", Format::Int), ("fixed4", Format::Fixed4)];
    formats.into_iter().find(|(name, _)| *name == text).map(|(_, format)| format)
}

fn place(text: &str) -> anyhow::Result<Place> {
    if let Some(line) = text.strip_prefix(':') {
        return number(line).map(Place::Line);
    }
    if !text.starts_with(|letter: char| letter.is_ascii_digit()) {
        return Ok(Place::Label(text.into()));
    }
    match number(text)? {
        address if address % 8 == 0 && address < VuId::Vu1.memory_bytes() => {
            Ok(Place::Address(address as u16 / 8))
        }
        _ => bail!("no pair is at {text}: addresses are multiples of 8, below 0x4000"),
    }
}

/// The VF or VI register that `text` names.
pub fn register(text: &str) -> Option<Target> {
    let (kind, index) = text.split_at_checked(2)?;
    match (kind.to_ascii_lowercase().as_str(), index.parse().ok()?) {
        ("vf", index @ 0..32) => Some(Target::Vf(VfReg::from_bits(index))),
        ("vi", index @ 0..16) => Some(Target::Vi(ViReg::from_bits(index))),
        _ => None,
    }
}

impl Command {
    /// `None` for a line with no command on it.
    pub fn parse(line: &str) -> anyhow::Result<Option<Self>> {
        let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        let [first, arguments @ ..] = &words[..] else { return Ok(None) };
        let Some(name) = NAMES.into_iter().find(|name| name.starts_with(&first.to_ascii_lowercase())) else {
            let closest = NAMES
                .into_iter()
                .min_by_key(|name| strsim::damerau_levenshtein(name, first))
                .unwrap_or("help");
            bail!("there is no command `{first}`; did you mean `{closest}`? `help` lists them");
        };
        let takes_format = ["registers", "print", "memory"].contains(&name);
        let (format, arguments) =
            match arguments.split_last().and_then(|(last, rest)| Some((format(last)?, rest))) {
                Some(found) if takes_format => found,
                _ => (Format::default(), arguments),
            };
        Ok(Some(match (name, arguments) {
            ("step", []) => Self::Step(1),
            ("step", [count]) => Self::Step(number(count)?.max(1) as u64),
            ("continue", []) => Self::Continue,
            ("kick", []) => Self::Kick,
            ("start", []) => Self::Start,
            ("break", [at]) => Self::Break(None, place(at)?),
            ("break", ["vu0", at]) => Self::Break(Some(VuId::Vu0), place(at)?),
            ("break", ["vu1", at]) => Self::Break(Some(VuId::Vu1), place(at)?),
            ("breakpoints", []) => Self::Breakpoints,
            ("delete", [] | [_]) => Self::Delete(arguments.first().map(|text| number(text)).transpose()?),
            ("list", [] | [_]) => Self::List(arguments.first().map(|text| place(text)).transpose()?),
            ("registers", []) => Self::Registers(format),
            ("print", [name]) => Self::Print((*name).into(), format),
            ("memory", [start]) => Self::Memory { start: number(start)?, count: 1, format },
            ("memory", [start, count]) => {
                Self::Memory { start: number(start)?, count: number(count)?, format }
            }
            ("set", [target, values @ ..]) if (1..=4).contains(&values.len()) => {
                let target = register(target)
                    .or(number(target).ok().map(Target::Memory))
                    .with_context(|| format!("`{target}` is no VF or VI register, and no quadword"))?;
                let values: Vec<_> = values.iter().map(|text| value(text)).collect::<Result<_, _>>()?;
                match (&target, &values[..]) {
                    (&Target::Vf(VfReg::ZERO) | &Target::Vi(ViReg::ZERO), _) => {
                        bail!("that register is a constant")
                    }
                    (Target::Vi(_), [value]) if (-0x8000..=0xFFFF).contains(&(value.0 as i32)) => {}
                    (Target::Vi(_), _) => bail!("a VI register takes one integer of 16 bits"),
                    _ => {}
                }
                Self::Set(target, values)
            }
            ("quit", []) => Self::Quit,
            ("help", _) => Self::Help,
            _ => bail!("usage: {}", HELP.lines().find(|line| line.starts_with(name)).unwrap_or_default()),
        }))
    }
}
