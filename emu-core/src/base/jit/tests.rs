//! The allocator and this host's back end, against plain arithmetic. The compilers' own tests cover the floats,
//! and the rarer operations on vectors.

#![allow(unsafe_code)]

use proptest::prelude::*;

use super::float::{Trust, test_host};
use super::ir::{Base, Heat, IntOp, Lane, Lanes, Test, Type, Value, Variable, VectorOp, Width};
use super::{Builder, Pointers, Runtime, fold};
use crate::testing::seeded;

/// More than any host has registers.
const VARIABLES: usize = 24;
const ITERATIONS: u64 = 3;

#[derive(Clone, Copy, Debug)]
enum Source {
    Variable(usize),
    /// The result of an earlier statement of the iteration, which no variable need hold any more.
    Earlier(usize),
    Constant(u64),
}

#[derive(Clone, Copy, Debug)]
enum Work {
    Operate(IntOp, Width),
    Extend(Type),
    Flag(Test, Width),
    Select(Test, Width),
    Move,
}

#[derive(Clone, Copy, Debug)]
struct Statement {
    target: usize,
    work: Work,
    sources: [Source; 2],
}

/// Many are at the edges of what some instruction can take as a constant.
fn any_number() -> impl Strategy<Value = u64> {
    let run_of_ones =
        (0..64u32, 0..64u32).prop_map(|(length, turn): (u32, u32)| (u64::MAX >> length).rotate_left(turn));
    let near_power = (0..64u32, -2..3i64)
        .prop_map(|(power, offset): (u32, i64)| (1u64 << power).wrapping_add_signed(offset));
    prop_oneof![any::<u64>(), any::<i32>().prop_map(|it| it as u64), run_of_ones, near_power]
        .prop_flat_map(|number: u64| prop_oneof![Just(number), Just(number.wrapping_neg())])
}

fn any_statement() -> impl Strategy<Value = Statement> {
    use IntOp::*;
    use Test::*;
    use prop::sample::select;
    const OPS: &[IntOp] = &[Add, Subtract, And, Or, Xor, Multiply, ShiftLeft, ShiftRight, ShiftRightSigned];
    const TESTS: &[Test] = &[
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
        Below,
        BelowOrEqual,
        Above,
        AboveOrEqual,
    ];
    const TYPES: &[Type] = &[Type::U8, Type::I8, Type::U16, Type::I16, Type::U32, Type::I32];
    let width = || select(&[Width::Word, Width::Double][..]);
    let work = prop_oneof![
        8 => (select(OPS), width()).prop_map(|(op, width)| Work::Operate(op, width)),
        1 => select(TYPES).prop_map(Work::Extend),
        1 => (select(TESTS), width()).prop_map(|(test, width)| Work::Flag(test, width)),
        1 => (select(TESTS), width()).prop_map(|(test, width)| Work::Select(test, width)),
        2 => Just(Work::Move),
    ];
    let source = || {
        let variable = (0..VARIABLES).prop_map(Source::Variable);
        prop_oneof![2 => variable, 1 => any::<usize>().prop_map(Source::Earlier), 1 => any_number().prop_map(Source::Constant)]
    };
    (0..VARIABLES, work, [source(), source()]).prop_map(|(target, work, sources)| Statement {
        target,
        work,
        sources,
    })
}

fn evaluate(statements: &[Statement], variables: &mut [u64; VARIABLES]) {
    let mut earlier = vec![0];
    for &Statement { target, work, sources } in statements {
        let [a, b] = sources.map(|source| match source {
            Source::Variable(index) => variables[index],
            Source::Earlier(index) => earlier[index % earlier.len()],
            Source::Constant(number) => number,
        });
        variables[target] = match work {
            Work::Operate(op, width) => fold::integer(op, width, a, b).unwrap(),
            Work::Extend(ty) => fold::extend(ty, a),
            Work::Flag(test, width) => fold::compare(test, width, a, b).into(),
            Work::Select(test, width) if fold::compare(test, width, a, b) => b,
            Work::Select(..) => variables[target],
            Work::Move => a,
        };
        earlier.push(variables[target]);
    }
}

