//! Compiling each kernel for more than one set of the host's instructions.
//!
//! To tell the kernels apart in a profile, build with `-C symbol-mangling-version=v0`.

use super::host;

/// Calls an `#[inline(always)]` function as a kernel, with the given [`Instructions`].
macro_rules! kernel {
    ($simd:expr, $call:expr) => {
        $simd.run(
            #[inline(always)]
            || $call,
        )
    };
}
pub(crate) use kernel;

/// The instructions that this processor has. There is none if it cannot run the kernels.
#[derive(Clone, Copy)]
pub struct Instructions {
    /// The vectors stay as they are, but the compiler has twice the registers, masks, and logic on three operands.
    #[cfg(target_arch = "x86_64")]
    has_avx512: bool,
}

impl Instructions {
    pub fn detect() -> Option<Self> {
        host::is_supported().then(|| Self {
            // Asking for VBMI leaves out the first processors with AVX-512, which lower their clock for it.
            #[cfg(target_arch = "x86_64")]
            has_avx512: is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vbmi"),
        })
    }

    /// Inlines `body` into a function of its own for each set of instructions, and calls the right one.
    #[inline(always)]
    #[allow(unused_unsafe)]
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx512 {
            // SAFETY: `detect` has found the features that it enables.
            return unsafe { with_avx512(body) };
        }
        // SAFETY: likewise.
        unsafe { with_vectors(body) }
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi2,popcnt"))]
#[inline(never)]
fn with_vectors<T>(body: impl FnOnce() -> T) -> T {
    body()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2,popcnt,avx512vl,avx512dq,avx512vbmi")]
#[inline(never)]
fn with_avx512<T>(body: impl FnOnce() -> T) -> T {
    body()
}
