//! Every instruction of the R5900, in the order of the primary opcodes.

use super::{Flow, Hidden, Operand, Row, Unit, Word};

/// A pattern and the mask of the bits that it fixes. The processor ignores the fields that it does not use.
type Encoding = (u32, u32);

const fn primary(opcode: u32) -> Encoding {
    (opcode << 26, 0x3F << 26)
}

const fn with((pattern, mask): Encoding, value: u32, shift: u32, bits: u32) -> Encoding {
    (pattern | (value << shift), mask | (((1 << bits) - 1) << shift))
}

const fn special(function: u32) -> Encoding {
    with(primary(0x00), function, 0, 6)
}

const fn regimm(rt: u32) -> Encoding {
    with(primary(0x01), rt, 16, 5)
}

const fn cop(number: u32, rs: u32) -> Encoding {
    with(primary(0x10 + number), rs, 21, 5)
}

const fn cop_branch(number: u32, rt: u32) -> Encoding {
    with(cop(number, 0x08), rt, 16, 5)
}

const fn cop_op(number: u32, rs: u32, function: u32) -> Encoding {
    with(cop(number, rs), function, 0, 6)
}

const fn mmi(function: u32) -> Encoding {
    with(primary(0x1C), function, 0, 6)
}

const fn mmi_group(function: u32, sa: u32) -> Encoding {
    with(mmi(function), sa, 6, 5)
}

const VU0_MACRO: Encoding = with(primary(0x12), 1, 25, 1);

macro_rules! instructions {
    ($($op:ident $mnemonic:literal $encoding:expr, [$($operand:ident)*] $unit:ident
        $(flow $flow:ident)? $(reads $reads:ident)? $(writes $writes:ident)?;)*) => {
        /// An instruction, named after its mnemonic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($op,)* }

        /// The table, indexed by [`Op`].
        pub static ROWS: &[Row] = &[$(Row {
            op: Op::$op,
            mnemonic: $mnemonic,
            pattern: $encoding.0,
            mask: $encoding.1,
            operands: &[$(Operand::$operand),*],
            unit: Unit::$unit,
            flow: [$(Flow::$flow,)? Flow::Next][0],
            hidden_reads: [$(Hidden::$reads,)? Hidden::empty()][0],
            hidden_writes: [$(Hidden::$writes,)? Hidden::empty()][0],
        },)*];
    };
}

