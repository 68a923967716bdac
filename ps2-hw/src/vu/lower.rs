//! The lower instructions.

use super::Immediate::{Imm5, Imm12, Imm15, Imm24};
use super::Operand::*;
use super::Slot::{D, S, T};
use super::{Dest, Fields, Op, Pipe, Resources, Row};

macro_rules! table {
    ($(
        $op:ident $mnemonic:literal $bits:literal $dest:ident $(($fields:ident))? $pipe:ident $latency:literal
        $operands:tt $(reads($($read:ident),*))? $(writes($($write:ident),*))?;
    )*) => {
        /// What a lower instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum LowerOp {
            $($op,)*
        }

        /// Every lower instruction, in the order of [`LowerOp`].
        pub static LOWER: &[Row] = &[$(
            Row {
                mnemonic: $mnemonic,
                op: Op::Lower(LowerOp::$op),
                bits: $bits,
                dest: Dest::$dest $((Fields::$fields))?,
                operands: &$operands,
                reads: Resources::empty() $($(.union(Resources::$read))*)?,
                writes: Resources::empty() $($(.union(Resources::$write))*)?,
                pipe: Pipe::$pipe,
                latency: $latency,
            },
        )*];
    };
}

impl LowerOp {
    pub const fn row(self) -> &'static Row {
        &LOWER[self as usize]
    }
}

