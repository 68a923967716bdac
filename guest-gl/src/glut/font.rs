//! One typeface of strokes, at the sizes of GLUT's fonts. The bitmap fonts are drawn from it.

use crate::api::{draw_bitmap, glBegin, glEnd, glTranslatef, glVertex2f};
use crate::entry::Input;
use crate::picture::Bitmap;

/// From the space to the tilde. A stroke is pairs of digits: x from 0 to 4, then y, with the baseline at 2,
/// small letters up to 6 and capitals up to 8.
#[rustfmt::skip]
const GLYPHS: [&str; 95] = [
    "", "2825 2322", "1816 3836", "1812 3832 0646 0444", "4717061535443303 2822", "0248 0717 3343",
    "42060718281604031222 2244", "2826", "38161432", "18363412", "2723 0644 0446", "2723 0545", "232211",
    "0545", "2322", "0248", "120307183847433212 1337", "172822 1232", "07183847460242", "0718384746354443321203 2535",
    "3238050444", "480806364543321203", "38280603123243443505", "084812", "15060718384746351504031232434435",
    "12224447381807061545", "2625 2322", "2625 232211", "380532", "0646 0444", "184512", "07183847462524 2322",
    "3436161444473818070312 1232", "0206284642 0444", "02083847463505 3544433202", "4738180703123243",
    "02082846442202", "48080242 0535", "480802 0535", "47381807031232434525", "0802 4842 0545", "1838 2822 1232",
    "4843321203", "0802 4804 1542", "080242", "0208254842", "02084248", "120307183847433212", "02083847463505",
    "120307183847433212 2442", "02083847463505 2542", "473818070615354443321203", "0848 2822", "080312324348",
    "082248", "0812253248", "0842 0248", "082548 2522", "08480242", "38181232", "0842", "18383212", "062846", "0141",
    "1837", "16364542 441403123243", "0802 05163645433202", "4536160503123243", "4842 45361605031242",
    "044445361605031232", "1217283847 0636", "4641301001 45361605041343", "0802 0516364542", "162622 1232 1828",
    "2636312010 2838", "0802 3603 1442", "182822 1232", "0206 05162522 25364542", "0206 0516364542",
    "120305163645433212", "0006 05163645433202", "4046 45361605031242", "0206 04263645", "4616051434433202",
    "1813223243 0636", "0603123243 4642", "062246", "0612243246", "0642 0246", "0622 461000", "06460242",
    "38272615242332", "2821", "18272635242312", "05163445",
];
const BASELINE: usize = 2;
/// The greatest x and y, and the height of a capital.
const EXTENT: [usize; 2] = [4, 8];
const CAPITAL: usize = 6;

/// A stroke font's capital is 100 units high, and every character is as wide as this.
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

/// In pixels.
struct Metrics {
    advance: usize,
    /// From the first column of a capital to its last, and the same for its rows.
    span: [usize; 2],
    pen: usize,
}

impl Font {
    fn metrics(self) -> Metrics {
        let (advance, span, pen) = match self {
            GLUT_BITMAP_9_BY_15 => (9, [6, 9], 1),
            GLUT_BITMAP_TIMES_ROMAN_10 | GLUT_BITMAP_HELVETICA_10 => (6, [4, 6], 1),
            GLUT_BITMAP_HELVETICA_12 => (7, [4, 8], 1),
            GLUT_BITMAP_HELVETICA_18 => (11, [7, 12], 2),
            GLUT_BITMAP_TIMES_ROMAN_24 => (13, [8, 15], 2),
            _ => (8, [5, 8], 1),
        };
        Metrics { advance, span, pen }
    }
}

fn strokes(character: i32) -> Option<impl Iterator<Item = impl Iterator<Item = [usize; 2]> + Clone>> {
    let glyph = GLYPHS.get(usize::try_from(character).ok()?.checked_sub(b' '.into())?)?;
    let point = |digits: &[u8; 2]| digits.map(|digit| usize::from(digit - b'0'));
    Some(glyph.split_terminator(' ').map(move |stroke| stroke.as_bytes().as_chunks().0.iter().map(point)))
}

fn bitmap_character(font: Font, character: i32) {
    let (Some(strokes), Metrics { advance, span, pen }) = (strokes(character), font.metrics()) else {
        return;
    };
    let pixel = |[x, y]: [usize; 2]| {
        [(x * span[0] + EXTENT[0] / 2) / EXTENT[0], (y * span[1] + CAPITAL / 2) / CAPITAL]
    };
    let mut rows = [0u16; 24];
    for stroke in strokes {
        let points = stroke.map(pixel);
        for (from, to) in points.clone().zip(points.skip(1)) {
            let steps = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])).max(1);
            for step in 0..=steps {
                let [x, y] =
                    [0, 1].map(|axis| (from[axis] * (steps - step) + to[axis] * step + steps / 2) / steps);
                rows[y..y + pen].iter_mut().for_each(|row| *row |= ((1 << pen) - 1) << x);
            }
        }
    }
    let bitmap = Bitmap::from_fn(pixel(EXTENT).map(|last| last + pen), |x, y| rows[y] >> x & 1 != 0);
    draw_bitmap(bitmap, [-1.0, pixel([0, BASELINE])[1] as f32], [advance as f32, 0.0]);
}

fn stroke_character(character: i32) {
    let Some(strokes) = strokes(character) else { return };
    for stroke in strokes {
        glBegin(crate::GL_LINE_STRIP);
        stroke.for_each(|[x, y]| {
            glVertex2f((x + 1) as f32 * STROKE_UNIT, (y as f32 - BASELINE as f32) * STROKE_UNIT)
        });
        glEnd();
    }
    glTranslatef(STROKE_WIDTH, 0.0, 0.0);
}

fn has_glyph(character: i32) -> i32 {
    strokes(character).is_some().into()
}

/// The characters of a string that ends at a zero, or at the end of its slice.
fn characters(text: impl Input<u8>) -> impl Iterator<Item = i32> {
    (1..)
        .map_while(move |count| text.first(count).ok()?.last().copied().filter(|&byte| byte != 0))
        .map(i32::from)
}

entry_points! {
    glutBitmapCharacter(font: Font, character: i32) => bitmap_character(font, character);
    glutBitmapString(font: Font, text: [u8]) => characters(text).for_each(|one| bitmap_character(font, one));
    glutBitmapWidth(font: Font, character: i32) -> i32 => has_glyph(character) * font.metrics().advance as i32;
    glutBitmapLength(font: Font, text: [u8]) -> i32 => characters(text).map(|one| glutBitmapWidth(font, one)).sum();
    glutStrokeCharacter(_font: Font, character: i32) => stroke_character(character);
    glutStrokeString(_font: Font, text: [u8]) => characters(text).for_each(stroke_character);
    glutStrokeWidth(_font: Font, character: i32) -> i32 => has_glyph(character) * STROKE_WIDTH as i32;
    glutStrokeLength(_font: Font, text: [u8]) -> i32
        => (characters(text).map(has_glyph).sum::<i32>() as f32 * STROKE_WIDTH) as i32;
}