instructions! {
    // SPECIAL
    Sll "sll" special(0x00), [RdOut Rt Shift] Alu;
    Srl "srl" special(0x02), [RdOut Rt Shift] Alu;
    Sra "sra" special(0x03), [RdOut Rt Shift] Alu;
    Dsll "dsll" special(0x38), [RdOut Rt Shift] Alu;
    Dsrl "dsrl" special(0x3a), [RdOut Rt Shift] Alu;
    Dsra "dsra" special(0x3b), [RdOut Rt Shift] Alu;
    Dsll32 "dsll32" special(0x3c), [RdOut Rt Shift] Alu;
    Dsrl32 "dsrl32" special(0x3e), [RdOut Rt Shift] Alu;
    Dsra32 "dsra32" special(0x3f), [RdOut Rt Shift] Alu;
    Sllv "sllv" special(0x04), [RdOut Rt Rs] Alu;
    Srlv "srlv" special(0x06), [RdOut Rt Rs] Alu;
    Srav "srav" special(0x07), [RdOut Rt Rs] Alu;
    Dsllv "dsllv" special(0x14), [RdOut Rt Rs] Alu;
    Dsrlv "dsrlv" special(0x16), [RdOut Rt Rs] Alu;
    Dsrav "dsrav" special(0x17), [RdOut Rt Rs] Alu;
    Add "add" special(0x20), [RdOut Rs Rt] Alu;
    Addu "addu" special(0x21), [RdOut Rs Rt] Alu;
    Sub "sub" special(0x22), [RdOut Rs Rt] Alu;
    Subu "subu" special(0x23), [RdOut Rs Rt] Alu;
    And "and" special(0x24), [RdOut Rs Rt] Alu;
    Or "or" special(0x25), [RdOut Rs Rt] Alu;
    Xor "xor" special(0x26), [RdOut Rs Rt] Alu;
    Nor "nor" special(0x27), [RdOut Rs Rt] Alu;
    Slt "slt" special(0x2a), [RdOut Rs Rt] Alu;
    Sltu "sltu" special(0x2b), [RdOut Rs Rt] Alu;
    Dadd "dadd" special(0x2c), [RdOut Rs Rt] Alu;
    Daddu "daddu" special(0x2d), [RdOut Rs Rt] Alu;
    Dsub "dsub" special(0x2e), [RdOut Rs Rt] Alu;
    Dsubu "dsubu" special(0x2f), [RdOut Rs Rt] Alu;
    Movz "movz" special(0x0a), [RdOut Rs Rt] Alu;
    Movn "movn" special(0x0b), [RdOut Rs Rt] Alu;
    Jr "jr" special(0x08), [Rs] Branch flow JumpRegister;
    Jalr "jalr" special(0x09), [RdOut Rs] Branch flow JumpRegister;
    Syscall "syscall" special(0x0c), [] System flow Barrier;
    Break "break" special(0x0d), [] System flow Barrier;
    Sync "sync" special(0x0f), [] System;
    Mfhi "mfhi" special(0x10), [RdOut] Alu reads HILO0;
    Mthi "mthi" special(0x11), [Rs] Alu writes HILO0;
    Mflo "mflo" special(0x12), [RdOut] Alu reads HILO0;
    Mtlo "mtlo" special(0x13), [Rs] Alu writes HILO0;
    Mult "mult" special(0x18), [RdOut Rs Rt] Multiply0 writes HILO0;
    Multu "multu" special(0x19), [RdOut Rs Rt] Multiply0 writes HILO0;
    Div "div" special(0x1a), [Rs Rt] Divide0 writes HILO0;
    Divu "divu" special(0x1b), [Rs Rt] Divide0 writes HILO0;
    Mfsa "mfsa" special(0x28), [RdOut] ShiftAmount reads SA;
    Mtsa "mtsa" special(0x29), [Rs] ShiftAmount writes SA;
    Tge "tge" special(0x30), [Rs Rt] Alu;
    Tgeu "tgeu" special(0x31), [Rs Rt] Alu;
    Tlt "tlt" special(0x32), [Rs Rt] Alu;
    Tltu "tltu" special(0x33), [Rs Rt] Alu;
    Teq "teq" special(0x34), [Rs Rt] Alu;
    Tne "tne" special(0x36), [Rs Rt] Alu;

    // REGIMM
    Bltz "bltz" regimm(0x00), [Rs BranchTarget] Branch flow Branch;
    Bgez "bgez" regimm(0x01), [Rs BranchTarget] Branch flow Branch;
    Bltzl "bltzl" regimm(0x02), [Rs BranchTarget] Branch flow Likely;
    Bgezl "bgezl" regimm(0x03), [Rs BranchTarget] Branch flow Likely;
    Bltzal "bltzal" regimm(0x10), [Rs BranchTarget] Branch flow Branch writes RA;
    Bgezal "bgezal" regimm(0x11), [Rs BranchTarget] Branch flow Branch writes RA;
    Bltzall "bltzall" regimm(0x12), [Rs BranchTarget] Branch flow Likely writes RA;
    Bgezall "bgezall" regimm(0x13), [Rs BranchTarget] Branch flow Likely writes RA;
    Tgei "tgei" regimm(0x08), [Rs Signed] Alu;
    Tgeiu "tgeiu" regimm(0x09), [Rs Signed] Alu;
    Tlti "tlti" regimm(0x0a), [Rs Signed] Alu;
    Tltiu "tltiu" regimm(0x0b), [Rs Signed] Alu;
    Teqi "teqi" regimm(0x0c), [Rs Signed] Alu;
    Tnei "tnei" regimm(0x0e), [Rs Signed] Alu;
    Mtsab "mtsab" regimm(0x18), [Rs Signed] ShiftAmount writes SA;
    Mtsah "mtsah" regimm(0x19), [Rs Signed] ShiftAmount writes SA;

    // Jumps, branches and immediates
    J "j" primary(0x02), [JumpTarget] Branch flow Jump;
    Jal "jal" primary(0x03), [JumpTarget] Branch flow Jump writes RA;
    Beq "beq" primary(0x04), [Rs Rt BranchTarget] Branch flow Branch;
    Bne "bne" primary(0x05), [Rs Rt BranchTarget] Branch flow Branch;
    Blez "blez" primary(0x06), [Rs BranchTarget] Branch flow Branch;
    Bgtz "bgtz" primary(0x07), [Rs BranchTarget] Branch flow Branch;
    Addi "addi" primary(0x08), [RtOut Rs Signed] Alu;
    Addiu "addiu" primary(0x09), [RtOut Rs Signed] Alu;
    Slti "slti" primary(0x0a), [RtOut Rs Signed] Alu;
    Sltiu "sltiu" primary(0x0b), [RtOut Rs Signed] Alu;
    Andi "andi" primary(0x0c), [RtOut Rs Unsigned] Alu;
    Ori "ori" primary(0x0d), [RtOut Rs Unsigned] Alu;
    Xori "xori" primary(0x0e), [RtOut Rs Unsigned] Alu;
    Lui "lui" primary(0x0f), [RtOut Unsigned] Alu;

    // COP0
    Mfc0 "mfc0" cop(0, 0x00), [RtOut Control] CopMove;
    Mtc0 "mtc0" cop(0, 0x04), [Rt Control] System flow Barrier;
    Bc0f "bc0f" cop_branch(0, 0), [BranchTarget] Branch flow Branch;
    Bc0t "bc0t" cop_branch(0, 1), [BranchTarget] Branch flow Branch;
    Bc0fl "bc0fl" cop_branch(0, 2), [BranchTarget] Branch flow Likely;
    Bc0tl "bc0tl" cop_branch(0, 3), [BranchTarget] Branch flow Likely;
    Tlbr "tlbr" cop_op(0, 0x10, 0x01), [] System;
    Tlbwi "tlbwi" cop_op(0, 0x10, 0x02), [] System flow Barrier;
    Tlbwr "tlbwr" cop_op(0, 0x10, 0x06), [] System flow Barrier;
    Tlbp "tlbp" cop_op(0, 0x10, 0x08), [] System;
    Eret "eret" cop_op(0, 0x10, 0x18), [] System flow Barrier;
    Ei "ei" cop_op(0, 0x10, 0x38), [] System flow Barrier;
    Di "di" cop_op(0, 0x10, 0x39), [] System flow Barrier;

    // COP1
    Mfc1 "mfc1" cop(1, 0x00), [RtOut Fs] CopMove;
    Cfc1 "cfc1" cop(1, 0x02), [RtOut Control] CopMove reads CONDITION;
    Mtc1 "mtc1" cop(1, 0x04), [Rt FsOut] CopMove;
    Ctc1 "ctc1" cop(1, 0x06), [Rt Control] CopMove writes CONDITION;
    Bc1f "bc1f" cop_branch(1, 0), [BranchTarget] Branch flow Branch reads CONDITION;
    Bc1t "bc1t" cop_branch(1, 1), [BranchTarget] Branch flow Branch reads CONDITION;
    Bc1fl "bc1fl" cop_branch(1, 2), [BranchTarget] Branch flow Likely reads CONDITION;
    Bc1tl "bc1tl" cop_branch(1, 3), [BranchTarget] Branch flow Likely reads CONDITION;
    AddS "add.s" cop_op(1, 0x10, 0x00), [FdOut Fs Ft] Fpu;
    SubS "sub.s" cop_op(1, 0x10, 0x01), [FdOut Fs Ft] Fpu;
    MulS "mul.s" cop_op(1, 0x10, 0x02), [FdOut Fs Ft] Fpu;
    MaxS "max.s" cop_op(1, 0x10, 0x28), [FdOut Fs Ft] Fpu;
    MinS "min.s" cop_op(1, 0x10, 0x29), [FdOut Fs Ft] Fpu;
    DivS "div.s" cop_op(1, 0x10, 0x03), [FdOut Fs Ft] FpuDivide;
    SqrtS "sqrt.s" cop_op(1, 0x10, 0x04), [FdOut Ft] FpuDivide;
    RsqrtS "rsqrt.s" cop_op(1, 0x10, 0x16), [FdOut Fs Ft] FpuRsqrt;
    AbsS "abs.s" cop_op(1, 0x10, 0x05), [FdOut Fs] Fpu;
    MovS "mov.s" cop_op(1, 0x10, 0x06), [FdOut Fs] Fpu;
    NegS "neg.s" cop_op(1, 0x10, 0x07), [FdOut Fs] Fpu;
    CvtWS "cvt.w.s" cop_op(1, 0x10, 0x24), [FdOut Fs] Fpu;
    AddaS "adda.s" cop_op(1, 0x10, 0x18), [Fs Ft] Fpu writes ACC;
    SubaS "suba.s" cop_op(1, 0x10, 0x19), [Fs Ft] Fpu writes ACC;
    MulaS "mula.s" cop_op(1, 0x10, 0x1a), [Fs Ft] Fpu writes ACC;
    MaddS "madd.s" cop_op(1, 0x10, 0x1c), [FdOut Fs Ft] Fpu reads ACC;
    MsubS "msub.s" cop_op(1, 0x10, 0x1d), [FdOut Fs Ft] Fpu reads ACC;
    MaddaS "madda.s" cop_op(1, 0x10, 0x1e), [Fs Ft] Fpu reads ACC writes ACC;
    MsubaS "msuba.s" cop_op(1, 0x10, 0x1f), [Fs Ft] Fpu reads ACC writes ACC;
    CFS "c.f.s" cop_op(1, 0x10, 0x30), [Fs Ft] Fpu writes CONDITION;
    CEqS "c.eq.s" cop_op(1, 0x10, 0x32), [Fs Ft] Fpu writes CONDITION;
    CLtS "c.lt.s" cop_op(1, 0x10, 0x34), [Fs Ft] Fpu writes CONDITION;
    CLeS "c.le.s" cop_op(1, 0x10, 0x36), [Fs Ft] Fpu writes CONDITION;
    CvtSW "cvt.s.w" cop_op(1, 0x14, 0x20), [FdOut Fs] Fpu;

    // COP2. `cop2` stands for every macro instruction: the VU's table has those.
    Qmfc2 "qmfc2" cop(2, 0x01), [RtOut Vs] CopMove;
    Cfc2 "cfc2" cop(2, 0x02), [RtOut Control] CopMove;
    Qmtc2 "qmtc2" cop(2, 0x05), [Rt VsOut] CopMove;
    Ctc2 "ctc2" cop(2, 0x06), [Rt Control] CopMove;
    Bc2f "bc2f" cop_branch(2, 0), [BranchTarget] Branch flow Branch;
    Bc2t "bc2t" cop_branch(2, 1), [BranchTarget] Branch flow Branch;
    Bc2fl "bc2fl" cop_branch(2, 2), [BranchTarget] Branch flow Likely;
    Bc2tl "bc2tl" cop_branch(2, 3), [BranchTarget] Branch flow Likely;
    Cop2 "cop2" VU0_MACRO, [] Vu0;

    // Likely branches, doubleword immediates
    Beql "beql" primary(0x14), [Rs Rt BranchTarget] Branch flow Likely;
    Bnel "bnel" primary(0x15), [Rs Rt BranchTarget] Branch flow Likely;
    Blezl "blezl" primary(0x16), [Rs BranchTarget] Branch flow Likely;
    Bgtzl "bgtzl" primary(0x17), [Rs BranchTarget] Branch flow Likely;
    Daddi "daddi" primary(0x18), [RtOut Rs Signed] Alu;
    Daddiu "daddiu" primary(0x19), [RtOut Rs Signed] Alu;
    Ldl "ldl" primary(0x1a), [RtInOut Memory] Load;
    Ldr "ldr" primary(0x1b), [RtInOut Memory] Load;

    // MMI
    Madd "madd" mmi(0x00), [RdOut Rs Rt] Multiply0 reads HILO0 writes HILO0;
    Maddu "maddu" mmi(0x01), [RdOut Rs Rt] Multiply0 reads HILO0 writes HILO0;
    Madd1 "madd1" mmi(0x20), [RdOut Rs Rt] Multiply1 reads HILO1 writes HILO1;
    Maddu1 "maddu1" mmi(0x21), [RdOut Rs Rt] Multiply1 reads HILO1 writes HILO1;
    Plzcw "plzcw" mmi(0x04), [RdOut Rs] Mmi;
    Mfhi1 "mfhi1" mmi(0x10), [RdOut] Alu reads HILO1;
    Mthi1 "mthi1" mmi(0x11), [Rs] Alu writes HILO1;
    Mflo1 "mflo1" mmi(0x12), [RdOut] Alu reads HILO1;
    Mtlo1 "mtlo1" mmi(0x13), [Rs] Alu writes HILO1;
    Mult1 "mult1" mmi(0x18), [RdOut Rs Rt] Multiply1 writes HILO1;
    Multu1 "multu1" mmi(0x19), [RdOut Rs Rt] Multiply1 writes HILO1;
    Div1 "div1" mmi(0x1a), [Rs Rt] Divide1 writes HILO1;
    Divu1 "divu1" mmi(0x1b), [Rs Rt] Divide1 writes HILO1;
    PmfhlLw "pmfhl.lw" mmi_group(0x30, 0x00), [RdOut] Mmi reads HILO;
    PmfhlUw "pmfhl.uw" mmi_group(0x30, 0x01), [RdOut] Mmi reads HILO;
    PmfhlSlw "pmfhl.slw" mmi_group(0x30, 0x02), [RdOut] Mmi reads HILO;
    PmfhlLh "pmfhl.lh" mmi_group(0x30, 0x03), [RdOut] Mmi reads HILO;
    PmfhlSh "pmfhl.sh" mmi_group(0x30, 0x04), [RdOut] Mmi reads HILO;
    PmthlLw "pmthl.lw" mmi_group(0x31, 0x00), [Rs] Mmi writes HILO;
    Psllh "psllh" mmi(0x34), [RdOut Rt Shift] Mmi;
    Psrlh "psrlh" mmi(0x36), [RdOut Rt Shift] Mmi;
    Psrah "psrah" mmi(0x37), [RdOut Rt Shift] Mmi;
    Psllw "psllw" mmi(0x3c), [RdOut Rt Shift] Mmi;
    Psrlw "psrlw" mmi(0x3e), [RdOut Rt Shift] Mmi;
    Psraw "psraw" mmi(0x3f), [RdOut Rt Shift] Mmi;
    Paddw "paddw" mmi_group(0x08, 0x00), [RdOut Rs Rt] Mmi;
    Psubw "psubw" mmi_group(0x08, 0x01), [RdOut Rs Rt] Mmi;
    Pcgtw "pcgtw" mmi_group(0x08, 0x02), [RdOut Rs Rt] Mmi;
    Pmaxw "pmaxw" mmi_group(0x08, 0x03), [RdOut Rs Rt] Mmi;
    Paddh "paddh" mmi_group(0x08, 0x04), [RdOut Rs Rt] Mmi;
    Psubh "psubh" mmi_group(0x08, 0x05), [RdOut Rs Rt] Mmi;
    Pcgth "pcgth" mmi_group(0x08, 0x06), [RdOut Rs Rt] Mmi;
    Pmaxh "pmaxh" mmi_group(0x08, 0x07), [RdOut Rs Rt] Mmi;
    Paddb "paddb" mmi_group(0x08, 0x08), [RdOut Rs Rt] Mmi;
    Psubb "psubb" mmi_group(0x08, 0x09), [RdOut Rs Rt] Mmi;
    Pcgtb "pcgtb" mmi_group(0x08, 0x0a), [RdOut Rs Rt] Mmi;
    Paddsw "paddsw" mmi_group(0x08, 0x10), [RdOut Rs Rt] Mmi;
    Psubsw "psubsw" mmi_group(0x08, 0x11), [RdOut Rs Rt] Mmi;
    Pextlw "pextlw" mmi_group(0x08, 0x12), [RdOut Rs Rt] Mmi;
    Ppacw "ppacw" mmi_group(0x08, 0x13), [RdOut Rs Rt] Mmi;
    Paddsh "paddsh" mmi_group(0x08, 0x14), [RdOut Rs Rt] Mmi;
    Psubsh "psubsh" mmi_group(0x08, 0x15), [RdOut Rs Rt] Mmi;
    Pextlh "pextlh" mmi_group(0x08, 0x16), [RdOut Rs Rt] Mmi;
    Ppach "ppach" mmi_group(0x08, 0x17), [RdOut Rs Rt] Mmi;
    Paddsb "paddsb" mmi_group(0x08, 0x18), [RdOut Rs Rt] Mmi;
    Psubsb "psubsb" mmi_group(0x08, 0x19), [RdOut Rs Rt] Mmi;
    Pextlb "pextlb" mmi_group(0x08, 0x1a), [RdOut Rs Rt] Mmi;
    Ppacb "ppacb" mmi_group(0x08, 0x1b), [RdOut Rs Rt] Mmi;
    Pext5 "pext5" mmi_group(0x08, 0x1e), [RdOut Rt] Mmi;
    Ppac5 "ppac5" mmi_group(0x08, 0x1f), [RdOut Rt] Mmi;
    Pabsw "pabsw" mmi_group(0x28, 0x01), [RdOut Rt] Mmi;
    Pceqw "pceqw" mmi_group(0x28, 0x02), [RdOut Rs Rt] Mmi;
    Pminw "pminw" mmi_group(0x28, 0x03), [RdOut Rs Rt] Mmi;
    Padsbh "padsbh" mmi_group(0x28, 0x04), [RdOut Rs Rt] Mmi;
    Pabsh "pabsh" mmi_group(0x28, 0x05), [RdOut Rt] Mmi;
    Pceqh "pceqh" mmi_group(0x28, 0x06), [RdOut Rs Rt] Mmi;
    Pminh "pminh" mmi_group(0x28, 0x07), [RdOut Rs Rt] Mmi;
    Pceqb "pceqb" mmi_group(0x28, 0x0a), [RdOut Rs Rt] Mmi;
    Padduw "padduw" mmi_group(0x28, 0x10), [RdOut Rs Rt] Mmi;
    Psubuw "psubuw" mmi_group(0x28, 0x11), [RdOut Rs Rt] Mmi;
    Pextuw "pextuw" mmi_group(0x28, 0x12), [RdOut Rs Rt] Mmi;
    Padduh "padduh" mmi_group(0x28, 0x14), [RdOut Rs Rt] Mmi;
    Psubuh "psubuh" mmi_group(0x28, 0x15), [RdOut Rs Rt] Mmi;
    Pextuh "pextuh" mmi_group(0x28, 0x16), [RdOut Rs Rt] Mmi;
    Paddub "paddub" mmi_group(0x28, 0x18), [RdOut Rs Rt] Mmi;
    Psubub "psubub" mmi_group(0x28, 0x19), [RdOut Rs Rt] Mmi;
    Pextub "pextub" mmi_group(0x28, 0x1a), [RdOut Rs Rt] Mmi;
    Qfsrv "qfsrv" mmi_group(0x28, 0x1b), [RdOut Rs Rt] Mmi reads SA;
    Pmaddw "pmaddw" mmi_group(0x09, 0x00), [RdOut Rs Rt] MultiplyWide reads HILO writes HILO;
    Psllvw "psllvw" mmi_group(0x09, 0x02), [RdOut Rt Rs] Mmi;
    Psrlvw "psrlvw" mmi_group(0x09, 0x03), [RdOut Rt Rs] Mmi;
    Pmsubw "pmsubw" mmi_group(0x09, 0x04), [RdOut Rs Rt] MultiplyWide reads HILO writes HILO;
    Pmfhi "pmfhi" mmi_group(0x09, 0x08), [RdOut] Mmi reads HILO;
    Pmflo "pmflo" mmi_group(0x09, 0x09), [RdOut] Mmi reads HILO;
    Pinth "pinth" mmi_group(0x09, 0x0a), [RdOut Rs Rt] Mmi;
    Pmultw "pmultw" mmi_group(0x09, 0x0c), [RdOut Rs Rt] MultiplyWide writes HILO;
    Pdivw "pdivw" mmi_group(0x09, 0x0d), [Rs Rt] DivideWide writes HILO;
    Pcpyld "pcpyld" mmi_group(0x09, 0x0e), [RdOut Rs Rt] Mmi;
    Pmaddh "pmaddh" mmi_group(0x09, 0x10), [RdOut Rs Rt] MultiplyWide reads HILO writes HILO;
    Phmadh "phmadh" mmi_group(0x09, 0x11), [RdOut Rs Rt] MultiplyWide writes HILO;
    Pand "pand" mmi_group(0x09, 0x12), [RdOut Rs Rt] Mmi;
    Pxor "pxor" mmi_group(0x09, 0x13), [RdOut Rs Rt] Mmi;
    Pmsubh "pmsubh" mmi_group(0x09, 0x14), [RdOut Rs Rt] MultiplyWide reads HILO writes HILO;
    Phmsbh "phmsbh" mmi_group(0x09, 0x15), [RdOut Rs Rt] MultiplyWide writes HILO;
    Pexeh "pexeh" mmi_group(0x09, 0x1a), [RdOut Rt] Mmi;
    Prevh "prevh" mmi_group(0x09, 0x1b), [RdOut Rt] Mmi;
    Pmulth "pmulth" mmi_group(0x09, 0x1c), [RdOut Rs Rt] MultiplyWide writes HILO;
    Pdivbw "pdivbw" mmi_group(0x09, 0x1d), [Rs Rt] DivideWide writes HILO;
    Pexew "pexew" mmi_group(0x09, 0x1e), [RdOut Rt] Mmi;
    Prot3w "prot3w" mmi_group(0x09, 0x1f), [RdOut Rt] Mmi;
    Pmadduw "pmadduw" mmi_group(0x29, 0x00), [RdOut Rs Rt] MultiplyWide reads HILO writes HILO;
    Psravw "psravw" mmi_group(0x29, 0x03), [RdOut Rt Rs] Mmi;
    Pmthi "pmthi" mmi_group(0x29, 0x08), [Rs] Mmi writes HILO;
    Pmtlo "pmtlo" mmi_group(0x29, 0x09), [Rs] Mmi writes HILO;
    Pinteh "pinteh" mmi_group(0x29, 0x0a), [RdOut Rs Rt] Mmi;
    Pmultuw "pmultuw" mmi_group(0x29, 0x0c), [RdOut Rs Rt] MultiplyWide writes HILO;
    Pdivuw "pdivuw" mmi_group(0x29, 0x0d), [Rs Rt] DivideWide writes HILO;
    Pcpyud "pcpyud" mmi_group(0x29, 0x0e), [RdOut Rs Rt] Mmi;
    Por "por" mmi_group(0x29, 0x12), [RdOut Rs Rt] Mmi;
    Pnor "pnor" mmi_group(0x29, 0x13), [RdOut Rs Rt] Mmi;
    Pexch "pexch" mmi_group(0x29, 0x1a), [RdOut Rt] Mmi;
    Pcpyh "pcpyh" mmi_group(0x29, 0x1b), [RdOut Rt] Mmi;
    Pexcw "pexcw" mmi_group(0x29, 0x1e), [RdOut Rt] Mmi;

    // Loads and stores
    Lq "lq" primary(0x1e), [RtOut Memory] Load;
    Sq "sq" primary(0x1f), [Rt Memory] Store;
    Lb "lb" primary(0x20), [RtOut Memory] Load;
    Lh "lh" primary(0x21), [RtOut Memory] Load;
    Lwl "lwl" primary(0x22), [RtInOut Memory] Load;
    Lw "lw" primary(0x23), [RtOut Memory] Load;
    Lbu "lbu" primary(0x24), [RtOut Memory] Load;
    Lhu "lhu" primary(0x25), [RtOut Memory] Load;
    Lwr "lwr" primary(0x26), [RtInOut Memory] Load;
    Lwu "lwu" primary(0x27), [RtOut Memory] Load;
    Sb "sb" primary(0x28), [Rt Memory] Store;
    Sh "sh" primary(0x29), [Rt Memory] Store;
    Swl "swl" primary(0x2a), [Rt Memory] Store;
    Sw "sw" primary(0x2b), [Rt Memory] Store;
    Sdl "sdl" primary(0x2c), [Rt Memory] Store;
    Sdr "sdr" primary(0x2d), [Rt Memory] Store;
    Swr "swr" primary(0x2e), [Rt Memory] Store;
    Cache "cache" primary(0x2f), [Hint Memory] System;
    Lwc1 "lwc1" primary(0x31), [FtOut Memory] Load;
    Pref "pref" primary(0x33), [Hint Memory] System;
    Lqc2 "lqc2" primary(0x36), [VtOut Memory] Load;
    Ld "ld" primary(0x37), [RtOut Memory] Load;
    Swc1 "swc1" primary(0x39), [Ft Memory] Store;
    Sqc2 "sqc2" primary(0x3e), [Vt Memory] Store;
    Sd "sd" primary(0x3f), [Rt Memory] Store;
}

