//! Why a call is refused.

use core::ffi::CStr;
use core::fmt;

/// Its text is for the programmer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) &'static CStr);

impl Error {
    pub(crate) const NO_SUCH_BODY: Self = Self(c"the world has no such body");

    pub fn text(self) -> &'static CStr {
        self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.to_str().unwrap_or_default())
    }
}

impl core::error::Error for Error {}

pub(crate) fn require(holds: bool, otherwise: &'static CStr) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error(otherwise))
}

/// Past this, the products in a step could overflow.
pub(crate) fn are_moderate(numbers: &[f32]) -> bool {
    const GREATEST: f32 = 1e6;
    numbers.iter().all(|number| number.abs() <= GREATEST)
}
