//! Which groups a bundle covers, and which pixels of each.
//!
//! Each primitive has a *window*, which starts at the group that holds the top left corner of its bounds. A
//! row of the window is a word with a bit for each pixel. The rows of all eight windows are worked out
//! together, and cut into *tiles* of 16x4 pixels. Each primitive's groups are then picked out of the tiles.

use bytemuck::Zeroable;

use super::bundle::Bundle;
use super::fringes::Fringes;
use crate::chips::gs::lanes::{Rects, SUBPIXEL};
use crate::chips::gs::primitive::PIXEL;
use crate::chips::gs::render::coverage::BAND_ROWS;
use crate::chips::gs::render::simd::GROUP_WIDTH;
use crate::chips::gs::vector::{Floats, Ints, LANES};

pub const WINDOW_WIDTH: i32 = u32::BITS as i32;
const TILE_WIDTH: i32 = WINDOW_WIDTH / 2;
const TILE_HEIGHT: usize = 4;
const MOST_TILES: usize = 2 * BAND_ROWS / TILE_HEIGHT;

/// In a whole bundle.
pub const MOST_GROUPS: usize = LANES * MOST_TILES * LANES;
/// A bundle has fewer, since each primitive is narrower than its window.
const PIXEL_LIMIT: usize = MOST_GROUPS * LANES;

/// Up to `N - LANES` words, which may be read and written a vector at a time from any of them. That limit is
/// a power of two, so wrapping an index costs less than checking it.
#[derive(Zeroable)]
pub struct List<const N: usize>([i32; N]);

impl<const N: usize> List<N> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> i32 {
        self.0[index % (N - LANES)]
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, word: i32) {
        self.0[index % (N - LANES)] = word;
    }

    #[inline(always)]
    pub fn vector(&self, index: usize) -> Ints {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.0[index % (N - LANES)..][..LANES]))
    }

    #[inline(always)]
    pub fn set_vector(&mut self, index: usize, words: Ints) {
        self.0[index % (N - LANES)..][..LANES].copy_from_slice(&words.lanes());
    }
}

// Each has room to spare, so that a store just past its last entry never wraps.
pub type PerGroup = List<{ 2 * MOST_GROUPS + LANES }>;
pub type PerPixel = List<{ PIXEL_LIMIT + LANES }>;

/// Some pixels of one group of one primitive, in a word.
///
/// | bits | field |
/// |---|---|
/// | 0 to 2 | zero; in the word of a single pixel, its lane |
/// | 3 to 11 | the group's column |
/// | 12 to 15 | its pair of rows in the band |
/// | 16 to 18 | the primitive's lane in the bundle |
/// | 24 to 31 | a bit for each of the group's lanes that is covered |
#[derive(Clone, Copy)]
pub struct Covered(pub i32);

impl Covered {
    /// These are where X and Y would start, were they not multiples of a group's size.
    const X_SHIFT: i32 = 1;
    const Y_SHIFT: i32 = 11;
    const X_BITS: i32 = 0x7fc;
    const Y_BITS: i32 = BAND_ROWS as i32 - 2;
    const PRIMITIVE_SHIFT: i32 = 16;
    const LANES_SHIFT: i32 = 24;

    /// The word of an empty group of the first primitive. Adding it to another word moves that group.
    #[inline(always)]
    fn at(x: Ints, y: Ints) -> Ints {
        x.shl::<{ Self::X_SHIFT }>() + y.shl::<{ Self::Y_SHIFT }>()
    }

    #[inline(always)]
    pub fn x(self) -> i32 {
        self.0 >> Self::X_SHIFT & Self::X_BITS
    }

    #[inline(always)]
    pub fn row_pair(self) -> usize {
        (self.0 >> Self::Y_SHIFT & Self::Y_BITS) as usize / 2
    }

    #[inline(always)]
    pub fn lanes(self) -> u8 {
        (self.0 >> Self::LANES_SHIFT) as u8
    }

    #[inline(always)]
    pub fn primitive(self) -> usize {
        (self.0 >> Self::PRIMITIVE_SHIFT) as usize % LANES
    }

