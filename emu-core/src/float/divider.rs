//! A divider that remembers.
//!
//! The reference takes 24 steps. But its reciprocals and roots are the truncated true ones plus at most two
//! units, so two bits a mantissa are enough to take each of those steps only once.

use super::divide::{quotient, root};
use super::{Float, HIDDEN_BIT, Quotient};

/// For each input: 0 if it is yet to be seen, or else one more than the reference's excess over the estimate.
struct Excesses(Box<[u8]>);

impl Excesses {
    fn new(inputs: u32) -> Self {
        Self(vec![0; inputs as usize / 4].into())
    }

    #[inline]
    fn correct(&mut self, input: u32, estimate: u32, reference: impl FnOnce() -> u32) -> u32 {
        let (byte, shift) = (&mut self.0[input as usize / 4], 2 * (input % 4));
        if let known @ 1.. = (*byte >> shift) & 3 {
            return estimate + u32::from(known - 1);
        }
        let exact = reference();
        if let excess @ 0..3 = exact.wrapping_sub(estimate) {
            *byte |= (excess as u8 + 1) << shift;
        }
        exact
    }
}

pub(crate) struct Divider {
    reciprocals: Excesses,
    roots: Excesses,
}

impl Default for Divider {
    fn default() -> Self {
        Self { reciprocals: Excesses::new(HIDDEN_BIT), roots: Excesses::new(2 * HIDDEN_BIT) }
    }
}

impl Divider {
    /// For compiled code: the reciprocals' by the divisor's fraction, and the roots' by the radicand's low 24 bits.
    pub fn tables(&mut self) -> [*mut u8; 2] {
        [self.reciprocals.0.as_mut_ptr(), self.roots.0.as_mut_ptr()]
    }

    pub fn div(&mut self, a: Float, b: Float) -> Quotient {
        a.div_with(b, |dividend, divisor| match dividend {
            HIDDEN_BIT => {
                let estimate = ((u64::from(dividend) << 24) / u64::from(divisor)) as u32;
                self.reciprocals.correct(divisor - HIDDEN_BIT, estimate, || quotient(dividend, divisor))
            }
            _ => quotient(dividend, divisor),
        })
    }

    pub fn sqrt(&mut self, x: Float) -> Quotient {
        x.sqrt_with(|mantissa, odd| {
            let estimate = (u64::from(mantissa) << (23 + odd)).isqrt() as u32;
            self.roots.correct(mantissa - odd * HIDDEN_BIT, estimate, || root(mantissa, odd))
        })
    }

    pub fn rsqrt(&mut self, a: Float, radicand: Float) -> Quotient {
        self.sqrt(radicand).then(|root| self.div(a, root))
    }
}
