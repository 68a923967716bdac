//! When each instruction of a block issues: two a cycle, in order, as units and operands allow.
//!
//! The rules and figures are those that ARMSX2's authors fitted to a console. Where they differ from the manual,
//! they win. A block starts with an empty pipeline, and only a divide still running at its end delays what
//! follows. A block that loops to itself is timed as it runs once it has settled.

use arrayvec::ArrayVec;
use ps2_hw::ee::{Flow, Op, Operand, Register, Row, Unit, Word};
use ps2_hw::vu::{self, MacroInstruction};

use super::Instruction;

/// What leaving a block costs beyond its instructions.
pub(super) const fn branch_penalty(flow: Flow, taken: bool) -> u32 {
    match (flow, taken) {
        (Flow::JumpRegister, _) => 2,
        (_, true) => 1,
        (Flow::Likely, false) => 3,
        (_, false) => 0,
    }
}

/// What JR costs more if the instruction before it loaded its register.
const JUMP_AFTER_LOAD: u32 = 3;

/// Gives each instruction its cycle, and returns the block's length without its branch's penalty.
pub(super) fn time_block(instructions: &mut [Instruction], loops_to_itself: bool) -> u32 {
    let mut model = IssueModel::default();
    let mut start = 0;
    if loops_to_itself {
        for instruction in instructions.iter() {
            model.issue(instruction);
        }
        start = model.end() + branch_penalty(Flow::Branch, true);
        model.resume_at(start);
    }
    for instruction in instructions.iter_mut() {
        instruction.cycle = (model.issue(instruction) - start) as u16;
    }
    let is_late_jump = |pair: &[Instruction]| {
        let (load, jump) = (pair[0].op.row(), pair[1].op.row());
        let target = Register::Gpr(pair[1].word.rs());
        let is_load = load.unit == Unit::Load || load.op == Op::Mfc0;
        jump.flow == Flow::JumpRegister
            && is_load
            && load.writes(pair[0].word).any(|written| written == target)
    };
    let late = if instructions.windows(2).any(is_late_jump) { JUMP_AFTER_LOAD } else { 0 };
    model.end() - start + late
}

/// What decides whether two instructions can issue together.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer,
    Branch,
    /// Moves to and from HI, LO and SA.
    Special,
    /// It takes both integer pipelines.
    Multimedia,
    LoadStore,
    /// The FPU, VU0, and moves to and from them.
    Coprocessor,
    /// It issues alone, and takes this many cycles.
    Serial(u32),
}

impl Class {
    fn of(row: &Row, word: Word) -> Self {
        /// The bit of SYNC that makes it SYNC.P.
        const PIPELINE: u32 = 1 << 10;
        match (row.op, row.unit) {
            (Op::Sync, _) if word.into_bits() & PIPELINE != 0 => Self::Serial(5),
            (Op::Eret, _) => Self::Serial(6),
            (Op::Cfc1 | Op::Ctc1, _) => Self::Serial(4),
            (Op::Cache | Op::Tlbp, _) => Self::Serial(3),
            (Op::Pref | Op::Ei, _) => Self::Serial(2),
            (Op::Mfc0, _) | (_, Unit::System) => Self::Serial(1),
            (_, Unit::Branch) => Self::Branch,
            (_, Unit::Load | Unit::Store) => Self::LoadStore,
            (_, Unit::Mmi | Unit::MultiplyWide | Unit::DivideWide) => Self::Multimedia,
            (_, Unit::CopMove | Unit::Fpu | Unit::FpuDivide | Unit::FpuRsqrt | Unit::Vu0) => {
                Self::Coprocessor
            }
            (_, Unit::Alu | Unit::ShiftAmount) if !(row.hidden_reads | row.hidden_writes).is_empty() => {
                Self::Special
            }
            _ => Self::Integer,
        }
    }