    /// The covered lanes, as a mask.
    #[inline(always)]
    pub fn mask(self) -> Ints {
        mask_from(self.0, Self::LANES_SHIFT)
    }

    /// The words of the pixels in some lanes, at the front of a vector.
    #[inline(always)]
    pub fn pixels(self, lanes: u8) -> Ints {
        Ints::splat(self.0) | Ints::numbers_of(lanes)
    }

    /// For the words of eight pixels or groups: their X, their Y in the band, and their primitives in the low three
    /// bits. From its lowest bit, a lane's number is the first bit of X, the first of Y, and the second of X.
    #[inline(always)]
    pub fn places(pixels: Ints) -> [Ints; 3] {
        let one = Ints::splat(1);
        let halved = pixels.shr::<{ Self::X_SHIFT }>();
        let x = halved & Ints::splat(Self::X_BITS | 2) | pixels & one;
        let y = pixels.shr::<{ Self::Y_SHIFT }>() & Ints::splat(Self::Y_BITS) | halved & one;
        [x, y, pixels.shr::<{ Self::PRIMITIVE_SHIFT }>()]
    }
}

/// A mask of the lanes whose bits are set in `word`, where the first lane's is at `shift`.
#[inline(always)]
pub fn mask_from(word: i32, shift: i32) -> Ints {
    let to_sign = Ints::splat(31 - shift) - Ints::numbers();
    Ints::splat(word).shift_left(to_sign).sar::<31>()
}

/// A point of each triangle, in pixels from the corner of its window.
#[derive(Clone, Copy)]
struct Point {
    x: Floats,
    y: Floats,
}

impl Point {
    /// From Y in the high half of each lane plus X, both in sixteenths.
    #[inline(always)]
    fn from_key(key: Ints) -> Self {
        let x = key.shl::<16>().sar::<16>();
        let y = (key - x).sar::<16>();
        let sixteenth = Floats::splat((PIXEL as f32).recip());
        Self { x: x.to_floats() * sixteenth, y: y.to_floats() * sixteenth }
    }
}

/// An edge of each triangle.
#[derive(Clone, Copy)]
struct Edge {
    /// Its upper end, with X raised so that dropping the fraction rounds it up.
    from: Point,
    slope: Floats,
}

impl Edge {
    /// An edge is less than 64 pixels tall, so where it crosses a row off a pixel's centre, it misses by at
    /// least 2^-14. The roundings in `crossing` add up to less than 2^-16. This margin lies between the two,
    /// so the pixel that is found is the exact one.
    const MARGIN: f32 = 1.0 / (1 << 15) as f32;

    #[inline(always)]
    fn new(from: Point, to: Point) -> Self {
        let height = (to.y - from.y).max(Floats::splat((PIXEL as f32).recip()));
        let raised = from.x + Floats::splat(1.0 - Self::MARGIN);
        Self { from: Point { x: raised, y: from.y }, slope: (to.x - from.x) / height }
    }

    #[inline(always)]
    fn crossing(&self, y: Floats) -> Floats {
        self.from.x + self.slope * (y - self.from.y)
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    fn where_else(self, mask: Ints, other: Self) -> Self {
        let x = self.from.x.where_else(mask, other.from.x);
        let y = self.from.y.where_else(mask, other.from.y);
        Self { from: Point { x, y }, slope: self.slope.where_else(mask, other.slope) }
    }
}

/// The triangles' edges: one from top to bottom, and two that meet at the middle vertex.
struct Outline {
    long: Edge,
    upper: Edge,
    lower: Edge,
}

impl Outline {
    #[inline(always)]
    fn new(bundle: &Bundle, left: Ints, top: Ints) -> Self {
        // Sorting Y and X as one number takes no branches.
        let corner = top.shl::<{ 16 + SUBPIXEL }>() + left.shl::<SUBPIXEL>();
        let mut keys = [corner; 3];
        for (key, vertices) in keys.iter_mut().zip(&bundle.corners) {
            *key = vertices.y.shl::<16>() + vertices.x - corner;
        }
        let [a, b, c] = keys;
        let mut top = a.min(b).min(c);
        if let Some(fringes) = &bundle.fringes {
            // A level edge crosses no row. Tilted by a sixteenth, it does, and its fringe has the same pixels.
            const UP_AND_LEFT: i32 = (1 << 16) + 1;
            let is_level = fringes.is_steep.clears(fringes.lanes & fringes.minor.equals(Ints::splat(0)));
            top = top - (is_level & Ints::splat(UP_AND_LEFT));
        }
        let top = Point::from_key(top);
        let middle = Point::from_key(a.max(b).min(a.min(b).max(c)));
        let bottom = Point::from_key(a.max(b).max(c));
        let outline = Self {
            long: Edge::new(top, bottom),
            upper: Edge::new(top, middle),
            lower: Edge::new(middle, bottom),
        };
        match &bundle.fringes {
            Some(fringes) => outline.with_fringes(fringes),
            None => outline,
        }
    }

