//! `math.h`. Double precision is software, and so some fifty times slower than single.

use guest_rt::math::{sin_cos, sqrt as square_root};

macro_rules! from_libm {
    ($parameters:tt: $($double:ident $single:ident)*) => {$(
        from_libm!(@one $double f64 $parameters);
        from_libm!(@one $single f32 $parameters);
    )*};
    (@one $name:ident $float:ident ($($parameter:ident),*)) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $float),*) -> $float {
            libm::$name($($parameter),*)
        }
    };
}

from_libm!((x): asin asinf acos acosf atan atanf sinh sinhf cosh coshf tanh tanhf);
from_libm!((x): exp expf exp2 exp2f log logf log2 log2f log10 log10f cbrt cbrtf);
from_libm!((x): fabs fabsf floor floorf ceil ceilf trunc truncf round roundf);
from_libm!((x, y): atan2 atan2f pow powf fmod fmodf hypot hypotf fmin fminf fmax fmaxf copysign copysignf);
from_libm!(@one sin f64 (x));
from_libm!(@one cos f64 (x));
from_libm!(@one tan f64 (x));
from_libm!(@one sqrt f64 (x));
from_libm!(@one rint f64 (x));

export! {
    fn sinf(x: f32) -> f32 { sin_cos(x).0 }
    fn cosf(x: f32) -> f32 { sin_cos(x).1 }
    fn sqrtf(x: f32) -> f32 { square_root(x) }
    // The FPU only truncates, which defeats the usual way.
    fn rintf(x: f32) -> f32 { libm::rint(x.into()) as f32 }
    fn lround(x: f64) -> i32 { libm::round(x) as i32 }
    fn lroundf(x: f32) -> i32 { libm::roundf(x) as i32 }
    fn ldexp(x: f64, exponent: i32) -> f64 { libm::ldexp(x, exponent) }
    fn ldexpf(x: f32, exponent: i32) -> f32 { libm::ldexpf(x, exponent) }

    fn tanf(x: f32) -> f32 {
        let (sin, cos) = sin_cos(x);
        sin / cos
    }

    fn frexp(x: f64, exponent: *mut i32) -> f64 {
        let fraction;
        (fraction, *exponent) = libm::frexp(x);
        fraction
    }

    fn modf(x: f64, whole: *mut f64) -> f64 {
        *whole = libm::trunc(x);
        x - *whole
    }

    fn modff(x: f32, whole: *mut f32) -> f32 {
        *whole = libm::truncf(x);
        x - *whole
    }
}
