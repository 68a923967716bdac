//! When to stop, and the conversation while stopped.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, bail};
use emu_core::vu::{Vu, VuId};
use ps2_hw::vu::{LowerOp, Pair};
use vu_asm::SourceMap;

use super::command::{Command, HELP, Place, Target};
use super::view::View;

const LONGEST_LINE: u64 = 4096;

/// What ends the present run, besides a breakpoint.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Steps(VuId, u64),
    Kick,
    Start,
    Breakpoint,
    Quit,
}

struct Breakpoint {
    number: usize,
    unit: VuId,
    place: Place,
}

pub struct Debugger {
    pub map: SourceMap,
    pub interrupt: crate::interrupt::Interrupt,
    pub has_faulty_script: bool,
    commands: Box<dyn BufRead>,
    /// A person types the commands. Otherwise they are shown, so that the output reads the same.
    is_typed: bool,
    last: Option<Command>,
    goal: Goal,
    breakpoints: Vec<Breakpoint>,
    made: usize,
    error: Option<io::Error>,
}

impl Debugger {
    pub fn new(commands: Box<dyn BufRead>, is_typed: bool) -> Self {
        let (map, last, breakpoints, made, error) = Default::default();
        Self {
            map,
            interrupt: Default::default(),
            has_faulty_script: false,
            commands,
            is_typed,
            last,
            goal: Goal::Start,
            breakpoints,
            made,
            error,
        }
    }

    pub fn has_quit(&self) -> bool {
        self.goal == Goal::Quit
    }

    pub fn finish(&mut self) -> anyhow::Result<()> {
        self.error.take().map_or(Ok(()), Err).context("cannot go on talking")
    }

    fn check<T: Default>(&mut self, result: io::Result<T>) -> T {
        result.unwrap_or_else(|error| {
            (self.error, self.goal) = (Some(error), Goal::Quit);
            T::default()
        })
    }

    pub fn say(&mut self, text: &str) {
        self.check(writeln!(io::stdout(), "{}", text.trim_end()));
    }

    pub fn before_pair(&mut self, vu: &mut Vu) {
        let pair = Pair::from_bits(vu.micro()[usize::from(vu.pc())]);
        let has_arrived = match &mut self.goal {
            Goal::Quit => return,
            Goal::Steps(unit, left) if *unit == vu.id() => {
                *left -= 1;
                *left == 0
            }
            Goal::Kick => {
                !pair.upper.i() && pair.lower.decode().is_some_and(|lower| lower.op == LowerOp::Xgkick)
            }
            Goal::Start => vu.has_just_started(),
            Goal::Steps(..) | Goal::Breakpoint => false,
        };
        let view = View { vu, map: &self.map };
        let hit =
            self.breakpoints.iter().find(|point| point.unit == vu.id() && view.is_at(vu.pc(), &point.place));
        if has_arrived || hit.is_some() || self.interrupt.is_raised() {
            let reason = hit.map_or(String::new(), |point| format!("breakpoint {}: ", point.number));
            let text = format!("{reason}{}", view.position());
            self.say(&text);
            self.converse(vu);
        }
    }

    /// For a microprogram that runs alone: its results can be looked at.
    pub fn after_end(&mut self, vu: &mut Vu) {
        self.say(&format!("the program has ended, at cycle {}", vu.now().0));
        self.converse(vu);
    }

    /// Takes commands until one makes the machine go on.
    fn converse(&mut self, vu: &mut Vu) {
        while !self.has_quit() {
            let prompt = format!("({:?}) ", vu.id()).to_lowercase();
            if self.is_typed {
                self.check(write!(io::stdout(), "{prompt}").and_then(|()| io::stdout().flush()));
            }
            let mut line = Vec::new();
            let read = (&mut self.commands).take(LONGEST_LINE).read_until(b'\n', &mut line);
            if self.check(read) == 0 {
                return self.goal = Goal::Quit;
            }
            let line = crate::files::decode(&line);
            let parsed =
                Command::parse(&line).map(|command| command.or(self.last.take().filter(|_| self.is_typed)));
            if !self.is_typed && !matches!(parsed, Ok(None)) {
                self.say(&format!("{prompt}{}", line.trim()));
            }
            match parsed.and_then(|command| command.map_or(Ok(None), |command| self.obey(command, vu))) {
                Ok(Some(goal)) if !self.has_quit() => {
                    self.interrupt.clear();
                    return self.goal = goal;
                }
                Ok(_) => {}
                Err(error) => {
                    self.has_faulty_script |= !self.is_typed;
                    self.say(&format!("error: {error:#}"));
                }
            }
        }
    }

    /// Returns where to run to, if the command is to run.
    fn obey(&mut self, command: Command, vu: &mut Vu) -> anyhow::Result<Option<Goal>> {
        self.last = Some(command.clone());
        let view = View { vu, map: &self.map };
        let text = match command {
            Command::Step(count) => return Ok(Some(Goal::Steps(vu.id(), count))),
            Command::Continue => return Ok(Some(Goal::Breakpoint)),
            Command::Kick => return Ok(Some(Goal::Kick)),
            Command::Start => return Ok(Some(Goal::Start)),
            Command::Quit => return Ok(Some(Goal::Quit)),
            Command::Break(unit, place) => {
                view.check_known(&place)?;
                self.made += 1;
                let point = Breakpoint { number: self.made, unit: unit.unwrap_or(vu.id()), place };
                let text = point.describe();
                self.breakpoints.push(point);
                text
            }
            Command::Breakpoints if self.breakpoints.is_empty() => "there are none".into(),
            Command::Breakpoints => self.breakpoints.iter().map(|point| point.describe() + "\n").collect(),
            Command::Delete(number) => {
                let before = self.breakpoints.len();
                self.breakpoints.retain(|point| number.is_some_and(|number| point.number != number));
                format!("deleted {}", before - self.breakpoints.len())
            }
            Command::List(place) => view.listing(place.as_ref())?,
            Command::Registers(format) => view.registers(format),
            Command::Print(name, format) => view.named(&name, format)?,
            Command::Memory { start, count, format } => view.memory(start, count, format)?,
            Command::Set(target, values) => {
                let over =
                    |old: [_; 4]| std::array::from_fn(|field| *values.get(field).unwrap_or(&old[field]));
                match target {
                    Target::Vf(register) => vu.regs.set_vf(register, over(vu.regs.vf(register))),
                    Target::Vi(register) => vu.regs.set_vi(register, values[0].0 as u16),
                    Target::Memory(index) => {
                        let Some(qword) = vu.data_mut().get_mut(index) else {
                            bail!("data memory ends before {index}")
                        };
                        *qword = bytemuck::cast(over(bytemuck::cast(*qword)));
                    }
                }
                return Ok(None);
            }
            Command::Help => HELP.into(),
        };
        self.say(&text);
        Ok(None)
    }
}

impl Breakpoint {
    fn describe(&self) -> String {
        let place = match &self.place {
            Place::Address(pair) => format!("{:#06x}", 8 * pair),
            Place::Label(label) => label.clone(),
            Place::Line(line) => format!("line {line}"),
        };
        format!("breakpoint {} on {} at {place}", self.number, format!("{:?}", self.unit).to_uppercase())
    }
}