    /// In a fringe's lane, the long edge is its own. Both short ones become the far side of its strip.
    #[inline(always)]
    fn with_fringes(self, &Fringes { lanes, side, is_steep, .. }: &Fringes) -> Self {
        let Self { mut long, upper, lower } = self;
        // A shallow fringe has the pixels on its strip's upper side. If it falls to the right, those end its rows.
        let falls_right = is_steep.clears(lanes & long.slope.exceeds(Floats::splat(0.0)));
        long.from.x = (long.from.x + Floats::splat(2.0 * Edge::MARGIN)).where_else(falls_right, long.from.x);
        let x = long.from.x + (side & is_steep).to_floats();
        let y = long.from.y + is_steep.clears(side).to_floats();
        let far = Edge { from: Point { x, y }, ..long };
        Self { long, upper: far.where_else(lanes, upper), lower: far.where_else(lanes, lower) }
    }

    /// The pixels between the edges, in a row that the triangle reaches.
    #[inline(always)]
    fn row(&self, y: Floats) -> Ints {
        let is_upper = self.lower.from.y.exceeds(y);
        let short = self.upper.crossing(y).where_else(is_upper, self.lower.crossing(y));
        pixels_from(self.long.crossing(y).truncate()) ^ pixels_from(short.truncate())
    }
}

/// The bits of a row's pixels from one on. A shallow fringe's edge may cross a row further off than a shift can count.
#[inline(always)]
fn pixels_from(first: Ints) -> Ints {
    Ints::mask(true).shift_left(first.max(Ints::splat(0)).min(Ints::splat(WINDOW_WIDTH)))
}

/// Exchanges the bits in `mask` with those that are `DISTANCE` above them.
#[inline(always)]
fn exchange<const DISTANCE: i32>(word: Ints, mask: i32) -> Ints {
    let difference = (word ^ word.shr::<DISTANCE>()) & Ints::splat(mask);
    word ^ difference ^ difference.shl::<DISTANCE>()
}

/// The same part of each primitive's window.
#[derive(Clone, Copy, Zeroable)]
struct Tile {
    /// For each pair of rows, a byte for each group, which has a bit for each of its lanes.
    row_pairs: [Ints; 2],
    /// For each group, its word in a window at the band's corner.
    groups: Ints,
}

impl Tile {
    /// Which pair of rows, and which of its bytes, each lane of `groups` stands for.
    const PAIR: [i32; LANES] = [0, 0, 1, 1, 0, 0, 1, 1];
    const BYTE: [i32; LANES] = [0, 1, 0, 1, 2, 3, 2, 3];
    /// The column of the group in that byte.
    const COLUMN: [i32; LANES] = [0, 2, 0, 2, 1, 3, 1, 3];

