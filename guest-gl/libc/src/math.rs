//! `math.h`. Double precision is software, and so far slower than single.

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
from_libm!((x): exp expf exp2 exp2f log logf cbrt cbrtf);
from_libm!((x): fabs fabsf floor floorf ceil ceilf trunc truncf);
from_libm!((x): asinh asinhf acosh acoshf atanh atanhf expm1 expm1f log1p log1pf);
from_libm!((x, y): atan2 atan2f fmod fmodf hypot hypotf fmin fminf fmax fmaxf copysign copysignf);
from_libm!((x): erf erff erfc erfcf tgamma tgammaf lgamma lgammaf);
from_libm!((x, y): remainder remainderf fdim fdimf nextafter nextafterf);
from_libm!(@one fma f64 (x, y, z));
from_libm!(@one tan f64 (x));
from_libm!(@one rint f64 (x));
from_libm!(@one round f64 (x));
from_libm!(@one log2 f64 (x));
from_libm!(@one log10 f64 (x));
from_libm!(@one pow f64 (x, y));

/// `long double` is `double` here.
macro_rules! long_doubles {
    ($parameters:tt: $($name:ident)*) => {$(long_doubles!(@one $name $parameters);)*};
    (@one $name:ident ($($parameter:ident),*)) => {
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), "l"))]
            extern "C" fn long_double($($parameter: f64),*) -> f64 {
                libm::$name($($parameter),*)
            }
        };
    };
}

long_doubles!((x): sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10 sqrt cbrt);
long_doubles!((x): fabs floor ceil trunc round rint);
long_doubles!((x, y): atan2 pow fmod hypot fmin fmax copysign);

/// The whole number that `value` is next to, if `is_exact` says that that is the true result.
fn snapped(value: f32, is_exact: impl Fn(i32) -> bool) -> f32 {
    let whole = (value + 0.5f32.copysign(value)) as i32;
    if (value - whole as f32).abs() < 1e-4 && is_exact(whole) { whole as f32 } else { value }
}

fn whole_power(x: f32, exponent: i32) -> f32 {
    match exponent {
        0 => 1.0,
        1 => x,
        _ if exponent % 2 == 0 => whole_power(x * x, exponent / 2),
        _ => whole_power(x * x, exponent / 2) * x,
    }
}

export! {
    fn sinf(x: f32) -> f32 { sin_cos(x).0 }
    fn cosf(x: f32) -> f32 { sin_cos(x).1 }
    fn sqrtf(x: f32) -> f32 { square_root(x) }

    // The FPU only truncates. That defeats the usual ways to these, or leaves a whole result just short.
    fn roundf(x: f32) -> f32 { libm::truncf(x + 0.5f32.copysign(x)) }
    fn log2f(x: f32) -> f32 { snapped(libm::log2f(x), |whole| libm::ldexpf(1.0, whole) == x) }
    fn log10f(x: f32) -> f32 { snapped(libm::log10f(x), |whole| libm::pow(10.0, whole.into()) as f32 == x) }
    fn powf(x: f32, y: f32) -> f32 {
        let whole = y as i32;
        if whole as f32 == y && (0..=32).contains(&whole) { whole_power(x, whole) } else { libm::powf(x, y) }
    }
    fn nearbyint(x: f64) -> f64 { libm::rint(x) }
    fn nearbyintf(x: f32) -> f32 { rintf(x) }
    fn lrint(x: f64) -> i32 { libm::rint(x) as i32 }
    fn lrintf(x: f32) -> i32 { rintf(x) as i32 }
    fn rintf(x: f32) -> f32 { libm::rint(x.into()) as f32 }
    fn lround(x: f64) -> i32 { libm::round(x) as i32 }
    fn lroundf(x: f32) -> i32 { roundf(x) as i32 }
    fn llrint(x: f64) -> i64 { libm::rint(x) as i64 }
    fn llround(x: f64) -> i64 { libm::round(x) as i64 }
    fn llrintf(x: f32) -> i64 { llrint(x.into()) }
    fn llroundf(x: f32) -> i64 { llround(x.into()) }
    fn ilogb(x: f64) -> i32 { libm::ilogb(x) }
    fn ilogbf(x: f32) -> i32 { libm::ilogbf(x) }
    fn logb(x: f64) -> f64 { if x.is_finite() && x != 0.0 { ilogb(x).into() } else { libm::log2(x.abs()) } }
    fn logbf(x: f32) -> f32 { logb(x.into()) as f32 }
    fn nan(_payload: *const u8) -> f64 { f64::NAN }
    fn scalbln(x: f64, exponent: i32) -> f64 { ldexp(x, exponent) }
    fn scalblnf(x: f32, exponent: i32) -> f32 { ldexpf(x, exponent) }
    fn remquof(x: f32, y: f32, quotient: *mut i32) -> f32 { remquo(x.into(), y.into(), quotient) as f32 }
    fn remquo(x: f64, y: f64, quotient: *mut i32) -> f64 {
        let remainder;
        (remainder, *quotient) = libm::remquo(x, y);
        remainder
    }
    fn fmaf(x: f32, y: f32, z: f32) -> f32 { (f64::from(x) * f64::from(y) + f64::from(z)) as f32 }
    fn frexpf(x: f32, exponent: *mut i32) -> f32 { frexp(x.into(), exponent) as f32 }
    fn scalbn(x: f64, exponent: i32) -> f64 { ldexp(x, exponent) }
    fn scalbnf(x: f32, exponent: i32) -> f32 { ldexpf(x, exponent) }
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
