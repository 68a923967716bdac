//! The Graphics Synthesizer's registers and pixel formats.
//!
//! General registers arrive in GIF packets and are named by [`Reg`]. Privileged registers are
//! memory-mapped and named by [`Privileged`]. Every register type is a `u64` with `const` builders.

/// Defines an enum that can be a bit field. Codes that are not listed read as the first variant.
macro_rules! field_enum {
    ($(#[$meta:meta])* $name:ident {
        $(#[$first_meta:meta])* $first:ident = $first_code:literal,
        $($(#[$variant_meta:meta])* $variant:ident = $code:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[$first_meta])* #[default] $first = $first_code,
            $($(#[$variant_meta])* $variant = $code,)*
        }

        impl $name {
            /// The variant with this code, if the hardware defines one.
            #[inline]
            pub const fn from_code(code: u8) -> Option<Self> {
                match code {
                    $first_code => Some(Self::$first),
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The variant with this code, or the default for a reserved code.
            #[inline]
            pub const fn from_bits(code: u8) -> Self {
                match Self::from_code(code) {
                    Some(variant) => variant,
                    None => Self::$first,
                }
            }

            /// The hardware's code.
            #[inline]
            pub const fn into_bits(self) -> u8 {
                self as u8
            }
        }
    };
}
pub(crate) use field_enum;

mod address;
mod format;
mod pixel;
mod privileged;
mod swizzle;
mod texture;
mod transfer;
mod vertex;
mod video;

pub use address::*;
pub use format::*;
pub use pixel::*;
pub use privileged::*;
pub use swizzle::*;
pub use texture::*;
pub use transfer::*;
pub use vertex::*;
pub use video::*;