    fn pairs_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Serial(_), _) | (_, Self::Serial(_)) => false,
            (Self::Multimedia, partner) | (partner, Self::Multimedia) => {
                matches!(partner, Self::LoadStore | Self::Coprocessor)
            }
            _ => self != other || self == Self::Integer,
        }
    }
}

/// Something that an instruction may have to wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Resource {
    Register(Register),
    /// One field of a VF register.
    VfField(u8, vu::Field),
    Vi(u8),
    Mac0,
    Mac1,
    FpuDivider,
    VuDivider,
}

impl Resource {
    fn of(register: Register) -> ArrayVec<Self, 4> {
        match register {
            Register::Vf(number) => vu::Field::ALL.map(|field| Self::VfField(number, field)).into(),
            _ => [Self::Register(register)].into_iter().collect(),
        }
    }

    fn is_unit(self) -> bool {
        matches!(self, Self::Mac0 | Self::Mac1 | Self::FpuDivider | Self::VuDivider)
    }
}

/// Cycles from an instruction's issue until it has written `register`.
fn latency(row: &Row, register: Register) -> u32 {
    let is_hi_or_lo = matches!(register, Register::HiLo0 | Register::HiLo1);
    match (row.op, row.unit, register) {
        (_, Unit::Fpu, Register::Condition) => 6,
        (_, Unit::Load, Register::Fpr(_) | Register::Vf(_)) => 3,
        (_, Unit::MultiplyWide, _) if is_hi_or_lo => 3,
        (_, Unit::Alu | Unit::Mmi, _) if is_hi_or_lo => 2,
        (Op::Movz | Op::Movn | Op::Mtsa, ..) => 2,
        (Op::Mfc0, ..) => 1,
        _ => row.unit.latency(),
    }
}

/// How many cycles before its issue an instruction needs `register`.
fn lead(row: &Row, register: Register) -> u32 {
    match (row.unit, register) {
        (Unit::Store, Register::Fpr(_) | Register::Vf(_)) => 2,
        (Unit::CopMove, Register::Fpr(_) | Register::Vf(_)) => 1,
        _ => 0,
    }
}

/// Resources, each with a number of cycles. The most are the fields of two VF registers and a few more.
type Claims = ArrayVec<(Resource, u32), 16>;

/// What one instruction needs of the machine.
struct Needs {
    class: Class,
    /// What it waits for, and how many cycles longer.
    waits_for: Claims,
    /// What it then holds, and for how many cycles.
    holds: Claims,
}

impl Needs {
    fn of(row: &Row, word: Word) -> Self {
        let mut needs = Self { class: Class::of(row, word), waits_for: Claims::new(), holds: Claims::new() };
        // A chain of multiply-adds waits only for its unit, and LWL and its kin merge without waiting.
        let is_forwarded = |register: &Register| match *register {
            Register::Acc => true,
            Register::HiLo0 | Register::HiLo1 => row.unit.occupancy() > 1,
            Register::Gpr(gpr) => {
                row.unit == Unit::Load && row.operands[0] == Operand::RtInOut && gpr != word.rs()
            }
            _ => false,
        };
        for register in row.reads(word).filter(|register| !is_forwarded(register)) {
            needs
                .waits_for
                .extend(Resource::of(register).into_iter().map(|part| (part, lead(row, register))));
        }
        for register in row.writes(word) {
            needs.holds.extend(Resource::of(register).into_iter().map(|part| (part, latency(row, register))));
        }
        let units: &[_] = match row.unit {
            Unit::Multiply0 | Unit::Divide0 => &[Resource::Mac0],
            Unit::Multiply1 | Unit::Divide1 => &[Resource::Mac1],
            Unit::MultiplyWide | Unit::DivideWide => &[Resource::Mac0, Resource::Mac1],
            Unit::FpuDivide | Unit::FpuRsqrt => &[Resource::FpuDivider],
            _ => &[],
        };
        needs.waits_for.extend(units.iter().map(|&unit| (unit, 0)));
        needs.holds.extend(units.iter().map(|&unit| (unit, row.unit.occupancy())));

        let control = Resource::Vi(word.fs() as u8);
        match row.op {
            Op::Cfc2 => needs.waits_for.push((control, 1)),
            Op::Ctc2 => needs.holds.push((control, row.unit.latency())),
            Op::Cop2 => match MacroInstruction::decode(word.into_bits()) {
                Some(MacroInstruction::Upper(upper)) => needs.add_vu(upper.row, upper.access()),
                Some(MacroInstruction::Lower(lower)) => needs.add_vu(lower.row, lower.access()),
                _ => {}
            },
            _ => {}
        }
        needs
    }

