//! VCL's statements, collected into blocks.

use ps2_hw::vu::{Field, Fields, LowerOp, Operand, Row, Upper};

use super::flow::{Block, Live, Stop};
use super::op::{Class, Op, Var};
use super::resolve::Variables;
use super::{Program, Scheduled};
use crate::diagnostic::{Fault, Report, Result};
use crate::expr::{Expr, Symbols};
use crate::source::Line;
use crate::syntax::{self, Constant, Half, Instruction, Mnemonic, Register, RegisterKind};
use crate::{Options, Unit, text};

/// An instruction's constant, which waits until the program's symbols are all known.
pub(super) struct Pending {
    pub block: usize,
    pub index: usize,
    pub kind: Constant,
    pub expr: Expr,
}

/// The registers that `in_hw_` and `out_hw_` may name.
const SPECIALS: &[(&str, Var)] = &[
    ("acc", Var::Acc),
    ("clip", Var::Clip),
    ("mac", Var::Mac),
    ("i", Var::I),
    ("p", Var::P),
    ("q", Var::Q),
    ("r", Var::R),
];

/// Reads one program.
pub struct Reader {
    pub(super) blocks: Vec<Block>,
    pub(super) variables: Variables,
    pub(super) constants: Vec<Pending>,
    /// From `.name`.
    pub names: Vec<(String, Line)>,
    /// Each name that `in_vf` and its kin tie to a register, with that register.
    pub(super) bindings: Vec<(Var, Var)>,
    /// The labels that the tags of a `jr` say it may go to.
    pub(super) jump_targets: Vec<(String, Line)>,
    /// What `in_hw_q` and its kin declare.
    inherited: Live,
    pub(super) has_enter: bool,
    /// The `.vsm` line, until its `.endvsm`.
    hand_pairing: Option<Line>,
    /// What `.init_vf` and `.init_vi` gave and `.rem_vf` and `.rem_vi` took, by class.
    given: [Option<u32>; 2],
    removed: [u32; 2],
    epoch: u32,
    instructions: usize,
    /// Between `--exit` and `--endexit`, the block that ended.
    exit: Option<usize>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            blocks: vec![Block { is_entry: true, ..Block::default() }],
            variables: Variables::default(),
            constants: Vec::new(),
            names: Vec::new(),
            bindings: Vec::new(),
            jump_targets: Vec::new(),
            inherited: Live::default(),
            has_enter: false,
            hand_pairing: None,
            given: [None; 2],
            removed: [0; 2],
            epoch: 0,
            instructions: 0,
            exit: None,
        }
    }
}

impl Reader {
    pub fn has_code(&self) -> bool {
        self.instructions > 0
            || self.blocks.iter().any(|block| block.stop.is_some() || block.is_hand_paired())
    }

    /// Whether it has a name and code, and that code cannot run on into what comes next.
    pub fn is_complete(&self) -> bool {
        let is_empty =
            |block: &&Block| block.ops.is_empty() && block.stop.is_none() && !block.is_hand_paired();
        let last = self.blocks.iter().rfind(|block| !is_empty(block));
        !self.names.is_empty() && last.is_some_and(|block| !block.falls_through())
    }

    /// A reader for the next program of the source, which may use the same registers.
    pub fn successor(&self) -> Self {
        Self { given: self.given, removed: self.removed, ..Self::default() }
    }

    /// Refuses to read on once the program cannot fit, even if half of it should prove dead.
    pub fn check_size(&self, unit: Unit) -> Result<()> {
        let is_too_large = self.instructions > 4 * unit.pairs() || self.blocks.len() > 2 * unit.pairs();
        if is_too_large { Err(unit.too_large()) } else { Ok(()) }
    }

    /// Hands back the labels of a program that turned out to have no code.
    pub fn take_labels(&mut self) -> Vec<(String, Line)> {
        self.blocks.iter_mut().flat_map(|block| std::mem::take(&mut block.labels)).collect()
    }

    pub(super) fn current(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("there is always a block")
    }

    /// Starts a block, unless the current one is still empty.
    fn start_block(&mut self) -> &mut Block {
        let block = self.current();
        if !block.ops.is_empty() || block.stop.is_some() || block.is_hand_paired() {
            self.blocks.push(Block::default());
        }
        self.current()
    }

    pub fn label(&mut self, name: String, line: &Line) -> Result<()> {
        self.check_delay_slot()?;
        let block = self.start_block();
        block.labels.push((name, line.clone()));
        block.has_barrier = false;
        Ok(())
    }