    /// Each of `pairs` has the upper row in its low half, and the lower row in its high half.
    #[inline(always)]
    fn new(mut pairs: [Ints; 2], x: i32, y: i32) -> Self {
        for pair in &mut pairs {
            // The first step brings each group's two rows into a byte, and the second puts its lanes in order.
            *pair = exchange::<2>(exchange::<12>(*pair, 0xf0f0), 0x0c0c_0c0c);
        }
        let x = Ints::splat(x) + Ints::new(Self::COLUMN) * Ints::splat(GROUP_WIDTH);
        let y = Ints::splat(y) + Ints::new(Self::PAIR) * Ints::splat(2);
        Self { row_pairs: pairs, groups: Covered::at(x, y) }
    }

    /// The lanes that one primitive covers in each group, placed as in the group's word.
    #[inline(always)]
    fn covered_by(&self, primitive: usize) -> Ints {
        let [first, second] = &self.row_pairs;
        let pairs = Ints::splat(first.lane(primitive)).above(Ints::splat(second.lane(primitive)));
        pairs.shift_right(Ints::new(Self::BYTE) * Ints::splat(8)).shl::<{ Covered::LANES_SHIFT }>()
    }
}

#[derive(Zeroable)]
pub struct Tiles([Tile; MOST_TILES]);

impl Tiles {
    /// Fills in the tiles that some primitive may reach, and returns them.
    #[inline(always)]
    fn cover(&mut self, bundle: &Bundle, bounds: &Rects, left: Ints, top: Ints) -> &[Tile] {
        let outline = Outline::new(bundle, left, top);
        let columns = pixels_from(bounds.left - left) ^ pixels_from(bounds.right - left);
        let is_wide = !columns.shr::<TILE_WIDTH>().is_zero();
        let is_sprite = Ints::mask(bundle.is_sprite);
        // A bit for each row of the bounds, which moves down as the rows are done.
        let mut rows_left = pixels_from(bounds.top - top) ^ pixels_from(bounds.bottom - top);
        let mut y = Floats::splat(0.0);
        let mut count = 0;
        for tile_top in (0..BAND_ROWS as i32).step_by(TILE_HEIGHT) {
            let mut rows = [columns; TILE_HEIGHT];
            for row in &mut rows {
                *row = *row & rows_left.shl::<31>().sar::<31>() & (outline.row(y) | is_sprite);
                rows_left = rows_left.shr::<1>();
                y = y + Floats::splat(1.0);
            }
            let [a, b, c, d] = rows;
            let pairs = [a.with_high(b.shl::<TILE_WIDTH>()), c.with_high(d.shl::<TILE_WIDTH>())];
            self.0[count] = Tile::new(pairs, 0, tile_top);
            count += 1;
            if is_wide {
                let pairs = [a.shr::<TILE_WIDTH>().with_high(b), c.shr::<TILE_WIDTH>().with_high(d)];
                self.0[count] = Tile::new(pairs, TILE_WIDTH, tile_top);
                count += 1;
            }
            if rows_left.is_zero() {
                break;
            }
        }
        &self.0[..count]
    }
}

/// Lists the groups in which the bundle covers a pixel, and returns how many there are.
#[inline(always)]
pub fn find(bundle: &Bundle, band_top: i32, tiles: &mut Tiles, groups: &mut PerGroup) -> usize {
    let mut bounds = bundle.extent.intersect(bundle.clip);
    if let Some(fringes) = &bundle.fringes {
        bounds = fringes.cut(&bounds);
    }
    let left = bounds.left & Ints::splat(-GROUP_WIDTH);
    let top = bounds.top & Ints::splat(-2);
    let tiles = tiles.cover(bundle, &bounds, left, top);
    let primitives = Ints::numbers().shl::<{ Covered::PRIMITIVE_SHIFT }>();
    let windows = Covered::at(left, top - Ints::splat(band_top)) + primitives;
    let mut count = 0;
    for primitive in 0..bundle.count {
        let window = Ints::splat(windows.lane(primitive));
        for tile in tiles {
            let lanes = tile.covered_by(primitive);
            let chosen = !lanes.equals(Ints::splat(0)).signs();
            groups.set_vector(count, (lanes | (window + tile.groups)).pack(chosen));
            count += chosen.count_ones() as usize;
        }
    }
    count
}
