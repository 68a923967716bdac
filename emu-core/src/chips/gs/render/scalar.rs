//! The pixel pipeline, one pixel at a time. This is the specification that the SIMD kernels meet.

use std::array::from_fn;

use ps2_hw::gs::{Alpha, AlphaTest, BlendAlpha, BlendColor, DepthTest, Test, TexFunction};

use super::batch::{Draw, Run, Runs};
use super::coverage::Spans;
use super::planes::{Attribute, BYTE_FRACTION, DEPTH_FRACTION, Planes, TEXEL_FRACTION};
use super::texture::Texels;
use crate::chips::gs::color;
use crate::chips::gs::memory::Vram;
use crate::chips::gs::primitive::Shape;
use crate::chips::gs::state::{Antialias, DrawState, Target, Writes};
use crate::chips::gs::texturing::{FRACTION_BITS, Texturing, WHOLE};
use crate::chips::gs::{Fragment, Verdict};

/// Red, green, blue and alpha.
type Color = [i32; 4];
const A: usize = 3;
const ONE: i32 = color::ONE as i32;

fn channels(rgba: u32) -> Color {
    rgba.to_le_bytes().map(i32::from)
}

/// Applies `rule` to red, green and blue, by index, and keeps `color`'s alpha.
fn with_rgb(color: Color, rule: impl Fn(usize) -> i32) -> Color {
    [rule(0), rule(1), rule(2), color[A]]
}

pub fn draw(runs: Runs) {
    runs.for_each(draw_run);
}

fn draw_run(run: Run) {
    let state = &run.draw.state;
    let mut spans = Spans::new();
    for primitive in run.primitives() {
        let planes = Planes::new(primitive, state.texturing.as_ref().map(|texturing| texturing.scale));
        spans.cover(primitive, run.band, state.scan_mask);
        for y in spans.rows.clone() {
            for x in spans.row(y).left..spans.row(y).right {
                draw_pixel(run.vram, run.draw, primitive.shape, &planes, x, y);
            }
        }
    }
}

fn depth_at(state: &DrawState, planes: &Planes, x: i32, y: i32) -> u32 {
    ((planes.depth_at(x, y) >> DEPTH_FRACTION) as u32).min(state.target.depth.value_mask())
}

fn is_in_front(vram: &Vram, state: &DrawState, z: u32, column: u32, row: u32) -> bool {
    match state.depth_test {
        DepthTest::Never => false,
        DepthTest::Always => true,
        DepthTest::GEqual => z >= vram.read(state.target.depth, column, row),
        DepthTest::Greater => z > vram.read(state.target.depth, column, row),
    }
}

fn passes_dest_alpha(vram: &Vram, state: &DrawState, column: u32, row: u32) -> bool {
    let frame = state.target.frame;
    let alpha = || color::from_frame(vram.read(frame, column, row), frame.psm.bits()) & color::ALPHA_MSB != 0;
    state.dest_alpha.is_none_or(|wanted| wanted == alpha())
}

/// Draws a pixel, and tells how it fared in every test. `test` says what the state has folded into its writes.
pub fn trace_pixel(
    vram: &Vram,
    draw: &Draw,
    test: Test,
    shape: Shape,
    planes: &Planes,
    x: i32,
    y: i32,
) -> Fragment {
    let state = &draw.state;
    let column = x as u32;
    let row = y as u32;
    let Target { frame, depth } = state.target;
    let z = depth_at(state, planes, x, y);
    let alpha = shade(state, draw.texture.as_deref(), planes, x, y)[A];
    let has_no_alpha = test.date() && frame.psm.bits() == 24;
    let mut verdict = Verdict::empty();
    verdict.set(Verdict::FAILS_ALPHA, test.ate() && !passes(test.atst(), alpha, test.aref().into()));
    verdict.set(Verdict::FAILS_DEST_ALPHA, has_no_alpha || !passes_dest_alpha(vram, state, column, row));
    verdict.set(Verdict::FAILS_DEPTH, !is_in_front(vram, state, z, column, row));
    let writes = draw_pixel(vram, draw, shape, planes, x, y);
    verdict.set(Verdict::WRITES_FRAME, writes.frame != 0);
    verdict.set(Verdict::WRITES_DEPTH, writes.depth && vram.read(depth, column, row) == z);
    let color = color::from_frame(vram.read(frame, column, row), frame.psm.bits());
    Fragment { verdict, alpha: alpha as u8, z, color }
}

/// Returns what it was allowed to change.
fn draw_pixel(vram: &Vram, draw: &Draw, shape: Shape, planes: &Planes, x: i32, y: i32) -> Writes {
    let state = &draw.state;
    let Target { frame, depth } = state.target;
    let column = x as u32;
    let row = y as u32;
    let bits = frame.psm.bits();

    let z = depth_at(state, planes, x, y);
    if !is_in_front(vram, state, z, column, row) || !passes_dest_alpha(vram, state, column, row) {
        return Writes::NOTHING;
    }

    let mut color = shade(state, draw.texture.as_deref(), planes, x, y);
    let writes = match state.alpha_check {
        Some(check) if !passes(check.test, color[A], check.reference.into()) => check.on_failure,
        _ => state.writes,
    };
    if writes.depth && !matches!(shape, Shape::Fringe(..)) {
        vram.write(depth, column, row, z);
    }

    let old = vram.read(frame, column, row);
    if let Some(equation) = state.blend.filter(|_| !state.blend_by_alpha || color[A] >= ONE) {
        color = blend(equation, color, channels(color::from_frame(old, bits)));
    }
    if let Some(matrix) = state.dither {
        color = with_rgb(color, |c| color[c] + i32::from(matrix.at(column, row)));
    }
    let bytes = color.map(|channel| if state.clamp_color { channel.clamp(0, 255) } else { channel } as u8);
    let rgba = u32::from_le_bytes(bytes) | if state.force_alpha { color::ALPHA_MSB } else { 0 };
    let new = if bits == 16 { color::to_16(rgba) } else { rgba };
    vram.write(frame, column, row, new & writes.frame | old & !writes.frame);
    writes
}

