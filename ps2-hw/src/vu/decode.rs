//! From words to rows. Only the opcode bits count: real programs leave rubbish in unused fields.

use super::{Access, LOWER, Lower, LowerOp, Op, Row, UPPER, Upper, UpperOp};

/// The lower opcode under which the low bits choose the instruction, as they do in the upper half.
const SPECIAL: u8 = 0x40;
const FUNCTION_MASK: u32 = 0x3F;
/// From this function on, the `fd` bits extend the function.
const EXTENDED: u32 = 0x3C;
const EXTENDED_MASK: u32 = 0x7FF;
const UNDEFINED: u8 = u8::MAX;

const fn function(word: u32) -> usize {
    (word & if word & FUNCTION_MASK >= EXTENDED { EXTENDED_MASK } else { FUNCTION_MASK }) as usize
}

const FUNCTIONS: usize = EXTENDED_MASK as usize + 1;
const KEYS: usize = FUNCTIONS + 128;

const fn lower_key(word: u32) -> usize {
    match Lower::from_bits(word).opcode() {
        SPECIAL => function(word),
        opcode => FUNCTIONS + opcode as usize,
    }
}

/// Row numbers by key. The lower NOP is a MOVE, whose row comes later and takes its place.
const fn index(rows: &[Row]) -> [u8; KEYS] {
    let mut index = [UNDEFINED; KEYS];
    let mut number = 0;
    while number < rows.len() {
        let key = match rows[number].op {
            Op::Upper(_) => function(rows[number].bits),
            Op::Lower(_) => lower_key(rows[number].bits),
        };
        index[key] = number as u8;
        number += 1;
    }
    index
}

static UPPER_INDEX: [u8; KEYS] = index(UPPER);
static LOWER_INDEX: [u8; KEYS] = index(LOWER);

/// A decoded upper word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UpperInstruction {
    pub op: UpperOp,
    pub word: Upper,
    pub row: &'static Row,
}

impl UpperInstruction {
    pub fn access(&self) -> Access {
        self.row.access(self.word.into_bits())
    }
}

impl Upper {
    /// `None` if the opcode is undefined.
    pub fn decode(self) -> Option<UpperInstruction> {
        let row = UPPER.get(usize::from(UPPER_INDEX[function(self.into_bits())]))?;
        let Op::Upper(op) = row.op else { return None };
        Some(UpperInstruction { op, word: self, row })
    }
}

/// A decoded lower word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowerInstruction {
    pub op: LowerOp,
    pub word: Lower,
    pub row: &'static Row,
}

impl LowerInstruction {
    pub fn access(&self) -> Access {
        self.row.access(self.word.into_bits())
    }
}

impl Lower {
    /// `None` if the opcode is undefined. Under the upper half's I bit, the word is no instruction at all.
    pub fn decode(self) -> Option<LowerInstruction> {
        let row = match self {
            Self::NOP => LowerOp::Nop.row(),
            _ => LOWER.get(usize::from(LOWER_INDEX[lower_key(self.into_bits())]))?,
        };
        let Op::Lower(op) = row.op else { return None };
        Some(LowerInstruction { op, word: self, row })
    }
}

/// An EE instruction that VU0 executes: COP2 with the CO bit set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroInstruction {
    /// The word is the microinstruction's, with I, E, M, D and T clear.
    Upper(UpperInstruction),
    /// The word is the microinstruction's.
    Lower(LowerInstruction),
    /// VCALLMS: start the microprogram at this address, counted in pairs.
    CallMs(u16),
    /// VCALLMSR: start the microprogram at the address in CMSAR0.
    CallMsr,
}

impl MacroInstruction {
    /// `None` if the function is undefined. The opcode and the CO bit are not looked at.
    pub fn decode(word: u32) -> Option<Self> {
        const VCALLMS: usize = 0x38;
        const VCALLMSR: usize = 0x39;
        let lower = Lower::from_bits(word).with_opcode(SPECIAL);
        match function(word) {
            VCALLMS => Some(Self::CallMs((word >> 6) as u16 & 0x7FFF)),
            VCALLMSR => Some(Self::CallMsr),
            // Macro mode ends with the random number instructions.
            function if function > self::function(LowerOp::Rxor.row().bits) => None,
            _ => {
                let upper = Upper::from_bits(lower.with_opcode(0).into_bits());
                upper.decode().map(Self::Upper).or_else(|| lower.decode().map(Self::Lower))
            }
        }
    }
}
