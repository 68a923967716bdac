//! The upper instructions.

use super::Operand::{Acc, I, Q, VfBroadcast, VfIn, VfOut};
use super::Slot::{D, S, T};
use super::{Dest, Field, Fields, Op, Operand, Pipe, Resources, Row};

/// What an upper instruction does: `target = operation(fs, second)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UpperOp {
    pub operation: Operation,
    pub second: Second,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Madd,
    Msub,
    Max,
    Mini,
    OpMula,
    OpMsub,
    Abs,
    /// To fixed point, with this many fraction bits.
    Ftoi(u8),
    /// From fixed point, with this many fraction bits.
    Itof(u8),
    Clip,
    Nop,
}

/// The operand that goes with `fs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Second {
    None,
    /// `ft`
    Vector,
    /// One field of `ft`, for all.
    Broadcast(Field),
    I,
    Q,
}

/// Where the result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    None,
    Fd,
    Ft,
    Acc,
}

const fn operands(second: Second, target: Target) -> &'static [Operand] {
    match (target, second) {
        (Target::None, Second::None) => &[],
        (Target::None, _) => &[VfIn(S), VfBroadcast],
        (Target::Ft, _) | (_, Second::None) => &[VfOut(T), VfIn(S)],
        (Target::Fd, Second::Vector) => &[VfOut(D), VfIn(S), VfIn(T)],
        (Target::Fd, Second::Broadcast(_)) => &[VfOut(D), VfIn(S), VfBroadcast],
        (Target::Fd, Second::I) => &[VfOut(D), VfIn(S), I],
        (Target::Fd, Second::Q) => &[VfOut(D), VfIn(S), Q],
        (Target::Acc, Second::Vector) => &[Acc, VfIn(S), VfIn(T)],
        (Target::Acc, Second::Broadcast(_)) => &[Acc, VfIn(S), VfBroadcast],
        (Target::Acc, Second::I) => &[Acc, VfIn(S), I],
        (Target::Acc, Second::Q) => &[Acc, VfIn(S), Q],
    }
}

/// The upper half is regular: all the rest of a row follows from its operation.
const fn row(mnemonic: &'static str, bits: u32, operation: Operation, second: Second, target: Target) -> Row {
    use Operation::*;
    let flags = Resources::MAC.union(Resources::STATUS);
    let (mut reads, mut writes) = match operation {
        Add | Sub | Mul | OpMula => (Resources::empty(), flags),
        Madd | Msub | OpMsub => (Resources::ACC, flags),
        Clip => (Resources::CLIP, Resources::CLIP),
        Max | Mini | Abs | Ftoi(_) | Itof(_) | Nop => (Resources::empty(), Resources::empty()),
    };
    match second {
        Second::I => reads = reads.union(Resources::I),
        Second::Q => reads = reads.union(Resources::Q),
        _ => {}
    }
    if matches!(target, Target::Acc) {
        writes = writes.union(Resources::ACC);
    }
    let (dest, pipe, latency) = match operation {
        Nop => (Dest::None, Pipe::None, 1),
        OpMula | OpMsub | Clip => (Dest::Fixed(Fields::XYZ), Pipe::Fmac, 4),
        _ => (Dest::Any, Pipe::Fmac, 4),
    };
    let op = Op::Upper(UpperOp { operation, second, target });
    Row { mnemonic, op, bits, dest, operands: operands(second, target), reads, writes, pipe, latency }
}

macro_rules! table {
    (
        broadcast { $($stem:literal $first:literal $by:ident $to:ident;)* }
        $($mnemonic:literal $bits:literal $operation:ident $(($point:literal))?
          $second:ident $(($field:ident))? $target:ident;)*
    ) => {
        &[
            $(
                row(concat!($stem, "x"), $first, Operation::$by, Second::Broadcast(Field::X), Target::$to),
                row(concat!($stem, "y"), $first + 1, Operation::$by, Second::Broadcast(Field::Y), Target::$to),
                row(concat!($stem, "z"), $first + 2, Operation::$by, Second::Broadcast(Field::Z), Target::$to),
                row(concat!($stem, "w"), $first + 3, Operation::$by, Second::Broadcast(Field::W), Target::$to),
            )*
            $(row(
                $mnemonic,
                $bits,
                Operation::$operation $(($point))?,
                Second::$second $((Field::$field))?,
                Target::$target,
            ),)*
        ]
    };
}

