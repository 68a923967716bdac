//! Vectors, rotations and boxes.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use crate::Point;

#[inline]
pub fn sqrt(value: f32) -> f32 {
    #[cfg(target_os = "none")]
    return core::f32::math::sqrt(value);
    #[cfg(not(target_os = "none"))]
    value.sqrt()
}

// On the console `f32::min` and its kin are calls, for the sake of a NaN that it does not have.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The item with the greatest score, and that score. The first wins a tie.
#[inline]
pub fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<(T, f32)> {
    let scored = items.into_iter().map(|item| {
        let score = score(&item);
        (item, score)
    });
    scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    pub const ZERO: Self = Self::splat(0.0);
    pub const AXES: [Self; 3] =
        [Self::new(1.0, 0.0, 0.0), Self::new(0.0, 1.0, 0.0), Self::new(0.0, 0.0, 1.0)];

    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// Of its length.
    #[inline]
    pub fn square(self) -> f32 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f32 {
        sqrt(self.square())
    }

    /// Zero has none.
    #[inline]
    pub fn direction(self) -> Option<Self> {
        let length = self.length();
        (length > 0.0).then(|| self * (1.0 / length))
    }

    /// Two directions at right angles to this one. With it, they are right-handed.
    pub fn tangents(self) -> [Self; 2] {
        let other = if self.x.abs() < 0.6 { Self::AXES[0] } else { Self::AXES[1] };
        let first = self.cross(other).direction().unwrap_or(Self::AXES[2]);
        [first, self.cross(first)]
    }

    #[inline]
    fn each_with(self, other: Self, choose: impl Fn(f32, f32) -> f32) -> Self {
        Self::new(choose(self.x, other.x), choose(self.y, other.y), choose(self.z, other.z))
    }
}

impl From<Point> for Vec3 {
    #[inline]
    fn from([x, y, z]: Point) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for Point {
    #[inline]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.each_with(other, f32::add)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.each_with(other, f32::sub)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f32) -> Self {
        self.each_with(Self::splat(factor), f32::mul)
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Three columns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mat3(pub [Vec3; 3]);

impl Mat3 {
    pub fn from_columns(column: impl Fn(Vec3) -> Vec3) -> Self {
        let [x, y, z] = Vec3::AXES;
        Self([column(x), column(y), column(z)])
    }

    #[inline]
    pub fn apply(&self, vector: Vec3) -> Vec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline]
    pub fn apply_transpose(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }

    /// Of a symmetric matrix that has one.
    pub fn symmetric_inverse(&self) -> Self {
        // Scaled to about 1, so that the determinant neither overflows nor vanishes.
        let scale = 1.0 / (self.0[0].x + self.0[1].y + self.0[2].z);
        let [a, b, c] = self.0.map(|column| column * scale);
        let factor = scale / a.dot(b.cross(c));
        Self([b.cross(c) * factor, c.cross(a) * factor, a.cross(b) * factor])
    }
}

/// A unit quaternion.
#[derive(Clone, Copy, Debug)]
pub struct Rotation {
    pub vector: Vec3,
    pub w: f32,
}

impl Rotation {
    pub const NONE: Self = Self { vector: Vec3::ZERO, w: 1.0 };

    /// From a quaternion of any length. Zero is taken for no rotation.
    pub fn new(vector: Vec3, w: f32) -> Self {
        let length = sqrt(vector.square() + w * w);
        if length > 0.0 { Self { vector: vector * (1.0 / length), w: w / length } } else { Self::NONE }
    }

    pub fn inverse(self) -> Self {
        Self { vector: -self.vector, w: self.w }
    }

    /// `first`, and then this.
    pub fn after(self, first: Self) -> Self {
        let vector = first.vector * self.w + self.vector * first.w + self.vector.cross(first.vector);
        Self::new(vector, self.w * first.w - self.vector.dot(first.vector))
    }

    /// This, and then a small turn: an axis times radians.
    pub fn turned(self, turn: Vec3) -> Self {
        // The first two terms of the tangent of half the angle.
        Self { vector: turn * (0.5 + turn.square() / 24.0), w: 1.0 }.after(self)
    }

    pub fn apply(self, vector: Vec3) -> Vec3 {
        let twice = self.vector.cross(vector) * 2.0;
        vector + twice * self.w + self.vector.cross(twice)
    }

    pub fn matrix(self) -> Mat3 {
        Mat3::from_columns(|axis| self.apply(axis))
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3::splat(f32::MAX), high: Vec3::splat(f32::MIN) };

    pub fn round(points: &[Vec3]) -> Self {
        points.iter().fold(Self::EMPTY, |all, &point| all.union(&Self { low: point, high: point }))
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self { low: self.low.each_with(other.low, min), high: self.high.each_with(other.high, max) }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self { low: self.low.each_with(other.low, max), high: self.high.each_with(other.high, min) }
    }

    pub fn grown(&self, margin: f32) -> Self {
        Self { low: self.low - Vec3::splat(margin), high: self.high + Vec3::splat(margin) }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_below = |a: Vec3, b: Vec3| a.x <= b.x && a.y <= b.y && a.z <= b.z;
        is_below(self.low, other.high) && is_below(other.low, self.high)
    }

    pub fn centre(&self) -> Vec3 {
        (self.low + self.high) * 0.5
    }

    pub fn diagonal(&self) -> f32 {
        (self.high - self.low).length()
    }
}