table! {
    Nop     "nop"     0x8000_033C None        None      1  [];
    Lq      "lq"      0x0000_0000 Any         LoadStore 4  [VfOut(T), Offset(S)] reads(MEMORY);
    Sq      "sq"      0x0200_0000 Any         LoadStore 4  [VfIn(S), Offset(T)] writes(MEMORY);
    Ilw     "ilw"     0x0800_0000 Any         LoadStore 4  [ViOut(T), Offset(S)] reads(MEMORY);
    Isw     "isw"     0x0A00_0000 Any         LoadStore 4  [ViIn(T), Offset(S)] writes(MEMORY);
    Iaddiu  "iaddiu"  0x1000_0000 None        Ialu      1  [ViOut(T), ViIn(S), Constant(Imm15)];
    Isubiu  "isubiu"  0x1200_0000 None        Ialu      1  [ViOut(T), ViIn(S), Constant(Imm15)];
    Fceq    "fceq"    0x2000_0000 None        Ialu      1  [ViOne, Constant(Imm24)] reads(CLIP);
    Fcset   "fcset"   0x2200_0000 None        Fmac      4  [Constant(Imm24)] writes(CLIP);
    Fcand   "fcand"   0x2400_0000 None        Ialu      1  [ViOne, Constant(Imm24)] reads(CLIP);
    Fcor    "fcor"    0x2600_0000 None        Ialu      1  [ViOne, Constant(Imm24)] reads(CLIP);
    Fseq    "fseq"    0x2800_0000 None        Ialu      1  [ViOut(T), Constant(Imm12)] reads(STATUS);
    Fsset   "fsset"   0x2A00_0000 None        Fmac      4  [Constant(Imm12)] writes(STATUS);
    Fsand   "fsand"   0x2C00_0000 None        Ialu      1  [ViOut(T), Constant(Imm12)] reads(STATUS);
    Fsor    "fsor"    0x2E00_0000 None        Ialu      1  [ViOut(T), Constant(Imm12)] reads(STATUS);
    Fmeq    "fmeq"    0x3000_0000 None        Ialu      1  [ViOut(T), ViIn(S)] reads(MAC);
    Fmand   "fmand"   0x3400_0000 None        Ialu      1  [ViOut(T), ViIn(S)] reads(MAC);
    Fmor    "fmor"    0x3600_0000 None        Ialu      1  [ViOut(T), ViIn(S)] reads(MAC);
    Fcget   "fcget"   0x3800_0000 None        Ialu      1  [ViOut(T)] reads(CLIP);
    B       "b"       0x4000_0000 None        Branch    1  [BranchTarget];
    Bal     "bal"     0x4200_0000 None        Branch    1  [ViOut(T), BranchTarget];
    Jr      "jr"      0x4800_0000 None        Branch    1  [ViIn(S)];
    Jalr    "jalr"    0x4A00_0000 None        Branch    1  [ViOut(T), ViIn(S)];
    Ibeq    "ibeq"    0x5000_0000 None        Branch    1  [ViIn(T), ViIn(S), BranchTarget];
    Ibne    "ibne"    0x5200_0000 None        Branch    1  [ViIn(T), ViIn(S), BranchTarget];
    Ibltz   "ibltz"   0x5800_0000 None        Branch    1  [ViIn(S), BranchTarget];
    Ibgtz   "ibgtz"   0x5A00_0000 None        Branch    1  [ViIn(S), BranchTarget];
    Iblez   "iblez"   0x5C00_0000 None        Branch    1  [ViIn(S), BranchTarget];
    Ibgez   "ibgez"   0x5E00_0000 None        Branch    1  [ViIn(S), BranchTarget];
    Iadd    "iadd"    0x8000_0030 None        Ialu      1  [ViOut(D), ViIn(S), ViIn(T)];
    Isub    "isub"    0x8000_0031 None        Ialu      1  [ViOut(D), ViIn(S), ViIn(T)];
    Iaddi   "iaddi"   0x8000_0032 None        Ialu      1  [ViOut(T), ViIn(S), Constant(Imm5)];
    Iand    "iand"    0x8000_0034 None        Ialu      1  [ViOut(D), ViIn(S), ViIn(T)];
    Ior     "ior"     0x8000_0035 None        Ialu      1  [ViOut(D), ViIn(S), ViIn(T)];
    Move    "move"    0x8000_033C Any         Fmac      4  [VfOut(T), VfIn(S)];
    Mr32    "mr32"    0x8000_033D Any         Fmac      4  [VfOut(T), VfRotated];
    Lqi     "lqi"     0x8000_037C Any         LoadStore 4  [VfOut(T), PostIncrement(S)] reads(MEMORY);
    Sqi     "sqi"     0x8000_037D Any         LoadStore 4  [VfIn(S), PostIncrement(T)] writes(MEMORY);
    Lqd     "lqd"     0x8000_037E Any         LoadStore 4  [VfOut(T), PreDecrement(S)] reads(MEMORY);
    Sqd     "sqd"     0x8000_037F Any         LoadStore 4  [VfIn(S), PreDecrement(T)] writes(MEMORY);
    Div     "div"     0x8000_03BC None        Fdiv      7  [Q, VfScalar(S), VfScalar(T)] writes(Q, STATUS);
    Sqrt    "sqrt"    0x8000_03BD None        Fdiv      7  [Q, VfScalar(T)] writes(Q, STATUS);
    Rsqrt   "rsqrt"   0x8000_03BE None        Fdiv      13 [Q, VfScalar(S), VfScalar(T)] writes(Q, STATUS);
    Waitq   "waitq"   0x8000_03BF None        None      1  [] reads(Q);
    Mtir    "mtir"    0x8000_03FC None        Ialu      1  [ViOut(T), VfScalar(S)];
    Mfir    "mfir"    0x8000_03FD Any         Fmac      4  [VfOut(T), ViIn(S)];
    Ilwr    "ilwr"    0x8000_03FE Any         LoadStore 4  [ViOut(T), Indirect(S)] reads(MEMORY);
    Iswr    "iswr"    0x8000_03FF Any         LoadStore 4  [ViIn(T), Indirect(S)] writes(MEMORY);
    Rnext   "rnext"   0x8000_043C Any         Random    4  [VfOut(T), R] reads(R) writes(R);
    Rget    "rget"    0x8000_043D Any         Random    4  [VfOut(T), R] reads(R);
    Rinit   "rinit"   0x8000_043E None        Random    1  [R, VfScalar(S)] writes(R);
    Rxor    "rxor"    0x8000_043F None        Random    1  [R, VfScalar(S)] reads(R) writes(R);
    Mfp     "mfp"     0x8000_067C Any         Fmac      4  [VfOut(T), P] reads(P);
    Xtop    "xtop"    0x8000_06BC None        Ialu      1  [ViOut(T)];
    Xitop   "xitop"   0x8000_06BD None        Ialu      1  [ViOut(T)];
    Xgkick  "xgkick"  0x8000_06FC None        Xgkick    1  [ViIn(S)] reads(MEMORY);
    Esadd   "esadd"   0x8000_073C Fixed(XYZ)  Efu       11 [P, VfIn(S)] writes(P);
    Ersadd  "ersadd"  0x8000_073D Fixed(XYZ)  Efu       18 [P, VfIn(S)] writes(P);
    Eleng   "eleng"   0x8000_073E Fixed(XYZ)  Efu       18 [P, VfIn(S)] writes(P);
    Erleng  "erleng"  0x8000_073F Fixed(XYZ)  Efu       24 [P, VfIn(S)] writes(P);
    EatanXy "eatanxy" 0x8000_077C Fixed(XY)   Efu       54 [P, VfIn(S)] writes(P);
    EatanXz "eatanxz" 0x8000_077D Fixed(XZ)   Efu       54 [P, VfIn(S)] writes(P);
    Esum    "esum"    0x8000_077E Fixed(XYZW) Efu       12 [P, VfIn(S)] writes(P);
    Esqrt   "esqrt"   0x8000_07BC None        Efu       12 [P, VfScalar(S)] writes(P);
    Ersqrt  "ersqrt"  0x8000_07BD None        Efu       18 [P, VfScalar(S)] writes(P);
    Ercpr   "ercpr"   0x8000_07BE None        Efu       12 [P, VfScalar(S)] writes(P);
    Waitp   "waitp"   0x8000_07BF None        None      1  [] reads(P);
    Esin    "esin"    0x8000_07FC None        Efu       29 [P, VfScalar(S)] writes(P);
    Eatan   "eatan"   0x8000_07FD None        Efu       54 [P, VfScalar(S)] writes(P);
    Eexp    "eexp"    0x8000_07FE None        Efu       44 [P, VfScalar(S)] writes(P);
}
