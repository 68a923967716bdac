//! A stopped VU, as text.

use std::fmt::Write;

use anyhow::{Context, bail};
use emu_core::Float;
use emu_core::vu::{Vector, Vu};
use ps2_hw::vu::{Fields, Pair, VfReg, ViReg};
use vu_asm::{Origin, ProgramMap, Register, SourceMap};

use super::command::{self, Format, Place, Target};

/// How many pairs a listing shows before its place, and after.
const CONTEXT: (u16, u16) = (3, 6);

pub struct View<'a> {
    pub vu: &'a Vu,
    pub map: &'a SourceMap,
}

fn scalar(value: Float, format: Format) -> String {
    match format {
        Format::Float if value.to_f64().abs() > f32::MAX.into() => format!("{:.7e}", value.to_f64()),
        Format::Float => format!("{:?}", value.to_f64() as f32),
        Format::Hex => format!("{:08x}", value.0),
        Format::Int => (value.0 as i32).to_string(),
        Format::Fixed4 => (f64::from(value.0 as i32) / 16.0).to_string(),
    }
}

fn vector(value: Vector, fields: Fields, format: Format) -> String {
    fields.iter().map(|field| format!(" {:>13}", scalar(value[field.index()], format))).collect()
}

/// The lines that a pair's two halves came from.
fn origins(program: &ProgramMap, pair: usize) -> impl Iterator<Item = &Origin> {
    let (upper, lower) = (program.upper_source(pair).next(), program.lower_source(pair).next());
    let is_same =
        |lower: &&Origin| upper.is_some_and(|upper| (&upper.path, upper.line) == (&lower.path, lower.line));
    upper.into_iter().chain(lower.filter(|lower| !is_same(lower)))
}