fn variable(index: usize) -> Variable {
    Variable::new(Base::State, (index * size_of::<u64>()) as i32, Type::U64)
}

fn translate(statements: &[Statement], builder: &mut Builder) {
    let mut earlier: Vec<Value> = vec![builder.value(0)];
    for &Statement { target, work, sources } in statements {
        let [a, b] = sources.map(|source| match source {
            Source::Variable(index) => builder.get(variable(index)),
            Source::Earlier(index) => earlier[index % earlier.len()],
            Source::Constant(number) => builder.value(number),
        });
        let result = match work {
            Work::Operate(op, width) => builder.operate(op, width, a, b),
            Work::Extend(ty) => builder.extend(ty, a),
            Work::Flag(test, width) => {
                let condition = builder.compare(test, width, a, b);
                builder.flag(condition)
            }
            Work::Select(test, width) => {
                let condition = builder.compare(test, width, a, b);
                builder.select(condition, b, variable(target))
            }
            Work::Move => a,
        };
        builder.set(variable(target), result);
        earlier.push(result);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The loop has two halves, and skips the second when the first variable is even.
    #[test]
    fn a_loop_gives_what_its_statements_do(
        halves in prop::array::uniform2(prop::collection::vec(any_statement(), 1..60)),
        mut variables in prop::array::uniform24(any_number()),
    ) {
        let Some(mut runtime) = Runtime::new(()) else { return Ok(()) };
        let mut b = Builder::default();
        let [entry, again, joined] = [(); 3].map(|()| b.label());
        b.enter(entry, Heat::Hot);
        b.jump(again);
        b.enter(again, Heat::Hot);
        translate(&halves[0], &mut b);
        let is_odd = b.overlap(variable(0), 1);
        b.arm(is_odd, Heat::Warm, |b| {
            translate(&halves[1], b);
            b.jump(joined);
        });
        b.jump(joined);
        b.enter(joined, Heat::Hot);
        b.advance_clock(1);
        b.arm(super::ir::Condition::EXPIRED, Heat::Cold, Builder::leave);
        b.jump(again);
        let code = runtime.function(b, &[entry]).unwrap()[0];

        let mut expected = variables;
        for _ in 0..ITERATIONS {
            evaluate(&halves[0], &mut expected);
            if expected[0] % 2 == 1 {
                evaluate(&halves[1], &mut expected);
            }
        }
        runtime.data.frame.clock = -(ITERATIONS as i64);
        let nowhere = std::ptr::null_mut();
        // SAFETY: the code has just been compiled, and touches only the variables.
        unsafe { runtime.run(code, Pointers { state: variables.as_mut_ptr().cast(), peer: nowhere, memory: nowhere }) };
        prop_assert_eq!(variables, expected);
    }
}

/// An operation on words, and what it does to each.
type WordOp = (VectorOp, fn(u32, u32) -> u32);

const WORD_OPS: &[WordOp] = &[
    (VectorOp::Xor, |a, b| a ^ b),
    (VectorOp::NotAnd, |a, b| !a & b),
    (VectorOp::Add(Lane::Word), u32::wrapping_add),
    (VectorOp::Subtract(Lane::Word), u32::wrapping_sub),
    (VectorOp::MultiplyLow(Lane::Word), u32::wrapping_mul),
    (VectorOp::MaxUnsigned(Lane::Word), u32::max),
];

/// `target = op(op(source, constant), target)`, with the index of one of the loop's constants.
#[derive(Clone, Copy, Debug)]
struct VectorStatement {
    target: usize,
    source: usize,
    constant: prop::sample::Index,
    ops: [WordOp; 2],
}

/// Every other variable is a scalar.
fn vector_variable(index: usize) -> Variable {
    let ty = if index % 2 == 1 { Type::Float } else { Type::Vector };
    Variable::new(Base::State, (index * size_of::<Lanes>()) as i32, ty)
}

/// A scalar's other words hold anything, so only a scalar is made from one.
fn any_vector_statement() -> impl Strategy<Value = VectorStatement> {
    let ops = prop::array::uniform2(prop::sample::select(WORD_OPS));
    (0..VARIABLES, 0..VARIABLES, any::<prop::sample::Index>(), ops).prop_map(
        |(target, source, constant, ops)| {
            let source = if vector_variable(target).ty == Type::Float { source } else { source & !1 };
            VectorStatement { target, source, constant, ops }
        },
    )
}

/// Many are of the forms that a host can make without a load, or nearly so.
fn any_vector() -> impl Strategy<Value = Lanes> {
    let word = (any::<u8>(), 0..4u32, any::<[bool; 2]>()).prop_map(
        |(byte, place, [has_ones_below, is_inverted])| {
            let unit = 1 << (8 * place);
            let word = u32::from(byte) * unit + if has_ones_below { unit - 1 } else { 0 };
            if is_inverted { !word } else { word }
        },
    );
    let in_three_words = word.clone().prop_map(|word| [word, word, word, 0]);
    prop_oneof![4 => word.prop_map(|word| [word; 4]), 1 => in_three_words, 1 => any::<Lanes>()]
}

proptest! {
    #![proptest_config(seeded(500))]

    /// Its constants compete with its variables for registers, and its scalars share work with its vectors.
    #[test]
    fn a_loop_of_vectors_and_scalars_gives_what_its_statements_do(
        statements in prop::collection::vec(any_vector_statement(), 1..30),
        constants in prop::collection::vec(any_vector(), 1..16),
        start in any::<[Lanes; VARIABLES]>(),
    ) {
        #[repr(align(16))]
        struct Homes([Lanes; VARIABLES]);

        let Some(mut runtime) = Runtime::new(()) else { return Ok(()) };
        let mut b = Builder::default();
        let [entry, again] = [(); 2].map(|()| b.label());
        b.enter(entry, Heat::Hot);
        b.jump(again);
        b.enter(again, Heat::Hot);
        for &VectorStatement { target, source, constant, ops } in &statements {
            let first = b.binary(ops[0].0, vector_variable(source), *constant.get(&constants));
            let second = b.binary(ops[1].0, first, vector_variable(target));
            b.set(vector_variable(target), second);
        }
        b.advance_clock(1);
        b.arm(super::ir::Condition::EXPIRED, Heat::Cold, Builder::leave);
        b.jump(again);
        let code = runtime.function(b, &[entry]).unwrap()[0];

        let mut expected = start;
        for &VectorStatement { target, source, constant, ops } in &statements.repeat(ITERATIONS as usize) {
            let words = vector_variable(target).ty.bytes() as usize / size_of::<u32>();
            for (lane, &constant) in constant.get(&constants).iter().enumerate().take(words) {
                let first = ops[0].1(expected[source][lane], constant);
                expected[target][lane] = ops[1].1(first, expected[target][lane]);
            }
        }
        let mut homes = Homes(start);
        runtime.data.frame.clock = -(ITERATIONS as i64);
        let nowhere = std::ptr::null_mut();
        // SAFETY: the code has just been compiled, and touches only the variables.
        unsafe { runtime.run(code, Pointers { state: homes.0.as_mut_ptr().cast(), peer: nowhere, memory: nowhere }) };
        prop_assert_eq!(homes.0, expected);
    }
}

#[test]
fn this_host_truncates_and_raises_its_flags() {
    let trust = Runtime::new(()).and_then(|mut runtime| test_host(&mut runtime));
    assert_eq!(trust, Runtime::<()>::is_supported().then_some(Trust::Flags));
}

#[cfg(not(target_vendor = "apple"))]
#[test]
fn compiled_code_cannot_be_written() {
    let Some(runtime) = Runtime::new(()) else { return };
    let code = std::ptr::without_provenance::<u8>(runtime.leave.0);
    assert_eq!(region::query(code).unwrap().protection(), region::Protection::READ_EXECUTE);
}
