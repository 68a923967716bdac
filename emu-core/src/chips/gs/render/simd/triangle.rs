//! A triangle's spans, eight rows at a time.

use crate::chips::gs::render::coverage::{Edge, Outline, Spans};
use crate::chips::gs::vector::Ints;

const ROWS: usize = 8;

/// The first pixel on an edge or to its right, in each row from `y` on.
#[inline(always)]
fn first_pixels(edge: Edge, y: i32) -> Ints {
    let step = edge.step as u64;
    let (one, four) = (Ints::splat_wide(step), Ints::splat_wide(step.wrapping_mul(4)));
    let offsets = (one & Ints::wide([0, !0, 0, !0])).add_wide(four & Ints::wide([0, 0, !0, !0]));
    // Rows 0, 1, 4 and 5, which rows 2, 3, 6 and 7 are then shuffled in among.
    let x = Ints::splat_wide(edge.raised(y) as u64).add_wide(offsets);
    x.upper_words_above(x.add_wide(one).add_wide(one)).sar::<{ Edge::FRACTION_BITS as i32 - 32 }>()
}

#[inline(always)]
pub fn cover(spans: &mut Spans, &Outline { long, upper, lower, middle_row }: &Outline) {
    let bounds = spans.bounds;
    let (least, most) = (Ints::splat(bounds.left), Ints::splat(bounds.right));
    let chunks = spans.left.as_chunks_mut::<ROWS>().0.iter_mut().zip(spans.right.as_chunks_mut::<ROWS>().0);
    let mut y = spans.rows.start;
    for (left, right) in chunks {
        let rows = Ints::splat(y) + Ints::new([0, 1, 2, 3, 4, 5, 6, 7]);
        let inside = rows.between(bounds.top, bounds.bottom);
        let one = first_pixels(long, y);
        let other =
            Ints::splat(middle_row).exceeds(rows).choose(first_pixels(upper, y), first_pixels(lower, y));
        *left = inside.choose(one.min(other).max(least), most).lanes();
        *right = inside.choose(one.max(other).min(most), least).lanes();
        y += ROWS as i32;
        if y >= bounds.bottom {
            break;
        }
    }
}
