//! The intermediate form.
//!
//! A function is a list of [`Op`]s. Each op that has a result defines one [`Value`], which never changes, and which is
//! known only until the next [`Label`]. What lasts longer is a [`Variable`]: a guest register, or the like, with a
//! *home* in memory. The allocator keeps variables in host registers, across labels too, and brings their homes up to
//! date when control leaves the function.
//!
//! There are three ways off the straight line:
//!
//! - An *arm* is code that runs if a condition holds. It sees the values before it, and does not come back.
//! - A [`Call`] runs a routine, often only in a rare case. Routines disturb no host register.
//! - A *guard* gives up on a guest instruction. A [`Fallback`] then runs all of that instruction on the variables'
//!   homes, and rejoins the line after it.

/// The result of the op with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub(super) u32);

/// A place that jumps can lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub(super) usize);

/// The address of compiled code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Native(pub usize);

/// Compiled code that a [`Call`] can run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Routine(pub(super) Native);

/// A vector's four words, the lowest first.
pub(crate) type Lanes = [u32; 4];

/// The two kinds of value: 64 bits and 128.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Integer,
    Vector,
}

/// How a value lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    /// A vector's lowest lane. The others then hold anything.
    Float,
    Vector,
}

impl Type {
    pub fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::Float => 4,
            Self::U64 => 8,
            Self::Vector => 16,
        }
    }

    pub fn class(self) -> Class {
        if matches!(self, Self::Float | Self::Vector) { Class::Vector } else { Class::Integer }
    }
}

/// A pointer that is always at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    /// The three of [`Pointers`](super::Pointers).
    State,
    Peer,
    Memory,
    /// The two parts of [`Data`](super::Data).
    Context,
    Frame,
}

/// `base + (index << shift) + offset`. With no base, the index is a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address<V = Value> {
    pub base: Option<Base>,
    pub index: Option<V>,
    /// At most 3, and 0 if there is no base.
    pub shift: u8,
    pub offset: i32,
}

impl<V> Address<V> {
    pub const fn at(base: Base, offset: i32) -> Self {
        Self { base: Some(base), index: None, shift: 0, offset }
    }

    pub const fn indexed(base: Base, index: V, offset: i32) -> Self {
        Self { base: Some(base), index: Some(index), shift: 0, offset }
    }

    pub const fn pointer(pointer: V, offset: i32) -> Self {
        Self { base: None, index: Some(pointer), shift: 0, offset }
    }
}

/// No two of a function's variables may overlap, and no load, store or call may touch one's home unless it has been
/// [flushed](Op::Flush). A value that is set must be what a load of its type would give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub base: Base,
    pub offset: i32,
    pub ty: Type,
}

impl Variable {
    pub const fn new(base: Base, offset: i32, ty: Type) -> Self {
        Self { base, offset, ty }
    }

    pub const fn home(self) -> Address {
        Address::at(self.base, self.offset)
    }
}

/// A variable's index in its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VariableId(pub u32);

/// An operation on words ignores its operands' upper halves, and clears its result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Width {
    Word,
    Double,
}

