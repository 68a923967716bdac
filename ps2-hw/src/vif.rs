//! The VU interfaces.
