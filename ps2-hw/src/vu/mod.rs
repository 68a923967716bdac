//! The vector units.