impl Width {
    pub fn bits(self) -> u32 {
        if self == Self::Word { 32 } else { 64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Multiply,
    /// Counts are taken modulo the width.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// By a constant only.
    RotateRight,
    /// Twice the first, and a constant. Of words only.
    DoubleAndAdd,
    /// Of words only. The divisor must not be 0; nor -1, if it is signed.
    Divide,
    DivideSigned,
}

impl IntOp {
    pub(super) fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::And | Self::Or | Self::Xor | Self::Multiply)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Equal,
    NotEqual,
    /// These four are signed.
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// These four are not.
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
}

impl Test {
    fn negated(self) -> Self {
        use Test::*;
        match self {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterOrEqual,
            LessOrEqual => Greater,
            Greater => LessOrEqual,
            GreaterOrEqual => Less,
            Below => AboveOrEqual,
            BelowOrEqual => Above,
            Above => BelowOrEqual,
            AboveOrEqual => Below,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition<V = Value> {
    Compare(Test, Width, V, V),
    /// Whether it is so that two words, or two vectors, have a set bit in common.
    Overlap {
        class: Class,
        a: V,
        b: V,
        is_so: bool,
    },
    /// Whether it is so that memory holds the bits of `value` that are in `mask`. The type is `U8` or `U32`.
    Holds {
        address: Address<V>,
        ty: Type,
        value: V,
        mask: u32,
        is_so: bool,
    },
    /// Whether it is so that the clock has reached zero. It counts up from below.
    Expired {
        is_so: bool,
    },
}

impl Condition {
    pub const EXPIRED: Self = Self::Expired { is_so: true };
}

impl<V> std::ops::Not for Condition<V> {
    type Output = Self;

    fn not(mut self) -> Self {
        match &mut self {
            Self::Compare(test, ..) => *test = test.negated(),
            Self::Overlap { is_so, .. } | Self::Holds { is_so, .. } | Self::Expired { is_so } => {
                *is_so ^= true
            }
        }
        self
    }
}

/// The size of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lane {
    Byte,
    Half,
    Word,
    Double,
}

/// Which of a vector's words count: the lowest, or all four. The other words of a scalar result hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Span {
    Scalar,
    Vector,
}

/// Operations on one vector. Shifts are of halves or words, by less than their size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    /// A value that is equal, and is never taken for the same one.
    Copy,
    ShiftLeft(Lane, u8),
    ShiftRight(Lane, u8),
    ShiftRightSigned(Lane, u8),
    /// Of halves or words. The least number stays as it is.
    Magnitude(Lane),
    /// Which word goes to each place.
    Shuffle([u8; 4]),
    ScalarRoot,
    /// From fixed point with so many bits of fraction. Only a host that
    /// [has fixed point](super::backend::Tuning::has_fixed_point) can have any.
    ToFloat(u8),
    /// The reverse. It truncates. What does not fit, even a NaN, gives the least integer; or the greatest, if it is
    /// positive and the host has fixed point.
    ToInteger(u8),
}

/// Operations on two vectors. A comparison gives all ones in a lane where it holds. Floats follow the
/// [mode](super::float_mode) that the host is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum VectorOp {
    And,
    /// The first operand is the one that is inverted.
    NotAnd,
    Or,
    Xor,
    /// These four are of bytes, halves or words.
    Add(Lane),
    Subtract(Lane),
    Equal(Lane),
    Greater(Lane),
    /// These four saturate, and are of bytes or halves.
    AddSigned(Lane),
    AddUnsigned(Lane),
    SubtractSigned(Lane),
    SubtractUnsigned(Lane),
    /// These five are of halves or words.
    Min(Lane),
    Max(Lane),
    MinUnsigned(Lane),
    MaxUnsigned(Lane),
    MultiplyLow(Lane),
    /// The upper halves of the products of signed halves.
    MultiplyHigh,
    /// Each word by its own count, which is below 256 unless the host
    /// [shifts by bytes](super::backend::Tuning::shifts_by_bytes). From 32 up, all that is certain is that the top bit
    /// is clear.
    ShiftLeft,
    /// Lanes of the first and the second in turn, from their lower or upper halves.
    ZipLow(Lane),
    ZipHigh(Lane),
    /// The first's bytes, as the second's say. An index is below 16, or else is 0x80 and gives 0.
    Permute,
    /// The second's words where this has a bit, and the first's elsewhere.
    Blend(u8),
    FloatAdd(Span),
    FloatSubtract(Span),
    FloatMultiply(Span),
    /// As the PS2's adder does these, away from the ends of the range. Only a host that
    /// [has float shortcuts](super::backend::has_float_shortcuts) can have them.
    GuardedAdd(Span),
    GuardedSubtract(Span),
    /// An integer, with a bit for each lane in which the PS2's product may lose a carry. It too needs such a host.
    SuspectLanes,
    ScalarDivide,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
}

/// Operations on three vectors: `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TernaryOp {
    /// The words of `b` where those of `c` are negative, and of `a` elsewhere.
    Choose,
    /// `a * b + c` and `a * b - c`, rounded once.
    MultiplyAdd,
    MultiplySubtract,
}

/// From one class to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Transfer {
    /// A vector with this in its lowest bits, and zeros above.
    ToVector(Width),
    /// A vector with this word in each lane.
    Splat,
    /// One of a vector's words or doublewords.
    Extract(Width, u8),
    /// A bit for each word that is negative.
    Signs,
}

/// What has a result and no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expression<V = Value> {
    Integer(IntOp, Width, V, V),
    /// As a store and a load of this type would leave it.
    Extend(Type, V),
    /// 1 or 0.
    Flag(Condition<V>),
    /// The first integer if it holds, and else the second.
    Select(Condition<V>, V, V),
    Load(Type, Address<V>),
    Unary(UnaryOp, V),
    Binary(VectorOp, V, V),
    Ternary(TernaryOp, V, V, V),
    Transfer(Transfer, V),
    /// A vector with one of its doublewords replaced.
    Insert(u8, V, V),
}

/// A call of a routine, which gives an integer or a vector.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub routine: Routine,
    /// The call is made if any of these holds; or always, if there are none.
    pub when: Vec<Condition>,
    pub argument: Option<Value>,
    /// They are passed in the [`Frame`](super::Frame), and a vector comes back in the first's place.
    pub vectors: Vec<Value>,
    /// It is passed in the frame too, and costs nothing unless the call is made.
    pub note: Option<u32>,
    /// The result when the call is not made. With none, it has the class of integers.
    pub otherwise: Option<Value>,
    /// If the routine returns a negative integer, that is as a guard that has failed.
    pub is_guard: bool,
}

