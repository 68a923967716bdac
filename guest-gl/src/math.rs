//! Vectors and matrices.

use core::array::from_fn;
use core::ops::Mul;

use bytemuck::{Pod, Zeroable};
use guest_rt::dma::Qword;
use guest_rt::math::{sin_cos_degrees, sqrt};

pub type Vector = [f32; 4];

pub const ZERO: Vector = [0.0; 4];
pub const ONES: Vector = [1.0; 4];
/// The origin; also opaque black.
pub const ORIGIN: Vector = [0.0, 0.0, 0.0, 1.0];

// `f32::min` and its kin are calls here, for the sake of a NaN that this machine does not have.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline]
pub fn saturate(value: f32) -> f32 {
    min(max(value, 0.0), 1.0)
}

/// As `as` does, but without its tests: the FPU saturates by itself.
#[inline]
pub fn truncate(value: f32) -> i32 {
    let whole: f32;
    // SAFETY: it only converts.
    unsafe {
        core::arch::asm!("cvt.w.s {0}, {0}", inout(freg) value => whole, options(pure, nomem, nostack));
    }
    whole.to_bits() as i32
}

#[inline]
pub fn round(value: f32) -> i32 {
    truncate(value + 0.5f32.copysign(value))
}

#[inline]
pub fn floor(value: f32) -> i32 {
    let whole = truncate(value);
    whole.wrapping_sub((whole as f32 > value).into())
}

#[inline]
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
}

#[inline]
pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]
}

/// To the bit. `==` would wait for the FPU, and branch, for each field.
#[inline]
pub fn are_same(a: &Vector, b: &Vector) -> bool {
    (0..4).fold(0, |bits, field| bits | (a[field].to_bits() ^ b[field].to_bits())) == 0
}

/// Field by field.
#[inline]
pub fn product(a: Vector, b: Vector) -> Vector {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]]
}

#[inline]
pub fn scaled(a: Vector, factor: f32) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor, a[3] * factor]
}

#[inline]
pub fn with_w([x, y, z, _]: Vector, w: f32) -> Vector {
    [x, y, z, w]
}

#[inline]
pub fn dot3(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
pub fn dot(a: Vector, b: Vector) -> f32 {
    dot3(a, b) + a[3] * b[3]
}

#[inline]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0], 0.0]
}

/// `a * b`, in that order. The FPU's last bit depends on the order, and the compiler swaps it as it likes. So a call that
/// is compiled twice, once to be recorded in a display list, could make two different matrices.
#[inline(always)]
fn times(a: f32, b: f32) -> f32 {
    let product;
    // SAFETY: it only multiplies.
    unsafe {
        core::arch::asm!(
            "mul.s {}, {}, {}",
            lateout(freg) product, in(freg) a, in(freg) b,
            options(pure, nomem, nostack),
        );
    }
    product
}

/// The direction of `a`, with w = 0. Zero stays zero.
pub fn unit(a: Vector) -> Vector {
    let length = sqrt(dot3(a, a));
    if length == 0.0 { ZERO } else { [a[0] / length, a[1] / length, a[2] / length, 0.0] }
}

/// Four columns.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Matrix(pub [Vector; 4]);

impl Matrix {
    pub const IDENTITY: Self = Self::scale_and_shift([1.0; 3], [0.0; 3]);

    pub const fn scale_and_shift([a, b, c]: [f32; 3], [x, y, z]: [f32; 3]) -> Self {
        Self([[a, 0.0, 0.0, 0.0], [0.0, b, 0.0, 0.0], [0.0, 0.0, c, 0.0], [x, y, z, 1.0]])
    }

    pub fn rotation(degrees: f32, axis: Vector) -> Self {
        let axis = unit(axis);
        if axis == ZERO {
            return Self::IDENTITY;
        }
        let (sin, cos) = sin_cos_degrees(degrees);
        let turn = |i: usize| {
            let basis = Self::IDENTITY.0[i];
            add(add(scaled(basis, cos), scaled(cross(axis, basis), sin)), scaled(axis, axis[i] * (1.0 - cos)))
        };
        Self([turn(0), turn(1), turn(2), ORIGIN])
    }

    #[inline]
    pub fn qwords(&self) -> &[Qword; 4] {
        bytemuck::cast_ref(self)
    }

