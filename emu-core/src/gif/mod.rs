//! The GS interface.

pub mod packet;