impl Call {
    pub fn to(routine: Routine) -> Self {
        Self {
            routine,
            when: Vec::new(),
            argument: None,
            vectors: Vec::new(),
            note: None,
            otherwise: None,
            is_guard: false,
        }
    }
}

/// What runs in place of an instruction whose guard has failed. It must leave each variable as the instruction's own
/// code would have, where that sets a constant or makes two equal. If it returns a negative integer, the run ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fallback {
    pub routine: Routine,
    pub argument: u64,
    /// It may change any variable on this base, too. Those must never be set to constants, or share a value.
    pub disturbs: Base,
}

/// How often code is expected to run, which decides where it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heat {
    Hot,
    Warm,
    Cold,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    /// Constants are known everywhere in their function.
    Integer(u64),
    Vector(Lanes),
    /// A routine's integer argument. It must come first.
    Argument,
    Compute(Expression),

    Get(VariableId),
    Set(VariableId, Value),
    /// Nothing will read what the variable holds now.
    Discard(VariableId),
    /// Brings every home up to date.
    Flush,
    /// Any home may have changed since the flush, and no value from before is used again.
    Forget,

    Store(Type, Address, Value),
    Prefetch(Address),
    AdvanceClock(Value),
    /// Stores its 64 bits.
    StoreClock(Address),
    Call(Box<Call>),

    /// If this holds, the next `Rejoin`'s fallback runs.
    Guard(Condition),
    /// From here on, an earlier value is used only if a variable holds it here.
    Rejoin(Fallback),
    /// The ops up to the matching `EndArm` run if this holds.
    BeginArm(Condition, Heat),
    EndArm,
    Enter(Label, Heat),

    // Each of these flushes first, but for the jump.
    Jump(Label),
    /// Ends the run, and goes back to Rust.
    Leave,
    LeaveIf(Condition),
    /// Goes on in another function of the same runtime, at this address.
    Goto(Value),
    /// The same, but comes back here if that code goes on to `ReturnToCaller` with this key. It forgets too.
    GotoAndReturn(Value, u32),
    /// Goes back to the latest `GotoAndReturn` if it has this key, and otherwise does nothing.
    ReturnToCaller(Value),
    /// Ends a routine.
    Return(Value),
}

pub(super) struct Function {
    pub ops: Vec<Op>,
    /// One for each op.
    pub classes: Vec<Class>,
    pub variables: Vec<Variable>,
    pub labels: usize,
}

/// Where a back end can take an operand from, besides a host register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Register,
    /// An integer may be a constant, and a vector may be in memory.
    Any,
}

impl<V: Copy> Address<V> {
    pub(super) fn map<W>(self, convert: &mut impl FnMut(V, Form) -> W) -> Address<W> {
        let Self { base, index, shift, offset } = self;
        Address { base, index: index.map(|index| convert(index, Form::Register)), shift, offset }
    }
}

impl<V: Copy> Condition<V> {
    pub(super) fn map<W>(self, convert: &mut impl FnMut(V, Form) -> W) -> Condition<W> {
        use Form::*;
        match self {
            Self::Compare(test, width, a, b) => {
                Condition::Compare(test, width, convert(a, Register), convert(b, Any))
            }
            Self::Overlap { class, a, b, is_so } => {
                Condition::Overlap { class, a: convert(a, Register), b: convert(b, Any), is_so }
            }
            Self::Holds { address, ty, value, mask, is_so } => Condition::Holds {
                address: address.map(convert),
                ty,
                value: convert(value, Any),
                mask,
                is_so,
            },
            Self::Expired { is_so } => Condition::Expired { is_so },
        }
    }
}