/// For each primary opcode, the first row that has it or a later one.
static FIRST_ROW: [u16; 65] = {
    let mut first = [0; 65];
    let (mut opcode, mut row) = (0, 0);
    while opcode < first.len() {
        while row < ROWS.len() && ((ROWS[row].pattern >> 26) as usize) < opcode {
            row += 1;
        }
        first[opcode] = row as u16;
        opcode += 1;
    }
    first
};

impl Op {
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }
}

/// The instruction that `word` is, or `None` if the R5900 lacks it.
pub fn decode(word: u32) -> Option<&'static Row> {
    let opcode = usize::from(Word::from_bits(word).opcode());
    let rows = &ROWS[usize::from(FIRST_ROW[opcode])..usize::from(FIRST_ROW[opcode + 1])];
    rows.iter().find(|row| word & row.mask == row.pattern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_decodes_to_itself_whatever_its_free_bits() {
        for row in ROWS {
            for word in [row.pattern, row.pattern | !row.mask] {
                assert_eq!(decode(word).map(|found| found.op), Some(row.op), "{}", row.mnemonic);
            }
        }
    }

    #[test]
    fn instructions_of_other_mips_processors_are_missing() {
        let (ll, ldc1, dmult, trunc_w_s) = (0xC082_0000, 0xD480_0000, 0x0085_001C, 0x4600_000D);
        assert!([ll, ldc1, dmult, trunc_w_s].into_iter().all(|word| decode(word).is_none()));
    }
}