    /// Quicker than assignment, which calls `memcpy`.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        // SAFETY: a reference is valid for writing, and a matrix is four quadwords.
        unsafe { Qword::copy_four(other.qwords(), core::ptr::from_mut(self).cast()) };
    }

    /// Multiplies by a translation, with the arithmetic of `glTranslatef`'s short form.
    #[inline(always)]
    pub fn translate(&mut self, x: f32, y: f32, z: f32) {
        // SAFETY: it reads and writes only the matrix.
        unsafe extern "C" {
            safe fn xgkick_translate(x: f32, y: f32, z: f32, matrix: &mut Matrix);
        }
        xgkick_translate(x, y, z, self);
    }

    /// Multiplies by a rotation that turns one axis towards another.
    #[inline(always)]
    pub fn turn(&mut self, (from, to): (usize, usize), (sin, cos): (f32, f32)) {
        let scaled = |column: Vector, factor| column.map(|field| times(field, factor));
        let old_from = self.0[from];
        let old_to = self.0[to];
        self.0[from] = add(scaled(old_from, cos), scaled(old_to, sin));
        self.0[to] = sub(scaled(old_to, cos), scaled(old_from, sin));
    }

    #[inline]
    pub fn row(&self, index: usize) -> Vector {
        [self.0[0][index], self.0[1][index], self.0[2][index], self.0[3][index]]
    }

    /// `plane`, which is in the space that this matrix leads to, in the space that it starts from.
    pub fn pull_back(&self, plane: Vector) -> Vector {
        self.0.map(|column| dot(column, plane))
    }

    /// The columns of the matrix for normals: the inverse transpose of the upper 3x3.
    pub fn for_normals(&self) -> [Vector; 3] {
        let [a, b, c, _] = self.0;
        let cofactors = [cross(b, c), cross(c, a), cross(a, b)];
        let determinant = dot3(a, cofactors[0]);
        let factor = if determinant == 0.0 { 1.0 } else { 1.0 / determinant };
        cofactors.map(|column| scaled(column, factor))
    }

    /// Whether it leaves every w as it is, and flattens nothing.
    pub fn is_affine_and_solid(&self) -> bool {
        let [a, b, c, _] = self.0;
        self.row(3) == ORIGIN && dot3(a, cross(b, c)) != 0.0
    }

    /// Where a projection's lines of sight meet: the point that it takes to x = y = w = 0. If they are parallel, it is
    /// the direction back along them.
    pub fn centre_of_projection(&self) -> Vector {
        let [a, b, c, d] = self.0.map(|[x, y, _, w]| [x, y, w, 0.0]);
        let volume = |a, b, c| dot3(a, cross(b, c));
        let point = [volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)];
        let sign = if point[3] == 0.0 { -dot(self.row(2), point) } else { point[3] };
        scaled(point, 1.0_f32.copysign(sign))
    }

    /// The inverse, or the identity if there is none.
    pub fn inverse(&self) -> Self {
        let wide = invert(self.0.map(|column| column.map(f64::from)));
        wide.map_or(Self::IDENTITY, |columns| Self(columns.map(|column| column.map(|value| value as f32))))
    }
}

/// Gauss-Jordan elimination. It is rare enough to afford double precision.
pub fn invert(mut matrix: [[f64; 4]; 4]) -> Option<[[f64; 4]; 4]> {
    let mut inverse: [[f64; 4]; 4] = from_fn(|i| from_fn(|j| f64::from(u8::from(i == j))));
    for i in 0..4 {
        let best = (i..4).max_by(|&a, &b| matrix[a][i].abs().total_cmp(&matrix[b][i].abs()))?;
        matrix.swap(i, best);
        inverse.swap(i, best);
        if matrix[i][i] == 0.0 {
            return None;
        }
        let factor = 1.0 / matrix[i][i];
        let pivot = matrix[i].map(|v| v * factor);
        let pivot_inverse = inverse[i].map(|v| v * factor);
        for j in 0..4 {
            let excess = matrix[j][i];
            if excess != 0.0 {
                matrix[j] = from_fn(|k| matrix[j][k] - excess * pivot[k]);
                inverse[j] = from_fn(|k| inverse[j][k] - excess * pivot_inverse[k]);
            }
        }
        matrix[i] = pivot;
        inverse[i] = pivot_inverse;
    }
    Some(inverse)
}

impl Mul<Vector> for &Matrix {
    type Output = Vector;

    #[inline]
    fn mul(self, [x, y, z, w]: Vector) -> Vector {
        let [a, b, c, d] = &self.0;
        let field = |i: usize| a[i] * x + b[i] * y + c[i] * z + d[i] * w;
        [field(0), field(1), field(2), field(3)]
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, other: Self) -> Matrix {
        let [a, b, c, d] = other.0;
        Matrix([self * a, self * b, self * c, self * d])
    }
}