impl View<'_> {
    /// The known program that the pair at `address` is part of, and its place in it.
    fn source(&self, address: u16) -> Option<(&ProgramMap, usize)> {
        self.map.find(bytemuck::cast_slice(self.vu.micro()), Pair::BYTES * usize::from(address))
    }

    pub fn is_at(&self, address: u16, place: &Place) -> bool {
        let fits = |program: &ProgramMap, pair| match place {
            Place::Label(label) => program.labels().any(|known| known == (label, pair)),
            _ => program
                .upper_source(pair)
                .chain(program.lower_source(pair))
                .any(|origin| *place == Place::Line(origin.line)),
        };
        match place {
            Place::Address(wanted) => *wanted == address,
            _ => self.source(address).is_some_and(|(program, pair)| fits(program, pair)),
        }
    }

    /// Refuses a label or a line that no known program has, loaded or not.
    pub fn check_known(&self, place: &Place) -> anyhow::Result<()> {
        let mut programs = self.map.programs().iter();
        match place {
            Place::Address(_) => {}
            _ if self.map.programs().is_empty() => {
                bail!("no source is known: give an address, or start with --map")
            }
            Place::Label(label)
                if !programs.any(|program| program.labels().any(|(known, _)| known == label)) =>
            {
                bail!("no program has the label `{label}`")
            }
            &Place::Line(line) => {
                let has_line = |program: &ProgramMap| {
                    (0..program.pairs().len())
                        .flat_map(|pair| program.upper_source(pair).chain(program.lower_source(pair)))
                        .any(|origin| origin.line == line)
                };
                programs
                    .find(|program| has_line(program))
                    .with_context(|| format!("no instruction is on line {line}"))?;
            }
            Place::Label(_) => {}
        }
        Ok(())
    }

    fn pair(&self, address: u16) -> String {
        let mut text = String::new();
        let source = self.source(address);
        for (label, _) in
            source.iter().flat_map(|&(program, pair)| program.labels().filter(move |label| label.1 == pair))
        {
            _ = writeln!(text, "{label}:");
        }
        let arrow = if address == self.vu.pc() { "=>" } else { "  " };
        _ = writeln!(
            text,
            "{arrow} {:#06x}  {}",
            8 * address,
            Pair::from_bits(self.vu.micro()[usize::from(address)])
        );
        text
    }

    /// Where the VU stands, with the source of its next pair.
    pub fn position(&self) -> String {
        let stall = match self.vu.next_stall() {
            0 => String::new(),
            cycles => format!("; this pair stalls for {cycles}"),
        };
        let name = format!("{:?}", self.vu.id()).to_uppercase();
        let mut text = format!("{name} at cycle {}{stall}\n{}", self.vu.now().0, self.pair(self.vu.pc()));
        for origin in self.source(self.vu.pc()).into_iter().flat_map(|(program, pair)| origins(program, pair))
        {
            let file = origin.path.file_name().unwrap_or_default().display();
            _ = writeln!(text, "   {file}:{}: {}", origin.line, origin.text.trim());
        }
        text
    }

    pub fn listing(&self, place: Option<&Place>) -> anyhow::Result<String> {
        let pairs = self.vu.micro().len() as u16;
        let middle =
            place.map_or(Some(self.vu.pc()), |place| (0..pairs).find(|&address| self.is_at(address, place)));
        let middle = middle.context("that place is not in this VU's micro memory")?;
        Ok((middle.saturating_sub(CONTEXT.0)..pairs.min(middle + CONTEXT.1 + 1))
            .map(|address| self.pair(address))
            .collect())
    }

    /// The VCL names that are live at the pc.
    fn names(&self) -> Vec<(&str, Register)> {
        self.source(self.vu.pc()).map_or(Vec::new(), |(program, pair)| program.names(pair).collect())
    }

    fn register(&self, register: Register, format: Format) -> String {
        let (label, value) = match register {
            Register::Vf(vf, Fields::XYZW) => {
                (vf.to_string(), vector(self.vu.regs.vf(vf), Fields::XYZW, format))
            }
            Register::Vf(vf, fields) => {
                (format!("{vf}{fields}"), vector(self.vu.regs.vf(vf), fields, format))
            }
            Register::Vi(vi) => {
                (vi.to_string(), format!(" {:>13} {:#06x}", self.vu.regs.vi(vi) as i16, self.vu.regs.vi(vi)))
            }
        };
        let names: String = (self.names().into_iter())
            .filter(|&(_, held)| match (held, register) {
                (Register::Vf(a, held), Register::Vf(b, shown)) => a == b && held.intersects(shown),
                (Register::Vi(a), Register::Vi(b)) => a == b,
                _ => false,
            })
            .map(|(name, _)| format!("  {name}"))
            .collect();
        format!("{label:7}{value}{names}\n")
    }

    fn special(&self, name: &str, format: Format) -> Option<String> {
        let regs = &self.vu.regs;
        let one = |value| vector([value; 4], Fields::X, format);
        let value = match name {
            "acc" => vector(regs.acc, Fields::XYZW, format),
            "q" => one(regs.q),
            "p" => one(regs.p),
            "i" => one(regs.i),
            "r" => format!(" {:>#13x}", regs.r),
            "status" => format!(" {:>#13x}", regs.status.into_bits()),
            "mac" => format!(" {:>#13x}", regs.mac.into_bits()),
            "clip" => format!(" {:>#13x}", regs.clip),
            _ => return None,
        };
        Some(format!("{name:7}{value}\n"))
    }

    pub fn registers(&self, format: Format) -> String {
        let regs = &self.vu.regs;
        let vf = (1..32).map(VfReg::from_bits).filter(|&vf| regs.vf(vf) != Vector::default());
        let vi = (1..16).map(ViReg::from_bits).filter(|&vi| regs.vi(vi) != 0).map(Register::Vi);
        let general = vf
            .map(|vf| Register::Vf(vf, Fields::XYZW))
            .chain(vi)
            .map(|register| self.register(register, format));
        let special = ["acc", "q", "p", "i", "r", "status", "mac", "clip"]
            .into_iter()
            .filter_map(|name| self.special(name, format));
        general.chain(special).collect()
    }

    pub fn named(&self, name: &str, format: Format) -> anyhow::Result<String> {
        let held: String = self
            .names()
            .iter()
            .filter(|held| held.0 == name)
            .map(|held| self.register(held.1, format))
            .collect();
        match command::register(name) {
            _ if !held.is_empty() => Ok(held),
            Some(Target::Vf(vf)) => Ok(self.register(Register::Vf(vf, Fields::XYZW), format)),
            Some(Target::Vi(vi)) => Ok(self.register(Register::Vi(vi), format)),
            _ => self
                .special(&name.to_ascii_lowercase(), format)
                .with_context(|| format!("`{name}` is no register, and no name that is live here")),
        }
    }

    pub fn memory(&self, start: usize, count: usize, format: Format) -> anyhow::Result<String> {
        let data = self.vu.data();
        let qwords = data
            .get(start..)
            .filter(|rest| !rest.is_empty())
            .with_context(|| format!("data memory has {} quadwords", data.len()))?;
        let line =
            |(index, &qword)| format!("{index:<7}{}\n", vector(bytemuck::cast(qword), Fields::XYZW, format));
        Ok((start..).zip(qwords).take(count).map(line).collect())
    }
}
