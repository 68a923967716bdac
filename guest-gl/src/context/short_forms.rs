//! Ties `short_forms.s` to the context's layout, and to the Rust that it falls back on.
//!
//! A program that draws debris or billboards makes a dozen calls for each triangle. The compiler does not know that the EE
//! issues two instructions at once, and leaves delay slots empty, so its code for these takes half as long again.

use core::mem::{offset_of, transmute};

use guest_rt::dma::Qword;

use super::access::{CONTEXT, ContextCell};
use super::immediate::end;
use super::{Context, Waiting, add_vertex, step};
use crate::api::{pop_matrix, push_matrix, translate};
use crate::geometry::{Attribute, LEAD, LINK, LONE_CODES, MOST_VERTICES, Mode, Step, Vertex};
use crate::math::Matrix;
use crate::number::Number;
use crate::render::{Chain, Dirty};
use crate::state::{Extras, Matrices, MatrixMode};
use crate::types::*;

/// How far a field of the context is from the start of its cell.
macro_rules! place {
    ($($field:tt)+) => {
        offset_of!(ContextCell, context) + offset_of!(Context, $($field)+)
    };
}

/// What `glVertex2d` compares and masks a double's words with. Each is there twice, for x and for y.
#[repr(C, align(64))]
struct Narrowing {
    magnitude: [u32; 2],
    /// The high word of 2^128, which overflows.
    too_large: [u32; 2],
    /// The difference of the two biases, in a high word.
    rebias: [u32; 2],
    /// The greatest high word, less that, whose exponent is zero.
    subnormal: [u32; 2],
    /// Those of a low word that a float has no room for.
    lost_bits: [u32; 2],
    one: [u32; 2],
    /// Half of a float's last place, in a low word.
    half: [u32; 2],
}

static NARROWING: Narrowing = Narrowing {
    magnitude: [u32::MAX >> 1; 2],
    too_large: [(1023 + 128) << 20; 2],
    rebias: [(1023 - 127) << 20; 2],
    subnormal: [(1 << 20) - 1; 2],
    lost_bits: [(1 << 29) - 1; 2],
    one: [1; 2],
    half: [1 << 28; 2],
};

const fn control(mode: Mode, turn: usize) -> u32 {
    mode.repeating_controls().unwrap()[turn].to_bits()
}

/// Which of a quad's vertices goes out at `turn`.
const fn corner(turn: usize) -> usize {
    Mode::Quads.shuffle().unwrap()[turn]
}

// SAFETY: it is one byte, with no padding.
const NO_MODE: u8 = unsafe { transmute(None::<Mode>) };

// What the assembly takes for granted.
const _: () = {
    assert!(size_of::<Vertex>() == 64 && size_of::<Matrix>() == 64);
    assert!(size_of::<Extras>() == 2 && size_of::<Waiting>() == 1 && size_of::<Option<Chain>>() == 1);
    assert!(Waiting::Vertices as u8 & (Waiting::Nothing as u8 | Waiting::Chain as u8) == 0);
    let hidden = control(Mode::Triangles, 0);
    assert!(control(Mode::Triangles, 1) == hidden);
    assert!(control(Mode::Quads, 0) == hidden && control(Mode::Quads, 1) == hidden);
};

core::arch::global_asm!(
    include_str!("short_forms.s"),
    is_n32 = const cfg!(target_arch = "mips64") as u8,
    context = sym CONTEXT,
    access = const offset_of!(ContextCell, access),
    waiting = const place!(waiting),
    vertices_waiting = const Waiting::Vertices as u8,
    chain_waiting = const Waiting::Chain as u8,
    is_in_strips = const place!(is_in_strips),
    is_selecting = const place!(selection.on),
    extras = const place!(state.extras),
    slow_extras = const Extras::CUBE_MAP.union(Extras::SECOND_TEXTURE).bits(),
    dirty = const place!(renderer.dirty),
    modelview_changed = const Dirty::MODELVIEW.bits(),
    positions_changed = const Dirty::POSITIONS.bits(),

    matrix_mode = const place!(state.transform.mode),
    modelview_mode = const MatrixMode::Modelview as u32,
    top = const place!(matrices.modelview.top),
    below = const place!(matrices.modelview.below),
    depth = const place!(matrices.modelview.depth),
    most_below = const Matrices::MAX_DEPTH - 1,

    current = const place!(state.current.vertex),
    normal = const place!(state.current.vertex.normal),
    edge_flag = const place!(state.current.edge_flag),
    mode = const place!(primitive.mode),
    no_mode = const NO_MODE,
    standard_modes = const GL_POLYGON + 1,
    count = const place!(primitive.count),
    room = const place!(primitive.room),
    most_vertices = const MOST_VERTICES,
    has_twins = const place!(primitive.has_twins),
    vertices = const place!(primitive.vertices),

    is_chaining = const place!(is_chaining),
    chain = const place!(run.Some.0.chain),
    last_mode = const place!(run.Some.0.last_mode),
    in_batch = const place!(run.Some.0.in_batch),
    run_vertices = const place!(run.Some.0.vertices),
    next = const place!(run.Some.0.region.next),
    last_start = const place!(run.Some.0.last_start),
    lone_codes = sym LONE_CODES,
    lead_size = const LEAD * size_of::<Qword>(),
    link_size = const (LINK + LEAD) * size_of::<Qword>(),
    triangles = const Mode::Triangles as u8,
    quads = const Mode::Quads as u8,
    hidden = const control(Mode::Triangles, 0),
    triangle = const control(Mode::Triangles, 2),
    quad_third = const control(Mode::Quads, 2),
    quad_fourth = const control(Mode::Quads, 3),
    corner_0 = const corner(0),
    corner_1 = const corner(1),
    corner_2 = const corner(2),
    corner_3 = const corner(3),

    narrowing = sym NARROWING,
    magnitude = const offset_of!(Narrowing, magnitude),
    too_large = const offset_of!(Narrowing, too_large),
    rebias = const offset_of!(Narrowing, rebias),
    subnormal = const offset_of!(Narrowing, subnormal),
    lost_bits = const offset_of!(Narrowing, lost_bits),
    one = const offset_of!(Narrowing, one),
    half = const offset_of!(Narrowing, half),

    push = sym push_matrix,
    pop = sym pop_matrix,
    translate = sym translate,
    begin = sym begin,
    end = sym end,
    normal_3fv = sym normal_3fv,
    vertex_3fv = sym vertex_3fv,
    vertex_2d = sym vertex_2d,
);

extern "C" fn begin(mode: GLenum) {
    step(Step::Begin(mode));
}

extern "C" fn normal_3fv(&[x, y, z]: &[f32; 3]) {
    step(Step::Set(Attribute::Normal([x, y, z])));
}

#[unsafe(link_section = ".text.hot_strips")]
extern "C" fn vertex_3fv(&[x, y, z]: &[f32; 3]) {
    add_vertex(x, y, z);
}

#[unsafe(link_section = ".text.hot_strips")]
extern "C" fn vertex_2d(x: f64, y: f64) {
    add_vertex(x.float_in_line(), y.float_in_line(), 0.0);
}