impl<V: Copy> Expression<V> {
    /// The same with other operands. The first to be converted is the best to share a host register with the result.
    pub fn map<W>(self, convert: &mut impl FnMut(V, Form) -> W) -> Expression<W> {
        use Form::*;
        match self {
            Self::Integer(op, width, a, b) => {
                let form = if matches!(op, IntOp::Divide | IntOp::DivideSigned) { Register } else { Any };
                Expression::Integer(op, width, convert(a, Register), convert(b, form))
            }
            Self::Extend(ty, a) => Expression::Extend(ty, convert(a, Register)),
            Self::Flag(condition) => Expression::Flag(condition.map(convert)),
            Self::Select(condition, a, b) => {
                let b = convert(b, Register);
                Expression::Select(condition.map(convert), convert(a, Register), b)
            }
            Self::Load(ty, address) => Expression::Load(ty, address.map(convert)),
            Self::Unary(op @ (UnaryOp::Shuffle(_) | UnaryOp::Copy), a) => {
                Expression::Unary(op, convert(a, Any))
            }
            Self::Unary(op, a) => Expression::Unary(op, convert(a, Register)),
            Self::Binary(op @ (VectorOp::GuardedSubtract(_) | VectorOp::SuspectLanes), a, b) => {
                Expression::Binary(op, convert(a, Register), convert(b, Register))
            }
            Self::Binary(op, a, b) => Expression::Binary(op, convert(a, Register), convert(b, Any)),
            Self::Ternary(op, a, b, c) => {
                let c = convert(c, Register);
                Expression::Ternary(op, convert(a, Register), convert(b, Any), c)
            }
            Self::Transfer(transfer, a) => Expression::Transfer(transfer, convert(a, Register)),
            Self::Insert(half, a, b) => Expression::Insert(half, convert(a, Register), convert(b, Register)),
        }
    }

    /// How much of its vector operands it reads, if so much of its result is `wanted`.
    ///
    /// Float arithmetic keeps the span that it was given, since the flags that it raises count too.
    pub fn span(&self, wanted: Span) -> Span {
        use UnaryOp::{Magnitude, ScalarRoot, ShiftRight, ShiftRightSigned, ToFloat, ToInteger};
        use VectorOp::*;
        match *self {
            Self::Unary(UnaryOp::ShiftLeft(..) | ShiftRight(..) | ShiftRightSigned(..) | Magnitude(_), _)
            | Self::Unary(ToFloat(_) | ToInteger(_), _)
            | Self::Binary(And | NotAnd | Or | Xor | Add(_) | Subtract(_) | MultiplyLow(_) | ShiftLeft, ..)
            | Self::Binary(Equal(_) | Greater(_) | Min(_) | Max(_) | MinUnsigned(_) | MaxUnsigned(_), ..)
            | Self::Binary(SubtractUnsigned(_) | FloatEqual | FloatLess | FloatLessOrEqual, ..)
            | Self::Ternary(TernaryOp::Choose, ..) => wanted,
            Self::Binary(FloatAdd(span) | FloatSubtract(span) | FloatMultiply(span), ..)
            | Self::Binary(GuardedAdd(span) | GuardedSubtract(span), ..) => span,
            Self::Unary(ScalarRoot, _)
            | Self::Binary(ScalarDivide, ..)
            | Self::Transfer(Transfer::Extract(Width::Word, 0), _) => Span::Scalar,
            _ => Span::Vector,
        }
    }

    /// Whether a host with two operands can overwrite any of these for the same cost.
    pub fn may_overwrite_any(&self) -> bool {
        match self {
            Self::Integer(op, ..) => op.is_commutative(),
            _ => matches!(self, Self::Ternary(..)),
        }
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Integer(..) | Self::Extend(..) | Self::Flag(_) | Self::Select(..) => Class::Integer,
            Self::Transfer(Transfer::Extract(..) | Transfer::Signs, _) => Class::Integer,
            Self::Binary(VectorOp::SuspectLanes, ..) => Class::Integer,
            Self::Load(ty, _) => ty.class(),
            _ => Class::Vector,
        }
    }
}

impl Op {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let visit = &mut |value, _| visit(value);
        match *self {
            Self::Compute(expression) => _ = expression.map(visit),
            Self::Set(_, value)
            | Self::AdvanceClock(value)
            | Self::Goto(value)
            | Self::GotoAndReturn(value, _)
            | Self::ReturnToCaller(value)
            | Self::Return(value) => visit(value, Form::Any),
            Self::Store(_, address, value) => {
                address.map(visit);
                visit(value, Form::Any);
            }
            Self::Prefetch(address) | Self::StoreClock(address) => _ = address.map(visit),
            Self::Call(ref call) => {
                let values = call.otherwise.iter().chain(&call.argument).chain(&call.vectors);
                values.for_each(|&value| visit(value, Form::Any));
                call.when.iter().for_each(|condition| _ = condition.map(visit));
            }
            Self::Guard(condition) | Self::BeginArm(condition, _) | Self::LeaveIf(condition) => {
                condition.map(visit);
            }
            _ => {}
        }
    }

    /// Whether the variables' homes may be needed here, or control may go elsewhere.
    pub fn is_barrier(&self) -> bool {
        use Op::*;
        match self {
            Integer(_) | Vector(_) | Argument | Compute(_) | Get(_) | Set(..) | Discard(_) => false,
            Store(..) | Prefetch(_) | AdvanceClock(_) | StoreClock(_) => false,
            Call(call) => call.is_guard,
            _ => true,
        }
    }
}
