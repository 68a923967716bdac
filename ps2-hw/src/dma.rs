//! The DMA controller.