/// The pixel's own colour: the vertices', then texture, fog and coverage.
fn shade(state: &DrawState, texels: Option<&Texels>, planes: &Planes, x: i32, y: i32) -> Color {
    let byte = |attribute| (planes.fixed_at(attribute, x, y) >> BYTE_FRACTION) as i32;
    let mut color = [Attribute::Red, Attribute::Green, Attribute::Blue, Attribute::Alpha].map(byte);
    if let Some((texturing, texels)) = state.texturing.as_ref().zip(texels) {
        let texel = sample(texturing, |level, u, v| texels.get(level, u, v), planes, x, y);
        color = texture_function(texturing, texel, color);
    }
    if let Some(fog) = state.fog.map(channels) {
        // The manual weighs the fog by 255 - F. ARMSX2's console captures show 256 - F.
        color = with_rgb(color, |c| fog[c] + (((color[c] - fog[c]) * byte(Attribute::Fog)) >> 8));
    }
    if state.antialias.is_some_and(|alphas| alphas == Antialias::All || color[A] == ONE) {
        color[A] = byte(Attribute::Coverage);
    }
    color
}

/// A pixel's filtered texel. `fetch` gives the texel at a level, u and v.
pub fn sample(
    texturing: &Texturing,
    fetch: impl Fn(usize, u32, u32) -> u32,
    planes: &Planes,
    x: i32,
    y: i32,
) -> Color {
    let [s, t, q] = planes.stq_at(x, y);
    // A coordinate saturates at 2048 texels either way. So does the NaN of 0/0, downwards.
    let project = |st: f32| if (st / q).is_nan() { i16::MIN } else { (st / q).floor() as i16 };
    let position = match planes.perspective {
        true => [s, t].map(project),
        false => [Attribute::U, Attribute::V].map(|uv| (planes.fixed_at(uv, x, y) >> TEXEL_FRACTION) as i16),
    };
    let detail = texturing.filter.detail(q);

    let from_level = |level: usize| {
        let texel = |u: i16, v: i16| {
            let [across, down] = texturing.axes.map(|axis| axis.at_level(level));
            channels(fetch(level, across.wrap(u) as u32, down.wrap(v) as u32))
        };
        // The four texels of a bilinear sample lie around a point half a texel back.
        let back = if detail.bilinear { WHOLE as i16 / 2 } else { 0 };
        let position = position.map(|coordinate| (coordinate >> level).saturating_sub(back));
        let [u, v] = position.map(|coordinate| coordinate >> FRACTION_BITS);
        if !detail.bilinear {
            return texel(u, v);
        }
        let [across, down] = position.map(|coordinate| i32::from(coordinate) & (WHOLE - 1));
        let row = |v| mix(texel(u, v), texel(u + 1, v), across);
        mix(row(v), row(v + 1), down)
    };
    match detail.mix {
        0 => from_level(detail.level),
        sixteenths => mix(from_level(detail.level), from_level(detail.level + 1), sixteenths),
    }
}

fn mix(from: Color, to: Color, sixteenths: i32) -> Color {
    from_fn(|c| from[c] + (((to[c] - from[c]) * sixteenths) >> FRACTION_BITS))
}

fn texture_function(texturing: &Texturing, texel: Color, vertex: Color) -> Color {
    let modulated: Color = from_fn(|c| texel[c] * vertex[c] / ONE);
    let highlighted =
        |alpha| [modulated[0] + vertex[A], modulated[1] + vertex[A], modulated[2] + vertex[A], alpha];
    let mut color = match texturing.function {
        TexFunction::Modulate => modulated,
        TexFunction::Decal => texel,
        TexFunction::Highlight => highlighted(texel[A] + vertex[A]),
        TexFunction::Highlight2 => highlighted(texel[A]),
    };
    if !texturing.use_alpha {
        color[A] = vertex[A];
    }
    color.map(|channel| channel.min(255))
}

pub fn passes(test: AlphaTest, alpha: i32, reference: i32) -> bool {
    match test {
        AlphaTest::Never => false,
        AlphaTest::Always => true,
        AlphaTest::Less => alpha < reference,
        AlphaTest::LEqual => alpha <= reference,
        AlphaTest::Equal => alpha == reference,
        AlphaTest::GEqual => alpha >= reference,
        AlphaTest::Greater => alpha > reference,
        AlphaTest::NotEqual => alpha != reference,
    }
}

fn blend(equation: Alpha, source: Color, dest: Color) -> Color {
    let [a, b, d] = [equation.a(), equation.b(), equation.d()].map(|choice| match choice {
        BlendColor::Source => source,
        BlendColor::Dest => dest,
        BlendColor::Zero => [0; 4],
    });
    let factor = match equation.c() {
        BlendAlpha::Source => source[A],
        BlendAlpha::Dest => dest[A],
        BlendAlpha::Fix => equation.fix().into(),
    };
    with_rgb(source, |c| (((a[c] - b[c]) * factor) >> 7) + d[c])
}
