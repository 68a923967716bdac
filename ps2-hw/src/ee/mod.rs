//! The Emotion Engine core.
