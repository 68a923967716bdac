//! One typeface of strokes, at the sizes and widths of GLUT's fonts. The bitmap fonts are drawn from it.

use alloc::vec::Vec;

use ps2_hw::typeface::{BASELINE, CAPITAL, EXTENT, Strokes};

use super::widths::{self, GLYPH_COUNT};
use crate::api::{glBegin, glEnd, glTranslatef, glVertex2f};
use crate::context::{Context, Effect, hot_command};
use crate::entry::Input;
use crate::error::Result;
use crate::local::Local;
use crate::memory;
use crate::texture::{Sheet, Stamp};

/// A stroke font's capital is 100 units high, and every character of the fixed one is as wide as this.
const STROKE_UNIT: f32 = 100.0 / CAPITAL as f32;
const STROKE_WIDTH: f32 = 104.76;

/// One of GLUT's fonts. In C it is a pointer, with the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Font(usize);

pub const GLUT_STROKE_ROMAN: Font = Font(0);
pub const GLUT_STROKE_MONO_ROMAN: Font = Font(1);
pub const GLUT_BITMAP_9_BY_15: Font = Font(2);
pub const GLUT_BITMAP_8_BY_13: Font = Font(3);
pub const GLUT_BITMAP_TIMES_ROMAN_10: Font = Font(4);
pub const GLUT_BITMAP_TIMES_ROMAN_24: Font = Font(5);
pub const GLUT_BITMAP_HELVETICA_10: Font = Font(6);
pub const GLUT_BITMAP_HELVETICA_12: Font = Font(7);
pub const GLUT_BITMAP_HELVETICA_18: Font = Font(8);

const FONTS: usize = GLUT_BITMAP_HELVETICA_18.0 + 1;

/// A bitmap font's characters, once it has been used. They share one texture.
struct Stamps {
    glyphs: Vec<Stamp>,
    baseline: f32,
}

static STAMPS: Local<[Stamps; FONTS]> =
    Local::new([const { Stamps { glyphs: Vec::new(), baseline: 0.0 } }; FONTS]);

/// In pixels.
struct Metrics {
    /// From the first row of a capital to its last.
    height: usize,
    pen: usize,
}

impl Font {
    fn metrics(self) -> Metrics {
        let (height, pen) = match self {
            GLUT_BITMAP_9_BY_15 => (9, 1),
            GLUT_BITMAP_TIMES_ROMAN_10 | GLUT_BITMAP_HELVETICA_10 => (6, 1),
            GLUT_BITMAP_HELVETICA_18 => (12, 2),
            GLUT_BITMAP_TIMES_ROMAN_24 => (15, 2),
            _ => (8, 1),
        };
        Metrics { height, pen }
    }

    /// In pixels.
    fn advance(self, glyph: usize) -> usize {
        let width = match self {
            GLUT_BITMAP_9_BY_15 => 9,
            GLUT_BITMAP_TIMES_ROMAN_10 => widths::TIMES_10[glyph],
            GLUT_BITMAP_TIMES_ROMAN_24 => widths::TIMES_24[glyph],
            GLUT_BITMAP_HELVETICA_10 => widths::HELVETICA_10[glyph],
            GLUT_BITMAP_HELVETICA_12 => widths::HELVETICA_12[glyph],
            GLUT_BITMAP_HELVETICA_18 => widths::HELVETICA_18[glyph],
            _ => 8,
        };
        width.into()
    }

    fn stroke_advance(self, glyph: usize) -> f32 {
        if self == GLUT_STROKE_MONO_ROMAN { STROKE_WIDTH } else { f32::from(widths::ROMAN[glyph]) / 100.0 }
    }
}

impl Metrics {
    fn row(&self, y: usize) -> usize {
        (y * self.height + CAPITAL / 2) / CAPITAL
    }

    /// A glyph's rows, from the bottom, with the leftmost pixel in the lowest bit.
    fn rasterize(&self, glyph: usize, advance: usize) -> [u32; 24] {
        let gap = if advance >= 7 { 2 } else { 1 };
        let span = advance.saturating_sub(gap + self.pen);
        let pixel = |[x, y]: [usize; 2]| [gap / 2 + (x * span + EXTENT[0] / 2) / EXTENT[0], self.row(y)];
        let mut rows = [0; _];
        for stroke in strokes(glyph) {
            let points = stroke.map(pixel);
            for (from, to) in points.clone().zip(points.skip(1)) {
                let steps = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])).max(1);
                for step in 0..=steps {
                    let [x, y] = [0, 1]
                        .map(|axis| (from[axis] * (steps - step) + to[axis] * step + steps / 2) / steps);
                    rows[y..y + self.pen].iter_mut().for_each(|row| *row |= ((1 << self.pen) - 1) << x);
                }
            }
        }
        rows
    }
}

