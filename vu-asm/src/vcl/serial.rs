//! No scheduling: one instruction to a pair, each waited for. This is what a VCL source means.

use ps2_hw::vu::{LowerOp, Pipe, Resources};

use super::code::{Bundle, Code, Setting};
use super::op::Op;

pub fn schedule(setting: &Setting) -> Code {
    const FLAGS: Resources = Resources::MAC.union(Resources::STATUS).union(Resources::CLIP);
    let mut entry = Vec::new();
    for op in &setting.block.ops {
        let row = op.row;
        let handles_flags =
            op.lower_op().is_some() && (row.reads | row.writes).intersects(FLAGS) && row.pipe != Pipe::Fdiv;
        let (before, after) = match row.pipe {
            _ if handles_flags => (3, row.latency - 1),
            Pipe::Branch | Pipe::Xgkick => (1, 1),
            _ if op.is(LowerOp::Ilw) || op.is(LowerOp::Ilwr) => (0, row.latency - 1),
            _ => (0, 0),
        };
        entry.resize(entry.len() + before, Bundle::default());
        entry.push(Bundle::of(op.clone()));
        entry.resize(entry.len() + usize::from(after), Bundle::default());
        let wait = [LowerOp::Waitq, LowerOp::Waitp];
        entry.extend(op.unit().map(|(unit, _)| Bundle::of(Op::lower(wait[unit], [None; 3], &op.line))));
    }
    if setting.block.stop.is_some() {
        entry.resize(entry.len() + 2, Bundle::default());
    }
    Code { cycles: entry.len(), entry, ..Code::default() }
}
