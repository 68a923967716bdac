//! When each instruction of a block issues: two a cycle, in order, as pipes and operands allow.
//!
//! Every block starts with an empty pipeline. Only a divide still running at its end delays what follows.

use ps2_hw::ee::{Flow, Pipe, Register, Row, Unit, Word};
use ps2_hw::vu::{self, MacroInstruction};

/// What leaving a block costs beyond its instructions. Measured on consoles.
pub(super) const fn branch_penalty(flow: Flow, taken: bool) -> u32 {
    match (flow, taken) {
        (Flow::JumpRegister, _) => 2,
        (_, true) => 1,
        (Flow::Likely, false) => 3,
        (_, false) => 0,
    }
}

/// Something that an instruction may have to wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Resource {
    Register(Register),
    /// One field of a VF register.
    VfField(u8, vu::Field),
    Mac0,
    Mac1,
    FpuDivider,
    VuDivider,
}

/// What one instruction waits for, and what it then holds for how many cycles.
#[derive(Default)]
struct Needs {
    waits_for: Vec<Resource>,
    holds: Vec<(Resource, u32)>,
}

impl Needs {
    fn of(row: &Row, word: Word) -> Self {
        let split = |register| match register {
            Register::Vf(number) => vu::Field::ALL.map(|field| Resource::VfField(number, field)).to_vec(),
            _ => vec![Resource::Register(register)],
        };
        let mut needs = Self::default();
        // Accumulators are forwarded, so a chain of multiply-adds waits only for its unit.
        let accumulates = |register: &Register| match register {
            Register::Acc => true,
            Register::HiLo0 | Register::HiLo1 => row.unit.occupancy() > 1,
            _ => false,
        };
        needs.waits_for.extend(row.reads(word).filter(|register| !accumulates(register)).flat_map(split));
        needs.holds.extend(row.writes(word).flat_map(split).map(|resource| (resource, row.unit.latency())));
        let units: &[_] = match row.unit {
            Unit::Multiply0 | Unit::Divide0 => &[Resource::Mac0],
            Unit::Multiply1 | Unit::Divide1 => &[Resource::Mac1],
            Unit::MultiplyWide | Unit::DivideWide => &[Resource::Mac0, Resource::Mac1],
            Unit::FpuDivide | Unit::FpuRsqrt => &[Resource::FpuDivider],
            _ => &[],
        };
        needs.waits_for.extend(units);
        needs.holds.extend(units.iter().map(|&unit| (unit, row.unit.occupancy())));
        match MacroInstruction::decode(word.into_bits()).filter(|_| row.unit == Unit::Vu0) {
            Some(MacroInstruction::Upper(upper)) => needs.add_vu(upper.row, upper.access()),
            Some(MacroInstruction::Lower(lower)) => needs.add_vu(lower.row, lower.access()),
            _ => {}
        }
        needs
    }

    fn add_vu(&mut self, row: &vu::Row, access: vu::Access) {
        let fields =
            |vf: vu::VfAccess| vf.fields.iter().map(move |f| Resource::VfField(vf.register.into_bits(), f));
        self.waits_for.extend(access.vf_reads.into_iter().flatten().flat_map(fields));
        self.holds
            .extend(access.vf_write.into_iter().flat_map(fields).map(|field| (field, row.latency.into())));
        if row.pipe == vu::Pipe::Fdiv || row.op == vu::Op::Lower(vu::LowerOp::Waitq) {
            self.waits_for.push(Resource::VuDivider);
        }
        if row.pipe == vu::Pipe::Fdiv {
            self.holds.push((Resource::VuDivider, row.latency.into()));
        }
    }
}

#[derive(Default)]
pub(super) struct IssueModel {
    /// The cycle in which the last instruction issued.
    cycle: u32,
    /// The pipes of the instructions that issued in it.
    issued: Vec<Pipe>,
    /// When each busy resource comes free.
    busy: Vec<(Resource, u32)>,
}

impl IssueModel {
    /// Issues the next instruction, and returns its cycle.
    pub fn issue(&mut self, row: &Row, word: Word) -> u32 {
        let (needs, pipe) = (Needs::of(row, word), row.unit.pipe());
        let has_room = match self.issued[..] {
            [] => true,
            [first] => first != pipe || pipe == Pipe::Either,
            _ => false,
        };
        let awaited = self.busy.iter().filter(|(resource, _)| needs.waits_for.contains(resource));
        let cycle = awaited.map(|&(_, free)| free).fold(self.cycle + u32::from(!has_room), u32::max);
        if cycle != self.cycle {
            self.issued.clear();
        }
        self.issued.push(pipe);
        self.cycle = cycle;
        self.busy
            .retain(|&(resource, free)| free > cycle && needs.holds.iter().all(|hold| hold.0 != resource));
        self.busy.extend(needs.holds.iter().map(|&(resource, cycles)| (resource, cycle + cycles)));
        cycle
    }

    /// The cycles that the block takes.
    pub fn cycles(&self) -> u32 {
        let units = self
            .busy
            .iter()
            .filter(|(r, _)| matches!(r, Resource::Mac0 | Resource::Mac1 | Resource::FpuDivider));
        units.map(|&(_, free)| free).fold(self.cycle + 1, u32::max)
    }
}