    fn check_delay_slot(&self) -> Result<()> {
        match self.awaits_delay_slot() {
            true => Err(Fault::new("the hand-paired branch before this needs a pair for its delay slot")),
            false => Ok(()),
        }
    }

    pub(super) fn push(&mut self, op: Op) {
        let op = Op { epoch: self.epoch, ..op };
        self.instructions += 1;
        self.current().ops.push(op);
    }

    /// Acts on the line if it is one of VCL's own directives.
    pub fn directive(&mut self, line: &Line) -> Result<bool> {
        let dashed = line.text.trim_start().strip_prefix("--");
        let (word, operand) = text::head(dashed.unwrap_or(&line.text));
        let lower = word.to_ascii_lowercase();
        let class = if lower.contains("_vi") { Class::Integer } else { Class::Float };
        let (stem, letters) =
            lower.split_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((&lower, "xyzw"));
        match (dashed.is_some(), stem) {
            (true, _) if self.hand_pairing.is_some() => {
                return Err(Fault::new(format!("`--{word}` cannot stand among hand-paired code")).at(word));
            }
            (true, "enter") => {
                self.has_enter = true;
                self.start_block().is_entry = true;
            }
            (true, "cont") => self.stop(Stop::Continue, line),
            (true, "exit" | "exitm") => {
                self.exit = Some(self.blocks.len() - 1);
                self.stop(Stop::Exit, line);
            }
            (true, "endexit") => self.exit = None,
            (true, "barrier") => {
                self.epoch += 1;
                self.current().has_barrier = true;
            }
            (true, "loopcs" | "loopmincountminsafe") => self.current().pipeline = Some(line.clone()),
            // The loops made here are right for any count, so they need no promises about it.
            (true, "endenter" | "loopextra" | "loopabs") => {}
            (true, _) => {
                let known =
                    ["enter", "endenter", "exit", "endexit", "cont", "barrier", "LoopCS", "LoopExtra"];
                return Err(Fault::new(format!("unknown directive `--{word}`")).at(word).suggest(known));
            }
            (_, ".syntax" | ".noaligns" | ".unique" | ".vu_work_area" | "xin_hw" | "xout_hw") => {}
            (_, ".name") => self.names.push((text::symbol(operand)?.to_owned(), line.clone())),
            (_, ".init_vf_all" | ".init_vi_all") => self.given[class as usize] = Some(!0),
            (_, ".init_vf" | ".init_vi") => {
                *self.given[class as usize].get_or_insert(0) |= register_set(operand, class)?
            }
            (_, ".rem_vf" | ".rem_vi") => self.removed[class as usize] |= register_set(operand, class)?,
            (_, "in_vf" | "in_vi" | "out_vf" | "out_vi") => {
                let fields = syntax::fields(letters).ok_or_else(|| Fault::expected("fields", letters))?;
                self.interface(operand, class, fields, lower.starts_with("in"), line)?
            }
            (_, word) if word.starts_with("in_hw_") => {
                let var = text::keyword(SPECIALS, &word["in_hw_".len()..]);
                var.into_iter().for_each(|var| self.inherited.add(var, var.whole()));
            }
            (_, word) if word.starts_with("out_hw_") => {
                let var = text::keyword(SPECIALS, &word["out_hw_".len()..]);
                let var =
                    var.ok_or_else(|| Fault::new("only ACC, CLIP, MAC, I, P, Q and R can be handed on"))?;
                self.exit_block()?.results.add(var, var.whole());
            }
            (_, ".vsm" | ".raw") => {
                self.start_block();
                self.hand_pairing = Some(line.clone());
            }
            (_, ".endvsm" | ".endraw") => {
                self.hand_pairing
                    .take()
                    .ok_or_else(|| Fault::new(format!("`{word}` ends no block")).at(word))?;
                self.check_delay_slot()?;
                self.start_block();
            }
            (_, ".vsmloop" | ".rawloop") => {
                return Err(Fault::new(format!("`{word}` blocks are not supported"))
                    .at(word)
                    .hint("write one instruction a line, with `--LoopCS`"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn stop(&mut self, stop: Stop, line: &Line) {
        self.current().stop = Some((stop, line.clone()));
        self.start_block();
    }

    fn exit_block(&mut self) -> Result<&mut Block> {
        let index = self.exit.ok_or_else(|| Fault::new("this belongs between `--exit` and `--endexit`"))?;
        Ok(&mut self.blocks[index])
    }

    /// `in_vf name (vf01)` and its kin, which become copies.
    fn interface(
        &mut self,
        operand: &str,
        class: Class,
        fields: Fields,
        is_input: bool,
        line: &Line,
    ) -> Result<()> {
        let parts = operand.strip_suffix(')').and_then(|text| text.split_once('('));
        let (name, register) = parts.unwrap_or((operand, operand));
        let register = hardware_register(register, class).map_err(|fault| match parts {
            Some(_) => fault,
            None => Fault::expected("a name and a register, as in `scale (vf01)`", operand),
        });
        let register = Var::new(class, register?);
        let Some(name) = self.variables.get(&Register::parse(name.trim())?, class)? else { return Ok(()) };
        let fields = fields & name.whole();
        let copy = |to, from| (name != register).then(|| Op::copy(to, from, fields, line));
        if is_input {
            copy(name, register).into_iter().for_each(|op| self.push(op));
        } else {
            let block = self.exit_block()?;
            block.ops.extend(copy(register, name));
            block.results.add(register, fields);
        }
        self.bindings.extend(name.is_named().then_some((name, register)));
        Ok(())
    }

    pub fn instruction(&mut self, line: &Line, symbols: &Symbols, unit: Unit) -> Result<()> {
        if self.hand_pairing.is_some() {
            // A half that has been read may still be refused. Its constant then has no instruction to go into.
            let constants = self.constants.len();
            return self.pair(line, symbols, unit).inspect_err(|_| self.constants.truncate(constants));
        }
        let op = self.operation(&line.text, line, symbols, unit)?;
        self.add(op);
        Ok(())
    }

    /// Reads the instruction that is to go next in the current block.
    pub(super) fn operation(&mut self, text: &str, line: &Line, symbols: &Symbols, unit: Unit) -> Result<Op> {
        let (mnemonic, operands) = Mnemonic::parse(text)?;
        let (operands, tags) = operands.split_once(':').unwrap_or((operands, ""));
        let operands = text::list(operands);
        let row = select(mnemonic.name, &operands)?;
        unit.check(row, mnemonic.name)?;
        let instruction =
            Instruction::parse(row, &mnemonic, &operands).map_err(|fault| match is_pair(&operands) {
                true => Fault::new("VCL takes one instruction a line")
                    .hint("a source in pairs should be named .vsm"),
                false => fault,
            })?;
        let bits = Upper::from_bits(instruction.word);
        if Half::of(row) == Half::Upper && (bits.e() || bits.i()) {
            let fault = Fault::new("the scheduler sets the E and I bits itself").at(mnemonic.flags);
            return Err(fault.hint("write `--exit`, `--cont` or `loi`"));
        }
        let mut op = Op::new(row, instruction.word, [None; 3], line);
        if op.is(LowerOp::Jr) || op.is(LowerOp::Jalr) {
            let labels = tags.split(':').map(str::trim).filter(|label| !label.is_empty());
            self.jump_targets.extend(labels.map(|label| (label.to_owned(), line.clone())));
        } else if op.addressing().is_some() || op.is(LowerOp::Xgkick) {
            op.tag = (!tags.is_empty())
                .then(|| text::symbol(tags.trim()))
                .transpose()?
                .map(|tag| tag.to_lowercase().into());
        } else if !tags.is_empty() {
            return Err(Fault::new("only a load, a store or a jump takes a tag").at(tags));
        }
        let mut registers = instruction.registers.iter();
        for (position, operand) in row.operands.iter().enumerate() {
            if let Some((_, register)) =
                (operand.slot().is_some() || *operand == Operand::ViOne).then(|| registers.next()).flatten()
            {
                let class = if row.operand_fields(*operand, op.word).is_some() {
                    Class::Float
                } else {
                    Class::Integer
                };
                op.vars[position] = self.variables.get(register, class)?;
            }
        }
        if let Some((kind, text)) = instruction.constant {
            let expr = match kind {
                Constant::Loi => symbols.bind(Expr::parse_float(text)?, None)?,
                _ => symbols.expression(text, None)?,
            };
            let (block, index) = (self.blocks.len() - 1, self.current().ops.len());
            self.constants.push(Pending { block, index, kind, expr });
        }
        Ok(op)
    }

    fn add(&mut self, mut op: Op) {
        // Anything less itself is zero, since there is no NaN. Not reading the name keeps its life short.
        if op.row.mnemonic == "sub" && op.vars[1] == op.vars[2] && op.vars[1].is_some_and(Var::is_named) {
            op.vars[1..].fill(None);
        }
        // Waiting is the scheduler's business.
        if op.is(LowerOp::Waitq) || op.is(LowerOp::Waitp) {
            return;
        }
        // A clipping test can only write vi01, so a name gets a copy of that.
        let named_result = op.vars[0].filter(|&var| op.row.operands[0] == Operand::ViOne && var != Var::VI01);
        let copy = named_result.map(|var| Op::copy(var, Var::VI01, var.whole(), &op.line));
        if copy.is_some() {
            op.vars[0] = Some(Var::VI01);
        }
        let ends_block = op.is_branch();
        [op].into_iter().chain(copy).for_each(|op| self.push(op));
        if ends_block {
            self.start_block();
        }
    }

    /// Schedules the program. `is_global` tells which labels others may start it at.
    pub fn finish(
        mut self,
        symbols: &Symbols,
        is_global: impl Fn(&str) -> bool,
        options: &Options,
        report: &mut Report,
    ) -> Option<Scheduled> {
        if let Some(line) = &self.hand_pairing {
            report.error(line, Fault::new("no `.endvsm` ends this block"));
            return None;
        }
        let last = self.blocks.iter().rev().find_map(Block::last_line).cloned().unwrap_or_else(Line::nowhere);
        self.current().stop = Some((Stop::EndOfSource, last.clone()));
        for block in &mut self.blocks {
            block.is_entry |= block.labels.iter().any(|(name, _)| is_global(name));
        }
        let pool = [(Class::Float, !1), (Class::Integer, 0xFFFE)].map(|(class, all): (_, u32)| {
            all & self.given[class as usize].unwrap_or(all) & !self.removed[class as usize]
        });
        self.resolve(symbols, pool, report);
        if report.errors > 0 {
            return None;
        }
        let mut program = Program {
            blocks: self.blocks,
            names: self.variables.names,
            pool,
            inherited: self.inherited,
            unit: options.unit,
        };
        super::flow::join_loops(&mut program.blocks);
        super::flow::link(&mut program.blocks, report);
        super::trace::refuse_others(&mut program.blocks, report);
        program.compile(options, report).map_err(|fault| report.error(&last, fault)).ok()
    }
}

/// Whether the operands run on into a second instruction.
fn is_pair(operands: &[&str]) -> bool {
    let mut later_words = operands.iter().flat_map(|operand| operand.split_whitespace().skip(1));
    later_words.any(|word| Half::Lower.row(text::split_while(word, text::is_word).0).is_some())
}

/// The row for a mnemonic, which may leave to its operands the `a` of ACC, a broadcast, I, Q or a step.
fn select(name: &str, operands: &[&str]) -> Result<&'static Row> {
    let row = |name: &str| Half::Upper.row(name).or(Half::Lower.row(name));
    let written = row(name).ok_or_else(|| {
        Fault::new(format!("unknown instruction or macro `{name}`")).at(name).suggest(syntax::mnemonics())
    })?;
    let mut name = written.mnemonic.to_owned();
    match operands {
        [_, address] if address.contains("++") => name.push('i'),
        [_, address] if address.contains("(--") => name.push('d'),
        [first, _, last] if Half::of(written) == Half::Upper => {
            let stem = ["madd", "msub", "add", "sub", "mul"].into_iter().find(|stem| name.starts_with(stem));
            if let Some(stem) =
                stem.filter(|_| syntax::accumulator(first).is_some() && written.operands[0] != Operand::Acc)
            {
                name.insert(stem.len(), 'a');
            }
            let fields = Register::parse(last).ok().and_then(|register| register.fields);
            let field = Field::ALL.into_iter().find(|&field| fields == Some(field.into()));
            match last.to_ascii_lowercase().as_str() {
                _ if !matches!(written.operands.last(), Some(Operand::VfIn(_))) => {}
                letter @ ("i" | "q") => name += letter,
                _ => name.extend(field.map(Field::letter)),
            }
        }
        _ => {}
    }
    Ok(row(&name).unwrap_or(written))
}

fn hardware_register(text: &str, class: Class) -> Result<u32> {
    match (Register::parse(text.trim())?.kind, class) {
        (RegisterKind::Vf(number @ 1..), Class::Float)
        | (RegisterKind::Vi(number @ 1..16), Class::Integer) => Ok(number.into()),
        (_, Class::Float) => Err(Fault::expected("a register from vf01 to vf31", text)),
        (_, Class::Integer) => Err(Fault::expected("a register from vi01 to vi15", text)),
    }
}

/// `vf01-vf08, vf12` as bits.
fn register_set(list: &str, class: Class) -> Result<u32> {
    text::list(list).into_iter().try_fold(0, |set, item| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        Ok((hardware_register(first, class)?..=hardware_register(last, class)?)
            .fold(set, |set, number| set | 1 << number))
    })
}