    fn add_vu(&mut self, row: &vu::Row, access: vu::Access) {
        /// In macro mode an integer result goes the whole way down the pipeline too.
        const VI_LATENCY: u32 = 4;
        let fields =
            |vf: vu::VfAccess| vf.fields.iter().map(move |f| Resource::VfField(vf.register.into_bits(), f));
        let integer = |vi: vu::ViReg| Resource::Vi(vi.into_bits());
        let floats = access.vf_reads.into_iter().flatten().flat_map(fields);
        let integers = access.vi_reads.into_iter().flatten().map(integer);
        self.waits_for.extend(floats.chain(integers).map(|resource| (resource, 0)));
        self.holds
            .extend(access.vf_write.into_iter().flat_map(fields).map(|field| (field, row.latency.into())));
        self.holds.extend(access.vi_write.map(|vi| (integer(vi), VI_LATENCY)));
        if row.op == vu::Op::Lower(vu::LowerOp::Waitq) {
            self.class = Class::Serial(3);
            self.waits_for.push((Resource::VuDivider, 0));
        }
        if row.pipe == vu::Pipe::Fdiv {
            self.waits_for.push((Resource::VuDivider, 0));
            self.holds.push((Resource::VuDivider, row.latency.into()));
        }
    }
}

#[derive(Default)]
struct IssueModel {
    /// The first cycle in which nothing has issued.
    next: u32,
    /// The last instruction, if it issued alone in the cycle before that.
    single: Option<Needs>,
    /// When each resource that has been used comes free.
    busy: Vec<(Resource, u32)>,
}

impl IssueModel {
    /// Issues the next instruction, and returns its cycle.
    fn issue(&mut self, instruction: &Instruction) -> u32 {
        /// The most that an operand is needed early by.
        const LONGEST_LEAD: u32 = 2;
        let needs = Needs::of(instruction.op.row(), instruction.word);
        let free_at = |&(resource, lead): &(Resource, u32)| {
            self.busy.iter().find(|busy| busy.0 == resource).map(|&(_, free)| free + lead)
        };
        let ready = needs.waits_for.iter().filter_map(free_at).max().unwrap_or(0);
        let holds = |resource: Resource| needs.holds.iter().any(|hold| hold.0 == resource);
        let is_paired = self.single.take().is_some_and(|first| {
            let writes_the_same = first.holds.iter().any(|hold| holds(hold.0));
            ready < self.next && first.class.pairs_with(needs.class) && !writes_the_same
        });
        let cycle = if is_paired { self.next - 1 } else { self.next.max(ready) };

        self.busy.retain(|&(resource, free)| free + LONGEST_LEAD > cycle && !holds(resource));
        self.busy.extend(needs.holds.iter().map(|&(resource, cycles)| (resource, cycle + cycles)));
        self.next = cycle + if let Class::Serial(cycles) = needs.class { cycles } else { 1 };
        self.single = (!is_paired).then_some(needs);
        cycle
    }

    /// Lets time pass in which nothing issues.
    fn resume_at(&mut self, cycle: u32) {
        self.next = cycle;
        self.single = None;
    }

    /// When the block is done. A unit that is nearly free holds nothing up.
    fn end(&self) -> u32 {
        let dividers =
            self.busy.iter().filter(|&&(resource, free)| resource.is_unit() && free > self.next + 2);
        dividers.map(|&(_, free)| free).fold(self.next, u32::max)
    }
}
