//! The GS interface.