/// Every upper instruction.
pub static UPPER: &[Row] = table! {
    broadcast {
        "add"    0x000 Add   Fd;
        "sub"    0x004 Sub   Fd;
        "madd"   0x008 Madd  Fd;
        "msub"   0x00C Msub  Fd;
        "max"    0x010 Max   Fd;
        "mini"   0x014 Mini  Fd;
        "mul"    0x018 Mul   Fd;
        "adda"   0x03C Add   Acc;
        "suba"   0x07C Sub   Acc;
        "madda"  0x0BC Madd  Acc;
        "msuba"  0x0FC Msub  Acc;
        "mula"   0x1BC Mul   Acc;
    }
    "mulq"   0x01C Mul      Q            Fd;
    "maxi"   0x01D Max      I            Fd;
    "muli"   0x01E Mul      I            Fd;
    "minii"  0x01F Mini     I            Fd;
    "addq"   0x020 Add      Q            Fd;
    "maddq"  0x021 Madd     Q            Fd;
    "addi"   0x022 Add      I            Fd;
    "maddi"  0x023 Madd     I            Fd;
    "subq"   0x024 Sub      Q            Fd;
    "msubq"  0x025 Msub     Q            Fd;
    "subi"   0x026 Sub      I            Fd;
    "msubi"  0x027 Msub     I            Fd;
    "add"    0x028 Add      Vector       Fd;
    "madd"   0x029 Madd     Vector       Fd;
    "mul"    0x02A Mul      Vector       Fd;
    "max"    0x02B Max      Vector       Fd;
    "sub"    0x02C Sub      Vector       Fd;
    "msub"   0x02D Msub     Vector       Fd;
    "opmsub" 0x02E OpMsub   Vector       Fd;
    "mini"   0x02F Mini     Vector       Fd;
    "itof0"  0x13C Itof(0)  None         Ft;
    "itof4"  0x13D Itof(4)  None         Ft;
    "itof12" 0x13E Itof(12) None         Ft;
    "itof15" 0x13F Itof(15) None         Ft;
    "ftoi0"  0x17C Ftoi(0)  None         Ft;
    "ftoi4"  0x17D Ftoi(4)  None         Ft;
    "ftoi12" 0x17E Ftoi(12) None         Ft;
    "ftoi15" 0x17F Ftoi(15) None         Ft;
    "mulaq"  0x1FC Mul      Q            Acc;
    "abs"    0x1FD Abs      None         Ft;
    "mulai"  0x1FE Mul      I            Acc;
    "clipw"  0x1FF Clip     Broadcast(W) None;
    "addaq"  0x23C Add      Q            Acc;
    "maddaq" 0x23D Madd     Q            Acc;
    "addai"  0x23E Add      I            Acc;
    "maddai" 0x23F Madd     I            Acc;
    "subaq"  0x27C Sub      Q            Acc;
    "msubaq" 0x27D Msub     Q            Acc;
    "subai"  0x27E Sub      I            Acc;
    "msubai" 0x27F Msub     I            Acc;
    "adda"   0x2BC Add      Vector       Acc;
    "madda"  0x2BD Madd     Vector       Acc;
    "mula"   0x2BE Mul      Vector       Acc;
    "suba"   0x2FC Sub      Vector       Acc;
    "msuba"  0x2FD Msub     Vector       Acc;
    "opmula" 0x2FE OpMula   Vector       Acc;
    "nop"    0x2FF Nop      None         None;
};