fn glyph(character: i32) -> Option<usize> {
    usize::try_from(character).ok()?.checked_sub(b' '.into()).filter(|&glyph| glyph < GLYPH_COUNT)
}

fn strokes(glyph: usize) -> impl Iterator<Item = impl Iterator<Item = [usize; 2]> + Clone> {
    Strokes::of((b' ' + glyph as u8).into()).unwrap_or(Strokes("")).iter()
}

#[cold]
#[inline(never)]
fn make_stamps(font: Font) -> Result<Vec<Stamp>> {
    const SHEET_WIDTH: usize = 128;
    let metrics = font.metrics();
    let height = metrics.row(EXTENT[1]) + metrics.pen;
    let mut next = [0, Sheet::FIRST_ROW];
    let corners = memory::collect((0..GLYPH_COUNT).map(|glyph| {
        if next[0] + font.advance(glyph) > SHEET_WIDTH {
            next = [0, next[1] + height];
        }
        let corner = next;
        next[0] += font.advance(glyph);
        corner
    }))?;
    let mut sheet = Sheet::new([SHEET_WIDTH, next[1] + height])?;
    for (glyph, &corner) in corners.iter().enumerate() {
        let rows = metrics.rasterize(glyph, font.advance(glyph));
        sheet.draw(corner, [font.advance(glyph), height], |x, y| rows[y] >> x & 1 != 0)?;
    }
    let image = sheet.finish()?;
    memory::collect(corners.iter().enumerate().map(|(glyph, corner)| Stamp {
        image: image.clone(),
        corner: corner.map(|side| side as u16),
        size: [font.advance(glyph) as u16, height as u16],
    }))
}

#[inline(always)]
fn bitmap_character(font: Font, character: i32) {
    let Some(glyph) = glyph(character) else { return };
    let font = if font.0 < FONTS { font } else { GLUT_BITMAP_8_BY_13 };
    hot_command(
        Effect::Any,
        #[inline(always)]
        move |gl| gl.settle().and_then(|()| draw_glyph(gl, font, glyph)),
    );
}

#[inline(never)]
#[unsafe(link_section = ".text.hot_bitmaps")]
fn draw_glyph(gl: &mut Context, font: Font, glyph: usize) -> Result {
    let made = &mut STAMPS.borrow()[font.0];
    if made.glyphs.is_empty() {
        *made = Stamps { glyphs: make_stamps(font)?, baseline: font.metrics().row(BASELINE) as f32 };
    }
    let stamp = &made.glyphs[glyph];
    gl.draw_stamp(stamp, [0.0, made.baseline])?;
    gl.state.raster.advance([stamp.size[0].into(), 0.0]);
    Ok(())
}

fn stroke_character(font: Font, character: i32) {
    let Some(glyph) = glyph(character) else { return };
    let advance = font.stroke_advance(glyph);
    // There is a column of space on either side.
    let column = advance / (EXTENT[0] + 2) as f32;
    for stroke in strokes(glyph) {
        glBegin(crate::GL_LINE_STRIP);
        for [x, y] in stroke {
            glVertex2f((x + 1) as f32 * column, (y as f32 - BASELINE as f32) * STROKE_UNIT);
        }
        glEnd();
    }
    glTranslatef(advance, 0.0, 0.0);
}

fn stroke_width(font: Font, character: i32) -> f32 {
    glyph(character).map_or(0.0, |glyph| font.stroke_advance(glyph))
}

/// The characters of a string that ends at a zero, or at the end of its slice.
fn characters(text: impl Input<u8>) -> impl Iterator<Item = i32> {
    (1..)
        .map_while(move |count| text.first(count).ok()?.last().copied().filter(|&byte| byte != 0))
        .map(i32::from)
}

hot_entry_points! {
    in ".text.hot_bitmaps":
    glutBitmapCharacter(font: Font, character: i32) => bitmap_character(font, character);
}

entry_points! {
    glutBitmapString(font: Font, text: [u8]) => characters(text).for_each(|one| glutBitmapCharacter(font, one));
    glutBitmapWidth(font: Font, character: i32) -> i32 => glyph(character).map_or(0, |glyph| font.advance(glyph) as i32);
    glutBitmapLength(font: Font, text: [u8]) -> i32 => characters(text).map(|one| glutBitmapWidth(font, one)).sum();
    glutStrokeCharacter(font: Font, character: i32) => stroke_character(font, character);
    glutStrokeString(font: Font, text: [u8]) => characters(text).for_each(|one| stroke_character(font, one));
    glutStrokeWidth(font: Font, character: i32) -> i32 => stroke_width(font, character) as i32;
    glutStrokeLength(font: Font, text: [u8]) -> i32
        => characters(text).map(|one| stroke_width(font, one)).sum::<f32>() as i32;
}
