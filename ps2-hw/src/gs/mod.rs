//! The Graphics Synthesizer.
